// Messages that both the parser and the checker give.
#include "wgsl/messages.h"

void wgsl_fail_with_note(Context *context, Span note_span, const char *note, Span span,
                         const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    context_report_list(context, UMBER_ERROR, span, format, arguments);
    va_end(arguments);
    context_report(context, UMBER_NOTE, note_span, "%s", note);
    context_stop(context, UMBER_INVALID);
}

void wgsl_fail_feature(const WgslModule *module, UmberWgslFeature feature, Span span,
                       const char *what) {
    Context *context = module->pool.context;
    if (!what) what = text_format(context, "'%.*s'", WGSL_QUOTE(module, span)).data;
    const char *extension = wgsl_spelling(WORD_EXTENSION, feature);
    if (*extension)
        context_fail(context, span, "%s needs 'enable %s;' at the top of the module", what,
                     extension);
    context_fail(context, span, "%s needs the language feature '%s', which is not allowed here",
                 what, wgsl_spelling(WORD_FEATURE, feature));
}

void wgsl_consider_words(Suggestion *suggestion, WgslWordRole role) {
    for (uint32_t row = 1; row < WGSL_WORD_ROWS; row++) {
        if (wgsl_words[row].role == role)
            suggestion_consider(suggestion, text_from(wgsl_words[row].spelling));
    }
}

const char *wgsl_suggestion_text(Context *context, const Suggestion *suggestion) {
    if (!suggestion->nearest.length) return "";
    return text_format(context, "; did you mean '%.*s'?", TEXT_ARGUMENTS(suggestion->nearest)).data;
}

void wgsl_fail_word(const WgslModule *module, Span span, WgslWordRole role, const char *what) {
    Context *context = module->pool.context;
    Suggestion suggestion = {.mistyped = wgsl_text(module, span)};
    wgsl_consider_words(&suggestion, role);
    Buffer choices = {.context = context};
    for (uint32_t row = 1; row < WGSL_WORD_ROWS; row++) {
        if (wgsl_words[row].role != role) continue;
        buffer_add_string(&choices, choices.size ? ", " : "the choices are: ");
        buffer_add_string(&choices, wgsl_words[row].spelling);
    }
    wgsl_fail_with_note(context, NO_SPAN, buffer_string(&choices), span, "'%.*s' is not %s%s",
                        WGSL_QUOTE(module, span), what, wgsl_suggestion_text(context, &suggestion));
}
