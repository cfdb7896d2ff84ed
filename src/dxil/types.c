// LLVM's types, interned. A type comes after all that it is made of.
#include "dxil/code.h"

void dx_types_init(DxCode *code) {
    ARRAY_RESERVE(code->context, code->types, 48);
    code->types.count = DX_BASIC_TYPE_COUNT;
    memset(code->types.items, 0, DX_BASIC_TYPE_COUNT * sizeof(DxTypeInfo));
    table_reserve(code->context, &code->type_table, 48);
}

// A struct with a name is known by it alone.
static DxType dx_intern_type(DxCode *code, DxTypeInfo info) {
    size_t members_size = info.members ? info.count * sizeof(DxType) : 0;
    uint32_t hash;
    if (info.name.length)
        hash = hash_bytes(info.name.data, info.name.length);
    else if (info.members)
        hash = hash_bytes(info.members, members_size);
    else
        hash = hash_word(info.kind, (uint64_t)info.count << 32 | info.element);

    TableProbe probe = table_probe(&code->type_table, hash);
    for (DxType type; (type = table_next(&probe));) {
        const DxTypeInfo *known = &code->types.items[type];
        if (known->kind == info.kind && known->element == info.element &&
            known->count == info.count && text_equal(known->name, info.name) &&
            (!info.members || memcmp(known->members, info.members, members_size) == 0))
            return type;
    }
    if (info.members) info.members = arena_copy(code->context, info.members, members_size);
    table_add(code->context, &code->type_table, hash, code->types.count);
    ARRAY_PUSH(code->context, code->types, info);
    return code->types.count - 1;
}

DxType dx_pointer_type(DxCode *code, DxType element, uint32_t address_space) {
    return dx_intern_type(
        code, (DxTypeInfo){.kind = DX_POINTER, .element = element, .count = address_space});
}

DxType dx_array_type(DxCode *code, DxType element, uint32_t count) {
    return dx_intern_type(code, (DxTypeInfo){.kind = DX_ARRAY, .element = element, .count = count});
}

DxType dx_vector_type(DxCode *code, DxType element, uint32_t count) {
    return dx_intern_type(code,
                          (DxTypeInfo){.kind = DX_VECTOR, .element = element, .count = count});
}

DxType dx_struct_type(DxCode *code, Text name, const DxType *members, uint32_t count) {
    return dx_intern_type(
        code, (DxTypeInfo){.kind = DX_STRUCT, .count = count, .members = members, .name = name});
}

DxType dx_function_type(DxCode *code, const DxType *result_and_parameters, uint32_t count) {
    return dx_intern_type(
        code,
        (DxTypeInfo){.kind = DX_FUNCTION_TYPE, .count = count, .members = result_and_parameters});
}

const char *dx_type_suffix(DxType basic) {
    static const char *const suffixes[] = {"",     ".i1",  ".i8",  ".i16", ".i32",
                                           ".i64", ".f16", ".f32", ".f64"};
    return suffixes[basic];
}

static DxType uniform_struct(DxCode *code, const char *name, DxType member, uint32_t count) {
    const DxType members[] = {member, member, member, member, member, member, member, member};
    return dx_struct_type(code, text_from(name), members, count);
}

// One row of a constant buffer.
static DxType constant_row_type(DxCode *code, DxType overload) {
    static const char *const names[DX_BASIC_TYPE_COUNT] = {
        [DX_I16] = "dx.types.CBufRet.i16.8", [DX_I32] = "dx.types.CBufRet.i32",
        [DX_I64] = "dx.types.CBufRet.i64",   [DX_F16] = "dx.types.CBufRet.f16.8",
        [DX_F32] = "dx.types.CBufRet.f32",   [DX_F64] = "dx.types.CBufRet.f64"};
    return uniform_struct(code, names[overload], overload, 128 / dx_type_bits(overload));
}

// Four components and a status.
static DxType resource_result_type(DxCode *code, DxType overload) {
    static const char *const names[DX_BASIC_TYPE_COUNT] = {
        [DX_I16] = "dx.types.ResRet.i16", [DX_I32] = "dx.types.ResRet.i32",
        [DX_I64] = "dx.types.ResRet.i64", [DX_F16] = "dx.types.ResRet.f16",
        [DX_F32] = "dx.types.ResRet.f32", [DX_F64] = "dx.types.ResRet.f64"};
    const DxType members[] = {overload, overload, overload, overload, DX_I32};
    return dx_struct_type(code, text_from(names[overload]), members, COUNT_OF(members));
}

DxType dx_signature_type(DxCode *code, char letter, DxType overload) {
    switch (letter) {
    case 'b': return DX_I1;
    case 'c': return DX_I8;
    case 'i': return DX_I32;
    case 'f': return DX_F32;
    case 'o': return overload;
    case 'h':
        return uniform_struct(code, "dx.types.Handle",
                              dx_pointer_type(code, DX_I8, DX_PRIVATE_SPACE), 1);
    case 'B':
        return dx_struct_type(code, TEXT_LITERAL("dx.types.ResBind"),
                              (DxType[]){DX_I32, DX_I32, DX_I32, DX_I8}, 4);
    case 'C': return constant_row_type(code, overload);
    case 'D': return uniform_struct(code, "dx.types.Dimensions", DX_I32, 4);
    case 'P': return uniform_struct(code, "dx.types.ResourceProperties", DX_I32, 2);
    case 'Q': return uniform_struct(code, "dx.types.fouri32", DX_I32, 4);
    case 'R': return resource_result_type(code, overload);
    case 'S': return uniform_struct(code, "dx.types.SamplePos", DX_F32, 2);
    default: return DX_VOID;
    }
}
