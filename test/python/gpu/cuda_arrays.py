"""A small library of CUDA arrays on the driver's API, which gives and takes DLPack capsules."""

import ctypes
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

from .dlpack import open_capsule

CUDA = 2
DEFAULT_STREAM, PER_THREAD_STREAM = 1, 2


def call(name, *arguments):
    """Passes integers as 64-bit words."""
    words = [ctypes.c_uint64(x) if isinstance(x, int) else x for x in arguments]
    result = getattr(ctypes.CDLL("libcuda.so.1"), name)(*words)
    assert result == 0, f"{name} gave {result}"


def create(name, *arguments):
    handle = ctypes.c_uint64()
    call(name, ctypes.byref(handle), *arguments)
    return handle.value


@contextmanager
def context(ordinal):
    call("cuInit", 0)
    call("cuCtxPushCurrent_v2", create("cuDevicePrimaryCtxRetain", ordinal))
    try:
        yield
    finally:
        create("cuCtxPopCurrent_v2")


def new_stream():
    """One that does not wait for the default stream."""
    with context(0):
        return create("cuStreamCreate", 1)


@contextmanager
def capture(stream):
    """Gives a function that later replays what the stream was given."""
    with context(0):
        call("cuStreamBeginCapture_v2", stream, 0)
        try:
            yield lambda: replay(graph, stream)
        finally:
            handle = ctypes.c_uint64()
            call("cuStreamEndCapture", stream, ctypes.byref(handle))
        graph = create("cuGraphInstantiateWithFlags", handle.value, 0)


def replay(graph, stream):
    with context(0):
        call("cuGraphLaunch", graph, stream)


def pin(values):
    """A copy in page-locked memory."""
    with context(0):
        address = create("cuMemAllocHost_v2", values.nbytes)
    pinned = np.frombuffer((ctypes.c_char * values.nbytes).from_address(address), values.dtype)
    pinned[:] = values
    return pinned


def download(array, stream=DEFAULT_STREAM):
    """The values of any DLPack array on a GPU, as a consumer on `stream` sees them."""
    capsule = array.__dlpack__(stream=stream)
    tensor, values = open_capsule(capsule), np.empty(array.shape, array.dtype)
    assert tuple(tensor.device) == array.__dlpack_device__()
    with context(tensor.device[1]):
        call("cuMemcpyDtoHAsync_v2", values.ctypes.data, tensor.data, values.nbytes, stream)
        call("cuStreamSynchronize", stream)
    return values


class DeviceArray:
    """A copy of `values`, which starts `offset` bytes into its allocation."""

    def __init__(self, values, ordinal=0, offset=0, stream=DEFAULT_STREAM, strides=None):
        values = np.asarray(values, order="C")
        self.shape, self.dtype, self.strides = values.shape, values.dtype, strides
        self.ordinal, self.stream = ordinal, stream
        with context(ordinal):
            self.address = (
                create("cuMemAllocAsync", offset + max(values.nbytes, 1), stream) + offset
            )
            call("cuMemcpyHtoDAsync_v2", self.address, values.ctypes.data, values.nbytes, stream)

    def __dlpack_device__(self):
        return CUDA, self.ordinal

    def __dlpack__(self, *, stream):
        if stream != self.stream:
            with context(self.ordinal):
                event = create("cuEventCreate", 2)
                call("cuEventRecord", event, self.stream)
                call("cuStreamWaitEvent", stream, event, 0)
        # NumPy writes the capsule, without touching the elements.
        interface = {"shape": self.shape, "typestr": self.dtype.str, "strides": self.strides}
        interface |= {"data": (self.address, False), "version": 3}
        capsule = np.asarray(SimpleNamespace(__array_interface__=interface)).__dlpack__()
        open_capsule(capsule).device[:] = self.__dlpack_device__()
        return capsule
