// The entry point's instructions as bitcode. An operand is the distance back to its value.
#include "dxil/bitcode.h"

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
    SEQUENTIALLY_CONSISTENT = 6,
    ACROSS_THREADS = 1,
};

typedef enum {
    SHORT_BINARY = BITS_FIRST_ABBREVIATION,
    SHORT_FAST_BINARY,
    SHORT_COMPARE,
    SHORT_FAST_COMPARE,
    SHORT_CAST,
    SHORT_SELECT,
    SHORT_EXTRACT,
    SHORT_ADDRESS,
    SHORT_LOAD,
    SHORT_STORE,
    SHORT_CALL,
    SHORT_PHI,
    SHORT_END
} InstructionAbbreviation;

void llvm_define_instruction_abbreviations(BitWriter *bits) {
#define IS(number)                                                                                 \
    { BITS_LITERAL, number }
#define FIXED(width)                                                                               \
    { BITS_FIXED, width }
#define NUMBER                                                                                     \
    { BITS_VARIABLE, 6 }
    // clang-format off
    static const BitsField abbreviations[SHORT_END][7] = {
        [SHORT_BINARY] = {IS(RECORD_BINARY), NUMBER, NUMBER, FIXED(4)},
        [SHORT_FAST_BINARY] = {IS(RECORD_BINARY), NUMBER, NUMBER, FIXED(4), IS(ALL_FAST_MATH_FLAGS)},
        [SHORT_COMPARE] = {IS(RECORD_COMPARE), NUMBER, NUMBER, FIXED(6)},
        [SHORT_FAST_COMPARE] = {IS(RECORD_COMPARE), NUMBER, NUMBER, FIXED(6), IS(ALL_FAST_MATH_FLAGS)},
        [SHORT_CAST] = {IS(RECORD_CAST), NUMBER, NUMBER, FIXED(4)},
        [SHORT_SELECT] = {IS(RECORD_SELECT), NUMBER, NUMBER, NUMBER},
        [SHORT_EXTRACT] = {IS(RECORD_EXTRACT), NUMBER, FIXED(3)},
        [SHORT_ADDRESS] = {IS(RECORD_ADDRESS), IS(1), NUMBER, NUMBER, NUMBER, NUMBER},
        [SHORT_LOAD] = {IS(RECORD_LOAD), NUMBER, NUMBER, FIXED(3), IS(0)},
        [SHORT_STORE] = {IS(RECORD_STORE), NUMBER, NUMBER, FIXED(3), IS(0)},
        [SHORT_CALL] = {IS(RECORD_CALL), FIXED(3), IS(CALL_HAS_TYPE), NUMBER, {BITS_ARRAY, 0}, {BITS_VARIABLE, 8}},
        [SHORT_PHI] = {IS(RECORD_PHI), {BITS_ARRAY, 0}, NUMBER},
    };
    // clang-format on
#undef NUMBER
#undef FIXED
#undef IS
    for (uint32_t id = BITS_FIRST_ABBREVIATION; id < SHORT_END; id++)
        bits_define_abbreviation(bits, abbreviations[id]);
}

static inline uint32_t distance_to(const LlvmWriter *writer, const DxNode *user, DxValue operand) {
    return user->number - dx_node(writer->code, operand)->number;
}

static inline void put_distance(LlvmWriter *writer, const DxNode *user, DxValue operand) {
    bits_put_operand(&writer->bits, distance_to(writer, user, operand));
}

static uint32_t block_number(const DxCode *code, uint32_t block) {
    while (code->blocks.items[block].merged_into)
        block = code->blocks.items[block].merged_into;
    return code->blocks.items[block].number;
}

static uint32_t pointee_number(const LlvmWriter *writer, DxValue pointer) {
    return llvm_type_number(writer,
                            writer->code->types.items[dx_type_of(writer->code, pointer)].element);
}

static void write_call(LlvmWriter *writer, const DxNode *call) {
    BitWriter *bits = &writer->bits;
    const DxNode *function = dx_node(writer->code, call->c);
    const uint32_t *arguments = dx_list(writer->code, call);
    bits_put(bits, SHORT_CALL, BITS_ID_WIDTH + 3); // with no attributes but the function's own
    bits_put_operand(bits,
                     llvm_type_number(writer, writer->signatures[function->code][function->a]));
    bits_put_operand(bits, call->b + 1);
    bits_put_variable(bits, distance_to(writer, call, call->c), 8);
    for (uint32_t i = 0; i < call->b; i++)
        bits_put_variable(bits, distance_to(writer, call, arguments[i]), 8);
}

static void write_phi(LlvmWriter *writer, const DxNode *phi) {
    const DxCode *code = writer->code;
    BitWriter *bits = &writer->bits;
    const uint32_t *predecessors = code->lists.items + code->blocks.items[phi->block].predecessors;
    bits_reserve(bits, 2 * phi->b);
    bits_put(bits, SHORT_PHI, BITS_ID_WIDTH);
    bits_put_operand(bits, 2 * phi->b + 1);
    bits_put_operand(bits, llvm_type_number(writer, phi->type));
    for (uint32_t i = 0; i < phi->b; i++) {
        bits_put_operand(bits,
                         bits_of_signed((int32_t)distance_to(writer, phi, dx_list(code, phi)[i])));
        bits_put_operand(bits, block_number(code, predecessors[i]));
    }
}

static void write_switch(LlvmWriter *writer, const DxNode *node) {
    const DxCode *code = writer->code;
    bits_start_record(&writer->bits, RECORD_SWITCH, node->b + 2);
    bits_put_operand(&writer->bits, llvm_type_number(writer, dx_type_of(code, node->c)));
    put_distance(writer, node, node->c);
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
    case DX_JUMP:
        bits_record(bits, RECORD_BRANCH, (uint32_t[]){block_number(code, node->b)}, 1);
        break;
    case DX_BRANCH: {
        uint32_t operands[] = {block_number(code, node->b), block_number(code, node->c),
                               distance_to(writer, node, node->a)};
        bits_record(bits, RECORD_BRANCH, operands, COUNT_OF(operands));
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
        bits_put(bits, (compares ? SHORT_COMPARE : SHORT_BINARY) + is_fast, BITS_ID_WIDTH);
        put_distance(writer, node, node->a);
        put_distance(writer, node, node->b);
        bits_put(bits, node->code, compares ? 6 : 4);
        break;
    }
    case DX_CAST:
        bits_put(bits, SHORT_CAST, BITS_ID_WIDTH);
        put_distance(writer, node, node->a);
        bits_put_operand(bits, llvm_type_number(writer, node->type));
        bits_put(bits, node->code, 4);
        break;
    case DX_SELECT:
        bits_put(bits, SHORT_SELECT, BITS_ID_WIDTH);
        put_distance(writer, node, node->b);
        put_distance(writer, node, node->a);
        put_distance(writer, node, node->c);
        break;
    case DX_EXTRACT:
        bits_put(bits, SHORT_EXTRACT, BITS_ID_WIDTH);
        put_distance(writer, node, node->a);
        bits_put(bits, node->code, 3);
        break;
    case DX_ADDRESS:
        bits_put(bits, SHORT_ADDRESS, BITS_ID_WIDTH);
        bits_put_operand(bits, pointee_number(writer, node->a));
        put_distance(writer, node, node->a);
        put_distance(writer, node, node->b);
        put_distance(writer, node, node->c);
        break;
    case DX_LOAD:
        bits_put(bits, SHORT_LOAD, BITS_ID_WIDTH);
        put_distance(writer, node, node->a);
        bits_put_operand(bits, llvm_type_number(writer, node->type));
        bits_put(bits, llvm_alignment(node->type), 3);
        break;
    case DX_STORE:
        bits_put(bits, SHORT_STORE, BITS_ID_WIDTH);
        put_distance(writer, node, node->a);
        put_distance(writer, node, node->b);
        bits_put(bits, llvm_alignment(dx_type_of(writer->code, node->b)), 3);
        break;
    case DX_CALL: write_call(writer, node); break;
    case DX_PHI: write_phi(writer, node); break;
    default: write_plain_instruction(writer, value);
    }
}

static void write_attachments(LlvmWriter *writer) {
    const DxCode *code = writer->code;
    BitWriter *bits = &writer->bits;
    size_t block = bits_start_block(bits, LLVM_ATTACHMENTS_BLOCK, false);
    const BitsField precise[] = {{BITS_LITERAL, RECORD_ATTACHMENT},
                                 {BITS_VARIABLE, 6},
                                 {BITS_LITERAL, LLVM_PRECISE_KIND},
                                 {BITS_LITERAL, writer->precise ? writer->precise - 1 : 0},
                                 {BITS_END, 0}};
    bits_define_abbreviation(bits, precise);
    for (uint32_t i = 0; i < code->order.count; i++) {
        uint8_t flags = dx_node(code, code->order.items[i])->flags;
        if (flags & DX_PRECISE) {
            bits_reserve(bits, 1);
            bits_put(bits, BITS_FIRST_ABBREVIATION, BITS_ID_WIDTH);
            bits_put_operand(bits, i);
        } else if (flags & DX_ROLLED) {
            bits_record(bits, RECORD_ATTACHMENT,
                        (uint32_t[]){i, LLVM_LOOP_KIND, writer->next_rolled_loop++ - 1}, 3);
        }
    }
    bits_end_block(bits, block);
}

void llvm_write_function(LlvmWriter *writer) {
    const DxCode *code = writer->code;
    size_t block = bits_start_block(&writer->bits, LLVM_FUNCTION_BLOCK, false);
    bits_record(&writer->bits, RECORD_BLOCK_COUNT, &code->block_count, 1);
    for (uint32_t i = 0; i < code->order.count; i++)
        write_instruction(writer, code->order.items[i]);
    if (writer->precise || writer->next_rolled_loop) write_attachments(writer);
    bits_end_block(&writer->bits, block);
}
