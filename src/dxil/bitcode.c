// The LLVM module around the entry point: its types, globals, constants and symbols.
//
// Values are numbered in the order in which they are written: variables, functions, constants and
// then instructions. All constants belong to the module.
#include "dxil/bitcode.h"

enum {
    MODULE_VERSION = 1,
    MODULE_TRIPLE,
    MODULE_DATA_LAYOUT,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION
};
enum {
    TYPES_COUNT = 1,
    TYPES_VOID,
    TYPES_FLOAT,
    TYPES_DOUBLE,
    TYPES_INTEGER = 7,
    TYPES_POINTER,
    TYPES_HALF = 10,
    TYPES_ARRAY,
    TYPES_VECTOR,
    TYPES_METADATA = 16,
    TYPES_STRUCT = 18,
    TYPES_NAME,
    TYPES_NAMED_STRUCT,
    TYPES_FUNCTION
};
enum {
    CONSTANTS_TYPE = 1,
    CONSTANTS_ZERO,
    CONSTANTS_UNDEFINED,
    CONSTANTS_INTEGER,
    CONSTANTS_FLOAT = 6,
    CONSTANTS_AGGREGATE,
    CONSTANTS_DATA = 22
};

// The live declarations, by what they are.
typedef struct {
    Words variables, functions, constants;
    DxType entry_type;
} LlvmDeclarations;

void llvm_define_text(BitWriter *bits) {
    static const BitsField text[] = {
        {BITS_FIXED, 5}, {BITS_ARRAY, 0}, {BITS_FIXED, 8}, {BITS_END, 0}};
    bits_define_abbreviation(bits, text);
}

void llvm_write_text(BitWriter *bits, uint32_t code, Text text) {
    bits_reserve(bits, 0);
    bits_put(bits, BITS_FIRST_ABBREVIATION | code << BITS_ID_WIDTH, BITS_ID_WIDTH + 5);
    bits_put_text(bits, text);
}

// ---- Numbering ---------------------------------------------------------------------------------

static void use_type(DxCode *code, DxType type) {
    code->types.items[type].number = 1;
}

static DxType intrinsic_type(DxCode *code, const DxNode *function) {
    const DxFamilyInfo *family = &dx_families[function->code];
    DxType types[24] = {function->type, DX_I32};
    for (uint32_t i = 1; i <= family->argument_count; i++)
        types[i + 1] = dx_signature_type(code, family->signature[i], function->a);
    return dx_function_type(code, types, family->argument_count + 2);
}

// Constants go by type, which is written once for each run of them, and parts before wholes.
static void sort_declarations(LlvmWriter *writer, LlvmDeclarations *sorted) {
    DxCode *code = writer->code;
    uint32_t type_count = code->types.count;
    uint32_t *starts = NEW(code->context, uint32_t, type_count + 1);
    for (uint32_t i = 0; i < code->declarations.count; i++) {
        DxValue value = code->declarations.items[i];
        const DxNode *node = dx_node(code, value);
        use_type(code, node->type);
        if (node->kind == DX_GLOBAL)
            ARRAY_PUSH(code->context, sorted->variables, value);
        else if (node->kind == DX_FUNCTION)
            ARRAY_PUSH(code->context, sorted->functions, value);
        else
            starts[node->type + 1]++;
    }
    for (DxType type = 0; type < type_count; type++)
        starts[type + 1] += starts[type];
    ARRAY_RESERVE(code->context, sorted->constants, starts[type_count]);
    sorted->constants.count = starts[type_count];
    for (uint32_t i = 0; i < code->declarations.count; i++) {
        const DxNode *node = dx_node(code, code->declarations.items[i]);
        if (node->kind < DX_FUNCTION) // a constant
            sorted->constants.items[starts[node->type]++] = code->declarations.items[i];
    }
}

// An instruction with no result still counts its distances from the next number.
static void number_values(LlvmWriter *writer, const Words *values) {
    for (uint32_t i = 0; i < values->count; i++) {
        DxNode *node = dx_node(writer->code, values->items[i]);
        node->number = writer->value_count;
        writer->value_count += node->type != DX_VOID || node->kind == DX_FUNCTION;
        use_type(writer->code, node->type);
    }
}

static void number_types(LlvmWriter *writer, const LlvmDeclarations *declarations) {
    DxCode *code = writer->code;
    for (uint32_t i = 0; i < declarations->functions.count; i++) {
        const DxNode *function = dx_node(code, declarations->functions.items[i]);
        if (declarations->functions.items[i] == writer->entry) continue;
        DxType type = intrinsic_type(code, function);
        writer->signatures[function->code][function->a] = type;
        use_type(code, dx_pointer_type(code, type, DX_PRIVATE_SPACE));
    }
    for (DxType type = code->types.count; type-- > DX_BASIC_TYPE_COUNT;) {
        const DxTypeInfo *info = &code->types.items[type];
        if (!info->number) continue;
        use_type(code, info->element);
        for (uint32_t i = 0; info->members && i < info->count; i++)
            use_type(code, info->members[i]);
    }
    for (DxType type = 0; type < code->types.count; type++) {
        if (code->types.items[type].number) code->types.items[type].number = ++writer->type_count;
    }
}

// ---- Blocks ------------------------------------------------------------------------------------

// One set for each result of llvm_attributes.
static void write_attributes(BitWriter *bits) {
    enum { SET = 2, GROUP = 3, NO_DUPLICATE = 12, NO_UNWIND = 18, READ_NONE = 20, READ_ONLY = 21 };
    static const uint32_t beside_no_unwind[] = {READ_NONE, READ_ONLY, 0, NO_DUPLICATE};
    size_t block = bits_start_block(bits, LLVM_ATTRIBUTE_GROUPS_BLOCK, false);
    for (uint32_t i = 0; i < COUNT_OF(beside_no_unwind); i++) {
        const uint32_t group[] = {i + 1, UINT32_MAX, 0, NO_UNWIND, 0, beside_no_unwind[i]};
        bits_record(bits, GROUP, group, beside_no_unwind[i] ? 6 : 4);
    }
    bits_end_block(bits, block);
    block = bits_start_block(bits, LLVM_ATTRIBUTES_BLOCK, false);
    for (uint32_t group = 1; group <= COUNT_OF(beside_no_unwind); group++)
        bits_record(bits, SET, &group, 1);
    bits_end_block(bits, block);
}

static void write_type(LlvmWriter *writer, DxType type) {
    static const uint8_t basic_codes[DX_BASIC_TYPE_COUNT] = {[DX_VOID] = TYPES_VOID,
                                                             [DX_F16] = TYPES_HALF,
                                                             [DX_F32] = TYPES_FLOAT,
                                                             [DX_F64] = TYPES_DOUBLE};
    BitWriter *bits = &writer->bits;
    const DxTypeInfo *info = &writer->code->types.items[type];
    if (info->kind == DX_BASIC && basic_codes[type]) {
        bits_record(bits, basic_codes[type], NULL, 0);
    } else if (info->kind == DX_BASIC) {
        bits_record(bits, TYPES_INTEGER, (uint32_t[]){dx_type_bits(type)}, 1);
    } else if (info->kind == DX_POINTER) {
        bits_record(bits, TYPES_POINTER,
                    (uint32_t[]){llvm_type_number(writer, info->element), info->count}, 2);
    } else if (!info->members) {
        uint32_t operands[] = {info->count, llvm_type_number(writer, info->element)};
        bits_record(bits, info->kind == DX_ARRAY ? TYPES_ARRAY : TYPES_VECTOR, operands,
                    COUNT_OF(operands));
    } else {
        uint32_t code = info->kind == DX_STRUCT ? TYPES_STRUCT : TYPES_FUNCTION;
        if (info->name.length) {
            llvm_write_text(bits, TYPES_NAME, info->name);
            code = TYPES_NAMED_STRUCT;
        }
        bits_start_record(bits, code, info->count + 1);
        bits_put_operand(bits, 0); // neither packed nor variadic
        for (uint32_t i = 0; i < info->count; i++)
            bits_put_operand(bits, llvm_type_number(writer, info->members[i]));
    }
}

static void write_types(LlvmWriter *writer) {
    size_t block = bits_start_block(&writer->bits, LLVM_TYPES_BLOCK, false);
    llvm_define_text(&writer->bits);
    bits_record(&writer->bits, TYPES_COUNT, (uint32_t[]){writer->type_count + 1}, 1);
    for (DxType type = 0; type < writer->code->types.count; type++) {
        if (writer->code->types.items[type].number) write_type(writer, type);
    }
    bits_record(&writer->bits, TYPES_METADATA, NULL, 0);
    bits_end_block(&writer->bits, block);
}

static void write_target(LlvmWriter *writer) {
    bool is_native = dx_has_feature(writer->module, DX_FEATURE_NATIVE_16_BITS);
    llvm_define_text(&writer->bits);
    llvm_write_text(&writer->bits, MODULE_TRIPLE, TEXT_LITERAL("dxil-ms-dx"));
    llvm_write_text(
        &writer->bits, MODULE_DATA_LAYOUT,
        is_native
            ? TEXT_LITERAL(
                  "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64")
            : TEXT_LITERAL("e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:"
                           "16:32:64"));
}

static void write_globals(LlvmWriter *writer, const LlvmDeclarations *declarations) {
    enum { HAS_TYPE = 2, EXTERNAL = 0, INTERNAL = 3 };
    const DxCode *code = writer->code;
    for (uint32_t i = 0; i < declarations->variables.count; i++) {
        const DxNode *variable = dx_node(code, declarations->variables.items[i]);
        const DxTypeInfo *pointer = &code->types.items[variable->type];
        const uint32_t operands[] = {
            llvm_type_number(writer, pointer->element),
            pointer->count << 2 | HAS_TYPE | ((variable->flags & DX_READ_ONLY) != 0),
            variable->a ? dx_node(code, variable->a)->number + 1 : 0,
            variable->a ? INTERNAL : EXTERNAL,
            llvm_alignment(code->types.items[pointer->element].element),
            0, // no section
        };
        bits_record(&writer->bits, MODULE_VARIABLE, operands, COUNT_OF(operands));
    }
    for (uint32_t i = 0; i < declarations->functions.count; i++) {
        const DxNode *function = dx_node(code, declarations->functions.items[i]);
        // The type, calling convention, whether it has no body, linkage, attributes, and defaults.
        uint32_t operands[15] = {llvm_type_number(writer, declarations->entry_type)};
        if (declarations->functions.items[i] != writer->entry) {
            operands[0] = llvm_type_number(writer, writer->signatures[function->code][function->a]);
            operands[2] = true;
            operands[4] = llvm_attributes(dx_families[function->code].behaviour);
        }
        bits_record(&writer->bits, MODULE_FUNCTION, operands, COUNT_OF(operands));
    }
}

static void write_constant(LlvmWriter *writer, DxValue value) {
    const DxCode *code = writer->code;
    const DxNode *node = dx_node(code, value);
    BitWriter *bits = &writer->bits;
    uint64_t number = dx_constant_bits(code, value);
    if (node->kind == DX_UNDEFINED) {
        bits_record(bits, CONSTANTS_UNDEFINED, NULL, 0);
    } else if (node->kind == DX_AGGREGATE) {
        bits_start_record(bits, CONSTANTS_AGGREGATE, node->b);
        for (uint32_t i = 0; i < node->b; i++)
            bits_put_operand(bits, dx_node(code, dx_list(code, node)[i])->number);
    } else if (node->kind == DX_DATA) {
        bits_start_record(bits, CONSTANTS_DATA, node->b / 2);
        for (uint32_t i = 0; i < node->b; i += 2)
            bits_put_operand(bits,
                             (uint64_t)dx_list(code, node)[i + 1] << 32 | dx_list(code, node)[i]);
    } else if (number == 0) {
        bits_record(bits, CONSTANTS_ZERO, NULL, 0);
    } else if (dx_type_is_float(node->type)) {
        bits_reserve(bits, 1);
        bits_put(bits, BITS_FIRST_ABBREVIATION, BITS_ID_WIDTH);
        bits_put_variable(bits, number, 12);
    } else {
        uint64_t sign = (uint64_t)1 << (dx_type_bits(node->type) - 1);
        bits_reserve(bits, 1);
        bits_put(bits, BITS_FIRST_ABBREVIATION + 1, BITS_ID_WIDTH);
        bits_put_variable(bits, bits_of_signed((int64_t)((number ^ sign) - sign)), 8);
    }
}

static void write_constants(LlvmWriter *writer, const Words *constants) {
    // A fixed field of 32 bits would suit floats better, but vkd3d reads it as 0.
    static const BitsField real[] = {
        {BITS_LITERAL, CONSTANTS_FLOAT}, {BITS_VARIABLE, 12}, {BITS_END, 0}};
    static const BitsField integer[] = {
        {BITS_LITERAL, CONSTANTS_INTEGER}, {BITS_VARIABLE, 8}, {BITS_END, 0}};
    size_t block = bits_start_block(&writer->bits, LLVM_CONSTANTS_BLOCK, false);
    bits_define_abbreviation(&writer->bits, real);
    bits_define_abbreviation(&writer->bits, integer);
    DxType type = DX_VOID;
    for (uint32_t i = 0; i < constants->count; i++) {
        if (dx_type_of(writer->code, constants->items[i]) != type) {
            type = dx_type_of(writer->code, constants->items[i]);
            bits_record(&writer->bits, CONSTANTS_TYPE, (uint32_t[]){llvm_type_number(writer, type)},
                        1);
        }
        write_constant(writer, constants->items[i]);
    }
    bits_end_block(&writer->bits, block);
}

static void name_symbol(const LlvmWriter *writer, DxValue value, Buffer *name) {
    const DxNode *node = dx_node(writer->code, value);
    if (value == writer->entry) {
        buffer_add_string(name, writer->module->entry_name);
    } else if (node->kind == DX_FUNCTION) {
        buffer_add_string(name, "dx.op.");
        buffer_add_string(name, dx_families[node->code].name);
        buffer_add_string(name, dx_type_suffix(node->a));
    } else if (node->flags & DX_BREAK_FLAG) {
        buffer_add_string(name, "dx.break.cond");
    } else {
        buffer_add_string(name, "array.");
        buffer_add_decimal(name, node->number);
    }
}

static void write_symbols(LlvmWriter *writer) {
    enum { SYMBOL = 1 };
    static const BitsField symbol[] = {{BITS_LITERAL, SYMBOL},
                                       {BITS_VARIABLE, 6},
                                       {BITS_ARRAY, 0},
                                       {BITS_FIXED, 8},
                                       {BITS_END, 0}};
    const DxCode *code = writer->code;
    Buffer name = {.context = code->context};
    size_t block = bits_start_block(&writer->bits, LLVM_SYMBOLS_BLOCK, false);
    bits_define_abbreviation(&writer->bits, symbol);
    for (uint32_t i = 0; i < code->declarations.count; i++) {
        const DxNode *node = dx_node(code, code->declarations.items[i]);
        if (node->kind < DX_FUNCTION) continue;
        name.size = 0;
        name_symbol(writer, code->declarations.items[i], &name);
        bits_reserve(&writer->bits, 1);
        bits_put(&writer->bits, BITS_FIRST_ABBREVIATION, BITS_ID_WIDTH);
        bits_put_operand(&writer->bits, node->number);
        bits_put_text(&writer->bits, (Text){name.data, (uint32_t)name.size});
    }
    bits_end_block(&writer->bits, block);
}

void dx_write_bitcode(DxModule *module, Buffer *out) {
    DxCode *code = &module->code;
    LlvmWriter writer = {.module = module, .code = code};
    LlvmDeclarations declarations = {.entry_type = dx_function_type(code, (DxType[]){DX_VOID}, 1)};
    DxType entry_pointer = dx_pointer_type(code, declarations.entry_type, DX_PRIVATE_SPACE);
    writer.entry = dx_append(code, (DxNode){.kind = DX_FUNCTION, .type = entry_pointer});
    llvm_describe_module(&writer);
    sort_declarations(&writer, &declarations);
    number_values(&writer, &declarations.variables);
    number_values(&writer, &declarations.functions);
    number_values(&writer, &declarations.constants);
    number_values(&writer, &code->order);
    number_types(&writer, &declarations);

    buffer_add(out, "BC\xC0\xDE", 4);
    writer.bits = bits_begin(out);
    size_t block = bits_start_block(&writer.bits, LLVM_MODULE_BLOCK, true);
    bits_record(&writer.bits, MODULE_VERSION, (uint32_t[]){1}, 1);
    write_attributes(&writer.bits);
    write_types(&writer);
    write_target(&writer);
    write_globals(&writer, &declarations);
    write_constants(&writer, &declarations.constants);
    llvm_write_metadata(&writer);
    write_symbols(&writer);
    llvm_write_function(&writer);
    bits_end_block(&writer.bits, block);
    bits_finish(&writer.bits);
}
