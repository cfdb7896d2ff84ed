"""Builtins give the same values as constants, folded by the builder, and expanded for a GPU."""

from dataclasses import dataclass

import numpy as np
import pytest

import umber
from judges.jobs import Binding, Buffer, Dispatch, Shader
from judges.khronos import spirv_dis

DTYPES = {"f32": np.float32, "i32": np.int32, "u32": np.uint32}
WORDS = [0, 1, 0x80, 0x00FF7F80, 0x12345678, 0x7FFFFFFF, 0x80000000, 0x80018000, 0xFFFFFFFF]
FIELDS = [(0, 0), (0, 32), (32, 0), (4, 8), (31, 1), (20, 12)]
REALS = [-7.25, -1.0, -0.3, 0.0, 0.4, 1.0, 2.5, 100.0]


def signed(word, bits=32):
    word &= (1 << bits) - 1
    return word - (word >> (bits - 1) << bits)


def lanes(word, count, is_signed):
    bits = 32 // count
    raw = [word >> bits * i & (1 << bits) - 1 for i in range(count)]
    return np.array([signed(lane, bits) if is_signed else lane for lane in raw])


def joined(values):
    bits = 32 // len(values)
    return sum((int(value) & (1 << bits) - 1) << bits * i for i, value in enumerate(values))


def field_mask(offset, count):
    return ((1 << min(count, 32)) - 1) << min(offset, 32) & 0xFFFFFFFF


def refracted(incident, normal, ratio):
    k = 1 - ratio**2 * (1 - np.dot(normal, incident) ** 2)
    return (
        0 * incident
        if k < 0
        else ratio * incident - (ratio * (normal @ incident) + k**0.5) * normal
    )


@dataclass
class Case:
    """An expression on the scalars a, b, c and d, and its value in Python for each row."""

    expression: str
    operand: str
    result: str
    reference: object
    rows: list
    is_constant: bool = True  # whether WGSL takes these rows as constants too

    def __str__(self):
        return self.expression


def single(values):
    return [(value,) for value in values]


def real(expression, reference, rows):
    return Case(expression, "f32", "f32", reference, rows)


def word(expression, reference, rows=None, is_constant=True):
    return Case(expression, "u32", "u32", reference, rows or single(WORDS), is_constant)


PAIRS = [(a, b) for a in REALS for b in REALS if b != 0]
QUADS = [(1.0, -2.0, 0.5, 3.0), (-0.25, 0.75, 1.5, -1.0), (0.1, 0.9, -0.6, 0.3)]
IN_RANGE = [(w, *field) for w in WORDS for field in FIELDS]
BEYOND = [(w, *field) for w in WORDS for field in [(30, 8), (33, 1), (1, 2**32 - 1)]]
MATRIX = "mat3x3(a, b, c, d, a, 2, 3, c, b)"


def matrix(a, b, c, d):
    return np.array([[a, b, c], [d, a, 2], [3, c, b]]).T


def extract_signed(a, b, c):
    width = field_mask(b, c).bit_count()
    return signed(a >> b, width) if width else 0


def insert(a, b, c):
    return a & ~field_mask(b, c) | ~a << min(b, 32) & field_mask(b, c)


CASES = [
    real("asinh(a)", np.arcsinh, single(REALS)),
    real("acosh(a)", np.arccosh, single([1.0, 2.5, 100.0])),
    real("atanh(a)", np.arctanh, single([-0.9, 0.0, 0.4])),
    real("atan2(a, b)", np.arctan2, [*PAIRS, (1.0, 0.0), (-1.0, 0.0), (1.0, -0.0)]),
    real("exp(a)", np.exp, single(REALS[:-1])),
    real("log(a)", np.log, single(REALS[4:])),
    real("pow(a, b)", np.power, [(2.5, 3.0), (0.4, -1.5), (0.0, 2.0)]),
    Case("pow(a, 2)", "f32", "f32", np.square, single(REALS), is_constant=False),
    real("degrees(a) + radians(a)", lambda a: np.degrees(a) + np.radians(a), single(REALS)),
    real("a % b", np.fmod, [(7.25, 2.0), (-7.25, 2.0), (7.25, -2.0), (0.4, 100.0)]),
    real("sign(a) + 4 * step(b, a)", lambda a, b: np.sign(a) + 4 * (b <= a), PAIRS),
    real("mix(vec2(a, d), vec2(b), c).y", lambda a, b, c, d: d + (b - d) * c, QUADS),
    real("smoothstep(a, b, 0.5)", lambda a, b: 0.15625 if a < b else 0.84375, [(0, 2), (2, 0)]),
    real("modf(a).fract - 8 * modf(a).whole", lambda a: a - 9 * np.trunc(a), single(REALS)),
    real("frexp(a).fract + f32(frexp(a).exp)", lambda a: sum(np.frexp(a)), single(REALS)),
    real(
        "ldexp(a, i32(b)) / c",
        lambda a, b, c: 1,
        [(0.25, 128, 2.0**126), (2.0**100, -120, 2.0**-20)],
    ),
    real("quantizeToF16(a)", np.float16, single([0.0, -2.5, 1024.25, 65504.0])),
    real("distance(vec2(a, b), vec2(c, d))", lambda a, b, c, d: np.hypot(a - c, b - d), QUADS),
    real("normalize(vec2(a, b)).y", lambda a, b: b / np.hypot(a, b), PAIRS),
    real(
        "dot(cross(vec3(a, b, c), vec3(d, 1, a)), vec3(1, 10, 100))",
        lambda a, b, c, d: np.cross([a, b, c], [d, 1, a]) @ [1, 10, 100],
        QUADS,
    ),
    real(
        "faceForward(vec2(a), vec2(a, b), vec2(c, d)).x",
        lambda a, b, c, d: a if a * c + b * d < 0 else -a,
        QUADS,
    ),
    real(
        "reflect(vec2(a, b), vec2(c, d)).y", lambda a, b, c, d: b - 2 * (a * c + b * d) * d, QUADS
    ),
    real(
        "refract(vec2(a, b), vec2(0, 1), c).y",
        lambda a, b, c: refracted(np.array([a, b]), np.array([0, 1]), c)[1],
        [(0.6, -0.8, 0.5), (0.8, -0.6, 1.5)],
    ),
    real(f"determinant({MATRIX})", lambda *row: np.linalg.det(matrix(*row)), QUADS),
    real(
        f"(vec3(1, a, 2) * (transpose({MATRIX}) * {MATRIX} - d * {MATRIX})).z",
        lambda *row: ([1, row[0], 2] @ (matrix(*row).T @ matrix(*row) - row[3] * matrix(*row)))[2],
        QUADS,
    ),
    word("countLeadingZeros(a)", lambda a: 32 - a.bit_length()),
    word("u32(countTrailingZeros(i32(a)))", lambda a: (a & -a).bit_length() - 1 if a else 32),
    word("u32(firstLeadingBit(i32(a)))", lambda a: max(signed(a), ~signed(a)).bit_length() - 1),
    word("u32(abs(i32(a)) + sign(i32(a)))", lambda a: abs(signed(a)) + np.sign(signed(a))),
    word("extractBits(a, b, c)", lambda a, b, c: (a & field_mask(b, c)) >> b, IN_RANGE),
    word("u32(extractBits(i32(a), b, c))", extract_signed, IN_RANGE),
    word("u32(extractBits(vec2(i32(a)), b, c).y)", extract_signed, BEYOND, is_constant=False),
    word("insertBits(a, ~a, b, c)", insert, IN_RANGE),
    word("insertBits(vec2(a), vec2(~a), b, c).y", insert, BEYOND, is_constant=False),
    word("dot4U8Packed(a, ~a)", lambda a: lanes(a, 4, False) @ lanes(~a, 4, False)),
    word("u32(dot4I8Packed(a, ~a))", lambda a: lanes(a, 4, True) @ lanes(~a, 4, True)),
    word("pack4xI8(unpack4xI8(a) * 3)", lambda a: joined(lanes(a, 4, True) * 3)),
    word(
        "pack4xI8Clamp(unpack4xI8(a) * 3)",
        lambda a: joined((lanes(a, 4, True) * 3).clip(-128, 127)),
    ),
    word(
        "pack4xU8Clamp(unpack4xU8(a) * 3)", lambda a: joined((lanes(a, 4, False) * 3).clip(0, 255))
    ),
    word(
        "pack4x8unorm(unpack4x8unorm(a) * 2)",
        lambda a: joined((lanes(a, 4, False) * 2).clip(0, 255)),
    ),
    word(
        "pack4x8snorm(-unpack4x8snorm(a))", lambda a: joined((-lanes(a, 4, True)).clip(-127, 127))
    ),
    word("pack2x16unorm(unpack2x16unorm(a).yx)", lambda a: joined(lanes(a, 2, False)[::-1])),
    word("pack2x16snorm(unpack2x16snorm(a))", lambda a: joined(lanes(a, 2, True).clip(-32767))),
    word("pack2x16float(unpack2x16float(a) * 2)", lambda a: a + 0x04000400, single([0x3C00C500])),
]


def program(case, source):
    """`source` is "const", "let" or "buffer": where the operands come from."""
    blocks = []
    for number, row in enumerate(case.rows):
        keyword = "const" if source == "const" else "let"
        operands = "".join(
            f"{keyword} {name}: {case.operand} = "
            + (f"input[{4 * number + i}];" if source == "buffer" else f"{value!r};")
            for i, (name, value) in enumerate(zip("abcd", row, strict=False))
        )
        blocks.append(f"{{ {operands} output[{number}] = {case.expression}; }}")
    return f"""
        @group(0) @binding(0) var<storage> input: array<{case.operand}>;
        @group(0) @binding(1) var<storage, read_write> output: array<{case.result}>;
        @compute @workgroup_size(1) fn main() {{ {" ".join(blocks)} }}"""


@pytest.mark.parametrize("case", CASES, ids=str)
def test_value(case, dxil):
    rows = np.array([[*row, 0, 0, 0][:4] for row in case.rows], DTYPES[case.operand])
    expected = [case.reference(*row) for row in case.rows]
    for source in ["const", "let", "buffer"][not case.is_constant :]:
        output = Buffer(4 * len(rows))
        bindings = [Binding(0, 0, "read", Buffer(rows.tobytes())), Binding(0, 1, "write", output)]
        results = dxil.run(Dispatch(Shader(program(case, source)), bindings))
        actual = np.frombuffer(results[output], DTYPES[case.result])
        if case.result == "f32":
            np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4, err_msg=source)
        else:
            assert actual.tolist() == [int(value) % 2**32 for value in expected], source


@pytest.mark.parametrize(
    ("expression", "a", "b", "stays"),
    [
        ("a * b", 1.5, 0.1, None),
        ("a / b", 1.0, 4.0, None),
        ("a / b", 1.0, 3.0, "OpFDiv"),  # GPUs may be 2.5 ULP off
        ("a * b", 1e-30, 1e-10, "OpFMul"),  # and may flush
        ("a * b", 1e30, 1e30, "OpFMul"),
        ("sin(a + b)", 1.0, 2.0, "Sin"),
        ("dot(vec2(a), vec2(b))", 0.1, 0.3, "OpDot"),  # and may fuse
    ],
)
def test_run_time_floats_fold_only_where_gpus_agree(expression, a, b, stays):
    source = program(real(expression, None, [(a, b)]), "let")
    listing = spirv_dis(umber.compile(source, target="spirv").code)
    computed = [word for word in ("OpFDiv", "OpFMul", "Sin", "OpDot") if word in listing]
    assert computed == ([stays] if stays else [])
