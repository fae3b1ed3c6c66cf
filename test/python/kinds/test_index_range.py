"""The indices -n-1, -n, -1, n-1 and n: ONNX wraps negative ones, and TensorFlow refuses them."""

import contextlib

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
import torch
from harness import assert_matches
from onnx_import.graph import Graph, run

from kinds.frontends import run_tensorflow

N = 4
X = np.arange(N, dtype=np.float32)
UPDATE = np.float32([9])
INDICES = [-N - 1, -N, -1, N - 1, N]

# With one constant the index is known, and with two the op could fold.
CONSTANTS = pytest.mark.parametrize("constants", [0, 1, 2], ids=["runtime", "index", "both"])

ONNX_OPS = {
    "Gather": lambda g, x, i: g.Gather(x, i),
    "GatherElements": lambda g, x, i: g.GatherElements(x, i),
    "GatherND": lambda g, x, i: g.GatherND(x, i),
    "ScatterElements": lambda g, x, i: g.ScatterElements(x, i, UPDATE),
    "ScatterND": lambda g, x, i: g.ScatterND(x, i, UPDATE.reshape(())),
}
TENSORFLOW_OPS = {
    "gather": tf.gather,
    "gather_nd": tf.gather_nd,
    "scatter_nd": lambda x, i: x + tf.scatter_nd(i[None], UPDATE, np.int64([N])),
    "tensor_scatter_nd_update": lambda x, i: tf.tensor_scatter_nd_update(x, i[None], UPDATE),
}
# Each op, and whether it wraps.
TORCH_OPS = {
    "index": (lambda x, i: x[i], True),
    "index_put": (lambda x, i: x.index_put((i,), x[:1] + 9), True),
    "index_select": (lambda x, i: x.index_select(0, i), False),
    "gather": (lambda x, i: x.gather(0, i), False),
    "scatter": (lambda x, i: x.scatter(0, i, x[:1] + 9), False),
}


def refused_unless(is_valid, index):
    if is_valid:
        return contextlib.nullcontext()
    return pytest.raises(tensor_opt.Error, match=rf"index {index} is out of range")


@CONSTANTS
@pytest.mark.parametrize("op", ONNX_OPS)
def test_onnx(op, constants, device):
    for index in INDICES:
        g = Graph()
        x = g.constant(X) if constants == 2 else g.input(X)
        g.output(ONNX_OPS[op](g, x, g.constant([index]) if constants else g.input([index])))
        if -N <= index < N:
            g.check(device)
            continue
        with refused_unless(False, index):
            run(g.model(), g.feeds.values(), device)


@CONSTANTS
@pytest.mark.parametrize("op", TENSORFLOW_OPS)
def test_tensorflow(op, constants, device):
    for index in INDICES:
        operands = [X, np.int64([index])]
        with refused_unless(0 <= index < N, index):
            (found,) = run_tensorflow(TENSORFLOW_OPS[op], operands, constants, device)
        if 0 <= index < N:
            assert_matches(found, TENSORFLOW_OPS[op](*operands).numpy())


@pytest.mark.parametrize("op", TORCH_OPS)
def test_torch(op, device):
    function, wraps = TORCH_OPS[op]

    class Module(torch.nn.Module):
        def forward(self, x, i):
            return function(x, i)

    x = torch.tensor(X)
    model = tensor_opt.compile(torch.export.export(Module(), (x, torch.tensor([0]))), device)
    for index in INDICES:
        is_valid = -N * wraps <= index < N
        with refused_unless(is_valid, index):
            found = model(X, np.int64([index]))
        if is_valid:
            assert_matches(found, function(x, torch.tensor([index])).numpy())
