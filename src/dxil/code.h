// The code of a DXIL module in the making: scalar SSA, close to LLVM's own.
//
// All values are nodes of one array, with the instructions among them in program order. A pure
// node is looked up before it is added, and is reused wherever it dominates. Nothing is ever
// removed: dx_prune finds the nodes that are live.
#ifndef UMBER_DXIL_CODE_H
#define UMBER_DXIL_CODE_H

#include "ir/ir.h"

// ---- Types -------------------------------------------------------------------------------------

typedef uint32_t DxType;
enum { DX_VOID, DX_I1, DX_I8, DX_I16, DX_I32, DX_I64, DX_F16, DX_F32, DX_F64, DX_BASIC_TYPE_COUNT };

typedef enum { DX_BASIC, DX_POINTER, DX_ARRAY, DX_VECTOR, DX_STRUCT, DX_FUNCTION_TYPE } DxTypeKind;
enum { DX_PRIVATE_SPACE = 0, DX_WORKGROUP_SPACE = 3 };

typedef struct {
    DxTypeKind kind;
    DxType element;        // or what is pointed to
    uint32_t count;        // of elements or members; a pointer's address space
    const DxType *members; // of a struct; a function's result and parameters
    Text name;             // of a struct, if it has one
    uint32_t number;       // in the bitcode, plus one; 0 while it is unused
} DxTypeInfo;

// ---- Intrinsics --------------------------------------------------------------------------------

typedef enum {
#define FAMILY(id, ...) DX_FAMILY_##id,
#define INTRINSIC(...)
#include "dxil/intrinsics.def"
#undef FAMILY
#undef INTRINSIC
    DX_FAMILY_COUNT
} DxFamily;

typedef enum {
    DX_None,
#define FAMILY(...)
#define INTRINSIC(id, ...) DX_##id,
#include "dxil/intrinsics.def"
#undef FAMILY
#undef INTRINSIC
    DX_INTRINSIC_COUNT
} DxIntrinsic;

typedef enum {
    DX_FEATURE_NONE, // a flag that Umber never sets
#define X(id, bit, ...) DX_FEATURE_##id = bit,
#include "dxil/features.def"
#undef X
} DxFeature;

// In order of rising effect: a call is reused up to DX_READS, and kept from DX_WRITES on.
typedef enum { DX_PURE, DX_READS, DX_SEES_LANES, DX_WRITES, DX_SYNCHRONIZES } DxBehaviour;

typedef struct {
    const char *name, *signature;
    uint8_t argument_count; // without the opcode
    uint8_t behaviour;      // DxBehaviour
} DxFamilyInfo;

typedef struct {
    uint16_t opcode;
    uint8_t family, shader_model, feature;
} DxIntrinsicInfo;

extern const DxFamilyInfo dx_families[DX_FAMILY_COUNT];
extern const DxIntrinsicInfo dx_intrinsics[DX_INTRINSIC_COUNT];

// ---- Nodes -------------------------------------------------------------------------------------

typedef uint32_t DxValue; // the index of a node; 0 is none

// A list is `b` words from DxCode.lists[a]. The order matters: constants come before DX_FUNCTION,
// instructions after DX_GLOBAL, and control from DX_LABEL on.
typedef enum {
    DX_NOTHING,
    DX_ALIAS,    // of the value a
    DX_CONSTANT, // a, b: the low and high bits; zero for a whole array too
    DX_UNDEFINED,
    DX_AGGREGATE, // a list of constants
    DX_DATA,      // an array constant: a list of the low and high bits of each element
    DX_FUNCTION,  // code: DxFamily; a: the overload. Its type is that of its result
    DX_GLOBAL,    // a: the initialiser, or 0; c: its last store
    DX_ALLOCA,    // a: the constant 1; c: its last store
    DX_BINARY,    // a, b; code: DxBinary
    DX_COMPARE,   // a, b; code: DxPredicate
    DX_CAST,      // a; code: DxCast
    DX_SELECT,    // c ? b : a
    DX_EXTRACT,   // member number `code` of a
    DX_ADDRESS,   // &a[b][c], where b is 0
    DX_LOAD,      // a
    DX_CALL,      // a list of arguments; c: the function; code: DxIntrinsic
    DX_PHI,       // a list with a value for each of its block's predecessors
    DX_ATOMIC,    // a, b; code: LLVM's atomicrmw operation
    DX_EXCHANGE,  // *a = c if it is b
    DX_STORE,     // *a = b; c: the store before it to the same array
    DX_LABEL,     // starts its block
    DX_JUMP,      // to the block b
    DX_BRANCH,    // to the block b if a, else to c
    DX_SWITCH,    // on c; a list of the default block and then pairs of a constant and a block
    DX_RETURN,
} DxKind;

// The numbers are LLVM's. Floats use ADD, SUB, MUL and SDIV.
typedef enum {
    DX_ADD,
    DX_SUB,
    DX_MUL,
    DX_UDIV,
    DX_SDIV,
    DX_UREM,
    DX_SREM,
    DX_SHL,
    DX_LSHR,
    DX_ASHR,
    DX_AND,
    DX_OR,
    DX_XOR,
    DX_NONE
} DxBinary;
typedef enum {
    DX_OEQ = 1,
    DX_OGT,
    DX_OGE,
    DX_OLT,
    DX_OLE,
    DX_UNE = 14,
    DX_EQ = 32,
    DX_NE,
    DX_UGT,
    DX_UGE,
    DX_ULT,
    DX_ULE,
    DX_SGT,
    DX_SGE,
    DX_SLT,
    DX_SLE
} DxPredicate;
typedef enum {
    DX_TRUNC,
    DX_ZEXT,
    DX_SEXT,
    DX_FPTOUI,
    DX_FPTOSI,
    DX_UITOFP,
    DX_SITOFP,
    DX_FPTRUNC,
    DX_FPEXT,
    DX_BITCAST = 11
} DxCast;

enum {
    DX_LIVE = 1 << 0,       // set at once on a node with an effect, and by dx_prune on the others
    DX_HOISTED = 1 << 1,    // runs at the start of the function, wherever it is in the array
    DX_FAST = 1 << 2,       // float arithmetic that the driver may rearrange
    DX_PRECISE = 1 << 3,    // a call whose float result the driver must leave alone
    DX_READ_ONLY = 1 << 4,  // of a global
    DX_ROLLED = 1 << 5,     // of the back edge of a loop that is not to be unrolled
    DX_BREAK_FLAG = 1 << 6, // of the global that keeps an arm in its loop
};

typedef struct {
    uint8_t kind, code, flags;
    uint8_t feature; // the DxFeature that it needs, beyond those of its type
    DxType type;
    uint32_t a, b, c;
    uint32_t block; // 0 for what is visible everywhere
    union {
        uint32_t region;   // until pruned
        uint32_t metadata; // afterwards, of a constant: its metadata node, or 0
    };
    union {
        uint32_t epoch;  // until pruned: loads are equal only within one
        uint32_t number; // afterwards: its number in the bitcode
    };
} DxNode;

typedef struct {
    uint32_t dominator;
    uint32_t predecessors, predecessor_count; // a list, where the block has phis
    bool dominates_current, is_loop_header;
    // Set by dx_prune.
    bool has_phis;
    uint32_t merged_into; // the block that took its place as a predecessor, or 0
    uint32_t forwards_to; // the block that took its place as a target, or 0
    uint32_t position;    // of its label, while DxCode.order has labels
    uint32_t number;
} DxBlock;

// A construct of the source. If nothing in it is live, its labels and branches go too.
typedef struct {
    uint32_t parent;
    DxValue branch;     // its own conditional branch, if any
    uint32_t last_exit; // an index in DxCode.exits, or 0
    bool is_live;
} DxRegion;

// A jump from the region `source` to the end of one around it.
typedef struct {
    uint32_t source, previous;
} DxExit;

enum { DX_CACHED_NUMBERS = 128 };

typedef struct {
    Context *context;
    ARRAY(DxTypeInfo) types;
    ARRAY(DxNode) nodes;
    Words lists;
    ARRAY(DxBlock) blocks;   // the entry is block 1
    ARRAY(DxRegion) regions; // the function is region 0
    ARRAY(DxExit) exits;
    Table type_table, node_table;
    DxValue *first_users; // by node: the first pure one that has it as its newest operand, or 0

    // Where and how nodes are being added.
    uint32_t block;      // 0 where control cannot reach
    uint32_t last_block; // the one that dominates_current is about
    uint32_t region;
    bool is_fast;

    DxValue numbers[DX_CACHED_NUMBERS]; // the small constants of type i32
    DxValue undefined[DX_BASIC_TYPE_COUNT];
    DxValue functions[DX_FAMILY_COUNT][DX_BASIC_TYPE_COUNT];

    // Set by dx_prune.
    Words declarations; // the live constants, globals and functions
    Words order;        // the live instructions
    uint32_t block_count;
    uint64_t features; // a bit for each DxFeature
} DxCode;

// ---- types.c -----------------------------------------------------------------------------------

void dx_types_init(DxCode *code);
DxType dx_pointer_type(DxCode *code, DxType element, uint32_t address_space);
DxType dx_array_type(DxCode *code, DxType element, uint32_t count);
DxType dx_vector_type(DxCode *code, DxType element, uint32_t count);
DxType dx_struct_type(DxCode *code, Text name, const DxType *members, uint32_t count);
// The type that a letter of a signature stands for.
DxType dx_signature_type(DxCode *code, char letter, DxType overload);
DxType dx_function_type(DxCode *code, const DxType *result_and_parameters, uint32_t count);
const char *dx_type_suffix(DxType basic);

static inline DxType dx_scalar_type(Scalar scalar) {
    static const uint8_t types[SCALAR_COUNT] = {
        [SCALAR_BOOL] = DX_I1, [SCALAR_I32] = DX_I32, [SCALAR_U32] = DX_I32, [SCALAR_F32] = DX_F32,
        [SCALAR_F16] = DX_F16, [SCALAR_I16] = DX_I16, [SCALAR_U16] = DX_I16, [SCALAR_I64] = DX_I64,
        [SCALAR_U64] = DX_I64, [SCALAR_F64] = DX_F64};
    return types[scalar];
}
static inline bool dx_type_is_float(DxType type) {
    return type >= DX_F16 && type <= DX_F64;
}
static inline uint32_t dx_type_bits(DxType basic) {
    static const uint8_t bits[DX_BASIC_TYPE_COUNT] = {0, 1, 8, 16, 32, 64, 16, 32, 64};
    return bits[basic];
}
// The integer type of this many bits.
static inline DxType dx_integer_type(uint32_t bits) {
    if (bits == 16) return DX_I16;
    return bits == 32 ? DX_I32 : DX_I64;
}

// ---- code.c ------------------------------------------------------------------------------------

// Starts the entry block. `expected` is a guess at the number of nodes.
void dx_code_init(DxCode *code, Context *context, uint32_t expected);

// Lasts until the next node is added.
static inline DxNode *dx_node(const DxCode *code, DxValue value) {
    return &code->nodes.items[value];
}
static inline DxType dx_type_of(const DxCode *code, DxValue value) {
    return dx_node(code, value)->type;
}
static inline uint32_t *dx_list(const DxCode *code, const DxNode *node) {
    return code->lists.items + node->a;
}
static inline bool dx_is_constant(const DxCode *code, DxValue value) {
    return dx_node(code, value)->kind == DX_CONSTANT;
}
static inline uint64_t dx_constant_bits(const DxCode *code, DxValue value) {
    return (uint64_t)dx_node(code, value)->b << 32 | dx_node(code, value)->a;
}
static inline DxValue dx_resolve(const DxCode *code, DxValue value) {
    while (dx_node(code, value)->kind == DX_ALIAS)
        value = dx_node(code, value)->a;
    return value;
}

// Adds the node at the current place.
DxValue dx_append(DxCode *code, DxNode node);
// An equal node that dominates the current place, or else a new one. Not for lists.
DxValue dx_pure(DxCode *code, DxNode node);
// Makes room for a list and gives its start.
uint32_t dx_new_list(DxCode *code, uint32_t count);

DxValue dx_constant(DxCode *code, DxType type, uint64_t bits);
DxValue dx_undefined(DxCode *code, DxType type);
DxValue dx_aggregate(DxCode *code, DxType type, const DxValue *parts, uint32_t count);
// An array of `count` elements of a basic type.
DxValue dx_data(DxCode *code, DxType element, const uint64_t *bits, uint32_t count);

static inline DxValue dx_u32(DxCode *code, uint32_t number) {
    if (number < DX_CACHED_NUMBERS && code->numbers[number]) return code->numbers[number];
    return dx_constant(code, DX_I32, number);
}

// Calls an intrinsic with the arguments after its opcode, where 0 stands for undef. `overload` is
// DX_VOID if the family has none. A load of memory that can change passes the current epoch.
DxValue dx_call_in_epoch(DxCode *code, DxIntrinsic intrinsic, DxType overload,
                         const DxValue *arguments, uint32_t epoch);
static inline DxValue dx_call(DxCode *code, DxIntrinsic intrinsic, DxType overload,
                              const DxValue *arguments) {
    return dx_call_in_epoch(code, intrinsic, overload, arguments, 0);
}
// A member of the struct that a call gave.
static inline DxValue dx_member(DxValue call, uint32_t index) {
    return call + 1 + index;
}

uint32_t dx_new_block(DxCode *code);
// Records that the current block leads to `target`.
void dx_link(DxCode *code, uint32_t target);
// Makes `block` the current one. dx_start_block also gives it its label.
void dx_resume_block(DxCode *code, uint32_t block);
void dx_start_block(DxCode *code, uint32_t block);

// ---- arithmetic.c ------------------------------------------------------------------------------
//
// These fold constants, and simplify integers and bools.

// Whether dx_operate takes the operation on operands of this type.
bool dx_has_operation(Op op, Scalar operand);
// One component of a componentwise operation, a derivative or a plain subgroup operation.
DxValue dx_operate(DxCode *code, Op op, Scalar operand, const DxValue operands[3]);
static inline DxValue dx_binary(DxCode *code, Op op, Scalar operand, DxValue a, DxValue b) {
    return dx_operate(code, op, operand, (DxValue[]){a, b, 0});
}
// On a u32 and a number.
DxValue dx_with_number(DxCode *code, Op op, DxValue value, uint32_t number);
DxValue dx_not(DxCode *code, DxValue value);
// What `value` is the logical negation of, or 0.
DxValue dx_negated(const DxCode *code, DxValue value);
DxValue dx_select(DxCode *code, DxValue condition, DxValue if_true, DxValue if_false);
DxValue dx_convert(DxCode *code, Scalar to, Scalar from, DxValue value);
// Reinterprets the bits of scalars of one type as scalars of another, little-endian.
void dx_reinterpret(DxCode *code, DxType to, DxValue *results, const DxValue *values,
                    uint32_t count);

// ---- prune.c -----------------------------------------------------------------------------------

// Drops dead values, regions and empty blocks, and fills in the last part of DxCode.
void dx_prune(DxCode *code);
// Makes a constant that was added after that live, if it is not yet.
DxValue dx_declare(DxCode *code, DxValue constant);

#endif
