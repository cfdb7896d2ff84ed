// Interval arithmetic over a value's definition. Each question gets a fixed amount of work, so the
// analysis is linear and costs nothing where no guard asks.
#include "lower/ranges.h"

enum {
    RANGE_FUEL = 40,       // values looked at for one question
    RANGE_FACT_REACH = 24, // the newest facts, which are all that a question sees
    RANGE_CONDITION_DEPTH = 6,
};

typedef struct {
    const Ranges *ranges;
    uint32_t fuel;
} RangeQuery;

static int64_t range_least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t range_greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static Range range_hull(Range a, Range b) {
    return (Range){range_least(a.low, b.low), range_greatest(a.high, b.high)};
}

static bool range_tracks(Type type) {
    return type_scalar(type) == SCALAR_I32 || type_scalar(type) == SCALAR_U32;
}

Range range_of_type(Type type) {
    switch (type_scalar(type)) {
    case SCALAR_BOOL: return (Range){0, 1};
    case SCALAR_I32: return (Range){INT32_MIN, INT32_MAX};
    case SCALAR_U32: return (Range){0, UINT32_MAX};
    default: return (Range){INT64_MIN, INT64_MAX};
    }
}

// One name for all the ways of getting at the same number.
static Lane lane_origin(const Ranges *ranges, Lane lane) {
    const Builder *ir = ranges->ir;
    for (uint32_t step = 0; step < RANGE_FUEL && value_is_inst(lane.value); step++) {
        const Inst *inst = ir_inst(ir, lane.value);
        if (inst->op == OP_LOAD && lane.value < ranges->equals.count &&
            ranges->equals.items[lane.value])
            lane.value = ranges->equals.items[lane.value];
        else if (inst->op == OP_EXTRACT && type_is_vector(ir_type(ir, inst->a)))
            lane = (Lane){inst->a, inst->b};
        else if (inst->op == OP_SWIZZLE)
            lane = (Lane){inst->a, swizzle_component(inst->b, lane.component)};
        else if (inst->op == OP_SPLAT)
            lane = (Lane){inst->a, 0};
        else if (inst->op == OP_CONSTRUCT && inst->c == type_width(inst->type))
            lane = (Lane){inst_list(ir->function, inst)[lane.component], 0};
        else
            break;
    }
    return lane;
}

static bool lanes_equal(Lane a, Lane b) {
    return a.value == b.value && a.component == b.component;
}

static Range range_of_constant(const Pool *pool, Lane lane) {
    int64_t number = scalar_to_integer(type_scalar(constant_type(pool, lane.value)),
                                       constant_component_bits(pool, lane.value, lane.component));
    return (Range){number, number};
}

static Range range_of_input(const Shader *shader, const Inst *input, uint32_t component) {
    enum { LARGEST_SUBGROUP = 128 };
    switch (shader->inputs.items[input->b].io.builtin) {
    case BUILTIN_LOCAL_INVOCATION_ID:
        return (Range){0, shader_workgroup_size(shader, component) - 1};
    case BUILTIN_LOCAL_INVOCATION_INDEX: return (Range){0, workgroup_invocation_count(shader) - 1};
    case BUILTIN_SUBGROUP_INVOCATION_ID: return (Range){0, LARGEST_SUBGROUP - 1};
    case BUILTIN_SUBGROUP_SIZE: return (Range){1, LARGEST_SUBGROUP};
    default: return range_of_type(input->type);
    }
}

// The least 2^n - 1 that is no less than `number`.
static int64_t range_mask_above(int64_t number) {
    for (uint32_t shift = 1; shift < 32; shift *= 2)
        number |= number >> shift;
    return number;
}

static Range range_of_product(Range a, Range b, Range unknown) {
    if (range_greatest(a.high, -a.low) > INT32_MAX && range_greatest(b.high, -b.low) > INT32_MAX)
        return unknown; // it might not fit 64 bits
    Range low = {range_least(a.low * b.low, a.low * b.high),
                 range_greatest(a.low * b.low, a.low * b.high)};
    Range high = {range_least(a.high * b.low, a.high * b.high),
                  range_greatest(a.high * b.low, a.high * b.high)};
    return range_hull(low, high);
}

// The exact result, which may not fit the type.
static Range range_of_binary(Op op, Range a, Range b, Range unknown) {
    bool are_natural = a.low >= 0 && b.low >= 0;
    switch (op) {
    case OP_ADD: return (Range){a.low + b.low, a.high + b.high};
    case OP_SUBTRACT: return (Range){a.low - b.high, a.high - b.low};
    case OP_MULTIPLY: return range_of_product(a, b, unknown);
    case OP_DIVIDE:
        if (b.low < 1) return unknown;
        return (Range){a.low / (a.low < 0 ? b.low : b.high),
                       a.high / (a.high < 0 ? b.high : b.low)};
    case OP_REMAINDER:
        if (b.low < 1) return unknown;
        return (Range){a.low < 0 ? 1 - b.high : 0,
                       range_least(range_greatest(a.high, 0), b.high - 1)};
    case OP_AND:
        if (are_natural) return (Range){0, range_least(a.high, b.high)};
        if (a.low >= 0) return (Range){0, a.high};
        return b.low >= 0 ? (Range){0, b.high} : unknown;
    case OP_OR:
    case OP_XOR:
        if (!are_natural) return unknown;
        return (Range){op == OP_OR ? range_greatest(a.low, b.low) : 0,
                       range_mask_above(a.high | b.high)};
    case OP_SHIFT_LEFT:
        if (!are_natural || b.high > 31) return unknown;
        return (Range){a.low << b.low, a.high << b.high};
    case OP_SHIFT_RIGHT:
        if (!are_natural) return unknown;
        return b.high > 31 ? (Range){0, a.high} : (Range){a.low >> b.high, a.high >> b.low};
    case OP_MIN: return (Range){range_least(a.low, b.low), range_least(a.high, b.high)};
    case OP_MAX: return (Range){range_greatest(a.low, b.low), range_greatest(a.high, b.high)};
    default: return range_hull(a, b); // SELECT
    }
}

static Range range_of_lane(RangeQuery *query, Lane lane);

static Range range_of_definition(RangeQuery *query, Lane lane, Range unknown) {
    const Builder *ir = query->ranges->ir;
    const Inst *inst = ir_inst(ir, lane.value);
    Lane first = {inst->a, lane.component}, second = {inst->b, lane.component};
    switch (inst->op) {
    case OP_INPUT: return range_of_input(ir->shader, inst, lane.component);
    case OP_COUNT_ONE_BITS:
    case OP_COUNT_LEADING_ZEROS:
    case OP_COUNT_TRAILING_ZEROS: return (Range){0, 32};
    case OP_CONVERT:
    case OP_BITCAST: {
        Type from = ir_type(ir, inst->a);
        return range_tracks(from) ? range_of_lane(query, first) : range_of_type(from);
    }
    case OP_NEGATE: {
        Range a = range_of_lane(query, first);
        return (Range){-a.high, -a.low};
    }
    case OP_CLAMP: { // some targets leave it open which bound wins when they cross
        Range low = range_of_lane(query, second);
        return range_hull(low, range_of_lane(query, (Lane){inst->c, lane.component}));
    }
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        if (!range_tracks(ir_type(ir, inst->b))) return unknown;
        break;
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_MIN:
    case OP_MAX:
    case OP_SELECT: break;
    default: return unknown;
    }
    // The second operand is the likelier to be a constant, so it goes first, while there is fuel.
    Range b = range_of_lane(query, second);
    return range_of_binary((Op)inst->op, range_of_lane(query, first), b, unknown);
}

static Range range_after_fact(Range range, Op relation, bool is_left, Range other) {
    if (relation == OP_NOT_EQUAL) {
        if (other.low != other.high) return range;
        return (Range){range.low + (range.low == other.low),
                       range.high - (range.high == other.low)};
    }
    int64_t gap = relation == OP_LESS;
    if (is_left || relation == OP_EQUAL) range.high = range_least(range.high, other.high - gap);
    if (!is_left || relation == OP_EQUAL) range.low = range_greatest(range.low, other.low + gap);
    return range;
}

static uint32_t oldest_fact_in_reach(const Ranges *ranges) {
    return ranges->facts.count - min_u32(ranges->facts.count, RANGE_FACT_REACH);
}

static Range range_by_definition(RangeQuery *query, Lane origin) {
    const Builder *ir = query->ranges->ir;
    if (value_is_constant(origin.value)) return range_of_constant(ir->pool, origin);
    Range unknown = range_of_type(ir_type(ir, origin.value));
    if (query->fuel == 0 || !value_is_inst(origin.value)) return unknown;
    query->fuel--;
    Range range = range_of_definition(query, origin, unknown);
    return range_is_within(range, unknown.low, unknown.high) ? range : unknown;
}

static Range range_of_lane(RangeQuery *query, Lane lane) {
    const Ranges *ranges = query->ranges;
    lane = lane_origin(ranges, lane);
    Range range = range_by_definition(query, lane);
    if (value_is_constant(lane.value)) return range;
    for (uint32_t i = oldest_fact_in_reach(ranges); i < ranges->facts.count; i++) {
        const Fact *fact = &ranges->facts.items[i];
        bool is_left = lanes_equal(fact->left, lane);
        if (!is_left && !lanes_equal(fact->right, lane)) continue;
        Range other = range_by_definition(query, is_left ? fact->right : fact->left);
        Range narrower = range_after_fact(range, fact->relation, is_left, other);
        if (narrower.low <= narrower.high) range = narrower; // else this code never runs
    }
    return range;
}

Range range_of(const Ranges *ranges, Value value) {
    Type type = ir_type(ranges->ir, value);
    if (!value_is_constant(value) && (ranges->is_off || !range_tracks(type)))
        return range_of_type(type);
    Range range = {INT64_MAX, INT64_MIN};
    for (uint32_t i = 0; i < type_width(type); i++) {
        RangeQuery query = {ranges, RANGE_FUEL};
        range = range_hull(range, range_of_lane(&query, (Lane){value, i}));
    }
    return range;
}

static bool same_array(const Builder *ir, Value a, Value b) {
    if (a == b) return true;
    return ir_is(ir, a, OP_MEMBER) && ir_is(ir, b, OP_MEMBER) &&
           ir_inst(ir, a)->a == ir_inst(ir, b)->a && ir_inst(ir, a)->b == ir_inst(ir, b)->b;
}

bool range_is_below_length(const Ranges *ranges, Value index, Value array) {
    const Builder *ir = ranges->ir;
    Lane lane = lane_origin(ranges, (Lane){index, 0});
    for (uint32_t i = oldest_fact_in_reach(ranges); i < ranges->facts.count; i++) {
        const Fact *fact = &ranges->facts.items[i];
        if (fact->relation == OP_LESS && lanes_equal(fact->left, lane) &&
            ir_is(ir, fact->right.value, OP_ARRAY_LENGTH) &&
            same_array(ir, ir_inst(ir, fact->right.value)->a, array))
            return true;
    }
    return false;
}

static void add_fact(Ranges *ranges, Value left, Op relation, Value right) {
    Type type = ir_type(ranges->ir, left);
    if (type != TYPE_I32 && type != TYPE_U32) return;
    Fact fact = {lane_origin(ranges, (Lane){left, 0}), lane_origin(ranges, (Lane){right, 0}),
                 relation};
    ARRAY_PUSH(ranges->ir->shader->context, ranges->facts, fact);
}

// The right side of `&&` (for true) or `||` (for false), if `load` is the end of
//     VAR result = left; IF left == truth; ...; STORE result, right; END; LOAD result
static Value short_circuit_right(const Builder *ir, Value load, bool truth) {
    Value variable = ir_inst(ir, load)->a;
    if (!ir_is(ir, load - 1, OP_END) || !ir_is(ir, variable, OP_VAR)) return 0;
    Value opener = ir_inst(ir, load - 1)->a, left = ir_inst(ir, variable)->a;
    const Inst *branch = ir_inst(ir, opener), *store = ir_inst(ir, load - 2);
    if (branch->op != OP_IF || branch->b || store->op != OP_STORE || store->a != variable) return 0;
    if (truth) return opener == variable + 1 && branch->a == left ? store->b : 0;
    bool tests_opposite = opener == variable + 2 && branch->a == variable + 1 &&
                          ir_is(ir, branch->a, OP_NOT) && ir_inst(ir, branch->a)->a == left;
    return tests_opposite ? store->b : 0;
}

static void assume_condition(Ranges *ranges, Value condition, bool truth, uint32_t depth) {
    if (!value_is_inst(condition) || depth == RANGE_CONDITION_DEPTH) return;
    const Inst *inst = ir_inst(ranges->ir, condition);
    switch (inst->op) {
    case OP_NOT: assume_condition(ranges, inst->a, !truth, depth + 1); break;
    case OP_AND:
    case OP_OR:
        if (truth != (inst->op == OP_AND)) break;
        assume_condition(ranges, inst->a, truth, depth + 1);
        assume_condition(ranges, inst->b, truth, depth + 1);
        break;
    case OP_LOAD: {
        Value right = short_circuit_right(ranges->ir, condition, truth);
        if (!right) break;
        assume_condition(ranges, ir_inst(ranges->ir, inst->a)->a, truth, depth + 1);
        assume_condition(ranges, right, truth, depth + 1);
        break;
    }
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        add_fact(ranges, inst->a, truth == (inst->op == OP_EQUAL) ? OP_EQUAL : OP_NOT_EQUAL,
                 inst->b);
        break;
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL: {
        bool rises = truth == (inst->op == OP_LESS || inst->op == OP_LESS_EQUAL);
        bool is_strict = truth == (inst->op == OP_LESS || inst->op == OP_GREATER);
        add_fact(ranges, rises ? inst->a : inst->b, is_strict ? OP_LESS : OP_LESS_EQUAL,
                 rises ? inst->b : inst->a);
        break;
    }
    default: break;
    }
}

void ranges_assume(Ranges *ranges, Value condition, bool truth) {
    if (!ranges->is_off) assume_condition(ranges, condition, truth, 0);
}

void ranges_assume_ordered(Ranges *ranges, Value lesser, Value greater) {
    add_fact(ranges, lesser, OP_LESS_EQUAL, greater);
}

void ranges_equate(Ranges *ranges, Value load, Value older) {
    Words *equals = &ranges->equals;
    uint32_t added = load + 1 - equals->count;
    ARRAY_RESERVE(ranges->ir->shader->context, *equals, added);
    memset(equals->items + equals->count, 0, added * sizeof *equals->items);
    equals->count += added;
    equals->items[load] = older;
}
