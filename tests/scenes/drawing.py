"""The vertex and fragment stages: their inputs and outputs, derivatives and `discard`."""

import itertools

import numpy as np

from judges.jobs import (
    Attribute,
    Binding,
    Buffer,
    Depth,
    Dispatch,
    Sampler,
    Shader,
    Target,
    Texture,
    Vertices,
)

from .scene import Scene, draw, probe

SIZE = (16, 12, 1)
SAMPLINGS = ("center", "centroid", "sample")

# Two triangles of opposite windings, with edges inside the target and w far from 1.
CORNERS = """
fn corner(i: u32) -> vec4f {
    let corners = array(
        vec4f(-0.9, -0.8, 0.2, 1), vec4f(0.83, -0.95, 0.5, 3), vec4f(-0.7, 0.91, 0.7, 2),
        vec4f(0.9, 0.85, 0.3, 0.5), vec4f(0.95, -0.7, 0.6, 1.5), vec4f(-0.55, 0.87, 0.4, 4));
    return vec4(corners[i].xyz, 1) * corners[i].w;
}
"""
TRIANGLES = f"""{CORNERS}
@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{ return corner(i); }}
"""


def target(format="rgba32float", samples=1):
    return Texture(format, SIZE, samples=samples)


def read_samples(texture):
    """A pass that copies every sample of a multisampled target to a buffer."""
    wgsl = """
    @group(0) @binding(0) var t: texture_multisampled_2d<f32>;
    @group(0) @binding(1) var<storage, read_write> samples: array<array<array<vec4f, 4>, 16>>;
    @compute @workgroup_size(16, 1, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
        samples[id.y][id.x][id.z] = textureLoad(t, id.xy, id.z);
    }"""
    bindings = [Binding(0, 0, "sampled", texture), Binding(0, 1, "write", Buffer(16 * 12 * 64))]
    return Dispatch(Shader(wgsl), bindings, (1, 12, 1))


def picture(name, wgsl, targets=None, bindings=(), **settings):
    return Scene(name, [draw(wgsl, targets or [target()], bindings, **settings)], tolerance=1e-4)


def multisampled_picture(name, wgsl):
    color = target("rgba16float", samples=4)
    return Scene(name, [draw(wgsl, [color], count=6), read_samples(color)], tolerance=4e-3)


def textured_squares():
    """Three squares whose edges lie between pixels, so that every pixel can be worked out."""
    wgsl = """
    struct Camera { transform: mat4x4f, tint: vec4f }
    @group(0) @binding(0) var<uniform> camera: Camera;
    @group(1) @binding(0) var image: texture_2d<f32>;
    @group(1) @binding(1) var nearest: sampler;
    struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    @vertex fn vertex(@location(0) uv: vec2f, @location(1) origin: vec3f) -> Varyings {
        return Varyings(camera.transform * vec4(origin + vec3(uv * 8, 0), 1), uv);
    }
    @fragment fn fragment(in: Varyings) -> @location(0) vec4f {
        return textureSample(image, nearest, in.uv) * camera.tint;
    }"""
    texels = np.random.default_rng(2).integers(0, 256, (4, 4, 4), "u1")
    origins = [(1, 1, 0.5), (5, 3, 0.25), (7, 0, 0.75)]
    tint = [1, 0.5, 2, 1]
    pixels_to_clip = [[2 / 16, 0, 0, 0], [0, -2 / 12, 0, 0], [0, 0, 1, 0], [-1, 1, 0, 1]]

    colors, depths = np.zeros((12, 16, 4)), np.ones((12, 16))
    for x, y, z in sorted(origins, key=lambda origin: -origin[2]):
        colors[y : y + 8, x : x + 8] = texels.repeat(2, 0).repeat(2, 1) / 255 * tint
        depths[y : y + 8, x : x + 8] = z

    bindings = [
        Binding(0, 0, "uniform", Buffer(np.float32([*pixels_to_clip, tint]))),
        Binding(1, 0, "sampled", Texture("rgba8unorm", (4, 4, 1), texels.tobytes())),
        Binding(1, 1, "sampler", Sampler()),
    ]
    vertices = [
        Vertices(Buffer(np.float32([0, 0, 1, 0, 0, 1, 1, 1])), 8, [Attribute(0, "rg32float")]),
        Vertices(Buffer(np.float32(origins)), 12, [Attribute(1, "rgb32float")], per_instance=True),
    ]
    color, depth = target(), target("depth32float")
    settings = {"vertices": vertices, "count": 4, "instances": 3, "topology": "triangle-strip"}
    work = draw(wgsl, [color], bindings, depth=Depth(depth), **settings)
    return Scene("textured and depth-tested squares", [work], {color: colors, depth: depths}, 1e-5)


def derivatives():
    curved = "vec4(uv * uv.yx, sin(uv.x * 3) * uv.y, uv.x * uv.x)"
    forms = [f"{name}{form}" for name in ("dpdx", "dpdy", "fwidth") for form in ("Coarse", "Fine")]
    expressions = [f"{form}({curved})" for form in forms]
    expressions += [f"vec4({form}(uv.x * uv.y), {form}(uv.yxx * uv.xxy))" for form in forms]
    # The plain forms may be either, and the two agree on a plane.
    expressions += [f"{name}(uv.xyxy * 3 - uv.yxyy * 5)" for name in ("dpdx", "dpdy", "fwidth")]
    return probe("derivatives", "fragment", "", expressions)


def discards():
    forms = {
        "in the entry point": "if dropped { discard; }",
        "in a function": "drop_if(dropped);",
        "in a loop": "for (var i = 0u; i < 3; i++) { if dropped && i == pixel.x % 3 { discard; } }",
        "in a switch": "switch u32(dropped) { case 1 { discard; } default {} }",
    }
    for name, statement in forms.items():
        wgsl = f"""
        @group(0) @binding(0) var<storage, read_write> marks: array<vec2f>;
        @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
        @group(0) @binding(2) var image: texture_storage_2d<rgba32float, write>;
        fn drop_if(dropped: bool) {{ if dropped {{ discard; }} }}
        @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            let pixel = vec2u(at.xy);
            let dropped = (pixel.x * 3 + pixel.y) % 5 < 2;
            marks[pixel.y * 16 + pixel.x].x = at.x;
            {statement}
            marks[pixel.y * 16 + pixel.x].y = at.y;
            atomicAdd(&count, 0x10000);
            textureStore(image, pixel, at);
            return vec4(dpdxFine(at.x * at.y), dpdyFine(at.y * at.y), at.xy);
        }}"""
        bindings = [
            Binding(0, 0, "write", Buffer(16 * 12 * 8)),
            Binding(0, 1, "write", Buffer(np.float32([1]))),
            Binding(0, 2, "write-only", target()),
        ]
        depth = Depth(target("depth32float"))
        yield picture(f"discard {name}", wgsl, bindings=bindings, depth=depth)


def interpolation():
    for type, sampling in itertools.product(("perspective", "linear"), SAMPLINGS):
        wgsl = f"""{CORNERS}
        struct Varyings {{
            @location(1) @interpolate({type}, {sampling}) pair: vec2f,
            @builtin(position) position: vec4f,
            @location(0) @interpolate(flat) first: f32,
            @location(2) plain: f32,
        }}
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> Varyings {{
            let value = f32(i * i % 7) / 4;
            let plain = {"0.0" if sampling == "sample" else "value"};
            return Varyings(vec2(value, 1 - value), corner(i), value, plain);
        }}
        @fragment fn fragment(in: Varyings) -> @location(0) vec4f {{
            return vec4(in.pair, in.first, in.plain);
        }}"""
        yield multisampled_picture(f"interpolate({type}, {sampling})", wgsl)


def varyings_and_targets():
    wgsl = f"""{CORNERS}
    struct Varyings {{
        @location(0) a: f32, @location(1) b: vec3f, @location(2) c: vec2f, @location(4) d: vec4f,
        @location(5) @interpolate(flat) e: vec3i, @location(7) @interpolate(flat, first) f: u32,
        @location(9) @interpolate(linear) g: vec2f, @invariant @builtin(position) position: vec4f,
    }}
    struct Outputs {{
        @location(3) u: u32, @location(0) f: vec4f, @location(2) i: vec2i, @location(1) pair: vec2f,
    }}
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> Varyings {{
        let at = corner(i);
        return Varyings(at.x, at.yzw, at.wx, at * 2, vec3i(-9, 2, 1) * i32(i), ~i, at.zy, at);
    }}
    @fragment fn fragment(in: Varyings) -> Outputs {{
        return Outputs(in.f, vec4(in.a, in.b) + in.d, in.e.xy + in.e.z, in.c - in.g);
    }}"""
    targets = [target(format) for format in ("rgba32float", "rg32float", "rg32sint", "r32uint")]
    return picture("varyings and targets of each type", wgsl, targets, count=6)


def vertex_inputs():
    wgsl = """
    struct Inputs {
        @location(4) color: vec4f, @builtin(instance_index) instance: u32, @location(0) pair: vec2i,
    }
    struct Varyings { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: vec4f }
    @vertex
    fn vertex(in: Inputs, @builtin(vertex_index) i: u32, @location(9) word: u32) -> Varyings {
        let pixel = vec2f(vec2(i, in.instance)) + 0.5;
        let value = in.color + vec4(vec2f(in.pair), f32(word), f32(i * 16 + in.instance));
        return Varyings(vec4(pixel / vec2(8, -6) + vec2(-1, 1), 0, 1), value);
    }
    @fragment fn fragment(in: Varyings) -> @location(0) vec4f { return in.value; }"""
    data = Buffer(np.random.default_rng(3).bytes(16 * 8))
    vertices = [
        Vertices(data, 8, [Attribute(4, "rgba8snorm"), Attribute(0, "rg16sint", 4)]),
        Vertices(Buffer(np.arange(12, dtype="u4") * 7), 4, [Attribute(9, "r32uint")], True),
    ]
    common = {"vertices": vertices, "topology": "point-list", "count": 5, "instances": 4}
    bases = {"first_vertex": 3, "first_instance": 2}
    yield picture("vertex inputs", wgsl, **common)
    yield picture("first vertex and instance", wgsl, **common, **bases)
    yield picture(
        "base vertex", wgsl, **common, **bases, indices=Buffer(np.uint32([9, 0, 4, 5, 2]))
    )


def vertex_resources():
    wgsl = f"""{CORNERS}
    @group(0) @binding(0) var heights: texture_2d<f32>;
    @group(0) @binding(1) var linear: sampler;
    @group(0) @binding(2) var<storage> shifts: array<vec2f>;
    struct Varyings {{ @builtin(position) position: vec4f, @location(0) color: vec4f }}
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> Varyings {{
        let color = textureSampleLevel(heights, linear, shifts[i], 0)
            + textureLoad(heights, vec2(i % 4), 0);
        return Varyings(corner(i), color * f32(arrayLength(&shifts)));
    }}
    @fragment fn fragment(in: Varyings) -> @location(0) vec4f {{ return in.color; }}"""
    random = np.random.default_rng(4)
    bindings = [
        Binding(0, 0, "sampled", Texture("rgba8unorm", (4, 4, 1), random.bytes(64))),
        Binding(0, 1, "sampler", Sampler(linear=True)),
        Binding(0, 2, "read", Buffer(random.random(12, "f4"))),
    ]
    return picture("resources in the vertex stage", wgsl, bindings=bindings, count=6)


def fragment_inputs():
    def returning(parameters, value):
        return f"""{TRIANGLES}
        @fragment fn fragment({parameters}) -> @location(0) vec4f {{ return {value}; }}"""

    position = "@builtin(position) at: vec4f"
    yield picture("position", returning(position, "at"), count=6)
    facing = returning("@builtin(front_facing) front: bool", "vec4(1, 2, 3, f32(front))")
    yield picture("front_facing", facing, count=6)
    primitive = returning("@builtin(primitive_index) n: u32", "vec4(1, 2, 3, f32(n))")
    yield picture("primitive_index", f"enable primitive_index; {primitive}", count=6)
    index = returning("@builtin(sample_index) n: u32", "vec4(f32(n))")
    yield multisampled_picture("sample_index", index)
    mask = returning("@builtin(sample_mask) mask: u32", "vec4(f32(mask))")
    yield multisampled_picture("sample_mask in", mask)


def fragment_outputs():
    for mode, depth in {
        "": "fract(at.x / 7)",
        ", less": "at.z / 2",
        ", greater": "at.z + 0.2",
    }.items():
        wgsl = f"""{TRIANGLES}
        struct Outputs {{ @builtin(frag_depth{mode}) depth: f32, @location(0) color: vec4f }}
        @fragment fn fragment(@builtin(position) at: vec4f) -> Outputs {{
            return Outputs({depth}, at);
        }}"""
        yield picture(f"frag_depth{mode}", wgsl, depth=Depth(target("depth32float"), 0.7), count=6)

    wgsl = """@fragment fn fragment(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
        return at.x / 8 - 0.5;
    }"""
    depth = Depth(target("depth32float"), 0.3, "always")
    yield Scene("frag_depth alone, clamped", [draw(wgsl, [], depth=depth)], tolerance=1e-6)

    wgsl = f"""{TRIANGLES}
    struct Outputs {{ @builtin(sample_mask) mask: u32, @location(0) color: vec4f }}
    @fragment
    fn fragment(@builtin(position) at: vec4f, @builtin(sample_mask) mask: u32) -> Outputs {{
        return Outputs(u32(at.x) ^ (mask >> 1), vec4(at.xy, 1, 2));
    }}"""
    yield multisampled_picture("sample_mask out", wgsl)

    wgsl = """enable dual_source_blending;
    struct Outputs {
        @location(0) @blend_src(1) weight: vec4f, @location(0) @blend_src(0) color: vec4f,
    }
    @fragment fn fragment(@builtin(position) at: vec4f) -> Outputs {
        return Outputs(at.yxyx / 16, vec4(at.xy / 16, 0.25, 1));
    }"""
    blended = Target(target("rgba8unorm"), (0.2, 0.4, 0.6, 0.8), ("src1", "one-minus-src1-alpha"))
    yield picture("dual_source_blending", wgsl, [blended])


def clip_distances(count):
    """Each plane cuts one more side off a polygon."""
    wgsl = f"""enable clip_distances;
    struct Outputs {{
        @builtin(clip_distances) distances: array<f32, {count}>,
        @builtin(position) position: vec4f,
        @location(0) uv: vec2f,
    }}
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> Outputs {{
        var out: Outputs;
        out.uv = vec2f(vec2(i & 1, i >> 1)) * 4 - 1;
        out.position = vec4(out.uv, 0, 1);
        for (var plane = 0; plane < {count}; plane++) {{
            let angle = f32(plane) * 0.785 + 0.1;
            out.distances[plane] = 0.73 - dot(out.uv, vec2(cos(angle), sin(angle)));
        }}
        return out;
    }}
    @fragment
    fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4(uv, 1, 1); }}"""
    return picture(f"{count} clip_distances", wgsl)


def scenes():
    yield from (textured_squares(), derivatives(), varyings_and_targets(), vertex_resources())
    for group in (discards, interpolation, vertex_inputs, fragment_inputs, fragment_outputs):
        yield from group()
    yield from map(clip_distances, (1, 4, 5, 8))
