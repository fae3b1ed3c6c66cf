"""All permutations up to rank 4, on equal sizes, where only the values show a wrong one."""

import itertools

import numpy as np
import pytest
from onnx_import.graph import Graph

pytestmark = pytest.mark.parametrize("form", ["static", "dynamic"])


def cube(rank):
    return np.arange(2**rank, dtype=np.float32).reshape([2] * rank)


def orders(rank):
    return [list(order) for order in itertools.permutations(range(rank))]


@pytest.mark.parametrize("rank", [1, 2, 3, 4])
def test_pairs(rank, form, check_simplified):
    g = Graph(form=form)
    for x in (g.input(cube(rank)), g.constant(cube(rank))):
        for first, second in itertools.product(orders(rank), repeat=2):
            g.output(g.Transpose(g.Transpose(x, perm=first), perm=second))
    check_simplified(g)


def test_compiled(form, device):
    g = Graph(form=form)
    for rank in (2, 3, 4):
        x = g.input(cube(rank))
        for order in orders(rank):
            g.output(g.Transpose(x, perm=order))
    g.check(device)


@pytest.mark.parametrize("rank", [2, 3, 4])
def test_through_ops_that_name_an_axis(rank, form, check_simplified):
    """A transpose that moves past an op must renumber its axes, also where the op drops one."""
    g = Graph(form=form)
    x, pads = g.input(cube(rank)), g.constant(np.arange(2 * rank))
    for order in orders(rank):
        back = np.argsort(order).tolist()
        # The pads are shared, so a rule that permutes them in place spoils the others.
        g.output(g.Transpose(g.Pad(g.Transpose(x, perm=order), pads), perm=back))
        for axis in range(rank):
            turned = g.Transpose(x, perm=order)
            g.output(g.Gather(turned, 1, axis=axis))
            g.output(g.ReduceMax(turned, [axis], keepdims=0))
            g.output(g.Transpose(g.CumSum(turned, axis), perm=back))
            g.output(g.Transpose(g.Concat(turned, g.Neg(turned), axis=axis), perm=back))
    check_simplified(g)


def test_around_a_broadcast_from_a_lower_rank(form, check_simplified):
    g = Graph(form=form)
    x = g.input(cube(4))
    for other in [g.input(cube(rank) * 100) for rank in range(4)]:
        for order in orders(4):
            total = g.Add(g.Transpose(x, perm=order), other)
            g.output(g.Transpose(total, perm=np.argsort(order).tolist()))
    check_simplified(g)
