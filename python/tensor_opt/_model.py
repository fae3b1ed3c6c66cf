"""Compiled models."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from . import _arrays, _core, _sources
from ._built_ins import BuiltIns, drop_built_ins
from ._module import serialize
from ._options import Bindings, Shapes, make_options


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

    def __call__(self, *inputs: object, out: object = None) -> Any:
        """Runs the model. Returns its one result as a NumPy array, or else a tuple of them.

        With `out`, an array or a tuple with one for each result, the results are computed in those
        arrays, which are returned instead.
        """
        inputs = self._drop_built_ins(inputs)
        results: Sequence[object] | None
        if out is not None:
            results = out if isinstance(out, tuple) else (out,)
            self._run_into(inputs, results)
        elif (results := self._core.run_numpy(inputs)) is None:
            results = self._core.run_numpy(self._normalize(inputs))
            assert results is not None
        return results[0] if len(results) == 1 else tuple(results)

    def run_dlpack(self, *inputs: object) -> list[Any]:
        """Runs the model. Returns a DLPack capsule for each result, for `torch.from_dlpack`."""
        inputs = self._drop_built_ins(inputs)
        if (results := self._core.run_dlpack(inputs)) is None:
            results = self._core.run_dlpack(self._normalize(inputs))
            assert results is not None
        return results

    def _run_into(self, inputs: tuple[object, ...], outputs: tuple[object, ...]) -> None:
        if self._core.run_into(inputs, outputs):
            return
        views = tuple(_arrays.view_output(value, f"output {k}") for k, value in enumerate(outputs))
        if not self._core.run_into(inputs, views):
            has_run = self._core.run_into(self._normalize(inputs), views)
            assert has_run

    def _drop_built_ins(self, arguments: tuple[object, ...]) -> tuple[object, ...]:
        if self._built_ins and len(arguments) == len(self._inputs) + len(self._built_ins):
            return drop_built_ins(arguments, self._built_ins)
        return arguments

    def _normalize(self, inputs: tuple[object, ...]) -> tuple[_arrays.Array, ...]:
        if len(inputs) != len(self._inputs):
            # The extension reports the count, which matters more than what the values are.
            return (_arrays.normalize(0, ""),) * len(inputs)
        return tuple(
            _arrays.normalize(value, f"input '{info.name}'", info.dtype)
            for value, info in zip(inputs, self._inputs, strict=True)
        )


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
