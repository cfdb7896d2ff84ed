"""Direct3D 12 as vkd3d implements it, on lavapipe or on a real GPU. It runs DXIL and DXBC."""

import itertools
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import tools
from .device import Device
from .host import encode
from .jobs import Binding, Pass, Results, Root, Table


def _dxgi_formats() -> dict[str, int]:
    formats = {"rgb10a2unorm": 24, "rgb10a2uint": 25, "rg11b10ufloat": 26, "bgra8unorm": 87}
    formats |= {"depth32float": 40, "depth16unorm": 55}
    wide, narrow = ("float", "uint", "sint"), ("unorm", "uint", "snorm", "sint")
    runs = [
        *((first, name, wide) for first, name in {2: "rgba32", 6: "rgb32", 16: "rg32"}.items()),
        *((41, "r32", wide), (10, "rgba16", ("float", *narrow)), (34, "rg16", ("float", *narrow))),
        *((54, "r16", ("float",)), (56, "r16", narrow), (49, "rg8", narrow), (61, "r8", narrow)),
        (28, "rgba8", ("unorm", "unorm-srgb", *narrow[1:])),
    ]
    for first, name, types in runs:
        formats |= {name + type: first + i for i, type in enumerate(types)}
    return formats


DXGI_FORMATS = _dxgi_formats()


def _program() -> list[Path]:
    return tools.unstable_host([tools.HOSTS / "d3d12.c"], ["vkd3d-utils"])


def default_root(bindings: Sequence[Binding]) -> Root:
    """A table of views, a table of samplers, and the root constants."""
    views = [b for b in bindings if b.kind not in ("sampler", "constants")]
    samplers = [b for b in bindings if b.kind == "sampler"]
    tables = [Table(table) for table in (views, samplers) if table]
    return Root([*tables, *(b for b in bindings if b.kind == "constants")])


def _offsets(table: Table) -> list[int]:
    if table.offsets is not None:
        return list(table.offsets)
    lengths = [len(binding.elements) for binding in table.bindings]
    return list(itertools.accumulate(lengths[:-1], initial=0))


class Vkd3d(Device):
    """Runs on lavapipe, or, given a folder that `pack` filled, on the machine's own GPU."""

    def __init__(self, packed: Path | None = None) -> None:
        messages = {"VKD3D_DEBUG": "fixme", "VKD3D_SHADER_DEBUG": "warn"}
        if packed is None:
            super().__init__(_program(), **messages)
            return
        command = tools.packed_command(packed, "d3d12")
        super().__init__(command, **messages, __GL_SHADER_DISK_CACHE="0")

    def native_format(self, format: str) -> int:
        return DXGI_FORMATS[format]

    def run(self, *passes: Pass) -> Results:
        rooted = (replace(work, root=work.root or default_root(work.bindings)) for work in passes)
        return super().run(*rooted)

    def extra(self, work: Pass) -> bytes:
        assert work.root
        parameters = [
            (True, _offsets(parameter)) if isinstance(parameter, Table) else (False, [0])
            for parameter in work.root.parameters
        ]
        return encode((work.root.signature, parameters))


def pack(folder: Path) -> None:
    """Copies the host with its loader and libraries, to be carried to a machine with a GPU."""
    folder.mkdir(parents=True, exist_ok=True)
    program = _program()[-1]
    shutil.copy(program, folder / "d3d12")
    needed = tools.run("in-unstable", "--list", program).stdout.decode()
    loaded_later = ["libvulkan.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libm.so.6"]
    for name in {tools.LOADER, *loaded_later, *re.findall(r"\t(lib\S+) =>", needed)}:
        shutil.copy(tools.UNSTABLE_LIBRARIES / name, folder)
