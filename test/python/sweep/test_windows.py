"""Convolutions and pools, on every element type and in each of their forms."""

import numpy as np
import pytest
import torch
from harness import FLOATS
from torch.nn import functional

from sweep import draw
from sweep import window_cases as cases
from sweep.draw import F32, between, coin, pick
from sweep.program import Case
from sweep.reduction_cases import COMBINERS
from sweep.test_reductions import terms
from sweep.window_cases import CONV_TYPES, constant


def small(rng, shape, dtype=F32):
    """Integers, whose sums of products are exact in any order."""
    return np.asarray(rng.integers(-3, 4, shape)).astype(dtype)


def weights(rng, shape, dtype=F32):
    """Constant ones are rearranged at compile time, and let the padding be skipped."""
    w = small(rng, shape, dtype)
    return constant(w) if coin(rng, 0.7) else w


def draw_lists(rng, count, **most):
    most = {"strides": 3, "dilations": 3, "low": 4, "high": 4} | most
    return {
        name: [between(rng, int(name not in ("low", "high")), limit) for _ in range(count)]
        for name, limit in most.items()
        if coin(rng, 0.7) or name == "input_dilations"
    }


def draw_conv(rng, count, groups, depth, width, dtype=F32, **most):
    pixels = [between(rng, 1, 24 // max(count, 2)) for _ in range(count)]
    taps = [between(rng, 1, 3 if count == 3 else 5) for _ in range(count)]
    x = small(rng, (between(rng, 1, 2), *pixels, groups * depth), dtype)
    w = weights(rng, (*taps, depth, groups * width), dtype)
    return cases.conv(x, w, groups, **draw_lists(rng, count, **most))


def test_conv(sweep, rng):
    def draw_cases():
        for count in range(4):
            for dtype in (F32, FLOATS[count]):
                sizes = pick(rng, [1, 1, 2, 3]), between(rng, 1, 9), draw.width(rng)
                yield draw_conv(rng, count, *sizes, dtype)

    sweep(draw_cases)


def test_conv_of_empty_and_unit_axes(sweep, rng):
    def draw_cases():
        for shape, filters, groups in [
            ((0, 4, 5, 3), (2, 2, 3, 4), 1),
            ((1, 0, 5, 3), (2, 2, 3, 4), 1),
            ((1, 4, 0, 8), (2, 2, 1, 8), 8),
            ((1, 4, 0, 16), (2, 2, 2, 16), 8),
            ((1, 4, 5, 0), (2, 2, 0, 4), 2),
            ((1, 4, 5, 3), (2, 2, 3, 0), 1),
            ((1, 1, 5, 3), (5, 2, 3, 4), 1),
            ((1, 1, 1, 1), (1, 1, 1, 1), 1),
        ]:
            lists = {"low": [1, 2], "high": [2, 1], "input_dilations": [between(rng, 1, 2)] * 2}
            yield cases.conv(small(rng, shape), weights(rng, filters), groups, **lists)

    sweep(draw_cases)


def test_depthwise(sweep, rng):
    def draw_cases():
        for taps, stride, dilation in [(3, 1, 1), (3, 2, 1), (5, 1, 2), (5, 2, 1)]:
            channels = pick(rng, [8, 16, 24, 37])
            x = small(rng, (1, between(rng, 1, 9), between(rng, 1, 21), channels))
            w = constant(small(rng, (taps, taps, 1, channels)))
            pad = [taps // 2 * dilation] * 2
            lists = {"strides": [stride] * 2, "dilations": [dilation] * 2, "low": pad, "high": pad}
            yield cases.conv(x, w, channels, **lists)
        for count, dtype in enumerate(FLOATS):
            yield draw_conv(rng, count, draw.width(rng), 1, 1, dtype)
        yield draw_conv(rng, 2, between(rng, 1, 4), 1, 1)
        long = weights(rng, (pick(rng, [31, 40]), 1, 20))
        yield cases.conv(small(rng, (1, 50, 20)), long, 20, low=[20], high=[20])

    sweep(draw_cases)


def test_narrow_groups(sweep, rng):
    def draw_cases():
        for depth, width in [(4, 4), (1, 2), (3, 1), (between(rng, 2, 9), between(rng, 2, 15))]:
            count = 2 if depth == 4 else between(rng, 1, 3)
            yield draw_conv(rng, count, between(rng, 8, 20), depth, width, pick(rng, FLOATS))

    sweep(draw_cases)


def test_transposed_conv_matches_pytorch(sweep, rng):
    def draw_cases():
        for taps, depth, outputs, modes in [
            (2, 8, 16, {"stride": 2}),
            (4, 5, 3, {"stride": 2, "padding": 1}),
            (3, 3, 20, {"stride": 2, "padding": 1, "extra": 1}),
            (4, 1, 9, {"stride": 2, "padding": 1, "groups": 9}),
            (3, 2, 6, {"stride": 4, "dilation": 2, "extra": 3, "groups": 2}),
        ]:
            channels = depth * modes.get("groups", 1)
            x = small(rng, (between(rng, 1, 2), between(rng, 1, 6), between(rng, 1, 9), channels))
            yield cases.conv_transpose(x, weights(rng, (taps, taps, depth, outputs)), **modes)

    sweep(draw_cases)


def test_conv_of_dilated_input(sweep, rng):
    def draw_cases():
        for count in (1, 1, 1, 1, 2):
            sizes = between(rng, 1, 2), between(rng, 1, 3), between(rng, 1, 9)
            dtype = pick(rng, FLOATS)
            yield draw_conv(rng, count, *sizes, dtype, input_dilations=6, dilations=5, low=9)

    sweep(draw_cases)


def test_padding_is_multiplied_but_gaps_are_not(sweep, rng):
    """An infinite weight makes NaN of the padding, and an infinite element stays in its windows."""

    def draw_cases():
        for groups, depth in [(8, 1), (1, 8)]:
            x, w = np.ones((1, 3, 3, 8), F32), np.ones((3, 3, depth, 8), F32)
            w[0, 0] = np.inf
            expected = np.full(x.shape, np.inf, F32)
            expected[:, 0] = expected[:, :, 0] = np.nan
            text = f"tx.conv {{x}}, {{w}} low [1, 1] high [1, 1] groups {groups}" + CONV_TYPES
            yield Case(text, expected, {"x": x, "w": constant(w)})

        x = small(rng, (1, 3, 4, 8))
        x[0, 1, 0], x[0, 2, 3] = np.inf, np.nan
        w = constant(rng.integers(1, 4, (3, 3, 1, 8)).astype(F32))
        yield cases.conv(x, w, 8, dilations=[1, 2], low=[1, 3], high=[1, 3])
        yield cases.conv_transpose(x, w, stride=2, groups=8)

    sweep(draw_cases)


def test_depthwise_with_its_neighbours(sweep, rng):
    """Large enough for threads and blocks, between kernels that may be fused into it."""

    def draw_cases():
        x = small(rng, (2, 19, 21, 150))
        absolute = Case("tx.abs {x} : ({x.type}) -> {result}", np.abs(x), {"x": x})
        w = constant(small(rng, (3, 3, 1, 150)))
        y = cases.conv(absolute, w, 150, low=[1, 1], high=[1, 1])
        text = "tx.add {y}, {x} : ({y.type}, {x.type}) -> {result}"
        residual = Case(text, y.expected + x, {"y": y, "x": x})
        lists = {"strides": [2, 2], "low": [1, 1], "high": [1, 1]}
        for source in (residual, x):
            yield cases.pool("max", source, [1, 2], [3, 3], **lists)
        yield cases.conv(x, w, 150, dilations=[2, 2], low=[2, 2], high=[2, 2])

    sweep(draw_cases)


@pytest.mark.parametrize("combiner", COMBINERS)
def test_pool(combiner, sweep, rng):
    def case(shape, dtype):
        axes = rng.permutation(len(shape))[: between(rng, min(len(shape), 1), 3)].tolist()
        window = [between(rng, 1, 4 if len(axes) < 3 else 2) for _ in axes]
        lists = draw_lists(rng, len(axes)) if axes else {}
        return cases.pool(combiner, terms(rng, shape, dtype, combiner), axes, window, **lists)

    def draw_cases():
        for shape in [(), (1, 1, 1), (0,), (3, 0, 5)]:
            yield case(shape, pick(rng, draw.NUMBERS))
        # Sums and products share the types between them, and so do minima and maxima.
        for dtype in draw.NUMBERS[list(COMBINERS).index(combiner) % 2 :: 2]:
            yield case(draw.shape(rng, between(rng, 1, 3)), dtype)

    sweep(draw_cases)


@pytest.mark.parametrize("axes", [[1, 2], [2, 3]], ids=["channels_last", "planes"])
def test_pool_matches_pytorch(axes, sweep, rng):
    def case(combiner, x, taps, stride, pad):
        lists = {"strides": [stride] * 2, "low": [pad] * 2, "high": [pad] * 2}
        planes = torch.tensor(x).movedim(axes, [2, 3])
        if combiner == "max":
            result = functional.max_pool2d(planes, taps, stride, pad)
        else:
            result = functional.avg_pool2d(planes, taps, stride, pad, divisor_override=1)
        found = cases.pool(combiner, x, axes, [taps] * 2, **lists)
        found.expected = result.movedim([2, 3], axes).numpy()
        return found

    def draw_cases():
        for taps, stride, pad in [(2, 2, 0), (3, 2, 1), (3, 1, 1), (9, 1, 4)]:
            shape = (between(rng, 1, 2), between(rng, 2, 9), between(rng, 2, 20), 19)
            x = rng.normal(size=shape).astype(F32)
            x.flat[rng.integers(0, x.size, 4)] = [np.nan, -np.nan, np.inf, -np.inf]
            yield case("max", x, taps, stride, pad)
            yield case("sum", small(rng, shape), taps, stride, pad)

    sweep(draw_cases)


def test_pool_orders_zeros_and_sums_long_windows(sweep, rng):
    def draw_cases():
        x = np.float32([[-0.0, 0.0, -0.0, -0.0]] * 16).T
        text = "tx.pool {} {{x}} axes [0] window [2] : {{x.type}} -> {{result}}"
        expected = np.float32([[0.0, 0.0, -0.0]] * 16).T
        yield Case(text.format("max"), expected, {"x": x})
        yield Case(text.format("min"), -expected, {"x": -x})
        yield Case(text.format("sum"), np.abs(expected), {"x": x})
        yield cases.pool("sum", draw.array(rng, (5003, 8), F32), [0], [5000], "sum", low=[2])

    sweep(draw_cases)


@pytest.mark.huge_axes
def test_largest_entries(sweep, rng):
    """The first window is all padding, and the second is the image's first."""

    def draw_cases():
        far = f"strides [{2**30}] low [{2**30}]"
        x, w = small(rng, (1, 5, 8)), small(rng, (2, 1, 8))
        first = x[:, :2]
        expected = np.stack([np.full((1, 8), -np.inf, F32), first.max(1)], 1)
        text = f"tx.pool max {{x}} axes [1] window [2] {far} : {{x.type}} -> {{result}}"
        yield Case(text, expected, {"x": x})
        expected = np.stack([np.zeros((1, 8), F32), (first * w[:, 0]).sum(1) + 0], 1)
        text = f"tx.conv {{x}}, {{w}} {far} groups 8" + CONV_TYPES
        yield Case(text, expected, {"x": x, "w": constant(w)})

    sweep(draw_cases)
