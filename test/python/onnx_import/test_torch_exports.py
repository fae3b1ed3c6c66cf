"""The benchmark's workloads, through both of PyTorch's exporters."""

import numpy as np
import onnx
import pytest
from harness import assert_matches, run

from .graph import run_onnxruntime, translate

# The axes of each input that a dynamic export leaves open.
DYNAMIC_AXES = {
    "letterbox": [[0, 1]],
    "resize_linear": [[2, 3]],
    "grid_sample": [[0, 2, 3], [0, 1, 2]],
    "yolo_focus": [[0, 2, 3]],
}


def export(function, inputs, axes, dynamo, path):
    import torch

    class Model(torch.nn.Module):
        def forward(self, *arguments):
            return function(*arguments)

    names = [f"x{k}" for k in range(len(inputs))]
    options = {}
    if axes and dynamo:
        shapes = tuple(dict.fromkeys(own, torch.export.Dim.AUTO) for own in axes)
        options["dynamic_shapes"] = (shapes,)
    elif axes:
        options["dynamic_axes"] = dict(zip(names, axes, strict=True))
    torch.onnx.export(
        Model().eval(), inputs, path, input_names=names, dynamo=dynamo, verbose=False, **options
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dynamic", [False, True], ids=["static", "dynamic"])
@pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
@pytest.mark.parametrize("name", DYNAMIC_AXES)
def test_exported_workload(name, dynamo, dynamic, devices, tmp_path):
    from torch_workloads import WORKLOADS

    function, inputs = WORKLOADS[name]()
    path = tmp_path / "model.onnx"
    export(function, inputs, DYNAMIC_AXES[name] if dynamic else None, dynamo, path)
    status, text = translate(path)
    assert status == 0, text
    assert ("?" in text) == dynamic, text

    if dynamic:
        # Other sizes than those that the exporter saw.
        inputs = list(inputs)
        for k, axes in enumerate(DYNAMIC_AXES[name]):
            for axis in axes:
                inputs[k] = inputs[k].narrow(axis, 0, inputs[k].shape[axis] // 2)
    expected = function(*inputs).numpy()
    arrays = [x.numpy() for x in inputs]
    for device in devices:
        (found,) = run(path, arrays, device)
        if name in ("letterbox", "resize_linear"):
            # ONNX divides by the scale where PyTorch multiplies, which moves each of the two
            # coordinates by an ulp. ONNX Runtime shows that nothing else differs.
            shift = 2 * np.spacing(np.float32(max(arrays[0].shape)))
            np.testing.assert_allclose(found, expected, 0, shift * np.ptp(expected), strict=True)
            assert_matches(found, run_onnxruntime(onnx.load(path), {"x0": arrays[0]})[0], "blend")
        else:
            assert_matches(found, expected, "blend" if name == "grid_sample" else "exact")
