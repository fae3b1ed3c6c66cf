"""Plots every contestant's speed against the fastest peer's, where its values are right."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from contest import OURS
from matplotlib.figure import Figure
from results import WorkloadRow

SLOWEST, FASTEST = 1 / 32, 64


def draw_plot(rows: Sequence[WorkloadRow], path: Path) -> None:
    rows = sorted(rows, key=lambda row: row.gain)
    points = defaultdict(list)
    for y, row in enumerate(rows):
        ours = {"dynamic sizes": row.dynamic, "limit": row.limit}
        for marker, times in ("d", ours), ("o", row.peers), ("x", row.guests):
            for name in times.keys() - row.notes.keys():
                # What is off the scale lies on its edge.
                speed = min(max(min(row.peers.values()) / times[name], SLOWEST), FASTEST)
                points[marker, name].append((speed, y))

    figure = Figure(figsize=(10, 2.6 + 0.25 * len(rows)), layout="constrained")
    axes = figure.subplots()
    names = [f"{row.name}  {row.gain:.1f}x" for row in rows]
    axes.barh(
        names, [row.gain - 1 for row in rows], 0.6, left=1, color="lightsteelblue", label=OURS
    )
    colors = iter(matplotlib.color_sequences["tab10"] * 2)
    for (marker, name), series in sorted(points.items()):
        symbol, color = ("|", "black") if name == "limit" else (marker, next(colors))
        axes.scatter(
            *zip(*series, strict=True), marker=symbol, color=color, label=name, clip_on=False
        )
    axes.axvline(1, color="gray", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.set(xlim=(SLOWEST, FASTEST), xlabel="Speed against the fastest peer (higher is faster)")
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:g}x" if x >= 1 else f"1/{1 / x:g}")
    axes.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": OURS}):
        figure.savefig(path, metadata={"Date": None})
