"""The benchmark's 21 workloads: their values on each GPU, and their PTX."""

import functools
import subprocess

import numpy as np
import pytest
import tensor_opt
import tf_workloads
import torch_workloads
from harness import BIN_DIR, assert_matches, run
from tensorflow_import.graphs import STATIC, describe, trace
from torch_import.program import export
from torch_import.test_workloads import MOVES

from gpu.drivers import assemble

NAMES = [*torch_workloads.WORKLOADS, *tf_workloads.WORKLOADS]
EXACT = [*MOVES.split(), "strided_slice", "invert_permutation"]


def make(name):
    return (torch_workloads.WORKLOADS | tf_workloads.WORKLOADS)[name]()


@functools.cache
def get_text(name):
    function, inputs = make(name)
    if name in torch_workloads.WORKLOADS:
        source = export(function, *inputs)
    else:
        source = trace(function, *(describe(x, STATIC) for x in inputs))
    return str(tensor_opt.import_model(source))


def check_values(name, device):
    function, inputs = make(name)
    expected = np.asarray(function(*inputs))
    (actual,) = run(get_text(name), inputs, device)
    if name in EXACT:
        assert_matches(actual, expected)
    else:
        # The tolerance is for data in [0, 1].
        scale = max(abs(expected).max(), 1)
        assert_matches(actual / scale, expected / scale, "blend")


@pytest.mark.spread(3)
@pytest.mark.parametrize("name", NAMES)
def test_values(name, gpu):
    check_values(name, gpu)


@pytest.mark.parametrize("name", NAMES)
def test_ptx_assembles_without_spills(name, tmp_path):
    model, ptx = tmp_path / "model.mlir", tmp_path / "model.ptx"
    model.write_text(get_text(name))
    command = [BIN_DIR / "tensor-compile", model, "--device", "cuda", "--emit=ptx", "-o", ptx]
    subprocess.run(command, check=True)
    assert ".entry" in ptx.read_text() or name == "nms"
    assert assemble(ptx) == 0
