"""Runs generated programs on a reference and on Umber's routes, and shrinks those that differ."""

import array
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import umber
from judges.dawn import Dawn
from judges.host import JudgeError
from judges.interpreter import Interpreter
from judges.jobs import Binding, Buffer, Dispatch, Runner, Shader
from judges.khronos_routes import Glsl, Spirv
from judges.microsoft import Microsoft
from judges.opengl import OpenGl
from judges.routes import Dxil
from judges.vkd3d import Vkd3d
from judges.vulkan import Vulkan
from text_routes import Hlsl, Wgsl, compile_hlsl

from . import programs

TIMEOUT = 20  # seconds; most programs take a thousandth of that


class HlslDespiteDxc(Hlsl):
    def code(self, output: umber.Output) -> bytes:
        """At -O3, DXC refuses its own output for about one program in 600."""
        try:
            return super().code(output)
        except JudgeError as error:
            if "validation errors" not in str(error):
                raise
        return compile_hlsl(self.microsoft, output, ["-Od"])


@contextmanager
def reference_and_routes() -> Iterator[tuple[Runner, Mapping[str, Runner]]]:
    with (
        Dawn() as dawn,
        Microsoft() as microsoft,
        Vkd3d() as vkd3d,
        Vulkan() as vulkan,
        OpenGl() as opengl,
    ):
        for host in (dawn, microsoft, vkd3d, vulkan, opengl):
            host.timeout = TIMEOUT
        routes: dict[str, Runner] = {
            "DXIL": Dxil(microsoft, vkd3d, share_calls="never"),
            "DXIL, shared": Dxil(microsoft, vkd3d, share_calls="always"),
            "SPIR-V": Spirv(vulkan),
            "GLSL": Glsl(opengl, "450"),
            # vkd3d gets DXC's form of some loops wrong, as in test_dxil_code.py.
            "HLSL": HlslDespiteDxc(microsoft, Interpreter(microsoft), shader_model="6.0"),
            "WGSL, shared": Wgsl(dawn, share_calls="always"),
        }
        yield dawn, routes


def outcome(runner: Runner, source: str, seed: int) -> bytes | str:
    """The buffers that the program writes, or why there are none."""
    inputs = array.array("I", programs.inputs(seed)).tobytes()
    filling = inputs * (programs.BUFFER_WORDS // programs.INPUT_WORDS)
    outputs, kept = Buffer(4 * programs.LANES * programs.OUTPUT_WORDS), Buffer(filling)
    bindings = [
        Binding(0, 0, "read", Buffer(inputs)),
        Binding(0, 1, "write", outputs),
        Binding(0, 2, "uniform", Buffer(filling)),
        Binding(0, 3, "write", kept),
    ]
    try:
        results = runner.run(Dispatch(Shader(source), bindings))
    except (JudgeError, umber.Error) as error:
        return str(error)
    return results[outputs] + results[kept]


def removals(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The range of lines of each statement or declaration, the last first."""
    for start in reversed(range(len(lines))):
        if lines[start].endswith("{"):
            indent = lines[start][: -len(lines[start].lstrip())]
            yield start, lines.index(indent + "}", start) + 1
        elif lines[start].strip() != "}" and "break if" not in lines[start]:
            yield start, start + 1


def shrink(source: str, still_fails: Callable[[str], bool]) -> str:
    """Takes statements out for as long as the program stays valid and the failure stays."""
    lines = source.splitlines()
    while True:
        length = len(lines)
        for start, end in removals(lines):
            shorter = "\n".join(lines[:start] + lines[end:])
            if "lane = id" in shorter and umber.check(shorter).ok and still_fails(shorter):
                del lines[start:end]
        if len(lines) == length:
            return "\n".join(lines)


def check(seed: int, reference: Runner, routes: Mapping[str, Runner]) -> bool:
    """Raises AssertionError, with the program, if a route disagrees with the reference.

    Gives False if there is nothing to compare with: lavapipe hangs on a few of Dawn's shaders.
    """
    source = programs.program(seed)
    expected = outcome(reference, source, seed)
    if isinstance(expected, str):
        return False
    for name, route in routes.items():
        found = outcome(route, source, seed)
        if found == expected:
            continue

        def still_fails(shorter: str, route: Runner = route, found: object = found) -> bool:
            result = outcome(route, shorter, seed)
            return type(result) is type(found) and result != outcome(reference, shorter, seed)

        what = found if isinstance(found, str) else "the results differ"
        is_slow = "no answer" in what or "ended with" in what  # each try would restart the judge
        raise AssertionError(
            f"{name}: {what}\n{source if is_slow else shrink(source, still_fails)}"
        )
    return True
