"""Times calls against each other, on a machine whose speed drifts."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from contest import Call

T = TypeVar("T")
# A contestant so slow that its single calls add up to this sits out the remaining rounds.
PATIENCE_MS = 2000


@dataclass(frozen=True)
class Settings:
    threads: int
    rounds: int
    # The length of one contestant's turn in a round.
    seconds: float
    # Whether OpenCV, IREE and TVM take part.
    guests: bool


def timed(call: Callable[[], T]) -> tuple[T, float]:
    """The result, and the milliseconds that it took."""
    start = time.perf_counter()
    result = call()
    return result, 1000 * (time.perf_counter() - start)


def measure_foreign_load() -> Callable[[], float]:
    """Gives a function for the share of the CPUs' time that other programs have taken since."""

    def read() -> tuple[float, float]:
        ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
        total, idle = (sum(part) / os.sysconf("SC_CLK_TCK") for part in (ticks, ticks[3:5]))
        return total - idle - sum(os.times()[:4]), total

    def share() -> float:
        foreign, total = read()
        return max(foreign - first_foreign, 0) / (total - first_total)

    first_foreign, first_total = read()
    return share


def _take_turn(call: Call, seconds: float) -> float:
    """The median drops the first calls, which find threads asleep and caches cold."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median_low(times)


def await_parked_threads() -> None:
    """Threads spin after a call, on the CPUs that the next contestant needs."""
    interval = 0.02
    for _ in range(500):
        start = time.process_time()
        time.sleep(interval)
        if time.process_time() - start < interval / 20:
            return
    sys.exit("error: a peer's threads keep spinning; is OMP_WAIT_POLICY set to ACTIVE?")


def race(calls: dict[str, Call], settings: Settings) -> dict[str, float]:
    """For each, the median over the rounds of a turn's median call, in milliseconds."""
    names = list(calls)
    medians: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(settings.rounds):
        for name in names:
            if sum(medians[name]) < PATIENCE_MS:
                await_parked_threads()
                medians[name].append(_take_turn(calls[name], settings.seconds))
        names.append(names.pop(0))
    return {name: statistics.median(times) for name, times in medians.items()}
