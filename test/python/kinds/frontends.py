"""Runs one TensorFlow function with any of its operands as constants."""

import tensorflow as tf
from onnx_import.graph import run


def run_tensorflow(function, operands, constants, device):
    """The results of `function`, whose first operands are inputs and the last `constants` not."""
    inputs, known = operands[: len(operands) - constants], operands[len(operands) - constants :]
    specs = [tf.TensorSpec([None] * (x.ndim - 1) + list(x.shape[-1:]), x.dtype) for x in inputs]
    traced = tf.function(lambda *xs: function(*xs, *map(tf.constant, known)), autograph=False)
    return run(traced.get_concrete_function(*specs), inputs, device)
