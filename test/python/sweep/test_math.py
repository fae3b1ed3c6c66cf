"""The elementwise ops, on every element type. All but pow and C's functions are exact."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from harness import FLOATS

from sweep import draw, math_cases, shape_cases
from sweep.math_cases import BINARY, DIVISIONS, FUNCTIONS, PREDICATES, UNARY
from sweep.program import Case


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


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_functions(dtype, sweep, rng):
    def cases():
        # Near 0 the naive expm1, log1p and inverse hyperbolic functions lose every digit.
        tiny = np.outer([1, -1], 10.0 ** -np.arange(1, 30, 3)).astype(dtype).ravel()
        random = [draw.array(rng, 50, dtype), draw.wild_array(rng, 50 + draw.width(rng), dtype)]
        x = np.concatenate([draw.edge_values(dtype), tiny, *random])
        for op in FUNCTIONS:
            yield math_cases.function(op, x)
            yield math_cases.function(op, draw.array(rng, (), dtype))
        for shape in [(2, 0), (1, 3, 1)]:
            yield math_cases.function(draw.pick(rng, FUNCTIONS), draw.array(rng, shape, dtype))

    sweep(cases)


def test_log2_of_a_power_of_two_is_exact(sweep):
    def case(dtype):
        info = ml_dtypes.finfo(dtype)
        exponents = np.arange(info.minexp - info.nmant, info.maxexp)
        x = np.ldexp(1.0, exponents).astype(dtype)
        return Case("tx.log2 {x} : ({x.type}) -> {result}", exponents.astype(dtype), {"x": x})

    sweep(lambda: map(case, FLOATS))


def test_every_shift_amount_and_small_exponent(sweep, rng):
    def cases():
        for dtype in draw.INTEGERS:
            b = np.arange(-3, 70).astype(dtype)
            for op in ("shl", "shr", "pow"):
                yield math_cases.binary(op, draw.array(rng, b.shape, dtype), b)

    sweep(cases)


def test_bitcast(sweep, rng):
    def cases():
        for source, target in itertools.product(draw.NUMBERS, repeat=2):
            if source.itemsize == target.itemsize:
                shape = draw.pick(rng, [(), (0, 1), (70,), (3, draw.width(rng))])
                x = draw.wild_array(rng, shape, target).view(source)
                yield math_cases.bitcast(x, target)

    sweep(cases)


def test_bitcast_keeps_the_bits_of_every_nan(sweep):
    def case(dtype):
        words = np.dtype(f"u{dtype.itemsize}")
        bits = (np.arange(2**16, dtype=words) << (8 * dtype.itemsize - 16)) | 1
        floats = shape_cases.slice_by(math_cases.bitcast(bits, dtype), [(2**16 - 1, 2**16, -1)])
        return Case("tx.bitcast {x} : {x.type} -> {result}", bits[::-1], {"x": floats})

    sweep(lambda: map(case, FLOATS))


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
