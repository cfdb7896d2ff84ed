// A libFuzzer target for the SPIR-V reader, through to every writer. The header's generator word,
// which means nothing to Umber, selects the options.
#include "harness.h"

enum { HEADER_WORDS = 5, GENERATOR_WORD = 2, MOST_INSTRUCTIONS = 1 << 14 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint32_t header[HEADER_WORDS];
    if (size < sizeof header) return 0;
    memcpy(header, data, sizeof header);
    if (header[0] != 0x07230203) return 0;

    uint32_t choice = header[GENERATOR_WORD];
    UmberEmitOptions emit = {.target = choice % 8 <= UMBER_WGSL ? choice % 8 : UMBER_DXIL,
                             .guard_spirv = choice & 8,
                             .share_calls = choice & 16 ? UMBER_SHARE_ALWAYS : UMBER_SHARE_DEFAULT,
                             .runtime = choice & 32 ? UMBER_RUNTIME_MESA : UMBER_RUNTIME_PLAIN};
    fuzz_limit_device(&emit);
    UmberOutput *output;
    UmberStatus status =
        umber_compile((UmberBytes){data, size}, &fuzz_parse_options, &emit, &output);
    fuzz_finish((UmberBytes){data, size}, &emit, status, output);
    return 0;
}

// Changes to bytes mostly break the framing, so most changes are to whole operands or instructions.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static uint32_t starts[MOST_INSTRUCTIONS];
    uint32_t *words = (uint32_t *)data, total = (uint32_t)(size / 4), count = 0;
    for (uint32_t at = HEADER_WORDS; at < total && count < MOST_INSTRUCTIONS;
         at += words[at] >> 16) {
        if (words[at] >> 16 == 0 || words[at] >> 16 > total - at) break;
        starts[count++] = at;
    }
    if (count == 0 || pick(&seed, 16) == 0) return LLVMFuzzerMutate(data, size, capacity);

    uint32_t index = pick(&seed, count),
             near = (index + count + pick(&seed, 9) - 4 % count) % count;
    uint32_t *target = words + starts[index], length = *target >> 16;
    const uint32_t *other = words + starts[pick(&seed, 2) ? near : pick(&seed, count)];
    uint32_t *operand = length > 1 ? target + 1 + pick(&seed, length - 1) : &words[GENERATOR_WORD];
    switch (pick(&seed, 8)) {
    case 0: words[GENERATOR_WORD] = pick(&seed, 64); break;
    case 1: *target += pick(&seed, 9) - 4; break; // a related opcode
    case 2: *operand += pick(&seed, 5) - 2; break;
    case 3:
        *operand = pick(&seed, 8) ? pick(&seed, 48) : (1u << pick(&seed, 32)) - pick(&seed, 2);
        break;
    case 4:
        memmove(target, target + length, (total - starts[index] - length) * sizeof *words);
        return (total - length) * sizeof *words;
    default: // the same operand of a similar instruction keeps the types right most often
        for (uint32_t tries = 0; tries < 32 && (*other != *target || other == target); tries++)
            other = words + starts[pick(&seed, count)];
        if (length > 1) *operand = other[(uint32_t)(operand - target) % (*other >> 16)];
    }
    return size;
}
