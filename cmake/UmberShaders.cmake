# umber_add_shaders(NAME SOURCES FILE[:ENTRY]... [TARGET dxil|hlsl|spirv|glsl|wgsl] [HEADERS]
#                   [OUTPUT_DIRECTORY FOLDER] [OPTIONS_FILE FILE] [FLAGS FLAG...])
#
# Compiles shaders at build time, with a rule for each. docs/install.md has the details.
function(umber_add_shaders name)
    cmake_parse_arguments(PARSE_ARGV 1 given "HEADERS" "TARGET;OUTPUT_DIRECTORY;OPTIONS_FILE"
        "SOURCES;FLAGS")
    if(given_UNPARSED_ARGUMENTS OR NOT given_SOURCES)
        message(FATAL_ERROR "usage: umber_add_shaders(NAME SOURCES FILE[:ENTRY]... [TARGET ...] "
            "[HEADERS] [OUTPUT_DIRECTORY ...] [OPTIONS_FILE ...] [FLAGS ...])")
    endif()
    if(NOT given_TARGET)
        set(given_TARGET dxil)
    endif()
    if(NOT given_OUTPUT_DIRECTORY)
        set(given_OUTPUT_DIRECTORY "${name}")
    endif()
    get_filename_component(folder "${given_OUTPUT_DIRECTORY}" ABSOLUTE
        BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    string(REPLACE spirv spv extension "${given_TARGET}")

    if(UMBER_EXECUTABLE)
        set(umber "${UMBER_EXECUTABLE}")
    elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
        message(FATAL_ERROR "When cross-compiling, set UMBER_EXECUTABLE to an umber that runs here")
    else()
        set(umber Umber::command)
    endif()
    set(flags --target ${given_TARGET} ${given_FLAGS})
    if(given_OPTIONS_FILE)
        get_filename_component(options_file "${given_OPTIONS_FILE}" ABSOLUTE)
        list(PREPEND flags --options "${options_file}")
    else()
        set(options_file "")
    endif()

    set(outputs "")
    foreach(source IN LISTS given_SOURCES)
        set(entry_flag "")
        set(suffix ".${extension}")
        if(source MATCHES "^(..+):([^:/\\\\]+)$") # one letter before a colon is a drive
            set(source "${CMAKE_MATCH_1}")
            set(entry_flag "--entry=${CMAKE_MATCH_2}")
            set(suffix ".${CMAKE_MATCH_2}.${extension}")
        endif()
        get_filename_component(source "${source}" ABSOLUTE)
        get_filename_component(stem "${source}" NAME_WLE)
        set(output "${folder}/${stem}${suffix}")
        set(header_flag "")
        if(given_HEADERS)
            string(APPEND output .h)
            set(header_flag "--header-name=${stem}${suffix}")
        endif()
        if(output STREQUAL source)
            message(FATAL_ERROR "umber_add_shaders: the output would replace ${source}")
        elseif(output IN_LIST outputs)
            message(FATAL_ERROR "umber_add_shaders: two shaders would become ${output}")
        endif()
        add_custom_command(OUTPUT "${output}"
            COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
            COMMAND "${umber}" compile "${source}" -o "${output}" ${flags} ${entry_flag} ${header_flag}
            DEPENDS "${umber}" "${source}" ${options_file}
            COMMENT "Compiling shader ${stem}${suffix}" VERBATIM)
        list(APPEND outputs "${output}")
    endforeach()

    add_custom_target(${name}_files ALL DEPENDS ${outputs})
    add_library(${name} INTERFACE)
    add_dependencies(${name} ${name}_files)
    target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
    set(${name}_FILES "${outputs}" PARENT_SCOPE)
endfunction()
