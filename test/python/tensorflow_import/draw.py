"""Draws operands. Hypothesis picks sizes and attributes, and a seed for the elements."""

import numpy as np
from harness import BFLOAT16
from hypothesis import strategies as st

F32, I32, I64, BOOL = (np.dtype(name) for name in ("f4", "i4", "i8", "?"))
FLOATS = (F32, np.dtype("f8"), np.dtype("f2"), BFLOAT16)
SIGNED = (I32, I64, np.dtype("i1"), np.dtype("i2"))
INTEGERS = (*SIGNED, np.dtype("u1"), np.dtype("u2"), np.dtype("u4"), np.dtype("u8"))
NUMBERS = (*FLOATS, *INTEGERS)
ANY = (*NUMBERS, BOOL)
SPECIAL = (np.nan, np.inf, -np.inf, 0.0)

# The function that draws each op's arguments, and its class of tolerance.
CASES = {}


def case(*ops, op_class="exact"):
    def register(function):
        CASES.update(dict.fromkeys(ops, (function, op_class)))
        return function

    return register


class Draw:
    def __init__(self, data, op):
        self.data, self.op = data, op
        self.rng = np.random.default_rng(self.int(0, 2**16))

    def int(self, low, high):
        return self.data.draw(st.integers(low, high))

    def pick(self, *choices):
        return self.data.draw(st.sampled_from(choices))

    def flag(self):
        return self.pick(False, True)

    def fault(self):
        """Now and then 1, to push a value out of its range."""
        return int(self.int(0, 9) == 5)

    def size(self):
        return self.pick(3, 2, 1, 4, 5, 0, 2, 3)

    def shape(self, least=0, most=4):
        return [self.size() for _ in range(self.int(least, most))]

    def permutation(self, count):
        return self.data.draw(st.permutations(range(count)))

    def axis(self, rank):
        return rank if rank == 0 or self.fault() else self.int(-rank, rank - 1)

    def axes(self, rank):
        """Distinct axes, but for a fault."""
        chosen = self.permutation(rank)[: self.int(0, rank)]
        return [axis - rank * self.flag() for axis in chosen] + [0] * self.fault()

    def tensor(self, shape, dtypes=ANY, special=False):
        """Small multiples of a quarter, whose sums and products are exact, and which often tie."""
        dtype = self.pick(*dtypes) if isinstance(dtypes, tuple) else dtypes
        if dtype == BOOL:
            return np.asarray(self.rng.random(shape) < 0.5)
        if dtype not in FLOATS:
            return self.rng.integers(0 if dtype.kind == "u" else -7, 8, shape).astype(dtype)
        values = self.rng.integers(-12, 13, shape) / 4
        if special:
            values = np.where(self.rng.random(shape) < 0.2, self.rng.choice(SPECIAL, shape), values)
        return np.asarray(values).astype(dtype)

    def like(self, array, shape=None, special=False):
        return self.tensor(array.shape if shape is None else shape, array.dtype, special)

    def unit(self, shape):
        return self.rng.random(shape, np.float32)

    def ints(self, values, dtype=None):
        return np.array(values, dtype or self.pick(I32, I64))

    def indices(self, shape, sizes):
        """Indices below `sizes`, but for a fault."""
        values = np.asarray(self.rng.integers(0, np.maximum(sizes, 1), shape))
        if values.size and self.fault():
            values.flat[-1] = self.pick(-1, np.ravel(sizes)[-1])
        return self.ints(values)

    def shrunk(self, shape):
        """A shape that broadcasts to `shape`, but for a fault."""
        kept = [self.pick(n, n, 1) for n in shape[self.pick(0, 0, 1, 2, 4) :]]
        return [n + 2 for n in kept] if self.fault() else kept
