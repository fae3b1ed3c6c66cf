"""Compiled models."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from . import _arrays, _core, _sources
from ._built_ins import BuiltIns, drop_built_ins
from ._module import serialize
from ._options import Bindings, Shapes, make_options

_Result = TypeVar("_Result")


class ValueInfo(NamedTuple):
    """An input or a result of a model."""

    name: str
    dtype: str
    """NumPy's name for the element type, or "bfloat16"."""
    shape: tuple[int | None, ...] | None
    """A dynamic size is None, and so is the shape if the rank is unknown."""


class Model:
    """What `compile` returns. Any thread may call it, also in the child of a fork."""

    __module__ = "tensor_opt"

    def __init__(self, core: _core.Model, built_ins: BuiltIns | None = None) -> None:
        self._core = core
        self._built_ins = built_ins or {}
        self._inputs = tuple(ValueInfo(*info) for info in core.inputs())

    @property
    def inputs(self) -> tuple[ValueInfo, ...]:
        """The inputs that are not bound, in the order of a call's arguments."""
        return self._inputs

    @property
    def results(self) -> tuple[ValueInfo, ...] | None:
        """None if the model specializes, since their ranks then depend on the call."""
        if self._core.specializes():
            return None
        return tuple(ValueInfo(*info) for info in self._core.results())

    @property
    def compile_count(self) -> int:
        """How often the model has been compiled: once, unless it specializes."""
        return self._core.compile_count()

    def __call__(self, *inputs: object) -> Any:
        """Runs the model. Returns its one result as a NumPy array, or else a tuple of them."""
        results = self._core.run_numpy(inputs)
        if results is None:
            results = self._run_normalized(self._core.run_numpy, inputs)
        return results[0] if len(results) == 1 else tuple(results)

    def run_dlpack(self, *inputs: object) -> list[Any]:
        """Runs the model. Returns a DLPack capsule for each result, for `torch.from_dlpack`."""
        return self._run_normalized(self._core.run_dlpack, inputs)

    def _run_normalized(
        self,
        run: Callable[[tuple[object, ...]], list[_Result] | None],
        inputs: tuple[object, ...],
    ) -> list[_Result]:
        if len(inputs) == len(self._inputs) + len(self._built_ins):
            inputs = drop_built_ins(inputs, self._built_ins)
        if len(inputs) == len(self._inputs):
            arrays = [
                _arrays.normalize(value, f"input '{info.name}'", info.dtype)
                for value, info in zip(inputs, self._inputs, strict=True)
            ]
        else:
            # The extension reports the count, which matters more than what the values are.
            arrays = [_arrays.normalize(0, "")] * len(inputs)
        results = run(tuple(arrays))
        assert results is not None
        return results


def compile(
    source: object,
    device: str = "cpu",
    outputs: str | Iterable[str] | None = None,
    *,
    entry: str | None = None,
    shapes: Shapes | None = None,
    bindings: Bindings | None = None,
    threads: int | None = None,
) -> Model:
    """Compiles a model.

    Args:
        source: The path of a .mlir, .mlirbc, .onnx or .pb file or of a SavedModel folder, an
            onnx.ModelProto, a GraphDef, a TensorFlow concrete function, a
            torch.export.ExportedProgram or a Module.
        device: "cpu" or "interpreter".
        outputs: The results by name. For a GraphDef the default is the nodes that nothing reads.
        entry: The function to compile, in place of `main` or the only public one.
        shapes: Pinned shapes by input name. None leaves a size as the model declares it.
        bindings: Arrays by input name. These inputs become constants.
        threads: Counts the caller. The default is one for each CPU that the process may use.
    """
    serialized, names = serialize(source, outputs)
    options = make_options(names, entry, shapes, bindings, device, threads)
    core = _core.Model.compile(serialized, options)
    return Model(core, _sources.find_built_ins(source, bindings or ()))


def compile_torch_graph(
    graph: str, constants: Iterable[object], device: str = "cpu", threads: int | None = None
) -> Model:
    """Compiles the JSON and the constants that `_torch.export` writes."""
    options = make_options(None, None, None, None, device, threads)
    return Model(_core.Model.compile(_sources.make_torch_source(graph, constants), options))


def torch_ops() -> list[str]:
    """The names of the ATen ops that can be imported."""
    return _core.torch_ops()
