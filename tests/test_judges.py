"""The harness itself, with Microsoft's compilers in Umber's place: it runs code, and can fail."""

import struct

import numpy as np
import pytest

from judges import execution
from judges.host import JudgeError
from judges.jobs import (
    Attribute,
    Binding,
    Buffer,
    Depth,
    Dispatch,
    Draw,
    Results,
    Sampler,
    Shader,
    Target,
    Texture,
    Vertices,
)

SCALE = """
cbuffer Constants : register(b0, space8) { uint factor; };
ByteAddressBuffer source : register(t1);
RWByteAddressBuffer result : register(u2, space1);
RWTexture2DArray<uint> image : register(u3);
[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
    result.Store(4 * i, source.Load(4 * i) * factor);
    image[uint3(i % 2, 0, i / 2)] += i;
}"""


def test_the_validator_refuses_a_wrong_hash_and_wrong_code(microsoft):
    container = microsoft.dxc(SCALE, "main", "cs_6_0").code
    microsoft.validate(container)
    with pytest.raises(JudgeError, match="the hash is"):
        microsoft.validate(container[:4] + bytes(16) + container[20:])
    flags = container.index(b"SFI0") + 8
    with pytest.raises(JudgeError, match="Feature Info"):
        microsoft.validate(container[:flags] + b"\1" + container[flags + 1 :])


@pytest.mark.parametrize(("compiler", "profile"), [("dxc", "cs_6_0"), ("fxc", "cs_5_1")])
def test_vkd3d_dispatches_also_after_a_refusal(microsoft, vkd3d, compiler, profile):
    with pytest.raises(JudgeError):
        vkd3d.run(Dispatch(Shader(b"DXBC, but not really")))
    result = Buffer(16)
    image = Texture("r32uint", (2, 1, 2), struct.pack("4I", 10, 20, 30, 40), "2d-array")
    bindings = [
        Binding(8, 0, "constants", Buffer(struct.pack("I", 3))),
        Binding(0, 1, "read", Buffer(bytes(256) + struct.pack("4I", 1, 2, 3, 4)), (256, 12)),
        Binding(1, 2, "write", result),
        Binding(0, 3, "read-write", image),
    ]
    code = getattr(microsoft, compiler)(SCALE, "main", profile).code
    results = vkd3d.run(Dispatch(Shader(code), bindings))
    assert struct.unpack("4I", results[result]) == (3, 6, 9, 0)
    assert struct.unpack("4I", results[image]) == (10, 21, 32, 43)


def test_vkd3d_and_dawn_draw_alike(microsoft, vkd3d, dawn):
    hlsl = """
    Texture2D image : register(t0);
    SamplerState filtered : register(s1);
    struct Varyings { float2 uv : TEXCOORD0; float4 position : SV_Position; };
    Varyings vertex(float3 at : TEXCOORD0) { Varyings v = {at.xy, float4(at, 1)}; return v; }
    float4 fragment(Varyings v, bool front : SV_IsFrontFace) : SV_Target {
        return image.Sample(filtered, v.uv) * (front ? 1 : 0.5);
    }"""
    wgsl = """
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var linear: sampler;
    struct Varyings { @location(0) uv: vec2f, @builtin(position) position: vec4f }
    @vertex fn vertex(@location(0) at: vec3f) -> Varyings { return Varyings(at.xy, vec4(at, 1)); }
    @fragment fn fragment(v: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
        return textureSample(image, linear, v.uv) * select(0.5, 1, front);
    }"""
    corners = [-1, -1, 0.2, 1, -1, 0.2, 0, 0.9, 0.8, -1, 1, 0.5, 1, 1, 0.5, 0.1, -1, 0.5]
    vertices = Vertices(Buffer(struct.pack("18f", *corners)), 12, [Attribute(0, "rgb32float")])
    image = Texture("rgba8unorm", (4, 4, 1), np.random.default_rng(1).bytes(80), levels=2)
    bindings = [Binding(0, 0, "sampled", image), Binding(0, 1, "sampler", Sampler(True, "repeat"))]
    color, depth = Texture("rgba8unorm", (16, 12, 1)), Texture("depth32float", (16, 12, 1))

    def draw(vertex, fragment):
        return Draw(vertex, fragment, [Target(color)], bindings, Depth(depth), [vertices], count=6)

    expected = dawn.run(draw(Shader(wgsl, "vertex"), Shader(wgsl, "fragment")))
    vertex = microsoft.dxc(hlsl, "vertex", "vs_6_0").code
    fragment = microsoft.dxc(hlsl, "fragment", "ps_6_0").code
    assert vkd3d.run(draw(Shader(vertex), Shader(fragment))) == expected
    assert len(set(expected[color])) > 100


def test_dawn_reports_errors(dawn):
    assert dawn.messages("fn f() {}") == []
    assert [message["lineNum"] for message in dawn.messages("\nfn f() { g(); }")] == [2]
    assert [message["type"] for message in dawn.messages("fn f() { return; _ = 1; }")] == [
        "warning"
    ]
    with pytest.raises(JudgeError, match="unresolved call target"):
        dawn.run(Dispatch(Shader("@compute @workgroup_size(1) fn main() { g(); }")))


def test_execution_cases_pass_on_dawn_and_fail_when_nothing_runs(dawn):
    class Idle:
        def run(self, dispatch):
            return Results({b.resource: b.resource.data for b in dispatch.bindings})

    cases = execution.cases(8, where=lambda case: case.name.startswith("expression,binary"))
    execution.assert_passes(dawn, cases)
    assert len(execution.failures(Idle(), cases)) == len(cases)
