// The RTS0 part: a header, a row for each parameter, and then what each row points to. The layout
// is that of DXC's DxilRootSignatureSerializer.cpp.
#include "dxil/root_signature.h"

enum {
    RTS0_VERSION_1_0 = 1,
    RTS0_ALLOW_INPUT_LAYOUT = 1,
    RTS0_TABLE = 0,
    RTS0_CONSTANTS = 1,
    RTS0_VISIBLE_TO_ALL = 0,
    // In words.
    RTS0_HEADER_SIZE = 6,
    RTS0_ROW_SIZE = 3,
};

static void root_signature_add_table(Buffer *part, const UmberRootParameter *table) {
    static const char range_types[] = "tubs"; // D3D12_DESCRIPTOR_RANGE_TYPE
    buffer_add_u32(part, (uint32_t)table->range_count);
    buffer_add_u32(part, (uint32_t)part->size + 4); // the ranges follow
    for (size_t i = 0; i < table->range_count; i++) {
        UmberDescriptorRange range = table->ranges[i];
        buffer_add_u32(part, (uint32_t)(strchr(range_types, range.register_class) - range_types));
        buffer_add_u32(part, range.count ? range.count : UINT32_MAX);
        buffer_add_u32(part, range.first.index);
        buffer_add_u32(part, range.first.space);
        buffer_add_u32(part, range.table_offset);
    }
}

Text dxil_root_signature_part(Context *context, const UmberRootParameter *parameters, size_t count,
                              UmberStage stage) {
    Buffer part = {.context = context};
    buffer_extend(&part, 4 * (RTS0_HEADER_SIZE + RTS0_ROW_SIZE * count));
    for (size_t i = 0; i < count; i++) {
        const UmberRootParameter *parameter = &parameters[i];
        bool is_table = parameter->kind != UMBER_ROOT_CONSTANTS;
        char *row = part.data + 4 * (RTS0_HEADER_SIZE + RTS0_ROW_SIZE * i);
        store_u32(row, is_table ? RTS0_TABLE : RTS0_CONSTANTS);
        store_u32(row + 4, RTS0_VISIBLE_TO_ALL);
        store_u32(row + 8, (uint32_t)part.size);
        if (is_table) {
            root_signature_add_table(&part, parameter);
        } else {
            buffer_add_u32(&part, parameter->buffer.index);
            buffer_add_u32(&part, parameter->buffer.space);
            buffer_add_u32(&part, parameter->word_count);
        }
    }

    uint32_t static_sampler_count = 0, static_sampler_offset = (uint32_t)part.size;
    uint32_t flags = stage == UMBER_COMPUTE ? 0 : RTS0_ALLOW_INPUT_LAYOUT;
    const uint32_t header[RTS0_HEADER_SIZE] = {RTS0_VERSION_1_0,      (uint32_t)count,
                                               4 * RTS0_HEADER_SIZE,  static_sampler_count,
                                               static_sampler_offset, flags};
    for (size_t i = 0; i < RTS0_HEADER_SIZE; i++)
        store_u32(part.data + 4 * i, header[i]);
    return (Text){part.data, (uint32_t)part.size};
}
