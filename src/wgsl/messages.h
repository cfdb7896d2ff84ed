// Messages that the parser, the checker and selection have in common.
#ifndef UMBER_WGSL_MESSAGES_H
#define UMBER_WGSL_MESSAGES_H

#include "base/spelling.h"
#include "wgsl/tree.h"
#include "wgsl/words.h"

// The two arguments of "%.*s" for a piece of the source.
#define WGSL_QUOTE(module, span) (int)(span).length, (module)->source + (span).offset

// Reports an error, then a note at another place, and stops.
PRINTF_LIKE(5)
_Noreturn void wgsl_fail_with_note(Context *context, Span note_span, const char *note, Span span,
                                   const char *format, ...);

_Noreturn void wgsl_fail_feature(const WgslModule *module, UmberWgslFeature feature, Span span,
                                 const char *what);

// `what` is the subject of the message, or NULL to quote the span.
static inline void wgsl_require(const WgslModule *module, UmberWgslFeature feature, Span span,
                                const char *what) {
    if (!(module->features & feature)) wgsl_fail_feature(module, feature, span, what);
}

// Fails if the type is larger than the context's limit.
void wgsl_check_type_size(const Pool *pool, Type type, Span span);

void wgsl_consider_words(Suggestion *suggestion, WgslWordRole role);
// Knows what WGSL calls some types and functions of HLSL and GLSL.
void wgsl_consider_foreign_names(Suggestion *suggestion);
// "; did you mean 'x'?", or "".
const char *wgsl_suggestion_text(Context *context, const Suggestion *suggestion);

// Fails because the span holds no word in this role, such as "an attribute". Offers those that are.
_Noreturn void wgsl_fail_word(const WgslModule *module, Span span, WgslWordRole role,
                              const char *what);

#endif
