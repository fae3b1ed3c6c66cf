"""Each run-time constraint, broken: every device names the op and the offending value."""

import re

import numpy as np
import pytest
from harness import run, run_error

from sweep.draw import INT64_MAX, INT64_MIN
from sweep.index_cases import GATHER_TYPES, SCATTER_TYPES
from sweep.program import Case, Program
from sweep.selection_cases import nms_op

X = np.zeros((5, 7), np.float32)
EMPTY = np.zeros((0, 7), np.float32)
IMAGE = np.zeros((2, 5, 7, 3), np.float32)
BOXES = np.zeros((3, 4), np.float32)
GRID = np.zeros((2, 4, 4, 2), np.float32)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def op(text, result=X, types="{x.type} -> {result}", **operands):
    """`result` gives only the rank and the element type."""
    return Case(f"tx.{text} : {types}", result, operands)


def reshape(sizes):
    return op("reshape {x} to {sizes}", x=X, sizes=sizes)


def broadcast(x, sizes):
    return op("broadcast {x} to {sizes} axes [0, 1]", x=x, sizes=sizes)


def slice_(start, size, stride):
    return op("slice {x} {a} {b} {c}", x=X, a=[0, start], b=[5, size], c=[1, stride])


def strided_slice(begin, stride, shrinks):
    text = f"strided_slice {{x}} begin {{b}} end [0] strides {{s}} shrink_axis_mask {shrinks}"
    return op(text, X[0] if shrinks else X, x=X, b=[begin], s=[stride])


def pad(x, mode, low, high):
    return op(f"pad {{x}} {mode} low {{low}} high {{high}}", x=x, low=[low, 0], high=[high, 0])


def gather(indices, modes="", x=X, result=X):
    types = "{x.type}, {i.type} -> {result}"
    return op(f"gather {{x}}[{{i}}] axis 1 {modes}", result, types, x=x, i=indices)


def gather_nd(indices, modes="", x=X):
    result = zeros(*indices.shape[:-1], *[1] * (x.ndim - indices.shape[-1] - ("batch" in modes)))
    return Case(
        f"tx.gather_nd {{x}}[{{i}}] {modes}" + GATHER_TYPES,
        result,
        {"x": x, "i": indices},
        static_last=("i",),
    )


def gather_elements(indices, modes=""):
    return Case(
        f"tx.gather_elements {{x}}[{{i}}] axis 1 {modes}" + GATHER_TYPES, X, {"x": X, "i": indices}
    )


def scatter_nd(indices, updates, x=X):
    operands = {"x": x, "i": indices, "u": updates}
    return Case("tx.scatter_nd sum {x}[{i}], {u}" + SCATTER_TYPES, x, operands, static_last=("i",))


def scatter_elements(indices, updates):
    text = "tx.scatter_elements replace {x}[{i}], {u} axis 1" + SCATTER_TYPES
    return Case(text, X, {"x": X, "i": indices, "u": updates})


def insert_slice(start, size, stride):
    types = "{u.type} into {x.type} -> {result}"
    text = "insert_slice {u} into {x} {a} {b}"
    return op(text, X, types, x=X, u=zeros(5, size), a=[0, start], b=[1, stride])


def invert(permutation):
    return op("invert_permutation {x}", permutation, "{result}", x=permutation)


def resize(size, x=X, scale=1.0):
    text = "resize {x} linear half_pixel axes [0] to {m} scales {s}"
    return op(text, x=x, m=[size], s=(np.float64(scale),))


def crop(x=IMAGE, boxes=BOXES, which=(0, 1, 0), sizes=(2, 2)):
    text = "crop_and_resize {x}, {b}, {w} linear axes [1, 2] to {m}"
    types = "{x.type}, {b.type}, {w.type} -> {result}"
    return op(text, IMAGE, types, x=x, b=boxes, w=np.int64(which), m=list(sizes))


def roi_align(x=IMAGE, boxes=BOXES, which=(0, 1, 0), sizes=(2, 2)):
    text = "roi_align {x}, {b}, {w} axes [1, 2] to {m}"
    types = "{x.type}, {b.type}, {w.type} -> {result}"
    return op(text, IMAGE, types, x=x, b=boxes, w=np.int64(which), m=list(sizes))


def affine_grid(theta, sizes=(2, 2)):
    return op("affine_grid {x} to {m}", IMAGE, x=theta, m=list(sizes))


def grid_sample(x=IMAGE, grid=GRID):
    text = "grid_sample {x}, {g} linear border axes [1, 2]"
    return op(text, IMAGE, "{x.type}, {g.type} -> {result}", x=x, g=grid)


def matmul(a, b):
    return op("matmul {a}, {b}", a, "{a.type}, {b.type} -> {result}", a=a, b=b)


def conv(w, modes="", x=IMAGE):
    return op(f"conv {{x}}, {{w}} {modes}", x, "{x.type}, {w.type} -> {result}", x=x, w=w)


def top_k(k, x=X):
    return op("top_k largest {x} axis 1 to {k}", np.int64(x), x=x, k=[k])


def nms(boxes=(2, 3, 4), limit=1):
    return nms_op(zeros(*boxes), zeros(2, 1, 3), [], limit, 0.5)


def divide(name, dtype):
    divisors = np.where(np.arange(70) == 41, 0, 3).astype(dtype)
    return op(f"{name} {{a}}, {{b}}", divisors, "{result}", a=np.ones(70, dtype), b=divisors)


def with_offenders(size, first, second):
    """Valid indices but for two, of which an error must name the first."""
    indices = np.zeros(size, np.int64)
    indices[[size // 3, size - 1]] = first, second
    return indices


# Each case, and the value or word that its message must hold.
ERRORS = {
    "iota negative": (op("iota {n} axis 0", types="{result}", n=[2, -3]), -3),
    "iota too large": (op("iota {n} axis 0", types="{result}", n=[2**40, 2**40]), "2^59"),
    "reshape count": (reshape([6, 6]), 35),
    "reshape negative": (reshape([-5, -7]), -5),
    "reshape count wraps to 0": (op("reshape {x} to {n}", x=EMPTY, n=[2**32, 2**32]), "2^59"),
    "broadcast size": (broadcast(X, [5, 9]), 9),
    "broadcast negative": (broadcast(X[:1], [-4, 7]), -4),
    "broadcast too large": (broadcast(zeros(1, 1), [2**32, 2**32]), "2^59"),
    "slice start": (slice_(9, 1, 1), 9),
    "slice negative start": (slice_(-1, 2, 1), -1),
    "slice past the end": (slice_(2, 6, 1), 7),
    "slice before the start": (slice_(3, 3, -2), 7),
    "slice negative size": (slice_(0, -2, 1), -2),
    "slice zero stride": (slice_(0, 1, 0), "stride"),
    "slice end wraps to start": (slice_(1, 5, 2**62), 7),
    "slice smallest stride": (slice_(1, 3, INT64_MIN), 7),
    "strided_slice zero stride": (strided_slice(0, 0, shrinks=0), "stride"),
    "strided_slice index": (strided_slice(8, 1, shrinks=1), 8),
    "strided_slice negative index": (strided_slice(-6, 1, shrinks=1), -6),
    "strided_slice smallest index": (strided_slice(INT64_MIN, 1, shrinks=1), INT64_MIN),
    "strided_slice index stride": (strided_slice(0, -3, shrinks=1), -3),
    "concat sizes": (
        op("concat {x}, {y} axis 0", X, "{x.type}, {y.type} -> {result}", x=X, y=zeros(2, 9)),
        9,
    ),
    "pad negative": (pad(X, "edge", 1, -2), -2),
    "pad empty axis": (pad(EMPTY, "reflect", 3, 0), "empty"),
    "pad size wraps": (pad(X, "wrap", INT64_MAX, INT64_MAX), "2^59"),
    "tile negative": (op("tile {x} {m}", x=EMPTY, m=[-3, 1]), -3),
    "tile size wraps": (op("tile {x} {m}", x=zeros(4, 1), m=[2**62, 1]), "2^59"),
    "gather at the size": (gather(np.int32([0, 7])), 7),
    "gather negative": (gather(np.int32([-1])), -1),
    "gather below the wrap": (gather(np.int64([-7, -8]), "wrap_negative"), -8),
    "gather past 32 bits": (gather(np.int64([2**32 + 1])), 2**32 + 1),
    "gather smallest index": (gather(np.int64([INT64_MIN]), "wrap_negative"), INT64_MIN),
    "gather first of many": (gather(with_offenders(300_000, 99, 1000)), 99),
    "gather with an empty result": (gather(np.int32([11]), x=EMPTY), 11),
    "gather from an empty axis": (gather(np.int32([0]), x=zeros(5, 0)), 0),
    "gather batch": (gather(np.zeros((4, 2), np.int32), "batch_dims 1"), 4),
    "gather_nd bound of each axis": (gather_nd(np.int32([[4, 6], [6, 4], [0, 9]])), 6),
    "gather_nd of depth 1": (gather_nd(np.int64([[-6]]), "wrap_negative"), -6),
    "gather_nd with an empty result": (gather_nd(np.int32([[1, 8]]), x=zeros(5, 7, 0)), 8),
    "gather_nd batch": (gather_nd(np.zeros((4, 2), np.int32), "batch_dims 1", IMAGE), 4),
    "gather_elements index": (gather_elements(np.int32([[0, -8]]), "wrap_negative"), -8),
    "gather_elements size": (gather_elements(np.zeros((6, 1), np.int32)), 6),
    "scatter_nd index": (scatter_nd(np.int64([[0, 0], [0, -1]]), zeros(2)), -1),
    "scatter_nd into nothing": (scatter_nd(np.int64([[3]]), zeros(1, 7), EMPTY), 3),
    "scatter_nd of empty slices": (scatter_nd(np.int64([[9]]), zeros(1, 0), zeros(5, 0)), 9),
    "scatter_nd count": (scatter_nd(np.int64([[0]]), zeros(3, 7)), 3),
    "scatter_nd slice": (scatter_nd(np.int64([[0]]), zeros(1, 9)), 9),
    "scatter_elements index": (scatter_elements(np.int32([[7]]), zeros(1, 1)), 7),
    "scatter_elements size": (scatter_elements(np.zeros((6, 1), np.int32), zeros(6, 1)), 6),
    "scatter_elements updates": (scatter_elements(np.int32([[0]]), zeros(1, 4)), 4),
    "insert_slice start": (insert_slice(-1, 2, 1), -1),
    "insert_slice past the end": (insert_slice(1, 4, 2), 7),
    "insert_slice end wraps to start": (insert_slice(1, 5, 2**62), 7),
    "insert_slice backwards": (insert_slice(4, 2, -1), -1),
    "invert_permutation repeat": (invert(np.int32([4, 0, 1, 4, 2, 3])), 4),
    "invert_permutation negative": (invert(np.int64([0, -1])), -1),
    "invert_permutation too large": (invert(np.int64([0, 2**40 + 1])), 2**40 + 1),
    "resize negative": (resize(-2), -2),
    "resize too large": (resize(2**30 + 1), 2**30 + 1),
    "resize empty axis": (resize(3, EMPTY), "empty"),
    "resize zero scale": (resize(3, scale=1e-60), "1e-60"),
    "resize negative scale": (resize(3, scale=-2.5), -2.5),
    "resize infinite scale": (resize(3, scale=1e60), "1e+60"),
    "resize NaN scale": (resize(3, scale=np.nan), "nan"),
    "crop box index": (crop(which=(0, 6, 9)), 6),
    "crop negative box index": (crop(which=(0, 1, -1)), -1),
    "crop box count": (crop(which=(0,) * 6), 6),
    "crop box length": (crop(boxes=zeros(3, 6)), 6),
    "crop NaN box": (crop(boxes=BOXES + np.float32([0, 0, np.nan, 0])), "nan of box 0"),
    "crop infinite box": (crop(boxes=BOXES - np.float32([np.inf, 0, 0, 0])), "-inf of box 0"),
    "crop to nothing": (crop(sizes=(2, 0)), 0),
    "crop empty image": (crop(x=IMAGE[:, :0]), 0),
    "roi_align box index": (roi_align(which=(0, 6, -1)), 6),
    "roi_align box count": (roi_align(which=(0,) * 6), 6),
    "roi_align NaN box": (
        roi_align(boxes=np.float16([[0], [np.nan], [0]]).repeat(4, 1)),
        "nan of box 1",
    ),
    "roi_align huge box": (roi_align(boxes=BOXES + np.float32([0, 0, 1e5, 2e5])), "2e+10"),
    "roi_align endless box": (roi_align(boxes=BOXES + np.float32([-3e38, 0, 3e38, 0])), "inf"),
    "roi_align negative size": (roi_align(sizes=(2, -3)), -3),
    "roi_align empty image": (roi_align(x=IMAGE[:, :0]), 0),
    "affine_grid theta": (affine_grid(zeros(1, 2, 9)), 9),
    "affine_grid negative size": (affine_grid(zeros(1, 2, 3), (-4, 2)), -4),
    "grid_sample batch": (grid_sample(grid=zeros(6, 4, 4, 2)), 6),
    "grid_sample point length": (grid_sample(grid=zeros(2, 4, 4, 9)), 9),
    "grid_sample empty image": (grid_sample(x=IMAGE[:, :, :0]), 0),
    "add sizes": (op("add {a}, {b}", types="{result}", a=X, b=zeros(5, 1)), 7),
    "compare sizes": (
        op("compare lt {a}, {b}", X > 0, "{a.type}, {b.type} -> {result}", a=X, b=zeros(9, 7)),
        9,
    ),
    "select sizes": (
        op("select {c}, {a}, {b}", types="{c.type}, {result}", c=zeros(5, 9) > 0, a=X, b=X + 1),
        9,
    ),
    "arg_reduce empty axis": (op("arg_reduce largest {x} axis 0", np.int64([0]), x=EMPTY), "empty"),
    "matmul depth": (matmul(X, zeros(9, 2)), 9),
    "matmul batch": (matmul(zeros(2, 3, 3), zeros(6, 3, 3)), 6),
    "conv channels": (conv(zeros(1, 1, 9, 2)), 9),
    "conv channels of groups": (conv(zeros(1, 1, 1, 2), "groups 2"), 3),
    "conv outputs": (conv(zeros(1, 1, 1, 7), "groups 3"), 7),
    "conv without taps": (conv(zeros(2, 0, 3, 2), "input_dilations [2, 2]"), "no taps"),
    "conv dilated size": (
        conv(zeros(1, 3, 2), f"input_dilations [{2**30}]", zeros(0, 2**40, 3)),
        "2^59",
    ),
    "top_k past the size": (top_k(8), 8),
    "top_k negative": (top_k(-1), -1),
    "top_k of no lines": (top_k(9, EMPTY), 9),
    "nms box length": (nms(boxes=(2, 3, 5)), 5),
    "nms batch": (nms(boxes=(6, 3, 4)), 6),
    "nms box count": (nms(boxes=(2, 9, 4)), 9),
    "nms negative limit": (nms(limit=-7), -7),
    "div by zero": (divide("div", np.int32), "zero"),
    "floor_div by zero": (divide("floor_div", np.int64), "zero"),
    "rem by zero": (divide("rem", np.uint8), "zero"),
    "mod by zero": (divide("mod", np.int16), "zero"),
}


def assert_mentions(message, op_name, value):
    """The value must follow the op and its location, whose line numbers could pass for it."""
    _, found, detail = re.sub(r" at \S+", ":", message, count=1).partition(f"{op_name}: ")
    assert found, message
    assert re.search(rf"(?<![-\d]){re.escape(str(value))}(?!\d)", detail), message


@pytest.mark.parametrize("name", ERRORS)
def test_error(name, device):
    case, value = ERRORS[name]
    program = Program([case], is_dynamic=lambda: True)
    message = run_error(program.text, program.inputs, device, options=["--threads", "3"])
    assert_mentions(message, case.text.split()[0], value)


def test_out_of_memory(device):
    program = Program([broadcast(zeros(1, 1), [2**29, 2**29])], is_dynamic=lambda: True)
    message = run_error(program.text, program.inputs, device)
    assert "tx.broadcast at " in message
    assert f"out of memory: cannot allocate {2**60} bytes" in message


def test_size_claimed_by_the_result_type(device):
    model = """
    func.func @main(%x: tensor<?xf32>) -> tensor<6xf32> {
      %y = tx.tile %x [2] : tensor<?xf32> -> tensor<6xf32>
      return %y : tensor<6xf32>
    }"""
    assert run(model, [zeros(3)], device)[0].shape == (6,)
    assert_mentions(run_error(model, [zeros(4)], device), "tx.tile", 8)


def test_assert_stays_and_names_its_node(device):
    model = """
    func.func @main(%n: index, %limit: index) -> index {
      %ok = arith.cmpi slt, %n, %limit : index
      tx.assert %ok, "{} is not below {} (100%s)"(%n, %limit) loc("guard")
      return %n : index
    }"""
    assert run(model, [np.int64(3), np.int64(4)], device) == [3]
    message = run_error(model, [np.int64(9), np.int64(-4)], device)
    assert "tx.assert at node 'guard': 9 is not below -4 (100%s)" in message
