"""Races a whole network against ONNX Runtime, and its compilation against Inductor's."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import tensor_opt
import torch
from contest import OURS, Call
from models import MODELS
from network_runners import open_in_onnx_runtime, open_in_ours, weigh
from network_values import TOLERANCE, export_onnx, measure_error
from results import NetworkRow
from timing import Settings, await_parked_threads, race, timed
from torch_peers import ONNX_RUNTIME

T = TypeVar("T")
# Inductor compiles the second of these in the time that the first may take us.
LARGEST, SMALLEST = "mask_rcnn", "resnet18"
# A turn must hold several calls: ONNX Runtime's first after a pause gains little from its threads.
TURN_FACTOR = 15


def _in_new_process(call: Callable[[], T]) -> T:
    await_parked_threads()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(call).result()


def _time_inductor(name: str, threads: int) -> float:
    """The seconds of the first call, with an empty cache."""
    with tempfile.TemporaryDirectory() as cache, torch.no_grad():
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
        torch.set_num_threads(threads)
        module, inputs = MODELS[name]()
        return timed(partial(torch.compile(module, dynamic=False), *inputs))[1] / 1000


def race_network(name: str, settings: Settings) -> NetworkRow:
    module, examples = MODELS[name]()
    inputs = [x.numpy() for x in examples]
    threads = settings.threads
    with tempfile.TemporaryDirectory() as folder:
        path = export_onnx(module, examples, Path(folder, "model.onnx"))
        await_parked_threads()
        model, compiling = timed(partial(tensor_opt.compile, path, threads=threads))
        compiling += timed(partial(model, *inputs))[1]
        library = path.with_suffix(".so")
        model.save(library)
        peer = open_in_onnx_runtime(path, threads)
        compiled, loaded, peers = (
            _in_new_process(partial(weigh, *how, threads, inputs))
            for how in [(open_in_ours, path), (open_in_ours, library), (open_in_onnx_runtime, path)]
        )

    calls: dict[str, Call] = {OURS: partial(model, *inputs), ONNX_RUNTIME: partial(peer, inputs)}
    times = race(calls, replace(settings, seconds=TURN_FACTOR * settings.seconds))
    fresh = [np.random.default_rng(k).random(x.shape, np.float32) for k, x in enumerate(inputs)]
    error = measure_error(model(*fresh), peer(fresh))
    if not error <= TOLERANCE:
        sys.exit(f"error: {name}: {OURS} is off by {error:.2g} of the largest value")
    row = NetworkRow(
        name, times[OURS], times[ONNX_RUNTIME], compiled, loaded, peers, compiling / 1000, error
    )
    if name == LARGEST:
        row.inductor = SMALLEST, _in_new_process(partial(_time_inductor, SMALLEST, threads))
    return row
