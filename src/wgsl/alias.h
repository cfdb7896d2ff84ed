// The alias analysis of WGSL: no call may reach one variable by two names and write to it.
#ifndef UMBER_WGSL_ALIAS_H
#define UMBER_WGSL_ALIAS_H

#include "wgsl/tree.h"

// Fails the context at the first call that breaks the rule. The module is otherwise valid.
void wgsl_check_aliasing(Context *context, const WgslModule *module);

#endif
