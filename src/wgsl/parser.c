// Parses a module's directives (WGSL 4), its declarations, and attributes (WGSL 12).
#include "wgsl/parser.h"

enum {
    PARSER_IO_ATTRIBUTES = ATTRIBUTE_BIT(BUILTIN) | ATTRIBUTE_BIT(LOCATION) |
                           ATTRIBUTE_BIT(INTERPOLATE) | ATTRIBUTE_BIT(INVARIANT),
    PARSER_MEMBER_ATTRIBUTES = PARSER_IO_ATTRIBUTES | ATTRIBUTE_BIT(BLEND_SRC) |
                               ATTRIBUTE_BIT(ALIGN) | ATTRIBUTE_BIT(SIZE),
    PARSER_FUNCTION_ATTRIBUTES = ATTRIBUTE_BIT(VERTEX) | ATTRIBUTE_BIT(FRAGMENT) |
                                 ATTRIBUTE_BIT(COMPUTE) | ATTRIBUTE_BIT(WORKGROUP_SIZE) |
                                 ATTRIBUTE_BIT(SUBGROUP_SIZE) | ATTRIBUTE_BIT(MUST_USE) |
                                 ATTRIBUTE_BIT(DIAGNOSTIC),
};

void parser_fail_expected(const Parser *parser, const char *what) {
    const WgslToken *token = parser->token;
    Span span = wgsl_token_span(token);
    if (token->kind == TOKEN_PLUS_PLUS)
        context_fail(parser->context, span, "'++' is only a statement of its own, as in 'i++;'");
    // A missing semicolon belongs to the line before.
    if (strcmp(what, "';'") == 0)
        context_fail(parser->context, wgsl_token_span(token - 1), "expected ';' after '%.*s'",
                     WGSL_QUOTE(parser->module, wgsl_token_span(token - 1)));
    if (token->kind == TOKEN_END)
        context_fail(parser->context, wgsl_token_span(token - 1),
                     "expected %s, found the end of the source", what);

    context_fail(parser->context, span, "expected %s, found %s'%.*s'", what,
                 token->kind >= TOKEN_ALIAS ? "the keyword " : "",
                 WGSL_QUOTE(parser->module, span));
}

void parser_reject_c_declaration(const Parser *parser, const WgslToken *first) {
    if (first[0].kind != TOKEN_NAME || first[1].kind != TOKEN_NAME) return;
    Span name = wgsl_token_span(&first[1]);
    context_fail(parser->context, wgsl_token_span(first),
                 first[2].kind == TOKEN_OPEN_PARENTHESIS
                     ? "a function is declared as 'fn %.*s(...) -> type'"
                     : "a variable is declared as 'var %.*s: type', or with 'let' or 'const'",
                 WGSL_QUOTE(parser->module, name));
}

// Reads a name that has a meaning in this context alone, and gives its value.
static uint32_t parser_word(Parser *parser, WgslWordRole role, const char *what) {
    const WgslToken *token = parser->token;
    if (token->kind != TOKEN_NAME && token->kind < TOKEN_ALIAS) parser_fail_expected(parser, what);
    const WgslWord *word = wgsl_word_in_role(parser->symbols[token->value].word, role);
    if (!word) wgsl_fail_word(parser->module, wgsl_token_span(token), role, what);
    parser->token++;
    return word->value;
}

// Moves past a comma, and says whether anything but `closer` follows it.
static bool parser_has_more(Parser *parser, WgslTokenKind closer) {
    return parser_accept(parser, TOKEN_COMMA) && parser->token->kind != closer;
}

// ---- Diagnostic filters (WGSL 2.3) -------------------------------------------------------------

static void parser_record_filter(Parser *parser, ParserFilter filter) {
    uint32_t hash = hash_word(filter.list, (uint64_t)filter.symbols[0] << 32 | filter.symbols[1]);
    TableProbe probe = table_probe(&parser->filter_table, hash);
    for (uint32_t id; (id = table_next(&probe));) {
        const ParserFilter *known = &parser->filters.items[id - 1];
        if (known->list != filter.list || known->symbols[0] != filter.symbols[0] ||
            known->symbols[1] != filter.symbols[1])
            continue;
        if (filter.list == 0 && known->severity == filter.severity) return;
        wgsl_fail_with_note(parser->context, known->span, "the first is here", filter.span,
                            "a second diagnostic filter for '%.*s'",
                            WGSL_QUOTE(parser->module, filter.span));
    }
    ARRAY_PUSH(parser->context, parser->filters, filter);
    table_add(parser->context, &parser->filter_table, hash, parser->filters.count);
}

static void parser_filter(Parser *parser, uint32_t list) {
    ParserFilter filter = {.list = list};
    parser_expect(parser, TOKEN_OPEN_PARENTHESIS, "'('");
    filter.severity = (WgslSeverity)parser_word(parser, WORD_SEVERITY, "a severity");
    parser_expect(parser, TOKEN_COMMA, "','");
    const WgslToken *name = parser_expect(parser, TOKEN_NAME, "a diagnostic rule");
    filter.symbols[0] = name->value;
    if (parser_accept(parser, TOKEN_PERIOD))
        filter.symbols[1] = parser_expect(parser, TOKEN_NAME, "a diagnostic rule")->value;
    filter.span = parser_span_from(parser, name->begin);
    parser_accept(parser, TOKEN_COMMA);
    parser_expect(parser, TOKEN_CLOSE_PARENTHESIS, "')'");
    parser_record_filter(parser, filter);
    if (filter.symbols[1]) return; // another compiler's rule

    const WgslWord *rule = wgsl_word_in_role(parser->symbols[name->value].word, WORD_RULE);
    if (rule) {
        uint32_t shift = 2 * rule->value;
        parser->severities = (parser->severities & ~(3u << shift)) | filter.severity << shift;
    } else if (parser->context->messages.count < parser->context->limits.messages) {
        Suggestion suggestion = {.mistyped = wgsl_text(parser->module, filter.span)};
        wgsl_consider_words(&suggestion, WORD_RULE);
        context_report(parser->context, UMBER_WARNING, filter.span,
                       "'%.*s' is not a diagnostic rule%s", TEXT_ARGUMENTS(suggestion.mistyped),
                       wgsl_suggestion_text(parser->context, &suggestion));
    }
}

// ---- Attributes --------------------------------------------------------------------------------

static void parser_attribute_arguments(Parser *parser, WgslAttribute *attribute) {
    uint32_t *arguments = attribute->arguments;
    parser_expect(parser, TOKEN_OPEN_PARENTHESIS, "'('");
    if (attribute->kind == ATTRIBUTE_BUILTIN) {
        arguments[0] = parser_word(parser, WORD_BUILTIN_VALUE, "a built-in value");
        if (parser_has_more(parser, TOKEN_CLOSE_PARENTHESIS) && arguments[0] == BUILTIN_FRAG_DEPTH)
            arguments[1] = parser_word(parser, WORD_DEPTH_MODE, "a depth mode");
        if (arguments[1]) parser_accept(parser, TOKEN_COMMA);
    } else if (attribute->kind == ATTRIBUTE_INTERPOLATE) {
        arguments[0] = parser_word(parser, WORD_INTERPOLATION, "an interpolation type");
        if (parser_has_more(parser, TOKEN_CLOSE_PARENTHESIS)) {
            arguments[1] = parser_word(parser, WORD_SAMPLING, "an interpolation sampling");
            parser_accept(parser, TOKEN_COMMA);
        }
    } else {
        uint32_t most = attribute->kind == ATTRIBUTE_WORKGROUP_SIZE ? 3 : 1, count = 0;
        do
            arguments[count++] = parser_expression(parser);
        while (parser_has_more(parser, TOKEN_CLOSE_PARENTHESIS) && count < most);
    }
    parser_expect(parser, TOKEN_CLOSE_PARENTHESIS, "')'");
}

WgslAttributes parser_attributes(Parser *parser) {
    static const uint32_t bare = ATTRIBUTE_BIT(COMPUTE) | ATTRIBUTE_BIT(CONST) |
                                 ATTRIBUTE_BIT(FRAGMENT) | ATTRIBUTE_BIT(INVARIANT) |
                                 ATTRIBUTE_BIT(MUST_USE) | ATTRIBUTE_BIT(VERTEX);
    WgslSyntax *syntax = parser->syntax;
    WgslAttributes attributes = {syntax->attributes.count, 0};
    while (parser->token->kind == TOKEN_AT) {
        uint32_t begin = parser->token++->begin;
        WgslAttributeKind kind =
            (WgslAttributeKind)parser_word(parser, WORD_ATTRIBUTE, "an attribute");
        WgslAttribute attribute = {.kind = kind, .span = parser_span_from(parser, begin)};
        const WgslAttribute *earlier = wgsl_attribute(syntax, attributes, kind);
        if (kind == ATTRIBUTE_DIAGNOSTIC) {
            parser_filter(parser, attributes.first + 1);
            if (earlier) continue;
        } else if (earlier) {
            wgsl_fail_with_note(parser->context, earlier->span, "the first is here", attribute.span,
                                "a second '@%s' attribute", wgsl_spelling(WORD_ATTRIBUTE, kind));
        } else if (!(bare >> kind & 1)) {
            parser_attribute_arguments(parser, &attribute);
        }
        attribute.span = parser_span_from(parser, begin);
        attributes.present |= 1u << kind;
        ARRAY_PUSH(parser->context, syntax->attributes, attribute);
    }
    return attributes;
}

void wgsl_fail_attribute(const WgslSyntax *syntax, WgslAttributes attributes, uint32_t allowed,
                         const char *subject) {
    const WgslAttribute *attribute = &syntax->attributes.items[attributes.first];
    while (allowed >> attribute->kind & 1)
        attribute++;
    context_fail(syntax->module->pool.context, attribute->span, "'@%s' cannot be applied to %s",
                 wgsl_spelling(WORD_ATTRIBUTE, attribute->kind), subject);
}

// ---- Declarations ------------------------------------------------------------------------------

static void parser_declared_name(Parser *parser, WgslDeclaration *declaration) {
    const WgslToken *name = parser_expect(parser, TOKEN_NAME, "a name");
    WgslSymbol *symbol = &parser->symbols[name->value];
    declaration->span = wgsl_token_span(name);
    if (symbol->declaration)
        wgsl_fail_with_note(parser->context,
                            parser->module->declarations.items[symbol->declaration].span,
                            "it is first declared here", declaration->span,
                            "'%.*s' is already declared", WGSL_QUOTE(parser->module, symbol->span));
    symbol->declaration = parser->declaration;
}

// A member or a parameter.
static void parser_field(Parser *parser, uint32_t allowed, const char *subject) {
    WgslField field = {.attributes = {0, 0}};
    if (parser->token->kind == TOKEN_AT) {
        field.attributes = parser_attributes(parser);
        wgsl_allow_attributes(parser->syntax, field.attributes, allowed, subject);
    }
    const WgslToken *name = parser_expect(parser, TOKEN_NAME, subject);
    field.symbol = name->value;
    field.span = wgsl_token_span(name);
    parser_expect(parser, TOKEN_COLON, "':' and a type");
    field.type_node = parser_type(parser);
    ARRAY_PUSH(parser->context, parser->syntax->fields, field);
}

static void parser_struct(Parser *parser, WgslDeclarationSyntax *parts) {
    parser_expect(parser, TOKEN_OPEN_BRACE, "'{'");
    do {
        parser_field(parser, PARSER_MEMBER_ATTRIBUTES, "a member");
        parts->field_count++;
    } while (parser_has_more(parser, TOKEN_CLOSE_BRACE));
    parser_expect(parser, TOKEN_CLOSE_BRACE, "',' or '}'");
}

static void parser_function(Parser *parser, WgslDeclaration *function,
                            WgslDeclarationSyntax *parts) {
    WgslSyntax *syntax = parser->syntax;
    parser_expect(parser, TOKEN_OPEN_PARENTHESIS, "'('");
    while (parser->token->kind != TOKEN_CLOSE_PARENTHESIS) {
        parser_field(parser, PARSER_IO_ATTRIBUTES, "a parameter");
        parts->field_count++;
        if (!parser_accept(parser, TOKEN_COMMA)) break;
    }
    parser_expect(parser, TOKEN_CLOSE_PARENTHESIS, "',' or ')'");
    if (parser_accept(parser, TOKEN_ARROW)) {
        WgslField result = {.attributes = parser_attributes(parser)};
        wgsl_allow_attributes(parser->syntax, result.attributes, PARSER_IO_ATTRIBUTES,
                              "a return type");
        result.type_node = parts->type_node = parser_type(parser);
        result.span = parser->nodes[result.type_node].span;
        ARRAY_PUSH(parser->context, syntax->fields, result);
    }

    // Parameters are in scope in the body alone.
    function->first_local = parser->scope_first_local = parser->module->locals.count;
    function->parameter_count = parts->field_count;
    for (uint32_t i = 0; i < parts->field_count; i++) {
        const WgslField *field = &syntax->fields.items[parts->first_field + i];
        parser_declare_local(parser, field->symbol, field->span, WGSL_LOCAL_PARAMETER);
    }
    function->body_node = parser->node_count;
    function->behaviors = parser_function_body(parser);
    function->local_count = parser->module->locals.count - function->first_local;
    if (parts->type_node && function->behaviors & WGSL_MAY_GO_ON)
        context_fail(parser->context, wgsl_token_span(parser->token - 1),
                     "'%.*s' can reach its end without returning a value",
                     WGSL_QUOTE(parser->module, function->span));
}

// What follows the name of a const, override or var.
static void parser_global_value(Parser *parser, WgslDeclaration *declaration,
                                WgslDeclarationSyntax *parts) {
    declaration->initializer =
        parser_type_and_value(parser, &parts->type_node, declaration->kind == WGSL_DECLARE_CONST);
    parser_expect(parser, TOKEN_SEMICOLON, "';'");
}

static _Noreturn void parser_fail_declaration(const Parser *parser) {
    Span span = wgsl_token_span(parser->token);
    uint32_t kind = parser->token->kind;
    if (kind == TOKEN_ENABLE || kind == TOKEN_REQUIRES || kind == TOKEN_DIAGNOSTIC)
        context_fail(parser->context, span, "directives must come before all declarations");
    parser_reject_c_declaration(parser, parser->token);
    if (kind == TOKEN_LET)
        context_fail(parser->context, span, "'let' is only allowed in a function; use 'const'");
    parser_fail_expected(parser, "a declaration ('fn', 'var', 'const', 'struct', ...)");
}

static void parser_declaration_after_attributes(Parser *parser, WgslDeclaration *declaration,
                                                WgslDeclarationSyntax *parts) {
    static const struct {
        WgslTokenKind keyword;
        uint32_t attributes;
        const char *subject;
    } forms[] = {
        [WGSL_DECLARE_CONST] = {TOKEN_CONST, 0, "a 'const'"},
        [WGSL_DECLARE_OVERRIDE] = {TOKEN_OVERRIDE, ATTRIBUTE_BIT(ID), "an 'override'"},
        [WGSL_DECLARE_VAR] = {TOKEN_VAR, ATTRIBUTE_BIT(GROUP) | ATTRIBUTE_BIT(BINDING), "a 'var'"},
        [WGSL_DECLARE_ALIAS] = {TOKEN_ALIAS, 0, "an 'alias'"},
        [WGSL_DECLARE_STRUCT] = {TOKEN_STRUCT, 0, "a 'struct'"},
        [WGSL_DECLARE_FUNCTION] = {TOKEN_FN, PARSER_FUNCTION_ATTRIBUTES, "a function"},
        [WGSL_DECLARE_ASSERTION] = {TOKEN_CONST_ASSERT, 0, "a 'const_assert'"},
    };
    uint8_t kind = 0;
    while (forms[kind].keyword != parser->token->kind) {
        if (++kind == COUNT_OF(forms)) parser_fail_declaration(parser);
    }
    declaration->kind = kind;
    wgsl_allow_attributes(parser->syntax, parts->attributes, forms[kind].attributes,
                          forms[kind].subject);
    if (kind == WGSL_DECLARE_ASSERTION) {
        declaration->span = wgsl_token_span(parser->token);
        parser_assertion(parser);
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
        return;
    }

    parser->token++;
    if (kind == WGSL_DECLARE_VAR) parts->template_node = parser_var_template(parser);
    parser_declared_name(parser, declaration);
    if (kind == WGSL_DECLARE_FUNCTION) {
        parser_function(parser, declaration, parts);
    } else if (kind == WGSL_DECLARE_STRUCT) {
        parser_struct(parser, parts);
    } else if (kind == WGSL_DECLARE_ALIAS) {
        parser_expect(parser, TOKEN_EQUALS, "'=' and a type");
        parts->type_node = parser_type(parser);
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
    } else {
        parser_global_value(parser, declaration, parts);
    }
}

static uint32_t parser_use_count(const Parser *parser) {
    return (uint32_t)(parser->next_use - parser->module->uses_of_declarations.items);
}

static void parser_declaration(Parser *parser) {
    WgslModule *module = parser->module;
    WgslSyntax *syntax = parser->syntax;
    uint8_t module_severities = parser->severities;
    parser->declaration = module->declarations.count;
    WgslDeclaration declaration = {.first_node = parser->node_count,
                                   .first_use = parser_use_count(parser)};
    WgslDeclarationSyntax parts = {.first_field = syntax->fields.count};
    parts.attributes = parser_attributes(parser);
    parser_declaration_after_attributes(parser, &declaration, &parts);
    declaration.end_node = parser->node_count;
    declaration.use_count = parser_use_count(parser) - declaration.first_use;
    ARRAY_PUSH(parser->context, module->declarations, declaration);
    ARRAY_PUSH(parser->context, syntax->declarations, parts);
    parser->severities = module_severities;
}

// ---- Directives and the module -----------------------------------------------------------------

static void parser_feature_list(Parser *parser, WgslWordRole role, const char *what,
                                uint32_t allowed) {
    do {
        Span span = wgsl_token_span(parser->token);
        uint32_t features = parser_word(parser, role, what);
        if (features == UMBER_WGSL_SUBGROUP_SIZE_CONTROL) features |= UMBER_WGSL_SUBGROUPS;
        if (features & ~allowed)
            context_fail(parser->context, span, "'%.*s' is not allowed here",
                         WGSL_QUOTE(parser->module, span));
        parser->module->features |= features;
    } while (parser_has_more(parser, TOKEN_SEMICOLON));
}

static void parser_directives(Parser *parser, uint32_t allowed) {
    // The extensions have the lower bits, and wait to be enabled.
    parser->module->features = allowed & ~(UMBER_WGSL_READONLY_AND_READWRITE_STORAGE_TEXTURES - 1u);
    for (;;) {
        if (parser_accept(parser, TOKEN_ENABLE))
            parser_feature_list(parser, WORD_EXTENSION, "an extension", allowed);
        else if (parser_accept(parser, TOKEN_REQUIRES))
            parser_feature_list(parser, WORD_FEATURE, "a language feature", allowed);
        else if (parser_accept(parser, TOKEN_DIAGNOSTIC))
            parser_filter(parser, 0);
        else
            return;
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
    }
}

void wgsl_parse_tokens(WgslSyntax *syntax, const WgslLexed *lexed, uint32_t allowed_features) {
    WgslModule *module = syntax->module;
    Context *context = module->pool.context;
    // No token makes more than one node, but for those counted twice. An operand takes two tokens,
    // and is in a finished list and an open one at once only while it moves.
    uint32_t token_count = lexed->tokens.count;
    module->nodes = NEW_UNINITIALIZED(context, WgslNode, token_count + lexed->double_count);
    module->nodes[0] = (WgslNode){0};
    module->operands = NEW_UNINITIALIZED(context, uint32_t, token_count + 2);
    syntax->symbols = lexed->symbols.items;
    syntax->symbol_count = lexed->symbols.count;
    Parser parser = {.token = lexed->tokens.items,
                     .nodes = module->nodes,
                     .node_count = 1,
                     .depth_left = saturate_u32(context->limits.nesting),
                     .symbols = syntax->symbols,
                     .open_operands = module->operands + token_count + 2,
                     .context = context,
                     .module = module,
                     .syntax = syntax};
    ARRAY_RESERVE(context, module->locals, token_count / 24 + 1);
    ARRAY_RESERVE(context, module->uses_of_declarations, token_count);
    parser.next_use = module->uses_of_declarations.items;
    ARRAY_RESERVE(context, module->declarations, token_count / 48 + 4);
    ARRAY_RESERVE(context, syntax->declarations, token_count / 48 + 4);
    ARRAY_RESERVE(context, syntax->attributes, min_u32(token_count / 24, 256) + 8);
    ARRAY_RESERVE(context, parser.bindings, min_u32(token_count / 24, 256));
    ARRAY_RESERVE(context, syntax->fields, token_count / 24 + 4);
    ARRAY_PUSH(context, module->locals, (WgslLocal){0});
    ARRAY_PUSH(context, module->declarations, (WgslDeclaration){0});
    ARRAY_PUSH(context, syntax->declarations, (WgslDeclarationSyntax){0});

    parser_directives(&parser, allowed_features);
    while (parser.token->kind != TOKEN_END) {
        if (!parser_accept(&parser, TOKEN_SEMICOLON)) parser_declaration(&parser);
    }
    module->node_count = parser.node_count;
}
