# Joins src/ into one C file that exports only what umber.h declares.
#
# usage: cmake -D OUTPUT=FOLDER -P cmake/amalgamate.cmake
#
# Internal headers come first, each after those that it includes, with their declarations made
# static. A function's definition takes its linkage from its declaration, so needs no change.
# C wants a length where a static array is declared, so an `extern` array in src/ must state one.
cmake_minimum_required(VERSION 3.16)
get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)

set(prologue [[
// Umber in one file, made from its src/ folder by `make dist`. Compile it as C11 beside umber.h.
// These defines leave parts out: UMBER_NO_WGSL_READER, UMBER_NO_SPIRV_READER, and
// UMBER_NO_DXIL_WRITER with its likes for HLSL, SPIRV, GLSL and WGSL.
#include "umber.h"

// A part that is left out is merely never called, and the C compiler drops it.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#endif

// Constants must fold to the same bits on every machine.
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__) && defined(__FP_FAST_FMA)
#pragma GCC optimize("fp-contract=off")
#endif
]])

function(make_declarations_static variable)
    string(REGEX REPLACE "\n([A-Za-z_][A-Za-z0-9_ *]*[ *][a-z][a-z0-9_]*\\()" "\nstatic \\1" text
        "${${variable}}")
    string(REGEX REPLACE "\n(PRINTF_LIKE\\([0-9]+\\) )([^s]|s[^t])" "\nstatic \\1\\2" text "${text}")
    string(REGEX REPLACE "\nstatic (([A-Za-z_]+ )?(static|typedef) )" "\n\\1" text "${text}")
    string(REPLACE "\nextern " "\nstatic " text "${text}")
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(make_tables_static variable)
    string(REGEX REPLACE "\n(const [A-Za-z0-9_ *]+(\\[| =))" "\nstatic \\1" text "${${variable}}")
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Appends a file of src/, unless it is there already, after the headers that it needs.
function(append_file name)
    get_property(is_there GLOBAL PROPERTY "appended ${name}" SET)
    if(is_there OR NOT EXISTS "${root}/src/${name}") # umber.h stays a file of its own
        return()
    endif()
    set_property(GLOBAL PROPERTY "appended ${name}" TRUE)

    file(READ "${root}/src/${name}" text)
    string(REGEX MATCHALL "\n#include \"[^\"]+\"" directives "${text}")
    foreach(directive IN LISTS directives)
        string(REGEX REPLACE ".*\"(.+)\"" "\\1" included "${directive}")
        set(replacement "")
        if(included MATCHES "\\.h$")
            append_file("${included}")
        else()
            file(READ "${root}/src/${included}" replacement)
        endif()
        string(REPLACE "${directive}" "\n${replacement}" text "${text}")
    endforeach()
    if(name MATCHES "\\.h$")
        make_declarations_static(text)
    else()
        make_tables_static(text)
    endif()
    file(APPEND "${draft}" "\n// ==== ${name} ====\n\n${text}")
endfunction()

set(draft "${OUTPUT}/umber.c.draft")
file(WRITE "${draft}" "${prologue}")
file(GLOB_RECURSE headers RELATIVE "${root}/src" "${root}/src/*.h")
file(GLOB_RECURSE sources RELATIVE "${root}/src" "${root}/src/*.c")
foreach(name IN LISTS headers sources)
    append_file("${name}")
endforeach()
file(RENAME "${draft}" "${OUTPUT}/umber.c")
configure_file("${root}/include/umber.h" "${OUTPUT}/umber.h" COPYONLY)
