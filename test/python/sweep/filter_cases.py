"""The frameworks' calls that are filters of tx.resize. `x` is an array or an earlier case."""

import numpy as np
import tensorflow as tf
import torch

from sweep.draw import F32
from sweep.oracles import in_onnxruntime
from sweep.program import value_of
from sweep.sampling_cases import attributes_text, resize

TF_KERNELS = {
    "linear": "triangle",
    "cubic": "keyscubic",
    "mitchell": "mitchellcubic",
    "lanczos1": "lanczos1",
    "lanczos3": "lanczos3",
    "lanczos5": "lanczos5",
    "gaussian": "gaussian",
    "box": "box",
}


def scale_and_translate(x, kernel, axes, sizes, antialias, scales=None, translations=(0, 0)):
    """Without `scales`, this is what `tf.image.resize` runs."""
    if scales is None:
        scales = np.float32(sizes) / np.float32([value_of(x).shape[axis] for axis in axes])
    scales, translations = np.float32(scales), np.float32(translations)

    def function(pixels, _):
        return tf.raw_ops.ScaleAndTranslate(
            images=np.moveaxis(pixels, 1, -1),
            size=sizes,
            scale=scales,
            translation=translations,
            kernel_type=TF_KERNELS[kernel],
            antialias=antialias,
        ).numpy()

    modes = "exclude_outside" + " antialias" * antialias + attributes_text(cubic_a=-0.5)
    scalars = {"scales": np.float64(scales), "translations": translations}
    return resize(x, kernel, "tf_scale_and_translate", axes, sizes, function, modes, **scalars)


def tf_area(x, axes, sizes, align_corners=False):
    def function(pixels, _):
        images = np.moveaxis(pixels, 1, -1)
        return tf.raw_ops.ResizeArea(images=images, size=sizes, align_corners=align_corners).numpy()

    coord = "align_corners" if align_corners else "asymmetric"
    return resize(x, "area", coord, axes, sizes, function)


def _interpolate(**options):
    def function(pixels, _):
        return torch.nn.functional.interpolate(torch.tensor(pixels), **options).numpy()

    return function


def torch_area(x, axes, sizes):
    return resize(x, "average", "asymmetric", axes, sizes, _interpolate(size=sizes, mode="area"))


def torch_antialias(x, kernel, axes, sizes, align_corners=False, scales=None):
    # PyTorch repeats the first row of a result that is one pixel wide, so that is transposed.
    if sizes[1] == 1:
        axes, sizes, scales = axes[::-1], sizes[::-1], None if scales is None else scales[::-1]
    target = {"size": sizes} if scales is None else {"scale_factor": scales.tolist()}
    function = _interpolate(
        mode="bi" + kernel, align_corners=align_corners, antialias=True, **target
    )
    coord = "half_pixel_corner_ratio" if align_corners else "half_pixel"
    modes = "exclude_outside antialias" + attributes_text(cubic_a=-0.5)
    return resize(x, kernel, coord, axes, sizes, function, modes, scales=scales)


def onnx_antialias(x, kernel, coord, axes, sizes, excludes=False, scales=None, roi=None):
    def function(pixels, fill):
        return in_onnxruntime(
            "Resize",
            pixels,
            None if roi is None else np.concatenate([[0, 0], roi[:2], [1, 1], roi[2:]]).astype(F32),
            None if scales is None else np.float32([1, 1, *scales]),
            np.int64([*pixels.shape[:2], *sizes]) if scales is None else None,
            mode=kernel,
            coordinate_transformation_mode=coord,
            exclude_outside=int(excludes),
            extrapolation_value=fill,
            antialias=1,
        )

    modes = "arith div antialias" + " exclude_outside" * excludes
    modes += attributes_text(extrapolation=0.25)
    return resize(x, kernel, coord, axes, sizes, function, modes, 0.25, scales=scales, roi=roi)
