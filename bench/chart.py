"""Draws the README's chart from the rows that peers.py wrote."""

import argparse
import csv
from pathlib import Path
from statistics import geometric_mean

from matplotlib import pyplot, ticker

INK, UMBER, PEER = "#768390", "#c8772e", "#5b8db8"  # legible on light and on dark pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    with arguments.rows.open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["target"] == "dxil"]

    colors = dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color"], INK)
    pyplot.rcParams.update(colors | {"svg.fonttype": "none", "svg.hashsalt": "umber"})
    figure, axes = pyplot.subplots(figsize=(8, 2.4), layout="constrained")
    bins = [10 ** (step / 8) for step in range(-18, 30)]
    compilers = [("Umber, from WGSL", "seconds", UMBER), ("DXC, from HLSL", "peer_seconds", PEER)]
    for name, column, color in compilers:
        times = [float(row[column]) * 1000 for row in rows]
        counts, _, _ = axes.hist(times, bins, color=color, rwidth=0.85)
        mean = geometric_mean(times)
        axes.text(
            mean, max(counts) + 2, f"{name}: {mean:.2g} ms", color=color, ha="center", weight="bold"
        )
    axes.set(
        xscale="log",
        yticks=[],
        xlabel=f"Time to signed DXIL for each of {len(rows)} real entry points",
    )
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g} ms"))
    axes.margins(x=0, y=0.2)
    axes.spines[["top", "left", "right"]].set_visible(False)
    figure.savefig(arguments.picture, transparent=True, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
