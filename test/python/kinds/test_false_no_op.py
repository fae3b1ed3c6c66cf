"""Ops whose result has their operand's type, or its elements, and which still must stay."""

import numpy as np
import pytest
from onnx_import.graph import Graph
from onnx_import.oracle import run_onnxruntime

X = np.float32([[[[3.5, -0.0, 1e6 + 0.5], [-2.25, 7, 300], [0.125, -9, 4]]]])


def cast_through(data_type):
    return lambda g, x: g.Cast(g.Cast(x, to=data_type), to=1)


def regroup(g, x):
    return g.Reshape(g.Transpose(g.Reshape(x, [3, 1, 3]), perm=[2, 1, 0]), [1, 1, 3, 3])


LOOKALIKES = {
    "reversal": lambda g, x: g.Slice(x, [-1], [-9], [3], [-1]),
    "square transpose": lambda g, x: g.Transpose(x, perm=[0, 1, 3, 2]),
    "transpose between reshapes": regroup,
    "pad of crop": lambda g, x: g.Pad(g.Pad(x, [0, 0, 0, -1] + [0] * 4), [0, 0, 0, 1] + [0] * 4),
    "shift": lambda g, x: g.Pad(x, [0, 0, 0, 1, 0, 0, 0, -1]),
    "reordered parts": lambda g, x: g.Concat(*g.Split(x, [1, 2], axis=3, results=2)[::-1], axis=3),
    "slice of tile": lambda g, x: g.Slice(g.Tile(x, [1, 1, 1, 2]), [1], [4], [3]),
    "permuting gather": lambda g, x: g.Gather(x, [0, 2, 1], axis=3),
    "repeating gather": lambda g, x: g.Gather(x, [0, 1, -2], axis=3),
    "gather on the other axis": lambda g, x: g.GatherElements(x, np.indices(X.shape)[2], axis=3),
    "accumulating scatter": lambda g, x: g.ScatterND(x, [[0]], x, reduction="add"),
    "sort": lambda g, x: g.TopK(x, [3], results=2)[0],
    "scan": lambda g, x: g.CumSum(x, 3),
    "exclusive scan of one": lambda g, x: g.CumSum(x, 0, exclusive=1),
    "norm of one": lambda g, x: g.ReduceL1(x, [0]),
    "softmax of one": lambda g, x: g.Softmax(x, axis=0),
    "triangle": lambda g, x: g.Trilu(x),
    "expand that adds an axis": lambda g, x: g.Expand(x, [1] * 5),
    "product that adds an axis": lambda g, x: g.Mul(x, np.ones([1] * 5, np.float32)),
    "sum with zero": lambda g, x: g.Add(x, np.float32(0)),
    "through int32": cast_through(6),
    "through bool": cast_through(9),
    "through float16": cast_through(10),
    "down and up": lambda g, x: g.Resize(g.Resize(x, "", "", [1, 1, 2, 2]), "", "", [1, 1, 3, 3]),
}


@pytest.mark.parametrize("form", ["static", "dynamic"])
def test_lookalikes_stay(form, device, check_simplified):
    g = Graph(form=form)
    x = g.input(X)
    for build in LOOKALIKES.values():
        g.output(build(g, x))
    for name, expected in zip(LOOKALIKES, run_onnxruntime(g.model(), g.feeds), strict=True):
        assert (expected.shape, expected.tobytes()) != (X.shape, X.tobytes()), name
    check_simplified(g)
    g.check(device)
