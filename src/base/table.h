// A hash table of 32-bit ids. The caller keeps the keys, so one table serves every kind of key:
//
//     TableProbe probe = table_probe(&table, hash);
//     for (uint32_t id; (id = table_next(&probe));)
//         if (matches(id)) return id;
//     table_add(context, &table, hash, new_id);
#ifndef UMBER_BASE_TABLE_H
#define UMBER_BASE_TABLE_H

#include "base/context.h"

typedef struct {
    uint32_t hash, id; // id 0 marks a free slot
} TableSlot;

// All zeros is empty.
typedef struct {
    TableSlot *slots;
    uint32_t mask, count;
} Table;

typedef struct {
    const TableSlot *slots;
    uint32_t mask, hash, position;
} TableProbe;

static inline TableProbe table_probe(const Table *table, uint32_t hash) {
    return (TableProbe){table->slots, table->mask, hash, hash};
}

// The next id with the probe's hash, or 0.
static inline uint32_t table_next(TableProbe *probe) {
    if (!probe->slots) return 0;
    for (;;) {
        TableSlot slot = probe->slots[probe->position++ & probe->mask];
        if (slot.id == 0 || slot.hash == probe->hash) return slot.id;
    }
}

// Puts another id in the place of the one that the probe has just found.
static inline void table_replace(Table *table, const TableProbe *probe, uint32_t id) {
    table->slots[(probe->position - 1) & table->mask].id = id;
}

// Makes room for `count` ids in all, which spares the growth in steps.
void table_reserve(Context *context, Table *table, uint32_t count);
// Adds a non-zero id. Keys made to collide end the call with UMBER_LIMIT.
void table_add(Context *context, Table *table, uint32_t hash, uint32_t id);
// The same after a probe that found nothing, which then knows the slot.
static inline void table_add_after(Context *context, Table *table, const TableProbe *probe,
                                   uint32_t id) {
    enum { SHORT_PROBE = 16 };
    if (table->count >= table->mask / 2 || probe->position - probe->hash > SHORT_PROBE) {
        table_add(context, table, probe->hash, id);
        return;
    }
    table->slots[(probe->position - 1) & table->mask] = (TableSlot){probe->hash, id};
    table->count++;
}
Table table_copy(Context *context, const Table *table);

// Mixes a word into a hash; start from 0.
static inline uint32_t hash_word(uint32_t hash, uint64_t word) {
    uint64_t mixed = (word ^ (word >> 29) ^ ((uint64_t)hash << 3)) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93u) >> 32);
}

uint32_t hash_bytes(const void *data, size_t size);

#endif
