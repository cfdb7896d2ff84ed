// Type expressions (WGSL 6), and the types that each address space may hold (WGSL 7.3, 14.4.5).
#include "wgsl/checker.h"

enum { CHECKER_MOST_MEMBERS_SEARCHED = 16 };

void checker_stop_with_declaration(const Checker *checker, const WgslNode *name) {
    if (name->kind == WGSL_LOCAL || name->kind == WGSL_GLOBAL)
        context_report(checker->context, UMBER_NOTE,
                       name->kind == WGSL_LOCAL ? checker->locals[name->a].span
                                                : checker->declarations[name->a].span,
                       "'%.*s' is declared here", WGSL_QUOTE(checker->module, name->span));
    context_stop(checker->context, UMBER_INVALID);
}

void checker_fail_meaning(Checker *checker, const WgslNode *node, const char *wanted) {
    const char *found = "a value";
    if (node->kind == WGSL_INERT) {
        switch (node->op) {
        case WORD_FUNCTION: found = "a function"; break;
        case WORD_TYPE: found = "a type"; break;
        case WORD_ACCESS: found = "an access mode"; break;
        case WORD_ADDRESS_SPACE: found = "an address space"; break;
        case WORD_TEXEL_FORMAT: found = "a texel format"; break;
        default: found = "incomplete without a template list '<...>'"; break;
        }
    } else if (node->flags & WGSL_IS_REFERENCE) {
        found = "a variable";
    }
    context_report(checker->context, UMBER_ERROR, node->span, "expected %s, but '%.*s' is %s",
                   wanted, WGSL_QUOTE(checker->module, node->span), found);
    checker_stop_with_declaration(checker, node);
}

static uint32_t checker_enumerant(Checker *checker, uint32_t index, WgslWordRole role,
                                  const char *what) {
    const WgslNode *node = &checker->nodes[index];
    if (node->kind != WGSL_INERT || node->op != role) checker_fail_meaning(checker, node, what);
    return node->a;
}

void checker_type_limits(const Checker *checker, Type type, Span span) {
    const TypeInfo *info = type_info(checker->pool, type);
    const UmberLimits *limits = &checker->context->limits;
    if (info->depth > limits->nesting)
        context_fail_limit(checker->context, span, "the nesting of this type", limits->nesting);
    wgsl_check_type_size(checker->pool, type, span);
}

// ---- What a type may be used for ---------------------------------------------------------------

// The innermost member on a way to what the type holds, or NULL.
static const Member *checker_member_holding(const Checker *checker, Type type, uint32_t holds) {
    const Member *member = NULL;
    while (checker_holds(checker, type) & holds && type >= FIXED_TYPE_COUNT) {
        const TypeInfo *info = type_info(checker->pool, type);
        type = info->element;
        if (info->kind != KIND_STRUCT) continue;
        member = info->members;
        while (!(checker_holds(checker, member->type) & holds))
            member++;
        type = member->type;
    }
    return member;
}

// Fails if the type is or holds any of `forbidden`.
static void checker_forbid(const Checker *checker, Type type, uint32_t forbidden, Span span,
                           const char *subject) {
    static const struct {
        uint32_t holds;
        const char *name;
    } kinds[] = {
        {HOLDS_POINTER, "a pointer"},
        {HOLDS_HANDLE, "a texture or a sampler"},
        {HOLDS_BUFFER, "a buffer"},
        {HOLDS_ATOMIC, "an atomic"},
        {HOLDS_WIDE_ATOMIC, "an 'atomic<vec2u>'"},
        {HOLDS_RUNTIME_SIZE, "anything of run-time size"},
        {HOLDS_OPEN_SIZE, "anything sized by an override"},
        {HOLDS_ARRAY, "an array"},
        {HOLDS_BOOL, "a 'bool', which has no layout that the host can share"},
    };
    uint32_t found = checker_holds(checker, type) & forbidden;
    for (size_t i = 0; found && i < COUNT_OF(kinds); i++) {
        if (!(found & kinds[i].holds)) continue;
        context_report(checker->context, UMBER_ERROR, span,
                       "%s cannot be '%s': it may not be or hold %s", subject,
                       checker_type_name(checker, type), kinds[i].name);
        const Member *member = checker_member_holding(checker, type, kinds[i].holds);
        if (member && member->span.length)
            context_report(checker->context, UMBER_NOTE, member->span, "the member '%.*s' is '%s'",
                           TEXT_ARGUMENTS(member->name), checker_type_name(checker, member->type));
        context_stop(checker->context, UMBER_INVALID);
    }
}

void checker_constructible(const Checker *checker, Type type, Span span, const char *subject) {
    if (!type_is_numeric(type))
        checker_forbid(checker, type, CHECKER_NOT_CONSTRUCTIBLE, span, subject);
}

static void checker_padded_members(Checker *checker, Type type, Span span);

// The rules of the uniform address space where uniform_buffer_standard_layout is not allowed.
static void checker_padded_layout(Checker *checker, Type type, Span span) {
    const TypeInfo *info = type_info(checker->pool, type);
    if (info->kind == KIND_STRUCT) checker_padded_members(checker, type, span);
    if (info->kind != KIND_ARRAY) return;
    if (info->stride % 16)
        context_fail(checker->context, span,
                     "the elements of an array in a uniform buffer must be a multiple of 16 bytes "
                     "apart, but those of '%s' are %u",
                     checker_type_name(checker, type), info->stride);
    checker_padded_layout(checker, info->element, span);
}

static void checker_padded_members(Checker *checker, Type type, Span span) {
    if ((*checker_entry(checker, CHECKER_LAYOUTS, type))++) return;
    const TypeInfo *info = type_info(checker->pool, type);
    uint64_t free_offset = 0;
    for (uint32_t i = 0; i < info->count; i++) {
        const Member *member = &info->members[i];
        const TypeInfo *inner = type_info(checker->pool, member->type);
        uint32_t alignment = wgsl_required_alignment(checker->module, member->type, SPACE_UNIFORM);
        if (member->offset % alignment || member->offset < free_offset)
            wgsl_fail_with_note(
                checker->context, span, "it is used in a uniform buffer here", member->span,
                "in a uniform buffer '%.*s' cannot be at offset %u; give it "
                "'@align(%u)'",
                TEXT_ARGUMENTS(member->name), member->offset, max_u32(alignment, 16));
        if (inner->kind == KIND_STRUCT) free_offset = member->offset + align_up(inner->size, 16);
        checker_padded_layout(checker, member->type, member->span);
    }
}

static void checker_layout(Checker *checker, Type type, AddressSpace space, Span span) {
    if (space == SPACE_UNIFORM &&
        !(checker->module->features & UMBER_WGSL_UNIFORM_BUFFER_STANDARD_LAYOUT))
        checker_padded_layout(checker, type, span);
}

void checker_store_type(Checker *checker, Type type, AddressSpace space, Access access, Span span) {
    static const struct {
        uint32_t forbidden;
        const char *subject;
    } spaces[] = {
        [SPACE_FUNCTION] = {CHECKER_NOT_CONSTRUCTIBLE, "the type of a function's variable"},
        [SPACE_PRIVATE] = {CHECKER_NOT_CONSTRUCTIBLE, "the type of a 'private' variable"},
        [SPACE_WORKGROUP] = {HOLDS_POINTER | HOLDS_HANDLE | HOLDS_RUNTIME_SIZE | HOLDS_WIDE_ATOMIC,
                             "the type of a 'workgroup' variable"},
        [SPACE_UNIFORM] = {CHECKER_NOT_HOST_SHAREABLE | HOLDS_ATOMIC | HOLDS_RUNTIME_SIZE,
                           "the type of a 'uniform' variable"},
        [SPACE_STORAGE] = {CHECKER_NOT_HOST_SHAREABLE, "the type of a 'storage' variable"},
        [SPACE_IMMEDIATE] = {CHECKER_NOT_CONSTRUCTIBLE | HOLDS_BOOL | HOLDS_ARRAY,
                             "the type of an 'immediate' variable"},
    };
    checker_forbid(checker, type, spaces[space].forbidden, span, spaces[space].subject);
    if (access == ACCESS_READ)
        checker_forbid(checker, type, HOLDS_ATOMIC, span,
                       "the type of a 'storage' variable without 'read_write'");
    checker_layout(checker, type, space, span);
}

void checker_view_type(Checker *checker, Type type, AddressSpace space, Span span) {
    checker_forbid(checker, type, CHECKER_NOT_HOST_SHAREABLE | HOLDS_ATOMIC | HOLDS_BUFFER, span,
                   "the type of a view");
    checker_layout(checker, type, space, span);
}

void checker_space_and_access(Checker *checker, uint32_t space_node, uint32_t access_node,
                              uint8_t *space, uint8_t *access) {
    *space =
        (uint8_t)checker_enumerant(checker, space_node, WORD_ADDRESS_SPACE, "an address space");
    bool is_writable = *space <= SPACE_WORKGROUP;
    *access = is_writable ? ACCESS_READ_WRITE : ACCESS_READ;
    if (*space == SPACE_IMMEDIATE)
        wgsl_require(checker->module, UMBER_WGSL_IMMEDIATE_ADDRESS_SPACE,
                     checker->nodes[space_node].span, NULL);
    if (!access_node) return;

    Span span = checker->nodes[access_node].span;
    *access = (uint8_t)checker_enumerant(checker, access_node, WORD_ACCESS, "an access mode");
    if (*space != SPACE_STORAGE)
        context_fail(checker->context, span, "only 'storage' takes an access mode");
    if (*access == ACCESS_WRITE)
        context_fail(checker->context, span, "'storage' must be 'read' or 'read_write'");
}

// ---- Members -----------------------------------------------------------------------------------

void checker_index_members(Checker *checker, Type type, const WgslField *fields) {
    uint32_t count = type_info(checker->pool, type)->count;
    for (uint32_t i = 0; i < count; i++) {
        WgslSymbol *symbol = &checker->symbols[fields[i].symbol];
        if (symbol->member_of == type)
            wgsl_fail_with_note(checker->context, fields[symbol->member].span,
                                "it is first declared here", fields[i].span,
                                "the struct already has a member '%.*s'",
                                WGSL_QUOTE(checker->module, symbol->span));
        symbol->member_of = type;
        symbol->member = i;
        if (count > CHECKER_MOST_MEMBERS_SEARCHED)
            *checker_entry(checker, CHECKER_MEMBERS, (uint64_t)type << 32 | fields[i].symbol) = i;
    }
}

uint32_t checker_find_member(Checker *checker, Type type, uint32_t symbol_id) {
    WgslSymbol *symbol = &checker->symbols[symbol_id];
    if (symbol->member_of == type) return symbol->member;

    const TypeInfo *info = type_info(checker->pool, type);
    Text name = wgsl_text(checker->module, symbol->span);
    uint32_t index = 0;
    if (info->count > CHECKER_MOST_MEMBERS_SEARCHED)
        index = *checker_entry(checker, CHECKER_MEMBERS, (uint64_t)type << 32 | symbol_id);
    while (index < info->count && !text_equal(info->members[index].name, name))
        index++;
    symbol->member_of = type;
    symbol->member = index;
    return index;
}

// ---- Type generators ---------------------------------------------------------------------------

// The number of an array's elements or a buffer's bytes, or 0 with its override expression.
static uint32_t checker_count(Checker *checker, uint32_t index, const char *subject,
                              uint32_t *open_count) {
    const WgslNode *node = checker_integer_value(checker, index, subject);
    checker_known_by(checker, node, WGSL_OVERRIDE_TIME, subject);
    if (node->time == WGSL_OVERRIDE_TIME) {
        *open_count = index;
        if (node->kind != WGSL_GLOBAL) return 0;
        // Types are the same if one override, by its name alone, gives their size.
        CheckerFacts *facts = &checker->facts[node->a];
        if (!facts->size_node) facts->size_node = index;
        *open_count = facts->size_node;
        return 0;
    }
    int64_t count = checker_integer(checker, node);
    if (count <= 0)
        context_fail(checker->context, node->span, "%s must be greater than 0, not %lld", subject,
                     (long long)count);
    return (uint32_t)count;
}

void checker_part_type(const Checker *checker, Type type, bool may_be_runtime_array, Span span,
                       const char *subject) {
    if (type_is_numeric(type)) return;
    uint32_t forbidden = CHECKER_NOT_CONSTRUCTIBLE & ~HOLDS_ATOMIC;
    if (may_be_runtime_array && type_kind(checker->pool, type) == KIND_ARRAY)
        forbidden &= ~HOLDS_RUNTIME_SIZE;
    checker_forbid(checker, type, forbidden, span, subject);
}

static Type checker_array_type(Checker *checker, const uint32_t *arguments, uint32_t given) {
    Type element = checker_type(checker, arguments[0]);
    checker_part_type(checker, element, false, checker->nodes[arguments[0]].span,
                      "the type of an array's elements");
    uint32_t open_count = 0;
    uint32_t count =
        given > 1 ? checker_count(checker, arguments[1], "an array's length", &open_count) : 0;
    return open_count ? type_open_array(checker->pool, element, open_count)
                      : type_array(checker->pool, element, count);
}

static Type checker_buffer_type(Checker *checker, uint32_t argument) {
    uint32_t open_count = 0;
    uint32_t size = checker_count(checker, argument, "a buffer's size", &open_count);
    uint32_t unit = wgsl_buffer_unit(checker->module);
    if (size % unit)
        context_fail(checker->context, checker->nodes[argument].span,
                     "a buffer's size must be a multiple of %u, not %u", unit, size);
    return type_buffer(checker->pool, size, open_count);
}

static Type checker_pointer_type(Checker *checker, const uint32_t *arguments, uint32_t given) {
    uint8_t space, access;
    checker_space_and_access(checker, arguments[0], given > 2 ? arguments[2] : 0, &space, &access);
    Type element = checker_type(checker, arguments[1]);
    Span span = checker->nodes[arguments[1]].span;
    // No variable has such a type, but a view into a buffer or a parameter may.
    bool is_view = (space == SPACE_UNIFORM || space == SPACE_WORKGROUP) &&
                   checker_holds(checker, element) & HOLDS_RUNTIME_SIZE &&
                   checker->module->features & UMBER_WGSL_BUFFER_VIEW;
    if (!is_view)
        checker_store_type(checker, element, space, access, span);
    else if (type_kind(checker->pool, element) != KIND_BUFFER)
        checker_view_type(checker, element, space, span);
    return type_pointer(checker->pool, space, element, access);
}

static TextureInfo checker_texture_kind(uint32_t word_value) {
    return (TextureInfo){.texture_class = (uint8_t)word_value,
                         .dimension = (uint8_t)(word_value >> 8),
                         .arrayed = word_value >> 16 & 1,
                         .multisampled = word_value >> 24 & 1,
                         .texel = SCALAR_F32};
}

static bool checker_is_core_format(TexelFormat format) {
    switch (format) {
    case FORMAT_RGBA16UNORM:
    case FORMAT_RGBA16SNORM:
    case FORMAT_RGB10A2UNORM:
    case FORMAT_RGB10A2UINT: return false;
    case FORMAT_R32UINT:
    case FORMAT_R32SINT:
    case FORMAT_R32FLOAT:
    case FORMAT_RG32UINT:
    case FORMAT_RG32SINT:
    case FORMAT_RG32FLOAT: return true;
    default: return texel_formats[format].channels == 4;
    }
}

static Type checker_storage_texture_type(Checker *checker, TextureInfo texture,
                                         const uint32_t *arguments) {
    texture.format =
        (uint8_t)checker_enumerant(checker, arguments[0], WORD_TEXEL_FORMAT, "a texel format");
    texture.access =
        (uint8_t)checker_enumerant(checker, arguments[1], WORD_ACCESS, "an access mode");
    if (!checker_is_core_format(texture.format))
        wgsl_require(checker->module, UMBER_WGSL_TEXTURE_FORMATS_TIER1,
                     checker->nodes[arguments[0]].span, NULL);
    if (texture.access != ACCESS_WRITE)
        wgsl_require(checker->module, UMBER_WGSL_READONLY_AND_READWRITE_STORAGE_TEXTURES,
                     checker->nodes[arguments[1]].span, "reading a storage texture");
    ChannelKind channels = texel_formats[texture.format].kind;
    if (channels == CHANNEL_UINT) texture.texel = SCALAR_U32;
    if (channels == CHANNEL_SINT) texture.texel = SCALAR_I32;
    return type_texture(checker->pool, texture);
}

// The one template argument of a vector, matrix, atomic or sampled texture.
static Type checker_type_of_scalar(Checker *checker, const WgslNode *name, uint32_t argument) {
    Type type = checker_type(checker, argument);
    Span span = checker->nodes[argument].span;
    const char *choices;
    if (name->op == WORD_VECTOR) {
        if (type_is_scalar(type)) return type + name->a;
        choices = "a scalar type";
    } else if (name->op == WORD_MATRIX) {
        if (type == TYPE_F32 || type == TYPE_F16) return type + name->a;
        choices = "'f32' or 'f16'";
    } else if (name->op == WORD_ATOMIC) {
        if (type == TYPE_VEC2U)
            wgsl_require(checker->module, UMBER_WGSL_ATOMIC_VEC2U_MIN_MAX, span, "'atomic<vec2u>'");
        if (checker_is_concrete_integer(type) || type == TYPE_VEC2U)
            return type_atomic(checker->pool, type);
        choices = "'i32' or 'u32'";
    } else {
        TextureInfo texture = checker_texture_kind(name->a);
        texture.texel = (uint8_t)type_scalar(type);
        if (checker_is_concrete_integer(type) || type == TYPE_F32)
            return type_texture(checker->pool, texture);
        choices = "'f32', 'i32' or 'u32'";
    }
    context_fail(checker->context, span, "'%.*s' takes %s, not '%s'",
                 WGSL_QUOTE(checker->module, name->span), choices,
                 checker_type_name(checker, type));
}

void checker_plain_type(Checker *checker, WgslNode *node, bool has_template) {
    if (node->op == WORD_BUFFER) {
        wgsl_require(checker->module, UMBER_WGSL_BUFFER_VIEW, node->span, NULL);
        if (has_template) return;
        node->type = type_buffer(checker->pool, 0, 0);
    } else {
        TextureInfo texture = checker_texture_kind(node->a);
        if (texture.texture_class == TEXTURE_SAMPLED || texture.texture_class == TEXTURE_STORAGE)
            return;
        node->type = type_texture(checker->pool, texture);
    }
    node->op = WORD_TYPE;
}

static void checker_template_count(const Checker *checker, const WgslNode *node, Span name,
                                   uint32_t least, uint32_t most) {
    if (node->b >= least && node->b <= most) return;
    const char *range = least < most ? text_format(checker->context, "%u or ", least).data : "";
    context_fail(checker->context, node->span, "'%.*s' takes %s%u template argument%s, not %u",
                 WGSL_QUOTE(checker->module, name), range, most, most == 1 ? "" : "s", node->b);
}

bool checker_takes_template(const WgslNode *name) {
    return name->op == WORD_FUNCTION &&
           (name->a == OP_BITCAST || name->a == OP_BUFFER_VIEW || name->a == OP_BUFFER_ARRAY_VIEW);
}

void checker_template(Checker *checker, WgslNode *node) {
    const WgslNode *name = &checker->nodes[node->syntax];
    const uint32_t *arguments = checker->operands + node->a;
    WgslNode result = {.flags = CHECKER_HAS_NO_VALUE, .op = WORD_TYPE, .span = node->span};
    WgslWordRole role = name->kind == WGSL_INERT ? (WgslWordRole)name->op : WORD_NONE;
    if (role == WORD_ARRAY) {
        checker_template_count(checker, node, name->span, 1, 2);
        result.type = checker_array_type(checker, arguments, node->b);
        checker_type_limits(checker, result.type, node->span);
    } else if (role == WORD_POINTER) {
        checker_template_count(checker, node, name->span, 2, 3);
        result.type = checker_pointer_type(checker, arguments, node->b);
    } else if (role == WORD_BUFFER) {
        checker_template_count(checker, node, name->span, 1, 1);
        result.type = checker_buffer_type(checker, arguments[0]);
        checker_type_limits(checker, result.type, node->span);
    } else if (role == WORD_TEXTURE &&
               checker_texture_kind(name->a).texture_class == TEXTURE_STORAGE) {
        checker_template_count(checker, node, name->span, 2, 2);
        result.type =
            checker_storage_texture_type(checker, checker_texture_kind(name->a), arguments);
    } else if (role >= WORD_TEXTURE && role <= WORD_ATOMIC) {
        checker_template_count(checker, node, name->span, 1, 1);
        result.type = checker_type_of_scalar(checker, name, arguments[0]);
    } else if (role == WORD_FUNCTION && checker_takes_template(name)) {
        checker_template_count(checker, node, name->span, 1, 1);
        result.op = WORD_FUNCTION;
        result.a = name->a;
        result.type = checker_type(checker, arguments[0]);
    } else {
        context_fail(checker->context, node->span, "'%.*s' takes no template list%s",
                     WGSL_QUOTE(checker->module, name->span),
                     role ? "" : "; if these are comparisons, put each in parentheses");
    }
    *node = result;
}
