"""Capsules that DLPack allows and common libraries do not make, and some that it forbids."""

import ctypes
import sys

import numpy as np
import pytest
from gpu.dlpack import COPIED, open_capsule
from harness import assert_matches
from tensor_opt import Error

from .models import identity

X = np.arange(12, dtype="f4").reshape(3, 4)
Pair = ctypes.c_int64 * 2


class Producer:
    """Exports `array`, with other values in the capsule's fields."""

    def __init__(self, array, version=(1, 0), flags=0, **fields):
        self.array, self.version, self.flags, self.fields = array, version, flags, fields

    def __dlpack__(self, **keywords):
        self.keywords = keywords
        managed = open_capsule(self.array.__dlpack__(**keywords))
        managed.version, managed.flags = self.version, self.flags
        for name, value in self.fields.items():
            setattr(managed.tensor, name, value)
        return managed.capsule


@pytest.fixture(scope="module")
def model():
    return identity(["tensor<?x?xf32>"], "interpreter")


@pytest.mark.parametrize(
    ("rows", "fields"),
    [
        (3, {"strides": None}),
        (3, {"version": (1, 99)}),
        (3, {"device": (3, 0)}),
        (3, {"device": (11, 0)}),
        (1, {"strides": Pair(-77, 1)}),
        (0, {"strides": Pair(5, 9), "data": 0}),
    ],
)
def test_accepted_as_input_and_output(model, rows, fields):
    assert_matches(model(Producer(X[:rows], **fields)), X[:rows])
    out = np.zeros((rows, 4), "f4")
    model(X[:rows], out=Producer(out, **fields))
    assert_matches(out, X[:rows])


def test_byte_offset(model):
    assert_matches(model(Producer(X[:2], byte_offset=16)), X[1:])
    out = np.zeros_like(X)
    model(X[:2], out=Producer(out[:2], byte_offset=16))
    assert_matches(out[1:], X[:2])


def test_a_copy_is_no_output(model):
    copied = Producer(X.copy(), flags=COPIED)
    assert_matches(model(copied), X)
    with pytest.raises(Error, match="output 0: its library exports a copy"):
        model(X, out=copied)
    assert copied.keywords["copy"] is False


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": (2, 0)}, "its capsule has DLPack's version 2"),
        ({"shape": Pair(-3, -4)}, "negative size"),
        ({"dtype": 2 | 32 << 8 | 4 << 16}, "32 bits, 4 lanes"),
        ({"ndim": 65, "shape": (ctypes.c_int64 * 65)(), "strides": None}, "of rank 65"),
        ({"device": (7, 0)}, "not in the CPU's memory"),
    ],
)
def test_refused_and_released(model, fields, message):
    array = X.copy()
    producer = Producer(array, **fields)
    references = sys.getrefcount(array)
    with pytest.raises(Error, match=message):
        model(producer)
    assert sys.getrefcount(array) == references
