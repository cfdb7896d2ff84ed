"""Runs generated programs on a reference and on Umber's routes, and shrinks those that differ."""

import array
from collections.abc import Callable, Iterator, Mapping

import umber
from judges.host import JudgeError
from judges.jobs import Binding, Buffer, Dispatch, Runner, Shader

from . import programs


def outcome(runner: Runner, source: str, seed: int) -> bytes | str:
    """The output buffer, or why there is none."""
    inputs = Buffer(array.array("I", programs.inputs(seed)).tobytes())
    outputs = Buffer(4 * programs.LANES * programs.OUTPUT_WORDS)
    bindings = [Binding(0, 0, "read", inputs), Binding(0, 1, "write", outputs)]
    try:
        return runner.run(Dispatch(Shader(source), bindings))[outputs]
    except (JudgeError, umber.Error) as error:
        return str(error)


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


def check(seed: int, reference: Runner, routes: Mapping[str, Runner], shrinks: bool = True) -> bool:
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
        raise AssertionError(f"{name}: {what}\n{shrink(source, still_fails) if shrinks else ''}")
    return True
