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


def test_grid_sample_weighs_doubles_in_full_precision(sweep, rng):
    """Also under a narrower grid. Its coordinates are exact in `f32`, but their cubes are not."""

    def cases():
        x = draw.array(rng, (1, 2, 4, 8), np.dtype("f8"))
        grid = (rng.integers(-4096, 4096, (1, 3, 5, 2)) / 4096).astype(F32)
        yield sampling_cases.grid_sample_by(x, grid, "cubic", "border", False, [2, 3])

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


@pytest.mark.parametrize("kernel", KERNELS)
def test_grid_sample_of_volumes(kernel, sweep, rng):
    def case(padding, align_corners, dtype, points=None, batch=2):
        axes = pick(rng, [[2, 3, 4], [2, 3, 4], [1, 2, 3], [4, 1, 3]])
        shape = [batch, *(pick(rng, [1, 2, 3, 5, 9]) for _ in range(4))]
        points = points or (between(rng, 1, 3), between(rng, 1, 3), draw.width(rng))
        x = draw.array(rng, shape, dtype)
        return sampling_cases.grid_sample(rng, x, kernel, padding, align_corners, axes, points)

    def cases():
        dtypes = draw.ELEMENTS if kernel == "nearest" else (F32, F32, *FLOATS)
        for padding in PADDINGS:
            yield case(padding, coin(rng), pick(rng, dtypes))
        yield case("zeros", False, F32, **pick(rng, [{"batch": 0}, {"points": (2, 0, 3)}]))

    sweep(cases)


def test_affine_grid(sweep, rng):
    def case(sizes, dtype=F32, batch=2, unit_base=0, align_corners=None):
        theta = rng.uniform(-1, 1, (batch, len(sizes), len(sizes) + 1)).astype(dtype)
        align_corners = coin(rng) if align_corners is None else align_corners
        return sampling_cases.affine_grid(theta, sizes, align_corners, unit_base)

    def cases():
        for dtype, count in itertools.product(FLOATS, [2, 3]):
            yield case([between(rng, 1, 9) for _ in range(count - 1)] + [draw.width(rng)], dtype)
        for sizes in ([1, 5], [3, 4, 1]):
            for unit_base, align_corners in itertools.product([0, 1], [False, True]):
                yield case(sizes, unit_base=unit_base, align_corners=align_corners)
        yield from (case([0, 3]), case([2, 3], batch=0), case([150, 130]))

    sweep(cases)


@pytest.mark.parametrize("onnx_mode", [None, "avg", "max"], ids=["torchvision", "avg", "max"])
def test_roi_align(onnx_mode, sweep, rng):
    def case(dtype, ratio, count=5, sizes=None, **image_sizes):
        axes = sampling_cases.image_axes(rng)
        # The frameworks let a NaN in the first pixel into samples that are outside.
        x = np.nan_to_num(image(rng, dtype, axes, **image_sizes).astype("f8")).astype(dtype)
        if onnx_mode == "max":
            x = x - np.asarray(0.5, dtype)
        scale = pick(rng, [1.0, 0.25, 2.0] + [0.3] * (dtype == F32))
        extent = np.array([x.shape[axes[1]], x.shape[axes[0]]]) + 2
        corners = rng.uniform(-0.3, 1.1, (count, 2, 2)) * extent / scale
        # Without a ratio, the frameworks refuse a box that is flipped on one axis.
        corners = corners if ratio else np.sort(corners, axis=1)
        boxes = (corners.round(1) if coin(rng) else corners).reshape(count, 4).astype(dtype)
        boxes[:1, 2:] = boxes[:1, :2]
        which = rng.integers(0, max(len(x), 1), count).astype(pick(rng, draw.INDICES))
        sizes = sizes or [pick(rng, [1, 2, 7, 9]) for _ in axes]
        modes = (scale, ratio, coin(rng), onnx_mode)
        return sampling_cases.roi_align(x, boxes, which, axes, sizes, *modes)

    def cases():
        for ratio in (0, 0, 0, 1, 2, 3, 5):
            yield case(F32, ratio)
        for dtype in FLOATS:
            yield case(dtype, pick(rng, [0, 2]))
        yield case(F32, pick(rng, [0, 2]), count=0, batch=between(rng, 0, 1))
        yield case(F32, pick(rng, [0, 2]), **pick(rng, [{"channels": 0}, {"sizes": [0, 3]}]))
        yield case(F32, 2, count=100, sizes=[7, 7], channels=16)

    sweep(cases)


def test_roi_align_with_extreme_boxes(sweep, rng):
    """Samples outside are 0 whatever the pixels hold, and so is a bin without samples."""
    x = np.full((1, 1, 4, 5), np.nan, F32)

    def case(boxes, modes):
        text = f"tx.roi_align {{x}}, {{boxes}}, {{which}} axes [2, 3] to [2, 2] {modes}"
        text += " : {x.type}, {boxes.type}, {which.type} -> {result}"
        operands = {"x": x, "boxes": np.float32(boxes), "which": np.zeros(len(boxes), np.int32)}
        return Case(text, np.zeros((len(boxes), 1, 2, 2), F32), operands)

    huge = [[-3e38, -3e38, 3e38, 3e38], [0, 0, 1e12, 1e12], [1e30, 0, -1e30, 3]]
    sparse = [[3, 3, 1, 1], [0, 3, 4, 1], [1e30, 1e30, -1e30, -1e30], [90, 90, 400, 300]]
    sweep(
        lambda: (
            case(boxes, modes + reduction)
            for reduction in ("", " max_weighted_tap")
            for boxes, modes in [(huge, "sampling_ratio 2 aligned"), (sparse, "aligned")]
        )
    )
