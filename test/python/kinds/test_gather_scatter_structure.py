"""Rank, depth, batch axes and combiner, each varied alone, on equal sizes with repeated indices."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from harness import assert_matches
from onnx_import.graph import Graph, run

from kinds.frontends import run_tensorflow

N = 3
RANKS = [1, 2, 3]
REDUCTIONS = ["none", "add", "mul", "min", "max"]
FORMS = pytest.mark.parametrize("form", ["static", "dynamic"])


def cube(rank):
    return np.arange(N**rank, dtype=np.int64).reshape([N] * rank) - 5


def structures(rank):
    """The batch axes, the depth, and the other axes of the indices."""
    for batch, others in itertools.product(range(rank), range(3)):
        for depth in range(1, rank - batch + 1):
            yield batch, depth, others


def indices(rng, shape):
    """Only two values, so that most are repeated."""
    return rng.integers(0, 2, shape) * (N - 1)


@FORMS
def test_onnx_gathers(form, device, rng):
    g = Graph(form=form)
    for rank in RANKS:
        x = g.input(cube(rank))
        for batch, depth, others in structures(rank):
            tuples = indices(rng, [N] * (batch + others) + [depth])
            g.output(g.GatherND(x, g.input(tuples, tuples.shape), batch_dims=batch))
        for axis, size in itertools.product(range(rank), [N - 1, N]):
            g.output(g.GatherElements(x, g.input(indices(rng, [size] * rank)), axis=axis))
    g.check(device)


@FORMS
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_onnx_scatters(reduction, form, device, rng):
    g = Graph(form=form)

    def updates(shape):
        return g.input(rng.integers(-9, 9, shape))

    for rank in RANKS:
        x = g.input(cube(rank))
        for depth, others in itertools.product(range(1, rank + 1), range(3)):
            tuples = indices(rng, [N] * others + [depth])
            operands = g.input(tuples, tuples.shape), updates([N] * (others + rank - depth))
            g.output(g.ScatterND(x, *operands, reduction=reduction))
        for axis, size in itertools.product(range(rank), [N - 1, N]):
            operands = g.input(indices(rng, [size] * rank)), updates([size] * rank)
            g.output(g.ScatterElements(x, *operands, axis=axis, reduction=reduction))
    g.check(device)


@pytest.mark.parametrize("rank", RANKS)
def test_tensorflow(rank, device, rng):
    calls = []
    for batch, depth, others in structures(rank):
        tuples = indices(rng, [N] * (batch + others) + [depth])
        calls.append((tuples, lambda x, i, batch=batch: tf.gather_nd(x, i, batch)))
        axis = batch + depth - 1
        picks = indices(rng, [N] * (batch + others))
        calls.append((picks, lambda x, i, a=axis, b=batch: tf.gather(x, i, axis=a, batch_dims=b)))
        if batch == 0 and others > 0:
            u = rng.integers(-9, 9, [N] * (others + rank - depth))
            calls.append((tuples, lambda x, i, u=u: tf.scatter_nd(i, u, tf.shape(x, tf.int64))))
            calls.append((tuples, lambda x, i, u=u: tf.tensor_scatter_nd_sub(x, i, u)))

    def function(x, *operands):
        return [call(x, i) for (_, call), i in zip(calls, operands, strict=True)]

    operands = [cube(rank), *(np.asarray(i) for i, _ in calls)]
    found = run_tensorflow(function, operands, 0, device)
    for actual, expected in zip(found, function(*operands), strict=True):
        assert_matches(actual, expected.numpy())


@pytest.mark.parametrize(("count", "length"), [(100_000, 1), (5, 100_000)])
def test_threads_keep_the_order_of_repeats(count, length, device, rng):
    """A float sum, like the last of repeated writes, shows any other order."""
    x, rows = np.zeros((N, length), np.float32), indices(rng, (count, 1))
    updates = rng.random((count, length), np.float32)
    g = Graph()
    operands = g.input(x), g.input(rows), g.input(updates)
    g.output(g.ScatterND(*operands))
    g.output(g.ScatterND(*operands, reduction="add"))
    last, total = x.copy(), x.copy()
    last[rows[:, 0]] = updates
    np.add.at(total, rows[:, 0], updates)
    found = run(g.model(), g.feeds.values(), device, threads=4)
    for actual, expected in zip(found, (last, total), strict=True):
        assert_matches(actual, expected)
