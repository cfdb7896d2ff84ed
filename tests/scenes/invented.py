"""Invents inputs for somebody else's fragment or compute shader, from Umber's reflection of it.

Floats lie between 0.1 and 1, and integers are small, so that loops end and indices are in range.
"""

import dataclasses
import re

import numpy as np

from judges.jobs import Binding, Buffer, Depth, Dispatch, Draw, Sampler, Shader, Target, Texture

from .scene import channel_type

ELEMENTS = 256  # of an array of run-time length
SIZES = {
    "1d": (16, 1, 1),
    "2d": (16, 16, 1),
    "2d-array": (16, 16, 4),
    "cube": (16, 16, 6),
    "cube-array": (16, 16, 24),
    "3d": (16, 16, 16),
}
SAMPLED = {"f32": "rgba16float", "i32": "rgba16sint", "u32": "rgba16uint"}
TARGETS = {"f32": "32float", "i32": "32sint", "u32": "32uint"}
BUFFERS = {"uniform": "uniform", "read-only-storage": "read", "storage": "write"}
ACCESSES = {"read": "read-only", "write": "write-only", "read_write": "read-write"}


class Unsupported(Exception):
    """Inputs of this kind are not invented."""


def scalar_of(type):
    return re.search(r"[fiu]32", type)[0]


def width_of(type):
    return int(type[3]) if type.startswith("vec") else 1


class Inventor:
    def __init__(self, reflection):
        self.reflection = reflection
        self.random = np.random.default_rng(7)

    def float_mask(self, type):
        """For each word of the type, whether it is a float."""
        if "struct" in type:
            mask = np.zeros(type["size"] // 4, bool)
            for member in self.reflection["structs"][type["struct"]]["members"]:
                inner, start = self.float_mask(member["type"]), member["offset"] // 4
                mask = np.pad(mask, (0, max(0, start + inner.size - mask.size)))
                mask[start : start + inner.size] = inner
            return mask
        if "element" in type:
            element = self.float_mask(type["element"])
            padded = np.pad(element, (0, type["stride"] // 4 - element.size))
            return np.tile(padded, type["count"] or ELEMENTS)
        return np.full(type["size"] // 4, "f32" in type["name"])

    def data(self, type):
        mask = self.float_mask(type)
        floats = self.random.uniform(0.1, 1, mask.size).astype("f4").view("u4")
        return np.where(mask, floats, self.random.integers(1, 4, mask.size, "u4")).tobytes()

    def texture(self, format, dimension):
        texture, type = Texture(format, SIZES[dimension], b"", dimension), channel_type(format)
        count = texture.byte_count // type.itemsize
        top = np.iinfo(type).max if "norm" in format else 1 if type.kind == "f" else 3.9
        values = self.random.uniform(0.1, 1, count) * top
        return dataclasses.replace(texture, data=values.astype(type).tobytes())

    def resource(self, row):
        """The binding's kind, and what to bind."""
        type = row["type"]["name"]
        if row["kind"] in BUFFERS:
            if type.startswith("buffer"):
                raise Unsupported(type)
            return BUFFERS[row["kind"]], Buffer(self.data(row["type"]))
        if type.startswith("sampler"):
            return "sampler", Sampler(compare="less" if "comparison" in type else None)
        if "multisampled" in type or "external" in type or row["part"] != "main":
            raise Unsupported(type)
        if storage := re.search(r"<(\w+), (\w+)>", type):
            return ACCESSES[storage[2]], self.texture(storage[1], row["view_dimension"])
        format = "depth16unorm" if "depth" in type else SAMPLED[scalar_of(type)]
        return "sampled", self.texture(format, row["view_dimension"])

    def vertex_shader(self):
        members, values = "", ""
        for row in (row for row in self.reflection["inputs"] if "location" in row):
            type, mode = row["type"], f"{row['interpolation']}, {row['sampling']}"
            members += f"@location({row['location']}) @interpolate({mode}) "
            members += f"v{row['location']}: {type},"
            mixes = self.random.uniform(0.1, 0.4, (width_of(type), 3))
            parts = (
                f"{scalar_of(type)}(dot(vec3(uv, 1), vec3({a}, {b}, {c})))" for a, b, c in mixes
            )
            values += f"{type}({', '.join(parts)}),"
        return f"""struct Outputs {{ {members} @builtin(position) position: vec4f }}
        @vertex fn main(@builtin(vertex_index) i: u32) -> Outputs {{
            let uv = vec2f(vec2(i & 1, i >> 1)) * 2;
            return Outputs({values} vec4(uv * 2 - 1, 0.5, 1));
        }}"""

    def work(self, shader):
        reflection = self.reflection
        bindings = [
            Binding(row["group"], row["binding"], *self.resource(row))
            for row in reflection["bindings"]
        ]
        immediates = self.data(reflection["immediates"]) if reflection.get("immediates") else b""
        if reflection["stage"] == "compute":
            return Dispatch(shader, bindings, immediates=immediates)

        colors = sorted(
            (r["location"], r["type"]) for r in reflection["outputs"] if "location" in r
        )
        if [location for location, _ in colors] != list(range(len(colors))):
            raise Unsupported("targets with gaps, or two sources")
        formats = (
            ["r", "rg", "rg", "rgba"][width_of(t) - 1] + TARGETS[scalar_of(t)] for _, t in colors
        )
        targets = [Target(Texture(format, (8, 8, 1))) for format in formats]
        depth = Depth(Texture("depth32float", (8, 8, 1)), compare="always")
        vertex = Shader(self.vertex_shader())
        return Draw(vertex, shader, targets, bindings, depth, immediates=immediates)


@np.errstate(all="ignore")
def assert_alike(results, reference):
    """Words must be equal, or close as floats. What WGSL leaves open for NaN is not compared."""
    for resource, data in reference.items():
        type = channel_type(resource.format) if isinstance(resource, Texture) else np.dtype("f4")
        actual, wanted = np.frombuffer(results[resource], type), np.frombuffer(data, type)
        bits = f"u{type.itemsize}"
        is_right = actual.view(bits) == wanted.view(bits)
        if type.kind == "f":
            is_integer = (wanted.view(bits) < 1 << 23) & (wanted != 0) & (type.itemsize == 4)
            is_close = np.isclose(actual, wanted, rtol=2e-3, atol=2e-4) & ~is_integer
            # A small negative integer looks like a NaN, but not the one that arithmetic gives.
            words = wanted.view(bits).astype("u8")
            is_negative = (words > 0xFF800000) & (words != 0xFFC00000)
            is_right |= is_close | (~np.isfinite(wanted) & ~is_negative)
        elif "norm" in resource.format:
            is_right |= np.isclose(actual, wanted, rtol=0, atol=1)
        wrong = np.flatnonzero(~is_right)
        first = wrong[:4]
        assert not wrong.size, f"{wrong.size} wrong: {actual[first]}, not {wanted[first]}"
