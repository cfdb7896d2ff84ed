"""Scenes with no compute stage and no storage, for the versions of GLSL that have neither.

They cover what those versions lack, and the GLSL writer stands in for.
"""

import re
from dataclasses import replace

import numpy as np

from judges.jobs import Binding, Buffer, Texture

from . import textures
from .scene import Scene, draw

PATTERNS = [0, 1, 0x80000000, 0xFFFFFFFF, 0x7FFFFFFF, 0x00F01200, 0xDEADBEEF, 0x03FF8001]
HALVES = [0, 1, -2.5, 65504, 6.1e-5, 3.0e-5, 0.333251953125, -1000.5]


def table(name, declarations, rows, inputs, type="u32", tolerance=0):
    """Row r of the target shows expression r, at each of eight `x`: a vec4 of the inputs."""
    cases = "".join(f"case {i} {{ return {row}; }}\n" for i, row in enumerate(rows))
    scalar = {"u": "u32", "f": "f32"}[inputs.dtype.kind]
    wgsl = f"""{declarations}
    @group(0) @binding(0) var<uniform> inputs: array<vec4<{scalar}>, 8>;
    @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4<{type}> {{
        let x = inputs[u32(at.x)];
        switch u32(at.y) {{ {cases} default {{ return vec4(); }} }}
    }}"""
    vectors = np.stack([np.roll(inputs, shift) for shift in (0, 1, 3, 6)], 1)
    target = Texture("rgba32uint" if type == "u32" else "rgba32float", (8, len(rows), 1))
    work = draw(wgsl, [target], [Binding(0, 0, "uniform", Buffer(vectors))])
    return Scene(name, [work], tolerance=tolerance)


def bits():
    functions = ["countOneBits", "countLeadingZeros", "countTrailingZeros", "reverseBits"]
    functions += ["firstLeadingBit", "firstTrailingBit"]
    rows = [f"{name}(x)" for name in functions]
    rows += [f"vec4u({name}(vec4i(x)))" for name in functions]
    rows += [f"vec4({name}(x.x), u32({name}(i32(x.x))), 0, 0)" for name in functions]
    rows += [
        "extractBits(x, x.y % 40, x.z % 40)",
        "insertBits(x, x.wzyx, x.y % 40, x.z % 40)",
        "select(x, ~x, x > x.yzwx)",
        "vec4u(select(x > vec4(9), x < x.wxyz, x == vec4(1)) | ((x > x.yxwz) & (x != vec4(0))))",
        "vec4u(vec4i(x) % vec4i(x.yzwx) + vec4i(x) / vec4i(x.zwxy))",
        "vec4(pack4x8unorm(unpack4x8unorm(x.x)), pack4x8snorm(unpack4x8snorm(x.y)), 0, 0)",
        "vec4(pack2x16unorm(unpack2x16unorm(x.x)), pack2x16snorm(unpack2x16snorm(x.y)), 0, 0)",
    ]
    return table("bits", "", rows, np.uint32(PATTERNS))


def floats():
    rows = [
        "fma(x, x.yzwx, x.wxyz)",
        "vec4(fma(x.x, 2, x.y), fma(vec3(0.5), x.yzw, x.xxx))",
        "vec4(unpack2x16float(pack2x16float(x.xy)), quantizeToF16(x.zw / 3 + 1))",
        "frexp(x + 3).fract + vec4f(frexp(x + 3).exp)",
        "ldexp(x, vec4(-3, 0, 2, i32(at.x)))",
        "x % vec4(4, -8, 0.5, 16)",
    ]
    return table("floats", "", rows, np.float16(HALVES).astype("f4"), "f32")


def nested_arrays():
    declarations = """
    const GRID = array(array(array(1u, 2), array(3u, 4)), array(array(5u, 6), array(7u, 8)));
    var<private> wide: array<array<vec4u, 5>, 9>;
    fn turned(rows: array<array<u32, 2>, 2>) -> array<array<u32, 2>, 2> {
        return array(rows[1], array(rows[0][1], rows[0][0]));
    }
    fn stored(x: vec4u) -> vec4u {
        var local: array<array<vec4u, 5>, 9>;
        local[x.x % 9][x.y % 5] = x;
        wide[x.z % 9] = local[x.x % 9];
        return wide[x.z % 9][x.y % 5] + wide[x.w % 9][0] + local[1][1];
    }"""
    rows = ["vec4(GRID[x.x & 1][x.y & 1][x.z & 1], turned(GRID[x.w & 1])[x.x & 1][1], 0, 0)"]
    return table("nested arrays", declarations, [*rows, "stored(x)"], np.uint32(PATTERNS))


def counted_operands():
    """An operand of `fma` with a side effect runs once."""
    declarations = "var<private> calls: f32; fn next() -> f32 { calls += 1; return calls; }"
    row = "vec4(fma(next(), next(), next()), calls, x.x, 0)"
    return table("operands of fma", declarations, [row], np.float32(range(8)), "f32")


def sampled_texture(dimension, sampled):
    """The scene of textures.py, drawn with a block of 4 by 4 pixels for each expression.

    Drivers differ in how they filter, and in the level that they choose on a cube, so both are out.
    """
    scene = textures.sampled_texture(dimension, sampled, "fragment")
    (work,) = scene.passes
    lacking = "textureNumLevels" + r"|Gather|Grad|Bias|(Sample|Compare)\(" * dimension.startswith(
        "cube"
    )
    expressions = [text for text in scene.labels if not re.search(lacking, text)]
    declarations = "".join(re.findall(r"@group\(0\) @binding\([1-9]\)[^;]*;", work.fragment.code))
    wgsl = f"""{declarations}
    @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {{
        let pixel = vec2u(at.xy) % 4;
        let uv = at.xy % 4 / 4;
        return array({", ".join(expressions)})[u32(at.y) / 4];
    }}"""
    target = Texture("rgba32float", (4, 4 * len(expressions), 1))
    _, texture, *samplers = work.bindings
    nearest = [replace(b, resource=replace(b.resource, linear=False)) for b in samplers]
    return replace(scene, passes=[draw(wgsl, [target], [texture, *nearest])])


def scenes():
    yield from (bits(), floats(), nested_arrays(), counted_operands())
    for dimension in ("1d", "2d", "2d-array", "cube", "3d"):
        yield sampled_texture(dimension, "f32")
    for dimension in ("2d", "2d-array", "cube"):
        yield sampled_texture(dimension, "depth")
    yield sampled_texture("2d", "i32")
