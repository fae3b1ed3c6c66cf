"""Invalid and unsupported nodes, and options that do not fit the model."""

import subprocess

import numpy as np
import onnx
import pytest
import tensor_opt
from harness import BIN_DIR, run
from onnx import TensorProto, helper

from .graph import Graph, import_error, run_error

FRONT = -(2**63)

# Each takes a 2x3 tensor.
INVALID = {
    "size 0 at position 2 has no size to copy": lambda g, x: g.Reshape(x, [2, 3, 0]),
    "2 sizes are -1": lambda g, x: g.Reshape(x, [-1, -1]),
    "-1 beside a size of 0": lambda g, x: g.Reshape(x, [0, -1], allowzero=1),
    f"size {FRONT} is negative": lambda g, x: g.Reshape(x, [FRONT]),
    "'tx.reshape' op": lambda g, x: g.Reshape(x, [4, -1]),
    "must hold i32 or i64, but holds ui8": lambda g, x: g.Reshape(x, np.uint8([6])),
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
    "block size 0": lambda g, x: g.DepthToSpace(g.Unsqueeze(x, [0, 1]), blocksize=0),
    "(Gather): index 2": lambda g, x: g.Gather(g.Shape(x), 2),
    "the step of a range is 0": lambda g, x: g.Range(0, 5, 0),
    "floats need fmod=1": lambda g, x: g.Mod(x, x),
    "needs one value, but has 0": lambda g, x: g.Constant(),
    "exactly one of the inputs": lambda g, x: g.Resize(x, "", [1.0, 2.0], [2, 6]),
    "the scale of axis 1 is -2": lambda g, x: g.Resize(x, "", [1.0, -2.0]),
    "needs the input 'roi'": lambda g, x: g.Resize(
        x, "", [1.0, 2.0], coordinate_transformation_mode="tf_crop_and_resize"
    ),
    "give --bind for input 'x1'": lambda g, x: g.Unsqueeze(x, g.input([0])),
    "the length of input 'x1' decides a rank": lambda g, x: g.Reshape(x, g.input([6], ["rank"])),
    "give --shape for input 'x1'": lambda g, x: g.Squeeze(g.input([1.0], ["n"])),
    "the indices' last size decides": lambda g, x: g.GatherND(x, g.input([0], ["depth"])),
    "antialias needs the mode": lambda g, x: g.Resize(x, "", [1.0, 0.5], antialias=1),
    "needs rank 3 or more": lambda g, x: g.GridSample(x, x),
    "needs 4 or 5 sizes, but has 2": lambda g, x: g.AffineGrid(g.Unsqueeze(x, [0]), [4, 4]),
    "given as 2, but there are 1 matrices": lambda g, x: g.AffineGrid(
        g.Unsqueeze(x, [0]), [2, 1, 4, 4]
    ),
    "output size 0 is not positive": lambda g, x: g.RoiAlign(x, x, [0], output_width=0),
    "needs rank 2, but has rank 1": lambda g, x: g.EyeLike([1.0]),
    "needs a matrix": lambda g, x: g.Trilu([1.0]),
    "size -4 is negative": lambda g, x: g.CenterCropPad(x, [1, -4]),
    "batch_axis and time_axis must differ": lambda g, x: g.ReverseSequence(x, [1], batch_axis=0),
    "a sequence length is negative": lambda g, x: g.ReverseSequence(x, [1, -1, 1]),
    "axis 0 is the batch": lambda g, x: g.TensorScatter(x, x),
    "the update has size 1 on axis 0": lambda g, x: g.TensorScatter(x, [[1.0]], axis=1),
    "has 3 entries, but needs 2": lambda g, x: g.OneHot(x, 3, [0, 1, 2]),
    "has 3 columns, but the image has 4 blocks": lambda g, x: g.Col2Im(
        g.Unsqueeze(x, [0]), [2, 3], [1, 2]
    ),
    "a block of size 3 does not fit": lambda g, x: g.Col2Im(g.Unsqueeze(x, [0]), [2, 3], [3, 1]),
    "attribute 'strides' has 0": lambda g, x: g.Col2Im(
        g.Unsqueeze(x, [0]), [2, 3], [2, 1], strides=[0, 1]
    ),
    "the same width": lambda g, x: g.BitCast(x, to=TensorProto.INT8),
    "axis 2 is out of range for rank 2": lambda g, x: g.ReduceSum(x, [2]),
    "axis -3 is out of range for rank 2": lambda g, x: g.Hardmax(x, axis=-3),
    "needs one axis, but has 2": lambda g, x: g.CumSum(x, [0, 1]),
    "'tx.top_k' op": lambda g, x: g.TopK(x, [4], results=2)[0],
    "has 5 outputs, but computes 4": lambda g, x: g.Unique(x, results=5)[0],
    "'tx.nms' op": lambda g, x: g.NonMaxSuppression(x, x, [1]),
    "'tx.matmul' op": lambda g, x: g.MatMul(x, x),
    "one element type": lambda g, x: g.Gemm(x, x, 1, transB=1),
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
    "tx.scatter_nd": lambda g, x: g.ScatterND(x, g.parameter([[0, 3]]), [1.0]),
    "tx.scatter_elements": lambda g, x: g.TensorScatter(x, x, g.parameter([0, 1]), axis=1),
    "tx.top_k": lambda g, x: g.TopK(x, g.parameter([4]), results=2)[0],
    "exceeds the time axis": lambda g, x: g.ReverseSequence(x, g.parameter([1, 3, 1])),
    "the IoU threshold is not in [0, 1]": lambda g, x: g.NonMaxSuppression(
        [[[0.0] * 4]], [[[1.0]]], [1], g.parameter([1.5])
    ),
}


def one_node(build, form):
    g = Graph(26, form)
    g.output(build(g, g.input(np.zeros([2, 3], "f4"))))
    return g


@pytest.mark.parametrize("message", INVALID)
def test_invalid_node(message):
    g = one_node(INVALID[message], "static")
    text = import_error(g.model())
    assert f"node '{g.nodes[-1].name}' ({g.nodes[-1].op_type}): " in text
    assert message in text


@pytest.mark.parametrize("message", INVALID_AT_RUN_TIME)
def test_invalid_at_run_time(message, device):
    g = one_node(INVALID_AT_RUN_TIME[message], "runtime")
    text = run_error(g.model(), g.feeds.values(), device)
    assert "at node 'n0'" in text
    assert message in text


def test_run_time_error_shows_an_odd_name_whole(device):
    g = one_node(INVALID_AT_RUN_TIME["tx.gather"], "runtime")
    g.nodes[0].name = "a\n\0{}"
    text = run_error(g.model(), g.feeds.values(), device)
    assert r"at node 'a\x0A\x00{}': index -3" in text


def test_one_message_lists_all_that_is_unsupported():
    g = Graph(18)
    x = g.input(np.zeros([1, 1, 2, 2, 2, 2], "f4"))
    y = g.Resize(g.Det(g.Det(x)), "", [1.0] * 6, mode="lanczos")
    y = g.Neg(g.Cast(y, to=TensorProto.STRING, saturate=1), domain="com.example")
    g.output(g.Add(y, g.GridSample(x, g.constant(np.complex64([1])))))
    g.inputs.append(helper.make_tensor_sequence_value_info("list", TensorProto.FLOAT, None))
    assert import_error(g.model()).splitlines()[1:] == [
        "  Cast with attribute 'saturate': node 'n3'",
        "  Cast with element type string: node 'n3'",
        "  GridSample with an input of rank 6: node 'n5'",
        "  Resize with mode 'lanczos': node 'n2'",
        "  element type complex64: initializer 'c1'",
        "  op Det: node 'n0', node 'n1'",
        "  op com.example.Neg: node 'n4'",
        "  sequence type: input 'list'",
    ]


@pytest.mark.parametrize(
    ("opset", "message"),
    [(6, "op Add in opset 6: node 'n0'"), (onnx.defs.onnx_opset_version() + 1, "the newest is")],
)
def test_unsupported_opset(opset, message):
    g = Graph(opset)
    g.output(g.Add(1, 2))
    assert message in import_error(g.model())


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
        ("--shape x0=4x2 --shape x0=4x2", "is the second one for its input"),
        ("--shape x0=4,2", "has '4,2' where a size or '?' belongs"),
        ("--shape x0", "is not of the form NAME="),
        ("--bind x0", "expected NAME=file"),
        ("--bind x0=ints.npy", "has elements of type f32, but --bind gives i64"),
    ],
)
def test_bad_options(options, message, two_inputs):
    command = [BIN_DIR / "tensor-translate", "--import-onnx", two_inputs, *options.split()]
    done = subprocess.run(command, cwd=two_inputs.parent, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("error:")) == (1, 1), done.stderr
    assert message in done.stderr


def test_sizes_of_one_symbol_must_be_equal(two_inputs, device):
    message = run_error(two_inputs, [np.zeros([3, 2], "f4"), np.zeros([1, 2], "f4")], device)
    assert "'x1'" in message
    assert (
        "axis 0 has size 1, but the model declares it equal to an earlier input size of 3"
        in message
    )


def test_shapes_overrule_a_symbol(two_inputs, device):
    x, y = np.ones([3, 2], "f4"), np.float32([[1, 2]])
    (actual,) = run(two_inputs, [x, y], device, options=["--shape=x0=3x2", "--shape=x1=1x2"])
    assert np.array_equal(actual, x + y)


def test_undeclared_rank_needs_a_shape():
    g = Graph()
    g.inputs.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, None))
    g.output(g.Neg("x"))
    assert "give it with --shape" in import_error(g.model())
    assert "tensor<2x?xf32>" in str(tensor_opt.import_model(g.model(), shapes={"x": [2, None]}))
