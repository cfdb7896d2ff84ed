// What the writers of HLSL, GLSL and WGSL share: names, numbers, precedence, statements, and the
// choice of which values get a temporary. A writer describes its language in a Dialect, and then:
//
//     printer_begin(&printer, shader, &dialect);
//     for each function:
//         printer_begin_function(&printer, function);
//         ... its signature, with printer_name_local for each parameter ...
//         put_open(&printer);
//         put_body(&printer);
//         put_close(&printer);
//     ... its preamble, printer.declarations, the globals, and last the functions' text ...
//
// Needs: lower_jumps has run. The printer changes the functions as it plans them, so it comes last.
#ifndef UMBER_TEXT_TEXT_H
#define UMBER_TEXT_TEXT_H

#include "ir/ir.h"
#include "text/names.h"

typedef struct Printer Printer;

// How tightly an expression binds. As an argument, the least that its place demands.
typedef enum {
    BINDS_ANYHOW,      // `&&`, `||`, `?:`
    BINDS_AS_ARGUMENT, // `&`, `|`, `^`, which mix with nothing
    BINDS_AS_COMPARISON,
    BINDS_AS_SHIFT,
    BINDS_AS_SUM,
    BINDS_AS_PRODUCT,
    BINDS_AS_PREFIX, // casts and negative numbers too
    BINDS_AS_POSTFIX,
} Binding;

// What a dialect asks for an instruction.
enum {
    NEEDS_STATEMENT = 1 << 0,      // Dialect.statement prints it, and declares its result
    NEEDS_NAME = 1 << 1,           // it is an expression, but only as an initialiser
    NEEDS_NAMED_OPERANDS = 1 << 2, // its operands, and their indices, may be printed in any number
    NEEDS_LONG_FORM = 1 << 3,      // an operator that may not become `a += b` or `a++`
    NEEDS_OWN_OPERAND = 1 << 4,    // one that may, through Dialect.compound_operand
};

typedef struct {
    bool is_wgsl;             // else the statements are C's, and a pointer is only ever a place
    bool evaluates_both;      // `&&` and `||` may evaluate their right side in any case
    bool loop_variable_leaks; // what `for` declares is still in scope after the loop

    // See NameRules.
    bool (*is_reserved)(Text name, bool is_member);
    bool (*is_identifier)(Text name);

    // May take names with names_take, before any but the interface's is claimed. May be NULL.
    void (*take_names)(Printer *printer);

    // NEEDS_ bits. Called once for each instruction that is kept, but for pointers and handles.
    uint32_t (*needs)(Printer *printer, const Inst *inst);
    void (*type)(Printer *printer, Type type); // for put_format's %T
    void (*constant)(Printer *printer, Value constant, Binding binding);
    // Any instruction but control flow, DISCARD, LET, VAR, PARAMETER and STORE. A pointer prints
    // as the place that it points to. put_common does what all languages do alike.
    void (*expression)(Printer *printer, Value value, Binding binding);
    // Whole lines, for an instruction with NEEDS_STATEMENT, which may be a STORE, DISCARD or
    // RETURN.
    void (*statement)(Printer *printer, Value value);
    // What stands before the `=` of a VAR or a temporary: `float x[2]`, `let x`.
    void (*declare)(Printer *printer, Value value, Text name);
    // The `b` of `a += b`, for an operator with NEEDS_OWN_OPERAND. It is never `a++`.
    void (*compound_operand)(Printer *printer, Value operand, Binding binding);
    // What stands before a LOOP or SWITCH, or NULL. May itself be NULL.
    const char *(*attribute)(Printer *printer, Value opener);
    // Whole lines that declare a struct, or a constant at module scope. Each is called once, at
    // the first use, and what it prints goes to Printer.declarations.
    void (*declare_struct)(Printer *printer, Type type);
    void (*declare_constant)(Printer *printer, Value constant, Text name);
} Dialect;

typedef enum {
    ROLE_NONE,      // not printed
    ROLE_INLINE,    // printed within what uses it
    ROLE_NAMED,     // a variable, parameter or temporary
    ROLE_STATEMENT, // it has no result, or none that is used
} Role;

// How one instruction is printed.
typedef struct {
    Text name;
    uint32_t uses;
    Value last_use;
    uint32_t run;       // the stretch of straight code that it stands in
    uint32_t memory;    // a bit for each class of memory that its expression touches, or points to
    uint8_t role;       // Role
    uint8_t needs;      // NEEDS_ bits
    uint8_t depth;      // of its expression
    uint8_t contains;   // what its expression holds; see plan.c
    bool is_precise;    // declare it `precise`
    bool is_logical;    // an AND or OR that is `&&` or `||`
    bool is_compound;   // a STORE that is `a += b`
    bool is_convergent; // a region that holds a convergent operation, even within a call
} Plan;

typedef struct {
    Text name;
    const Text *members;
} StructNames;

// A function or typedef that a writer declares at its first use. All but the name are its key,
// whose meaning is the writer's.
typedef struct {
    uint32_t kind;
    Type type;
    uint32_t subject, variant;
    Text name;
} Helper;

typedef struct PrintedRegion PrintedRegion;

// A writer's own state is a struct that starts with this one.
struct Printer {
    Buffer out;
    uint32_t indent;
    Buffer declarations; // of structs and constants, each after those that it uses

    Shader *shader;
    Pool *pool;
    const Dialect *dialect;
    // Set this before the first function if the language has `precise`. Each strict operation on
    // floats then flows into a variable with Plan.is_precise.
    bool marks_precise;
    // Set this for FXC, which miscompiles some `do { } while (false)`. A BLOCK is then a counted
    // loop, unless it holds a convergent operation, which FXC allows in no loop that may be left
    // early.
    bool counts_blocks;

    Names names;
    Text *global_names, *function_names;
    ARRAY(StructNames) structs; // by type
    ARRAY(Text) constant_names; // by constant
    ARRAY(Helper) helpers;
    Table helper_table;
    uint32_t next_function;
    uint8_t *function_effects; // see plan.c

    Function *function;
    ARRAY(Plan) plans; // by instruction
    ARRAY(PrintedRegion) regions;
};

// ---- Modules and functions ---------------------------------------------------------------------

// Names the entry points, overrides, globals and functions, in that order of choice. Follows the
// options `strip_names` and `minify`. Claim nothing before it.
void printer_begin(Printer *printer, Shader *shader, const Dialect *dialect);
// Plans a function, and forgets the last one's names. Take them in the shader's order.
void printer_begin_function(Printer *printer, Function *function);
// Names a parameter, or a result that Dialect.statement declares itself, until its scope ends.
Text printer_name_local(Printer *printer, Value value);
// Prints the statements. A function with a result is left ending in a `return`.
void put_body(Printer *printer);

// These two declare at first use. The result lasts until the next call.
const StructNames *printer_struct(Printer *printer, Type type);
Text printer_constant_name(Printer *printer, Value constant);
static inline bool printer_has_constant_name(const Printer *printer, Value constant) {
    return value_index(constant) < printer->constant_names.count &&
           printer->constant_names.items[value_index(constant)].length;
}
// Whether it is what frexp, modf or a compare-exchange gives, which WGSL has no name for.
bool printer_is_result_struct(const Printer *printer, Type type);

// The name of the helper with this key, or an empty one if it has not been added.
Text printer_find_helper(const Printer *printer, Helper key);
void printer_add_helper(Printer *printer, Helper helper);

// Sets aside what is being printed, to print something else at module scope, which
// printer_resume appends to `destination`, if any. These nest.
typedef struct {
    Buffer out;
    uint32_t indent;
} Diversion;
Diversion printer_divert(Printer *printer);
void printer_resume(Printer *printer, const Diversion *diversion, Buffer *destination);

static inline const Inst *printer_inst(const Printer *printer, Value value) {
    return &printer->function->insts.items[value];
}
static inline Plan *printer_plan(const Printer *printer, Value value) {
    return &printer->plans.items[value];
}
static inline Type printer_type(const Printer *printer, Value value) {
    return value_type(printer->shader, printer->function, value);
}
// Whether `value` is an instruction with this operation that is printed within its user.
static inline bool printer_inlines(const Printer *printer, Value value, Op op) {
    return value_is_inst(value) && printer_inst(printer, value)->op == op &&
           printer_plan(printer, value)->role == ROLE_INLINE;
}

// ---- Characters --------------------------------------------------------------------------------

static inline void put(Printer *printer, const char *string) {
    buffer_add_string(&printer->out, string);
}
static inline void put_char(Printer *printer, char character) {
    buffer_add_char(&printer->out, character);
}
static inline void put_text(Printer *printer, Text text) {
    buffer_add_text(&printer->out, text);
}
static inline void put_decimal(Printer *printer, uint64_t number) {
    buffer_add_decimal(&printer->out, number);
}
void put_indent(Printer *printer);
void put_open(Printer *printer);  // " {", a new line, and one level deeper
void put_close(Printer *printer); // a line with "}"

// Prints `format` with these in it. Values are printed as by put_value.
//     %s a string    %t a Text    %u a uint32_t    %T a Type    %% a per cent sign
//     %v a Value anyhow    %a as an argument    %o as any operator's operand    %p before a `.`
// A tab prints the indent. After "{\n" lines are one level deeper, and "\t}" is one level less.
void put_format(Printer *printer, const char *format, ...);

// ---- Numbers -----------------------------------------------------------------------------------

// `true`, `-5`, `5` or `1.5`, with no suffix, and not in parentheses. A float, which must be
// finite, has the fewest digits that give its bits back, and a point or an exponent.
void put_number(Printer *printer, Scalar scalar, uint64_t bits);
void put_hexadecimal(Printer *printer, uint64_t number); // with "0x"
// Whether put_number starts with a minus.
bool number_is_negative(Scalar scalar, uint64_t bits);

// ---- Expressions -------------------------------------------------------------------------------

// Any value: a constant, a name or an expression. Sets Global.in_code.
void put_value(Printer *printer, Value value, Binding binding);
// The expression that computes an instruction, even if it has a name.
void put_definition(Printer *printer, Value value, Binding binding);
// As put_value, but in WGSL a pointer is printed as one, not as its place.
void put_passed(Printer *printer, Value value, Binding binding);
// Prints "(" if an expression that binds as `own` needs it; pass the result to put_group_end.
bool put_group(Printer *printer, Binding own, Binding binding);
static inline void put_group_end(Printer *printer, bool grouped) {
    if (grouped) put_char(printer, ')');
}

// `a op b`, in WGSL's spelling of the binary operator `op`, which is also C's. Beside a vector, a
// splat that is added, subtracted, multiplied or divided prints as its scalar.
void put_binary(Printer *printer, Op op, Value a, Value b, Binding binding);
// `a && b` for OP_AND, or `a || b`.
void put_logical(Printer *printer, Op op, Value a, Value b, Binding binding);
void put_prefix(Printer *printer, const char *prefix, Value operand, Binding binding);
// "(a, b)", without the values that are 0.
void put_arguments(Printer *printer, const Value *values, uint32_t count);
// "(a, b)" with the instruction's operands, after `name`.
void put_call(Printer *printer, const char *name, const Inst *inst);
// Prints LOAD, MEMBER, ELEMENT, EXTRACT, INDEX, SWIZZLE, CALL and what has IS_OPERATOR, as WGSL and
// GLSL spell them on scalars. For anything else it prints nothing and gives false.
bool put_common(Printer *printer, Value value, Binding binding);
// The indent, and Dialect.declare with a new name: the start of a Dialect.statement with a result.
void put_declaration(Printer *printer, Value value);

// The scalar in a constant vector of equal components or in an inlined SPLAT; else 0.
Value printer_splat_scalar(Printer *printer, Value value);

#endif
