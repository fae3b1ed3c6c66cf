"""Times contestants against each other, on a machine whose speed drifts."""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# Takes the inputs, and gives a call on them. What it converts beforehand is not timed.
Contestant: TypeAlias = Callable[[Sequence[Array]], Callable[[], Any]]

OURS = "tensor-opt"
LIMIT = "copy"


@dataclass
class Contest:
    inputs: list[Array]
    # The first peer is the framework in which the workload is written.
    peers: dict[str, Contestant]
    # What `tensor_opt.compile` takes.
    source: object
    # The share of the inputs that a perfect kernel reads.
    read_fraction: float


def renew(inputs: Sequence[Array]) -> list[Array]:
    """Other valid inputs of the same shapes: each with its first long axis rolled by one."""
    return [np.roll(x, 1, axis=int(np.argmax(np.array(x.shape) > 1))) for x in inputs]


def threaded_copy(moved_bytes: float) -> Callable[[], object]:
    """Reads half of the bytes and writes the other half, on PyTorch's threads."""
    source = torch.ones(max(int(moved_bytes) // 8, 1))
    target = source.clone()
    return lambda: target.copy_(source)


def _median_ms(call: Callable[[], object], seconds: float) -> float:
    call()
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def _await_parked_threads() -> None:
    """Threads spin after a call, on the CPUs that the next contestant needs."""
    interval = 0.02
    for _ in range(500):
        start = time.process_time()
        time.sleep(interval)
        if time.process_time() - start < interval / 20:
            return
    sys.exit("error: a peer's threads keep spinning; is OMP_WAIT_POLICY set to ACTIVE?")


def race(calls: dict[str, Callable[[], object]], rounds: int, seconds: float) -> dict[str, float]:
    """For each, the median over the rounds of a turn's median call, in milliseconds."""
    names = list(calls)
    medians: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(rounds):
        for name in names:
            _await_parked_threads()
            medians[name].append(_median_ms(calls[name], seconds))
        names.append(names.pop(0))
    return {name: statistics.median(times) for name, times in medians.items()}
