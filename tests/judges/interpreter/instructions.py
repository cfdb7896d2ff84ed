"""LLVM's own instructions. Each becomes a function from an invocation's values to its result."""

import math
import operator
from collections.abc import Callable
from typing import Any

from ..host import JudgeError
from .listing import Line, Operand, Pointer, Type, Values
from .numbers import (
    divide,
    from_float,
    garbage,
    on_floats,
    on_signed,
    on_unsigned,
    signed,
    to_float,
    truncating_quotient,
    wrap,
)

FLAGS = ("fast", "nnan", "ninf", "nsz", "arcp", "nuw", "nsw", "exact", "volatile")


def _shift(function: Callable[[int, int, int], int]) -> Callable[..., int]:
    return lambda bits, a, b: wrap(function(bits, a, b), bits) if b < bits else garbage(bits)


def _remainder(a: int, b: int) -> int:
    return a - truncating_quotient(a, b) * b if b else garbage(64)


BINARY: dict[str, Callable[..., int]] = {
    "add": on_unsigned(operator.add),
    "sub": on_unsigned(operator.sub),
    "mul": on_unsigned(operator.mul),
    "and": on_unsigned(operator.and_),
    "or": on_unsigned(operator.or_),
    "xor": on_unsigned(operator.xor),
    "udiv": on_unsigned(truncating_quotient),
    "sdiv": on_signed(truncating_quotient),
    "urem": on_unsigned(_remainder),
    "srem": on_signed(_remainder),
    "shl": _shift(lambda bits, a, b: a << b),
    "lshr": _shift(lambda bits, a, b: a >> b),
    "ashr": _shift(lambda bits, a, b: signed(a, bits) >> b),
    "fadd": on_floats(operator.add),
    "fsub": on_floats(operator.sub),
    "fmul": on_floats(operator.mul),
    "fdiv": on_floats(divide),
    "frem": on_floats(math.fmod),
}

ATOMIC: dict[str, Callable[..., int]] = {
    **BINARY,
    "min": on_signed(min),
    "max": on_signed(max),
    "umin": on_unsigned(min),
    "umax": on_unsigned(max),
    "xchg": lambda bits, old, new: new,
}


def _to_integer(value: float, lowest: int, bits: int) -> int:
    fits = math.isfinite(value) and lowest <= int(value) < lowest + (1 << bits)
    return wrap(int(value), bits) if fits else garbage(bits)


# From a value, its width and the new width.
CASTS: dict[str, Callable[[Any, int, int], Any]] = {
    "bitcast": lambda x, old, new: x,
    "zext": lambda x, old, new: x,
    "trunc": lambda x, old, new: wrap(x, new),
    "sext": lambda x, old, new: wrap(signed(x, old), new),
    "fpext": lambda x, old, new: from_float(to_float(x, old), new),
    "fptrunc": lambda x, old, new: from_float(to_float(x, old), new),
    "uitofp": lambda x, old, new: from_float(float(x), new),
    "sitofp": lambda x, old, new: from_float(float(signed(x, old)), new),
    "fptoui": lambda x, old, new: _to_integer(to_float(x, old), 0, new),
    "fptosi": lambda x, old, new: _to_integer(to_float(x, old), -(1 << (new - 1)), new),
}


def _comparison(predicate: str, type: Type) -> Callable[[int, int], bool]:
    relation: Any = getattr(operator, predicate[-2:], None)
    bits = type.bits

    def compare_floats(a: int, b: int) -> bool:
        x, y = to_float(a, bits), to_float(b, bits)
        if math.isnan(x) or math.isnan(y):
            return predicate[0] == "u"
        return relation(x, y) if relation else predicate == "ord"

    if type.is_float:
        return compare_floats
    if predicate[0] == "s":
        return lambda a, b: relation(signed(a, bits), signed(b, bits))
    return relation


def _place(pointer: Pointer, size: int) -> slice:
    if pointer.offset + size > len(pointer.memory) or pointer.offset % size:
        raise JudgeError(f"{size} bytes at {pointer.offset} in a variable of {len(pointer.memory)}")
    return slice(pointer.offset, pointer.offset + size)


def load(pointer: Pointer, size: int) -> int:
    return int.from_bytes(pointer.memory[_place(pointer, size)], "little")


def store(pointer: Pointer, size: int, value: int) -> None:
    pointer.memory[_place(pointer, size)] = value.to_bytes(size, "little")


def update(pointer: Pointer, size: int, function: Callable[[int], int]) -> int:
    """Gives the old value."""
    old = load(pointer, size)
    store(pointer, size, function(old))
    return old


def _pair(line: Line) -> tuple[Type, Operand, Operand]:
    type = line.type()
    first = line.operand(type)
    line.expect(",")
    return type, first, line.operand(type)


def _arithmetic(name: str, line: Line) -> Operand:
    if name in BINARY:
        function, (type, a, b) = BINARY[name], _pair(line)
        return lambda values: function(type.bits, a(values), b(values))
    if name in CASTS:
        cast, old = CASTS[name], line.type()
        source = line.operand(old)
        line.expect("to")
        new = line.type()
        return lambda values: cast(source(values), old.bits, new.bits)
    predicate, (type, a, b) = line.take(), _pair(line)
    compare = _comparison(predicate, type)
    return lambda values: int(compare(a(values), b(values)))


def _atomic(name: str, line: Line) -> Operand:
    function = ATOMIC[line.take() if name == "atomicrmw" else "xchg"]
    pointer, type = line.typed(), line.type()
    operand = line.operand(type)
    if name == "atomicrmw":
        return lambda v: update(pointer(v), type.size, lambda x: function(type.bits, x, operand(v)))
    line.expect(",")
    new = line.typed()

    def compare_exchange(v: Values) -> list[int]:
        old = update(pointer(v), type.size, lambda x: new(v) if x == operand(v) else x)
        return [old, int(old == operand(v))]

    return compare_exchange


def read_instruction(name: str, line: Line) -> Operand:
    """Any instruction but a call, a phi or a block's last."""
    line.skip(*FLAGS)
    if name in BINARY or name in CASTS or name in ("icmp", "fcmp"):
        return _arithmetic(name, line)
    match name:
        case "select":
            condition, a, b = line.typed(), line.typed(), line.typed()
            return lambda values: a(values) if condition(values) else b(values)
        case "extractvalue":
            aggregate, index = line.typed(), int(line.take())
            return lambda values: aggregate(values)[index]
        case "getelementptr":
            return line.element_pointer()
        case "alloca":
            type = line.type()
            return lambda values: Pointer(bytearray(type.to_bytes(type.filled(garbage))), 0)
        case "load":
            type = line.type()
            line.expect(",")
            pointer = line.typed()
            return lambda values: load(pointer(values), type.size)
        case "store":
            type = line.type()
            value = line.operand(type)
            line.expect(",")
            pointer = line.typed()
            return lambda values: store(pointer(values), type.size, value(values))
        case "atomicrmw" | "cmpxchg":
            return _atomic(name, line)
    raise JudgeError(f"the interpreter lacks the instruction {name}")
