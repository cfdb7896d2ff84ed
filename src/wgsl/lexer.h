// WGSL's tokens, and the names among them.
#ifndef UMBER_WGSL_LEXER_H
#define UMBER_WGSL_LEXER_H

#include "wgsl/tree.h"
#include "wgsl/words.h"

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_LITERAL,
    TOKEN_UNDERSCORE,
    TOKEN_AT,
    TOKEN_ARROW,
    TOKEN_COMMA,
    TOKEN_COLON,
    TOKEN_SEMICOLON,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_PERIOD, // this and the next three go on from a name
    TOKEN_OPEN_BRACKET,
    TOKEN_OPEN_PARENTHESIS,
    TOKEN_OPEN_TEMPLATE,
    TOKEN_CLOSE_BRACKET,
    TOKEN_CLOSE_PARENTHESIS,
    TOKEN_CLOSE_TEMPLATE,
    TOKEN_EQUALS,
    TOKEN_COMPOUND_ASSIGNMENT,
    TOKEN_PLUS_PLUS,
    TOKEN_BANG,
    TOKEN_TILDE,

    // Binary operators.
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_PERCENT,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_MINUS_MINUS, // within an expression it is two signs
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    TOKEN_EQUAL_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_XOR,
    TOKEN_AND_AND,
    TOKEN_OR_OR,

    // Keywords.
    TOKEN_ALIAS,
    TOKEN_BREAK,
    TOKEN_CASE,
    TOKEN_CONST,
    TOKEN_CONST_ASSERT,
    TOKEN_CONTINUE,
    TOKEN_CONTINUING,
    TOKEN_DEFAULT,
    TOKEN_DIAGNOSTIC,
    TOKEN_DISCARD,
    TOKEN_ELSE,
    TOKEN_ENABLE,
    TOKEN_FALSE,
    TOKEN_FN,
    TOKEN_FOR,
    TOKEN_IF,
    TOKEN_LET,
    TOKEN_LOOP,
    TOKEN_OVERRIDE,
    TOKEN_REQUIRES,
    TOKEN_RETURN,
    TOKEN_STRUCT,
    TOKEN_SWITCH,
    TOKEN_TRUE,
    TOKEN_VAR,
    TOKEN_WHILE,
    TOKEN_KIND_COUNT
} WgslTokenKind;

typedef struct {
    uint32_t kind; // WgslTokenKind
    // The symbol of a name or keyword, the constant of a literal, or the operator of a compound
    // assignment.
    uint32_t value;
    uint32_t begin, end;
} WgslToken;

// One for each spelling, with what that spelling means at the moment.
typedef struct {
    uint64_t head[2];     // the first bytes, then zeros
    Span span;            // where it first appears
    uint16_t word;        // its first row in wgsl_words, or 0
    uint16_t token;       // WgslTokenKind
    uint32_t local;       // the innermost local of this name in scope, or 0
    uint32_t declaration; // the module's declaration of this name, or 0
    uint32_t last_user;   // the latest declaration to mention it
    Type member_of;       // the struct in which it last named a member
    uint32_t member;      // that member's number
} WgslSymbol;

typedef struct {
    ARRAY(WgslToken) tokens;   // the last is TOKEN_END
    ARRAY(WgslSymbol) symbols; // numbered from 1
    uint32_t double_count;     // tokens that may make two nodes: && || -- ++
} WgslLexed;

// The lexer reads this far past the end of the source, where it must find zeros.
enum { WGSL_SOURCE_PADDING = 64 };

// Splits module->source into tokens, and adds its literals to the module's pool.
WgslLexed wgsl_lex(WgslModule *module, uint32_t size);

// Of a unary or binary operator.
const char *wgsl_operator_spelling(uint32_t kind);

static inline Span wgsl_token_span(const WgslToken *token) {
    return (Span){token->begin, token->end - token->begin};
}

#endif
