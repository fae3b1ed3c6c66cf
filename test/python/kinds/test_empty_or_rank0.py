"""Ops of every family on rank 0, and with length 0 on each axis in turn."""

import numpy as np
import pytest
import tensor_opt
import torch
from harness import assert_matches

ANY_RANK = [
    lambda x: x.flatten(),
    lambda x: x.permute(*range(x.dim())[::-1]) if x.dim() else x.clone(),
    lambda x: x[None].expand(2, *x.shape),
    lambda x: x.repeat(2, *[3] * x.dim()),
    lambda x: torch.stack([x, -x], -1),
    lambda x: x.flip(list(range(x.dim()))),
    lambda x: torch.where(x > 1, x, x * 2).to(torch.int32),
    lambda x: x.sum(),
    lambda x: x.prod(),
    lambda x: (x > 0).all(),
    lambda x: (x > 0).any(),
    lambda x: x.sum(-1, keepdim=True),
    lambda x: x.cumsum(0),
    lambda x: x.sort(dim=-1, descending=True, stable=True)[1],
    lambda x: x.nonzero(),
    lambda x: x.masked_select(x > 1),
    lambda x: x.masked_fill(x > 1, 5),
    lambda x: x.gather(0, torch.zeros_like(x, dtype=torch.int64)),
    lambda x: x.scatter_add(0, torch.zeros_like(x, dtype=torch.int64), x),
    lambda x: torch.unique(x, return_inverse=True)[1],
]
MATRICES = [
    lambda x: x[1:, ::2],
    lambda x: torch.cat([x, x], 1),
    lambda x: x.roll(1, 1),
    lambda x: torch.constant_pad_nd(x, [1, 2, 0, 1], 3),
    lambda x: x.transpose(0, 1).contiguous(),
    lambda x: x @ x.transpose(-1, -2),
    lambda x: x.tril(),
    lambda x: x.topk(0)[0],
    lambda x: x.index_select(1, torch.zeros(0, dtype=torch.int64)),
]


class Ops(torch.nn.Module):
    def __init__(self, ops):
        super().__init__()
        self.ops = ops

    def forward(self, x):
        return tuple(op(x) for op in self.ops)


def counting(shape):
    return torch.arange(1, np.prod(shape) + 1, dtype=torch.float32).reshape(shape)


def compare(model, ops, x):
    for actual, expected in zip(model(x), ops(x), strict=True):
        assert_matches(actual, expected.numpy())


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (2, 0), (2, 0, 3), (0, 0)], ids=str)
def test_static(shape, devices):
    x, ops = counting(shape), Ops(ANY_RANK + MATRICES * (len(shape) > 1))
    program = torch.export.export(ops, (x,))
    for device in devices:
        compare(tensor_opt.compile(program, device), ops, x)


def test_dynamic(devices):
    sizes = {axis: torch.export.Dim(f"n{axis}", min=0) for axis in range(2)}
    ops = Ops(ANY_RANK)
    program = torch.export.export(ops, (counting((2, 3)),), dynamic_shapes=(sizes,))
    for device in devices:
        model = tensor_opt.compile(program, device)
        for shape in [(0, 3), (2, 0), (0, 0), (1, 1), (3, 2)]:
            compare(model, ops, counting(shape))
