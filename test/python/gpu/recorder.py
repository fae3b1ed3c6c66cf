"""A pytest plugin that saves what the tests run, for scripts/gpu-check to run on a real GPU.

`pytest -p gpu.recorder --record=FOLDER --device=interpreter TEST...` writes a file for each call of
`harness.run`, with the arguments and the class of tolerance of each result.

Random inputs would fill the bundle many times over. So a large one keeps its shape but repeats its
start, with a prime period, and a call that is still too large is left out.
"""

import hashlib
import lzma
import pickle
from pathlib import Path

import harness
import numpy as np
import pytest
from harness import run

WANTED_BYTES, MOST_BYTES = 64 << 10, 256 << 10
PERIODS = 65521, 16381, 4093, 2039, 1021, 509, 251, 127, 61

calls, left_out = [], []


def pytest_addoption(parser):
    parser.addoption("--record", type=Path, required=True, help="the folder for the records")


def record_runs(run):
    def recording(model, inputs, device, outputs=1, options=()):
        record = {
            "model": model.relative_to(harness.ROOT) if isinstance(model, Path) else str(model),
            "inputs": [np.array(x) for x in inputs],
            "options": list(options),
            "op_classes": ["exact"] * outputs,
        }
        results = []
        calls.append((record, results))
        results += run(model, inputs, device, outputs, options)
        return list(results)

    return recording


def record_tolerances(assert_matches):
    def recording(actual, expected, op_class="exact"):
        for record, results in calls:
            for k, result in enumerate(results):
                if result is actual:
                    record["op_classes"][k] = op_class
        assert_matches(actual, expected, op_class)

    return recording


def record_cases(compare):
    """A case that has no oracle has a tolerance too."""

    def recording(cases, *arguments):
        compare(cases, *arguments)
        calls[-1][0]["op_classes"] = [case.op_class for case in cases]

    return recording


def pytest_load_initial_conftests():
    """Comes before anything imports these functions by name."""
    harness.run = record_runs(harness.run)
    harness.assert_matches = record_tolerances(harness.assert_matches)
    from sweep import program

    program._compare = record_cases(program._compare)


def get_start(x, period):
    """Whole rows, if they are so short that each column may have a meaning of its own."""
    return x.ravel()[: period * (x.shape[-1] if x.ndim and x.shape[-1] <= 8 else 1)]


def is_accepted(record, inputs):
    try:
        run(record["model"], inputs, "interpreter", len(record["op_classes"]), record["options"])
    except harness.RunError:
        return False
    return True


def shrink(record):
    inputs = record["inputs"]
    if isinstance(record["model"], Path) or sum(x.nbytes for x in inputs) <= WANTED_BYTES:
        return record
    fitting = (p for p in PERIODS if sum(get_start(x, p).nbytes for x in inputs) <= WANTED_BYTES)
    period = next(fitting, PERIODS[-1])
    repeated = [np.resize(get_start(x, period), x.shape) for x in inputs]
    # A permutation cannot repeat, and an error must stay the same one.
    if is_accepted(record, inputs) and is_accepted(record, repeated):
        return {**record, "inputs": repeated}
    return record


def save(record, folder):
    data = lzma.compress(pickle.dumps(shrink(record)), preset=1)
    if len(data) > MOST_BYTES:
        left_out.append(record["test"])
    else:
        (folder / hashlib.sha1(data).hexdigest()[:12]).write_bytes(data)


@pytest.fixture(autouse=True)
def save_records(request):
    yield
    for record, _ in calls:
        save({"test": request.node.nodeid, **record}, request.config.getoption("record"))
    calls.clear()


def pytest_terminal_summary(terminalreporter):
    for test in left_out:
        terminalreporter.write_line(f"Too large for the bundle: a program of {test}")
