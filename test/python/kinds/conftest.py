"""Each file here sweeps one kind of fault that other compilers have had; see test/cases."""

import pytest
import tensor_opt
from onnx_import.oracle import run_onnxruntime
from sweep import program


@pytest.fixture
def check_simplified():
    """Interprets a graph after all rewrites, which is cheap enough for thousands of outputs."""

    def check(graph):
        module = tensor_opt.import_model(graph.model()).run_passes("tx-simplify")
        found = tensor_opt.compile(module, "interpreter")(*graph.feeds.values())
        graph.compare(found, run_onnxruntime(graph.model(), graph.feeds))

    return check


@pytest.fixture(params=[False, True], ids=["static", "dynamic"])
def sweep(request, devices):
    """Checks cases of single ops, with all sizes static or all dynamic."""
    return lambda cases: program.check(list(cases), lambda: request.param, devices)
