"""Sizes on both sides of each choice that the CPU code makes for products in register tiles.

The elements are small integers, whose sums are exact in any order.
"""

import itertools

import numpy as np
import pytest
import tensor_opt
from harness import FLOATS, assert_matches, run

from sweep import window_cases
from sweep.draw import F32
from sweep.math_cases import binary
from sweep.program import Case, value_of
from sweep.reduction_cases import matmul
from sweep.shape_cases import reshape_to
from sweep.window_cases import constant


def integers(rng, *shape, dtype=F32):
    return rng.integers(-3, 4, shape).astype(dtype)


def product(a, b):
    case = matmul(value_of(a), value_of(b))
    case.operands = {"a": a, "b": b}
    return case


def conv(x, w, groups=1, **lists):
    """A number stands for a list that has it on each axis."""
    axes = value_of(x).ndim - 2
    lists = {name: np.broadcast_to(entries, axes).tolist() for name, entries in lists.items()}
    return window_cases.conv(x, w, groups, **lists)


def broadcast(x, shape, axes):
    sizes = [value_of(x).shape[axes.index(k)] if k in axes else 1 for k in range(len(shape))]
    expected = np.broadcast_to(value_of(x).reshape(sizes), shape)
    text = f"tx.broadcast {{x}} to {{shape}} axes {axes} : {{x.type}} -> {{result}}"
    return Case(text, expected, {"x": x, "shape": list(shape)})


def transpose(x, *order):
    text = f"tx.transpose {{x}} {list(order)} : {{x.type}} -> {{result}}"
    return Case(text, value_of(x).transpose(order), {"x": x})


def part(x, *slices):
    expected = value_of(x)[slices]
    lists = [each.start for each in slices], list(expected.shape), [each.step for each in slices]
    text = f"tx.slice {{x}} {' '.join(map(str, lists))} : {{x.type}} -> {{result}}"
    return Case(text, expected, {"x": x})


def concat(a, b, axis):
    text = f"tx.concat {{a}}, {{b}} axis {axis} : {{a.type}}, {{b.type}} -> {{result}}"
    return Case(text, np.concatenate([value_of(a), value_of(b)], axis), {"a": a, "b": b})


def with_bias(rng, y):
    shape = y.expected.shape
    return binary("add", y, broadcast(integers(rng, shape[-1]), shape, [len(shape) - 1]))


def test_remainders_of_rows_and_columns(sweep, rng):
    rows = itertools.cycle([49, 1, 7, 97, 13, 200])

    def draw_cases():
        for k, columns in enumerate([2, 15, 16, 17, 48, 65, 80, 130, 257, 300]):
            b = integers(rng, 37, columns)
            yield product(integers(rng, next(rows), 37), constant(b) if k % 2 else b)

    sweep(draw_cases)


def test_terms_in_several_passes(sweep, rng):
    def draw_cases():
        for rows, depth, columns in (9, 512, 20), (5, 513, 33), (14, 1100, 70):
            yield product(integers(rng, rows, depth), integers(rng, depth, columns))
        for taps, depth in ((3, 3), 130), ((2, 1), 600), ((5, 7), 9):
            yield conv(
                integers(rng, 1, 4, 5, depth), integers(rng, *taps, depth, 18), low=2, high=1
            )

    sweep(draw_cases)


def test_few_columns_share_a_vector_among_terms(sweep, rng):
    def draw_cases():
        for k, (depth, columns) in enumerate(
            [(32, 1), (24, 2), (18, 3), (9, 4), (1030, 7), (6, 8)]
        ):
            w = integers(rng, 2, 3, depth, columns)
            yield conv(integers(rng, 1, 5, 9, depth), w if k % 2 else constant(w), low=1)
        yield product(integers(rng, 3, 10, 1040), integers(rng, 3, 1040, 2))
        yield conv(integers(rng, 1, 30, 32), constant(integers(rng, 3, 16, 6)), groups=2)

    sweep(draw_cases)


def test_batches_and_broadcasts(sweep, rng):
    def draw_cases():
        a = integers(rng, 2, 3, 11, 20)
        yield product(a, integers(rng, 2, 3, 20, 19))
        yield product(a, constant(integers(rng, 2, 3, 20, 19)))
        yield product(a, transpose(integers(rng, 2, 3, 49, 20), 0, 1, 3, 2))
        for shape, axes in [
            ((20, 19), [2, 3]),
            ((2, 1, 20, 19), [0, 1, 2, 3]),
            ((3, 20, 19), [1, 2, 3]),
            ((20, 1), [2, 3]),
        ]:
            b = integers(rng, *shape)
            yield product(a, broadcast(constant(b) if len(axes) % 2 else b, (2, 3, 20, 19), axes))

    sweep(draw_cases)


def test_windows(sweep, rng):
    def draw_cases():
        for k, (shape, taps, outputs, options) in enumerate(
            [
                ((2, 9, 19, 3), (7, 7), 16, {"strides": 2, "low": 3, "high": 3}),
                ((2, 7, 7, 12), (3, 3), 20, {"low": 1, "high": 1}),
                ((1, 13, 12, 9), (3, 2), 8, {"dilations": [5, 3], "low": [6, 0], "high": [4, 7]}),
                ((3, 9, 10, 24), (1, 1), 17, {"strides": [2, 3]}),
                ((2, 21, 1, 10), (3, 3), 9, {"low": 1, "high": 1}),
                ((1, 6, 7, 10), (2, 3), 33, {"strides": [1, 2]}),
                ((2, 150, 9), (5,), 6, {"strides": 3, "high": 4}),
                ((1, 4, 5, 6, 9), (2, 3, 3), 18, {"low": [0, 1, 1], "high": [1, 1, 0]}),
                ((2, 5, 6, 30), (3, 3), 60, {"low": 1, "high": 1, "groups": 3}),
                ((9, 1, 1, 40), (1, 1), 72, {"groups": 2}),
            ]
        ):
            w = integers(rng, *taps, shape[-1] // options.get("groups", 1), outputs)
            yield conv(integers(rng, *shape), constant(w) if k % 2 == 0 else w, **options)

    sweep(draw_cases)


def test_element_types(sweep, rng):
    def draw_cases():
        for dtype in FLOATS:
            x, w = integers(rng, 1, 5, 6, 9, dtype=dtype), integers(rng, 3, 3, 9, 21, dtype=dtype)
            yield conv(x, constant(w), low=1)
            yield product(integers(rng, 9, 18, dtype=dtype), integers(rng, 18, 35, dtype=dtype))

    sweep(draw_cases)


def test_operands_that_are_views_or_splats(sweep, rng):
    def draw_cases():
        x, w = integers(rng, 2, 9, 11, 40), integers(rng, 2, 3, 12, 17)
        whole = slice(0, None, 1)
        for channels in slice(5, 17, 1), slice(1, 37, 3), slice(20, 8, -1):
            yield conv(part(x, whole, slice(1, None, 2), slice(2, None, 1), channels), w)
        ones = Case("tx.constant dense<1.0> : {result}", np.ones((20, 20), F32))
        yield product(integers(rng, 9, 20), ones)
        yield product(ones, integers(rng, 20, 9))

    sweep(draw_cases)


def test_readers_of_the_result(sweep, rng):
    def draw_cases():
        def layer():
            return conv(integers(rng, 2, 5, 5, 9), integers(rng, 3, 3, 9, 25), low=1, high=1)

        other = integers(rng, 2, 5, 5, 25)
        yield binary("max", binary("add", with_bias(rng, layer()), other), other)
        yield binary("sub", with_bias(rng, layer()), layer())
        yield concat(with_bias(rng, layer()), layer(), 3)
        yield with_bias(rng, reshape_to(layer(), [10, 5, 25]))
        yield with_bias(rng, reshape_to(layer(), [2, 25, 5, 5]))
        yield with_bias(rng, transpose(layer(), 0, 2, 1, 3))
        whole = slice(0, None, 1)
        yield with_bias(rng, part(layer(), slice(0, 1, 1), whole, whole, whole))
        shared = layer()
        yield shared
        yield with_bias(rng, shared)

    sweep(draw_cases)


def test_padding_times_infinity_is_nan(sweep):
    """Whole tiles have that tap in the padding, and with finite weights would leave it out."""
    w = np.ones((3, 3, 9, 16), F32)
    w[0, 0, 0, 5] = np.inf
    sweep(lambda: [conv(np.ones((1, 3, 20, 9), F32), each, low=1) for each in (w, constant(w))])


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_one_code_for_all_sizes(threads, rng):
    text = """!t = tensor<?x?x?xf32>
    func.func @main(%a: !t, %b: !t) -> !t {
      %y = tx.matmul %a, %b : !t, !t -> !t
      return %y : !t
    }"""
    model = tensor_opt.compile(tensor_opt.Module.parse(text, "model.mlir"), threads=threads)
    for sets, rows, depth, columns in itertools.product(
        [0, 1, 3], [0, 1, 6, 101], [0, 1, 513], [0, 1, 63, 64, 65, 200]
    ):
        a, b = integers(rng, sets, rows, depth), integers(rng, sets, depth, columns)
        assert_matches(model(a, b), a @ b + 0)


def test_results_do_not_depend_on_the_threads(rng):
    a, b = rng.random((200, 1500), F32), rng.random((1500, 90), F32)
    text = """func.func @main(%a: tensor<200x1500xf32>, %b: tensor<1500x90xf32>)
        -> tensor<200x90xf32> {
      %y = tx.matmul %a, %b : tensor<200x1500xf32>, tensor<1500x90xf32> -> tensor<200x90xf32>
      return %y : tensor<200x90xf32>
    }"""
    alone, shared = (run(text, [a, b], "cpu", options=["--threads", n])[0] for n in (1, 5))
    assert_matches(shared, alone)
    assert_matches(alone, (a.astype("f8") @ b).astype(F32), "aten")
