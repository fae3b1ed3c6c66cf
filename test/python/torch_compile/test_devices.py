"""Graphs on several devices, traced with fake tensors, which need no GPU."""

import torch
from tensor_opt._torch import outline
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import ShapeEnv


def test_each_region_is_compiled_for_the_device_of_its_tensors(monkeypatch):
    def function(x, y):
        on_gpu = (x * 2 + y.shape[0]).relu()
        on_cpu = (y * 3 + on_gpu.shape[0]).relu()
        return on_cpu, (on_gpu.cpu() * 4 + 1).relu()

    def record(*arguments):
        models.append(compile_graph(*arguments))
        return models[-1]

    models, compile_graph = [], outline.compile_torch_graph
    monkeypatch.setattr(outline, "compile_torch_graph", record)
    with FakeTensorMode(shape_env=ShapeEnv()):
        inputs = torch.empty(5, device="cuda:1"), torch.empty(7)
    graph = outline.outline(make_fx(function, tracing_mode="symbolic")(*inputs)).graph
    assert sorted(model.device for model in models) == ["cpu", "cpu", "cuda:1"]
    assert graph.find_nodes(op="call_function", target=torch.ops.aten._to_copy.default)
