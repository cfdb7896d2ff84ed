"""Times Umber beside DXC and naga on the real shaders, in one run. `make bench` starts it.

Every time is the best of several compiles inside one process, each from the source text.
"""

import argparse
import csv
import ctypes
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import umber
from judges import corpora
from judges.corpora import EntryPoint
from judges.host import JudgeError
from judges.microsoft import CHROME_DXC_FLAGS, Microsoft, profile
from judges.peers import Naga

TARGETS = ("dxil", "hlsl", "spirv", "glsl", "wgsl", "check")
UMBER_RUNS, NAGA_RUNS, DXC_RUNS = 20, 10, 3


class Measure(NamedTuple):
    seconds: float
    size: int


class Row(NamedTuple):
    point: str
    target: str
    ours: Measure
    theirs: Measure

    @property
    def speed_ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds

    @property
    def size_ratio(self) -> float:
        return self.ours.size / self.theirs.size


def code_size(output: bytes) -> int:
    """Of a container, its DXIL part; of anything else, all of it."""
    if not output.startswith(b"DXBC"):
        return len(output)
    (count,) = struct.unpack_from("<I", output, 28)
    offsets = struct.unpack_from(f"<{count}I", output, 32)
    parts = (struct.unpack_from("<4sI", output, offset) for offset in offsets)
    return next(size for name, size in parts if name == b"DXIL")


def best_time(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(UMBER_RUNS))


def measure_umber(text: str, target: str, **options: Any) -> Measure:
    """The time includes freeing the result, and about a microsecond of Python."""
    library, source, handle = umber.library, umber.as_slice(text), umber.Pointer()
    result = ctypes.byref(handle)
    if target == "check":
        umber.Module(text)
        parse, free = library.umber_parse, library.umber_module_free
        return Measure(best_time(lambda: (parse(source, None, result), free(handle))), 0)

    options["target"] = target
    size = code_size(umber.compile(text, **options).code)
    compile, free = library.umber_compile, library.umber_output_free
    with umber.native_options(options) as native:
        return Measure(best_time(lambda: (compile(source, *native, result), free(handle))), size)


def measure_point(point: EntryPoint, target: str) -> Measure:
    return measure_umber(point.source, target, entry=point.entry, override=point.overrides)


def measure_dxc(microsoft: Microsoft, point: EntryPoint) -> Measure:
    """DXC alone, on the HLSL that Tint wrote, with Chrome's flags."""
    if point.baseline["dxc_ms"] in ("timeout", "failed", ""):
        raise JudgeError("DXC does not finish")
    hlsl = point.tint_hlsl
    flags = [*CHROME_DXC_FLAGS, *["-enable-16bit-types"] * ("float16_t" in hlsl)]
    given = hlsl, point.baseline["hlsl_entry"], profile(point.stage, "6.5"), flags
    compiled = microsoft.dxc(*given, runs=DXC_RUNS)
    return Measure(compiled.seconds, code_size(compiled.code))


def measure_naga(naga: Naga, point: EntryPoint, target: str) -> Measure:
    done = naga.translate(point.source, target, point.entry, point.overrides, runs=NAGA_RUNS)
    return Measure(done.seconds, len(done.code))


def measure(points: list[EntryPoint], targets: list[str]) -> Iterator[Row]:
    """An entry point that the peer refuses is left out of that target."""
    with Microsoft() as microsoft, Naga() as naga:
        for done, point in enumerate(points):
            if sys.stderr.isatty():
                print(f"{done} of {len(points)}", end="\r", file=sys.stderr)
            for target in targets:
                try:
                    if target == "dxil":
                        theirs = measure_dxc(microsoft, point)
                    else:
                        theirs = measure_naga(naga, point, target)
                    yield Row(str(point), target, measure_point(point, target), theirs)
                except JudgeError:
                    continue
                except umber.Error as error:
                    print(f"{point} as {target}: {error.messages[0].text}", file=sys.stderr)


def summary(target: str, rows: list[Row]) -> str:
    def mean(value: Callable[[Row], float]) -> float:
        return geometric_mean(map(value, rows))

    cells = [
        f"{target} beside {'DXC' if target == 'dxil' else 'naga'}",
        str(len(rows)),
        f"{mean(lambda row: row.ours.seconds) * 1000:.3f}",
        f"{mean(lambda row: row.theirs.seconds) * 1000:.3f}",
        f"{mean(lambda row: row.speed_ratio):.1f}",
        f"{min(row.speed_ratio for row in rows):.1f}",
    ]
    sizes = ["", "", "", ""]
    if target != "check":
        sizes = [
            f"{mean(lambda row: row.ours.size):,.0f}",
            f"{mean(lambda row: row.theirs.size):,.0f}",
            f"{mean(lambda row: row.size_ratio):.2f}",
            f"{max(row.size_ratio for row in rows):.2f}",
        ]
    return f"| {' | '.join(cells + sizes)} |"


def write_rows(rows: list[Row], file: Path) -> None:
    with file.open("w") as text:
        table = csv.writer(text, delimiter="\t", lineterminator="\n")
        table.writerow(["entry", "target", "seconds", "bytes", "peer_seconds", "peer_bytes"])
        table.writerows([row.point, row.target, *row.ours, *row.theirs] for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--sample", type=int, metavar="COUNT", help="of the entry points")
    parser.add_argument("--rows", type=Path, default=umber.BUILD / "bench.tsv")
    arguments = parser.parse_args()
    if missing := {"baseline.tsv", "real", "tint-hlsl.tar.xz"}.intersection(corpora.missing()):
        sys.exit(f"Not found in ../shared/corpus: {', '.join(sorted(missing))}")

    points = corpora.sample(corpora.entry_points("real"), arguments.sample)
    rows = list(measure(points, arguments.targets))
    print("Geometric means. For DXIL the size is that of the container's DXIL part.\n")
    print("| Target | Entry points | ms | Peer's ms | Times as fast | Least ", end="")
    print("| Bytes | Peer's bytes | Times as large | Most |\n|---|" + "--:|" * 9)
    for target in arguments.targets:
        if chosen := [row for row in rows if row.target == target]:
            print(summary(target, chosen))
    if (load := os.getloadavg()[0]) > (os.cpu_count() or 1):
        print(f"\nThe load is {load:.1f}. A busy machine slows long runs most, so flatters Umber.")
    write_rows(rows, arguments.rows)
    print(f"\nEach entry point's figures are in {arguments.rows}.")


if __name__ == "__main__":
    main()
