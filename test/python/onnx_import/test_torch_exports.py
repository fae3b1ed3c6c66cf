"""Real graphs, as PyTorch's two exporters write them."""

import io

import onnx
import pytest
import tensor_opt
import torch
from harness import assert_matches
from torch_workloads import WORKLOADS
from torchvision import ops
from torchvision.models.detection import roi_heads, rpn

from .graph import run
from .ops import op_types
from .oracle import run_onnxruntime

pytestmark = pytest.mark.filterwarnings("ignore")

# The axes of each input that a dynamic export leaves open.
DYNAMIC_AXES = {
    "letterbox": [[0, 1]],
    "resize_linear": [[2, 3]],
    "grid_sample": [[0, 2, 3], [0, 1, 2]],
    "yolo_focus": [[0, 2, 3]],
}


def export(function, inputs, axes=None, dynamo=False):
    class Model(torch.nn.Module):
        def forward(self, *arguments):
            return function(*arguments)

    names = [f"x{k}" for k in range(len(inputs))]
    options = {"input_names": names, "opset_version": 20, "dynamo": dynamo, "verbose": False}
    if dynamo:
        shapes = axes and (tuple(dict.fromkeys(own, torch.export.Dim.AUTO) for own in axes),)
        program = torch.onnx.export(Model().eval(), inputs, dynamic_shapes=shapes, **options)
        return program.model_proto
    file = io.BytesIO()
    open_axes = axes and dict(zip(names, axes, strict=True))
    torch.onnx.export(Model().eval(), inputs, file, dynamic_axes=open_axes, **options)
    return onnx.load_from_string(file.getvalue())


def check(model, inputs, devices, supports):
    """ONNX Runtime is the oracle, since ONNX rounds some coordinates otherwise than PyTorch."""
    supports("onnx", *op_types(model.graph))
    feeds = {info.name: inputs[int(info.name[1:])].numpy() for info in model.graph.input}
    expected = run_onnxruntime(model, feeds)
    for device in devices:
        for actual, wanted in zip(run(model, feeds.values(), device), expected, strict=True):
            assert_matches(actual, wanted, "aten")
    return expected


@pytest.fixture
def fast_devices(devices, request):
    """The workloads are large, so only --long interprets them too."""
    return devices if request.config.getoption("long") else devices[-1:]


@pytest.mark.parametrize("name", WORKLOADS)
def test_workload(name, fast_devices, supports):
    function, inputs = WORKLOADS[name]()
    if name == "spatial_transformer":
        # Noise would magnify the last bits of the grid, which each side rounds its own way.
        inputs = (
            torch.nn.functional.interpolate(inputs[0][..., :8, :8], 256, mode="bilinear"),
            inputs[1],
        )
    # The TorchScript exporter has no antialiasing.
    model = export(function, inputs, dynamo=name == "resize_antialias")
    check(model, inputs, fast_devices, supports)


@pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
@pytest.mark.parametrize("name", DYNAMIC_AXES)
def test_workload_with_open_sizes(name, dynamo, fast_devices, supports):
    function, inputs = WORKLOADS[name]()
    model = export(function, inputs, DYNAMIC_AXES[name], dynamo)
    assert "?" in str(tensor_opt.import_model(model))
    # Other sizes than those that the exporter saw.
    inputs = list(inputs)
    for k, axes in enumerate(DYNAMIC_AXES[name]):
        for axis in axes:
            inputs[k] = inputs[k].narrow(axis, 0, inputs[k].shape[axis] // 2).contiguous()
    check(model, inputs, fast_devices, supports)


SIZE = 96, 128


def random_boxes(count):
    corners = torch.rand(count, 2) * 60
    return torch.cat([corners, corners + 4 + torch.rand(count, 2) * 60], 1)


def roi_pooling(count):
    pool = ops.MultiScaleRoIAlign(["0", "1"], 3, 2, canonical_scale=32, canonical_level=3)
    return (
        lambda fine, coarse, boxes: pool({"0": fine, "1": coarse}, [boxes], [SIZE]),
        (torch.rand(1, 4, 24, 32), torch.rand(1, 4, 12, 16), random_boxes(count)),
        [[], [], [0]],
    )


def proposals(count):
    network = rpn.RegionProposalNetwork(
        None, None, 0.7, 0.3, 256, 0.5, {"testing": 20}, {"testing": 12}, 0.5, 0.2
    ).eval()

    def choose(boxes, scores):
        (kept,), (likelihoods,) = network.filter_proposals(boxes, scores, [SIZE], [50, 14])
        return kept, likelihoods

    return choose, (random_boxes(64)[None], torch.randn(64, 1) - 100 * (count == 0)), None


def detections(count):
    heads = roi_heads.RoIHeads(None, None, None, 0.5, 0.5, 512, 0.25, None, 0.3, 0.5, 10)

    def detect(logits, offsets, boxes):
        found = heads.postprocess_detections(logits, offsets, [boxes], [SIZE])
        return tuple(per_image[0] for per_image in found)

    # The export needs a box, so an image without objects has one of the background.
    logits = torch.randn(count, 4) if count else torch.tensor([[9.0, 0, 0, 0]])
    inputs = logits, torch.randn(len(logits), 16), random_boxes(len(logits))
    return detect, inputs, [[0], [0], [0]]


def pasted_masks(count):
    def paste(masks, boxes):
        return roi_heads.paste_masks_in_image(masks, boxes, tuple(map(torch.tensor, SIZE)))

    return paste, (torch.rand(count, 1, 8, 8), random_boxes(count)), [[0], [0]]


@pytest.mark.parametrize(
    ("part", "needs"),
    [
        (roi_pooling, {"NonZero", "RoiAlign", "ScatterElements"}),
        (proposals, {"TopK", "If", "NonMaxSuppression"}),
        (detections, {"Softmax", "NonZero", "If", "NonMaxSuppression"}),
        (pasted_masks, {"Loop", "Resize"}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_mask_rcnn_part(part, needs, devices, supports):
    torch.manual_seed(0)
    model = export(*part(20))
    assert needs <= op_types(model.graph)
    for count in 9, 0:
        first, *_ = check(model, part(count)[1], devices, supports)
        assert (first.size == 0) == (count == 0)
