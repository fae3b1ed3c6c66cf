"""Compares every contestant's result with the framework's, on inputs that none has seen."""

import math
import sys

import numpy as np
from contest import Array, Contest, Contestant

# Near pixel 2000 one rounding of a coordinate is 1e-4 of a pixel, and neighbouring pixels of these
# inputs differ by up to 10.
TOLERANCE = 1e-3


def _distance(actual: Array, expected: Array) -> float:
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return math.inf
    return float(np.abs(np.subtract(actual, expected, dtype=np.float64)).max(initial=0))


def check_values(
    contest: Contest,
    ours: dict[str, Contestant],
    others: dict[str, Contestant],
    tolerance: float = TOLERANCE,
) -> tuple[float, dict[str, str]]:
    """Our largest error, and a note on each other that is wrong. If we are, the race ends."""
    expected = next(iter(contest.peers.values())).run(contest.fresh_inputs)
    errors = {
        name: _distance(contestant.run(contest.fresh_inputs), expected)
        for name, contestant in (ours | others).items()
    }
    notes = {
        name: "gives another shape or type" if error == math.inf else f"is off by up to {error:.2g}"
        for name, error in errors.items()
        if not error <= tolerance
    }
    for name in ours.keys() & notes.keys():
        sys.exit(f"error: {contest.name}: {name} {notes[name]}")
    return max(errors[name] for name in ours), notes
