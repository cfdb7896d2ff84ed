// Edit distance between names.
#include "base/spelling.h"

#include "base/array.h"

// A change of case, or between '-' and '_', costs half as much as any other edit.
enum { SPELLING_LONGEST_NAME = 64, SPELLING_EDIT_COST = 2 };

static char spelling_fold(char letter) {
    if (letter == '-') return '_';
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static uint32_t spelling_change_cost(char from, char to) {
    if (from == to) return 0;
    return spelling_fold(from) == spelling_fold(to) ? 1 : SPELLING_EDIT_COST;
}

// Counts insertions, deletions, changes, and swaps of neighbours.
static uint32_t spelling_distance(Text a, Text b) {
    uint32_t rows[3][SPELLING_LONGEST_NAME + 1] = {{0}};
    for (uint32_t j = 0; j <= b.length; j++)
        rows[0][j] = j * SPELLING_EDIT_COST;
    for (uint32_t i = 1; i <= a.length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i * SPELLING_EDIT_COST;
        for (uint32_t j = 1; j <= b.length; j++) {
            uint32_t changed = above[j - 1] + spelling_change_cost(a.data[i - 1], b.data[j - 1]);
            row[j] = min_u32(changed, min_u32(above[j], row[j - 1]) + SPELLING_EDIT_COST);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = min_u32(row[j], two_above[j - 2] + SPELLING_EDIT_COST);
        }
    }
    return rows[a.length % 3][b.length];
}

void suggestion_consider(Suggestion *suggestion, Text candidate) {
    Text mistyped = suggestion->mistyped;
    uint32_t longer = max_u32(mistyped.length, candidate.length);
    uint32_t shorter = min_u32(mistyped.length, candidate.length);
    // A third of the letters may be wrong.
    uint32_t allowed = max_u32(1, longer / 3 * SPELLING_EDIT_COST);
    if (suggestion->nearest.length) {
        if (suggestion->distance == 0) return;
        allowed = min_u32(allowed, suggestion->distance - 1);
    }
    if (longer > SPELLING_LONGEST_NAME || (longer - shorter) * SPELLING_EDIT_COST > allowed) return;
    uint32_t distance = spelling_distance(mistyped, candidate);
    if (distance > allowed) return;
    suggestion->nearest = candidate;
    suggestion->distance = distance;
}
