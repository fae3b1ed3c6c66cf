"""Has PyTorch rewrite what the importer lacks: mutation, and ops that decompose into others."""

import operator
from collections.abc import Iterator
from typing import Any

import torch
from torch import fx
from torch._ops import OpOverload
from torch.export import ExportedProgram

from tensor_opt import _core
from tensor_opt._errors import Error
from tensor_opt._torch.nodes import example, op_name

SUPPORTED_OPS = frozenset(_core.torch_ops())
# Their schemas do not say that they return views.
UNDECLARED_VIEWS = {
    *("aten._unsafe_view", "aten.unsafe_split", "aten.unsafe_split_with_sizes", "aten.lift"),
}
# The layers of networks, none of which returns its operand.
LAYERS = frozenset(
    name
    for name in SUPPORTED_OPS
    if any(word in name for word in ("conv", "max_pool", ".avg_pool", "batch_norm", "attention"))
    or name.endswith(("group_norm", "instance_norm", "layer_norm", "rms_norm", "linear"))
)


def prepare(program: ExportedProgram) -> ExportedProgram:
    """An equivalent program. Tracing it again is slow, so that happens only if it is needed."""
    if all(_is_importable(node) for node in _calls(program.graph_module)):
        return program
    table: Any = torch.export.default_decompositions()
    for op in list(table.keys()):
        if op_name(op) in SUPPORTED_OPS:
            table.pop(op)
    try:
        prepared: ExportedProgram = program.run_decompositions(table)
    except Exception as error:
        raise Error(f"PyTorch cannot decompose the program: {error}") from error
    return prepared


def _calls(module: fx.GraphModule) -> Iterator[fx.Node]:
    for each in module.modules():
        if isinstance(each, fx.GraphModule):
            yield from (node for node in each.graph.nodes if node.op == "call_function")


def _is_importable(node: fx.Node) -> bool:
    name = op_name(node.target)
    # A batch norm writes only in training, which the importer refuses.
    if node.target is torch.ops.aten._native_batch_norm_legit.default:
        return True
    if isinstance(node.target, OpOverload) and node.target._schema.is_mutable:
        return name.endswith("_") and name[:-1] in SUPPORTED_OPS and _changes_unseen(node)
    return name in SUPPORTED_OPS or node.target is operator.getitem


def _changes_unseen(node: fx.Node) -> bool:
    """Whether an in-place op equals its functional form, since only it sees what it changes."""
    changed = node.args[0]
    if not isinstance(changed, fx.Node) or len(changed.users) > 1 or not _owns_memory(changed):
        return False
    # In place, the result keeps its type where the functional form would promote it.
    operands = [example(each) for each in node.all_input_nodes]
    return len({each.dtype for each in operands if isinstance(each, torch.Tensor)}) == 1


def _owns_memory(node: fx.Node) -> bool:
    op = node.target
    if not isinstance(op, OpOverload) or op_name(op) in UNDECLARED_VIEWS:
        return False
    # An earlier in-place op is judged on its own. A composite op may return its operand.
    is_composite = op.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd)
    return op._schema.is_mutable or op_name(op) in LAYERS or not (op.is_view or is_composite)
