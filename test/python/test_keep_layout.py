"""Random graphs keep their values under --tx-keep-layout."""

import math

import numpy as np
import pytest
from harness import assert_matches, optimize, run
from sweep.draw import between, coin, pick
from sweep.program import Case, value_of
from test_canonicalize import Graph
from test_propagation import (
    STEPS,
    TYPES,
    any_axis,
    companion,
    data,
    gather,
    reshape,
    shape_of,
    step_view,
    transpose,
)


def case(text, x, shape, dtype=None, **operands):
    """Only the interpreter knows the values."""
    expected = np.zeros(shape, dtype or value_of(x).dtype)
    return Case(text, expected, {"x": x, **operands}, static_last=("i",) * ("_nd " in text))


def step_pool(rng, x):
    axes = [int(axis) for axis in rng.permutation(4)[:2]]
    text = f"tx.pool max {{x}} axes {axes} window [2, 3] low [1, 0] high [0, 2] {TYPES}"
    return case(text, x, shape_of(x))


def step_reduce(rng, x):
    """A reduction, and a broadcast that restores the rank."""
    shape, dtype = shape_of(x), value_of(x).dtype
    axes = [int(axis) for axis in rng.permutation(4)[: between(rng, 1, 3)]]
    kept = [axis for axis in range(4) if axis not in axes]
    sizes = [shape[axis] for axis in kept]
    if len(axes) > 1:
        x = case(f"tx.reduce max {{x}} axes {axes} {TYPES}", x, sizes)
    elif coin(rng, 0.5):
        x = gather(x, np.array(between(rng, 0, shape[axes[0]] - 1)), axes[0])
    else:
        x = case(f"tx.arg_reduce largest {{x}} axis {axes[0]} {TYPES}", x, sizes, np.int64)
        x = case(f"tx.cast {{x}} {TYPES}", x, sizes, dtype)
    return case(f"tx.broadcast {{x}} to {{sizes}} axes {kept} {TYPES}", x, shape, sizes=list(shape))


def step_regroup(rng, x):
    """Splits an axis, and joins two."""
    shape = list(shape_of(x))
    axis, n = any_axis(rng, x)
    factor = pick(rng, [k for k in range(1, n + 1) if n % k == 0])
    x = reshape(x, [*shape[:axis], factor, n // factor, *shape[axis + 1 :]])
    if coin(rng, 0.5):
        x = transpose(x, rng.permutation(5))
    shape, axis = list(shape_of(x)), between(rng, 0, 3)
    return reshape(x, [*shape[:axis], math.prod(shape[axis : axis + 2]), *shape[axis + 2 :]])


def step_index(rng, x):
    shape = shape_of(x)
    axis, n = any_axis(rng, x)
    each, rows = rng.integers(0, n, shape), rng.integers(0, shape[0], [shape[0], 1])
    types = ": {x.type}, {i.type} -> {result}"
    updating = ": {x.type}, {i.type}, {u.type} -> {result}"
    match between(rng, 0, 4):
        case 0:
            return case(f"tx.gather_elements {{x}}[{{i}}] axis {axis} {types}", x, shape, i=each)
        case 1:
            return case(f"tx.gather_nd {{x}}[{{i}}] {types}", x, shape, i=rows)
        case 2:
            text = f"tx.scatter_elements replace {{x}}[{{i}}], {{u}} axis {axis} {updating}"
            return case(text, companion(rng, x), shape, i=each, u=x)
        case 3:
            text = f"tx.scatter_nd replace {{x}}[{{i}}], {{u}} {updating}"
            return case(text, companion(rng, x), shape, i=rows, u=x)
    text = f"tx.scan max {{x}} axis {axis} : ({{x.type}}) -> {{result}}"
    return case(text, x, shape)


def step_tile(rng, x):
    multiples = [between(rng, 1, 2) for _ in range(4)]
    shape = np.multiply(shape_of(x), multiples)
    tiled = case(f"tx.tile {{x}} {{multiples}} {TYPES}", x, shape, multiples=multiples)
    if coin(rng, 0.5):
        return tiled
    text = "tx.insert_slice {u} into {x} {starts} {strides} : {u.type} into {x.type} -> {result}"
    return case(text, tiled, shape, u=x, starts=[m - 1 for m in multiples], strides=multiples)


def draw_results(rng):
    steps = [*STEPS, step_view, step_pool, step_reduce, step_regroup, step_index, step_tile]
    order = pick(rng, [[0, 3, 1, 2], rng.permutation(4)])
    x = step_pool(rng, data(rng, [between(rng, 1, 4) for _ in range(4)]))
    x = transpose(x, order) if coin(rng, 0.8) else x
    for _ in range(between(rng, 1, 6)):
        if value_of(x).size < 400:
            x = pick(rng, steps)(rng, x)
        if coin(rng, 0.15):
            yield step_view(rng, x) if coin(rng, 0.5) else x
    yield transpose(x, np.argsort(order)) if coin(rng, 0.7) else x


@pytest.mark.parametrize("dynamic", [0, 0.15, 0.6])
def test_random_graphs(dynamic, rng, request):
    changes = []
    for _ in range(100 if request.config.getoption("long") else 4):
        cases = [each for _ in range(20) for each in draw_results(rng)]
        program = Graph(cases, rng, dynamic, constant=0.1)
        before = optimize(program.text, *["--canonicalize"] * coin(rng, 0.5))
        after = optimize(before, "--tx-keep-layout")
        changes.append(after != before)
        runs = (run(text, program.inputs, "interpreter", len(cases)) for text in (before, after))
        for expected, actual in zip(*runs, strict=True):
            assert_matches(actual, expected)
    assert np.mean(changes) > 0.5
