// Open addressing with linear probing, at most half full.
#include "base/table.h"

// Chance gives runs of under 100 slots in the largest table; a longer one was made on purpose.
enum { LONGEST_PROBE = 512 };

static void table_place(Context *context, Table *table, TableSlot slot) {
    uint32_t position = slot.hash;
    while (table->slots[position & table->mask].id) {
        if (++position - slot.hash > LONGEST_PROBE)
            context_fail_limit(context, NO_SPAN, "the number of colliding hashes", LONGEST_PROBE);
    }
    table->slots[position & table->mask] = slot;
}

void table_reserve(Context *context, Table *table, uint32_t count) {
    size_t size = 32;
    while (size / 2 <= count)
        size *= 2;
    Table old = *table;
    if (size - 1 <= old.mask) return;
    table->slots = NEW(context, TableSlot, size);
    table->mask = (uint32_t)(size - 1);
    for (uint32_t i = 0; old.slots && i <= old.mask; i++) {
        if (old.slots[i].id) table_place(context, table, old.slots[i]);
    }
}

void table_add(Context *context, Table *table, uint32_t hash, uint32_t id) {
    if (table->count >= table->mask / 2)
        table_reserve(context, table, table->mask); // twice the size
    table_place(context, table, (TableSlot){hash, id});
    table->count++;
}

Table table_copy(Context *context, const Table *table) {
    Table copy = *table;
    if (table->slots)
        copy.slots = arena_copy(context, table->slots, (table->mask + 1) * sizeof(TableSlot));
    return copy;
}

uint32_t hash_bytes(const void *data, size_t size) {
    const char *bytes = data;
    uint32_t hash = (uint32_t)size;
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_word(hash, word);
    }
    word = 0;
    while (size--)
        word = word << 8 | (uint8_t)bytes[size];
    return hash_word(hash, word);
}
