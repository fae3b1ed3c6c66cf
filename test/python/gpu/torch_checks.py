"""Checks that need PyTorch on a real GPU. `scripts/gpu-check` runs each `check_*`."""

import logging
from contextlib import contextmanager

import numpy as np
import tensor_opt
import torch
from tensor_opt._torch.backend import backend
from torch.nn import functional

from .network import make_network

TRANSPOSE = """
func.func @main(%x: tensor<?x3xf32> {tx.name = "x"}) -> tensor<3x?xf32> {
  %y = tx.transpose %x [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  %z = tx.neg %y : tensor<3x?xf32>
  return %z : tensor<3x?xf32>
}"""
SUBTRACT = """
func.func @main(%x: tensor<5000xf32>, %y: tensor<5000xf32>) -> tensor<5000xf32> {
  %z = tx.sub %x, %y : tensor<5000xf32>
  return %z : tensor<5000xf32>
}"""
GATHER = """
func.func @main(%x: tensor<?xf32>, %at: tensor<?xi64>) -> tensor<?xf32> {
  %y = tx.gather %x[%at] axis 0 : tensor<?xf32>, tensor<?xi64> -> tensor<?xf32>
  return %y : tensor<?xf32>
}"""


def compile_text(text, device="cuda"):
    return tensor_opt.compile(tensor_opt.Module.parse(text), device)


def assert_equal(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@contextmanager
def raises(text):
    try:
        yield
    except tensor_opt.Error as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no error with '{text}'")


@contextmanager
def compiles_a_region():
    messages, handler, log = [], logging.Handler(), logging.getLogger("tensor_opt")
    handler.emit = lambda record: messages.append(record.getMessage())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    torch._dynamo.reset()
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
    assert messages and all(message.startswith("compiled") for message in messages), messages


def keep_busy():
    """Queues some tens of milliseconds on the current stream."""
    torch.cuda._sleep(100_000_000)


def check_tensors_of_every_layout():
    model, x = compile_text(TRANSPOSE), torch.randn(5000, 3, device="cuda")
    for view in (x, x[1:], x[::2], x[:0], x.T.contiguous().T, x[:1].expand(7, 3)):
        assert_equal(model(view), -view.T)
    assert_equal(model(torch.nn.Parameter(x)), -x.T)
    assert_equal(torch.from_dlpack(model.run_dlpack(x)[0]), -x.T)
    assert isinstance(model(x.cpu()), np.ndarray)


def check_outputs():
    model, x = compile_text(TRANSPOSE), torch.randn(5001, 3, device="cuda")
    batch = torch.zeros(3, 3, 5001, device="cuda")
    for k in (0, 1):
        model(x, out=batch[k])
    assert_equal(batch, torch.stack([-x.T, -x.T, torch.zeros_like(x.T)]))
    with raises("contiguous"):
        model(x, out=torch.empty_like(x).T)


def check_errors_and_mixed_inputs():
    model, x = compile_text(GATHER), torch.randn(5000, device="cuda")
    at = torch.randperm(5000)
    for indices in (at, at.numpy(), at.pin_memory(), at.cuda()):
        assert_equal(model(x, indices), x[at])
    with raises("index 5000 "):
        model(x, at.cuda() + 1)
    with raises("not in the CPU's memory"):
        compile_text(GATHER, "cpu")(x, at)


def check_current_stream_is_used_without_waiting():
    model, stream = compile_text(TRANSPOSE), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        x = torch.zeros(5000, 3, device="cuda")
        for _ in range(2):
            # The first turn loads kernels, which may wait.
            keep_busy()
            x += 1
            y = model(x)
        assert not stream.query()
        assert_equal(y, torch.full_like(y, -2))


def check_results_use_pytorchs_memory():
    model, x = compile_text(TRANSPOSE), torch.randn(1 << 20, 3, device="cuda")
    before = torch.cuda.memory_allocated()
    y = model(x)
    assert torch.cuda.memory_allocated() - before >= y.nbytes
    del y
    assert torch.cuda.memory_allocated() == before


def check_other_producers():
    class Foreign:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    model, x = compile_text(TRANSPOSE), torch.randn(5000, 3, device="cuda")
    for stream in (None, torch.cuda.Stream()):
        keep_busy()
        x += 1
        y = model(Foreign(x), stream=stream)
        assert isinstance(y, tensor_opt.CudaArray)
        assert_equal(torch.from_dlpack(y), -x.T)
        assert_equal(torch.from_dlpack(y.__dlpack__(dl_device=(1, 0))), -x.T.cpu())


def check_host_inputs_may_change_after_the_call():
    model, x = compile_text(SUBTRACT), torch.rand(5000, device="cuda")
    for y in (torch.ones(5000), torch.ones(5000), torch.ones(5000).pin_memory()):
        keep_busy()
        z = model(x, y)
        y.zero_()
        assert_equal(z, x - 1)


def preprocess(x):
    y = functional.interpolate(x.permute(0, 3, 1, 2).float(), scale_factor=2.0)
    return functional.pad(y - 3, (1, 2, 3, 4)).flip(1)


def check_backend():
    for dynamic in (False, True):
        with compiles_a_region():
            function = torch.compile(preprocess, backend=backend, dynamic=dynamic)
            for size in (17, 40):
                x = torch.randint(256, (2, size, 31, 3), dtype=torch.uint8, device="cuda")
                assert_equal(function(x), preprocess(x))


def check_backend_on_two_devices():
    def function(x, y):
        made = (torch.arange(y.shape[0], device="cuda") * 2 + 1).flip(0)
        return preprocess(x), (y * 2 + 1).flip(0) - x.shape[1], made

    x, y = torch.rand(2, 9, 11, 3, device="cuda"), torch.arange(2000)
    with compiles_a_region():
        assert_equal(torch.compile(function, backend=backend, dynamic=True)(x, y), function(x, y))


def check_cuda_graph():
    x, graph = torch.rand(2, 50, 60, 3, device="cuda"), torch.cuda.CUDAGraph()
    with compiles_a_region():
        function = torch.compile(preprocess, backend=backend)
        function(x)
    with torch.cuda.graph(graph):
        y = function(x)
    for _ in range(2):
        x.uniform_()
        graph.replay()
        assert_equal(y, preprocess(x))


def check_cuda_graph_of_a_model():
    model, x = compile_text(SUBTRACT), torch.rand(5000, device="cuda")
    y, graph = np.ones(5000, "f4"), torch.cuda.CUDAGraph()
    gather, at = compile_text(GATHER), torch.arange(5000, device="cuda")
    model(x, y)
    gather(x, at)
    with torch.cuda.graph(graph):
        z = model(x, y)
        with raises("cannot be captured"):
            gather(x, at)
    y[:] = 7
    x.uniform_()
    graph.replay()
    assert_equal(z, x - 1)


def check_call_beside_a_capture():
    model, x, graph = compile_text(SUBTRACT), np.ones(5000, "f4"), torch.cuda.CUDAGraph()
    counter = torch.zeros(1, device="cuda")
    model(x, x)
    with torch.cuda.graph(graph):
        counter += 1
        assert not model(x, x).any()
    graph.replay()
    assert counter.item() == 1


def check_network():
    """The CPU gives the expected values, since cuDNN may round its factors to TF32."""
    network, image = make_network(size=224)
    model = tensor_opt.compile(torch.export.export(network, (image,)), "cuda")
    for _ in range(2):
        image.uniform_()
        expected = network(image)
        tolerance = 1e-4 * float(expected.abs().max())
        torch.testing.assert_close(model(image.cuda()).cpu(), expected, rtol=0, atol=tolerance)
