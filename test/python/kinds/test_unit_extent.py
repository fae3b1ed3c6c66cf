"""An axis of length 1 must not make a formula divide by zero, nor a tensor pass for a splat. Each
sampling op has 1 on every subset of its input's and output's axes, in each framework's modes."""

import itertools
from functools import partial

import numpy as np
import pytest
import tensorflow as tf
import torch
from sweep import draw, filter_cases, sampling_cases
from sweep.draw import F32
from sweep.oracles import in_onnxruntime
from sweep.program import Case, check
from sweep.sampling_cases import KERNELS, PADDINGS

from .run_time import check_at_run_time

AXES = [2, 3]


def interpolate(kernel, align_corners, x, sizes):
    def function(pixels, _):
        image, mode = torch.tensor(pixels), "bi" + kernel
        return torch.nn.functional.interpolate(image, sizes, None, mode, align_corners).numpy()

    coord = "align_corners" if align_corners else "half_pixel"
    return sampling_cases.resize(x, kernel, coord, AXES, sizes, function)


def tf_bilinear(x, sizes):
    def function(pixels, _):
        images = np.moveaxis(pixels, 1, -1)
        return tf.raw_ops.ResizeBilinear(images=images, size=sizes, align_corners=True).numpy()

    modes = "upper_tap ceil"
    return sampling_cases.resize(x, "linear", "align_corners", AXES, sizes, function, modes)


def onnx_resize(coord, x, sizes):
    roi = np.float32([0.25, 0, 0.5, 0.75]) if coord == "tf_crop_and_resize" else None

    def function(pixels, _):
        region = None if roi is None else np.float32([0, 0, *roi[:2], 1, 1, *roi[2:]])
        inputs = pixels, region, None, np.int64([*pixels.shape[:2], *sizes])
        return in_onnxruntime(
            "Resize", *inputs, mode="linear", coordinate_transformation_mode=coord
        )

    return sampling_cases.resize(x, "linear", coord, AXES, sizes, function, "arith div", roi=roi)


def crop(x, sizes):
    boxes = np.float32([[0.25, -0.5, 0.75, 1]])
    return sampling_cases.crop_and_resize_by(x, boxes, np.int32([0]), "linear", AXES, sizes)


def roi_align(aligned, x, sizes):
    boxes = np.float32([[0.25, -0.5, 3, 2.5]])
    return sampling_cases.roi_align(x, boxes, np.int32([0]), AXES, sizes, aligned=aligned)


def warp(kernel, padding, align_corners, x, sizes):
    theta = np.float32([[[1.25, 0.5, 0.3], [-0.25, 2, 0.1]]] * len(x))
    grid = sampling_cases.affine_grid(theta, sizes, align_corners)
    return sampling_cases.grid_sample_by(x, grid, kernel, padding, align_corners, AXES)


def onnx_grid(x, sizes):
    theta = np.float32([[[0.5, 0.25, 0.3], [-0.25, 0.5, 0.1]]] * len(x))
    return sampling_cases.affine_grid(theta, sizes, True, unit_base=1)


OPS = {
    "half_pixel": partial(interpolate, "cubic", False),
    "align_corners": partial(interpolate, "cubic", True),
    "tf_align_corners": tf_bilinear,
    **{
        coord: partial(onnx_resize, coord)
        for coord in ("pytorch_half_pixel", "half_pixel_symmetric", "tf_crop_and_resize")
    },
    "corner_ratio": lambda x, sizes: filter_cases.torch_antialias(x, "cubic", AXES, sizes, True),
    "lanczos": lambda x, sizes: filter_cases.scale_and_translate(x, "lanczos3", AXES, sizes, True),
    "area": lambda x, sizes: filter_cases.tf_area(x, AXES, sizes),
    "average": lambda x, sizes: filter_cases.torch_area(x, AXES, sizes),
    "crop": crop,
    "roi_align": partial(roi_align, False),
    "aligned_roi_align": partial(roi_align, True),
    "onnx_grid": onnx_grid,
    **{f"{padding}_grid": partial(warp, "linear", padding, False) for padding in PADDINGS},
    **{f"{kernel}_reflection": partial(warp, kernel, "reflection", True) for kernel in KERNELS},
}


@pytest.mark.parametrize("name", OPS)
def test_each_subset_of_axes(name, rng, devices):
    shapes = itertools.product([1, 2], [1, 3], [1, 4], [1, 5])
    check_at_run_time(
        (
            OPS[name](draw.array(rng, shape, F32), list(sizes))
            for shape, sizes in itertools.product(shapes, itertools.product([1, 3], [1, 7]))
        ),
        devices,
    )


def test_static_sizes(rng, devices):
    """Here the compiler folds the formulas. One axis comes from 1, and the other goes to 1."""
    cases = [make(draw.array(rng, (1, 1, 1, 5), F32), [3, 1]) for make in OPS.values()]
    check(cases, lambda: False, devices)


def test_one_pixel_is_no_splat(sweep):
    """What lies around a constant of one element still counts."""
    pixel = Case("tx.constant dense<0.5> : {result}", np.full((1, 1, 1, 1), 0.5, F32))
    grid = np.float32([[[[0, 0], [0.5, 0], [3, 0]]]])
    boxes, which = np.float32([[-4, -4, 1, 1]]), np.int32([0])
    cases = [
        *(sampling_cases.grid_sample_by(pixel, grid, k, "zeros", False, AXES) for k in KERNELS),
        sampling_cases.roi_align(pixel, boxes, which, AXES, [2, 2]),
        filter_cases.scale_and_translate(pixel, "box", AXES, [3, 3], False, [1, 1], [1, 1]),
    ]
    assert all(np.ptp(case.expected) > 0 for case in cases)
    sweep(cases)
