"""What a call asks of CUDA's driver, and the arrays that it takes and gives."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tensor_opt
from numpy.testing import assert_array_equal
from tensor_opt import CudaArray, Error

from .cuda_arrays import (
    PER_THREAD_STREAM,
    DeviceArray,
    call,
    capture,
    context,
    create,
    download,
    new_stream,
    pin,
)
from .dlpack import COPIED, open_capsule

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
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), **variables}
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


@pytest.mark.parametrize("size", [0, 1500])
def test_numpy_copies_a_result_to_the_host(size):
    result = compiled(NEGATE)(DeviceArray(X[:size]), stream=new_stream())
    assert_array_equal(np.from_dlpack(result, device="cpu"), -X[:size], strict=True)


def test_capsules_of_a_result():
    result = compiled(NEGATE)(DeviceArray(X))
    assert '"dltensor"' in repr(result.__dlpack__(max_version=(0, 8)))
    view = result.__dlpack__(max_version=(1, 3))
    copy = result.__dlpack__(max_version=(1, 0), dl_device=(1, 0))
    empty = compiled(NEGATE)(DeviceArray(X[:0])).__dlpack__(max_version=(1, 0))
    view, copy, empty = map(open_capsule, (view, copy, empty))
    assert (view.version[0], view.flags, tuple(view.tensor.device)) == (1, 0, (2, 0))
    assert (copy.flags, tuple(copy.tensor.device)) == (COPIED, (1, 0))
    assert (view.tensor.strides[0], empty.tensor.data) == (1, 0)


def test_managed_memory_suits_any_gpu(two_gpus):
    class Managed(DeviceArray):
        def __dlpack_device__(self):
            return 13, 0

    x = Managed(X, ordinal=1)
    assert_array_equal(download(compiled(NEGATE, "cuda:1")(x)), -X)
    assert_array_equal(download(compiled(SUBTRACT)(x, DeviceArray(Y, ordinal=1))), X - Y)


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
        compiled(NEGATE)(x).__dlpack__(dl_device=(1, 0), copy=False)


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


def test_unloaded_library_gives_everything_back(count, tmp_path):
    compiled(SUBTRACT).save(tmp_path / "model.so")
    x, consumer = DeviceArray(X), new_stream()
    count()
    result = tensor_opt.load(tmp_path / "model.so")(x, Y)
    assert_array_equal(download(result, consumer), X - Y)
    del result
    actions = count()
    assert actions["allocate"] == actions["release"] == 2
    assert actions["create-pool"] == actions["destroy-pool"] == actions["close"] == 1


def test_graph_replays_a_call():
    stream, model, y = new_stream(), compile_anew(SUBTRACT), Y.copy()
    x, out = DeviceArray(X, stream=stream), DeviceArray(X, stream=stream)
    at = DeviceArray(np.arange(1500), stream=stream)
    # This result is garbage during the capture, which may not free it.
    model(x, y, stream=stream)
    with capture(stream) as replay:
        model(x, y, out=out, stream=stream)
        with pytest.raises(Error, match="cannot be captured in a CUDA graph"):
            compiled(GATHER)(x, at, stream=stream)
    y[:] = 0
    assert_array_equal(download(out, stream), X)
    replay()
    assert_array_equal(download(out, stream), X - Y)
    compiled(NEGATE)(X, out=x, stream=stream)
    replay()
    assert_array_equal(download(out, stream), -X - Y)


def test_calls_beside_a_capture_leave_it_whole():
    code = """
        from concurrent.futures import ThreadPoolExecutor
        from gpu.cuda_arrays import capture, context, create, new_stream
        with capture(new_stream()):
            assert (model(x) == -x).all()
            with ThreadPoolExecutor(1) as pool:
                assert (pool.submit(model, x, stream=new_stream()).result() == -x).all()
        with context(0), capture(create("cuStreamCreate", 0)):
            try:
                model(x)
            except tensor_opt.Error as error:
                print(error)
    """
    assert "while a blocking stream captures" in run_python(code)


def test_garbage_stays_if_the_device_cannot_be_awaited(count):
    model, stream, other = compiled(NEGATE), new_stream(), new_stream()
    x = DeviceArray(X, stream=stream)
    results = [model(x, stream=stream) for _ in range(300)]
    del results
    count()
    with pytest.raises(AssertionError, match="cuStreamEndCapture gave 901"), capture(new_stream()):
        assert_array_equal(model(X, stream=other), -X)
    assert count()["release"] == 2
    model(X, stream=other)
    assert count()["release"] >= 302


def test_stream_with_the_handle_of_a_destroyed_one_frees_none_of_its_results():
    first = new_stream()
    compiled(NEGATE)(DeviceArray(X, stream=first), stream=first)
    call("cuStreamDestroy_v2", first)
    assert new_stream() == first
    assert_array_equal(compiled(NEGATE)(X, stream=first), -X)


def test_result_of_another_threads_default_stream():
    def produce():
        return compiled(NEGATE)(DeviceArray(X), stream=PER_THREAD_STREAM)

    for consumer in PER_THREAD_STREAM, new_stream():
        with ThreadPoolExecutor(1) as pool:
            assert_array_equal(download(pool.submit(produce).result(), consumer), -X)


def test_pinned_input_may_change_after_the_call():
    y = pin(Y)
    result = compiled(SUBTRACT)(DeviceArray(X), y)
    y[:] = 0
    assert_array_equal(download(result), X - Y)


def test_any_input_may_change_if_the_gpu_reads_pageable_memory():
    code = """
        from gpu.cuda_arrays import DeviceArray, download
        expected, out = -x, model(x, out=DeviceArray(x))
        x[:] = 0
        assert (download(out) == expected).all()
    """
    assert run_python(code, CUDA_DOUBLE_HOST_PAGE_TABLES="1", CUDA_DOUBLE_VERSION="11020") == ""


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
        from gpu.cuda_arrays import DeviceArray, new_stream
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
        from gpu.cuda_arrays import call
        call("cuInit", 0)
        if os.fork() == 0:
            try:
                model(x)
            except tensor_opt.Error as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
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
        "cannot start CUDA: not initialized (error 3), "
        "as in the child of a fork whose parent has used it",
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
        from gpu.exchange_api import Tensor, lent
        y = model(Tensor.upload(x))
        assert len(lent) == 1
        assert (y.download() == -x).all()
        y.free()
        assert not lent
    """
    assert run_python(code) == ""
