// The entry point. SPIR-V's inputs and outputs are variables of any shape, which the reader makes
// private; this wraps the module's function in one of WGSL's form that fills and empties them.
// Composites are split by location, and components that share a location are joined.
#include "spirv/reader.h"

enum { STAGE_LOCATION_COUNT = 64, STAGE_MOST_DISTANCES = 8 };

// One parameter, or one member of the result.
typedef struct {
    Text name;
    Type type;
    Io io;
    uint32_t component_mask;
    Value whole, components[4];
} StageSlot;

// The inputs or the outputs.
typedef struct {
    Reader *reader;
    bool is_output;
    bool moves; // the variables are walked twice: to declare the slots, and then to move values
    ARRAY(StageSlot) slots;
    // These hold 1 + an index in `slots`, or 0.
    uint8_t by_location[STAGE_LOCATION_COUNT], by_builtin[BUILTIN_COUNT];
    uint32_t location; // the next one, within a variable
    uint32_t distance_count;
    bool has_barycentrics;
    DepthMode depth_mode;
    Inst interpolation; // with an op, the walk fills a copy of an input by it, and has no slots
} StageSide;

typedef struct {
    Type type;
    uint8_t stages[2]; // UMBER_STAGE_BITs, as an input and as an output
} StageBuiltin;

enum {
    STAGES_NONE = 0,
    STAGES_V = UMBER_STAGE_BIT(UMBER_VERTEX),
    STAGES_F = UMBER_STAGE_BIT(UMBER_FRAGMENT),
    STAGES_C = UMBER_STAGE_BIT(UMBER_COMPUTE),
    STAGES_VF = STAGES_V | STAGES_F,
    STAGES_FC = STAGES_F | STAGES_C,
};

static const StageBuiltin stage_builtins[BUILTIN_COUNT] = {
#define X(id, wgsl, type, inputs, outputs, ...)                                                    \
    [BUILTIN_##id] = {type, {STAGES_##inputs, STAGES_##outputs}},
#include "ir/builtin_values.def"
#undef X
};

static BuiltinValue stage_builtin_value(uint32_t builtin) {
    // Each is 1 more than SPIR-V's, so that 0 is none.
    static const uint16_t numbers[BUILTIN_COUNT] = {
#define SPV(name) (SpvBuiltIn##name + 1)
#define X(id, wgsl, type, inputs, outputs, hlsl, spirv) [BUILTIN_##id] = spirv,
#include "ir/builtin_values.def"
#undef X
#undef SPV
    };
    if (builtin == SpvBuiltInFragCoord) return BUILTIN_POSITION;
    if (builtin == SpvBuiltInBaryCoordNoPerspKHR) return BUILTIN_BARYCENTRICS;
    if (builtin == SpvBuiltInPrimitiveShadingRateKHR) return BUILTIN_SHADING_RATE;
    for (uint32_t i = 1; i < BUILTIN_COUNT; i++) {
        if (numbers[i] && numbers[i] - 1u == builtin) return (BuiltinValue)i;
    }
    return BUILTIN_NONE;
}

Value reader_builtin_input(Reader *reader, BuiltinValue builtin) {
    if (!reader->hidden_inputs[builtin]) {
        Type type = type_pointer(reader->pool, SPACE_PRIVATE, stage_builtins[builtin].type,
                                 ACCESS_READ_WRITE);
        Global global = {
            .name = text_from(builtin_value_name(builtin)), .type = type, .space = SPACE_PRIVATE};
        reader->hidden_inputs[builtin] = shader_add_global(reader->shader, global);
    }
    return ir_load(&reader->ir, reader->hidden_inputs[builtin]);
}

// ---- Builtins ----------------------------------------------------------------------------------

static StageSlot *stage_slot(StageSide *side, uint8_t *number, StageSlot fresh) {
    if (!*number) {
        ARRAY_PUSH(side->reader->context, side->slots, fresh);
        *number = (uint8_t)side->slots.count;
    }
    return &side->slots.items[*number - 1];
}

static StageSlot *stage_slot_of_builtin(StageSide *side, BuiltinValue builtin) {
    StageSlot slot = {.name = text_from(builtin_value_name(builtin)),
                      .type = stage_builtins[builtin].type,
                      .io.builtin = builtin};
    return stage_slot(side, &side->by_builtin[builtin], slot);
}

// The builtins that follow from others. Gives 0 while slots are declared.
static Value stage_derived_input(StageSide *side, uint32_t builtin) {
    Reader *reader = side->reader;
    Builder *ir = &reader->ir;
    if (builtin == SpvBuiltInDeviceIndex) return ir_u32(ir, 0);
    if (builtin == SpvBuiltInHelperInvocation) return constant_bool(reader->pool, false);
    Value lane = stage_slot_of_builtin(side, BUILTIN_SUBGROUP_INVOCATION_ID)->whole;
    Value size = stage_slot_of_builtin(side, BUILTIN_SUBGROUP_SIZE)->whole;
    if (!side->moves) return 0;

    Value next = ir_binary(ir, OP_ADD, lane, ir_u32(ir, 1));
    if (builtin == SpvBuiltInSubgroupLtMask) return reader_lanes_below(reader, lane);
    if (builtin == SpvBuiltInSubgroupLeMask) return reader_lanes_below(reader, next);
    Value before = reader_lanes_below(reader, builtin == SpvBuiltInSubgroupGtMask ? next : lane);
    Value through = reader_lanes_below(reader, builtin == SpvBuiltInSubgroupEqMask ? next : size);
    return ir_binary(ir, OP_XOR, before, through);
}

static void stage_declare_builtin(StageSide *side, StageSlot *slot, Type type, Io io) {
    Reader *reader = side->reader;
    slot->io.invariant |= io.invariant && io.builtin == BUILTIN_POSITION;
    if (io.builtin == BUILTIN_FRAG_DEPTH) slot->io.depth_mode = side->depth_mode;
    if (io.builtin == BUILTIN_BARYCENTRICS) {
        if (side->has_barycentrics && slot->io.interpolation != io.interpolation)
            spirv_fail(&reader->at,
                       "barycentrics both with and without perspective are not supported");
        side->has_barycentrics = true;
        slot->io = io;
    }
    if (slot->type != TYPE_VOID) return;
    const TypeInfo *info = type_info(reader->pool, type);
    side->distance_count += min_u32(info->count, STAGE_MOST_DISTANCES + 1);
    if (info->kind != KIND_ARRAY || info->element != TYPE_F32 ||
        side->distance_count > STAGE_MOST_DISTANCES)
        spirv_fail(&reader->at, "clip and cull distances must be at most %d floats in all",
                   STAGE_MOST_DISTANCES);
    slot->type = type;
}

static void stage_visit_builtin(StageSide *side, Meaning pointer, uint32_t builtin, Io io) {
    Reader *reader = side->reader;
    if (side->interpolation.op) spirv_fail(&reader->at, "a builtin cannot be interpolated again");
    bool is_derived = builtin == SpvBuiltInDeviceIndex || builtin == SpvBuiltInHelperInvocation ||
                      (builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask);
    if (is_derived && !side->is_output) {
        Value value = stage_derived_input(side, builtin);
        if (side->moves) reader_store(reader, pointer, value);
        return;
    }
    io.builtin = stage_builtin_value(builtin);
    uint32_t stages = stage_builtins[io.builtin].stages[side->is_output];
    // Vulkan has these three in more places than WGSL does.
    if (io.builtin == BUILTIN_CLIP_DISTANCES && !side->is_output) stages = STAGES_F;
    if (io.builtin == BUILTIN_SUBGROUP_SIZE || io.builtin == BUILTIN_SUBGROUP_INVOCATION_ID)
        stages |= side->is_output ? STAGES_NONE : STAGES_V;
    if (!(stages & UMBER_STAGE_BIT(reader->stage)))
        spirv_fail(&reader->at, "the builtin %s is not supported as an %s of this stage",
                   spirv_name(reader->context, &spirv_builtin_names, builtin),
                   side->is_output ? "output" : "input");
    if (builtin == SpvBuiltInBaryCoordNoPerspKHR) io.interpolation = INTERPOLATE_LINEAR;

    StageSlot *slot = stage_slot_of_builtin(side, io.builtin);
    const ReaderType *type = reader_type_of(reader, pointer.type);
    if (!side->moves) {
        stage_declare_builtin(side, slot, type->value, io);
        return;
    }
    if (io.builtin == BUILTIN_SAMPLE_MASK && type->op == SpvOpTypeArray)
        pointer = reader_part_of(reader, pointer, ir_u32(&reader->ir, 0));
    if (side->is_output)
        slot->whole = reader_cast(reader, reader_load(reader, pointer), slot->type);
    else
        reader_store(reader, pointer, slot->whole);
}

// ---- Locations ---------------------------------------------------------------------------------

// Declares `type` at the next location, and gives the slot that it is a part of.
static StageSlot *stage_location_slot(StageSide *side, Text name, Type type, Io io) {
    Reader *reader = side->reader;
    uint32_t first = io.component, end = first + type_width(type);
    io.component = 0;
    io.has_location = true;
    io.location = side->location++;
    io.invariant = false;
    uint32_t place = io.location + io.blend_source;
    if (io.location >= STAGE_LOCATION_COUNT || end > 4 || (io.blend_source && io.location))
        spirv_fail(&reader->at, "the location, component or index is out of range");
    bool is_interpolated = side->is_output == (reader->stage == UMBER_VERTEX);
    if (!scalar_is_float(type_scalar(type))) io.interpolation = INTERPOLATE_FLAT;
    if (io.interpolation == INTERPOLATE_FLAT || !is_interpolated) io.sampling = SAMPLING_DEFAULT;
    if (io.sampling && !io.interpolation) io.interpolation = INTERPOLATE_PERSPECTIVE;
    if (!is_interpolated) io.interpolation = INTERPOLATE_DEFAULT;

    StageSlot *slot = stage_slot(side, &side->by_location[place],
                                 (StageSlot){.name = name, .type = type, .io = io});
    if (side->moves) return slot;
    uint32_t mask = (1u << end) - (1u << first);
    if (slot->component_mask & mask || slot->io.location != io.location ||
        slot->io.interpolation != io.interpolation ||
        scalar_is_float(type_scalar(slot->type)) != scalar_is_float(type_scalar(type)) ||
        scalar_bits(type_scalar(slot->type)) != scalar_bits(type_scalar(type)))
        spirv_fail(&reader->at, "it clashes with another at location %u", io.location);
    slot->component_mask |= mask;
    slot->type = type_vector(type_scalar(slot->type), max_u32(type_width(slot->type), end));
    return slot;
}

// Moves a scalar or vector that fits one location: gives the input, or takes `output`.
static Value stage_visit_location(StageSide *side, Text name, Type type, Io io, Value output) {
    Reader *reader = side->reader;
    Builder *ir = &reader->ir;
    StageSlot *slot = stage_location_slot(side, name, type, io);
    if (!side->moves) return 0;
    uint32_t width = type_width(type);
    if (!side->is_output)
        return ir_bitcast(ir, type, reader_components(reader, slot->whole, io.component, width));
    output = ir_bitcast(ir, type_with_scalar(type, type_scalar(slot->type)), output);
    if (width == type_width(slot->type)) slot->whole = output;
    for (uint32_t i = 0; !slot->whole && i < width; i++)
        slot->components[io.component + i] = ir_extract(ir, output, i);
    return 0;
}

static void stage_interpolate_vector(StageSide *side, Meaning pointer, Type type, Io io) {
    Builder *ir = &side->reader->ir;
    Scalar scalar = type_scalar(type);
    uint32_t location = side->location, width = type_width(type);
    side->location += scalar_bits(scalar) == 64 && width > 2 ? 2 : 1;
    if ((scalar != SCALAR_F32 && scalar != SCALAR_F16) || io.interpolation == INTERPOLATE_FLAT ||
        io.component + width > 4)
        return;
    Value components[4];
    for (uint32_t i = 0; i < width; i++) {
        Inst inst = side->interpolation;
        inst.type = type_of_scalar(scalar);
        inst.b = 4 * location + io.component + i;
        components[i] = ir_append(ir, inst);
    }
    reader_store(side->reader, pointer, ir_construct(ir, type, components, width));
}

// No target passes 64-bit numbers between stages, so each goes as two words, two to a location.
static void stage_visit_vector(StageSide *side, Meaning pointer, Text name, Io io) {
    Reader *reader = side->reader;
    Builder *ir = &reader->ir;
    Type type = reader_type_of(reader, pointer.type)->value;
    Scalar scalar = type_scalar(type);
    if (scalar == SCALAR_BOOL) spirv_fail(&reader->at, "a location cannot hold a bool");
    bool is_wide = scalar_bits(scalar) == 64;
    Value output = side->moves && side->is_output ? reader_load(reader, pointer) : 0;
    Value inputs[2] = {0};
    uint32_t count = 0, width = type_width(type);
    for (uint32_t first = 0; first < width; first += is_wide ? 2 : 4) {
        uint32_t taken = is_wide ? min_u32(width - first, 2) : width;
        Type passed = is_wide ? type_vector(SCALAR_U32, 2 * taken) : type;
        Value part =
            output ? ir_bitcast(ir, passed, reader_components(reader, output, first, taken)) : 0;
        part = stage_visit_location(side, name, passed, io, part);
        if (part) inputs[count++] = ir_bitcast(ir, type_vector(scalar, taken), part);
    }
    if (count) reader_store(reader, pointer, ir_construct(ir, type, inputs, count));
}

// ---- Variables ---------------------------------------------------------------------------------

// What a variable or member adds to the attributes of what holds it.
static Io stage_attributes(StageSide *side, const SpirvAnnotations *annotations, Io io) {
    const SpirvModule *module = side->reader->module;
    side->location = spirv_literal(module, annotations, SpvDecorationLocation, side->location);
    io.has_location |= spirv_is_decorated(annotations, SpvDecorationLocation);
    io.component =
        min_u32(spirv_literal(module, annotations, SpvDecorationComponent, io.component), 4);
    if (side->is_output && side->reader->stage == UMBER_FRAGMENT)
        io.blend_source =
            spirv_literal(module, annotations, SpvDecorationIndex, io.blend_source) != 0;
    io.invariant |= spirv_is_decorated(annotations, SpvDecorationInvariant);
    if (spirv_is_decorated(annotations, SpvDecorationNoPerspective))
        io.interpolation = INTERPOLATE_LINEAR;
    if (spirv_is_decorated(annotations, SpvDecorationFlat)) io.interpolation = INTERPOLATE_FLAT;
    if (spirv_is_decorated(annotations, SpvDecorationCentroid)) io.sampling = SAMPLING_CENTROID;
    if (spirv_is_decorated(annotations, SpvDecorationSample)) io.sampling = SAMPLING_SAMPLE;
    return io;
}

// glslang declares every builtin of a block, so one counts only if it is named; or if none is,
// since then the block is accessed whole.
static bool stage_member_counts(const Reader *reader, const ReaderType *type, uint32_t index) {
    if (!spirv_is_decorated(reader_member(reader, type, index), SpvDecorationBuiltIn)) return true;
    const bool *is_named = reader->member_is_named + reader->module->ids[type->id].index;
    return is_named[index] || !memchr(is_named, true, min_u32(type->count, BUILTIN_COUNT));
}

// Recurses as deep as types nest.
static void stage_visit(StageSide *side, Meaning pointer, const SpirvAnnotations *annotations,
                        Text name, Io io) {
    Reader *reader = side->reader;
    reader_charge(reader, 1);
    if (annotations) io = stage_attributes(side, annotations, io);
    if (annotations && spirv_is_decorated(annotations, SpvDecorationBuiltIn)) {
        uint32_t builtin = spirv_literal(reader->module, annotations, SpvDecorationBuiltIn, 0);
        stage_visit_builtin(side, pointer, builtin, io);
        return;
    }
    const ReaderType *type = reader_type_of(reader, pointer.type);
    bool is_struct = type->op == SpvOpTypeStruct;
    if (!is_struct && type->op != SpvOpTypeArray && type->op != SpvOpTypeMatrix) {
        if (!io.has_location) spirv_fail(&reader->at, "it has no Location or BuiltIn decoration");
        if (reader->stage == UMBER_COMPUTE) spirv_fail(&reader->at, "this stage has no locations");
        if (side->interpolation.op)
            stage_interpolate_vector(side, pointer, type->value, io);
        else
            stage_visit_vector(side, pointer, name, io);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        const SpirvAnnotations *member = is_struct ? reader_member(reader, type, i) : NULL;
        if (member && !stage_member_counts(reader, type, i)) continue;
        Meaning part = {.kind = MEANING_POINTER, .type = member ? type->members[i] : type->element};
        if (side->moves && member)
            part.value = ir_member(&reader->ir, pointer.value, i);
        else if (side->moves)
            part = reader_part_of(reader, pointer, ir_u32(&reader->ir, i));
        if (member) io.has_location |= spirv_is_decorated(member, SpvDecorationLocation);
        Text part_name = member ? type_info(reader->pool, type->value)->members[i].name : name;
        stage_visit(side, part, member, part_name, io);
    }
}

static void stage_visit_variables(StageSide *side) {
    Reader *reader = side->reader;
    for (uint32_t i = 0; i < reader->stage_variables.count; i++) {
        uint32_t id = reader->stage_variables.items[i];
        spirv_seek(&reader->at, reader->module->ids[id].definition);
        if (side->is_output != (reader_type(reader, 1)->storage == SpvStorageClassOutput)) continue;
        Meaning pointer = reader->meanings[id];
        stage_visit(side, pointer, reader_annotations(reader, id),
                    shader_global(reader->shader, pointer.value)->name, (Io){0});
    }
    for (uint32_t builtin = 0; !side->is_output && builtin < BUILTIN_COUNT; builtin++) {
        if (!reader->hidden_inputs[builtin]) continue;
        Value value = stage_slot_of_builtin(side, (BuiltinValue)builtin)->whole;
        if (side->moves) ir_store(&reader->ir, reader->hidden_inputs[builtin], value);
    }
}

// A fragment shader may read a location that the vertex shader declares and never writes.
static void stage_keep_unwritten_outputs(Reader *reader, const SpirvEntryPoint *entry) {
    for (uint32_t word = entry->interface; word < reader->at.count; word++) {
        uint32_t id = spirv_id(&reader->at, word);
        if (reader->meanings[id].kind != MEANING_UNUSED_VARIABLE) continue;
        SpirvCursor variable = spirv_definition(&reader->at, id);
        if (spirv_word(&variable, 3) == SpvStorageClassOutput &&
            spirv_is_decorated(reader_annotations(reader, id), SpvDecorationLocation))
            read_global_variable(reader, id);
    }
}

// The access chain of `pointer`, from another root. Recurses as deep as types nest.
static Value stage_follow_chain(Builder *ir, Value pointer, Value root) {
    if (value_is_global(pointer)) return root;
    Inst step = *ir_inst(ir, pointer);
    Value whole = stage_follow_chain(ir, step.a, root);
    return step.op == OP_MEMBER ? ir_member(ir, whole, step.b) : ir_element(ir, whole, step.b);
}

// Interpolates the whole variable, so that any index works. What is not read is dead code.
Value reader_interpolate(Reader *reader, Meaning pointer, Inst interpolation) {
    Builder *ir = &reader->ir;
    Value root = value_root(ir->function, pointer.value);
    reader_charge(reader, reader->stage_variables.count);
    for (uint32_t i = 0; i < reader->stage_variables.count; i++) {
        uint32_t id = reader->stage_variables.items[i];
        Meaning copy = reader->meanings[id];
        SpirvCursor variable = spirv_definition(&reader->at, id);
        if (copy.value != root ||
            reader_type_of(reader, variable.words[1])->storage != SpvStorageClassInput)
            continue;
        Value value = ir_load(ir, root);
        copy.value = ir_var(ir, ir_type(ir, value), value);
        StageSide side = {.reader = reader, .moves = true, .interpolation = interpolation};
        stage_visit(&side, copy, reader_annotations(reader, id), (Text){0}, (Io){0});
        return ir_load(ir, stage_follow_chain(ir, pointer.value, copy.value));
    }
    spirv_fail(&reader->at, "the operand does not point into an input");
}

// ---- The function ------------------------------------------------------------------------------

static void stage_declare_parameters(StageSide *inputs, Function *function) {
    Reader *reader = inputs->reader;
    Io *attributes = NEW(reader->context, Io, inputs->slots.count + 1);
    function->parameter_io = attributes;
    for (uint32_t i = 0; i < inputs->slots.count; i++) {
        StageSlot *slot = &inputs->slots.items[i];
        attributes[i] = slot->io;
        slot->whole = ir_parameter(&reader->ir, slot->type);
        ir_name(&reader->ir, slot->whole, slot->name, NO_SPAN);
    }
}

static Type stage_result_type(StageSide *outputs) {
    Reader *reader = outputs->reader;
    if (outputs->slots.count == 0) return TYPE_VOID;
    uint8_t second = outputs->by_location[1];
    bool blends = second && outputs->slots.items[second - 1].io.blend_source;
    if (blends) { // the first source need not be written
        StageSlot first = outputs->slots.items[second - 1];
        first.io.blend_source = 0;
        stage_slot(outputs, &outputs->by_location[0], first);
    }
    Member *members = NEW(reader->context, Member, outputs->slots.count);
    for (uint32_t i = 0; i < outputs->slots.count; i++) {
        const StageSlot *slot = &outputs->slots.items[i];
        members[i] = (Member){.name = slot->name, .type = slot->type, .io = slot->io};
        members[i].io.has_blend_source = blends && slot->io.has_location;
        if (blends && slot->io.location)
            spirv_fail(&reader->at, "with two blend sources there can be no other colour");
    }
    return type_struct(reader->pool, TEXT_LITERAL("Outputs"), members, outputs->slots.count);
}

static Value stage_result(StageSide *outputs, Type type) {
    Reader *reader = outputs->reader;
    uint32_t base = reader->parts.count;
    for (uint32_t i = 0; i < outputs->slots.count; i++) {
        StageSlot *slot = &outputs->slots.items[i];
        Value zero = constant_zero(reader->pool, type_of_scalar(type_scalar(slot->type)));
        for (uint32_t j = 0; j < 4; j++) {
            if (!slot->components[j]) slot->components[j] = zero;
        }
        if (!slot->whole)
            slot->whole =
                ir_construct(&reader->ir, slot->type, slot->components, type_width(slot->type));
        ARRAY_PUSH(reader->context, reader->parts, slot->whole);
    }
    return reader_construct_from_parts(reader, type, base);
}

static void stage_read_mode(StageSide *outputs, Function *function) {
    Reader *reader = outputs->reader;
    const SpirvCursor *at = &reader->at;
    SpvExecutionMode mode = (SpvExecutionMode)spirv_word(at, 2);
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        for (uint32_t i = 0; i < 3; i++) {
            bool is_id = mode == SpvExecutionModeLocalSizeId;
            uint32_t size = is_id ? reader_constant_u32(reader, 3 + i) : spirv_word(at, 3 + i);
            function->workgroup_size[i] = constant_u32(reader->pool, size);
        }
        break;
    case SpvExecutionModeEarlyFragmentTests:
        function->early_fragment_tests = reader->stage == UMBER_FRAGMENT;
        break;
    case SpvExecutionModeDepthGreater: outputs->depth_mode = DEPTH_GREATER; break;
    case SpvExecutionModeDepthLess: outputs->depth_mode = DEPTH_LESS; break;
    case SpvExecutionModeDenormPreserve:    // D3D keeps those of the other widths in any case
        if (spirv_word(at, 3) != 32) break; // fall through
    case SpvExecutionModeOriginLowerLeft:
    case SpvExecutionModePixelCenterInteger:
        spirv_refuse(at, "execution mode", &spirv_execution_mode_names, mode);
    default: break; // what is left holds anyway, or is a hint
    }
}

static void stage_settle_workgroup_size(Reader *reader, Function *function) {
    for (uint32_t i = 0; i < 3; i++) {
        Value *size = &function->workgroup_size[i];
        if (reader->stage != UMBER_COMPUTE) {
            *size = 0;
            continue;
        }
        if (reader->workgroup_size) *size = constant_part(reader->pool, reader->workgroup_size, i);
        if (!*size || constant_is_zero(reader->pool, *size))
            spirv_fail(&reader->at, "the workgroup's size is missing or zero");
    }
}

void read_entry_point(Reader *reader, uint32_t index) {
    const SpirvModule *module = reader->module;
    const SpirvEntryPoint *entry = &module->entry_point_sources.items[index];
    StageSide inputs = {.reader = reader}, outputs = {.reader = reader, .is_output = true};
    Function *function =
        function_new(reader->shader, text_from(module->entry_points.items[index].name), TYPE_VOID);
    function->stage = reader->stage;
    reader->scope = 0;
    reader_begin_function(reader, function, 64);
    for (uint32_t i = 0; i < module->execution_modes.count; i++) {
        spirv_seek(&reader->at, module->execution_modes.items[i]);
        if (spirv_word(&reader->at, 1) == reader->entry_function)
            stage_read_mode(&outputs, function);
    }

    spirv_seek(&reader->at, entry->offset);
    function->span = spirv_span(&reader->at);
    stage_settle_workgroup_size(reader, function);
    uint32_t body = reader->function_indices[module->ids[reader->entry_function].index];
    const Function *callee = reader->shader->functions.items[body];
    if (callee->parameter_count || callee->result != TYPE_VOID)
        spirv_fail(&reader->at, "its function has parameters or a result");
    if (reader->stage == UMBER_VERTEX) stage_keep_unwritten_outputs(reader, entry);
    stage_visit_variables(&inputs);
    stage_visit_variables(&outputs);
    if (reader->stage == UMBER_VERTEX) stage_slot_of_builtin(&outputs, BUILTIN_POSITION);
    function->result = stage_result_type(&outputs);
    stage_declare_parameters(&inputs, function);

    inputs.moves = outputs.moves = true;
    stage_visit_variables(&inputs);
    ir_name(&reader->ir, ir_call(&reader->ir, body, NULL), (Text){0}, function->span);
    stage_visit_variables(&outputs);
    if (function->result) ir_return(&reader->ir, stage_result(&outputs, function->result));
    shader_add_function(reader->shader, function);
    reader->shader->entry = function;
}
