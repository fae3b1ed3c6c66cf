"""What a model should compute, by ONNX Runtime where it can tell."""

import contextlib
import warnings

import numpy as np
import onnx
import onnxruntime
from harness import BFLOAT16
from onnx import TensorProto, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi import onnxruntime_pybind11_state as errors

HALVES = np.dtype("f2"), BFLOAT16
REFUSALS = errors.Fail, errors.InvalidArgument, errors.RuntimeException
NEWEST_OPSET = 26
# The last opset in which ONNX Runtime has the op. Later ones only add element types.
LAST_KERNELS = {"GlobalLpPool": 21, "RoiAlign": 21}


def open_in_onnxruntime(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run_onnxruntime(model, feeds):
    return open_in_onnxruntime(model).run(None, feeds)


def run_reference(model, feeds):
    with warnings.catch_warnings(action="ignore"):
        return [np.asarray(result) for result in ReferenceEvaluator(model).run(None, feeds)]


def widen(model, feeds):
    """Turns a model's 16-bit floats into `float`, and returns the type that they had."""
    half = None
    for info in model.graph.input:
        if feeds[info.name].dtype in HALVES:
            half, feeds[info.name] = feeds[info.name].dtype, feeds[info.name].astype("f4")
            info.type.tensor_type.elem_type = TensorProto.FLOAT
    for tensor in model.graph.initializer:
        array = numpy_helper.to_array(tensor)
        if array.dtype in HALVES:
            half = array.dtype
            tensor.CopyFrom(numpy_helper.from_array(array.astype("f4"), tensor.name))
    return half


def expect(model, feeds, by_reference=False):
    """The results of one node. With 16-bit floats it runs in `float` and is rounded once. The
    reference evaluator stands in where ONNX Runtime lacks a type or an attribute."""
    model, feeds = onnx.load_from_string(model.SerializeToString()), dict(feeds)
    half = widen(model, feeds)
    opset, (node,) = model.opset_import[0], model.graph.node
    newest = opset.version
    opset.version = min(newest, LAST_KERNELS.get(node.op_type, NEWEST_OPSET))
    results = None
    if not by_reference:
        with contextlib.suppress(errors.NotImplemented, errors.InvalidGraph):
            results = run_onnxruntime(model, feeds)
    if results is None:
        opset.version = newest
        results = run_reference(model, feeds)
    return [y.astype(half) if half and y.dtype == "f4" else y for y in results]
