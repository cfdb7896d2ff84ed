// The checker's state and helpers, shared by its files.
//
// It takes the declarations in dependency order, and the nodes of each in one loop. A node is
// finished by its user, which loads it and converts it as need be.
#ifndef UMBER_WGSL_CHECKER_H
#define UMBER_WGSL_CHECKER_H

#include "ir/fold.h"
#include "wgsl/messages.h"
#include "wgsl/syntax.h"

enum {
    // A call with no result, or a name of something other than a value. Such a name is INERT, with
    // a WgslWordRole as `op` and the word's value as `a`. Any complete type is a WORD_TYPE. A
    // user's function is a WORD_FUNCTION with its declaration as `b`.
    CHECKER_HAS_NO_VALUE = WGSL_FIRST_CHECKER_FLAG,
    CHECKER_IS_PART = WGSL_FIRST_CHECKER_FLAG << 1,      // a view of less than a whole variable
    CHECKER_IS_COMPONENT = WGSL_FIRST_CHECKER_FLAG << 2, // a view into a vector
};

enum {
    CHECKER_NOT_CONSTRUCTIBLE = HOLDS_ATOMIC | HOLDS_RUNTIME_SIZE | HOLDS_OPEN_SIZE | HOLDS_BUFFER |
                                HOLDS_HANDLE | HOLDS_POINTER,
    CHECKER_NOT_HOST_SHAREABLE = HOLDS_BOOL | HOLDS_OPEN_SIZE | HOLDS_HANDLE | HOLDS_POINTER,
};

// Sets of scalars.
enum {
    CHECKER_NO_T = 0,
    CHECKER_BOOLS = 1 << SCALAR_BOOL,
    CHECKER_ABSTRACT = 1 << SCALAR_ABSTRACT_INT | 1 << SCALAR_ABSTRACT_FLOAT,
    CHECKER_CONCRETE_INTEGERS = 1 << SCALAR_I32 | 1 << SCALAR_U32,
    CHECKER_INTEGERS = CHECKER_CONCRETE_INTEGERS | 1 << SCALAR_ABSTRACT_INT,
    CHECKER_FLOATS = 1 << SCALAR_F32 | 1 << SCALAR_F16 | 1 << SCALAR_ABSTRACT_FLOAT,
    CHECKER_NUMBERS = CHECKER_INTEGERS | CHECKER_FLOATS,
    CHECKER_SIGNED = CHECKER_NUMBERS & ~(1 << SCALAR_U32),
    CHECKER_SCALARS = CHECKER_NUMBERS | CHECKER_BOOLS,
};

enum {
    CHECKER_VERTEX = UMBER_STAGE_BIT(UMBER_VERTEX),
    CHECKER_FRAGMENT = UMBER_STAGE_BIT(UMBER_FRAGMENT),
    CHECKER_COMPUTE = UMBER_STAGE_BIT(UMBER_COMPUTE),
};

// What the checker knows of a declaration, beyond the tree.
typedef struct {
    uint8_t barred_stages;  // those that may not use it
    bool reaches_contested; // it is or uses a variable that shares its binding with another
    uint32_t barred_at[3];  // for each barred stage of a function, the node that bars it
    uint32_t size_node;     // of an override: the first node to give a type its size
    uint32_t visitor;       // the last entry point found to use it
    uint32_t bound_by;      // the last entry point for which it took its binding
} CheckerFacts;

// Each domain of checker_entry is a map of its own.
enum { CHECKER_OVERRIDE_IDS, CHECKER_BINDINGS, CHECKER_MEMBERS, CHECKER_LAYOUTS, CHECKER_DOMAINS };

typedef struct {
    uint64_t key;
    uint32_t domain, value;
} CheckerEntry;

// What an abstract constant has been converted to, for each scalar from i32 to f16.
typedef struct {
    Value to[SCALAR_F16 - SCALAR_I32 + 1];
} CheckerConversions;

typedef struct {
    WgslNode *nodes;
    const uint32_t *operands;
    WgslLocal *locals;
    WgslDeclaration *declarations;
    WgslSymbol *symbols;
    Pool *pool;
    CheckerFacts *facts;

    WgslDeclaration *declaration; // the one being checked
    uint32_t skip_marker;         // the SHORT_CIRCUIT whose right side is being skipped, or 0
    uint8_t uses;                 // WGSL_USES_* of the declaration so far

    Context *context;
    WgslModule *module;
    const WgslSyntax *syntax;

    ARRAY(Value) values;                   // room for the operands of a constant
    ARRAY(CheckerConversions) conversions; // by the index of the constant
    ARRAY(CheckerEntry) entries;
    Table entry_table;
    uint32_t added_domains;
    // Work that a short source could multiply, and that therefore has a limit.
    uint64_t converted_scalars, interface_size;
} Checker;

// ---- check.c ----

// The value for a key, at first 0. The pointer lasts until the next call.
uint32_t *checker_entry(Checker *checker, uint32_t domain, uint64_t key);
// The value of an attribute's argument, which must be a constant integer of at least `least`.
uint32_t checker_attribute_value(Checker *checker, const WgslAttribute *attribute, uint32_t least);

// ---- check_type.c ----

void checker_template(Checker *checker, WgslNode *node);
// Makes the name of a texture or buffer a WORD_TYPE, if it is complete as it stands.
void checker_plain_type(Checker *checker, WgslNode *node, bool has_template);
// Whether a name is that of a built-in function with a template list.
bool checker_takes_template(const WgslNode *name);
// After an error about a name: says where it is declared, if it is, and stops.
_Noreturn void checker_stop_with_declaration(const Checker *checker, const WgslNode *name);
// Fails because a name is not `wanted`, such as "a type".
_Noreturn void checker_fail_meaning(Checker *checker, const WgslNode *node, const char *wanted);
// Reads an address space and perhaps an access mode, which may be 0.
void checker_space_and_access(Checker *checker, uint32_t space_node, uint32_t access_node,
                              uint8_t *space, uint8_t *access);
// Fails unless a variable in this address space may have the type.
void checker_store_type(Checker *checker, Type type, AddressSpace space, Access access, Span span);
// Fails unless a view into a buffer may have the type.
void checker_view_type(Checker *checker, Type type, AddressSpace space, Span span);
// Fails unless an array's element or a struct's member may have the type.
void checker_part_type(const Checker *checker, Type type, bool may_be_runtime_array, Span span,
                       const char *subject);
void checker_type_limits(const Checker *checker, Type type, Span span);
void checker_constructible(const Checker *checker, Type type, Span span, const char *subject);
// The number of the member with this name, or the count of members.
uint32_t checker_find_member(Checker *checker, Type type, uint32_t symbol);
void checker_index_members(Checker *checker, Type type, const WgslField *fields);

// ---- check_value.c ----

void checker_load(Checker *checker, WgslNode *node);
// What both convert to without a cast; SCALAR_NONE or TYPE_VOID if there is nothing.
Scalar checker_common_scalar(Scalar a, Scalar b);
Type checker_common_type(Checker *checker, Type a, Type b);
// Converts a value that is known at CONST_TIME.
void checker_convert(Checker *checker, WgslNode *node, Type type);
// Converts an abstract value, unless it does not convert to that type.
bool checker_try_abstract(Checker *checker, WgslNode *node, Type type);
void checker_concretize_abstract(Checker *checker, WgslNode *node);
_Noreturn void checker_fail_type(const Checker *checker, const WgslNode *node, Type wanted,
                                 const char *subject);
_Noreturn void checker_fail_time(const Checker *checker, const WgslNode *node, WgslTime latest,
                                 const char *subject);
// Gives a node its constant if it is known at CONST_TIME, and otherwise checks the operands that
// are. Has the `op` that fold_evaluate takes.
void checker_evaluate(Checker *checker, WgslNode *node, Op op, const uint32_t *operands,
                      uint32_t count);
// Fails at the operand that the error names, unless the expression is skipped.
void checker_fold_error(const Checker *checker, const FoldError *error, const WgslNode *node,
                        const uint32_t *operands);
// The value of a scalar constant, even in a skipped expression.
int64_t checker_integer(const Checker *checker, const WgslNode *node);

// ---- Nodes ----

void checker_nodes(Checker *checker, uint32_t first, uint32_t end);
void checker_statement(Checker *checker, WgslNode *node);
// Checks the initializer, which may be 0, against the type, which may be 0, and gives the type.
Type checker_initializer(Checker *checker, uint32_t type_node, uint32_t initializer, bool is_const);
void checker_unary(Checker *checker, WgslNode *node);
// Also for an UPDATE. Leaves the left operand as it is.
void checker_binary(Checker *checker, WgslNode *node);
void checker_call(Checker *checker, WgslNode *node);
void checker_builtin(Checker *checker, WgslNode *node, const WgslNode *callee);
void checker_texture_builtin(Checker *checker, WgslNode *node);
// "name(f32, i32)", with the types of a call's operands.
const char *checker_call_text(const Checker *checker, const WgslNode *call, Text name);

// Fails unless a call has this many operands.
void checker_operand_count(const Checker *checker, const WgslNode *call, const char *callee,
                           uint32_t wanted);

// ---- overload.c ----

void checker_resolve_overload(Checker *checker, WgslNode *call);
// Reports the error, at the whole call if `operand` is negative. Candidates follow as notes.
void checker_report_no_overload(const Checker *checker, const WgslNode *call, int operand);
// "i32, u32 or f32"
const char *checker_scalar_choices(const Checker *checker, uint32_t scalars);

// ---- check_interface.c ----

Io checker_io(Checker *checker, const WgslField *field, Type type);
void checker_member_locations(Checker *checker, const Member *members, uint32_t count);
void checker_entry_point(Checker *checker, const WgslDeclarationSyntax *parts);
void checker_record_barred(Checker *checker, uint8_t stages, const WgslNode *node);
// For an entry point, once its body is checked.
void checker_stage(const Checker *checker);
void checker_bindings(Checker *checker);

static inline WgslNode *checker_operand(const Checker *checker, const WgslNode *call, uint32_t i) {
    return &checker->nodes[checker->operands[call->a + i]];
}

static inline CheckerFacts *checker_own_facts(const Checker *checker) {
    return &checker->facts[checker->declaration - checker->declarations];
}

// Notes that these stages may not run the node.
static inline void checker_bar_stages(Checker *checker, uint8_t stages, const WgslNode *node) {
    if (stages) checker_record_barred(checker, stages, node);
}

static inline uint32_t checker_new_domain(Checker *checker) {
    return CHECKER_DOMAINS + checker->added_domains++;
}

static inline const char *checker_type_name(const Checker *checker, Type type) {
    return type_name(checker->pool, type);
}

static inline uint32_t checker_holds(const Checker *checker, Type type) {
    return type_info(checker->pool, type)->holds;
}

static inline bool checker_scalar_is_abstract(Scalar scalar) {
    return scalar >= SCALAR_ABSTRACT_INT;
}

// The node as a type.
static inline Type checker_type(Checker *checker, uint32_t index) {
    const WgslNode *node = &checker->nodes[index];
    if (node->kind != WGSL_INERT || node->op != WORD_TYPE)
        checker_fail_meaning(checker, node, "a type");
    return node->type;
}

// The node as a value: a reference is loaded.
static inline WgslNode *checker_value(Checker *checker, uint32_t index) {
    WgslNode *node = &checker->nodes[index];
    if (node->flags & (WGSL_IS_REFERENCE | CHECKER_HAS_NO_VALUE)) checker_load(checker, node);
    return node;
}

static inline bool checker_try_convert(Checker *checker, WgslNode *value, Type type) {
    return value->type == type || checker_try_abstract(checker, value, type);
}

// The node as a value of the type. `subject` starts the message otherwise.
static inline WgslNode *checker_typed_value(Checker *checker, uint32_t index, Type type,
                                            const char *subject) {
    WgslNode *value = checker_value(checker, index);
    if (!checker_try_convert(checker, value, type))
        checker_fail_type(checker, value, type, subject);
    return value;
}

static inline WgslNode *checker_concretize(Checker *checker, WgslNode *value) {
    if (value->time == WGSL_CONST_TIME) checker_concretize_abstract(checker, value);
    return value;
}

static inline void checker_known_by(const Checker *checker, const WgslNode *value, WgslTime latest,
                                    const char *subject) {
    if (value->time > latest) checker_fail_time(checker, value, latest, subject);
}

static inline bool checker_is_concrete_integer(Type type) {
    return type == TYPE_I32 || type == TYPE_U32;
}

static inline bool checker_is_number_or_vector(Type type) {
    return CHECKER_NUMBERS >> type_scalar(type) & 1 && !type_is_matrix(type);
}

// The node as an i32 or a u32.
static inline WgslNode *checker_integer_value(Checker *checker, uint32_t index,
                                              const char *subject) {
    WgslNode *value = checker_value(checker, index);
    if (!checker_is_concrete_integer(value->type) &&
        !checker_try_abstract(checker, value, TYPE_I32))
        context_fail(checker->context, value->span, "%s must be 'i32' or 'u32', not '%s'", subject,
                     checker_type_name(checker, value->type));
    return value;
}

#endif
