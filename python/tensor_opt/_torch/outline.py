"""Replaces regions of a functional ATen graph by calls of compiled models."""

import logging
from collections.abc import Callable

import torch
from torch import fx

from tensor_opt._errors import Error
from tensor_opt._model import compile_torch_graph
from tensor_opt._torch.export import serialize_graph
from tensor_opt._torch.nodes import example, memory_order
from tensor_opt._torch.regions import Partition

log = logging.getLogger("tensor_opt")

# What stands for each node of the original graph in a new one.
Copies = dict[fx.Node, fx.Node]


def outline(module: fx.GraphModule) -> fx.GraphModule:
    """An equivalent graph, whose tensors also keep their strides."""
    partition = Partition(module.graph)
    graph = fx.Graph()
    copies: Copies = {}
    for step in partition.steps:
        if isinstance(step, fx.Node):
            _copy(step, graph, copies)
            continue
        inputs, outputs = partition.inputs(step), partition.outputs(step)
        try:
            run = _compile(_extract(step, inputs, outputs))
        except Error as error:
            log.warning("leaving a region to PyTorch: %s", error)
            for node in step:
                _copy(node, graph, copies)
            continue
        log.info("compiled %s", ", ".join(node.name for node in step))
        call = graph.call_function(run, tuple(_to_memory(copies[x], x) for x in inputs))
        for position, node in enumerate(outputs):
            copies[node] = _from_memory(fx.Proxy(call)[position].node, node)
    return fx.GraphModule(module, graph)


def _copy(node: fx.Node, graph: fx.Graph, copies: Copies) -> fx.Node:
    """Also copies the free nodes that `node` reads, since no step holds them."""
    if node not in copies:
        for operand in node.all_input_nodes:
            _copy(operand, graph, copies)
        copies[node] = graph.node_copy(node, copies.__getitem__)
    return copies[node]


def _extract(
    region: list[fx.Node], inputs: list[fx.Node], outputs: list[fx.Node]
) -> fx.GraphModule:
    graph = fx.Graph()
    copies: Copies = {}
    placeholders = [graph.placeholder(node.name) for node in inputs]
    for node, placeholder in zip(inputs, placeholders, strict=True):
        order, value = _stored_order(node), example(node)
        placeholder.meta["val"] = value.permute(order) if order else value
        copies[node] = _from_memory(placeholder, node)
    for node in region:
        _copy(node, graph, copies)
    graph.output(tuple(_to_memory(copies[node], node) for node in outputs))
    return fx.GraphModule({}, graph)


def _stored_order(node: fx.Node) -> list[int] | None:
    """The axes of a node's tensor in the order of memory, unless that is row-major.

    Models take and give row-major arrays, so a tensor crosses with its axes in this order.
    """
    value = example(node)
    order = memory_order(value) if isinstance(value, torch.Tensor) else None
    return order if order and order != sorted(order) else None


def _permute(node: fx.Node, order: list[int]) -> fx.Node:
    permuted = node.graph.call_function(torch.ops.aten.permute.default, (node, order))
    if "val" in node.meta:
        permuted.meta["val"] = example(node).permute(order)
    return permuted


def _to_memory(node: fx.Node, original: fx.Node) -> fx.Node:
    order = _stored_order(original)
    return _permute(node, order) if order else node


def _from_memory(node: fx.Node, original: fx.Node) -> fx.Node:
    order = _stored_order(original)
    return _permute(node, [order.index(axis) for axis in range(len(order))]) if order else node


def _compile(module: fx.GraphModule) -> Callable[..., list[torch.Tensor]]:
    model = compile_torch_graph(*serialize_graph(module))

    def run_region(*inputs: object) -> list[torch.Tensor]:
        return [torch.from_dlpack(result) for result in model.run_dlpack(*inputs)]

    return run_region
