// Memory that is addressed in bytes: storage buffers, uniform buffers and WGSL's workgroup
// `buffer`.
#include "dxil/translate.h"

enum { UNIFORM_ROW_SIZE = 16 };

// ---- Storage -----------------------------------------------------------------------------------

// One load or store of up to four scalars. Before shader model 6.2 only words can be moved, and
// before 6.3 nothing wider, so 64-bit scalars go as pairs of words in every model.
static void access_storage(DxTranslator *translator, const DxPlace *place, uint32_t offset,
                           DxType type, uint32_t count, DxValue *loaded, const DxValue *stored) {
    DxCode *code = translator->code;
    const DxResource *resource = &translator->module->resources.items[place->base];
    bool is_raw = translator->module->shader_model >= 62;
    DxValue arguments[9] = {place->handle};
    if (resource->shape == DX_STRUCTURED_BUFFER) {
        arguments[1] = dx_position(code, place->dynamic, place->scale / resource->size,
                                   offset / resource->size);
        arguments[2] = dx_u32(code, 0);
    } else {
        arguments[1] = dx_position(code, place->dynamic, place->scale, offset);
    }
    DxValue *mask_and_alignment = &arguments[loaded ? 3 : 7];
    if (is_raw || stored) mask_and_alignment[0] = dx_constant(code, DX_I8, (1u << count) - 1);
    if (is_raw) mask_and_alignment[1] = dx_u32(code, dx_type_bits(type) / 8);
    if (stored) {
        memcpy(&arguments[3], stored, count * sizeof *stored);
        dx_call(code, is_raw ? DX_RawBufferStore : DX_BufferStore, type, arguments);
        translator->buffer_epoch = ++translator->epoch;
        return;
    }
    uint32_t epoch = dx_resource_epoch(translator, place->base);
    DxValue call =
        dx_call_in_epoch(code, is_raw ? DX_RawBufferLoad : DX_BufferLoad, type, arguments, epoch);
    for (uint32_t i = 0; i < count; i++)
        loaded[i] = dx_member(call, i);
}

// ---- Uniforms ----------------------------------------------------------------------------------

// A constant buffer is read in rows of 16 bytes, whatever the layout of its contents.
static DxValue load_uniform(DxTranslator *translator, const DxPlace *place, uint32_t offset,
                            DxType type) {
    DxCode *code = translator->code;
    uint32_t size = dx_type_bits(type) / 8;
    // The address is known modulo `step`, which leaves this many places in a row to choose from.
    uint32_t step = place->dynamic ? min_u32(place->scale & (0 - place->scale), UNIFORM_ROW_SIZE)
                                   : UNIFORM_ROW_SIZE;
    step = max_u32(step, size);
    DxValue row, choice = 0;
    if (step == UNIFORM_ROW_SIZE) {
        if (!place->dynamic) // the validator rejects a constant row past the end
            offset %= translator->module->resources.items[place->base].size;
        row = dx_position(code, place->dynamic, place->scale / UNIFORM_ROW_SIZE,
                          offset / UNIFORM_ROW_SIZE);
    } else {
        DxValue steps = dx_position(code, place->dynamic, place->scale / step, offset / step);
        row = dx_with_number(code, OP_DIVIDE, steps, UNIFORM_ROW_SIZE / step);
        choice = dx_with_number(code, OP_REMAINDER, steps, UNIFORM_ROW_SIZE / step);
    }
    DxValue call = dx_call(code, DX_CBufferLoadLegacy, type, (DxValue[]){place->handle, row});
    DxValue scalar = dx_member(call, offset % step / size);
    for (uint32_t i = 1; i < UNIFORM_ROW_SIZE / step; i++) {
        DxValue is_chosen = dx_with_number(code, OP_EQUAL, choice, i);
        scalar =
            dx_select(code, is_chosen, dx_member(call, (i * step + offset % step) / size), scalar);
    }
    return scalar;
}

// ---- Any buffer --------------------------------------------------------------------------------

// The pieces in which a place's scalars are moved.
static Scalar piece_scalar(const DxTranslator *translator, const DxPlace *place) {
    Scalar scalar = type_scalar(place->type);
    if (place->kind == DX_IN_WORKGROUP_BUFFER) return translator->leaves.items[place->base].scalar;
    // Floats go as words, which is the form that drivers get from browsers.
    bool in_words =
        scalar_bits(scalar) == 64 || (scalar == SCALAR_F32 && place->kind == DX_IN_STORAGE);
    return in_words ? SCALAR_U32 : scalar;
}

static void access_pieces(DxTranslator *translator, const DxPlace *place, DxValue *loaded,
                          const DxValue *stored) {
    Scalar piece = piece_scalar(translator, place);
    DxType type = dx_scalar_type(piece);
    uint32_t size = scalar_bits(piece) / 8, count = fixed_types[place->type].size / size;
    for (uint32_t i = 0; i < count; i += place->kind == DX_IN_STORAGE ? 4 : 1) {
        uint32_t offset = place->offset + i * size;
        if (place->kind == DX_IN_STORAGE) {
            access_storage(translator, place, offset, type, min_u32(count - i, 4),
                           loaded ? loaded + i : NULL, loaded ? NULL : stored + i);
        } else if (place->kind == DX_IN_UNIFORM) {
            loaded[i] = load_uniform(translator, place, offset, type);
        } else {
            DxPlace word = {.type = type_of_scalar(piece),
                            .base = place->base,
                            .dynamic = place->dynamic,
                            .scale = place->scale / size,
                            .offset = offset / size};
            if (loaded)
                dx_load_variable(translator, &word, &loaded[i]);
            else
                dx_store_variable(translator, &word, &stored[i]);
        }
    }
}

enum { MOST_PIECES = 16 };

void dx_load_buffer(DxTranslator *translator, const DxPlace *place, DxValue *scalars) {
    Scalar scalar = type_scalar(place->type), piece = piece_scalar(translator, place);
    DxValue pieces[MOST_PIECES];
    access_pieces(translator, place, piece == scalar ? scalars : pieces, NULL);
    if (piece != scalar)
        dx_reinterpret(translator->code, dx_scalar_type(scalar), scalars, pieces,
                       8 * fixed_types[place->type].size / scalar_bits(piece));
}

void dx_store_buffer(DxTranslator *translator, const DxPlace *place, const DxValue *scalars) {
    DxValue pieces[MOST_PIECES];
    dx_reinterpret(translator->code, dx_scalar_type(piece_scalar(translator, place)), pieces,
                   scalars, type_width(place->type));
    access_pieces(translator, place, NULL, pieces);
}

static DxValue buffer_end(DxTranslator *translator, const DxPlace *place) {
    DxCode *code = translator->code;
    if (place->end) return place->end;
    if (place->kind == DX_IN_WORKGROUP_BUFFER) {
        const DxLeaf *leaf = &translator->leaves.items[place->base];
        return dx_u32(code, leaf->length * (scalar_bits(leaf->scalar) / 8));
    }
    const DxResource *resource = &translator->module->resources.items[place->base];
    if (place->kind == DX_IN_UNIFORM) return dx_u32(code, resource->size);
    DxValue size =
        dx_member(dx_call(code, DX_GetDimensions, DX_VOID, (DxValue[]){place->handle, 0}), 0);
    return resource->shape == DX_STRUCTURED_BUFFER ? dx_position(code, size, resource->size, 0)
                                                   : size;
}

DxValue dx_buffer_length(DxTranslator *translator, const Inst *inst) {
    DxCode *code = translator->code;
    const DxPlace *place = dx_place(translator, inst->a);
    const TypeInfo *info = type_info(translator->pool, place->type);
    if (info->kind == KIND_BUFFER && info->count) return dx_u32(code, info->count);
    DxValue start = dx_position(code, place->dynamic, place->scale, place->offset);
    DxValue size = dx_binary(code, OP_SUBTRACT, SCALAR_U32, buffer_end(translator, place), start);
    return inst->op == OP_BUFFER_LENGTH ? size
                                        : dx_with_number(code, OP_DIVIDE, size, info->stride);
}
