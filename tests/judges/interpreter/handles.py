"""Resource handles, in the forms before and from shader model 6.6."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..host import JudgeError
from .listing import RESOURCE_CLASSES, Listing, Resource

CREATE_HANDLE, ANNOTATE_HANDLE, CREATE_HANDLE_FROM_BINDING = 57, 216, 217
RAW_BUFFER, STRUCTURED_BUFFER, CONSTANT_BUFFER, SAMPLER = range(11, 15)
UNBOUNDED = 0xFFFFFFFF


class Handle(NamedTuple):
    declared: Resource
    register: int
    is_usable: bool  # from shader model 6.6, only once it is annotated

    def place(self) -> tuple[str, int, int]:
        """Its letter, space and register."""
        if not self.is_usable:
            raise JudgeError(f"the handle to {self.declared} is not annotated")
        return self.declared.letter, self.declared.space, self.register


def expected_properties(declared: Resource) -> list[int]:
    """What annotateHandle must say of a resource. A texture's channel count is left out."""
    first, *rest = declared.fields
    if declared.letter == "b":
        return [CONSTANT_BUFFER, first]
    if declared.letter == "s":
        return [SAMPLER | (first == 1) << 15, 0]
    is_uav = declared.letter == "u"
    flags = (1 << 12 | rest[0] << 14 | rest[1] << 15 | rest[2] << 13) if is_uav else 0
    return [first | flags, rest[-1][1] if rest[-1] else 0]


class Handles:
    """Makes handles as the code asks, and holds the code to what its metadata declares."""

    def __init__(self, declared: Sequence[Resource]) -> None:
        self.declared = declared
        self.operations: dict[int, Callable[..., Handle]] = {
            CREATE_HANDLE: self.create,
            CREATE_HANDLE_FROM_BINDING: self.create_from_binding,
            ANNOTATE_HANDLE: self.annotate,
        }

    def _find(self, kind: int, register: int, matches: Callable[[Resource], bool]) -> Resource:
        for declared in filter(matches, self.declared):
            is_inside = 0 <= register - declared.register < declared.length
            if declared.letter == RESOURCE_CLASSES[kind] and is_inside:
                return declared
        raise JudgeError(f"a handle to {RESOURCE_CLASSES[kind]}{register}, which is not declared")

    def create(self, kind: int, id: int, register: int, is_non_uniform: int) -> Handle:
        return Handle(self._find(kind, register, lambda r: r.id == id), register, True)

    def create_from_binding(self, binding: list[int], register: int, is_non_uniform: int) -> Handle:
        *place, kind = binding

        def matches(r: Resource) -> bool:
            last = r.length if r.length == UNBOUNDED else r.register + r.length - 1
            return place == [r.register, last, r.space]

        return Handle(self._find(kind, register, matches), register, False)

    def annotate(self, handle: Handle, properties: list[int]) -> Handle:
        basic, detail = properties
        is_typed = basic & 0xFF < RAW_BUFFER
        given = [basic & ~0xF00, detail & 0xFF if is_typed else detail]  # less the alignment
        if given != expected_properties(handle.declared):
            raise JudgeError(f"{handle.declared} is annotated as {properties}")
        return handle._replace(is_usable=True)


def resource_uses(listing: Listing) -> list[tuple[str, tuple[str, int, int]]]:
    """Each operation that takes a handle, with that handle's place. Indices must be constants."""
    handles = Handles(listing.resources())
    values: dict[str, Handle] = {}
    uses = []
    for result, call in re.findall(
        r"^  (%\S+) = call %dx.types.Handle \S+?\((.*)", listing.text, re.M
    ):
        line = listing.line(call)
        opcode, *given = (operand(values) for operand in line.items(line.typed, ")"))
        values[result] = handles.operations[opcode](*given)
    for callee, arguments in re.findall(r"call (?!%dx.types.Handle)\S+ (@.+?)\((.*)", listing.text):
        uses += [(callee, values[name].place()) for name in re.findall(r"Handle (%\w+)", arguments)]
    return uses
