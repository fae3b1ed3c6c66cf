"""Random programs of nested branches and loops, which any framework can spell.

A program moves vectors of int32 between a few registers. It shares, swaps, grows, shrinks and
updates them, which is what can go wrong once they are buffers. No vector is empty or negative.

A speller has the operations of `NumPy` below.
"""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

REGISTERS = 3
REGISTER = st.integers(0, REGISTERS - 1)
VECTORS = st.lists(st.integers(0, 20), min_size=1, max_size=5)
OPERANDS = {"move": 1, "reverse": 1, "shrink": 1, "add": 2, "grow": 2, "update": 2}

SIMPLE = st.one_of(
    st.tuples(st.just("swap"), REGISTER, REGISTER),
    st.tuples(st.just("constant"), REGISTER, VECTORS),
    *(st.tuples(st.just(op), REGISTER, *[REGISTER] * count) for op, count in OPERANDS.items()),
    # A register that is updated in its own place.
    st.tuples(REGISTER, REGISTER).map(lambda pair: ("update", pair[0], *pair)),
)


def blocks(depth):
    if depth == 0:
        return st.lists(SIMPLE, min_size=1, max_size=3)
    return st.tuples(st.lists(SIMPLE, max_size=2), nested(depth), st.lists(SIMPLE, max_size=2)).map(
        lambda parts: [*parts[0], parts[1], *parts[2]]
    )


def nested(depth):
    inner = st.integers(0, depth - 1).flatmap(blocks)
    loop = st.tuples(st.just("loop"), REGISTER, inner, st.none() | REGISTER, st.booleans())
    return loop | st.tuples(st.just("branch"), REGISTER, inner, inner | st.just([]))


def spell(speller, block, registers):
    """The registers after `block`."""
    registers = list(registers)
    for op, target, *rest in block:
        if op == "swap":
            registers[target], registers[rest[0]] = registers[rest[0]], registers[target]
        elif op == "constant":
            registers[target] = speller.constant(rest[0])
        elif op == "move":
            registers[target] = registers[rest[0]]
        elif op == "branch":
            sides = [lambda side=side, r=registers: spell(speller, side, r) for side in rest]
            registers = list(speller.branch(registers[target], *sides))
        elif op == "loop":
            body, collector, counted = rest
            registers, firsts = speller.loop(
                registers[target], registers, lambda r, b=body: spell(speller, b, r), counted
            )
            if collector is not None:
                registers[collector] = speller.grow(firsts, speller.constant([7]))
        else:
            registers[target] = getattr(speller, op)(*(registers[k] for k in rest))
    return registers


class NumPy:
    def constant(self, entries):
        return np.array(entries, np.int32)

    def reverse(self, x):
        return x[::-1]

    def shrink(self, x):
        return x[len(x) // 2 :]

    def add(self, x, y):
        return x + y[0] % 5

    def grow(self, x, y):
        return np.concatenate([x, y[:1]])

    def update(self, x, y):
        x = x.copy()
        x[0] = y[-1]
        return x

    def branch(self, x, on_odd, on_even):
        return on_odd() if x[0] % 2 else on_even()

    def loop(self, x, registers, body, counted):
        """Also gives the first element of register 0 after each iteration.

        `counted` chooses between the speller's two kinds of loop.
        """
        firsts = []
        for _ in range(x[0] % 4):
            registers = body(registers)
            firsts.append(registers[0][0])
        return list(registers), self.constant(firsts)


def for_random_programs(config, count):
    """Calls the decorated function with programs, and with several sets of inputs for each.

    The first input always has 3 elements, so that its size may be static.
    """
    sets = [
        [rng.integers(0, 20, size, np.int32) for size in (3, *rng.integers(1, 40, REGISTERS - 1))]
        for rng in map(np.random.default_rng, range(8))
    ]

    def decorate(check):
        @settings(
            max_examples=count * (10 if config.getoption("long") else 1),
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=[HealthCheck.too_slow],
        )
        @given(blocks(3))
        def run(program):
            check(program, sets)

        return run

    return decorate
