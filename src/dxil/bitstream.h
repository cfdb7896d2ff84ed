// LLVM's bitstream: blocks of records, packed into bits with the lowest first.
#ifndef UMBER_DXIL_BITSTREAM_H
#define UMBER_DXIL_BITSTREAM_H

#include "base/buffer.h"

// Every block but the outermost level gives this many bits to the id of an abbreviation.
enum { BITS_ID_WIDTH = 4, BITS_FIRST_ABBREVIATION = 4 };

typedef struct {
    Buffer *buffer;
    uint8_t *next, *end; // `buffer->size` lags behind `next` until bits_finish
    uint64_t pending;    // the bits of the byte at `next`
    uint32_t count;      // of those, below 8
} BitWriter;

// An abbreviation is a list of these.
typedef struct {
    enum { BITS_END, BITS_FIXED, BITS_VARIABLE, BITS_ARRAY, BITS_LITERAL } kind;
    uint32_t value; // the width, or the literal
} BitsField;

// Appends to `buffer`, whose size is a multiple of 4.
BitWriter bits_begin(Buffer *buffer);
void bits_finish(BitWriter *bits);
void bits_grow(BitWriter *bits, size_t size);

// Makes room for a record of this many operands. The calls that put single fields need it first.
static inline void bits_reserve(BitWriter *bits, size_t operands) {
    size_t size = 10 * operands + 64;
    if ((size_t)(bits->end - bits->next) < size) bits_grow(bits, size);
}

// `value` fits `width`, which is at most 56.
static inline void bits_put(BitWriter *bits, uint64_t value, uint32_t width) {
    uint64_t pending = bits->pending | value << bits->count;
    uint32_t count = bits->count + width;
    uint8_t *next = bits->next;
    store_u32(next, (uint32_t)pending);
    store_u32(next + 4, (uint32_t)(pending >> 32));
    bits->next = next + count / 8;
    bits->pending = pending >> (count & ~7u);
    bits->count = count % 8;
}

// In chunks of `width` bits, each of which has its top bit set if another follows.
static inline void bits_put_variable(BitWriter *bits, uint64_t value, uint32_t width) {
    uint64_t more = (uint64_t)1 << (width - 1);
    for (; value >= more * more; value >>= width - 1)
        bits_put(bits, (value & (more - 1)) | more, width);
    // The last one or two go without a branch, which would be hard to predict.
    uint32_t has_two = value >= more;
    uint64_t first = (value & (more - 1)) | has_two * more;
    bits_put(bits, first | value >> (width - 1) << width, width << has_two);
}

// The sign goes in the lowest bit.
static inline uint64_t bits_of_signed(int64_t number) {
    return number < 0 ? (0 - (uint64_t)number) << 1 | 1 : (uint64_t)number << 1;
}

// Starts a record with no abbreviation; its operands follow by bits_put_operand.
void bits_start_record(BitWriter *bits, uint32_t code, size_t operand_count);
static inline void bits_put_operand(BitWriter *bits, uint64_t operand) {
    bits_put_variable(bits, operand, 6);
}
void bits_record(BitWriter *bits, uint32_t code, const uint32_t *operands, size_t count);
void bits_define_abbreviation(BitWriter *bits, const BitsField *fields);
// An array of 8-bit characters, as the last field of an abbreviated record.
void bits_put_text(BitWriter *bits, Text text);

// Gives what bits_end_block needs.
size_t bits_start_block(BitWriter *bits, uint32_t block_id, bool is_outermost);
void bits_end_block(BitWriter *bits, size_t start);

#endif
