// WGSL from SPIR-V, which can say more. What has another spelling in WGSL is rewritten, and the
// rest is refused. WGSL also has rules that only its checker knows, such as uniformity, so the
// caller reads the text back before giving it out.
#include "ir/build.h"
#include "lower/layout.h"
#include "wgsl/write.h"

typedef struct {
    Shader *shader;
    Pool *pool;
    uint8_t *layouts;      // by type from FIXED_TYPE_COUNT: ForeignLayout
    Value immediate_words; // the immediates, if they have become a struct of words
    // The private variables that hold builtins which are the same across a workgroup.
    Value uniform_inputs[2];
    uint32_t uniform_input_count;
} Foreign;

// ---- Resources ---------------------------------------------------------------------------------

typedef enum { FOREIGN_LAYOUT_UNKNOWN, FOREIGN_LAYOUT_FITS, FOREIGN_LAYOUT_DIFFERS } ForeignLayout;

// Whether `@size`, and a member in front for padding, can give a type its offsets and strides.
static bool foreign_layout_fits(const Foreign *foreign, Type type) {
    if (type < FIXED_TYPE_COUNT) return true;
    uint8_t *known = &foreign->layouts[type - FIXED_TYPE_COUNT];
    if (*known) return *known == FOREIGN_LAYOUT_FITS;
    const TypeInfo *info = type_info(foreign->pool, type);
    bool fits = true;
    if (info->kind == KIND_ARRAY) {
        const TypeInfo *element = type_info(foreign->pool, info->element);
        fits = info->stride == align_up(element->size, element->align) &&
               foreign_layout_fits(foreign, info->element);
    }
    for (uint32_t i = 0; info->members && i < info->count; i++) {
        const Member *member = &info->members[i];
        const TypeInfo *own = type_info(foreign->pool, member->type);
        fits &= member->align >= own->align && member->size >= own->size &&
                member->offset % 4 == 0 && foreign_layout_fits(foreign, member->type);
    }
    *known = fits ? FOREIGN_LAYOUT_FITS : FOREIGN_LAYOUT_DIFFERS;
    return fits;
}

// What WGSL lacks of a resource, or NULL.
static const char *foreign_resource_feature(const Pool *pool, const Global *global) {
    const TypeInfo *info = type_info(pool, global->type);
    if (info->kind == KIND_ARRAY) return "arrays of descriptors";
    if (info->kind != KIND_TEXTURE) return NULL;
    TextureInfo texture = info->texture;
    if (texture.dimension == DIMENSION_BUFFER) return "texel buffers";
    if (texture.texture_class == TEXTURE_STORAGE && !texture.format)
        return "storage textures without a format";
    if (texture.arrayed && texture.multisampled) return "arrays of multisampled textures";
    return texture.arrayed && texture.dimension == DIMENSION_1D ? "arrays of 1D textures" : NULL;
}

// Immediates may hold no array, so their words become members.
static void foreign_spread_immediates(Foreign *foreign, Value immediates) {
    Global *global = shader_global(foreign->shader, immediates);
    uint32_t count = type_info(foreign->pool, global_contents(foreign->pool, global))->count;
    enum { TINT_MOST_MEMBERS = 16383 };
    if (count > TINT_MOST_MEMBERS)
        context_fail(foreign->shader->context, global->span,
                     "the push constants have %u words, but Chrome allows a struct only %d members",
                     count, TINT_MOST_MEMBERS);
    Member *members = NEW(foreign->shader->context, Member, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (Member){.name = text_format(foreign->shader->context, "word%u", (unsigned)i),
                              .type = TYPE_U32};
    Type words = type_struct(foreign->pool, TEXT_LITERAL("Immediates"), members, count);
    global->type = type_pointer(foreign->pool, SPACE_IMMEDIATE, words, ACCESS_READ);
    foreign->immediate_words = immediates;
}

static void foreign_adapt_resources(Foreign *foreign) {
    Shader *shader = foreign->shader;
    bool *to_words = NEW(shader->context, bool, shader->globals.count + 1), has_any = false;
    Value immediates = 0;
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        const char *feature = foreign_resource_feature(foreign->pool, global);
        if (feature)
            context_fail(shader->context, global->span, "WGSL has no %s, such as '%.*s'", feature,
                         TEXT_ARGUMENTS(global->name));
        if (global->space < SPACE_UNIFORM || global->space > SPACE_IMMEDIATE) continue;
        Type type = global_contents(foreign->pool, global);
        uint32_t holds = type_info(foreign->pool, type)->holds;
        to_words[i] = !foreign_layout_fits(foreign, type) ||
                      (global->space == SPACE_IMMEDIATE && holds & HOLDS_ARRAY);
        if (to_words[i] && holds & HOLDS_ATOMIC)
            context_fail(shader->context, global->span,
                         "WGSL cannot declare the layout of '%.*s', which has atomics",
                         TEXT_ARGUMENTS(global->name));
        if (to_words[i] && global->space == SPACE_IMMEDIATE) immediates = VALUE_GLOBAL | i;
        has_any |= to_words[i];
    }
    if (has_any) lower_split_to_words(shader, to_words);
    if (immediates) foreign_spread_immediates(foreign, immediates);
}

// ---- Inputs and outputs ------------------------------------------------------------------------

static void foreign_adapt_io(const Foreign *foreign, Io *io, Type type, bool is_interpolated) {
    if (io->component)
        context_fail(foreign->shader->context, NO_SPAN,
                     "WGSL has no inputs or outputs that share a location");
    if (io->has_location && is_interpolated && scalar_is_integer(type_scalar(type)))
        io->interpolation = INTERPOLATE_FLAT;
    if (io->interpolation == INTERPOLATE_FLAT) io->sampling = SAMPLING_DEFAULT;
}

// The reader gives each input a parameter, and the outputs one struct.
static void foreign_adapt_entry_point(const Foreign *foreign) {
    Function *entry = foreign->shader->entry;
    Io *inputs = NEW(foreign->shader->context, Io, entry->parameter_count + 1);
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        inputs[i] = entry->parameter_io[i];
        foreign_adapt_io(foreign, &inputs[i], entry->insts.items[i + 1].type,
                         entry->stage == UMBER_FRAGMENT);
    }
    entry->parameter_io = inputs;
    if (type_kind(foreign->pool, entry->result) != KIND_STRUCT) return;
    TypeInfo *outputs = &foreign->pool->types.items[entry->result - FIXED_TYPE_COUNT];
    Member *members =
        arena_copy(foreign->shader->context, outputs->members, outputs->count * sizeof(Member));
    for (uint32_t i = 0; i < outputs->count; i++)
        foreign_adapt_io(foreign, &members[i].io, members[i].type, entry->stage == UMBER_VERTEX);
    outputs->members = members;
}

// WGSL takes whatever a private variable holds to vary, and allows no barrier that depends on it.
static void foreign_find_uniform_inputs(Foreign *foreign) {
    const Function *entry = foreign->shader->entry;
    for (Value value = 1; value < entry->insts.count; value++) {
        const Inst *inst = &entry->insts.items[value];
        if (inst->op != OP_STORE || !value_is_global(inst->a) || inst->b > entry->parameter_count)
            continue;
        BuiltinValue builtin = entry->parameter_io[inst->b - 1].builtin;
        if ((builtin == BUILTIN_WORKGROUP_ID || builtin == BUILTIN_NUM_WORKGROUPS) &&
            foreign->uniform_input_count < COUNT_OF(foreign->uniform_inputs))
            foreign->uniform_inputs[foreign->uniform_input_count++] = inst->a;
    }
}

// Gives a function a variable of its own for each, which all but the entry point take as
// parameters.
static void foreign_declare_uniform_inputs(const Foreign *foreign, Builder *ir, Value *variables) {
    Value initial[COUNT_OF(foreign->uniform_inputs)] = {0};
    bool is_entry = ir->function == foreign->shader->entry;
    for (uint32_t i = 0; !is_entry && i < foreign->uniform_input_count; i++) {
        const Global *input = shader_global(ir->shader, foreign->uniform_inputs[i]);
        initial[i] = ir_parameter(ir, global_contents(ir->pool, input));
    }
    for (uint32_t i = 0; i < foreign->uniform_input_count; i++) {
        const Global *input = shader_global(ir->shader, foreign->uniform_inputs[i]);
        variables[i] = ir_var(ir, global_contents(ir->pool, input), initial[i]);
        ir_name(ir, variables[i], input->name, NO_SPAN);
    }
}

// ---- Instructions ------------------------------------------------------------------------------

// By its bits, since WGSL lets a compiler assume that there are no such values.
static Value foreign_classify(Builder *ir, Op op, Value number) {
    number = ir_convert(ir, SCALAR_F32, number);
    Value bits = ir_bitcast(ir, type_with_scalar(ir_type(ir, number), SCALAR_U32), number);
    Value magnitude = ir_binary(ir, OP_AND, bits, ir_integer_like(ir, bits, 0x7FFFFFFF));
    return ir_compare(ir, op == OP_IS_NAN ? OP_GREATER : OP_EQUAL, magnitude,
                      ir_integer_like(ir, bits, 0x7F800000));
}

static Value foreign_load_immediate(const Foreign *foreign, Builder *ir, Value index) {
    if (value_is_constant(index)) {
        uint32_t count =
            type_info(ir->pool, type_element(ir->pool, ir_type(ir, foreign->immediate_words)))
                ->count;
        return ir_load(ir, ir_member(ir, foreign->immediate_words,
                                     min_u32((uint32_t)constant_bits(ir->pool, index), count - 1)));
    }
    Value all = ir_load(ir, foreign->immediate_words);
    uint32_t count = type_info(ir->pool, ir_type(ir, all))->count;
    Value *words = NEW_UNINITIALIZED(ir->shader->context, Value, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = ir_extract(ir, all, i);
    return ir_index(ir, ir_construct(ir, type_array(ir->pool, TYPE_U32, count), words, count),
                    index);
}

static Value foreign_adapt_inst(const Foreign *foreign, Copier *copier, Value old,
                                const Value *variables) {
    Builder *ir = copier->ir;
    const Inst *source = &copier->source->insts.items[old];
    Inst inst = copier_map(copier, old);
    for (uint32_t i = 0; i < foreign->uniform_input_count; i++) {
        if (inst.op == OP_CALL) {
            Value input = ir_load(ir, variables[i]);
            ARRAY_PUSH(ir->shader->context, copier->list, input);
        } else if (op_operands(inst.op) != OPERANDS_LIST && inst.a == foreign->uniform_inputs[i]) {
            inst.a = variables[i];
            if (inst.op == OP_ELEMENT) return ir_element(ir, inst.a, inst.b);
        }
    }
    if (op_has(inst.op, IS_TEXTURE) && copier->list.items[TEXTURE_MIN_LEVEL])
        context_fail(foreign->shader->context, NO_SPAN, "WGSL has no least level of detail");
    if (inst.op == OP_IS_NAN || inst.op == OP_IS_INFINITE)
        return foreign_classify(ir, inst.op, inst.a);
    // A pointer to a word of the immediates stands for its index.
    if (inst.op == OP_ELEMENT && inst.a == foreign->immediate_words) return inst.b;
    if (inst.op == OP_LOAD && foreign->immediate_words &&
        value_root(copier->source, source->a) == foreign->immediate_words)
        return foreign_load_immediate(foreign, ir, inst.a);
    return copier_emit(copier, inst);
}

static void foreign_adapt_function(const Foreign *foreign, Function *function) {
    Builder ir = ir_begin(foreign->shader, function);
    Copier copier = copier_begin(&ir, function_take_body(foreign->shader, function));
    Value old = 1, variables[COUNT_OF(foreign->uniform_inputs)] = {0};
    for (; old <= copier.source->parameter_count; old++)
        copier_copy(&copier, old);
    foreign_declare_uniform_inputs(foreign, &ir, variables);
    for (; old < copier.source->insts.count; old++)
        copier.map[old] = foreign_adapt_inst(foreign, &copier, old, variables);
}

// ---- The whole ---------------------------------------------------------------------------------

Buffer wgsl_write_foreign(Shader *shader) {
    Foreign foreign = {shader, &shader->pool,
                       .layouts = NEW(shader->context, uint8_t, shader->pool.types.count + 1)};
    foreign_adapt_resources(&foreign);
    foreign_adapt_entry_point(&foreign);
    foreign_find_uniform_inputs(&foreign);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        foreign_adapt_function(&foreign, shader->functions.items[i]);
    return wgsl_write(shader);
}
