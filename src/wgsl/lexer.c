// Splits WGSL into tokens (WGSL 3), checks its encoding, and finds template lists on the way.
//
// It classifies a window of bytes at once, which gives the place of every token there as bits. So
// finding one token does not wait for the one before it, and blanks cost nothing.
#include "wgsl/lexer.h"

#include "base/number.h"
#include "base/unicode.h"
#include "wgsl/number.h"

#include <math.h>

#if defined(__SSE2__) && defined(__GNUC__) && !defined(UMBER_NO_SIMD)
#include <emmintrin.h>
#define LEXER_HAS_SSE2
#endif

// A '<' after a name, which a later '>' may yet make the start of a template list.
typedef struct {
    uint32_t token;
    uint32_t depth; // of parentheses and brackets
} LexerCandidate;

enum {
    LEXER_WINDOW = 64,
    LEXER_SHORT_NAME = 15,
    // A window reads the tokens that start this early, so it sees the end of each short name.
    LEXER_STEP = LEXER_WINDOW - LEXER_SHORT_NAME - 1,
    LEXER_RECENT_BITS = 6,
    LEXER_LEAST_SAMPLE = 32 << 10,
    LEXER_MOST_FORESEEN = 1 << 17, // names or constants
};

// A literal of up to 8 bytes that has been read before.
typedef struct {
    uint64_t spelling;
    Value constant;
} LexerLiteral;

typedef struct {
    Context *context;
    Pool *pool;
    const uint8_t *source, *source_end;
    WgslLexed lexed;
    Table symbol_table;
    ARRAY(LexerCandidate) candidates;
    uint32_t depth; // kept only while there are candidates, as only differences matter
    LexerLiteral recent_literals[1 << LEXER_RECENT_BITS];
} Lexer;

// What the first byte of a token leads to.
typedef enum {
    LEXER_OTHER,
    LEXER_BLANK,
    LEXER_LETTER,
    LEXER_DIGIT,
    LEXER_PUNCTUATION, // a whole token
    LEXER_OPERATOR,    // may start a longer token
} LexerClass;

#define LEXER_4(first, class)                                                                      \
    [first] = class, [first + 1] = class, [first + 2] = class, [first + 3] = class
#define LEXER_10(first, class)                                                                     \
    LEXER_4(first, class), LEXER_4(first + 4, class), [first + 8] = class, [first + 9] = class
#define LEXER_ALPHABET(first)                                                                      \
    LEXER_10(first, LEXER_LETTER), LEXER_10(first + 10, LEXER_LETTER),                             \
        LEXER_4(first + 20, LEXER_LETTER), [first + 24] = LEXER_LETTER,                            \
                                                    [first + 25] = LEXER_LETTER

// clang-format off
static const uint8_t lexer_classes[256] = {
    LEXER_4('\t', LEXER_BLANK), ['\r'] = LEXER_BLANK, [' '] = LEXER_BLANK,
    LEXER_ALPHABET('a'), LEXER_ALPHABET('A'), ['_'] = LEXER_LETTER,
    LEXER_10('0', LEXER_DIGIT),
    ['('] = LEXER_PUNCTUATION, [')'] = LEXER_PUNCTUATION, ['['] = LEXER_PUNCTUATION,
    [']'] = LEXER_PUNCTUATION, ['{'] = LEXER_PUNCTUATION, ['}'] = LEXER_PUNCTUATION,
    [','] = LEXER_PUNCTUATION, [':'] = LEXER_PUNCTUATION, [';'] = LEXER_PUNCTUATION,
    ['@'] = LEXER_PUNCTUATION, ['~'] = LEXER_PUNCTUATION,
    ['.'] = LEXER_OPERATOR, ['='] = LEXER_OPERATOR, ['!'] = LEXER_OPERATOR,
    ['<'] = LEXER_OPERATOR, ['>'] = LEXER_OPERATOR, ['+'] = LEXER_OPERATOR,
    ['-'] = LEXER_OPERATOR, ['*'] = LEXER_OPERATOR, ['/'] = LEXER_OPERATOR,
    ['%'] = LEXER_OPERATOR, ['&'] = LEXER_OPERATOR, ['|'] = LEXER_OPERATOR,
    ['^'] = LEXER_OPERATOR,
};

// Sets of classes.
enum {
    LEXER_ALWAYS = 0xFF,
    LEXER_UNLESS_OPERATOR = LEXER_ALWAYS & ~(1 << LEXER_OPERATOR),
    LEXER_UNLESS_DIGIT = LEXER_ALWAYS & ~(1 << LEXER_DIGIT),
};

// The token that a character is by itself, when it is doubled, and when '=' follows.
static const struct {
    uint8_t plain_before; // the classes of next byte that leave no more to decide
    uint8_t alone, doubled, before_equals;
} lexer_tokens[256] = {
    ['('] = {LEXER_ALWAYS, TOKEN_OPEN_PARENTHESIS, 0, 0},
    [')'] = {LEXER_ALWAYS, TOKEN_CLOSE_PARENTHESIS, 0, 0},
    ['['] = {LEXER_ALWAYS, TOKEN_OPEN_BRACKET, 0, 0},
    [']'] = {LEXER_ALWAYS, TOKEN_CLOSE_BRACKET, 0, 0},
    ['{'] = {LEXER_ALWAYS, TOKEN_OPEN_BRACE, 0, 0},
    ['}'] = {LEXER_ALWAYS, TOKEN_CLOSE_BRACE, 0, 0},
    [','] = {LEXER_ALWAYS, TOKEN_COMMA, 0, 0},
    [':'] = {LEXER_ALWAYS, TOKEN_COLON, 0, 0},
    [';'] = {LEXER_ALWAYS, TOKEN_SEMICOLON, 0, 0},
    ['@'] = {LEXER_ALWAYS, TOKEN_AT, 0, 0},
    ['~'] = {LEXER_ALWAYS, TOKEN_TILDE, 0, 0},
    ['.'] = {LEXER_UNLESS_DIGIT, TOKEN_PERIOD, 0, 0},
    ['='] = {LEXER_UNLESS_OPERATOR, TOKEN_EQUALS, 0, TOKEN_EQUAL_EQUAL},
    ['!'] = {LEXER_UNLESS_OPERATOR, TOKEN_BANG, 0, TOKEN_NOT_EQUAL},
    ['+'] = {LEXER_UNLESS_OPERATOR, TOKEN_PLUS, TOKEN_PLUS_PLUS, TOKEN_COMPOUND_ASSIGNMENT},
    ['-'] = {LEXER_UNLESS_OPERATOR, TOKEN_MINUS, TOKEN_MINUS_MINUS, TOKEN_COMPOUND_ASSIGNMENT},
    ['*'] = {LEXER_UNLESS_OPERATOR, TOKEN_STAR, 0, TOKEN_COMPOUND_ASSIGNMENT},
    ['/'] = {LEXER_UNLESS_OPERATOR, TOKEN_SLASH, 0, TOKEN_COMPOUND_ASSIGNMENT},
    ['%'] = {LEXER_UNLESS_OPERATOR, TOKEN_PERCENT, 0, TOKEN_COMPOUND_ASSIGNMENT},
    ['&'] = {LEXER_UNLESS_OPERATOR, TOKEN_AND, TOKEN_AND_AND, TOKEN_COMPOUND_ASSIGNMENT},
    ['|'] = {LEXER_UNLESS_OPERATOR, TOKEN_OR, TOKEN_OR_OR, TOKEN_COMPOUND_ASSIGNMENT},
    ['^'] = {LEXER_UNLESS_OPERATOR, TOKEN_XOR, 0, TOKEN_COMPOUND_ASSIGNMENT},
    ['<'] = {0, TOKEN_LESS, TOKEN_SHIFT_LEFT, TOKEN_LESS_EQUAL},
    ['>'] = {0, TOKEN_GREATER, TOKEN_SHIFT_RIGHT, TOKEN_GREATER_EQUAL},
};
// clang-format on

static Span lexer_span(const Lexer *lexer, const uint8_t *begin, const uint8_t *end) {
    return (Span){(uint32_t)(begin - lexer->source), (uint32_t)(end - begin)};
}

static ALWAYS_INLINE uint64_t lexer_load_u64(const uint8_t *bytes) {
    return load_u32(bytes) | (uint64_t)load_u32(bytes + 4) << 32;
}

// Up to 16 bytes, and then zeros.
static ALWAYS_INLINE void lexer_load_head(const uint8_t *text, uint32_t length, uint64_t head[2]) {
    static const uint8_t ones_then_zeros[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t *mask = ones_then_zeros + 16 - length;
    head[0] = lexer_load_u64(text) & lexer_load_u64(mask);
    head[1] = lexer_load_u64(text + 8) & lexer_load_u64(mask + 8);
}

// ---- Sixteen bytes at a time -------------------------------------------------------------------
//
// Each function gives a bit for each byte: is it a letter or digit, a blank, or printable.

#ifdef LEXER_HAS_SSE2

static inline __m128i lexer_load(const uint8_t *text) {
    return _mm_loadu_si128((const __m128i *)(const void *)text);
}

static inline __m128i lexer_equals(__m128i bytes, char wanted) {
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted));
}

static inline __m128i lexer_between(__m128i bytes, char first, char last) {
    __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8((char)(127 - last)));
    return _mm_cmpgt_epi8(shifted, _mm_set1_epi8((char)(126 - (last - first))));
}

static inline uint64_t lexer_letter_bits(const uint8_t *text) {
    __m128i bytes = lexer_load(text);
    __m128i letters = lexer_between(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), 'a', 'z');
    __m128i others = _mm_or_si128(lexer_between(bytes, '0', '9'), lexer_equals(bytes, '_'));
    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(letters, others));
}

static inline uint64_t lexer_blank_bits(const uint8_t *text) {
    __m128i bytes = lexer_load(text);
    __m128i blanks = _mm_or_si128(lexer_between(bytes, '\t', '\r'), lexer_equals(bytes, ' '));
    return (uint32_t)_mm_movemask_epi8(blanks);
}

static inline uint64_t lexer_printable_bits(const uint8_t *text, char except) {
    __m128i bytes = lexer_load(text);
    __m128i printable = _mm_cmpgt_epi8(bytes, _mm_set1_epi8(' ' - 1));
    return (uint32_t)_mm_movemask_epi8(_mm_andnot_si128(lexer_equals(bytes, except), printable));
}

#else // the same on two words, with the answer for each byte in its highest bit

#define LEXER_EACH_BYTE(byte) (0x0101010101010101u * (uint8_t)(byte))

static inline uint64_t lexer_between(uint64_t bytes, char first, char last) {
    uint64_t low = bytes & LEXER_EACH_BYTE(0x7F);
    return (low + LEXER_EACH_BYTE(0x80 - first)) & ~(low + LEXER_EACH_BYTE(0x7F - last)) & ~bytes;
}

static inline uint64_t lexer_gather(uint64_t answers) {
    return (answers & LEXER_EACH_BYTE(0x80)) * 0x0002040810204081u >> 56;
}

static inline uint64_t lexer_letter_bits(const uint8_t *text) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < 16; i += 8) {
        uint64_t bytes = lexer_load_u64(text + i);
        uint64_t others = lexer_between(bytes, '0', '9') | lexer_between(bytes, '_', '_');
        bits |= lexer_gather(lexer_between(bytes | LEXER_EACH_BYTE(0x20), 'a', 'z') | others) << i;
    }
    return bits;
}

static inline uint64_t lexer_blank_bits(const uint8_t *text) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < 16; i += 8) {
        uint64_t bytes = lexer_load_u64(text + i);
        bits |= lexer_gather(lexer_between(bytes, '\t', '\r') | lexer_between(bytes, ' ', ' '))
                << i;
    }
    return bits;
}

static inline uint64_t lexer_printable_bits(const uint8_t *text, char except) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < 16; i += 8) {
        uint64_t bytes = lexer_load_u64(text + i);
        uint64_t printable =
            lexer_between(bytes, ' ', 0x7F) & ~lexer_between(bytes, except, except);
        bits |= lexer_gather(printable) << i;
    }
    return bits;
}

#endif

static inline const uint8_t *lexer_skip_letters(const uint8_t *text) {
    uint64_t bits;
    while ((bits = lexer_letter_bits(text)) == 0xFFFF)
        text += 16;
    return text + trailing_zeros(~bits);
}

static inline const uint8_t *lexer_skip_printable(const uint8_t *text, char except) {
    uint64_t bits;
    while ((bits = lexer_printable_bits(text, except)) == 0xFFFF)
        text += 16;
    return text + trailing_zeros(~bits);
}

// ---- Unicode and comments ----------------------------------------------------------------------

// Reads one code point and moves past it. Fails on a NUL and on bytes that are not UTF-8.
static uint32_t lexer_decode(const Lexer *lexer, const uint8_t **text) {
    const uint8_t *begin = *text;
    uint32_t code_point = utf8_decode(text, lexer->source_end);
    Span span = lexer_span(lexer, begin, *text);
    if (code_point == 0) context_fail(lexer->context, span, "WGSL may not contain a NUL character");
    if (code_point == UTF8_INVALID)
        context_fail(lexer->context, span,
                     "the source is not valid UTF-8 (byte 0x%02X); save the file as UTF-8", *begin);
    return code_point;
}

static NEVER_INLINE const uint8_t *lexer_skip_line_comment(const Lexer *lexer,
                                                           const uint8_t *text) {
    for (;;) {
        text = lexer_skip_printable(text, 0);
        if (*text == '\n' || text == lexer->source_end) return text;
        if (unicode_is_line_break(lexer_decode(lexer, &text))) return text;
    }
}

static NEVER_INLINE const uint8_t *lexer_skip_block_comment(const Lexer *lexer,
                                                            const uint8_t *begin) {
    const uint8_t *text = begin + 2;
    for (uint32_t depth = 1; depth > 0;) {
        const uint8_t *unused = text; // a '*' before this one is part of an earlier "/*"
        text = lexer_skip_printable(text, '/');
        if (text == lexer->source_end)
            context_fail(lexer->context, lexer_span(lexer, begin, begin + 2),
                         "this comment has no closing '*/'");
        if (*text != '/') {
            lexer_decode(lexer, &text);
        } else if (text > unused && text[-1] == '*') {
            depth--;
            text++;
        } else if (*++text == '*') {
            depth++;
            text++;
        }
    }
    return text;
}

// Gives the start of the text, which is after any byte order mark.
static const uint8_t *lexer_check_encoding(const Lexer *lexer) {
    const uint8_t *text = lexer->source;
    bool has_mark = (text[0] == 0xFF && text[1] == 0xFE) || (text[0] == 0xFE && text[1] == 0xFF);
    bool alternates = lexer->source_end - text >= 4 && !text[0] != !text[1] &&
                      !text[0] == !text[2] && !text[1] == !text[3];
    if (has_mark || alternates) {
        bool is_wider = has_mark && lexer->source_end - text >= 4 && !text[2] && !text[3];
        context_fail(lexer->context, NO_SPAN, "the source is %s; save the file as UTF-8",
                     is_wider ? "UTF-32" : "UTF-16");
    }
    return text + utf8_mark_length(text, (size_t)(lexer->source_end - text));
}

// ---- Names -------------------------------------------------------------------------------------

// Adds the name that a probe for `hash` did not find before `position`.
static NEVER_INLINE uint32_t lexer_add_symbol(Lexer *lexer, const uint8_t *text, uint32_t length,
                                              uint32_t hash, uint32_t position) {
    TableProbe probe = {.hash = hash, .position = position};
    ARRAY_RESERVE(lexer->context, lexer->lexed.symbols, 1);
    uint32_t id = lexer->lexed.symbols.count++;
    WgslSymbol *symbol = &lexer->lexed.symbols.items[id];
    table_add_after(lexer->context, &lexer->symbol_table, &probe, id);

    uint64_t head[2];
    lexer_load_head(text, min_u32(length, sizeof head), head);
    uint32_t row = wgsl_find_word((Text){(const char *)text, length},
                                  length <= LEXER_SHORT_NAME ? hash : wgsl_hash_head(head));
    const WgslWord *word = &wgsl_words[row];
    *symbol =
        (WgslSymbol){.head = {head[0], head[1]},
                     .span = lexer_span(lexer, text, text + length),
                     .word = (uint16_t)row,
                     .token = word->role == WORD_KEYWORD ? (uint16_t)word->value : TOKEN_NAME};
    if (word->role == WORD_RESERVED)
        context_fail(lexer->context, symbol->span, "'%s' is a reserved word", word->spelling);
    if (text[0] != '_') return id;
    if (text[1] == '_')
        context_fail(lexer->context, symbol->span, "a name may not start with two underscores");
    if (length == 1) symbol->token = TOKEN_UNDERSCORE;
    return id;
}

// A short name's head tells it from all others.
static ALWAYS_INLINE uint32_t lexer_intern_short(Lexer *lexer, const uint8_t *text,
                                                 uint32_t length) {
    uint64_t head[2];
    lexer_load_head(text, length, head);
    TableProbe probe = table_probe(&lexer->symbol_table, wgsl_hash_head(head));
    for (uint32_t id; (id = table_next(&probe));) {
        const WgslSymbol *symbol = &lexer->lexed.symbols.items[id];
        if (symbol->head[0] == head[0] && symbol->head[1] == head[1]) return id;
    }
    return lexer_add_symbol(lexer, text, length, probe.hash, probe.position);
}

static uint32_t lexer_intern_long(Lexer *lexer, const uint8_t *text, uint32_t length) {
    uint64_t words[2] = {length, 0};
    for (uint32_t i = 0; i + 16 < length; i += 16) {
        words[0] = lexer_load_u64(text + i) + wgsl_hash_head(words);
        words[1] = lexer_load_u64(text + i + 8);
    }
    uint64_t tail[2] = {lexer_load_u64(text + length - 16), lexer_load_u64(text + length - 8)};
    TableProbe probe =
        table_probe(&lexer->symbol_table, wgsl_hash_head(words) + wgsl_hash_head(tail));
    for (uint32_t id; (id = table_next(&probe));) {
        Span known = lexer->lexed.symbols.items[id].span;
        if (known.length == length && memcmp(lexer->source + known.offset, text, length) == 0)
            return id;
    }
    return lexer_add_symbol(lexer, text, length, probe.hash, probe.position);
}

// A name that is long, or not all ASCII. Gives its end.
static NEVER_INLINE const uint8_t *lexer_read_unusual_name(Lexer *lexer, const uint8_t *begin,
                                                           WgslToken *token) {
    const uint8_t *end, *next = begin;
    do
        end = next = lexer_skip_letters(next);
    while (*end >= 0x80 && wgsl_letter_class(lexer_decode(lexer, &next)) != WGSL_NO_LETTER);
    uint32_t length = (uint32_t)(end - begin);
    token->value = length <= LEXER_SHORT_NAME ? lexer_intern_short(lexer, begin, length)
                                              : lexer_intern_long(lexer, begin, length);
    token->kind = lexer->lexed.symbols.items[token->value].token;
    return end;
}

// ---- Literals ----------------------------------------------------------------------------------

static Value lexer_suffixed_float(const Lexer *lexer, const WgslNumber *number, Span span) {
    Scalar scalar = number->suffix == 'f' ? SCALAR_F32 : SCALAR_F16;
    uint64_t bits = scalar_from_double(scalar, number->real);
    double rounded = scalar_to_double(scalar, bits);
    if (isinf(rounded))
        context_fail(lexer->context, span, "the value is too large for '%s'", scalar_name(scalar));
    if (number->is_hexadecimal && (number->is_inexact || rounded != number->real))
        context_fail(lexer->context, span, "'%s' cannot hold this value exactly",
                     scalar_name(scalar));
    return constant_scalar(lexer->pool, scalar, bits);
}

static Value lexer_suffixed_integer(const Lexer *lexer, const WgslNumber *number, Span span) {
    Scalar scalar = number->suffix == 'i' ? SCALAR_I32 : SCALAR_U32;
    if (number->integer > (scalar == SCALAR_I32 ? (int64_t)INT32_MAX : (int64_t)UINT32_MAX))
        context_fail(lexer->context, span, "the value is too large for '%s'", scalar_name(scalar));
    return constant_scalar(lexer->pool, scalar, (uint64_t)number->integer);
}

static bool lexer_is_letter_or_digit(uint8_t byte) {
    return lexer_classes[byte] == LEXER_LETTER || lexer_classes[byte] == LEXER_DIGIT;
}

static NEVER_INLINE const uint8_t *lexer_read_new_number(Lexer *lexer, const uint8_t *begin,
                                                         WgslToken *token) {
    WgslNumber number;
    wgsl_read_number(begin, &number);
    Span span = lexer_span(lexer, begin, number.end);
    if (number.error) context_fail(lexer->context, span, "%s", number.error);
    if (lexer_is_letter_or_digit(*number.end)) {
        span = lexer_span(lexer, begin, lexer_skip_letters(number.end));
        context_fail(lexer->context, span, "this number has an unknown suffix; WGSL has %s",
                     number.is_float ? "'f' and 'h'" : "'i', 'u', 'f' and 'h'");
    }

    if (number.suffix && number.is_float)
        token->value = lexer_suffixed_float(lexer, &number, span);
    else if (number.suffix)
        token->value = lexer_suffixed_integer(lexer, &number, span);
    else if (number.is_float)
        token->value =
            constant_scalar(lexer->pool, SCALAR_ABSTRACT_FLOAT, bits_of_f64(number.real));
    else
        token->value = constant_scalar(lexer->pool, SCALAR_ABSTRACT_INT, (uint64_t)number.integer);
    return number.end;
}

// Most literals are short and come again and again. What is a literal from its start to the end of
// its letters, digits and points is always the same one: only an 'e' or 'p' could take in more.
static NEVER_INLINE const uint8_t *lexer_read_number(Lexer *lexer, const uint8_t *begin,
                                                     WgslToken *token) {
    token->kind = TOKEN_LITERAL;
    uint32_t length = 1;
    while (length <= 8 && (lexer_is_letter_or_digit(begin[length]) || begin[length] == '.'))
        length++;
    if (length > 8) return lexer_read_new_number(lexer, begin, token);

    uint64_t head[2];
    lexer_load_head(begin, length, head);
    LexerLiteral *recent =
        &lexer->recent_literals[wgsl_hash_head(head) >> (32 - LEXER_RECENT_BITS)];
    if (recent->spelling == head[0]) {
        token->value = recent->constant;
        return begin + length;
    }
    const uint8_t *end = lexer_read_new_number(lexer, begin, token);
    if (end == begin + length) *recent = (LexerLiteral){head[0], token->value};
    return end;
}

// ---- Operators and template lists (WGSL 3.9) ---------------------------------------------------

const char *wgsl_operator_spelling(uint32_t kind) {
    static const char spellings[][3] = {"!",  "~", "*",  "/",  "%",  "+", "-", "-", "<<", ">>", "<",
                                        "<=", ">", ">=", "==", "!=", "&", "|", "^", "&&", "||"};
    _Static_assert(COUNT_OF(spellings) == TOKEN_OR_OR - TOKEN_BANG + 1, "one for each operator");
    return spellings[kind - TOKEN_BANG];
}

// Drops the candidates that a token rules out.
static NEVER_INLINE void lexer_track_candidates(Lexer *lexer, WgslTokenKind kind) {
    switch (kind) {
    case TOKEN_OPEN_PARENTHESIS:
    case TOKEN_OPEN_BRACKET: lexer->depth++; break;
    case TOKEN_CLOSE_PARENTHESIS:
    case TOKEN_CLOSE_BRACKET:
    case TOKEN_AND_AND:
    case TOKEN_OR_OR:
        while (lexer->candidates.count && ARRAY_LAST(lexer->candidates).depth == lexer->depth)
            lexer->candidates.count--;
        if (kind != TOKEN_AND_AND && kind != TOKEN_OR_OR) lexer->depth--;
        break;
    case TOKEN_EQUALS:
    case TOKEN_COMPOUND_ASSIGNMENT:
    case TOKEN_SEMICOLON:
    case TOKEN_OPEN_BRACE:
    case TOKEN_COLON: lexer->candidates.count = 0; break;
    default: break;
    }
}

static NEVER_INLINE const uint8_t *lexer_read_operator(Lexer *lexer, const uint8_t *text,
                                                       WgslToken *token) {
    uint8_t first = text[0], second = text[1];
    WgslToken *tokens = lexer->lexed.tokens.items;
    token->kind = token->value = lexer_tokens[first].alone;
    if (first == '>' && lexer->candidates.count &&
        ARRAY_LAST(lexer->candidates).depth == lexer->depth) {
        tokens[ARRAY_POP(lexer->candidates).token].kind = TOKEN_OPEN_TEMPLATE;
        token->kind = TOKEN_CLOSE_TEMPLATE;
        return text + 1;
    }
    if (second == '=' && lexer_tokens[first].before_equals) {
        token->kind = lexer_tokens[first].before_equals;
        return text + 2;
    }
    if (second == first && lexer_tokens[first].doubled) {
        token->kind = token->value = lexer_tokens[first].doubled;
        lexer->lexed.double_count++;
        if ((first != '<' && first != '>') || text[2] != '=') return text + 2;
        token->kind = TOKEN_COMPOUND_ASSIGNMENT;
        return text + 3;
    }
    if (first == '-' && second == '>') {
        token->kind = TOKEN_ARROW;
        return text + 2;
    }
    if (first == '<' && token > tokens &&
        (token[-1].kind == TOKEN_NAME || token[-1].kind == TOKEN_VAR)) {
        LexerCandidate candidate = {(uint32_t)(token - tokens), lexer->depth};
        ARRAY_PUSH(lexer->context, lexer->candidates, candidate);
    }
    return text + 1;
}

// ---- The whole source --------------------------------------------------------------------------

// Reads what starts with no character of WGSL's ASCII.
static NEVER_INLINE const uint8_t *lexer_read_other(Lexer *lexer, const uint8_t *begin,
                                                    WgslToken *token) {
    if (begin == lexer->source_end) return begin + LEXER_STEP; // past the padding's other NULs
    const uint8_t *end = begin;
    uint32_t code_point = lexer_decode(lexer, &end);
    if (unicode_is_line_break(code_point) || code_point == 0x200E || code_point == 0x200F)
        return end;
    if (wgsl_letter_class(code_point) == WGSL_FIRST_LETTER)
        return lexer_read_unusual_name(lexer, begin, token);

    Span span = lexer_span(lexer, begin, end);
    if (code_point == '#')
        context_fail(lexer->context, span, "unexpected '#': WGSL has no preprocessor");
    if (code_point == '?')
        context_fail(lexer->context, span,
                     "unexpected '?': WGSL has select(if_false, if_true, condition) instead");
    if (code_point > ' ' && code_point < 0x7F)
        context_fail(lexer->context, span, "unexpected character '%c'", (char)code_point);
    context_fail(lexer->context, span, "unexpected character U+%04X", (unsigned)code_point);
}

// Reads anything but a short name or a plain operator. Leaves the token's kind 0 if there is none.
static inline const uint8_t *lexer_read_involved(Lexer *lexer, const uint8_t *text,
                                                 WgslToken *token) {
    LexerClass class = (LexerClass)lexer_classes[*text];
    if (class == LEXER_DIGIT || *text == '.') return lexer_read_number(lexer, text, token);
    if (class == LEXER_LETTER) return lexer_read_unusual_name(lexer, text, token);
    token->kind = 0;
    if (class != LEXER_OPERATOR) return lexer_read_other(lexer, text, token);
    if (text[0] == '/' && text[1] == '/') return lexer_skip_line_comment(lexer, text + 2);
    if (text[0] == '/' && text[1] == '*') return lexer_skip_block_comment(lexer, text);
    return lexer_read_operator(lexer, text, token);
}

// Reads the tokens that start in the next LEXER_STEP bytes, and gives the place to go on from.
static NEVER_INLINE const uint8_t *lexer_read_window(Lexer *lexer, const uint8_t *window) {
    uint64_t letters = lexer_letter_bits(window) | lexer_letter_bits(window + 16) << 16 |
                       lexer_letter_bits(window + 32) << 32 | lexer_letter_bits(window + 48) << 48;
    uint64_t blanks = lexer_blank_bits(window) | lexer_blank_bits(window + 16) << 16 |
                      lexer_blank_bits(window + 32) << 32;
    uint64_t starts = ~blanks & ~(letters & letters << 1) & (((uint64_t)1 << LEXER_STEP) - 1);
    uint32_t offset = (uint32_t)(window - lexer->source);
    uint32_t end = 0; // of what was read last, from the start of the window

    ARRAY_RESERVE(lexer->context, lexer->lexed.tokens, LEXER_STEP + 1);
    WgslToken *token = lexer->lexed.tokens.items + lexer->lexed.tokens.count;
    for (; starts; starts &= starts - 1) {
        uint32_t start = trailing_zeros(starts);
        const uint8_t *text = window + start;
        uint32_t length = trailing_zeros(~(letters >> start) | 1 << (LEXER_SHORT_NAME + 1));
        token->begin = offset + start;
        if (lexer_tokens[text[0]].plain_before >> lexer_classes[text[1]] & 1) {
            token->kind = lexer_tokens[text[0]].alone;
            end = start + 1;
            if (lexer->candidates.count) lexer_track_candidates(lexer, token->kind);
        } else if (lexer_classes[text[0]] == LEXER_LETTER && length <= LEXER_SHORT_NAME &&
                   text[length] < 0x80) {
            token->value = lexer_intern_short(lexer, text, length);
            token->kind = lexer->lexed.symbols.items[token->value].token;
            end = start + length;
        } else {
            end = (uint32_t)(lexer_read_involved(lexer, text, token) - window);
            starts &= ~(uint64_t)0 << min_u32(end, LEXER_STEP) | (uint64_t)1 << start;
            if (token->kind == 0) continue;
            if (token->kind > TOKEN_LITERAL && lexer->candidates.count)
                lexer_track_candidates(lexer, token->kind);
        }
        token++->end = offset + end;
    }
    lexer->lexed.tokens.count = (uint32_t)(token - lexer->lexed.tokens.items);
    return window + max_u32(end, LEXER_STEP);
}

static const uint8_t *lexer_read_until(Lexer *lexer, const uint8_t *text, const uint8_t *end) {
    while (text < end)
        text = lexer_read_window(lexer, text);
    return text;
}

// Makes room for this many in all.
static void lexer_reserve(Lexer *lexer, uint32_t tokens, uint32_t symbols, uint32_t constants) {
    Context *context = lexer->context;
    WgslLexed *lexed = &lexer->lexed;
    ARRAY_RESERVE(context, lexed->tokens, tokens - lexed->tokens.count + 2 * LEXER_STEP);
    if (max_u32(symbols, constants) > LEXER_MOST_FORESEEN) return;
    ARRAY_RESERVE(context, lexed->symbols, symbols - lexed->symbols.count);
    table_reserve(context, &lexer->symbol_table, symbols);
    ARRAY_RESERVE(context, lexer->pool->constants, constants - lexer->pool->constants.count);
    table_reserve(context, &lexer->pool->constant_table, constants);
}

WgslLexed wgsl_lex(WgslModule *module, uint32_t size) {
    Context *context = module->pool.context;
    const uint8_t *source = (const uint8_t *)module->source;
    Lexer lexer = {
        .context = context, .pool = &module->pool, .source = source, .source_end = source + size};

    // Typical shaders have a token every 5 bytes and a new name every 55.
    uint32_t sample = max_u32(min_u32(size, LEXER_LEAST_SAMPLE), size / 16);
    lexer_reserve(&lexer, sample / 3, sample / 48 + 48, sample / 96 + 16);
    ARRAY_PUSH(context, lexer.lexed.symbols, (WgslSymbol){0});
    const uint8_t *text = lexer_read_until(&lexer, lexer_check_encoding(&lexer), source + sample);

    // A long source is taken to go on as it began, which spares its tables most of their growth.
    if (text < lexer.source_end) {
        uint64_t sixteenths = 17 * (uint64_t)size / (uint32_t)(text - source);
        lexer_reserve(&lexer, (uint32_t)(lexer.lexed.tokens.count * sixteenths / 16),
                      (uint32_t)(lexer.lexed.symbols.count * sixteenths / 16),
                      (uint32_t)(module->pool.constants.count * sixteenths / 16));
        lexer_read_until(&lexer, text, lexer.source_end);
    }
    ARRAY_PUSH(context, lexer.lexed.tokens, (WgslToken){TOKEN_END, 0, size, size});
    return lexer.lexed;
}
