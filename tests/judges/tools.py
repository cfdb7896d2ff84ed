"""Where the judges are installed, and how their hosts are built."""

import fcntl
import functools
import hashlib
import os
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOSTS = Path(__file__).resolve().parent / "hosts"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "umber"
UNSTABLE = CACHE / "unstable"
UNSTABLE_LIBRARIES = UNSTABLE / "usr/lib/x86_64-linux-gnu"
LOADER = "ld-linux-x86-64.so.2"
WEBGPU = CACHE / "node_modules/webgpu"


def environment(**settings: str) -> dict[str, str]:
    """A judge's environment. A sanitizer that is preloaded for libumber stays out of it."""
    inherited = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    return inherited | settings


@functools.cache
def install(part: str = "judges") -> None:
    """Runs one part of tools/setup."""
    subprocess.run([ROOT / "tools/setup", part], check=True, env=environment(), stdout=2)


def command(name: str) -> Path:
    """tint, spirv-val, spirv-dis, spirv-as, spirv-opt, glslang, in-unstable..."""
    install()
    return CACHE / "bin" / name


def run(name: str, *arguments: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess:
    """Runs one of the commands above and captures its output, as bytes."""
    line = [command(name), *arguments]
    return subprocess.run(line, input=stdin, capture_output=True, env=environment(), timeout=120)


def cached_build(name: str, sources: Iterable[Path], build: Callable[[Path], object]) -> Path:
    """The file that `build` writes, made once for each content of the sources."""
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    program = CACHE / "hosts" / f"{digest[:16]}-{name}"
    program.parent.mkdir(parents=True, exist_ok=True)
    with open(program.with_name(f"{name}.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            draft = program.with_name(f"draft-{name}")
            build(draft)
            draft.rename(program)
    return program


def compile_c(compiler: str, sources: Sequence[Path], flags: Sequence[str], output: Path) -> None:
    files = [source for source in sources if source.suffix == ".c"]
    warnings = ["-Wall", "-Wextra", "-Wshadow", "-Werror"]
    line = [compiler, "-std=gnu11", "-O1", *warnings, f"-I{HOSTS}", *files, *flags, "-o", output]
    subprocess.run(line, check=True, env=environment())  # type: ignore[arg-type]


def unstable_flags(libraries: Sequence[str]) -> list[str]:
    """Compiler flags for a program that uses libraries of the unstable folder."""
    include = UNSTABLE / "usr/include"
    return [
        *("-idirafter", str(include), "-isystem", str(include / "vkd3d")),
        *(str(UNSTABLE_LIBRARIES / f"lib{library}.so") for library in libraries),
        "-Wl,--allow-shlib-undefined",
    ]


def unstable_host(sources: Sequence[Path], libraries: Sequence[str]) -> list[Path]:
    """Builds a C host on the unstable folder's libraries ("vulkan", "EGL"); gives its command."""
    install()
    build = functools.partial(compile_c, "gcc", sources, unstable_flags(libraries))
    program = cached_build(sources[0].stem, [*sources, HOSTS / "wire.h", HOSTS / "job.h"], build)
    return [command("in-unstable"), program]


def amalgamate(folder: Path) -> None:
    """Writes umber.c and umber.h into the folder."""
    script = ROOT / "cmake/amalgamate.cmake"
    subprocess.run(["cmake", f"-DOUTPUT={folder}", "-P", str(script)], check=True)


def packed_command(folder: Path, name: str) -> list[str]:
    """Starts a host that was packed into the folder, with its own loader and libraries."""
    libraries = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    return [str(folder / LOADER), "--library-path", libraries, str(folder / name)]
