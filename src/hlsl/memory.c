// Buffers that are declared as words, and atomics.
//
// A storage buffer is a ByteAddressBuffer. A uniform buffer whose layout HLSL cannot declare is an
// array of uint4 rows. A scalar or vector is reached by an expression; anything more, by a helper
// function that takes it apart, which leaves its padding alone.
#include "hlsl/writer.h"

enum { RAW_PHASE_UNKNOWN = HLSL_ROW_SIZE };

// A place in a buffer: the run-time indices along `pointer`, or in a helper its `_offset`, and then
// `element_stride` times `_element`, and `offset`.
typedef struct {
    Value global, descriptor; // the second is the INDEX into an array of buffers, or 0
    Value pointer;
    uint32_t element_stride, offset;
    uint32_t phase; // what all but `offset` comes to, modulo a row
} RawAddress;

bool hlsl_is_in_raw_buffer(Printer *printer, Value pointer) {
    AddressSpace space = type_info(printer->pool, printer_type(printer, pointer))->space;
    if (space != SPACE_STORAGE && space != SPACE_UNIFORM) return false;
    if (printer_inlines(printer, pointer, OP_TEXEL_POINTER)) return false;
    return !hlsl_writer_of(printer)
                ->is_typed_buffer[value_index(value_root(printer->function, pointer))];
}

// The bytes that one unit of a step's operand `b` moves by.
static uint32_t raw_step_stride(const Printer *printer, const Inst *step) {
    if (step->op != OP_ELEMENT) return 1;
    Type whole = type_element(printer->pool, printer_type(printer, step->a));
    const TypeInfo *info = type_info(printer->pool, whole);
    return type_is_vector(whole) ? type_info(printer->pool, info->element)->size : info->stride;
}

static RawAddress raw_address_of(const Printer *printer, Value pointer) {
    RawAddress address = {.pointer = pointer};
    while (value_is_inst(pointer)) {
        const Inst *step = printer_inst(printer, pointer);
        if (step->op == OP_INDEX) {
            address.descriptor = pointer;
        } else if (step->op == OP_MEMBER) {
            Type whole = type_element(printer->pool, printer_type(printer, step->a));
            address.offset += type_info(printer->pool, whole)->members[step->b].offset;
        } else if (value_is_constant(step->b)) {
            address.offset +=
                (uint32_t)constant_bits(printer->pool, step->b) * raw_step_stride(printer, step);
        } else if (raw_step_stride(printer, step) % HLSL_ROW_SIZE) {
            address.phase = RAW_PHASE_UNKNOWN;
        }
        pointer = step->a;
    }
    address.global = pointer;
    return address;
}

static bool raw_is_uniform(const Printer *printer, const RawAddress *address) {
    return shader_global(printer->shader, address->global)->space == SPACE_UNIFORM;
}

// Prints each run-time term along a pointer, in units of `unit` bytes. Gives whether there is any.
static bool put_raw_terms(Printer *printer, Value pointer, uint32_t unit) {
    if (!value_is_inst(pointer)) return false;
    const Inst *step = printer_inst(printer, pointer);
    bool has_terms = put_raw_terms(printer, step->a, unit);
    if (step->op == OP_INDEX || step->op == OP_MEMBER || value_is_constant(step->b))
        return has_terms;
    if (has_terms) put(printer, " + ");
    if (printer_type(printer, step->b) == TYPE_U32)
        put_value(printer, step->b, BINDS_AS_PRODUCT);
    else
        put_format(printer, "uint(%v)", step->b);
    uint32_t stride = raw_step_stride(printer, step) / unit;
    if (stride != 1) put_format(printer, " * %uu", stride);
    return true;
}

// The offset in bytes, or with a known phase, the row. FXC mishandles `/` in such an index.
static void put_raw_offset(Printer *printer, const RawAddress *address, uint32_t unit) {
    bool has_terms = !address->pointer || put_raw_terms(printer, address->pointer, unit);
    if (!address->pointer) put(printer, unit == 1 ? "_offset" : "(_offset >> 4u)");
    if (address->element_stride)
        put_format(printer, " + _element * %uu", address->element_stride / unit);
    uint32_t offset = unit == 1 ? address->offset : (address->phase + address->offset) / unit;
    if (offset || !has_terms) put_format(printer, has_terms ? " + %uu" : "%uu", offset);
}

static void put_raw_descriptor_index(Printer *printer, const RawAddress *address) {
    if (address->pointer)
        put_value(printer, printer_inst(printer, address->descriptor)->b, BINDS_ANYHOW);
    else
        put(printer, "_index");
}

static bool raw_is_non_uniform(const Printer *printer, const RawAddress *address) {
    return address->descriptor &&
           printer_inst(printer, address->descriptor)->flags & INST_NON_UNIFORM;
}

static void put_raw_buffer(Printer *printer, const RawAddress *address) {
    put_value(printer, address->global, BINDS_AS_POSTFIX);
    if (!address->descriptor) return;
    bool is_non_uniform = raw_is_non_uniform(printer, address);
    put(printer, is_non_uniform ? "[NonUniformResourceIndex(" : "[");
    put_raw_descriptor_index(printer, address);
    put(printer, is_non_uniform ? ")]" : "]");
    if (raw_is_uniform(printer, address)) put(printer, ".rows");
}

// ---- Helpers -----------------------------------------------------------------------------------

static void put_raw_load(Printer *printer, const RawAddress *address, Type type);
static void put_raw_store_start(Printer *printer, const RawAddress *address, Type type);
static void put_raw_store_end(Printer *printer, Type type);

// The address of a part of what a helper is given.
static RawAddress raw_part(const Printer *printer, RawAddress whole, Type type, uint32_t index) {
    const TypeInfo *info = type_info(printer->pool, type);
    if (info->kind == KIND_ARRAY) {
        whole.element_stride = info->stride;
        if (info->stride % HLSL_ROW_SIZE) whole.phase = RAW_PHASE_UNKNOWN;
    } else if (info->kind == KIND_STRUCT) {
        whole.offset = info->members[index].offset;
    } else {
        whole.offset =
            index * (info->kind == KIND_MATRIX ? info->stride : info->size / info->count);
    }
    return whole;
}

// DXC unrolls a copy unless it is told not to, and can take minutes over what comes of long ones.
enum { LONGEST_UNROLLED_COPY = 16 };

// The statements that load `_result` or store `_value`, a part at a time.
static void put_raw_parts(Printer *printer, const RawAddress *whole, Type type, bool is_store) {
    TypeKind kind = type_kind(printer->pool, type);
    uint32_t count = type_info(printer->pool, type)->count;
    if (kind == KIND_ARRAY)
        put_format(printer, "\t%sfor (uint _element = 0u; _element < %uu; _element++) {\n",
                   count > LONGEST_UNROLLED_COPY ? "[loop] " : "", count);
    for (uint32_t i = 0; i < (kind == KIND_ARRAY ? 1 : count); i++) {
        RawAddress address = raw_part(printer, *whole, type, i);
        Type part = type_part(printer->pool, type, i);
        put_indent(printer);
        if (is_store) put_raw_store_start(printer, &address, part);
        put(printer, is_store ? "_value" : "_result");
        if (kind == KIND_STRUCT)
            put_format(printer, ".%t", printer_struct(printer, type)->members[i]);
        else
            put_format(printer, kind == KIND_ARRAY ? "[_element]" : "[%u]", i);
        if (is_store) {
            put_raw_store_end(printer, part);
        } else {
            put(printer, " = ");
            put_raw_load(printer, &address, part);
            put(printer, ";\n");
        }
    }
    if (kind == KIND_ARRAY) put_close(printer);
}

// A scalar of a uniform buffer that is not one word at a known place in its row.
static void put_uniform_scalar_body(Printer *printer, const RawAddress *address, Scalar scalar) {
    const char *cast = hlsl_bitcast_name(scalar);
    if (scalar_bits(scalar) == 32) {
        put_format(printer, "\tuint4 _bits = ");
        put_raw_buffer(printer, address);
        put_format(printer, "[_offset >> 4u];\n\treturn %s(_bits[(_offset >> 2u) & 3u]);\n", cast);
        return;
    }
    put_format(printer, "\tuint _bits = ");
    put_raw_load(printer, address, TYPE_U32);
    if (scalar_bits(scalar) == 16) {
        put_format(printer, ";\n\treturn %s(uint16_t(_bits >> ((_offset & 2u) * 8u)));\n", cast);
        return;
    }
    RawAddress high = *address;
    high.offset = 4;
    if (scalar == SCALAR_F64)
        put_format(printer, ";\n\treturn asdouble(_bits, ");
    else
        put_format(printer, ";\n\treturn %s(_bits | uint64_t(", cast);
    put_raw_load(printer, &high, TYPE_U32);
    put(printer, scalar == SCALAR_F64 ? ");\n" : ") << 32u);\n");
}

static NEVER_INLINE Text raw_helper_name(Printer *printer, const RawAddress *address,
                                         const char *verb, Type type) {
    Diversion diversion = printer_divert(printer);
    put_format(printer, "%v_%s", address->global, verb);
    if (type_kind(printer->pool, type) == KIND_ARRAY)
        put(printer, "_array");
    else if (type != TYPE_VOID)
        put_format(printer, "_%T", type);
    Text name = {printer->out.data, (uint32_t)printer->out.size};
    printer_resume(printer, &diversion, NULL);
    return name;
}

// Prints the call up to its offset, and declares the function if it is new.
static void put_raw_helper_call(Printer *printer, const RawAddress *address, Type type,
                                bool is_store) {
    RawAddress inner = {address->global, address->descriptor, .phase = RAW_PHASE_UNKNOWN};
    if (raw_is_uniform(printer, address) && address->phase != RAW_PHASE_UNKNOWN)
        inner.phase = (address->phase + address->offset) % HLSL_ROW_SIZE;
    Helper key = {is_store ? HELPER_STORE : HELPER_LOAD, type, address->global,
                  .variant = 2 * inner.phase + raw_is_non_uniform(printer, address)};
    Text name = printer_find_helper(printer, key);
    if (name.length == 0) {
        name = hlsl_add_helper(
            printer, key, raw_helper_name(printer, address, is_store ? "store" : "load", type));
        Diversion diversion = printer_divert(printer);
        put_format(printer, "%T %t(%suint _offset", is_store ? TYPE_VOID : type, name,
                   address->descriptor ? "uint _index, " : "");
        if (is_store) {
            put(printer, ", ");
            hlsl_put_declarator(printer, type, TEXT_LITERAL("_value"));
        }
        put_format(printer, ") {\n");
        if (type_is_scalar(type)) {
            put_uniform_scalar_body(printer, &inner, type_scalar(type));
        } else if (is_store) {
            put_raw_parts(printer, &inner, type, true);
        } else {
            put_indent(printer);
            hlsl_put_declarator(printer, type, TEXT_LITERAL("_result"));
            if (type_kind(printer->pool, type) == KIND_STRUCT)
                put_format(printer, " = (%T)0", type);
            put(printer, ";\n");
            put_raw_parts(printer, &inner, type, false);
            put_format(printer, "\treturn _result;\n");
        }
        hlsl_end_helper(printer, &diversion);
    }
    put_format(printer, "%t(", name);
    if (address->descriptor) {
        put_raw_descriptor_index(printer, address);
        put(printer, ", ");
    }
    put_raw_offset(printer, address, 1);
}

// ---- Loads and stores --------------------------------------------------------------------------

static Type raw_plain_type(const Printer *printer, Type type) {
    return type_kind(printer->pool, type) == KIND_ATOMIC ? type_element(printer->pool, type) : type;
}

static bool raw_is_vector_or_scalar(Type type) {
    return type_is_scalar(type) || type_is_vector(type);
}

// `buffer.Load4(offset`, or `buffer.Load<float16_t>(offset`.
static void put_raw_method(Printer *printer, const RawAddress *address, const char *method,
                           Type type) {
    put_raw_buffer(printer, address);
    put(printer, method);
    if (scalar_bits(type_scalar(type)) != 32) {
        put_format(printer, "<%T>", type);
        hlsl_require(printer, 60, 0, "a 64-bit float in a storage buffer");
    } else if (type_is_vector(type)) {
        put_decimal(printer, type_width(type));
    }
    put_char(printer, '(');
    put_raw_offset(printer, address, 1);
}

static bool raw_needs_bitcast(Type type) {
    return raw_is_vector_or_scalar(type) &&
           (type_scalar(type) == SCALAR_F32 || type_scalar(type) == SCALAR_I32);
}

static void put_raw_load(Printer *printer, const RawAddress *address, Type type) {
    type = raw_plain_type(printer, type);
    bool is_uniform = raw_is_uniform(printer, address);
    uint32_t component = (address->phase + address->offset) % HLSL_ROW_SIZE / 4;
    bool is_direct =
        raw_is_vector_or_scalar(type) &&
        (!is_uniform || (scalar_bits(type_scalar(type)) == 32 &&
                         address->phase != RAW_PHASE_UNKNOWN && component + type_width(type) <= 4));
    if (!is_direct) {
        put_raw_helper_call(printer, address, type, false);
        put_char(printer, ')');
        return;
    }
    if (raw_needs_bitcast(type)) put_format(printer, "%s(", hlsl_bitcast_name(type_scalar(type)));
    if (is_uniform) {
        put_raw_buffer(printer, address);
        put_char(printer, '[');
        put_raw_offset(printer, address, HLSL_ROW_SIZE);
        put_format(printer, "].%t", (Text){&"xyzw"[component], type_width(type)});
    } else {
        put_raw_method(printer, address, ".Load", type);
        put_char(printer, ')');
    }
    if (raw_needs_bitcast(type)) put_char(printer, ')');
}

// The value goes between these two.
static void put_raw_store_start(Printer *printer, const RawAddress *address, Type type) {
    type = raw_plain_type(printer, type);
    if (raw_is_vector_or_scalar(type))
        put_raw_method(printer, address, ".Store", type);
    else
        put_raw_helper_call(printer, address, type, true);
    put(printer, raw_needs_bitcast(type) ? ", asuint(" : ", ");
}

static void put_raw_store_end(Printer *printer, Type type) {
    put(printer, raw_needs_bitcast(raw_plain_type(printer, type)) ? "));\n" : ");\n");
}

void hlsl_put_raw_load(Printer *printer, Value pointer) {
    RawAddress address = raw_address_of(printer, pointer);
    put_raw_load(printer, &address, type_element(printer->pool, printer_type(printer, pointer)));
}

void hlsl_put_raw_store(Printer *printer, const Inst *store) {
    RawAddress address = raw_address_of(printer, store->a);
    Type type = printer_type(printer, store->b);
    put_indent(printer);
    put_raw_store_start(printer, &address, type);
    hlsl_put_typed(printer, store->b, BINDS_ANYHOW);
    put_raw_store_end(printer, type);
}

// ---- Lengths -----------------------------------------------------------------------------------

static void put_raw_size(Printer *printer, const RawAddress *address) {
    Helper key = {HELPER_BUFFER_SIZE, .subject = address->global,
                  .variant = raw_is_non_uniform(printer, address)};
    Text name = printer_find_helper(printer, key);
    if (name.length == 0) {
        name = hlsl_add_helper(printer, key, raw_helper_name(printer, address, "size", TYPE_VOID));
        RawAddress inner = {address->global, address->descriptor, .pointer = 0};
        Diversion diversion = printer_divert(printer);
        put_format(printer, "uint %t(%s) {\n\tuint _result;\n\t", name,
                   address->descriptor ? "uint _index" : "");
        put_raw_buffer(printer, &inner);
        put_format(printer, ".GetDimensions(_result);\n\treturn _result;\n");
        hlsl_end_helper(printer, &diversion);
    }
    put_format(printer, "%t(", name);
    if (address->descriptor) put_raw_descriptor_index(printer, address);
    put_char(printer, ')');
}

void hlsl_put_length(Printer *printer, const Inst *inst) {
    RawAddress address = raw_address_of(printer, inst->a);
    bool is_array = inst->op == OP_ARRAY_LENGTH, is_whole = !value_is_inst(inst->a);
    put(printer, is_array && !is_whole ? "((" : "(");
    put_raw_size(printer, &address);
    if (!is_whole) {
        put(printer, " - (");
        put_raw_offset(printer, &address, 1);
        put(printer, is_array ? "))" : ")");
    }
    Type array = type_element(printer->pool, printer_type(printer, inst->a));
    put_format(printer, is_array ? " / %uu)" : ")", type_info(printer->pool, array)->stride);
}

// ---- Atomics -----------------------------------------------------------------------------------

static const char *hlsl_atomic_name(Op op) {
    switch (op) {
    case OP_ATOMIC_ADD:
    case OP_ATOMIC_SUB: return "Add";
    case OP_ATOMIC_MAX:
    case OP_ATOMIC_STORE_MAX: return "Max";
    case OP_ATOMIC_MIN:
    case OP_ATOMIC_STORE_MIN: return "Min";
    case OP_ATOMIC_AND: return "And";
    case OP_ATOMIC_LOAD:
    case OP_ATOMIC_OR: return "Or";
    case OP_ATOMIC_XOR: return "Xor";
    case OP_ATOMIC_COMPARE_EXCHANGE: return "CompareExchange";
    default: return "Exchange";
    }
}

// The call, up to the comma before its operands.
static void put_atomic_target(Printer *printer, const Inst *inst, Type type) {
    bool is_wide = type_info(printer->pool, type)->size == 8;
    if (is_wide) hlsl_require(printer, 66, UMBER_NEEDS_64_BIT_INTEGERS, "a 64-bit atomic");
    if (type == TYPE_F32) hlsl_require(printer, 66, 0, "an atomic float");
    put_indent(printer);
    if (!hlsl_is_in_raw_buffer(printer, inst->a)) {
        put_format(printer, "Interlocked%s(%v, ", hlsl_atomic_name(inst->op), inst->a);
        return;
    }
    RawAddress address = raw_address_of(printer, inst->a);
    put_raw_buffer(printer, &address);
    put_format(printer, ".Interlocked%s%s(", hlsl_atomic_name(inst->op),
               is_wide            ? "64"
               : type == TYPE_F32 ? "Float"
                                  : "");
    put_raw_offset(printer, &address, 1);
    put(printer, ", ");
}

static void put_atomic_operands(Printer *printer, const Inst *inst, Type type) {
    if (inst->op == OP_ATOMIC_LOAD) {
        hlsl_put_typed(printer, constant_zero(printer->pool, type), BINDS_ANYHOW);
    } else if (inst->op == OP_ATOMIC_SUB) {
        put_format(printer,
                   type == TYPE_U32   ? "0u - %o"
                   : type == TYPE_I32 ? "int(0u - uint(%v))"
                                      : "-%p",
                   inst->b);
    } else if (type == TYPE_VEC2U) {
        put_format(printer, "uint64_t(%p.y) << 32u | %p.x", inst->b, inst->b);
    } else {
        hlsl_put_typed(printer, inst->b, BINDS_ANYHOW);
    }
    if (inst->op != OP_ATOMIC_COMPARE_EXCHANGE) return;
    put(printer, ", ");
    hlsl_put_typed(printer, inst->c, BINDS_ANYHOW);
}

static void put_plain_access(Printer *printer, Value value) {
    const Inst *inst = printer_inst(printer, value);
    bool is_raw = hlsl_is_in_raw_buffer(printer, inst->a);
    if (inst->op == OP_ATOMIC_STORE && is_raw) {
        hlsl_put_raw_store(printer, inst);
    } else if (inst->op == OP_ATOMIC_STORE) {
        put_format(printer, "\t%v = %v;\n", inst->a, inst->b);
    } else {
        put_declaration(printer, value);
        put(printer, " = ");
        if (is_raw)
            hlsl_put_raw_load(printer, inst->a);
        else
            put_value(printer, inst->a, BINDS_ANYHOW);
        put(printer, ";\n");
    }
}

void hlsl_put_atomic(Printer *printer, Value value) {
    const Inst *inst = printer_inst(printer, value);
    if (inst->flags & INST_PLAIN) {
        put_plain_access(printer, value);
        return;
    }
    Type type =
        raw_plain_type(printer, type_element(printer->pool, printer_type(printer, inst->a)));
    bool is_used = printer_plan(printer, value)->role == ROLE_NAMED;
    bool compares = inst->op == OP_ATOMIC_COMPARE_EXCHANGE;
    Text old = {0};
    if (is_used && !compares)
        old = printer_name_local(printer, value);
    else if (compares || inst->op == OP_ATOMIC_EXCHANGE || inst->op == OP_ATOMIC_STORE)
        old = names_claim_local(&printer->names, old);
    if (old.length) put_format(printer, "\t%T %t;\n", type, old);
    put_atomic_target(printer, inst, type);
    put_atomic_operands(printer, inst, type);
    put_format(printer, old.length ? ", %t);\n" : ");\n", old);
    if (!is_used || !compares) return;
    put_declaration(printer, value);
    put_format(printer, " = {%t, %t == %o};\n", old, old, inst->b);
}
