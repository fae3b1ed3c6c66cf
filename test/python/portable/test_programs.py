"""What the workloads lack: other types, dynamic sizes, control flow, and ops that select."""

import numpy as np
import pytest
from harness import assert_matches, run
from sweep import index_cases, reduction_cases, selection_cases, shape_cases, window_cases
from sweep.program import check

from portable import Iree, Stock


def draw_scatter(rng, combiner):
    x, updates = rng.integers(0, 200, (2, 3, 40), np.uint8)
    return index_cases.scatter_elements(combiner, x, rng.integers(0, 3, x.shape), updates, 0)


def draw_nms(rng):
    return selection_cases.onnx_nms(
        rng.random((2, 40, 4), np.float32), rng.random((2, 3, 40), np.float32), 9, 0.3, 0.1
    )


def draw_conv(rng, groups, **lists):
    x, w = (rng.integers(-3, 4, shape).astype("f4") for shape in [(2, 7, 9, 4), (3, 2, 4, 6)])
    return window_cases.conv(x, w[:, :, : 4 // groups].copy(), groups, low=[1, 0], **lists)


def draw_pool(rng):
    x = rng.integers(0, 256, (2, 7, 9, 4), np.uint8)
    return window_cases.pool("max", x, [1, 2], [3, 2], strides=[2, 1], low=[1, 0], high=[1, 1])


def draw_matmul(rng):
    return reduction_cases.matmul(rng.random((2, 5, 30), "f4"), rng.random((2, 30, 7), "f4"), "sum")


CASES = {
    "sort": lambda rng: selection_cases.sort("largest", rng.integers(0, 256, (3, 99), np.uint8), 1),
    "top_k": lambda rng: selection_cases.top_k("smallest", rng.random((50, 3)), 0, 7),
    "nonzero": lambda rng: selection_cases.nonzero(rng.random((3, 70)) < 0.5),
    "unique": lambda rng: selection_cases.unique(rng.integers(0, 9, 30), 0, False),
    "nms": draw_nms,
    "invert_permutation": lambda rng: shape_cases.invert_permutation(rng.permutation(50)),
    "scatter_replace": lambda rng: draw_scatter(rng, "replace"),
    "scatter_max": lambda rng: draw_scatter(rng, "max"),
    "reshape": lambda rng: shape_cases.reshape_to(rng.random(24), [2, 3, 4]),
    "scan": lambda rng: reduction_cases.scan("sum", rng.random((3, 99), "f4"), 1, op_class="sum"),
    "conv": lambda rng: draw_conv(rng, 1, strides=[2, 1], dilations=[1, 2]),
    "conv_in_groups": lambda rng: draw_conv(rng, 2),
    "conv_transposed": lambda rng: draw_conv(rng, 1, input_dilations=[2, 2]),
    "pool": draw_pool,
    "matmul": draw_matmul,
}


@pytest.mark.parametrize("is_dynamic", [False, True], ids=["static", "dynamic"])
def test_stock(is_dynamic, rng):
    check([draw(rng) for draw in CASES.values()], lambda: is_dynamic, [Stock()])


@pytest.mark.long
@pytest.mark.parametrize("is_dynamic", [False, True], ids=["static", "dynamic"])
@pytest.mark.parametrize("name", CASES)
def test_iree(name, is_dynamic, rng):
    check([CASES[name](rng)], lambda: is_dynamic, [Iree()])


@pytest.mark.long
def test_iree_refuses_unique_slices_of_dynamic_sizes(rng):
    """The manual says so."""
    case = selection_cases.unique(rng.integers(0, 3, (30, 2)), 0, True)
    check([case], lambda: False, [Iree()])
    with pytest.raises(AssertionError, match="dynamic dimensions must have been resolved"):
        check([case], lambda: True, [Iree()])


LOOP = """
func.func @main(%x: tensor<?xui8>, %n: tensor<i64>) -> tensor<?xui8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = tensor.extract %n[] : tensor<i64>
  %end = arith.index_cast %count : i64 to index
  %y = scf.for %i = %c0 to %end step %c1 iter_args(%a = %x) -> tensor<?xui8> {
    %sum = tx.add %a, %x : tensor<?xui8>
    %b = tx.max %sum, %x : tensor<?xui8>
    scf.yield %b : tensor<?xui8>
  }
  return %y : tensor<?xui8>
}"""


@pytest.mark.parametrize("compiler", [Stock(), Iree()], ids=str)
def test_loop(compiler):
    inputs = [np.uint8([1, 100, 200, 255]), np.int64(3)]
    assert_matches(*run(LOOP, inputs, compiler), *run(LOOP, inputs, "interpreter"))
