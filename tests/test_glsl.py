"""GLSL output: glslang accepts it, and it computes and draws on llvmpipe and in WebGL2."""

import re
from dataclasses import replace

import numpy as np
import pytest

import random_statements
import scenes
import umber
from judges import corpora, execution, khronos
from judges.host import JudgeError
from judges.jobs import Binding, Buffer, Dispatch, Shader, Texture
from judges.khronos_routes import Glsl, GlslOnVulkan, assert_no_refusals, emit_all, glsl_refusals
from judges.opengl import OpenGl
from judges.sweep import sweep
from judges.vulkan import Vulkan
from judges.webgl import WebGl
from scenes import declared_layouts, old_glsl

pytestmark = pytest.mark.judged

SHARDS = 4
VERSIONS = ["300es", "310es", "320es", "330", "400", "430", "450"]
INEXPRESSIBLE = re.compile(r"needs GLSL \d|^GLSL cannot express |cannot be combined with textures")
HALVED_BY_MESA = "read-only texture_storage from rgba8unorm"
OLD_SCENES = {scene.name: scene for scene in old_glsl.scenes()}


@pytest.fixture(scope="module")
def opengl():
    with OpenGl() as device:
        yield device


@pytest.fixture(scope="module")
def through_glslang():
    with Vulkan() as device:
        yield GlslOnVulkan(device)


@pytest.fixture(scope="module")
def webgl():
    with WebGl() as device:
        yield device


def glsl(source, version="450", **options):
    return umber.compile(source, target="glsl", glsl_version=version, **options).text


def expressible_outputs(sources, version):
    outputs, errors = emit_all(sources, target="glsl", glsl_version=version)
    assert not {name: text for name, text in errors.items() if not INEXPRESSIBLE.search(text)}
    return outputs


def assert_all_valid(sources, count, version, title):
    chosen = corpora.sample(sorted(sources), count, VERSIONS.index(version))
    outputs = expressible_outputs({name: sources[name] for name in chosen}, version)
    assert_no_refusals(len(outputs), glsl_refusals(outputs), "" if count else title)


def expresses(route, scene):
    try:
        for work in scene.passes:
            route.translate(work)
    except umber.Error as error:
        assert INEXPRESSIBLE.search(error.messages[0].text), error
        return False
    return True


# ---- glslang ----


def test_glslang_names_the_shader_that_it_refuses():
    good, bad = (umber.compile("@fragment fn main() {}", target="glsl") for _ in range(2))
    bad.code += b"int x = undeclared;"
    assert list(glsl_refusals({"good": good, "bad": bad})) == ["bad"]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("count", [40, pytest.param(None, marks=pytest.mark.conformance)])
def test_real_and_luma_are_valid(count, version):
    sources = corpora.modules("real") | corpora.modules("luma")
    assert_all_valid(sources, count, version, "GLSL: real and luma are valid, in each version")


def test_how_many_real_and_luma_entry_points_each_version_expresses():
    """The sweeps pass over the others, so a needless refusal would go unseen."""
    sources = corpora.modules("real") | corpora.modules("luma")
    counts = [len(expressible_outputs(sources, version)) for version in VERSIONS]
    assert counts == [133, 248, 255, 134, 136, 256, 268]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("count", [50, pytest.param(None, marks=pytest.mark.conformance)])
def test_tint_tests_are_valid(count, version):
    title = "GLSL: Tint's tests are valid, in each version"
    assert_all_valid(corpora.tint_tests(), count, version, title)


@pytest.mark.parametrize("version", ["300es", "320es", "330", "450"])
@pytest.mark.parametrize("count", [40, pytest.param(None, marks=pytest.mark.conformance)])
def test_glsl_from_spirv_is_valid(count, version):
    title = "GLSL: from the SPIR-V samples, valid in four versions"
    assert_all_valid(corpora.spirv_samples(), count, version, title)


RESERVED = """main float input output sample texture ivec2 dmat3x4 usampler2DArray image2D f16vec3
gl_Position GL_ES webgl_x a__b mix length texelFetch textureLod atomicAdd buffer bool_ uint half
flat varying0 zeros θ"""


def test_reserved_names():
    names = RESERVED.split()
    members = "".join(f"{name}: f32," for name in names)
    functions = "".join(f"fn {name}(v: S) -> f32 {{ return v.{name}; }}" for name in names)
    source = f"""struct S {{ {members} }} {functions}
    @group(0) @binding(0) var<uniform> u: S;
    @fragment fn entry(@location(0) layout_: f32) -> @location(0) f32 {{
        return layout_ + {" + ".join(f"{name}(u)" for name in names)};
    }}"""
    outputs = {v: umber.compile(source, target="glsl", glsl_version=v) for v in ("300es", "450")}
    assert not glsl_refusals(outputs)


@pytest.mark.parametrize(
    "source",
    [
        "@fragment fn main() -> @location(32) f32 { return 1; }",
        "@fragment fn main(@location(4095) x: f32) -> @location(0) f32 { return x; }",
        "@compute @workgroup_size(0x80000000u) fn main() {}",
    ],
)
def test_numbers_that_are_too_large_for_a_layout(source):
    with pytest.raises(umber.Error, match="GLSL cannot express"):
        glsl(source)


def test_a_constant_index_is_in_range_even_without_checks():
    source = """@fragment fn main(@location(0) v: vec4f) -> @location(0) f32 {
        let i = 99;
        return v[i];
    }"""
    khronos.glslang_check(glsl(source, no_bounds_checks=True), "fragment")


def test_a_struct_that_passes_through_a_call():
    """glslang never ends on this unless the call's result is precise."""
    source = """struct S { a: f32, b: f32 }
    fn next(a: f32) -> S { return S(a, a); }
    @fragment fn main(@location(0) x: f32) -> @location(0) f32 {
        var s = S(x, x);
        s = next(s.a);
        return s.b * x;
    }"""
    assert re.search(r"precise S \w+ = next\(", glsl(source))
    khronos.glslang_check(glsl(source), "fragment")


# ---- Versions ----

FMA = "@fragment fn main(@location(0) v: vec3f) -> @location(0) f32 { return fma(v.x, v.y, v.z); }"


@pytest.mark.parametrize("version", VERSIONS)
def test_fma_and_precise_are_native_where_the_version_has_them(version):
    text = glsl(FMA, version)
    is_native = version in ("320es", "400", "430", "450")
    assert ("fma(" in text) == (is_native or version == "310es")
    assert ("precise" in text) == is_native
    assert ("#ifdef GL_EXT_gpu_shader5" in text) == ("GL_OES_gpu" in text) == (version == "310es")
    assert "precise" not in glsl(FMA, version, fast_math=True)


@pytest.mark.parametrize("absent", [["EXT"], ["EXT", "OES"]])
def test_fma_in_310_es_without_an_extension(opengl, dawn, absent):
    class Without(Glsl):
        def code(self, output):
            return re.sub(f"GL_({'|'.join(absent)})_gpu_shader5", "ABSENT", output.text)

    for name in ("floats", "operands of fma"):
        OLD_SCENES[name].check(Without(opengl, "310es"), dawn)


@pytest.mark.parametrize(
    ("scene", "version", "message"),
    [
        ("fma", "300es", "a compute shader needs GLSL 310 es or 430, but 300 es was asked for"),
        ("derivatives", "400", "a storage buffer needs GLSL 310 es or 430, but 400 was asked for"),
        ("texture_2d<f32> in compute", "320es", "textureNumLevels needs GLSL 430, but 320 es"),
        ("primitive_index", "310es", "primitive_index needs GLSL 320 es or 330, but 310 es"),
        ("4 clip_distances", "320es", "clip_distances needs GLSL 330, but 320 es"),
    ],
)
def test_a_message_names_the_feature_and_the_version(opengl, scene, version, message):
    with pytest.raises(umber.Error, match=message):
        Glsl(opengl, version).translate(scenes.NAMED[scene].passes[0])


# ---- llvmpipe ----


@pytest.mark.parametrize("version", ["310es", "450"])
def test_execution_sample(opengl, version):
    cases = execution.cases(40, VERSIONS.index(version), without={"f16"})
    execution.assert_passes(Glsl(opengl, version), cases)


@pytest.mark.conformance
@pytest.mark.parametrize("version", ["310es", "450"])
@pytest.mark.parametrize("shard", range(SHARDS))
def test_execution_suite(opengl, version, shard):
    cases = execution.cases(without={"f16"})[shard::SHARDS]
    title = f"GLSL {version}: execution suite without f16, on llvmpipe"
    execution.assert_passes(Glsl(opengl, version), cases, title)


@pytest.mark.parametrize("count", [6, pytest.param(None, marks=pytest.mark.conformance)])
def test_execution_with_f16(through_glslang, count):
    cases = execution.cases(count, where=lambda case: "f16" in case.features)
    title = "" if count else "GLSL 450: execution suite with f16, by glslang on lavapipe"
    execution.assert_passes(through_glslang, cases, title)


def test_f16_literals_keep_their_bits(through_glslang):
    values = np.arange(1, 0x7C00, 331, dtype="u2").view("f2")
    stores = "".join(f"out[{i}] = {float(value)!r};" for i, value in enumerate(values))
    wgsl = f"""enable f16; @group(0) @binding(0) var<storage, read_write> out: array<f16>;
    @compute @workgroup_size(1) fn main() {{ {stores} }}"""
    out = Buffer(values.nbytes)
    results = through_glslang.run(Dispatch(Shader(wgsl), [Binding(0, 0, "write", out)]))
    assert results[out] == values.tobytes()


@pytest.mark.parametrize("name", ["subgroups of i32", "subgroup votes in a branch"])
def test_subgroups(through_glslang, dawn, name):
    scenes.NAMED[name].check(through_glslang, dawn)


@pytest.mark.parametrize(
    ("version", "count"),
    [("450", 8), *(pytest.param(v, None, marks=pytest.mark.conformance) for v in VERSIONS)],
)
def test_scenes(opengl, dawn, version, count):
    route = Glsl(opengl, version)
    chosen = corpora.sample(scenes.select(without={"subgroups"}), count)
    chosen = [scene for scene in chosen if version == "450" or expresses(route, scene)]
    chosen = [s for s in chosen if s.name != HALVED_BY_MESA or not version.endswith("es")]
    title = "" if count else "GLSL: the scenes that each version can express"
    sweep(chosen, lambda scene: scene.check(route, dawn)).assert_none(title)


def test_narrow_images_in_es(opengl, dawn):
    """Mesa loads from them at half precision, even in a `highp` shader that Umber did not write."""
    source = """#version 310 es
    layout(local_size_x = 1) in;
    layout(rgba8, binding = 0) readonly uniform highp image2D image;
    layout(std430, binding = 0) buffer Block { highp vec4 texel; };
    void main() { texel = imageLoad(image, ivec2(0)) * 2.0; }"""
    image, texel = Texture("rgba8unorm", (1, 1, 1), bytes([132] * 4)), Buffer(16)
    bindings = [Binding(0, 0, "read-only", image), Binding(0, 0, "write", texel)]
    loaded = np.frombuffer(opengl.run(Dispatch(Shader(source), bindings))[texel], "f4")[0]
    assert loaded / 2 == np.float16(132 / 255) != np.float32(132 / 255)
    replace(scenes.NAMED[HALVED_BY_MESA], tolerance=2**-10).check(Glsl(opengl, "310es"), dawn)


def test_layouts_and_control_flow(opengl):
    route = Glsl(opengl, "310es")
    sweep(declared_layouts.scenes(), lambda scene: scene.check(route)).assert_none()


def test_random_statements(opengl, dawn):
    route = Glsl(opengl, "430")
    sweep(map(random_statements.scene, range(4, 7)), lambda s: s.check(route, dawn)).assert_none()


def test_what_330_lacks(opengl, dawn):
    sweep(OLD_SCENES.values(), lambda scene: scene.check(Glsl(opengl, "330"), dawn)).assert_none()


def test_strict_floats_keep_the_low_word(opengl):
    wgsl = """@group(0) @binding(0) var<storage, read_write> pair: vec2f;
    @compute @workgroup_size(1) fn main() {
        let sum = pair.x + pair.y;
        pair = vec2(sum, pair.y - (sum - pair.x));
    }"""
    pair = Buffer(np.float32([1, 2**-30]))
    work = Dispatch(Shader(wgsl), [Binding(0, 0, "write", pair)])
    assert list(np.frombuffer(Glsl(opengl, "450").run(work)[pair], "f4")) == [1, 2**-30]


# ---- WebGL2 ----


@pytest.mark.parametrize("name", OLD_SCENES)
def test_webgl_draws(webgl, dawn, name):
    OLD_SCENES[name].check(Glsl(webgl, "300es"), dawn)


@pytest.mark.parametrize("options", [{}, {"strip_names": True}])
def test_webgl_draws_textured_squares(webgl, options):
    scene = scenes.NAMED["textured and depth-tested squares"]
    color = scene.passes[0].targets[0].texture
    replace(scene, expected={color: scene.expected[color]}).check(Glsl(webgl, "300es", **options))


@pytest.mark.parametrize("count", [30, pytest.param(None, marks=pytest.mark.conformance)])
def test_webgl_compiles_the_real_shaders(webgl, count):
    outputs = expressible_outputs(corpora.modules("real"), "300es")

    def check(name):
        webgl.compile(**{outputs[name].reflection["stage"]: outputs[name].text})

    title = "" if count else "GLSL 300 es: real compiles in WebGL2"
    sweep(corpora.sample(list(outputs), count), check).assert_none(title)
    with pytest.raises(JudgeError, match="fma"):
        webgl.compile(fragment=glsl(FMA, "320es").replace("320", "300").replace("precise", ""))
