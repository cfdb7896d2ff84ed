"""DXIL computes and draws what it should: on vkd3d, and in the interpreter where vkd3d cannot."""

import contextlib
import re
import struct
from dataclasses import replace

import numpy as np
import pytest

import scenes
import umber
from judges import corpora, execution
from judges.interpreter import Interpreter
from judges.interpreter.handles import resource_uses
from judges.interpreter.listing import Listing
from judges.jobs import Binding, Buffer, Dispatch, Shader
from judges.routes import Dxil
from judges.sweep import sweep
from scenes import invented
from scenes.scene import program

SHARDS = 4
NOT_COMPARABLE = (
    "real/gpu-prefix-sums/csdldf",  # spins for ever on invented flags
    "real/vello/fine",  # and so does this, on invented commands
    "real/bevy/ssao.wgsl",  # takes the sign of what rounding leaves
    "real/bevy/volumetric-fog.wgsl",  # crashes lavapipe, from DXC's output too
)


def needs_interpreter(case):
    return not case.runs_on_vkd3d


def runs_on_vkd3d(case):
    return case.runs_on_vkd3d


def has_packed_operations(case):
    return re.search(r"dot4[IU]8Packed|pack4x[IU]8", case.wgsl)


@pytest.mark.parametrize("name", [n for n in scenes.NAMED if n not in scenes.WRONG_ON_VKD3D])
def test_scene(name, dxil, dawn):
    scenes.NAMED[name].check(dxil, dawn)


def test_workgroup_compare_exchange(microsoft, vkd3d, interpreted_dxil):
    """vkd3d applies it to an array's first element, whatever the index."""
    hlsl = """RWByteAddressBuffer result;
    groupshared uint cells[2];
    [numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {
        cells[0] = cells[1] = 0;
        InterlockedCompareStore(cells[zero + 1], 0, 5);
        result.Store2(0, uint2(cells[zero], cells[zero + 1]));
    }"""
    result = Buffer(8)
    code = microsoft.dxc(hlsl, "main", "cs_6_0").code
    from_dxc = Dispatch(Shader(code), [Binding(0, 0, "write", result)])
    assert struct.unpack("2I", vkd3d.run(from_dxc)[result]) == (5, 0)
    assert struct.unpack("2I", Interpreter(microsoft).run(from_dxc)[result]) == (0, 5)
    scenes.NAMED["atomics in workgroup"].check(interpreted_dxil)


def test_linear_interpolation_at_the_centroid(microsoft, vkd3d, dxil):
    """vkd3d's picture is not Dawn's, so Umber's shader must match DXC's in mode and in picture."""
    hlsl = """float4 main(float4 at : SV_Position, nointerpolation float4 first : TEXCOORD0,
                          noperspective centroid float4 pair : TEXCOORD1,
                          float plain : TEXCOORD2) : SV_Target {
        return float4(pair.xy, first.x, plain);
    }"""
    drawing, reading = map(dxil.translate, scenes.NAMED["interpolate(linear, centroid)"].passes)
    from_dxc = replace(drawing, fragment=Shader(microsoft.dxc(hlsl, "main", "ps_6_0").code))
    for shader in (drawing.fragment, from_dxc.fragment):
        assert re.search("TEXCOORD +1 noperspective centroid", microsoft.disassemble(shader.code))
    assert vkd3d.run(drawing, reading) == vkd3d.run(from_dxc, reading)


@pytest.mark.conformance
def test_dawn_agrees_with_the_values_worked_out_here(dawn):
    """Dawn lacks the texture formats of tier 1 on lavapipe, and Tint has one fault."""
    chosen = [scene for scene in scenes.ALL if scene.expected and "tier 1" not in scene.name]
    failures = sweep(chosen, lambda scene: scene.check(dawn))
    assert list(failures) == ["a variable is zero on each turn"], failures.summary()


@pytest.mark.parametrize("count", [12, pytest.param(None, marks=pytest.mark.conformance)])
def test_real_shaders_give_dawns_results(microsoft, vkd3d, dawn, count):
    """With fast math, since Dawn on Vulkan lets the driver contract too."""
    route, works = Dxil(microsoft, vkd3d, fast_math=True), {}
    for point in corpora.entry_points("real"):
        if point.stage == "vertex" or point.file.startswith(NOT_COMPARABLE):
            continue
        output = umber.compile(point.source, entry=point.entry, override=point.overrides)
        if output.reflection["shader_model"] == "6.0":
            with contextlib.suppress(invented.Unsupported):
                shader = Shader(point.source, point.entry, point.overrides)
                works[str(point)] = invented.Inventor(output.reflection).work(shader)
    assert len(works) >= 172

    def check(name):
        invented.assert_alike(route.run(works[name]), dawn.run(works[name]))

    title = "" if count else "DXIL: real shaders on invented inputs give Dawn's results"
    sweep(corpora.sample(list(works), count), check).assert_none(title)


def test_execution_sample(dxil):
    execution.assert_passes(dxil, execution.cases(200, where=runs_on_vkd3d))


def test_execution_sample_interpreted(interpreted_dxil):
    execution.assert_passes(interpreted_dxil, execution.cases(200, where=needs_interpreter))


@pytest.mark.conformance
@pytest.mark.parametrize("shard", range(SHARDS))
def test_execution_suite(dxil, shard):
    cases = execution.cases(where=runs_on_vkd3d)[shard::SHARDS]
    execution.assert_passes(dxil, cases, "DXIL: execution suite, on vkd3d")


@pytest.mark.conformance
def test_execution_suite_interpreted(interpreted_dxil):
    cases = execution.cases(where=needs_interpreter)
    execution.assert_passes(
        interpreted_dxil, cases, "DXIL: execution suite, interpreted (f16, compare-exchange)"
    )


def interpreting(microsoft, tamper=str, **options):
    return Dxil(microsoft, Interpreter(microsoft, tamper), **options)


@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.conformance)])
def test_execution_with_shader_model_6_6(microsoft, count):
    cases = execution.cases(count, seed=66)
    title = "DXIL: a sample of the execution suite as shader model 6.6, interpreted" * (count > 60)
    execution.assert_passes(interpreting(microsoft, shader_model="6.6"), cases, title)


def test_native_packed_operations(microsoft):
    listings = []

    def record(listing):
        listings.append(listing)
        return listing

    route = interpreting(microsoft, record, shader_model="6.6")
    execution.assert_passes(route, execution.cases(where=has_packed_operations))
    for operation in ("dot4AddPacked", "pack4x8", "unpack4x8"):
        assert any(f"@dx.op.{operation}" in listing for listing in listings)


@pytest.mark.parametrize(
    ("cases", "right", "wrong"),
    [
        ("expression,binary,f16_addition:scalar:inputSource=storage_r", "fadd half", "fsub half"),
        ("expression,call,builtin,floor:f16:inputSource=uniform", r"(f16\(i32) 27", r"\1 28"),
        ("expression,call,builtin,dot4I8Packed:basic:inputSource=storage_r", "i32 163", "i32 164"),
        ("flow_control,if:if_false:preventValueOptimizations=true", "i32 4107", "i32 11"),
        (
            "flow_control,if:if_false:preventValueOptimizations=true",
            r"i32 0, i8 1 }",
            "i32 1, i8 1 }",
        ),
    ],
)
def test_the_interpreter_catches_a_planted_fault(microsoft, cases, right, wrong):
    chosen = execution.cases(2, where=lambda case: case.name.startswith(cases))
    execution.assert_passes(interpreting(microsoft, shader_model="6.6"), chosen)
    faulty = interpreting(microsoft, lambda text: re.sub(right, wrong, text), shader_model="6.6")
    assert len(execution.failures(faulty, chosen)) == len(chosen)


def test_6_6_handles_reach_the_same_textures_and_samplers(microsoft):
    """The interpreter runs no graphics, so it follows the handles there without running."""

    def check(point):
        module = umber.Module(point.source)
        options = {"entry": point.entry, "override": point.overrides}
        options["workaround"] = ["polyfill-pack-unpack-4x8"]
        old, new = (
            resource_uses(
                Listing(microsoft.disassemble(module.emit(**options, shader_model=m).code))
            )
            for m in ("6.5", "6.6")
        )
        assert new == old

    sweep(corpora.sample(corpora.entry_points("real"), 60), check).assert_none()


def test_f16_subgroup_operations(interpreted_dxil):
    """The interpreter's subgroups have four lanes."""
    values = np.arange(8).reshape(2, 4) % 3 + 1
    results = {
        "subgroupAdd(x)": values.sum(1).repeat(4),
        "subgroupInclusiveMul(x)": values.cumprod(1),
        "subgroupExclusiveAdd(x)": values.cumsum(1) - values,
        "subgroupMin(-x)": -values.max(1).repeat(4),
        "subgroupBroadcast(vec2(0, x), 2).y": values[:, 2].repeat(4),
        "subgroupShuffleXor(x, 3)": values[:, ::-1],
        "quadSwapY(x)": values[:, [2, 3, 0, 1]],
    }
    stores = "".join(f"output[{8 * n} + i] = i32({call});" for n, call in enumerate(results))
    wgsl = f"""enable f16; enable subgroups;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{
        let x = f16(input[i]);
        {stores}
    }}"""
    expected = np.concatenate([np.ravel(result) for result in results.values()])
    program("f16 subgroups", wgsl, expected, values).check(interpreted_dxil)


def loop_listing(microsoft, loop):
    wgsl = f"""@group(0) @binding(0) var<storage, read_write> cells: array<u32, 64>;
    @compute @workgroup_size(1) fn main() {{ {loop} }}"""
    return microsoft.disassemble(umber.compile(wgsl).code)


@pytest.mark.parametrize(
    "loop",
    [
        "loop { if cells[0] == 7 { break; } cells[1] ^= cells[2]; }",
        "while cells[0] != 7 { cells[0] *= cells[2]; }",
        "for (var i = 0u; i <= cells[0]; i += cells[1]) { cells[2] ^= i; }",
    ],
)
def test_loop_guards_count_down(microsoft, loop):
    """Some Intel drivers hang on a guard that counts up."""
    listing = loop_listing(microsoft, loop)
    counters = re.findall(r"(%\d+) = phi i32 .*\[ -1,", listing)
    assert len(counters) == 2
    assert any(re.search(rf"add i32 {c}, -1\n|sub i32 {c}, 1\n", listing) for c in counters)


@pytest.mark.parametrize(
    "loop",
    [
        "for (var i = 0u; i < 1000; i++) { cells[i % 64] ^= i; }",
        "let n = cells[0]; for (var i = 0u; i < n; i++) { cells[1] ^= i; }",
        "for (var i = 999; i >= 0; i--) { cells[1] ^= u32(i); }",
        "var i = 0u; loop { if i >= 1000 { break; } cells[1] ^= i; continuing { i++; } }",
    ],
)
def test_loops_that_must_end_have_no_guard(microsoft, loop):
    assert loop_listing(microsoft, loop).count("= phi ") == 1
