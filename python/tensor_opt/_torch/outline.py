"""Replaces regions of a functional ATen graph by calls of compiled models."""

import logging
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import fx
from torch.utils.dlpack import from_dlpack

from tensor_opt._errors import Error
from tensor_opt._model import compile_torch_graph
from tensor_opt._torch.export import serialize_graph
from tensor_opt._torch.nodes import example
from tensor_opt._torch.regions import Partition, find_devices

log = logging.getLogger("tensor_opt")

# What stands for each node of the original graph in a new one.
Copies = dict[fx.Node, fx.Node]
Runner = Callable[..., Sequence[torch.Tensor]]


def outline(module: fx.GraphModule, refused: Iterable[fx.Node] = ()) -> fx.GraphModule:
    """An equivalent graph, whose dense tensors also keep their strides."""
    partition = Partition(module.graph, refused)
    graph = fx.Graph()
    copies: Copies = {}
    for step in partition.steps:
        if isinstance(step, fx.Node):
            _copy(step, graph, copies)
            continue
        inputs, outputs = partition.inputs(step), partition.outputs(step)
        run = _compile(_extract(step, inputs, outputs))
        call = graph.call_function(run, tuple(_to_memory(copies[x], x) for x in inputs))
        for position, node in enumerate(outputs):
            result = graph.call_function(operator.getitem, (call, position))
            copies[node] = _from_memory(result, node)
    return fx.GraphModule(module, graph)


def _copy(node: fx.Node, graph: fx.Graph, copies: Copies) -> None:
    """Also copies the free nodes that `node` reads, since no step holds them."""
    # A chain of views may be longer than Python's stack is deep.
    pending = [node]
    while pending:
        node = pending.pop()
        if missing := [x for x in node.all_input_nodes if x not in copies]:
            pending += [node, *reversed(missing)]
        elif node not in copies:
            copies[node] = graph.node_copy(node, copies.__getitem__)


def _extract(
    region: Sequence[fx.Node], inputs: Sequence[fx.Node], outputs: Sequence[fx.Node]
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
    Axes of size 1 count too: convolutions choose the layout of their results by them.
    """
    value = example(node)
    if not isinstance(value, torch.Tensor):
        return None
    sizes = [_get_hint(size) for size in value.shape]
    strides = [_get_hint(stride) for stride in value.stride()]
    if 0 in strides:
        return None
    order = sorted(range(value.dim()), key=lambda axis: (-strides[axis], sizes[axis] <= 1))
    return order if order != sorted(order) else None


def _get_hint(size: int | torch.SymInt) -> int:
    """What a size was in the trace, where one that depends on data counts as 2."""
    if isinstance(size, int):
        return size
    if size.node.hint is not None:
        return int(size.node.hint)
    known = size.node.shape_env.backed_var_to_val
    expression = size.node.expr
    return int(expression.xreplace({x: known.get(x, 2) for x in expression.free_symbols}))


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


def _ops(region: fx.GraphModule) -> list[fx.Node]:
    calls = (node for node in region.graph.nodes if node.op == "call_function")
    return [node for node in calls if node.target is not operator.getitem]


def _is_refused(node: fx.Node) -> bool:
    """Whether the importer, which knows the node's op, lacks one of its arguments."""
    results = [user for user in node.users if user.target is operator.getitem] or [node]
    alone = _extract([node, *results], node.all_input_nodes, results)
    try:
        compile_torch_graph(*serialize_graph(alone), device="interpreter")
    except Error as error:
        log.info("leaving an op to PyTorch: %s", error)
        return True
    return False


def _fall_back(region: fx.GraphModule, error: Error) -> Runner:
    """Compiles what it can around the refused ops. PyTorch runs the rest."""
    if refused := [node for node in _ops(region) if _is_refused(node)]:
        region = outline(region, refused)
    else:
        log.warning("leaving a region to PyTorch: %s", error)

    # A graph can call a function, but no method.
    def run_graph(*inputs: object) -> Any:
        return region.forward(*inputs)

    return run_graph


def _compile(region: fx.GraphModule) -> Runner:
    (device,) = find_devices(region.graph.output_node().all_input_nodes)
    try:
        # Dynamo compiles again if the count of threads changes.
        model = compile_torch_graph(*serialize_graph(region), str(device), torch.get_num_threads())
    except Error as error:
        return _fall_back(region, error)
    names = ", ".join(node.name for node in _ops(region))
    log.info("compiled %s" if model.compile_count else "took %s from the cache", names)

    def run_region(*inputs: object) -> list[torch.Tensor]:
        return [from_dlpack(result) for result in model.run_dlpack(*inputs)]

    def run_cuda_region(*inputs: object) -> list[torch.Tensor]:
        # As arrays, sizes do not keep the call off the extension's quick way.
        arrays = tuple(np.array(x, np.int64) if type(x) is int else x for x in inputs)
        # A region that only makes tensors has no input to name its GPU.
        return model._run_cuda(arrays, for_torch=True)

    return run_region if device.type == "cpu" else run_cuda_region
