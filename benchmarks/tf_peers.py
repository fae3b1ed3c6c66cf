"""The peers on a TensorFlow workload: its graph executor, and XLA."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import tensorflow as tf
import torch
from contest import Contest, Contestant, UnavailableError
from tf_workloads import Workload


def set_up(threads: int) -> None:
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    torch.set_num_threads(threads)


def _in_tensorflow(function: Callable[..., object]) -> Contestant:
    return Contestant(lambda inputs: partial(function, *map(tf.constant, inputs)))


def make_contest(name: str, make: Callable[[int], Workload]) -> Contest:
    """`make` takes a seed."""
    function, inputs = make(0)
    plain, jitted = (
        tf.function(lambda *xs: function(*xs), autograph=False, jit_compile=jit_compile)
        for jit_compile in (False, True)
    )

    def export(axes: Sequence[str] | None, traced: Any = plain) -> Any:
        words = axes or ["." * x.ndim for x in inputs]
        specs = (
            tf.TensorSpec(
                [n if c == "." else None for n, c in zip(x.shape, w, strict=True)], x.dtype
            )
            for x, w in zip(inputs, words, strict=True)
        )
        return traced.get_concrete_function(*specs)

    peers, absences = {"TensorFlow": _in_tensorflow(export(None))}, {}
    try:
        xla = _in_tensorflow(export(None, jitted))
        xla.run(inputs)
        peers["XLA"] = xla
    except tf.errors.InvalidArgumentError as error:
        (op, *_) = re.findall(r"No registered '(\w+)' OpKernel", error.message) or ["an op"]
        absences["XLA"] = f"has no CPU kernel for {op}"

    def save(folder: Path) -> Path:
        if "XLA" in absences:
            raise UnavailableError("has no input, since XLA cannot write the graph as StableHLO")
        text = jitted.experimental_get_compiler_ir(*map(tf.constant, inputs))(stage="stablehlo")
        (folder / "graph.mlir").write_text(text)
        return folder / "graph.mlir"

    return Contest(name, list(inputs), list(make(1)[1]), peers, absences, export, save)
