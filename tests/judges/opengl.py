"""OpenGL on Mesa's llvmpipe. It runs GLSL of every version; hosts/opengl.c has its conventions."""

import functools
import re
from dataclasses import dataclass

from . import tools
from .device import Device
from .host import encode
from .jobs import Binding, Pass

SPECIAL_FORMATS = {
    "bgra8unorm": ("RGBA8", "UNSIGNED_BYTE", 4),
    "rgba8unorm-srgb": ("SRGB8_ALPHA8", "UNSIGNED_BYTE", 4),
    "rgb10a2unorm": ("RGB10_A2", "BYTE", 4),  # the host knows the types of packed formats
    "rgb10a2uint": ("RGB10_A2UI", "BYTE", 4),
    "rg11b10ufloat": ("R11F_G11F_B10F", "BYTE", 3),
    "depth16unorm": ("DEPTH_COMPONENT16", "UNSIGNED_SHORT", 1),
    "depth32float": ("DEPTH_COMPONENT32F", "FLOAT", 1),
}


@dataclass(frozen=True, eq=False)
class Named(Binding):
    """A uniform block, a sampler or the constants, which the host finds by name."""

    name: str = ""


@functools.cache
def _enumerants() -> dict[str, int]:
    header = (tools.UNSTABLE / "usr/include/GL/glcorearb.h").read_text()
    return {name: int(value, 16) for name, value in re.findall(r"GL_(\w+) +(0x\w{4})\n", header)}


def describe_format(format: str) -> tuple[str, str, int]:
    """The internal format, the type of a channel, and the number of channels."""
    if format in SPECIAL_FORMATS:
        return SPECIAL_FORMATS[format]
    channels, bits, kind = re.split(r"(\d+)", format)
    suffix = {"unorm": "", "snorm": "_SNORM", "uint": "UI", "sint": "I", "float": "F"}[kind]
    integer = "UNSIGNED_" * kind.startswith("u") + {"8": "BYTE", "16": "SHORT", "32": "INT"}[bits]
    type = "HALF_" * (bits == "16") + "FLOAT" if kind == "float" else integer
    return channels.upper() + bits + suffix, type, len(channels)


class OpenGl(Device):
    def __init__(self) -> None:
        super().__init__(tools.unstable_host([tools.HOSTS / "opengl.c"], ["EGL", "OpenGL"]))

    def native_format(self, format: str) -> int:
        internal, type, channels = describe_format(format)
        values = _enumerants()
        return values[internal] | (values[type] - values["BYTE"]) << 16 | channels << 20

    def extra(self, work: Pass) -> bytes:
        return encode(tuple(b.name if isinstance(b, Named) else "" for b in work.bindings))
