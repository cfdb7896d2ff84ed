// Finds the buffers whose layout a target cannot declare, and takes loads and stores apart.
#include "lower/layout.h"

#include "ir/build.h"

// ---- Standard layouts --------------------------------------------------------------------------

typedef struct {
    uint32_t size, align; // under the standard layout; 0 if not yet known
    bool fits;            // the type's own offsets and strides obey that layout
} StandardLayout;

typedef struct {
    const Pool *pool;
    Layouts layouts;
    uint32_t least_align;  // of an array, a struct or a column: 16 in std140, and 1 in std430
    StandardLayout *known; // by type, from FIXED_TYPE_COUNT
} LayoutCheck;

static StandardLayout standard_layout(const LayoutCheck *check, Type type);

static bool layout_position_fits(const LayoutCheck *check, uint32_t position, uint64_t earliest,
                                 uint32_t align) {
    earliest = align_up(earliest, align);
    return position == earliest ||
           (check->layouts == LAYOUTS_STATED && position > earliest && position % align == 0);
}

static StandardLayout standard_struct_layout(const LayoutCheck *check, const TypeInfo *info) {
    StandardLayout layout = {.align = check->least_align, .fits = true};
    uint64_t end = 0;
    for (uint32_t i = 0; i < info->count; i++) {
        const Member *member = &info->members[i];
        StandardLayout inner = standard_layout(check, member->type);
        layout.fits &= inner.fits && layout_position_fits(check, member->offset, end, inner.align);
        layout.align = max_u32(layout.align, inner.align);
        end = (uint64_t)member->offset + inner.size;
    }
    layout.size = saturate_u32(align_up(end, layout.align));
    return layout;
}

static StandardLayout standard_layout(const LayoutCheck *check, Type type) {
    const TypeInfo *info = type_info(check->pool, type);
    if (info->kind == KIND_MATRIX)
        return (StandardLayout){info->size, info->align, info->align >= check->least_align};
    if (info->kind != KIND_ARRAY && info->kind != KIND_STRUCT)
        return (StandardLayout){info->size, info->align, info->kind != KIND_BUFFER};

    StandardLayout *layout = &check->known[type - FIXED_TYPE_COUNT];
    if (layout->align) return *layout;
    if (info->kind == KIND_STRUCT) return *layout = standard_struct_layout(check, info);
    StandardLayout inner = standard_layout(check, info->element);
    uint32_t align = max_u32(inner.align, check->least_align);
    bool fits = inner.fits && layout_position_fits(check, info->stride, inner.size, align);
    return *layout = (StandardLayout){info->size, align, fits};
}

// ---- Loads and stores in parts -----------------------------------------------------------------

// Longer arrays are copied by a loop.
enum { SPLIT_UNROLLED_SCALARS = 32 };

typedef enum {
    SPLIT_NOTHING,
    SPLIT_PADDING,    // what would be stored with its padding
    SPLIT_AGGREGATES, // that, and every struct and array
    SPLIT_TO_VECTORS,
} SplitDepth;

static bool type_has_padding(const TypeInfo *info) {
    if (info->kind == KIND_MATRIX) return fixed_types[info->element].count == 3;
    return info->holds & (HOLDS_16_BITS | HOLDS_64_BITS) || info->size / 4 != info->scalar_count;
}

static bool splits_access(const Pool *pool, SplitDepth depth, Type type, Op access) {
    const TypeInfo *info = type_info(pool, type);
    bool is_aggregate = info->kind == KIND_ARRAY || info->kind == KIND_STRUCT;
    if (depth == SPLIT_NOTHING || (!is_aggregate && info->kind != KIND_MATRIX)) return false;
    return depth == SPLIT_TO_VECTORS || (depth == SPLIT_AGGREGATES && is_aggregate) ||
           (access == OP_STORE && type_has_padding(info));
}

static bool splits_by_loop(const TypeInfo *info) {
    return info->kind == KIND_ARRAY && info->count > 1 &&
           info->scalar_count > SPLIT_UNROLLED_SCALARS;
}

static Value split_part_pointer(Builder *ir, Value pointer, const TypeInfo *whole, uint32_t index) {
    return whole->kind == KIND_STRUCT ? ir_member(ir, pointer, index)
                                      : ir_element(ir, pointer, ir_u32(ir, index));
}

typedef struct {
    Value counter, index;
} SplitLoop;

static SplitLoop split_loop_begin(Builder *ir) {
    Value counter = ir_var(ir, TYPE_U32, ir_u32(ir, 0));
    ir_loop(ir);
    return (SplitLoop){counter, ir_load(ir, counter)};
}

static void split_loop_end(Builder *ir, SplitLoop loop, uint32_t count) {
    ir_continuing(ir);
    Value next = ir_binary(ir, OP_ADD, loop.index, ir_u32(ir, 1));
    ir_store(ir, loop.counter, next);
    ir_break_if(ir, ir_compare(ir, OP_EQUAL, next, ir_u32(ir, count)));
    ir_end(ir);
}

static Value split_load(Builder *ir, SplitDepth depth, Value pointer, Type type) {
    if (!splits_access(ir->pool, depth, type, OP_LOAD)) return ir_load(ir, pointer);
    TypeInfo info = *type_info(ir->pool, type);
    if (splits_by_loop(&info)) {
        Value copy = ir_var(ir, type, 0);
        SplitLoop loop = split_loop_begin(ir);
        Value element = split_load(ir, depth, ir_element(ir, pointer, loop.index), info.element);
        ir_store(ir, ir_element(ir, copy, loop.index), element);
        split_loop_end(ir, loop, info.count);
        return ir_load(ir, copy);
    }
    Value *parts = NEW_UNINITIALIZED(ir->shader->context, Value, info.count);
    for (uint32_t i = 0; i < info.count; i++) {
        Value part = split_part_pointer(ir, pointer, &info, i);
        parts[i] = split_load(ir, depth, part, type_part(ir->pool, type, i));
    }
    return ir_construct(ir, type, parts, info.count);
}

static void split_store(Builder *ir, SplitDepth depth, Value pointer, Value value) {
    Type type = ir_type(ir, value);
    if (!splits_access(ir->pool, depth, type, OP_STORE)) {
        ir_store(ir, pointer, value);
        return;
    }
    TypeInfo info = *type_info(ir->pool, type);
    if (splits_by_loop(&info)) {
        SplitLoop loop = split_loop_begin(ir);
        Value element = constant_is_zero(ir->pool, value) ? constant_zero(ir->pool, info.element)
                                                          : ir_index(ir, value, loop.index);
        split_store(ir, depth, ir_element(ir, pointer, loop.index), element);
        split_loop_end(ir, loop, info.count);
        return;
    }
    for (uint32_t i = 0; i < info.count; i++) {
        Value part = ir_extract(ir, value, i);
        split_store(ir, depth, split_part_pointer(ir, pointer, &info, i), part);
    }
}

// How far to split an instruction; `depths` has a SplitDepth for each global.
static inline SplitDepth split_depth_of(const Shader *shader, const uint8_t *depths,
                                        const Function *function, const Inst *inst) {
    if (inst->op != OP_LOAD && inst->op != OP_STORE) return SPLIT_NOTHING;
    Type type = inst->op == OP_LOAD ? inst->type : value_type(shader, function, inst->b);
    if (type_is_numeric(type) && !type_is_matrix(type)) return SPLIT_NOTHING;
    Value root = value_root(function, inst->a);
    SplitDepth depth = value_is_global(root) ? depths[value_index(root)] : SPLIT_NOTHING;
    bool is_block = depth == SPLIT_PADDING && type_kind(&shader->pool, type) == KIND_STRUCT &&
                    type == global_contents(&shader->pool, shader_global(shader, root));
    if (is_block) depth = SPLIT_AGGREGATES;
    return splits_access(&shader->pool, depth, type, inst->op) ? depth : SPLIT_NOTHING;
}

static void split_function(Shader *shader, const uint8_t *depths, Function *function) {
    Value first = 1;
    while (first < function->insts.count &&
           !split_depth_of(shader, depths, function, &function->insts.items[first]))
        first++;
    if (first == function->insts.count) return;

    const Function *source = function_take_body(shader, function);
    Builder ir = ir_begin(shader, function);
    Copier copier = copier_begin(&ir, source);
    for (Value old = 1; old < source->insts.count; old++) {
        SplitDepth depth = split_depth_of(shader, depths, source, &source->insts.items[old]);
        Inst inst = copier_map(&copier, old);
        if (depth == SPLIT_NOTHING)
            copier.map[old] = copier_emit(&copier, inst);
        else if (inst.op == OP_LOAD)
            copier.map[old] = split_load(&ir, depth, inst.a, inst.type);
        else
            split_store(&ir, depth, inst.a, inst.b);
    }
}

// ---- The passes --------------------------------------------------------------------------------

static void apply_layouts(Shader *shader, const uint8_t *depths) {
    bool *to_words = NEW(shader->context, bool, shader->globals.count + 1);
    bool splits = false, redeclares = false;
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        splits |= depths[i] != SPLIT_NOTHING;
        to_words[i] = depths[i] == SPLIT_TO_VECTORS;
        redeclares |= to_words[i];
    }
    for (uint32_t i = 0; splits && i < shader->functions.count; i++)
        split_function(shader, depths, shader->functions.items[i]);
    if (redeclares) lower_to_words(shader, to_words);
}

void lower_layouts(Shader *shader, Layouts layouts) {
    Context *context = shader->context;
    const Pool *pool = &shader->pool;
    LayoutCheck std140 = {pool, layouts, 16, NEW(context, StandardLayout, pool->types.count + 1)};
    LayoutCheck std430 = {pool, layouts, 1, NEW(context, StandardLayout, pool->types.count + 1)};
    uint8_t *depths = NEW(context, uint8_t, shader->globals.count + 1);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        AddressSpace space = shader->globals.items[i].space;
        if (space == SPACE_PRIVATE || space == SPACE_HANDLE) continue;
        Type type = global_contents(pool, &shader->globals.items[i]);
        if (space == SPACE_WORKGROUP)
            depths[i] = type_kind(pool, type) == KIND_BUFFER ? SPLIT_TO_VECTORS : SPLIT_NOTHING;
        else if ((space == SPACE_IMMEDIATE && layouts == LAYOUTS_IMPLIED) ||
                 !standard_layout(space == SPACE_UNIFORM ? &std140 : &std430, type).fits)
            depths[i] = SPLIT_TO_VECTORS;
        else
            depths[i] = layouts == LAYOUTS_STATED ? SPLIT_AGGREGATES : SPLIT_PADDING;
    }
    apply_layouts(shader, depths);
}

void lower_buffers_to_words(Shader *shader, uint32_t spaces) {
    uint8_t *depths = NEW(shader->context, uint8_t, shader->globals.count + 1);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (spaces >> global->space & 1 &&
            type_kind(&shader->pool, global_contents(&shader->pool, global)) == KIND_BUFFER)
            depths[i] = SPLIT_TO_VECTORS;
    }
    apply_layouts(shader, depths);
}

void lower_workgroup_to_words(Shader *shader) {
    uint8_t *depths = NEW(shader->context, uint8_t, shader->globals.count + 1);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space != SPACE_WORKGROUP) continue;
        TypeKind kind = type_kind(&shader->pool, global_contents(&shader->pool, global));
        if (kind != KIND_SCALAR && kind != KIND_ATOMIC) depths[i] = SPLIT_TO_VECTORS;
    }
    apply_layouts(shader, depths);
}

void lower_split_to_words(Shader *shader, const bool *chosen) {
    uint8_t *depths = NEW(shader->context, uint8_t, shader->globals.count + 1);
    for (uint32_t i = 0; i < shader->globals.count; i++)
        depths[i] = chosen[i] ? SPLIT_TO_VECTORS : SPLIT_NOTHING;
    apply_layouts(shader, depths);
}
