"""Builds GraphDefs, and compares what they compute here with what TensorFlow computes."""

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from harness import assert_matches

# How a graph takes an operand.
STATIC, DYNAMIC, CONSTANT = "static", "dynamic", "constant"
REFUSALS = (
    tf.errors.InvalidArgumentError,
    tf.errors.OutOfRangeError,
    tf.errors.FailedPreconditionError,
)


def describe(array, form):
    return tf.TensorSpec(array.shape if form == STATIC else [None] * array.ndim, array.dtype)


def strip_defaults(node, op_def):
    for attr in op_def.attr:
        if attr.HasField("default_value") and node.attr.get(attr.name) == attr.default_value:
            del node.attr[attr.name]


def build(function, arrays, forms, strips=False, known=None):
    """The graph of `function` and its output names.

    TensorFlow learns the shape of no operand but `known`, so that it builds invalid graphs too.
    """
    with tf.Graph().as_default() as graph:
        inputs = [
            tf.compat.v1.placeholder(x.dtype, x.shape if x is known else None, f"x{k}")
            for k, x in enumerate(arrays)
        ]
        outputs = [y.name for y in tf.nest.flatten(function(*inputs))]
    graph_def = graph.as_graph_def()
    for node, array, form in zip(graph_def.node, arrays, forms, strict=False):
        if form == CONSTANT:
            node.op = "Const"
            del node.attr["shape"]
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(array))
        else:
            node.attr["shape"].shape.CopyFrom(describe(array, form).shape.as_proto())
    if strips:
        for node in graph_def.node:
            strip_defaults(node, graph.get_operation_by_name(node.name).op_def)
    return graph_def, outputs


def evaluate(function, arrays):
    """TensorFlow's results, or None if it refuses."""
    try:
        results = function(*map(tf.constant, arrays))
    except REFUSALS:
        return None
    return [np.asarray(y.numpy()) for y in tf.nest.flatten(results)]


def assert_all_match(found, expected, op_class="exact"):
    found = found if isinstance(found, tuple) else (found,)
    for actual, wanted in zip(found, expected, strict=True):
        assert_matches(actual, wanted, op_class)


def list_ops(graph_def):
    bodies = [graph_def.node, *(function.node_def for function in graph_def.library.function)]
    return {node.op for body in bodies for node in body}


def trace(function, *specs):
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def check_function(concrete, calls, devices, op_class="exact"):
    """Makes each call of a concrete function on each device. Returns the ops that it has."""
    expected = [evaluate(concrete, arrays) for arrays in calls]
    assert any(results is not None for results in expected), "TensorFlow refuses every call"
    for device in devices:
        model = tensor_opt.compile(concrete, device)
        for arrays, results in zip(calls, expected, strict=True):
            if results is None:
                with pytest.raises(tensor_opt.Error):
                    model(*arrays)
            else:
                assert_all_match(model(*arrays), results, op_class)
    return list_ops(concrete.graph.as_graph_def())
