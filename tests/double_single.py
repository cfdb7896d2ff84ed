"""Jobs in double-single arithmetic, where a number is the sum of two floats, and their checks.

Only the standard library is used, so that they also run on a machine that has just a GPU.
"""

import base64
import json
import math
import operator
import random
import struct
from pathlib import Path

from judges.jobs import Binding, Buffer, Dispatch, Results, Shader

# Dekker's and Knuth's algorithms as the papers give them, with nothing to deter an optimiser.
CLASSIC_OPERATIONS = """
fn two_sum(a: f32, b: f32) -> vec2f {
    let sum = a + b;
    let part = sum - a;
    return vec2f(sum, (a - (sum - part)) + (b - part));
}
fn quick_two_sum(a: f32, b: f32) -> vec2f {
    let sum = a + b;
    return vec2f(sum, b - (sum - a));
}
fn split(a: f32) -> vec2f {
    let scaled = a * 4097.0;
    let high = scaled - (scaled - a);
    return vec2f(high, a - high);
}
fn two_product(a: f32, b: f32) -> vec2f {
    let product = a * b;
    let x = split(a);
    let y = split(b);
    return vec2f(product, ((x.x * y.x - product) + x.x * y.y + x.y * y.x) + x.y * y.y);
}
fn sum_fp64(a: vec2f, b: vec2f) -> vec2f {
    let high = two_sum(a.x, b.x);
    let low = two_sum(a.y, b.y);
    let first = quick_two_sum(high.x, high.y + low.x);
    return quick_two_sum(first.x, first.y + low.y);
}
fn sub_fp64(a: vec2f, b: vec2f) -> vec2f { return sum_fp64(a, -b); }
fn mul_fp64(a: vec2f, b: vec2f) -> vec2f {
    let product = two_product(a.x, b.x);
    return quick_two_sum(product.x, product.y + (a.x * b.y + a.y * b.x));
}
fn div_fp64(a: vec2f, b: vec2f) -> vec2f {
    let first = a.x / b.x;
    return quick_two_sum(first, sub_fp64(a, mul_fp64(b, vec2f(first, 0))).x / b.x);
}
"""
OPERATIONS = {
    "sum_fp64": operator.add,
    "sub_fp64": operator.sub,
    "mul_fp64": operator.mul,
    "div_fp64": operator.truediv,
}


def applying(names: list[str]) -> str:
    """An entry point that applies each named operation to each pair of operands."""
    calls = (
        f"results[id.x * {len(names)} + {i}] = {name}(operands[id.x].xy, operands[id.x].zw);"
        for i, name in enumerate(names)
    )
    return f"""
@group(0) @binding(0) var<storage, read> operands: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> results: array<vec2f>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
    {" ".join(calls)}
}}
"""


def to_float(number: float) -> float:
    return float(struct.unpack("<f", struct.pack("<f", number))[0])


def to_pair(number: float) -> tuple[float, float]:
    return to_float(number), to_float(number - to_float(number))


def operations_job(code: str | bytes, operands: bytes, operation_count: int = 4) -> Dispatch:
    rows = len(operands) // 16
    output = Buffer(8 * operation_count * rows)
    bindings = [Binding(0, 0, "read", Buffer(operands)), Binding(0, 1, "write", output)]
    return Dispatch(Shader(code), bindings, (rows // 64, 1, 1))


def ordinary_operands(rows: int = 4096) -> bytes:
    generator = random.Random(1)
    numbers = (generator.uniform(1, 2) * 2 ** generator.randint(-4, 4) for _ in range(2 * rows))
    return b"".join(struct.pack("<2f", *to_pair(number)) for number in numbers)


def correct_bits(job: Dispatch, results: Results) -> dict[str, float]:
    """Of each of the four operations, at its worst. A float alone has 24."""
    source, output = (binding.elements[0] for binding in job.bindings)
    assert isinstance(source, Buffer)
    worst = dict.fromkeys(OPERATIONS, 2.0**-53)
    rows = zip(
        struct.iter_unpack("<4f", source.data),
        struct.iter_unpack("<8f", results[output]),
        strict=True,
    )
    for operands, words in rows:
        for i, (name, operation) in enumerate(OPERATIONS.items()):
            exact = operation(sum(operands[:2]), sum(operands[2:]))
            error = abs(sum(words[2 * i : 2 * i + 2]) / exact - 1)
            worst[name] = max(worst[name], error if math.isfinite(error) else 1)
    return {name: round(-math.log2(error), 1) for name, error in worst.items()}


class Projection:
    """luma.gl's projection benchmark: its 43 rows, repeated as far as `rows` asks."""

    def __init__(self, inputs: Path, rows: int = 43) -> None:
        self.fields = json.loads(inputs.read_text())
        self.rows = rows
        self.output, self.validity = Buffer(16 * rows), Buffer(4 * rows)

    def with_row_limit(self, source: str) -> str:
        assert "index >= 43u" in source
        return source.replace("index >= 43u", f"index >= {self.rows}u")

    def job(self, code: str | bytes, repeats: int = 1) -> Dispatch:
        data = {b["binding"]: base64.b64decode(b.get("base64", "")) for b in self.fields["buffers"]}
        positions = (data[1] * (self.rows // 43 + 1))[: 16 * self.rows]
        bindings = [
            Binding(0, 0, "read", Buffer(data[0])),
            Binding(0, 1, "read", Buffer(positions)),
            Binding(0, 2, "write", self.output),
            Binding(0, 3, "write", self.validity),
            Binding(0, 100, "uniform", Buffer(data[100])),
        ]
        return Dispatch(Shader(code), bindings, ((self.rows + 255) // 256, 1, 1), repeats=repeats)

    def worst_error(self, results: Results) -> float:
        """In metres, against proj4js. Raises AssertionError if a row's validity is wrong."""
        reference = self.fields["reference"]["rows"]
        outputs = struct.iter_unpack("<4f", results[self.output])
        flags = struct.iter_unpack("<I", results[self.validity])
        worst = 0.0
        for row, (words, (is_valid,)) in enumerate(zip(outputs, flags, strict=True)):
            expected = reference[row % 43]
            assert is_valid == (expected is not None), f"row {row}"
            if expected:
                error = math.dist((sum(words[2:]), sum(words[:2])), expected)
                worst = max(worst, error if math.isfinite(error) else math.inf)
        return worst
