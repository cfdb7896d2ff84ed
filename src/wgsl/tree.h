// A checked WGSL module: the typed tree, which never changes once wgsl_parse has returned.
//
// All nodes are in one array, and each declaration owns a run of it. Expressions are in
// post-order, which is also the order of evaluation, and statements are markers among them, so
// every consumer is one loop. Nodes, locals and declarations are numbered from 1; 0 is none.
//
//     if       condition IF body (ELSE condition ELSE_IF body)* (ELSE body)? END_IF
//     switch   selector SWITCH (values CASE body)+ END_SWITCH
//     loop     LOOP (condition WHILE)? body (CONTINUING statements (condition BREAK_IF)?)? END_LOOP
//     && ||    left SHORT_CIRCUIT right LOGICAL
//
// `for` and `while` arrive as loops. A plain block leaves no marker. Statements that cannot be
// reached stay in place.
#ifndef UMBER_WGSL_TREE_H
#define UMBER_WGSL_TREE_H

#include "ir/constant.h"

typedef enum {
    // Has no effect and no value: a part of a type, the name of a callee, the mark of a `const`.
    WGSL_INERT,

    // Expressions. "Operands" are the `b` nodes that wgsl_operands lists.
    WGSL_LITERAL,
    WGSL_LOCAL,         // a: the local
    WGSL_GLOBAL,        // a: the declaration of a const, override or var
    WGSL_UNARY,         // op; a
    WGSL_BINARY,        // op; a, b. As written: a scalar beside a vector is not yet splatted.
    WGSL_SHORT_CIRCUIT, // op: and, or; a: the left operand; b: the LOGICAL
    WGSL_LOGICAL,       // op: and, or; a, b
    WGSL_BUILTIN,       // op; operands in WGSL's order. A template argument shows in the type.
    WGSL_ZERO,          // T()
    WGSL_CONVERT,       // T(a), for a of the same shape; also where nothing changes
    WGSL_CONSTRUCT,     // T(operands). A vector takes one scalar, or scalars and vectors; a matrix
                        // takes scalars or columns.
    WGSL_CALL,          // callee; operands. One that points to a buffer keeps its own size.
    // These three give a reference if `a` is a reference or a pointer, and it is not LOADED.
    WGSL_INDEX,       // a[b]. `a` may be a SWIZZLE that is a reference, if b is not constant.
    WGSL_MEMBER,      // a; b: the number of a struct's member or a vector's component
    WGSL_SWIZZLE,     // a; b: see wgsl_swizzle_component. A reference only if `a` is a pointer, or
                      // under an assignment or INDEX; then `a` is the whole vector, however many
                      // swizzles were chained.
    WGSL_ADDRESS_OF,  // a
    WGSL_DEREFERENCE, // a

    // Statements.
    WGSL_LET,      // a: the local; b: its value
    WGSL_VAR,      // a: the local; b: its initial value, or 0
    WGSL_ASSIGN,   // a = b
    WGSL_UPDATE,   // a op= b, where `a` is UPDATED. For ++ and --, b is a literal 1.
    WGSL_EVALUATE, // a: a call, or what `_` is given
    WGSL_RETURN,   // a: the value, or 0
    WGSL_DISCARD,  //
    WGSL_BREAK,    // a: the LOOP or SWITCH that it leaves
    WGSL_CONTINUE, // a: the LOOP
    WGSL_WHILE,    // a: the condition; leaves the loop if it is false
    WGSL_BREAK_IF, // a: the condition
    // In each of these but the last three, b is the statement's next marker. One that a body
    // follows has the behaviors of that body; the last three have those of the whole statement.
    WGSL_IF,         // a: the condition
    WGSL_ELSE,       // before an ELSE_IF it has no body of its own
    WGSL_ELSE_IF,    // a: the condition
    WGSL_SWITCH,     // a: the selector
    WGSL_CASE,       // a: see wgsl_case_values; may be IS_DEFAULT
    WGSL_LOOP,       // its behaviors include those of the WHILE
    WGSL_CONTINUING, //
    WGSL_END_IF,     // a: the IF
    WGSL_END_SWITCH, // a: the SWITCH
    WGSL_END_LOOP,   // a: the LOOP

    WGSL_FIRST_UNCHECKED_KIND // the parser's own kinds, which the checker replaces
} WgslKind;

// When an expression's value is known.
typedef enum { WGSL_CONST_TIME, WGSL_OVERRIDE_TIME, WGSL_RUN_TIME } WgslTime;

enum {
    // It denotes memory, and `type` is the store type. `space` and `access` say the rest.
    WGSL_IS_REFERENCE = 1 << 0,
    // A reference that is read here, before any later node is evaluated; its user takes the value.
    WGSL_IS_LOADED = 1 << 1,
    // A reference that is read here too, and that an UPDATE then writes.
    WGSL_IS_UPDATED = 1 << 2,
    // In the right side of && or ||, where a constant left side decides. It may lack its
    // `constant`.
    WGSL_IS_SKIPPED = 1 << 3,
    WGSL_IS_DEFAULT = 1 << 4,
    WGSL_FIRST_CHECKER_FLAG = 1 << 5
};

// The ways in which a statement may end (WGSL 9.7).
enum {
    WGSL_MAY_GO_ON = 1 << 0,
    WGSL_MAY_RETURN = 1 << 1,
    WGSL_MAY_BREAK = 1 << 2,
    WGSL_MAY_CONTINUE = 1 << 3,
};

typedef enum { WGSL_DERIVATIVE_UNIFORMITY, WGSL_SUBGROUP_UNIFORMITY, WGSL_RULE_COUNT } WgslRule;
typedef enum { WGSL_ERROR, WGSL_WARNING, WGSL_INFO, WGSL_OFF } WgslSeverity;

typedef struct {
    uint8_t kind; // WgslKind
    uint8_t time; // WgslTime, of an expression
    uint8_t flags;
    union {
        uint8_t behaviors;  // of a marker
        uint8_t severities; // of a BUILTIN or CALL: see wgsl_severity
    };
    uint16_t op; // Op
    union {
        struct {
            uint8_t space, access; // of a reference
        };
        // Of a texture BUILTIN: a bit for each TextureOperand that it is given. They come in that
        // order, except that the component to gather comes first.
        uint16_t texture_slots;
    };
    // An abstract value has been converted to what its user takes, in `type` and `constant` both.
    // So a type is abstract only inside a constant expression, or where `_` is given one.
    Type type;
    union {
        Value constant;  // if the time is CONST_TIME
        uint32_t callee; // the declaration
        uint32_t syntax; // until the node is checked: see wgsl/syntax.h
    };
    uint32_t a, b;
    Span span;
} WgslNode;
_Static_assert(sizeof(WgslNode) == 32, "two to a cache line");

typedef enum {
    WGSL_LOCAL_PARAMETER,
    WGSL_LOCAL_LET,
    WGSL_LOCAL_VAR,
    WGSL_LOCAL_CONST
} WgslLocalKind;

typedef struct {
    uint32_t kind;        // WgslLocalKind
    Type type;            // a var's store type
    uint32_t initializer; // a node, or 0
    Span span;            // of its name
} WgslLocal;

typedef enum {
    WGSL_DECLARE_CONST,
    WGSL_DECLARE_OVERRIDE,
    WGSL_DECLARE_VAR,
    WGSL_DECLARE_ALIAS,
    WGSL_DECLARE_STRUCT,
    WGSL_DECLARE_FUNCTION,
    WGSL_DECLARE_ASSERTION,
} WgslDeclarationKind;

// What a function does, itself or through its callees.
enum {
    WGSL_USES_BARRIER = 1 << 0, // workgroupUniformLoad too
    WGSL_USES_DERIVATIVE = 1 << 1,
    WGSL_USES_SUBGROUP = 1 << 2,         // quads too
    WGSL_USES_POINTER_ARGUMENT = 1 << 3, // passes a pointer to a user's function
};

typedef struct {
    UmberStage stage;
    uint32_t workgroup_size[3]; // nodes, or 0
    uint32_t subgroup_size;     // a node, or 0
    Io *parameter_io;           // one for each parameter; a struct's members hold their own
    Io result_io;
} WgslEntryPoint;

typedef struct {
    uint8_t kind;          // WgslDeclarationKind
    uint8_t space, access; // of a var
    bool has_id;           // of an override
    Span span;             // of its name
    Type type;             // of the value, the store type, the type declared, or the result
    uint32_t first_node, end_node;
    // The declarations that it names, each once: wgsl_uses.
    uint32_t first_use, use_count;
    union {
        struct {                  // a const, override or var
            uint32_t initializer; // a node, or 0
            uint32_t group, binding, id;
        };
        struct {                // a function
            uint32_t body_node; // the nodes before it belong to attributes and types
            uint32_t first_local, local_count, parameter_count; // the parameters come first
            uint8_t behaviors;                                  // of the body
            uint8_t uses;                                       // WGSL_USES_*
            WgslEntryPoint *entry_point;                        // or NULL
        };
    };
} WgslDeclaration;

typedef struct {
    const char *source;
    // A type's `open_count` is the node of its override expression.
    Pool pool;
    uint32_t features; // the UmberWgslFeature bits that are allowed and, where need be, enabled
    uint8_t uses;      // WGSL_USES_* of all functions together

    WgslNode *nodes;
    uint32_t node_count; // each count includes the unused item 0
    ARRAY(WgslLocal) locals;
    ARRAY(WgslDeclaration) declarations; // in the order of the source
    // The declarations.count - 1 declarations, each after all that it names.
    uint32_t *order;
    Words entry_points; // declarations, in the order of the source
    uint32_t *operands;
    Words uses_of_declarations;
} WgslModule;

// Reads and checks a module, uniformity and aliasing included, or fails the context. Makes a copy
// of the source, which spans refer to. A byte order mark is skipped.
WgslModule *wgsl_parse(Context *context, Text source, uint32_t denied_features);

static inline Text wgsl_text(const WgslModule *module, Span span) {
    return (Text){module->source + span.offset, span.length};
}

static inline bool wgsl_has_operands(const WgslNode *node) {
    return node->kind == WGSL_BUILTIN || node->kind == WGSL_CONSTRUCT || node->kind == WGSL_CALL;
}
// There are `node->b` of them.
static inline const uint32_t *wgsl_operands(const WgslModule *module, const WgslNode *node) {
    return module->operands + node->a;
}

// The constant nodes of a CASE.
static inline const uint32_t *wgsl_case_values(const WgslModule *module, const WgslNode *node,
                                               uint32_t *count) {
    *count = module->operands[node->a];
    return module->operands + node->a + 1;
}

static inline const uint32_t *wgsl_uses(const WgslModule *module, const WgslDeclaration *user) {
    return module->uses_of_declarations.items + user->first_use;
}

// `index` counts up to the width of the node's type.
static inline uint32_t wgsl_swizzle_component(const WgslNode *node, uint32_t index) {
    return node->b >> 2 * index & 3;
}

// After the diagnostic filters around the call.
static inline WgslSeverity wgsl_severity(const WgslNode *call, WgslRule rule) {
    return (WgslSeverity)(call->severities >> 2 * rule & 3);
}

// RequiredAlignOf (WGSL 14.4.5).
static inline uint32_t wgsl_required_alignment(const WgslModule *module, Type type,
                                               AddressSpace space) {
    const TypeInfo *info = type_info(&module->pool, type);
    bool is_padded = space == SPACE_UNIFORM &&
                     !(module->features & UMBER_WGSL_UNIFORM_BUFFER_STANDARD_LAYOUT) &&
                     (info->kind == KIND_ARRAY || info->kind == KIND_STRUCT);
    return max_u32(info->align, is_padded ? 16 : 1);
}

// What a buffer's size must be a multiple of.
static inline uint32_t wgsl_buffer_unit(const WgslModule *module) {
    return module->features & UMBER_WGSL_F16 ? 2 : 4;
}

// Where an expression starts: the nodes from there to `root` compute it.
static inline uint32_t wgsl_first_node(const WgslModule *module, uint32_t root) {
    for (;;) {
        const WgslNode *node = &module->nodes[root];
        if (node->kind <= WGSL_GLOBAL || node->kind == WGSL_ZERO) return root;
        if (wgsl_has_operands(node) && node->b == 0) return root;
        root = wgsl_has_operands(node) ? wgsl_operands(module, node)[0] : node->a;
    }
}

#endif
