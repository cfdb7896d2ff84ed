"""Written WGSL is accepted by Tint and naga, keeps the interface, and computes the same."""

import re
import struct

import numpy as np
import pytest

import long_programs
import random_statements
import scenes
import umber
from judges import corpora, execution, khronos
from judges.host import JudgeError
from judges.jobs import Binding, Buffer, Dispatch, Shader
from judges.sweep import sweep
from scenes.scene import program, words
from text_routes import Wgsl, assert_tint_accepts, sample_or_all

MAIN = "@compute @workgroup_size(1) fn main()"
OUT = "@group(0) @binding(0) var<storage, read_write> out: array<f32>;"


def written(source, **options):
    return umber.compile(source, target="wgsl", **options).text


def real_modules():
    return corpora.modules("real") | corpora.modules("luma")


# ---- Acceptance ----------------------------------------------------------------------------------


@pytest.mark.parametrize(("share_calls", "minify"), [("auto", False), ("always", True)])
def test_tint_accepts_real_shaders(dawn, share_calls, minify):
    modules = real_modules()

    def check(name):
        assert_tint_accepts(dawn, written(modules[name], share_calls=share_calls, minify=minify))

    sweep(modules, check).assert_none()


def test_tint_accepts_single_entry_points(dawn):
    def check(point):
        assert_tint_accepts(
            dawn, written(point.source, entry=point.entry, override=point.overrides)
        )

    sweep(corpora.sample(corpora.entry_points("real"), 100), check).assert_none()


@sample_or_all(300)
def test_tint_accepts_its_tests(dawn, count):
    modules = corpora.tint_tests()

    def check(name):
        if not any(message["type"] == "error" for message in dawn.messages(modules[name])):
            assert_tint_accepts(dawn, written(modules[name]))

    title = "" if count else "WGSL: Tint accepts its tests, rewritten"
    sweep(corpora.sample(sorted(modules), count), check).assert_none(title)


@pytest.mark.conformance
def test_naga_accepts_what_it_accepted_before(naga):
    modules = real_modules() | corpora.tint_tests()

    def check(name):
        try:
            naga.translate(modules[name], "check")
        except JudgeError:
            return
        naga.translate(written(modules[name]), "check")

    sweep(modules, check).assert_none("WGSL: naga accepts it wherever it accepts the source")


def test_tint_accepts_it_from_spirv(dawn):
    modules, refused = corpora.spirv_samples(), []

    def check(name):
        try:
            assert_tint_accepts(dawn, written(modules[name]))
        except umber.Error as error:
            assert re.match("WGSL has no|WGSL cannot .* uniform control", error.messages[0].text)
            refused.append(name)

    sweep(modules, check).assert_none()
    assert len(refused) <= 39


# ---- Meaning -------------------------------------------------------------------------------------


@sample_or_all(24)
def test_execution(dawn, count):
    title = "" if count else "WGSL: execution suite, rewritten, on Dawn"
    execution.assert_passes(Wgsl(dawn), execution.cases(count, seed=4), title)


@sample_or_all(6)
def test_scenes(dawn, count):
    """Dawn lacks the texture formats of tier 1 on lavapipe."""
    chosen = corpora.sample([scene for scene in scenes.ALL if "tier 1" not in scene.name], count)
    sweep(chosen, lambda scene: scene.check(Wgsl(dawn, minify=True), dawn)).assert_none()


@pytest.mark.parametrize("count", [12, pytest.param(200, marks=pytest.mark.conformance)])
def test_random_statements(dawn, interpreted_dxil, count):
    """Mesa can take minutes to compile one of these, so they run as DXIL."""

    def check(scene):
        scene.check(Wgsl(interpreted_dxil, minify=len(scene.wgsl) % 2 == 1))
        assert_tint_accepts(dawn, written(scene.wgsl))

    sweep(map(random_statements.scene, range(count)), check).assert_none()


@pytest.mark.parametrize(
    "scene", [long_programs.long_chain(300), long_programs.long_expressions(1000)], ids=str
)
def test_long_programs_stay_within_the_limits_on_nesting(dawn, interpreted_dxil, scene):
    assert_tint_accepts(dawn, written(scene.wgsl))
    scene.check(Wgsl(interpreted_dxil))


@pytest.mark.parametrize(
    "template",
    [
        "var<private> a: array<u32, COUNT>; fn f() { a[1] = 1; }",
        "struct S { a: array<array<u32, COUNT>, 2> } fn f() { var s: S; s.a[1][1] = 1; }",
        "@group(0) @binding(0) var<storage> s: array<u32, COUNT>; fn f() { let copy = s; }",
        "fn f(a: array<u32, COUNT>) {}",
        "fn f(a: ptr<function, array<u32, COUNT>>) {}",
        "fn f() -> array<u32, COUNT> { return array<u32, COUNT>(); }",
        "@compute @workgroup_size(65536, COUNT) fn f() {}",
        "override x = 1; @compute @workgroup_size(x, 65536, COUNT) fn f() {}",
    ],
)
def test_what_is_over_tints_limits_is_refused(dawn, template):
    at_limit, over_limit = (template.replace("COUNT", count) for count in ("65535", "65536"))
    assert_tint_accepts(dawn, written(at_limit))
    assert any(message["type"] == "error" for message in dawn.messages(over_limit))
    with pytest.raises(umber.Error, match="Chrome allows"):
        written(over_limit)


def test_arrays_in_storage_buffers_may_be_long(dawn):
    wgsl = """
    alias Long = array<u32, 100000>;
    @group(0) @binding(0) var<storage, read_write> s: array<Long, 2>;
    fn first(p: ptr<storage, Long, read_write>) -> u32 { return p[0]; }
    fn f() { s[0] = s[1]; s[1][1] = first(&s[0]); }"""
    assert_tint_accepts(dawn, written(wgsl))


@pytest.mark.parametrize("share_calls", ["never", "always"])
def test_run_time_values_never_become_constants(dawn, share_calls):
    wgsl = f"""
    fn divide(a: i32, b: i32) -> i32 {{ return a / b; }}
    fn shift(a: i32, b: u32) -> i32 {{ return a << b; }}
    fn both(a: i32, b: i32) -> i32 {{
        return divide(a, b) + shift(a, u32(b) + 33u) + divide(a, b);
    }}
    {MAIN} {{
        let zero = 0;
        let largest = 0x7fffffff;
        put(input[0] / zero);
        put(largest + 1);
        put(both(input[0], 0));
        put(both(largest, 0));
        put(clamp(input[0], largest, zero));
    }}"""
    scene = program("constants", wgsl, [7, -(2**31), 28, -4, 0], [7])
    scene.check(Wgsl(dawn, share_calls=share_calls))


def test_results_that_wgsl_has_no_name_for_can_be_stored(dawn):
    wgsl = f"""var<workgroup> cell: atomic<i32>;
    {MAIN} {{
        var parts = array(frexp(1.0f), frexp(f32(input[0])));
        var split = modf(2.5f);
        split = modf(f32(input[0]) / 8);
        var outcome = atomicCompareExchangeWeak(&cell, 1, 2);
        put(parts[0].exp); put(parts[1].exp); put(i32(split.whole)); put(i32(outcome.exchanged));
    }}"""
    program("results", wgsl, [1, 5, 2, 0], [20]).check(Wgsl(dawn, minify=True))


def test_such_results_can_come_from_overrides(dawn):
    wgsl = f"""override x = 2.5f;
    var<private> split = modf(x);
    var<private> parts = array(frexp(x), frexp(x * 4));
    {MAIN} {{ put(i32(split.whole)); put(i32(split.fract * 8)); put(parts[1].exp); }}"""
    program("results", wgsl, [2, 4, 4], [0]).check(Wgsl(dawn))


def test_a_swizzle_of_every_component_makes_a_variable_uniform(dawn):
    wgsl = """@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) lane: u32) {
        var v = vec3(i32(lane));
        v.yzx = vec3(1, 2, 3);
        if v.x == 3 { workgroupBarrier(); }
        v.zxy.yzx += vec3(input[0], 20, 30);
        put(v.x); put(v.y); put(v.z);
    }"""
    program("whole swizzles", wgsl, [13, 21, 32], [10]).check(Wgsl(dawn))


def test_comparisons_are_not_taken_for_templates(dawn):
    wgsl = f"""{MAIN} {{
        let a = input[0];
        put(i32(a < (a >> 1)));
        put(dot(vec2i(vec2((a < 9), a > 2)), vec2(1, 2)));
        put(dot(vec2i(vec2((a > 0 && a < 3), a >= 2)), vec2(1, 2)));
        let p = &output[3];
        *p = a - -a;
        *p = *p / *(&input[0]) - - -a;
    }}"""
    program("templates", wgsl, [0, 3, 2, -2], [4]).check(Wgsl(dawn, minify=True))


# ---- Floats --------------------------------------------------------------------------------------


def test_floats_are_the_shortest_that_read_back():
    random = np.random.default_rng(1).integers(1, 0x7F800000, 3000)
    powers = np.arange(1, 255) << 23
    edges = [1, 2, 0x7FFFFF, 0x7F7FFFFF, *powers, *(powers - 1), *(powers + 1)]
    values = np.array([*random, *edges], "u4").view("f4")
    stores = "".join(f"out[{i}] = {float(value).hex()}f;" for i, value in enumerate(values))
    literals = re.findall(r"\] = (.*);", written(f"{OUT} {MAIN} {{ {stores} }}"))
    assert np.array_equal(np.array(literals, "f8").astype("f4"), values)

    def digits(text):
        return len(re.sub(r"e.*|\.", "", text).strip("0"))

    fractions = [(v, text) for v, text in zip(values, literals, strict=True) if not 1e6 < v < 1e10]
    longer = [text for v, text in fractions if digits(text) > digits(np.format_float_scientific(v))]
    assert len(longer) < len(values) / 200  # those that lie next to halfway between two floats


def test_every_f16_reads_back():
    values = np.arange(1, 0x7C00, dtype="u2").view("f2")
    stores = "".join(f"out = {float(value).hex()}h;" for value in values)
    text = written(f"enable f16; var<private> out: f16; {MAIN} {{ {stores} }}")
    assert np.array_equal(np.array(re.findall(r"out = (.*)h;", text), "f8").astype("f2"), values)


# ---- The interface -------------------------------------------------------------------------------


def interface(source, point):
    output = umber.compile(source, entry=point.entry, override=point.overrides, target="hlsl")
    facts = output.reflection
    places = [(row["group"], row["binding"], row["kind"]) for row in facts["bindings"]]
    sizes = [row.get("minimum_size") for row in facts["bindings"]]
    stage = [{**row, "name": ""} for row in facts["inputs"] + facts["outputs"]]
    return places, sizes, stage, facts["overrides"], facts.get("workgroup_size")


@pytest.mark.parametrize("minify", [False, True])
def test_real_shaders_keep_their_interface(minify):
    def check(point):
        assert interface(written(point.source, minify=minify), point) == interface(
            point.source, point
        )

    sweep(corpora.sample(corpora.entry_points("real"), 80), check).assert_none()


@pytest.mark.parametrize("entry", [None, "main"])
def test_bindings_that_are_only_mentioned_stay_in_the_layout(entry):
    source = f"""
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var<storage> counts: array<u32>;
    @group(0) @binding(2) var<uniform> flag: u32;
    @group(0) @binding(3) var<uniform> dead: u32;
    @group(0) @binding(4) var<uniform> unused: u32;
    {MAIN} {{ _ = image; _ = &counts; let b = false && flag == 1; return; _ = dead; }}"""
    bindings = umber.compile(written(source, entry=entry, minify=True)).reflection["bindings"]
    assert [row["binding"] for row in bindings] == [0, 1, 2, 3]


@pytest.mark.parametrize("minify", [False, True])
def test_overrides_stay_open(dawn, minify):
    wgsl = """
    override width: u32;
    @id(7) override scale = i32(width) * 2 + 1;
    override is_wide = width != 0 && 64 / width < 32;
    var<workgroup> cells: array<i32, (width >> 1) + 1>;
    var<private> start = vec2(scale, -scale).yx;
    @compute @workgroup_size(width / 4, 1) fn main() {
        cells[2] = scale;
        put(cells[2]); put(start.x); put(i32(is_wide));
    }"""
    route = Wgsl(dawn, minify=minify)
    program("overrides", wgsl, [9, -9, 1], overrides={"width": 4}).check(route)
    program("overrides", wgsl, [3, -3, 1], overrides={"width": 4, "7": 3}).check(route)


def test_it_reads_like_the_source():
    source = """struct Ray {
    @align(32) origin: vec3f,
    length: f32,
}

@group(0) @binding(0) var<storage, read_write> rays: array<Ray>;

fn größe(p: ptr<function, f32>, limit: i32) -> f32 {
    for (var i = 0; i < limit; i++) {
        *p *= 0.1;
    }
    for (var i = 9u; i > 0u; i -= 2u) {
        if *p > 1.0 && (limit < 3 || i == 2u) {
            continue;
        } else if i == 5u {
            break;
        }
        rays[i + 1u].length += 1.0;
    }
    while *p < 0.0 {
        *p = (*p + 1.0) * 2.0;
    }
    return *p;
}

@compute @workgroup_size(8, 1, 1)
fn step(@builtin(local_invocation_index) index: u32) {
    var min = rays[index].length;
    let origin = rays[index].origin * 2.0;
    rays[index].length = größe(&min, i32(origin.x));
}
"""
    assert written(source) == source


def test_minify_keeps_only_the_names_that_the_host_uses():
    source = f"""override gain = 2.0; {OUT}
    fn amplify(level: f32) -> f32 {{ let louder = level * gain; return louder; }}
    {MAIN} {{ out[0] = amplify(out[1]); }}"""
    assert written(source, minify=True) == (
        "override gain:f32=2.0;@group(0)@binding(0)var<storage,read_write>a:array<f32>;"
        "fn b(c:f32)->f32{return c*gain;}@compute@workgroup_size(1,1,1)fn main(){a[0]=b(a[1]);}"
    )


# ---- From SPIR-V ---------------------------------------------------------------------------------


def run_glsl(dawn, body, declarations="", given=bytes(16), groups=(1, 1, 1)):
    """Runs it by way of SPIR-V and WGSL, and gives the words of `result`."""
    glsl = f"""#version 450
    #extension GL_EXT_scalar_block_layout : enable
    layout(binding = 0) buffer Result {{ int result[]; }};
    {declarations}
    void main() {{ {body} }}"""
    result = Buffer(16)
    bindings = [Binding(0, 0, "write", result)]
    if "binding = 1" in declarations:
        kind = "uniform" if "uniform" in declarations else "read"
        bindings.append(Binding(0, 1, kind, Buffer(given)))
    text = written(khronos.glslang_spirv(glsl, "compute"))
    return list(struct.unpack("4i", dawn.run(Dispatch(Shader(text), bindings, groups))[result]))


@pytest.mark.parametrize(
    ("block", "members", "expected"),
    [
        ("std140, binding = 1) uniform", "int a[2]; ivec3 b; int c;", [0, 4, 9, 11]),
        ("scalar, binding = 1) readonly buffer", "int a[2]; ivec3 b; int c;", [0, 1, 3, 5]),
        (
            "std430, binding = 1) readonly buffer",
            "layout(offset = 8) int a[2]; layout(offset = 32) ivec3 b; layout(offset = 56) int c;",
            [2, 3, 9, 14],
        ),
    ],
)
def test_layouts_from_spirv(dawn, block, members, expected):
    body = "result[0] = a[0]; result[1] = a[result[1] + 1]; result[2] = b.y; result[3] = c;"
    declarations = f"layout({block} Given {{ {members} }};"
    assert run_glsl(dawn, body, declarations, words(range(16))) == expected


def test_infinity_and_constant_faults_from_spirv(dawn):
    body = """float huge = 1.0 / 0.0;
        result[0] = int(isinf(huge)); result[1] = int(isnan(huge));
        if (result[3] == 1) result[2] = result[2] / 0 + (result[2] << 40);"""
    assert run_glsl(dawn, body) == [1, 0, 0, 0]


def test_a_barrier_from_spirv_may_depend_on_the_workgroup(dawn):
    declarations = "void meet() { if (gl_WorkGroupID.x + 1 < gl_NumWorkGroups.x) barrier(); }"
    body = "meet(); result[gl_WorkGroupID.x] = int(gl_NumWorkGroups.x);"
    assert run_glsl(dawn, body, declarations, groups=(3, 1, 1)) == [3, 3, 3, 0]


def test_push_constants_with_arrays_become_words(dawn, interpreted_dxil):
    glsl = """#version 450
    layout(binding = 0) buffer Result { int result[]; };
    layout(push_constant) uniform Given { int first; int rest[3]; };
    void main() { result[0] = rest[2]; result[1] = rest[first]; }"""
    text, result = written(khronos.glslang_spirv(glsl, "compute")), Buffer(8)
    assert_tint_accepts(dawn, text)
    bindings = [Binding(0, 0, "write", result)]
    work = Dispatch(Shader(text), bindings, immediates=words([1, 10, 20, 30]).tobytes())
    assert struct.unpack("2i", interpreted_dxil.run(work)[result]) == (30, 20)


@pytest.mark.parametrize(
    ("declaration", "use", "feature"),
    [
        ("uniform texture2D images[2];", "textureSize(images[1], 0).x", "arrays of descriptors"),
        ("uniform textureBuffer texels;", "textureSize(texels)", "texel buffers"),
        ("buffer Wide { double wide; };", "int(wide)", "type f64"),
    ],
)
def test_what_wgsl_lacks_is_named(declaration, use, feature):
    glsl = f"""#version 450
    #extension GL_EXT_samplerless_texture_functions : enable
    layout(binding = 0) buffer Result {{ int result; }};
    layout(binding = 1) {declaration}
    void main() {{ result = {use}; }}"""
    with pytest.raises(umber.Error, match=f"WGSL has no {feature}"):
        written(khronos.glslang_spirv(glsl, "compute"))


def test_numbers_beyond_i32_stay_valid():
    text = written("""
        struct Wide { @size(0x80000004u) a: u32, b: u32 }
        struct Aligned { @align(0x80000000u) a: u32 }
        @group(0xFFFFFFFFu) @binding(0x80000000u) var<storage> wide: Wide;
        @group(0) @binding(0) var<storage> aligned: Aligned;
        @group(0) @binding(1) var<storage> bytes: buffer<0x80000000u>;
        @fragment fn main(@location(0xFFFFFFFFu) x: f32) -> @location(0) u32 {
            return wide.b + aligned.a + *bufferView<u32>(&bytes, u32(x));
        }
        @compute @workgroup_size(1, 0xFFFFFFFFu) fn huge() {}""")
    assert umber.check(text).report == ""
    assert "@group(4294967295u) @binding(2147483648u)" in text
