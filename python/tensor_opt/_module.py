"""A model as IR."""

from collections.abc import Iterable

from . import _core, _sources
from ._errors import Error
from ._options import Bindings, Shapes, encode, list_outputs, make_options


class Module:
    """IR, which never changes. `str` gives its text, and `compile` takes it as a source."""

    __module__ = "tensor_opt"

    def __init__(self, core: _core.Module) -> None:
        self._core = core

    @staticmethod
    def parse(text: str, name: str = "<string>") -> "Module":
        """Parses MLIR text. Messages give `name` as its file."""
        if not isinstance(text, str):
            raise Error(f"expected MLIR text, but got {type(text).__name__}")
        data = text.encode(errors="surrogatepass")
        source = _core.Source.create(_core.Format.MLIR, data, encode(name, "name"))
        return Module(_core.Module.load(source, _core.Options()))

    def run_passes(self, pipeline: str) -> "Module":
        """A new module: this one after a pipeline such as "tx-simplify,cse"."""
        return Module(self._core.run_passes(encode(pipeline, "the pipeline")))

    def __str__(self) -> str:
        return self._core.print()

    def __getstate__(self) -> dict[str, bytes]:
        return {"archive": self._core.serialize()}

    def __setstate__(self, state: dict[str, bytes]) -> None:
        try:
            self._core = _core.Module.deserialize(state["archive"])
        except (KeyError, TypeError) as error:
            raise Error(f"the pickled module is damaged: {error!r}") from error


def serialize(
    source: object, outputs: str | Iterable[str] | None
) -> tuple[_core.Source, list[str] | None]:
    """`_sources.serialize`, for a `Module` too."""
    if isinstance(source, Module):
        return source._core.as_source(), list_outputs(outputs)
    return _sources.serialize(source, list_outputs(outputs))


def import_model(
    source: object,
    *,
    outputs: str | Iterable[str] | None = None,
    entry: str | None = None,
    shapes: Shapes | None = None,
    bindings: Bindings | None = None,
) -> Module:
    """Imports a model without simplifying it. The arguments are those of `compile`.

    An input that decides a rank or an axis must be in `shapes` or `bindings`.
    """
    serialized, names = serialize(source, outputs)
    return Module(_core.Module.load(serialized, make_options(names, entry, shapes, bindings)))
