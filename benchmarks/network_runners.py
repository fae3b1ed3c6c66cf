"""The ways to run an ONNX file. Each imports only its own runtime, so its memory can be weighed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from contest import Array
from memory import measure_resident_megabytes

Runner = Callable[[Sequence[Array]], Any]


def open_in_onnx_runtime(path: Path, threads: int) -> Runner:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]
    return lambda inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def open_in_ours(path: Path, threads: int) -> Runner:
    """Compiles an .onnx file, or loads a library."""
    import tensor_opt

    if path.suffix == ".so":
        model = tensor_opt.load(path, threads=threads)
    else:
        model = tensor_opt.compile(path, threads=threads)
    return lambda inputs: model(*inputs)


def weigh(
    open_model: Callable[[Path, int], Runner], path: Path, threads: int, inputs: Sequence[Array]
) -> float:
    """Needs a new process."""

    def prepare() -> Callable[[], object]:
        run = open_model(path, threads)
        return lambda: run(inputs)

    return measure_resident_megabytes(prepare)
