"""The reader against the descriptors of graph.proto, and TensorFlow's reading of old graphs."""

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from harness import assert_matches
from tensorflow.core.framework import types_pb2
from tensorflow.python.framework import function
from wire import equivalents

from .graphs import trace

v1 = tf.compat.v1
X = np.float32([[1, 2, 3], [4, -5, 6]])
FIELDS = {
    "float32": "float_val",
    "float64": "double_val",
    "float16": "half_val",
    "bfloat16": "half_val",
    "int64": "int64_val",
    "uint32": "uint32_val",
    "uint64": "uint64_val",
    "bool": "bool_val",
} | dict.fromkeys(["int8", "int16", "int32", "uint8", "uint16"], "int_val")


def run_session(graph_def, output, feeds):
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run(f"{output}:0", {f"{name}:0": x for name, x in feeds.items()})


def run(graph_def, *inputs, **options):
    return tensor_opt.compile(graph_def, "interpreter", **options)(*inputs)


def refusal(graph_def, **options):
    with pytest.raises(tensor_opt.Error) as caught:
        tensor_opt.import_model(graph_def, **options)
    return str(caught.value)


def add_constant(graph, name, dtype):
    """It has entries in the fields of all types, and each field has others."""
    node = graph.node.add(name=name, op="Const")
    proto = node.attr["value"].tensor
    node.attr["dtype"].type = proto.dtype = dtype
    proto.tensor_shape.dim.add(size=3)
    for index, field in enumerate(sorted(set(FIELDS.values()))):
        getattr(proto, field).extend([0, index + 1])
    return proto


def test_every_encoding_of_a_graph(rng, tmp_path):
    @tf.function(autograph=False)
    def inner(x):
        tf.Assert(x[0, 0] > 0, ["is negative"])
        return tf.math.top_k(tf.nn.leaky_relu(x, 0.25), 2).indices

    def outer(x, index):
        pooled = tf.nn.max_pool2d(x[None, ..., None], 2, 1, "SAME")
        chosen = tf.switch_case(index, [lambda: x * X[0], lambda: tf.cumsum(x, reverse=True)])
        return inner(x), pooled, chosen, tf.raw_ops.Bucketize(input=x, boundaries=[0.5, 2, 3])

    graph = trace(
        outer, tf.TensorSpec([None, 3]), tf.TensorSpec(None, "int32")
    ).graph.as_graph_def()
    outputs = ["Identity", "Identity_1", "Identity_2", "Identity_3", *FIELDS]
    for name in FIELDS:
        add_constant(graph, name, tf.as_dtype(name).as_datatype_enum)

    def load(content):
        (tmp_path / "m.pb").write_bytes(content)
        return str(
            tensor_opt.import_model(tmp_path / "m.pb", outputs=outputs, shapes={"index": []})
        )

    expected = load(graph.SerializeToString())
    for content in equivalents(graph, rng, 10):
        assert load(content) == expected


@pytest.mark.parametrize("number", types_pb2.DataType.values()[1:])
def test_every_data_type(number):
    graph, dtype = v1.GraphDef(), tf.dtypes.DType(number)
    proto = add_constant(graph, "c", number)
    if dtype.name in FIELDS:
        assert_matches(run(graph), tf.io.parse_tensor(proto.SerializeToString(), dtype))
    else:
        assert f"element type {dtype.name}: node 'c'" in refusal(graph)


def negation(producer):
    with tf.Graph().as_default() as graph:
        tf.negative(v1.placeholder(tf.float32, [], "x"), "y")
    graph_def = graph.as_graph_def()
    graph_def.versions.producer = producer
    return graph_def


def test_an_empty_shape_means_any_up_to_version_21():
    assert_matches(run(negation(21), X), run_session(negation(21), "y", {"x": X}))
    with pytest.raises(ValueError, match="Cannot feed"):
        run_session(negation(22), "y", {"x": X})
    assert "has rank 0" in refusal(negation(22), shapes={"x": X.shape})


def test_an_empty_shape_yields_to_a_given_one_without_a_version():
    assert "tensor<f32>" in str(tensor_opt.import_model(negation(0)))
    expected = run_session(negation(0), "y", {"x": X})
    assert_matches(run(negation(0), X, shapes={"x": [None, 3]}), expected)
    assert_matches(run(negation(0), bindings={"x": X}), expected)


def test_a_graph_that_needs_a_newer_reader():
    graph = negation(tf.version.GRAPH_DEF_VERSION)
    graph.versions.min_consumer = 12
    assert run(graph, np.float32(2)) == -2
    graph.versions.min_consumer = 10**6
    assert "needs a reader of version 1000000" in refusal(graph)


def test_a_value_that_is_not_set_is_an_empty_list():
    graph = trace(
        lambda x: tf.squeeze(x[None], name="y"), tf.TensorSpec([2, 3])
    ).graph.as_graph_def()
    next(node for node in graph.node if node.name == "y").attr["squeeze_dims"].Clear()
    assert_matches(run(graph, X), X)


def test_a_function_serves_as_an_op():
    @function.Defun(tf.float32, tf.float32)
    def both(a, b):
        return a + b, a - b

    @function.Defun(tf.float32)
    def nested(x):
        total, difference = both(x, x * x)
        return total * 2 + difference

    with tf.Graph().as_default() as graph:
        tf.identity(nested(v1.placeholder(tf.float32, [2, 3], "x")), "y")
    graph_def = graph.as_graph_def()
    assert_matches(run(graph_def, X), run_session(graph_def, "y", {"x": X}))


def test_an_edge_without_an_index():
    inner = tf.function(lambda x: tf.add_n(tf.split(-x, 2)), autograph=False)
    graph = trace(lambda x: inner(x), tf.TensorSpec([2, 3])).graph.as_graph_def()
    nodes = {node.op: node for node in graph.library.function[0].node_def}
    nodes["Split"].input[1] = "Neg:y"
    assert_matches(run(graph, X), -X.sum(0, keepdims=True))
    nodes["AddN"].input[:] = ["split:output"]
    assert "'split:output' names a whole list of outputs" in refusal(graph)
