"""A given scale is not the ratio of the sizes, and each framework and opset has its own map. The
data is shuffled, since a smooth image would hide a small shift."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
import torch
from harness import assert_matches
from onnx_import.graph import Graph, run
from sweep.sampling_cases import ONNX_COORDS, op_class

from .frontends import run_tensorflow

# None of these gives a whole size on an image of 7 by 10, and the last keeps both sizes.
SCALES = [(0.6, 0.75), (1.3, 2.45), (3.7, 0.35), (1.1, 1.05)]


@pytest.fixture
def image(rng):
    return np.float32(rng.permutation(140).reshape(1, 2, 7, 10) / 140)


@pytest.mark.parametrize("opset", [7, 9, 10])
def test_onnx_before_coordinate_modes(opset, image, device):
    g = Graph(opset)
    x = g.input(image)
    for mode, pair in itertools.product(["nearest", "linear"], SCALES):
        scales = [1.0, 1.0, *pair]
        if opset == 10:
            g.output(g.Resize(x, scales, mode=mode), op_class(mode))
        elif min(pair) >= 1:
            operands, attributes = ([scales], {}) if opset == 9 else ([], {"scales": scales})
            g.output(g.Upsample(x, *operands, mode=mode, **attributes), op_class(mode))
    g.check(device)


@pytest.mark.parametrize("opset", [11, 13, 18, 19])
def test_onnx(opset, image, device):
    # ONNX Runtime and the standard disagree on align_corners and on crops, given scales.
    coords = ONNX_COORDS[:3] + {11: ONNX_COORDS[3:4], 19: ONNX_COORDS[4:5]}.get(opset, ())
    g = Graph(opset)
    x, roi = g.input(image), np.float32([])
    kernels = itertools.cycle(["nearest", "linear", "cubic"])
    for coord, pair in itertools.product(coords, SCALES):
        modes = {"mode": next(kernels), "coordinate_transformation_mode": coord}
        if opset == 18 and modes["mode"] != "nearest":
            modes["antialias"] = 1
        g.output(g.Resize(x, roi, [1.0, 1.0, *pair], **modes), op_class(modes["mode"]))
    g.check(device)


def test_pytorch(image, device):
    modes = [{"mode": mode} for mode in ("nearest", "nearest-exact", "bilinear", "bicubic", "area")]
    modes += [{"mode": "bilinear", name: True} for name in ("align_corners", "antialias")]
    modes += [{"mode": "bilinear", "recompute_scale_factor": True}]
    calls = [options | {"scale_factor": pair} for options in modes for pair in SCALES]

    class Resizes(torch.nn.Module):
        def forward(self, x):
            return [torch.nn.functional.interpolate(x, **call) for call in calls]

    x = torch.tensor(image)
    found = run(torch.export.export(Resizes(), (x,)), [image], device)
    for call, actual, expected in zip(calls, found, Resizes()(x), strict=True):
        assert_matches(actual, expected.numpy(), op_class(call["mode"].removesuffix("-exact")))


def test_tensorflow(image, device):
    def resizes(x, scale, translation):
        return [
            tf.raw_ops.ScaleAndTranslate(
                images=x, size=[9, 8], scale=scale, translation=translation, kernel_type=kernel
            )
            for kernel in ("triangle", "lanczos3")
        ]

    for constants, pair in zip([0, 2], SCALES[1:], strict=False):
        operands = [np.moveaxis(image, 1, -1), np.float32(pair), np.float32([-1.25, 0.4])]
        found = run_tensorflow(resizes, operands, constants, device)
        for actual, expected in zip(found, resizes(*operands), strict=True):
            assert_matches(actual, expected.numpy(), "blend")
