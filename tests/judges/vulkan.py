"""Vulkan, on lavapipe or on a real GPU. It runs SPIR-V.

A "sampled" binding and a "sampler" binding at one place are a combined image sampler. The one
"constants" binding is the push constants.
"""

import shutil
from pathlib import Path

from . import tools, vkd3d
from .device import Device


def _vulkan_formats() -> dict[str, int]:
    formats = {"rgb10a2unorm": 64, "rgb10a2uint": 68, "rg11b10ufloat": 122, "bgra8unorm": 44}
    formats |= {"depth16unorm": 124, "depth32float": 126, "rgba8unorm-srgb": 43}
    narrow = {"unorm": 0, "snorm": 1, "uint": 4, "sint": 5}
    families = [
        ({"r8": 9, "rg8": 16, "rgba8": 37}, narrow),
        ({"r16": 70, "rg16": 77, "rgba16": 91}, narrow | {"float": 6}),
        ({"r32": 98, "rg32": 101, "rgb32": 104, "rgba32": 107}, {"uint": 0, "sint": 1, "float": 2}),
    ]
    for firsts, types in families:
        formats |= {name + type: firsts[name] + types[type] for name in firsts for type in types}
    return formats


VULKAN_FORMATS = _vulkan_formats()


def _program() -> list[Path]:
    return tools.unstable_host([tools.HOSTS / "vulkan.c"], ["vulkan"])


class Vulkan(Device):
    """Runs on lavapipe, or, given a folder that `pack` filled, on the machine's own GPU."""

    def __init__(self, packed: Path | None = None) -> None:
        if packed is None:
            super().__init__(_program())
            return
        command = tools.packed_command(packed, "vulkan")
        super().__init__(command, __GL_SHADER_DISK_CACHE="0")

    def native_format(self, format: str) -> int:
        return VULKAN_FORMATS[format]


def pack(folder: Path) -> None:
    """Adds this host to what vkd3d.pack copies, which has all the libraries that it needs."""
    vkd3d.pack(folder)
    shutil.copy(_program()[-1], folder / "vulkan")
