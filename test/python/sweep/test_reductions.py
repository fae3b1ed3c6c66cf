"""Reductions, scans and matmul, on every element type."""

import dataclasses
import itertools

import numpy as np
import pytest
from harness import FLOATS

from sweep import draw, math_cases
from sweep import reduction_cases as cases
from sweep.program import Case
from sweep.reduction_cases import COMBINERS
from sweep.selection_cases import ORDERS

SPECIAL_SHAPES = [(), (1, 1, 1), (0,), (3, 0, 5), (4, 1), (2, 3, 2)]


def terms(rng, shape, dtype, combiner):
    """Values that combine to the same result in any order."""
    if dtype not in FLOATS:
        x = draw.wild_array(rng, shape, dtype)
        # Even factors would soon make every product 0.
        return np.asarray(x | 1) if combiner == "prod" else x
    if combiner == "sum":
        return np.asarray(rng.integers(-9, 9, shape)).astype(dtype)
    if combiner == "prod":
        return np.asarray(rng.choice([-1, 1, 2, 0.5], shape, p=[0.45, 0.45, 0.05, 0.05]), dtype)
    return np.asarray(rng.normal(size=shape)).astype(dtype)


def inputs(rng, combiner, dtypes):
    for shape in SPECIAL_SHAPES:
        yield terms(rng, shape, draw.pick(rng, dtypes), combiner)
    for dtype in dtypes:
        yield terms(rng, draw.shape(rng, draw.between(rng, 1, 3)), dtype, combiner)


@pytest.mark.parametrize("combiner", COMBINERS)
def test_reduce(combiner, sweep, rng):
    dtypes = draw.ELEMENTS if combiner in ("min", "max") else draw.NUMBERS

    def draw_cases():
        for x in inputs(rng, combiner, dtypes):
            axes = rng.permutation(x.ndim)[: draw.between(rng, min(x.ndim, 1), x.ndim)]
            yield cases.reduce(combiner, x, axes.tolist())
        for dtype in dtypes:
            yield cases.reduce(combiner, np.zeros((2, 0), dtype), [1])

    sweep(draw_cases)


def test_reduce_along_each_set_of_axes(sweep, rng):
    x = terms(rng, (2, 11, 3), draw.F32, "sum")
    subsets = [axes for count in range(4) for axes in itertools.combinations(range(3), count)]
    sweep(lambda: (cases.reduce("sum", x, axes) for axes in subsets))


def test_extremes_of_widened_integers(sweep, rng):
    """The terms fit in 32 bits, but the identity from which a total starts does not."""

    def draw_cases():
        for combiner, n in itertools.product(["min", "max"], [12, 300]):
            x = rng.integers(1, 100, n, np.int8) * np.int8(1 if combiner == "min" else -1)
            wide = math_cases.cast(x, np.dtype("i8"))
            for case in (
                cases.reduce(combiner, wide.expected, [0]),
                cases.scan(combiner, wide.expected, 0),
            ):
                yield dataclasses.replace(case, operands={"x": wide})

    sweep(draw_cases)


def test_signs_of_zeros(sweep):
    """IEEE 754's minimum and maximum put -0 below +0; a sum starts from +0, as PyTorch's does."""

    def draw_cases():
        for n in (2, 19):
            x = np.where(np.eye(n, dtype=bool), np.float32(0), np.float32(-0.0))
            text = "tx.reduce {} {{x}} axes [1] : {{x.type}} -> {{result}}"
            yield Case(text.format("max"), np.zeros(n, np.float32), {"x": x})
            yield Case(text.format("min"), -np.zeros(n, np.float32), {"x": -x})
        yield cases.reduce("sum", np.float32([[-0.0]]), [1])
        yield cases.scan("sum", np.float32([[-0.0]]), 1)

    sweep(draw_cases)


def test_long_sums_are_accurate(sweep, rng):
    x = draw.array(rng, (200_000, 2), draw.F32)
    sweep(
        lambda: [
            cases.reduce("sum", x, [0, 1], "sum"),
            cases.reduce("sum", x, [0], "sum"),
            cases.reduce("sum", draw.array(rng, 9000, np.dtype("f2")), [0], "sum"),
            cases.scan("sum", x, 0, op_class="sum"),
            cases.matmul(x.T, x, "sum"),
        ]
    )


@pytest.mark.parametrize("combiner", COMBINERS)
def test_scan(combiner, sweep, rng):
    modes = itertools.cycle(itertools.product([False, True], repeat=2))
    sweep(
        lambda: (
            cases.scan(combiner, x, draw.between(rng, 0, x.ndim - 1), *next(modes))
            for x in inputs(rng, combiner, draw.NUMBERS)
            if x.ndim
        )
    )


@pytest.mark.parametrize("order", ORDERS)
def test_arg_reduce(order, sweep, rng):
    modes = itertools.cycle(itertools.product([False, True], repeat=2))

    def draw_cases():
        shapes = [(1,), (3, 0, 5), (4, 1), (5, 9)]
        shapes += [draw.shape(rng, draw.between(rng, 1, 3)) for _ in draw.ELEMENTS]
        for shape, dtype in zip(shapes, FLOATS + draw.ELEMENTS, strict=True):
            axis = draw.pick(rng, np.flatnonzero(shape))
            yield cases.arg_reduce(order, draw.wild_array(rng, shape, dtype), axis, *next(modes))

    sweep(draw_cases)


def test_matmul(sweep, rng):
    def case(batch, m, k, n, dtype):
        shapes = [(*batch, m, k), (*batch, k, n)]
        return cases.matmul(*(terms(rng, shape, dtype, "sum") for shape in shapes))

    def draw_cases():
        for sizes in [(0, 2, 3), (2, 0, 3), (2, 3, 0), (1, 1, 1), (1, 20, 1), (70, 3, 3)]:
            yield case((), *sizes, draw.F32)
        yield case((0, 2), 2, 9, 2, draw.F32)
        for dtype in draw.NUMBERS:
            batch = [draw.between(rng, 1, 3) for _ in range(draw.between(rng, 0, 2))]
            yield case(batch, draw.between(rng, 1, 9), draw.width(rng), draw.width(rng), dtype)

    sweep(draw_cases)
