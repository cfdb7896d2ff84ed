// Turns the entry point's parameters into INPUTs and its result into OUTPUTs, and computes the
// builtin values that the target lacks or defines otherwise.
#include "interface/interface.h"

// Whether the host supplies the first vertex and instance as root constants.
static bool stage_has_base_constants(const Interface *interface) {
    return interface->options->target != UMBER_SPIRV &&
           interface->options->draw_bases == UMBER_BASES_FROM_CONSTANTS;
}

// Vulkan's indices count from the draw's first vertex and instance, GL's only from its first
// vertex, and D3D's from neither.
static bool stage_adds_base(const Interface *interface, BuiltinValue index) {
    if (interface->options->draw_bases == UMBER_BASES_ZERO) return false;
    return interface->is_d3d ||
           (interface->options->target == UMBER_GLSL && index == BUILTIN_INSTANCE_INDEX);
}

uint32_t stage_root_constants(const Interface *interface, const StageInterface *stage) {
    const UmberEmitOptions *options = interface->options;
    if (!stage->shader) return 0;
    bool is_vertex = stage->shader->entry->stage == UMBER_VERTEX;
    bool has_group_id = stage_reads_linear_index(stage) ||
                        stage_reads(stage, BUILTIN_GLOBAL_INVOCATION_ID) ||
                        stage_reads(stage, BUILTIN_WORKGROUP_ID);
    bool needs[ROOT_CONSTANT_KIND_COUNT] = {[UMBER_IMMEDIATES] = stage->immediates != 0};
    if (stage_has_base_constants(interface)) {
        needs[UMBER_FIRST_VERTEX] = stage_reads(stage, BUILTIN_BASE_VERTEX) ||
                                    (stage_reads(stage, BUILTIN_VERTEX_INDEX) &&
                                     stage_adds_base(interface, BUILTIN_VERTEX_INDEX));
        needs[UMBER_FIRST_INSTANCE] =
            stage_reads(stage, BUILTIN_BASE_INSTANCE) || stage_reads(stage, BUILTIN_INSTANCE_INDEX);
    }
    needs[UMBER_WORKGROUP_COUNT] = interface->is_d3d && stage_needs_workgroup_count(stage);
    needs[UMBER_FIRST_WORKGROUP] = options->first_workgroup && has_group_id;
    needs[UMBER_FLIP_MASK] = is_vertex && (options->flip_y == UMBER_FLIP_BY_CONSTANT ||
                                           options->flip_z == UMBER_FLIP_BY_CONSTANT);
    needs[UMBER_DRAW_INDEX] =
        options->target != UMBER_SPIRV && stage_reads(stage, BUILTIN_DRAW_INDEX);
    needs[UMBER_VIEW_INDEX] =
        options->view_index_from_constant &&
        (stage_reads(stage, BUILTIN_VIEW_INDEX) || (is_vertex && options->view_index_to_layer));

    uint32_t kinds = 0;
    for (uint32_t kind = 0; kind < ROOT_CONSTANT_KIND_COUNT; kind++)
        kinds |= (uint32_t)needs[kind] << kind;
    return kinds;
}

// ---- Inputs ------------------------------------------------------------------------------------

// The place of a builtin in a list of the shader's, which gains it if need be.
static uint32_t stage_builtin_slot(Context *context, Varyings *list, BuiltinValue builtin,
                                   Type type) {
    for (uint32_t i = list->count; i > 0 && list->items[i - 1].io.builtin; i--)
        if (list->items[i - 1].io.builtin == builtin) return i - 1;
    Varying added = {text_from(builtin_value_name(builtin)), type, {.builtin = builtin}};
    ARRAY_PUSH(context, *list, added);
    return list->count - 1;
}

// The target's own value of a builtin.
static Value stage_native(const Interface *interface, Builder *ir, BuiltinValue builtin,
                          Type type) {
    Varyings *inputs = &interface->shader->inputs;
    uint32_t old_count = inputs->count;
    uint32_t slot = stage_builtin_slot(interface->context, inputs, builtin, type);
    const Varying *declared = stage_find(&interface->own.inputs, (Io){.builtin = builtin});
    if (declared && slot == old_count) inputs->items[slot] = *declared;
    Value value =
        ir_append(ir, (Inst){.op = OP_INPUT, .type = inputs->items[slot].type, .b = slot});
    return ir_bitcast(ir, type, value);
}

static Value stage_constant(const Interface *interface, Builder *ir, UmberRootConstantKind kind) {
    return root_constant_load(interface, ir, interface->constant_of_kind[kind]);
}

static Value stage_draw_base(const Interface *interface, Builder *ir, BuiltinValue base) {
    if (stage_has_base_constants(interface))
        return stage_constant(
            interface, ir, base == BUILTIN_BASE_VERTEX ? UMBER_FIRST_VERTEX : UMBER_FIRST_INSTANCE);
    if (interface->options->draw_bases == UMBER_BASES_ZERO) return ir_u32(ir, 0);
    return stage_native(interface, ir, base, TYPE_U32);
}

// The index of the vertex or of the instance.
static Value stage_index_with_base(const Interface *interface, Builder *ir, BuiltinValue builtin) {
    Value index = stage_native(interface, ir, builtin, TYPE_U32);
    if (!stage_adds_base(interface, builtin)) return index;
    BuiltinValue base =
        builtin == BUILTIN_VERTEX_INDEX ? BUILTIN_BASE_VERTEX : BUILTIN_BASE_INSTANCE;
    return ir_binary(ir, OP_ADD, index, stage_draw_base(interface, ir, base));
}

static Value stage_workgroup_size(const Interface *interface, Builder *ir) {
    Value axes[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        axes[axis] = ir_u32(ir, interface->workgroup_size[axis]);
    return constant_composite(ir->pool, TYPE_VEC3U, axes);
}

static Value stage_workgroup_count(const Interface *interface, Builder *ir) {
    if (interface->is_d3d) return stage_constant(interface, ir, UMBER_WORKGROUP_COUNT);
    return stage_native(interface, ir, BUILTIN_NUM_WORKGROUPS, TYPE_VEC3U);
}

// From workgroups to the unit of an id, which is workgroups or invocations.
static Value stage_scale_to_id(const Interface *interface, Builder *ir, BuiltinValue id,
                               Value groups) {
    if (id == BUILTIN_WORKGROUP_ID) return groups;
    return ir_binary(ir, OP_MULTIPLY, groups, stage_workgroup_size(interface, ir));
}

static Value stage_grid_id(const Interface *interface, Builder *ir, BuiltinValue id) {
    Value native = stage_native(interface, ir, id, TYPE_VEC3U);
    if (!interface->options->first_workgroup) return native;
    Value first = stage_constant(interface, ir, UMBER_FIRST_WORKGROUP);
    return ir_binary(ir, OP_ADD, native, stage_scale_to_id(interface, ir, id, first));
}

// x + width * (y + height * z)
static Value stage_linear_index(const Interface *interface, Builder *ir, BuiltinValue id) {
    Value place = stage_grid_id(interface, ir, id);
    Value extent = stage_scale_to_id(interface, ir, id, stage_workgroup_count(interface, ir));
    Value index = ir_extract(ir, place, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        index = ir_binary(ir, OP_MULTIPLY, index, ir_extract(ir, extent, axis));
        index = ir_binary(ir, OP_ADD, index, ir_extract(ir, place, axis));
    }
    return index;
}

static Value stage_divide_by_subgroup_size(const Interface *interface, Builder *ir, Value count) {
    return ir_binary(ir, OP_DIVIDE, count,
                     stage_native(interface, ir, BUILTIN_SUBGROUP_SIZE, TYPE_U32));
}

static Value stage_subgroup_count(const Interface *interface, Builder *ir) {
    const uint32_t *size = interface->workgroup_size;
    Value last =
        stage_divide_by_subgroup_size(interface, ir, ir_u32(ir, size[0] * size[1] * size[2] - 1));
    return ir_binary(ir, OP_ADD, last, ir_u32(ir, 1));
}

// D3D fills the waves of a flat workgroup in order. In any other, each wave draws a number.
static Value stage_subgroup_id(const Interface *interface, Builder *ir) {
    Value index = stage_native(interface, ir, BUILTIN_LOCAL_INVOCATION_INDEX, TYPE_U32);
    Value counter = interface->subgroup_counter, zero = ir_u32(ir, 0);
    if (!counter) return stage_divide_by_subgroup_size(interface, ir, index);

    Value drawn = ir_var(ir, TYPE_U32, zero);
    ir_if(ir, ir_compare(ir, OP_EQUAL, index, zero));
    ir_append(ir, (Inst){.op = OP_ATOMIC_STORE, .a = counter, .b = zero});
    ir_end(ir);
    ir_append(ir, (Inst){.op = OP_WORKGROUP_BARRIER});
    ir_if(ir, ir_append(ir, (Inst){.op = OP_SUBGROUP_ELECT, .type = TYPE_BOOL}));
    Inst draw = {.op = OP_ATOMIC_ADD, .type = TYPE_U32, .a = counter, .b = ir_u32(ir, 1)};
    ir_store(ir, drawn, ir_append(ir, draw));
    ir_end(ir);
    ir_append(ir, (Inst){.op = OP_WORKGROUP_BARRIER}); // before the counter is zeroed with the rest
    return ir_unary(ir, OP_SUBGROUP_BROADCAST_FIRST, ir_load(ir, drawn));
}

static Value stage_view_index(const Interface *interface, Builder *ir) {
    if (interface->options->view_index_from_constant)
        return stage_constant(interface, ir, UMBER_VIEW_INDEX);
    return stage_native(interface, ir, BUILTIN_VIEW_INDEX, TYPE_U32);
}

// D3D gives w where the others give 1 / w.
static Value stage_fragment_position(const Interface *interface, Builder *ir) {
    Value native = stage_native(interface, ir, BUILTIN_POSITION, TYPE_VEC4F);
    if (!interface->is_d3d) return native;
    Value parts[2] = {ir_swizzle(ir, native, SWIZZLE_IN_ORDER, 3)};
    Value w = ir_extract(ir, native, 3);
    parts[1] = ir_binary(ir, OP_DIVIDE, ir_float_like(ir, w, 1), w);
    return ir_construct(ir, TYPE_VEC4F, parts, 2);
}

// The value that the source means, or 0 if that is the target's own.
static Value stage_emulated(const Interface *interface, Builder *ir, BuiltinValue builtin) {
    bool is_d3d = interface->is_d3d;
    switch (builtin) {
    case BUILTIN_POSITION: return stage_fragment_position(interface, ir);
    case BUILTIN_VERTEX_INDEX:
    case BUILTIN_INSTANCE_INDEX: return stage_index_with_base(interface, ir, builtin);
    case BUILTIN_BASE_VERTEX:
    case BUILTIN_BASE_INSTANCE: return stage_draw_base(interface, ir, builtin);
    case BUILTIN_NUM_WORKGROUPS: return stage_workgroup_count(interface, ir);
    case BUILTIN_WORKGROUP_ID:
    case BUILTIN_GLOBAL_INVOCATION_ID: return stage_grid_id(interface, ir, builtin);
    case BUILTIN_WORKGROUP_INDEX: return stage_linear_index(interface, ir, BUILTIN_WORKGROUP_ID);
    case BUILTIN_GLOBAL_INVOCATION_INDEX:
        return stage_linear_index(interface, ir, BUILTIN_GLOBAL_INVOCATION_ID);
    case BUILTIN_SUBGROUP_ID: return is_d3d ? stage_subgroup_id(interface, ir) : 0;
    case BUILTIN_NUM_SUBGROUPS: return is_d3d ? stage_subgroup_count(interface, ir) : 0;
    case BUILTIN_VIEW_INDEX: return stage_view_index(interface, ir);
    case BUILTIN_POINT_COORD: // D3D's points are one pixel
        return is_d3d ? constant_float(ir->pool, TYPE_VEC2F, 0.5) : 0;
    case BUILTIN_DRAW_INDEX:
        if (interface->options->target == UMBER_SPIRV) return 0;
        return stage_constant(interface, ir, UMBER_DRAW_INDEX);
    default: return 0;
    }
}

// The host fetched the bits as unorm: recover them, extend their signs, and normalise again.
static Value stage_decode_snorm(Builder *ir, Value fetched) {
    uint32_t width = type_width(ir_type(ir, fetched));
    Value components[4];
    for (uint32_t i = 0; i < width; i++) {
        uint32_t bits = i < 3 ? 10 : 2;
        Value value = ir_convert(ir, SCALAR_F32, ir_extract(ir, fetched, i));
        value = ir_binary(ir, OP_MULTIPLY, value, ir_float_like(ir, value, (1 << bits) - 1));
        value = ir_convert(ir, SCALAR_I32, ir_unary(ir, OP_ROUND, value));
        value = ir_binary(ir, OP_SHIFT_LEFT, value, ir_u32(ir, 32 - bits));
        value = ir_binary(ir, OP_SHIFT_RIGHT, value, ir_u32(ir, 32 - bits));
        value = ir_convert(ir, SCALAR_F32, value);
        value = ir_binary(ir, OP_DIVIDE, value, ir_float_like(ir, value, (1 << (bits - 1)) - 1));
        value = ir_binary(ir, OP_MAX, value, ir_float_like(ir, value, -1));
        components[i] = ir_convert(ir, type_scalar(ir_type(ir, fetched)), value);
    }
    return ir_construct(ir, ir_type(ir, fetched), components, width);
}

static Value stage_input(const Interface *interface, Builder *ir, Type type, Io io) {
    if (io.builtin) {
        Value value = stage_emulated(interface, ir, io.builtin);
        return value ? ir_bitcast(ir, type, value) : stage_native(interface, ir, io.builtin, type);
    }
    // Locations have the same places in the shader's list as in the declared one.
    const Varyings *declared = &interface->own.inputs;
    uint32_t slot = (uint32_t)(stage_find(declared, io) - declared->items);
    Value value = ir_append(ir, (Inst){.op = OP_INPUT, .type = type, .b = slot});
    bool is_snorm = interface->signature->stage == UMBER_VERTEX && io.location < 32 &&
                    interface->options->snorm10_10_10_2_locations >> io.location & 1;
    if (is_snorm && !scalar_is_float(type_scalar(type)))
        context_fail(interface->context, interface->signature->span,
                     "@location(%u) is no float, so it cannot be snorm10-10-10-2",
                     (unsigned)io.location);
    return is_snorm ? stage_decode_snorm(ir, value) : value;
}

void stage_enter(void *user, Builder *ir, Value *arguments) {
    const Interface *interface = user;
    const Function *entry = interface->signature;
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        Type type = entry->insts.items[i + 1].type;
        const Member *members = type_info(ir->pool, type)->members;
        if (!members) {
            arguments[i] = stage_input(interface, ir, type, entry->parameter_io[i]);
            continue;
        }
        uint32_t count = type_info(ir->pool, type)->count;
        Value *parts = NEW_UNINITIALIZED(interface->context, Value, count);
        for (uint32_t j = 0; j < count; j++)
            parts[j] = stage_input(interface, ir, members[j].type, members[j].io);
        arguments[i] = ir_construct(ir, type, parts, count);
    }

    // D3D lets a shader promise a depth only about a position that is centroid or per sample.
    const Varying *depth = stage_find(&interface->own.outputs, (Io){.builtin = BUILTIN_FRAG_DEPTH});
    if (interface->is_d3d && depth && depth->io.depth_mode &&
        stage_reads(&interface->own, BUILTIN_POSITION)) {
        Varyings *inputs = &interface->shader->inputs;
        uint32_t slot =
            stage_builtin_slot(interface->context, inputs, BUILTIN_POSITION, TYPE_VEC4F);
        Io *position = &inputs->items[slot].io;
        if (position->sampling != SAMPLING_SAMPLE) position->sampling = SAMPLING_CENTROID;
    }
}

// ---- Outputs -----------------------------------------------------------------------------------

// The result's value for a builtin, or 0.
static Value stage_result_builtin(const Interface *interface, Builder *ir, Value result,
                                  BuiltinValue builtin) {
    const TypeInfo *info = type_info(ir->pool, interface->signature->result);
    for (uint32_t i = 0; info->members && i < info->count; i++)
        if (info->members[i].io.builtin == builtin) return ir_extract(ir, result, i);
    return 0;
}

// `first_bit` is that of viewport 0 in UMBER_FLIP_MASK.
static Value stage_flip(const Interface *interface, Builder *ir, Value result, UmberFlip flip,
                        uint32_t first_bit, Value plain, Value flipped) {
    if (flip == UMBER_FLIP_ALWAYS) return flipped;
    Value bit = ir_u32(ir, 1u << first_bit);
    Value viewport = stage_result_builtin(interface, ir, result, BUILTIN_VIEWPORT_INDEX);
    if (viewport) bit = ir_binary(ir, OP_SHIFT_LEFT, bit, ir_bitcast(ir, TYPE_U32, viewport));
    Value masked = ir_binary(ir, OP_AND, stage_constant(interface, ir, UMBER_FLIP_MASK), bit);
    return ir_select(ir, ir_compare(ir, OP_NOT_EQUAL, masked, ir_u32(ir, 0)), flipped, plain);
}

static Value stage_clip_position(const Interface *interface, Builder *ir, Value result,
                                 Value position) {
    const UmberEmitOptions *options = interface->options;
    if (!options->flip_y && !options->flip_z && !options->gl_depth_range) return position;
    Value parts[4];
    for (uint32_t i = 0; i < 4; i++)
        parts[i] = ir_extract(ir, position, i);
    Value *y = &parts[1], *z = &parts[2], w = parts[3];
    if (options->flip_y)
        *y = stage_flip(interface, ir, result, options->flip_y, 0, *y, ir_unary(ir, OP_NEGATE, *y));
    if (options->flip_z)
        *z = stage_flip(interface, ir, result, options->flip_z, 16, *z,
                        ir_binary(ir, OP_SUBTRACT, w, *z));
    if (options->gl_depth_range) *z = ir_binary(ir, OP_SUBTRACT, ir_binary(ir, OP_ADD, *z, *z), w);
    return ir_construct(ir, TYPE_VEC4F, parts, 4);
}

static bool stage_writes_view_as_layer(const Interface *interface) {
    return interface->options->view_index_to_layer && interface->signature->stage == UMBER_VERTEX;
}

void stage_leave(void *user, Builder *ir, Value result) {
    const Interface *interface = user;
    const Function *entry = interface->signature;
    const Varyings *outputs = &interface->shader->outputs;
    const Member *members = type_info(ir->pool, entry->result)->members;
    uint32_t count =
        members ? type_info(ir->pool, entry->result)->count : entry->result != TYPE_VOID;
    for (uint32_t i = 0; i < count; i++) {
        const Varying *output = stage_find(outputs, members ? members[i].io : entry->result_io);
        if (!output ||
            (output->io.builtin == BUILTIN_LAYER && stage_writes_view_as_layer(interface)))
            continue;
        Value value = members ? ir_extract(ir, result, i) : result;
        if (output->io.builtin == BUILTIN_POSITION)
            value = stage_clip_position(interface, ir, result, value);
        ir_append(ir,
                  (Inst){.op = OP_OUTPUT, .a = value, .b = (uint32_t)(output - outputs->items)});
    }
    if (!stage_writes_view_as_layer(interface)) return;
    const Varying *layer = stage_find(outputs, (Io){.builtin = BUILTIN_LAYER});
    Value view = ir_bitcast(ir, layer->type, stage_view_index(interface, ir));
    ir_append(ir, (Inst){.op = OP_OUTPUT, .a = view, .b = (uint32_t)(layer - outputs->items)});
}

// ---- Before the walk ---------------------------------------------------------------------------

// Builtin inputs join the list as the code asks for them, but for those that the stage before
// writes: their order decides their registers.
static void stage_list_inputs(Interface *interface) {
    Shader *shader = interface->shader;
    bool per_sample =
        interface->options->force_sample_rate_shading && shader->entry->stage == UMBER_FRAGMENT;
    for (uint32_t i = 0; i < interface->own.inputs.count; i++) {
        Varying input = interface->own.inputs.items[i];
        BuiltinValue builtin = input.io.builtin;
        bool is_interpolated = builtin == BUILTIN_NONE || builtin == BUILTIN_POSITION;
        if (per_sample && is_interpolated && stage_interpolation(&input) != INTERPOLATE_FLAT &&
            (interface->is_d3d || !builtin))
            input.io.sampling = SAMPLING_SAMPLE;
        if (is_interpolated || builtin == BUILTIN_CLIP_DISTANCES ||
            builtin == BUILTIN_CULL_DISTANCES || builtin == BUILTIN_LAYER ||
            builtin == BUILTIN_VIEWPORT_INDEX)
            ARRAY_PUSH(interface->context, shader->inputs, input);
    }
    if (per_sample && !stage_reads(&interface->own, BUILTIN_SAMPLE_INDEX))
        stage_builtin_slot(interface->context, &shader->inputs, BUILTIN_SAMPLE_INDEX, TYPE_U32);
}

static void stage_list_outputs(Interface *interface) {
    Varyings *outputs = &interface->shader->outputs;
    for (uint32_t i = 0; i < interface->own.outputs.count; i++) {
        Varying output = interface->own.outputs.items[i];
        if (!interface->is_d3d || output.io.builtin != BUILTIN_POINT_SIZE)
            ARRAY_PUSH(interface->context, *outputs, output);
    }
    if (!stage_writes_view_as_layer(interface)) return;
    stage_builtin_slot(interface->context, outputs, BUILTIN_LAYER, TYPE_U32);
    stage_sort(outputs);
}

void stage_prepare(Interface *interface) {
    Shader *shader = interface->shader;
    interface->signature = arena_copy(interface->context, shader->entry, sizeof *shader->entry);
    stage_list_inputs(interface);
    stage_list_outputs(interface);

    bool is_flat = interface->workgroup_size[1] == 1 && interface->workgroup_size[2] == 1;
    if (!interface->is_d3d || is_flat || !stage_reads(&interface->own, BUILTIN_SUBGROUP_ID)) return;
    Type counter = type_atomic(&shader->pool, TYPE_U32);
    Global global = {.name = TEXT_LITERAL("subgroup_counter"), .space = SPACE_WORKGROUP};
    global.type = type_pointer(&shader->pool, SPACE_WORKGROUP, counter, ACCESS_READ_WRITE);
    interface->subgroup_counter = shader_add_global(shader, global);
}
