// Blocks, abbreviations and plain records of the bitstream.
#include "dxil/bitstream.h"

enum { END_BLOCK_ID, START_BLOCK_ID, DEFINE_ABBREVIATION_ID, PLAIN_RECORD_ID };

static size_t bits_position(const BitWriter *bits) {
    return (size_t)(bits->next - (uint8_t *)bits->buffer->data);
}

static void bits_attach(BitWriter *bits) {
    bits->next = (uint8_t *)bits->buffer->data + bits->buffer->size;
    bits->end = (uint8_t *)bits->buffer->data + bits->buffer->capacity;
}

BitWriter bits_begin(Buffer *buffer) {
    BitWriter bits = {.buffer = buffer};
    bits_attach(&bits);
    bits_reserve(&bits, 0);
    return bits;
}

void bits_finish(BitWriter *bits) {
    bits->buffer->size = bits_position(bits);
}

void bits_grow(BitWriter *bits, size_t size) {
    bits_finish(bits);
    buffer_grow(bits->buffer, size);
    bits_attach(bits);
}

void bits_start_record(BitWriter *bits, uint32_t code, size_t operand_count) {
    bits_reserve(bits, operand_count);
    bits_put(bits, PLAIN_RECORD_ID, BITS_ID_WIDTH);
    bits_put_operand(bits, code);
    bits_put_operand(bits, operand_count);
}

void bits_record(BitWriter *bits, uint32_t code, const uint32_t *operands, size_t count) {
    bits_start_record(bits, code, count);
    for (size_t i = 0; i < count; i++)
        bits_put_operand(bits, operands[i]);
}

void bits_define_abbreviation(BitWriter *bits, const BitsField *fields) {
    uint32_t count = 0;
    while (fields[count].kind != BITS_END)
        count++;
    bits_reserve(bits, count);
    bits_put(bits, DEFINE_ABBREVIATION_ID | count << BITS_ID_WIDTH, BITS_ID_WIDTH + 5);
    for (const BitsField *field = fields; field->kind != BITS_END; field++) {
        if (field->kind == BITS_LITERAL) {
            bits_put(bits, 1, 1);
            bits_put_variable(bits, field->value, 8);
        } else {
            bits_put(bits, field->kind << 1, 4);
            if (field->kind != BITS_ARRAY) bits_put_variable(bits, field->value, 5);
        }
    }
}

void bits_put_text(BitWriter *bits, Text text) {
    bits_reserve(bits, text.length / 8);
    bits_put_operand(bits, text.length);
    uint32_t done = 0;
    for (; done + 4 <= text.length; done += 4)
        bits_put(bits, load_u32(text.data + done), 32);
    for (; done < text.length; done++)
        bits_put(bits, (uint8_t)text.data[done], 8);
}

static void bits_align(BitWriter *bits) {
    bits_put(bits, 0, (0 - (8 * (uint32_t)bits_position(bits) + bits->count)) % 32);
}

size_t bits_start_block(BitWriter *bits, uint32_t block_id, bool is_outermost) {
    bits_reserve(bits, 0);
    bits_put(bits, START_BLOCK_ID, is_outermost ? 2 : BITS_ID_WIDTH);
    bits_put_variable(bits, block_id, 8);
    bits_put_variable(bits, BITS_ID_WIDTH, 4);
    bits_align(bits);
    bits_put(bits, 0, 32); // its length in words
    return bits_position(bits);
}

void bits_end_block(BitWriter *bits, size_t start) {
    bits_reserve(bits, 0);
    bits_put(bits, END_BLOCK_ID, BITS_ID_WIDTH);
    bits_align(bits);
    store_u32(bits->buffer->data + start - 4, (uint32_t)((bits_position(bits) - start) / 4));
}
