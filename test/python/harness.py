"""Runs models through tensor-run, and compares arrays under one table of tolerances."""

import os
import subprocess
import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BIN_DIR = Path(os.environ.get("TX_BIN_DIR", ROOT / "build" / "bin"))
DEVICES = ("interpreter", "cpu")

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
FLOATS = (np.dtype("f2"), BFLOAT16, np.dtype("f4"), np.dtype("f8"))

# (relative, absolute) error by op class and float type. Whatever is not listed is exact, down to
# the sign of a zero. Blends are of data in [0, 1]; a half float may round to its neighbour.
TOLERANCES = {
    "exact": {},
    "pow": {
        "float16": (2**-10, 2**-24),
        "bfloat16": (2**-7, 2**-133),
        "float32": (2**-22, 2**-149),
        "float64": (2**-51, 2**-1074),
    },
    "blend": {
        "float16": (2**-10, 2e-5),
        "bfloat16": (2**-7, 2e-5),
        "float32": (0, 2e-5),
        "float64": (0, 1e-12),
    },
}


class RunError(Exception):
    """tensor-run reported an error. A crash is an AssertionError instead."""


def load(path):
    array = np.load(path)
    return array.view(BFLOAT16) if array.dtype.kind == "V" else array


def optimize(text, *options):
    """What tensor-opt prints for `text`."""
    command = [BIN_DIR / "tensor-opt", *options]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run(model, inputs, device, outputs=1, options=()):
    """Runs `model`, a Path or MLIR text, and returns a list of `outputs` arrays."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if isinstance(model, str):
            (folder / "model.mlir").write_text(model)
            model = folder / "model.mlir"
        command = [BIN_DIR / "tensor-run", model, "--device", device, *options]
        for number, array in enumerate(inputs):
            np.save(folder / f"x{number}.npy", np.asarray(array, order="C"))
            command += ["--input", folder / f"x{number}.npy"]
        results = [folder / f"y{number}.npy" for number in range(outputs)]
        for path in results:
            command += ["--output", path]

        # The limit only keeps an endless loop from hanging the suite.
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
        assert done.returncode in (0, 1), f"tensor-run died with {done.returncode}: {done.stderr}"
        if done.returncode == 1:
            assert not any(path.exists() for path in results), "a failed run left an output"
            raise RunError(done.stderr.strip())
        return [load(path) for path in results]


def run_error(model, inputs, device, outputs=1, options=()):
    """The message of a run that must fail."""
    try:
        results = run(model, inputs, device, outputs, options)
    except RunError as error:
        return str(error)
    raise AssertionError(f"expected an error on {device}, but got {results}")


def assert_matches(actual, expected, op_class="exact"):
    """Requires equal types and shapes, NaN in the same places, and values within tolerance."""
    expected = np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (
        f"got {actual.dtype}{actual.shape}, expected {expected.dtype}{expected.shape}"
    )
    tolerance = TOLERANCES[op_class].get(expected.dtype.name)
    if expected.size == 0:
        return
    if expected.dtype not in FLOATS:
        np.testing.assert_array_equal(actual, expected)
        return
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    if tolerance:
        np.testing.assert_allclose(actual, expected, *tolerance)
        return
    np.testing.assert_array_equal(actual, expected)
    zeros = expected == 0
    np.testing.assert_array_equal(
        np.signbit(actual[zeros]), np.signbit(expected[zeros]), "the signs of zeros differ"
    )
