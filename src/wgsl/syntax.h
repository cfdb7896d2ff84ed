// What the parser hands to the checker, beside the module's own arrays.
//
// The parser settles all that needs no types: locals and their scopes, behaviors, diagnostic
// filters, and where each attribute may stand. The checker then completes the nodes in place.
#ifndef UMBER_WGSL_SYNTAX_H
#define UMBER_WGSL_SYNTAX_H

#include "wgsl/lexer.h"

// Until they are checked, a UNARY, BINARY, LOGICAL or UPDATE has its token's kind as `op`, and a
// LET or VAR has the node of its type, if any, as `syntax`.
enum {
    WGSL_PARSED_NAME = WGSL_FIRST_UNCHECKED_KIND, // a: the symbol; b: whether a template follows
    WGSL_PARSED_TEMPLATE,                         // syntax: the node of the name; operands
    WGSL_PARSED_VAR_TEMPLATE,                     // operands
    WGSL_PARSED_CALL,                             // syntax: the node of the callee; operands
    WGSL_PARSED_MEMBER,                           // a; b: the symbol
    WGSL_PARSED_CONST,                            // as a LET
    WGSL_PARSED_ASSERTION,                        // a
    WGSL_PARSED_INCREMENT,                        // as an UPDATE, where b is a literal 1
    WGSL_PARSED_CALL_STATEMENT,                   // a
};

typedef enum {
    ATTRIBUTE_ALIGN,
    ATTRIBUTE_BINDING,
    ATTRIBUTE_BLEND_SRC,
    ATTRIBUTE_BUILTIN,
    ATTRIBUTE_COMPUTE,
    ATTRIBUTE_CONST,
    ATTRIBUTE_DIAGNOSTIC,
    ATTRIBUTE_FRAGMENT,
    ATTRIBUTE_GROUP,
    ATTRIBUTE_ID,
    ATTRIBUTE_INTERPOLATE,
    ATTRIBUTE_INVARIANT,
    ATTRIBUTE_LOCATION,
    ATTRIBUTE_MUST_USE,
    ATTRIBUTE_SIZE,
    ATTRIBUTE_SUBGROUP_SIZE,
    ATTRIBUTE_VERTEX,
    ATTRIBUTE_WORKGROUP_SIZE,
} WgslAttributeKind;

#define ATTRIBUTE_BIT(name) (1u << ATTRIBUTE_##name)

typedef struct {
    WgslAttributeKind kind;
    // Nodes, or for @builtin and @interpolate the values of their words. 0 where absent.
    uint32_t arguments[3];
    Span span;
} WgslAttribute;

// A run of WgslSyntax.attributes.
typedef struct {
    uint32_t first;
    uint32_t present; // ATTRIBUTE_BITs
} WgslAttributes;

// A struct's member, a function's parameter, or its result.
typedef struct {
    uint32_t symbol;
    uint32_t type_node;
    Span span; // of the name, or of a result's type
    WgslAttributes attributes;
} WgslField;

typedef struct {
    uint32_t type_node;     // or 0
    uint32_t template_node; // of a var, or 0
    WgslAttributes attributes;
    // A struct's members, or a function's parameters. Its result, if any, is the next field.
    uint32_t first_field, field_count;
} WgslDeclarationSyntax;

typedef struct {
    WgslModule *module;
    WgslSymbol *symbols;
    uint32_t symbol_count;
    ARRAY(WgslDeclarationSyntax) declarations; // beside the module's
    ARRAY(WgslField) fields;
    ARRAY(WgslAttribute) attributes;
} WgslSyntax;

// Fills in the module, whose declarations list the symbols that they mention as their uses.
void wgsl_parse_tokens(WgslSyntax *syntax, const WgslLexed *lexed, uint32_t allowed_features);
// Turns those symbols into declarations and sets the module's order. Fails on a cycle.
void wgsl_order_declarations(WgslSyntax *syntax);
void wgsl_check(WgslSyntax *syntax);

_Noreturn void wgsl_fail_attribute(const WgslSyntax *syntax, WgslAttributes attributes,
                                   uint32_t allowed, const char *subject);

static inline void wgsl_allow_attributes(const WgslSyntax *syntax, WgslAttributes attributes,
                                         uint32_t allowed, const char *subject) {
    if (attributes.present & ~allowed) wgsl_fail_attribute(syntax, attributes, allowed, subject);
}

// NULL if it is absent.
static inline const WgslAttribute *
wgsl_attribute(const WgslSyntax *syntax, WgslAttributes attributes, WgslAttributeKind kind) {
    if (!(attributes.present >> kind & 1)) return NULL;
    const WgslAttribute *attribute = &syntax->attributes.items[attributes.first];
    while (attribute->kind != kind)
        attribute++;
    return attribute;
}

#endif
