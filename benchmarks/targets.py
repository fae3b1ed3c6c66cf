"""The project's targets for speed, and a run's figure for each."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean, median

from contest import INDUCTOR, OURS
from results import Growth, LayerRow, NetworkRow, Results, TinyCallRow, VariationRow, WorkloadRow

AGAINST_OPENCV = "resize_linear", "resize_cubic"
NEAR_THE_LIMIT = "slice_reversed", "strided_slice", "yolo_focus", "swin_windows", "channels_last"
# ONNX Runtime spends about half their time outside convolutions and products.
MOSTLY_GLUE = "raft", "ssdlite"
RELATIONS = {
    "at least": operator.ge,
    "at most": operator.le,
    "above": operator.gt,
    "under": operator.lt,
}


@dataclass
class Target:
    label: str
    figure: float
    relation: str
    bound: float
    style: str = "{:.2f}x"

    @property
    def is_met(self) -> bool:
        return bool(RELATIONS[self.relation](self.figure, self.bound))


def _of_workloads(rows: Sequence[WorkloadRow]) -> Iterator[Target]:
    mean = geometric_mean(row.gain for row in rows)
    yield Target(f"Speed against the fastest peer, mean of {len(rows)}", mean, "at least", 4)
    worst = min(rows, key=lambda row: row.gain)
    yield Target(f"The lowest, `{worst.name}`", worst.gain, "at least", 0.95)
    for row in rows:
        opencv = [ms for name, ms in row.guests.items() if name.startswith("OpenCV")]
        if row.name in AGAINST_OPENCV and opencv:
            yield Target(f"`{row.name}` against OpenCV", min(opencv) / row.ours, "above", 1)
    for row in rows:
        if row.name in NEAR_THE_LIMIT:
            share = row.limit / row.ours
            yield Target(f"`{row.name}`, of the limit", share, "at least", 0.6, "{:.0%}")
    slowdown = geometric_mean(row.dynamic / row.ours for row in rows)
    yield Target("Time with dynamic sizes against static, mean", slowdown, "at most", 1.3)
    if times := [row.first_result for row in rows if INDUCTOR in row.first_result]:
        ours, theirs = (median(each[name] for each in times) for name in (OURS, INDUCTOR))
        label = f"Time to the first result, median of {len(times)}; Inductor takes {theirs:.0f} ms"
        yield Target(label, ours, "under", theirs / 5, "{:.0f} ms")


def _of_growth(cost: str, unit: str, growths: Sequence[Growth]) -> Iterator[Target]:
    """A cost with a large fixed part grows by a small factor, so both readings are held to."""
    sides = [each.ours for each in growths], [each.best_peer for each in growths]
    ours, peers = (geometric_mean(large / small for small, large in side) for side in sides)
    label = f"Growth of {cost} at ten times the size"
    yield Target(f"{label}, mean factor", ours, "at most", peers, "{:.1f}x")
    ours, peers = (sum(large - small for small, large in side) for side in sides)
    yield Target(f"{label}, in all", ours, "at most", peers, f"{{:.1f}} {unit}")


def _of_variations(rows: Sequence[VariationRow]) -> Iterator[Target]:
    mean = geometric_mean(row.gain for row in rows)
    yield Target(f"Variations against the fastest peer, mean of {len(rows)}", mean, "at least", 3)
    yield from _of_growth("time", "ms", [row.time for row in rows])
    yield from _of_growth("peak memory", "MB", [row.peak_megabytes for row in rows])


def _of_tiny_call(row: TinyCallRow) -> Iterator[Target]:
    eager = row.eager_microseconds
    for kind, ours in row.our_microseconds.items():
        label = f"A tiny call on {kind}; one eager op takes {eager:.1f} µs"
        yield Target(label, ours, "at most", eager + 5, "{:.1f} µs")


def _of_networks(rows: Sequence[NetworkRow]) -> Iterator[Target]:
    mean = geometric_mean(row.gain for row in rows)
    yield Target(f"Networks against ONNX Runtime, mean of {len(rows)}", mean, "at least", 1)
    worst = min(rows, key=lambda row: row.gain)
    yield Target(f"The lowest, `{worst.name}`", worst.gain, "at least", 0.7)
    for row in rows:
        if row.name in MOSTLY_GLUE:
            yield Target(f"`{row.name}` against ONNX Runtime", row.gain, "at least", 1.3)
    for how, shares in {
        "from a library": {row.name: row.loaded_peak / row.peer_peak for row in rows},
        "after compiling": {row.name: row.compiled_peak / row.peer_peak for row in rows},
    }.items():
        name = max(shares, key=shares.__getitem__)
        label = f"Peak memory {how} against ONNX Runtime's; the highest, `{name}`"
        yield Target(label, shares[name], "at most", 1)
    for row in rows:
        if row.inductor:
            other, seconds = row.inductor
            label = f"Compiling `{row.name}`, against Inductor on `{other}`"
            yield Target(label, row.compile_seconds, "under", seconds, "{:.1f} s")


def _of_layers(rows: Sequence[LayerRow]) -> Iterator[Target]:
    mean = geometric_mean(row.gain for row in rows)
    yield Target(f"Layers against oneDNN, mean of {len(rows)}", mean, "at least", 1 / 1.2)
    worst = min(rows, key=lambda row: row.gain)
    yield Target(f"The lowest, `{worst.name}`", worst.gain, "at least", 1 / 1.2)


def list_targets(results: Results) -> Iterator[Target]:
    """Those that the run has a figure for."""
    if results.workloads:
        yield from _of_workloads(results.workloads)
    if results.variations:
        yield from _of_variations(results.variations)
    for row in results.tiny_calls:
        yield from _of_tiny_call(row)
    if results.layers:
        yield from _of_layers(results.layers)
    if results.networks:
        yield from _of_networks(results.networks)
