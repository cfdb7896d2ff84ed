// What the entry points of the API share: modules, outputs, and the frame around a call's work.
#ifndef UMBER_API_CALL_H
#define UMBER_API_CALL_H

#include "api/message.h"
#include "interface/interface.h"
#include "spirv/read.h"
#include "wgsl/tree.h"

typedef struct {
    UmberClock clock; // or NULL
    uint64_t last;
    UmberPhase phases[8];
    size_t count;
} Stopwatch;

Stopwatch stopwatch_start(UmberClock clock);
// Ends a phase, and starts the next.
void stopwatch_lap(Stopwatch *stopwatch, const char *phase);

struct UmberModule {
    Context context;
    UmberParseOptions options;
    UmberStatus status;
    Source source;
    const WgslModule *wgsl; // one of these two, if the status is UMBER_OK
    const SpirvModule *spirv;
    UmberEntryPoints entry_points;
    UmberMessages messages;
    Stopwatch stopwatch;
};

// Allocates nothing, and borrows the source until it has been read.
void module_init(UmberModule *module, UmberBytes source, const UmberParseOptions *options);
// Parses and checks that source, in a context_run of `module->context`.
UmberStatus module_read(UmberModule *module);

// It has an arena of its own, so that a host which keeps it keeps nothing else.
struct UmberOutput {
    Context context;
    UmberBytes code, root_signature;
    const char *listing;
    UmberMessages messages;
    const UmberReflection *reflection;
    const UmberCost *cost;
    Stopwatch stopwatch;
};

// One emit, check or other question about a module.
typedef struct {
    Context *context; // for all that does not go into the output
    const UmberModule *module;
    UmberEmitOptions options; // with the preset and the defaults filled in
    UmberOutput *output;
} Call;

// Makes an output, runs `work` on a valid module with resolved options, and gives the output the
// messages. Either context may fail.
UmberStatus call_run(const UmberModule *module, const UmberEmitOptions *options,
                     UmberOutput **output, void (*work)(Call *call));
// The same after parsing, with one arena for both steps.
UmberStatus call_parse_and_run(UmberBytes source, const UmberParseOptions *parse_options,
                               const UmberEmitOptions *options, UmberOutput **output,
                               void (*work)(Call *call));

// resolve.c: checks `call->options` and fills them in.
void call_resolve_options(Call *call);

// select.c: the IR of the entry point that the options name.
Shader *call_select(Call *call);
// Every entry point of a WGSL module, with the overrides that have no value left open.
Shader *call_select_all(Call *call);
// Makes the checks of pipeline creation, with the linked stage if there is one.
Interface *call_check_pipeline(Call *call, Shader *shader);

// cost.c: share_calls, with trial compiles to measure by.
void call_share(Call *call, Shader *shader);

// reflect.c: after the writer.
UmberReflection *call_reflect(Call *call, const Interface *interface,
                              RootParameters root_parameters);

#endif
