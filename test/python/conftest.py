"""Options and fixtures that all the Python tests share."""

import os
import sys
import zlib

import numpy as np
import pytest
from cross import TARGETS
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
        "--device",
        action="append",
        choices=[*DEVICES, *map(str, TARGETS)],
        help="test only this device (repeatable); other CPUs run only the sweep",
    )


def selected_devices(node):
    is_sweep = node.path.parent.name == "sweep"
    names = node.config.getoption("device")
    known = [*DEVICES, *(TARGETS if is_sweep else ())]
    return [device for device in known if not names or str(device) in names]


def has_turn(node, device):
    """Another CPU takes only its share of the tests, unless it is asked for by name."""
    option = node.config.getoption
    return device not in TARGETS or option("device") or device.takes(node.name, option("long"))


def pytest_generate_tests(metafunc):
    """A test that takes `device` runs once on each."""
    marks = metafunc.definition.iter_markers("parametrize")
    if "device" in metafunc.fixturenames and not any("device" in mark.args[0] for mark in marks):
        metafunc.parametrize("device", selected_devices(metafunc.definition), ids=str)


def pytest_collection_modifyitems(items):
    def get_device(item):
        return item.callspec.params.get("device") if hasattr(item, "callspec") else None

    items[:] = [item for item in items if has_turn(item, get_device(item))]


@pytest.fixture
def devices(request):
    node = request.node
    return [device for device in selected_devices(node) if has_turn(node, device)]


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a test draws the same cases however it is run."""
    name = zlib.crc32(request.node.name.encode())
    return np.random.default_rng([request.config.getoption("seed"), name])
