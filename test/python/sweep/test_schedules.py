"""Sizes on both sides of each choice that the CPU code makes: tiles, blocks, lanes, layouts."""

import itertools

import numpy as np
import pytest
from harness import assert_matches, run, run_error

from sweep import draw, math_cases, reduction_cases, sampling_cases, shape_cases
from sweep.draw import F32
from sweep.program import Case, value_of


def transposed(x, order):
    text = f"tx.transpose {{x}} {list(order)} : {{x.type}} -> {{result}}"
    return Case(text, value_of(x).transpose(order), {"x": x})


def test_transposes(sweep, rng):
    sizes = [(4, 8), (7, 9), (8, 8), (9, 7), (17, 33), (40, 3), (65, 130)]

    def draw_cases():
        for shape, dtype in zip(itertools.cycle(sizes), draw.ELEMENTS + (F32,) * 7):
            yield transposed(draw.array(rng, shape, dtype), [1, 0])
        x = draw.array(rng, (2, 19, 5, 21), F32)
        for order in ([0, 2, 3, 1], [0, 3, 1, 2], [3, 2, 1, 0]):
            yield math_cases.unary("neg", transposed(x, order))
        yield transposed(draw.array(rng, (8203, 11), F32), [1, 0])

    sweep(draw_cases)


@pytest.mark.parametrize("combiner", ["sum", "max"])
def test_long_reductions(combiner, sweep, rng):
    plans = [
        *(((3, n), [1]) for n in (12, 16, 17, 31, 32, 39)),
        *(((n, 9), [0]) for n in (17, 256, 257, 1000)),
        ((40_003,), [0]),
        ((2, 32_768), [1]),
        ((700, 53), [0, 1]),
        ((300, 5, 35), [0, 2]),
        ((5, 300, 3), [0, 1]),
        ((2, 70, 1), [1]),
    ]

    def draw_cases():
        for shape, axes in plans:
            dtype = draw.pick(rng, [F32, np.dtype("i4"), np.dtype("u1")])
            x = rng.integers(0, 250, shape).astype(dtype)
            yield reduction_cases.reduce(combiner, x, axes)

    sweep(draw_cases)


@pytest.mark.parametrize("last", [False, True])
def test_ties_across_lanes_and_blocks(last, sweep, rng):
    def draw_cases():
        for shape, axis in [((9, 45), 1), ((40_003,), 0), ((700, 9), 0)]:
            x = rng.integers(0, 3, shape).astype(F32)
            yield reduction_cases.arg_reduce("largest", x, axis, last)
            yield reduction_cases.arg_reduce("largest", np.full(shape, -np.inf, F32), axis, last)

    sweep(draw_cases)


def test_empty_reduction_with_a_huge_axis(device):
    text = """func.func @main(%x: tensor<?x?xf32>) -> tensor<f32> {
      %y = tx.reduce sum %x axes [0, 1] : tensor<?x?xf32> -> tensor<f32>
      return %y : tensor<f32>
    }"""
    assert_matches(run(text, [np.empty((2**40, 0), F32)], device)[0], np.float32(0))


def test_producers_of_reductions(sweep, rng):
    def draw_cases():
        for shape, axis in [((20, 75), 1), ((300, 20), 0)]:
            x = rng.integers(-9, 9, shape).astype(F32)
            for source in (x, transposed(np.ascontiguousarray(x.T), [1, 0])):
                terms = math_cases.unary("abs", source)
                total = reduction_cases.reduce("sum", terms.expected, [axis])
                total.operands["x"] = terms
                yield math_cases.unary("sqrt", total)

    sweep(draw_cases)


@pytest.mark.parametrize("channels", [7, 8, 19])
def test_boxes_of_many_channels(channels, sweep, rng):
    x = draw.array(rng, (2, channels, 9, 11), F32)

    def draw_cases():
        for count, ratio in [(5, 2), (5, 0), (3, 4), (0, 2)]:
            corners = rng.uniform(-1, 7, (count, 2))
            boxes = np.hstack([corners, corners + rng.uniform(0, 6, (count, 2))]).astype(F32)
            which = rng.integers(0, 2, count)
            yield sampling_cases.roi_align(x, boxes, which, [2, 3], [3, 4], ratio=ratio)
        yield sampling_cases.crop_and_resize(rng, x, "linear", [2, 3], count=4)

    sweep(draw_cases)


def test_grids_of_short_rows_and_transposed_images(sweep, rng):
    def draw_cases():
        for width in (3, 9, 31):
            grid = rng.uniform(-1.2, 1.2, (2, 5, width, 2)).astype(F32)
            last = draw.array(rng, (2, 6, 7, 12), F32)
            for x in (draw.array(rng, (2, 3, 6, 7), F32), transposed(last, [0, 3, 1, 2])):
                yield sampling_cases.grid_sample_by(x, grid, "linear", "zeros", False, [2, 3])

    sweep(draw_cases)


def test_pieces_of_one_tensor(sweep, rng):
    x = draw.array(rng, (3, 7, 9), F32)

    def joined(*pieces):
        a, b = (shape_cases.slice_by(x, ranges) for ranges in pieces)
        text = "tx.concat {a}, {b} axis 1 : {a.type}, {b.type} -> {result}"
        return Case(text, np.concatenate([a.expected, b.expected], 1), {"a": a, "b": b})

    rows, columns = (0, 3, 1), (0, 9, 1)
    sweep(
        lambda: [
            joined([rows, (4, 3, 1), columns], [rows, (0, 4, 1), columns]),
            joined([rows, (6, 3, -2), columns], [rows, (0, 7, 1), columns]),
            joined([rows, (4, 3, 1), columns], [(2, 3, -1), (0, 4, 1), columns]),
        ]
    )


@pytest.mark.parametrize("name", ["exp", "log", "tanh", "erf"])
def test_functions_over_all_magnitudes(name, sweep):
    bits = np.arange(0, 2**32, 20_011, np.uint64).astype(np.uint32)
    x = np.concatenate([bits.view(F32), np.float32([-0.0, np.inf, -np.inf, 88.72, 88.73, -103.9])])
    sweep(lambda: [math_cases.function(name, x)])


@pytest.mark.parametrize("size", ["70001", "?"])
def test_long_checks_find_the_first_offender(size, device, rng):
    text = f"""func.func @main(%p: tensor<{size}xi32>) -> tensor<{size}xi32> {{
      %q = tx.invert_permutation %p : tensor<{size}xi32>
      return %q : tensor<{size}xi32>
    }}"""
    p = rng.permutation(70_001).astype(np.int32)
    assert_matches(run(text, [p], device)[0], np.argsort(p).astype(np.int32))
    p[[40_005, 70_000]] = p[[3, 5]]
    assert "at positions 3 and 40005" in run_error(text, [p], device)
    p[[20_007, 20_009, 70_000]] = [-4, -5, -6]
    assert "value -4 is out of range" in run_error(text, [p], device)
