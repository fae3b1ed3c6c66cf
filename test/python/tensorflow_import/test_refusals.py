"""What is unsupported or invalid gets one error that names the cause."""

import contextlib

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf

from .graphs import trace

IMAGE = tf.TensorSpec([1, 4, 4, 4], name="x")


def refusal(source, outputs=None):
    with pytest.raises(tensor_opt.Error) as caught:
        tensor_opt.compile(source, "interpreter", outputs)
    return str(caught.value)


def get_graph(function):
    return trace(function, IMAGE).graph.as_graph_def()


def find(graph, op):
    return next(node for node in graph.node if node.op == op)


def test_one_message_lists_all_that_is_unsupported():
    def run(x):
        x = tf.math.lgamma(tf.math.lgamma(x, "first"), "second")
        x = tf.raw_ops.Cast(x=x, DstT=tf.bfloat16, Truncate=True, name="cut")
        x = tf.cond(x[0, 0, 0, 0] > 0, lambda: x, lambda: tf.math.digamma(x, "inner"))
        return tf.cast(tf.cast(x, tf.float32), tf.complex64, "complex")

    message = refusal(get_graph(run))
    assert "op Lgamma: node 'first', node 'second'" in message
    assert "Cast with Truncate: node 'cut'" in message
    assert "op Digamma: node 'cond/inner' of function 'cond_false" in message
    assert "Cast with element type complex64: node 'complex'" in message


def test_nodes_that_no_output_needs_are_left_alone():
    graph = get_graph(lambda x: (tf.math.lgamma(x), tf.negative(x, "wanted")))
    x = np.ones(IMAGE.shape, np.float32)
    np.testing.assert_array_equal(tensor_opt.compile(graph, "interpreter", "wanted")(x), -x)


def test_variables_in_a_graph():
    variable = tf.Variable(1.0)
    assert "freeze the graph" in refusal(get_graph(lambda x: x * variable))
    with tf.Graph().as_default() as graph:
        tf.identity(tf.compat.v1.Variable(1.0, name="weight"), "y")
    assert "convert_variables_to_constants_v2): node 'weight'" in refusal(graph.as_graph_def(), "y")


def test_a_function_that_assigns_a_variable():
    variable = tf.Variable(1.0)
    assert "op AssignAddVariableOp" in refusal(trace(lambda x: x * variable.assign_add(1), IMAGE))


def set_attr(name, **value):
    return lambda node: node.attr[name].CopyFrom(tf.compat.v1.AttrValue(**value))


def set_input(edge):
    return lambda node: node.input.__setitem__(0, edge)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (set_attr("novel", i=1), "SpaceToDepth with attribute 'novel': node 'y'"),
        (set_attr("data_format", s=b"NCHW_VECT_C"), "with data_format 'NCHW_VECT_C': node 'y'"),
        (set_attr("block_size", f=2), "node 'y' (SpaceToDepth): attribute 'block_size' must be"),
        (set_attr("block_size", i=3), "node 'y' (SpaceToDepth): size 4 is no multiple of 3"),
        (lambda node: node.attr.pop("block_size"), "attribute 'block_size' is missing"),
        (lambda node: node.input.append("x"), "has 2 inputs, but takes 1"),
        (lambda node: node.input.append("^gone"), "there is no node 'gone'"),
        (lambda node: setattr(node, "name", "x"), "node 'x' is defined twice"),
        (set_input("gone"), "node 'y' (SpaceToDepth): there is no node 'gone'"),
        (set_input("x:1"), "node 'x' has no output 'x:1'"),
        (set_input("Identity"), "is on a cycle of nodes"),
    ],
)
def test_invalid_node(edit, message):
    graph = get_graph(lambda x: tf.nn.space_to_depth(x, 2, name="y"))
    edit(find(graph, "SpaceToDepth"))
    assert message in refusal(graph, "Identity")


@pytest.mark.parametrize(
    ("function", "output", "message"),
    [
        (tf.negative, "missing", "output 'missing': there is no node 'missing'"),
        (tf.negative, "Neg:first", "node 'Neg' has no output 'Neg:first'"),
        (lambda x: tf.constant("text"), "Const", "Const with element type string"),
        (lambda x: tf.TensorArray(tf.float32, 1).flow, "Identity", "is a tensor list"),
    ],
)
def test_invalid_output(function, output, message):
    assert message in refusal(get_graph(function), output)


def test_invalid_functions():
    graph = get_graph(tf.function(tf.negative, autograph=False))
    call, function = find(graph, "PartitionedCall"), graph.library.function[0]
    function.node_def[0].op = call.op
    function.node_def[0].attr["f"].CopyFrom(call.attr["f"])
    assert "is recursive" in refusal(graph)
    graph.ClearField("library")
    assert "the graph's library has no function" in refusal(graph)


def test_a_graph_in_text_format(tmp_path):
    tf.io.write_graph(get_graph(tf.negative), str(tmp_path), "m.pb")
    assert "text format" in refusal(tmp_path / "m.pb")


def test_damaged_files_give_errors(tmp_path, rng):
    def run(x):
        rows = tf.map_fn(lambda row: tf.cond(row[0, 0] > 0, lambda: row, lambda: -row), x[0])
        return tf.image.non_max_suppression_with_scores(rows[0], rows[1, 0], 2, soft_nms_sigma=1.0)

    data = get_graph(run).SerializeToString(deterministic=True)
    path = tmp_path / "m.pb"
    path.write_bytes(data[: len(data) // 2])
    assert "truncated" in refusal(path)
    for _ in range(1000):
        damaged = bytearray(data)
        damaged[rng.integers(len(data))] ^= 1 << rng.integers(7)
        path.write_bytes(damaged)
        # Many changes leave the graph valid.
        with contextlib.suppress(tensor_opt.Error):
            assert "func.func @main" in str(tensor_opt.import_model(path))
