"""Races the PyTorch workloads against eager and Inductor, and holds the times to the targets."""

import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from contest import INDUCTOR, OURS

from .workers import Worker, WorkerError

EAGER = "eager"
MOVES = "slice_reversed", "channels_last", "gather_rows", "yolo_focus", "swin_windows"
LEAST_GAIN, LEAST_SHARE = 1.5, 0.8
HEADER = (
    f"| Workload | Copies | MB | Error | {OURS} ms | {EAGER} ms | {INDUCTOR} ms | Gain | Of copy |"
    "\n|---|--:|--:|--:|--:|--:|--:|--:|--:|"
)


@dataclass
class Row:
    name: str
    copies: int
    bytes_moved: float
    error: float = 0
    is_right: bool = True
    times: dict[str, float] = field(default_factory=dict)
    copy_bytes_per_ms: float = 0
    notes: list[str] = field(default_factory=list)

    @property
    def gain(self) -> float:
        return min(ms for name, ms in self.times.items() if name != OURS) / self.times[OURS]

    @property
    def share(self) -> float:
        return self.bytes_moved / self.times[OURS] / self.copy_bytes_per_ms

    def __str__(self) -> str:
        cells = [self.name, str(self.copies), f"{self.bytes_moved / 1e6:.0f}", f"{self.error:.1g}"]
        cells += [
            f"{self.times[k]:.3f}" if k in self.times else "" for k in (OURS, EAGER, INDUCTOR)
        ]
        cells += [f"{self.gain:.2f}x", f"{self.share:.0%}"] if self.times else ["", ""]
        return f"| {' | '.join(cells)} |"


def summarize(rows: Sequence[Row]) -> Iterator[str]:
    yield from (f"{row.name}: {note}" for row in rows for note in row.notes)
    if not (timed := [row for row in rows if row.times]):
        return
    yield f"A copy moves {statistics.median(row.copy_bytes_per_ms for row in timed) / 1e6:.0f} GB/s"
    gain = statistics.geometric_mean(row.gain for row in timed)
    verdict = "met" if gain >= LEAST_GAIN else "MISSED"
    yield f"Against the faster peer, mean of {len(timed)}: {gain:.2f}x ({LEAST_GAIN}x {verdict})"
    for row in timed:
        if row.name in MOVES:
            verdict = "met" if row.share >= LEAST_SHARE else "MISSED"
            yield f"{row.name}, of a copy's speed: {row.share:.0%} ({LEAST_SHARE:.0%} {verdict})"


def race(
    names: Sequence[str], jobs: int, seconds: float, is_rehearsal: bool, lists_kernels: bool
) -> Iterator[tuple[str, Row | str]]:
    """Yields each workload's row or error. Nothing is timed until all have been compiled."""
    from .contestants import describe_kernels, measure, prepare

    workers = {name: Worker() for name in names}

    def attempt(name: str) -> Row | str:
        try:
            return workers[name].call(2 * seconds, prepare, name, is_rehearsal)
        except WorkerError as error:
            return str(error)
        finally:
            if is_rehearsal:
                workers[name].close()

    with ThreadPoolExecutor(jobs) as threads:
        prepared = list(threads.map(attempt, names))
    for name, outcome in zip(names, prepared, strict=True):
        if isinstance(outcome, Row) and not is_rehearsal:
            try:
                outcome = workers[name].call(seconds / 4, measure, outcome)
            except WorkerError as error:
                outcome = str(error)
        if isinstance(outcome, Row) and outcome.times and lists_kernels:
            try:
                outcome.notes.append(workers[name].call(seconds / 4, describe_kernels))
            except WorkerError as error:
                outcome.notes.append(f"the profiler fails: {error}")
        workers[name].close()
        yield name, outcome
