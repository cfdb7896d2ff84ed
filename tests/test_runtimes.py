"""Where each runtime binds things. The expected registers are worked out by hand from the source
of Dawn, wgpu and SDL, and the runs bind them there, with no help from the reflection."""

import struct

import numpy as np
import pytest

import umber
from judges import corpora, khronos
from judges.jobs import Binding, Buffer, Dispatch, Root, Sampler, Shader, Table, Texture
from judges.signatures import parts
from judges.sweep import sweep


def words(*values):
    return Buffer(struct.pack(f"{len(values)}I", *values))


def registers(output):
    """{"name": "t1,0"}, with the part after the name where it is not the main one."""
    return {
        row["name"]
        + ("" if row["part"] == "main" else f".{row['part']}"): "{}{index},{space}".format(
            row["register_class"], **row["target"]
        )
        for row in output.reflection["bindings"]
    }


def constants(output):
    """{"kind": "b0,8+4"}, with the binding after the kind where it has one."""
    return {
        row["kind"]
        + (
            f"@{row['group']}:{row['binding']}" if "group" in row else ""
        ): "b{index},{space}+{}".format(row["offset"], **row["buffer"])
        for row in output.reflection["root_constants"]
    }


def refusal(source, **options):
    with pytest.raises(umber.Error) as raised:
        umber.compile(source, **options)
    assert raised.value.status == umber.INVALID
    return str(raised.value)


@pytest.fixture(params=["dxil", "hlsl"])
def run(request, microsoft, vkd3d):
    """Compiles a compute shader for D3D12, runs it, and gives the words of `out`."""

    def run(source, out, bindings=(), groups=(1, 1, 1), root=None, type="u4", **options):
        output = umber.compile(source, target=request.param, **options)
        code = output.code
        if request.param == "hlsl":
            code = microsoft.dxc(output.text, output.reflection["name"], "cs_6_0").code
        microsoft.validate(code)
        results = vkd3d.run(Dispatch(Shader(code), bindings, groups, root=root))
        return np.frombuffer(results[out], type).tolist()

    return run


# ---- Registers ----

EVERYTHING = """
@group(0) @binding(1) var plain: sampler;
@group(0) @binding(2) var image: texture_2d<f32>;
@group(0) @binding(4) var<storage, read_write> written: array<f32>;
@group(0) @binding(5) var<uniform> scale: f32;
@group(0) @binding(7) var video: texture_external;
@group(0) @binding(9) var<storage> moving: array<f32>;
@group(2) @binding(0) var shadows: sampler_comparison;
@group(2) @binding(1) var canvas: texture_storage_2d<r32float, write>;
@group(2) @binding(3) var<uniform> shift: f32;
@group(2) @binding(4) var depth: texture_depth_2d;
@group(2) @binding(6) var stamp: texture_storage_2d<r32float, read>;
var<immediate> pushed: vec2f;
@compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) {
    let color = textureSampleLevel(image, plain, pushed, 0) + textureLoad(video, count.xy);
    written[0] = scale + shift + moving[count.x];
    written[1] = textureSampleCompareLevel(depth, shadows, pushed, 0);
    textureStore(canvas, count.xy, color + textureLoad(stamp, count.xy));
}
"""
# With entries that the shader does not use: 0:0, 0:3, 0:8 and all of group 1.
LAYOUT = [
    *("0:9=read-only-storage,dynamic", "0:0=sampler", "0:1=sampler", "0:2=texture"),
    *("0:3=storage,dynamic", "0:4=storage,compute", "0:5=uniform,dynamic", "0:7=external-texture"),
    *("0:8=uniform", "1:0=texture,count=3", "1:1=uniform,fragment", "2:0=comparison-sampler"),
    *("2:1=storage-texture", "2:3=uniform", "2:4=texture", "2:6=read-only-storage-texture"),
]


def table(text):
    return dict(word.split("=") for word in text.split())


@pytest.mark.parametrize(
    ("options", "expected_registers", "expected_constants"),
    [
        (
            {},
            """plain=s1,0 image=t2,0 written=u4,0 scale=b5,0 video=t7,0 video.plane1=t10,0
            video.parameters=b6,0 moving=t9,0 shadows=s0,2 canvas=u1,2 shift=b3,2 depth=t4,2
            stamp=t6,2""",
            "immediates=b0,8+0 workgroup-count=b0,8+8",
        ),
        (
            {"runtime": "dawn"},
            """written=u0,0 scale=b1,0 moving=t2,0 video.parameters=b3,0 image=t4,0
            video.plane1=t5,0 video=t6,0 plain=s7,0
            shift=b0,2 depth=t1,2 canvas=u2,2 stamp=t3,2 shadows=s4,2""",
            "immediates=b0,8+0 workgroup-count=b0,8+8",
        ),
        (
            {"runtime": "dawn", "layout": LAYOUT, "immediate_size": 16},
            """scale=b1,0 moving=t2,0 written=u3,0 video.parameters=b5,0 image=t6,0
            video.plane1=t7,0 video=t8,0 plain=s10,0
            shift=b0,2 depth=t1,2 canvas=u2,2 stamp=t3,2 shadows=s4,2""",
            """immediates=b0,8+0 workgroup-count=b0,8+16 buffer-size@0:9=b0,8+32
            dynamic-offset@0:9=b0,8+40""",
        ),
        (
            {"runtime": "wgpu"},
            """plain=s0,0 image=t0,0 written=u0,0 scale=b1,1 video=t1,0 video.plane1=t2,0
            video.plane2=t3,0 video.parameters=b2,1 moving=t4,0
            sampler_indices_0.sampler-indices=t5,0 shadows=s0,0 canvas=u1,0 shift=b3,1
            depth=t6,0 stamp=t7,0 sampler_indices_2.sampler-indices=t8,0""",
            "immediates=b0,0+0 workgroup-count=b4,1+0",
        ),
        (
            {"runtime": "wgpu", "layout": LAYOUT},
            """plain=s1,0 image=t0,0 written=u1,0 video=t1,0 video.plane1=t2,0 video.plane2=t3,0
            video.parameters=b1,1 moving=t4,0 sampler_indices_0.sampler-indices=t5,0 scale=b3,1
            shadows=s0,0 canvas=u2,0 shift=b6,1 depth=t9,0 stamp=t10,0
            sampler_indices_2.sampler-indices=t11,0""",
            "immediates=b0,0+0 dynamic-offset@0:9=b4,1+4 workgroup-count=b7,1+0",
        ),
        (
            {"runtime": "sdl"},
            """image=t0,0 plain=s0,0 video=t1,0 video.plane1=t2,0 depth=t3,0 shadows=s3,0 stamp=t4,0
            moving=t5,0 canvas=u0,1 written=u1,1 scale=b0,2 video.parameters=b1,2 shift=b2,2""",
            "immediates=b3,2+0 workgroup-count=b3,2+8",
        ),
    ],
    ids=["plain", "dawn", "dawn layout", "wgpu", "wgpu layout", "sdl"],
)
def test_a_preset_binds_as_its_runtime_does(
    microsoft, options, expected_registers, expected_constants
):
    output = umber.compile(EVERYTHING, **options)
    microsoft.validate(output.code)
    assert registers(output) == table(expected_registers)
    assert constants(output) == table(expected_constants)

    # The container's own list of resources says the same.
    part = parts(output.code)[b"PSV0"]
    start = 4 + struct.unpack_from("I", part)[0]
    count, size = struct.unpack_from("2I", part, start)
    rows = [struct.unpack_from("3I", part, start + 8 + i * size) for i in range(count)]
    in_code = {f"{' sbtttuuuu'[kind]}{index},{space}" for kind, space, index in rows}
    wanted = {*registers(output).values(), *(c.split("+")[0] for c in constants(output).values())}
    if output.reflection["sampler_heap"]:
        wanted = {r for r in wanted if r[0] != "s"} | {"s0,0", "s2048,0"}
    assert in_code == wanted


def test_shader_model_5_0_has_no_spaces_and_no_heap(microsoft):
    source = EVERYTHING.replace("r32float, write", "rgba8unorm, write")
    output = umber.compile(source, target="hlsl", shader_model="5.0", runtime="wgpu")
    microsoft.fxc(output.text, output.reflection["name"], "cs_5_0")
    assert sorted(registers(output).values()) == [
        f"{letter}{index},0"
        for letter, count in {"b": 3, "s": 2, "t": 7, "u": 2}.items()
        for index in range(count)
    ]
    assert constants(output)["immediates"] == "b3,0+0"


STAGES = """
@group(0) @binding(0) var<uniform> early: vec4f;
@group(0) @binding(1) var<storage> late: vec4f;
@group(0) @binding(2) var<uniform> later: vec4f;
@vertex fn vertex(@builtin(instance_index) i: u32) -> @builtin(position) vec4f {
    return early * f32(i);
}
@fragment fn fragment() -> @location(0) vec4f { return late + later; }
"""


def test_the_automatic_layout_covers_both_stages():
    def later(source, **options):
        return registers(umber.compile(source, entry="fragment", **options))["later"]

    assert later(STAGES, runtime="dawn") == "b2,0"
    assert later(STAGES, runtime="wgpu") == "b1,0"
    assert later(STAGES, runtime="dawn", no_automatic_link=True) == "b1,0"
    ambiguous = STAGES + "@vertex fn other() -> @builtin(position) vec4f { return vec4f(); }"
    assert later(ambiguous, runtime="dawn") == "b1,0"
    assert later(ambiguous, runtime="dawn", link="vertex") == "b2,0"
    no_pipeline = STAGES.replace("@binding(0)", "@binding(1)")  # a uniform and a storage buffer
    assert later(no_pipeline, runtime="wgpu") == "b0,0"
    assert "in the linked stage" in refusal(no_pipeline, entry="fragment", link="vertex")


def test_dawns_dynamic_offsets_follow_the_vertex_stages_constants():
    layout = ["0:0=uniform", "0:1=read-only-storage,dynamic", "0:2=uniform"]
    options = {"entry": "fragment", "runtime": "dawn", "layout": layout}
    assert "link it" in refusal(STAGES, **options)
    assert constants(umber.compile(STAGES, link="vertex", **options)) == table(
        "buffer-size@0:1=b0,8+8 dynamic-offset@0:1=b0,8+12"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"register": "0:1=0"}, "the map of registers lacks 'later' at @group(0) @binding(2)"),
        (
            {"register": ["0:0=2", "0:1=2", "0:2=2"], "link": "vertex"},
            "are both in register b2 of space 0",
        ),
        (
            {"register": "0:2=0,8", "allow_unmapped": True, "link": "vertex"},
            "the buffer of root constants",
        ),
        ({"register": ["0:1=0", "0:2=0"], "target": "spirv"}, "both in binding 0 of set 0"),
        ({"register": ["0:1=0", "0:2=0,4294967290"]}, "which D3D does not have"),
        (
            {"register": ["0:1=0", "0:2=0,1"], "target": "hlsl", "shader_model": "5.0"},
            "has no spaces",
        ),
        (
            {"layout": "0:1=read-only-storage"},
            "'later' at @group(0) @binding(2) is not in the layout",
        ),
        ({"layout": ["0:1=storage", "0:2=uniform"]}, "but a writable storage buffer in the layout"),
        ({"layout": ["0:1=read-only-storage", "0:2=uniform,vertex"]}, "the layout hides 'later'"),
        ({"root_constant": "buffer-size@0:2=0"}, "is not one storage buffer"),
        ({"root_constant": ["buffer-size@0:1=0+4", "dynamic-offset@0:1=0+4"]}, "overlap at byte 4"),
        ({"root_constant": "buffer-size@0:1=0+65536"}, "ends past the 65536 bytes"),
        ({"root_constant": "buffer-size@0:1=0+256", "root_signature": True}, "takes 66 words"),
    ],
)
def test_a_binding_that_cannot_be_placed(options, message):
    assert message in refusal(STAGES, entry="fragment", **options)


PUSHED = [10, 11, 12, 13, 100, 0, 0, 0]
COPY = """
@group(0) @binding(0) var<uniform> given: u32;
@group(8) @binding(3) var<storage, read_write> out: array<u32>;
struct Pushed { first: vec4u, last: u32 }
var<immediate> pushed: Pushed;
@compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) {
    out[0] = given;
    out[1] = pushed.first[given] + pushed.last;
    out[2] = count.x + 10 * count.y + 100 * count.z;
}
"""


@pytest.mark.parametrize(
    ("options", "given", "written", "buffers"),
    [
        ({}, (0, 0), (8, 3), {(9, 0): [*PUSHED, 2, 3, 4]}),
        ({"runtime": "wgpu"}, (1, 1), (0, 0), {(0, 0): PUSHED, (1, 2): [2, 3, 4]}),
        ({"runtime": "sdl"}, (2, 0), (1, 0), {(2, 1): [*PUSHED, 2, 3, 4]}),
        ({"runtime": "mesa"}, (0, 0), (8, 3), {(30, 0): PUSHED, (31, 0): [2, 3, 4]}),
        (
            {
                "runtime": "dawn",
                "immediate_size": 40,
                "register": "8:3=5,1",
                "allow_unmapped": True,
            },
            (0, 0),
            (1, 5),
            {(8, 0): [*PUSHED, 0, 0, 2, 3, 4]},
        ),
        (
            {
                "register": ["0:0=7,3", "8:3=2"],
                "constant_buffer": "4,5",
                "root_constant": "workgroup-count=4,5+4",
            },
            (3, 7),
            (0, 2),
            {(5, 4): [0, 2, 3, 4, *PUSHED]},
        ),
    ],
    ids=["plain", "wgpu", "sdl", "mesa", "dawn", "by hand"],
)
def test_immediates_and_the_workgroup_count(run, options, given, written, buffers):
    out = Buffer(12)
    bindings = [Binding(*given, "uniform", words(3)), Binding(*written, "write", out)]
    bindings += [Binding(*place, "constants", words(*data)) for place, data in buffers.items()]
    assert run(COPY, out, bindings, (2, 3, 4), **options) == [3, 113, 432]


# ---- Dynamic offsets ----

WINDOW = """
struct Items { first: u32, rest: array<u32> }
@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
@group(0) @binding(1) var<storage> window: Items;
fn item(items: ptr<storage, array<u32>>, index: u32) -> u32 { return items[index]; }
@compute @workgroup_size(1) fn main() {
    let rest = &window.rest;
    out = array(window.first, arrayLength(rest), item(rest, 1), window.rest[out[3]]);
}
"""
WINDOW_LAYOUT = ["0:0=storage", "0:1=read-only-storage,dynamic"]


@pytest.mark.parametrize(
    ("options", "places", "values", "expected"),
    [
        ({}, [(0, 0), (0, 1), (8, 0)], [0], [0, 31, 2, 21]),
        ({"layout": WINDOW_LAYOUT}, [(0, 0), (0, 1), (8, 0)], [32, 20], [8, 4, 10, 12]),
        (
            {"layout": WINDOW_LAYOUT, "runtime": "dawn"},
            [(0, 1), (0, 0), (8, 0)],
            [20, 32],
            [8, 4, 10, 12],
        ),
        (
            {"layout": WINDOW_LAYOUT, "runtime": "wgpu"},
            [(0, 0), (0, 0), (0, 0)],
            [64],
            [16, 15, 18, 31],
        ),
        (
            {"root_constant": "buffer-size@0:1=3,4+4"},
            [(0, 0), (0, 1), (4, 3)],
            [0, 20],
            [0, 4, 2, 4],
        ),
        (
            {"layout": WINDOW_LAYOUT, "unchecked_binding": "0:1"},
            [(0, 0), (0, 1), (8, 0)],
            [32, 20],
            [8, 4, 10, 29],
        ),
        (
            {"layout": WINDOW_LAYOUT, "no_bounds_checks": True},
            [(0, 0), (0, 1), (8, 0)],
            [32, 20],
            [8, 4, 10, 29],
        ),
    ],
    ids=["none", "plain", "dawn", "wgpu", "size alone", "unchecked binding", "no bounds checks"],
)
def test_a_dynamic_offset_moves_addresses_and_bounds(run, options, places, values, expected):
    out = words(0, 0, 0, 20)
    bound = [("write", out), ("read", words(*range(32))), ("constants", words(*values))]
    bindings = [Binding(*place, *what) for place, what in zip(places, bound, strict=True)]
    assert run(WINDOW, out, bindings, **options) == expected


@pytest.mark.parametrize("model", ["6.6", "6.8"])
def test_a_preset_runs_with_the_newer_handles(microsoft, interpreted_dxil, model):
    code = umber.compile(WINDOW, runtime="dawn", layout=WINDOW_LAYOUT, shader_model=model).code
    microsoft.validate(code)
    out = words(0, 0, 0, 20)
    bindings = [Binding(0, 1, "write", out), Binding(0, 0, "read", words(*range(32)))]
    bindings.append(Binding(8, 0, "constants", words(20, 32)))
    results = interpreted_dxil.device.run(Dispatch(Shader(code), bindings))
    assert struct.unpack("4I", results[out]) == (8, 4, 10, 12)


def test_a_dynamic_offset_applies_to_stores_atomics_and_views(run):
    source = """
    struct Counters { total: atomic<u32>, last: u32 }
    @group(0) @binding(0) var<storage, read_write> counters: Counters;
    @group(0) @binding(1) var<storage> raw: buffer;
    @compute @workgroup_size(1) fn main() {
        atomicAdd(&counters.total, bufferLength(&raw));
        let tail = bufferView<array<u32>>(&raw, 8);
        counters.last = tail[1] * 100 + arrayLength(tail);
    }"""
    out = words(1, 1, 1, 1, 1, 1, 1, 1)
    bindings = [Binding(0, 0, "write", out), Binding(0, 1, "read", words(*range(32)))]
    bindings.append(Binding(8, 0, "constants", words(16, 8, 32, 24)))
    layout = ["0:0=storage,dynamic", "0:1=read-only-storage,dynamic"]
    assert run(source, out, bindings, layout=layout) == [1, 1, 1, 1, 25, 1104, 1, 1]


# ---- Samplers ----

SAMPLING = """
@group(0) @binding(0) var<storage, read_write> out: array<f32, 4>;
@group(0) @binding(1) var ramp: texture_2d<f32>;
@group(0) @binding(2) var blocky: sampler;
@group(0) @binding(3) var other: texture_2d<f32>;
@group(1) @binding(5) var smoothed: sampler;
fn middle(t: texture_2d<f32>, s: sampler) -> f32 {
    return textureSampleLevel(t, s, vec2f(0.375), 0).x;
}
@compute @workgroup_size(1) fn main() {
    out = array(middle(ramp, blocky), middle(ramp, smoothed), middle(other, smoothed),
                textureLoad(other, vec2(1, 0), 0).x);
}
"""
RAMP, OTHER = (
    Texture("r32float", (2, 1, 1), struct.pack("2f", *two)) for two in [(4, 8), (20, 40)]
)
BLOCKY, SMOOTHED = Sampler(), Sampler(linear=True)
SAMPLED = [4, 5, 25, 40]


@pytest.mark.parametrize(
    ("options", "places", "tables"),
    [
        ({"runtime": "wgpu"}, [(0, 0), (0, 0), (0, 1), (0, 2), (0, 3)], [[2], [1]]),
        (
            {"sampler_heap": True},
            [(0, 0), (0, 1), (0, 3), (0, 4), (1, 0)],
            [[0, 0, 2], [0] * 5 + [1]],
        ),
    ],
    ids=["wgpu", "plain"],
)
def test_samplers_come_from_the_heap(run, options, places, tables):
    out = Buffer(16)
    bound = [("write", out), ("sampled", RAMP), ("sampled", OTHER)]
    views = [Binding(*place, *what) for place, what in zip(places, bound, strict=False)]
    views += [
        Binding(*place, "read", words(*t), stride=4)
        for place, t in zip(places[3:], tables, strict=True)
    ]
    heap = Binding(0, 0, "sampler", [Sampler(address="repeat"), SMOOTHED, BLOCKY], count=2048)
    assert (
        run(SAMPLING, out, root=Root([Table(views), Table([heap])]), type="f4", **options)
        == SAMPLED
    )


def test_sdl_gives_each_pair_a_slot(run):
    out = Buffer(16)
    bindings = [Binding(1, 0, "write", out)]
    for slot, (texture, sampler) in enumerate(
        [(RAMP, BLOCKY), (RAMP, SMOOTHED), (OTHER, SMOOTHED)]
    ):
        bindings += [Binding(0, slot, "sampled", texture), Binding(0, slot, "sampler", sampler)]
    assert run(SAMPLING, out, bindings, type="f4", runtime="sdl") == SAMPLED


def test_sdl_reports_slots_and_counts():
    pairs = umber.compile(SAMPLING, runtime="sdl").reflection["sampler_pairs"]
    slots = [
        (p["texture"]["binding"], p["sampler"]["binding"], p["target"]["index"]) for p in pairs
    ]
    assert slots == [(1, 2, 0), (1, 5, 1), (3, 5, 2)]
    assert umber.compile(EVERYTHING, runtime="sdl").reflection["sdl"] == {
        "samplers": 4,
        "read_only_storage_textures": 1,
        "read_only_storage_buffers": 1,
        "read_write_storage_textures": 1,
        "read_write_storage_buffers": 1,
        "uniform_buffers": 4,
    }
    assert registers(umber.compile(STAGES, entry="vertex", runtime="sdl")) == {"early": "b0,1"}
    assert registers(umber.compile(STAGES, entry="fragment", runtime="sdl")) == table(
        "late=t0,2 later=b0,3"
    )


@pytest.mark.judged
def test_combined_samplers_in_spirv():
    def listing(source, **options):
        code = umber.compile(source, target="spirv", **options).code
        khronos.spirv_val(code, "vulkan1.0")
        return khronos.spirv_dis(code)

    assert "OpTypeSampler" in listing(SAMPLING)
    assert "OpTypeSampler" not in listing(SAMPLING, combine_samplers=True)
    pairs = umber.compile(SAMPLING, target="spirv", combine_samplers=True).reflection[
        "sampler_pairs"
    ]
    assert [pair["target"]["index"] for pair in pairs] == [1, 4, 3]
    for_sdl = listing(EVERYTHING, runtime="sdl")
    assert "OpTypeSampler" not in for_sdl and "PushConstant" not in for_sdl
    assert "OpImageRead" not in for_sdl  # SDL binds a read-only storage texture as a sampled image


def many(count, declaration, use, stage="@compute @workgroup_size(1)", parameters=""):
    variables = "".join(
        f"@group(0) @binding({i}) {declaration.replace('#', f'r{i}')};" for i in range(count)
    )
    uses = "".join(f"_ = {use.replace('#', f'r{i}')};" for i in range(count))
    return f"{variables} {stage} fn main({parameters}) {{ {uses} }}"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            many(5, "var<uniform> #: f32", "#"),
            "at most 4 uniform buffers to a stage, and 'main' needs 5",
        ),
        (
            many(4, "var<uniform> #: f32", "#", parameters="@builtin(num_workgroups) n: vec3u"),
            "root constants among",
        ),
        (many(9, "var<storage> #: f32", "#"), "at most 8 read-only storage buffers"),
        (many(9, "var<storage, read_write> #: f32", "#"), "at most 8 writable storage buffers"),
        (many(17, "var #: texture_2d<f32>", "textureDimensions(#)"), "at most 16 pairs"),
        (
            many(1, "var<storage, read_write> #: f32", "#", "@fragment"),
            "only a compute stage may write",
        ),
        (many(1, "var #: texture_multisampled_2d<f32>", "#"), "multisampled"),
    ],
    ids=range(7),
)
def test_what_sdl_cannot_bind(source, message):
    umber.compile(source)
    text = refusal(source, runtime="sdl")
    assert "SDL" in text and message in text


def test_read_only_images_as_uavs(run):
    source = """@group(0) @binding(0) var<storage, read_write> out: f32;
    @group(0) @binding(1) var image: texture_storage_2d<r32float, read>;
    @compute @workgroup_size(1) fn main() { out = textureLoad(image, vec2(1, 0)).x; }"""
    out = Buffer(4)
    for kind, choice in {"sampled": None, "read-write": "uav"}.items():
        bindings = [Binding(0, 0, "write", out), Binding(0, 1, kind, RAMP)]
        assert run(source, out, bindings, type="f4", read_only_images=choice) == [8]


@pytest.mark.judged
def test_a_texture_and_a_sampler_at_one_binding_are_combined():
    glsl = """#version 450
    layout(binding = 1) uniform texture2D image;
    layout(binding = 1) uniform sampler how;
    layout(location = 0) out vec4 color;
    void main() { color = textureLod(sampler2D(image, how), vec2(0), 0); }"""
    vertex, fragment = (khronos.glslang_spirv(glsl, stage) for stage in ("vertex", "fragment"))
    output = umber.compile(fragment, link_module=umber.Module(vertex))
    assert registers(output) == table("image=t1,0 how.sampler=s1,0")
    assert "@binding(2) var how" in umber.compile(fragment, target="wgsl").text


@pytest.mark.judged
def test_spirv_arrays_of_descriptors_and_images_that_are_only_read(microsoft):
    glsl = """#version 450
    layout(binding = 0, r32f) uniform image2D many[3];
    layout(binding = 1, r32f) uniform readonly image2D declared;
    layout(binding = 2, r32f) uniform image2D unwritten;
    void main() {
        ivec2 at = ivec2(0);
        imageStore(many[2], at, imageLoad(declared, at) + imageLoad(unwritten, at));
    }"""
    module = umber.Module(khronos.glslang_spirv(glsl, "compute"))
    for choice, expected in {
        None: "many=u0,9 declared=u1,0 unwritten=u2,0",
        "declared": "many=u0,9 declared=t1,0 unwritten=u2,0",
        "inferred": "many=u0,0 declared=t1,0 unwritten=t2,0",
    }.items():
        output = module.emit(read_only_images=choice, root_signature=True)
        microsoft.validate(output.code)
        assert registers(output) == table(expected)


# ---- Root signatures ----


@pytest.mark.parametrize("runtime", ["plain", "dawn", "wgpu"])
def test_the_validator_accepts_a_root_signature_for_its_shader(microsoft, runtime):
    output = umber.compile(EVERYTHING, runtime=runtime, layout=LAYOUT, root_signature=True)
    microsoft.validate(output.code)
    assert parts(output.root_signature) == {b"RTS0": parts(output.code)[b"RTS0"]}
    assert b"RTS0" not in parts(umber.compile(EVERYTHING, runtime=runtime).code)


def test_a_root_signature_is_what_dxc_makes_of_the_same_text(microsoft):
    module = umber.Module(STAGES)
    vertex = module.emit(entry="vertex", link="fragment", root_signature=True)
    fragment = module.emit(entry="fragment", link="vertex", root_signature=True)
    assert vertex.root_signature == fragment.root_signature
    text = (
        "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT),"
        "RootConstants(num32BitConstants=1, b0, space=8),"
        "DescriptorTable(CBV(b0, offset=0), CBV(b2, offset=1), SRV(t1, offset=2))"
    )
    theirs = microsoft.dxc(f'#define ROOT "{text}"', "ROOT", "rootsig_1_0", []).code
    assert vertex.root_signature == theirs


@pytest.mark.parametrize("form", ["code", "root_signature"])
def test_a_root_signature_runs(vkd3d, form):
    output = umber.compile(COPY, root_signature=True)
    assert [p["kind"] for p in output.reflection["root_parameters"]] == [
        "constants",
        "resource-table",
    ]
    out = Buffer(12)
    pushed = Binding(9, 0, "constants", words(*PUSHED, 1, 1, 1))
    views = Table([Binding(0, 0, "uniform", words(2)), Binding(8, 3, "write", out)])
    results = vkd3d.run(
        Dispatch(Shader(output.code), root=Root([pushed, views], getattr(output, form)))
    )
    assert struct.unpack("3I", results[out]) == (2, 112, 111)


# ---- The real corpus ----

PRESETS = ["plain", "dawn", "wgpu", "sdl"]
MODELS = [f"6.{minor}" for minor in range(9)]


def check_corpus(microsoft, cases, title):
    refused = set()

    def check(case):
        entry, runtime, model = case
        options = {"entry": entry.entry, "override": entry.overrides, "runtime": runtime}
        try:
            output = umber.compile(
                entry.source, shader_model=model, root_signature=runtime != "sdl", **options
            )
        except umber.Error as error:
            if runtime == "sdl" and "SDL" in str(error):
                refused.add(str(entry))
                return
            if model < umber.compile(entry.source, **options).reflection["shader_model"]:
                assert "shader model" in str(error)
                return
            raise
        assert output.reflection["shader_model"] == model
        microsoft.validate(output.code)

    named = {
        f"{entry} {runtime} {model}": (entry, runtime, model) for entry, runtime, model in cases
    }
    sweep(named, lambda name: check(named[name])).assert_none(title)
    assert len(refused) == 15


def test_the_real_corpus_under_each_preset(microsoft):
    """Each entry point meets each preset; the shader models take turns."""
    pairs = [(entry, runtime) for entry in corpora.entry_points("real") for runtime in PRESETS]
    check_corpus(microsoft, [(*pair, MODELS[i % len(MODELS)]) for i, pair in enumerate(pairs)], "")


@pytest.mark.conformance
def test_the_real_corpus_under_each_preset_and_shader_model(microsoft):
    entries = corpora.entry_points("real")
    cases = [
        (entry, runtime, model) for entry in entries for runtime in PRESETS for model in MODELS
    ]
    check_corpus(
        microsoft,
        cases,
        "`real` under 4 presets and 9 shader models: valid, or refused with the cause",
    )
