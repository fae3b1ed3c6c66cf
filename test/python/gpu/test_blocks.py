"""Tiles, reductions, scans, sorts and scatters, at the sizes where their schedules change."""

import numpy as np
import pytest
from harness import BFLOAT16, run_error
from sweep.draw import array, wild_array
from sweep.program import Case, Program, check, value_of

pytestmark = pytest.mark.spread(4)


@pytest.fixture(params=["static", "dynamic"])
def verify(request, gpu):
    """Compares the GPU with each case's expected value, and with the interpreter."""
    return lambda *cases: check(cases, lambda: request.param == "dynamic", ["interpreter", gpu])


def unary(op, x, expected, op_class="exact", **operands):
    text = f"{op} : {{x.type}} -> {{result}}"
    return Case(text, expected, {"x": x, **operands}, op_class)


def transpose(x, *axes):
    return unary(f"tx.transpose {{x}} {list(axes)}", x, x.transpose(axes))


def add(x, y):
    return Case("tx.add {x}, {y} : {result}", value_of(x) + value_of(y), {"x": x, "y": y})


@pytest.mark.parametrize("dtype", ["?", "u1", "f2", BFLOAT16, "f4", "i8"], ids=str)
def test_transposes_of_each_width(dtype, verify, rng):
    verify(transpose(wild_array(rng, (2, 67, 131), np.dtype(dtype)), 0, 2, 1))


@pytest.mark.parametrize("sizes", [(64, 128), (9, 300), (300, 9), (1, 70), (0, 70)], ids=str)
def test_transposes_of_each_shape(sizes, verify, rng):
    verify(transpose(array(rng, sizes, np.dtype("f4")), 1, 0))


def test_transposes_with_more_axes_and_inputs(verify, rng):
    x, y = array(rng, (5, 9, 70), np.dtype("i2")), array(rng, (70, 9, 5), np.dtype("i2"))
    pairs = array(rng, (33, 40, 2), np.dtype("f4"))
    verify(add(transpose(x, 2, 1, 0), y), transpose(pairs, 1, 0, 2))


@pytest.mark.parametrize(
    ("sizes", "axes"),
    [
        ((11, 17), [1]),
        ((9, 301), [1]),
        ((301, 35), [0]),
        ((1000, 3), [0]),
        ((70001,), [0]),
        ((2, 9001), [1]),
        ((2100, 33), [0]),
        ((7, 5, 41), [0, 2]),
        ((0, 100), [0]),
        ((0, 100), [1]),
    ],
    ids=str,
)
def test_sums(sizes, axes, verify, rng):
    x = array(rng, sizes, np.dtype("f4"))
    expected = x.sum(tuple(axes), "f8").astype("f4")
    verify(unary(f"tx.reduce sum {{x}} axes {axes}", x, expected, "sum"))


def test_reductions_of_narrow_types_and_positions(verify, rng):
    x, flags = rng.integers(0, 200, (3, 9001), "u1"), rng.random((40, 70)) < 0.02
    verify(
        unary("tx.arg_reduce largest {x} axis 1", x, x.argmax(1)),
        unary("tx.reduce min {x} axes [1]", x, x.min(1)),
        unary("tx.reduce max {x} axes [0]", flags, flags.any(0)),
    )


def test_reductions_that_share_a_kernel(verify, rng):
    x, y = rng.integers(0, 99, (21, 300), "i4"), rng.integers(0, 99, (40, 21), "i4")
    rows = unary("tx.reduce sum {x} axes [1]", x, x.sum(1, "i4"))
    columns = unary("tx.reduce max {x} axes [0]", y, y.max(0))
    product = Case("tx.matmul {x}, {y} : {x.type}, {y.type} -> {result}", y @ x, {"x": y, "y": x})
    verify(add(rows, columns), product)


@pytest.mark.parametrize("sizes", [(0, 2), (64, 2), (65, 3), (4500, 1)], ids=str)
def test_scans(sizes, verify, rng):
    x = rng.integers(-99, 99, sizes, "i4")
    after = x[::-1].cumsum(0, "i4")[::-1] - x
    verify(
        Case("tx.scan sum {x} axis 0 : {result}", x.cumsum(0, "i4"), {"x": x}),
        Case("tx.scan sum {x} axis 0 exclusive reverse : {result}", after, {"x": x}),
    )


@pytest.mark.parametrize(("sizes", "share"), [((0, 3), 1), ((9, 9), 0), ((31, 70), 0.3)], ids=str)
def test_nonzero(sizes, share, verify, rng):
    x = rng.random(sizes) < share
    text = "tx.nonzero {x} : {x.type} -> {result}"
    verify(Case(text, np.argwhere(x), {"x": x}, result_type="tensor<?x2xi64>"))


@pytest.mark.parametrize(("n", "k"), [(1, 0), (2, 1), (64, 64), (65, 3), (1000, 100)])
def test_sorts_are_stable(n, k, verify, rng):
    x = rng.integers(0, 20, (n, 3)).astype("f4")
    top = np.argsort(-x, 0, "stable")[:k]
    verify(
        unary("tx.sort smallest {x} axis 0", x, np.argsort(x, 0, "stable")),
        unary("tx.top_k largest {x} axis 0 to {k}", x, top, k=[k]),
    )


def scatter(op, x, indices, updates, suffix=""):
    """The interpreter alone says what repeated indices give."""
    text = (
        f"tx.{op} {{x}}[{{i}}], {{u}} {suffix} : {{x.type}}, {{i.type}}, {{u.type}} -> {{result}}"
    )
    operands = {"x": x, "i": indices, "u": updates}
    return Case(text, x, operands, has_oracle=False, static_last=() if suffix else ("i",))


@pytest.mark.parametrize("count", [0, 1, 8, 9, 700])
@pytest.mark.parametrize(("combiner", "dtype"), [("replace", "u1"), ("sum", "f2")])
def test_scatters_with_repeats(combiner, dtype, count, verify, rng):
    x, updates = array(rng, (7, 5), np.dtype(dtype)), array(rng, (count, 5), np.dtype(dtype))
    verify(
        scatter(f"scatter_nd {combiner}", x, rng.integers(0, 6, (count, 1)), updates),
        scatter(
            f"scatter_elements {combiner}", x, rng.integers(0, 6, (count, 5)), updates, "axis 0"
        ),
    )


def test_a_long_run_of_updates_keeps_its_order(verify, rng):
    indices = (rng.random(20000) < 0.1).astype("i4")
    x, updates = array(rng, 3, np.dtype("f4")), array(rng, 20000, np.dtype("f4"))
    verify(scatter("scatter_elements sum", x, indices, updates, "axis 0"))


def invert(permutation):
    expected = np.argsort(permutation).astype(permutation.dtype)
    return Case("tx.invert_permutation {x} : {result}", expected, {"x": permutation})


@pytest.mark.parametrize("n", [0, 8, 257])
def test_invert_permutation(n, verify, rng):
    verify(invert(rng.permutation(n)))


@pytest.mark.parametrize("value", [5, -1, 2**32 + 7])
def test_the_first_offender_is_named(value, gpu):
    entries = np.arange(10000)
    entries[[4321, 9000]] = value
    program = Program([invert(entries)], lambda: True)
    expected = run_error(program.text, program.inputs, "interpreter")
    assert run_error(program.text, program.inputs, gpu) == expected
