// Writes code as an array in a C header.
#include "cli.h"

#include <ctype.h>
#include <string.h>

void cli_append_identifier(Text *text, const char *name, size_t length) {
    if (!length || isdigit((unsigned char)name[0])) cli_print(text, "shader_");
    for (size_t i = 0; i < length; i++)
        cli_append(text, isalnum((unsigned char)name[i]) ? &name[i] : "_", 1);
}

void cli_append_header(Text *text, const char *name, UmberTarget target, UmberBytes code) {
    const unsigned char *bytes = code.data;
    cli_print(text,
              "/* Written by Umber %s. Do not edit. */\n#pragma once\n#include <stdint.h>\n\n",
              umber_version());
    if (target == UMBER_SPIRV) { // Vulkan wants aligned words
        cli_print(text, "static const uint32_t %s[] = {", name);
        for (size_t i = 0; i < code.size / 4; i++) {
            uint32_t word;
            memcpy(&word, bytes + 4 * i, 4);
            cli_print(text, "%s0x%08lx,", i % 8 ? " " : "\n    ", (unsigned long)word);
        }
    } else {
        size_t size = code.size + (target != UMBER_DXIL); // text keeps its NUL
        cli_print(text, "static const uint8_t %s[] = {", name);
        for (size_t i = 0; i < size; i++)
            cli_print(text, "%s0x%02x,", i % 16 ? " " : "\n    ", bytes[i]);
    }
    cli_print(text, "\n};\n");
}
