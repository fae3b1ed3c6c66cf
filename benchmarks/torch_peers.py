"""The peers on a PyTorch workload: eager, Inductor and ONNX Runtime."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import onnxruntime
import torch
from contest import INDUCTOR, Array, Call, Contest, Contestant, UnavailableError, summarize
from onnxruntime.capi import onnxruntime_pybind11_state as ort_errors
from torch_workloads import Workload

ONNX_RUNTIME = "ONNX Runtime"
ONNX_ERRORS = (
    torch.onnx.OnnxExporterError,
    ort_errors.Fail,
    ort_errors.InvalidArgument,
    ort_errors.InvalidGraph,
    ort_errors.NotImplemented,
    ort_errors.RuntimeException,
)


class Wrapper(torch.nn.Module):
    """The exporters take only modules."""

    def __init__(self, function: Callable[..., torch.Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.function(*inputs)


def set_up(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")


def export(workload: Workload, axes: Sequence[str] | None = None) -> torch.export.ExportedProgram:
    function, examples = workload
    if axes is None:
        return torch.export.export(Wrapper(function), examples)
    dynamic = tuple(
        {k: torch.export.Dim.DYNAMIC for k, letter in enumerate(word) if letter != "."}
        for word in axes
    )
    # torch.export takes a size of 1 in an example to be static.
    examples = tuple(
        x.repeat([2 if k in varying and size == 1 else 1 for k, size in enumerate(x.shape)])
        for x, varying in zip(examples, dynamic, strict=True)
    )
    return torch.export.export(Wrapper(function), examples, dynamic_shapes=(dynamic,))


def _export_onnx(workload: Workload) -> bytes:
    module, examples = Wrapper(workload[0]).eval(), workload[1]
    # The TorchScript exporter writes the shorter graphs, but lacks ops such as antialiasing.
    try:
        stream = io.BytesIO()
        torch.onnx.export(module, examples, stream, dynamo=False, opset_version=20)  # type: ignore[arg-type]
        return stream.getvalue()
    except RuntimeError:
        program = torch.onnx.export(module, examples, verbose=False)
        assert program is not None
        return bytes(program.model_proto.SerializeToString())


def _fold_constants(model: bytes, path: Path) -> Path:
    """Other compilers need as constants the sizes and pads that the exporter computes."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return path


def _in_pytorch(function: Callable[..., torch.Tensor]) -> Contestant:
    return Contestant(lambda inputs: partial(function, *map(torch.from_numpy, inputs)))


def _in_onnx_runtime(model: bytes) -> Contestant:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def bind(inputs: Sequence[Array]) -> Call:
        feed = {each.name: x for each, x in zip(session.get_inputs(), inputs, strict=True)}
        return lambda: session.run(None, feed)[0]

    return Contestant(bind)


def make_contest(name: str, make: Callable[[int], Workload]) -> Contest:
    """`make` takes a seed. Inductor's first call compiles."""
    function, examples = workload = make(0)
    torch.compiler.reset()
    peers = {
        "PyTorch": _in_pytorch(function),
        INDUCTOR: _in_pytorch(torch.compile(function, dynamic=False)),
    }
    inputs, fresh = ([x.numpy() for x in tensors] for tensors in (examples, make(1)[1]))
    model, absences = None, {}
    try:
        exported = _export_onnx(workload)
        # Some kernels fail only when run. Another session tries, so the peer's arena stays empty.
        _in_onnx_runtime(exported).run(inputs)
        model, peers[ONNX_RUNTIME] = exported, _in_onnx_runtime(exported)
    except ONNX_ERRORS as error:
        absences[ONNX_RUNTIME] = f"cannot run it: {summarize(str(error))}"

    def save(folder: Path) -> Path:
        if model is None:
            raise UnavailableError("has no ONNX graph to read")
        return _fold_constants(model, folder / "graph.onnx")

    return Contest(name, inputs, fresh, peers, absences, partial(export, workload), save)
