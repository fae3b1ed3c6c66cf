"""The elementwise ops, on every element type. All but pow are exact."""

import ml_dtypes
import numpy as np
import pytest
from harness import FLOATS

from sweep import draw, math_cases
from sweep.math_cases import BINARY, DIVISIONS, PREDICATES, UNARY


def operand_pairs(rng, dtypes):
    """For each type, all pairs of edge values and then random ones; and the special shapes."""
    for dtype in dtypes:
        edges = np.meshgrid(draw.edge_values(dtype), draw.edge_values(dtype))
        size = 200 + draw.width(rng)
        yield [np.append(side, draw.wild_array(rng, size, dtype)) for side in edges]
    for shape in [(), (2, 0), (1, draw.width(rng), 1), draw.pick(rng, [draw.LARGE_SHAPE, (3, 5)])]:
        dtype = draw.pick(rng, dtypes)
        yield [draw.wild_array(rng, shape, dtype) for _ in range(2)]


@pytest.mark.parametrize("op", UNARY)
def test_unary(op, sweep, rng):
    sweep(lambda: (math_cases.unary(op, x) for x, _ in operand_pairs(rng, UNARY[op][0])))


@pytest.mark.parametrize("op", BINARY)
def test_binary(op, sweep, rng):
    def cases():
        for a, b in operand_pairs(rng, BINARY[op][0]):
            if op in DIVISIONS and b.dtype not in FLOATS:
                b[b == 0] = 3
            yield math_cases.binary(op, a, b)

    sweep(cases)


@pytest.mark.parametrize("predicate", PREDICATES)
def test_compare(predicate, sweep, rng):
    sweep(lambda: (math_cases.compare(predicate, *ab) for ab in operand_pairs(rng, draw.ELEMENTS)))


def test_select(sweep, rng):
    sweep(lambda: (math_cases.select(rng, x) for x in draw.tensors(rng, 13)))


@pytest.mark.parametrize("source", draw.ELEMENTS, ids=str)
def test_cast(source, sweep, rng):
    # Around each integer type's limits, and where rounding twice differs from rounding once.
    limits = [2.0**bits + step for bits in (7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, -0.5, 0)]
    ties = [1 + 2**-11 + 2**-30, 1 + 2**-8 + 2**-30, 1 + 3 * 2**-11, 2**24 + 2**16 + 1, 2**24 + 1]
    hard = math_cases.convert(np.outer([1, -1], limits + ties).ravel(), source)

    def cases():
        random = draw.wild_array(rng, 100 + draw.width(rng), source)
        x = np.concatenate([draw.edge_values(source), hard, random])
        for dtype in draw.ELEMENTS:
            yield math_cases.cast(x, dtype)
        for shape in [(), (0, 1)]:
            yield math_cases.cast(draw.array(rng, shape, source), draw.pick(rng, draw.ELEMENTS))

    sweep(cases)


def test_subnormals_are_not_flushed(sweep, rng):
    def cases():
        for dtype in FLOATS:
            smallest = float(ml_dtypes.finfo(dtype).smallest_subnormal)
            x = (rng.integers(-50, 50, 37) * smallest).astype(dtype)
            yield math_cases.binary("add", x, x)
            yield math_cases.binary("mul", x, draw.array(rng, x.shape, dtype))
            yield math_cases.unary("ceil", x)
            yield math_cases.cast(x, np.dtype("f8"))

    sweep(cases)
