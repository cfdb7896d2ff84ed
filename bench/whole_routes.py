"""Compares WGSL to DXIL with the peers' whole routes, each of which takes two programs.

It reads the rows that peers.py wrote. Given Mesa's library (see mesa.py), it also times naga and
Mesa beside Umber.
"""

import argparse
import csv
from pathlib import Path
from statistics import geometric_mean

from mesa import load_mesa, measure_mesa
from peers import measure_umber

import umber
from judges import corpora
from judges.host import JudgeError
from judges.peers import Naga

SLOWEST_MESA_MS = 100  # leaving out the slower ones saves minutes, and only helps Mesa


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
            ratios[str(point)] = seconds / measure_umber(point, "dxil").seconds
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
    for title, half in ("even", times[::2]), ("odd", times[1::2]):
        print_ratios(f"DXC alone, {title} rows", {name: dxc / ours for name, ours, dxc in half})
    both = {name: (checks[name] + dxc) / ours for name, ours, dxc in times if name in checks}
    print_ratios("naga's front end and DXC", both)
    if arguments.mesa:
        print_ratios("naga and Mesa", beside_mesa(arguments.mesa))


if __name__ == "__main__":
    main()
