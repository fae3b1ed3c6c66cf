"""Races tensor-run against PyTorch and ONNX Runtime. `scripts/bench` sets up and starts it.

All three get the same inputs and threads, and are timed alike: after a warm-up, whole calls that
allocate their result, repeated for a fixed time. They take turns over several rounds, so that a
slow spell of the machine hits them all. A figure is the median of the rounds' medians.
"""

import argparse
import logging
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from torch_workloads import WORKLOADS, Workload

# Takes the seconds to spend, and gives a call's median time in milliseconds.
Contestant = Callable[[float], float]

OURS = "tensor-opt"
PEERS = "PyTorch", "ONNX Runtime"
# ONNX computes a resize's coordinates in another float32 order than PyTorch. Near pixel 2000 one
# rounding is 1e-4 of a pixel, and neighbouring pixels of these inputs differ by up to 10.
TOLERANCE = 1e-3


class Wrapper(torch.nn.Module):
    """The exporter takes only modules."""

    def __init__(self, function: Callable[..., torch.Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.function(*inputs)


def export(workload: Workload, path: Path) -> None:
    function, inputs = workload
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(Wrapper(function).eval(), inputs, path, verbose=False)


def in_process(call: Callable[[], object]) -> Contestant:
    """Times `call` as `tensor-run --benchmark` times its model."""

    def measure(seconds: float) -> float:
        call()
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while not times or time.perf_counter() < deadline:
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return 1000 * statistics.median(times)

    return measure


def enter_pytorch(workload: Workload, threads: int) -> Contestant:
    function, inputs = workload
    torch.set_num_threads(threads)
    return torch.inference_mode()(in_process(lambda: function(*inputs)))


def enter_onnx_runtime(model: Path, inputs: list[NDArray[np.generic]], threads: int) -> Contestant:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    feed = {each.name: value for each, value in zip(session.get_inputs(), inputs, strict=True)}
    return in_process(lambda: session.run(None, feed))


def run_tool(command: list[str]) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(f"error: tensor-run ended with status {done.returncode}")
    return done.stdout


def enter_tensor_run(command: list[str]) -> Contestant:
    def measure(seconds: float) -> float:
        printed = run_tool([*command, "--benchmark", f"--benchmark-seconds={seconds}"])
        return float(re.findall(r"median_ms=(\S+)", printed)[0])

    return measure


def await_parked_threads() -> None:
    """The peers' threads spin after a call, on the CPUs that the next contestant needs."""
    interval = 0.05
    for _ in range(200):
        start = time.process_time()
        time.sleep(interval)
        if time.process_time() - start < interval / 20:
            return
    sys.exit("error: a peer's threads keep spinning; is OMP_WAIT_POLICY set to ACTIVE?")


def race(contestants: dict[str, Contestant], rounds: int, seconds: float) -> dict[str, float]:
    names = list(contestants)
    medians: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(rounds):
        for name in names:
            await_parked_threads()
            medians[name].append(contestants[name](seconds))
        names.append(names.pop(0))
    return {name: statistics.median(times) for name, times in medians.items()}


def measure_error(name: str, command: list[str], workload: Workload, folder: Path) -> float:
    """The largest distance of our result from PyTorch's. A wrong result ends the race."""
    function, inputs = workload
    run_tool([*command, f"--output={folder / 'result.npy'}"])
    actual, expected = np.load(folder / "result.npy"), function(*inputs).numpy()
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        sys.exit(f"error: {name}: our result is {actual.dtype}{actual.shape}, unlike PyTorch's")
    error = float(np.abs(actual - expected).max())
    if not error <= TOLERANCE:
        sys.exit(f"error: {name}: our result is up to {error:g} from PyTorch's")
    return error


def benchmark(name: str, options: argparse.Namespace, folder: Path) -> list[str]:
    """One row of the table."""
    workload = WORKLOADS[name]()
    model = folder / "model.onnx"
    export(workload, model)
    arrays = [tensor.numpy() for tensor in workload[1]]
    command = [str(options.build_dir / "bin/tensor-run"), str(model)]
    command.append(f"--threads={options.threads}")
    for index, array in enumerate(arrays):
        np.save(folder / f"{index}.npy", array)
        command.append(f"--input={folder / f'{index}.npy'}")

    contestants = {
        OURS: enter_tensor_run(command),
        PEERS[0]: enter_pytorch(workload, options.threads),
        PEERS[1]: enter_onnx_runtime(model, arrays, options.threads),
    }
    error = measure_error(name, command, workload, folder)
    times = race(contestants, options.rounds, options.seconds)
    ratio = min(times[peer] for peer in PEERS) / times[OURS]
    return [name, *(f"{ms:.2f}" for ms in times.values()), f"{ratio:.2f}x", f"{error:.1e}"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(WORKLOADS))
    parser.add_argument("--build-dir", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each turn")
    options = parser.parse_intermixed_args()
    for name in options.names:
        if name not in WORKLOADS:
            parser.error(f"unknown workload '{name}'; there are {', '.join(WORKLOADS)}")
    if not (options.threads > 0 and options.rounds > 0 and options.seconds > 0):
        parser.error("--threads, --rounds and --seconds must be positive")
    return options


def main() -> None:
    options = parse_options()
    print(f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}")
    print(f"Median milliseconds a call; threads: {options.threads}\n")
    row = "{:<16}{:>11}{:>10}{:>14}{:>16}{:>11}"
    print(row.format("workload", OURS, *PEERS, "vs faster peer", "max error"), flush=True)
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            print(row.format(*benchmark(name, options, Path(folder))), flush=True)


if __name__ == "__main__":
    main()
