"""Mask R-CNN and RAFT, whose samplers and nms must all run in our code."""

import pytest
import torch
from models import MODELS

OURS = ("roi_align", "nms", "grid_sampler", "upsample_")


def count_ours(ops):
    return {name: count for name, count in ops.items() if any(part in name for part in OURS)}


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("raft", {"grid_sampler", "upsample_"}),
        ("mask_rcnn", {"roi_align", "nms", "upsample_"}),
    ],
    ids=["raft", "mask_rcnn"],
)
def test_model(name, kinds, profiled):
    module, inputs = MODELS[name]()
    compiled = torch.compile(module, backend="tensor_opt")
    with torch.no_grad():
        expected, eager_ops = profiled(module, *inputs)
        compiled(*inputs)
        actual, ops = profiled(compiled, *inputs)
    assert {kind for kind in OURS if any(kind in op for op in eager_ops)} == kinds
    assert count_ours(ops) == {}
    assert ops["aten::convolution"] == eager_ops["aten::convolution"]
    # Dozens of layers with random weights magnify the last bits of a blend.
    torch.testing.assert_close(actual, expected, rtol=1e-3, atol=1e-3)
