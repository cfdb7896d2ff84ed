"""Compares WGSL to DXIL with the peers' whole routes, each of which takes two programs.

It reads the rows that peers.py wrote. Given Mesa's library (see mesa.py), it also times naga and
Mesa beside Umber. Tint's tests are held out from profiling, and are timed here as a check.
"""

import argparse
import contextlib
import csv
from pathlib import Path
from statistics import geometric_mean

from mesa import load_mesa, measure_mesa
from peers import DXC_RUNS, measure_point, measure_umber

import umber
from judges import corpora
from judges.host import JudgeError
from judges.microsoft import CHROME_DXC_FLAGS, Microsoft, profile
from judges.peers import Naga

SLOWEST_MESA_MS = 100  # leaving out the slower ones saves minutes, and only helps Mesa
HELD_OUT_COUNT = 100


def print_ratios(title: str, ratios: dict[str, float]) -> None:
    least = min(ratios, key=ratios.__getitem__)
    mean = geometric_mean(ratios.values())
    print(f"| {title} | {len(ratios)} | {mean:.0f} | {ratios[least]:.1f} (`{least}`) |")


def beside_mesa(library: Path) -> dict[str, float]:
    mesa, ratios = load_mesa(library), {}
    with Naga() as naga:
        for point in corpora.entry_points("real"):
            known = point.baseline["mesa_ms"]
            if known in ("", "timeout", "failed") or float(known) > SLOWEST_MESA_MS:
                continue
            try:
                spirv = naga.translate(point.source, "spirv", point.entry, point.overrides, runs=10)
                seconds = spirv.seconds + measure_mesa(mesa, spirv.code)[0].seconds
            except (JudgeError, RuntimeError):
                continue
            ratios[str(point)] = seconds / measure_point(point, "dxil").seconds
    return ratios


def held_out() -> dict[str, float]:
    """The longest of Tint's hand-written tests that naga and DXC take, beside DXC alone."""
    tests = {name: text for name, text in corpora.tint_tests().items() if "/gen/" not in name}
    ratios: dict[str, float] = {}
    with Naga() as naga, Microsoft() as microsoft:
        for name in sorted(tests, key=lambda name: (-len(tests[name]), name)):
            if name.startswith("benchmark") or len(ratios) == HELD_OUT_COUNT:
                continue  # `real` has those
            for entry, stage in umber.Module(tests[name]).entry_points[:1]:
                with contextlib.suppress(JudgeError, umber.Error):
                    hlsl = naga.translate(tests[name], "hlsl", entry).code.decode()
                    given = hlsl, entry, profile(str(stage), "6.5"), CHROME_DXC_FLAGS
                    dxc = microsoft.dxc(*given, runs=DXC_RUNS)
                    ours = measure_umber(tests[name], "dxil", entry=entry)
                    ratios[name] = dxc.seconds / ours.seconds
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=Path, default=umber.BUILD / "bench.tsv")
    parser.add_argument("--mesa", type=Path, metavar="LIBRARY")
    arguments = parser.parse_args()
    with arguments.rows.open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    checks = {row["entry"]: float(row["peer_seconds"]) for row in rows if row["target"] == "check"}
    times = [
        (row["entry"], float(row["seconds"]), float(row["peer_seconds"]))
        for row in rows
        if row["target"] == "dxil"
    ]

    print("| Beside | Entry points | Times as fast | Least |\n|---|--:|--:|--:|")
    print_ratios("DXC alone", {name: dxc / ours for name, ours, dxc in times})
    print_ratios("DXC alone on naga's HLSL, for shaders held out", held_out())
    both = {name: (checks[name] + dxc) / ours for name, ours, dxc in times if name in checks}
    print_ratios("naga's front end and DXC", both)
    if arguments.mesa:
        print_ratios("naga and Mesa", beside_mesa(arguments.mesa))


if __name__ == "__main__":
    main()
