"""Cases of the reductions, scans and matmul, with NumPy's and PyTorch's values."""

import numpy as np
import torch
from harness import FLOATS

from sweep.program import Case

COMBINERS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}


def identity(combiner, dtype):
    if combiner in ("sum", "prod"):
        return COMBINERS[combiner].identity
    if dtype in FLOATS:
        return np.inf if combiner == "min" else -np.inf
    if dtype.kind == "b":
        return combiner == "min"
    return np.iinfo(dtype).max if combiner == "min" else np.iinfo(dtype).min


def widely(compute, *arrays):
    """Floats are computed in float64, and rounded once."""
    dtype = arrays[0].dtype
    with np.errstate(all="ignore"):
        wide = [x.astype(np.float64) if dtype in FLOATS else x for x in arrays]
        return np.asarray(compute(*wide)).astype(dtype)


def comparable(x):
    """A tensor in the order of `x`, of a type for which PyTorch has all kernels."""
    if x.dtype in FLOATS:
        return torch.tensor(x.astype(np.float64))
    return torch.tensor(np.unique(x, return_inverse=True)[1].reshape(x.shape))


def flags(**given):
    return " ".join(name for name, is_set in given.items() if is_set)


def reduce(combiner, x, axes, op_class="exact"):
    start = identity(combiner, x.dtype)
    expected = widely(lambda v: COMBINERS[combiner].reduce(v, tuple(axes), initial=start), x)
    text = f"tx.reduce {combiner} {{x}} axes {list(axes)} : {{x.type}} -> {{result}}"
    return Case(text, expected, {"x": x}, op_class)


def scan(combiner, x, axis, exclusive=False, reverse=False, op_class="exact"):
    def compute(v):
        step = -1 if reverse else 1
        lines = np.moveaxis(v, axis, 0)[::step]
        start = np.full((1, *lines.shape[1:]), identity(combiner, x.dtype), v.dtype)
        totals = COMBINERS[combiner].accumulate(np.concatenate([start, lines]))
        return np.moveaxis((totals[:-1] if exclusive else totals[1:])[::step], 0, axis)

    modes = flags(exclusive=exclusive, reverse=reverse)
    text = f"tx.scan {combiner} {{x}} axis {axis} {modes} : ({{x.type}}) -> {{result}}"
    return Case(text, widely(compute, x), {"x": x}, op_class)


def arg_reduce(order, x, axis, last=False, skip_nan=False):
    values = comparable(x).flip(axis) if last else comparable(x)
    if skip_nan and x.dtype in FLOATS:
        # Ranks leave room for NaN beyond the infinities.
        ranks = torch.unique(values.nan_to_num(0, np.inf, -np.inf), return_inverse=True)[1]
        values = ranks.masked_fill(values.isnan(), -1 if order == "largest" else x.size)
    found = values.argmax(axis) if order == "largest" else values.argmin(axis)
    expected = x.shape[axis] - 1 - found if last else found
    modes = flags(last=last, skip_nan=skip_nan)
    text = f"tx.arg_reduce {order} {{x}} axis {axis} {modes} : {{x.type}} -> {{result}}"
    return Case(text, expected.numpy(), {"x": x})


def matmul(a, b, op_class="exact"):
    text = "tx.matmul {a}, {b} : {a.type}, {b.type} -> {result}"
    return Case(text, widely(np.matmul, a, b), {"a": a, "b": b}, op_class)
