"""Races `tensor_opt.compile` against the frameworks. `scripts/bench` sets up and starts it."""

import argparse
import importlib
import multiprocessing
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import tensor_opt
from contest import LIMIT, OURS, Array, Contest, race, renew, threaded_copy

# Each runs in a process of its own: Inductor imports Triton, which crashes beside TensorFlow.
FAMILIES = "torch_peers", "tf_peers"
# Near pixel 2000 one rounding of a coordinate is 1e-4 of a pixel, and neighbouring pixels of these
# inputs differ by up to 10.
TOLERANCE = 1e-3


@dataclass
class Row:
    name: str
    ours: float
    peers: dict[str, float]
    limit: float
    compile_ms: float
    error: float

    @property
    def gain(self) -> float:
        return min(self.peers.values()) / self.ours

    def __str__(self) -> str:
        peers = ", ".join(f"{name} {ms:.2f}" for name, ms in self.peers.items())
        return (
            f"| `{self.name}` | {self.ours:.2f} | {peers} | {self.gain:.1f}x "
            f"| {self.limit / self.ours:.0%} | {self.compile_ms:.0f} | {self.error:.0e} |"
        )


HEADER = (
    f"| Workload | {OURS} | Peers | Against the fastest | Of the limit | Compile | Error |\n"
    "|---|---|---|---|---|---|---|"
)


def measure_error(name: str, actual: Array, expected: Array) -> float:
    """A wrong result ends the race."""
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        sys.exit(f"error: {name}: got {actual.dtype}{actual.shape}, unlike the framework")
    error = float(np.abs(actual - expected).max())
    if not error <= TOLERANCE:
        sys.exit(f"error: {name}: our result is up to {error:g} from the framework's")
    return error


def run_contest(name: str, contest: Contest, options: argparse.Namespace) -> Row:
    inputs = contest.inputs
    start = time.perf_counter()
    model = tensor_opt.compile(contest.source, threads=options.threads)
    result = model(*inputs)
    compile_ms = 1000 * (time.perf_counter() - start)

    calls = {OURS: partial(model, *inputs)} | {
        peer: bind(inputs) for peer, bind in contest.peers.items()
    }
    moved = contest.read_fraction * sum(x.nbytes for x in inputs) + result.nbytes
    times = race(calls | {LIMIT: threaded_copy(moved)}, options.rounds, options.seconds)

    fresh, framework = renew(inputs), next(iter(contest.peers.values()))
    error = measure_error(name, model(*fresh), np.asarray(framework(fresh)()))
    ours, limit = times.pop(OURS), times.pop(LIMIT)
    return Row(name, ours, times, limit, compile_ms, error)


def run_family(family: str, options: argparse.Namespace) -> list[Row]:
    peers = importlib.import_module(family)
    peers.set_threads(options.threads)
    rows = []
    for name in peers.NAMES:
        if name in options.names or not options.names:
            rows.append(run_contest(name, peers.make_contest(name), options))
            print(rows[-1], flush=True)
    return rows


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.2, help="for each turn")
    options = parser.parse_intermixed_args()
    if not (options.threads > 0 and options.rounds > 0 and options.seconds > 0):
        parser.error("--threads, --rounds and --seconds must be positive")
    return options


def main() -> None:
    options = parse_options()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    print(f"Median milliseconds; threads: {options.threads}\n\n{HEADER}", flush=True)
    rows: list[Row] = []
    for family in FAMILIES:
        if options.names and set(options.names) <= {row.name for row in rows}:
            break
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows += process.submit(run_family, family, options).result()
    if unknown := set(options.names) - {row.name for row in rows}:
        sys.exit(f"error: benchmarks/*_workloads.py have no workload {', '.join(sorted(unknown))}")
    mean = statistics.geometric_mean(row.gain for row in rows)
    print(f"\nGeometric mean against the fastest peer: {mean:.2f}x")


if __name__ == "__main__":
    main()
