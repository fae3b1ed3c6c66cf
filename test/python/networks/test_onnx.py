"""The benchmark's six models, exported to ONNX, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
import tensor_opt
import torch
from models import MODELS
from network_runners import open_in_onnx_runtime
from network_values import export_onnx, measure_error

from networks import assert_close

CHEAP = "resnet18", "lraspp"


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in CHEAP else [pytest.mark.long]) for name in MODELS],
)
def test_model(name, tmp_path, rng):
    module, examples = MODELS[name]()
    path = export_onnx(module, examples, tmp_path / "model.onnx")
    model, peer = tensor_opt.compile(path), open_in_onnx_runtime(path, 1)
    for inputs in [x.numpy() for x in examples], [rng.random(x.shape, "f4") for x in examples]:
        expected = peer(inputs)
        assert all(x.size > 0 for x in expected)
        assert_close(model(*inputs), expected)


class WithThreshold(torch.nn.Module):
    """Takes the least score as an input, so that one graph gives any number of detections."""

    def __init__(self, detector):
        super().__init__()
        self.detector = detector

    def forward(self, image, threshold):
        self.detector.inner.roi_heads.score_thresh = threshold
        return self.detector(image)


@pytest.mark.long
def test_mask_rcnn_takes_each_branch_and_any_number_of_iterations(tmp_path):
    module, (image,) = MODELS["mask_rcnn"]()
    path = tmp_path / "model.onnx"
    export_onnx(WithThreshold(module).eval(), (image, torch.tensor(0.0)), path)
    assert {"If", "Loop"} <= {node.op_type for node in onnx.load(path).graph.node}
    model, peer = tensor_opt.compile(path), open_in_onnx_runtime(path, 1)
    scores = peer([image.numpy(), np.array(0, "f4")])[1]
    for count, threshold in (10, 0), (3, scores[2:4].mean()), (0, 1):
        inputs = [image.numpy(), np.array(threshold, "f4")]
        expected = peer(inputs)
        assert len(expected[0]) == count
        assert_close(model(*inputs), expected)


def test_detections_are_compared_as_sets(rng):
    found = [rng.random((5, 4), "f4"), rng.random(5, "f4"), np.arange(5)]
    assert measure_error([x[::-1] for x in found], found) == 0
    assert measure_error([x[:4] for x in found], found) == np.inf
    assert measure_error([x[[0, 0, 2, 3, 4]] for x in found], found) >= 1
    assert measure_error([found[0][::-1], *found[1:]], found) > 0.1
    assert np.isnan(measure_error([found[0] * np.nan, *found[1:]], found))
