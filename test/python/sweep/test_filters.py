"""The filters of tx.resize, in each framework's modes."""

import itertools

import numpy as np
import pytest
from harness import BFLOAT16, FLOATS

from sweep import draw, filter_cases
from sweep.draw import F32, between, coin, pick
from sweep.filter_cases import TF_KERNELS
from sweep.program import Case
from sweep.sampling_cases import ONNX_COORDS, draw_axes, draw_scales, draw_sizes

SINGLE_OR_LESS = (F32, F32, F32, np.dtype("f2"), BFLOAT16)


def draw_resize(rng, count=2, dtypes=SINGLE_OR_LESS):
    """An image, `count` of its axes, and their new sizes."""
    shape = [between(rng, 1, 2), between(rng, 1, 12), draw.width(rng), draw.width(rng)]
    x = draw.array(rng, shape + [pick(rng, [1, 3])] * coin(rng, 0.3), pick(rng, dtypes))
    axes = draw_axes(rng, x, count)
    return x, axes, draw_sizes(rng, x, axes)


def unreferenced(x, modes, axes, sizes, more="", **scalars):
    """A resize that no framework defines, so that the devices are compared with each other."""
    shape = np.array(x.shape, int)
    shape[axes] = sizes
    text = f"tx.resize {{x}} {modes} axes {axes} to {{sizes}} {more}"
    text += "".join(f" {name} {{{name}}}" for name in scalars) + " : {x.type} -> {result}"
    operands = {"x": x, "sizes": sizes} | {name: tuple(v) for name, v in scalars.items()}
    return Case(text, np.zeros(shape, x.dtype), operands, "blend", has_oracle=False)


def test_scale_and_translate(sweep, rng):
    def cases():
        for kernel in TF_KERNELS:
            x, axes, sizes = draw_resize(rng)
            # Quarters put taps on the edges of the box and of the Gaussian.
            moves = [rng.integers(1, 10, 2) / 4, rng.integers(-9, 10, 2) / 4]
            moves = pick(rng, [[], moves, [rng.uniform(0.2, 3, 2), rng.uniform(-3, 3, 2)]])
            yield filter_cases.scale_and_translate(x, kernel, axes, sizes, coin(rng), *moves)

    sweep(cases)


def test_area(sweep, rng):
    def cases():
        for _ in range(3):
            x, axes, sizes = draw_resize(rng)
            # TensorFlow divides by 0 when it aligns the corners of a single pixel.
            align_corners = coin(rng) and all(x.shape[axis] > 1 for axis in axes)
            yield filter_cases.tf_area(x, axes, sizes, align_corners)
        for count in (1, 3):
            yield filter_cases.torch_area(*draw_resize(rng, count, (F32, *FLOATS)))
        large = draw.array(rng, draw.LARGE_SHAPE, F32)
        yield filter_cases.torch_area(large, [2, 3], [1, 35])

    sweep(cases)


def test_antialias_as_pytorch(sweep, rng):
    def cases():
        for way in ("size", "corners", "scale"):
            kernel = pick(rng, ["linear", "cubic"])
            x, axes, sizes = draw_resize(rng, 2, (F32, *FLOATS) if way == "size" else [F32])
            scales, sizes = draw_scales(rng, x, axes) if way == "scale" else (None, sizes)
            yield filter_cases.torch_antialias(x, kernel, axes, sizes, way == "corners", scales)
        large = draw.array(rng, draw.LARGE_SHAPE, F32)
        yield filter_cases.torch_antialias(large, "cubic", [2, 3], [30, 9])

    sweep(cases)


def test_antialias_as_onnx(sweep, rng):
    def cases():
        for coord in ONNX_COORDS:
            x, axes, _ = draw_resize(rng, 2, [F32])
            scales, sizes = draw_scales(rng, x, axes)
            crops = coord == "tf_crop_and_resize"
            if crops or coord == "align_corners" or coin(rng):
                scales = None
            roi = (rng.integers(-4, 21, 4) / 16).astype(F32) if crops else None
            kernel = pick(rng, ["linear", "cubic"])
            yield filter_cases.onnx_antialias(x, kernel, coord, axes, sizes, coin(rng), scales, roi)

    sweep(cases)


def test_filters_of_any_axes(sweep, rng):
    def cases():
        for kernel in pick(rng, [list(TF_KERNELS)[::2], list(TF_KERNELS)[1::2]]):
            x, axes, sizes = draw_resize(rng, pick(rng, [1, 1, 3]), FLOATS)
            more = pick(rng, ["exclude_outside", "antialias", "antialias exclude_outside"])
            yield unreferenced(x, f"{kernel} half_pixel", axes, sizes, more)

    sweep(cases)


@pytest.mark.parametrize("modes", ["lanczos3 half_pixel", "area asymmetric", "average asymmetric"])
def test_filter_of_nothing(modes, sweep, rng):
    scalar, rows = draw.array(rng, (), F32), draw.array(rng, (3, 4), F32)
    more = "antialias" if "lanczos" in modes else ""
    arguments = [(scalar, [], []), (rows, [0, 1], [5, 0]), (rows[:0], [0, 1], [0, 7])]
    sweep(lambda: (unreferenced(x, modes, axes, sizes, more) for x, axes, sizes in arguments))


def test_filter_with_extreme_coordinates(sweep, rng):
    x = draw.array(rng, (2, 5), F32)

    def cases():
        for scale, more in itertools.product([1e-45, 1e-12, 3e38], ["", "exclude_outside"]):
            modes = f"{pick(rng, ['linear', 'gaussian'])} {pick(rng, ONNX_COORDS[:-1])}"
            yield unreferenced(x, modes, [1], [11], "antialias " + more, scales=np.float64([scale]))
        for roi in ([np.nan, 1], [-3e38, 3e38]):
            yield unreferenced(x, "box tf_crop_and_resize", [1], [11], roi=np.float32(roi))

    sweep(cases)


def test_nan_stays_in_its_span(sweep, rng):
    """Every output has equally many taps, but those that fill up its span must not count."""
    # From odd sizes to even ones no tap has weight 0, through which PyTorch would let a NaN.
    x = draw.array(rng, (2, 3, 23, 49), F32)
    x[rng.random(x.shape) < 0.005] = np.nan
    x[0, 0, 0, 0] = x[1, 1, -1, -1] = np.inf
    cases = [
        filter_cases.torch_area(x, [2, 3], [9, 16]),
        filter_cases.torch_antialias(x, "linear", [2, 3], [10, 22]),
    ]
    assert all(0 < np.isnan(case.expected).mean() < 0.5 for case in cases)
    sweep(lambda: cases)
