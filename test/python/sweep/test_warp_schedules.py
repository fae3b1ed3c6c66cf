"""Sizes on both sides of each choice that the CPU code makes for warps and boxes."""

import itertools

import numpy as np
import pytest
from harness import FLOATS, assert_matches, run

from sweep import draw, sampling_cases
from sweep.draw import F32


def assert_like_interpreter(text, inputs, threads=3):
    (result,) = run(text, inputs, "cpu", options=["--threads", threads])
    assert_matches(result, run(text, inputs, "interpreter")[0], "blend")


def draw_boxes(rng, count, batch, side):
    corners = rng.uniform(-1, side - 3, (count, 2))
    boxes = np.hstack([corners, corners + rng.uniform(0, 9, (count, 2))]).astype(F32)
    return boxes, rng.integers(0, batch, count)


def test_cells(sweep, rng):
    layouts = [(1, [2, 3]), (5, [2, 3]), (3, [1, 2]), (9, [1, 2]), (2, [1, 3]), (2, [2, 3, 4])]
    sides = itertools.cycle([7, 1, 5, 2, 4, 9, 3])
    widths = itertools.cycle([7, 8, 9, 17, 33])

    def draw_cases():
        for (channels, axes), dtype in zip(layouts, itertools.cycle([F32, *FLOATS])):
            shape = [next(sides) if k in axes else channels for k in range(1, len(axes) + 2)]
            x = draw.array(rng, (2, *shape), dtype)
            padding = draw.pick(rng, sampling_cases.PADDINGS)
            points = (*[2] * (len(axes) - 1), next(widths))
            yield sampling_cases.grid_sample(rng, x, "linear", padding, False, axes, points)

    sweep(draw_cases)


@pytest.mark.parametrize("padding", ["zeros", "border"])
@pytest.mark.parametrize("size", ["5", "?"])
def test_an_infinity_reaches_only_its_taps(padding, size):
    """A cell at an edge holds pixels that are no taps."""
    image = f"tensor<25x1x{size}x{size}xf32>"
    text = f"""func.func @main(%x: {image}, %g: tensor<25x17x17x2xf32>) -> tensor<25x1x17x17xf32> {{
      %y = tx.grid_sample %x, %g linear {padding} axes [2, 3] align_corners
          : {image}, tensor<25x17x17x2xf32> -> tensor<25x1x17x17xf32>
      return %y : tensor<25x1x17x17xf32>
    }}"""
    x = np.where(np.eye(25), np.inf, 1).astype(F32).reshape(25, 1, 5, 5)
    steps = np.linspace(-2, 2, 17, dtype=F32)
    grid = np.stack(np.meshgrid(steps, steps), -1)
    assert_like_interpreter(text, [x, np.tile(grid, (25, 1, 1, 1))])


@pytest.mark.parametrize("channels", [41, 64])
def test_blocks_of_channels(channels, sweep, rng):
    x = draw.array(rng, (2, channels, 70, 71), F32)
    boxes, which = draw_boxes(rng, 30, 2, 70)
    grid = rng.uniform(-1.1, 1.1, (2, 30, 31, 2)).astype(F32)
    sweep(
        lambda: [
            sampling_cases.roi_align(x, boxes, which, [2, 3], [5, 7], ratio=2),
            sampling_cases.grid_sample_by(x, grid, "cubic", "border", False, [2, 3]),
        ]
    )


@pytest.mark.parametrize("threads", [2, 3])
def test_any_number_of_boxes(threads, rng):
    """Two threads take a block each, and three share each block."""
    text = """func.func @main(%x: tensor<?x64x?x?xf32>, %b: tensor<?x4xf32>, %i: tensor<?xi64>)
        -> tensor<?x64x3x3xf32> {
      %y = tx.roi_align %x, %b, %i axes [2, 3] to [3, 3] sampling_ratio 1
          : tensor<?x64x?x?xf32>, tensor<?x4xf32>, tensor<?xi64> -> tensor<?x64x3x3xf32>
      return %y : tensor<?x64x3x3xf32>
    }"""
    x = draw.array(rng, (2, 64, 40, 41), F32)
    for count in (0, 1, 200):
        assert_like_interpreter(text, [x, *draw_boxes(rng, count, 2, 40)], threads)


@pytest.mark.parametrize("n", ["2", "?"])
def test_samples_combined_with_channels_last(n, rng):
    samples, joined = f"tensor<{n}x9x5x3xf32>", f"tensor<{n}x9x5x6xf32>"
    image, grid = f"tensor<{n}x9x6x7xf32>", f"tensor<{n}x5x3x2xf32>"
    text = f"""func.func @main(%x: tensor<{n}x42x9xf32>, %g: {grid}, %w: tensor<5x6xf32>)
        -> tensor<{n}x9x10xf32> {{
      %c0 = arith.constant 0 : index
      %n = tensor.dim %x, %c0 : tensor<{n}x42x9xf32>
      %t = tx.transpose %x [0, 2, 1] : tensor<{n}x42x9xf32> -> tensor<{n}x9x42xf32>
      %i = tx.reshape %t to [%n, 9, 6, 7] : tensor<{n}x9x42xf32> -> {image}
      %a = tx.grid_sample %i, %g linear zeros axes [2, 3] : {image}, {grid} -> {samples}
      %b = tx.grid_sample %i, %g nearest border axes [2, 3] : {image}, {grid} -> {samples}
      %c = tx.concat %a, %b axis 3 : {samples}, {samples} -> {joined}
      %m = tx.broadcast %w to [%n, 9, 5, 6] axes [2, 3] : tensor<5x6xf32> -> {joined}
      %p = tx.mul %c, %m : {joined}
      %r = tx.reshape %p to [%n, 9, 10, 3] : {joined} -> tensor<{n}x9x10x3xf32>
      %y = tx.reduce sum %r axes [3] : tensor<{n}x9x10x3xf32> -> tensor<{n}x9x10xf32>
      return %y : tensor<{n}x9x10xf32>
    }}"""
    shapes = (2, 42, 9), (2, 5, 3, 2), (5, 6)
    assert_like_interpreter(text, [rng.uniform(-1.2, 1.2, shape).astype(F32) for shape in shapes])
