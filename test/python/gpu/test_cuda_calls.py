"""What a call asks of CUDA's driver, and the arrays that it takes and gives."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import tensor_opt
from numpy.testing import assert_array_equal
from tensor_opt import CudaArray, Error

from .cuda_arrays import DeviceArray, call, context, create, download, new_stream

SUBTRACT = """
func.func @main(%x: tensor<1500xf32> {tx.name = "x"}, %y: tensor<1500xf32> {tx.name = "y"})
    -> tensor<1500xf32> {
  %z = tx.sub %x, %y : tensor<1500xf32>
  return %z : tensor<1500xf32>
}"""
NEGATE = """
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = tx.neg %x : tensor<?xf32>
  return %y : tensor<?xf32>
}"""
GATHER = """
func.func @main(%x: tensor<?xf32>, %at: tensor<?xi64>) -> tensor<?xf32> {
  %y = tx.gather %x[%at] axis 0 : tensor<?xf32>, tensor<?xi64> -> tensor<?xf32>
  return %y : tensor<?xf32>
}"""
X = np.arange(1500, dtype="f4")
Y = X[::-1] * 3


def compile_anew(text, device="cuda", **options):
    return tensor_opt.compile(tensor_opt.Module.parse(text), device, **options)


compiled = cache(compile_anew)


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setenv("CUDA_DOUBLE_DEVICES", "2")


def run_python(code, **variables):
    start = f"""
        import os, numpy as np, tensor_opt
        model = tensor_opt.compile(tensor_opt.Module.parse({NEGATE!r}), "cuda")
        x = np.arange(100_000, dtype="f4")
    """
    command = [sys.executable, "-c", textwrap.dedent(start) + textwrap.dedent(code)]
    environment = {**os.environ, "PYTHONPATH": os.path.dirname(__file__), **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_device_arrays_are_neither_copied_nor_awaited(count):
    model, x, y = compile_anew(SUBTRACT), DeviceArray(X), DeviceArray(Y)
    count()
    results = [model(x, y), model(y, x)]
    actions = count()
    assert (actions["load"], actions["launch"]) == (1, 2)
    assert not actions.keys() & {"upload", "download", "copy", "wait"}
    assert isinstance(results[0], CudaArray)
    assert (results[0].shape, results[0].dtype) == (X.shape, "float32")
    assert_array_equal(download(results[0]), X - Y)
    assert_array_equal(download(model(*results)), 2 * (X - Y))


def test_constant_is_uploaded_once_for_each_gpu(count, two_gpus):
    model = compile_anew(SUBTRACT, bindings={"y": Y})
    inputs = [DeviceArray(X, ordinal) for ordinal in (0, 1, 0, 1)]
    count()
    results = [model(x) for x in inputs]
    actions = count()
    assert (actions["upload"], actions["load"]) == (2, 2)
    for x, result in zip(inputs, results, strict=True):
        assert result.__dlpack_device__() == x.__dlpack_device__()
        assert_array_equal(download(result), X - Y)


@pytest.mark.parametrize("size", [0, 1, 1500])
@pytest.mark.parametrize("offset", [0, 4])
def test_any_size_and_alignment(size, offset):
    x, out = DeviceArray(X[:size], offset=offset), DeviceArray(Y[:size], offset=offset)
    assert_array_equal(download(compiled(NEGATE)(x)), -X[:size])
    assert compiled(NEGATE)(x, out=out) is out
    assert_array_equal(download(out), -X[:size])


def test_host_and_device_arrays_mix():
    model = compiled(SUBTRACT)
    assert_array_equal(model(X, Y), X - Y)
    assert_array_equal(download(model(DeviceArray(X), Y)), X - Y)
    assert_array_equal(download(model(X, Y, out=DeviceArray(X))), X - Y)
    assert_array_equal(model(X, DeviceArray(Y), out=np.empty_like(X)), X - Y)


def test_streams_wait_for_each_other():
    producer, own, consumer = new_stream(), new_stream(), new_stream()
    for stream in (own, SimpleNamespace(ptr=own), SimpleNamespace(cuda_stream=own), None):
        result = compiled(NEGATE)(DeviceArray(X, stream=producer), stream=stream)
        assert_array_equal(download(result, consumer), -X)


def test_callers_context_stays_current(two_gpus):
    with context(1):
        compiled(NEGATE)(X)
        current = create("cuCtxPopCurrent_v2")
        call("cuCtxPushCurrent_v2", current)
    assert current == create("cuDevicePrimaryCtxRetain", 1)


def test_refusals(two_gpus):
    x, other = DeviceArray(X), DeviceArray(Y, ordinal=1)
    with pytest.raises(Error, match="input 'y' is on cuda:1, but input 'x' is on cuda:0"):
        compiled(SUBTRACT)(x, other)
    with pytest.raises(Error, match="output 0 is on cuda:1, but input 'x' is on cuda:0"):
        compiled(SUBTRACT)(x, x, out=other)
    with pytest.raises(Error, match="input 'x' is on cuda:0, but the model is on cuda:1"):
        compiled(SUBTRACT, "cuda:1")(x, other)
    with pytest.raises(Error, match="input 'y': on a GPU it must be contiguous"):
        compiled(SUBTRACT)(x, DeviceArray(Y, strides=(0,)))
    with pytest.raises(Error, match="overlaps"):
        compiled(SUBTRACT)(x, Y, out=x)
    with pytest.raises(Error, match="there is no CUDA device 7: the driver has 2"):
        compiled(NEGATE, "cuda:7")(X)
    with pytest.raises(Error, match="stream must be a CUDA stream or its handle, but is 'a'"):
        compiled(NEGATE)(X, stream="a")
    with pytest.raises(Error, match="only a CUDA model takes a stream"):
        compiled(NEGATE, "interpreter")(X, stream=1)
    with pytest.raises(Error, match="it is not in the CPU's memory"):
        compiled(NEGATE, "interpreter")(compiled(NEGATE)(x))
    with pytest.raises(BufferError, match="can only be viewed"):
        compiled(NEGATE)(x).__dlpack__(dl_device=(1, 0))


def test_failed_check_leaves_nothing_behind(count):
    model, x, at = compiled(GATHER), DeviceArray(X), np.arange(1500)[::-1].copy()
    assert_array_equal(model(X, at), X[at])
    wrong = DeviceArray(np.where(at == 9, 1500, at))
    count()
    with pytest.raises(Error, match="index 1500 "):
        model(x, wrong)
    actions = count()
    assert actions["allocate"] == actions["release"] > 0
    assert_array_equal(download(model(x, DeviceArray(at))), X[at])


def test_unloaded_library_gives_its_memory_back(count, tmp_path):
    compiled(SUBTRACT).save(tmp_path / "model.so")
    x, consumer = DeviceArray(X), new_stream()
    count()
    result = tensor_opt.load(tmp_path / "model.so")(x, Y)
    assert_array_equal(download(result, consumer), X - Y)
    del result
    actions = count()
    assert actions["allocate"] == actions["release"] == 2


def test_capture(monkeypatch):
    stream, x = new_stream(), DeviceArray(X)
    monkeypatch.setenv("CUDA_DOUBLE_CAPTURING", "1")
    out = compiled(SUBTRACT)(x, Y, out=DeviceArray(X), stream=stream)
    with pytest.raises(Error, match="cannot be captured in a CUDA graph"):
        compiled(GATHER)(x, DeviceArray(np.arange(1500)), stream=stream)
    assert_array_equal(download(out, stream), X - Y)


def test_threads():
    def check(seed):
        stream = new_stream()
        for size in range(seed, 1500, 200):
            result = model(DeviceArray(X[:size], stream=stream), stream=stream)
            assert_array_equal(download(result, stream), -X[:size])

    model = compile_anew(NEGATE)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, range(8)))


def test_small_grids_scarce_memory_forks_and_exit():
    code = """
        from cuda_arrays import DeviceArray, new_stream
        assert (model(x) == -x).all()
        try:
            model(np.tile(x, 10))
        except tensor_opt.Error as error:
            print(error, flush=True)
        # Each dropped result belongs to a stream that never calls again.
        on_device = DeviceArray(x)
        for _ in range(10):
            kept = model(on_device, stream=new_stream())
        if os.fork() == 0:
            try:
                model(x)
            except tensor_opt.Error as error:
                print(error, flush=True)
            del model, kept
            os._exit(0)
        assert os.wait()[1] == 0
    """
    lines = run_python(code, CUDA_DOUBLE_MAX_GRID="3", CUDA_DOUBLE_MEMORY="2000000").splitlines()
    assert lines[0].endswith("out of memory: cannot allocate 4000000 bytes on CUDA device 0")
    assert lines[1].startswith("CUDA cannot be used in the child of a fork")


def test_unusable_drivers():
    code = """
        for name, value in [
            ("CUDA_VISIBLE_DEVICES", ""),
            ("CUDA_DOUBLE_CAPABILITY", "70"),
            ("CUDA_DOUBLE_VERSION", "11010"),
        ]:
            os.environ[name] = value
            try:
                model(x)
            except tensor_opt.Error as error:
                print(error)
            del os.environ[name]
        assert (model(x[:5]) == -x[:5]).all()
    """
    assert run_python(code).splitlines() == [
        "there is no CUDA device",
        "CUDA device 0 has compute capability 7.0, but 7.5 or later is needed",
        "NVIDIA's driver supports CUDA 11.1, but 11.2 or later is needed",
    ]


def test_unloadable_driver(tmp_path):
    (tmp_path / "libcuda.so.1").touch()
    code = """
        try:
            model(x)
        except tensor_opt.Error as error:
            print(error)
    """
    assert run_python(code, LD_LIBRARY_PATH=str(tmp_path)).startswith("cannot load NVIDIA's driver")


def test_pytorchs_stream_and_allocator():
    code = """
        from exchange_api import Tensor, lent
        y = model(Tensor.upload(x))
        assert len(lent) == 1
        assert (y.download() == -x).all()
        y.free()
        assert not lent
    """
    assert run_python(code) == ""
