"""From whatever a caller passes to the dense NumPy arrays that the extension reads."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import Error

Array: TypeAlias = NDArray[Any]

# NumPy has no bfloat16 of its own, and saves that of ml_dtypes as this type too.
_BFLOAT16_BITS = np.dtype("V2")


def normalize(value: object, what: str, dtype: str | None = None) -> Array:
    """Copies only what is strided or byte-swapped.

    A Python scalar becomes a `dtype`, or else what NumPy makes of it. `what` begins an error.
    """
    with naming(what):
        array = _view(value, dtype)
        if _is_bfloat16(array.dtype):
            bits = array.view(np.dtype("u2").newbyteorder(array.dtype.byteorder))
            return np.asarray(bits, "u2", order="C").view(_BFLOAT16_BITS)
        _check_supported(array.dtype)
        native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
        return np.asarray(array, native, order="C")


def view_output(value: object, what: str) -> Array:
    """A view that the extension can write to. Refuses whatever would need a copy."""
    with naming(what):
        array = _view_writable(value)
        if not array.flags.writeable:
            raise Error("it is read-only")
        if not array.flags.c_contiguous:
            raise Error(f"it must be contiguous, but has strides {array.strides}")
        if not array.dtype.isnative:
            raise Error("it is byte-swapped")
        if _is_bfloat16(array.dtype):
            return array.view(_BFLOAT16_BITS)
        _check_supported(array.dtype)
        return array


def as_bfloat16(bits: Array) -> Array:
    """The extension calls this for each bfloat16 result."""
    try:
        import ml_dtypes
    except ImportError as error:
        raise Error("NumPy needs the package ml_dtypes for a bfloat16 result") from error
    array: Array = bits.view(ml_dtypes.bfloat16)
    return array


@contextmanager
def naming(what: str) -> Iterator[None]:
    """Turns any exception into an `Error` that begins with `what`."""
    try:
        yield
    except Exception as error:
        # The array's own library may raise anything.
        raise Error(f"{what}: {error}") from error


def _is_bfloat16(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "V" and dtype.name == "bfloat16"


def _check_supported(dtype: np.dtype[Any]) -> None:
    if dtype != _BFLOAT16_BITS and not (dtype.kind in "biuf" and dtype.char in "?bhilqBHILQefd"):
        raise Error(f"its element type {dtype} is not supported")


def _view(value: Any, dtype: str | None) -> Array:
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    if isinstance(value, int | float):
        return np.asarray(value) if dtype is None else _convert_scalar(value, dtype)
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return _core.view_dlpack(export_torch(value, torch), False)
    tensorflow = sys.modules.get("tensorflow")
    if tensorflow is not None and tensorflow.is_tensor(value) and value.dtype == "bfloat16":
        # `__array__` fails for this type at rank 0.
        return np.asarray(value.numpy())
    if hasattr(value, "__dlpack__"):
        return _core.view_dlpack(export_dlpack(value), False)
    if hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
        return np.asarray(value)
    raise Error(f"expected an array, but got {type(value).__name__}")


def _view_writable(value: Any) -> Array:
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return _core.view_dlpack(export_writable_torch(value, torch), True)
    tensorflow = sys.modules.get("tensorflow")
    if tensorflow is not None and tensorflow.is_tensor(value):
        raise Error("a TensorFlow tensor is read-only")
    if hasattr(value, "__dlpack__"):
        return _core.view_dlpack(export_dlpack(value, is_output=True), True)
    raise Error(f"expected a NumPy or DLPack array, but got {type(value).__name__}")


def export_torch(tensor: Any, torch: ModuleType) -> object:
    """`__dlpack__` is slower, refuses what requires gradients, and misses what is lazy."""
    if tensor._is_zerotensor():
        tensor = torch.zeros(tensor.shape, dtype=tensor.dtype, device=tensor.device)
    # A fake, wrapping or freed tensor still exports an address: its offset from null.
    if tensor.numel() and tensor.data_ptr() <= tensor.storage_offset() * tensor.element_size():
        raise Error(f"this {type(tensor).__name__} has no memory of its own")
    return torch.utils.dlpack.to_dlpack(tensor.resolve_neg())


def export_writable_torch(tensor: Any, torch: ModuleType) -> object:
    if tensor.requires_grad:
        raise Error("it requires gradients")
    if tensor.is_neg() or tensor._is_zerotensor():
        raise Error("its values are computed lazily")
    capsule = export_torch(tensor, torch)
    # Autograd then notices if it has saved the old values.
    torch.autograd.graph.increment_version(tensor)
    return capsule


def export_dlpack(value: Any, *, is_output: bool = False, **keywords: int) -> object:
    in_place = {"copy": False} if is_output else {}
    try:
        # Only a versioned capsule can hold a read-only array.
        return value.__dlpack__(max_version=(1, 0), **in_place, **keywords)
    except TypeError:
        return value.__dlpack__(**keywords)


def _convert_scalar(value: int | float, dtype: str) -> Array:
    refusal = Error(f"{value!r} is not a value of type {dtype}")
    try:
        with np.errstate(all="ignore"):
            array = np.array(value, "float32" if dtype == "bfloat16" else dtype)
    except (OverflowError, ValueError):
        raise refusal from None
    if dtype == "bfloat16":
        high, low = divmod(int(array.view(np.uint32)), 1 << 16)
        if low or not _holds(array, value):
            raise refusal
        return np.array(high, np.uint16).view(_BFLOAT16_BITS)
    if not _holds(array, value):
        raise refusal
    return array


def _holds(array: Array, value: int | float) -> bool:
    if array.item() == value:
        return True
    # 0.1 is no float32 exactly, but the nearest one prints as 0.1: no written digit is lost.
    return (
        isinstance(value, float)
        and array.dtype.kind == "f"
        and (math.isnan(value) or float(np.format_float_scientific(array.flat[0])) == value)
    )
