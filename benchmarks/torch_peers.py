"""The peers on a PyTorch workload: eager, Inductor and ONNX Runtime."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from functools import partial

import onnxruntime
import torch
from contest import Array, Contest, Contestant
from torch_workloads import READ_FRACTION, WORKLOADS

NAMES = list(WORKLOADS)


class Wrapper(torch.nn.Module):
    """The exporters take only modules."""

    def __init__(self, function: Callable[..., torch.Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.function(*inputs)


def set_threads(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")


def _in_pytorch(function: Callable[..., torch.Tensor]) -> Contestant:
    return lambda inputs: partial(function, *map(torch.from_numpy, inputs))


def _in_onnx_runtime(module: Wrapper, examples: tuple[torch.Tensor, ...]) -> Contestant:
    # The TorchScript exporter writes the shorter graphs, but lacks antialiasing.
    try:
        stream = io.BytesIO()
        torch.onnx.export(module, examples, stream, dynamo=False, opset_version=20)  # type: ignore[arg-type]
        model = stream.getvalue()
    except torch.onnx.errors.UnsupportedOperatorError:
        program = torch.onnx.export(module, examples, verbose=False)
        assert program is not None
        model = program.model_proto.SerializeToString()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def bind(inputs: Sequence[Array]) -> Callable[[], object]:
        feed = {each.name: x for each, x in zip(session.get_inputs(), inputs, strict=True)}
        return lambda: session.run(None, feed)[0]

    return bind


def make_contest(name: str) -> Contest:
    function, examples = WORKLOADS[name]()
    module = Wrapper(function).eval()
    torch.compiler.reset()
    peers = {
        "PyTorch": _in_pytorch(function),
        "Inductor": _in_pytorch(torch.compile(function, dynamic=False)),
        "ONNX Runtime": _in_onnx_runtime(module, examples),
    }
    program = torch.export.export(module, examples)
    return Contest([x.numpy() for x in examples], peers, program, READ_FRACTION.get(name, 1))
