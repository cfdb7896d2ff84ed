"""Scalars. Each is held as its bits, an unsigned Python integer, whatever its type."""

import math
import struct
from collections.abc import Callable

FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}


def wrap(value: int, bits: int) -> int:
    return value & ((1 << bits) - 1)


def garbage(bits: int) -> int:
    """Stands for an undefined value."""
    return wrap(0x7A5B6C4D7A5B6C4D, bits)


def signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)


def to_float(value: int, bits: int) -> float:
    return struct.unpack(FLOAT_CODES[bits], value.to_bytes(bits // 8, "little"))[0]


def from_float(value: float, bits: int) -> int:
    """Rounds to nearest, ties to even."""
    try:
        return int.from_bytes(struct.pack(FLOAT_CODES[bits], value), "little")
    except OverflowError:
        return from_float(math.copysign(math.inf, value), bits)


def on_floats(function: Callable[..., float]) -> Callable[..., int]:
    """Makes a function of floats one of a width and bit patterns, with IEEE's special results."""

    def apply(bits: int, *operands: int) -> int:
        try:
            return from_float(function(*(to_float(value, bits) for value in operands)), bits)
        except ValueError:
            return from_float(math.nan, bits)

    return apply


def on_signed(function: Callable[..., int]) -> Callable[..., int]:
    return lambda bits, *operands: wrap(function(*(signed(x, bits) for x in operands)), bits)


def on_unsigned(function: Callable[..., int]) -> Callable[..., int]:
    return lambda bits, *operands: wrap(function(*operands), bits)


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def truncating_quotient(a: int, b: int) -> int:
    if b == 0:
        return garbage(64)
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
