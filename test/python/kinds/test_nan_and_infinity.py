"""NaN and each infinity at every position, vector tails included, and true identities."""

import itertools

import numpy as np
from harness import FLOATS
from sweep import math_cases, selection_cases
from sweep import reduction_cases as cases
from sweep.reduction_cases import COMBINERS
from sweep.selection_cases import ORDERS

SPECIALS = (np.nan, -np.nan, np.inf, -np.inf)
# One length that reductions unroll, and one past two of the widest vectors.
LENGTHS = (5, 35)


def lines(n, dtype=np.float32):
    """Rows of `n` with a special value at one place, at all but one, and beside another."""
    plain = np.resize([1.0, -1.0, 2.0, -0.5], n)
    rows = [np.full((1, n), special) for special in SPECIALS]
    place = np.eye(n, dtype=bool)
    for special in SPECIALS:
        rows += [np.where(place, special, plain), np.where(place, plain, special)]
    for first, second in itertools.permutations(SPECIALS[1:], 2):
        rows.append(np.where(place, first, np.where(place[::-1], second, plain)))
    return np.concatenate(rows).astype(dtype)


def along_both_axes():
    for n in LENGTHS:
        yield from [(lines(n), 1), (lines(n).T, 0)]


def test_reduce_and_scan(sweep):
    def draw_cases():
        for combiner, (x, axis) in itertools.product(COMBINERS, along_both_axes()):
            yield cases.reduce(combiner, x, [axis])
            yield cases.scan(combiner, x, axis, exclusive=axis == 0)

    sweep(draw_cases())


def test_every_float_type(sweep):
    def draw_cases():
        for dtype, combiner in itertools.product(FLOATS, ["min", "max"]):
            x = lines(LENGTHS[-1], dtype)
            yield cases.reduce(combiner, x, [1])
            yield cases.reduce(combiner, x[:, :0], [1])
            yield math_cases.binary(combiner, x, x[::-1].copy())

    sweep(draw_cases())


def test_arg_reduce(sweep):
    modes = itertools.product(ORDERS, LENGTHS, [False, True], [False, True])
    sweep(cases.arg_reduce(order, lines(n), 1, last, skip) for order, n, last, skip in modes)


def test_sort_and_top_k(sweep):
    def draw_cases():
        for order, dtype in itertools.product(ORDERS, FLOATS):
            x = lines(LENGTHS[-1], dtype)
            yield selection_cases.sort(order, x, 1)
            yield selection_cases.top_k(order, x, 1, 3)

    sweep(draw_cases())


def test_matmul_multiplies_zeros_too(sweep):
    sweep(cases.matmul(lines(n), 1 - np.eye(n, dtype=np.float32)) for n in LENGTHS)


def test_nms(sweep):
    overlapping = np.float32([[k, 0, k + 3, 1] for k in range(5)])
    odd_boxes = np.stack([np.stack([box, overlapping[0], box]) for box in lines(4)])
    ones = np.ones((len(odd_boxes), 1, 3), np.float32)
    sweep(
        [
            selection_cases.torchvision_nms(overlapping[None], lines(5)[None], 5, 0.4),
            selection_cases.tensorflow_nms(overlapping[None], lines(5)[None], 5, 0.4, -np.inf),
            selection_cases.torchvision_nms(odd_boxes, ones, 3, 0.1),
        ]
    )
