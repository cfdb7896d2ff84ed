"""The conformance suite's execution cases, run by any route (see routes.py).

execution.assert_passes(route, execution.cases(100, without={"f16"}))
"""

import base64
import functools
import json
import struct
from collections.abc import Callable, Collection, Iterable
from typing import Any

from . import corpora
from .jobs import Binding, Buffer, Dispatch, Results, Runner, Shader
from .sweep import Failures, sweep

SCALARS = {"u32": "<I", "i32": "<i", "f16": "<e", "f32": "<f", "f64": "<d"}


class Case:
    """corpus/cts-execution.md describes the fields."""

    def __init__(self, line: bytes) -> None:
        self.fields: dict[str, Any] = json.loads(line)
        self.name: str = self.fields["name"]
        self.wgsl: str = self.fields["wgsl"]
        self.features: set[str] = set(self.fields["features"])

    def __str__(self) -> str:
        return self.name

    @property
    def runs_on_vkd3d(self) -> bool:
        """It refuses f16, and compares and exchanges the wrong element of a workgroup array."""
        return "f16" not in self.features and "compare_exchange_weak_workgroup" not in self.name

    def dispatch(self) -> Dispatch:
        bindings = [
            Binding(
                *(buffer["group"], buffer["binding"], buffer["kind"]),
                Buffer(base64.b64decode(buffer["data"]) if "data" in buffer else buffer["size"]),
                (buffer["range"][0], buffer["range"][1]) if "range" in buffer else None,
            )
            for buffer in self.fields["buffers"]
        ]
        shader = Shader(self.wgsl, self.fields["entry"], self.fields["constants"])
        x, y, z = self.fields["dispatch"]
        return Dispatch(shader, bindings, (x, y, z))

    def check(self, dispatch: Dispatch, results: Results) -> None:
        buffers = {(b.group, b.binding): b.elements[0] for b in dispatch.bindings}
        for expect in self.fields["expect"]:
            data = results[buffers[expect["group"], expect["binding"]]]
            for offset, encoded in expect["exact"]:
                _check_bytes(data, offset, base64.b64decode(encoded))
            for offset, scalar, *bounds in expect["ranges"]:
                (value,) = struct.unpack_from(SCALARS[scalar], data, offset)
                intervals = list(zip(bounds[::2], bounds[1::2], strict=True))
                if not any(low <= value <= high for low, high in intervals):
                    raise AssertionError(f"{scalar} at {offset} is {value}, not in {intervals}")

    def run(self, route: Runner) -> Results:
        """Raises AssertionError for a wrong result."""
        dispatch = self.dispatch()
        results = route.run(dispatch)
        self.check(dispatch, results)
        return results


def _check_bytes(data: bytes, offset: int, expected: bytes) -> None:
    actual = data[offset : offset + len(expected)]
    if actual != expected:
        first = next(i for i in range(len(expected)) if actual[i] != expected[i]) // 4 * 4
        got, wanted = (part[first : first + 16].hex(" ", -4) for part in (actual, expected))
        raise AssertionError(f"the bytes at {offset + first} are {got}, not {wanted}")


@functools.cache
def _all_cases() -> list[Case]:
    return [Case(line) for line in corpora.json_lines("cts-execution")]


def cases(
    count: int | None = None,
    seed: int = 0,
    *,
    without: Collection[str] = (),
    where: Callable[[Case], object] = lambda case: True,
) -> list[Case]:
    """A seeded sample, or all, of the cases that need none of the features in `without`."""
    chosen = [case for case in _all_cases() if case.features.isdisjoint(without) and where(case)]
    return corpora.sample(chosen, count, seed)


def failures(route: Runner, chosen: Iterable[Case]) -> Failures:
    return sweep(chosen, lambda case: case.run(route))


def assert_passes(route: Runner, chosen: Iterable[Case], title: str = "") -> None:
    """With a title, the outcome is also a row of `make conformance`'s table."""
    failures(route, chosen).assert_none(title)
