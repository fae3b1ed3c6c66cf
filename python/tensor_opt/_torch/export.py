"""Writes PyTorch's graphs as the JSON that lib/Import/Torch/Importer.cpp describes and reads."""

import json
from collections.abc import Container, Sequence
from typing import Any

import torch
from torch import fx
from torch.export import ExportedProgram
from torch.export.graph_signature import ConstantArgument, InputKind, OutputKind

from tensor_opt._built_ins import BuiltIns
from tensor_opt._errors import Error
from tensor_opt._torch.guards import TRACED_MINIMUM, write_guards
from tensor_opt._torch.nodes import NMS, Json, Writer, describe
from tensor_opt._torch.prepare import prepare


def serialize(program: ExportedProgram) -> tuple[str, list[torch.Tensor]]:
    """The JSON of an exported program, and the constants that it refers to by position."""
    prepared = prepare(program)
    signature = prepared.graph_signature
    mutated = [
        repr(spec.target) for spec in signature.output_specs if spec.kind.name.endswith("MUTATION")
    ]
    if mutated:
        raise Error(
            f"the program changes {', '.join(mutated)} in place, but a model cannot change its "
            "inputs, parameters or buffers: work on a clone, and export in eval mode"
        )

    writer = Writer([])
    state = {**prepared.state_dict, **prepared.constants}
    placeholders = prepared.graph.find_nodes(op="placeholder")
    # One entry for each leaf of the user's arguments: None if export has baked it in.
    leaves: list[fx.Node | None] = []
    for node, spec in zip(placeholders, signature.input_specs, strict=True):
        if spec.kind == InputKind.USER_INPUT:
            leaves.append(None if isinstance(spec.arg, ConstantArgument) else node)
        elif node.users:
            writer.add_constant(node, state.get(spec.target or ""))
    write_guards(writer, program, leaves)
    writer.add_nodes(prepared.graph_module)

    returned = zip(prepared.graph.output_node().args[0], signature.output_specs, strict=True)
    outputs = [value for value, spec in returned if spec.kind == OutputKind.USER_OUTPUT]
    inputs = [leaf for leaf in leaves if leaf is not None]
    # The sizes that export derives need not hold where an input's size is 0 or 1.
    exact = all(
        bounds.lower > TRACED_MINIMUM
        for size, bounds in program.range_constraints.items()
        if not str(size).startswith("u")
    )
    return _dump(writer, inputs, [value for value in outputs if value is not None], exact)


def find_built_ins(program: ExportedProgram, bound: Container[str]) -> BuiltIns:
    """The arguments whose values export has built in. Positions do not count `bound` inputs."""
    specs = program.graph_signature.input_specs
    given = [s.arg for s in specs if s.kind == InputKind.USER_INPUT and s.arg.name not in bound]
    return {
        position: (argument.name, argument.value)
        for position, argument in enumerate(given)
        if isinstance(argument, ConstantArgument)
    }


def serialize_graph(module: fx.GraphModule) -> tuple[str, list[torch.Tensor]]:
    """The same for a functional ATen graph with `meta["val"]`, whose guards the caller checks.

    A SymInt, SymFloat or SymBool is passed and returned as an i64, f64 or i1 tensor of rank 0.
    """
    writer = Writer([])
    writer.add_nodes(module)
    outputs: Any = module.graph.output_node().args[0]
    return _dump(writer, module.graph.find_nodes(op="placeholder"), outputs, exact=True)


def _dump(
    writer: Writer, inputs: Sequence[fx.Node], outputs: Sequence[object], exact: bool
) -> tuple[str, list[torch.Tensor]]:
    # PyTorch traces as if `nms` kept two boxes or more.
    exact = exact and all(node["op"] != NMS for node in writer.nodes)
    graph: Json = {
        "inputs": [{"name": node.name, **describe(node.meta["val"])} for node in inputs],
        "nodes": writer.nodes,
        "outputs": [writer.encode(value) for value in outputs],
        "exact_sizes": exact,
    }
    return json.dumps(graph), writer.constants
