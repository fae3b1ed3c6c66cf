"""Runs models through the package, and compares arrays under one table of tolerances."""

import argparse
import os
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import tensor_opt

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
    # C libraries keep exp, sin and the like within a few units in the last place.
    "function": {
        "float16": (2**-10, 2**-24),
        "bfloat16": (2**-7, 2**-133),
        "float32": (2**-21, 2**-149),
        "float64": (2**-50, 2**-1074),
    },
    # Sums of data in [0, 1], in any order and of any length.
    "sum": {
        "float16": (2**-10, 2**-24),
        "bfloat16": (2**-7, 0),
        "float32": (1e-6, 0),
        "float64": (1e-12, 0),
    },
    # What PyTorch allows its own kernels, for formulas of several steps on data of any sign.
    "aten": {
        "float16": (1e-3, 1e-5),
        "bfloat16": (1.6e-2, 1e-5),
        "float32": (1.3e-6, 1e-5),
        "float64": (1e-7, 1e-7),
    },
    # TensorFlow's kernels use Eigen's own approximations, and sum in the elements' precision.
    "eigen": {"float32": (2e-6, 2e-7), "float64": (1e-14, 1e-15)},
    "blend": {
        "float16": (2**-10, 2e-5),
        "bfloat16": (2**-7, 2e-5),
        "float32": (0, 2e-5),
        "float64": (0, 1e-12),
    },
}

RunError = tensor_opt.Error


def load(path):
    array = np.load(path)
    return array.view(BFLOAT16) if array.dtype.kind == "V" else array


def optimize(text, *options):
    """What tensor-opt prints for `text`."""
    command = [BIN_DIR / "tensor-opt", *options]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def keywords(options):
    """The keywords of `tensor_opt.compile` for a list of tensor-run's options."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--entry")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--outputs", type=lambda names: names.split(","))
    for flag in ("--shape", "--bind"):
        parser.add_argument(flag, action="append", default=[], type=lambda text: text.split("="))
    found = vars(parser.parse_args([str(option) for option in options]))
    found["shapes"] = {
        name: [None if size == "?" else int(size) for size in sizes.split("x") if size]
        for name, sizes in found.pop("shape")
    }
    found["bindings"] = {name: load(path) for name, path in found.pop("bind")}
    return found


def run(model, inputs, device, outputs=1, options=()):
    """Runs `model`, MLIR text or any source, and returns a list of `outputs` arrays.

    `device` is a name, or a `cross.Target`, which takes only text and always has three threads.
    """
    inputs = [np.asarray(x) for x in inputs]
    if isinstance(device, str):
        if isinstance(model, str):
            model = tensor_opt.Module.parse(model, "model.mlir")
        results = tensor_opt.compile(model, device, **keywords(options))(*inputs)
        results = list(results) if isinstance(results, tuple) else [results]
    else:
        results = device.run(model, inputs)
    assert len(results) == outputs, f"expected {outputs} results, but got {len(results)}"
    return results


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
