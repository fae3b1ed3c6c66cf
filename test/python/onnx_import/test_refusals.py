"""Invalid and unsupported nodes, and options that do not fit the model."""

import numpy as np
import onnx
import pytest
from harness import run_error
from onnx import TensorProto, helper

from .graph import Graph, import_error, translate

FRONT = -(2**63)

# Each takes a 2x3 tensor.
INVALID = {
    "size 0 at position 2 has no size to copy": lambda g, x: g.Reshape(x, [2, 3, 0]),
    "2 sizes are -1": lambda g, x: g.Reshape(x, [-1, -1]),
    "-1 beside a size of 0": lambda g, x: g.Reshape(x, [0, -1], allowzero=1),
    f"size {FRONT} is negative": lambda g, x: g.Reshape(x, [FRONT]),
    "'tx.reshape' op": lambda g, x: g.Reshape(x, [4, -1]),
    "must hold i32 or i64, but holds f32": lambda g, x: g.Reshape(x, [6.0]),
    "must be a list, but has rank 2": lambda g, x: g.Reshape(x, [[6]]),
    "has 33 entries, but the limit on ranks is 32": lambda g, x: g.Reshape(x, [1] * 33),
    "must be 0 or 1, but is 2": lambda g, x: g.Reshape(x, [6], allowzero=2),
    "axis 3 is out of range for rank 2": lambda g, x: g.Flatten(x, axis=3),
    "attribute 'axis' must be an integer": lambda g, x: g.Flatten(x, axis=1.0),
    "attribute 'axis' is missing": lambda g, x: g.Concat(x, x),
    "cannot squeeze axis 1, whose size is 3": lambda g, x: g.Squeeze(x, [-1]),
    "axis 0 is repeated": lambda g, x: g.Unsqueeze(x, [0, -4]),
    "repeats axis 1": lambda g, x: g.Transpose(x, perm=[1, 1]),
    "sizes 3 and 2 do not broadcast": lambda g, x: g.Add(x, [1.0, 2.0]),
    "'tx.add' op": lambda g, x: g.Add(x, 1),
    "'tx.tile' op": lambda g, x: g.Tile(x, [1, FRONT]),
    "'tx.strided_slice' op": lambda g, x: g.Slice(x, [0], [1], [0], [0]),
    "has 2 entries, but needs 4": lambda g, x: g.Pad(x, [1, 1]),
    "size -1 is negative": lambda g, x: g.Pad(x, [-2, 0, -1, 0]),
    "'tx.pad' op": lambda g, x: g.Pad(x, [-2, 0, 1, 0], mode="edge"),
    "add up to 3, but the axis has size 2": lambda g, x: g.Split(x, [1, 2], results=2)[0],
    "size 3 does not split into 2": lambda g, x: g.Split(x, axis=1, results=2)[0],
    "num_outputs is 3, but there are 2": lambda g, x: g.Split(x, num_outputs=3, results=2)[0],
    "needs rank 4, but has rank 2": lambda g, x: g.SpaceToDepth(x, blocksize=1),
    "blocksize 0": lambda g, x: g.DepthToSpace(g.Unsqueeze(x, [0, 1]), blocksize=0),
    "(Gather): index 2": lambda g, x: g.Gather(g.Shape(x), 2),
    "the step of a range is 0": lambda g, x: g.Range(0, 5, 0),
    "floats need fmod=1": lambda g, x: g.Mod(x, x),
    "needs one value, but has 0": lambda g, x: g.Constant(),
    "exactly one of the inputs": lambda g, x: g.Resize(x, "", [1.0, 2.0], [2, 6]),
    "the scale of axis 1 is -2": lambda g, x: g.Resize(x, "", [1.0, -2.0]),
    "needs the input 'roi'": lambda g, x: g.Resize(
        x, "", [1.0, 2.0], coordinate_transformation_mode="tf_crop_and_resize"
    ),
    "comes from a value with --bind": lambda g, x: g.Unsqueeze(x, g.input([0])),
    "fix it with --bind or --shape": lambda g, x: g.Reshape(x, g.input([6], ["rank"])),
    "axis 0 decides the rank": lambda g, x: g.Squeeze(g.input([1.0], ["n"])),
}

INVALID_AT_RUN_TIME = {
    "2 sizes are -1": lambda g, x: g.Reshape(x, g.parameter([-1, -1])),
    "-1 beside a size of 0": lambda g, x: g.Reshape(x, g.parameter([0, -1]), allowzero=1),
    "tx.broadcast": lambda g, x: g.Add(x, g.input([1.0, 2.0])),
    "sizes 2 and 5 do not broadcast": lambda g, x: g.Expand([1, 2], g.parameter([5])),
    "cannot squeeze axis 1, whose size is 3": lambda g, x: g.Squeeze(x, [1]),
    "tx.gather": lambda g, x: g.Gather(x, g.parameter(-3)),
    "tx.resize": lambda g, x: g.Resize(x, "", g.parameter([1.0, np.nan])),
    "the step of a range is 0": lambda g, x: g.Range(0, 5, g.parameter(0)),
}


def one_node(build, form):
    g = Graph(19, form)
    g.output(build(g, g.input(np.zeros([2, 3], "f4"))))
    return g


@pytest.mark.parametrize("message", INVALID)
def test_invalid_node(message, tmp_path):
    g = one_node(INVALID[message], "static")
    text = import_error(g.save(tmp_path))
    assert f"node '{g.nodes[-1].name}' ({g.nodes[-1].op_type}): " in text
    assert message in text


@pytest.mark.parametrize("message", INVALID_AT_RUN_TIME)
def test_invalid_at_run_time(message, device, tmp_path):
    g = one_node(INVALID_AT_RUN_TIME[message], "runtime")
    text = run_error(g.save(tmp_path), g.feeds.values(), device)
    assert "at node 'n0'" in text
    assert message in text


def test_one_message_lists_all_that_is_unsupported(tmp_path):
    g = Graph(18)
    x = g.input(np.zeros([1, 1, 2, 2, 2], "f4"))
    y = g.Resize(g.Conv(g.Conv(x, x), x), "", [1.0] * 5, antialias=1, mode="lanczos")
    y = g.Neg(g.Cast(y, to=TensorProto.STRING, saturate=1), domain="com.example")
    g.output(g.Add(y, g.GridSample(x, g.constant(np.complex64([1])))))
    g.inputs.append(helper.make_tensor_sequence_value_info("list", TensorProto.FLOAT, None))
    assert import_error(g.save(tmp_path)).splitlines()[1:] == [
        "  Cast with attribute 'saturate': node 'n3'",
        "  Cast with element type string: node 'n3'",
        "  GridSample with an input of rank 5: node 'n5'",
        "  Resize with antialias: node 'n2'",
        "  Resize with mode 'lanczos': node 'n2'",
        "  element type complex64: initializer 'c1'",
        "  op Conv: node 'n0', node 'n1'",
        "  op com.example.Neg: node 'n4'",
        "  sequence type: input 'list'",
    ]


@pytest.mark.parametrize(
    ("opset", "message"),
    [(6, "op Add in opset 6: node 'n0'"), (onnx.defs.onnx_opset_version() + 1, "the newest is")],
)
def test_unsupported_opset(opset, message, tmp_path):
    g = Graph(opset)
    g.output(g.Add(1, 2))
    assert message in import_error(g.save(tmp_path))


@pytest.fixture
def two_inputs(tmp_path):
    g = Graph()
    g.output(g.Add(g.input([[1.0, 2.0]], ["n", 2]), g.input([[1.0, 2.0]], ["n", 2])))
    np.save(tmp_path / "ints.npy", np.int64([[1, 2]]))
    return g.save(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--shape y=1", "--shape names 'y', but the model has the inputs 'x0', 'x1'"),
        ("--shape x0=1", "input 'x0': has rank 2, but --shape gives rank 1"),
        ("--shape x0=?x3", "axis 1 has size 2, but --shape gives 3"),
        ("--shape x0=4x2 --shape x1=5x2", "size 'n' is given as both 4 and 5"),
        ("--shape x0=4x2 --shape x0=4x2", "is the second one for its input"),
        ("--shape x0=4,2", "has '4,2' where a size or '?' belongs"),
        ("--shape x0", "is not of the form NAME="),
        ("--bind x0", "expected NAME=file"),
        ("--bind x0=ints.npy", "has elements of type f32, but --bind gives i64"),
    ],
)
def test_bad_options(options, message, two_inputs, monkeypatch):
    monkeypatch.chdir(two_inputs.parent)
    assert message in import_error(two_inputs, *options.split())


def test_sizes_of_one_symbol_must_be_equal(two_inputs, device):
    message = run_error(two_inputs, [np.zeros([3, 2], "f4"), np.zeros([1, 2], "f4")], device)
    assert "'x1'" in message
    assert (
        "axis 0 has size 1, but the model declares it equal to an earlier input size of 3"
        in message
    )


def test_undeclared_rank_needs_a_shape(tmp_path):
    g = Graph()
    g.inputs.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, None))
    g.output(g.Neg("x"))
    assert "give it with --shape" in import_error(g.save(tmp_path))
    assert "tensor<2x?xf32>" in translate(g.save(tmp_path), "--shape", "x=2x?")[1]
