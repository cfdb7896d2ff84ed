// The WGSL front end, from source text to a checked tree.
#include "wgsl/alias.h"
#include "wgsl/syntax.h"
#include "wgsl/uniformity.h"

// Keeps the numbers of tokens, nodes and constants within their bits, whatever the caller allows.
enum { WGSL_LARGEST_SOURCE = 1 << 28 };

WgslModule *wgsl_parse(Context *context, Text source, uint32_t denied_features) {
    size_t limit = min_u32(saturate_u32(context->limits.source_size), WGSL_LARGEST_SOURCE);
    if (source.length > limit)
        context_fail_limit(context, NO_SPAN, "the size of the source, in bytes,", limit);

    WgslModule *module = NEW(context, WgslModule, 1);
    char *copy = NEW_UNINITIALIZED(context, char, source.length + WGSL_SOURCE_PADDING);
    if (source.length) memcpy(copy, source.data, source.length);
    memset(copy + source.length, 0, WGSL_SOURCE_PADDING);
    module->source = copy;
    module->pool.context = context;

    WgslLexed lexed = wgsl_lex(module, source.length);
    WgslSyntax syntax = {.module = module};
    wgsl_parse_tokens(&syntax, &lexed, ~denied_features);
    wgsl_order_declarations(&syntax);
    wgsl_check(&syntax);
    wgsl_check_aliasing(context, module);
    wgsl_check_uniformity(context, module);
    return module;
}
