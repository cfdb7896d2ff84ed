// Parses statements (WGSL 9), binds their locals, and works out their behaviors (WGSL 9.7). The
// functions that read a statement give its behaviors.
#include "wgsl/parser.h"

typedef struct {
    uint32_t binding_count, first_local;
} ParserScope;

static uint8_t parser_statement(Parser *parser);

// ---- Scopes ------------------------------------------------------------------------------------

static ParserScope parser_open_scope(Parser *parser) {
    ParserScope outer = {parser->bindings.count, parser->scope_first_local};
    parser->scope_first_local = parser->module->locals.count;
    return outer;
}

static void parser_close_scope(Parser *parser, ParserScope outer) {
    while (parser->bindings.count > outer.binding_count) {
        ParserBinding binding = ARRAY_POP(parser->bindings);
        parser->symbols[binding.symbol].local = binding.hidden_local;
    }
    parser->scope_first_local = outer.first_local;
}

uint32_t parser_declare_local(Parser *parser, uint32_t name, Span span, WgslLocalKind kind) {
    WgslModule *module = parser->module;
    WgslSymbol *symbol = &parser->symbols[name];
    if (symbol->local >= parser->scope_first_local)
        wgsl_fail_with_note(parser->context, module->locals.items[symbol->local].span,
                            "it is first declared here", span,
                            "'%.*s' is already declared in this scope", WGSL_QUOTE(module, span));
    ARRAY_PUSH(parser->context, parser->bindings, (ParserBinding){name, symbol->local});
    symbol->local = module->locals.count;
    ARRAY_PUSH(parser->context, module->locals, (WgslLocal){.kind = kind, .span = span});
    return symbol->local;
}

// ---- Blocks ------------------------------------------------------------------------------------

static uint8_t parser_sequence(uint8_t first, uint8_t second) {
    return first & WGSL_MAY_GO_ON ? (first & ~WGSL_MAY_GO_ON) | second : first;
}

// Stops before a closing brace, and before what may only end a loop or its `continuing`.
static uint8_t parser_statements(Parser *parser) {
    uint8_t behaviors = WGSL_MAY_GO_ON;
    for (;;) {
        uint32_t kind = parser->token->kind;
        if (kind == TOKEN_CLOSE_BRACE || kind == TOKEN_CONTINUING ||
            (kind == TOKEN_BREAK && parser->token[1].kind == TOKEN_IF))
            return behaviors;
        behaviors = parser_sequence(behaviors, parser_statement(parser));
    }
}

// Gives the severities from before the block's attributes, for parser_close_brace.
static uint8_t parser_open_brace(Parser *parser) {
    uint8_t outer_severities = parser->severities;
    if (parser->token->kind == TOKEN_AT)
        wgsl_allow_attributes(parser->syntax, parser_attributes(parser), ATTRIBUTE_BIT(DIAGNOSTIC),
                              "a block");
    parser_enter_nesting(parser);
    parser_expect(parser, TOKEN_OPEN_BRACE, "'{'");
    return outer_severities;
}

static void parser_close_brace(Parser *parser, uint8_t outer_severities) {
    Span span = wgsl_token_span(parser->token);
    if (parser->token->kind == TOKEN_CONTINUING)
        context_fail(parser->context, span,
                     "'continuing' must be the last statement in the body of a 'loop'");
    if (parser->token->kind == TOKEN_BREAK && parser->token[1].kind == TOKEN_IF)
        context_fail(parser->context, span,
                     "'break if' must be the last statement in a 'continuing' block");
    parser_expect(parser, TOKEN_CLOSE_BRACE, "'}'");
    parser_leave_nesting(parser);
    parser->severities = outer_severities;
}

static uint8_t parser_block_in_scope(Parser *parser, ParserScope outer) {
    uint8_t outer_severities = parser_open_brace(parser);
    uint8_t behaviors = parser_statements(parser);
    parser_close_brace(parser, outer_severities);
    parser_close_scope(parser, outer);
    return behaviors;
}

static uint8_t parser_block(Parser *parser) {
    return parser_block_in_scope(parser, parser_open_scope(parser));
}

uint8_t parser_function_body(Parser *parser) {
    return parser_block_in_scope(parser, (ParserScope){0, 0});
}

// ---- Simple statements -------------------------------------------------------------------------

uint32_t parser_type_and_value(Parser *parser, uint32_t *type, bool needs_value) {
    *type = parser_accept(parser, TOKEN_COLON) ? parser_type(parser) : 0;
    if (parser_accept(parser, TOKEN_EQUALS)) return parser_expression(parser);
    if (needs_value) parser_fail_expected(parser, "'=' and a value");
    if (!*type) parser_fail_expected(parser, "':' and a type, or '=' and a value");
    return 0;
}

static void parser_local_declaration(Parser *parser) {
    uint32_t keyword = parser->token++->kind;
    if (keyword == TOKEN_VAR) parser_var_template(parser);
    const WgslToken *name = parser_expect(parser, TOKEN_NAME, "a name");
    uint32_t type;
    uint32_t initializer = parser_type_and_value(parser, &type, keyword != TOKEN_VAR);

    WgslLocalKind local_kind = WGSL_LOCAL_CONST;
    uint32_t kind = WGSL_PARSED_CONST;
    if (keyword == TOKEN_LET) {
        local_kind = WGSL_LOCAL_LET;
        kind = WGSL_LET;
    } else if (keyword == TOKEN_VAR) {
        local_kind = WGSL_LOCAL_VAR;
        kind = WGSL_VAR;
    }
    uint32_t local = parser_declare_local(parser, name->value, wgsl_token_span(name), local_kind);
    uint32_t node = parser_add_node(parser, kind, local, initializer, wgsl_token_span(name));
    parser->nodes[node].syntax = type;
}

// An assignment, an increment or a call. The left side is read as any unary expression: what the
// grammar would refuse there is no reference, so the checker refuses it.
static void parser_effect(Parser *parser) {
    const WgslToken *first = parser->token;
    if (parser_accept(parser, TOKEN_UNDERSCORE)) {
        parser_expect(parser, TOKEN_EQUALS, "'=' after '_'");
        uint32_t value = parser_expression(parser);
        parser_add_node(parser, WGSL_EVALUATE, value, 0, parser_span_from(parser, first->begin));
        return;
    }
    if (first->kind != TOKEN_NAME && first->kind != TOKEN_STAR && first->kind != TOKEN_AND &&
        first->kind != TOKEN_OPEN_PARENTHESIS)
        parser_fail_expected(parser, "a statement");

    uint32_t left = parser_unary(parser);
    const WgslToken *sign = parser->token++;
    uint32_t kind, right = 0, operator_kind = 0;
    if (sign->kind == TOKEN_EQUALS) {
        kind = WGSL_ASSIGN;
        right = parser_expression(parser);
    } else if (sign->kind == TOKEN_COMPOUND_ASSIGNMENT) {
        kind = WGSL_UPDATE;
        operator_kind = sign->value;
        right = parser_expression(parser);
    } else if (sign->kind == TOKEN_PLUS_PLUS || sign->kind == TOKEN_MINUS_MINUS) {
        kind = WGSL_PARSED_INCREMENT;
        operator_kind = sign->kind == TOKEN_PLUS_PLUS ? TOKEN_PLUS : TOKEN_MINUS;
        right = parser_add_node(parser, WGSL_LITERAL, 0, 0, wgsl_token_span(sign));
        parser->nodes[right].constant =
            constant_scalar(&parser->module->pool, SCALAR_ABSTRACT_INT, 1);
    } else {
        parser->token--;
        kind = WGSL_PARSED_CALL_STATEMENT;
        if (first->kind != TOKEN_NAME || parser->nodes[left].kind != WGSL_PARSED_CALL) {
            parser_reject_c_declaration(parser, first);
            parser_fail_expected(parser, "an assignment or a call");
        }
    }
    uint32_t node =
        parser_add_node(parser, kind, left, right, parser_span_from(parser, first->begin));
    parser->nodes[node].op = (uint16_t)operator_kind;
}

static void parser_declaration_or_effect(Parser *parser) {
    uint32_t kind = parser->token->kind;
    if (kind == TOKEN_LET || kind == TOKEN_VAR || kind == TOKEN_CONST)
        parser_local_declaration(parser);
    else
        parser_effect(parser);
}

static uint8_t parser_return(Parser *parser, Span span) {
    if (parser->continuing_depth)
        context_fail(parser->context, span, "a 'continuing' block may not contain 'return'");
    uint32_t value = parser->token->kind == TOKEN_SEMICOLON ? 0 : parser_expression(parser);
    parser_add_node(parser, WGSL_RETURN, value, 0, span);
    return WGSL_MAY_RETURN;
}

static uint8_t parser_break(Parser *parser, Span span) {
    if (!parser->break_target)
        context_fail(parser->context, span, "%s",
                     parser->loop ? "'break' may not leave a 'continuing' block; use 'break if'"
                                  : "'break' must be inside a loop or a 'switch'");
    parser_add_node(parser, WGSL_BREAK, parser->break_target, 0, span);
    return WGSL_MAY_BREAK;
}

static uint8_t parser_continue(Parser *parser, Span span) {
    ParserLoop *loop = parser->loop;
    if (!loop) context_fail(parser->context, span, "'continue' must be inside a loop");
    if (loop->is_in_continuing)
        context_fail(parser->context, span, "'continue' may not restart a 'continuing' block");
    if (!loop->first_bypassed_local) {
        loop->first_bypassed_local = parser->module->locals.count;
        loop->first_continue = span;
    }
    parser_add_node(parser, WGSL_CONTINUE, loop->marker, 0, span);
    return WGSL_MAY_CONTINUE;
}

// ---- Control flow ------------------------------------------------------------------------------

// Adds a statement's next marker, at the token that was read last, and links the one before to it.
static uint32_t parser_next_marker(Parser *parser, uint32_t previous, WgslKind kind, uint32_t a) {
    uint32_t marker = parser_add_node(parser, kind, a, 0, wgsl_token_span(parser->token - 1));
    parser->nodes[previous].b = marker;
    return marker;
}

static uint8_t parser_block_after(Parser *parser, uint32_t marker) {
    uint8_t behaviors = parser_block(parser);
    parser->nodes[marker].behaviors = behaviors;
    return behaviors;
}

static uint8_t parser_end(Parser *parser, uint32_t previous, WgslKind kind, uint32_t start,
                          uint8_t behaviors) {
    uint32_t end = parser_next_marker(parser, previous, kind, start);
    parser->nodes[end].behaviors = behaviors;
    return behaviors;
}

static uint8_t parser_if(Parser *parser, Span span) {
    uint32_t condition = parser_expression(parser);
    uint32_t start = parser_add_node(parser, WGSL_IF, condition, 0, span);
    uint32_t marker = start;
    uint8_t behaviors = parser_block_after(parser, marker);
    while (parser_accept(parser, TOKEN_ELSE)) {
        marker = parser_next_marker(parser, marker, WGSL_ELSE, 0);
        if (!parser_accept(parser, TOKEN_IF)) {
            behaviors |= parser_block_after(parser, marker);
            return parser_end(parser, marker, WGSL_END_IF, start, behaviors);
        }
        span = wgsl_token_span(parser->token - 1);
        condition = parser_expression(parser);
        marker = parser_next_marker(parser, marker, WGSL_ELSE_IF, condition);
        parser->nodes[marker].span = span;
        behaviors |= parser_block_after(parser, marker);
    }
    return parser_end(parser, marker, WGSL_END_IF, start, behaviors | WGSL_MAY_GO_ON);
}

// Reads a clause up to its body. `default_span` is that of the switch's default so far.
static uint32_t parser_case(Parser *parser, uint32_t previous, Span *default_span) {
    Span span = wgsl_token_span(parser->token);
    bool has_list = parser->token->kind != TOKEN_DEFAULT;
    if (has_list) parser_expect(parser, TOKEN_CASE, "'case' or 'default'");
    uint32_t *mark = parser->open_operands--; // the count comes first
    uint8_t flags = 0;
    do {
        if (parser_accept(parser, TOKEN_DEFAULT)) {
            Span here = wgsl_token_span(parser->token - 1);
            if (default_span->length)
                wgsl_fail_with_note(parser->context, *default_span, "the first is here", here,
                                    "a 'switch' may have only one 'default'");
            *default_span = here;
            flags = WGSL_IS_DEFAULT;
        } else {
            uint32_t value = parser_expression(parser);
            *--parser->open_operands = value;
        }
    } while (has_list && parser_accept(parser, TOKEN_COMMA) && parser->token->kind != TOKEN_COLON &&
             parser->token->kind != TOKEN_OPEN_BRACE && parser->token->kind != TOKEN_AT);
    parser_accept(parser, TOKEN_COLON);

    mark[-1] = (uint32_t)(mark - parser->open_operands) - 1;
    uint32_t values = parser_close_operands(parser, mark);
    uint32_t marker = parser_next_marker(parser, previous, WGSL_CASE, values);
    parser->nodes[marker].flags = flags;
    parser->nodes[marker].span = span;
    return marker;
}

static uint8_t parser_switch(Parser *parser, Span span) {
    uint32_t selector = parser_expression(parser);
    uint32_t start = parser_add_node(parser, WGSL_SWITCH, selector, 0, span);
    uint32_t outer_target = parser->break_target;
    parser->break_target = start;

    uint8_t outer_severities = parser_open_brace(parser);
    parser_leave_nesting(parser); // a switch and its clauses count as one level
    uint32_t marker = start;
    uint8_t behaviors = 0;
    Span default_span = NO_SPAN;
    while (parser->token->kind != TOKEN_CLOSE_BRACE) {
        marker = parser_case(parser, marker, &default_span);
        behaviors |= parser_block_after(parser, marker);
    }
    parser_enter_nesting(parser);
    parser_close_brace(parser, outer_severities);
    if (!default_span.length)
        context_fail(parser->context, span, "a 'switch' must have a 'default' clause");

    parser->break_target = outer_target;
    if (behaviors & WGSL_MAY_BREAK) behaviors = (behaviors & ~WGSL_MAY_BREAK) | WGSL_MAY_GO_ON;
    return parser_end(parser, marker, WGSL_END_SWITCH, start, behaviors);
}

static void parser_check_bypassed(const Parser *parser, uint32_t marker, uint32_t end_local) {
    const ParserLoop *loop = parser->loop;
    if (!loop->first_bypassed_local || loop->first_bypassed_local == end_local) return;
    for (uint32_t i = marker; i < parser->node_count; i++) {
        const WgslNode *use = &parser->nodes[i];
        if (use->kind == WGSL_LOCAL && use->a >= loop->first_bypassed_local && use->a < end_local)
            wgsl_fail_with_note(parser->context, use->span, "the 'continuing' block uses it here",
                                loop->first_continue,
                                "this 'continue' skips the declaration of '%.*s'",
                                WGSL_QUOTE(parser->module, use->span));
    }
}

static uint8_t parser_continuing(Parser *parser, uint32_t marker) {
    uint32_t end_local = parser->module->locals.count;
    parser->loop->is_in_continuing = true;
    parser->break_target = 0;
    parser->continuing_depth++;

    ParserScope outer = parser_open_scope(parser);
    uint8_t outer_severities = parser_open_brace(parser);
    uint8_t behaviors = parser_statements(parser);
    if (parser->token->kind == TOKEN_BREAK) {
        Span span = wgsl_token_span(parser->token);
        parser->token += 2;
        uint32_t condition = parser_expression(parser);
        parser_add_node(parser, WGSL_BREAK_IF, condition, 0, span);
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
        if (parser->token->kind != TOKEN_CLOSE_BRACE)
            parser_fail_expected(parser, "'}' after 'break if', which must come last");
        behaviors = parser_sequence(behaviors, WGSL_MAY_GO_ON | WGSL_MAY_BREAK);
    }
    parser_close_brace(parser, outer_severities);
    parser_close_scope(parser, outer);

    parser->continuing_depth--;
    parser_check_bypassed(parser, marker, end_local);
    return behaviors;
}

// The body of a `loop`. Its `continuing`, if any, becomes the last marker.
static uint8_t parser_loop_body(Parser *parser, uint32_t *marker) {
    ParserScope outer = parser_open_scope(parser);
    uint8_t outer_severities = parser_open_brace(parser);
    uint8_t behaviors = parser_statements(parser);
    if (parser_accept(parser, TOKEN_CONTINUING)) {
        *marker = parser_next_marker(parser, *marker, WGSL_CONTINUING, 0);
        uint8_t continuing = parser_continuing(parser, *marker);
        parser->nodes[*marker].behaviors = continuing;
        if (parser->token->kind != TOKEN_CLOSE_BRACE)
            parser_fail_expected(parser, "'}' after 'continuing', which must come last");
    }
    parser_close_brace(parser, outer_severities);
    parser_close_scope(parser, outer);
    return behaviors;
}

static uint8_t parser_loop_condition(Parser *parser) {
    uint32_t condition = parser_expression(parser);
    parser_add_node(parser, WGSL_WHILE, condition, 0, parser->nodes[condition].span);
    return WGSL_MAY_GO_ON | WGSL_MAY_BREAK;
}

// What follows a `for`'s initializer. The update runs after the body, so it is read after it too.
static uint8_t parser_for_rest(Parser *parser, uint32_t *marker) {
    uint8_t behaviors = WGSL_MAY_GO_ON;
    if (parser->token->kind != TOKEN_SEMICOLON) behaviors = parser_loop_condition(parser);
    parser_expect(parser, TOKEN_SEMICOLON, "';'");

    WgslToken *update = parser->token;
    for (uint32_t depth = 1; depth > 0; parser->token++) {
        uint32_t kind = parser->token->kind;
        if (kind == TOKEN_END || kind == TOKEN_SEMICOLON || kind == TOKEN_OPEN_BRACE)
            parser_fail_expected(parser, "')'");
        depth += (kind == TOKEN_OPEN_PARENTHESIS) - (kind == TOKEN_CLOSE_PARENTHESIS);
    }
    behaviors = parser_sequence(behaviors, parser_block(parser));
    if (update->kind == TOKEN_CLOSE_PARENTHESIS) return behaviors;

    WgslToken *end = parser->token;
    parser->token = update;
    *marker = parser_next_marker(parser, *marker, WGSL_CONTINUING, 0);
    parser->nodes[*marker].behaviors = WGSL_MAY_GO_ON;
    parser_effect(parser);
    parser_expect(parser, TOKEN_CLOSE_PARENTHESIS, "')'");
    parser->token = end;
    return behaviors;
}

static uint8_t parser_loop(Parser *parser, WgslTokenKind keyword, Span span) {
    ParserScope outer_scope = parser_open_scope(parser);
    if (keyword == TOKEN_FOR) {
        parser_expect(parser, TOKEN_OPEN_PARENTHESIS, "'('");
        if (parser->token->kind != TOKEN_SEMICOLON) parser_declaration_or_effect(parser);
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
    }

    ParserLoop loop = {.marker = parser_add_node(parser, WGSL_LOOP, 0, 0, span)};
    ParserLoop *outer_loop = parser->loop;
    uint32_t outer_target = parser->break_target;
    parser->loop = &loop;
    parser->break_target = loop.marker;
    uint32_t marker = loop.marker;
    uint8_t behaviors;
    if (keyword == TOKEN_WHILE) {
        behaviors = parser_loop_condition(parser);
        behaviors = parser_sequence(behaviors, parser_block(parser));
    } else {
        behaviors = keyword == TOKEN_FOR ? parser_for_rest(parser, &marker)
                                         : parser_loop_body(parser, &marker);
    }
    parser->loop = outer_loop;
    parser->break_target = outer_target;
    parser_close_scope(parser, outer_scope);

    parser->nodes[loop.marker].behaviors = behaviors;
    if (behaviors != WGSL_MAY_RETURN) behaviors |= parser->nodes[marker].behaviors;
    behaviors = (behaviors & WGSL_MAY_RETURN) | (behaviors & WGSL_MAY_BREAK ? WGSL_MAY_GO_ON : 0);
    if (!behaviors)
        context_fail(parser->context, span, "this loop never ends: it has no 'break' or 'return'");
    return parser_end(parser, marker, WGSL_END_LOOP, loop.marker, behaviors);
}

// ---- Any statement -----------------------------------------------------------------------------

static uint8_t parser_statement_with_attributes(Parser *parser) {
    uint8_t outer_severities = parser->severities;
    WgslAttributes attributes = parser_attributes(parser);
    uint32_t kind = parser->token->kind;
    bool has_block = kind == TOKEN_OPEN_BRACE || kind == TOKEN_IF || kind == TOKEN_SWITCH ||
                     kind == TOKEN_LOOP || kind == TOKEN_FOR || kind == TOKEN_WHILE;
    wgsl_allow_attributes(parser->syntax, attributes, has_block ? ATTRIBUTE_BIT(DIAGNOSTIC) : 0,
                          "this statement");
    uint8_t behaviors = parser_statement(parser);
    parser->severities = outer_severities;
    return behaviors;
}

static uint8_t parser_statement(Parser *parser) {
    WgslTokenKind kind = (WgslTokenKind)parser->token->kind;
    Span span = wgsl_token_span(parser->token);
    uint8_t behaviors = WGSL_MAY_GO_ON;
    switch (kind) {
    case TOKEN_AT: return parser_statement_with_attributes(parser);
    case TOKEN_OPEN_BRACE: return parser_block(parser);
    case TOKEN_IF: parser->token++; return parser_if(parser, span);
    case TOKEN_SWITCH: parser->token++; return parser_switch(parser, span);
    case TOKEN_LOOP:
    case TOKEN_FOR:
    case TOKEN_WHILE: parser->token++; return parser_loop(parser, kind, span);
    case TOKEN_RETURN:
        parser->token++;
        behaviors = parser_return(parser, span);
        break;
    case TOKEN_BREAK:
        parser->token++;
        behaviors = parser_break(parser, span);
        break;
    case TOKEN_CONTINUE:
        parser->token++;
        behaviors = parser_continue(parser, span);
        break;
    case TOKEN_DISCARD:
        parser->token++;
        parser_add_node(parser, WGSL_DISCARD, 0, 0, span);
        break;
    case TOKEN_CONST_ASSERT: parser_assertion(parser); break;
    case TOKEN_SEMICOLON: break;
    case TOKEN_END: parser_fail_expected(parser, "'}'");
    default: parser_declaration_or_effect(parser); break;
    }
    parser_expect(parser, TOKEN_SEMICOLON, "';'");
    return behaviors;
}

void parser_assertion(Parser *parser) {
    Span span = wgsl_token_span(parser->token++);
    uint32_t condition = parser_expression(parser);
    parser_add_node(parser, WGSL_PARSED_ASSERTION, condition, 0, span);
}
