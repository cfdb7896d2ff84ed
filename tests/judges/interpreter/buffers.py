"""The dx.op operations on buffers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..host import JudgeError
from ..jobs import Binding, Buffer, Resource
from .handles import STRUCTURED_BUFFER, Handle, expected_properties
from .instructions import ATOMIC, load, store, update
from .listing import Pointer
from .numbers import garbage

LETTERS = {"uniform": "b", "constants": "b", "read": "t", "write": "u"}
ATOMIC_NAMES = ("add", "and", "or", "xor", "min", "max", "umin", "umax", "xchg")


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

    def __init__(self, bindings: Sequence[Binding], memory: dict[Resource, bytearray]) -> None:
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
        place = handle.place()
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
