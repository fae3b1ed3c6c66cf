"""Concrete functions, SavedModels and frozen graphs, and how their inputs and outputs are named."""

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from harness import assert_matches
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from .graphs import assert_all_match, check_function, evaluate, trace

X = np.float32([[1, 2, 3], [4, -5, 6]])
ROWS = tf.TensorSpec([None, 3], name="rows")


class Layer(tf.Module):
    """Reads variables and a tensor from outside: directly, in a loop and in a branch."""

    def __init__(self):
        self.table = tf.Variable(np.arange(12, dtype=np.float32).reshape(4, 3))
        self.shift = tf.constant(np.linspace(0, 64, 257, dtype=np.float32))

    @tf.function(input_signature=[ROWS], autograph=False)
    def __call__(self, rows):
        looped = tf.map_fn(lambda row: row * self.table[1] + self.shift[5], rows)
        size = tf.raw_ops.VariableShape(input=self.table.handle)[0]
        picked = tf.cond(
            rows[0, 0] > 0,
            lambda: tf.gather(self.table, [size - 1, 0]),
            lambda: self.table.gather_nd([[2]]),
        )
        return {"picked": picked, "looped": looped}


@pytest.mark.supports(
    "tensorflow", "ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VariableShape"
)
def test_captured_variables_and_tensors(devices):
    layer = Layer()
    ops = check_function(layer.__call__.get_concrete_function(), [(X,), (-X,)], devices)
    assert ops >= {"ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VariableShape"}


def test_variables_keep_the_value_of_the_compilation():
    scale = tf.Variable(2.0)
    model = tensor_opt.compile(trace(lambda x: x * scale, ROWS), "interpreter")
    scale.assign(3.0)
    assert_matches(model(X), X * 2)


def test_saved_model(tmp_path):
    layer = Layer()
    tf.saved_model.save(layer, str(tmp_path))
    model = tensor_opt.compile(tmp_path, "interpreter")
    assert [info.name for info in model.inputs] == ["rows"]
    assert [info.name for info in model.results] == ["looped", "picked"]
    assert_all_match(model(X), evaluate(layer, [X]))
    assert_matches(tensor_opt.compile(tmp_path, "interpreter", "picked")(X), layer(X)["picked"])
    with pytest.raises(tensor_opt.Error, match="a SavedModel"):
        tensor_opt.compile(tmp_path / "saved_model.pb")


def test_saved_model_without_a_default_signature(tmp_path):
    layer = Layer()
    tf.saved_model.save(layer, str(tmp_path), signatures={"a": layer.__call__, "b": layer.__call__})
    with pytest.raises(tensor_opt.Error, match=r"has the signatures \['a', 'b'\]"):
        tensor_opt.compile(tmp_path)


def test_signature_that_feeds_a_placeholder_with_a_default(tmp_path):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        rows = v1.placeholder(tf.float32, [None, 3])
        scale = v1.placeholder_with_default(2.0, [])
        inputs, outputs = {"b": rows, "a": scale}, {"y": rows * scale}
        v1.saved_model.simple_save(session, str(tmp_path / "m"), inputs, outputs)
    assert_matches(tensor_opt.compile(tmp_path / "m", "interpreter")(np.float32(5), X), 5 * X)


def test_function_that_is_cut_from_a_graph():
    def build(rows):
        tf.map_fn(tf.square, tf.negative(rows, "middle"), name="map")

    whole = tf.compat.v1.wrap_function(build, [ROWS])
    part = whole.prune("middle:0", "map/TensorArrayV2Stack/TensorListStack:0")
    assert_matches(tensor_opt.compile(part, "interpreter")(X), X * X)


def test_keys_that_cannot_name_a_node():
    concrete = trace(lambda rows: {"rows": -rows, "a:b": rows * 2, "^c": rows + 1}, ROWS)
    model = tensor_opt.compile(concrete, "interpreter", ["rows", "a:b", "^c"])
    assert_all_match(model(X), [-X, X * 2, X + 1])


def test_graph_that_tensorflow_has_frozen(tmp_path):
    layer = Layer()
    concrete = trace(lambda x: tf.map_fn(lambda row: row - layer.table[2], x), ROWS)
    expected = concrete(X)
    frozen = convert_variables_to_constants_v2(concrete, lower_control_flow=False)
    (tmp_path / "m.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    assert_matches(tensor_opt.compile(tmp_path / "m.pb", "interpreter")(X), expected)

    lowered = convert_variables_to_constants_v2(concrete).graph.as_graph_def()
    with pytest.raises(tensor_opt.Error, match=r"Switch and Merge.*lower_control_flow=False"):
        tensor_opt.compile(lowered)


def test_structures_are_flattened():
    def run(pair, unused, named, scale):
        return {"z": pair[0] - pair[1], "a": [named["y"] * scale, None, named["b"]]}

    concrete = trace(run, (ROWS, ROWS), ROWS, {"y": ROWS, "b": ROWS}, 3.0)
    p, q, unused, b, y = (X + 10 * k for k in range(5))
    found = tensor_opt.compile(concrete, "interpreter")(p, q, unused, b, y)
    assert_all_match(found, [y * 3, b, p - q])


@pytest.fixture
def graph():
    with tf.Graph().as_default() as graph:
        tf.compat.v1.placeholder(tf.string, name="filename")
        z, a = (tf.compat.v1.placeholder(tf.float32, [None, 3], name) for name in "za")
        scale = tf.compat.v1.placeholder_with_default(2.0, [], "scale")
        tf.constant(1, name="leftover")
        tf.math.top_k(tf.subtract(z, a, "difference"), 1, name="top")
        tf.multiply(a, scale, "scaled")
    return graph.as_graph_def()


def test_outputs_default_to_the_nodes_that_nothing_reads(graph):
    model = tensor_opt.compile(graph, "interpreter")
    assert [info.name for info in model.inputs] == ["z", "a"]
    assert [info.name for info in model.results] == ["top", "top:1", "scaled"]
    assert_all_match(model(X, -X), [np.float32([[6], [12]]), np.int32([[2], [2]]), -2 * X])


def test_outputs_by_name(graph):
    model = tensor_opt.compile(graph, "interpreter", ["top:1", "difference:0", "a", "a"])
    assert_all_match(model(X, -X), [np.int32([[2], [2]]), 2 * X, -X, -X])


def test_a_binding_replaces_a_default(graph):
    model = tensor_opt.compile(graph, "interpreter", "scaled", bindings={"scale": np.float32(5)})
    assert_matches(model(X, X), 5 * X)


def test_nodes_may_come_in_any_order(graph):
    graph.node.reverse()
    assert_matches(tensor_opt.compile(graph, "interpreter", "difference")(X, 3 * X), 2 * X)


def test_a_long_chain_of_nodes():
    graph = trace(lambda x: x, ROWS).graph.as_graph_def()
    for k in range(20000):
        graph.node.add(name=f"n{k}", op="Identity", input=[f"n{k + 1}"])
    graph.node[-1].input[0] = "rows"
    assert_matches(tensor_opt.compile(graph, "interpreter", "n0")(X), X)


def test_an_input_of_unknown_rank():
    model = tensor_opt.compile(trace(tf.transpose, tf.TensorSpec(None)), "interpreter")
    for x in (X, X[None], X[0]):
        assert_matches(model(x), x.T)


@pytest.mark.parametrize(
    ("dtype", "field", "values"),
    [
        (tf.float32, "float_val", [1.5, -2]),
        (tf.float64, "double_val", [0.1]),
        (tf.float16, "half_val", [0x3C00, 0xC100]),
        (tf.bfloat16, "half_val", [0x3F80, 0xC020]),
        (tf.int8, "int_val", [-128, 5, -1]),
        (tf.uint16, "int_val", [65535, 2]),
        (tf.int64, "int64_val", [-(2**63), 2**53 + 1]),
        (tf.uint32, "uint32_val", [2**32 - 1, 1]),
        (tf.uint64, "uint64_val", [2**64 - 1, 1]),
        (tf.bool, "bool_val", [False, True]),
        (tf.int32, "int_val", []),
    ],
)
def test_a_constant_repeats_its_last_value(dtype, field, values):
    graph = tf.compat.v1.GraphDef()
    node = graph.node.add(name="c", op="Const")
    proto = node.attr["value"].tensor
    node.attr["dtype"].type = proto.dtype = dtype.as_datatype_enum
    proto.tensor_shape.CopyFrom(tf.TensorShape([2, 40]).as_proto())
    getattr(proto, field).extend(values)
    expected = tf.io.parse_tensor(proto.SerializeToString(), dtype)
    assert_matches(tensor_opt.compile(graph, "interpreter")(), expected)
