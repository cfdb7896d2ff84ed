// The table of names, and the making of new ones.
#include "text/names.h"

#include "base/unicode.h"

// Room for a suffix within the 256 characters that WebGL allows.
enum { LONGEST_ASCII_NAME = 200 };

typedef enum { NAME_FREE, NAME_LOCAL, NAME_GLOBAL, NAME_RESERVED } NameState;

struct NameEntry {
    Text text;
    uint8_t state; // NameState
    bool is_type;
    uint32_t structure;   // the last struct with a member of this name
    uint32_t short_index; // from 1, in Names.short_names
    // Suffixes up to `global_suffix` are taken for good; in `function`, those up to `local_suffix`
    // have been tried. They keep many values of one name from taking quadratic time.
    uint32_t global_suffix, local_suffix, function;
};

bool name_is_among(Text name, const char *const *words, size_t count) {
    while (count) {
        const char *word = words[count / 2];
        uint32_t same = 0;
        while (same < name.length && name.data[same] == word[same] && word[same])
            same++;
        if (same == name.length && !word[same]) return true;
        if (same < name.length && (uint8_t)name.data[same] > (uint8_t)word[same]) {
            words += count / 2 + 1;
            count--;
        }
        count /= 2;
    }
    return false;
}

static bool name_character_is_digit(uint32_t character) {
    return character >= '0' && character <= '9';
}

static bool name_character_is_plain(uint32_t character) {
    uint32_t lower_case = character | 0x20;
    return (lower_case >= 'a' && lower_case <= 'z') || name_character_is_digit(character) ||
           character == '_';
}

static bool name_is_temporary(Text name) {
    if (name.data[0] != '_') return false;
    for (uint32_t i = 1; i < name.length; i++) {
        if (!name_character_is_digit((uint8_t)name.data[i])) return false;
    }
    return true;
}

static bool name_is_plain(Text name) {
    if (name.length > LONGEST_ASCII_NAME || name_character_is_digit((uint8_t)name.data[0]))
        return false;
    for (uint32_t i = 0; i < name.length; i++) {
        if (!name_character_is_plain((uint8_t)name.data[i])) return false;
        if (i > 0 && name.data[i] == '_' && name.data[i - 1] == '_') return false;
    }
    return true;
}

static Text name_of_buffer(const Buffer *buffer) {
    return (Text){buffer->data, (uint32_t)buffer->size};
}

// Other letters become their code points, as `u3b1`, and punctuation becomes `_`.
static Text name_in_ascii(Context *context, Text name) {
    Buffer ascii = {.context = context};
    if (name_character_is_digit((uint8_t)name.data[0])) buffer_add_char(&ascii, 'x');
    const uint8_t *next = (const uint8_t *)name.data, *end = next + name.length;
    while (next < end && ascii.size < LONGEST_ASCII_NAME) {
        uint32_t code_point = utf8_decode(&next, end);
        if (code_point >= 0x80)
            buffer_format(&ascii, "u%x", (unsigned)code_point);
        else if (code_point != '_' && name_character_is_plain(code_point))
            buffer_add_char(&ascii, (char)code_point);
        else if (ascii.size == 0 || ascii.data[ascii.size - 1] != '_')
            buffer_add_char(&ascii, '_');
    }
    return name_of_buffer(&ascii);
}

static Text name_joined(Context *context, Text first, Text second) {
    char *data = arena_allocate(context, (size_t)first.length + second.length);
    memcpy(data, first.data, first.length);
    memcpy(data + first.length, second.data, second.length);
    return (Text){data, first.length + second.length};
}

// `name_7`, with no second underscore.
static Text name_with_suffix(Context *context, Text name, uint32_t suffix) {
    char digits[11];
    uint32_t start = sizeof digits;
    for (; suffix; suffix /= 10)
        digits[--start] = (char)('0' + suffix % 10);
    if (name.data[name.length - 1] != '_') digits[--start] = '_';
    return name_joined(context, name, (Text){digits + start, sizeof digits - start});
}

// a to Z, then aa, ba and so on.
static Text name_by_number(Context *context, uint32_t number) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    enum { LETTER_COUNT = sizeof letters - 1, LONGEST = 6 };
    char *data = arena_allocate(context, LONGEST);
    uint32_t length = 0;
    for (;; number = number / LETTER_COUNT - 1) {
        data[length++] = letters[number % LETTER_COUNT];
        if (number < LETTER_COUNT) return (Text){data, length};
    }
}

static NameEntry *name_entry(const Names *names, uint32_t id) {
    return &names->entries.items[id - 1];
}

static uint32_t name_intern(Names *names, Text text) {
    uint32_t hash = hash_bytes(text.data, text.length);
    TableProbe probe = table_probe(&names->table, hash);
    for (uint32_t id; (id = table_next(&probe));) {
        if (text_equal(name_entry(names, id)->text, text)) return id;
    }
    bool is_reserved = name_is_temporary(text) || names->rules.is_reserved(text, false);
    NameEntry entry = {.text = text, .state = is_reserved ? NAME_RESERVED : NAME_FREE};
    ARRAY_PUSH(names->context, names->entries, entry);
    table_add(names->context, &names->table, hash, names->entries.count);
    return names->entries.count;
}

static bool name_is_reserved(const Names *names, uint32_t id, bool is_member) {
    const NameEntry *entry = name_entry(names, id);
    if (entry->state != NAME_RESERVED) return false;
    return !is_member || name_is_temporary(entry->text) ||
           names->rules.is_reserved(entry->text, true);
}

// The entry of the nearest name to `wanted` that the target allows, taken or not.
static uint32_t name_intern_allowed(Names *names, Text wanted, bool is_member) {
    bool (*is_identifier)(Text) = names->rules.is_identifier;
    if (is_identifier ? !is_identifier(wanted) : !name_is_plain(wanted)) {
        wanted = name_in_ascii(names->context, wanted);
    }
    uint32_t id = name_intern(names, wanted);
    if (name_is_reserved(names, id, is_member) && wanted.data[wanted.length - 1] != '_')
        id = name_intern(names, name_joined(names->context, wanted, TEXT_LITERAL("_")));
    while (name_is_reserved(names, id, is_member)) {
        wanted = name_joined(names->context, TEXT_LITERAL("x"), wanted);
        id = name_intern(names, wanted);
    }
    return id;
}

static uint32_t name_find_free(Names *names, Text wanted) {
    uint32_t base = name_intern_allowed(names, wanted, false);
    NameEntry *entry = name_entry(names, base);
    if (entry->state == NAME_FREE) return base;
    if (entry->function != names->function) {
        entry->function = names->function;
        entry->local_suffix = entry->global_suffix;
    }
    for (;;) {
        uint32_t suffix = ++entry->local_suffix;
        uint32_t id = name_intern(names, name_with_suffix(names->context, entry->text, suffix));
        NameState state = name_entry(names, id)->state;
        if (state == NAME_FREE) return id;
        entry = name_entry(names, base);
        if (state != NAME_LOCAL && suffix == entry->global_suffix + 1) entry->global_suffix++;
    }
}

static uint32_t name_find_short(Names *names) {
    for (;; names->first_free_short++) {
        if (names->first_free_short == names->short_names.count) {
            uint32_t id =
                name_intern(names, name_by_number(names->context, names->first_free_short));
            ARRAY_PUSH(names->context, names->short_names, id);
            name_entry(names, id)->short_index = names->short_names.count;
        }
        uint32_t id = names->short_names.items[names->first_free_short];
        if (name_entry(names, id)->state == NAME_FREE) return id;
    }
}

static NameEntry *name_claim_global(Names *names, Text wanted, bool strip) {
    if (wanted.length == 0) wanted = TEXT_LITERAL("unnamed");
    NameEntry *entry =
        name_entry(names, strip ? name_find_short(names) : name_find_free(names, wanted));
    entry->state = NAME_GLOBAL;
    return entry;
}

void names_begin(Names *names, Context *context, NameRules rules) {
    enum { TYPICAL_NAME_COUNT = 48 };
    *names = (Names){.context = context, .rules = rules};
    table_reserve(context, &names->table, TYPICAL_NAME_COUNT);
    ARRAY_RESERVE(context, names->entries, TYPICAL_NAME_COUNT);
}

Text names_claim(Names *names, Text wanted) {
    return name_claim_global(names, wanted, names->rules.strip)->text;
}

Text names_claim_visible(Names *names, Text wanted) {
    return name_claim_global(names, wanted, false)->text;
}

Text names_claim_type(Names *names, Text wanted) {
    NameEntry *entry = name_claim_global(names, wanted, names->rules.strip);
    entry->is_type = true;
    return entry->text;
}

void names_take(Names *names, Text name) {
    NameEntry *entry = name_entry(names, name_intern(names, name));
    if (entry->state == NAME_FREE) entry->state = NAME_GLOBAL;
}

Text names_claim_local(Names *names, Text wanted) {
    if (wanted.length == 0 && !names->rules.strip)
        return name_with_suffix(names->context, TEXT_LITERAL("_"), ++names->temporaries);
    uint32_t id = names->rules.strip ? name_find_short(names) : name_find_free(names, wanted);
    ARRAY_PUSH(names->context, names->locals, id);
    name_entry(names, id)->state = NAME_LOCAL;
    return name_entry(names, id)->text;
}

void names_leave(Names *names, uint32_t scope) {
    while (names->locals.count > scope) {
        NameEntry *entry = name_entry(names, ARRAY_POP(names->locals));
        entry->state = NAME_FREE;
        if (entry->short_index)
            names->first_free_short = min_u32(names->first_free_short, entry->short_index - 1);
    }
}

void names_begin_function(Names *names) {
    names_leave(names, 0);
    names->function++;
    names->temporaries = 0;
}

void names_begin_struct(Names *names) {
    names->structure++;
}

Text names_claim_member(Names *names, Text wanted, uint32_t index) {
    if (names->rules.strip)
        wanted = name_by_number(names->context, index);
    else if (wanted.length == 0)
        wanted = name_with_suffix(names->context, TEXT_LITERAL("member"), index + 1);
    NameEntry *entry = name_entry(names, name_intern_allowed(names, wanted, true));
    while (entry->structure == names->structure || entry->is_type) {
        Text longer = name_with_suffix(names->context, entry->text, index + 1);
        entry = name_entry(names, name_intern(names, longer));
    }
    entry->structure = names->structure;
    return entry->text;
}
