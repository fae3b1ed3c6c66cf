"""The polynomials, integer maxima, scans and byte masks that CPU code has for vectors."""

import numpy as np
import pytest
from harness import FLOATS

from sweep import draw, math_cases
from sweep.program import Case

F32 = np.dtype("f4")
# On both sides of each width, of a strip of a scan, and of a long row.
LENGTHS = (1, 3, 4, 7, 9, 15, 17, 31, 33, 65, 257, 1025)


def every_binade(rng, count):
    """Without signalling NaNs, on which C libraries differ."""
    x = rng.integers(0, 2**32, count, dtype=np.uint32).view(F32)
    return np.where(np.isnan(x), np.float32(np.nan), x)


def test_functions_over_the_whole_range(sweep, rng):
    def cases():
        # Sines and cosines cancel most at the multiples of a right angle.
        right_angles = (rng.integers(-(2**20), 2**20, 20000) * (np.pi / 2)).astype(F32)
        usual = rng.normal(0, 5, 20000).astype(F32)
        x = np.concatenate([every_binade(rng, 20000), right_angles, usual])
        for op in ("exp", "expm1", "log", "log1p", "log2", "tanh", "erf", "sin", "cos", "tan"):
            yield math_cases.function(op, x)

    sweep(cases)


def test_pow(sweep, rng):
    def constant(value, shape):
        text = f"arith.constant dense<{value:e}> : {{result}}"
        return Case(text, np.full(shape, value, F32))

    def cases():
        x = np.concatenate([draw.edge_values(F32), every_binade(rng, 5000)])
        near_one = rng.normal(1, 1e-3, x.size).astype(F32)
        yield math_cases.binary("pow", x, rng.normal(0, 2, x.size).astype(F32))
        yield math_cases.binary("pow", x, rng.integers(-5, 6, x.size).astype(F32))
        yield math_cases.binary("pow", near_one, rng.normal(0, 3e4, x.size).astype(F32))
        for exponent in (-64, -3, -1, 0, 0.5, 1, 2, 2.25, 3, 7, 65):
            yield math_cases.binary("pow", x, constant(exponent, x.shape))

    sweep(cases)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_extremes_keep_nans_of_either_sign_and_order_zeros(dtype, sweep, rng):
    def cases():
        for length, axis in ((5, 1), (33, 0), (1025, 1)):
            for combiner, sign in (("max", 1), ("min", -1)):
                # Each row's winner stands once among losers.
                winners = sign * np.array([np.nan, -np.nan, 0.0, -np.inf, np.inf, -1.0])
                losers = sign * np.array([np.inf, np.inf, -0.0, -np.inf, 1.0, -2.0])
                x = np.repeat(losers[:, None], length, 1)
                x[np.arange(6), rng.integers(length, size=6)] = winners
                x = np.moveaxis(x, 1, axis).astype(dtype)
                text = f"tx.reduce {combiner} {{x}} axes [{axis}] : {{x.type}} -> {{result}}"
                yield Case(text, winners.astype(dtype), {"x": x})

    sweep(cases)


def test_scan_of_every_width(sweep, rng):
    def cases():
        for length in LENGTHS:
            x = rng.integers(0, 9, (2, 5, length)).astype(draw.pick(rng, ["f4", "u1", "i8", "f2"]))
            yield Case(
                "tx.scan sum {x} axis 1 : ({x.type}) -> {result}", x.cumsum(1, x.dtype), {"x": x}
            )
        for axis in range(3):
            x = rng.integers(0, 9, (40, 50, 300), np.int32)
            text = f"tx.scan sum {{x}} axis {axis} : ({{x.type}}) -> {{result}}"
            yield Case(text, x.cumsum(axis, "i4"), {"x": x})

    sweep(cases)


def test_masks_of_every_width(sweep, rng):
    def cases():
        for length in LENGTHS:
            dtype = np.dtype(draw.pick(rng, ["f4", "u1", "i8"]))
            a, b = (draw.array(rng, (2, length), dtype) for _ in range(2))
            yield math_cases.compare("lt", a, b)
            yield math_cases.select(rng, a)

    sweep(cases)
