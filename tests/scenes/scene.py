import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from judges.jobs import Binding, Buffer, Dispatch, Draw, Pass, Shader, Target, Texture

FULL_SCREEN = """
@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1);
}
"""


def channel_type(format):
    """The numpy type of a texture's channels; packed formats are whole words."""
    if not (match := re.fullmatch(r"[a-z]+(8|16|32)([a-z]+)", format)):
        return np.dtype("u4")
    kind = {"float": "f", "sint": "i", "snorm": "i"}.get(match[2], "u")
    return np.dtype(f"{kind}{int(match[1]) // 8}")


@dataclass
class Scene:
    name: str
    passes: Sequence[Pass]
    expected: dict = field(default_factory=dict)  # arrays by resource; Dawn gives them if empty
    tolerance: float = 0  # for floats; with any, normalised channels may be off by one
    buffer_type: str = "f4"
    labels: Sequence[str] = ()  # what each vec4 of a buffer holds, repeating

    def __str__(self):
        return self.name

    @property
    def wgsl(self):
        stages = (
            [p.vertex, p.fragment] if isinstance(p, Draw) else [p.shader] for p in self.passes
        )
        return "\n".join(shader.code for shaders in stages for shader in shaders)

    def _numbers(self, resource, data):
        type = channel_type(resource.format) if isinstance(resource, Texture) else self.buffer_type
        return np.frombuffer(data, type)

    def _reference(self, dawn):
        arrays = {r: self._numbers(r, data) for r, data in dawn.run(*self.passes).items()}
        assert any(len(set(array)) > 2 for array in arrays.values()), "the scene shows nothing"
        return arrays

    def check(self, route, dawn=None):
        results = route.run(*self.passes)
        for resource, wanted in (self.expected or self._reference(dawn)).items():
            actual = self._numbers(resource, results[resource])
            is_normalised = "norm" in getattr(resource, "format", "")
            slack = (
                self.tolerance if actual.dtype.kind == "f" else bool(self.tolerance) * is_normalised
            )
            wanted = np.ravel(wanted)
            wrong = np.flatnonzero(~np.isclose(actual, wanted, 0, slack, equal_nan=True))
            if wrong.size:
                raise AssertionError(self._describe(resource, wrong, actual, wanted))

    def _describe(self, resource, wrong, actual, wanted):
        places = {}
        for i in wrong:
            has_label = self.labels and isinstance(resource, Buffer)
            places.setdefault(
                self.labels[i // 4 % len(self.labels)] if has_label else "", []
            ).append(i)
        lines = [
            f"{wrong.size} of {actual.size} wrong in {getattr(resource, 'format', 'a buffer')}"
        ]
        for label, indices in places.items():
            first = indices[:6]
            lines.append(f"{label} at {first}: {actual[first]}, not {wanted[first]}")
        return "\n".join(lines)


def words(values):
    """Integers as 32-bit words, wrapped."""
    return np.array(values, "i8").astype("i4")


def program(name, wgsl, expected, inputs=(0,), bindings=(), overrides=None, **settings):
    """A compute shader that reads `input` and fills `output`, directly or by calling `put`."""
    prelude = """
    @group(0) @binding(0) var<storage> input: array<i32>;
    @group(0) @binding(1) var<storage, read_write> output: array<i32>;
    var<private> cursor: u32;
    fn put(value: i32) { output[cursor] = value; cursor++; }
    """
    output = Buffer(b"\xcd" * 4 * len(expected))
    bound = [
        Binding(0, 0, "read", Buffer(words(inputs))),
        Binding(0, 1, "write", output),
        *bindings,
    ]
    dispatch = Dispatch(Shader(wgsl + prelude, "main", overrides or {}), bound, **settings)
    return Scene(name, [dispatch], {output: words(expected)}, buffer_type="i4")


def draw(wgsl, targets, bindings=(), **settings):
    """The entry points are `vertex` and `fragment`; without the first, it covers the target."""
    source = wgsl if "@vertex" in wgsl else wgsl + FULL_SCREEN
    targets = [Target(target) if isinstance(target, Texture) else target for target in targets]
    return Draw(Shader(source, "vertex"), Shader(source, "fragment"), targets, bindings, **settings)


def probe(name, stage, declarations, expressions, bindings=(), before=(), tolerance=1e-5):
    """Records vec4f expressions at each `pixel` (a vec2u) of 4 by 4, as "fragment" or "compute".

    `uv` runs from 0 to 1 over the pixels. Bindings start at 1.
    """
    stores = "\n".join(f"results[row + {i}] = {text};" for i, text in enumerate(expressions))
    wgsl = f"""{declarations}
    @group(0) @binding(0) var<storage, read_write> results: array<vec4f>;
    fn record(pixel: vec2u, uv: vec2f) {{
        let row = (pixel.y * 4 + pixel.x) * {len(expressions)};
        {stores}
    }}"""
    bound = [Binding(0, 0, "write", Buffer(256 * len(expressions))), *bindings]
    if stage == "fragment":
        wgsl += """@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
            record(vec2u(at.xy), at.xy / 4);
            return vec4f();
        }"""
        work = draw(wgsl, [Texture("rgba8unorm", (4, 4, 1))], bound)
    else:
        wgsl += """@compute @workgroup_size(4, 4) fn main(@builtin(local_invocation_id) id: vec3u) {
            record(id.xy, (vec2f(id.xy) + 0.5) / 4);
        }"""
        work = Dispatch(Shader(wgsl), bound)
    return Scene(name, [*before, work], tolerance=tolerance, labels=expressions)
