"""Samples on, just past and far past each edge, where the border rule belongs on the taps. The
unit tests in BoundsTest.cpp put the same ops' inputs against unreadable pages."""

import itertools

import numpy as np
import pytest
from sweep import draw, filter_cases, sampling_cases
from sweep.draw import F32
from sweep.sampling_cases import KERNELS, PADDINGS

from .run_time import check_at_run_time

# In pixels from an edge, outwards. All are exact, and so are the coordinates made of them.
DISTANCES = np.array(
    [-1, -0.5, -1 / 64, 0, 1 / 64, 0.5, 63 / 64, 1, 65 / 64, 1.5, 2, 3, 37.25, 512]
)


def around_edges(n):
    return np.concatenate([-DISTANCES, n - 1 + DISTANCES])


def amid_nans(rng, shape):
    """Compiled code reads an input in place, so a read beside it would show."""
    size = np.prod(shape)
    memory = np.full(size + 2048, np.nan, F32)
    memory[1024:-1024] = draw.array(rng, size, F32)
    return memory[1024:-1024].reshape(shape)


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("kernel", KERNELS)
def test_grid_sample(kernel, padding, rng, devices):
    def case(sizes, align_corners):
        values = [
            2 * around_edges(n) / (n - 1) - 1
            if align_corners
            else (2 * around_edges(n) + 1) / n - 1
            for n in sizes
        ]
        grid = np.stack(np.meshgrid(*values, indexing="ij")[::-1], axis=-1)[None].astype(F32)
        x, axes = amid_nans(rng, (1, 1, *sizes)), list(range(2, 2 + len(sizes)))
        return sampling_cases.grid_sample_by(x, grid, kernel, padding, align_corners, axes)

    cases = [case((3, 9), True), case((2, 2), True), case((4, 8), False), case((1, 2), False)]
    if kernel != "cubic":
        cases.append(case((2, 4, 8), False))
    check_at_run_time(cases, devices)


@pytest.mark.parametrize("kernel", KERNELS[:2])
def test_crop_and_resize(kernel, rng, devices):
    points = np.float32(list(itertools.product(around_edges(5) / 4, around_edges(9) / 8)))
    boxes, which = np.tile(points, 2), np.zeros(len(points), np.int32)
    x = amid_nans(rng, (1, 5, 9, 2))
    case = sampling_cases.crop_and_resize_by(x, boxes, which, kernel, [1, 2], [1, 2], 0.75)
    check_at_run_time([case], devices)


@pytest.mark.parametrize("onnx_mode", [None, "max"], ids=["torchvision", "max"])
def test_roi_align(onnx_mode, rng, devices):
    """An aligned box from `c` to `c + 1` has its one sample at `c`."""
    points = np.float32(list(itertools.product(around_edges(9), around_edges(5))))
    boxes, which = np.hstack([points, points + 1]), np.zeros(len(points), np.int32)
    x = amid_nans(rng, (1, 2, 5, 9))
    check_at_run_time(
        (
            sampling_cases.roi_align(x, boxes, which, [2, 3], [1, 1], 1.0, ratio, True, onnx_mode)
            for ratio in (0, 1)
        ),
        devices,
    )


@pytest.mark.parametrize("kernel", ["linear", "cubic", "lanczos5"])
def test_translated_filter(kernel, rng, devices):
    """Each shift takes the first output past one edge, or the last past the other."""
    x = amid_nans(rng, (1, 1, 5, 9))
    check_at_run_time(
        (
            filter_cases.scale_and_translate(x, kernel, [2, 3], [5, 9], True, [1, 1], [t, -t])
            for t in np.concatenate([DISTANCES, -DISTANCES])
        ),
        devices,
    )


@pytest.mark.parametrize("excludes", [False, True], ids=["edge", "exclude_outside"])
def test_filter_wider_than_the_image(excludes, rng, devices):
    check_at_run_time(
        (
            filter_cases.onnx_antialias(
                amid_nans(rng, (1, 1, n, 9)), "cubic", "half_pixel", [2, 3], [1, m], excludes
            )
            for n, m in itertools.product([2, 3, 30], [1, 2, 4, 20])
        ),
        devices,
    )
