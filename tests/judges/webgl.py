"""WebGL2 in headless Chromium, on ANGLE and SwiftShader.

It runs one draw into one target that starts as zeros, with float attributes, and reads back that
target alone. Bindings are as opengl.py has them.
"""

import base64
import json
import shutil
from typing import Any

from . import jobs, tools
from .host import Host
from .jobs import Buffer, Draw, Pass, Resource, Results, Sampler, Texture
from .opengl import Named, describe_format

TARGETS = {"1d": "2D", "2d": "2D", "2d-array": "2D_ARRAY", "cube": "CUBE_MAP", "3d": "3D"}
TOPOLOGIES = {"triangle-list": "TRIANGLES", "triangle-strip": "TRIANGLE_STRIP"}
ARRAYS = {
    "BYTE": "Int8Array",
    "SHORT": "Int16Array",
    "INT": "Int32Array",
    "FLOAT": "Float32Array",
    "UNSIGNED_BYTE": "Uint8Array",
    "UNSIGNED_SHORT": "Uint16Array",
    "UNSIGNED_INT": "Uint32Array",
    "HALF_FLOAT": "Uint16Array",
}


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _texture(texture: Texture) -> dict[str, Any]:
    internal, type, channels = describe_format(texture.format)
    layout = ["RED", "RG", "RGB", "RGBA"][channels - 1] + "_INTEGER" * texture.format.endswith(
        "int"
    )
    if jobs.sample_type(texture.format) == "depth":
        layout = "DEPTH_COMPONENT"
    data, levels = texture.data or bytes(texture.byte_count), []
    for width, height, depth in map(texture.level_size, range(texture.levels)):
        size = width * height * depth * jobs.texel_size(texture.format)
        levels.append({"size": [width, height, depth], "data": _text(data[:size])})
        data = data[size:]
    format = {"internal": internal, "layout": layout, "type": type, "array": ARRAYS[type]}
    return {"target": f"TEXTURE_{TARGETS[texture.dimension]}", "format": format, "levels": levels}


def _sampler(sampler: Sampler) -> dict[str, str]:
    filter = "LINEAR" if sampler.linear else "NEAREST"
    address = sampler.address.replace("mirror", "mirrored").replace("-", "_").upper()
    settings = {"MAG_FILTER": filter, "MIN_FILTER": f"{filter}_MIPMAP_{filter}"}
    settings |= {f"WRAP_{axis}": address for axis in "STR"}
    if sampler.compare:
        assert sampler.compare == "less"
        settings |= {"COMPARE_MODE": "COMPARE_REF_TO_TEXTURE", "COMPARE_FUNC": "LESS"}
    return {f"TEXTURE_{name}": value for name, value in settings.items()}


def _resource(resource: Resource) -> object:
    if isinstance(resource, Buffer):
        return _text(resource.data)
    return _texture(resource) if isinstance(resource, Texture) else _sampler(resource)


def _draw(draw: Draw) -> dict[str, Any]:
    (target,) = draw.targets
    bindings = [
        {"kind": b.kind, "unit": b.binding, "name": b.name, "resource": _resource(b.elements[0])}
        for b in draw.bindings
        if isinstance(b, Named)
    ]
    attributes = [
        attribute._asdict()
        | {"data": _text(vertices.buffer.data), "channels": jobs.texel_size(attribute.format) // 4}
        | {"stride": vertices.stride, "divisor": int(vertices.per_instance)}
        for vertices in draw.vertices
        for attribute in vertices.attributes
    ]
    return {
        "target": _texture(target.texture),
        "depth": draw.depth and _texture(draw.depth.texture),
        "bindings": bindings,
        "attributes": attributes,
        "topology": TOPOLOGIES[draw.topology],
        "count": draw.count,
        "instances": draw.instances,
    }


class WebGl(Host):
    def __init__(self) -> None:
        tools.install("browser")
        node = ["sh", "-c", 'exec "$@" 3>&1 1>&2', "sh", "node", str(tools.HOSTS / "webgl.mjs")]
        playwright = tools.CACHE / "node_modules/playwright-core"
        super().__init__([*node, playwright, str(shutil.which("chromium"))])

    def compile(self, **shaders: str) -> None:
        """Takes `vertex` or `fragment`, or both, which it links."""
        self.request([0, json.dumps({"shaders": shaders})])

    def run(self, *passes: Pass) -> Results:
        (draw,) = passes
        assert isinstance(draw, Draw)
        shaders = {"vertex": draw.vertex.code, "fragment": draw.fragment.code}
        request = json.dumps({"shaders": shaders, "draw": _draw(draw)}, default=bytes.decode)
        return Results({draw.targets[0].texture: self.request([0, request])[0]})
