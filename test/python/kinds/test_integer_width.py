"""Integers that a narrower type, a float or a careless sum would change, in both index types."""

import itertools

import numpy as np
import pytest
from onnx_import.graph import Graph, run_error
from sweep.draw import INT64_MAX, INT64_MIN

HARD = {
    np.int64: [INT64_MIN, INT64_MAX, 2**32 + 1, 2**53 + 1, -(2**32) - 1, -(2**53) - 1],
    np.int32: [-(2**31), 2**31 - 1, 2**16 + 1, 2**24 + 1, -(2**16) - 1, -(2**24) - 1],
}
X = np.arange(5, dtype=np.float32)

pytestmark = pytest.mark.parametrize("form", ["static", "runtime"])
BOTH_TYPES = pytest.mark.parametrize("dtype", HARD)


@BOTH_TYPES
def test_slice_bounds_and_steps(dtype, form, device):
    g, expected = Graph(form=form), []
    x = g.input(X)
    for value in HARD[dtype]:
        sign = 1 if value > 0 else -1
        # ONNX Runtime reads the largest end of a backward range as open, so that is left out.
        for bounds in [
            (value, 3, 1),
            (1, value, 1),
            (2, -9, -abs(value + 1)),
            (2, 9 * sign, value),
        ]:
            start, end, step = (g.parameter(np.array([bound], dtype)) for bound in bounds)
            g.output(g.Slice(x, start, end, np.array([0], dtype), step))
            expected.append(X[slice(*bounds)])
    g.check(device, expected)


@BOTH_TYPES
@pytest.mark.parametrize("op", ["Gather", "GatherElements", "ScatterElements"])
def test_an_index_is_not_narrowed_into_range(op, dtype, form, device):
    for value in HARD[dtype][:4]:
        g = Graph(form=form)
        updates = [X[:1]] if op == "ScatterElements" else []
        g.output(getattr(g, op)(g.input(X), g.parameter(np.array([value], dtype)), *updates))
        assert f"index {value} is out of range" in run_error(g.model(), g.feeds.values(), device)


@pytest.mark.parametrize("op", ["GatherND", "ScatterND"])
def test_a_tuple_does_not_wrap_into_range(op, form, device):
    """Times the stride of 4, the last of these is 0 modulo 2^64."""
    for value in [*HARD[np.int64][:4], 2**62]:
        g = Graph(form=form)
        updates = [X[:1]] if op == "ScatterND" else []
        x = g.input(np.zeros((3, 4), np.float32))
        g.output(getattr(g, op)(x, g.parameter([[value, 1]]), *updates))
        assert f"index {value} is out of range" in run_error(g.model(), g.feeds.values(), device)


@BOTH_TYPES
def test_arithmetic_stays_integer(dtype, form, device):
    """The oracle is NumPy, since ONNX Runtime computes some of these in floats."""
    others = [2, -3, *HARD[dtype], *(value - 1 for value in HARD[dtype][1:])]
    a, b = np.array(list(itertools.product(HARD[dtype], others)), dtype).T.copy()
    both = np.stack([a, b])
    g = Graph(form=form)
    x, y, xy = map(g.parameter, (a, b, both))
    results = [
        (g.Add(x, y), a + b),
        (g.Sub(x, y), a - b),
        (g.Mul(x, y), a * b),
        (g.Div(x, y), (a - np.fmod(a, b)) // b),
        (g.Mod(x, y), a % b),
        (g.Mod(x, y, fmod=1), np.fmod(a, b)),
        (g.Pow(x, dtype(3)), a**3),
        (g.Min(x, y), np.minimum(a, b)),
        (g.Equal(x, y), a == b),
        (g.Less(x, y), a < b),
        (g.ReduceSum(xy, [0], keepdims=0), a + b),
        (g.ReduceMax(xy, [0], keepdims=0), both.max(0)),
        (g.ArgMin(xy, keepdims=0), both.argmin(0)),
        (g.CumSum(xy, 0), both.cumsum(0, dtype)),
        (g.ScatterElements(x, np.arange(a.size), y, reduction="add"), a + b),
        (g.TopK(y, [b.size], results=2)[0], np.sort(b)[::-1]),
    ]
    for name, _ in results:
        g.output(name)
    g.check(device, [expected for _, expected in results])


@BOTH_TYPES
def test_range(dtype, form, device):
    g, expected = Graph(form=form), []
    for value in HARD[dtype]:
        step = -2 if value > 0 else 2
        g.output(g.Range(*(g.parameter(dtype(x)) for x in (value, value + 3 * step, step))))
        expected.append(np.array([value + k * step for k in range(3)], dtype))
    g.check(device, expected)


def test_arithmetic_on_sizes(form, device):
    g = Graph(form=form)
    sizes = g.Shape(g.input(np.zeros((2, 3), np.float32)))
    for value in HARD[np.int64]:
        total = g.Add(sizes, value)
        g.output(total)
        g.output(g.Cast(g.Cast(total, to=6), to=7))
        g.output(g.Div(g.Mul(sizes, value), 3))
        g.output(g.Greater(total, 0))
    g.check(device)
