"""Calls that compute their results in the caller's arrays."""

import re

import numpy as np
import pytest
import tensor_opt
import torch
from harness import assert_matches
from tensor_opt import Error

from .models import (
    GATHER,
    ROWS,
    TABLE,
    TYPES,
    DlpackOnly,
    compile_text,
    identity,
    read_only,
    resident_peak,
    unaligned,
    unsqueeze_onnx,
)


def test_every_type_and_no_neighbour_is_written(device):
    model = identity([f"tensor<?x{type_}>" for type_ in TYPES.values()], device)
    for size in (0, 1, 31, 33):
        inputs = [(np.arange(size) % 5).astype(name) for name in TYPES]
        padded = [np.ones(size + 2).astype(name) for name in TYPES]
        out = tuple(array[1:-1] for array in padded)
        found = model(*inputs, out=out)
        assert all(one is other for one, other in zip(found, out, strict=True))
        for array, given in zip(padded, inputs, strict=True):
            assert_matches(array, np.pad(given, 1, constant_values=1))


def test_arrays_of_other_libraries(device):
    model = compile_text(GATHER, device)
    tensor, array, subclass = torch.zeros(2, 2), np.zeros((2, 2), "f4"), np.zeros((2, 2), "f4")
    for out in (tensor, DlpackOnly(array), subclass.view(np.recarray)):
        assert model(torch.from_numpy(TABLE), ROWS, out=out) is out
    for written in (tensor.numpy(), array, subclass):
        assert_matches(written, TABLE[ROWS])
    assert model(TABLE, ROWS[:0], out=(torch.zeros(0, 2),)).shape == (0, 2)


def test_autograd_notices_the_write():
    weights, saved = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
    loss = (weights * saved).sum()
    compile_text(GATHER)(TABLE, ROWS, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_results_of_every_origin(device):
    text = """func.func @main(%x: tensor<?xf32>, %mask: tensor<?xi1>, %n: index)
        -> (tensor<1x?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?x1xi64>, tensor<2xf32>, index) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %size = tensor.dim %x, %zero : tensor<?xf32>
      %y = tx.neg %x : tensor<?xf32>
      %row = tx.reshape %y to [1, %size] : tensor<?xf32> -> tensor<1x?xf32>
      %sum = scf.for %i = %zero to %n step %one iter_args(%v = %y) -> tensor<?xf32> {
        %next = tx.add %v, %y : tensor<?xf32>
        scf.yield %next : tensor<?xf32>
      }
      %positions = tx.nonzero %mask : tensor<?xi1> -> tensor<?x1xi64>
      %c = tx.constant dense<[1.0, 2.0]> : tensor<2xf32>
      return %row, %y, %sum, %positions, %c, %size
          : tensor<1x?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?x1xi64>, tensor<2xf32>, index
    }"""
    x = np.arange(40, dtype="f4") % 3
    expected = -x[None], -x, -x - x - x, np.argwhere(x), np.array([1, 2], "f4"), np.array(40)
    out = tuple(np.full_like(array, 7) for array in expected)
    compile_text(text, device)(x, x != 0, 2, out=out)
    for found, array in zip(out, expected, strict=True):
        assert_matches(found, array)


def test_a_model_that_specializes(device):
    model = tensor_opt.compile(unsqueeze_onnx(), device)
    assert_matches(model(TABLE, np.array([1]), out=np.zeros((3, 1, 2), "f4")), TABLE[:, None])
    with pytest.raises(Error, match="output 0 must be"):
        model(TABLE, np.array([0]), out=np.zeros((3, 2, 2), "f4"))


def test_nothing_is_allocated_for_the_result():
    model = compile_text(GATHER, threads=1)
    rows = np.ones(1 << 22, "i8")
    out = np.ones((rows.size, 2), "f4")
    with open("/proc/self/clear_refs", "w") as control:
        control.write("5")
    before = resident_peak()
    model(TABLE, rows, out=out)
    assert resident_peak() - before < out.nbytes / 4
    assert (out == TABLE[1]).all()


def test_refusals_leave_the_output_alone(device):
    model = compile_text(GATHER, device)
    square = np.ones((2, 2), "f4")
    refusals = [
        (square.astype("f8"), "output 0 must be tensor<?x2xf32>, but is tensor<2x2xf64>"),
        (square.reshape(4), "output 0 must be tensor<?x2xf32>, but is tensor<4xf32>"),
        (square.reshape(1, 4), "output 0 must be tensor<?x2xf32>, but is tensor<1x4xf32>"),
        (square[:1], "output 0: its shape is [1, 2], but the result's is [2, 2]"),
        (np.ones((3, 2), "f4"), "output 0: its shape is [3, 2], but the result's is [2, 2]"),
        (square.T, "output 0: it must be contiguous, but has strides (4, 8)"),
        (torch.ones(2).expand(2, 2), "output 0: it must be contiguous, but has strides (0, 4)"),
        (read_only(square), "output 0: it is read-only"),
        (DlpackOnly(read_only(square)), "output 0: it is read-only"),
        (unaligned(square), "output 0: its elements are not aligned to 4 bytes"),
        (square.astype(">f4"), "output 0: it is byte-swapped"),
        (square.astype("c8"), "output 0: its element type complex64 is not supported"),
        (torch.ones(2, 2, requires_grad=True), "output 0: it requires gradients"),
        (torch._neg_view(torch.ones(2, 2)), "output 0: its values are computed lazily"),
        ([square], "output 0: expected a NumPy or DLPack array, but got list"),
        ((), "expected 1 output, but got 0"),
        ((square, square), "expected 1 output, but got 2"),
    ]
    for out, message in refusals:
        with pytest.raises(Error, match=f"^{re.escape(message)}$"):
            model(TABLE, ROWS, out=out)
    assert (square == 1).all()


def test_a_dynamic_shape_with_as_many_elements(device):
    with pytest.raises(Error, match=re.escape("its shape is [2, 3], but the result's is [3, 2]")):
        identity(["tensor<?x?xf32>"], device)(TABLE, out=np.zeros((2, 3), "f4"))


def test_overlap(device):
    model = identity(["tensor<?xi32>", "tensor<?xi32>"], device)
    memory = np.arange(8, dtype="i4")
    x, y = memory[:2], memory[2:4]
    with pytest.raises(Error, match="output 0 overlaps input 'arg1'"):
        model(x, y, out=(memory[3:5], memory[6:]))
    with pytest.raises(Error, match="output 1 overlaps output 0"):
        model(x, y, out=(memory[4:6], memory[5:7]))
    model(x, memory[5:5], out=(memory[4:6], memory[1:1]))
    model(y, x, out=(memory[4:6], memory[6:]))
    assert memory.tolist() == [0, 1, 2, 3, 2, 3, 0, 1]


def test_an_output_is_usable_after_an_error(device):
    model = compile_text(GATHER, device)
    out = np.zeros((2, 2), "f4")
    with pytest.raises(Error, match="index 3 is out of range"):
        model(TABLE, ROWS + 1, out=out)
    assert_matches(model(TABLE, ROWS, out=out), TABLE[ROWS])
