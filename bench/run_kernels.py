"""Times the jobs that kernels.py prepared beside this file, on this machine's GPU."""

import array
import pickle
import random
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from judges.jobs import Buffer, Pass, Texture, Timing
from judges.vkd3d import Vkd3d

ROUNDS, REPEATS = 3, 20


class Filled(Buffer):
    """Random floats from 0 to `scale`, made when the job is unpickled."""

    def __init__(self, count: int, seed: int = 0, scale: float = 1) -> None:
        self.recipe = count, seed, scale

    def __setstate__(self, state: dict[str, tuple[int, int, float]]) -> None:
        count, seed, scale = state["recipe"]
        source = random.Random(seed)
        tile = array.array("f", (source.random() * scale for _ in range(min(count, 65521))))
        self.data = (tile * (count // len(tile) + 1))[:count].tobytes()


class Noise(Texture):
    """Random bytes, made likewise."""

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self.__dict__["data"] = random.Random(0).randbytes(self.byte_count)


def measure(host: Path, warm_up: Pass, work: Pass) -> tuple[Timing, dict[object, int]]:
    """In a process of its own: earlier jobs would fill the cache and change the times."""
    with Vkd3d(host) as device:
        device.run(warm_up)
        results = device.run(replace(work, repeats=REPEATS))
    return results.timings[0], {resource: hash(data) for resource, data in results.items()}


def main() -> None:
    folder = Path(__file__).resolve().parent
    warm_up, names, *compilers = pickle.loads((folder / "jobs.pickle").read_bytes())
    rounds = [
        [[measure(folder / "host", warm_up, work) for work in jobs] for jobs in compilers]
        for _ in range(ROUNDS)
    ]
    print("| Kernel | Run, ms | DXC's | Ratio | Create, ms | DXC's | Ratio | Same bits |")
    print("|---|" + "--:|" * 7)
    ratios: dict[str, list[float]] = {"run": [], "create": []}
    for job, name in enumerate(names):
        cells = [name]
        for field, found in ratios.items():
            ours, theirs = (min(getattr(r[i][job][0], field) for r in rounds) for i in range(2))
            found.append(ours / theirs)
            cells += [f"{ours * 1e3:.3g}", f"{theirs * 1e3:.3g}", f"{found[-1]:.2f}"]
        is_same = rounds[0][0][job][1].items() <= rounds[0][1][job][1].items()
        print(f"| {' | '.join(cells)} | {'yes' if is_same else 'no'} |")
    run, create = map(geometric_mean, ratios.values())
    print(f"| geometric mean | | | {run:.2f} | | | {create:.2f} | |")


if __name__ == "__main__":
    main()
