"""Matrix products and convolutions, at the sizes where a GPU's tiles change.

The data are small integers, so every order of the additions gives the same sums.
"""

import numpy as np
import pytest
from harness import BFLOAT16

from sweep import window_cases
from sweep.program import Case, check, value_of

pytestmark = pytest.mark.spread(4)


@pytest.fixture(params=["static", "dynamic"])
def verify(request, devices):
    return lambda *cases: check(cases, lambda: request.param == "dynamic", devices)


@pytest.fixture
def draw(rng):
    return lambda *sizes, dtype="f4": rng.integers(1, 5, sizes).astype(dtype)


def matmul(a, b):
    x, y = value_of(a), value_of(b)
    wide = "i8" if x.dtype.kind in "iu" else "f8"
    expected = (x.astype(wide) @ y.astype(wide)).astype(x.dtype)
    return Case("tx.matmul {a}, {b} : {a.type}, {b.type} -> {result}", expected, {"a": a, "b": b})


def conv(x, w, stride=1, pad=0, dilation=1, groups=1):
    lists = {"strides": stride, "dilations": dilation, "low": pad, "high": pad}
    axes = w.ndim - 2
    return window_cases.conv(x, w, groups, **{name: [n] * axes for name, n in lists.items()})


def transpose(x, *axes):
    text = f"tx.transpose {{x}} {list(axes)} : {{x.type}} -> {{result}}"
    return Case(text, value_of(x).transpose(axes), {"x": x})


def broadcast(x, sizes, axes):
    others = [axis for axis in range(len(sizes)) if axis not in axes]
    expected = np.broadcast_to(np.expand_dims(x, others), sizes)
    text = f"tx.broadcast {{x}} to {{sizes}} axes {axes} : {{x.type}} -> {{result}}"
    return Case(text, expected, {"x": x, "sizes": list(sizes)})


def add(x, y):
    return Case("tx.add {x}, {y} : {result}", value_of(x) + value_of(y), {"x": x, "y": y})


@pytest.mark.parametrize(
    ("m", "k", "n"),
    [
        (128, 32, 64),
        (67, 37, 131),
        (70, 20, 36),
        (3, 50, 200),
        (130, 19, 9),
        (9, 21, 8),
        (1, 700, 40),
        (20, 1000, 24),
        (4, 70001, 16),
        (0, 40, 40),
        (40, 0, 40),
        (40, 40, 0),
    ],
)
def test_matrices(m, k, n, verify, draw):
    verify(matmul(draw(m, k), draw(k, n)))


@pytest.mark.parametrize("dtype", ["u1", "i8", "f2", BFLOAT16, "f8"], ids=str)
def test_batches_of_each_width(dtype, verify, draw):
    verify(matmul(draw(2, 3, 33, 22, dtype=dtype), draw(2, 3, 22, 20, dtype=dtype)))


def test_infinities_reach_only_their_own_sums(verify, draw):
    a, b = draw(21, 19), draw(19, 21)
    a[-1, -1] = b[-1, -1] = np.inf
    verify(matmul(a, b))


@pytest.mark.parametrize("groups", [1, 4])
def test_sums_start_from_positive_zero(groups, verify, draw):
    verify(conv(0 * draw(1, 30, 4), -draw(3, 4 // groups, 4), groups=groups))


def test_factors_that_lie_the_other_way(verify, draw):
    verify(matmul(transpose(draw(24, 40), 1, 0), transpose(draw(36, 24), 1, 0)))


def test_factors_that_repeat(verify, draw):
    a, b = draw(3, 10, 24), draw(3, 24, 20)
    verify(
        matmul(a, broadcast(draw(24, 20), (3, 24, 20), [1, 2])),
        matmul(broadcast(draw(24), (3, 10, 24), [2]), b),
    )


def test_heads_that_are_joined_again(verify, draw):
    heads = matmul(draw(2, 3, 17, 18), draw(2, 3, 18, 12))
    verify(add(transpose(heads, 0, 2, 1, 3), draw(2, 17, 3, 12)))


@pytest.mark.parametrize(
    ("image", "weights", "options"),
    [
        ((2, 9, 7, 8), (3, 3, 8, 20), {"pad": 1}),
        ((1, 21, 18, 3), (7, 7, 3, 16), {"pad": 3, "stride": 2}),
        ((1, 8, 9, 5), (1, 1, 5, 70), {}),
        ((1, 9, 9, 6), (3, 2, 6, 2), {"pad": 4, "dilation": 3}),
        ((1, 5, 5, 36), (3, 3, 36, 12), {"pad": 1}),
        ((2, 7, 6, 12), (3, 3, 4, 24), {"pad": 1, "groups": 3}),
        ((1, 7, 6, 10), (2, 2, 5, 2), {"groups": 2}),
        ((1, 7, 6, 8), (3, 3, 1, 16), {"pad": 1, "groups": 8}),
        ((3, 40, 4), (5, 4, 9), {"pad": 2, "stride": 3}),
        ((1, 4, 5, 6, 4), (2, 3, 3, 4, 8), {"pad": 1}),
        ((0, 5, 5, 8), (3, 3, 8, 8), {"pad": 1}),
    ],
    ids=str,
)
def test_convolutions(image, weights, options, verify, draw):
    verify(conv(draw(*image), draw(*weights), **options))


@pytest.mark.parametrize("groups", [1, 2])
def test_a_layer_with_planes_a_bias_and_a_shortcut(groups, verify, draw):
    x = transpose(draw(2, 8, 9, 12), 0, 2, 3, 1)
    sums = conv(x, draw(3, 3, 8 // groups, 16), pad=1, groups=groups)
    biased = add(sums, broadcast(draw(16), sums.expected.shape, [3]))
    verify(transpose(add(biased, conv(x, draw(1, 1, 8, 16))), 0, 3, 1, 2))
