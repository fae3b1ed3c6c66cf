"""TVM, on an ONNX export. It is not tuned, which takes many minutes for each workload."""

import itertools
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from contest import Array, Call, Contestant


def _schedule(function: Any) -> Any:
    """Inlines what it can and threads the outer loops. TVM's default would use one thread."""
    from tvm.s_tir import Schedule, dlight

    schedule = Schedule(function)
    for block in dlight.try_inline(schedule, dlight.normalize_prim_func(schedule) or []):
        loops = schedule.get_loops(block.block_rv)
        spatial = len(list(itertools.takewhile("S".__eq__, block.dom_kind())))
        # The innermost loop is left for LLVM to vectorize.
        if outer := loops[: min(spatial, max(len(loops) - 1, 1))]:
            schedule.parallel(schedule.fuse(*outer))
    return schedule.mod["main"]


def build(graph: Path) -> None:
    import onnx
    import tvm
    from tvm import relax
    from tvm.relax.frontend.onnx import from_onnx

    cpu = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": cpu})
    with target, tvm.transform.PassContext(opt_level=3):
        fusing = relax.pipeline.library_dispatch_passes(target) + relax.pipeline.legalize_passes(
            target
        )
        module = tvm.transform.Sequential(fusing)(from_onnx(onnx.load(graph)))
        for name, function in module.functions_items():
            if isinstance(function, tvm.tirx.PrimFunc):
                module[name] = _schedule(function)
        tvm.compile(module, target).export_library(str(graph.with_suffix(".so")))


def load(graph: Path, threads: int) -> Contestant:
    # TVM would pin the calling thread, which all contestants share.
    os.environ.update(TVM_NUM_THREADS=str(threads), TVM_BIND_THREADS="0")
    # Its compiler stays out of the race's process, but later builds must not inherit that.
    with mock.patch.dict(os.environ, TVM_USE_RUNTIME_LIB="1"):
        import tvm
        from tvm.runtime.vm import VirtualMachine

    machine = VirtualMachine(tvm.runtime.load_module(str(graph.with_suffix(".so"))), tvm.cpu())

    def bind(inputs: Sequence[Array]) -> Call:
        return partial(machine["main"], *map(tvm.runtime.tensor, inputs))

    return Contestant(bind, lambda result: result.numpy())
