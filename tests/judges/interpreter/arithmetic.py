"""The dx.op operations that only compute, by opcode. Each takes its overload's width first."""

import functools
import math
from collections.abc import Callable
from typing import Any

from .instructions import BINARY
from .numbers import (
    divide,
    from_float,
    on_floats,
    on_signed,
    on_unsigned,
    signed,
    to_float,
    wrap,
)

NOT_FOUND = 0xFFFFFFFF


def _overflowing(function: Callable[[float], float]) -> Callable[..., int]:
    def apply(x: float) -> float:
        try:
            return function(x)
        except OverflowError:
            return math.copysign(math.inf, function(math.copysign(1, x)))

    return on_floats(apply)


def _rounding(function: Callable[[float], int]) -> Callable[..., int]:
    return on_floats(lambda x: math.copysign(function(x), x) if math.isfinite(x) else x)


def _ignoring_nan(function: Callable[..., float]) -> Callable[..., int]:
    return on_floats(lambda a, b: b if math.isnan(a) else a if math.isnan(b) else function(a, b))


def _is(predicate: Callable[[float], bool]) -> Callable[..., int]:
    return lambda bits, x: int(predicate(to_float(x, bits)))


def _first_bit_from_top(bits: int, x: int) -> int:
    return bits - x.bit_length() if x else NOT_FOUND


def _dot(bits: int, *operands: int) -> int:
    half = len(operands) // 2
    products = map(functools.partial(BINARY["fmul"], bits), operands[:half], operands[half:])
    return functools.reduce(functools.partial(BINARY["fadd"], bits), products)


def _extract_bits(width: int, offset: int, value: int, is_signed: bool) -> int:
    width, offset = min(width & 31, 32 - (offset & 31)), offset & 31
    field = wrap(value >> offset, width)
    return wrap(signed(field, width), 32) if is_signed and width else field


def _insert_bits(width: int, offset: int, value: int, base: int) -> int:
    mask = wrap(-1, width & 31) << (offset & 31)
    return value << (offset & 31) & mask | base & ~mask


def _bytes_of(word: int, is_signed: bool) -> list[int]:
    return [signed(byte, 8) if is_signed else byte for byte in word.to_bytes(4, "little")]


def _dot_packed(is_signed: bool) -> Callable[..., int]:
    def apply(total: int, a: int, b: int) -> int:
        pairs = zip(_bytes_of(a, is_signed), _bytes_of(b, is_signed), strict=True)
        return total + sum(x * y for x, y in pairs)

    return on_unsigned(apply)


def _pack(bits: int, mode: int, *values: int) -> int:
    low, high = [(-math.inf, math.inf), (0, 255), (-128, 127)][mode]
    clamped = (int(min(max(signed(value, bits), low), high)) for value in values)
    return int.from_bytes(bytes(wrap(value, 8) for value in clamped), "little")


def _to_half_toward_zero(bits: int, x: int) -> int:
    value = to_float(x, 32)
    nearest = from_float(value, 16)
    return nearest - (abs(to_float(nearest, 16)) > abs(value))


ARITHMETIC: dict[int, Callable[..., Any]] = {
    6: on_floats(abs),
    7: on_floats(lambda x: min(x, 1.0) if x > 0 else 0.0),
    8: _is(math.isnan),
    9: _is(math.isinf),
    10: _is(math.isfinite),
    12: on_floats(math.cos),
    13: on_floats(math.sin),
    14: on_floats(math.tan),
    15: on_floats(math.acos),
    16: on_floats(math.asin),
    17: on_floats(math.atan),
    18: _overflowing(math.cosh),
    19: _overflowing(math.sinh),
    20: on_floats(math.tanh),
    21: _overflowing(math.exp2),
    22: on_floats(lambda x: x % 1.0),
    23: on_floats(lambda x: math.log2(x) if x else -math.inf),
    24: on_floats(math.sqrt),
    25: on_floats(lambda x: divide(1.0, math.sqrt(x))),
    26: _rounding(round),
    27: _rounding(math.floor),
    28: _rounding(math.ceil),
    29: _rounding(math.trunc),
    30: lambda bits, x: int(f"{x:0{bits}b}"[::-1], 2),
    31: lambda bits, x: x.bit_count(),
    32: lambda bits, x: wrap((x & -x).bit_length() - 1, 32),
    33: _first_bit_from_top,
    34: lambda bits, x: _first_bit_from_top(bits, wrap(~x, bits) if signed(x, bits) < 0 else x),
    35: _ignoring_nan(max),
    36: _ignoring_nan(min),
    37: on_signed(max),
    38: on_signed(min),
    39: on_unsigned(max),
    40: on_unsigned(min),
    46: lambda bits, a, b, c: BINARY["fadd"](bits, BINARY["fmul"](bits, a, b), c),
    48: on_unsigned(lambda a, b, c: a * b + c),
    49: on_unsigned(lambda a, b, c: a * b + c),
    51: on_unsigned(functools.partial(_extract_bits, is_signed=True)),
    52: on_unsigned(functools.partial(_extract_bits, is_signed=False)),
    53: on_unsigned(_insert_bits),
    54: _dot,
    55: _dot,
    56: _dot,
    101: lambda bits, low, high: high << 32 | low,
    102: lambda bits, x: [wrap(x, 32), x >> 32],
    130: _to_half_toward_zero,
    131: lambda bits, x: from_float(to_float(wrap(x, 16), 16), 32),
    163: _dot_packed(is_signed=True),
    164: _dot_packed(is_signed=False),
    219: lambda bits, mode, word: [wrap(x, bits) for x in _bytes_of(word, mode == 1)],
    220: _pack,
}
