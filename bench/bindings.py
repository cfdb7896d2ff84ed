"""Times the Rust and WebAssembly interfaces beside the C call: WGSL to DXIL, on the real shaders.

Each interface has a timer process. A request is a line with tabs between the number of runs, a
file, an entry point and its overrides. The reply is the best time in seconds and the code's size.
The three take turns on each shader, so that all meet the same load.
"""

import argparse
import subprocess
from collections.abc import Sequence
from statistics import geometric_mean

from interfaces import overrides
from peers import UMBER_RUNS, measure_point

import umber
from judges import corpora, packages
from judges.corpora import EntryPoint

WARM_UP_ROUNDS = 3  # JavaScript engines optimise only code that has run for a while


class Timer:
    def __init__(self, command: Sequence[object]) -> None:
        pipe, line = subprocess.PIPE, list(map(str, command))
        self.process = subprocess.Popen(line, stdin=pipe, stdout=pipe, text=True, cwd=umber.ROOT)

    def measure(self, point: EntryPoint) -> tuple[float, int]:
        assert self.process.stdin and self.process.stdout
        request = UMBER_RUNS, corpora.path(point.file), point.entry, *overrides(point)
        print(*request, sep="\t", file=self.process.stdin, flush=True)
        seconds, size = self.process.stdout.readline().split()
        return float(seconds), int(size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, metavar="COUNT", help="of the entry points")
    points = corpora.sample(corpora.entry_points("real"), parser.parse_known_args()[0].sample)

    cargo = [*packages.cargo(), "bench", "--quiet", "--target-dir=build/rust", "--bench=timer"]
    timers = {"Rust": Timer(cargo), "WebAssembly in Node": Timer(["node", "bench/timer.js"])}
    for point in points * WARM_UP_ROUNDS:
        timers["WebAssembly in Node"].measure(point)

    times: dict[str, list[float]] = {name: [] for name in ["C", *timers]}
    for point in points:
        times["C"].append(measure_point(point, "dxil").seconds)
        code = umber.compile(point.source, entry=point.entry, override=point.overrides).code
        for name, timer in timers.items():
            seconds, size = timer.measure(point)
            assert size == len(code), f"{name} gives other code for {point}"
            times[name].append(seconds)

    print(f"\nWGSL to DXIL, geometric means over {len(points)} entry points.\n")
    print("| Interface | ms | Times the C call |\n|---|--:|--:|")
    for name, mean in zip(times, map(geometric_mean, times.values()), strict=True):
        print(f"| {name} | {mean * 1000:.3f} | {mean / geometric_mean(times['C']):.2f} |")


if __name__ == "__main__":
    main()
