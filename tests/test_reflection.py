"""What reflection says, against layouts worked out from the WGSL specification."""

import pytest

import umber

SOURCE = """enable f16;
struct Light {
    position: vec3f, range: f32, @align(32) color: vec3h, @size(24) flags: u32, shape: mat3x2f
}
struct Scene { count: u32, lights: array<Light> }
@id(12) override size: u32;
override gain = 2.0;
override unused = 1;
@group(1) @binding(4) var<storage> scene: Scene;
@group(0) @binding(2) var<uniform> dropped: mat4x3f;
@group(0) @binding(3) var<uniform> never: f32;
@group(0) @binding(0) var layers: texture_2d_array<f32>;
@group(0) @binding(1) var filtering: sampler;
@group(2) @binding(0) var volume: texture_storage_3d<rgba8sint, write>;
@group(2) @binding(1) var depths: texture_depth_multisampled_2d;
var<workgroup> cells: array<f32, size>;
fn look(t: texture_2d_array<f32>, s: sampler) -> f32 {
    return textureSampleLevel(t, s, vec2f(), 0, 0).x;
}
@compute @workgroup_size(size, 2) fn main(@builtin(num_workgroups) groups: vec3u) {
    _ = dropped;
    cells[groups.x] = look(layers, filtering) * gain * f32(scene.lights[1].color.x);
    cells[1] = textureLoad(depths, vec2(0), 0);
    textureStore(volume, groups, vec4i(i32(cells[0])));
}
"""


@pytest.fixture(scope="module", params=["dxil", "hlsl", "spirv"])
def reflection(request):
    return umber.compile(SOURCE, override={"12": 5}, target=request.param).reflection


def columns(rows, *keys):
    return [tuple(row.get(key) for key in keys) for row in rows]


def test_the_entry_point(reflection):
    assert columns([reflection], "entry_point", "name", "stage") == [("main", "main", "compute")]
    assert (reflection["workgroup_size"], reflection["workgroup_storage"]) == ([5, 2, 1], 32)
    assert reflection["needs"] == ["16-bit-types"]
    assert reflection["uses_num_workgroups"] and not reflection["uses_vertex_index"]
    assert reflection.get("shader_model") == (None if reflection["target"] == "spirv" else "6.2")
    assert sorted(columns(reflection["overrides"], "name", "id", "type", "has_default")) == [
        ("gain", None, "f32", True),
        ("size", 12, "u32", False),
    ]


def test_bindings_are_those_statically_used(reflection):
    assert columns(
        reflection["bindings"], "name", "group", "binding", "kind", "minimum_size", "in_code"
    ) == [
        ("layers", 0, 0, "texture", 0, True),
        ("filtering", 0, 1, "sampler", 0, True),
        ("dropped", 0, 2, "uniform", 64, False),
        ("scene", 1, 4, "read-only-storage", 128, True),
        ("volume", 2, 0, "storage-texture", 0, True),
        ("depths", 2, 1, "texture", 0, True),
    ]


def test_textures_are_described_for_webgpus_layouts(reflection):
    textures = [row for row in reflection["bindings"] if "texture" in row["kind"]]
    assert columns(
        textures, "view_dimension", "sample_type", "multisampled", "format", "access"
    ) == [
        ("2d-array", "float", False, None, None),
        ("3d", "sint", False, "rgba8sint", "write-only"),
        ("2d", "depth", True, None, None),
    ]


def test_a_pair_is_found_through_parameters(reflection):
    assert columns(reflection["sampler_pairs"], "texture", "sampler") == [
        ({"group": 0, "binding": 0}, {"group": 0, "binding": 1})
    ]


def test_struct_layouts(reflection):
    light, scene = reflection["structs"]
    assert columns([light, scene], "name", "size", "alignment") == [
        ("Light", 96, 32),
        ("Scene", 128, 32),
    ]
    assert columns(light["members"], "name", "offset") == [
        ("position", 0),
        ("range", 12),
        ("color", 32),
        ("flags", 40),
        ("shape", 64),
    ]
    assert columns([light["members"][4]["type"]], "name", "count", "stride") == [
        ("mat3x2<f32>", 3, 8)
    ]
    lights = scene["members"][1]
    assert (lights["offset"], lights["type"]["count"], lights["type"]["stride"]) == (32, 0, 96)
    assert lights["type"]["element"]["struct"] == 0


def test_stage_inputs_and_outputs():
    source = """enable dual_source_blending;
    struct Out { @location(0) @blend_src(1) weight: vec4f, @builtin(frag_depth) depth: f32,
                 @location(0) @blend_src(0) color: vec4f }
    @fragment fn main(@builtin(front_facing) front: bool,
                      @location(4) @interpolate(linear, sample) uv: vec2f,
                      @location(1) @interpolate(flat) id: i32) -> Out { return Out(); }"""
    reflection = umber.compile(source).reflection
    assert columns(
        reflection["inputs"],
        "name",
        "type",
        "location",
        "builtin",
        "interpolation",
        "sampling",
        "semantic",
    ) == [
        ("id", "i32", 1, None, "flat", "first", "TEXCOORD"),
        ("uv", "vec2<f32>", 4, None, "linear", "sample", "TEXCOORD"),
        ("front", "bool", None, "front_facing", None, None, None),
    ]
    assert columns(reflection["outputs"], "name", "blend_source", "semantic") == [
        ("color", None, "SV_Target"),
        ("weight", 1, "SV_Target"),
        ("depth", None, None),
    ]
    assert reflection["needs"] == ["dual-source-blending"]


def test_structs_that_double_are_described_once_each():
    structs = "".join(f"struct S{i + 1} {{ a: S{i}, b: S{i} }}" for i in range(24))
    source = f"""struct S0 {{ a: u32 }} {structs}
    @group(0) @binding(0) var<storage> tower: S24;
    @compute @workgroup_size(1) fn main() {{ _ = &tower; }}"""
    output = umber.compile(source)
    assert len(output.reflection["structs"]) == 25 and len(output.json) < 20_000
