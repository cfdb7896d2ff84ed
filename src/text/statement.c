// Statements, in one walk with a stack of regions. It finds `for`, `while` and `else if` again.
#include "text/plan.h"

// A CONTINUING part longer than this is not examined for a place in a `for`.
enum { LONGEST_LOOP_UPDATE = 48 };

struct PrintedRegion {
    Value opener;
    uint32_t scope;
    bool is_chained;      // an `else if`, whose brace is its parent's
    bool updates_in_head; // a `for` holds the CONTINUING part
    bool in_continuing;   // WGSL's `continuing {` is open
    // By WGSL's rules of behaviour, for whether the function needs a last `return`.
    bool is_reached, is_left;
};

typedef struct {
    Printer *printer;
    const Inst *insts;
    Plan *plans;
    bool is_wgsl;
    bool is_reached;
} BodyPrinter;

// The first instruction from `value` on that makes a statement. A bracket always does.
static Value next_statement(const BodyPrinter *body, Value value) {
    while (body->plans[value].role <= ROLE_INLINE)
        value++;
    return value;
}

// ---- Simple statements -------------------------------------------------------------------------

void put_declaration(Printer *printer, Value value) {
    put_indent(printer);
    printer->dialect->declare(printer, value, printer_name_local(printer, value));
}

// Without its indent and semicolon.
static void put_simple_statement(const BodyPrinter *body, Value value) {
    Printer *printer = body->printer;
    const Inst *inst = &body->insts[value];
    const Plan *plan = &body->plans[value];
    bool is_copy = inst->op == OP_VAR || inst->op == OP_LET;
    if (plan->is_compound) {
        put_compound_assignment(printer, inst);
    } else if (inst->op == OP_STORE) {
        put_value(printer, inst->a, BINDS_ANYHOW);
        put(printer, " = ");
        put_value(printer, inst->b, BINDS_ANYHOW);
    } else if (inst->op == OP_DISCARD) {
        put(printer, "discard");
    } else if (inst->op == OP_RETURN) {
        put(printer, inst->a ? "return " : "return");
        if (inst->a) put_value(printer, inst->a, BINDS_ANYHOW);
    } else {
        bool has_name =
            inst_origin(printer->shader, inst)->name.length && !printer->names.rules.strip;
        if (plan->role == ROLE_NAMED || (inst->op == OP_LET && has_name)) {
            printer->dialect->declare(printer, value, printer_name_local(printer, value));
            if (inst->op == OP_VAR && !inst->a) return;
            put(printer, " = ");
        } else if (body->is_wgsl && inst->type != TYPE_VOID) {
            put(printer, "_ = ");
        }
        if (is_copy)
            put_passed(printer, inst->a, BINDS_ANYHOW);
        else
            put_definition(printer, value, BINDS_ANYHOW);
    }
}

static void put_statement_line(const BodyPrinter *body, Value value) {
    Printer *printer = body->printer;
    if (body->plans[value].needs & NEEDS_STATEMENT) {
        printer->dialect->statement(printer, value);
        return;
    }
    put_indent(printer);
    put_simple_statement(body, value);
    put(printer, ";\n");
}

// ---- Conditions --------------------------------------------------------------------------------

// The comparison that is true when this one is false, or OP_NOP. NaN leaves floats without one.
static Op opposite_comparison(const Printer *printer, const Inst *inst) {
    if (inst->op < OP_EQUAL || inst->op > OP_GREATER_EQUAL ||
        !scalar_is_integer(type_scalar(printer_type(printer, inst->a))))
        return OP_NOP;
    static const uint8_t opposites[] = {OP_NOT_EQUAL, OP_EQUAL,      OP_GREATER_EQUAL,
                                        OP_GREATER,   OP_LESS_EQUAL, OP_LESS};
    return (Op)opposites[inst->op - OP_EQUAL];
}

static void put_condition(Printer *printer, Value condition, bool is_negated) {
    bool is_bool = printer_type(printer, condition) == TYPE_BOOL; // a selector's NOT is `~`
    for (; is_bool && printer_inlines(printer, condition, OP_NOT); is_negated = !is_negated)
        condition = printer_inst(printer, condition)->a;
    if (!is_negated) {
        put_value(printer, condition, BINDS_ANYHOW);
        return;
    }
    bool is_inline =
        value_is_inst(condition) && printer_plan(printer, condition)->role == ROLE_INLINE;
    const Inst *inst = printer_inst(printer, is_inline ? condition : 0);
    Op opposite = opposite_comparison(printer, inst);
    if (opposite != OP_NOP)
        put_binary(printer, opposite, inst->a, inst->b, BINDS_ANYHOW);
    else
        put_prefix(printer, "!", condition, BINDS_ANYHOW);
}

// `keyword (condition) {`, which in WGSL has no parentheses.
static void put_head(const BodyPrinter *body, const char *keyword, Value condition,
                     bool is_negated) {
    put(body->printer, keyword);
    if (!body->is_wgsl) put_char(body->printer, '(');
    put_condition(body->printer, condition, is_negated);
    if (!body->is_wgsl) put_char(body->printer, ')');
    put_open(body->printer);
}

// ---- Regions -----------------------------------------------------------------------------------

static void put_region_start(Printer *printer, Value opener) {
    const Dialect *dialect = printer->dialect;
    const char *attribute = dialect->attribute ? dialect->attribute(printer, opener) : NULL;
    put_indent(printer);
    if (attribute) put_format(printer, "%s ", attribute);
}

static PrintedRegion *enter_printed_region(const BodyPrinter *body, Value opener) {
    Printer *printer = body->printer;
    PrintedRegion region = {opener, names_scope(&printer->names), .is_reached = body->is_reached};
    ARRAY_PUSH(printer->shader->context, printer->regions, region);
    return &ARRAY_LAST(printer->regions);
}

// lower_jumps leaves only switches, blocks and branches between a jump and its region.
static PrintedRegion *find_printed_region(const BodyPrinter *body, Value opener) {
    PrintedRegion *region = &ARRAY_LAST(body->printer->regions);
    while (region->opener != opener)
        region--;
    return region;
}

// Ends one arm of an IF or SWITCH, and starts the next.
static void next_printed_arm(BodyPrinter *body) {
    PrintedRegion *region = &ARRAY_LAST(body->printer->regions);
    names_leave(&body->printer->names, region->scope);
    region->is_left |= body->is_reached;
    body->is_reached = region->is_reached;
}

// These give the last instruction that they have dealt with.
static Value put_if(BodyPrinter *body, Value branch, bool is_chained) {
    const Inst *inst = &body->insts[branch];
    bool has_only_else = inst->b && next_statement(body, branch + 1) == inst->b;
    if (!is_chained) put_indent(body->printer);
    put_head(body, "if ", inst->a, has_only_else);
    PrintedRegion *region = enter_printed_region(body, branch);
    region->is_chained = is_chained;
    region->is_left = body->is_reached && (!inst->b || has_only_else);
    return has_only_else ? inst->b : branch;
}

static Value put_else(BodyPrinter *body, Value divider) {
    Printer *printer = body->printer;
    Value end = body->insts[ARRAY_LAST(printer->regions).opener].c;
    Value first = next_statement(body, divider + 1);
    next_printed_arm(body);
    if (first == end) return divider;
    put_format(printer, "\t} else");
    if (body->insts[first].op == OP_IF && next_statement(body, body->insts[first].c + 1) == end) {
        put_char(printer, ' ');
        return put_if(body, first, true);
    }
    put_open(printer);
    return divider;
}

static void put_case_end(const BodyPrinter *body, Value bracket) {
    Op last = body->insts[bracket - 1].op;
    if (!body->is_wgsl && (!op_has(last, IS_JUMP) || last == OP_UNREACHABLE))
        put_format(body->printer, "\tbreak;\n");
    put_close(body->printer);
}

static void put_case(BodyPrinter *body, Value label) {
    Printer *printer = body->printer;
    const Inst *inst = &body->insts[label];
    if (label > ARRAY_LAST(printer->regions).opener + 1) {
        put_case_end(body, label);
        next_printed_arm(body);
    }
    put_indent(printer);
    const char *separator = body->is_wgsl ? ", " : ": ";
    for (uint32_t i = 0; i < inst->c; i++) {
        if (i > 0) put(printer, separator);
        if (i == 0 || !body->is_wgsl) put(printer, "case ");
        put_value(printer, inst_list(printer->function, inst)[i], BINDS_ANYHOW);
    }
    if (inst->flags & INST_DEFAULT) put_format(printer, "%sdefault", inst->c ? separator : "");
    if (!body->is_wgsl) put_char(printer, ':');
    put_open(printer);
}

static bool block_is_counted(const BodyPrinter *body, Value block) {
    return body->printer->counts_blocks && !body->plans[block].is_convergent;
}

static void put_block(const BodyPrinter *body, Value block) {
    Printer *printer = body->printer;
    if (body->is_wgsl) { // browsers add a counter to each `loop`, so a `switch` is the cheaper
        put_format(printer, "\tswitch 0 {\n\tdefault {\n");
    } else if (block_is_counted(body, block)) {
        Text turn = names_claim_local(&printer->names, TEXT_LITERAL("once"));
        put_format(printer, "\t[loop] for (uint %t = 0u; %t < 1u; %t++) {\n", turn, turn, turn);
    } else {
        put_format(printer, "\tdo {\n");
    }
    enter_printed_region(body, block);
}

// ---- Loops -------------------------------------------------------------------------------------

typedef struct {
    Value test;      // the IF that the body starts with, if it only leaves the loop; else 0
    bool has_update; // the CONTINUING part has statements
    bool is_for;     // and they fit in a `for`
} LoopShape;

static Value loop_leading_test(const BodyPrinter *body, Value loop) {
    Value test = next_statement(body, loop + 1);
    const Inst *inst = &body->insts[test];
    if (inst->op != OP_IF) return 0;
    Value exit = next_statement(body, test + 1);
    if (inst->b && exit != inst->b) return 0;
    if (inst->b) exit = next_statement(body, exit + 1);
    bool only_leaves =
        body->insts[exit].op == OP_BREAK && body->insts[exit].a == loop && inst->c == exit + 1;
    return only_leaves ? test : 0;
}

static bool loop_update_fits_head(const BodyPrinter *body, Value loop) {
    Value continuing = body->insts[loop].b, end = body->insts[loop].c;
    uint32_t statements = 0;
    if (end - continuing > LONGEST_LOOP_UPDATE) return false;
    for (Value value = continuing + 1; value < end; value++) {
        const Plan *plan = &body->plans[value];
        if (plan->role > ROLE_INLINE) {
            if (body->insts[value].op != OP_STORE || plan->needs & NEEDS_STATEMENT) return false;
            statements++;
        }
        Value scratch[3];
        uint32_t count;
        const Value *operands =
            inst_operands(body->printer->function, &body->insts[value], scratch, &count);
        for (uint32_t i = 0; i < count; i++) {
            if (operands[i] > loop && operands[i] < continuing) return false;
        }
    }
    return statements == 1 || !body->is_wgsl;
}

static LoopShape loop_shape(const BodyPrinter *body, Value loop) {
    const Inst *inst = &body->insts[loop];
    LoopShape shape = {.has_update = next_statement(body, inst->b + 1) != inst->c};
    shape.is_for = shape.has_update && loop_update_fits_head(body, loop);
    // In WGSL only a plain `loop` can have a `continuing`.
    if (!body->is_wgsl || !shape.has_update || shape.is_for)
        shape.test = loop_leading_test(body, loop);
    return shape;
}

// The loop just after this instruction, if it is a VAR that the loop's `for` can declare. Else 0.
static Value loop_of_variable(const BodyPrinter *body, Value value) {
    const Plan *plan = &body->plans[value];
    if (body->insts[value].op != OP_VAR || !plan->uses || plan->is_precise ||
        !type_is_scalar(type_element(body->printer->pool, body->insts[value].type)))
        return 0;
    Value loop = value + 1;
    while (body->plans[loop].role == ROLE_NONE && loop < plan->last_use)
        loop++;
    const Inst *inst = &body->insts[loop];
    bool is_own = inst->op == OP_LOOP && plan->last_use > inst->b && plan->last_use < inst->c;
    return is_own && loop_shape(body, loop).is_for ? loop : 0;
}

static void put_for_head(const BodyPrinter *body, Value loop, Value variable, Value test) {
    Printer *printer = body->printer;
    put(printer, "for (");
    if (variable) put_simple_statement(body, variable);
    put(printer, test ? "; " : ";");
    if (test) put_condition(printer, body->insts[test].a, !body->insts[test].b);
    const char *separator = "; ";
    Value end = body->insts[loop].c;
    for (Value value = body->insts[loop].b; (value = next_statement(body, value + 1)) != end;) {
        put(printer, separator);
        put_simple_statement(body, value);
        separator = ", ";
    }
    put_char(printer, ')');
    put_open(printer);
}

static Value put_loop(BodyPrinter *body, Value loop, Value variable) {
    Printer *printer = body->printer;
    const Dialect *dialect = printer->dialect;
    LoopShape shape = loop_shape(body, loop);
    PrintedRegion *region = enter_printed_region(body, loop);
    region->updates_in_head = shape.is_for;
    region->is_left = shape.test && body->is_reached;

    put_region_start(printer, loop);
    if (shape.is_for)
        put_for_head(body, loop, variable, shape.test);
    else if (shape.test)
        put_head(body, "while ", body->insts[shape.test].a, !body->insts[shape.test].b);
    else
        put_format(printer, body->is_wgsl ? "loop {\n" : "while (true) {\n");
    if (dialect->loop_variable_leaks) region->scope = names_scope(&printer->names);
    return shape.test ? body->insts[shape.test].c : loop;
}

static Value put_continuing(BodyPrinter *body, Value divider) {
    PrintedRegion *region = &ARRAY_LAST(body->printer->regions);
    Value end = body->insts[region->opener].c;
    Op last = body->insts[divider - 1].op;
    if (region->updates_in_head || next_statement(body, divider + 1) == end) return end - 1;
    if (!body->is_wgsl) return op_has(last, IS_JUMP) && last != OP_UNREACHABLE ? end - 1 : divider;
    put_format(body->printer, "\tcontinuing {\n");
    region->in_continuing = true;
    body->is_reached = region->is_reached;
    return divider;
}

static void put_continue(const BodyPrinter *body, Value loop) {
    if (!body->is_wgsl && !find_printed_region(body, loop)->updates_in_head) {
        Value end = body->insts[loop].c;
        for (Value value = body->insts[loop].b; (value = next_statement(body, value + 1)) != end;)
            put_statement_line(body, value);
    }
    put_format(body->printer, "\tcontinue;\n");
}

static void put_break_if(const BodyPrinter *body, Value condition) {
    ARRAY_LAST(body->printer->regions).is_left |= body->is_reached;
    put_format(body->printer, body->is_wgsl ? "\tbreak if %v;\n" : "\tif (%v) break;\n", condition);
}

// ---- The walk ----------------------------------------------------------------------------------

static void put_end(BodyPrinter *body, Value end) {
    Printer *printer = body->printer;
    PrintedRegion region = ARRAY_POP(printer->regions);
    Op op = body->insts[region.opener].op;
    names_leave(&printer->names, region.scope);
    body->is_reached = region.is_left || (body->is_reached && op != OP_LOOP);
    if (op == OP_SWITCH) put_case_end(body, end);
    if (region.in_continuing || (op == OP_BLOCK && body->is_wgsl)) put_close(printer);
    if (op == OP_BLOCK && !body->is_wgsl && !block_is_counted(body, region.opener))
        put_format(printer, "\t} while (false);\n");
    else if (!region.is_chained)
        put_close(printer);
}

static Value put_statement(BodyPrinter *body, Value value) {
    Printer *printer = body->printer;
    const Inst *inst = &body->insts[value];
    switch (inst->op) {
    case OP_IF: return put_if(body, value, false);
    case OP_ELSE: return put_else(body, value);
    case OP_LOOP: return put_loop(body, value, 0);
    case OP_CONTINUING: return put_continuing(body, value);
    case OP_BREAK_IF: put_break_if(body, inst->a); break;
    case OP_SWITCH:
        put_region_start(printer, value);
        put_head(body, "switch ", inst->a, false);
        enter_printed_region(body, value);
        break;
    case OP_CASE: put_case(body, value); break;
    case OP_BLOCK: put_block(body, value); break;
    case OP_END: put_end(body, value); break;
    case OP_BREAK:
        find_printed_region(body, inst->a)->is_left |= body->is_reached;
        put_format(printer, "\tbreak;\n");
        break;
    case OP_CONTINUE: put_continue(body, inst->a); break;
    default: {
        Value loop = loop_of_variable(body, value);
        if (loop) return put_loop(body, loop, value);
        put_statement_line(body, value);
        break;
    }
    }
    if (op_has(inst->op, IS_JUMP)) body->is_reached = false;
    return value;
}

void put_body(Printer *printer) {
    const Function *function = printer->function;
    BodyPrinter body = {printer, function->insts.items, printer->plans.items,
                        printer->dialect->is_wgsl, .is_reached = true};
    for (Value value = function->parameter_count + 1; value < function->insts.count; value++) {
        if (body.plans[value].role > ROLE_INLINE) value = put_statement(&body, value);
    }
    // DXC wants a `return` even where no path leads.
    bool has_returned =
        body.is_wgsl ? !body.is_reached : ARRAY_LAST(function->insts).op == OP_RETURN;
    if (function->result != TYPE_VOID && !has_returned)
        put_format(printer, "\treturn %v;\n", constant_zero(printer->pool, function->result));
}
