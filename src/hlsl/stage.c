// The entry point: its attributes, and its inputs and outputs as a struct each.
#include "hlsl/writer.h"

// An array of distances is declared as one or two vectors.
enum { DISTANCES_PER_VECTOR = 4 };

// A builtin's semantic, or the call that gives it, or NULL.
static const char *hlsl_builtin_spelling(BuiltinValue builtin) {
    static const char *const spellings[BUILTIN_COUNT] = {
#define X(id, wgsl, type, inputs, outputs, hlsl, ...) [BUILTIN_##id] = hlsl,
#include "ir/builtin_values.def"
#undef X
    };
    if (builtin == BUILTIN_SAMPLE_POSITION) return spellings[BUILTIN_SAMPLE_INDEX];
    if (builtin == BUILTIN_BASE_VERTEX) return "SV_StartVertexLocation";
    return builtin == BUILTIN_BASE_INSTANCE ? "SV_StartInstanceLocation" : spellings[builtin];
}

static bool hlsl_is_intrinsic_input(const Varying *varying) {
    return varying->io.builtin == BUILTIN_SUBGROUP_INVOCATION_ID ||
           varying->io.builtin == BUILTIN_SUBGROUP_SIZE;
}

static void hlsl_require_builtin(Printer *printer, BuiltinValue builtin) {
    const char *name = builtin_value_name(builtin);
    if (!hlsl_builtin_spelling(builtin))
        context_fail(printer->shader->context, NO_SPAN, "HLSL has no builtin value like %s", name);
    switch (builtin) {
    case BUILTIN_CLIP_DISTANCES: hlsl_require(printer, 50, UMBER_NEEDS_CLIP_DISTANCES, name); break;
    case BUILTIN_PRIMITIVE_INDEX:
        hlsl_require(printer, 50, UMBER_NEEDS_PRIMITIVE_INDEX, name);
        break;
    case BUILTIN_SUBGROUP_INVOCATION_ID:
    case BUILTIN_SUBGROUP_SIZE: hlsl_require(printer, 60, UMBER_NEEDS_SUBGROUPS, name); break;
    case BUILTIN_VIEW_INDEX: hlsl_require(printer, 61, UMBER_NEEDS_MULTIVIEW, name); break;
    case BUILTIN_BARYCENTRICS: hlsl_require(printer, 61, 0, name); break;
    case BUILTIN_SHADING_RATE: hlsl_require(printer, 64, 0, name); break;
    case BUILTIN_BASE_VERTEX:
    case BUILTIN_BASE_INSTANCE: hlsl_require(printer, 68, 0, name); break;
    default: break;
    }
}

// ---- The structs -------------------------------------------------------------------------------

static bool hlsl_writes_conservative_depth(const Shader *shader) {
    for (uint32_t i = 0; i < shader->outputs.count; i++) {
        if (shader->outputs.items[i].io.depth_mode != DEPTH_ANY) return true;
    }
    return false;
}

static void hlsl_put_interpolation(Printer *printer, const Varying *varying, bool is_input) {
    const Shader *shader = printer->shader;
    Io io = varying->io;
    if (io.invariant) put(printer, "precise ");
    if (shader->entry->stage != (is_input ? UMBER_FRAGMENT : UMBER_VERTEX)) return;
    if (io.builtin == BUILTIN_POSITION && is_input) {
        if (io.sampling == SAMPLING_SAMPLE)
            put(printer, "noperspective sample ");
        else if (hlsl_writes_conservative_depth(shader))
            put(printer, "noperspective centroid ");
    }
    if (!io.has_location && io.builtin != BUILTIN_BARYCENTRICS) return;
    if (io.interpolation == INTERPOLATE_FLAT || !scalar_is_float(type_scalar(varying->type))) {
        put(printer, "nointerpolation ");
        return;
    }
    if (io.interpolation == INTERPOLATE_LINEAR) put(printer, "noperspective ");
    if (io.sampling == SAMPLING_CENTROID) put(printer, "centroid ");
    if (io.sampling == SAMPLING_SAMPLE) put(printer, "sample ");
}

static void hlsl_put_semantic(Printer *printer, Io io, bool is_input) {
    static const char *const depth_suffixes[] = {"", "LessEqual", "GreaterEqual"};
    const Shader *shader = printer->shader;
    if (io.builtin) {
        put_format(printer, "%s%s", hlsl_builtin_spelling(io.builtin),
                   depth_suffixes[io.depth_mode]);
    } else if (shader->entry->stage == UMBER_FRAGMENT && !is_input) {
        if (io.has_blend_source)
            hlsl_require(printer, 50, UMBER_NEEDS_DUAL_SOURCE_BLENDING, "blend_src");
        put_format(printer, "SV_Target%u", io.location + io.blend_source);
    } else {
        put(printer, shader->options->semantic);
        if (io.component) put_format(printer, "_%t", (Text){&"XYZW"[io.component & 3], 1});
        put_decimal(printer, io.location);
    }
}

static void hlsl_put_distances(Printer *printer, const Varying *varying, Text name) {
    uint32_t count = type_info(printer->pool, varying->type)->count;
    for (uint32_t i = 0; i * DISTANCES_PER_VECTOR < count; i++) {
        uint32_t width = min_u32(count - i * DISTANCES_PER_VECTOR, DISTANCES_PER_VECTOR);
        put_format(printer, "\tfloat%u %t%u : %s%u;\n", width, name, i,
                   hlsl_builtin_spelling(varying->io.builtin), i);
    }
}

// The input that a builtin is read from: a sample's position follows from its index.
static uint32_t hlsl_source_of_input(const Varyings *inputs, uint32_t index) {
    if (inputs->items[index].io.builtin != BUILTIN_SAMPLE_POSITION) return index;
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].io.builtin == BUILTIN_SAMPLE_INDEX) return i;
    }
    return index;
}

static Type hlsl_declared_type(const Varying *varying) {
    if (varying->io.builtin == BUILTIN_SAMPLE_POSITION) return TYPE_U32;
    return varying->io.builtin == BUILTIN_BASE_VERTEX ? TYPE_I32 : varying->type;
}

// Gives the struct's name, which is empty if it would have no members.
static Text hlsl_put_varyings(Printer *printer, const Varyings *varyings, bool is_input) {
    HlslWriter *writer = hlsl_writer_of(printer);
    Text *names = NEW(printer->shader->context, Text, varyings->count + 1), type_name = {0};
    if (is_input)
        writer->input_names = names;
    else
        writer->output_names = names;
    names_begin_struct(&printer->names);
    for (uint32_t i = 0; i < varyings->count; i++) {
        const Varying *varying = &varyings->items[i];
        if (varying->io.builtin) hlsl_require_builtin(printer, varying->io.builtin);
        if (hlsl_is_intrinsic_input(varying) || hlsl_source_of_input(varyings, i) != i) continue;
        if (type_name.length == 0) {
            type_name =
                names_claim_type(&printer->names, text_from(is_input ? "Inputs" : "Outputs"));
            put_format(printer, "struct %t {\n", type_name);
        }
        Text wanted = varying->name;
        if (wanted.length == 0)
            wanted =
                text_from(varying->io.builtin ? builtin_value_name(varying->io.builtin) : "value");
        names[i] = names_claim_member(&printer->names, wanted, i);
        if (!type_is_numeric(varying->type)) {
            hlsl_put_distances(printer, varying, names[i]);
            continue;
        }
        put_indent(printer);
        hlsl_put_interpolation(printer, varying, is_input);
        put_format(printer, "%T %t : ", hlsl_declared_type(varying), names[i]);
        hlsl_put_semantic(printer, varying->io, is_input);
        put(printer, ";\n");
    }
    if (type_name.length) put_format(printer, "\t};\n\n");
    return type_name;
}

// ---- The function ------------------------------------------------------------------------------

static void hlsl_put_attributes(Printer *printer, const Function *entry) {
    if (entry->early_fragment_tests) put(printer, "[earlydepthstencil]\n");
    if (entry->subgroup_size) {
        hlsl_require(printer, 66, UMBER_NEEDS_SUBGROUPS, "subgroup_size");
        uint32_t size = (uint32_t)constant_bits(printer->pool, entry->subgroup_size);
        put_format(printer, "[WaveSize(%u)]\n", size);
    }
    if (entry->stage != UMBER_COMPUTE) return;
    for (uint32_t axis = 0; axis < 3; axis++) {
        put_format(printer, axis ? ", %u" : "[numthreads(%u",
                   shader_workgroup_size(printer->shader, axis));
    }
    put(printer, ")]\n");
}

void hlsl_put_entry_point(Printer *printer, Text name) {
    HlslWriter *writer = hlsl_writer_of(printer);
    Shader *shader = printer->shader;
    Text inputs = hlsl_put_varyings(printer, &shader->inputs, true);
    Text outputs = hlsl_put_varyings(printer, &shader->outputs, false);
    hlsl_put_attributes(printer, shader->entry);
    put_format(printer, "%t %t(", outputs.length ? outputs : TEXT_LITERAL("void"), name);
    if (inputs.length) {
        writer->input = names_claim_local(&printer->names, TEXT_LITERAL("inputs"));
        put_format(printer, "%t %t", inputs, writer->input);
    }
    put_format(printer, ") {\n");
    if (outputs.length) {
        writer->output = names_claim_local(&printer->names, TEXT_LITERAL("outputs"));
        put_format(printer, "\t%t %t = (%t)0;\n", outputs, writer->output, outputs);
    }
    put_body(printer);
    if (outputs.length) put_format(printer, "\treturn %t;\n", writer->output);
    put_close(printer);
}

uint32_t hlsl_stage_needs(Printer *printer, const Inst *inst) {
    const Shader *shader = printer->shader;
    if (inst->op == OP_RETURN)
        return printer->function == shader->entry && shader->outputs.count ? NEEDS_STATEMENT : 0;
    if (inst->op == OP_INPUT) return type_is_numeric(inst->type) ? 0 : NEEDS_STATEMENT;
    return type_is_numeric(shader->outputs.items[inst->b].type)
               ? 0
               : NEEDS_STATEMENT | NEEDS_NAMED_OPERANDS;
}

void hlsl_put_stage_access(Printer *printer, const Inst *inst) {
    const HlslWriter *writer = hlsl_writer_of(printer);
    if (inst->op == OP_OUTPUT) {
        put_format(printer, "%t.%t = %v", writer->output, writer->output_names[inst->b], inst->a);
        return;
    }
    const Varying *varying = &printer->shader->inputs.items[inst->b];
    if (hlsl_is_intrinsic_input(varying))
        put(printer, hlsl_builtin_spelling(varying->io.builtin));
    else if (varying->io.builtin == BUILTIN_SAMPLE_POSITION)
        put_format(printer, "(GetRenderTargetSamplePosition(%t.%t) + 0.5f)", writer->input,
                   writer->input_names[hlsl_source_of_input(&printer->shader->inputs, inst->b)]);
    else
        put_format(printer, varying->io.builtin == BUILTIN_BASE_VERTEX ? "uint(%t.%t)" : "%t.%t",
                   writer->input, writer->input_names[inst->b]);
}

static void hlsl_put_distance_outputs(Printer *printer, const Inst *inst) {
    const HlslWriter *writer = hlsl_writer_of(printer);
    for (uint32_t i = 0; i < type_info(printer->pool, printer_type(printer, inst->a))->count; i++) {
        put_format(printer, "\t%t.%t%u.%t = ", writer->output, writer->output_names[inst->b],
                   i / DISTANCES_PER_VECTOR, (Text){&"xyzw"[i % DISTANCES_PER_VECTOR], 1});
        if (value_is_constant(inst->a))
            put_format(printer, "%v;\n", constant_part(printer->pool, inst->a, i));
        else
            put_format(printer, "%p[%u];\n", inst->a, i);
    }
}

void hlsl_put_stage_statement(Printer *printer, Value value) {
    const HlslWriter *writer = hlsl_writer_of(printer);
    const Inst *inst = printer_inst(printer, value);
    if (inst->op == OP_RETURN) {
        put_format(printer, "\treturn %t;\n", writer->output);
    } else if (inst->op == OP_INPUT) {
        put_declaration(printer, value);
        for (uint32_t i = 0; i * DISTANCES_PER_VECTOR < type_info(printer->pool, inst->type)->count;
             i++)
            put_format(printer, "%s%t.%t%u", i ? ", " : " = {", writer->input,
                       writer->input_names[inst->b], i);
        put(printer, "};\n");
    } else {
        hlsl_put_distance_outputs(printer, inst);
    }
}
