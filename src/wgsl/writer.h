// What the WGSL writer's files share.
#ifndef UMBER_WGSL_WRITER_H
#define UMBER_WGSL_WRITER_H

#include "text/text.h"

// A struct of our own with the members of one that WGSL has no name for.
typedef struct {
    Type type;
    Text name;
} WgslResultCopy;

typedef struct {
    Printer printer;
    uint32_t extensions; // UmberWgslFeature bits to enable
    uint32_t traits;     // of all the builtins that are called
    Text *module_texts;  // by value of Shader.module_scope: its expression, where one is needed
    Text from_bits;      // the function that makes an infinity or NaN, once it is declared
    // The results of frexp and its like are stored or passed, so each is copied as it is made.
    bool copies_results;
    ARRAY(WgslResultCopy) result_copies;
} WgslWriter;

static inline WgslWriter *wgsl_writer_of(Printer *printer) {
    return (WgslWriter *)printer;
}

// write_prepare.c: keeps run-time values from becoming constant expressions, which WGSL checks.
void wgsl_keep_run_time_values(Shader *shader);

// write_limits.c: these fail on what Tint would refuse.
void wgsl_check_declared_type(const Printer *printer, Type type, Span span);
void wgsl_check_workgroup_size(const Printer *printer, const Function *entry);

// write_expression.c: the dialect's callbacks.
uint32_t wgsl_inst_needs(Printer *printer, const Inst *inst);
void wgsl_put_type(Printer *printer, Type type);
void wgsl_put_constant(Printer *printer, Value constant, Binding binding);
void wgsl_put_expression(Printer *printer, Value value, Binding binding);
void wgsl_put_statement(Printer *printer, Value value);
void wgsl_declare_local(Printer *printer, Value value, Text name);
void wgsl_declare_constant(Printer *printer, Value constant, Text name);
// A constant, an override, or a value of Shader.module_scope.
void wgsl_put_module_value(Printer *printer, Value value);

#endif
