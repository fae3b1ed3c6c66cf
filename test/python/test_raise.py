"""A raised program gives, in the interpreter, what upstream's lowering or NumPy gives."""

import re

import numpy as np
import pytest
from harness import assert_matches, optimize, run
from sweep.program import element_type

LOWER_TOSA = (
    "--pass-pipeline=builtin.module(func.func("
    "tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,cse))"
)
SPECIAL_FLOATS = [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 127.5, -200.0, 3e9, np.inf, -np.inf]


def tensor(shape, dtype):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element_type(np.dtype(dtype))}>"


class Function:
    """One function that returns the results of many ops, so that it is compiled only once."""

    def __init__(self, rng, dynamic=False):
        self.rng, self.dynamic = rng, dynamic
        self.inputs, self.arguments, self.lines, self.results = [], [], [], []

    def type(self, shape, dtype):
        return tensor(["?" if self.dynamic else n for n in shape], dtype)

    def argument(self, array, mlir_type=None):
        self.inputs.append(array)
        value = f"%x{len(self.inputs)}", mlir_type or self.type(array.shape, array.dtype)
        self.arguments.append(value)
        return value

    def draw(self, shape, dtype="f4", nan=True):
        dtype = np.dtype(dtype)
        if dtype.kind == "b":
            return self.argument(self.rng.random(shape) < 0.5)
        if dtype.kind == "f":
            special = SPECIAL_FLOATS + [np.nan] * nan
            usual = self.rng.standard_normal(shape) * 9
        else:
            limits = np.iinfo(dtype)
            special = [limits.min, limits.max, 0, 1]
            usual = self.rng.integers(limits.min, limits.max, shape, dtype)
        array = np.where(self.rng.random(shape) < 0.5, self.rng.choice(special, shape), usual)
        return self.argument(array.astype(dtype))

    def define(self, text, mlir_type):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name, mlir_type

    def result(self, text, mlir_type):
        self.results.append((*self.define(text, mlir_type), text))

    def shape(self, entries):
        kind = f"!tosa.shape<{len(entries)}>"
        values = f"dense<{[int(n) for n in entries]}> : tensor<{len(entries)}xindex>"
        return self.define(f"tosa.const_shape {{values = {values}}} : () -> {kind}", kind)

    def constant(self, literal, kind):
        values = f"dense<{literal}> : {kind}"
        return self.define(f'"tosa.const"() <{{values = {values}}}> : () -> {kind}', kind)

    def tosa(self, op, operands, result, attributes=""):
        names, types = (", ".join(column) for column in zip(*operands, strict=True))
        self.result(f"tosa.{op} {names} {{{attributes}}} : ({types}) -> {result}", result)

    def text(self):
        arguments = ", ".join(f"{name}: {kind}" for name, kind in self.arguments)
        names, types, _ = (", ".join(column) for column in zip(*self.results, strict=True))
        body = "\n".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\n}}"

    def check(self, expected=None):
        """Compares with `expected`, or else with upstream's lowering. Returns the raised text."""
        count = len(self.results)
        raised = optimize(self.text(), "--tx-raise")
        assert not re.search(r"tosa\.|linalg\.|tensor\.empty", raised), raised
        actual = run(raised, self.inputs, "interpreter", count)
        expected = expected or run(optimize(self.text(), LOWER_TOSA), self.inputs, "cpu", count)
        for got, wanted, (_, _, op) in zip(actual, expected, self.results, strict=True):
            try:
                assert_matches(got, wanted)
            except AssertionError as error:
                raise AssertionError(f"{op}: {error}\n{self.text()}") from None
        return raised


@pytest.fixture(params=[False, True], ids=["static", "dynamic"])
def f(request, rng):
    return Function(rng, request.param)


@pytest.mark.parametrize("dtype", ["f4", "i1"])
def test_tosa_nearest_resize(rng, dtype):
    f = Function(rng)

    def draw_axis():
        while True:
            n, steps, stride = rng.integers([2, 1, 1], [8, 9, 9])
            offset, m = rng.integers(-steps, 2 * steps), rng.integers(1, 12)
            border = (m - 1) * stride + offset - (n - 1) * steps
            if -16 * steps <= border < steps:
                return n, m, steps, stride, offset, border

    # As converters write asymmetric, half-pixel and corner-aligned resizes.
    usual = [(3, 6, 4, 2, -1, 1), (4, 7, 2, 1, 0, 0), (6, 3, 1, 2, 0, -1), (5, 5, 1, 1, 0, 0)]
    cases = [(axis, axis) for axis in usual] + [(draw_axis(), draw_axis()) for _ in range(16)]
    for y, x in cases:
        image = f.argument(rng.permutation(2 * y[0] * x[0]).reshape(1, y[0], x[0], 2).astype(dtype))
        lists = [f.shape(entries) for entries in (y[2:4] + x[2:4], (y[4], x[4]), (y[5], x[5]))]
        result = tensor([1, y[1], x[1], 2], dtype)
        f.tosa("resize", [image, *lists], result, "mode = NEAREST_NEIGHBOR")
    raised = f.check()
    assert "tx.resize" in raised
    assert "tx.gather" in raised


def test_tosa_data_movement(f):
    x = f.draw((2, 3, 4))
    f.tosa("reshape", [x, f.shape([4, -1])], tensor([4, "?" if f.dynamic else 6], "f4"))
    f.tosa("transpose", [x], f.type([4, 2, 3], "f4"), "perms = array<i32: 2, 0, 1>")
    f.tosa("slice", [x, f.shape([1, 0, 1]), f.shape([1, 2, -1])], tensor([1, 2, "?"], "f4"))
    f.tosa("reverse", [x], x[1], "axis = 1 : i32")
    f.tosa("concat", [x, f.draw((2, 1, 4))], f.type([2, 4, 4], "f4"), "axis = 1 : i32")
    fill = f.constant(7.0, "tensor<1xf32>")
    f.tosa("pad", [x, f.shape([0, 1, 2, 0, 3, 4]), fill], f.type([3, 5, 11], "f4"))
    # Upstream cannot lower a tile with two dynamic sizes.
    f.tosa("tile", [f.draw((3,)), f.shape([2])], f.type([6], "f4"))
    indices = f.argument(f.rng.integers(0, 3, (2, 5), np.int32))
    f.tosa("gather", [x, indices], f.type([2, 5, 4], "f4"))
    f.check()


def test_tensor_views(f):
    """Against NumPy, since the CPU pipeline does not take all of these ops."""
    x, kind = f.draw((2, 6, 1))
    one, three = (f.define(f"arith.constant {n} : index", "index")[0] for n in (1, 3))
    value, _ = f.define("arith.constant -0.0 : f32", "f32")
    sizes, sizes_type = f.argument(np.int32([4, 3]), "tensor<2xi32>")
    matrix, cube, four = (f"tensor<{'?x' * rank}f32>" for rank in (2, 3, 4))
    y, _ = f.define(f"tensor.cast {x} : {kind} to {cube}", cube)
    f.result(f"tensor.collapse_shape {y} [[0, 1], [2]] : {cube} into {matrix}", matrix)
    two, _ = f.define(f"arith.addi {one}, {one} : index", "index")
    split = f"[[0], [1, 2], [3]] output_shape [{two}, {three}, {two}, {one}]"
    f.result(f"tensor.expand_shape {y} {split} : {cube} into {four}", four)
    f.result(f"tensor.reshape {x}({sizes}) : ({kind}, {sizes_type}) -> {matrix}", matrix)
    window = f"[1, {one}, 0] [1, {three}, {one}] [1, {two}, 1]"
    f.result(f"tensor.extract_slice {x}{window} : {kind} to {matrix}", matrix)
    body = f"{{ ^bb0(%i: index, %j: index, %k: index): tensor.yield {value} : f32 }}"
    f.result(f"tensor.pad {y} low[0, {one}, 2] high[{three}, 0, 1] {body} : {cube} to {cube}", cube)
    f.result(f"tensor.splat {value}[{three}, {two}] : {matrix}", matrix)
    array, zero = f.inputs[0], np.float32(-0.0)
    expected = [array.reshape(shape) for shape in ((12, 1), (2, 3, 2, 1), (4, 3))]
    expected += [array[1, 1::2], np.pad(array, [(0, 3), (1, 0), (2, 1)], constant_values=zero)]
    raised = f.check([*expected, np.full((3, 2), zero)])
    assert set(re.findall(r"tensor\.(\w+)", raised)) <= {"cast", "dim", "extract"}


def test_tosa_elementwise(f):
    binary = {
        "f4": "add sub maximum minimum equal greater greater_equal",
        "i4": "add sub maximum minimum equal greater bitwise_and bitwise_or bitwise_xor",
        "?": "logical_and logical_or logical_xor",
    }
    unary = {"f4": "abs ceil floor reciprocal", "i4": "abs bitwise_not", "?": "logical_not"}
    shift = f.constant(0, "tensor<1xi8>")
    for dtype in binary:
        a, b = f.draw((24, 1), dtype), f.draw((1, 24), dtype)
        result = f.type([24, 24], dtype)
        for op in binary[dtype].split():
            compares = op.startswith(("equal", "greater"))
            f.tosa(op, [a, b], f.type([24, 24], "?") if compares else result)
        for op in unary[dtype].split():
            f.tosa(op, [a], a[1])
        if dtype != "?":
            f.tosa("mul", [a, b, shift], result)
            f.tosa("select", [f.draw((24, 24), "?"), a, b], result)
    x, small = f.draw((40,)), f.draw((40,), "i1")
    zero = f.constant(0.0, "tensor<1xf32>")
    f.tosa("negate", [x, zero, zero], x[1])
    f.tosa("clamp", [x], x[1], "min_val = 0.0 : f32, max_val = 6.0 : f32")
    f.tosa("clamp", [small], small[1], "min_val = -5 : i8, max_val = 100 : i8")
    f.tosa("mul", [small, f.draw((40,), "i1"), shift], f.type([40], "i4"))
    divisors = f.argument(f.rng.choice(np.int32([-7, -2, 1, 3]), 40))
    f.tosa("intdiv", [f.draw((40,), "i4"), divisors], divisors[1])
    f.check()


def test_tosa_cast(rng):
    f = Function(rng)
    targets = {"f4": "? i1 i2 i4 f2 f8", "i4": "? i1 i8 f2 f4", "i1": "i4 f4", "?": "i1 f4"}
    for source, dtypes in targets.items():
        # TOSA does not say which integer a NaN becomes.
        x = f.draw((96,), source, nan=False)
        for dtype in dtypes.split():
            f.tosa("cast", [x], tensor([96], dtype))
    f.check()


def test_linalg_maps(f):
    """Random subscripts of a 4x4x4 input, against NumPy."""
    array = np.arange(64, dtype=np.float32).reshape(4, 4, 4)
    x, kind = f.argument(array)
    expected = []
    for _ in range(40):
        rank = f.rng.integers(0, 5)
        sizes = f.rng.integers(1, 3, rank)
        subscripts = []
        for loop in f.rng.permutation(rank + 3)[:3]:
            start, stride = [(0, 1), (1, 1), (1, 2), (3, -1), (2, -2)][f.rng.integers(5)]
            if loop < rank and start == 0:
                sizes[loop] = 4
            subscripts.append(f"d{loop} * {stride} + {start}" if loop < rank else f"{start}")
        order = f.rng.permutation(rank)
        loops = {f"d{k}": indices for k, indices in enumerate(np.indices(sizes))}
        values = array[tuple(eval(subscript, loops) for subscript in subscripts)]
        expected.append(np.broadcast_to(values, sizes).transpose(order))

        result = f.type(sizes[order], "f4")
        dynamic = [f.define(f"arith.constant {n} : index", "index")[0] for n in sizes[order]]
        init, _ = f.define(f"tensor.empty({', '.join(dynamic * f.dynamic)}) : {result}", result)
        domain = ", ".join(f"d{k}" for k in range(rank))
        maps = ", ".join(
            f"affine_map<({domain}) -> ({', '.join(exprs)})>"
            for exprs in (subscripts, [f"d{k}" for k in order])
        )
        iterators = ", ".join(['"parallel"'] * rank)
        f.result(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} "
            f"ins({x} : {kind}) outs({init} : {result}) "
            f"{{ ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 }} -> {result}",
            result,
        )
    f.check(expected)


def test_tensor_gather(f):
    """Against NumPy, since upstream cannot lower this op."""
    array = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)
    x, kind = f.argument(array)
    expected = []
    for axes in ([0], [2], [3], [1, 2], [1, 3], [0, 2, 3], [0, 1, 2, 3]):
        for batch in ((), (3,), (2, 0), (2, 3)):
            limits = [array.shape[axis] for axis in axes]
            indices = f.rng.integers(0, limits, (*batch, len(axes)), np.int32)
            outer = ["?" if f.dynamic else n for n in batch]
            name, indices_type = f.argument(indices, tensor([*outer, len(axes)], "i4"))
            values = np.moveaxis(array, axes, range(len(axes)))[tuple(np.moveaxis(indices, -1, 0))]
            sizes = ["?" if f.dynamic else n for n in values.shape]
            if f.rng.random() < 0.5:
                units = [len(batch) + axis for axis in axes]
                values = np.expand_dims(values, units)
                for axis in units:
                    sizes.insert(axis, 1)
            expected.append(values)
            result = tensor(sizes, "f4")
            f.result(
                f"tensor.gather {x}[{name}] gather_dims({axes}) "
                f": ({kind}, {indices_type}) -> {result}",
                result,
            )
    f.check(expected)
