// A libFuzzer target for the WGSL reader, through to every writer. A hash of the source selects the
// options. Changes to bytes seldom leave WGSL valid, so most changes are to tokens or statements.
#include "harness.h"

#include <ctype.h>

#define PICK_FROM(seed, array) (array)[pick(seed, sizeof(array) / sizeof *(array))]

enum { MOST_ENTRY_POINTS = 3, LARGEST_SOURCE = 1 << 14, TRIES = 6 };

// ---- Compiling
// -----------------------------------------------------------------------------------

static UmberEmitOptions pick_options(uint32_t *seed, UmberTarget target) {
    static const uint32_t shader_models[] = {0, 0, 0, 62, 66, 68, 50, 51};
    static const uint32_t spirv_versions[] = {0, 0, 13, 14, 16};
    static const uint32_t glsl_versions[] = {0, 0, 0, 300, 310, 320, 330, 430};
    UmberEmitOptions options = {.target = target, .assume_overrides = true, .guard_spirv = true};
    uint32_t model = PICK_FROM(seed, shader_models);
    if (target == UMBER_HLSL || (target == UMBER_DXIL && model >= 60)) options.shader_model = model;
    if (target == UMBER_SPIRV) options.spirv_version = PICK_FROM(seed, spirv_versions);
    if (target == UMBER_GLSL) options.glsl_version = PICK_FROM(seed, glsl_versions);
    fuzz_limit_device(&options);
    if (target == UMBER_WGSL) options.minify = pick(seed, 2);
    if (pick(seed, 3) == 0) options.share_calls = UMBER_SHARE_ALWAYS;
    if (pick(seed, 3) == 0) options.runtime = UMBER_RUNTIME_DAWN + pick(seed, 3);
    if (pick(seed, 4) == 0) options.workarounds = pick(seed, 1 << 7);
    options.fast_math = pick(seed, 4) == 0;
    options.no_bounds_checks = pick(seed, 8) == 0;
    return options;
}

// Umber must accept the WGSL that it writes.
static void check_round_trip(const UmberOutput *output) {
    UmberModule *module;
    UmberStatus status = umber_parse(umber_output_code(output), NULL, &module);
    if (status == UMBER_INVALID) {
        UmberMessages messages = umber_module_messages(module);
        for (size_t i = 0; i < messages.count; i++)
            (void)fprintf(stderr, "%s\n", messages.items[i].text);
    }
    fuzz_require(status != UMBER_INVALID, "the WGSL output is invalid");
    umber_module_free(module);
}

static void emit(UmberBytes input, const UmberModule *module, const char *entry_point,
                 UmberTarget target, uint32_t *seed) {
    UmberEmitOptions options = pick_options(seed, target);
    options.entry_point = entry_point;
    UmberOutput *output;
    UmberStatus status = umber_emit(module, &options, &output);
    if (status == UMBER_OK && target == UMBER_WGSL) check_round_trip(output);
    fuzz_finish(input, &options, status, output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    UmberBytes input = {data, size};
    uint32_t seed = 0;
    for (size_t i = 0; i < size; i++)
        seed = seed * 31 + data[i];
    UmberParseOptions options = fuzz_parse_options;
    if (pick(&seed, 8) == 0) options.denied_features = seed & 0x3FFF000;

    UmberModule *module;
    UmberStatus status = umber_parse(input, &options, &module);
    fuzz_check_messages(status, umber_module_messages(module));
    UmberEntryPoints entry_points = umber_module_entry_points(module);
    for (size_t i = 0; status == UMBER_OK && i < entry_points.count && i < MOST_ENTRY_POINTS; i++) {
        for (UmberTarget target = UMBER_DXIL; target < UMBER_WGSL; target++)
            emit(input, module, entry_points.items[i].name, target, &seed);
    }
    if (status == UMBER_OK) emit(input, module, NULL, UMBER_WGSL, &seed);
    umber_module_free(module);
    return 0;
}

// ---- Mutating
// ------------------------------------------------------------------------------------

// Each word may stand for another in its line.
static const char *const word_groups[] = {
    "f32 i32 u32 f16 bool",
    "vec2 vec3 vec4",
    "f32 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u vec3h mat2x2f mat3x3f mat4x2f",
    "mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4",
    "f32 u32 array<f32,3> array<vec3u,2> array<mat3x2f,2> array<array<i32,2>,5> atomic<u32>",
    "function private workgroup uniform storage immediate",
    "read write read_write",
    "let var const override",
    "+ - * / % & | ^ << >>",
    "== != < <= > >= && ||",
    "= += -= *= /= %= &= |= ^= <<= >>=",
    "break continue return discard",
    "if while switch",
    "vertex fragment compute",
    "x y z w xy zx yy xyz zyx wzyx r rg",
    "abs sign floor ceil round trunc fract saturate sqrt exp2 log sin atanh length normalize dpdx "
    "fwidth quantizeToF16 countOneBits reverseBits firstLeadingBit subgroupAdd quadSwapX f32 u32",
    "min max pow step atan2 dot cross distance reflect ldexp subgroupShuffle",
    "clamp mix fma smoothstep select extractBits faceForward refract",
    "atomicAdd atomicSub atomicMin atomicMax atomicAnd atomicXor atomicExchange atomicStore",
    "texture_1d texture_2d texture_2d_array texture_3d texture_cube texture_multisampled_2d",
    "rgba8unorm bgra8unorm r32float rg32uint rgba16sint rg11b10ufloat",
    "location size align group binding id",
};
static const char numbers[] =
    "0 1 2 3 4 7 16 31 32 255 1000 -1 0u 1u 5u 0xFFFFFFFFu 1i 2147483647 -2147483648 0.0 -0.0 0.5 "
    "1f 1h 1e-40 3e38 65504.0 true false";

// In these, $ stands for what was there, and # for some name from the source.
static const char *const expression_forms[] = {
    "(-$)",
    "(~$)",
    "(!$)",
    "($ + #)",
    "($ * $)",
    "($ / #)",
    "($ % $)",
    "($ << 3)",
    "(*&$)",
    "$.x",
    "$.yx",
    "$[#]",
    "$[1]",
    "vec2($).y",
    "abs($)",
    "min($, #)",
    "array($, $)[#]",
    "select($, #, $ < #)",
    "($ && # > 0)",
    "f32($)",
    "u32($)",
    "i32($)",
    "bitcast<u32>($)",
    "#($)",
};
static const char *const statement_forms[] = {
    "",
    "$ $",
    "{ $ }",
    "if # > 0 { $ }",
    "if # == # { $ } else { $ return; }",
    "if bool(#) { $ } else if # < 2 { $ $ } else { }",
    "if false { $ }",
    "if bool(#) { break; } $",
    "if bool(#) { continue; } $",
    "if bool(#) { return #; } $",
    "$ if bool(#) { return; }",
    "$ if bool(#) { discard; }",
    "for (var k = 0; k < 3; k++) { $ }",
    "for (var k = 0u; k < u32(#); k += 2) { if k == 4 { continue; } $ }",
    "while # != # { $ }",
    "loop { $ break; }",
    "loop { if bool(#) { continue; } $ continuing { $ break if # > 1; } }",
    "switch i32(#) { case 1, 5 { $ } case 2 { if bool(#) { break; } $ } default { } }",
    "switch u32(#) { case 0 { $ continue; } default { $ } }",
    "{ var # = #; $ }",
    "{ let # = #; $ }",
    "{ let p = &#; $ *p = #; }",
    "$ # = #;",
    "$ #[#] = #;",
    "$ # += #;",
    "$ _ = #;",
    "$ #();",
    "$ workgroupBarrier();",
};

typedef struct {
    const char *begin, *end;
} Piece;

typedef struct {
    Piece source;
    uint32_t seed;
    char text[2 * LARGEST_SOURCE]; // the mutant
    size_t size;
} Mutator;

static bool is_in_word(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool is_in_operator(char byte) {
    return byte && strchr("+-*/%&|^<>=!", byte);
}

// A word, a number or an operator; empty if none was found.
static Piece pick_token(Mutator *mutator) {
    Piece source = mutator->source;
    const char *at = source.begin + pick(&mutator->seed, (uint32_t)(source.end - source.begin));
    while (at < source.end && !is_in_word(*at) && !is_in_operator(*at))
        at++;
    if (at == source.end) return (Piece){at, at};
    bool (*belongs)(char) = is_in_word(*at) ? is_in_word : is_in_operator;
    Piece token = {at, at};
    while (token.begin > source.begin && belongs(token.begin[-1]))
        token.begin--;
    bool is_number = isdigit((unsigned char)*token.begin);
    while (token.end < source.end && (belongs(*token.end) || (is_number && *token.end == '.')))
        token.end++;
    return token;
}

// From after a ';' or a brace to the next ';', or to the end of a block. Empty if none was found.
static Piece pick_statement(Mutator *mutator) {
    Piece source = mutator->source;
    const char *begin = pick_token(mutator).begin;
    while (begin > source.begin && !memchr(";{}", begin[-1], 3))
        begin--;
    int depth = 0;
    for (const char *end = begin; end < source.end && depth >= 0; end++) {
        depth += (*end == '{' || *end == '(') - (*end == '}' || *end == ')');
        if (depth == 0 && (*end == ';' || *end == '}')) return (Piece){begin, end + 1};
    }
    return (Piece){begin, begin};
}

static bool has_word(const char *words, Piece word) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
        if (length == (size_t)(word.end - word.begin) && memcmp(words, word.begin, length) == 0)
            return true;
    }
    return false;
}

static Piece pick_word(Mutator *mutator, const char *words) {
    const char *begin = words + pick(&mutator->seed, (uint32_t)strlen(words));
    while (begin > words && begin[-1] != ' ')
        begin--;
    return (Piece){begin, begin + strcspn(begin, " ")};
}

// The name that a declaration near a random place declares.
static Piece pick_name(Mutator *mutator) {
    Piece token = pick_token(mutator);
    for (int tries = 0; tries < 16; tries++, token = pick_token(mutator)) {
        Piece before = {token.begin - 4, token.begin - 1};
        bool is_typed = token.end < mutator->source.end && *token.end == ':';
        if (is_typed || (token.begin - mutator->source.begin >= 4 && has_word("let var", before)))
            break;
    }
    return token;
}

static void add(Mutator *mutator, Piece piece) {
    size_t length = (size_t)(piece.end - piece.begin);
    if (length > sizeof mutator->text - mutator->size) return;
    memcpy(mutator->text + mutator->size, piece.begin, length);
    mutator->size += length;
}

static void add_form(Mutator *mutator, const char *form, Piece old) {
    for (; *form; form++)
        add(mutator, *form == '$'   ? old
                     : *form == '#' ? pick_name(mutator)
                                    : (Piece){form, form + 1});
}

static void add_for_token(Mutator *mutator, Piece token) {
    size_t group_count = sizeof word_groups / sizeof *word_groups;
    size_t first = pick(&mutator->seed, (uint32_t)group_count);
    for (size_t i = 0; i < group_count; i++) {
        const char *group = word_groups[(first + i) % group_count];
        if (!has_word(group, token)) continue;
        add(mutator, pick_word(mutator, group));
        return;
    }
    bool is_number = token.begin < token.end && isdigit((unsigned char)*token.begin);
    uint32_t choice = pick(&mutator->seed, 4);
    if (choice == 0 || (choice == 1 && is_number))
        add(mutator, pick_word(mutator, numbers));
    else if (choice == 3)
        add_form(mutator, PICK_FROM(&mutator->seed, expression_forms), token);
    else
        add(mutator, pick_name(mutator));
}

static void mutate(Mutator *mutator) {
    uint32_t choice = pick(&mutator->seed, 8);
    Piece old = choice < 5 ? pick_token(mutator) : pick_statement(mutator);
    mutator->size = 0;
    add(mutator, (Piece){mutator->source.begin, old.begin});
    if (choice < 5) {
        add_for_token(mutator, old);
    } else if (choice < 7) {
        add_form(mutator, PICK_FROM(&mutator->seed, statement_forms), old);
    } else {
        add(mutator, pick_statement(mutator));
        add(mutator, old);
    }
    add(mutator, (Piece){old.end, mutator->source.end});
}

static bool is_valid(const Mutator *mutator) {
    UmberModule *module;
    UmberStatus status =
        umber_parse((UmberBytes){mutator->text, mutator->size}, &fuzz_parse_options, &module);
    umber_module_free(module);
    return status == UMBER_OK;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static Mutator mutator;
    mutator.source = (Piece){(const char *)data, (const char *)data + size};
    mutator.seed = seed;
    if (size == 0 || pick(&mutator.seed, 32) == 0) return LLVMFuzzerMutate(data, size, capacity);

    // Mostly it looks for a valid mutant, so that further changes build on it.
    bool wants_valid = pick(&mutator.seed, 8) != 0;
    for (int tries = 0; tries < TRIES; tries++) {
        mutate(&mutator);
        if (mutator.size > capacity || (wants_valid && !is_valid(&mutator))) continue;
        memcpy(data, mutator.text, mutator.size);
        return mutator.size;
    }
    return size;
}
