"""External textures in Dawn's and wgpu's forms, against the runtimes' formulas worked in numpy."""

import struct

import numpy as np
import pytest

import umber
from judges.jobs import Binding, Buffer, Dispatch, Sampler, Shader, Texture

SOURCE = """
@group(0) @binding(0) var<storage, read_write> out: array<vec4f, 5>;
@group(0) @binding(1) var video: texture_external;
@group(0) @binding(2) var nearest: sampler;
fn sample(t: texture_external, at: vec2f) -> vec4f {
    return textureSampleBaseClampToEdge(t, nearest, at);
}
@compute @workgroup_size(1) fn main() {
    out[0] = vec4f(vec2f(textureDimensions(video)), 0, 0);
    out[1] = textureLoad(video, vec2(0, 1));
    out[2] = textureLoad(video, vec2u(9, 9));
    out[3] = sample(video, vec2(0.1, 0.3));
    out[4] = sample(video, vec2(7, -7));
}
"""
# The frame is the left three columns of a 4 by 4 plane, upside down. These are (row, column).
TEXELS = [(2, 0), (0, 2), (2, 0), (3, 2)]
SAMPLE_TRANSFORM = [0.75, 0, 0, -1, 0, 1]
LOAD_TRANSFORM = [1, 0, 0, -1, 0, 3]

RANDOM = np.random.default_rng(1)
PLANES = [RANDOM.uniform(0.3, 0.9, (size, size, 4)).astype("f4") for size in (4, 2, 2)]
PLANES[0][0, 2] = 0.01  # on the straight part of the curves
TO_RGB = np.array([[0.9, 0.01, 0.02, 0], [0.8, -0.003, 0.02, 0.003], [0.7, 0.02, 0, 0.01]])
GAMUT = np.array([[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0, 0.1, 0.9]])

# mode, a, b, c, d, e, f, g
SRGB_DECODE = (0, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045, 0.001, 0.0002, 2.4)
SRGB_ENCODE = (0, 1.137119, 0, 12.92, 0.0031308, -0.055, 0, 1 / 2.4)
HLG = (1, 0.17883277, 0.28466892, 0.55991073, 0.5, 3, 12, 0)
PQ = (2, 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875, 0, 0)


def floats(*arrays):
    return b"".join(np.array(array, "f4").tobytes() for array in arrays)


def columns(matrix):
    """A 3 by 3 matrix, as WGSL lays it out."""
    return np.pad(matrix.T, ((0, 0), (0, 1)))


def dawn_curve(x, mode, a, b, c, d, e, f, g):
    if mode == 0:
        return np.sign(x) * np.where(abs(x) < d, c * abs(x) + f, (a * abs(x) + b) ** g + e)
    if mode == 1:
        return np.where(x <= d, x * x / e, (b + np.exp((x - c) / a)) / f)
    power = np.clip(x, 0, 1) ** (1 / b)
    return (np.maximum(power - c, 0) / (d - e * power)) ** (1 / a)


def texel(plane_count, row, column):
    first, second, third = PLANES[0][row, column], *(p[row // 2, column // 2] for p in PLANES[1:])
    if plane_count == 1:
        return first
    chroma = second[:2] if plane_count == 2 else (second[0], third[0])
    return np.append(TO_RGB @ [first[0], *chroma, 1], 1)


@pytest.fixture(params=["dxil", "hlsl"])
def run(request, microsoft, vkd3d):
    def run(form, parameters):
        output = umber.compile(SOURCE, external_textures=form, target=request.param)
        is_hlsl = request.param == "hlsl"
        code = microsoft.dxc(output.text, "main", "cs_6_0").code if is_hlsl else output.code
        microsoft.validate(code)
        out = Buffer(80)
        bindings = [Binding(0, 0, "write", out), Binding(0, 2, "sampler", Sampler())]
        bindings.append(Binding(0, 0, "uniform", Buffer(parameters)))
        for i, plane in enumerate(PLANES):
            texture = Texture("rgba32float", (len(plane), len(plane), 1), plane.tobytes())
            bindings.append(Binding(0, 1 + i, "sampled", texture))
        return np.frombuffer(vkd3d.run(Dispatch(Shader(code), bindings))[out], "f4").reshape(5, 4)

    return run


@pytest.mark.parametrize(
    ("plane_count", "yuv_only", "decoding", "exponent"),
    [(1, 1, PQ, 0), (2, 1, PQ, 0), (1, 0, SRGB_DECODE, 0), (2, 0, HLG, 0.2), (2, 0, PQ, 0)],
)
def test_dawns_form(run, plane_count, yuv_only, decoding, exponent):
    weights = np.array([0.26, 0.68, 0.06])
    parameters = struct.pack("2I8x", plane_count, yuv_only) + floats(TO_RGB)
    parameters += struct.pack("I7fI7f", *decoding, *SRGB_ENCODE)
    parameters += floats(columns(GAMUT), SAMPLE_TRANSFORM, LOAD_TRANSFORM)
    parameters += floats([0.125, 0.125, 0.625, 0.875], [0.25, 0.25, 0.5, 0.75])
    parameters += struct.pack("2I", 2, 3) + floats([0.5, 0.5], weights, [exponent])

    def expected(place):
        color = texel(plane_count, *place)
        if yuv_only:
            return color
        light = dawn_curve(color[:3], *decoding)
        light = light * (weights @ light) ** exponent
        return [*dawn_curve(GAMUT @ light, *SRGB_ENCODE), color[3]]

    assert np.allclose(run("dawn", parameters), [[3, 4, 0, 0], *map(expected, TEXELS)], atol=2e-3)


@pytest.mark.parametrize("plane_count", [1, 2, 3])
def test_wgpus_form(run, plane_count):
    decoding, encoding = (1.099, 0.018, 2.2, 4.5), (1.055, 0.0031308, 2.4, 12.92)
    parameters = floats(np.vstack([TO_RGB, [0, 0, 0, 1]]).T, columns(GAMUT), decoding, encoding)
    parameters += floats(SAMPLE_TRANSFORM, LOAD_TRANSFORM)

    def expected(place):
        color = texel(plane_count, *place)
        if plane_count == 1:
            return color
        (a, b, g, k), x = decoding, color[:3]
        x = GAMUT @ np.where(x < k * b, x / k, ((x + a - 1) / a) ** g)
        a, b, g, k = encoding
        return [*np.where(x < b, k * x, a * x ** (1 / g) - (a - 1)), 1]

    results = run("wgpu", parameters + struct.pack("3I", 3, 4, plane_count))
    assert np.allclose(results, [[3, 4, 0, 0], *map(expected, TEXELS)], atol=2e-3)
    of_no_size = run("wgpu", parameters + struct.pack("3I", 0, 0, plane_count))
    assert list(of_no_size[0]) == [4, 4, 0, 0]
