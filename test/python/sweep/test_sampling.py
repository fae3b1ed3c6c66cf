"""The sampling ops, in each framework's modes. Nearest sampling is exact."""

import dataclasses
import itertools

import numpy as np
import pytest
from harness import BFLOAT16, FLOATS

from sweep import draw, sampling_cases
from sweep.draw import F32, between, coin, pick
from sweep.program import Case
from sweep.sampling_cases import KERNELS, ONNX_COORDS, ONNX_ROUNDINGS, PADDINGS, TF_FLAGS

SINGLE_OR_LESS = (F32, np.dtype("f2"), F32, BFLOAT16)


def image(rng, dtype, axes=None, batch=None, channels=None):
    """A rank-4 image. Some float images have a few NaN pixels, which show the taps read."""
    axes = axes or pick(rng, [[1, 2], [2, 3]])
    shape = [pick(rng, [1, 2, 3, 3, 4, 8, 17]) if channels is None else channels] * 4
    shape[0] = between(rng, 1, 3) if batch is None else batch
    for axis in axes:
        shape[axis] = pick(rng, [1, 2, between(rng, 3, 12), draw.width(rng), draw.width(rng)])
    pixels = draw.array(rng, shape, dtype)
    if dtype in FLOATS and coin(rng, 0.3):
        pixels[rng.random(shape) < 0.02] = np.nan
    return pixels


def images(rng, kernel, count, floats=SINGLE_OR_LESS):
    dtypes = rng.permutation(draw.ELEMENTS) if kernel == "nearest" else floats
    return [image(rng, dtype) for dtype in itertools.islice(itertools.cycle(dtypes), count)]


@pytest.mark.parametrize("kernel", KERNELS)
def test_resize_as_pytorch(kernel, sweep, rng):
    def cases():
        shapes = [(0, 3, 4, 5), (1, 1, 1, 1), (6, 9), (2, 3, 2, 5, 6), draw.LARGE_SHAPE]
        special = [draw.array(rng, shape, F32) for shape in shapes]
        for x in special + images(rng, kernel, 18, (F32, F32, *FLOATS)):
            # PyTorch skips an axis that keeps its size, so its NaNs do not spread along it.
            pixels = np.where(np.isnan(x), np.zeros((), x.dtype), x)
            yield sampling_cases.torch_resize(rng, pixels, kernel)

    sweep(cases)


@pytest.mark.parametrize("kernel", KERNELS)
def test_resize_as_tensorflow(kernel, sweep, rng):
    sweep(
        lambda: (
            sampling_cases.tf_resize(rng, x, kernel, flag)
            for flag in TF_FLAGS
            for x in images(rng, kernel, 5)
        )
    )


@pytest.mark.parametrize("kernel", KERNELS)
def test_resize_as_onnx(kernel, sweep, rng):
    sweep(
        lambda: (
            sampling_cases.onnx_resize(rng, x, kernel, coord, rounding)
            for coord in ONNX_COORDS
            for rounding, x in zip(ONNX_ROUNDINGS, images(rng, kernel, 4), strict=True)
        )
    )


def test_resize_of_nothing(sweep, rng):
    def case(kernel, x, axes, sizes, expected):
        text = f"tx.resize {{x}} {kernel} half_pixel axes {axes} to {{sizes}}"
        return Case(text + " : {x.type} -> {result}", expected, {"x": x, "sizes": sizes})

    scalar, rows = draw.array(rng, (), F32), draw.array(rng, (3, 4), F32)
    sweep(
        lambda: (
            case(kernel, *arguments)
            for kernel in KERNELS
            for arguments in [
                (scalar, [], [], scalar),
                (rows, [], [], rows),
                (rows, [0, 1], [5, 0], np.zeros((5, 0), F32)),
                (rows[:0], [0, 1], [0, 7], np.zeros((0, 7), F32)),
            ]
        )
    )


@pytest.mark.parametrize("kernel", KERNELS)
def test_resize_with_extreme_coordinates(kernel, sweep, rng):
    """No framework defines these, so the devices are compared with each other."""
    x = draw.array(rng, (2, 5), F32)

    def case(coord, name, scalars, modes=""):
        text = f"tx.resize {{x}} {kernel} {coord} axes [1] to {{sizes}} {name} {{scalars}} {modes}"
        operands = {"x": x, "sizes": [11], "scalars": tuple(scalars)}
        expected = np.zeros((2, 11), F32)
        op_class = sampling_cases.op_class(kernel)
        return Case(text + " : {x.type} -> {result}", expected, operands, op_class, False)

    def cases():
        for scale in (1e-45, 1e-12, 3e38):
            for arith in ("mul", "div"):
                yield case(
                    pick(rng, ONNX_COORDS[:-1]), "scales", np.float64([scale]), f"arith {arith}"
                )
        for roi in ([np.nan, 1], [0, np.inf], [-3e38, 3e38], [0, 1e12]):
            yield case("tf_crop_and_resize", "roi", np.float32(roi))

    sweep(cases)


@pytest.mark.parametrize("kernel", KERNELS[:2])
def test_crop_and_resize(kernel, sweep, rng):
    def case(dtype, count=None, **sizes):
        axes = sampling_cases.image_axes(rng)
        x = image(rng, dtype, axes, **sizes)
        if kernel == "linear" and dtype not in FLOATS:
            # The tolerance is for data in [0, 1].
            x = x & 1
        return sampling_cases.crop_and_resize(rng, x, kernel, axes, count)

    def cases():
        yield from map(case, (*draw.NUMBERS, *[F32] * 8))
        yield case(F32, count=0)
        yield case(F32, batch=0)
        yield case(F32, channels=0)
        yield case(F32, count=300, channels=16)

    sweep(cases)


def test_crop_and_resize_with_huge_boxes(sweep, rng):
    x = draw.array(rng, (1, 5, 6, 2), F32)
    boxes = np.float32([[0, 0, 1e12, 1], [0, -1e20, 1, 1e20], [0.5, 0.5, 0.5, -1e10]])
    which = np.zeros(3, np.int32)
    sweep(
        lambda: (
            sampling_cases.crop_and_resize_by(x, boxes, which, kernel, [1, 2], [4, 10], 0.75)
            for kernel in KERNELS[:2]
        )
    )


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("kernel", KERNELS)
def test_grid_sample(kernel, padding, sweep, rng):
    def case(dtype, align_corners, points=None, **sizes):
        axes = sampling_cases.image_axes(rng)
        x = image(rng, dtype, axes, **sizes)
        return sampling_cases.grid_sample(rng, x, kernel, padding, align_corners, axes, points)

    def cases():
        dtypes = draw.ELEMENTS if kernel == "nearest" else (F32, F32, *FLOATS)
        for number, dtype in enumerate(rng.permutation(dtypes)):
            yield case(dtype, number % 2 == 0)
        yield case(F32, coin(rng), **pick(rng, [{"batch": 0}, {"channels": 0}, {"points": (2, 0)}]))
        yield case(F32, coin(rng), (130, 150), batch=2, channels=3)

    sweep(cases)


@pytest.mark.parametrize("kernel", KERNELS)
def test_grid_sample_with_extreme_points(kernel, sweep, rng):
    """A NaN counts as minus infinity, which samples like any point far outside."""
    values = np.float32([np.nan, np.inf, -np.inf, 3e38, -3e9, 1e7, 0.25])
    grid = np.stack(np.meshgrid(values, values), axis=-1)[None]
    far = np.clip(np.nan_to_num(grid, nan=-np.inf), -9, 9)

    def cases():
        for padding, align_corners in itertools.product(PADDINGS, [False, True]):
            x = draw.array(rng, (1, 2, 3, 5), F32)
            case = sampling_cases.grid_sample_by(x, far, kernel, padding, align_corners, [2, 3])
            operands = {"x": x, "grid": grid}
            yield dataclasses.replace(case, operands=operands, has_oracle=padding != "reflection")

    sweep(cases)
