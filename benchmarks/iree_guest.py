"""IREE, on an ONNX export or on the StableHLO that TensorFlow writes."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from contest import Array, Call, Contestant
from iree import runtime

FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
]


def build(graph: Path) -> None:
    from iree.compiler.tools import compile_file
    from iree.compiler.tools.import_onnx import __main__ as onnx_importer

    source = str(graph.with_suffix(".mlir"))
    if graph.suffix == ".onnx":
        onnx_importer.main(onnx_importer.parse_arguments([str(graph), "-o", source]))
    compile_file(source, output_file=str(graph.with_suffix(".vmfb")), extra_args=FLAGS)


@cache
def _configure(threads: int) -> Any:
    runtime.flags.parse_flags(f"--task_topology_group_count={threads}")
    driver = runtime.get_driver("local-task")
    return runtime.Config(device=driver.create_default_device(allocators=["caching"]))


def load(graph: Path, threads: int) -> Contestant:
    config = _configure(threads)
    code = runtime.VmModule.copy_buffer(config.vm_instance, graph.with_suffix(".vmfb").read_bytes())
    (name,) = (name for name in code.function_names if name.startswith("main") and "$" not in name)
    function = runtime.load_vm_module(code, config)[name]

    def bind(inputs: Sequence[Array]) -> Call:
        return partial(function, *(runtime.asdevicearray(config.device, x) for x in inputs))

    return Contestant(bind, lambda result: result.to_host().copy())
