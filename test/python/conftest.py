"""Options and fixtures that all the Python tests share."""

import os
import random
import sys
import zlib

import numpy as np
import pytest
from cross import TARGETS
from gpu import drivers
from gpu.drivers import GPUS
from harness import DEVICES
from portable import STOCK

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow's own kernels are the oracle, not their oneDNN replacements.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# The tests are to compile, and to leave the user's cache alone.
os.environ["TX_CACHE_DISABLE"] = "1"
# PyTorch's exporter imports Triton if it can, whose LLVM crashes once TensorFlow's is loaded.
sys.modules["triton"] = None
drivers.install()

ON_GPUS_TOO = ("test_cases.py", "test_control_flow.py", "test_known_faults.py")
SWEEP_SPREAD_ON_GPUS = 48
# The rest of the sweep is about our own schedules.
ON_STOCK_MLIR = [
    f"test_{family}.py"
    for family in ("filters", "index", "math", "reductions", "sampling", "selection", "shape")
] + ["test_windows.py"]


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run ten times as many sweep cases")
    parser.addoption("--seed", type=int, default=0, help="seed of the random cases")
    parser.addoption(
        "--device",
        action="append",
        choices=[*DEVICES, *GPUS, *map(str, TARGETS), str(STOCK)],
        help="test only this device (repeatable), with all the tests that it can run",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "spread(n): without --long, a GPU takes one test in n")
    config.addinivalue_line("markers", "huge_axes: stock MLIR would count through them")
    config.addinivalue_line("markers", "long: runs only with --long")


def select(config, known):
    names = config.getoption("device")
    return [device for device in known if not names or str(device) in names]


def is_sweep(node):
    return node.path.parent.name == "sweep"


def selected_devices(node):
    known = list(DEVICES)
    if is_sweep(node):
        known += TARGETS
    is_of_ops = "sweep" in node.fixturenames and node.path.name in ON_STOCK_MLIR
    if is_of_ops and not node.get_closest_marker("huge_axes"):
        known.append(STOCK)
    if is_sweep(node) or node.path.name in ON_GPUS_TOO:
        known += GPUS
    return select(node.config, known)


def has_turn(node, device):
    """Another CPU, a GPU or stock MLIR takes only its share of the tests, unless it is named."""
    option = node.config.getoption
    if option("device"):
        return True
    if device in GPUS and not option("long"):
        mark = node.get_closest_marker("spread")
        spread = mark.args[0] if mark else SWEEP_SPREAD_ON_GPUS if is_sweep(node) else 1
        return drivers.takes(device, node.name, spread)
    return device not in [*TARGETS, STOCK] or device.takes(node.name, option("long"))


def pytest_generate_tests(metafunc):
    """A test that takes `device` runs once on each, and one that takes `gpu` on each GPU."""
    node = metafunc.definition
    given = [mark.args[0] for mark in node.iter_markers("parametrize")]
    for name, values in ("device", selected_devices(node)), ("gpu", select(node.config, GPUS)):
        if name in metafunc.fixturenames and not any(name in names for names in given):
            metafunc.parametrize(name, values, ids=str)


def pytest_collection_modifyitems(config, items):
    def get_device(item):
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        return parameters.get("device", parameters.get("gpu"))

    items[:] = [item for item in items if has_turn(item, get_device(item))]
    if not config.getoption("long"):
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.fixture(scope="session")
def loaded_ptx(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ptx")
    os.environ["CUDA_DOUBLE_PTX"] = str(folder)
    return folder


@pytest.fixture(autouse=True)
def assemble_loaded_ptx(loaded_ptx):
    """The double does not check all that NVIDIA's assembler does."""
    yield
    for path in list(loaded_ptx.iterdir()):
        kept = path.rename(loaded_ptx.parent / path.name)
        drivers.assemble(kept, "-O0")
        kept.unlink()


@pytest.fixture
def devices(request):
    node = request.node
    return [device for device in selected_devices(node) if has_turn(node, device)]


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a test draws the same cases however it is run."""
    name = zlib.crc32(request.node.name.encode())
    return np.random.default_rng([request.config.getoption("seed"), name])


@pytest.fixture(autouse=True)
def seed_global_generators(request):
    """For tensors and weights that a test leaves to its framework to draw."""
    seed = request.config.getoption("seed")
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)
