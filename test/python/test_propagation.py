"""Views around other ops keep their bits under --tx-simplify, which writes no more bytes."""

import math
import re

import numpy as np
import pytest
from harness import assert_matches, optimize, run
from sweep.draw import between, coin, pick
from sweep.program import Case, value_of
from test_canonicalize import Graph

TYPES = ": {x.type} -> {result}"


def data(rng, shape, dtype=np.float32):
    return rng.uniform(-9, 9, shape).astype(dtype)


def constant(array):
    return Case(f"tx.constant dense<{array.tolist()}> : {{result}}", array)


def shape_of(x):
    return value_of(x).shape


def transpose(x, order):
    order = [int(axis) for axis in order]
    return Case(f"tx.transpose {{x}} {order} {TYPES}", value_of(x).transpose(order), {"x": x})


def reshape(x, shape):
    text = f"tx.reshape {{x}} to {{sizes}} {TYPES}"
    return Case(text, value_of(x).reshape(shape), {"x": x, "sizes": list(shape)})


def take(x, ranges):
    lists = {
        "starts": [r.start for r in ranges],
        "sizes": [len(r) for r in ranges],
        "strides": [r.step for r in ranges],
    }
    text = f"tx.slice {{x}} {{starts}} {{sizes}} {{strides}} {TYPES}"
    return Case(text, value_of(x)[np.ix_(*ranges)], {"x": x, **lists})


def take_on(x, axis, part):
    return take(x, [part if k == axis else range(n) for k, n in enumerate(shape_of(x))])


def concat(inputs, axis):
    operands = {f"x{k}": x for k, x in enumerate(inputs)}
    names, types = (", ".join(f"{{{name}{end}}}" for name in operands) for end in ("", ".type"))
    expected = np.concatenate([value_of(x) for x in inputs], axis)
    return Case(f"tx.concat {names} axis {axis} : {types} -> {{result}}", expected, operands)


def gather(x, indices, axis):
    text = (
        f"tx.gather {{x}}[{{i}}] axis {axis} wrap_negative : {{x.type}}, {{i.type}} -> {{result}}"
    )
    return Case(text, value_of(x).take(value_of(indices), axis), {"x": x, "i": indices})


def any_axis(rng, x):
    axis = between(rng, 0, 3)
    return axis, shape_of(x)[axis]


def any_range(rng, n):
    start = between(rng, 0, n - 1)
    step = pick(rng, [1, 1, 2, 3, -1, -1, -2])
    part = range(start, n if step > 0 else -1, step)
    return part[: between(rng, 1, len(part))]


def companion(rng, x):
    """A tensor like `x`, of a kind that absorbs a view or of one that does not."""
    shape, dtype = shape_of(x), value_of(x).dtype
    axis, n = any_axis(rng, x)
    line = [n if k == axis else 1 for k in range(4)]
    match between(rng, 0, 5):
        case 0:
            return constant(rng.integers(-9, 9, shape).astype(dtype))
        case 1:
            small, axes = pick(rng, [([], []), ([n], [axis]), (line, [0, 1, 2, 3])])
            array = data(rng, small, dtype)
            expected = np.broadcast_to(array.reshape(line if small else []), shape)
            text = f"tx.broadcast {{x}} to {{sizes}} axes {axes} {TYPES}"
            return Case(text, expected, {"x": array, "sizes": list(shape)})
        case 2:
            expected = np.broadcast_to(np.arange(n, dtype=dtype).reshape(line), shape)
            text = f"tx.iota {{sizes}} axis {axis} : {{result}}"
            return Case(text, expected, {"sizes": list(shape)})
        case 3:
            order = rng.permutation(4)
            return transpose(data(rng, np.array(shape)[np.argsort(order)], dtype), order)
        case 4:
            return x
    return data(rng, shape, dtype)


def step_elementwise(rng, x):
    if coin(rng, 0.3):
        return Case("tx.neg {x} : ({x.type}) -> {result}", -value_of(x), {"x": x})
    a, b = step_view(rng, x), x
    if shape_of(a) != shape_of(b):
        a = companion(rng, x)
    text = "tx.sub {a}, {b} : ({a.type}, {b.type}) -> {result}"
    return Case(text, value_of(a) - value_of(b), {"a": a, "b": b})


def step_cast(rng, x):
    expected = value_of(x).astype(pick(rng, [np.float16, np.float32, np.float64]))
    return Case(f"tx.cast {{x}} {TYPES}", expected, {"x": x})


def step_view(rng, x):
    shape = shape_of(x)
    match between(rng, 0, 3):
        case 0:
            return transpose(x, pick(rng, [[0, 2, 3, 1], [0, 3, 1, 2], rng.permutation(4)]))
        case 1:
            return reshape(x, [shape[k] for k in rng.permutation(4)])
        case 2:
            return take(x, [range(n)[:: pick(rng, [1, -1])] for n in shape])
    return take(x, [any_range(rng, n) if coin(rng, 0.4) else range(n) for n in shape])


def step_concat(rng, x):
    axis, n = any_axis(rng, x)
    if coin(rng, 0.5):
        return concat([companion(rng, x), x, companion(rng, x)][between(rng, 0, 1) :], axis)
    whole, cut = any_range(rng, n) if coin(rng, 0.5) else range(n), between(rng, 0, n)
    parts = [take_on(x, axis, part) for part in (whole[:cut], whole[cut:]) if part]
    return concat(parts[:: pick(rng, [1, -1])], axis)


def step_pad(rng, x):
    mode = pick(rng, ["constant", "constant", "edge", "reflect", "symmetric", "wrap"])
    low, high = ([pick(rng, [0, 0, 1, 2]) for _ in range(4)] for _ in range(2))
    operands, options, value = {"x": x, "low": low, "high": high}, {}, ""
    if mode == "constant":
        options, value = {"constant_values": 7}, " {value}"
        operands["value"] = constant(np.array(7, value_of(x).dtype))
    expected = np.pad(value_of(x), list(zip(low, high, strict=True)), mode, **options)
    return Case(f"tx.pad {{x}} {mode}{value} low {{low}} high {{high}} {TYPES}", expected, operands)


def step_gather(rng, x):
    axis, n = any_axis(rng, x)
    choices = [np.array(any_range(rng, n)), rng.permutation(n), rng.integers(-n, n, 3)]
    indices = pick(rng, choices)
    if coin(rng, 0.2):
        # Picking by a matrix and by a scalar keeps the rank.
        x = gather(x, rng.integers(-n, n, [2, 3]), axis)
        x, axis = transpose(x, rng.permutation(5)), between(rng, 0, 4)
        indices = np.array(between(rng, 0, shape_of(x)[axis] - 1))
    return gather(x, constant(indices) if coin(rng, 0.7) else indices, axis)


def step_sampler(rng, x):
    """Only the interpreter knows the values."""
    axes = [int(axis) for axis in rng.permutation([1, 2, 3])[:2]]
    shape, dtype = list(shape_of(x)), value_of(x).dtype
    sizes = [pick(rng, [2, 3, min(2 * shape[axis], 6)]) for axis in axes]
    shape[axes[0]], shape[axes[1]] = sizes
    kernel = pick(rng, ["nearest", "linear"])
    match between(rng, 0, 2):
        case 0:
            text = f"tx.resize {{x}} {kernel} half_pixel axes {axes} to {{sizes}} {TYPES}"
            operands = {"sizes": sizes}
        case 1:
            text = f"tx.grid_sample {{x}}, {{grid}} {kernel} zeros axes {axes}"
            text += " : {x.type}, {grid.type} -> {result}"
            operands = {"grid": data(rng, [shape[0], *sizes, 2]) / 8}
        case _:
            text = f"tx.crop_and_resize {{x}}, {{boxes}}, {{which}} {kernel} axes {axes}"
            text += " to {sizes} : {x.type}, {boxes.type}, {which.type} -> {result}"
            operands = {
                "boxes": rng.random([3, 4], np.float32),
                "which": rng.integers(0, shape[0], 3),
                "sizes": sizes,
            }
            shape[0], dtype = 3, np.float32
    return Case(text, np.zeros(shape, dtype), {"x": x, **operands})


STEPS = [step_elementwise] * 3 + [step_cast, step_concat, step_pad, step_gather, step_sampler]


def draw_results(rng):
    """Ops between two views, of which the second often undoes the first."""
    source = data(rng, [between(rng, 1, 4) for _ in range(4)])
    order = pick(rng, [[0, 3, 1, 2], rng.permutation(4)])
    x = pick(rng, [transpose(source, order), step_view(rng, source), companion(rng, source)])
    results = []
    for _ in range(between(rng, 1, 4)):
        if value_of(x).size < 400:
            x = pick(rng, STEPS)(rng, x)
        if coin(rng, 0.15):
            results.append(step_view(rng, x) if coin(rng, 0.7) else x)
    axis, n = any_axis(rng, x)
    last = [transpose(x, np.argsort(order)), step_view(rng, x), take_on(x, axis, any_range(rng, n))]
    return [*results, pick(rng, last)]


def count_bytes(text):
    total = 0
    for op, sizes, bits in re.findall(r"= tx\.(\w+).*tensor<((?:\d+x)*)[a-z]+(\d+)>$", text, re.M):
        if op not in ("constant", "reshape"):
            total += math.prod(map(int, sizes.split("x")[:-1])) * int(bits) // 8
    return total


@pytest.mark.parametrize("dynamic", [0, 0.15, 0.6])
def test_random_regions(dynamic, rng, request):
    for _ in range(50 if request.config.getoption("long") else 5):
        cases = [case for _ in range(20) for case in draw_results(rng)]
        program = Graph(cases, rng, dynamic, constant=0.1)
        text = optimize(program.text, "--tx-simplify")
        assert optimize(text, "--tx-simplify") == text
        if not dynamic:
            assert count_bytes(text) <= count_bytes(optimize(program.text))
        runs = (run(t, program.inputs, "interpreter", len(cases)) for t in (program.text, text))
        for expected, actual in zip(*runs, strict=True):
            assert_matches(actual, expected)
