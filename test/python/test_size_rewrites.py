"""Random arithmetic on sizes has the same values before and after --tx-simplify."""

import random
import subprocess

import numpy as np
import pytest
from harness import BIN_DIR, assert_matches, run

CONSTANTS = [-1, 0, 1, 2, 3, 6, 16, 2**31, 2**59, 2**63 - 1, -(2**63)]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
# An empty tensor can have a size whose multiples wrap.
SHAPES = [(0, 0), (1, 1), (5, 3), (2**59, 0), (0, 2**31 + 1)]
INPUT = "tensor<?x?xi8>"


class Arithmetic:
    """Sizes computed from the dimensions of %x and from %k, in scalars and in small tensors."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines = []
        self.constants = {c: self.define(f"arith.constant {c} : index") for c in CONSTANTS}
        self.leaves = [self.define(f"tensor.dim %x, {self.constants[k]} : {INPUT}") for k in (0, 1)]
        self.leaves += [*self.leaves, "%k", self.constants[2], self.constants[6]]

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def positive(self, size):
        return self.define(f"arith.maxsi {size}, {self.constants[1]} : index")

    def scalar(self, a, b):
        kind = self.rng.random()
        if kind < 0.15:
            test = self.define(f"arith.cmpi {self.rng.choice(PREDICATES)}, {a}, {b} : index")
            return self.define(f"arith.select {test}, {a}, {self.leaves[0]} : index")
        if kind < 0.35:
            name = self.rng.choice(["divsi", "divui", "floordivsi", "remsi", "remui"])
            return self.define(f"arith.{name} {a}, {self.positive(b)} : index")
        name = self.rng.choice(["addi", "subi", "muli"] * 2 + ["minsi", "maxsi"])
        return self.define(f"arith.{name} {a}, {b} : index")

    def in_tensors(self, a, b):
        name = self.rng.choice(
            ["add", "sub", "mul", "min", "max", "div", "floor_div", "rem", "mod"]
        )
        divides = name in ("div", "floor_div", "rem", "mod")
        tensor = "tensor<i64>" if divides or self.rng.random() < 0.5 else "tensor<i32>"
        operands = []
        for size in (a, self.positive(b) if divides else b):
            entry = self.define(f"arith.index_cast {size} : index to i64")
            wide = self.define(f"tensor.from_elements {entry} : tensor<i64>")
            operands.append(self.define(f"tx.cast {wide} : tensor<i64> -> {tensor}"))
        result = self.define(f"tx.{name} {', '.join(operands)} : {tensor}")
        wide = self.define(f"tx.cast {result} : {tensor} -> tensor<i64>")
        entry = self.define(f"tensor.extract {wide}[] : tensor<i64>")
        return self.define(f"arith.index_cast {entry} : i64 to index")

    def size(self):
        pool = [*self.leaves, self.constants[self.rng.choice(CONSTANTS)]]
        size = self.rng.choice(pool)
        for _ in range(self.rng.randint(1, 5)):
            operands = self.rng.sample([size, self.rng.choice(pool)], 2)
            size = (self.in_tensors if self.rng.random() < 0.2 else self.scalar)(*operands)
            pool += [size, *operands]
        return self.define(f"arith.index_cast {size} : index to i64")

    def program(self, count):
        sizes = ", ".join(self.size() for _ in range(count))
        result_type = f"tensor<{count}xi64>"
        result = self.define(f"tensor.from_elements {sizes} : {result_type}")
        header = f"func.func @main(%x: {INPUT}, %k: index) -> {result_type} {{"
        return "\n".join([header, *self.lines, f"return {result} : {result_type}", "}"])


def simplify(text):
    command = [BIN_DIR / "tensor-opt", "--tx-simplify"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("seed", range(3))
def test_sizes_keep_their_values(seed):
    before = Arithmetic(seed).program(1000)
    after = simplify(before)
    assert simplify(after) == after
    for shape, k in zip(SHAPES, [0, -7, 4, 2**63 - 1, -(2**63) + 1], strict=True):
        inputs = [np.zeros(shape, np.int8), np.int64(k)]
        (expected,), (actual,) = (run(text, inputs, "interpreter") for text in (before, after))
        assert_matches(actual, expected)
