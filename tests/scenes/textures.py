"""Every texture builtin on every kind of texture."""

import dataclasses
import re

import numpy as np

from judges.jobs import Binding, Buffer, Depth, Dispatch, Sampler, Shader, Texture, sample_type

from .scene import Scene, channel_type, draw, probe

SIZES = {
    "1d": (8, 1, 1),
    "2d": (16, 8, 1),
    "2d-array": (16, 8, 3),
    "cube": (8, 8, 6),
    "cube-array": (8, 8, 18),
    "3d": (16, 8, 8),
}
FORMATS = {"f32": "rgba8unorm", "i32": "rgba16sint", "u32": "rgba16uint", "depth": "depth16unorm"}
CORE_FORMATS = [
    *("rgba8unorm", "rgba8snorm", "rgba8uint", "rgba8sint", "rgba16uint", "rgba16sint"),
    *(
        "rgba16float",
        "rg32uint",
        "rg32sint",
        "rg32float",
        "rgba32uint",
        "rgba32sint",
        "rgba32float",
    ),
]
TIER1_FORMATS = [
    *(
        f"{c}{n}{t}"
        for c in ("r", "rg")
        for n in (8, 16)
        for t in ("unorm", "snorm", "uint", "sint")
    ),
    *("r16float", "rg16float", "rgba16unorm", "rgba16snorm"),
    *("rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat"),
]
VECTORS = {"float": "vec4f", "uint": "vec4u", "sint": "vec4i"}


def noise(format, dimension, levels=1):
    texture = Texture(format, SIZES[dimension], b"", dimension, levels)
    random = np.random.default_rng(list(format.encode()))
    type = channel_type(format)
    count = texture.byte_count // type.itemsize
    if type.kind == "f":
        data = random.uniform(-4, 4, count).astype(type).tobytes()
    else:
        data = random.bytes(texture.byte_count)
    return dataclasses.replace(texture, data=data)


def arguments(*parts):
    return ", ".join(part for part in parts if part)


class Kind:
    """Writes calls on a texture `t` of one dimension. Integer arguments alternate in sign."""

    def __init__(self, dimension):
        self.dimension = dimension
        self.wgsl = dimension.replace("-", "_")
        self.is_cube = dimension.startswith("cube")
        self.is_array = dimension.endswith("array")
        self.axes = 3 if self.is_cube else int(dimension[0])
        self.turn = 0

    def integer(self, text, width=1):
        self.turn += 1
        scalar = "iu"[self.turn // 2 % 2] + "32"
        return f"{scalar}({text})" if width == 1 else f"vec{width}<{scalar}>({text})"

    def layer(self):
        return self.integer("(pixel.x + pixel.y) % 3") if self.is_array else ""

    def texel(self):
        place = ["pixel.x", "pixel.yx / vec2(1, 2)", "vec3(pixel.yx / vec2(1, 2), pixel.x % 2)"]
        return arguments(self.integer(place[self.axes - 1], self.axes), self.layer())

    def place(self):
        if self.is_cube:
            return arguments(
                "vec3(uv * vec2(1.7, -2.3) - vec2(0.6, -1.2), 0.7 - uv.x)", self.layer()
            )
        place = ["uv.x * 1.3 + uv.y * 0.17", "uv * vec2(0.71, 1.23) - 0.13", "uv.xyx * 0.77 - 0.13"]
        return arguments(place[self.axes - 1], self.layer())

    def offsets(self):
        if self.is_cube or self.axes == 1:
            return [""]
        return ["", "vec2(-8, 3)" if self.axes == 2 else "vec3(7, -2, 1)"]

    def queries(self, has_levels):
        padding = ["0, 0, 0", "0, 0", "0"][1 if self.is_cube else self.axes - 1]
        calls = ["textureDimensions(t)"]
        if has_levels and self.axes > 1:
            calls += [f"textureDimensions(t, {self.integer('pixel.x % 3')})" for _ in range(3)]
        texts = [f"vec4f(vec4u({call}, {padding}))" for call in calls]
        texts += ["vec4f(f32(textureNumLevels(t)))"] * has_levels
        return texts + ["vec4f(f32(textureNumLayers(t)))"] * self.is_array

    def loads(self):
        if self.is_cube:
            return []
        levels = [self.integer("pixel.y % 3" if self.axes > 1 else "0") for _ in range(3)]
        return [f"textureLoad(t, {self.texel()}, {level})" for level in levels]

    def gathers(self, sampled):
        if self.dimension in ("1d", "3d"):
            return []
        heads = ["textureGather(t, s", "textureGatherCompare(t, comparing"]
        tails = ["", "uv.y"]
        if sampled != "depth":
            heads, tails = [f"textureGather({i}, t, s" for i in ("0", "1u", "2i", "3")], [""] * 4
        return self._calls(zip(heads, tails, strict=True))

    def samples(self, sampled, stage):
        """The implicit level of detail needs the fragment stage."""
        gradients = ", ".join(f"vec{self.axes}f({g})" for g in ("0.11 + uv.x / 9", "uv.y / 5"))
        if sampled == "depth":
            explicit = [("textureSampleLevel(t, s", self.integer("pixel.x % 3")) for _ in range(3)]
            explicit += [("textureSampleCompareLevel(t, comparing", "uv.y")]
            implicit = [("textureSample(t, s", ""), ("textureSampleCompare(t, comparing", "uv.y")]
        elif self.axes == 1:
            explicit, implicit = [("textureSampleLevel(t, s", "0")], [("textureSample(t, s", "")]
        else:
            explicit = [
                ("textureSampleLevel(t, s", "uv.x * 2"),
                ("textureSampleGrad(t, s", gradients),
            ]
            implicit = [("textureSample(t, s", ""), ("textureSampleBias(t, s", "-0.6")]
        calls = self._calls(explicit + implicit * (stage == "fragment"))
        if (self.dimension, sampled) == ("2d", "f32"):
            calls.append("textureSampleBaseClampToEdge(t, s, uv * 1.6 - 0.3)")
        return calls

    def _calls(self, forms):
        return [
            arguments(head, self.place(), tail, offset) + ")"
            for head, tail in forms
            for offset in self.offsets()
        ]


def sampled_texture(dimension, sampled, stage):
    kind = Kind(dimension)
    type = f"texture_depth_{kind.wgsl}" if sampled == "depth" else f"texture_{kind.wgsl}<{sampled}>"
    declarations = f"""
    @group(0) @binding(1) var t: {type};
    @group(0) @binding(2) var s: sampler;
    @group(0) @binding(3) var comparing: sampler_comparison;"""
    calls = kind.loads() + kind.gathers(sampled)
    if sampled in ("f32", "depth"):
        calls += kind.samples(sampled, stage)
    bindings = [
        Binding(0, 1, "sampled", noise(FORMATS[sampled], dimension, 1 if kind.axes == 1 else 3)),
        Binding(0, 2, "sampler", Sampler(sampled == "f32", "repeat")),
        Binding(0, 3, "sampler", Sampler(True, compare="less")),
    ]
    expressions = kind.queries(has_levels=True) + [f"vec4f({call})" for call in calls]
    return probe(f"{type} in {stage}", stage, declarations, expressions, bindings, tolerance=1e-4)


def multisampled_textures():
    formats = {"f32": "rgba16float", "i32": "rgba16sint", "u32": "rgba16uint"}
    textures = [Texture(f, (5, 4, 1), samples=4) for f in (*formats.values(), "depth32float")]
    fill = """
    struct Outputs {
        @location(0) f: vec4f, @location(1) i: vec4i, @location(2) u: vec4u,
        @builtin(frag_depth) depth: f32,
    }
    @fragment fn fragment(@builtin(position) at: vec4f, @builtin(sample_index) n: u32) -> Outputs {
        let value = vec4(vec2u(at.xy), n, 7);
        return Outputs(vec4f(value) / 4, -vec4i(value), value, f32(value.x * 4 + n) / 32);
    }"""
    types = [*(f"texture_multisampled_2d<{t}>" for t in formats), "texture_depth_multisampled_2d"]
    declarations = "".join(
        f"@group(0) @binding({i + 1}) var t{i}: {t};" for i, t in enumerate(types)
    )
    calls = [
        "vec4f(textureLoad({0}, pixel, pixel.x))",
        "vec4f(textureLoad({0}, vec2i(pixel.yx), i32(3 - pixel.x)))",
        "vec4f(vec4(textureDimensions({0}), textureNumSamples({0}), 0))",
    ]
    expressions = [call.format(f"t{i}") for i in range(4) for call in calls]
    bindings = [Binding(0, i + 1, "sampled", texture) for i, texture in enumerate(textures)]
    filling = draw(fill, textures[:3], depth=Depth(textures[3]))
    return probe(
        "texture_multisampled_2d", "compute", declarations, expressions, bindings, [filling]
    )


def storage_textures(name, access, cases):
    """Each case is a format and a dimension."""
    declarations, expressions, bindings = [], [], []
    for binding, (format, dimension) in enumerate(cases, start=1):
        kind, t = Kind(dimension), f"t{binding}"
        declared = {"read-only": "read", "write-only": "write", "read-write": "read_write"}[access]
        type = f"texture_storage_{kind.wgsl}<{format}, {declared}>"
        vector = VECTORS[sample_type(format)]
        place = ["pixel.x + pixel.y * 4", "pixel", "vec3(pixel, pixel.x % 3)"][kind.axes - 1]
        place = arguments(kind.integer(place, kind.axes), kind.layer())
        value = f"vec4f(vec2f(pixel), uv) * {'0.23' if vector == 'vec4f' else '3'}"
        value = f"{vector}({value} * {'-1' if 'sint' in format or 'snorm' in format else '1'})"
        old = f"textureLoad({t}, {place})" if access != "write-only" else f"{vector}()"
        store = f"textureStore({t}, {place}, old + {value});" * (access != "read-only")
        declarations.append(f"""
        @group(0) @binding({binding}) var {t}: {type};
        fn access_{t}(pixel: vec2u, uv: vec2f) -> {vector} {{
            if pixel.y >= {2 if kind.axes == 1 else 4} {{ return {vector}(); }}
            let old = {old};
            {store}
            return old;
        }}""")
        expressions.append(f"vec4f(access_{t}(pixel, uv)) /* {type} */")
        expressions += (query.replace("(t)", f"({t})") for query in kind.queries(has_levels=False))
        bindings.append(Binding(0, binding, access, noise(format, dimension)))
    return probe(
        f"{access} texture_storage {name}", "compute", "".join(declarations), expressions, bindings
    )


def round_trip(formats):
    """Dawn lacks these formats on lavapipe, so one pass writes values that another must read."""
    values = {"unorm": [1 / 3, 1, 2 / 3, 0], "snorm": [-1, 1, 0, -1], "float": [0.5, 6, 2, 1]}
    values |= {"uint": [200, 7, 9, 2], "sint": [-100, 7, 9, -2]}
    declarations, stores, loads, expected = "", "", "", []
    for i, format in enumerate(formats):
        value = next(value for suffix, value in values.items() if format.endswith(suffix))
        channels = len(re.findall("[rgba]", re.match(r"[rgba\d]+", format)[0]))
        declarations += f"@group(1) @binding({i}) var t{i}: texture_storage_2d<{format}, ACCESS>;"
        stores += f"textureStore(t{i}, vec2(1, 0), {VECTORS[sample_type(format)]}{tuple(value)});"
        loads += f"texels[{i}] = vec4f(textureLoad(t{i}, vec2(1, 0)));"
        expected += value[:channels] + [0, 0, 0, 1][channels:]
    textures, texels = [Texture(format, (2, 1, 1)) for format in formats], Buffer(16 * len(formats))

    def dispatch(access, body):
        wgsl = f"""{declarations.replace("ACCESS", access)}
        @group(0) @binding(0) var<storage, read_write> texels: array<vec4f>;
        @compute @workgroup_size(1) fn main() {{ {body} }}"""
        bindings = [Binding(1, i, f"{access}-only", t) for i, t in enumerate(textures)]
        return Dispatch(Shader(wgsl), [Binding(0, 0, "write", texels), *bindings])

    passes = [dispatch("write", stores), dispatch("read", loads)]
    name = f"tier 1 texture_storage from {formats[0]}"
    return Scene(name, passes, {texels: expected}, 1e-5, labels=formats)


def texture_barrier():
    wgsl = """
    @group(0) @binding(0) var t: texture_storage_2d<r32uint, read_write>;
    @compute @workgroup_size(16, 8) fn main(@builtin(local_invocation_id) id: vec3u) {
        let opposite = textureLoad(t, vec2(15, 7) - id.xy);
        textureBarrier();
        textureStore(t, id.xy, opposite);
    }"""
    texture = noise("r32uint", "2d")
    dispatch = Dispatch(Shader(wgsl), [Binding(0, 0, "read-write", texture)])
    return Scene("textureBarrier", [dispatch], {texture: np.frombuffer(texture.data, "u4")[::-1]})


def textures_as_values():
    declarations = """
    @group(0) @binding(1) var a: texture_2d<f32>;
    @group(0) @binding(2) var b: texture_2d<f32>;
    @group(0) @binding(3) var near: sampler;
    @group(0) @binding(4) var linear: sampler;
    fn inner(t: texture_2d<f32>, s: sampler, uv: vec2f) -> vec4f { return textureSample(t, s, uv); }
    fn outer(s: sampler, t: texture_2d<f32>, uv: vec2f) -> vec4f {
        let same = t;
        return inner(same, s, uv * 0.7) + inner(a, s, uv * 0.3);
    }"""
    resources = noise("rgba8unorm", "2d", 2), noise("rgba16float", "2d"), Sampler(), Sampler(True)
    kinds = "sampled", "sampled", "sampler", "sampler"
    bindings = [Binding(0, i + 1, kinds[i], resource) for i, resource in enumerate(resources)]
    expressions = [f"outer({s}, {t}, uv)" for s in ("near", "linear") for t in "ab"]
    return probe("textures as values", "fragment", declarations, expressions, bindings)


def scenes():
    for dimension in SIZES:
        yield from (sampled_texture(dimension, type, "fragment") for type in ("f32", "i32", "u32"))
        yield sampled_texture(dimension, "f32", "compute")
        if dimension not in ("1d", "3d"):
            yield from (sampled_texture(dimension, "depth", s) for s in ("fragment", "compute"))
    yield from (multisampled_textures(), texture_barrier(), textures_as_values())
    for access in ("read-only", "write-only", "read-write"):
        for dimension in ("1d", "2d", "2d-array", "3d"):
            cases = [(format, dimension) for format in ("r32float", "r32sint", "r32uint")]
            yield storage_textures(dimension, access, cases)
    for access, formats in {"read-only": [], "write-only": ["bgra8unorm"]}.items():
        for some in (CORE_FORMATS[:7], CORE_FORMATS[7:] + formats):
            yield storage_textures(f"from {some[0]}", access, [(format, "2d") for format in some])
    yield from (round_trip(TIER1_FORMATS[i : i + 8]) for i in range(0, len(TIER1_FORMATS), 8))
