// Tint's limits on what no device could run. WGSL leaves them to each compiler.
#include "wgsl/writer.h"

void wgsl_check_declared_type(const Printer *printer, Type type, Span span) {
    const TypeInfo *info = type_info(printer->pool, type);
    if (info->kind == KIND_POINTER) {
        if (info->space == SPACE_STORAGE) return;
        info = type_info(printer->pool, info->element);
    }
    if (info->holds & HOLDS_LONG_ARRAY)
        context_fail(printer->shader->context, span,
                     "outside a storage buffer, Chrome allows an array only %d elements",
                     LONG_ARRAY_COUNT - 1);
}

void wgsl_check_workgroup_size(const Printer *printer, const Function *entry) {
    uint64_t invocations = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        Value size = entry->workgroup_size[axis];
        if (value_is_constant(size)) invocations *= constant_bits(printer->pool, size);
        if (invocations > UINT32_MAX)
            context_fail(printer->shader->context, entry->span,
                         "Chrome allows a workgroup only %u invocations", UINT32_MAX);
    }
}
