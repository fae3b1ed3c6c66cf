"""OpenCV, IREE and TVM: they race and are shown, but do not count in the mean."""

import importlib
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import numpy as np
from contest import Contest, Contestant, UnavailableError, summarize

# Each of these modules has `build(graph)`, and `load(graph, threads)` for what that wrote.
COMPILERS = {"IREE": "iree_guest", "TVM": "tvm_guest"}
MAX_SECONDS = 30


def _build_apart(module: str, graph: Path, threads: int) -> None:
    """In another process, since a compiler may crash or take very long, and has its own LLVM."""
    command = [sys.executable, __file__, module, str(graph), str(threads)]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, process_group=0) as process:
        try:
            _, errors = process.communicate(timeout=MAX_SECONDS)
        except subprocess.TimeoutExpired:
            raise UnavailableError(f"has no result after {MAX_SECONDS} s") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode < 0:
        raise UnavailableError(f"crashes with {signal.Signals(-process.returncode).name}")
    if process.returncode > 0:
        raise UnavailableError(f"fails: `{summarize(errors)}`")


def invite_guests(contest: Contest, threads: int) -> tuple[dict[str, Contestant], dict[str, str]]:
    """Those that can run the workload, and why the others cannot."""
    # Only the dependency group `bench` has the guests.
    from opencv_guest import invite_opencv

    guests, absences = invite_opencv(contest, threads), {}
    compilers = dict(COMPILERS)
    if "TensorFlow" in contest.peers:
        del compilers["TVM"]
        absences["TVM"] = "has no importer for TensorFlow graphs"
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(threads) as pool:
        try:
            graph = contest.save(Path(folder))
        except UnavailableError as error:
            return guests, absences | dict.fromkeys(compilers, str(error))
        np.savez(graph.with_suffix(".npz"), *contest.inputs)
        builds = {
            name: pool.submit(_build_apart, module, graph, threads)
            for name, module in compilers.items()
        }
        for name, build in builds.items():
            try:
                build.result()
                guests[name] = importlib.import_module(compilers[name]).load(graph, threads)
            except UnavailableError as error:
                absences[name] = str(error)
    return guests, absences


def _build_and_try(module: str, graph: Path, threads: int) -> None:
    compiler = importlib.import_module(module)
    compiler.build(graph)
    compiler.load(graph, threads).run(list(np.load(graph.with_suffix(".npz")).values()))


if __name__ == "__main__":
    _build_and_try(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
