// Within src/text: the step between the IR and its text.
#ifndef UMBER_TEXT_PLAN_H
#define UMBER_TEXT_PLAN_H

#include "text/text.h"

// Fills in Printer.plans for Printer.function, whose callees have been planned.
void plan_function(Printer *printer);

// `a += b` or `a++`, for a STORE with Plan.is_compound.
void put_compound_assignment(Printer *printer, const Inst *store);

#endif
