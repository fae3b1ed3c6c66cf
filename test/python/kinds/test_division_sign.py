"""Each convention of division on all pairs of signs: folded, by a constant, and at run time."""

import itertools

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
import torch
from harness import assert_matches
from onnx_import.graph import Graph

from kinds.frontends import run_tensorflow

DIVIDENDS = [-8, -7, -1, 0, 1, 7, 8]
DIVISORS = [-8, -3, -2, -1, 1, 2, 3, 8]
TYPES = [np.int32, np.int64, np.float32]
CONSTANTS = pytest.mark.parametrize("constants", [0, 1, 2], ids=["runtime", "divisor", "both"])


def pairs(dtype):
    return list(np.array(list(itertools.product(DIVIDENDS, DIVISORS)), dtype).T.copy())


def divide_in_onnx(g, a, b, is_integer=True):
    g.output(g.Div(a, b))
    g.output(g.Mod(a, b, fmod=1))
    if is_integer:
        g.output(g.Mod(a, b, fmod=0))


def divide_in_tensorflow(a, b):
    ops = tf.raw_ops
    return [op(x=a, y=b) for op in (ops.FloorDiv, ops.FloorMod, ops.Div, ops.TruncateMod, ops.Mod)]


@CONSTANTS
def test_onnx(constants, device):
    g = Graph()
    for dtype in TYPES:
        a, b = pairs(dtype)
        a = g.constant(a) if constants == 2 else g.input(a)
        divide_in_onnx(g, a, g.constant(b) if constants else g.input(b), dtype != np.float32)
        # One divisor for all elements takes other paths.
        for divisor in DIVISORS:
            divide_in_onnx(g, a, dtype(divisor), dtype != np.float32)
    g.check(device)


@pytest.mark.parametrize("form", ["static", "dynamic"])
def test_on_sizes(form, device):
    """Arithmetic on shapes becomes scalar, and must not take its operands to be positive."""
    g = Graph(form=form)
    dividends = g.Sub(g.Shape(g.input(np.zeros((0, 1, 7, 8, 9, 15), np.float32))), 8)
    for divisor in DIVISORS:
        divide_in_onnx(g, dividends, divisor)
        divide_in_onnx(g, divisor, g.Sub(g.Mul(dividends, 2), 1))
    g.check(device)


@CONSTANTS
@pytest.mark.parametrize("dtype", TYPES)
def test_tensorflow(dtype, constants, device):
    found = run_tensorflow(divide_in_tensorflow, pairs(dtype), constants, device)
    for actual, expected in zip(found, divide_in_tensorflow(*pairs(dtype)), strict=True):
        assert_matches(actual, expected.numpy())


@pytest.mark.parametrize("dtype", TYPES)
def test_torch(dtype, device):
    class Divide(torch.nn.Module):
        def forward(self, a, b):
            quotients = [torch.div(a, b, rounding_mode=mode) for mode in (None, "floor", "trunc")]
            return *quotients, torch.remainder(a, b), torch.fmod(a, b)

    operands = tuple(map(torch.tensor, pairs(dtype)))
    program = torch.export.export(Divide(), operands)
    known = dict(zip("ab", pairs(dtype), strict=True))
    for bound in ("", "b", "ab"):
        model = tensor_opt.compile(program, device, bindings={k: known[k] for k in bound})
        found = model(*(x for name, x in known.items() if name not in bound))
        for actual, expected in zip(found, Divide()(*operands), strict=True):
            assert_matches(actual, expected.numpy())
