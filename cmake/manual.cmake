# Writes the manual page from the command's own --help, so that the two always agree.
#
# usage: cmake -D UMBER=PROGRAM -D OUTPUT=FILE -P cmake/manual.cmake
cmake_minimum_required(VERSION 3.16)

# What `umber WORD...` prints, with roff's special characters escaped.
function(ask variable)
    execute_process(COMMAND "${UMBER}" ${ARGN} OUTPUT_VARIABLE text RESULT_VARIABLE status)
    if(status)
        message(FATAL_ERROR "'${UMBER} ${ARGN}' failed: ${status}")
    endif()
    string(REPLACE "\\" "\\e" text "${text}")
    string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Sets PREFIX_1 and so on to the groups of a pattern, which the text must match.
function(take_apart prefix pattern text)
    if(NOT text MATCHES "${pattern}")
        message(FATAL_ERROR "--help no longer has the form ${pattern}")
    endif()
    foreach(group RANGE 1 ${CMAKE_MATCH_COUNT})
        set(${prefix}_${group} "${CMAKE_MATCH_${group}}" PARENT_SCOPE)
    endforeach()
endfunction()

# Turns topics into subheadings, flags into tagged paragraphs, and examples into displays.
function(typeset variable)
    string(REGEX REPLACE "\n\n([A-Z][^\n]*):\n" "\n.SS \"\\1\"\n" text "${${variable}}")
    set(flag "\n +((\\\\-., )?\\\\-\\\\-[^ \n]+)")
    string(REGEX REPLACE "${flag} ([^ \n]+)\n?  +" "\n.TP\n.BI \"\\1 \" \\3\n" text "${text}")
    string(REGEX REPLACE "${flag}\n?  +" "\n.TP\n.B \"\\1\"\n" text "${text}")
    string(REGEX REPLACE "\n  (umber [^\n]+)" "\n.EX\n\\1\n.EE" text "${text}")
    string(REPLACE "\n\n" "\n.PP\n" text "${text}")
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

ask(version --version)
ask(overview --help)
string(STRIP "${version}" version)
take_apart(overview "^Umber ([^\n]+)\\.\n\nUsage: [^\n]+\n(.*)\n\nFor example[^\n]+\n\n(.*)$"
    "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview_2}")

foreach(command IN LISTS commands)
    string(STRIP "${command}" command)
    ask(help ${command} --help)
    take_apart(help "^[^:]+: ([^\n]+)\n\nUsage: umber [a-z]+ ([^\n]+)\n\n(.*)\n\nThe command:\n(.*)$"
        "${help}")
    take_apart(flags "^([^\n]+(\n[^\n]+)*)(\n\n.*)$" "${help_4}")
    set(section "${help_3}\n${flags_1}\n")
    typeset(section)
    string(APPEND synopsis ".B umber ${command}\n${help_2}\n.br\n")
    string(APPEND sections ".SS \"${command}: ${help_1}\"\n${section}")
    set(options "${flags_3}") # the same for every command
endforeach()
typeset(options)

file(WRITE "${OUTPUT}" ".TH UMBER 1 \"\" \"${version}\"\n.nh\n.ad l
.SH NAME\number \\- ${overview_1}
.SH SYNOPSIS\n${synopsis}.SH DESCRIPTION\n${overview_3}.SH COMMANDS\n${sections}\
.SH OPTIONS\nEvery command takes these.${options}")
