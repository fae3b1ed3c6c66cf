"""Models that were compiled earlier."""

import os

from . import _core
from ._errors import Error
from ._model import Model
from ._options import encode_path, make_options, split_device


def load(
    path: str | os.PathLike[str], device: str | None = None, *, threads: int | None = None
) -> Model:
    """Opens a library that `Model.save` or tensor-compile has written, and so runs its code.

    Args:
        path: The file, which may change afterwards.
        device: Must be the library's. "cuda:1" and "vulkan:1" choose a GPU.
        threads: As for `compile`.
    """
    kind, ordinal = (None, None) if device is None else split_device(device)
    options = make_options(device=kind or "cpu", threads=threads)
    core = _core.Model.load(encode_path(path), options)
    if kind not in (None, core.device()):
        raise Error(f"{os.fspath(path)}: is compiled for {core.device()}, not for {kind}")
    return Model(core, ordinal=ordinal, threads=threads)
