"""Microsoft's DXIL validator and disassembler, DXC and FXC, under Wine."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from . import tools
from .host import Host, JudgeError

VALIDATE, DISASSEMBLE, COMPILE_DXC, COMPILE_FXC = range(4)
HASH = slice(4, 20)

CHROME_DXC_FLAGS = (
    *("-HV", "2021", "-Gis", "-Zpr", "-O3"),
    *("-opt-disable", "structurize-loop-exits-for-unroll"),
)
FXC_ROW_MAJOR, FXC_IEEE_STRICT, FXC_LEVEL_0 = 1 << 3, 1 << 13, 1 << 14
FXC_UNBOUNDED_TABLES = 1 << 20
CHROME_FXC_FLAGS = FXC_ROW_MAJOR | FXC_IEEE_STRICT | FXC_LEVEL_0


class Compiled(NamedTuple):
    code: bytes
    warnings: str
    seconds: float  # of the best run, measured around the compiler's call


def profile(stage: str, shader_model: str) -> str:
    """("fragment", "6.2") gives "ps_6_2"."""
    prefix = {"vertex": "vs", "fragment": "ps", "compute": "cs"}[stage]
    return f"{prefix}_{shader_model.replace('.', '_')}"


def _text(field: bytes) -> str:
    return field.rstrip(b"\0").decode(errors="replace")


class Microsoft(Host):
    """Every method raises JudgeError, with the judge's own words, where the input is refused."""

    timeout = 900  # FXC takes minutes on some shaders

    def __init__(self) -> None:
        tools.install()
        sources = [tools.HOSTS / "microsoft.c", tools.HOSTS / "wire.h"]
        flags = ["-Wl,--stack,0x4000000"]  # The compilers recurse deeply.
        build = functools.partial(tools.compile_c, "x86_64-w64-mingw32-gcc", sources, flags)
        program = tools.cached_build("microsoft.exe", sources, build)
        super().__init__(
            ["wine", program, f"Z:{tools.WEBGPU}/dist/win32-x64"],
            WINEPREFIX=str(tools.CACHE / "wine"),
            WINEDEBUG="-all",
            WINEDLLOVERRIDES="d3dcompiler_47=n;mscoree,mshtml=",
        )

    def validate(self, container: bytes) -> None:
        """Passes if the container is valid and bears the hash that the validator would write."""
        unsigned = bytearray(container)
        unsigned[HASH] = bytes(16)
        signed = self.request([VALIDATE, bytes(unsigned)])[0]
        if signed != container:
            raise JudgeError(f"the hash is {container[HASH].hex()}, not {signed[HASH].hex()}")

    def disassemble(self, container: bytes) -> str:
        return _text(self.request([DISASSEMBLE, container])[0])

    def dxc(
        self,
        hlsl: str,
        entry: str,
        profile: str,
        flags: Sequence[str] = CHROME_DXC_FLAGS,
        *,
        runs: int = 1,
    ) -> Compiled:
        """From shader model 6.2, add "-enable-16bit-types" to the flags for f16."""
        words = ["-E", entry, "-T", profile, *flags]
        wide = [f"{word}\0".encode("utf-16-le") for word in words]
        code, warnings, seconds = self.request([COMPILE_DXC, hlsl, runs, wide])
        return Compiled(code, _text(warnings), float(seconds))

    def fxc(
        self,
        hlsl: str,
        entry: str,
        profile: str,
        flags: int = CHROME_FXC_FLAGS,
    ) -> Compiled:
        code, warnings, seconds = self.request([COMPILE_FXC, hlsl, entry, profile, flags])
        return Compiled(code, _text(warnings), float(seconds))
