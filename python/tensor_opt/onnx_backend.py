"""tensor-opt as an ONNX backend. The module itself serves as one too."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import onnx
import onnx.backend.base
import onnx.defs
import onnx.helper

from ._errors import Error
from ._model import compile
from ._options import list_outputs

__all__ = [
    "Backend",
    "BackendRep",
    "InterpreterBackend",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]


class BackendRep(onnx.backend.base.BackendRep):
    """A prepared model."""

    def __init__(self, model: onnx.ModelProto, device: str, **options: Any) -> None:
        outputs = list_outputs(options.pop("outputs", None))
        self.model = compile(model, device, outputs, **options)
        names = outputs or [output.name for output in model.graph.output]
        self._outputs = onnx.backend.base.namedtupledict("Outputs", names)

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a list, a dict by name or one array. Results can be indexed by name too."""
        if isinstance(inputs, Mapping):
            inputs = self._order(inputs)
        elif not isinstance(inputs, list | tuple):
            inputs = [inputs]
        results = self.model(*inputs)
        return self._outputs(*(results if isinstance(results, tuple) else [results]))

    def _order(self, feeds: Mapping[str, object]) -> list[object]:
        names = [info.name for info in self.model.inputs]
        if feeds.keys() != set(names):
            raise Error(
                f"expected the inputs {names}, but got {list(feeds)}; "
                "an initializer can be replaced only by prepare(..., bindings=...)"
            )
        return [feeds[name] for name in names]


class Backend(onnx.backend.base.Backend):
    """Compiles for the CPU."""

    target: ClassVar[str] = "cpu"

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.upper() in ("CPU", "CPU:0")

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> BackendRep:
        """Takes the keywords of `tensor_opt.compile`, and ignores others, as BackendTest needs."""
        if not isinstance(model, onnx.ModelProto):
            raise Error(f"expected an onnx.ModelProto, but got {type(model).__name__}")
        if not cls.supports_device(device):
            raise Error(f"device {device!r} is not supported: expected CPU")
        known = kwargs.keys() & {"outputs", "shapes", "bindings", "threads", "cache", "cache_size"}
        return BackendRep(model, cls.target, **{key: kwargs[key] for key in known})

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Any, device: str = "CPU", **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device, **kwargs).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node, in the newest opset or in `opset_version`. Result types are inferred."""
        feeds = _name_inputs(node, inputs)
        graph = onnx.helper.make_graph(
            [node],
            node.op_type,
            [_describe(name, array) for name, array in feeds.items()],
            [onnx.helper.make_empty_tensor_value_info(name) for name in node.output if name],
        )
        opset = kwargs.pop("opset_version", onnx.defs.onnx_opset_version())
        model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", opset)])
        return cls.run_model(model, feeds, device, **kwargs)


class InterpreterBackend(Backend):
    """Runs the reference interpreter."""

    target = "interpreter"


def _name_inputs(node: onnx.NodeProto, inputs: Any) -> dict[str, np.ndarray[Any, Any]]:
    """A list has a value for each input that is not left out, or for each distinct one."""
    names = [name for name in node.input if name]
    if not isinstance(inputs, Mapping):
        values = inputs if isinstance(inputs, list | tuple) else [inputs]
        keys = names if len(values) == len(names) else list(dict.fromkeys(names))
        if len(values) != len(keys):
            raise Error(f"expected the inputs {names}, but got {len(values)} values")
        inputs = dict(zip(keys, values, strict=True))
    if inputs.keys() != set(names):
        raise Error(f"expected the inputs {names}, but got {list(inputs)}")
    return {name: np.asarray(inputs[name]) for name in names}


def _describe(name: str, array: np.ndarray[Any, Any]) -> onnx.ValueInfoProto:
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    try:
        element_type = onnx.helper.np_dtype_to_tensor_dtype(native)
    except (KeyError, ValueError) as error:
        raise Error(f"input '{name}': ONNX has no element type {array.dtype}") from error
    return onnx.helper.make_tensor_value_info(name, element_type, array.shape)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
