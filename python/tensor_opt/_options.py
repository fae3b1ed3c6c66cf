"""Checks the keywords of `compile` and `import_model`, and hands them to the extension."""

import contextlib
import operator
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from . import _arrays, _core
from ._errors import Error

Shapes: TypeAlias = Mapping[str, Sequence[int | None]]
Bindings: TypeAlias = Mapping[str, object]


def encode(text: object, what: str) -> bytes:
    """A C string."""
    if not isinstance(text, str) or "\0" in text:
        raise Error(f"{what} must be a string without NUL, but is {text!r}")
    try:
        return os.fsencode(text)
    except UnicodeError as error:
        raise Error(f"{what} cannot be encoded: {error}") from error


def encode_path(path: str | os.PathLike[str]) -> bytes:
    return encode(os.fsdecode(path) if isinstance(path, bytes | os.PathLike) else path, "a path")


def split_device(device: str) -> tuple[str, int | None]:
    """The kind of device, and which GPU of that kind: ("cuda", 1) for "cuda:1"."""
    match = isinstance(device, str) and re.fullmatch("(cuda|vulkan):([0-9]{1,9})", device)
    return (match[1], int(match[2])) if match else (device, None)


def list_outputs(outputs: str | Iterable[str] | None) -> list[str] | None:
    if outputs is None:
        return None
    if isinstance(outputs, str):
        return [outputs]
    names = _list(outputs, "outputs must be a list of names")
    if not names or not all(isinstance(name, str) for name in names):
        raise Error(f"outputs must be one or more names, but is {names!r}")
    return names


def make_options(
    outputs: Sequence[str] | None = None,
    entry: str | None = None,
    shapes: Shapes | None = None,
    bindings: Bindings | None = None,
    device: str = "cpu",
    threads: int | None = None,
) -> _core.Options:
    options = _core.Options()
    options.set_device(encode(device, "device"))
    if threads is not None:
        options.set_threads(_count(threads, "threads", bits=32))
    if entry is not None:
        options.set_entry(encode(entry, "entry"))
    for name in outputs or ():
        options.add_output(encode(name, "an output"))
    for name, shape in _items(shapes, "shapes"):
        given = _list(shape, f"the shape of input {name!r} must be a list of sizes")
        what = f"a size of input {name!r}"
        sizes = [None if size is None else _count(size, what, bits=63) for size in given]
        options.pin_shape(encode(name, "a key of shapes"), sizes)
    for name, value in _items(bindings, "bindings"):
        array = _arrays.normalize(value, f"bound input {name!r}")
        options.bind(encode(name, "a key of bindings"), array)
    return options


def _items(mapping: Mapping[str, object] | None, what: str) -> Iterable[tuple[str, object]]:
    if mapping is None:
        return ()
    if not isinstance(mapping, Mapping):
        raise Error(f"{what} must be a dict by input name, but is a {type(mapping).__name__}")
    return mapping.items()


def _list(values: Any, rule: str) -> list[Any]:
    try:
        return list(values)
    except TypeError:
        raise Error(f"{rule}, but is {values!r}") from None


def _count(value: Any, what: str, bits: int) -> int:
    with contextlib.suppress(TypeError):
        if 0 <= (count := operator.index(value)) < 1 << bits:
            return count
    raise Error(f"{what} must be a count, but is {value!r}")
