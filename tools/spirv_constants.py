#!/usr/bin/env python3
"""Writes src/spirv/constants.h and constants.c from the grammar in Khronos's SPIRV-Headers.

Usage: tools/spirv_constants.py [OUTPUT_FOLDER]
"""

import json
import sys
import textwrap
from pathlib import Path
from typing import Any

GRAMMARS = Path("/usr/include/spirv/unified1")

# Operand kinds that get an enum. Those in NAMED also get their names, for messages.
NAMED = ["ExecutionModel", "ExecutionMode", "StorageClass", "Decoration", "BuiltIn", "Capability"]
KINDS = [
    *NAMED,
    *["AddressingModel", "MemoryModel", "Dim", "ImageFormat", "Scope", "GroupOperation"],
    *["FPRoundingMode", "PackedVectorFormat", "ImageOperands", "SelectionControl", "LoopControl"],
    *["FunctionControl", "MemorySemantics", "MemoryAccess"],
]
# Instructions that only OpenCL has.
KERNEL_CLASSES = {"Device-Side_Enqueue", "Pipe", "@exclude"}
DENSE_OPCODES = 404  # the core ones, which have few gaps

Entry = dict[str, Any]
Enumerants = list[tuple[str, int]]


def wrap(items: list[str]) -> str:
    """Fills lines with items, none of which is split."""
    joined = " ".join(item.replace(" ", "\0") for item in items)
    lines = textwrap.wrap(joined, 96, break_long_words=False, break_on_hyphens=False)
    return "".join(f"    {line}\n" for line in lines).replace("\0", " ")


def enum(name: str, prefix: str, enumerants: Enumerants) -> str:
    """An enum that states a value only where it does not follow from the one before."""
    items, expected = [], 0
    for label, value in enumerants:
        items.append(f"{prefix}{label}," if value == expected else f"{prefix}{label} = {value},")
        expected = value + 1
    return f"typedef enum {{\n{wrap(items)}}} {name};\n\n"


def in_vulkan(label: str) -> bool:
    return not label.endswith("INTEL")


def kind_enumerants(kind: Entry) -> Enumerants:
    suffix = "Mask" if kind["category"] == "BitEnum" else ""
    entries = [entry for entry in kind["enumerants"] if in_vulkan(entry["enumerant"])]
    return [(entry["enumerant"] + suffix, int(str(entry["value"]), 0)) for entry in entries]


def without_aliases(enumerants: Enumerants) -> Enumerants:
    """One name for each value: the core one, else Khronos's, else the multi-vendor one."""

    def rank(label: str) -> int:
        return 0 if not label[-2:].isupper() else {"KHR": 1, "EXT": 2}.get(label[-3:], 3)

    best = {value: label for label, value in sorted(enumerants, key=lambda e: -rank(e[0]))}
    return [(best[value], value) for value in sorted(best)]


def name_table(name: str, enumerants: Enumerants) -> str:
    unique = without_aliases(enumerants)
    values = wrap([f"{value}," for _, value in unique])
    # Several literals, since ISO C bounds the length of each.
    rows = textwrap.wrap(" ".join(label for label, _ in unique), 90)
    literals = "".join(f'    "{row} ",\n' for row in rows)
    return (
        f"static const uint16_t spirv_{name}_values[] = {{\n{values}}};\n"
        f"static const char *const spirv_{name}_rows[] = {{\n{literals}}};\n"
        f"const SpirvNames spirv_{name}_names = {{\n"
        f"    spirv_{name}_values, {len(unique)}, spirv_{name}_rows}};\n\n"
    )


def snake_case(name: str) -> str:
    name = name.replace("BuiltIn", "Builtin")
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in name).lstrip("_")


def result_words(instructions: list[Entry]) -> list[int]:
    results = {}
    for instruction in instructions:
        kinds = [operand["kind"] for operand in instruction.get("operands", [])]
        results[instruction["opcode"]] = ("IdResult" in kinds) + ("IdResultType" in kinds)
    later = [opcode for opcode in sorted(results) if opcode >= DENSE_OPCODES]
    return [results.get(opcode, -1) for opcode in [*range(DENSE_OPCODES), *later]]


def main() -> None:
    output = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src/spirv"
    core = json.loads((GRAMMARS / "spirv.core.grammar.json").read_text())
    glsl = json.loads((GRAMMARS / "extinst.glsl.std.450.grammar.json").read_text())
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    instructions = [
        instruction
        for instruction in core["instructions"]
        if in_vulkan(instruction["opname"]) and instruction["class"] not in KERNEL_CLASSES
    ]
    opcodes = [(entry["opname"], entry["opcode"]) for entry in instructions]
    extended = [(entry["opname"], entry["opcode"]) for entry in glsl["instructions"]]
    tables = {"opcode": opcodes, "extended": extended}
    tables |= {snake_case(name): kind_enumerants(kinds[name]) for name in NAMED}

    version = f"{core['major_version']}.{core['minor_version']}, revision {core['revision']}"
    origin = f"// Written by tools/spirv_constants.py from the grammar of SPIR-V {version}.\n"
    licence = "".join(f"// {line}".rstrip() + "\n" for line in core["copyright"])

    header = f"// The numbers of SPIR-V, under Khronos's names.\n{origin}//\n// clang-format off\n"
    header += licence + "#ifndef UMBER_SPIRV_CONSTANTS_H\n#define UMBER_SPIRV_CONSTANTS_H\n\n"
    header += '#include "spirv/names.h"\n\n'
    header += f"enum {{ SpvMagicNumber = {core['magic_number']} }};\n\n"
    header += enum("SpvOp", "Spv", opcodes) + enum("GLSLstd450", "GLSLstd450", extended)
    for name in KINDS:
        header += enum(f"Spv{name}", f"Spv{name}", kind_enumerants(kinds[name]))
    header += "".join(f"extern const SpirvNames spirv_{name}_names;\n" for name in tables)
    results = result_words(instructions)
    header += (
        "// By opcode up to SPIRV_DENSE_OPCODES, and then in the order of spirv_opcode_names.\n"
    )
    header += f"enum {{ SPIRV_DENSE_OPCODES = {DENSE_OPCODES} }};\n"
    header += f"extern const int8_t spirv_opcode_result_words[{len(results)}];\n"
    header += "\n#endif\n"
    (output / "constants.h").write_text(header)

    source = f"// The names of SPIR-V's numbers. constants.h has Khronos's notice.\n{origin}"
    source += '// clang-format off\n#include "spirv/constants.h"\n\n'
    source += "".join(name_table(name, enumerants) for name, enumerants in tables.items())
    items = wrap([f"{count}," for count in results])
    source += f"const int8_t spirv_opcode_result_words[] = {{\n{items}}};\n"
    (output / "constants.c").write_text(source)


if __name__ == "__main__":
    main()
