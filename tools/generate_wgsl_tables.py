#!/usr/bin/env python3
"""Writes the WGSL lexer's tables: src/wgsl/words.inc and src/wgsl/letters.inc.

The words are those listed here and those in src/ir/*.def. The letters come from the Unicode
Character Database, as Debian's unicode-data installs it. With --check, nothing is written and the
exit status says whether the files are up to date.
"""

import argparse
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
UNICODE = Path("/usr/share/unicode")
UNICODE_VERSION = 14.0  # the one that WGSL names
JOINED_IDENTIFIERS_LATER = {0x200C, 0x200D, 0x30FB, 0xFF65}  # old code points, added in 15.1
SLOT_COUNT = 2048
HEADER = "// Made by tools/generate_wgsl_tables.py; do not edit.\n"

KEYWORDS = """alias break case const const_assert continue continuing default diagnostic discard
    else enable false fn for if let loop override requires return struct switch true var while"""
RESERVED = """NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto
    await become cast catch class co_await co_return co_yield coherent column_major common compile
    compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete
    demote demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough
    filter final finally friend from fxgroup get goto groupshared highp impl implements import
    inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent
    noperspective null nullptr of operator package packoffset partition pass patch pixelfragment
    precise precision premerge priv protected pub public readonly ref regardless register
    reinterpret_cast require resource restrict self set shared sizeof smooth snorm static
    static_assert static_cast std subroutine super target template this thread_local throw trait try
    type typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual
    volatile wgsl where with writeonly yield"""
TEXTURES = """1d 2d 2d_array 3d cube cube_array multisampled_2d external depth_2d depth_2d_array
    depth_cube depth_cube_array depth_multisampled_2d storage_1d storage_2d storage_2d_array
    storage_3d"""
ATTRIBUTES = """align binding blend_src builtin compute const diagnostic fragment group id
    interpolate invariant location must_use size subgroup_size vertex workgroup_size"""
EXTENSIONS = """f16 clip_distances dual_source_blending subgroups primitive_index
    subgroup_size_control atomic_vec2u_min_max"""
FEATURES = """readonly_and_readwrite_storage_textures packed_4x8_integer_dot_product
    unrestricted_pointer_parameters pointer_composite_access uniform_buffer_standard_layout
    subgroup_id subgroup_uniformity texture_and_sampler_let texture_formats_tier1 linear_indexing
    immediate_address_space fragment_depth buffer_view swizzle_assignment"""

Word = tuple[str, str, str]  # spelling, role, and value as a C expression


def listed(role: str, prefix: str, spellings: str) -> list[Word]:
    return [(spelling, role, prefix + spelling.upper()) for spelling in spellings.split()]


def defined(role: str, prefix: str, file_name: str) -> list[Word]:
    rows = re.findall(r'^X\((\w+), "(\w+)"', (SOURCE / "ir" / file_name).read_text(), re.MULTILINE)
    return [(spelling, role, prefix + name) for name, spelling in rows]


def shapes() -> Iterator[Word]:
    for rows in range(2, 5):
        yield f"vec{rows}", "VECTOR", f"{rows - 1}"
        for scalar in "I32", "U32", "F32", "F16":
            suffix = "h" if scalar == "F16" else scalar[0].lower()
            yield f"vec{rows}{suffix}", "TYPE", f"TYPE_{scalar} + {rows - 1}"
        for columns in range(2, 5):
            name = f"mat{columns}x{rows}"
            shape = f"FIRST_MATRIX_SHAPE + {(columns - 2) * 3 + rows - 2}"
            yield name, "MATRIX", shape
            yield name + "f", "TYPE", f"TYPE_F32 + {shape}"
            yield name + "h", "TYPE", f"TYPE_F16 + {shape}"


def texture(name: str) -> Word:
    parts = name.upper().split("_")
    kind = parts[0] if parts[0] in ("DEPTH", "STORAGE", "EXTERNAL") else "SAMPLED"
    dimension = next((part for part in parts if part in ("1D", "3D", "CUBE")), "2D")
    flags = f"{int('ARRAY' in parts)}, {int('MULTISAMPLED' in parts)}"
    value = f"WORD_TEXTURE_VALUE(TEXTURE_{kind}, DIMENSION_{dimension}, {flags})"
    return "texture_" + name, "TEXTURE", value


def all_words() -> list[Word]:
    """In the order of WgslWordRole wherever a spelling has several roles."""
    return [
        *listed("KEYWORD", "TOKEN_", KEYWORDS),
        *((spelling, "RESERVED", "0") for spelling in RESERVED.split()),
        *listed("TYPE", "TYPE_", "bool i32 u32 f32 f16 sampler sampler_comparison"),
        *shapes(),
        *map(texture, TEXTURES.split()),
        ("array", "ARRAY", "0"),
        ("atomic", "ATOMIC", "0"),
        ("ptr", "POINTER", "0"),
        ("buffer", "BUFFER", "0"),
        *defined("FUNCTION", "OP_", "ops.def"),
        *listed("ACCESS", "ACCESS_", "read write read_write"),
        *listed("ADDRESS_SPACE", "SPACE_", "function private workgroup uniform storage immediate"),
        *defined("TEXEL_FORMAT", "FORMAT_", "texel_formats.def"),
        *listed("ATTRIBUTE", "ATTRIBUTE_", ATTRIBUTES),
        *defined("BUILTIN_VALUE", "BUILTIN_", "builtin_values.def"),
        *listed("INTERPOLATION", "INTERPOLATE_", "perspective linear flat"),
        *listed("SAMPLING", "SAMPLING_", "center centroid sample first either"),
        *listed("DEPTH_MODE", "DEPTH_", "less greater"),
        *listed("SEVERITY", "WGSL_", "error warning info off"),
        *listed("RULE", "WGSL_", "derivative_uniformity subgroup_uniformity"),
        *listed("EXTENSION", "UMBER_WGSL_", EXTENSIONS),
        *listed("FEATURE", "UMBER_WGSL_", FEATURES),
    ]


def hash_head(spelling: str) -> int:
    """As wgsl_hash_head in src/wgsl/words.h."""
    first, second = (int.from_bytes(spelling[i : i + 8].encode(), "little") for i in (0, 8))
    mixed = (first ^ second * 0xD6E8FEB86659FD93) % 2**64
    return (mixed ^ mixed >> 31) * 0x9E3779B97F4A7C15 % 2**64 >> 32


def wrapped(items: list[str]) -> str:
    lines = textwrap.wrap(" ".join(item + "," for item in items), 96)
    return "".join(f"    {line}\n" for line in lines)


def words_table() -> str:
    roles: dict[str, list[Word]] = {}
    for word in all_words():
        roles.setdefault(word[0], []).append(word)
    rows = ['    {"", 0, WORD_NONE, false, 0},\n']
    slots: dict[int, int] = {}
    for spelling, words in roles.items():
        slot = hash_head(spelling) % SLOT_COUNT
        while slot in slots:
            slot = (slot + 1) % SLOT_COUNT
        slots[slot] = len(rows)
        for word in words:
            more = "false" if word is words[-1] else "true"
            fields = f'"{spelling}", {len(spelling)}, WORD_{word[1]}, {more}, {word[2]}'
            rows.append(f"    {{{fields}}},\n")
    return (
        f"{HEADER}\nconst WgslWord wgsl_words[WGSL_WORD_ROWS] = {{\n{''.join(rows)}}};\n\n"
        f"const uint16_t wgsl_word_slots[{SLOT_COUNT}] = {{\n"
        f"{wrapped([f'[{slot}]={row}' for slot, row in sorted(slots.items())])}}};\n"
    )


def unicode_ranges(file_name: str) -> Iterator[tuple[range, str]]:
    text = (UNICODE / file_name).read_text(encoding="utf-8")
    for first, last, value in re.findall(r"^(\w+)(?:\.\.(\w+))? *; *([\w.]+)", text, re.MULTILINE):
        yield range(int(first, 16), int(last or first, 16) + 1), value


def letters_table() -> str:
    classes = bytearray(0x110000)  # WgslLetterClass
    for points, name in unicode_ranges("DerivedCoreProperties.txt"):
        if name in ("XID_Start", "XID_Continue"):
            for point in points:
                classes[point] = max(classes[point], 2 if name == "XID_Start" else 1)
    for points, age in unicode_ranges("DerivedAge.txt"):
        if float(age) > UNICODE_VERSION:
            classes[points.start : points.stop] = bytes(len(points))
    for point in (*range(0x80), *JOINED_IDENTIFIERS_LATER):
        classes[point] = 0
    starts = [0] + [i for i in range(1, len(classes)) if classes[i] != classes[i - 1]]
    return (
        f"{HEADER}\n// Runs of code points in Unicode {UNICODE_VERSION}: "
        "the first << 2 | their WgslLetterClass.\n"
        "static const uint32_t wgsl_letter_runs[] = {\n"
        f"{wrapped([f'0x{start << 2 | classes[start]:X}' for start in starts])}}};\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    for name, text in ("words.inc", words_table()), ("letters.inc", letters_table()):
        path = SOURCE / "wgsl" / name
        if not check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date: run {sys.argv[0]}")


if __name__ == "__main__":
    main()
