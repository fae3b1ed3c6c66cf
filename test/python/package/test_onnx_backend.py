"""`tensor_opt.onnx_backend`."""

import unittest

import numpy as np
import onnx.backend.test
import pytest
from harness import assert_matches
from onnx import helper
from tensor_opt import Error, onnx_backend

from .models import ROWS, TABLE, gather_onnx

BACKENDS = [onnx_backend, onnx_backend.InterpreterBackend]


@pytest.mark.parametrize("backend", BACKENDS, ids=["cpu", "interpreter"])
def test_models(backend):
    prepared = backend.prepare(gather_onnx())
    for inputs in ([TABLE, ROWS], (TABLE, ROWS), {"rows": ROWS, "table": TABLE}):
        results = prepared.run(inputs)
        assert len(results) == 1 and results["y"] is results[0]
        assert_matches(results[0], TABLE[ROWS])
    (y,) = backend.run_model(gather_onnx(), TABLE, bindings={"rows": ROWS})
    assert_matches(y, TABLE[ROWS])
    chosen = backend.run_model(gather_onnx(), [TABLE, ROWS], outputs=iter(["y"]))
    assert_matches(chosen["y"], TABLE[ROWS])
    with pytest.raises(Error, match=r"expected the inputs \['table', 'rows'\]"):
        prepared.run({"table": TABLE})


def test_nodes():
    square = helper.make_node("Mul", ["x", "x"], ["y"])
    for inputs in ([TABLE], [TABLE, TABLE], {"x": TABLE}):
        assert_matches(onnx_backend.run_node(square, inputs)[0], TABLE * TABLE)
    clip = helper.make_node("Clip", ["x", "", "max"], ["y"])
    assert_matches(onnx_backend.run_node(clip, [TABLE, np.float32(2)])[0], TABLE.clip(max=2))
    old = helper.make_node("Split", ["x"], ["a", "b"], split=[1, 2])
    assert_matches(onnx_backend.run_node(old, [TABLE], opset_version=11)["b"], TABLE[1:])
    with pytest.raises(Error, match="but got 3 values"):
        onnx_backend.run_node(square, [TABLE] * 3)


def test_devices():
    assert onnx_backend.supports_device("CPU") and not onnx_backend.supports_device("CUDA")
    with pytest.raises(Error, match="device 'CUDA:0' is not supported"):
        onnx_backend.prepare(gather_onnx(), "CUDA:0")


def test_onnx_s_own_runner():
    cases = onnx.backend.test.BackendTest(onnx_backend).test_cases["OnnxBackendNodeModelTest"]
    names = [
        "test_slice_neg_steps_cpu",
        "test_unsqueeze_two_axes_cpu",
        "test_split_zero_size_splits_opset18_cpu",
    ]
    result = unittest.TestSuite(map(cases, names)).run(unittest.TestResult())
    assert (result.testsRun, result.errors, result.failures, result.skipped) == (3, [], [], [])
