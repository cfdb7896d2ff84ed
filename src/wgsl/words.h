// The words that WGSL gives a meaning. tools/generate_wgsl_tables.py lists them.
#ifndef UMBER_WGSL_WORDS_H
#define UMBER_WGSL_WORDS_H

#include "ir/type.h"

// What a word is, and so what its value is.
typedef enum {
    WORD_NONE,
    WORD_KEYWORD, // WgslTokenKind
    WORD_RESERVED,

    // Predeclared names, which a declaration may hide.
    WORD_TYPE,    // Type
    WORD_TEXTURE, // WORD_TEXTURE_VALUE
    WORD_VECTOR,  // the Type, with SCALAR_NONE
    WORD_MATRIX,  // likewise
    WORD_ARRAY,
    WORD_ATOMIC,
    WORD_POINTER,
    WORD_BUFFER,
    WORD_FUNCTION,      // Op
    WORD_ACCESS,        // Access
    WORD_ADDRESS_SPACE, // AddressSpace
    WORD_TEXEL_FORMAT,  // TexelFormat

    // Names that have a meaning in one context alone.
    WORD_ATTRIBUTE,     // WgslAttributeKind
    WORD_BUILTIN_VALUE, // BuiltinValue
    WORD_INTERPOLATION, // Interpolation
    WORD_SAMPLING,      // Sampling
    WORD_DEPTH_MODE,    // DepthMode
    WORD_SEVERITY,      // WgslSeverity
    WORD_RULE,          // WgslRule
    WORD_EXTENSION,     // UmberWgslFeature
    WORD_FEATURE,       // UmberWgslFeature
} WgslWordRole;

#define WORD_TEXTURE_VALUE(texture_class, dimension, arrayed, multisampled)                        \
    ((texture_class) | (dimension) << 8 | (arrayed) << 16 | (multisampled) << 24)

// A word with several roles has adjacent rows, in the order of WgslWordRole.
typedef struct {
    const char *spelling;
    uint8_t length;
    uint8_t role; // WgslWordRole
    bool has_next_role;
    uint32_t value;
} WgslWord;

// Row 0 has no role, nor have the spare rows at the end.
enum { WGSL_WORD_ROWS = 544, WGSL_WORD_SLOTS = 2048 };
extern const WgslWord wgsl_words[WGSL_WORD_ROWS];
// The first row of each spelling, by its hash, with linear probing.
extern const uint16_t wgsl_word_slots[WGSL_WORD_SLOTS];

// Of the first 16 bytes of a name, as little-endian words with zeros after a shorter name.
static inline uint32_t wgsl_hash_head(const uint64_t head[2]) {
    uint64_t mixed = head[0] ^ head[1] * 0xD6E8FEB86659FD93u;
    return (uint32_t)((mixed ^ mixed >> 31) * 0x9E3779B97F4A7C15u >> 32);
}

// The first row with this spelling, or 0.
static inline uint32_t wgsl_find_word(Text spelling, uint32_t head_hash) {
    for (uint32_t slot = head_hash;; slot++) {
        uint32_t row = wgsl_word_slots[slot % WGSL_WORD_SLOTS];
        const WgslWord *word = &wgsl_words[row];
        if (row == 0 || text_equal(spelling, (Text){word->spelling, word->length})) return row;
    }
}

// The row that gives this role to the word whose first row is `first`, or NULL.
const WgslWord *wgsl_word_in_role(uint32_t first, WgslWordRole role);
const char *wgsl_spelling(WgslWordRole role, uint32_t value);

// Unicode's XID_Continue and XID_Start, for code points above ASCII.
typedef enum { WGSL_NO_LETTER, WGSL_LATER_LETTER, WGSL_FIRST_LETTER } WgslLetterClass;
WgslLetterClass wgsl_letter_class(uint32_t code_point);

#endif
