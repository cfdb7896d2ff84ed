cmake_minimum_required(VERSION 3.16)

file(STRINGS include/umber.h version REGEX "^#define UMBER_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Umber VERSION ${version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(UMBER_AMALGAMATE "Build the library as one file, which is smaller and faster" ON)
option(UMBER_INSTALL "Build all parts by default, and install them" ${is_top_level})
option(UMBER_STATIC_COMMAND "Link the command statically if possible, so that it starts sooner"
    ${is_top_level})
option(UMBER_VALIDATE_IR "Validate the IR after every pass" OFF)
option(UMBER_WARNINGS_AS_ERRORS "Fail on the C compiler's warnings" OFF)
set(UMBER_WITHOUT "" CACHE STRING "Parts to leave out, such as SPIRV_READER;GLSL_WRITER")

if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}") # for size

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(MSVC)
    add_compile_options(/utf-8)
else()
    add_compile_options(-Wall -Wextra -Wshadow -Wvla -pedantic -ffp-contract=off
        $<$<BOOL:${UMBER_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

include(CheckCSourceCompiles)

# Links a target with an option, if that works and a condition of the C preprocessor holds.
function(umber_link_if_possible target option condition)
    string(MAKE_C_IDENTIFIER "UMBER_CAN${option}" is_possible)
    set(CMAKE_REQUIRED_LINK_OPTIONS ${option} -Wl,--fatal-warnings)
    check_c_source_compiles("#include <stdio.h>\n#if ${condition}\nint main(void) {}\n#endif"
        ${is_possible})
    target_link_options(${target} PRIVATE $<$<BOOL:${${is_possible}}>:${option}>)
endfunction()

# The library

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.h src/*.def src/*.inc)
set(amalgamation ${PROJECT_BINARY_DIR}/dist/umber.c)
add_custom_command(OUTPUT ${amalgamation}
    COMMAND ${CMAKE_COMMAND} -D OUTPUT=${PROJECT_BINARY_DIR}/dist
        -P ${PROJECT_SOURCE_DIR}/cmake/amalgamate.cmake
    DEPENDS ${sources} include/umber.h cmake/amalgamate.cmake)
add_custom_target(umber_dist DEPENDS ${amalgamation})

function(umber_add_objects name)
    if(UMBER_AMALGAMATE)
        add_library(${name} OBJECT ${amalgamation})
        add_dependencies(${name} umber_dist)
    else()
        list(FILTER sources INCLUDE REGEX "[.]c$")
        add_library(${name} OBJECT ${sources})
        target_include_directories(${name} PRIVATE include src)
    endif()
    list(TRANSFORM UMBER_WITHOUT PREPEND UMBER_NO_ OUTPUT_VARIABLE omissions)
    target_compile_definitions(${name} PRIVATE ${omissions} ${ARGN}
        $<$<OR:$<BOOL:${UMBER_VALIDATE_IR}>,$<CONFIG:Debug>>:UMBER_VALIDATE_IR>)
    # GCC's padding, copying of blocks and eager inlining would add 100 KB, and little speed.
    set(compact -fno-align-functions -fno-align-jumps -fno-align-loops -fno-align-labels
        -freorder-blocks-algorithm=simple -fno-inline-functions)
    if(NOT WIN32) # where longjmp needs unwind tables; elsewhere only debuggers do
        list(APPEND compact $<$<CONFIG:Release>:-fno-asynchronous-unwind-tables>)
    endif()
    target_compile_options(${name} PRIVATE "$<$<C_COMPILER_ID:GNU>:${compact}>")
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXCLUDE_FROM_ALL ON)
endfunction()

umber_add_objects(umber_objects)
add_library(umber STATIC $<TARGET_OBJECTS:umber_objects>)
if(WIN32) # where only a DLL's objects may export
    umber_add_objects(umber_dll_objects UMBER_BUILD_SHARED)
    add_library(umber_shared SHARED $<TARGET_OBJECTS:umber_dll_objects>)
    set_target_properties(umber_shared PROPERTIES PREFIX "" PDB_NAME umber_dll
        ARCHIVE_OUTPUT_NAME umber_import)
else()
    add_library(umber_shared SHARED $<TARGET_OBJECTS:umber_objects>)
    set_target_properties(umber_shared PROPERTIES VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    # This saves 80 KB, but an older C library cannot load the result.
    umber_link_if_possible(umber_shared -Wl,-z,pack-relative-relocs "__GLIBC_MINOR__ >= 36")
endif()
set_target_properties(umber_shared PROPERTIES OUTPUT_NAME umber)

foreach(library umber umber_shared)
    add_library(Umber::${library} ALIAS ${library})
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PUBLIC $<$<BOOL:${UNIX}>:m>)
endforeach()

# The command

find_package(Threads REQUIRED)
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(umber_command ${command_sources})
target_link_libraries(umber_command PRIVATE umber Threads::Threads)
set_target_properties(umber_command PROPERTIES OUTPUT_NAME umber EXPORT_NAME command)
add_executable(Umber::command ALIAS umber_command)
if(UMBER_STATIC_COMMAND AND NOT CMAKE_C_FLAGS MATCHES sanitize)
    umber_link_if_possible(umber_command -static __linux__)
endif()

include(cmake/UmberShaders.cmake)
if(UMBER_INSTALL)
    include(cmake/install.cmake)
else() # inside another project, which builds only what it uses
    set_target_properties(umber umber_shared umber_command PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
