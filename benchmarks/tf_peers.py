"""The peers on a TensorFlow workload: its graph executor, and XLA."""

import contextlib
from collections.abc import Callable
from functools import partial

import tensorflow as tf
import torch
from contest import Contest, Contestant
from tf_workloads import READ_FRACTION, WORKLOADS

NAMES = list(WORKLOADS)


def set_threads(threads: int) -> None:
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    torch.set_num_threads(threads)


def _in_tensorflow(function: Callable[..., object]) -> Contestant:
    return lambda inputs: partial(function, *map(tf.constant, inputs))


def make_contest(name: str) -> Contest:
    function, inputs = WORKLOADS[name]()
    specs = [tf.TensorSpec(x.shape, x.dtype) for x in inputs]

    def trace(jit_compile: bool) -> Callable[..., object]:
        traced = tf.function(lambda *xs: function(*xs), autograph=False, jit_compile=jit_compile)
        return traced.get_concrete_function(*specs)  # type: ignore[no-any-return]

    graph = trace(jit_compile=False)
    peers = {"TensorFlow": _in_tensorflow(graph)}
    # XLA has no CPU kernel for CropAndResize.
    with contextlib.suppress(tf.errors.InvalidArgumentError):
        xla = _in_tensorflow(trace(jit_compile=True))
        xla(inputs)()
        peers["XLA"] = xla
    return Contest(list(inputs), peers, graph, READ_FRACTION.get(name, 1))
