"""Every ordered pair of some ops whose parameters depend on the tensor between them."""

import itertools

import numpy as np
import pytest
from onnx_import.graph import Graph

# Each takes and gives a matrix of at least one element.
STEPS = {
    "copy a size": lambda g, x: g.Reshape(x, [0, -1]),
    "one row": lambda g, x: g.Reshape(x, [1, -1]),
    "one column": lambda g, x: g.Reshape(x, [-1, 1]),
    "transpose": lambda g, x: g.Transpose(x),
    "clamped slice": lambda g, x: g.Slice(x, [0, -3], [2, 99]),
    "every other": lambda g, x: g.Slice(x, [0], [99], [1], [2]),
    "every third, backwards": lambda g, x: g.Slice(x, [-1], [-99], [1], [-3]),
    "flip": lambda g, x: g.Slice(x, [99], [-99], [0], [-1]),
    "zeros": lambda g, x: g.Pad(x, [1, 0, 0, 2]),
    "sevens": lambda g, x: g.Pad(x, [0, 1, 1, 1], np.float32(7)),
    "edge": lambda g, x: g.Pad(x, [0, 2, 1, 0], mode="edge"),
    "wrap": lambda g, x: g.Pad(x, [0, 1, 0, 1], mode="wrap"),
    "crop and pad": lambda g, x: g.Pad(g.Pad(x, [0, 0, 0, 1]), [0, -1, 0, 1]),
    "tile": lambda g, x: g.Tile(x, [2, 3]),
    "concat": lambda g, x: g.Concat(x, g.Neg(x), axis=1),
    "gather": lambda g, x: g.Gather(x, [-1, 0, 0], axis=1),
    "gather rows": lambda g, x: g.GatherND(x, [[-1], [0]]),
    "gather elements": lambda g, x: g.GatherElements(x, [[-1, 0]], axis=1),
    "scatter": lambda g, x: g.ScatterND(x, [[0, -1]], np.float32([9]), reduction="add"),
    "double": lambda g, x: g.Resize(x, "", [1.0, 2.0], mode="nearest"),
    "to three": lambda g, x: g.Resize(x, "", "", [3, 3], mode="nearest"),
    "largest": lambda g, x: g.ReduceMax(x, [1]),
    "running sum": lambda g, x: g.CumSum(x, 1, reverse=1),
    "top one": lambda g, x: g.TopK(x, [1], axis=0, results=2)[0],
}


def pairs(g, shape, names):
    x = g.input(np.arange(np.prod(shape), dtype=np.float32).reshape(shape) + 1)
    for first, second in names:
        g.output(STEPS[second](g, STEPS[first](g, x)))
    return g


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (3, 5), (4, 1)], ids=str)
@pytest.mark.parametrize("form", ["static", "dynamic"])
def test_simplified(form, shape, check_simplified):
    check_simplified(pairs(Graph(form=form), shape, itertools.product(STEPS, repeat=2)))


@pytest.mark.parametrize("form", ["static", "dynamic"])
def test_fused(form, rng, request):
    """Each op comes first and second in some compiled pair, and with --long in many."""
    for _ in range(len(STEPS) if request.config.getoption("long") else 1):
        names = zip(STEPS, rng.permutation(list(STEPS)), strict=True)
        pairs(Graph(form=form), (3, 5), names).check("cpu")
