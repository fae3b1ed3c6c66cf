"""Compiled models."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from . import _arrays, _core, _pickling, _sources
from ._built_ins import BuiltIns, drop_built_ins
from ._cache import Cache, CacheChoice, CacheSize
from ._cuda import CudaCall
from ._errors import Error
from ._module import serialize
from ._options import Bindings, Shapes, encode, encode_path, make_options, split_device


class ValueInfo(NamedTuple):
    """An input or a result of a model."""

    name: str
    dtype: str
    """NumPy's name for the element type, or "bfloat16"."""
    shape: tuple[int | None, ...] | None
    """A dynamic size is None, and so is the shape if the rank is unknown."""


ValueInfo.__module__ = "tensor_opt"


class Model:
    """From `compile` or `load`. Any thread may call it; on the CPU also in the child of a fork.

    It pickles with its code, so another process can call it without compiling.
    """

    __module__ = "tensor_opt"

    def __init__(
        self,
        core: _core.Model,
        built_ins: BuiltIns | None = None,
        ordinal: int | None = None,
        threads: int | None = None,
        cache: CacheChoice | None = None,
        earlier_compiles: int = 0,
    ) -> None:
        self._core = core
        # As the user gave them, so that another machine fills in its own defaults.
        self._threads = threads
        self._cache = cache or CacheChoice()
        self._earlier_compiles = earlier_compiles
        self._built_ins = built_ins or {}
        self._inputs = tuple(ValueInfo(*info) for info in core.inputs())
        self._ordinal = ordinal
        self._is_cuda = core.device() == "cuda"
        # That of every call, unless the model is for CUDA.
        self._placement = _core.Placement(ordinal or 0, 0, False, False)

    @property
    def device(self) -> str:
        """As `compile` takes it."""
        return self._core.device() + ("" if self._ordinal is None else f":{self._ordinal}")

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
        """How often the model has been compiled. Code from the cache or a pickle does not count."""
        return self._core.compile_count() - self._earlier_compiles

    def __call__(self, *inputs: object, out: object = None, stream: object = None) -> Any:
        """Runs the model. Returns its one result as a NumPy array, or else a tuple of them.

        With `out`, an array or a tuple with one for each result, the results are computed in those
        arrays, which are returned instead.

        A CUDA model also takes arrays on its GPU, and then leaves the results there: as tensors on
        the current stream if an array is PyTorch's, or else each as a `CudaArray` on `stream`.
        """
        inputs = self._drop_built_ins(inputs)
        if stream is not None and not self._is_cuda:
            raise Error(f"only a CUDA model takes a stream, but this one is for {self.device}")
        results: Sequence[object] | None
        if out is not None:
            results = out if isinstance(out, tuple) else (out,)
            self._run_into(inputs, results, stream)
        elif self._is_cuda:
            results = self._run_cuda(inputs, stream)
        elif (results := self._core.run(self._placement, inputs)) is None:
            results = self._run(self._core.run, inputs)
        return results[0] if len(results) == 1 else tuple(results)

    def run_dlpack(self, *inputs: object) -> list[Any]:
        """Runs the model. Returns a DLPack capsule for each result, for `torch.from_dlpack`."""
        inputs = self._drop_built_ins(inputs)
        if self._is_cuda:
            return self._run(self._core.run_dlpack, inputs, self._place(inputs))
        if (results := self._core.run_dlpack(self._placement, inputs)) is None:
            results = self._run(self._core.run_dlpack, inputs)
        return results

    def save(
        self, path: str | os.PathLike[str], *, cpu: str | None = None, triple: str | None = None
    ) -> None:
        """Writes a shared library for `load`, tensor-run or C.

        It holds the code that the model has, for this machine's CPU. With either keyword the model
        is compiled again, which a loaded one cannot be.

        Args:
            path: The file, which is replaced in one step.
            cpu: As LLVM names it, such as "x86-64-v3". With `triple` the default is the baseline.
            triple: The system, such as "aarch64-linux-gnu".
        """
        options = make_options()
        options.set_target(
            b"" if triple is None else encode(triple, "triple"),
            b"" if cpu is None else encode(cpu, "cpu"),
        )
        self._core.save(encode_path(path), options)

    # Stored pickles depend on these keys, and on no name but `tensor_opt.Model`.
    def __getstate__(self) -> dict[str, Any]:
        return {
            "archive": self._core.serialize(),
            "built_ins": self._built_ins,
            "ordinal": self._ordinal,
            "threads": self._threads,
            "cache": self._cache.place,
            "cache_size": self._cache.size,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        try:
            threads, cache = state["threads"], CacheChoice(state["cache"], state["cache_size"])
            core, earlier = _pickling.restore(state["archive"], threads, cache)
            Model.__init__(
                self, core, state["built_ins"], state["ordinal"], threads, cache, earlier
            )
        except (KeyError, TypeError) as error:
            raise Error(f"the pickled model is damaged: {error!r}") from error

    def _run_cuda(
        self, inputs: tuple[object, ...], stream: object = None, for_torch: bool = False
    ) -> list[Any]:
        if stream is None and (results := self._core.run_torch(self._ordinal, inputs)) is not None:
            return results
        call = self._place(inputs, (), stream, for_torch)
        return [call.wrap(result) for result in self._run(self._core.run, inputs, call)]

    def _run(
        self,
        method: Callable[[_core.Placement, tuple[object, ...]], list[Any] | None],
        inputs: tuple[object, ...],
        call: CudaCall | None = None,
    ) -> list[Any]:
        results = method(call.placement if call else self._placement, self._normalize(inputs, call))
        assert results is not None
        return results

    def _run_into(
        self, inputs: tuple[object, ...], outputs: tuple[object, ...], stream: object
    ) -> None:
        call = self._place(inputs, outputs, stream) if self._is_cuda else None
        placement = call.placement if call else self._placement
        if self._core.run_into(placement, inputs, outputs):
            return
        views = tuple(
            call.view(value, what, is_output=True)
            if call and call.holds(value)
            else _arrays.view_output(value, what)
            for what, value in _name_outputs(outputs)
        )
        if not self._core.run_into(placement, inputs, views):
            has_run = self._core.run_into(placement, self._normalize(inputs, call), views)
            assert has_run

    def _place(
        self,
        inputs: tuple[object, ...],
        outputs: tuple[object, ...] = (),
        stream: object = None,
        for_torch: bool = False,
    ) -> CudaCall:
        names = (f"input '{info.name}'" for info in self._inputs)
        arrays = [*zip(names, inputs, strict=False), *_name_outputs(outputs)]
        return CudaCall(arrays, self._ordinal, stream, for_torch=for_torch)

    def _drop_built_ins(self, arguments: tuple[object, ...]) -> tuple[object, ...]:
        if self._built_ins and len(arguments) == len(self._inputs) + len(self._built_ins):
            return drop_built_ins(arguments, self._built_ins)
        return arguments

    def _normalize(self, inputs: tuple[object, ...], call: CudaCall | None) -> tuple[object, ...]:
        if len(inputs) != len(self._inputs):
            # The extension reports the count, which matters more than what the values are.
            return (_arrays.normalize(0, ""),) * len(inputs)
        return tuple(
            call.view(value, f"input '{info.name}'", is_output=False)
            if call and call.holds(value)
            else _arrays.normalize(value, f"input '{info.name}'", info.dtype)
            for value, info in zip(inputs, self._inputs, strict=True)
        )


def _name_outputs(outputs: tuple[object, ...]) -> list[tuple[str, object]]:
    return [(f"output {k}", value) for k, value in enumerate(outputs)]


def compile(
    source: object,
    device: str = "cpu",
    outputs: str | Iterable[str] | None = None,
    *,
    entry: str | None = None,
    shapes: Shapes | None = None,
    bindings: Bindings | None = None,
    threads: int | None = None,
    cache: Cache = None,
    cache_size: CacheSize = None,
) -> Model:
    """Compiles a model, or takes its code from the cache on disk.

    Args:
        source: The path of a .mlir, .mlirbc, .onnx or .pb file or of a SavedModel folder, an
            onnx.ModelProto, a GraphDef, a TensorFlow concrete function, a
            torch.export.ExportedProgram or a Module.
        device: "cpu", "cuda", "vulkan" or "interpreter". "cuda:1" and "vulkan:1" choose a GPU.
            Otherwise it is the first, or the one that holds a call's CUDA arrays.
        outputs: The results by name. For a GraphDef the default is the nodes that nothing reads.
        entry: The function to compile, in place of `main` or the only public one.
        shapes: Pinned shapes by input name. None leaves a size as the model declares it.
        bindings: Arrays by input name. These inputs become constants.
        threads: Counts the caller. The default is one for each CPU that the process may use.
        cache: False for none, a folder, or True for the usual one: $TX_CACHE_DIR, or else
            tensor-opt in the user's cache folder. The default is True, unless TX_CACHE_DISABLE=1.
        cache_size: The most that it holds, as bytes or as "500M". The default is $TX_CACHE_SIZE,
            or else "2G".
    """
    serialized, names = serialize(source, outputs)
    kind, ordinal = split_device(device)
    options = make_options(names, entry, shapes, bindings, kind, threads)
    choice = CacheChoice.parse(cache, cache_size)
    options.set_cache(*choice.locate())
    core = _core.Model.compile(serialized, options)
    return Model(core, _sources.find_built_ins(source, bindings or ()), ordinal, threads, choice)


def compile_torch_graph(
    graph: str, constants: Iterable[object], device: str = "cpu", threads: int | None = None
) -> Model:
    """Compiles the JSON and the constants that `_torch.export` writes."""
    kind, ordinal = split_device(device)
    options = make_options(device=kind, threads=threads)
    if kind != "interpreter":
        options.set_cache(*CacheChoice().locate())
    core = _core.Model.compile(_sources.make_torch_source(graph, constants), options)
    return Model(core, ordinal=ordinal, threads=threads)


def torch_ops() -> list[str]:
    """The names of the ATen ops that can be imported."""
    return _core.torch_ops()
