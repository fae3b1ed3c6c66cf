"""Turns TensorFlow's objects into a frozen GraphDef.

Freezing only replaces what a function captures by constants: the importer reads calls, control flow
and variable reads as they were traced. So no optimizer runs, and no op is fused or lowered.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import Error

_NODE_NAME = re.compile(r"[\w./-]+")


def freeze(source: Any, outputs: list[str] | None) -> tuple[bytes, list[str]]:
    """The graph and its output names, for a GraphDef, a concrete function or a SavedModel."""
    if isinstance(source, Path):
        # The variables live only as long as the loaded object.
        loaded = _load(source)
        return freeze(_choose_signature(loaded.signatures, source), outputs)
    if hasattr(source, "SerializeToString"):
        return _serialize(source), outputs or []
    graph = source.graph.as_graph_def()
    _replace_captures(graph, source)
    _declare_inputs(graph, source)
    names = _name_outputs(graph, source, outputs)
    return _serialize(graph), names


def _load(folder: Path) -> Any:
    try:
        import tensorflow as tf
    except ImportError as error:
        raise Error(f"{folder}: reading a SavedModel needs TensorFlow") from error
    try:
        return tf.saved_model.load(str(folder))
    except Exception as error:
        raise Error(f"{folder}: TensorFlow cannot load the SavedModel: {error}") from error


def _choose_signature(signatures: Mapping[str, Any], folder: Path) -> Any:
    if "serving_default" in signatures:
        return signatures["serving_default"]
    if len(signatures) == 1:
        return next(iter(signatures.values()))
    raise Error(
        f"{folder}: the SavedModel has the signatures {sorted(signatures)}, but none is "
        "'serving_default'; load it and pass the concrete function"
    )


def _replace_captures(graph: Any, function: Any) -> None:
    import tensorflow as tf

    nodes = {node.name: node for node in graph.node}
    variables = {id(variable.handle): variable for variable in function.variables}
    captures = function.captured_inputs
    count = len(function.inputs) - len(captures)
    for placeholder, capture in zip(function.inputs[count:], captures, strict=True):
        value = variables.get(id(capture), capture)
        # The importer refuses any other resource, if it is read.
        if value.dtype in (tf.resource, tf.variant):
            continue
        if not hasattr(value, "numpy") or not tf.executing_eagerly():
            raise Error(f"the function captures {value.name!r}, which has no value yet")
        node = nodes[placeholder.op.name]
        node.op = "Const"
        node.ClearField("attr")
        node.attr["dtype"].type = value.dtype.as_datatype_enum
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value.numpy(), value.dtype))


def _declare_inputs(graph: Any, function: Any) -> None:
    """Makes the function's arguments the graph's only inputs, in their order."""
    order = {tensor.op.name: index for index, tensor in enumerate(function.inputs)}
    # A function that is cut from a larger graph may feed a placeholder that has a default, and may
    # keep others that nothing needs.
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op == "PlaceholderWithDefault" and node.name in order:
            node.op = "Placeholder"
            node.ClearField("input")
        elif node.op == "Placeholder" and node.name not in order:
            del graph.node[index]
    graph.node.sort(key=lambda node: order.get(node.name, len(order)))


def _name_outputs(graph: Any, function: Any, outputs: list[str] | None) -> list[str]:
    """A function that returns a dictionary of tensors lends its keys as names."""
    import tensorflow as tf

    names = [tensor.name.removesuffix(":0") for tensor in function.outputs]
    if not outputs and not names:
        raise Error("the function returns no tensor")
    results = function.structured_outputs
    if not isinstance(results, Mapping) or not all(
        isinstance(key, str) and isinstance(value, tf.Tensor | tf.TensorSpec)
        for key, value in results.items()
    ):
        return outputs or names
    by_key: dict[str, str] = dict(zip(sorted(results), names, strict=True))
    taken = {operation.name for operation in function.graph.get_operations()}
    for key, name in by_key.items():
        if key not in taken and _NODE_NAME.fullmatch(key):
            by_key[key] = graph.node.add(name=key, op="Identity", input=[name]).name
    return [by_key.get(name, name) for name in outputs or list(by_key)]


def _serialize(graph: Any) -> bytes:
    from google.protobuf.message import EncodeError

    try:
        return bytes(graph.SerializeToString())
    except (EncodeError, ValueError) as error:
        raise Error(f"the graph cannot be serialized, and may exceed 2 GB: {error}") from error
