"""Serializes each kind of source. Imports a framework only for a source that is of it."""

import os
import sys
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from . import _arrays, _core
from ._built_ins import BuiltIns
from ._errors import Error
from ._options import encode


def serialize(source: object, outputs: list[str] | None) -> tuple[_core.Source, list[str] | None]:
    """The source, and the names that `outputs` have in it."""
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        if not os.path.isfile(os.path.join(path, "saved_model.pb")):
            return _core.Source.read(encode(path, "the path")), outputs
        return _freeze(Path(path), outputs, path)
    if _is_message(source, "onnx.ModelProto"):
        return _serialize_onnx(source), outputs
    if _is_message(source, "tensorflow.GraphDef"):
        return _freeze(source, outputs, "<GraphDef>")
    if _is_instance(source, "tensorflow", "types.experimental.ConcreteFunction"):
        return _freeze(source, outputs, "<ConcreteFunction>")
    if _is_instance(source, "torch.export", "ExportedProgram"):
        return _serialize_program(source), outputs
    raise Error(
        "expected a path, an onnx.ModelProto, a GraphDef, a TensorFlow concrete function, a "
        f"torch.export.ExportedProgram or a tensor_opt.Module, but got {type(source).__name__}"
    )


def find_built_ins(source: Any, bound: Container[str]) -> BuiltIns:
    if not _is_instance(source, "torch.export", "ExportedProgram"):
        return {}
    from ._torch import export

    return export.find_built_ins(source, bound)


def make_torch_source(graph: str, constants: Iterable[object]) -> _core.Source:
    source = _core.Source.create(_core.Format.TORCH, graph.encode(), b"<PyTorch graph>")
    for index, constant in enumerate(constants):
        source.add_constant(_arrays.normalize(constant, f"constant {index}"))
    return source


def _is_message(source: object, full_name: str) -> bool:
    return getattr(getattr(type(source), "DESCRIPTOR", None), "full_name", None) == full_name


def _is_instance(source: object, module: str, path: str) -> bool:
    """No instance can exist before its module is imported."""
    found: Any = sys.modules.get(module)
    for name in path.split("."):
        found = getattr(found, name, None)
    return found is not None and isinstance(source, found)


def _freeze(source: Any, outputs: list[str] | None, name: str) -> tuple[_core.Source, list[str]]:
    from ._tensorflow import freeze

    graph, names = freeze(source, outputs)
    return _core.Source.create(_core.Format.GRAPHDEF, graph, encode(name, "the path")), names


def _serialize_program(program: Any) -> _core.Source:
    from ._torch import export

    return make_torch_source(*export.serialize(program))


def _serialize_onnx(model: Any) -> _core.Source:
    from google.protobuf.message import EncodeError

    if (name := _find_external_tensor(model)) is not None:
        raise Error(
            f"tensor {name!r} has external data, and a ModelProto has no folder to find it in: "
            "pass the model's path, or call onnx.load_external_data_for_model first"
        )
    try:
        data = model.SerializeToString()
    except (EncodeError, ValueError) as error:
        raise Error(
            f"the ModelProto cannot be serialized ({error}). If it exceeds 2 GB, save it with "
            "onnx.save(..., save_as_external_data=True) and pass the path"
        ) from error
    return _core.Source.create(_core.Format.ONNX, data, b"<ModelProto>")


def _find_external_tensor(message: Any) -> str | None:
    if _is_message(message, "onnx.TensorProto"):
        return str(message.name) if message.data_location == message.EXTERNAL else None
    for field, value in message.ListFields():
        if field.message_type is None or field.message_type.name == "ValueInfoProto":
            continue
        for child in value if isinstance(value, Iterable) else [value]:
            if (name := _find_external_tensor(child)) is not None:
                return name
    return None
