// Look-ups in the generated tables of words and letters.
#include "wgsl/words.h"

#include "ir/ir.h"
#include "wgsl/syntax.h"

#include "wgsl/letters.inc"
#include "wgsl/words.inc"

const WgslWord *wgsl_word_in_role(uint32_t first, WgslWordRole role) {
    const WgslWord *word = &wgsl_words[first];
    while (word->role != role && word->has_next_role)
        word++;
    return word->role == role ? word : NULL;
}

const char *wgsl_spelling(WgslWordRole role, uint32_t value) {
    uint32_t row = WGSL_WORD_ROWS - 1;
    while (row && (wgsl_words[row].role != role || wgsl_words[row].value != value))
        row--;
    return wgsl_words[row].spelling;
}

WgslLetterClass wgsl_letter_class(uint32_t code_point) {
    size_t low = 0, high = COUNT_OF(wgsl_letter_runs);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (wgsl_letter_runs[middle] >> 2 <= code_point)
            low = middle;
        else
            high = middle;
    }
    return (WgslLetterClass)(wgsl_letter_runs[low] & 3);
}
