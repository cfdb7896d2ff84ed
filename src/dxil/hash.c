// The container's digest: MD5 (RFC 1321) but for the last block, which holds the length at both
// ends. D3D12 refuses a shader whose digest is wrong.
#include "dxil/module.h"

enum { DIGEST_OFFSET = 4, HASHED_FROM = 20, MD5_BLOCK_SIZE = 64, MD5_LAST_DATA = 56 };

// The integer parts of 2^32 * |sin(n + 1)|.
static const uint32_t md5_sines[64] = {
    0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613, 0xFD469501,
    0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193, 0xA679438E, 0x49B40821,
    0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D, 0x02441453, 0xD8A1E681, 0xE7D3FBC8,
    0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED, 0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A,
    0xFFFA3942, 0x8771F681, 0x6D9D6122, 0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70,
    0x289B7EC6, 0xEAA127FA, 0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665,
    0xF4292244, 0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
    0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB, 0xEB86D391,
};

static inline uint32_t md5_turn(uint32_t sum, uint32_t next, uint32_t shift) {
    return next + (sum << shift | sum >> (32 - shift));
}

// Each step waits for `b`, so each mix does what it can without it first.
#define MD5_MIX_1(b, c, d) ((d) ^ ((b) & ((c) ^ (d))))
#define MD5_MIX_2(b, c, d) (((c) & ~(d)) + ((b) & (d)))
#define MD5_MIX_3(b, c, d) ((b) ^ ((c) ^ (d)))
#define MD5_MIX_4(b, c, d) ((c) ^ ((b) | ~(d)))

// Step n reads the word at `(first + stride * n) mod 16`.
#define MD5_STEP(mix, a, b, c, d, n, first, stride, shift)                                         \
    a = md5_turn(a + md5_sines[n] + load_u32(block + ((first) + (stride) * (n)) % 16 * 4) +        \
                     mix(b, c, d),                                                                 \
                 b, shift)
#define MD5_FOUR_STEPS(mix, n, first, stride, shift_a, shift_d, shift_c, shift_b)                  \
    MD5_STEP(mix, a, b, c, d, n, first, stride, shift_a);                                          \
    MD5_STEP(mix, d, a, b, c, (n) + 1, first, stride, shift_d);                                    \
    MD5_STEP(mix, c, d, a, b, (n) + 2, first, stride, shift_c);                                    \
    MD5_STEP(mix, b, c, d, a, (n) + 3, first, stride, shift_b)
#define MD5_ROUND(mix, n, ...)                                                                     \
    MD5_FOUR_STEPS(mix, n, __VA_ARGS__);                                                           \
    MD5_FOUR_STEPS(mix, (n) + 4, __VA_ARGS__);                                                     \
    MD5_FOUR_STEPS(mix, (n) + 8, __VA_ARGS__);                                                     \
    MD5_FOUR_STEPS(mix, (n) + 12, __VA_ARGS__)

static void md5_add_block(uint32_t state[4], const uint8_t *block) {
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    MD5_ROUND(MD5_MIX_1, 0, 0, 1, 7, 12, 17, 22);
    MD5_ROUND(MD5_MIX_2, 16, 1, 5, 5, 9, 14, 20);
    MD5_ROUND(MD5_MIX_3, 32, 5, 3, 4, 11, 16, 23);
    MD5_ROUND(MD5_MIX_4, 48, 0, 7, 6, 10, 15, 21);
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

void dx_sign(uint8_t *container, uint32_t size) {
    uint32_t state[4] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
    const uint8_t *data = container + HASHED_FROM;
    uint32_t length = size - HASHED_FROM, rest = length % MD5_BLOCK_SIZE;
    for (uint32_t done = 0; done < length - rest; done += MD5_BLOCK_SIZE)
        md5_add_block(state, data + done);

    // The rest goes into the last block, after the length, if it fits; else into one of its own.
    uint8_t tail[2 * MD5_BLOCK_SIZE] = {0};
    uint8_t *last = tail + MD5_BLOCK_SIZE, *place = rest < MD5_LAST_DATA ? last + 4 : tail;
    memcpy(place, data + length - rest, rest);
    place[rest] = 0x80;
    if (place == tail) md5_add_block(state, tail);
    store_u32(last, length << 3);
    store_u32(last + MD5_BLOCK_SIZE - 4, length << 1 | 1);
    md5_add_block(state, last);
    for (uint32_t i = 0; i < 4; i++)
        store_u32(container + DIGEST_OFFSET + 4 * i, state[i]);
}
