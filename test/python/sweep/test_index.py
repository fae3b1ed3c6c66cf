"""The gathers and scatters by tuples and by elements, and updates in place. All are exact."""

import numpy as np
import pytest
import tensorflow as tf
import torch
from harness import FLOATS, assert_matches, run

from sweep import draw, index_cases, math_cases, shape_cases
from sweep.index_cases import COMBINERS
from sweep.program import Case


def test_gather_nd(sweep, rng):
    sweep(lambda: (index_cases.draw_gather_nd(rng, x) for x in draw.tensors(rng, 26)))


def test_gather_elements(sweep, rng):
    sweep(lambda: (index_cases.draw_gather_elements(rng, x) for x in draw.tensors(rng, 26, 1)))


@pytest.mark.parametrize("combiner", [*COMBINERS, "replace"])
def test_scatters(combiner, sweep, rng):
    def cases():
        for x in draw.tensors(rng, 13):
            yield index_cases.draw_scatter_nd(rng, combiner, x)
        for x in draw.tensors(rng, 13, 1):
            yield index_cases.draw_scatter_elements(rng, combiner, x)

    sweep(cases)


def test_scatters_match_the_frameworks_own(sweep, rng):
    x, updates = (rng.integers(-3, 4, (n, 41)).astype(np.float32) + 0.5 for n in (4, 9))
    rows, elements = rng.integers(0, 4, (9, 1)), rng.integers(0, 4, (9, 41))

    def cases():
        for combiner, name in [("replace", "update"), ("sum", "add"), ("min",) * 2, ("max",) * 2]:
            case = index_cases.scatter_nd(combiner, x, rows, updates)
            case.expected = getattr(tf, f"tensor_scatter_nd_{name}")(x, rows, updates).numpy()
            yield case
        for combiner, name in zip(COMBINERS, ["sum", "prod", "amin", "amax"], strict=True):
            case = index_cases.scatter_elements(combiner, x, elements, updates, 0)
            operands = torch.tensor(elements), torch.tensor(updates)
            case.expected = torch.tensor(x).scatter_reduce(0, *operands, name).numpy()
            yield case

    sweep(cases)


def test_min_and_max_order_the_zeros(sweep):
    def cases():
        for dtype in FLOATS:
            x, updates = np.array([[[0.0, -0.0] * 20], [[-0.0, 0.0] * 20]]).astype(dtype)
            for combiner in ("min", "max"):
                case = index_cases.scatter_nd(combiner, x, np.int32([[0]]), updates)
                case.expected = math_cases.binary(combiner, x, updates).expected
                yield case

    sweep(cases)


def test_an_update_leaves_its_operands_as_they_were(sweep, rng):
    """Each operand is computed, and is read again afterwards or by the update itself."""

    def computed():
        return math_cases.unary("neg", draw.array(rng, (130, 70), draw.F32))

    def cases():
        order = rng.permutation(130)[:, None]
        for combiner in ("replace", "sum"):
            x = computed()
            yield index_cases.scatter_nd(combiner, x, order, x)
            x = computed()
            yield index_cases.scatter_elements(combiner, x, order.repeat(70, 1), x, 0)
            x = computed()
            y = index_cases.scatter_nd(combiner, x, order, computed())
            yield math_cases.binary("sub", y, math_cases.unary("abs", x))
        for source, target in [([0, 0], [1, 0]), ([1, 0], [0, 0]), ([0, 0], [0, 1])]:
            x = computed()
            piece = shape_cases.slice_by(x, [(source[0], 129, 1), (source[1], 69, 1)])
            yield shape_cases.insert_slice_at(x, piece, target, [1, 1])
        x = computed()
        for start in (3, 5):
            yield shape_cases.insert_slice_at(x, np.ones((9, 9), draw.F32), [start, 0], [1, 2])

    sweep(cases)


def test_insert_slice_at_the_extremes(sweep):
    x = np.arange(24, dtype=np.int32).reshape(3, 8)

    def cases():
        for start in (draw.INT64_MIN, -1, 3, draw.INT64_MAX):
            yield shape_cases.insert_slice_at(x, x[:0], [start, 0], [2, 1])
        for stride in (3, 2**61, draw.INT64_MAX):
            yield shape_cases.insert_slice_at(x, -x[:1], [2, 0], [stride, 1])
            yield shape_cases.insert_slice_at(x, -x[:, :1], [0, 7], [1, stride])

    sweep(cases)


@pytest.mark.huge_axes
def test_empty_tensors_with_huge_axes_take_no_time(sweep):
    x = np.zeros((2**55, 0), np.uint8)
    indices = np.zeros(x.shape, np.int32)
    operands = {"x": x, "i": indices, "u": x}
    nothing = {"x": x[0], "i": indices, "u": x}
    types = index_cases.SCATTER_TYPES
    sweep(
        lambda: [
            Case("tx.gather_elements {x}[{i}] axis 1" + index_cases.GATHER_TYPES, x, operands),
            Case("tx.scatter_elements sum {x}[{i}], {u} axis 1" + types, x, operands),
            Case("tx.scatter_nd sum {x}[{i}], {u}" + types, x[0], nothing, static_last=("i",)),
        ]
    )


@pytest.mark.parametrize(
    "update",
    [
        "tx.insert_slice %row into %rows [%k, 0] [1, 1] : tensor<1x?xf32> into tensor<?x?xf32>",
        "tx.scatter_nd sum %rows[%at], %row : tensor<?x?xf32>, tensor<1x1xi64>, tensor<1x?xf32>",
    ],
    ids=["insert_slice", "scatter_nd"],
)
def test_loop_that_computes_each_row_from_the_last(update, device, rng):
    model = f"""
    func.func @main(%x: tensor<?x?xf32>, %n: index, %m: index) -> tensor<?x?xf32> {{
      %one = arith.constant 1 : index
      %y = scf.for %k = %one to %n step %one iter_args(%rows = %x) -> tensor<?x?xf32> {{
        %before = arith.subi %k, %one : index
        %last = tx.slice %rows [%before, 0] [1, %m] [1, 1] : tensor<?x?xf32> -> tensor<1x?xf32>
        %row = tx.neg %last : tensor<1x?xf32>
        %wide = arith.index_cast %k : index to i64
        %at = tensor.from_elements %wide : tensor<1x1xi64>
        %next = {update} -> tensor<?x?xf32>
        scf.yield %next : tensor<?x?xf32>
      }}
      return %y : tensor<?x?xf32>
    }}"""
    x = draw.array(rng, (9, 37), draw.F32)
    expected = torch.tensor(x)
    for k in range(1, 9):
        expected[k] = expected[k] * ("sum" in update) - expected[k - 1]
    assert_matches(run(model, [x, *np.int64(x.shape)], device)[0], expected.numpy())
