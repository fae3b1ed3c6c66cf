"""ONNX's own node tests, from the installed package, through the package's ONNX backend."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from onnx import numpy_helper
from onnx.backend.test.runner import Runner
from tensor_opt import onnx_backend

from .ops import DATA_TYPES, LAYER_OPS, OPS, VISION_OPS, op_types

DATA = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
BACKENDS = {"cpu": onnx_backend.Backend, "interpreter": onnx_backend.InterpreterBackend}


def select_tests():
    """The ops of each test that uses only what the importer takes."""
    tests = {}
    for folder in sorted(DATA.iterdir()):
        graph = onnx.load(folder / "model.onnx").graph
        types = {value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]}
        if types <= set(DATA_TYPES.values()) and op_types(graph) <= set(OPS):
            tests[folder.name] = op_types(graph)
    return tests


TESTS = select_tests()
# These expect NumPy's random numbers.
RANDOM = {f"test_training_dropout{end}" for end in ("", "_mask", "_default", "_default_mask")}
# This reads indices as if there were no `output_shape`. test_layers.py follows ONNX Runtime.
DISPUTED = "test_maxunpool_export_with_output_shape"
PASSING = [name for name in TESTS if name not in {*RANDOM, DISPUTED}]


def load_tensors(folder, kind, count):
    return [
        numpy_helper.to_array(onnx.load_tensor(folder / f"{kind}_{k}.pb")) for k in range(count)
    ]


def test_selection():
    assert sum(ops <= set(VISION_OPS) for ops in TESTS.values()) == 975
    assert sum(ops <= {*VISION_OPS, *LAYER_OPS} for ops in TESTS.values()) == 1172
    assert set().union(*TESTS.values()) == set(OPS) - {"GlobalLpPool"}


def check(name, device):
    model = onnx.load(DATA / name / "model.onnx")
    (folder,) = (DATA / name).glob("test_data_set_*")
    inputs = load_tensors(folder, "input", len(model.graph.input))
    found = BACKENDS[device].run_model(model, inputs)
    expected = load_tensors(folder, "output", len(model.graph.output))
    assert [(y.dtype, y.shape) for y in found] == [(y.dtype, y.shape) for y in expected]
    Runner.assert_similar_outputs(expected, found, rtol=1e-3, atol=1e-7)
    for actual, wanted in zip(found, expected, strict=True):
        if wanted.dtype.kind in "biu":
            np.testing.assert_array_equal(actual, wanted)


@pytest.mark.parametrize("name", [name for name in PASSING if "attention" not in name])
def test_node(name, device, supports):
    supports("onnx", *TESTS[name])
    check(name, device)


@pytest.mark.parametrize("name", sorted(RANDOM))
def test_random_dropout_is_refused(name, device):
    with pytest.raises(tensor_opt.Error, match="at random in training mode"):
        check(name, device)


@pytest.mark.parametrize("name", [name for name in PASSING if "attention" in name])
def test_attention(name, devices, supports, request):
    """These are large and much alike, so only --long runs them on every device."""
    supports("onnx", *TESTS[name])
    for device in devices if request.config.getoption("long") else devices[:1]:
        check(name, device)
