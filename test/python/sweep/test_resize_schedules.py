"""Resizes on both sides of each choice that their CPU code makes: windows, runs, rows, steps."""

import numpy as np
import pytest
import torch
from harness import assert_matches, run

from sweep import draw, filter_cases, sampling_cases
from sweep.draw import F32

# Enlarged, a little reduced, halved, much reduced, and rows shorter than a vector or a run.
WIDTHS = [(20, 47), (23, 24), (41, 33), (34, 17), (100, 9), (7, 15), (3, 17), (2, 8)]


def interpolate(x, kernel, axes, sizes):
    mode = {"linear": "bilinear", "cubic": "bicubic"}.get(kernel, kernel)

    def function(pixels, _):
        return torch.nn.functional.interpolate(torch.tensor(pixels), sizes, mode=mode).numpy()

    coord = "asymmetric" if kernel == "nearest" else "half_pixel"
    return sampling_cases.resize(x, kernel, coord, axes, sizes, function)


@pytest.mark.parametrize("kernel", sampling_cases.KERNELS)
def test_windows_and_runs(kernel, sweep, rng):
    dtypes = [np.dtype(name) for name in ("f4", "f2", "u1")[: 3 if kernel == "nearest" else 2]]

    def draw_cases():
        for n, m in WIDTHS:
            x = draw.array(rng, (5, n, draw.pick(rng, [1, 2, 3, 4])), draw.pick(rng, dtypes))
            yield interpolate(x, kernel, [0, 1], [7, m])
            yield interpolate(draw.array(rng, (3, n), F32), kernel, [0, 1], [6, m])

    sweep(draw_cases)


def test_groups_of_rows(sweep, rng):
    def draw_cases():
        # Fewer rows go through a buffer of four, and more rows through a ring.
        for n, m, *channels in [(45, 43), (45, 44), (41, 42), (43, 99), (44, 65, 3), (5, 17, 1)]:
            x = draw.array(rng, (400 // n, n, 70, *channels), F32)
            yield interpolate(x, draw.pick(rng, ["linear", "cubic"]), [1, 2], [m, 101])

    sweep(draw_cases)


def test_steps_of_filters(sweep, rng):
    def draw_cases():
        for n in (51, 68, 75, 200):
            x = draw.array(rng, (30, n, draw.pick(rng, [1, 3, 5])), F32)
            yield filter_cases.torch_antialias(x, "linear", [0, 1], [9, 17])
            yield filter_cases.torch_area(x, [0, 1], [5, 9])

    sweep(draw_cases)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("kernel", ["linear", "cubic"])
def test_interleaved_bytes_to_planes(kernel, channels, device, rng):
    text = f"""func.func @main(%x: tensor<?x?x{channels}xui8>) -> tensor<{channels}x5x19xf32> {{
      %t = tx.transpose %x [2, 0, 1] : tensor<?x?x{channels}xui8> -> tensor<{channels}x?x?xui8>
      %c = tx.cast %t : tensor<{channels}x?x?xui8> -> tensor<{channels}x?x?xf32>
      %y = tx.resize %c {kernel} half_pixel axes [1, 2] to [5, 19]
        : tensor<{channels}x?x?xf32> -> tensor<{channels}x5x19xf32>
      return %y : tensor<{channels}x5x19xf32>
    }}"""
    for width in (3, 4, 11, 64):
        x = rng.integers(0, 256, (9, width, channels), np.uint8)
        expected = interpolate(x.transpose(2, 0, 1).astype(F32), kernel, [1, 2], [5, 19]).expected
        assert_matches(run(text, [x], device)[0] / F32.type(255), expected / F32.type(255), "blend")


def test_empty_result_needs_no_tables():
    """The weights alone would not fit in any memory."""
    text = """func.func @main(%x: tensor<?x?xf32>, %m: index, %s: f64) -> tensor<?x?xf32> {
      %y = tx.resize %x linear half_pixel axes [1] to [%m] scales [%s] exclude_outside antialias
        : tensor<?x?xf32> -> tensor<?x?xf32>
      return %y : tensor<?x?xf32>
    }"""
    (y,) = run(text, [np.empty((0, 2**24), F32), np.int64(2**24), np.float64(1e-9)], "cpu")
    assert y.shape == (0, 2**24)


@pytest.mark.parametrize("modes", ["linear half_pixel", "cubic half_pixel", "area asymmetric"])
def test_no_pass_runs_before_an_empty_result(modes):
    text = f"""func.func @main(%x: tensor<4x5xf32>, %h: index, %w: index) -> tensor<?x?xf32> {{
      %y = tx.resize %x {modes} axes [0, 1] to [%h, %w] : tensor<4x5xf32> -> tensor<?x?xf32>
      return %y : tensor<?x?xf32>
    }}"""
    for shape in [(2**24, 0), (0, 2**24)]:
        (y,) = run(text, [np.ones((4, 5), F32), *np.int64(shape)], "cpu")
        assert y.shape == shape
