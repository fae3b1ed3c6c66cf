"""Exports functions, and compares what tensor-opt makes of them with eager PyTorch."""

import json
import operator

import numpy as np
import tensor_opt
import torch
from harness import BFLOAT16, assert_matches
from tensor_opt._torch.export import serialize
from torch.utils import _pytree

# `require` is no op of PyTorch's, and `getitem` becomes a reference to one of an op's results.
OPS = {*tensor_opt._core.torch_ops(), "operator.getitem"} - {"require"}


class Call(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def export(function, *inputs, dynamic=None):
    """`dynamic` has an entry of `dynamic_shapes` for each input."""
    shapes = None if dynamic is None else (tuple(dynamic),)
    return torch.export.export(Call(function), inputs, dynamic_shapes=shapes)


def ops_of(program):
    """The ops that the importer is given for `program`, in subgraphs too."""
    ops = set()
    json.loads(serialize(program)[0], object_hook=lambda entry: ops.add(entry.get("op")) or entry)
    if program.graph.find_nodes(op="call_function", target=operator.getitem):
        ops.add("operator.getitem")
    return ops & OPS


def to_numpy(value):
    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    if value.dtype == torch.bfloat16:
        return value.detach().contiguous().view(torch.int16).numpy().view(BFLOAT16)
    return value.detach().numpy()


def leaves(results):
    return [to_numpy(leaf) for leaf in _pytree.tree_leaves(results) if leaf is not None]


def assert_same(actual, expected, op_class="exact"):
    """Both may be nested."""
    for got, wanted in zip(leaves(actual), leaves(expected), strict=True):
        assert_matches(got, wanted, op_class)


def assert_within_levels(actual, expected, levels):
    """For uint8 images, which PyTorch resizes in fixed point."""
    expected = to_numpy(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert np.abs(actual.astype(int) - expected).max() <= levels


class Compiled:
    """A function, exported once and compiled for each device."""

    def __init__(self, function, *inputs, devices, dynamic=None, decompose=False):
        self.function, self.inputs = function, inputs
        self.program = export(function, *inputs, dynamic=dynamic)
        if decompose:
            self.program = self.program.run_decompositions()
        self.models = [tensor_opt.compile(self.program, device) for device in devices]

    def check(self, *inputs, op_class="exact"):
        """Compares with eager PyTorch, by default on the inputs that it was exported with."""
        inputs = inputs or self.inputs
        expected = self.function(*inputs)
        for model in self.models:
            assert_same(model(*inputs), expected, op_class)
