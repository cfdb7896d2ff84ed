// Turns the author's names into identifiers that a target allows, each unique in its scope.
// Nothing ever shadows anything, so code may move and helpers may name any global.
#ifndef UMBER_TEXT_NAMES_H
#define UMBER_TEXT_NAMES_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/table.h"

typedef struct {
    // A reserved name gets `_` after it, or if that is reserved too, `x` before it. A member may
    // have the name of a builtin, but not a keyword's. `_` and digits is always reserved.
    bool (*is_reserved)(Text name, bool is_member);
    // Whether a name may stand as it is. If not, or if this is NULL, it is made ASCII with no `__`.
    bool (*is_identifier)(Text name);
    bool strip; // ignore the author's names, and give the shortest that are free
} NameRules;

typedef struct NameEntry NameEntry;

typedef struct {
    Context *context;
    NameRules rules;
    ARRAY(NameEntry) entries;
    Table table;
    Words locals;      // entries, the innermost scope's last
    Words short_names; // the entries that stripping has made, in order
    uint32_t first_free_short;
    uint32_t function, structure, temporaries; // counters
} Names;

void names_begin(Names *names, Context *context, NameRules rules);

// Takes a name for good. `wanted` may be empty, and must outlive `names`.
Text names_claim(Names *names, Text wanted);
// Likewise, but keeps the name under stripping: for what the host looks up.
Text names_claim_visible(Names *names, Text wanted);
// Likewise for a struct, whose name members then avoid.
Text names_claim_type(Names *names, Text wanted);
// Keeps all that is claimed later from having this very name.
void names_take(Names *names, Text name);

// Takes a name until its scope is left. An empty one gives a temporary, such as `_1`.
Text names_claim_local(Names *names, Text wanted);
static inline uint32_t names_scope(const Names *names) {
    return names->locals.count;
}
// Frees the locals claimed since names_scope gave `scope`.
void names_leave(Names *names, uint32_t scope);
void names_begin_function(Names *names);

// Members are unique among those claimed since the last names_begin_struct.
void names_begin_struct(Names *names);
Text names_claim_member(Names *names, Text wanted, uint32_t index);

// Whether `name` is among `words`, which are in strcmp's order.
bool name_is_among(Text name, const char *const *words, size_t count);

#endif
