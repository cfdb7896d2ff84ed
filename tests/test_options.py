"""Each option that shapes a stage or its code, shown by a run wherever a run can show it."""

import re
import struct

import numpy as np
import pytest

import umber
from judges import khronos
from judges.jobs import (
    Attribute,
    Binding,
    Buffer,
    Depth,
    Dispatch,
    Draw,
    Shader,
    Target,
    Texture,
    Vertices,
)
from judges.routes import Dxil
from judges.signatures import elements

# ---- Draws ----

SHOW = """
struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: vec4f }
@fragment fn fragment(point: Point) -> @location(0) vec4f { return point.value; }
"""


@pytest.fixture
def draw_point(microsoft, vkd3d):
    """Draws one point into 2 by 2 pixels, and gives the colours and the depths."""

    def draw(vertex, options, constants=(), **settings):
        module = umber.Module(vertex + SHOW)
        stages = [module.emit(entry=entry, **options).code for entry in ("vertex", "fragment")]
        for code in stages:
            microsoft.validate(code)
        color, depth = Texture("rgba32float", (2, 2, 1)), Texture("depth32float", (2, 2, 1))
        bindings = [
            Binding(*place, "constants", Buffer(np.array(data, "u4"))) for place, data in constants
        ]
        settings = {"count": 1, "topology": "point-list", "depth": Depth(depth)} | settings
        results = vkd3d.run(Draw(*map(Shader, stages), [Target(color)], bindings, **settings))
        return np.frombuffer(results[color], "f4").reshape(2, 2, 4), np.frombuffer(
            results[depth], "f4"
        ).reshape(2, 2)

    return draw


INDICES = """
@vertex fn vertex(@builtin(instance_index) i: u32, @builtin(vertex_index) v: u32) -> Point {
    return Point(vec4f(-0.5, 0.5, 0.25, 1), vec4f(f32(v), f32(i), 0, 1));
}"""


@pytest.mark.parametrize(
    ("options", "constants", "expected"),
    [
        ({}, [((8, 0), [30, 7])], [30, 7]),
        ({"runtime": "dawn", "immediate_size": 12}, [((8, 0), [0, 0, 0, 30, 7])], [30, 7]),
        ({"runtime": "wgpu", "layout": "1:1=uniform"}, [((0, 1), [30, 7, 0])], [30, 7]),
        ({"runtime": "sdl"}, [((1, 0), [30, 7])], [30, 7]),
        ({"runtime": "mesa"}, [((31, 0), [30, 7])], [30, 7]),
        ({"root_constant": "first-vertex=2,3+4"}, [((3, 2), [0, 30]), ((8, 0), [7])], [30, 7]),
        ({"draw_bases": "zero"}, [], [0, 0]),
    ],
    ids=["plain", "dawn", "wgpu", "sdl", "mesa", "by hand", "zero"],
)
def test_a_base_vertex_and_a_base_instance(draw_point, options, constants, expected):
    indices = Buffer(struct.pack("I", 2))
    color, _ = draw_point(
        INDICES, options, constants, first_vertex=30, first_instance=7, indices=indices
    )
    assert color[0, 0, :2].tolist() == [expected[0] + 2, expected[1]]


def test_native_draw_bases_need_no_constants(microsoft):
    output = umber.compile(INDICES + SHOW, entry="vertex", draw_bases="native")
    microsoft.validate(output.code)
    listing = microsoft.disassemble(output.code)
    assert "startVertexLocation" in listing and "startInstanceLocation" in listing
    assert (output.reflection["shader_model"], output.reflection["root_constants"]) == ("6.8", [])


@pytest.mark.parametrize(
    ("options", "mask", "row", "depth"),
    [
        ({}, None, 0, 0.625),
        ({"flip_y": "always"}, None, 1, 0.625),
        ({"flip_z": "always"}, None, 0, 0.375),
        ({"gl_depth_range": True}, None, 0, 0.25),
        ({"flip_y": "constant", "flip_z": "constant"}, 0xFFFEFFFE, 0, 0.625),
        ({"flip_y": "constant", "flip_z": "constant"}, 0x00000001, 1, 0.625),
        ({"flip_y": "constant", "flip_z": "constant"}, 0x00010000, 0, 0.375),
    ],
)
def test_clip_space(draw_point, options, mask, row, depth):
    vertex = "@vertex fn vertex() -> Point { return Point(vec4f(-1, 1, 1.25, 2), vec4f(1)); }"
    constants = [((31, 0), [0, 0, 0, mask])] if mask else []
    _, depths = draw_point(vertex, options | {"runtime": "mesa"}, constants)
    assert depths[row, 0] == depth and depths[1 - row, 0] == 1


ATTRIBUTE = """@vertex fn vertex(@location(3) value: vec4f) -> Point {
    return Point(vec4f(-0.5, 0.5, 0, 1), value);
}"""


@pytest.mark.parametrize(
    ("options", "semantic", "expected"),
    [
        ({}, "TEXCOORD", [511 / 1023, 512 / 1023, 1, 2 / 3]),
        ({"snorm10_10_10_2": "1,3"}, "TEXCOORD", [1, -1, -1 / 511, -1]),
        ({"snorm10_10_10_2": "1", "runtime": "wgpu"}, "LOC", [511 / 1023, 512 / 1023, 1, 2 / 3]),
        ({"semantic": "ATTRIBUTE"}, "ATTRIBUTE", [511 / 1023, 512 / 1023, 1, 2 / 3]),
    ],
)
def test_a_vertex_attribute(draw_point, options, semantic, expected):
    packed = Buffer(struct.pack("I", 511 | 512 << 10 | 1023 << 20 | 2 << 30))
    vertices = [Vertices(packed, 4, [Attribute(3, "rgb10a2unorm")])]
    color, _ = draw_point(ATTRIBUTE, options, vertices=vertices, semantic=semantic)
    assert np.allclose(color[0, 0], expected, atol=1e-6)
    output = umber.compile(ATTRIBUTE + SHOW, entry="vertex", **options)
    assert [(e.name, e.semantic_index) for e in elements(output.code, b"ISG1")] == [(semantic, 3)]
    assert output.reflection["inputs"][0]["semantic"] == semantic


def test_forced_sample_rate_shading(microsoft, vkd3d):
    source = """@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 8 - 2, f32(i >> 1) * 8 - 2, 0, 1);
    }
    @fragment fn fragment() -> @location(0) vec4f { return vec4f(f32(atomicAdd(&count, 1))); }"""
    for forced, expected in {False: range(4, 9), True: [16]}.items():  # clipping may split a pixel
        count, target = Buffer(4), Target(Texture("rgba8unorm", (2, 2, 1), samples=4))
        stages = Shader(source, "vertex"), Shader(source, "fragment")
        route = Dxil(microsoft, vkd3d, force_sample_rate_shading=forced)
        results = route.run(Draw(*stages, [target], [Binding(0, 0, "write", count)]))
        assert struct.unpack("I", results[count])[0] in expected


def test_the_view_and_the_draw_as_root_constants(microsoft, vkd3d):
    glsl = """#version 460
    #extension GL_EXT_multiview : require
    layout(binding = 0) buffer Out { ivec4 seen; };
    void main() {
        seen = ivec4(gl_ViewIndex, gl_DrawID, gl_BaseVertex, gl_BaseInstance);
        gl_Position = vec4(0, 0, 0, 1);
        gl_PointSize = 1;
    }"""
    module = umber.Module(khronos.glslang_spirv(glsl, "vertex"))
    assert module.emit().reflection["needs"] == ["multiview"]
    layered = module.emit(view_index_to_layer=True).code
    microsoft.validate(layered)
    assert "SV_RENDERTARGETARRAYINDEX" in [e.name for e in elements(layered, b"OSG1")]

    vertex = module.emit(runtime="mesa", view_index_from_constant=True).code
    microsoft.validate(vertex)
    fragment = umber.compile("@fragment fn main() -> @location(0) vec4f { return vec4f(); }").code
    seen, runtime_data = Buffer(16), Buffer(struct.pack("8I", 11, 12, 0, 0, 13, 0, 0, 14))
    bindings = [Binding(0, 0, "write", seen), Binding(31, 0, "constants", runtime_data)]
    target = Target(Texture("rgba8unorm", (1, 1, 1)))
    results = vkd3d.run(Draw(Shader(vertex), Shader(fragment), [target], bindings))
    assert struct.unpack("4I", results[seen]) == (14, 13, 11, 12)


# ---- Dispatches ----

OUT = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;"


def words_after(route, source, first, groups=(1, 1, 1), bindings=(), overrides=None):
    out = Buffer(np.array(first, "u4"))
    work = Dispatch(
        Shader(source, "main", overrides or {}), [Binding(0, 0, "write", out), *bindings], groups
    )
    return np.frombuffer(route.run(work)[out], "u4").tolist()


def test_a_first_workgroup(microsoft, vkd3d):
    source = (
        OUT
        + """@compute @workgroup_size(2, 3, 1)
    fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u,
            @builtin(local_invocation_index) i: u32) {
        if i != 5 { return; }
        for (var axis = 0; axis < 3; axis++) { out[axis] = 100 * group[axis] + id[axis]; }
    }"""
    )
    code = umber.compile(source, runtime="mesa", first_workgroup=True).code
    microsoft.validate(code)
    first = Binding(31, 0, "constants", Buffer(struct.pack("7I", 0, 0, 0, 0, 4, 5, 6)))
    out = Buffer(12)
    results = vkd3d.run(Dispatch(Shader(code), [Binding(0, 0, "write", out), first]))
    assert struct.unpack("3I", results[out]) == (409, 517, 606)


def test_linear_indices(dxil):
    source = (
        OUT
        + """@compute @workgroup_size(2, 3, 2)
    fn main(@builtin(global_invocation_index) i: u32, @builtin(workgroup_index) group: u32) {
        out[i] = group;
    }"""
    )
    z, y, x = np.indices((4, 6, 6))
    expected = (x // 2 + 3 * (y // 3 + 2 * (z // 2))).ravel().tolist()
    assert words_after(dxil, source, [99] * 144, (3, 2, 2)) == expected


@pytest.mark.parametrize("size", ["40", "5, 4, 2"])
def test_each_subgroup_has_its_own_id(dxil, size):
    source = f"""enable subgroups; {OUT} @compute @workgroup_size({size})
    fn main(@builtin(subgroup_id) id: u32, @builtin(num_subgroups) count: u32,
            @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32) {{
        out[0] = size;
        out[1] = count;
        let is_shared = subgroupAll(id == subgroupBroadcastFirst(id));
        if lane == 0 && is_shared {{ out[2 + id] += 1; }}
    }}"""
    width, count, *seen = words_after(dxil, source, [0] * 42)
    assert count == -(-40 // width)
    assert seen == [1] * count + [0] * (40 - count)


@pytest.mark.parametrize("model", ["6.0", "6.4", "6.6", "6.8"])
def test_packed_operations_by_shader_model(microsoft, interpreted_dxil, model):
    source = (
        OUT
        + """@compute @workgroup_size(1) fn main() {
        out[0] = dot4U8Packed(out[0], out[1]);
        out[1] = pack4xI8(-unpack4xI8(out[1]));
    }"""
    )
    polyfills = "polyfill-dot-4x8-packed,polyfill-pack-unpack-4x8"
    for workaround in (None, polyfills):
        options = {"shader_model": model, "workaround": workaround}
        listing = microsoft.disassemble(umber.compile(source, **options).code)
        assert ("dot4AddPacked" in listing) == (model >= "6.4" and not workaround)
        assert ("unpack4x8" in listing) == (model >= "6.6" and not workaround)
        assert ("createHandleFromBinding" in listing) == (model >= "6.6")
        route = Dxil(microsoft, interpreted_dxil.device, **options)
        assert words_after(route, source, [0x01020304, 0x05FF0708]) == [
            5 + 510 + 21 + 32,
            0xFB01F9F8,
        ]


def test_a_shader_model_that_is_too_low():
    source = (
        "enable f16; @fragment fn main(@location(0) x: f16) -> @location(0) f16 { return x * x; }"
    )
    assert umber.compile(source).reflection["shader_model"] == "6.2"
    with pytest.raises(umber.Error, match=r"(?s)(?=.*(f16|16-bit))(?=.*6\.2)"):
        umber.compile(source, shader_model="6.1")


GUARDED = (
    OUT
    + """
var<workgroup> cells: array<u32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
    cells[i] += out[0] / out[1];
    workgroupBarrier();
    while out[2] != 0 { out[2] = cells[out[3]]; }
}"""
)


@pytest.mark.parametrize(
    ("option", "guard", "change"),
    [
        ("no_bounds_checks", r"= min ", -1),
        ("no_range_analysis", r"= min ", 1),
        ("no_division_guards", r"= (select|max) ", -1),
        ("no_workgroup_zeroing", r"workgroupBarrier", -1),
        ("no_loop_bounds", r"BREAK_IF", -1),
    ],
)
def test_each_guard_has_its_switch(option, guard, change):
    def guards(**options):
        return len(re.findall(guard, umber.compile(GUARDED, list_ir=True, **options).listing))

    assert np.sign(guards(**{option: True}) - guards()) == change


def test_spirv_is_guarded_on_request(microsoft, vkd3d):
    glsl = """#version 450
    layout(binding = 0) buffer Out { uint cells[]; };
    void main() { cells[0] /= cells[1]; }"""
    module = khronos.glslang_spirv(glsl, "compute")
    assert words_after(Dxil(microsoft, vkd3d, guard_spirv=True), module, [7, 0]) == [7, 0]
    assert len(umber.compile(module).code) < len(umber.compile(module, guard_spirv=True).code)


@pytest.mark.parametrize(
    ("workaround", "statement", "plain", "instead"),
    [
        (
            "polyfill-reflect-vec2-f32",
            "out[0] = u32(-reflect(pair, pair.yx).x)",
            "reflect(",
            "dot(",
        ),
        (
            "scalarize-max-min-clamp",
            "out[0] = u32(length(max(pair, pair.yx)))",
            "length(max(",
            "float2(max(",
        ),
        (
            "collapse-subgroup-min-max",
            "out[0] = subgroupMin(subgroupMax(out[1]))",
            "WaveActiveMin",
            "WaveActiveMax",
        ),
        (
            "decompose-workgroup-access",
            "cell = Cell(pair, 1); workgroupBarrier(); out[0] = u32(cell.pair.y) + cell.count",
            "groupshared Cell",
            "groupshared uint",
        ),
    ],
)
def test_a_workaround_changes_the_code_and_not_the_result(
    microsoft, vkd3d, workaround, statement, plain, instead
):
    source = f"""enable subgroups; {OUT}
    struct Cell {{ pair: vec2f, count: u32 }}
    var<workgroup> cell: Cell;
    @compute @workgroup_size(1) fn main() {{
        let pair = vec2f(f32(out[0]), f32(out[1]));
        {statement};
    }}"""
    results = []
    for chosen in (None, workaround):
        hlsl = umber.compile(source, target="hlsl", workaround=chosen).text
        assert (plain in hlsl) == (not chosen) and (instead in hlsl or not chosen)
        results.append(words_after(vkd3d, microsoft.dxc(hlsl, "main", "cs_6_0").code, [3, 4]))
        results.append(words_after(Dxil(microsoft, vkd3d, workaround=chosen), source, [3, 4]))
    assert results == [results[0]] * 4 and results[0] != [3, 4]


def test_an_f16_broadcast_is_widened(microsoft):
    source = f"""enable f16, subgroups; {OUT}
    @compute @workgroup_size(1) fn main() {{ out[0] = u32(subgroupBroadcast(f16(out[0]), 0)); }}"""
    for chosen, call in {
        None: "waveReadLaneAt.f16",
        "polyfill-subgroup-broadcast-f16": "waveReadLaneAt.f32",
    }.items():
        code = umber.compile(source, workaround=chosen).code
        microsoft.validate(code)
        assert set(re.findall(r"waveReadLaneAt\.\w+", microsoft.disassemble(code))) == {call}


def test_no_unroll_reaches_the_driver(microsoft):
    for wanted in (False, True):
        listing = microsoft.disassemble(umber.compile(GUARDED, no_unroll=wanted).code)
        assert ("llvm.loop.unroll.disable" in listing) == wanted


# ---- Names and limits ----


@pytest.mark.parametrize("target", ["dxil", "hlsl", "spirv", "wgsl"])
def test_renaming_the_entry_point(target):
    output = umber.compile(GUARDED.replace("main", "begin"), target=target, rename="dawn_entry")
    assert b"dawn_entry" in output.code and b"begin" not in output.code
    if target != "wgsl":
        assert (output.reflection["entry_point"], output.reflection["name"]) == (
            "begin",
            "dawn_entry",
        )


@pytest.mark.parametrize("target", ["dxil", "hlsl", "spirv", "glsl"])
def test_stripping_names(target):
    source = """struct secret_type { secret_member: f32 }
    @group(0) @binding(0) var<uniform> secret_buffer: secret_type;
    fn secret_function(secret_parameter: f32) -> f32 {
        var secret_local = secret_parameter;
        return secret_local;
    }
    @fragment fn main(@location(0) secret_input: f32) -> @location(0) f32 {
        return secret_function(secret_buffer.secret_member + secret_input);
    }"""
    output = umber.compile(source, target=target, strip_names=True)
    assert b"secret" not in output.code
    assert output.reflection["bindings"][0]["name"] == "secret_buffer"
    assert target == "dxil" or b"secret" in umber.compile(source, target=target).code


SIZED = """enable subgroups, subgroup_size_control;
override width = 32u;
var<workgroup> cells: array<u32, width + 1>;
var<workgroup> flag: u32;
var<workgroup> unused: u32;
var<immediate> pushed: vec3u;
@compute @workgroup_size(width, 3, 2) @subgroup_size(16) fn main() { cells[flag] = pushed.x; }
"""


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        *[
            ("workgroup-size-x", 64),
            ("workgroup-size-y", 3),
            ("workgroup-size-z", 2),
            ("workgroup-invocations", 384),
        ],
        *[
            ("workgroup-storage", 272 + 16),
            ("max-subgroup-size", 16),
            ("min-subgroup-size", 16),
            ("immediate-size", 12),
        ],
    ],
)
def test_a_device_limit_holds_after_overrides(name, needed):
    def verdict(limit):
        return umber.check(SIZED, override={"width": 64}, device_limit={name: limit})

    assert verdict(needed).ok
    limit = needed + 1 if name.startswith("min") else needed - 1
    refused = verdict(limit)
    assert refused.status == umber.INVALID
    assert re.findall(r"\d+", refused.messages[0].text) == [str(needed), str(limit)]


def test_immediates_must_fit_the_layout():
    assert (
        "take 12 bytes, and the pipeline layout has 8"
        in umber.check(SIZED, entry="main", immediate_size=8).report
    )


@pytest.mark.judged
def test_what_wgsl_cannot_express_is_refused():
    glsl = """#version 450
    layout(local_size_x = 4) in;
    void main() { if (gl_LocalInvocationIndex < 8) barrier(); }"""
    with pytest.raises(umber.Error, match="WGSL cannot express this module: .*uniform"):
        umber.compile(khronos.glslang_spirv(glsl, "compute"), target="wgsl")


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_an_options_file_may_have_any_line_breaks(tmp_path, line_break):
    source = b"override n = 4; @compute @workgroup_size(n) fn main() {}"
    file = tmp_path / "a.options"

    def compile_with(*lines):
        file.write_bytes(line_break.join(lines).encode())
        return umber.command("compile", "-", "--options", file, input=source)

    assert b"numthreads(8," in compile_with("# a", "target = hlsl", "", "override = n=8").stdout
    assert b"line 3" in compile_with("# a", "", "unknown").stderr
