// Look-ups in the tables that constants.h declares.
#include "base/buffer.h"
#include "spirv/constants.h"

// The position of `value` in a table, or the table's count.
static uint32_t spirv_find_value(const SpirvNames *names, uint32_t value) {
    uint32_t low = 0, high = names->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (names->values[middle] == value) return middle;
        if (names->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return names->count;
}

const char *spirv_name(Context *context, const SpirvNames *names, uint32_t value) {
    uint32_t position = spirv_find_value(names, value);
    if (position == names->count) return text_format(context, "%u", (unsigned)value).data;

    const char *const *row = names->rows;
    const char *name = *row;
    for (uint32_t i = 0; i < position; i++) {
        name = strchr(name, ' ') + 1;
        if (!*name) name = *++row;
    }
    return text_to_string(context, (Text){name, (uint32_t)strcspn(name, " ")});
}

int spirv_result_words(uint32_t opcode) {
    if (opcode < SPIRV_DENSE_OPCODES) return spirv_opcode_result_words[opcode];
    uint32_t from_end = spirv_opcode_names.count - spirv_find_value(&spirv_opcode_names, opcode);
    return from_end ? spirv_opcode_result_words[COUNT_OF(spirv_opcode_result_words) - from_end]
                    : -1;
}
