"""Random graphs have the same bits in the interpreter before and after --canonicalize."""

import itertools
import re

import numpy as np
import pytest
from harness import FLOATS, assert_matches, optimize, run, run_error
from sweep import draw, math_cases, shape_cases
from sweep.draw import INT64_MAX, INT64_MIN, between, coin, pick
from sweep.program import Case, Program, Value, element_type, value_of

# The chances that a size or scalar is dynamic, and that an operand is a constant.
MODES = {"static": (0, 0.1), "constant": (0.3, 0.9), "mixed": (0.4, 0.3), "dynamic": (0.9, 0)}


class Graph(Program):
    """A program with constants among its operands, and sizes taken from earlier tensors."""

    def __init__(self, cases, rng, dynamic, constant):
        self._rng = rng
        self._constant = constant
        self._axes_by_size = {}
        super().__init__(cases, lambda: coin(rng, dynamic))

    def _tensor(self, source):
        value = super()._tensor(source)
        for axis, size in enumerate(value_of(source).shape):
            self._axes_by_size[size] = value, axis
        return value

    def _argument(self, array, mlir_type):
        if mlir_type == "index" and int(array) in self._axes_by_size and coin(self._rng, 0.7):
            tensor, axis = self._axes_by_size[int(array)]
            axis = self._define(f"arith.constant {axis} : index")
            return self._define(f"tensor.dim {tensor}, {axis} : {tensor.type}")
        if not coin(self._rng, self._constant):
            return super()._argument(array, mlir_type)
        if mlir_type == "index":
            return self._define(f"arith.constant {array} : index")
        static = "".join(f"{size}x" for size in array.shape) + element_type(array.dtype)
        if array.dtype == draw.BOOL:
            elements = str(array.tolist()).lower()
        else:
            elements = f'"0x{array.tobytes().hex()}"'
        name = self._define(f"tx.constant dense<{elements * bool(array.size)}> : tensor<{static}>")
        return Value(
            self._define(f"tensor.cast {name} : tensor<{static}> to {mlir_type}"), mlir_type
        )


def canonicalize(text):
    return optimize(text, "--canonicalize=test-convergence")


def compare(cases, graph):
    after = canonicalize(graph.text)
    results = [run(text, graph.inputs, "interpreter", len(cases)) for text in (graph.text, after)]
    for number, (expected, actual) in enumerate(zip(*results, strict=True)):
        try:
            assert_matches(actual, expected)
        except AssertionError as error:
            raise AssertionError(f"result {number}: {error}\n{graph.text}\n{after}") from None


@pytest.fixture(params=MODES)
def check(request, rng):
    def check_all(draw_cases):
        for _ in range(10 if request.config.getoption("long") else 1):
            cases = list(draw_cases())
            compare(cases, Graph(cases, rng, *MODES[request.param]))

    return check_all


def small_tensor(rng, min_rank=0):
    """Axes of size 1 and equal sizes are common, since they make ops look like identities."""
    shape = [pick(rng, [1, 1, 2, 3, 3, 3, 4, 4, 7]) for _ in range(between(rng, min_rank, 3))]
    if shape and coin(rng, 0.05):
        shape[between(rng, 0, len(shape) - 1)] = 0
    dtype = pick(rng, draw.ELEMENTS)
    if coin(rng, 0.1):
        return np.full(shape, pick(rng, draw.edge_values(dtype)), dtype)
    return draw.wild_array(rng, shape, dtype)


# Each op's cases and its smallest rank.
MOVES = {
    "reshape": (shape_cases.reshape, 0),
    "transpose": (shape_cases.transpose, 0),
    "broadcast": (shape_cases.broadcast, 0),
    "slice": (shape_cases.slice_, 0),
    "strided_slice": (shape_cases.strided_slice, 0),
    "concat": (shape_cases.concat, 1),
    "pad": (shape_cases.pad, 0),
    "tile": (shape_cases.tile, 0),
    "gather": (shape_cases.gather, 1),
}


@pytest.mark.parametrize("op", MOVES)
def test_same_op_twice(op, check, rng):
    move, min_rank = MOVES[op]

    def pair():
        inner = move(rng, small_tensor(rng, min_rank))
        return move(rng, inner) if inner.expected.ndim >= min_rank else inner

    check(lambda: (pair() for _ in range(25)))


@pytest.mark.parametrize("mode", shape_cases.PAD_MODES)
def test_pads_of_one_mode(mode, check, rng):
    def pair():
        inner = shape_cases.pad(rng, small_tensor(rng), mode)
        outer = shape_cases.pad(rng, inner, mode)
        if mode == "constant":
            operands = outer.operands | {"fill": inner.operands["fill"]}
            return Case(outer.text, outer.expected, operands, has_oracle=False)
        return outer

    check(lambda: (pair() for _ in range(15)))


def graphs(rng, count):
    """The last two values of each of `count` graphs, in which values may have several uses."""
    for _ in range(count):
        values = [small_tensor(rng)]
        move, min_rank = pick(rng, list(MOVES.values()))
        for _ in range(6):
            x = values[-1] if coin(rng, 0.7) else pick(rng, values)
            if coin(rng, 0.6):
                move, min_rank = pick(rng, list(MOVES.values()))
            if value_of(x).ndim < min_rank or value_of(x).size > 500 or coin(rng, 0.15):
                values.append(math_cases.cast(x, pick(rng, draw.ELEMENTS)))
            else:
                values.append(move(rng, x))
        yield from values[-2:]


def test_graphs(check, rng):
    check(lambda: graphs(rng, 20))


def test_graphs_with_wrong_sizes_still_verify(rng):
    """A verifier does not see constant operands, so rewrites must not show it the wrong ones."""

    def spoil(match):
        wrong = pick(rng, [-1, 0, 1, 2, 5, 2**40, INT64_MIN, INT64_MAX])
        return f"arith.constant {wrong} : index" if coin(rng, 0.15) else match.group()

    text = Graph(list(graphs(rng, 40)), rng, dynamic=0.7, constant=0.8).text
    for _ in range(10):
        canonicalize(re.sub(r"arith\.constant \S+ : index", spoil, text))


def test_every_pair_of_casts(rng):
    inputs = [
        np.concatenate([draw.edge_values(dtype), draw.wild_array(rng, (64,), dtype)])
        for dtype in draw.ELEMENTS
    ]
    for x in inputs:
        middles = [math_cases.cast(x, dtype) for dtype in draw.ELEMENTS]
        cases = [math_cases.cast(y, dtype) for y in middles for dtype in draw.ELEMENTS]
        compare(cases, Graph(cases, rng, dynamic=0.5, constant=0))


@pytest.mark.parametrize("dtype", ["f2", "f4", "i1", "u1", "bool"])
def test_arithmetic_identities(dtype, rng):
    """Every op on edge values, against itself and against each edge value as a splat."""
    dtype = np.dtype(dtype)
    x = draw.edge_values(dtype)

    def splat(value):
        text = str(value).lower() if dtype == draw.BOOL else f'"0x{value.tobytes().hex()}"'
        return Case(f"tx.constant dense<{text}> : {{result}}", np.full_like(x, value))

    def op(name, *operands):
        named = dict(zip("ab", operands, strict=False))
        names, types = (", ".join(f"{{{k}{part}}}" for k in named) for part in ("", ".type"))
        return Case(f"tx.{name} {names} : ({types}) -> {{result}}", x, named, has_oracle=False)

    unary, binary = (
        [name for name, (dtypes, _) in table.items() if dtype in dtypes]
        for table in (math_cases.UNARY, math_cases.BINARY)
    )
    cases = [op(outer, op(inner, x)) for outer in unary for inner in unary]
    cases += [math_cases.compare(predicate, x, x) for predicate in math_cases.PREDICATES]
    for name in binary:
        pairs = [(x, x), *((x, splat(c)) for c in x), *((splat(c), x) for c in x)]
        divides = name in math_cases.DIVISIONS and dtype not in FLOATS
        cases += [op(name, a, b) for a, b in pairs if not divides or value_of(b).all()]
    compare(cases, Graph(cases, rng, dynamic=0, constant=0))


@pytest.mark.parametrize("dynamic", [0, 1])
@pytest.mark.parametrize("n", [0, 1, 3])
def test_every_constant_range(n, dynamic, rng):
    """TVM issue 6829, as a kind: no bound, open or not, gains or loses an element."""
    x = np.arange(n, dtype=np.int32)
    bounds = [None, INT64_MIN, *range(-n - 1, n + 1), INT64_MAX]
    cases = []
    for begin, end, stride in itertools.product(bounds, bounds, [-2, -1, 1, 2]):
        text = (
            f"tx.strided_slice {{x}} begin [{begin or 0}] end [{end or 0}] strides [{stride}] "
            f"begin_mask {int(begin is None)} end_mask {int(end is None)}"
        )
        cases.append(Case(text + shape_cases.TYPES, x[begin:end:stride], {"x": x}))
    graph = Graph(cases, rng, dynamic, constant=0)
    after = canonicalize(graph.text)
    assert "tx.strided_slice" not in after
    results = run(after, graph.inputs, "interpreter", len(cases))
    for case, result in zip(cases, results, strict=True):
        assert result.tolist() == case.expected.tolist(), case.text


@pytest.mark.parametrize(
    ("entry", "result", "value", "message"),
    [
        ("begin [1] end [4] strides [%k]", "?xi32", 0, "stride"),
        ("begin [1] end [1] strides [%k]", "?xi32", 0, "stride"),
        ("begin [%k] end [0] strides [1] shrink_axis_mask 1", "i32", 5, "5"),
        ("begin [%k] end [0] strides [1] shrink_axis_mask 1", "i32", -6, "-6"),
        ("begin [0] end [0] strides [%k] shrink_axis_mask 1", "i32", -1, "-1"),
    ],
)
def test_errors_of_strided_slice_survive(entry, result, value, message):
    text = f"""func.func @main(%x: tensor<5xi32>, %k: index) -> tensor<{result}> {{
      %y = tx.strided_slice %x {entry} : tensor<5xi32> -> tensor<{result}>
      return %y : tensor<{result}>
    }}"""
    inputs = [np.arange(5, dtype=np.int32), np.int64(value)]
    error = run_error(canonicalize(text), inputs, "interpreter")
    assert message in error.rpartition(": ")[2]
