// The entry point's instructions as bitcode. An operand is the distance back to its value.
#include "dxil/bitcode.h"

#include "base/number.h"

enum {
    RECORD_BLOCK_COUNT = 1,
    RECORD_BINARY = 2,
    RECORD_CAST = 3,
    RECORD_RETURN = 10,
    RECORD_BRANCH = 11,
    RECORD_SWITCH = 12,
    RECORD_PHI = 16,
    RECORD_ALLOCA = 19,
    RECORD_LOAD = 20,
    RECORD_EXTRACT = 26,
    RECORD_COMPARE = 28,
    RECORD_SELECT = 29,
    RECORD_CALL = 34,
    RECORD_ATOMIC = 38,
    RECORD_ADDRESS = 43,
    RECORD_STORE = 44,
    RECORD_EXCHANGE = 46,
    RECORD_ATTACHMENT = 11, // in the block of attachments
};

enum {
    ALL_FAST_MATH_FLAGS = 31,
    CALL_HAS_TYPE = 1 << 15,
    ALLOCA_HAS_TYPE = 1 << 6,
    IN_BOUNDS = 1,
    SEQUENTIALLY_CONSISTENT = 6,
    ACROSS_THREADS = 1,
};

// The ids have room for twelve, which go to the commonest instructions.
typedef enum {
    SHORT_BINARY = BITS_FIRST_ABBREVIATION,
    SHORT_FAST_BINARY,
    SHORT_COMPARE,
    SHORT_CAST,
    SHORT_SELECT,
    SHORT_EXTRACT,
    SHORT_LOAD,
    SHORT_STORE,
    SHORT_CALL,
    SHORT_PHI, // with two inputs
    SHORT_JUMP,
    SHORT_BRANCH,
    SHORT_END
} InstructionAbbreviation;

// Constants come before all instructions, so in a long function they are far from their users.
// Two chunks hold any distance.
static void choose_field_widths(LlvmWriter *writer) {
    uint32_t half = (bit_length(writer->value_count) + 1) / 2;
    writer->distance_width = max_u32(half + 1, 6);
    writer->block_width = bit_length(writer->code->block_count);
    writer->type_width = bit_length(writer->type_count);
}

static void define_abbreviations(LlvmWriter *writer) {
#define IS(number)                                                                                 \
    { BITS_LITERAL, number }
#define FIXED(width)                                                                               \
    { BITS_FIXED, width }
#define VALUE                                                                                      \
    { BITS_VARIABLE, writer->distance_width }
#define NEAR                                                                                       \
    { BITS_VARIABLE, 6 }
#define SIGNED                                                                                     \
    { BITS_VARIABLE, writer->distance_width + 1 }
#define TYPE FIXED(writer->type_width)
#define BLOCK FIXED(writer->block_width)
    // clang-format off
    const BitsField abbreviations[SHORT_END - SHORT_BINARY][7] = {
        {IS(RECORD_BINARY), NEAR, VALUE, FIXED(4)},
        {IS(RECORD_BINARY), NEAR, VALUE, FIXED(4), IS(ALL_FAST_MATH_FLAGS)},
        {IS(RECORD_COMPARE), NEAR, VALUE, FIXED(6)},
        {IS(RECORD_CAST), NEAR, TYPE, FIXED(4)},
        {IS(RECORD_SELECT), VALUE, VALUE, NEAR},
        {IS(RECORD_EXTRACT), {BITS_VARIABLE, 4}, FIXED(3)},
        {IS(RECORD_LOAD), NEAR, TYPE, FIXED(3), IS(0)},
        {IS(RECORD_STORE), NEAR, VALUE, FIXED(3), IS(0)},
        {IS(RECORD_CALL), IS(0), IS(CALL_HAS_TYPE), TYPE, {BITS_ARRAY, 0}, {BITS_VARIABLE, 8}},
        {IS(RECORD_PHI), TYPE, SIGNED, BLOCK, SIGNED, BLOCK},
        {IS(RECORD_BRANCH), BLOCK},
        {IS(RECORD_BRANCH), BLOCK, BLOCK, NEAR},
    };
    // clang-format on
#undef BLOCK
#undef TYPE
#undef SIGNED
#undef NEAR
#undef VALUE
#undef FIXED
#undef IS
    for (uint32_t i = 0; i < COUNT_OF(abbreviations); i++)
        bits_define_abbreviation(&writer->bits, abbreviations[i]);
}

static inline uint32_t distance_to(const LlvmWriter *writer, const DxNode *user, DxValue operand) {
    return user->number - dx_node(writer->code, operand)->number;
}

static inline void put_distance(LlvmWriter *writer, const DxNode *user, DxValue operand) {
    bits_put_variable(&writer->bits, distance_to(writer, user, operand), writer->distance_width);
}

// For an operand that is seldom a constant.
static inline void put_near_distance(LlvmWriter *writer, const DxNode *user, DxValue operand) {
    bits_put_operand(&writer->bits, distance_to(writer, user, operand));
}

static inline void put_type_number(LlvmWriter *writer, DxType type) {
    bits_put(&writer->bits, llvm_type_number(writer, type), writer->type_width);
}

static uint32_t block_number(const DxCode *code, uint32_t block) {
    while (code->blocks.items[block].merged_into)
        block = code->blocks.items[block].merged_into;
    return code->blocks.items[block].number;
}

static void put_block_number(LlvmWriter *writer, uint32_t block) {
    bits_put(&writer->bits, block_number(writer->code, block), writer->block_width);
}

static uint32_t pointee_number(const LlvmWriter *writer, DxValue pointer) {
    return llvm_type_number(writer,
                            writer->code->types.items[dx_type_of(writer->code, pointer)].element);
}

static void write_call(LlvmWriter *writer, const DxNode *call) {
    BitWriter *bits = &writer->bits;
    const DxNode *function = dx_node(writer->code, call->c);
    const uint32_t *arguments = dx_list(writer->code, call);
    bits_put(bits, SHORT_CALL, BITS_ID_WIDTH); // with no attributes but the function's own
    put_type_number(writer, writer->signatures[function->code][function->a]);
    bits_put_operand(bits, call->b + 1);
    bits_put_variable(bits, distance_to(writer, call, call->c), 8);
    for (uint32_t i = 0; i < call->b; i++)
        bits_put_variable(bits, distance_to(writer, call, arguments[i]), 8);
}

static void write_phi(LlvmWriter *writer, const DxNode *phi) {
    const DxCode *code = writer->code;
    BitWriter *bits = &writer->bits;
    const uint32_t *predecessors = code->lists.items + code->blocks.items[phi->block].predecessors;
    bool is_short = phi->b == 2;
    if (is_short) {
        bits_put(bits, SHORT_PHI, BITS_ID_WIDTH);
        put_type_number(writer, phi->type);
    } else {
        bits_start_record(bits, RECORD_PHI, 2 * phi->b + 1);
        bits_put_operand(bits, llvm_type_number(writer, phi->type));
    }
    for (uint32_t i = 0; i < phi->b; i++) {
        uint64_t input = bits_of_signed((int32_t)distance_to(writer, phi, dx_list(code, phi)[i]));
        bits_put_variable(bits, input, is_short ? writer->distance_width + 1 : 6);
        if (is_short)
            put_block_number(writer, predecessors[i]);
        else
            bits_put_operand(bits, block_number(code, predecessors[i]));
    }
}

static void write_switch(LlvmWriter *writer, const DxNode *node) {
    const DxCode *code = writer->code;
    bits_start_record(&writer->bits, RECORD_SWITCH, node->b + 2);
    bits_put_operand(&writer->bits, llvm_type_number(writer, dx_type_of(code, node->c)));
    put_near_distance(writer, node, node->c);
    for (uint32_t i = 0; i < node->b; i++) {
        uint32_t item = dx_list(code, node)[i];
        bits_put_operand(&writer->bits,
                         i % 2 ? dx_node(code, item)->number : block_number(code, item));
    }
}

// The instructions that are too rare for an abbreviation.
static void write_plain_instruction(LlvmWriter *writer, DxValue value) {
    const DxCode *code = writer->code;
    const DxNode *node = dx_node(code, value);
    BitWriter *bits = &writer->bits;
    switch (node->kind) {
    case DX_ALLOCA: {
        DxType element = code->types.items[code->types.items[node->type].element].element;
        uint32_t operands[] = {pointee_number(writer, value), llvm_type_number(writer, DX_I32),
                               dx_node(code, node->a)->number,
                               llvm_alignment(element) | ALLOCA_HAS_TYPE};
        bits_record(bits, RECORD_ALLOCA, operands, COUNT_OF(operands));
        break;
    }
    case DX_ATOMIC: {
        uint32_t operands[] = {distance_to(writer, node, node->a),
                               distance_to(writer, node, node->b),
                               node->code,
                               0,
                               SEQUENTIALLY_CONSISTENT,
                               ACROSS_THREADS};
        bits_record(bits, RECORD_ATOMIC, operands, COUNT_OF(operands));
        break;
    }
    case DX_EXCHANGE: {
        uint32_t operands[] = {distance_to(writer, node, node->a),
                               distance_to(writer, node, node->b),
                               distance_to(writer, node, node->c),
                               0,
                               SEQUENTIALLY_CONSISTENT,
                               ACROSS_THREADS,
                               SEQUENTIALLY_CONSISTENT,
                               0};
        bits_record(bits, RECORD_EXCHANGE, operands, COUNT_OF(operands));
        break;
    }
    case DX_COMPARE: {
        uint32_t operands[] = {distance_to(writer, node, node->a),
                               distance_to(writer, node, node->b), node->code, ALL_FAST_MATH_FLAGS};
        bits_record(bits, RECORD_COMPARE, operands, COUNT_OF(operands));
        break;
    }
    case DX_ADDRESS: {
        uint32_t operands[] = {
            IN_BOUNDS, pointee_number(writer, node->a), distance_to(writer, node, node->a),
            distance_to(writer, node, node->b), distance_to(writer, node, node->c)};
        bits_record(bits, RECORD_ADDRESS, operands, COUNT_OF(operands));
        break;
    }
    case DX_SWITCH: write_switch(writer, node); break;
    default: bits_record(bits, RECORD_RETURN, NULL, 0);
    }
}

static void write_instruction(LlvmWriter *writer, DxValue value) {
    enum { MOST_ARGUMENTS = 20 };
    const DxNode *node = dx_node(writer->code, value);
    BitWriter *bits = &writer->bits;
    bits_reserve(bits, MOST_ARGUMENTS);
    switch (node->kind) {
    case DX_BINARY:
    case DX_COMPARE: {
        bool compares = node->kind == DX_COMPARE, is_fast = node->flags & DX_FAST;
        if (compares && is_fast) {
            write_plain_instruction(writer, value);
            break;
        }
        bits_put(bits, compares ? SHORT_COMPARE : SHORT_BINARY + is_fast, BITS_ID_WIDTH);
        put_near_distance(writer, node, node->a);
        put_distance(writer, node, node->b);
        bits_put(bits, node->code, compares ? 6 : 4);
        break;
    }
    case DX_CAST:
        bits_put(bits, SHORT_CAST, BITS_ID_WIDTH);
        put_near_distance(writer, node, node->a);
        put_type_number(writer, node->type);
        bits_put(bits, node->code, 4);
        break;
    case DX_SELECT:
        bits_put(bits, SHORT_SELECT, BITS_ID_WIDTH);
        put_distance(writer, node, node->b);
        put_distance(writer, node, node->a);
        put_near_distance(writer, node, node->c);
        break;
    case DX_EXTRACT:
        bits_put(bits, SHORT_EXTRACT, BITS_ID_WIDTH);
        bits_put_variable(bits, distance_to(writer, node, node->a), 4); // its call is just before
        bits_put(bits, node->code, 3);
        break;
    case DX_LOAD:
        bits_put(bits, SHORT_LOAD, BITS_ID_WIDTH);
        put_near_distance(writer, node, node->a);
        put_type_number(writer, node->type);
        bits_put(bits, llvm_alignment(node->type), 3);
        break;
    case DX_STORE:
        bits_put(bits, SHORT_STORE, BITS_ID_WIDTH);
        put_near_distance(writer, node, node->a);
        put_distance(writer, node, node->b);
        bits_put(bits, llvm_alignment(dx_type_of(writer->code, node->b)), 3);
        break;
    case DX_JUMP:
        bits_put(bits, SHORT_JUMP, BITS_ID_WIDTH);
        put_block_number(writer, node->b);
        break;
    case DX_BRANCH:
        bits_put(bits, SHORT_BRANCH, BITS_ID_WIDTH);
        put_block_number(writer, node->b);
        put_block_number(writer, node->c);
        put_near_distance(writer, node, node->a);
        break;
    case DX_CALL: write_call(writer, node); break;
    case DX_PHI: write_phi(writer, node); break;
    default: write_plain_instruction(writer, value);
    }
}

static void define_attachment(BitWriter *bits, uint32_t width, uint32_t kind, uint32_t tuple) {
    const BitsField fields[] = {{BITS_LITERAL, RECORD_ATTACHMENT},
                                {BITS_FIXED, width},
                                {BITS_LITERAL, kind},
                                {BITS_LITERAL, tuple ? tuple - 1 : 0},
                                {BITS_END, 0}};
    bits_define_abbreviation(bits, fields);
}

static void write_attachments(LlvmWriter *writer) {
    enum { SHORT_PRECISE = BITS_FIRST_ABBREVIATION, SHORT_ROLLED };
    const DxCode *code = writer->code;
    BitWriter *bits = &writer->bits;
    uint32_t width = bit_length(code->order.count);
    size_t block = bits_start_block(bits, LLVM_ATTACHMENTS_BLOCK, false);
    define_attachment(bits, width, LLVM_PRECISE_KIND, writer->precise);
    if (writer->rolled_loop) define_attachment(bits, width, LLVM_LOOP_KIND, writer->rolled_loop);
    for (uint32_t i = 0; i < code->order.count; i++) {
        uint8_t flags = dx_node(code, code->order.items[i])->flags;
        if (!(flags & (DX_PRECISE | DX_ROLLED))) continue;
        bits_reserve(bits, 1);
        bits_put(bits, flags & DX_PRECISE ? SHORT_PRECISE : SHORT_ROLLED, BITS_ID_WIDTH);
        bits_put(bits, i, width);
    }
    bits_end_block(bits, block);
}

void llvm_write_function(LlvmWriter *writer) {
    const DxCode *code = writer->code;
    size_t block = bits_start_block(&writer->bits, LLVM_FUNCTION_BLOCK, false);
    choose_field_widths(writer);
    define_abbreviations(writer);
    bits_record(&writer->bits, RECORD_BLOCK_COUNT, &code->block_count, 1);
    for (uint32_t i = 0; i < code->order.count; i++)
        write_instruction(writer, code->order.items[i]);
    if (writer->precise || writer->rolled_loop) write_attachments(writer);
    bits_end_block(&writer->bits, block);
}
