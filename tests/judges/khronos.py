"""Khronos's judges of SPIR-V and GLSL. Each call starts a process; a refusal raises JudgeError."""

import tempfile
from pathlib import Path

from . import tools
from .host import JudgeError

GLSLANG_STAGES = {"vertex": "vert", "fragment": "frag", "compute": "comp"}


def _output(name: str, *arguments: str | Path, stdin: bytes) -> bytes:
    done = tools.run(name, *arguments, stdin=stdin)
    if done.returncode:
        raise JudgeError(f"{name}: {(done.stdout + done.stderr).decode(errors='replace')}")
    return done.stdout


def spirv_val(module: bytes, environment: str = "vulkan1.3", *options: str) -> None:
    _output("spirv-val", "--target-env", environment, *options, "-", stdin=module)


def spirv_dis(module: bytes) -> str:
    return _output("spirv-dis", "-", stdin=module).decode()


def spirv_as(text: str, environment: str = "vulkan1.1") -> bytes:
    return _output("spirv-as", "--target-env", environment, "-o", "-", "-", stdin=text.encode())


def spirv_opt(module: bytes, *options: str) -> bytes:
    return _output("spirv-opt", *(options or ["-O"]), "-o", "-", "-", stdin=module)


def glslang_check(glsl: str, stage: str) -> None:
    """As OpenGL would compile and link it."""
    _output("glslang", "--stdin", "-S", GLSLANG_STAGES[stage], "-l", stdin=glsl.encode())


def glslang_spirv(glsl: str, stage: str, environment: str = "vulkan1.1", *options: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "out.spv")
        given = ["--stdin", "-S", GLSLANG_STAGES[stage], "--target-env", environment, *options]
        _output("glslang", *given, "-o", module, stdin=glsl.encode())
        return module.read_bytes()
