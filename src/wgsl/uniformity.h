// The uniformity analysis of WGSL: barriers, derivatives and subgroup operations need all
// invocations to reach them together.
#ifndef UMBER_WGSL_UNIFORMITY_H
#define UMBER_WGSL_UNIFORMITY_H

#include "wgsl/tree.h"

// Reports each failure with the severity that the filters give it, and fails the context at the
// first error. The module is otherwise valid.
void wgsl_check_uniformity(Context *context, const WgslModule *module);

#endif
