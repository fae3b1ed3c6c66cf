"""DLPack's structures, to look into a capsule or to change it."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_int32, c_int64, c_uint64, c_void_p

COPIED = 2


class DLTensor(Structure):
    _fields_ = (
        ("data", c_uint64),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("dtype", c_int32),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Managed(Structure):
    _fields_ = (
        ("version", c_int32 * 2),
        ("context", c_void_p),
        ("deleter", CFUNCTYPE(None, c_void_p)),
        ("flags", c_uint64),
        ("tensor", DLTensor),
    )


def open_capsule(capsule):
    """A `Managed`, or the `DLTensor` of an unversioned capsule. It keeps the capsule alive."""
    is_versioned = '"dltensor_versioned"' in repr(capsule)
    name, kind = (b"dltensor_versioned", Managed) if is_versioned else (b"dltensor", DLTensor)
    get = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
    opened = kind.from_address(get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name))
    opened.capsule = capsule
    return opened
