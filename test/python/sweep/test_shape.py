"""The ops that create or move elements. All results are exact."""

import numpy as np
import pytest
import torch

from sweep import draw, math_cases, shape_cases
from sweep.draw import INT64_MAX, INT64_MIN
from sweep.program import Case

# Each op's cases, its smallest rank and the number of random tensors.
OPS = {
    "reshape": (shape_cases.reshape, 0, 26),
    "transpose": (shape_cases.transpose, 0, 39),
    "broadcast": (shape_cases.broadcast, 0, 26),
    "slice": (shape_cases.slice_, 0, 39),
    "insert_slice": (shape_cases.insert_slice, 0, 39),
    "strided_slice": (shape_cases.strided_slice, 0, 65),
    "concat": (shape_cases.concat, 1, 26),
    "tile": (shape_cases.tile, 0, 26),
    "gather": (shape_cases.gather, 1, 52),
}


@pytest.mark.parametrize("op", OPS)
def test_op(op, sweep, rng):
    draw_case, min_rank, count = OPS[op]
    sweep(lambda: (draw_case(rng, x) for x in draw.tensors(rng, count, min_rank)))


@pytest.mark.parametrize("mode", shape_cases.PAD_MODES)
def test_pad(mode, sweep, rng):
    sweep(lambda: (shape_cases.pad(rng, x, mode) for x in draw.tensors(rng, 13)))


def test_invert_permutation(sweep, rng):
    sweep(
        lambda: (
            shape_cases.invert_permutation(rng.permutation(n).astype(dtype))
            for dtype in draw.INDICES
            for n in (0, 1, draw.width(rng), draw.width(rng), 200_000)
        )
    )


def test_iota(sweep, rng):
    def iota(shape, axis, dtype):
        indices = torch.meshgrid(*map(torch.arange, shape), indexing="ij")[axis].numpy()
        text = f"tx.iota {{sizes}} axis {axis} : {{result}}"
        return Case(text, math_cases.convert(indices, dtype), {"sizes": list(shape)})

    def cases():
        for dtype in draw.NUMBERS:
            shape = draw.shape(rng, draw.between(rng, 1, 3))
            yield iota(shape, draw.between(rng, 0, len(shape) - 1), dtype)
            # Long enough that narrow integers wrap and half floats round.
            yield iota((70_000,), 0, dtype)
        for shape in [(0,), (1,), (3, 0), draw.LARGE_SHAPE]:
            yield iota(shape, 0, draw.F32)

    sweep(cases)


def test_constant(sweep, rng):
    def constant(x):
        elements = str(x.tolist()).lower() if x.dtype == draw.BOOL else f'"0x{x.tobytes().hex()}"'
        return Case(f"tx.constant dense<{elements if x.size else ''}> : {{result}}", x)

    def cases():
        for x in draw.tensors(rng, 13):
            yield constant(x)
            # A run-time condition keeps the constant from being returned as it is.
            yield math_cases.select(rng, constant(x))

    sweep(cases)


def test_strided_slice_at_the_extremes(sweep, rng):
    x = np.arange(3, dtype=np.int32)
    bounds = [INT64_MIN, -4, -3, -1, 0, 2, 3, INT64_MAX]
    strides = [INT64_MIN, -2, -1, 1, 2, INT64_MAX]
    sweep(
        lambda: (
            shape_cases.strided_slice_by(x, [(begin, end, draw.pick(rng, strides))])
            for begin in bounds
            for end in bounds
        )
    )


@pytest.mark.huge_axes
def test_empty_tensors_with_huge_axes_take_no_time(sweep):
    huge = 2**55
    x, fill = np.zeros((huge, 0), np.uint8), np.zeros((), np.uint8)
    unit = np.zeros((1, 0), np.uint8)

    def case(text, shape, **operands):
        return Case(text + shape_cases.TYPES, np.zeros(shape, np.uint8), {"x": x, **operands})

    sweep(
        lambda: [
            case("tx.reshape {x} to {sizes}", (0, 7), sizes=[0, 7]),
            case("tx.transpose {x} [1, 0]", (0, huge)),
            case("tx.broadcast {x} to {s} axes [0, 1]", (huge, 0), x=unit, s=[huge, 0]),
            case("tx.tile {x} {multiples}", (2 * huge, 0), multiples=[2, huge]),
            case("tx.slice {x} [1, 0] {sizes} [2, 1]", (huge // 2, 0), sizes=[huge // 2, 0]),
            case("tx.strided_slice {x} begin {b} end [0] strides [-1]", (huge - 1, 0), b=[-1]),
            case("tx.pad {x} wrap low {a} high {a}", (3 * huge, 0), a=[huge, 0]),
            case("tx.pad {x} constant {v} low {a} high {a}", (huge + 2, 0), v=fill, a=[1, 0]),
            case("tx.cast {x}", (huge, 0)),
            case("tx.resize {x} nearest asymmetric axes [1] to {sizes}", (huge, 0), sizes=[0]),
        ]
    )
