"""Chooses the regions of a functional ATen graph that are worth compiling."""

import operator
from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import fx
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves

from tensor_opt._torch.nodes import ELEMENT_TYPES, NUMBER_TYPES, example, op_name
from tensor_opt._torch.prepare import LAYERS, SUPPORTED_OPS, UNDECLARED_VIEWS

# PyTorch for ROCm calls AMD's GPUs "cuda" too.
DEVICE_TYPES = ("cpu",) if torch.version.hip else ("cpu", "cuda")
# One of these makes a region: PyTorch's kernels for them are far from the speed of memory.
SAMPLERS = (
    *("aten.upsample_", "aten._upsample_", "aten.grid_sampler", "aten.affine_grid_generator"),
    *("torchvision.roi_align", "torchvision.nms"),
)
# Without one, a region must save this many passes over memory, to pay for compiling and calling.
MIN_PASSES = 3
# Here weights are inputs, which we could neither fold nor pack ahead, so layers and products stay
# with PyTorch's libraries. The others depend on strides or on the random generator, or only hand a
# value to Python.
LEFT_TO_PYTORCH = {
    *LAYERS,
    *("aten.mm", "aten.bmm", "aten.mv", "aten.dot", "aten.matmul"),
    *("aten.addmm", "aten.addmv", "aten.addbmm", "aten.baddbmm", "aten.einsum"),
    *("aten.as_strided", "aten.as_strided_scatter"),
    *("aten.dropout", "aten.native_dropout", "aten._local_scalar_dense"),
}
# PyTorch's results of these may have gaps and an offset, which `as_strided` sees. Ours have none.
MAY_LEAVE_GAPS = {
    *("aten.slice_scatter", "aten.select_scatter", "aten.diagonal_scatter", "aten.copy"),
    *("aten.empty_strided", "prims.copy_strided"),
}


def find_devices(nodes: Iterable[fx.Node]) -> set[torch.device]:
    values = tree_leaves([example(node) for node in nodes])
    return {value.device for value in values if isinstance(value, torch.Tensor)}


def _has_our_types(node: fx.Node) -> bool:
    def is_ours(value: object) -> bool:
        if not isinstance(value, torch.Tensor):
            return type(value) in NUMBER_TYPES
        is_dense = value.layout == torch.strided and not value.is_nested
        return is_dense and value.device.type in DEVICE_TYPES and value.dtype in ELEMENT_TYPES

    nodes = (node, *node.all_input_nodes)
    values = tree_leaves([example(each) for each in nodes])
    return all(map(is_ours, values)) and len(find_devices(nodes)) <= 1


def _is_view(node: fx.Node) -> bool:
    op = node.target
    return isinstance(op, OpOverload) and (op.is_view or op_name(op) in UNDECLARED_VIEWS)


class Partition:
    """Regions, and an order in which they and the other nodes can run.

    Views and arithmetic on sizes are *free*: they belong to no region, and are repeated wherever
    they are read. So a region sees through them, and PyTorch's aliases stay aliases.
    """

    def __init__(self, graph: fx.Graph, refused: Iterable[fx.Node] = ()) -> None:
        self._left = set(refused)
        if any(op_name(node.target).startswith("aten.as_strided") for node in graph.nodes):
            self._left |= {node for node in graph.nodes if op_name(node.target) in MAY_LEAVE_GAPS}
        if len(find_devices(graph.nodes)) > 1:
            # A size could otherwise tie a tensor of one device to a region on another.
            numbers = (node for node in graph.nodes if type(example(node)) in NUMBER_TYPES)
            self._left |= {node for node in numbers if find_devices(node.all_input_nodes)}
        self.free: set[fx.Node] = set()
        self._ours: set[fx.Node] = set()
        # The nearest nodes that are not free, upstream and downstream.
        self._sources: dict[fx.Node, dict[fx.Node, None]] = {}
        self._readers: dict[fx.Node, list[fx.Node]] = defaultdict(list)
        for node in graph.nodes:
            self._add(node)
        nodes = [node for node in graph.nodes if node not in self.free]
        self._stage = self._assign_stages(nodes)
        # A step is a region, in graph order, or one node for PyTorch.
        self.steps: list[list[fx.Node] | fx.Node] = []
        for group in self._group(nodes):
            if group[0] in self._ours and self._gains(group):
                self.steps.append(group)
            else:
                self.steps.extend(group)

    def inputs(self, region: list[fx.Node]) -> list[fx.Node]:
        members = set(region)
        read = {source: None for node in region for source in self._sources[node]}
        return [node for node in read if node not in members]

    def outputs(self, region: list[fx.Node]) -> list[fx.Node]:
        members = set(region)
        return [node for node in region if not members.issuperset(self._readers[node])]

    def _add(self, node: fx.Node) -> None:
        self._sources[node] = {
            source: None
            for each in node.all_input_nodes
            for source in (self._sources[each] if each in self.free else [each])
        }
        if node.target is operator.getitem:
            # A pick from a tuple goes with the op that makes the tuple.
            for kind in (self.free, self._ours):
                if node.args[0] in kind:
                    kind.add(node)
        elif self._is_supported(node):
            is_free = _is_view(node) or type(example(node)) in NUMBER_TYPES
            (self.free if is_free else self._ours).add(node)
        if node not in self.free:
            for source in self._sources[node]:
                self._readers[source].append(node)

    def _is_supported(self, node: fx.Node) -> bool:
        if node.op != "call_function" or node.is_impure() or node in self._left:
            return False
        name = op_name(node.target)
        return name in SUPPORTED_OPS and name not in LEFT_TO_PYTORCH and _has_our_types(node)

    def _assign_stages(self, nodes: list[fx.Node]) -> dict[fx.Node, int]:
        """In each stage our nodes run, then PyTorch's, so no region waits for its own results."""
        stage: dict[fx.Node, int] = {}
        latest = 0
        for node in nodes:
            is_ours = node in self._ours
            waits = [stage[x] + (is_ours and x not in self._ours) for x in self._sources[node]]
            if is_ours:
                stage[node] = max(waits, default=0)
            else:
                # PyTorch's nodes keep their order, as random numbers and side effects need.
                stage[node] = latest = max([latest, *waits])
        # What only our nodes read joins the first of them.
        for node in reversed(nodes):
            readers = self._readers[node]
            if node in self._ours and readers and self._ours.issuperset(readers):
                stage[node] = min(stage[reader] for reader in readers)
        # A tuple cannot leave a region.
        for node in nodes:
            if node in self._ours and node.target is operator.getitem:
                stage[node] = stage[node.all_input_nodes[0]]
        return stage

    def _group(self, nodes: list[fx.Node]) -> Iterable[list[fx.Node]]:
        """Our nodes that are connected within a stage, and each other node alone, in order."""
        leaders: dict[fx.Node, fx.Node] = {}
        for first in nodes:
            pending = [first]
            while pending:
                node = pending.pop()
                if node in leaders:
                    continue
                leaders[node] = first
                if node in self._ours:
                    near = (*self._sources[node], *self._readers[node])
                    stage = self._stage[node]
                    pending += [x for x in near if x in self._ours and self._stage[x] == stage]
        groups: dict[fx.Node, list[fx.Node]] = defaultdict(list)
        for node in nodes:
            groups[leaders[node]].append(node)

        def position(group: list[fx.Node]) -> tuple[bool, int, bool]:
            node = group[0]
            return node.op == "output", self._stage[node], node not in self._ours

        return sorted(groups.values(), key=position)

    def _gains(self, region: list[fx.Node]) -> bool:
        if not self.outputs(region):
            return False
        if any(op_name(node.target).startswith(SAMPLERS) for node in region):
            return True
        # Each op is a pass, and so is each strided view that it reads.
        kernels = [node for node in region if node.target is not operator.getitem]
        views = {x for node in kernels for x in node.all_input_nodes if _is_view(x)}
        return len(kernels) + len(views) >= MIN_PASSES
