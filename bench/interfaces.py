"""Times each way of calling Umber on the real shaders, and its growth on generated ones."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import umber
from generated.scaling import AXES
from judges import corpora
from judges.corpora import EntryPoint
from judges.tools import ROOT

PROGRAM = umber.BUILD / "bench-interfaces"
INTERFACES = {
    "`umber_compile`": "compile",
    "`umber_compile`, the first call in a process": "cold",
    "`umber_parse` (`check`)": "check",
    "`umber_emit` on a parsed module": "emit",
    "`umber_compile` and reflection as JSON": "reflect",
    "`umber_parse` and `umber_cost`": "cost",
}
TARGETS = ("dxil", "hlsl", "spirv", "glsl", "wgsl")


class Cost(NamedTuple):
    seconds: float
    peak: int


def measure(mode: str, source: str, entry: str, target: str = "dxil", *overrides: str) -> Cost:
    command = [str(PROGRAM), mode, target, entry, *overrides]
    seconds, peak = subprocess.check_output(command, input=source.encode()).split()
    return Cost(float(seconds), int(peak))


def overrides(point: EntryPoint) -> list[str]:
    return [f"{name}={value}" for name, value in point.overrides.items()]


def measure_point(mode: str, point: EntryPoint) -> Cost:
    return measure(mode, point.source, point.entry, "dxil", *overrides(point))


def print_interfaces(points: list[EntryPoint]) -> None:
    print("| Interface | µs | Most | Peak KB | Most |\n|---|--:|--:|--:|--:|")
    for title, mode in INTERFACES.items():
        seconds, peaks = zip(*(measure_point(mode, point) for point in points), strict=True)
        times = f"{geometric_mean(seconds) * 1e6:,.0f} | {max(seconds) * 1e6:,.0f}"
        print(
            f"| {title} | {times} | {geometric_mean(peaks) / 1e3:,.0f} | {max(peaks) / 1e3:,.0f} |"
        )
    largest = max(measure_point("compile", point).peak for point in corpora.entry_points("luma"))
    print(f"\nThe luma.gl shaders peak at {largest / 1e3:,.0f} KB.")


def print_threads(points: list[EntryPoint]) -> None:
    gain = geometric_mean(
        measure_point("one-thread", point).seconds / measure_point("two-threads", point).seconds
        for point in points
    )
    print(f"Two threads on one module do {gain:.2f} times the work of one.")


def print_process(points: list[EntryPoint], folder: Path) -> None:
    output = folder / "out.dxil"

    # The output is a new file each time: ext4 writes a file out when it replaces another.
    def median_seconds(*command: object) -> float:
        report = folder / "times.json"
        timer = ["hyperfine", "--shell=none", "--warmup=5", "--runs=40", f"--export-json={report}"]
        timer.append(f"--prepare=rm -f {output}")
        subprocess.run([*timer, " ".join(map(str, command))], check=True, capture_output=True)
        return float(json.loads(report.read_text())["results"][0]["median"])

    empty = folder / "empty"
    subprocess.run(["cc", "-O2", "-xc", "-", "-o", empty], input=b"int main(void) {}", check=True)
    extra = []
    for point in points:
        flags = [f"--override={override}" for override in overrides(point)]
        source = corpora.path(point.file)
        command = [umber.BUILD / "umber", "compile", source, "-e", point.entry, *flags]
        extra.append(median_seconds(*command, "-o", output) - median_seconds(empty))
    print(
        f"The whole command takes a median of {median(extra) * 1e3:.2f} ms over an empty program."
    )


def best_of_rounds(sources: list[str], target: str) -> list[Cost]:
    """The sizes take turns, so that a slow spell of the machine meets them all."""
    rounds = [[measure("compile", text, "main", target) for text in sources] for _ in range(7)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def print_growth(targets: list[str]) -> None:
    print("\nGrowth for ten times the input: the worse of the two steps, and of the targets.\n")
    print("| Axis | Sizes | DXIL, ms | Time | Memory |\n|---|--:|--:|--:|--:|")
    for name, axis in AXES.items():
        sizes = [axis.usual * factor for factor in (1, 10, 100)]
        sources = [axis.make(size) for size in sizes]
        costs = {target: best_of_rounds(sources, target) for target in targets}
        steps = [(row[i], row[i + 1], t) for t, row in costs.items() for i in range(2)]
        time = max((large.seconds / small.seconds, t) for small, large, t in steps)
        memory = max((large.peak / small.peak, t) for small, large, t in steps)
        first = ", ".join(f"{cost.seconds * 1e3:.2f}" for cost in costs[targets[0]])
        growth = " | ".join(f"{ratio:.1f} ({target})" for ratio, target in (time, memory))
        print(f"| {name} | {sizes[0]:,} to {sizes[-1]:,} | {first} | {growth} |")


def main() -> None:
    parts = ("interfaces", "threads", "process", "growth")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    arguments = parser.parse_args()
    library = umber.BUILD / "libumber.a"
    sources: list[str | Path] = [ROOT / "bench/interfaces.c", library, "-I", ROOT / "include"]
    subprocess.run(["cc", "-O2", *sources, "-lm", "-pthread", "-o", PROGRAM], check=True)

    points = corpora.entry_points("real")
    if "interfaces" in arguments.parts:
        print_interfaces(points)
    if "threads" in arguments.parts:
        print_threads(corpora.sample(points, 20))
    if "process" in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            print_process(corpora.sample(points, 40), Path(folder))
    if "growth" in arguments.parts:
        print_growth(arguments.targets)


if __name__ == "__main__":
    main()
