// Splits WGSL into tokens (WGSL 3), checks its encoding, and finds template lists on the way.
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

typedef struct {
    Context *context;
    Pool *pool;
    const uint8_t *source, *source_end;
    WgslLexed lexed;
    Table symbol_table;
    ARRAY(LexerCandidate) candidates;
    uint32_t depth; // kept only while there are candidates, as only differences matter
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

// The token that a character is by itself, when it is doubled, and when '=' follows.
static const struct {
    uint8_t alone, doubled, before_equals;
} lexer_tokens[128] = {
    ['('] = {TOKEN_OPEN_PARENTHESIS, 0, 0}, [')'] = {TOKEN_CLOSE_PARENTHESIS, 0, 0},
    ['['] = {TOKEN_OPEN_BRACKET, 0, 0},     [']'] = {TOKEN_CLOSE_BRACKET, 0, 0},
    ['{'] = {TOKEN_OPEN_BRACE, 0, 0},       ['}'] = {TOKEN_CLOSE_BRACE, 0, 0},
    [','] = {TOKEN_COMMA, 0, 0},            [':'] = {TOKEN_COLON, 0, 0},
    [';'] = {TOKEN_SEMICOLON, 0, 0},        ['@'] = {TOKEN_AT, 0, 0},
    ['~'] = {TOKEN_TILDE, 0, 0},            ['.'] = {TOKEN_PERIOD, 0, 0},
    ['='] = {TOKEN_EQUALS,  0,                 TOKEN_EQUAL_EQUAL},
    ['!'] = {TOKEN_BANG,    0,                 TOKEN_NOT_EQUAL},
    ['<'] = {TOKEN_LESS,    TOKEN_SHIFT_LEFT,  TOKEN_LESS_EQUAL},
    ['>'] = {TOKEN_GREATER, TOKEN_SHIFT_RIGHT, TOKEN_GREATER_EQUAL},
    ['+'] = {TOKEN_PLUS,    TOKEN_PLUS_PLUS,   TOKEN_COMPOUND_ASSIGNMENT},
    ['-'] = {TOKEN_MINUS,   TOKEN_MINUS_MINUS, TOKEN_COMPOUND_ASSIGNMENT},
    ['*'] = {TOKEN_STAR,    0,                 TOKEN_COMPOUND_ASSIGNMENT},
    ['/'] = {TOKEN_SLASH,   0,                 TOKEN_COMPOUND_ASSIGNMENT},
    ['%'] = {TOKEN_PERCENT, 0,                 TOKEN_COMPOUND_ASSIGNMENT},
    ['&'] = {TOKEN_AND,     TOKEN_AND_AND,     TOKEN_COMPOUND_ASSIGNMENT},
    ['|'] = {TOKEN_OR,      TOKEN_OR_OR,       TOKEN_COMPOUND_ASSIGNMENT},
    ['^'] = {TOKEN_XOR,     0,                 TOKEN_COMPOUND_ASSIGNMENT},
};
// clang-format on

static Span lexer_span(const Lexer *lexer, const uint8_t *begin, const uint8_t *end) {
    return (Span){(uint32_t)(begin - lexer->source), (uint32_t)(end - begin)};
}

// ---- Runs of ASCII
// -------------------------------------------------------------------------------

#ifdef LEXER_HAS_SSE2

static inline __m128i lexer_load(const uint8_t *text) {
    return _mm_loadu_si128((const __m128i *)(const void *)text);
}

static inline __m128i lexer_between(__m128i bytes, char first, char last) {
    __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8((char)(127 - last)));
    return _mm_cmpgt_epi8(shifted, _mm_set1_epi8((char)(126 - (last - first))));
}

// How many bytes match before one does not; 16 at most.
static inline uint32_t lexer_run_length(__m128i matches) {
    return (uint32_t)__builtin_ctz(~(unsigned)_mm_movemask_epi8(matches));
}

static inline uint32_t lexer_count_letters(const uint8_t *text) {
    __m128i bytes = lexer_load(text);
    __m128i letters = lexer_between(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), 'a', 'z');
    __m128i others =
        _mm_or_si128(lexer_between(bytes, '0', '9'), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('_')));
    return lexer_run_length(_mm_or_si128(letters, others));
}

static inline uint32_t lexer_count_blanks(const uint8_t *text) {
    __m128i bytes = lexer_load(text);
    return lexer_run_length(
        _mm_or_si128(lexer_between(bytes, '\t', '\r'), _mm_cmpeq_epi8(bytes, _mm_set1_epi8(' '))));
}

static inline uint32_t lexer_count_printable(const uint8_t *text, char except) {
    __m128i bytes = lexer_load(text);
    return lexer_run_length(_mm_andnot_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(except)),
                                             _mm_cmpgt_epi8(bytes, _mm_set1_epi8(' ' - 1))));
}

#else

static inline uint32_t lexer_count_letters(const uint8_t *text) {
    uint32_t count = 0;
    while (count < 16 && (lexer_classes[text[count]] == LEXER_LETTER ||
                          lexer_classes[text[count]] == LEXER_DIGIT))
        count++;
    return count;
}

static inline uint32_t lexer_count_blanks(const uint8_t *text) {
    uint32_t count = 0;
    while (count < 16 && lexer_classes[text[count]] == LEXER_BLANK)
        count++;
    return count;
}

static inline uint32_t lexer_count_printable(const uint8_t *text, char except) {
    uint32_t count = 0;
    while (count < 16 && text[count] >= ' ' && text[count] < 0x80 && text[count] != except)
        count++;
    return count;
}

#endif

static inline const uint8_t *lexer_skip_printable(const uint8_t *text, char except) {
    uint32_t count;
    while ((count = lexer_count_printable(text, except)) == 16)
        text += 16;
    return text + count;
}

// ---- Unicode and comments
// ------------------------------------------------------------------------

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

static const uint8_t *lexer_skip_line_comment(const Lexer *lexer, const uint8_t *text) {
    for (;;) {
        text = lexer_skip_printable(text, 0);
        if (*text == '\n' || text == lexer->source_end) return text;
        if (unicode_is_line_break(lexer_decode(lexer, &text))) return text;
    }
}

static const uint8_t *lexer_skip_block_comment(const Lexer *lexer, const uint8_t *begin) {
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

// ---- Names
// ---------------------------------------------------------------------------------------

static inline uint64_t lexer_load_u64(const uint8_t *bytes) {
    return load_u32(bytes) | (uint64_t)load_u32(bytes + 4) << 32;
}

static NEVER_INLINE uint32_t lexer_add_symbol(Lexer *lexer, const uint8_t *text, uint32_t length,
                                              uint64_t first, uint64_t second, uint32_t hash) {
    WgslSymbol symbol = {.head = {first, second}, .span = lexer_span(lexer, text, text + length)};
    Text spelling = {(const char *)text, length};
    symbol.word = (uint16_t)wgsl_find_word(spelling, wgsl_hash_head(symbol.head));
    const WgslWord *word = &wgsl_words[symbol.word];
    symbol.token = word->role == WORD_KEYWORD ? (uint16_t)word->value : TOKEN_NAME;
    if (word->role == WORD_RESERVED)
        context_fail(lexer->context, symbol.span, "'%s' is a reserved word", word->spelling);
    if (text[0] == '_' && text[1] == '_')
        context_fail(lexer->context, symbol.span, "a name may not start with two underscores");
    if (text[0] == '_' && length == 1) symbol.token = TOKEN_UNDERSCORE;

    uint32_t id = lexer->lexed.symbols.count;
    ARRAY_PUSH(lexer->context, lexer->lexed.symbols, symbol);
    table_add(lexer->context, &lexer->symbol_table, hash, id);
    return id;
}

// For a name of under 16 bytes, which its head tells from all others.
static inline uint32_t lexer_intern_short(Lexer *lexer, const uint8_t *text, uint32_t length) {
    static const uint8_t ones_then_zeros[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t *mask = ones_then_zeros + 16 - length;
    uint64_t head[2] = {lexer_load_u64(text) & lexer_load_u64(mask),
                        lexer_load_u64(text + 8) & lexer_load_u64(mask + 8)};
    uint32_t hash = wgsl_hash_head(head);
    TableProbe probe = table_probe(&lexer->symbol_table, hash);
    for (uint32_t id; (id = table_next(&probe));) {
        const WgslSymbol *symbol = &lexer->lexed.symbols.items[id];
        if (symbol->head[0] == head[0] && symbol->head[1] == head[1]) return id;
    }
    return lexer_add_symbol(lexer, text, length, head[0], head[1], hash);
}

static uint32_t lexer_intern_long(Lexer *lexer, const uint8_t *text, uint32_t length) {
    uint32_t hash = hash_word(length, lexer_load_u64(text + length - 8));
    for (uint32_t i = 0; i + 8 < length; i += 8)
        hash = hash_word(hash, lexer_load_u64(text + i));
    TableProbe probe = table_probe(&lexer->symbol_table, hash);
    for (uint32_t id; (id = table_next(&probe));) {
        Span known = lexer->lexed.symbols.items[id].span;
        if (known.length == length && memcmp(lexer->source + known.offset, text, length) == 0)
            return id;
    }
    return lexer_add_symbol(lexer, text, length, lexer_load_u64(text), lexer_load_u64(text + 8),
                            hash);
}

// A name that is long, or not all ASCII. Gives its end.
static NEVER_INLINE const uint8_t *lexer_read_unusual_name(Lexer *lexer, const uint8_t *begin,
                                                           WgslToken *token) {
    const uint8_t *end = begin;
    for (;;) {
        uint32_t count = lexer_count_letters(end);
        end += count;
        if (count == 16) continue;
        const uint8_t *next = end;
        if (*end < 0x80 || wgsl_letter_class(lexer_decode(lexer, &next)) == WGSL_NO_LETTER) break;
        end = next;
    }
    uint32_t length = (uint32_t)(end - begin);
    token->value = length < 16 ? lexer_intern_short(lexer, begin, length)
                               : lexer_intern_long(lexer, begin, length);
    token->kind = lexer->lexed.symbols.items[token->value].token;
    return end;
}

// ---- Literals
// ------------------------------------------------------------------------------------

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

static NEVER_INLINE const uint8_t *lexer_read_number(Lexer *lexer, const uint8_t *begin,
                                                     WgslToken *token) {
    WgslNumber number;
    wgsl_read_number(begin, &number);
    Span span = lexer_span(lexer, begin, number.end);
    if (number.error) context_fail(lexer->context, span, "%s", number.error);
    if (lexer_classes[*number.end] == LEXER_LETTER) {
        span.length += lexer_count_letters(number.end);
        context_fail(lexer->context, span, "this number has an unknown suffix; WGSL has %s",
                     number.is_float ? "'f' and 'h'" : "'i', 'u', 'f' and 'h'");
    }

    token->kind = TOKEN_LITERAL;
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

// ---- Operators and template lists (WGSL 3.9)
// -----------------------------------------------------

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

static inline const uint8_t *lexer_read_operator(Lexer *lexer, const uint8_t *text,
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

// ---- The whole source
// ----------------------------------------------------------------------------

// Reads what starts with no character of WGSL's ASCII. Leaves the token's kind 0 for a blank.
static NEVER_INLINE const uint8_t *lexer_read_other(Lexer *lexer, const uint8_t *begin,
                                                    WgslToken *token) {
    const uint8_t *end = begin;
    uint32_t code_point = lexer_decode(lexer, &end);
    token->kind = 0;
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

// Reads tokens into the room that the array has, and gives the place where it stopped.
static const uint8_t *lexer_fill(Lexer *lexer, const uint8_t *text) {
    const uint8_t *source = lexer->source;
    WgslToken *token = lexer->lexed.tokens.items + lexer->lexed.tokens.count;
    WgslToken *room_end = lexer->lexed.tokens.items + lexer->lexed.tokens.capacity;
    while (token < room_end) {
        text += *text == ' ';
        uint8_t first = *text;
        LexerClass class = (LexerClass)lexer_classes[first];
        token->begin = (uint32_t)(text - source);
        if (class == LEXER_LETTER) {
            uint32_t length = lexer_count_letters(text);
            if (length < 16 && text[length] < 0x80) {
                token->value = lexer_intern_short(lexer, text, length);
                token->kind = lexer->lexed.symbols.items[token->value].token;
                text += length;
            } else {
                text = lexer_read_unusual_name(lexer, text, token);
            }
        } else if (class == LEXER_PUNCTUATION) {
            token->kind = lexer_tokens[first].alone;
            text++;
            if (lexer->candidates.count) lexer_track_candidates(lexer, token->kind);
        } else if (class == LEXER_BLANK) {
            text += lexer_count_blanks(text);
            continue;
        } else if (class == LEXER_DIGIT ||
                   (first == '.' && lexer_classes[text[1]] == LEXER_DIGIT)) {
            text = lexer_read_number(lexer, text, token);
        } else if (first == '/' && (text[1] == '/' || text[1] == '*')) {
            text = text[1] == '/' ? lexer_skip_line_comment(lexer, text + 2)
                                  : lexer_skip_block_comment(lexer, text);
            continue;
        } else if (class == LEXER_OPERATOR) {
            text = lexer_read_operator(lexer, text, token);
            if (lexer->candidates.count) lexer_track_candidates(lexer, token->kind);
        } else {
            if (text == lexer->source_end) break;
            text = lexer_read_other(lexer, text, token);
            if (token->kind == 0) continue;
        }
        token->end = (uint32_t)(text - source);
        token++;
    }
    lexer->lexed.tokens.count = (uint32_t)(token - lexer->lexed.tokens.items);
    return text;
}

WgslLexed wgsl_lex(WgslModule *module, uint32_t size) {
    Context *context = module->pool.context;
    const uint8_t *source = (const uint8_t *)module->source;
    Lexer lexer = {
        .context = context, .pool = &module->pool, .source = source, .source_end = source + size};

    // Typical shaders have a token every 5 bytes and a new name every 55.
    uint32_t expected_names = min_u32(size / 48, 1024) + 48;
    ARRAY_RESERVE(context, lexer.lexed.symbols, expected_names);
    ARRAY_PUSH(context, lexer.lexed.symbols, (WgslSymbol){0});
    table_reserve(context, &lexer.symbol_table, expected_names);

    const uint8_t *text = lexer_check_encoding(&lexer);
    do {
        ARRAY_RESERVE(context, lexer.lexed.tokens, (uint32_t)(lexer.source_end - text) / 3 + 16);
        text = lexer_fill(&lexer, text);
    } while (text != lexer.source_end);
    ARRAY_PUSH(context, lexer.lexed.tokens, (WgslToken){TOKEN_END, 0, size, size});
    return lexer.lexed;
}
