"""Options and fixtures that all the Python tests share."""

import os
import sys
import zlib

import numpy as np
import pytest
from harness import DEVICES

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow's own kernels are the oracle, not their oneDNN replacements.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# PyTorch's exporter imports Triton if it can, whose LLVM crashes once TensorFlow's is loaded.
sys.modules["triton"] = None


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run ten times as many sweep cases")
    parser.addoption("--seed", type=int, default=0, help="seed of the random cases")
    parser.addoption(
        "--device", action="append", choices=DEVICES, help="test only this device (repeatable)"
    )


def selected_devices(config):
    return config.getoption("device") or DEVICES


def pytest_generate_tests(metafunc):
    """A test that takes `device` runs once on each."""
    marks = metafunc.definition.iter_markers("parametrize")
    if "device" in metafunc.fixturenames and not any("device" in mark.args[0] for mark in marks):
        metafunc.parametrize("device", selected_devices(metafunc.config))


@pytest.fixture
def devices(request):
    return selected_devices(request.config)


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a test draws the same cases however it is run."""
    name = zlib.crc32(request.node.name.encode())
    return np.random.default_rng([request.config.getoption("seed"), name])
