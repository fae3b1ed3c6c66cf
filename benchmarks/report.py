"""Writes a run's results as Markdown."""

import importlib.metadata
import platform
import re
import textwrap
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from contest import OURS
from results import Growth, LayerRow, NetworkRow, Results, VariationRow, WorkloadRow
from targets import Target, list_targets
from timing import Settings

PEER_PACKAGES = "torch", "onnxruntime", "tensorflow-cpu"
GUEST_PACKAGES = "opencv-python-headless", "iree-base-compiler", "apache-tvm"


def _table(title: str, rows: Iterable[dict[str, str]]) -> list[str]:
    """Each row maps the columns' names to its cells. Without rows there is no table."""
    if not (rows := list(rows)):
        return []
    lines = [f"| {' | '.join(cells)} |" for cells in [rows[0], *(row.values() for row in rows)]]
    lines.insert(1, "|---" * len(rows[0]) + "|")
    return [f"## {title}", "\n".join(lines)]


def _list(figures: dict[str, float], inexact: Container[str] = (), style: str = ".2f") -> str:
    return ", ".join(
        f"{name} {figure:{style}}{' (inexact)' if name in inexact else ''}"
        for name, figure in figures.items()
    )


def _describe_run(settings: Settings, foreign_load: float) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = PEER_PACKAGES + (GUEST_PACKAGES if settings.guests else ())
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    cpu = models[0] if models else platform.machine()
    text = f"`scripts/bench` on {settings.threads} threads of {cpu}, with {versions}."
    text += f" Other programs took {foreign_load:.0%} of the CPUs' time."
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _target_cells(target: Target) -> dict[str, str]:
    return {
        "Figure": target.label,
        "Measured": target.style.format(target.figure),
        "Target": f"{target.relation} {target.style.format(target.bound)}",
        "Met": "yes" if target.is_met else "**no**",
    }


def _workload_cells(row: WorkloadRow) -> dict[str, str]:
    return {
        "Workload": f"`{row.name}`",
        OURS: f"{row.ours:.2f}",
        "Dynamic": f"{row.dynamic:.2f}",
        "Peers": _list(row.peers, row.notes),
        "Gain": f"{row.gain:.1f}x",
        "Guests": _list(row.guests, row.notes),
        "Of the limit": f"{row.limit / row.ours:.0%}",
        "First result": _list(row.first_result, style=".0f").removeprefix(f"{OURS} "),
        "Error": f"{row.error:.1g}",
    }


def _growth_cells(growth: Growth, style: str) -> dict[str, str]:
    costs = {
        name: f"{small:{style}} → {growth.large[name]:{style}}"
        for name, small in growth.small.items()
        if name in growth.large
    }
    ours, peer = (f"{large / small:.1f}x" for small, large in (growth.ours, growth.best_peer))
    return {
        OURS: costs.pop(OURS),
        "Peers": ", ".join(f"{name} {cost}" for name, cost in costs.items()),
        "Our growth": ours,
        "The best peer's": peer,
    }


def _time_cells(row: VariationRow) -> dict[str, str]:
    cells = _growth_cells(row.time, ".2f")
    return {
        "Variation": f"`{row.name}`",
        "Gain": f"{row.gain:.1f}x",
        **cells,
        "Error": f"{row.error:.1g}",
    }


def _memory_cells(row: VariationRow) -> dict[str, str]:
    return {"Variation": f"`{row.name}`", **_growth_cells(row.peak_megabytes, ".1f")}


def _network_cells(row: NetworkRow) -> dict[str, str]:
    return {
        "Network": f"`{row.name}`",
        OURS: f"{row.ours:.1f} ms",
        "ONNX Runtime": f"{row.peer:.1f} ms",
        "Gain": f"{row.gain:.2f}x",
        "Peak from a library": f"{row.loaded_peak:.0f} MB",
        "After compiling": f"{row.compiled_peak:.0f} MB",
        "ONNX Runtime's": f"{row.peer_peak:.0f} MB",
        "First result": f"{row.compile_seconds:.1f} s",
        "Error": f"{row.error:.1g}",
    }


def _layer_cells(row: LayerRow) -> dict[str, str]:
    return {
        "Layer": f"`{row.name}`",
        OURS: f"{row.ours:.3f}",
        "oneDNN": f"{row.onednn:.3f}",
        "Gain": f"{row.gain:.2f}x",
        "GFLOP/s": f"{row.operations / row.ours / 1e6:.0f}",
        "Error": f"{row.error:.1g}",
    }


def _note_cells(rows: Sequence[WorkloadRow | VariationRow]) -> Iterable[dict[str, str]]:
    names = defaultdict(list)
    for row in rows:
        for contestant, note in row.notes.items():
            names[contestant, note].append(f"`{row.name}`")
    for (contestant, note), where in sorted(names.items()):
        yield {"Contestant": contestant, "On": ", ".join(where), "It": note.replace("|", r"\|")}


def write_report(results: Results, settings: Settings) -> str:
    variations = results.variations
    blocks = [
        "# Benchmark results",
        _describe_run(settings, results.foreign_load),
        *_table("Targets", map(_target_cells, list_targets(results))),
        *_table("Workloads, in milliseconds", map(_workload_cells, results.workloads)),
        *_table("Variations at both sizes, in milliseconds", map(_time_cells, variations)),
        *_table("Peak memory of the variations, in megabytes", map(_memory_cells, variations)),
        *_table("Networks", map(_network_cells, results.networks)),
        *_table("Layers, in milliseconds", map(_layer_cells, results.layers)),
        *_table("Missing and inexact contestants", _note_cells([*results.workloads, *variations])),
    ]
    return "\n\n".join(blocks) + "\n"
