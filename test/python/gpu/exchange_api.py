"""Stands in for PyTorch's CUDA tensors, as the extension sees them: by DLPack's C exchange API.

It poses as a module of PyTorch, so it needs a process of its own.
"""

import ctypes
import sys
from ctypes import CFUNCTYPE, POINTER, c_int, c_int32, c_int64, c_void_p
from types import SimpleNamespace

import numpy as np

from .cuda_arrays import CUDA, call, context, create, new_stream
from .dlpack import DLTensor, Managed

FLOAT32 = 2 | 32 << 8 | 1 << 16


STREAM = new_stream()
# What the extension has been given and has not deleted, by address.
lent = {}
delete = CFUNCTYPE(None, c_void_p)(lent.__delitem__)


def lend(tensor, out):
    managed = Managed((1, 0), None, delete, 0, tensor)
    out[0] = ctypes.addressof(managed)
    lent[out[0]] = managed
    return 0


def allocate(size):
    with context(0):
        return create("cuMemAllocAsync", size, STREAM)


class Tensor:
    """Of float32."""

    def __init__(self, tensor, owner=None):
        self.tensor, self.owner = tensor, owner

    @staticmethod
    def upload(values):
        address, shape = allocate(values.nbytes), (c_int64 * values.ndim)(*values.shape)
        with context(0):
            call("cuMemcpyHtoDAsync_v2", address, values.ctypes.data, values.nbytes, STREAM)
        return Tensor(DLTensor(address, (CUDA, 0), values.ndim, FLOAT32, shape))

    def download(self):
        tensor = self.tensor
        values = np.empty(tensor.shape[: tensor.ndim], "f4")
        assert (tuple(tensor.device), tensor.dtype) == ((CUDA, 0), FLOAT32)
        assert tuple(4 * stride for stride in tensor.strides[: tensor.ndim]) == values.strides
        with context(0):
            call("cuMemcpyDtoHAsync_v2", values.ctypes.data, tensor.data, values.nbytes, STREAM)
            call("cuStreamSynchronize", STREAM)
        return values

    def free(self):
        self.owner.deleter(ctypes.addressof(self.owner))

    def is_neg(self):
        return False

    def storage_offset(self):
        return 0


@CFUNCTYPE(c_int, POINTER(DLTensor), POINTER(c_void_p), c_void_p, c_void_p)
def allocate_tensor(prototype, out, *_):
    return lend(DLTensor(allocate(prototype[0].shape[0])), out)


@CFUNCTYPE(c_int, ctypes.py_object, POINTER(c_void_p))
def export_tensor(tensor, out):
    return lend(tensor.tensor, out)


@CFUNCTYPE(c_int, POINTER(Managed), POINTER(c_void_p))
def import_tensor(managed, out):
    tensor = Tensor(managed[0].tensor, managed[0])
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(tensor))
    out[0] = id(tensor)
    return 0


@CFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))
def get_stream(_kind, _ordinal, out):
    out[0] = STREAM
    return 0


FUNCTIONS = (allocate_tensor, export_tensor, import_tensor, None, get_stream)
TABLE = (c_void_p * 7)(1, None, *(ctypes.cast(function, c_void_p) for function in FUNCTIONS))
NAME = b"dlpack_exchange_api"
ctypes.pythonapi.PyCapsule_New.restype = ctypes.py_object
Tensor.__dlpack_c_exchange_api__ = ctypes.pythonapi.PyCapsule_New(TABLE, NAME, None)
sys.modules["torch.nn.parameter"] = SimpleNamespace(Parameter=type("Parameter", (Tensor,), {}))
