"""Sizes on both sides of the choices that collapse, jam, tile and block a kernel's loops."""

import itertools

import numpy as np
import pytest

from sweep import draw, math_cases, sampling_cases, shape_cases
from sweep.draw import F32
from sweep.program import Case
from sweep.test_schedules import transposed

WIDTHS = [np.dtype(name) for name in ("u1", "i2", "f4", "f8")]


def flipped(x, axes):
    ranges = [(n - 1, n, -1) if axis in axes else (0, n, 1) for axis, n in enumerate(x.shape)]
    return shape_cases.slice_by(x, ranges)


@pytest.mark.parametrize("order", [(0, 2, 3, 1), (0, 3, 1, 2)], ids=["last", "first"])
def test_channels_move(order, sweep, rng):
    def draw_cases():
        for channels in (2, 3, 4, 6, 15, 16, 17, 33):
            shape = [2, 5, 7]
            shape.insert(1 if order[-1] == 1 else 3, channels)
            yield transposed(draw.array(rng, shape, draw.pick(rng, WIDTHS)), order)

    sweep(draw_cases)


def test_long_transposes(sweep, rng):
    shapes = [(1025, 32), (16, 700), (257, 257), (129, 40)]
    sweep(
        lambda: [
            transposed(draw.array(rng, shape, dtype), [1, 0])
            for shape, dtype in zip(shapes, WIDTHS, strict=True)
        ]
    )


def test_flips_of_each_set_of_axes(sweep, rng):
    def draw_cases():
        for chosen in itertools.product([False, True], repeat=3):
            x = draw.array(rng, (5, 13, draw.pick(rng, [1, 2, 3, 5])), draw.pick(rng, WIDTHS))
            yield flipped(x, np.flatnonzero(chosen))
        yield transposed(flipped(draw.array(rng, (19, 21, 3), F32), [1]), [1, 0, 2])
        yield transposed(flipped(draw.array(rng, (19, 35), F32), [1]), [1, 0])

    sweep(draw_cases)


def test_rows_that_do_and_do_not_join(sweep, rng):
    x = draw.array(rng, (4, 9, 6), F32)
    whole = [(0, 4, 1), (0, 9, 1)]

    def joined(axis):
        a, b = math_cases.unary("neg", x), math_cases.unary("abs", x[::-1].copy())
        text = f"tx.concat {{a}}, {{b}} axis {axis} : {{a.type}}, {{b.type}} -> {{result}}"
        return Case(text, np.concatenate([a.expected, b.expected], axis), {"a": a, "b": b})

    sweep(
        lambda: [
            *(
                shape_cases.slice_by(x, [*whole, columns])
                for columns in [(0, 5, 1), (1, 3, 2), (0, 2, 2), (5, 6, -1)]
            ),
            shape_cases.slice_by(x, [(1, 3, 1), (2, 7, 1), (0, 6, 1)]),
            shape_cases.slice_by(x, [(3, 4, -1), (8, 9, -1), (5, 3, -2)]),
            *map(joined, range(3)),
        ]
    )


def test_channels_that_no_jam_divides(sweep, rng):
    def draw_cases():
        grid = rng.uniform(-1.2, 1.2, (2, 5, 7, 2)).astype(F32)
        for channels in (1, 5, 7):
            x = draw.array(rng, (2, channels, 6, 7), F32)
            yield sampling_cases.grid_sample_by(x, grid, "linear", "zeros", False, [2, 3])

    sweep(draw_cases)
