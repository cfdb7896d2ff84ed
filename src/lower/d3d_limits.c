// Direct3D's limits, from d3d12.h. Those of shader model 5.0 are the same.
#include "lower/d3d_limits.h"

enum {
    D3D_MOST_THREADS = 1024,
    D3D_MOST_THREADS_IN_Z = 64,
    D3D_MOST_WORKGROUP_BYTES = 32768,
    D3D_LEAST_LANES = 4,
    D3D_MOST_LANES = 128,
    D3D_TARGET_COUNT = 8,
    D3D_DISTANCE_COUNT = 8,
};

static void d3d_check_workgroup(const Shader *shader) {
    const Function *entry = shader->entry;
    uint32_t size[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        size[axis] = shader_workgroup_size(shader, axis);
    if (workgroup_invocation_count(shader) > D3D_MOST_THREADS || size[2] > D3D_MOST_THREADS_IN_Z)
        context_fail(
            shader->context, entry->span,
            "the workgroup size is %u x %u x %u, but D3D allows %d invocations, and %d in z",
            size[0], size[1], size[2], D3D_MOST_THREADS, D3D_MOST_THREADS_IN_Z);
    if (!entry->subgroup_size) return;
    uint32_t lanes = (uint32_t)constant_bits(&shader->pool, entry->subgroup_size);
    if (lanes < D3D_LEAST_LANES || lanes > D3D_MOST_LANES)
        context_fail(shader->context, entry->span,
                     "the subgroup size is %u, but D3D allows %d to %d", lanes, D3D_LEAST_LANES,
                     D3D_MOST_LANES);
}

void d3d_fail_stage_registers(const Shader *shader, bool are_inputs) {
    context_fail(shader->context, shader->entry->span,
                 "the entry point's %s need more than D3D's %d registers",
                 are_inputs ? "inputs" : "outputs", D3D_STAGE_REGISTERS);
}

// Distances share registers, so they are counted apart.
static bool d3d_builtin_takes_register(BuiltinValue builtin) {
    switch (builtin) {
    case BUILTIN_POSITION:
    case BUILTIN_VERTEX_INDEX:
    case BUILTIN_INSTANCE_INDEX:
    case BUILTIN_FRONT_FACING:
    case BUILTIN_PRIMITIVE_INDEX:
    case BUILTIN_LAYER:
    case BUILTIN_VIEWPORT_INDEX:
    case BUILTIN_SHADING_RATE: return true;
    default: return false;
    }
}

static void d3d_check_varyings(const Shader *shader, bool are_inputs) {
    const Varyings *varyings = are_inputs ? &shader->inputs : &shader->outputs;
    bool are_targets = !are_inputs && shader->entry->stage == UMBER_FRAGMENT;
    Span span = shader->entry->span;
    uint64_t distances = 0, registers = 0;
    for (uint32_t i = 0; i < varyings->count; i++) {
        Type type = varyings->items[i].type;
        Io io = varyings->items[i].io;
        bool is_new_location =
            !io.builtin && (i == 0 || varyings->items[i - 1].io.location != io.location);
        registers += is_new_location || d3d_builtin_takes_register(io.builtin);
        if (!type_is_numeric(type))
            distances += type_info(&shader->pool, type)->count;
        else if (scalar_bits(type_scalar(type)) == 64)
            context_fail(shader->context, span,
                         "D3D cannot pass 64-bit components in or out of a stage");
        if (are_targets && !io.builtin &&
            (uint64_t)io.location + io.blend_source >= D3D_TARGET_COUNT)
            context_fail(shader->context, span,
                         "an output has location %u, but D3D has %d render targets", io.location,
                         D3D_TARGET_COUNT);
    }
    if (distances > D3D_DISTANCE_COUNT)
        context_fail(shader->context, span, "D3D allows %d clip and cull distances in all",
                     D3D_DISTANCE_COUNT);
    if (registers + (distances + 3) / 4 > D3D_STAGE_REGISTERS)
        d3d_fail_stage_registers(shader, are_inputs);
}

void d3d_check_stage(const Shader *shader) {
    if (shader->entry->stage == UMBER_COMPUTE) d3d_check_workgroup(shader);
    d3d_check_varyings(shader, true);
    d3d_check_varyings(shader, false);
}

void d3d_check_workgroup_storage(const Shader *shader, uint64_t bytes) {
    if (bytes > D3D_MOST_WORKGROUP_BYTES)
        context_fail(shader->context, shader->entry->span,
                     "the workgroup variables take %llu bytes, but D3D allows %d",
                     (unsigned long long)bytes, D3D_MOST_WORKGROUP_BYTES);
}

void d3d_check_uniform_buffer(const Shader *shader, const Global *buffer, uint32_t bytes) {
    if (bytes > D3D_LARGEST_UNIFORM_BUFFER)
        context_fail(shader->context, buffer->span,
                     "the uniform buffer '%.*s' has %u bytes, but D3D allows %d",
                     TEXT_ARGUMENTS(buffer->name), bytes, D3D_LARGEST_UNIFORM_BUFFER);
}
