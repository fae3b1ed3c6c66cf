"""Exports the models of `models.py`, and compares their results."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from contest import Array

# Of a result's largest magnitude. Dozens of layers with random weights magnify each rounding.
TOLERANCE = 1e-3
# A mask magnifies the error of its box again: PyTorch's own, in f32 and in f64, differ by 0.01.
MASK_WEIGHT = 0.1


def export_onnx(module: object, inputs: Sequence[object], path: Path) -> Path:
    """By the TorchScript exporter, which alone keeps the detectors' branches and loops."""
    import torch

    assert isinstance(module, torch.nn.Module)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(module, tuple(inputs), path, opset_version=18, dynamo=False)
    return path


def _get_scale(expected: Array) -> float:
    return float(np.abs(expected).max(initial=0)) or 1.0


def _compare_rows(actual: Array, expected: Array) -> Array:
    """The distance from each expected row to each actual one."""
    rows = actual.reshape(len(actual), -1).astype(np.float64)
    distances = [np.abs(rows - row.ravel()).max(axis=1, initial=0) for row in expected]
    scale = _get_scale(expected) if expected.dtype.kind == "f" else 1
    return np.array([row / scale for row in distances])


def _compare_detections(actual: Sequence[Array], expected: Sequence[Array]) -> float:
    """As sets: each expected detection takes the nearest of those that are left."""
    if not len(expected[0]):
        return 0
    parts = [_compare_rows(*pair) for pair in zip(actual, expected, strict=True)]
    distances = np.max([*parts[:3], *(MASK_WEIGHT * part for part in parts[3:])], 0)
    errors = []
    for row in distances:
        errors.append(row.min())
        distances[:, row.argmin()] = np.inf
    return float(np.max(errors))


def measure_error(actual: Array | Sequence[Array], expected: Array | Sequence[Array]) -> float:
    """The largest distance, as a part of that result's largest magnitude.

    Several results are a detector's: boxes, scores, labels and any masks, with a row for each.
    """
    actual, expected = ([x] if isinstance(x, np.ndarray) else x for x in (actual, expected))
    if [(x.dtype, x.shape) for x in actual] != [(x.dtype, x.shape) for x in expected]:
        return np.inf
    if len(expected) > 1:
        return _compare_detections(actual, expected)
    return float(np.abs(actual[0] - expected[0]).max(initial=0)) / _get_scale(expected[0])
