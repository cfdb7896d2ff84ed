// The input and output signatures: which semantic, row and columns each varying has.
//
// D3D links stages by register as well as by name. So between stages the position has row 0 and
// location n has row n + 1, and stages that were compiled apart still link when the fragment stage
// reads only some of the vertex stage's outputs.
#include "dxil/module.h"

#include "base/number.h"
#include "lower/d3d_limits.h"

typedef struct {
    DxModule *module;
    DxSignature *signature;
    const Varyings *varyings;
    bool is_input, is_interstage;
    uint32_t taken_rows;     // a bit for each
    uint32_t distance_count; // clip and cull distances so far, which share two rows
    int32_t last_distance_row;
} SignatureLayout;

DxComponent dx_component_type(Scalar scalar) {
    static const uint8_t components[SCALAR_COUNT] = {
        [SCALAR_BOOL] = DX_COMPONENT_U32, [SCALAR_I32] = DX_COMPONENT_I32,
        [SCALAR_U32] = DX_COMPONENT_U32,  [SCALAR_F32] = DX_COMPONENT_F32,
        [SCALAR_F16] = DX_COMPONENT_F16,  [SCALAR_I16] = DX_COMPONENT_I16,
        [SCALAR_U16] = DX_COMPONENT_U16,  [SCALAR_I64] = DX_COMPONENT_I64,
        [SCALAR_U64] = DX_COMPONENT_U64,  [SCALAR_F64] = DX_COMPONENT_F64};
    return components[scalar];
}

static DxInterpolation interpolation_mode(Scalar scalar, Interpolation interpolation,
                                          Sampling sampling) {
    if (interpolation == INTERPOLATE_FLAT || !scalar_is_float(scalar)) return DX_FLAT;
    bool is_linear = interpolation == INTERPOLATE_LINEAR;
    if (sampling == SAMPLING_SAMPLE) return is_linear ? DX_LINEAR_SAMPLE : DX_PERSPECTIVE_SAMPLE;
    if (sampling == SAMPLING_CENTROID)
        return is_linear ? DX_LINEAR_CENTROID : DX_PERSPECTIVE_CENTROID;
    return is_linear ? DX_LINEAR : DX_PERSPECTIVE;
}

// Takes the first free row from `wanted` on, going round.
static int32_t take_row(SignatureLayout *layout, uint32_t wanted) {
    for (uint32_t i = 0; i < D3D_STAGE_REGISTERS; i++) {
        uint32_t row = (wanted + i) % D3D_STAGE_REGISTERS;
        if (!(layout->taken_rows >> row & 1)) {
            layout->taken_rows |= 1u << row;
            return (int32_t)row;
        }
    }
    d3d_fail_stage_registers(layout->module->shader, layout->is_input);
}

static int32_t take_next_row(SignatureLayout *layout) {
    return take_row(layout, bit_length(layout->taken_rows));
}

static void add_element(SignatureLayout *layout, DxElement element) {
    ARRAY_PUSH(layout->module->shader->context, layout->signature->elements, element);
}

static DxElement element_for(const SignatureLayout *layout, const Varying *varying) {
    Scalar scalar = type_scalar(varying->type);
    if (scalar_bits(scalar) == 16) dx_add_feature(layout->module, DX_FEATURE_NATIVE_16_BITS);
    DxElement element = {.component = dx_component_type(scalar),
                         .width = type_width(varying->type)};
    if (layout->is_interstage)
        element.interpolation =
            interpolation_mode(scalar, varying->io.interpolation, varying->io.sampling);
    return element;
}

// SPIR-V's variables that share a location share an element.
static DxPlacement place_location(SignatureLayout *layout, const Varying *varying) {
    const Shader *shader = layout->module->shader;
    DxSignature *signature = layout->signature;
    DxElement element = element_for(layout, varying);
    element.index = varying->io.location + varying->io.blend_source;
    element.width += varying->io.component;
    DxElement *last = signature->elements.count ? &ARRAY_LAST(signature->elements) : NULL;
    if (last && last->index == element.index && last->semantic != DX_POSITION) {
        last->width = max_u32(last->width, element.width);
        return (DxPlacement){signature->elements.count - 1, varying->io.component};
    }
    if (layout->is_input || layout->is_interstage) {
        element.name = shader->options->semantic;
        element.row = take_row(layout, layout->is_interstage ? element.index + 1 : 0);
    } else {
        element.name = "SV_Target";
        element.semantic = DX_TARGET;
        element.row = (int32_t)element.index;
    }
    add_element(layout, element);
    return (DxPlacement){signature->elements.count - 1, varying->io.component};
}

static const char *builtin_semantic_name(BuiltinValue builtin) {
    static const char *const names[BUILTIN_COUNT] = {
#define X(id, wgsl, type, inputs, outputs, hlsl, ...) [BUILTIN_##id] = hlsl,
#include "ir/builtin_values.def"
#undef X
    };
    return names[builtin];
}

static void place_distances(SignatureLayout *layout, const Varying *varying) {
    DxElement element = {.name = builtin_semantic_name(varying->io.builtin),
                         .component = DX_COMPONENT_F32,
                         .interpolation = DX_PERSPECTIVE};
    element.semantic =
        varying->io.builtin == BUILTIN_CLIP_DISTANCES ? DX_CLIP_DISTANCE : DX_CULL_DISTANCE;
    layout->module->shader->needs |= UMBER_NEEDS_CLIP_DISTANCES;
    for (uint32_t left = type_info(&layout->module->shader->pool, varying->type)->count; left;
         left -= element.width) {
        element.column = layout->distance_count % 4;
        element.width = min_u32(left, 4 - element.column);
        if (element.column == 0) layout->last_distance_row = take_next_row(layout);
        element.row = layout->last_distance_row;
        add_element(layout, element);
        layout->distance_count += element.width;
        element.index++;
    }
}

static bool has_conservative_depth(const Shader *shader) {
    for (uint32_t i = 0; i < shader->outputs.count; i++) {
        if (shader->outputs.items[i].io.depth_mode != DEPTH_ANY) return true;
    }
    return false;
}

static void place_position(SignatureLayout *layout, Sampling sampling) {
    if (sampling != SAMPLING_SAMPLE && has_conservative_depth(layout->module->shader))
        sampling = SAMPLING_CENTROID;
    DxElement element = {.name = builtin_semantic_name(BUILTIN_POSITION),
                         .semantic = DX_POSITION,
                         .component = DX_COMPONENT_F32,
                         .width = 4};
    element.interpolation = interpolation_mode(SCALAR_F32, INTERPOLATE_LINEAR, sampling);
    add_element(layout, element);
}

// DX_ARBITRARY for a builtin that is in no signature.
static DxSemantic builtin_semantic(const SignatureLayout *layout, BuiltinValue builtin) {
    static const uint8_t semantics[BUILTIN_COUNT] = {
        [BUILTIN_VERTEX_INDEX] = DX_VERTEX_ID,
        [BUILTIN_INSTANCE_INDEX] = DX_INSTANCE_ID,
        [BUILTIN_FRONT_FACING] = DX_IS_FRONT_FACE,
        [BUILTIN_FRAG_DEPTH] = DX_DEPTH,
        [BUILTIN_PRIMITIVE_INDEX] = DX_PRIMITIVE_ID,
        [BUILTIN_SAMPLE_INDEX] = DX_SAMPLE_INDEX,
        [BUILTIN_SAMPLE_POSITION] = DX_SAMPLE_INDEX,
        [BUILTIN_SAMPLE_MASK] = DX_COVERAGE,
        [BUILTIN_LAYER] = DX_TARGET_ARRAY_INDEX,
        [BUILTIN_VIEWPORT_INDEX] = DX_VIEWPORT_INDEX,
        [BUILTIN_STENCIL_REFERENCE] = DX_STENCIL_REFERENCE,
        [BUILTIN_BARYCENTRICS] = DX_BARYCENTRICS,
        [BUILTIN_SHADING_RATE] = DX_SHADING_RATE,
    };
    return builtin == BUILTIN_SAMPLE_MASK && layout->is_input ? DX_ARBITRARY : semantics[builtin];
}

static bool has_semantic(const DxSignature *signature, DxSemantic semantic) {
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        if (signature->elements.items[i].semantic == semantic) return true;
    }
    return false;
}

static void note_semantic_needs(const SignatureLayout *layout, DxSemantic semantic) {
    DxModule *module = layout->module;
    if (semantic == DX_PRIMITIVE_ID) module->shader->needs |= UMBER_NEEDS_PRIMITIVE_INDEX;
    if ((semantic == DX_TARGET_ARRAY_INDEX || semantic == DX_VIEWPORT_INDEX) && !layout->is_input)
        dx_add_feature(module, DX_FEATURE_LAYER_FROM_VERTEX);
    if (semantic == DX_STENCIL_REFERENCE) dx_add_feature(module, DX_FEATURE_STENCIL_REFERENCE);
    if (semantic == DX_BARYCENTRICS) {
        dx_require_model(module, 61, "reading barycentric coordinates");
        dx_add_feature(module, DX_FEATURE_BARYCENTRICS);
    }
    if (semantic == DX_SHADING_RATE) {
        dx_require_model(module, 64, "the shading rate");
        dx_add_feature(module, DX_FEATURE_SHADING_RATE);
    }
}

static void place_builtin(SignatureLayout *layout, const Varying *varying) {
    static const char *const depth_names[] = {"SV_Depth", "SV_DepthLessEqual",
                                              "SV_DepthGreaterEqual"};
    DxSemantic semantic = builtin_semantic(layout, varying->io.builtin);
    if (semantic == DX_ARBITRARY || has_semantic(layout->signature, semantic)) return;
    Varying sample_index = {.type = TYPE_U32, .io.builtin = BUILTIN_SAMPLE_INDEX};
    if (semantic == DX_SAMPLE_INDEX) varying = &sample_index;
    DxElement element = element_for(layout, varying);
    element.name = semantic == DX_DEPTH ? depth_names[varying->io.depth_mode]
                                        : builtin_semantic_name(varying->io.builtin);
    element.semantic = semantic + varying->io.depth_mode; // the two modes follow DX_DEPTH
    bool has_row = (layout->is_input || layout->is_interstage) && semantic != DX_SAMPLE_INDEX &&
                   semantic != DX_BARYCENTRICS;
    element.row = has_row ? take_next_row(layout) : DX_NO_ROW;
    note_semantic_needs(layout, semantic);
    add_element(layout, element);
}

static void lay_out_signature(SignatureLayout layout) {
    DxSignature *signature = layout.signature;
    const Varyings *varyings = layout.varyings;
    signature->placements = NEW(layout.module->shader->context, DxPlacement, varyings->count);
    // A fragment stage with inputs declares the position, read or not, so that row 0 is no gap.
    Sampling position_sampling = SAMPLING_CENTER;
    bool has_position = layout.is_input && layout.is_interstage && varyings->count;
    for (uint32_t i = 0; i < varyings->count; i++) {
        if (varyings->items[i].io.builtin == BUILTIN_POSITION) {
            has_position = true;
            position_sampling = varyings->items[i].io.sampling;
        }
    }
    if (has_position) place_position(&layout, position_sampling);
    layout.taken_rows = layout.is_interstage ? 1 : 0; // row 0 is the position's

    for (uint32_t i = 0; i < varyings->count; i++) {
        const Varying *varying = &varyings->items[i];
        BuiltinValue builtin = varying->io.builtin;
        if (builtin != BUILTIN_POSITION)
            signature->placements[i].element = signature->elements.count;
        if (builtin == BUILTIN_NONE)
            signature->placements[i] = place_location(&layout, varying);
        else if (builtin == BUILTIN_CLIP_DISTANCES || builtin == BUILTIN_CULL_DISTANCES)
            place_distances(&layout, varying);
        else
            place_builtin(&layout, varying);
        if (varying->io.has_blend_source)
            layout.module->shader->needs |= UMBER_NEEDS_DUAL_SOURCE_BLENDING;
    }
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const DxElement *element = &signature->elements.items[i];
        if (element->row == DX_NO_ROW) continue;
        signature->row_count = max_u32(signature->row_count, (uint32_t)element->row + 1);
        signature->scalar_count = max_u32(
            signature->scalar_count, 4 * (uint32_t)element->row + element->column + element->width);
    }
}

void dx_lay_out_signatures(DxModule *module) {
    const Shader *shader = module->shader;
    UmberStage stage = shader->entry->stage;
    lay_out_signature((SignatureLayout){.module = module,
                                        .signature = &module->inputs,
                                        .varyings = &shader->inputs,
                                        .is_input = true,
                                        .is_interstage = stage == UMBER_FRAGMENT});
    lay_out_signature((SignatureLayout){.module = module,
                                        .signature = &module->outputs,
                                        .varyings = &shader->outputs,
                                        .is_interstage = stage == UMBER_VERTEX});
}

enum { SCALAR_MASK_WORDS = 4 * D3D_STAGE_REGISTERS / 32 };

// Sets a bit for each scalar of a signature that the code uses.
static void used_scalars(const DxSignature *signature, uint32_t mask[SCALAR_MASK_WORDS]) {
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const DxElement *element = &signature->elements.items[i];
        if (element->row != DX_NO_ROW)
            mask[element->row / 8] |= element->used << (element->row % 8 * 4 + element->column);
    }
}

// The runtime uses the table to bound what view instancing must replicate, so it is safe to say
// that every output depends on the view and on every input that is read.
static void list_dependencies(DxModule *module) {
    Context *context = module->shader->context;
    uint32_t read[SCALAR_MASK_WORDS] = {0}, written[SCALAR_MASK_WORDS] = {0};
    const uint32_t nothing[SCALAR_MASK_WORDS] = {0};
    used_scalars(&module->inputs, read);
    used_scalars(&module->outputs, written);
    uint32_t words = (module->outputs.scalar_count + 31) / 32;
    ARRAY_PUSH(context, module->dependencies, module->inputs.scalar_count);
    ARRAY_PUSH(context, module->dependencies, module->outputs.scalar_count);
    if (dx_has_feature(module, DX_FEATURE_VIEW_ID))
        ARRAY_APPEND(context, module->dependencies, written, words);
    for (uint32_t i = 0; i < module->inputs.scalar_count; i++)
        ARRAY_APPEND(context, module->dependencies, read[i / 32] >> i % 32 & 1 ? written : nothing,
                     words);
}

void dx_note_signature_use(DxModule *module) {
    const DxCode *code = &module->code;
    if (module->shader->entry->stage == UMBER_COMPUTE) return;
    for (uint32_t i = 0; i < code->order.count; i++) {
        const DxNode *node = dx_node(code, code->order.items[i]);
        bool reads = node->code == DX_LoadInput || node->code == DX_EvalSnapped ||
                     node->code == DX_EvalSampleIndex || node->code == DX_EvalCentroid;
        if (node->kind != DX_CALL || (!reads && node->code != DX_StoreOutput)) continue;
        DxSignature *signature = reads ? &module->inputs : &module->outputs;
        const uint32_t *arguments = dx_list(code, node);
        signature->elements.items[dx_constant_bits(code, arguments[1])].used |=
            1u << dx_constant_bits(code, arguments[3]);
    }
    list_dependencies(module);
}
