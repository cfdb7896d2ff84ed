"""Reads the signatures of a D3D container, and compares two stages as Windows does."""

import struct
from typing import NamedTuple


class Element(NamedTuple):
    name: str
    semantic_index: int
    system_value: int
    type: int
    register: int
    mask: int


def parts(container: bytes) -> dict[bytes, bytes]:
    (count,) = struct.unpack_from("<I", container, 28)
    found = {}
    for offset in struct.unpack_from(f"<{count}I", container, 32):
        tag, size = struct.unpack_from("<4sI", container, offset)
        found[tag] = container[offset + 8 : offset + 8 + size]
    return found


def elements(container: bytes, tag: bytes) -> list[Element]:
    """The tag is b"ISG1" for inputs and b"OSG1" for outputs."""
    part = parts(container)[tag]
    count, first = struct.unpack_from("<2I", part)
    rows = (struct.unpack_from("<4x5IB", part, first + 32 * i) for i in range(count))
    return [Element(part[at : part.index(0, at)].decode().upper(), *rest) for at, *rest in rows]


# The rasteriser makes these, so the vertex stage need not.
GENERATED = {"SV_ISFRONTFACE", "SV_PRIMITIVEID", "SV_SAMPLEINDEX", "SV_COVERAGE"}


def link_faults(vertex: bytes, fragment: bytes) -> list[str]:
    """Each input must be an output of the same name, index, register and type, within its mask."""
    outputs = {(e.name, e.semantic_index): e for e in elements(vertex, b"OSG1")}
    faults = []
    for read in elements(fragment, b"ISG1"):
        written = outputs.get((read.name, read.semantic_index))
        if written is None:
            if read.name not in GENERATED:
                faults.append(f"nothing writes {read}")
        elif read._replace(mask=read.mask | written.mask) != written:
            faults.append(f"{read} is written as {written}")
    return faults
