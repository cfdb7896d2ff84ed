"""The other WGSL compilers: Tint's command, and naga as a host."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from . import tools
from .host import Host, JudgeError


def tint(source: str | bytes, target: str = "none", *options: str) -> bytes:
    """Translates WGSL text or SPIR-V bytes to "wgsl", "spirv", "glsl" or "none" (only checks).

    Each call starts a process. For many verdicts, Dawn.messages asks the same compiler faster.
    """
    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder, "in.wgsl" if isinstance(source, str) else "in.spv")
        given.write_bytes(source.encode() if isinstance(source, str) else source)
        output = Path(folder, "out")
        output.touch()
        done = tools.run("tint", "--format", target, "-o", output, *options, given)
        if done.returncode:
            raise JudgeError((done.stdout + done.stderr).decode(errors="replace"))
        return output.read_bytes()


class Translated(NamedTuple):
    code: bytes
    seconds: float  # of the best run, from source to output


def _build_naga(program: Path) -> None:
    folder = tools.CACHE / "naga"
    shutil.copytree(tools.HOSTS / "naga", folder, dirs_exist_ok=True, copy_function=shutil.copy)
    crates = tools.UNSTABLE / "usr/share/cargo/registry"
    line = [
        *(str(tools.CACHE / "bin/cargo"), "build", "--quiet", "--release", "--offline"),
        *("--config", "source.crates-io.replace-with='debian'"),
        *("--config", f"source.debian.directory='{crates}'"),
        *("--target-dir", "target"),
    ]
    settings = tools.environment(RUSTC=str(tools.CACHE / "bin/rustc"), CARGO_HOME=str(folder))
    subprocess.run(line, check=True, cwd=folder, env=settings)
    shutil.copy(folder / "target/release/naga-host", program)


class Naga(Host):
    """The first use on a machine compiles naga, which takes minutes."""

    def __init__(self) -> None:
        tools.install("naga")
        sources = sorted((tools.HOSTS / "naga").iterdir())
        super().__init__([tools.cached_build("naga", sources, _build_naga)])

    def translate(
        self,
        source: str | bytes,
        target: str,
        entry: str = "",
        overrides: Mapping[str, float] | None = None,
        *,
        runs: int = 1,
    ) -> Translated:
        """WGSL or SPIR-V to "spirv", "hlsl" (model 6.5), "glsl" (450), "wgsl", or only "check"."""
        values = " ".join(f"{name}={float(value)}" for name, value in (overrides or {}).items())
        code, seconds = self.request([source, target, entry, values, runs])
        return Translated(code, float(seconds))
