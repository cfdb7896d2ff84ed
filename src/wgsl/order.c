// Sorts a module's declarations so that each follows those that it names (WGSL 5).
#include "wgsl/messages.h"
#include "wgsl/syntax.h"

enum { ORDER_UNSEEN, ORDER_OPEN, ORDER_PLACED };
enum { ORDER_LONGEST_CYCLE_SHOWN = 8 };

typedef struct {
    uint32_t declaration, next_use;
} OrderVisit;

// Keeps the symbols that name declarations, as those declarations.
static void order_resolve_uses(const WgslSyntax *syntax) {
    WgslModule *module = syntax->module;
    uint32_t *uses = module->uses_of_declarations.items;
    uint32_t kept = 0;
    for (uint32_t i = 1; i < module->declarations.count; i++) {
        WgslDeclaration *user = &module->declarations.items[i];
        uint32_t first = user->first_use, end = first + user->use_count;
        user->first_use = kept;
        for (uint32_t use = first; use < end; use++) {
            uint32_t used = syntax->symbols[uses[use]].declaration;
            uses[kept] = used;
            kept += used != 0;
        }
        user->use_count = kept - user->first_use;
    }
    module->uses_of_declarations.count = kept;
}

static Span order_find_mention(const WgslSyntax *syntax, uint32_t user, uint32_t used) {
    const WgslModule *module = syntax->module;
    const WgslNode *node = &module->nodes[module->declarations.items[user].first_node];
    while (node->kind != WGSL_PARSED_NAME || syntax->symbols[node->a].declaration != used)
        node++;
    return node->span;
}

// Each of `cycle` names the next, and the last names the first.
static _Noreturn void order_fail_cycle(const WgslSyntax *syntax, const OrderVisit *cycle,
                                       uint32_t length) {
    const WgslModule *module = syntax->module;
    Context *context = module->pool.context;
    const WgslDeclaration *declarations = module->declarations.items;
    const WgslDeclaration *first = &declarations[cycle[0].declaration];
    context_report(context, UMBER_ERROR, first->span, "'%.*s' depends on itself%s",
                   WGSL_QUOTE(module, first->span),
                   first->kind == WGSL_DECLARE_FUNCTION ? "; WGSL does not allow recursion" : "");
    for (uint32_t i = 0; i < length; i++) {
        if (i >= ORDER_LONGEST_CYCLE_SHOWN && i != length - 1) continue;
        uint32_t user = cycle[i].declaration, used = cycle[(i + 1) % length].declaration;
        context_report(context, UMBER_NOTE, order_find_mention(syntax, user, used),
                       "'%.*s' uses '%.*s' here", WGSL_QUOTE(module, declarations[user].span),
                       WGSL_QUOTE(module, declarations[used].span));
    }
    context_stop(context, UMBER_INVALID);
}

void wgsl_order_declarations(WgslSyntax *syntax) {
    WgslModule *module = syntax->module;
    Context *context = module->pool.context;
    order_resolve_uses(syntax);

    uint32_t count = module->declarations.count, placed = 0;
    uint8_t *states = NEW(context, uint8_t, count);
    OrderVisit *path = NEW_UNINITIALIZED(context, OrderVisit, count);
    module->order = NEW_UNINITIALIZED(context, uint32_t, count);
    for (uint32_t root = 1; root < count; root++) {
        if (states[root] == ORDER_PLACED) continue;
        path[0] = (OrderVisit){root, 0};
        states[root] = ORDER_OPEN;
        for (uint32_t depth = 1; depth > 0;) {
            OrderVisit *visit = &path[depth - 1];
            const WgslDeclaration *user = &module->declarations.items[visit->declaration];
            if (visit->next_use == user->use_count) {
                states[visit->declaration] = ORDER_PLACED;
                module->order[placed++] = visit->declaration;
                depth--;
                continue;
            }
            uint32_t used = wgsl_uses(module, user)[visit->next_use++];
            if (states[used] == ORDER_UNSEEN) {
                states[used] = ORDER_OPEN;
                path[depth++] = (OrderVisit){used, 0};
            } else if (states[used] == ORDER_OPEN) {
                uint32_t start = 0;
                while (path[start].declaration != used)
                    start++;
                order_fail_cycle(syntax, path + start, depth - start);
            }
        }
    }
}
