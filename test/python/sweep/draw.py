"""Random shapes and arrays."""

import ml_dtypes
import numpy as np
from harness import FLOATS

BOOL = np.dtype(bool)
F32 = np.dtype("f4")
INTEGERS = tuple(np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8))
NUMBERS = FLOATS + INTEGERS
ELEMENTS = (*NUMBERS, BOOL)
INDICES = (np.dtype("i4"), np.dtype("i8"))

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1

# Enough elements that the compiled code shares them among threads.
LARGE_SHAPE = (5, 13, 67, 70)


def pick(rng, options):
    return options[rng.integers(len(options))]


def coin(rng, chance=0.5):
    return bool(rng.random() < chance)


def between(rng, low, high):
    """An integer in [low, high]."""
    return int(rng.integers(low, high, endpoint=True))


def width(rng):
    """A size below, at or above the vector widths."""
    return pick(rng, [3, 4, 7, 8, 9, 16, 17, 31, 32, 33, 64]) if coin(rng) else between(rng, 1, 70)


def shape(rng, rank):
    """Small sizes, and one or two that fill vectors."""
    sizes = [between(rng, 1, 4) for _ in range(rank)]
    if rank:
        for axis in {rank - 1 if coin(rng, 0.7) else 0, between(rng, 0, rank - 1)}:
            sizes[axis] = width(rng)
    return tuple(sizes)


def array(rng, sizes, dtype):
    """Floats in [0, 1], and any value of the other types."""
    if dtype in FLOATS:
        return np.asarray(rng.random(sizes)).astype(dtype)
    if dtype == BOOL:
        return np.asarray(rng.random(sizes) < 0.5)
    info = np.iinfo(dtype)
    return np.asarray(rng.integers(info.min, info.max, sizes, dtype, endpoint=True))


def edge_values(dtype):
    if dtype == BOOL:
        return np.array([False, True])
    if dtype in FLOATS:
        sizes = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 7, float(ml_dtypes.finfo(dtype).max), np.inf]
        return np.array([*sizes, *(-float(size) for size in sizes), np.nan]).astype(dtype)
    info = np.iinfo(dtype)
    values = {info.min, info.min + 1, -7, -2, -1, 0, 1, 2, 7, info.max // 2 + 1, info.max}
    return np.array(sorted(value for value in values if value >= info.min), dtype)


def wild_array(rng, sizes, dtype):
    """Values of many magnitudes and both signs, with edge values among them."""
    values = array(rng, sizes, dtype)
    if dtype in FLOATS:
        values = np.asarray(rng.normal(size=sizes) * 10.0 ** rng.integers(-1, 4, sizes))
    elif dtype != BOOL:
        values = values >> rng.integers(0, 8 * dtype.itemsize, sizes, dtype)
    edges = rng.choice(edge_values(dtype), sizes)
    return np.where(rng.random(sizes) < 0.2, edges, values.astype(dtype))


def tensors(rng, count, min_rank=0):
    """The smallest rank, unit and empty axes, a large tensor, then `count` of all types in turn."""
    fixed = [(1,) * min_rank, (1, 1, 1), (0,), (3, 0, 5), (4, 1), LARGE_SHAPE]
    for sizes in fixed:
        yield wild_array(rng, sizes, pick(rng, ELEMENTS))
    for number in range(count):
        sizes = shape(rng, between(rng, 1, 4))
        yield wild_array(rng, sizes, ELEMENTS[number % len(ELEMENTS)])
