"""Whole graphs as users write them: tf.image, detection layers and the benchmark's workloads."""

import numpy as np
import pytest
import tensorflow as tf
from tf_workloads import WORKLOADS, random_boxes

from . import mask_rcnn
from .graphs import DYNAMIC, STATIC, check_function, describe, trace

METHODS = [
    "bilinear",
    "nearest",
    "bicubic",
    "area",
    "lanczos3",
    "lanczos5",
    "gaussian",
    "mitchellcubic",
]
image = tf.image


def preprocess(x):
    x = image.convert_image_dtype(image.convert_image_dtype(x, tf.uint8), tf.float32)
    side = tf.cast(tf.shape(x)[:2], tf.float32)
    size = tf.cast(tf.round(side * (12 / tf.reduce_min(side))), tf.int32)
    return image.flip_left_right(image.resize_with_crop_or_pad(image.resize(x, size), 10, 14))


EXACT = {
    "resize_with_crop_or_pad": lambda x: image.resize_with_crop_or_pad(x, 8, 10),
    "central_crop": lambda x: image.central_crop(x, 0.6),
    "crop_to_bounding_box": lambda x: image.crop_to_bounding_box(x, 2, 1, 5, 4),
    "pad_to_bounding_box": lambda x: image.pad_to_bounding_box(x, 1, 2, 12, 20),
    "flips": lambda x: (image.flip_left_right(x), image.flip_up_down(x), image.transpose(x)),
    "rot90": lambda x: (image.rot90(x), image.rot90(x, tf.shape(x)[-2])),
    "convert_image_dtype": lambda x: [
        image.convert_image_dtype(image.convert_image_dtype(x * 1.5, tf.uint8, True), dtype)
        for dtype in (tf.float32, tf.uint16, tf.int8)
    ],
    "grayscale_to_rgb": lambda x: image.grayscale_to_rgb(x[..., :1]),
    "sort": lambda x: (tf.sort(x, 1), tf.argsort(x, 0, "DESCENDING")),
    "repeat": lambda x: tf.repeat(x, tf.range(tf.shape(x)[1]) % 3, 1),
    "meshgrid": lambda x: tf.meshgrid(tf.range(tf.shape(x)[0]), tf.range(tf.shape(x)[1])),
}
BLENDED = {
    **{
        f"resize_{method}": lambda x, method=method: [
            image.resize(x, (6, 13), method, antialias=antialias) for antialias in (False, True)
        ]
        for method in METHODS
    },
    "preserve_aspect_ratio": lambda x: image.resize(x, (8, 8), preserve_aspect_ratio=True),
    "resize_with_pad": lambda x: image.resize_with_pad(x, 9, 12),
    "rgb_to_grayscale": image.rgb_to_grayscale,
    "rgb_to_yuv": image.rgb_to_yuv,
    "per_image_standardization": image.per_image_standardization,
    "adjust": lambda x: image.adjust_contrast(image.adjust_gamma(x, 2.0), 1.5),
    "linspace": lambda x: tf.linspace(x[0], x[-1], tf.shape(x)[1]),
    "preprocess": preprocess,
}
SIZES = (11, 7), (9, 18), (6, 13), (1, 4), (20, 5), (0, 3)


@pytest.mark.parametrize("name", [*EXACT, *BLENDED])
def test_image_of_unknown_size(name, devices, rng):
    concrete = trace({**EXACT, **BLENDED}[name], tf.TensorSpec([None, None, 3]))
    calls = [(rng.random((*size, 3), np.float32),) for size in SIZES]
    check_function(concrete, calls, devices, "exact" if name in EXACT else "blend")


def test_batch_of_images(devices, rng):
    def run(x):
        x = image.rot90(image.resize_with_pad(x, 9, 12, antialias=True), 3)
        return image.per_image_standardization(image.central_crop(x, 0.8))

    calls = [(rng.random((2, *size, 3), np.float32),) for size in SIZES[:3]]
    check_function(trace(run, tf.TensorSpec([None, None, None, 3])), calls, devices, "blend")


@pytest.mark.parametrize("pads", [False, True])
def test_non_max_suppression_padded(pads, devices, rng):
    def run(boxes, scores):
        return image.non_max_suppression_padded(boxes, scores, 20, 0.2, 0.1, pads, tile_size=8)

    calls = [(random_boxes(rng, n), rng.random(n, np.float32)) for n in (3, 24, 45)]
    check_function(trace(run, tf.TensorSpec([None, 4]), tf.TensorSpec([None])), calls, devices)


def draw_proposal_inputs(rng, batch, n):
    deltas = rng.standard_normal((batch, n, 4), np.float32)
    return rng.random((batch, n, 2), np.float32), deltas, random_boxes(rng, n)


def draw_pool_inputs(rng, batch, n):
    pyramid = (rng.random((batch, 16 >> k, 24 >> k, 4), np.float32) for k in range(4))
    return random_boxes(rng, batch * n).reshape(batch, n, 4), *pyramid


def draw_detection_inputs(rng, batch, n):
    rois = random_boxes(rng, batch * n).reshape(batch, n, 4)
    deltas = rng.standard_normal((batch, n, 4, 4), np.float32)
    return rois, rng.random((batch, n, 4), np.float32), deltas


@pytest.mark.parametrize("form", [STATIC, DYNAMIC])
@pytest.mark.parametrize(
    ("layer", "draw"),
    [
        (mask_rcnn.propose, draw_proposal_inputs),
        (mask_rcnn.pool, draw_pool_inputs),
        (mask_rcnn.detect, draw_detection_inputs),
    ],
)
def test_mask_rcnn(layer, draw, form, devices, rng):
    sizes = [(2, 100)] * 2 if form == STATIC else [(2, 100), (1, 7), (3, 1), (1, 0)]
    calls = [draw(rng, *size) for size in sizes]
    shapes = (
        x.shape if form == STATIC else [None] * (x.ndim - 1) + [x.shape[-1]] for x in calls[0]
    )
    check_function(trace(layer, *map(tf.TensorSpec, shapes)), calls, devices, "blend")


@pytest.mark.parametrize("name", WORKLOADS)
def test_workload(name, devices):
    function, inputs = WORKLOADS[name]()
    concrete = trace(function, *(describe(x, STATIC) for x in inputs))
    is_exact = name in ("strided_slice", "invert_permutation")
    check_function(concrete, [inputs], devices[-1:], "exact" if is_exact else "blend")
