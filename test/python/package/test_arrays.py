"""What a model takes and returns."""

import gc
import sys
import tracemalloc

import numpy as np
import pytest
import tensorflow as tf
import torch
from harness import BFLOAT16, assert_matches
from tensor_opt import Error
from torch._subclasses import FakeTensorMode
from torch.testing._internal.two_tensor import TwoTensor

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
)


class OldDlpack(DlpackOnly):
    def __dlpack__(self):
        return self.array.__dlpack__()


LAYOUTS = {
    "dense": lambda x: x,
    "transposed": lambda x: x.T,
    "reversed": lambda x: x[::-1, ::-2],
    "broadcast": lambda x: np.broadcast_to(x[:1], (5, 4)),
    "offset": lambda x: x[1:],
    "empty": lambda x: x[:, :0],
    "read-only": read_only,
    "unaligned": unaligned,
    "swapped": lambda x: x.view(f"u{x.itemsize}").byteswap().view(x.dtype.newbyteorder()),
    "subclass": lambda x: x.view(np.recarray),
}


def matrices(device):
    return identity([f"tensor<?x?x{type_}>" for type_ in TYPES.values()], device)


def test_every_type_in_every_layout(device):
    model = matrices(device)
    assert [info.dtype for info in model.inputs] == list(TYPES)
    numbers = np.arange(12).reshape(3, 4) % 5
    for layout in LAYOUTS.values():
        inputs = [layout(numbers.astype(name)) for name in TYPES]
        for name, found in zip(TYPES, model(*inputs), strict=True):
            assert type(found) is np.ndarray and found.flags.writeable
            assert_matches(found, np.asarray(layout(numbers)).astype("i8").astype(name))


def test_pytorch_tensors_both_ways(device):
    model = matrices(device)
    base = torch.arange(12).reshape(3, 4) % 5
    views = [
        lambda x: x,
        torch.t,
        lambda x: x[1:, ::2],
        lambda x: x[:0],
        lambda x: x[0].expand(2, 4),
    ]
    for view in views:
        inputs = [view(base.to(getattr(torch, name))) for name in TYPES]
        for capsule, given in zip(model.run_dlpack(*inputs), inputs, strict=True):
            found = torch.from_dlpack(capsule)
            assert (found.dtype, found.shape) == (given.dtype, given.shape)
            assert found.tolist() == given.tolist()


def test_dense_pytorch_tensors_skip_python(monkeypatch):
    model = identity(["tensor<?x?xf32>"])
    monkeypatch.delattr("tensor_opt._arrays.normalize")
    x = torch.arange(12.0).reshape(3, 4)
    for given in (x, x[1:], x[:1].t(), torch.nn.Parameter(x)):
        assert model(given).tolist() == given.tolist()


def test_pytorch_tensors_with_state():
    model = identity(["tensor<?xf32>"])
    assert model(torch.tensor([1.0, 2.0], requires_grad=True)).tolist() == [1, 2]
    negated = torch.tensor([1 + 2j]).conj().imag
    assert negated.is_neg() and model(negated).tolist() == [-2]
    for bad in (torch.ones(2, device="meta"), torch.ones(2).to_sparse(), torch.ones(2) * 1j):
        with pytest.raises(Error, match="input 'arg0'"):
            model(bad)


@pytest.mark.filterwarnings("ignore:Accessing the data pointer of FakeTensor")
def test_pytorch_tensors_without_memory():
    model = identity(["tensor<?xf32>"])
    x, freed = torch.ones(4), torch.ones(4)
    for part in (slice(None), slice(1, None, 2)):
        assert not model(torch._efficientzerotensor(4)[part]).any()
        for bad in (TwoTensor(x, x), FakeTensorMode().from_tensor(x)):
            with pytest.raises(Error, match=r"input 'arg0': this .* has no memory"):
                model(bad[part])
    assert not model(torch._efficientzerotensor(4)[1:]).any()
    tail = freed[1:]
    freed.untyped_storage().resize_(0)
    for bad in (tail, DlpackOnly(freed)):
        with pytest.raises(Error, match=r"input 'arg0': .* no memory"):
            model(bad)


def test_tensorflow_tensors():
    model = identity(
        [f"tensor<{sizes}{type_}>" for sizes in ("", "?x") for type_ in TYPES.values()]
    )
    arrays = [np.array(value).astype(name) for value in (3, [0, 5]) for name in TYPES]
    for make in (tf.constant, tf.Variable):
        for found, array in zip(model(*map(make, arrays)), arrays, strict=True):
            assert_matches(found, array)
    with pytest.raises(Error, match="output 0: a TensorFlow tensor is read-only"):
        identity(["tensor<?xf32>"])(TABLE[0], out=tf.zeros(2))
    for bad in (tf.constant(["a"]), tf.Variable([1.0]).handle):
        with pytest.raises(Error, match="input 'arg0'"):
            identity(["tensor<?xf32>"])(bad)


def test_a_result_that_numpy_cannot_hold():
    type_ = f"tensor<0x{2**40}x{2**40}xf32>"
    text = f"""func.func @main() -> {type_} {{
      %c = tx.constant dense<1.0> : {type_}
      return %c : {type_}
    }}"""
    with pytest.raises(Error, match="NumPy has no arrays"):
        compile_text(text, "interpreter")()


def test_dlpack_producers():
    model = identity(["tensor<?x?xf32>"])
    for given in (DlpackOnly(read_only(TABLE)), DlpackOnly(TABLE[::-1]), OldDlpack(TABLE.T)):
        assert_matches(model(given), given.array)
    bits = DlpackOnly(torch.tensor([1.5, -2], dtype=torch.bfloat16))
    assert_matches(identity(["tensor<2xbf16>"])(bits), np.array([1.5, -2], BFLOAT16))


def test_bfloat16_without_ml_dtypes(monkeypatch):
    model = identity(["tensor<1xbf16>"])
    x = torch.tensor([1.5], dtype=torch.bfloat16)
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    assert torch.equal(torch.from_dlpack(model.run_dlpack(x)[0]), x)
    with pytest.raises(Error, match="ml_dtypes"):
        model(x)


def test_booleans_that_are_not_0_or_1(device):
    text = """func.func @main(%x: tensor<?xi1>) -> (tensor<?xi1>, tensor<?xi32>) {
      %y = tx.cast %x : tensor<?xi1> -> tensor<?xi32>
      return %x, %y : tensor<?xi1>, tensor<?xi32>
    }"""
    bits = np.array([0, 1, 2, 254, 255] * 20, "u1")
    same, numbers = compile_text(text, device)(bits.view(bool))
    assert same.view("u1").tolist() == numbers.tolist() == [0, 1, 1, 1, 1] * 20
    assert bits[2] == 2


def test_dense_inputs_are_not_copied():
    model = compile_text(GATHER)
    # Untouched pages take no memory, but a copy of them would.
    table = np.zeros((resident_peak() // 8, 2), "f4")
    before = resident_peak()
    tracemalloc.start()
    try:
        for given in (table, read_only(table), DlpackOnly(table), torch.from_numpy(table)):
            assert model(given, ROWS).shape == (2, 2)
        assert tracemalloc.get_traced_memory()[1] < table.nbytes // 100
    finally:
        tracemalloc.stop()
    assert resident_peak() - before < table.nbytes // 2


@pytest.mark.parametrize(
    ("dtype", "good", "bad"),
    [
        ("bool", [True, 0], [2, 0.5]),
        ("uint8", [255, True, 3.0], [256, -1, 0.5, np.nan]),
        ("int64", [-(2**63)], [2**63, np.inf]),
        ("float16", [0.5, 0.1, -np.inf], [1e9, 2049]),
        ("bfloat16", [1.5, -0.0, np.nan], [257, 1e300]),
        ("float32", [3, 0.1, np.nan], [2**24 + 1, 0.1234567891, 1e300, 10**400]),
        ("float64", [0.1, 2**53], [2**53 + 1]),
    ],
)
def test_python_scalars(dtype, good, bad):
    model = identity([f"tensor<{TYPES[dtype]}>"])
    for value in good:
        assert_matches(model(value), np.array(value, dtype))
    for value in bad:
        with pytest.raises(Error, match=f"input 'arg0': .* is not a value of type {dtype}"):
            model(value)


def test_scalar_types_and_result_counts(device):
    assert identity([], device)() == ()
    index, real = identity(["index", "f32"], device)(7, np.float32(0.5))
    assert_matches(index, np.int64(7))
    assert_matches(real, np.float32(0.5))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ((TABLE,), "expected 2 inputs, for [table, rows], but got 1"),
        (([TABLE, ROWS],), "expected 2 inputs, for [table, rows], but got 1"),
        ((TABLE, ROWS, None), "expected 2 inputs, for [table, rows], but got 3"),
        ((TABLE.T, ROWS), "input 'table' must be tensor<?x2xf32>, but is tensor<2x3xf32>"),
        ((TABLE, ROWS.astype("i4")), "input 'rows' must be tensor<?xi64>, but is tensor<2xi32>"),
        ((TABLE, 1), "input 'rows' must be tensor<?xi64>, but is tensor<i64>"),
        ((TABLE, [1]), "input 'rows': expected an array, but got list"),
        ((None, ROWS), "input 'table': expected an array, but got NoneType"),
        ((TABLE * 1j, ROWS), "input 'table': its element type complex64 is not supported"),
        ((TABLE.astype("float8_e4m3b11fnuz"), ROWS), "input 'table': its element type float8"),
        ((TABLE, ROWS.astype("O")), "input 'rows': its element type object is not supported"),
        ((TABLE, ROWS.view("m8[s]")), "input 'rows': its element type timedelta64[s] is not"),
    ],
)
def test_bad_inputs(inputs, message):
    with pytest.raises(Error) as raised:
        compile_text(GATHER, "interpreter")(*inputs)
    assert str(raised.value).startswith(message)


def test_a_failed_call_leaves_the_model_usable(device):
    model = compile_text(GATHER, device)
    with pytest.raises(Error, match=r"^tx.gather at <string>:4:8: .*17"):
        model(TABLE, np.array([17]))
    assert_matches(model(TABLE, ROWS), TABLE[ROWS])


def test_results_have_memory_of_their_own(device):
    text = """func.func @main(%x: tensor<2xi64>) -> (tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) {
      %c = tx.constant dense<[5, 6]> : tensor<2xi64>
      return %x, %x, %c : tensor<2xi64>, tensor<2xi64>, tensor<2xi64>
    }"""
    model = compile_text(text, device)
    x = np.array([1, 2])
    references = sys.getrefcount(x)
    first = model(x)
    for number, result in enumerate(first):
        result[:] = number
    second = model(x)
    assert sys.getrefcount(x) == references
    del model
    gc.collect()
    assert [y.tolist() for y in (x, *first)] == [[1, 2], [0, 0], [1, 1], [2, 2]]
    assert [y.tolist() for y in second] == [[1, 2], [1, 2], [5, 6]]


def test_each_result_returns_to_the_pool():
    text = "func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> { return %x : tensor<?xi8> }"
    # No other model shares the pool of this thread count.
    model = compile_text(text, threads=11)
    x = np.ones(100_000, "i1")
    address = model(x).ctypes.data
    tensor = torch.from_dlpack(model.run_dlpack(x)[0])
    assert tensor.data_ptr() == address != model(x).ctypes.data
    del tensor
    assert model(x).ctypes.data == address
