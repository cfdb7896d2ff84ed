// The range of an integer in the function that is being built, worked out on demand from its
// definition and from the comparisons that are known to hold at the end of that function.
#ifndef UMBER_LOWER_RANGES_H
#define UMBER_LOWER_RANGES_H

#include "ir/build.h"

// Both ends are included. Signed and unsigned numbers stand for themselves.
typedef struct {
    int64_t low, high;
} Range;

// A scalar, or one component of a vector.
typedef struct {
    Value value;
    uint32_t component;
} Lane;

typedef struct {
    Lane left, right;
    Op relation; // LESS, LESS_EQUAL, EQUAL or NOT_EQUAL
} Fact;

typedef struct {
    const Builder *ir;
    bool is_off;       // only constants have a range
    ARRAY(Fact) facts; // the owner cuts it back when it leaves a region
    Words equals;      // for a LOAD, an older value that it equals, or 0
} Ranges;

// For a vector, a range that holds every component. Anything but i32 and u32 that is no constant
// gets all of int64_t.
Range range_of(const Ranges *ranges, Value value);
Range range_of_type(Type type);
// Whether 0 <= index < ARRAY_LENGTH of `array`, by a comparison with that very length.
bool range_is_below_length(const Ranges *ranges, Value index, Value array);

// These add to what is known from here on.
void ranges_assume(Ranges *ranges, Value condition, bool truth);
void ranges_assume_ordered(Ranges *ranges, Value lesser, Value greater);
void ranges_equate(Ranges *ranges, Value load, Value older);

static inline bool range_is_within(Range range, int64_t low, int64_t high) {
    return range.low >= low && range.high <= high;
}
static inline bool range_holds(Range range, int64_t number) {
    return range.low <= number && number <= range.high;
}

#endif
