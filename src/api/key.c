// The cache key: BLAKE2s-256 (RFC 7693) of the version, the source and the options. A cache may
// hold shaders from strangers, so the hash must resist collisions that are looked for.
#include "api/call.h"
#include "api/options.h"
#include "base/number.h"

enum { KEY_BLOCK_SIZE = 64 };

typedef struct {
    uint32_t state[8];
    uint8_t block[KEY_BLOCK_SIZE];
    size_t block_size;
    uint64_t total_size;
} KeyHash;

static const uint32_t key_initial_state[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                                              0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};

static inline uint32_t key_rotate(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static inline void key_mix(uint32_t *work, int a, int b, int c, int d, uint32_t x, uint32_t y) {
    work[a] += work[b] + x;
    work[d] = key_rotate(work[d] ^ work[a], 16);
    work[c] += work[d];
    work[b] = key_rotate(work[b] ^ work[c], 12);
    work[a] += work[b] + y;
    work[d] = key_rotate(work[d] ^ work[a], 8);
    work[c] += work[d];
    work[b] = key_rotate(work[b] ^ work[c], 7);
}

static void key_compress(KeyHash *hash, bool is_last) {
    // The order in which each round takes the block's words, a hexadecimal digit each.
    static const uint64_t orders[10] = {
        0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
        0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
        0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0,
    };
    uint32_t work[16];
    memcpy(work, hash->state, sizeof hash->state);
    memcpy(work + 8, key_initial_state, sizeof key_initial_state);
    work[12] ^= (uint32_t)hash->total_size;
    work[13] ^= (uint32_t)(hash->total_size >> 32);
    if (is_last) work[14] = ~work[14];
    for (size_t round = 0; round < COUNT_OF(orders); round++) {
        uint32_t words[16];
        for (int i = 0; i < 16; i++)
            words[i] = load_u32(hash->block + 4 * (orders[round] >> (60 - 4 * i) & 15));
        for (int i = 0; i < 4; i++) // the columns, and then the diagonals
            key_mix(work, i, 4 + i, 8 + i, 12 + i, words[2 * i], words[2 * i + 1]);
        for (int i = 0; i < 4; i++)
            key_mix(work, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4, words[8 + 2 * i],
                    words[9 + 2 * i]);
    }
    for (int i = 0; i < 8; i++)
        hash->state[i] ^= work[i] ^ work[i + 8];
    hash->block_size = 0;
}

static void key_add_raw(KeyHash *hash, const void *data, size_t size) {
    for (const uint8_t *next = data; size;) {
        if (hash->block_size == KEY_BLOCK_SIZE) key_compress(hash, false);
        size_t room = KEY_BLOCK_SIZE - hash->block_size, taken = size < room ? size : room;
        memcpy(hash->block + hash->block_size, next, taken);
        hash->block_size += taken;
        hash->total_size += taken;
        next += taken;
        size -= taken;
    }
}

static void key_add_number(KeyHash *hash, uint64_t number) {
    uint8_t bytes[8];
    store_u32(bytes, (uint32_t)number);
    store_u32(bytes + 4, (uint32_t)(number >> 32));
    key_add_raw(hash, bytes, sizeof bytes);
}

static void key_add_pair(KeyHash *hash, uint32_t low, uint32_t high) {
    key_add_number(hash, (uint64_t)high << 32 | low);
}

// Each piece comes after its length, so that no two inputs run together alike.
static void key_add_bytes(KeyHash *hash, const void *data, size_t size) {
    key_add_number(hash, size);
    key_add_raw(hash, data, size);
}

static void key_add_string(KeyHash *hash, const char *string) {
    key_add_bytes(hash, string, string ? strlen(string) + 1 : 0);
}

static void key_add_table_options(KeyHash *hash, const OptionValues *values) {
    const OptionRow *row;
    for (size_t i = 0; (row = option_row(i)) != NULL; i++) {
        const char *field = (const char *)values + row->offset;
        if (!row->shapes_output || row->kind == OPTION_OTHER) continue;
        if (row->kind == OPTION_STRING) {
            key_add_string(hash, *(const char *const *)field);
            continue;
        }
        size_t size = row->kind == OPTION_FIELDS ? sizeof(uint32_t) : row->size;
        for (size_t offset = 0; offset < row->size; offset += size)
            key_add_number(hash, option_load(field + offset, size));
    }
}

// Adds the length of a list, and gives it.
static size_t key_add_count(KeyHash *hash, const void *items, size_t count) {
    key_add_number(hash, count);
    return items ? count : 0;
}

static void key_add_other_options(KeyHash *hash, const UmberEmitOptions *options) {
    key_add_number(hash, options->trim_outputs);
    if (key_add_count(hash, options->constant_buffer, options->constant_buffer != NULL))
        key_add_pair(hash, options->constant_buffer->index, options->constant_buffer->space);
    if (key_add_count(hash, options->linked_module, options->linked_module != NULL))
        key_add_bytes(hash, options->linked_module->source.bytes.data,
                      options->linked_module->source.bytes.length);
    for (size_t i = key_add_count(hash, options->overrides, options->override_count); i-- > 0;) {
        key_add_string(hash, options->overrides[i].name);
        key_add_number(hash, bits_of_f64(options->overrides[i].value));
    }
    const UmberBindingPoint *unchecked = options->unchecked_bindings;
    for (size_t i = key_add_count(hash, unchecked, options->unchecked_binding_count); i-- > 0;)
        key_add_pair(hash, unchecked[i].group, unchecked[i].binding);
    for (size_t i = key_add_count(hash, options->layout, options->layout_count); i-- > 0;) {
        UmberLayoutEntry entry = options->layout[i];
        key_add_pair(hash, entry.group, entry.binding);
        key_add_pair(hash, entry.kind, entry.visibility);
        key_add_pair(hash, entry.count, entry.dynamic_offset);
    }
    for (size_t i = key_add_count(hash, options->registers, options->register_count); i-- > 0;) {
        UmberBindingRegister row = options->registers[i];
        key_add_pair(hash, row.group, row.binding);
        key_add_pair(hash, row.target.index, row.target.space);
        key_add_number(hash, row.part);
    }
    for (size_t i = key_add_count(hash, options->root_constants, options->root_constant_count);
         i-- > 0;) {
        UmberRootConstant constant = options->root_constants[i];
        key_add_pair(hash, constant.group, constant.binding);
        key_add_pair(hash, constant.buffer.index, constant.buffer.space);
        key_add_pair(hash, constant.kind, constant.offset);
    }
}

UmberKey umber_cache_key(UmberBytes source, const UmberParseOptions *parse_options,
                         const UmberEmitOptions *emit_options) {
    UmberKey key;
    KeyHash hash = {0};
    memcpy(hash.state, key_initial_state, sizeof hash.state);
    hash.state[0] ^= 0x01010000 | sizeof key.bytes; // no secret, and this many bytes

    OptionValues values;
    option_copy_struct(&values.parse, sizeof values.parse, parse_options);
    option_copy_struct(&values.emit, sizeof values.emit, emit_options);
    key_add_string(&hash, UMBER_VERSION);
    key_add_bytes(&hash, source.data, source.size);
    key_add_table_options(&hash, &values);
    key_add_other_options(&hash, &values.emit);

    memset(hash.block + hash.block_size, 0, KEY_BLOCK_SIZE - hash.block_size);
    key_compress(&hash, true);
    for (size_t i = 0; i < COUNT_OF(hash.state); i++)
        store_u32(key.bytes + 4 * i, hash.state[i]);
    return key;
}
