"""Times the command on oversized sources, with 1 GB of address space and 256 KB of stack."""

import resource
from collections.abc import Iterator

import test_limits
import test_wgsl_limits
from test_api import TARGETS

COUNT = 200_000
SHOWN = 10


def sources() -> Iterator[tuple[str, str]]:
    for tests, ending in (test_limits, ""), (test_wgsl_limits, " (for the checker)"):
        for kind, makers in ("flat", tests.FLAT), ("nested", tests.NESTED):
            yield from ((f"{kind} {name}{ending}", make(COUNT)) for name, make in makers.items())
    yield from test_limits.AMPLIFIERS.items()


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    rows = []
    for name, source in sources():
        for target in TARGETS:
            start = seconds_of_children()
            done = test_limits.compile_confined(source, target, statuses=(0, 1, 2))
            outcome = "a message" if done.returncode else "code"
            rows.append((seconds_of_children() - start, name, len(source), target, outcome))
    print(f"The slowest of {len(rows)} runs, in processor time:\n")
    print("| Source | MB | Target | Gives | Seconds |\n|---|--:|---|---|--:|")
    for seconds, name, size, target, outcome in sorted(rows, reverse=True)[:SHOWN]:
        print(f"| {name} | {size / 1e6:.1f} | {target} | {outcome} | {seconds:.2f} |")


if __name__ == "__main__":
    main()
