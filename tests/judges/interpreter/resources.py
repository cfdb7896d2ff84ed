"""Handles, and the dx.op operations on buffers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..host import JudgeError
from ..jobs import Binding, Buffer
from ..jobs import Resource as JobResource
from .instructions import ATOMIC, load, store, update
from .listing import RESOURCE_CLASSES, Pointer, Resource
from .numbers import garbage

CREATE_HANDLE, ANNOTATE_HANDLE, CREATE_HANDLE_FROM_BINDING = 57, 216, 217
RAW_BUFFER, STRUCTURED_BUFFER, CONSTANT_BUFFER, SAMPLER = range(11, 15)
UNBOUNDED = 0xFFFFFFFF
LETTERS = {"uniform": "b", "constants": "b", "read": "t", "write": "u"}
ATOMIC_NAMES = ("add", "and", "or", "xor", "min", "max", "umin", "umax", "xchg")


class Handle(NamedTuple):
    declared: Resource
    register: int
    is_usable: bool  # from shader model 6.6, only once it is annotated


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


class View(NamedTuple):
    memory: bytearray
    offset: int
    size: int

    def pointer(self, address: int, size: int) -> Pointer:
        """Outside the view, loads give zero and stores are lost."""
        if address % size:
            raise JudgeError(f"{size} bytes at the misaligned address {address}")
        if address + size > self.size:
            return Pointer(bytearray(size), 0)
        return Pointer(self.memory, self.offset + address)


class Buffers:
    """The operations take their overload's width first."""

    def __init__(self, bindings: Sequence[Binding], memory: dict[JobResource, bytearray]) -> None:
        self.views = {}
        for binding in bindings:
            for i, buffer in enumerate(binding.elements):
                if not isinstance(buffer, Buffer):
                    raise JudgeError("the interpreter binds buffers only")
                contents = memory.setdefault(buffer, bytearray(buffer.data))
                place = LETTERS[binding.kind], binding.group, binding.binding + i
                self.views[place] = View(contents, *(binding.range or (0, len(contents))))
        self.operations: dict[int, Callable[..., Any]] = {
            59: self.load_row,
            68: self.load,
            69: self.store,
            72: lambda bits, handle, level: [self.view(handle).size, *[garbage(32)] * 3],
            78: self.atomic,
            79: self.compare_exchange,
            139: self.load,
            140: self.store,
        }

    def view(self, handle: Handle) -> View:
        if not handle.is_usable:
            raise JudgeError(f"the handle to {handle.declared} is not annotated")
        place = handle.declared.letter, handle.declared.space, handle.register
        if place not in self.views:
            raise JudgeError("nothing is bound at {0}{2}, space {1}".format(*place))
        return self.views[place]

    def pointer(self, bits: int, handle: Handle, index: int, offset: int, part: int = 0) -> Pointer:
        kind, stride = expected_properties(handle.declared)
        address = index * stride + offset if kind & 0xFF == STRUCTURED_BUFFER else index
        return self.view(handle).pointer(address + part * bits // 8, bits // 8)

    def load_row(self, bits: int, handle: Handle, row: int) -> list[int]:
        view, size = self.view(handle), bits // 8
        if row * 16 >= handle.declared.fields[0]:
            raise JudgeError(f"row {row} is outside {handle.declared}")
        return [load(view.pointer(row * 16 + i, size), size) for i in range(0, 16, size)]

    def load(
        self, bits: int, handle: Handle, index: int, offset: int, mask: int = 15, alignment: int = 1
    ) -> list[int]:
        self.pointer(8 * alignment, handle, index, offset)
        pointers = (self.pointer(bits, handle, index, offset, i) for i in range(4))
        return [
            load(p, bits // 8) if mask >> i & 1 else garbage(bits) for i, p in enumerate(pointers)
        ]

    def store(self, bits: int, handle: Handle, index: int, offset: int, *operands: int) -> None:
        *values, mask, alignment = (*operands, 1)[:6]  # bufferStore states no alignment
        self.pointer(8 * alignment, handle, index, offset)
        for i, value in enumerate(values):
            if mask >> i & 1:
                store(self.pointer(bits, handle, index, offset, i), bits // 8, value)

    def atomic(self, bits: int, handle: Handle, kind: int, *operands: int) -> int:
        index, offset, _, value = operands
        function, pointer = ATOMIC[ATOMIC_NAMES[kind]], self.pointer(bits, handle, index, offset)
        return update(pointer, bits // 8, lambda old: function(bits, old, value))

    def compare_exchange(self, bits: int, handle: Handle, *operands: int) -> int:
        index, offset, _, expected, new = operands
        pointer = self.pointer(bits, handle, index, offset)
        return update(pointer, bits // 8, lambda old: new if old == expected else old)
