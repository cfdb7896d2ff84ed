// Parses expressions (WGSL 8.18) into nodes in post-order. Only brackets of some kind recurse:
// chains of operators, of prefixes and of accesses are loops.
#include "wgsl/parser.h"

static bool parser_is_between(const WgslToken *token, WgslTokenKind first, WgslTokenKind last) {
    return token->kind - first <= (uint32_t)(last - first);
}

static bool parser_is_leaf(const WgslToken *token) {
    return parser_is_between(token, TOKEN_NAME, TOKEN_LITERAL);
}

static inline uint32_t parser_leaf(Parser *parser, const WgslToken *token) {
    Span span = wgsl_token_span(token);
    uint32_t value = token->value;
    if (token->kind == TOKEN_LITERAL) {
        uint32_t literal = parser_add_node(parser, WGSL_LITERAL, 0, 0, span);
        parser->nodes[literal].constant = value;
        return literal;
    }
    WgslSymbol *symbol = &parser->symbols[value];
    if (symbol->local) return parser_add_node(parser, WGSL_LOCAL, symbol->local, 0, span);
    *parser->next_use = value;
    parser->next_use += symbol->last_user != parser->declaration;
    symbol->last_user = parser->declaration;
    return parser_add_node(parser, WGSL_PARSED_NAME, value, 0, span);
}

// Reads expressions and the token that closes them, and adds a node with them as its operands.
static ALWAYS_INLINE uint32_t parser_list(Parser *parser, uint32_t kind, uint32_t begin,
                                          WgslTokenKind closer) {
    uint32_t *mark = parser->open_operands;
    parser_enter_nesting(parser);
    while (parser->token->kind != closer) {
        uint32_t operand = parser_expression(parser);
        *--parser->open_operands = operand;
        if (!parser_accept(parser, TOKEN_COMMA)) break;
    }
    parser_leave_nesting(parser);
    uint32_t count = (uint32_t)(mark - parser->open_operands);
    if (closer == TOKEN_CLOSE_TEMPLATE && count == 0)
        parser_fail_expected(parser, "a template argument");
    parser_expect(parser, closer, closer == TOKEN_CLOSE_TEMPLATE ? "',' or '>'" : "',' or ')'");
    uint32_t first = parser_close_operands(parser, mark);
    return parser_add_node(parser, kind, first, count, parser_span_from(parser, begin));
}

static NEVER_INLINE uint32_t parser_template(Parser *parser, uint32_t name) {
    parser->nodes[name].b = true;
    uint32_t begin = parser->nodes[name].span.offset;
    uint32_t list = parser_list(parser, WGSL_PARSED_TEMPLATE, begin, TOKEN_CLOSE_TEMPLATE);
    parser->nodes[list].syntax = name;
    return list;
}

static inline uint32_t parser_elaborated_name(Parser *parser, const WgslToken *token) {
    uint32_t name = parser_leaf(parser, token);
    return parser_accept(parser, TOKEN_OPEN_TEMPLATE) ? parser_template(parser, name) : name;
}

uint32_t parser_type(Parser *parser) {
    const WgslToken *name = parser_expect(parser, TOKEN_NAME, "a type");
    if (parser->token->kind == TOKEN_LESS)
        context_fail(parser->context, wgsl_token_span(parser->token),
                     "this '<' has no closing '>'");
    return parser_elaborated_name(parser, name);
}

uint32_t parser_var_template(Parser *parser) {
    uint32_t begin = parser->token->begin;
    if (!parser_accept(parser, TOKEN_OPEN_TEMPLATE)) return 0;
    return parser_list(parser, WGSL_PARSED_VAR_TEMPLATE, begin, TOKEN_CLOSE_TEMPLATE);
}

static uint32_t parser_enclosed(Parser *parser, WgslTokenKind closer, const char *what) {
    parser_enter_nesting(parser);
    uint32_t inner = parser_expression(parser);
    parser_leave_nesting(parser);
    parser_expect(parser, closer, what);
    return inner;
}

static uint32_t parser_boolean(Parser *parser, const WgslToken *token) {
    uint32_t literal = parser_add_node(parser, WGSL_LITERAL, 0, 0, wgsl_token_span(token));
    parser->nodes[literal].constant =
        constant_bool(&parser->module->pool, token->kind == TOKEN_TRUE);
    return literal;
}

static NEVER_INLINE uint32_t parser_unnamed_primary(Parser *parser) {
    const WgslToken *token = parser->token++;
    if (token->kind == TOKEN_OPEN_PARENTHESIS)
        return parser_enclosed(parser, TOKEN_CLOSE_PARENTHESIS, "')'");
    if (token->kind == TOKEN_LITERAL) return parser_leaf(parser, token);
    if (token->kind == TOKEN_TRUE || token->kind == TOKEN_FALSE)
        return parser_boolean(parser, token);
    parser->token--;
    parser_fail_expected(parser, "an expression");
}

static uint32_t parser_primary(Parser *parser) {
    const WgslToken *token = parser->token;
    if (!parser_accept(parser, TOKEN_NAME)) return parser_unnamed_primary(parser);
    uint32_t name = parser_elaborated_name(parser, token);
    if (!parser_accept(parser, TOKEN_OPEN_PARENTHESIS)) return name;
    uint32_t call = parser_list(parser, WGSL_PARSED_CALL, token->begin, TOKEN_CLOSE_PARENTHESIS);
    parser->nodes[call].syntax = name;
    parser->nodes[call].severities = parser->severities;
    return call;
}

static NEVER_INLINE uint32_t parser_singular(Parser *parser) {
    uint32_t begin = parser->token->begin;
    uint32_t base = parser_primary(parser);
    for (;;) {
        if (parser_accept(parser, TOKEN_PERIOD)) {
            uint32_t symbol = parser_expect(parser, TOKEN_NAME, "a member's name")->value;
            base = parser_add_node(parser, WGSL_PARSED_MEMBER, base, symbol,
                                   parser_span_from(parser, begin));
        } else if (parser_accept(parser, TOKEN_OPEN_BRACKET)) {
            uint32_t index = parser_enclosed(parser, TOKEN_CLOSE_BRACKET, "']'");
            base =
                parser_add_node(parser, WGSL_INDEX, base, index, parser_span_from(parser, begin));
        } else {
            return base;
        }
    }
}

static bool parser_is_prefix(uint32_t kind) {
    static const bool prefixes[TOKEN_KIND_COUNT] = {
        [TOKEN_MINUS] = true, [TOKEN_MINUS_MINUS] = true, [TOKEN_BANG] = true,
        [TOKEN_TILDE] = true, [TOKEN_STAR] = true,        [TOKEN_AND] = true};
    return prefixes[kind];
}

static uint32_t parser_add_prefix(Parser *parser, uint32_t token_kind, uint32_t begin,
                                  uint32_t operand) {
    uint32_t kind = WGSL_UNARY;
    if (token_kind == TOKEN_STAR) kind = WGSL_DEREFERENCE;
    if (token_kind == TOKEN_AND) kind = WGSL_ADDRESS_OF;
    uint32_t node = parser_add_node(parser, kind, operand, 0, parser_span_from(parser, begin));
    if (kind == WGSL_UNARY) parser->nodes[node].op = (uint16_t)token_kind;
    return node;
}

static NEVER_INLINE uint32_t parser_prefixed(Parser *parser) {
    const WgslToken *first = parser->token;
    while (parser_is_prefix(parser->token->kind))
        parser->token++;
    const WgslToken *prefix = parser->token;
    uint32_t operand = parser_singular(parser);
    while (prefix > first) {
        uint32_t kind = (--prefix)->kind;
        if (kind == TOKEN_MINUS_MINUS) {
            kind = TOKEN_MINUS;
            operand = parser_add_prefix(parser, kind, prefix->begin + 1, operand);
        }
        operand = parser_add_prefix(parser, kind, prefix->begin, operand);
    }
    return operand;
}

uint32_t parser_unary(Parser *parser) {
    const WgslToken *token = parser->token;
    if (!parser_is_leaf(token))
        return parser_is_prefix(token->kind) ? parser_prefixed(parser) : parser_singular(parser);
    if (parser_is_between(token + 1, TOKEN_PERIOD, TOKEN_OPEN_TEMPLATE))
        return parser_singular(parser);
    parser->token++;
    return parser_leaf(parser, token);
}

// The functions below go on from a first unary expression, `left`, which starts at `begin`.

static bool parser_sees(const Parser *parser, WgslTokenKind first, WgslTokenKind last) {
    return parser_is_between(parser->token, first, last);
}

static uint32_t parser_add_binary(Parser *parser, uint32_t operator_kind, uint32_t begin,
                                  uint32_t left, uint32_t right) {
    uint32_t node =
        parser_add_node(parser, WGSL_BINARY, left, right, parser_span_from(parser, begin));
    parser->nodes[node].op = (uint16_t)operator_kind;
    return node;
}

static uint32_t parser_operator_and_unary(Parser *parser, uint32_t begin, uint32_t left) {
    uint32_t kind = parser->token++->kind;
    uint32_t right = parser_unary(parser);
    return parser_add_binary(parser, kind, begin, left, right);
}

static uint32_t parser_multiplicative(Parser *parser, uint32_t begin, uint32_t left) {
    while (parser_sees(parser, TOKEN_STAR, TOKEN_PERCENT))
        left = parser_operator_and_unary(parser, begin, left);
    return left;
}

static uint32_t parser_shift(Parser *parser, uint32_t begin, uint32_t left) {
    if (parser_sees(parser, TOKEN_SHIFT_LEFT, TOKEN_SHIFT_RIGHT))
        return parser_operator_and_unary(parser, begin, left);

    left = parser_multiplicative(parser, begin, left);
    while (parser_sees(parser, TOKEN_PLUS, TOKEN_MINUS_MINUS)) {
        uint32_t kind = parser->token->kind;
        if (kind == TOKEN_MINUS_MINUS) { // take the first sign, and leave the second
            kind = parser->token->kind = TOKEN_MINUS;
            parser->token->begin++;
        } else {
            parser->token++;
        }
        uint32_t right_begin = parser->token->begin;
        uint32_t right = parser_multiplicative(parser, right_begin, parser_unary(parser));
        left = parser_add_binary(parser, kind, begin, left, right);
    }
    return left;
}

static uint32_t parser_relational(Parser *parser, uint32_t begin, uint32_t left) {
    left = parser_shift(parser, begin, left);
    if (!parser_sees(parser, TOKEN_LESS, TOKEN_NOT_EQUAL)) return left;
    uint32_t kind = parser->token++->kind;
    uint32_t right_begin = parser->token->begin;
    uint32_t right = parser_shift(parser, right_begin, parser_unary(parser));
    return parser_add_binary(parser, kind, begin, left, right);
}

static uint32_t parser_short_circuit(Parser *parser, uint32_t begin, uint32_t left) {
    uint32_t kind = parser->token->kind;
    while (parser->token->kind == kind) {
        Span span = wgsl_token_span(parser->token++);
        uint32_t marker = parser_add_node(parser, WGSL_SHORT_CIRCUIT, left, 0, span);
        uint32_t right_begin = parser->token->begin;
        uint32_t right = parser_relational(parser, right_begin, parser_unary(parser));
        left = parser_add_binary(parser, kind, begin, left, right);
        parser->nodes[left].kind = WGSL_LOGICAL;
        parser->nodes[marker].op = (uint16_t)kind;
        parser->nodes[marker].b = left;
    }
    return left;
}

static NEVER_INLINE uint32_t parser_binary(Parser *parser, uint32_t begin, uint32_t left) {
    uint32_t kind = parser->token->kind;
    if (parser_sees(parser, TOKEN_AND, TOKEN_XOR)) {
        while (parser->token->kind == kind)
            left = parser_operator_and_unary(parser, begin, left);
    } else {
        left = parser_relational(parser, begin, left);
        if (parser_sees(parser, TOKEN_AND_AND, TOKEN_OR_OR))
            left = parser_short_circuit(parser, begin, left);
    }
    if (parser_sees(parser, TOKEN_STAR, TOKEN_OR_OR)) {
        const WgslNode *clash = &parser->nodes[left];
        // A comparison binds more loosely than the operators that may clash within its right side.
        if (clash->op >= TOKEN_LESS && parser_sees(parser, TOKEN_STAR, TOKEN_SHIFT_RIGHT) &&
            parser->nodes[clash->b].kind == WGSL_BINARY)
            clash = &parser->nodes[clash->b];
        context_fail(parser->context, wgsl_token_span(parser->token),
                     "'%s' and '%s' cannot be mixed without parentheses",
                     wgsl_operator_spelling(clash->op),
                     wgsl_operator_spelling(parser->token->kind));
    }
    return left;
}

uint32_t parser_expression(Parser *parser) {
    uint32_t begin = parser->token->begin;
    uint32_t left = parser_unary(parser);
    return parser_sees(parser, TOKEN_STAR, TOKEN_OR_OR) ? parser_binary(parser, begin, left) : left;
}
