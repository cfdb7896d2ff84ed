// Redeclares a buffer as an array of words, and reaches its contents by byte offsets.
#include "ir/build.h"
#include "lower/layout.h"

// What a pointer into such a buffer becomes.
typedef struct {
    Value words;   // a pointer to the array; 0 for every other value
    Value dynamic; // the offset is this u32 and `fixed`
    uint32_t fixed;
    uint32_t align; // a power of two that divides `dynamic`, up to 16
} WordPlace;

typedef struct {
    Builder ir;
    Copier copier;
    const bool *chosen;
    Type *old_types;   // by global
    WordPlace *places; // by instruction of the source
} WordsPass;

static Type words_pointer_type(Pool *pool, Type old_pointer) {
    TypeInfo pointer = *type_info(pool, old_pointer);
    const TypeInfo *contents = type_info(pool, pointer.element);
    uint32_t unit = pointer.space == SPACE_UNIFORM ? 16 : 4;
    uint32_t count = (uint32_t)(align_up(contents->size, unit) / unit);
    if (contents->holds & HOLDS_RUNTIME_SIZE) count = 0;
    Type words = type_array(pool, unit == 16 ? TYPE_VEC4U : TYPE_U32, count);
    return type_pointer(pool, pointer.space, words, pointer.access);
}

// ---- Addresses ---------------------------------------------------------------------------------

static Value words_with(Builder *ir, Op op, Value value, uint32_t number) {
    return ir_binary(ir, op, value, ir_u32(ir, number));
}

static Value words_offset(Builder *ir, WordPlace place) {
    return words_with(ir, OP_ADD, place.dynamic, place.fixed);
}

static WordPlace words_advance(Builder *ir, WordPlace place, Value index, uint32_t stride) {
    Value bytes = words_with(ir, OP_MULTIPLY, ir_convert(ir, SCALAR_U32, index), stride);
    if (value_is_constant(bytes)) {
        place.fixed += (uint32_t)constant_bits(ir->pool, bytes);
        return place;
    }
    place.dynamic = ir_binary(ir, OP_ADD, place.dynamic, bytes);
    place.align = min_u32(place.align, stride & (~stride + 1));
    return place;
}

// The index of the unit of 2^`shift` bytes in which a place lies.
static Value words_index(Builder *ir, WordPlace place, uint32_t shift) {
    if (place.align >> shift == 0)
        return words_with(ir, OP_SHIFT_RIGHT, words_offset(ir, place), shift);
    Value units = words_with(ir, OP_SHIFT_RIGHT, place.dynamic, shift);
    return words_with(ir, OP_ADD, units, place.fixed >> shift);
}

// Which part of 2^`shift` bytes a place is, within its unit of `unit` bytes.
static Value words_part(Builder *ir, WordPlace place, uint32_t shift, uint32_t unit) {
    if (place.align >= unit) return ir_u32(ir, place.fixed % unit >> shift);
    return words_with(ir, OP_AND, words_index(ir, place, shift), (unit >> shift) - 1);
}

static bool words_are_vectors(const Builder *ir, WordPlace place) {
    return type_info(ir->pool, ir_type(ir, place.words))->space == SPACE_UNIFORM;
}

static Value words_pointer(Builder *ir, WordPlace place) {
    if (!words_are_vectors(ir, place))
        return ir_element(ir, place.words, words_index(ir, place, 2));
    Value vector = ir_element(ir, place.words, words_index(ir, place, 4));
    return ir_element(ir, vector, words_part(ir, place, 2, 16));
}

// The bytes from a place to the end of what is bound.
static Value words_remaining(Builder *ir, WordPlace place) {
    Inst length = {.op = OP_ARRAY_LENGTH, .type = TYPE_U32, .a = place.words};
    Value size = words_with(ir, OP_MULTIPLY, ir_emit(ir, length), 4);
    return ir_binary(ir, OP_SUBTRACT, size, words_offset(ir, place));
}

// ---- Accesses ----------------------------------------------------------------------------------

static Value words_load_scalar(Builder *ir, WordPlace place, Scalar scalar) {
    Type type = type_of_scalar(scalar);
    Value words[2] = {ir_load(ir, words_pointer(ir, place))};
    if (scalar == SCALAR_BOOL) return ir_convert(ir, SCALAR_BOOL, words[0]);
    if (scalar_bits(scalar) == 32) return ir_bitcast(ir, type, words[0]);
    if (scalar_bits(scalar) == 16) {
        Value halves = ir_bitcast(ir, type_vector(scalar, 2), words[0]);
        return ir_index(ir, halves, words_part(ir, place, 1, 4));
    }
    place.fixed += 4;
    words[1] = ir_load(ir, words_pointer(ir, place));
    return ir_bitcast(ir, type, ir_construct(ir, TYPE_VEC2U, words, 2));
}

static Value words_load(Builder *ir, WordPlace place, Type type) {
    bool is_whole_vector = place.align == 16 && place.fixed % 16 == 0 && type_width(type) == 4 &&
                           scalar_bits(type_scalar(type)) == 32;
    if (is_whole_vector && words_are_vectors(ir, place)) {
        Value vector = ir_element(ir, place.words, words_index(ir, place, 4));
        return ir_bitcast(ir, type, ir_load(ir, vector));
    }
    Value components[4];
    for (uint32_t i = 0; i < type_width(type); i++) {
        components[i] = words_load_scalar(ir, place, type_scalar(type));
        place.fixed += scalar_bits(type_scalar(type)) / 8;
    }
    return ir_construct(ir, type, components, type_width(type));
}

static Value words_atomic(Builder *ir, Op op, Value pointer, Value operand) {
    return ir_append(ir, (Inst){.op = op, .type = TYPE_U32, .a = pointer, .b = operand});
}

// Atomically, since another invocation may be writing the word's other half.
static void words_store_half(Builder *ir, WordPlace place, Value value) {
    Type type = ir_type(ir, value);
    Value halves[2] = {value, constant_zero(ir->pool, type)};
    Value pair = ir_construct(ir, type_vector(type_scalar(type), 2), halves, 2);
    Value shift = words_with(ir, OP_MULTIPLY, words_part(ir, place, 1, 4), 16);
    Value bits = ir_binary(ir, OP_SHIFT_LEFT, ir_bitcast(ir, TYPE_U32, pair), shift);
    Value kept = ir_binary(ir, OP_SHIFT_RIGHT, ir_u32(ir, 0xFFFF0000), shift);
    Value word = words_pointer(ir, place);
    words_atomic(ir, OP_ATOMIC_AND, word, kept);
    words_atomic(ir, OP_ATOMIC_OR, word, bits);
}

static void words_store(Builder *ir, WordPlace place, Value value) {
    if (type_scalar(ir_type(ir, value)) == SCALAR_BOOL) value = ir_convert(ir, SCALAR_U32, value);
    Type type = ir_type(ir, value);
    uint32_t bytes = scalar_bits(type_scalar(type)) / 8;
    for (uint32_t i = 0; i < type_width(type); i++) {
        Value component = ir_extract(ir, value, i);
        if (bytes == 2) {
            words_store_half(ir, place, component);
            place.fixed += 2;
            continue;
        }
        Value words = ir_bitcast(ir, type_vector(SCALAR_U32, bytes / 4), component);
        for (uint32_t j = 0; j < bytes / 4; j++, place.fixed += 4) {
            Value word = ir_extract(ir, words, j);
            ir_store(ir, words_pointer(ir, place), word);
        }
    }
}

static Value words_compare_exchange(Builder *ir, Value word, Value expected, Value desired) {
    Inst exchange = {.op = OP_ATOMIC_COMPARE_EXCHANGE, .a = word};
    exchange.type = type_result_struct(ir->pool, RESULT_COMPARE_EXCHANGE, TYPE_U32);
    exchange.b = ir_bitcast(ir, TYPE_U32, expected);
    exchange.c = ir_bitcast(ir, TYPE_U32, desired);
    return ir_append(ir, exchange);
}

// A signed minimum or maximum, which an unsigned word lacks. Gives the old word.
static Value words_signed_extreme(Builder *ir, Op op, Value word, Value operand) {
    Value seen = ir_var(ir, TYPE_U32, ir_u32(ir, 0));
    ir_loop(ir);
    Value expected = ir_load(ir, seen);
    Value desired = ir_binary(ir, op, ir_bitcast(ir, TYPE_I32, expected), operand);
    Value outcome = words_compare_exchange(ir, word, expected, desired);
    ir_store(ir, seen, ir_extract(ir, outcome, 0));
    ir_continuing(ir);
    ir_break_if(ir, ir_extract(ir, outcome, 1));
    ir_end(ir);
    return ir_load(ir, seen);
}

static Value words_access_atomically(Builder *ir, WordPlace place, Inst inst, Type held) {
    if (type_info(ir->pool, held)->size != 4)
        context_fail(ir->shader->context, NO_SPAN,
                     "this target cannot declare the layout of a buffer that has 64-bit atomics");
    Value word = words_pointer(ir, place);
    if (inst.op == OP_ATOMIC_COMPARE_EXCHANGE) {
        Value outcome = words_compare_exchange(ir, word, inst.b, inst.c);
        Value parts[2] = {ir_bitcast(ir, ir_type(ir, inst.b), ir_extract(ir, outcome, 0))};
        parts[1] = ir_extract(ir, outcome, 1);
        return ir_construct(ir, inst.type, parts, 2);
    }
    Type result = inst.type;
    if (result == TYPE_I32 && (inst.op == OP_ATOMIC_MIN || inst.op == OP_ATOMIC_MAX)) {
        Op op = inst.op == OP_ATOMIC_MIN ? OP_MIN : OP_MAX;
        return ir_bitcast(ir, result, words_signed_extreme(ir, op, word, inst.b));
    }
    inst.a = word;
    if (inst.op != OP_ATOMIC_LOAD) inst.b = ir_bitcast(ir, TYPE_U32, inst.b);
    if (result == TYPE_VOID) return ir_append(ir, inst);
    inst.type = TYPE_U32;
    return ir_bitcast(ir, result, ir_append(ir, inst));
}

// ---- The walk ----------------------------------------------------------------------------------

static WordPlace words_start(Builder *ir, Value words) {
    return (WordPlace){.words = words, .dynamic = ir_u32(ir, 0), .align = 16};
}

// Gives false if the instruction does not reach into a chosen buffer.
static bool words_rewrite(WordsPass *pass, Value old) {
    Builder *ir = &pass->ir;
    const Function *source = pass->copier.source;
    Inst inst = source->insts.items[old];
    Value pointer = inst.a;
    Operands operands = op_operands(inst.op);
    if (operands == OPERANDS_NONE || operands == OPERANDS_LIST) return false;
    bool is_root = value_is_global(pointer) && pass->chosen[value_index(pointer)];
    if (!is_root && !(value_is_inst(pointer) && pass->places[pointer].words)) return false;

    inst = copier_map(&pass->copier, old);
    WordPlace *made = &pass->places[old];
    if (inst.op == OP_INDEX) { // one of an array of buffers
        inst.type = type_element(ir->pool, ir_type(ir, pointer));
        *made = words_start(ir, ir_append(ir, inst));
        return true;
    }
    Type type = is_root ? pass->old_types[value_index(pointer)] : source->insts.items[pointer].type;
    WordPlace place = is_root ? words_start(ir, pointer) : pass->places[pointer];
    Type held = type_element(ir->pool, type);
    TypeInfo contents = *type_info(ir->pool, held);
    Value *result = &pass->copier.map[old];
    switch (inst.op) {
    case OP_LET: *made = place; break;
    case OP_MEMBER:
        *made = place;
        made->fixed += contents.members[inst.b].offset;
        break;
    case OP_ELEMENT: *made = words_advance(ir, place, inst.b, contents.stride); break;
    case OP_BUFFER_VIEW:
    case OP_BUFFER_ARRAY_VIEW: *made = words_advance(ir, place, inst.b, 1); break;
    case OP_BUFFER_LENGTH: *result = words_remaining(ir, place); break;
    case OP_ARRAY_LENGTH:
        *result = words_with(ir, OP_DIVIDE, words_remaining(ir, place), contents.stride);
        break;
    case OP_LOAD: *result = words_load(ir, place, inst.type); break;
    case OP_STORE: words_store(ir, place, inst.b); break;
    default: *result = words_access_atomically(ir, place, inst, held);
    }
    return true;
}

void lower_to_words(Shader *shader, const bool *chosen) {
    Pool *pool = &shader->pool;
    WordsPass pass = {.chosen = chosen};
    pass.old_types = NEW(shader->context, Type, shader->globals.count);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        if (!chosen[i]) continue;
        Global *global = &shader->globals.items[i];
        TypeInfo old = *type_info(pool, global->type);
        pass.old_types[i] = global->type;
        global->type = words_pointer_type(pool, global_pointer_type(pool, global));
        if (old.kind == KIND_ARRAY) global->type = type_array(pool, global->type, old.count);
    }
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        const Function *source = function_take_body(shader, function);
        pass.ir = ir_begin(shader, function);
        pass.copier = copier_begin(&pass.ir, source);
        pass.places = NEW(shader->context, WordPlace, source->insts.count);
        for (Value old = 1; old < source->insts.count; old++) {
            if (!words_rewrite(&pass, old)) copier_copy(&pass.copier, old);
        }
    }
}
