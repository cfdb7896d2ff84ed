// The parser's state and helpers, shared by its files.
#ifndef UMBER_WGSL_PARSER_H
#define UMBER_WGSL_PARSER_H

#include "wgsl/messages.h"
#include "wgsl/syntax.h"

typedef struct {
    uint32_t marker;
    bool is_in_continuing;
    // The first `continue`, and the first local after it: `continuing` may use none from there on.
    Span first_continue;
    uint32_t first_bypassed_local;
} ParserLoop;

// A local in scope, with the one that it hides.
typedef struct {
    uint32_t symbol, hidden_local;
} ParserBinding;

typedef struct {
    uint32_t list;       // tells one list of attributes from another; 0 for the directives
    uint32_t symbols[2]; // of the rule's name
    WgslSeverity severity;
    Span span;
} ParserFilter;

typedef struct {
    WgslToken *token; // the next one
    WgslNode *nodes;  // has room for all that the tokens can make
    uint32_t node_count;
    uint32_t depth_left;
    WgslSymbol *symbols;
    uint32_t declaration; // the one being read
    uint32_t *next_use;   // in the module's uses, which have room for every token
    uint8_t severities;   // as a call's node keeps them

    // Finished lists grow from the start of the module's operands, and open ones from its end.
    uint32_t operand_count;
    uint32_t *open_operands;

    ARRAY(ParserBinding) bindings;
    uint32_t scope_first_local;
    ParserLoop *loop;
    uint32_t break_target;     // a marker, or 0 where `break` is not allowed
    uint32_t continuing_depth; // how many `continuing` blocks are open

    ARRAY(ParserFilter) filters;
    Table filter_table;

    Context *context;
    WgslModule *module;
    WgslSyntax *syntax;
} Parser;

// ---- parser.c ----

// "expected `what`, found" the next token.
_Noreturn void parser_fail_expected(const Parser *parser, const char *what);
// For what is no WGSL: says how to declare a name, if two names in a row suggest that intent.
void parser_reject_c_declaration(const Parser *parser, const WgslToken *first);
// Reads any attributes, and applies the diagnostic filters among them to `severities`.
WgslAttributes parser_attributes(Parser *parser);

// ---- parse_expression.c ----

uint32_t parser_expression(Parser *parser);
uint32_t parser_unary(Parser *parser);
uint32_t parser_type(Parser *parser);
// What follows `var`: gives the node of its template list, or 0.
uint32_t parser_var_template(Parser *parser);

// ---- parse_statement.c ----

// Brings a local into the current scope.
uint32_t parser_declare_local(Parser *parser, uint32_t name, Span span, WgslLocalKind kind);
// What follows a declared name: sets the node of its type and gives that of its value; 0 if absent.
uint32_t parser_type_and_value(Parser *parser, uint32_t *type, bool needs_value);
// Reads a `const_assert` up to its semicolon.
void parser_assertion(Parser *parser);
// Reads a body in the scope of the parameters, and ends that scope. Gives its behaviors.
uint8_t parser_function_body(Parser *parser);

static inline bool parser_accept(Parser *parser, WgslTokenKind kind) {
    if (parser->token->kind != kind) return false;
    parser->token++;
    return true;
}

static inline WgslToken *parser_expect(Parser *parser, WgslTokenKind kind, const char *what) {
    if (parser->token->kind != kind) parser_fail_expected(parser, what);
    return parser->token++;
}

// From `begin` to the end of the token that was read last.
static inline Span parser_span_from(const Parser *parser, uint32_t begin) {
    return (Span){begin, parser->token[-1].end - begin};
}

static inline uint32_t parser_add_node(Parser *parser, uint32_t kind, uint32_t a, uint32_t b,
                                       Span span) {
    uint32_t index = parser->node_count++;
    parser->nodes[index] = (WgslNode){.kind = (uint8_t)kind, .a = a, .b = b, .span = span};
    return index;
}

// Moves the operands that were pushed since `mark` into a list, and gives its place.
static inline uint32_t parser_close_operands(Parser *parser, uint32_t *mark) {
    uint32_t first = parser->operand_count;
    uint32_t count = (uint32_t)(mark - parser->open_operands);
    uint32_t *list = parser->module->operands + first;
    for (uint32_t i = 0; i < count; i++)
        list[i] = *(mark - 1 - i);
    parser->operand_count += count;
    parser->open_operands = mark;
    return first;
}

static inline void parser_enter_nesting(Parser *parser) {
    if (parser->depth_left-- == 0)
        context_fail_limit(parser->context, wgsl_token_span(parser->token),
                           "the nesting of statements and expressions",
                           parser->context->limits.nesting);
}

static inline void parser_leave_nesting(Parser *parser) {
    parser->depth_left++;
}

#endif
