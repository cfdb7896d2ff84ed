// Messages that the parser, the checker and selection have in common.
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

void wgsl_check_type_size(const Pool *pool, Type type, Span span) {
    Context *context = pool->context;
    size_t limit =
        min_u32(saturate_u32(context->limits.type_size), UINT32_MAX - 1); // sizes saturate
    if (type_info(pool, type)->size > limit)
        context_fail_limit(context, span, "the size of this type, in bytes,", limit);
}

void wgsl_consider_words(Suggestion *suggestion, WgslWordRole role) {
    for (uint32_t row = 1; row < WGSL_WORD_ROWS; row++) {
        if (wgsl_words[row].role == role)
            suggestion_consider(suggestion, text_from(wgsl_words[row].spelling));
    }
}

void wgsl_consider_foreign_names(Suggestion *suggestion) {
    static const struct {
        char foreign[12], wgsl[12];
    } names[] = {
        {"float", "f32"},        {"half", "f16"},          {"int", "i32"},
        {"uint", "u32"},         {"float2", "vec2f"},      {"float3", "vec3f"},
        {"float4", "vec4f"},     {"int2", "vec2i"},        {"int3", "vec3i"},
        {"int4", "vec4i"},       {"uint2", "vec2u"},       {"uint3", "vec3u"},
        {"uint4", "vec4u"},      {"ivec2", "vec2i"},       {"ivec3", "vec3i"},
        {"ivec4", "vec4i"},      {"uvec2", "vec2u"},       {"uvec3", "vec3u"},
        {"uvec4", "vec4u"},      {"mat2", "mat2x2f"},      {"mat3", "mat3x3f"},
        {"mat4", "mat4x4f"},     {"lerp", "mix"},          {"frac", "fract"},
        {"ddx", "dpdx"},         {"ddy", "dpdy"},          {"dFdx", "dpdx"},
        {"dFdy", "dpdy"},        {"rsqrt", "inverseSqrt"}, {"float3x3", "mat3x3f"},
        {"float4x4", "mat4x4f"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal(suggestion->mistyped, text_from(names[i].foreign)))
            suggestion->nearest = text_from(names[i].wgsl);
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
