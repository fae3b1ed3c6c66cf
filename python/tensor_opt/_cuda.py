"""Arrays in CUDA memory, and where a call that has some runs."""

import contextlib
import operator
import sys
from collections.abc import Iterable
from typing import Any

from . import _arrays, _core
from ._errors import Error

# DLPack's numbers for kinds of device, and for two streams.
_CPU, _CUDA, _CUDA_MANAGED = 1, 2, 13
_DEFAULT_STREAM, _NO_STREAM = 1, -1


class CudaArray:
    """A result on a GPU. Any library's `from_dlpack` takes it without a copy, as does a model.

    `numpy.from_dlpack(array, device="cpu")` copies it to the host.
    """

    __module__ = "tensor_opt"

    def __init__(self, core: _core.CudaResult, stream: object) -> None:
        self._core = core
        # A consumer waits for the stream, which must therefore still exist.
        self._stream = stream
        self.dtype, self.shape, self._ordinal = core.describe()

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        is_versioned = max_version is not None and max_version[0] >= 1
        if dl_device == (_CPU, 0) and copy is not False:
            return self._core.copy_to_host(is_versioned)
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError(
                f"this array can only be viewed on cuda:{self._ordinal}, or copied to the CPU"
            )
        if stream != _NO_STREAM:
            self._core.share(_get_handle(stream))
        return self._core.to_dlpack(is_versioned)

    def __repr__(self) -> str:
        return f"CudaArray(shape={self.shape}, dtype={self.dtype}, device=cuda:{self._ordinal})"


class CudaCall:
    """The GPU and the stream of one call, as its arrays and its model decide them."""

    def __init__(
        self,
        arrays: Iterable[tuple[str, object]],
        ordinal: int | None,
        stream: object,
        *,
        for_torch: bool = False,
    ) -> None:
        """`arrays` come with their names. `for_torch` acts as if one were a CUDA tensor."""
        self._on_device: set[int] = set()
        chooser, preferred = "the model", 0
        for what, value in arrays:
            with _arrays.naming(what):
                kind, found = _find_device(value)
            if kind == _CUDA_MANAGED:
                # Any GPU can use it, and DLPack need not name one.
                preferred = found
            elif kind != _CUDA:
                continue
            elif ordinal is None:
                ordinal, chooser = found, what
            elif found != ordinal:
                raise Error(f"{what} is on cuda:{found}, but {chooser} is on cuda:{ordinal}")
            self._on_device.add(id(value))
            for_torch = for_torch or _is_torch(value)

        self._torch = sys.modules["torch"] if for_torch else None
        self._stream, self._handle = stream, _get_handle(stream)
        if self._torch is not None:
            current = _get_handle(self._torch.cuda.current_stream(ordinal))
            if stream is not None and self._handle != current:
                raise Error("PyTorch's tensors need its current stream: use torch.cuda.stream")
            self._handle = current
        ordinal = preferred if ordinal is None else ordinal
        keeps_results = for_torch or bool(self._on_device)
        self.placement = _core.Placement(ordinal, self._handle, keeps_results, for_torch)

    def holds(self, value: object) -> bool:
        """Whether one of the arrays is in CUDA memory."""
        return id(value) in self._on_device

    def view(self, value: Any, what: str, *, is_output: bool) -> _core.CudaView:
        """Of such an array, which the call's stream may then use."""
        with _arrays.naming(what):
            if self._torch is None or not _is_torch(value):
                capsule = _arrays.export_dlpack(value, is_output=is_output, stream=self._handle)
            elif is_output:
                capsule = _arrays.export_writable_torch(value, self._torch)
            else:
                capsule = _arrays.export_torch(value.detach().contiguous(), self._torch)
            return _core.CudaView(capsule, is_output)

    def wrap(self, result: object) -> object:
        """A result as the kind of array that came in."""
        if not isinstance(result, _core.CudaResult):
            return result
        if self._torch is None:
            return CudaArray(result, self._stream)
        return self._torch.utils.dlpack.from_dlpack(result.to_dlpack(False))


def _is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _find_device(value: Any) -> tuple[int, int]:
    if _is_torch(value):
        return (_CUDA, value.device.index) if value.is_cuda else (_CPU, 0)
    if not hasattr(value, "__dlpack_device__"):
        return _CPU, 0
    kind, ordinal = value.__dlpack_device__()
    return kind, int(ordinal)


def _get_handle(stream: Any) -> int:
    """Of a `CUstream` as a number, or of a stream of cuda.core, PyTorch or CuPy."""
    if stream is None:
        return _DEFAULT_STREAM
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    with contextlib.suppress(TypeError):
        if 0 <= (number := operator.index(handle)) < 1 << 64:
            return number or _DEFAULT_STREAM
    raise Error(f"stream must be a CUDA stream or its handle, but is {stream!r}")
