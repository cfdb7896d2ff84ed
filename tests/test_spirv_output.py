"""SPIR-V output: spirv-val accepts it, and on lavapipe it computes and draws what it should."""

import re
import struct
import subprocess
import sys

import numpy as np
import pytest

import random_statements
import scenes
import umber
from judges import corpora, execution, khronos, tools
from judges.jobs import Binding, Buffer, Dispatch, Shader
from judges.khronos_routes import Spirv, assert_no_refusals, emit_all, spirv_refusals
from judges.sweep import sweep
from judges.vulkan import Vulkan
from scenes import declared_layouts
from scenes.scene import program

pytestmark = pytest.mark.judged

SHARDS = 4
EMPTY = "@compute @workgroup_size(1) fn main() {}"


@pytest.fixture(scope="module")
def vulkan():
    with Vulkan() as device:
        yield device


def assert_valid(outputs):
    assert_no_refusals(len(outputs), spirv_refusals({str(i): o for i, o in enumerate(outputs)}))


@pytest.fixture
def route(vulkan):
    """Whatever a test runs must be valid too."""
    made = Spirv(vulkan)
    yield made
    assert_valid(made.outputs)


def listing(source, **options):
    return khronos.spirv_dis(umber.compile(source, target="spirv", **options).code)


def assert_all_valid(sources, title="", **options):
    outputs, errors = emit_all(sources, target="spirv", **options)
    assert_no_refusals(len(outputs) + len(errors), errors | spirv_refusals(outputs), title)


def sampled(sources, count):
    return {name: sources[name] for name in corpora.sample(sorted(sources), count)}


def test_the_constants_are_what_the_script_writes(tmp_path):
    tools.install()
    subprocess.run([sys.executable, tools.ROOT / "tools/spirv_constants.py", tmp_path], check=True)
    for name in ("constants.h", "constants.c"):
        assert (tmp_path / name).read_text() == (tools.ROOT / "src/spirv" / name).read_text()


def test_the_validator_names_the_module_that_it_refuses():
    good, bad = (umber.compile(EMPTY, target="spirv") for _ in range(2))
    bad.code = bad.code[:-8] + bad.code[-4:]  # without its OpReturn
    assert list(spirv_refusals({"good": good, "bad": bad})) == ["bad"]


@pytest.mark.parametrize("corpus", ["real", "luma"])
def test_corpus_is_valid(corpus):
    assert_all_valid(corpora.modules(corpus), f"SPIR-V: {corpus} is valid")


@pytest.mark.parametrize("version", ["1.3", "1.4", "1.5", "1.6"])
def test_later_versions_are_valid(version):
    assert_all_valid(sampled(corpora.modules("real"), 40), spirv_version=version)


def test_shared_calls_are_valid():
    assert_all_valid(
        sampled(corpora.modules("real"), 30) | corpora.modules("luma"), share_calls="always"
    )


@pytest.mark.parametrize("count", [500, pytest.param(None, marks=pytest.mark.conformance)])
def test_tint_tests_are_valid(count):
    title = "" if count else "SPIR-V: Tint's tests are valid"
    assert_all_valid(sampled(corpora.tint_tests(), count), title)


@pytest.mark.parametrize("count", [50, pytest.param(None, marks=pytest.mark.conformance)])
def test_spirv_from_spirv_is_valid(count):
    title = "" if count else "SPIR-V: from the SPIR-V samples, valid"
    assert_all_valid(sampled(corpora.spirv_samples(), count), title)


def test_execution_sample(route):
    cases = execution.cases(80)
    assert any("f16" in case.features for case in cases)
    execution.assert_passes(route, cases)


@pytest.mark.conformance
@pytest.mark.parametrize("shard", range(SHARDS))
def test_execution_suite(route, shard):
    cases = execution.cases()[shard::SHARDS]
    execution.assert_passes(route, cases, "SPIR-V: execution suite, on lavapipe")


@pytest.mark.parametrize("count", [12, pytest.param(None, marks=pytest.mark.conformance)])
def test_scenes(route, dawn, count):
    chosen = corpora.sample(scenes.ALL, count)
    sweep(chosen, lambda scene: scene.check(route, dawn)).assert_none(
        "" if count else "SPIR-V: scenes"
    )


@pytest.mark.parametrize("version", [None, "1.6"])
def test_layouts_and_control_flow(vulkan, version):
    route = Spirv(vulkan, spirv_version=version)
    sweep(declared_layouts.scenes(), lambda scene: scene.check(route)).assert_none()
    assert_valid(route.outputs)


def test_random_statements(route, dawn):
    sweep(map(random_statements.scene, range(4)), lambda s: s.check(route, dawn)).assert_none()


def test_halves_in_an_untyped_buffer(route):
    """Two invocations write the two halves of each word."""
    wgsl = """enable f16;
    @group(0) @binding(0) var<storage, read_write> bytes: buffer;
    @compute @workgroup_size(6) fn main(@builtin(local_invocation_index) i: u32) {
        *bufferView<f16>(&bytes, 2 * i + 2) *= f16(i);
    }"""
    data = Buffer(np.arange(8, dtype="f2"))
    results = route.run(Dispatch(Shader(wgsl), [Binding(0, 0, "write", data)]))
    assert list(np.frombuffer(results[data], "f2")) == [0, 0, 2, 6, 12, 20, 30, 7]


def test_a_chain_of_branches_deeper_than_spirv_nests():
    arms = " else ".join(f"if input[0] == {i} {{ put({3 * i}); }}" for i in range(1100))
    wgsl = program("", f"@compute @workgroup_size(1) fn main() {{ {arms} }}", []).wgsl
    assert_valid([umber.compile(wgsl, target="spirv")])


def test_combined_image_samplers(vulkan, dawn):
    route = Spirv(vulkan, combine_samplers=True)
    for name in ("texture_depth_2d in compute", "textured and depth-tested squares"):
        scenes.NAMED[name].check(route, dawn)
    assert_valid(route.outputs)
    text = khronos.spirv_dis(route.outputs[0].code)
    assert "OpTypeSampledImage" in text and "OpTypeSampler" not in text


@pytest.mark.parametrize(
    ("source", "version"),
    [
        (EMPTY, "1.0"),
        ("enable f16; var<private> h: f16;" + EMPTY.replace("{}", "{ h += 1; }"), "1.0"),
        (
            "enable subgroups; var<private> n: u32;"
            + EMPTY.replace("{}", "{ n = subgroupAdd(n); }"),
            "1.3",
        ),
    ],
)
def test_the_version_is_the_lowest_that_will_do(source, version):
    output = umber.compile(source, target="spirv")
    assert output.reflection["spirv_version"] == version
    assert struct.unpack_from("<4x2B", output.code) == (0, int(version[-1]))


def test_too_low_a_version_names_the_feature():
    source = scenes.NAMED["subgroups of u32"].wgsl
    with pytest.raises(umber.Error, match=r"subgroup\w+ needs SPIR-V 1\.3, but 1\.0 was asked for"):
        umber.compile(source, target="spirv", spirv_version="1.0")


TWO_SUM = """
@group(0) @binding(0) var<storage, read_write> pair: vec2f;
@compute @workgroup_size(1) fn main() {
    let sum = pair.x + pair.y;
    let part = sum - pair.x;
    pair = vec2(sum, (pair.x - (sum - part)) + (pair.y - part));
}"""


def test_strict_floats_keep_the_low_word(route):
    pair = Buffer(np.float32([1, 2**-30]))
    results = route.run(Dispatch(Shader(TWO_SUM), [Binding(0, 0, "write", pair)]))
    assert list(np.frombuffer(results[pair], "f4")) == [1, 2**-30]


def test_only_strict_floats_are_no_contraction():
    strict = listing(TWO_SUM)
    arithmetic = re.findall(r"(%\w+) = OpF(?:Add|Sub) ", strict)
    assert len(arithmetic) == 6
    assert re.findall(r"OpDecorate (%\w+) NoContraction", strict) == arithmetic
    assert "NoContraction" not in listing(TWO_SUM, fast_math=True)


def test_discard_needs_no_extension():
    source = scenes.NAMED["discard in a function"].passes[0].fragment.code
    assert "OpExtension" not in listing(source, entry="fragment")
    assert "OpDemoteToHelperInvocation" in listing(source, entry="fragment", spirv_version="1.6")


def test_buffers_are_coherent_only_beside_a_barrier():
    assert "Coherent" not in listing(TWO_SUM)
    assert "Coherent" in listing(TWO_SUM.replace("let part", "storageBarrier(); let part"))


def test_names():
    assert 'OpName %pair "pair"' in listing(TWO_SUM)
    stripped = listing(TWO_SUM, strip_names=True, rename="other")
    assert "OpName" not in stripped and re.search(r'OpEntryPoint GLCompute %\w+ "other"', stripped)


def test_a_workgroup_too_large_to_count_is_refused():
    with pytest.raises(umber.Error, match="too many invocations"):
        umber.compile("@compute @workgroup_size(65536, 65536) fn main() {}", target="spirv")
