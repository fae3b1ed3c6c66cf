"""If and Loop against ONNX Runtime, and the subgraphs that must be refused."""

import numpy as np
import pytest
import tensor_opt

from .graph import check_calls, import_error, parse, run, run_error
from .ops import op_types

X = [1.0, -2.0, 3.0]

# Each is a model, and lists of inputs.
MODELS = {
    "branches_of_other_sizes": (
        """main (bool[1] c, float[n] x) => (y, z) <float[1] w = {7}> {
          y, z = If(c) <then_branch = a () => (p, s) { p = Concat<axis = 0>(x, w)  s = Abs(w) },
                        else_branch = b () => (q, r) { q = Neg(x)  r = Mul(x, w) }>
        }""",
        [([True], X), ([False], X), ([True], np.float32([]))],
    ),
    "initializer_first_read_in_a_branch": (
        """main (bool c, float[n] x) => (z) <float[1] w = {7}> {
          y = If(c) <then_branch = a () => (p) { p = Add(x, w) },
                     else_branch = b () => (q) <float[1] own = {2}> { q = Sub(own, w) }>
          z = Mul(y, w)
        }""",
        [(True, X), (False, X)],
    ),
    "nested_branches": (
        """main (bool c, bool d, float[3] x) => (y) {
          twice = Add(x, x)
          y = If(c) <then_branch = a () => (p) {
                       inner = Neg(twice)
                       p = If(d) <then_branch = e () => (r) { r = Mul(inner, x) },
                                  else_branch = f () => (s) { s = Sub(inner, twice) }>
                     }, else_branch = b () => (q) { q = Identity(x) }>
        }""",
        [(c, d, X) for c in (True, False) for d in (True, False)],
    ),
    "branch_guards_an_index": (
        """main (float[n] x) => (y) <int64 two = {2}> {
          size = Size(x)
          has = Greater(size, two)
          y = If(has) <then_branch = a () => (p) { p = Gather(x, two) },
                       else_branch = b () => (q) { q = Constant<value_float = -1.0>() }>
        }""",
        [(X,), (X[:1],)],
    ),
    "counted_loop_with_scan_outputs": (
        """main (int64 trips, bool go, float[3] x) => (y, ys, is) {
          y, ys, is = Loop(trips, go, x) <body = body (int64 i, bool c, float[3] v)
              => (bool d, float[3] next, float[3] item, int64 number) {
            d = Identity(c)  next = Add(v, x)  item = Neg(v)  number = Identity(i)
          }>
        }""",
        [(5, True, X), (1, True, X), (0, True, X), (-1, True, X), (5, False, X)],
    ),
    "while_loop_that_grows_its_value": (
        """main (bool go, float[n] x, int64 limit) => (y) {
          y = Loop(, go, x) <body = body (int64 i, bool c, v) => (d, next) {
            next = Concat<axis = 0>(v, x)
            size = Size(next)
            d = Less(size, limit)
          }>
        }""",
        [(True, X, 10), (True, X[:1], 0), (False, X, 10)],
    ),
    "body_ends_a_loop_without_a_condition": (
        """main (int64[1] trips, float[1] x) => (y, ys) <float[1] big = {20}> {
          y, ys = Loop(trips, , x) <body = body (int64[1] i, bool[1] c, v) => (d, next, item) {
            next = Add(v, v)  d = Less(next, big)  item = Identity(i)
          }>
        }""",
        [([9], [1.0]), ([2], [1.0])],
    ),
    "loop_that_carries_nothing": (
        """main (float[n, m] x) => (rows) <bool go = {1}> {
          trips = Shape<end = 1>(x)
          rows = Loop(trips, go) <body = body (int64 i, bool c) => (d, float[m] row) {
            d = Identity(c)  picked = Gather(x, i)  row = Abs(picked)
          }>
        }""",
        [([X, X[::-1]],), ([[1.0]] * 9,)],
    ),
    "nested_loops_with_a_branch": (
        """main (int64 trips, float[2] x) => (y, ys) <int64 two = {2}, bool go = {1}> {
          y, ys = Loop(trips, go, x) <body = outer (int64 i, bool c, v) => (d, w, total) {
            d = Identity(c)
            w = Loop(i, go, v) <body = inner (int64 j, bool e, u) => (f, next) {
              f = Identity(e)
              early = Less(j, two)
              next = If(early) <then_branch = a () => (p) { p = Add(u, x) },
                                else_branch = b () => (q) { q = Concat<axis = 0>(x) }>
            }>
            total = ReduceSum(w)
          }>
        }""",
        [(3, X[:2]), (5, X[1:])],
    ),
    "inner_loops_of_one_name_with_other_ranks": (
        """main (int64 trips, float[2] x) => (y) <bool go = {1}, int64 one = {1}> {
          y = Loop(trips, go, x) <body = outer (int64 i, bool c, v) => (d, w) {
            d = Identity(c)
            early = Less(i, one)
            sum = If(early) <then_branch = a () => (p) {
              items = Loop(trips, go) <body = rows (int64 j, bool e) => (f, float[2] row) {
                f = Identity(e)  row = Neg(v)
              }>
              p = ReduceSum<keepdims = 0>(items)
            }, else_branch = b () => (q) {
              items = Loop(trips, go) <body = tops (int64 j, bool e) => (f, float top) {
                f = Identity(e)  top = ReduceMax<keepdims = 0>(v)
              }>
              q = ReduceSum<keepdims = 0>(items)
            }>
            w = Add(v, sum)
          }>
        }""",
        [(3, X[:2]), (1, X[1:])],
    ),
    "body_shadows_the_outer_names": (
        """main (int64 trips, float[n] x) => (y, z) <bool go = {1}> {
          y = Loop(trips, go, x) <body = body (int64 trips, bool go, float[n] x) => (d, z) {
            d = Identity(go)  number = Cast<to = 1>(trips)  z = Add(x, number)
          }>
          z = Sub(y, x)
        }""",
        [(3, X), (0, X), (2, np.float32([]))],
    ),
    "loop_with_neither_trip_count_nor_condition": (
        """main (float[1] x) => (y, ys) <float[1] big = {50}> {
          y, ys = Loop(, , x) <body = body (int64 i, bool c, v) => (d, next, item) {
            next = Add(v, v)  d = Less(next, big)  item = Identity(c)
          }>
        }""",
        [([1.0],), ([60.0],)],
    ),
    "loop_swaps_its_values": (
        """main (int64 trips, float[1] x, float[2] y) => (a, b) <bool go = {1}> {
          a, b = Loop(trips, go, x, y) <body = body (int64 i, bool c, u, v) => (d, p, q) {
            d = Identity(c)  p = Identity(v)  q = Identity(u)
          }>
        }""",
        [(trips, X[:1], X[1:]) for trips in range(4)],
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_matches_onnxruntime(name, device, supports):
    text, calls = MODELS[name]
    model = parse(text)
    supports("onnx", *op_types(model.graph))
    check_calls(model, device, calls)


def test_nodes_are_sorted_by_what_subgraphs_read():
    model = parse(MODELS["nested_branches"][0])
    model.graph.node.reverse()
    assert run(model, [np.True_, np.True_, np.float32(X)])[0].tolist() == [-2, -8, -18]


def test_constant_condition_builds_one_branch():
    model = parse("""main (float[2, 1] x) => (y) <bool c = {1}> {
      y = If(c) <then_branch = a () => (p) { p = Squeeze(x) },
                 else_branch = b () => (q) { q = STFT(x, x) }>
    }""")
    text = str(tensor_opt.import_model(model))
    assert "scf.if" not in text
    assert "-> (tensor<2xf32>" in text


def test_pinned_size_resolves_branches_of_unequal_rank():
    """This is how PyTorch exports `squeeze` of an axis whose size is open."""
    model = parse("""main (float[2, n] x) => (y) <int64[1] one = {1}> {
      size = Shape<start = 1>(x)
      unit = Equal(size, one)
      y = If(unit) <then_branch = a () => (p) { p = Squeeze(x, one) }, else_branch = b () => (x) {}>
    }""")
    assert "give --shape for input 'x'" in import_error(model)
    compiled = tensor_opt.compile(model, "interpreter")
    for shape, expected in ((2, 1), (2,)), ((2, 3), (2, 3)):
        assert run(model, [np.zeros(shape, "f4")], shapes={"x": shape})[0].shape == expected
        assert compiled(np.zeros(shape, "f4")).shape == expected


def test_unsupported_ops_of_all_subgraphs_are_listed():
    model = parse("""main (bool c, float[2] x) => (y, z) {
      y = If(c) <then_branch = a () => (p) { [first] p = STFT(x, x) },
                 else_branch = b () => (q) { [second] q = Det(x) }>
      z = Loop(, c, y) <body = body (int64 i, bool d, v) => (d, w) {
        [scan] w = Scan<num_scan_inputs = 1, body = deep (u) => (t) { [third] t = RNN(u) }>(v)
      }>
    }""")
    assert import_error(model).splitlines()[1:] == [
        "  op Det: node 'second'",
        "  op RNN: node 'third'",
        "  op STFT: node 'first'",
        "  op Scan: node 'scan'",
    ]


def branching(then_branch, else_branch="() => (x) {}", condition="c"):
    return f"y = If({condition}) <then_branch = a {then_branch}, else_branch = b {else_branch}>"


def looping(body, operands="c, x"):
    return f"y = Loop(, {operands}) <body = body {body}>"


INVALID = {
    "element types must be equal": branching("() => (p) { p = Cast<to = 7>(x) }"),
    "rank 2": branching("() => (p) { p = Flatten(x) }"),
    "'then_branch' has 2 outputs, but needs 1": branching("() => (x, x) {}"),
    "its subgraph has 1 inputs, but needs 0": branching("(u) => (x) {}"),
    "input 'x' must hold booleans": branching("() => (x) {}", condition="x"),
    "output 'gone': no node computes it": branching("() => (gone) {}"),
    "input 'p' is not defined": branching("() => (p) { p = Neg(x) }", "() => (q) { q = Neg(p) }"),
    "is on a cycle": branching("() => (p) { p = Neg(y) }"),
    "attribute 'else_branch' is missing": "y = If(c) <then_branch = a () => (x) {}>",
    "'body' has 1 outputs, but needs 2": looping("(i, d, v) => (d) {}"),
    "its subgraph has 2 inputs, but needs 3": looping("(i, d) => (d, x) {}"),
    "carries 2 values, but has 1 outputs": looping("(i, d, u, v) => (d, u) {}", "c, x, x"),
    "node 'Loop:y': the condition must be": looping("(i, d, v) => (v, v) {}"),
    "carried value": looping("(i, d, v) => (d, w) { w = Flatten(v) }"),
}


@pytest.mark.parametrize("message", INVALID)
def test_invalid_subgraph(message):
    model = parse("main (bool c, float[2] x) => (y) {" + INVALID[message] + "}")
    assert message in import_error(model)


def test_scan_items_must_keep_their_shape(device):
    model = parse("""main (int64 trips) => (ys) <int64 zero = {0}, int64 one = {1}> {
      ys = Loop(trips, "") <body = body (int64 i, bool c) => (c, item) {
        item = Range(zero, i, one)
      }>
    }""")
    assert "the item has size 1 on axis 0" in run_error(model, [np.int64(2)], device)
