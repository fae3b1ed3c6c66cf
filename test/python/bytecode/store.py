"""Stores each NAME.mlir of the current version's folder as NAME.mlirbc, if that is missing.

NAME.npz gets random float32 inputs, and the interpreter's results on them.
Run it in test/python, as `python -m bytecode.store`.
"""

import re
import subprocess
from pathlib import Path

import numpy as np
import tensor_opt
from harness import BIN_DIR

FOLDER = Path(__file__).parent
# The bytes of a dialect's version section that holds one small number: its kind and its length.
VERSION = re.compile(rb"(?<=\x07\x03).", re.DOTALL)


def to_bytecode(text):
    """Goes through a pipe, so that locations hold no path."""
    command = [BIN_DIR / "tensor-opt", "--emit-bytecode"]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def get_version(bytecode):
    return VERSION.search(bytecode)[0][0] >> 1


def set_version(bytecode, number):
    return VERSION.sub(lambda _: bytes([number << 1 | 1]), bytecode, count=1)


def get_current_version():
    return get_version(to_bytecode("%0 = tx.constant dense<0> : tensor<i8>"))


def store(text_path):
    model = tensor_opt.compile(text_path, "interpreter")
    rng = np.random.default_rng(0)
    inputs = [rng.random(value.shape, np.float32) for value in model.inputs]
    results = model(*inputs)
    results = results if isinstance(results, tuple) else [results]
    arrays = {f"input{i}": x for i, x in enumerate(inputs)}
    arrays |= {f"result{i}": y for i, y in enumerate(results)}
    np.savez_compressed(text_path.with_suffix(".npz"), **arrays)
    text_path.with_suffix(".mlirbc").write_bytes(to_bytecode(text_path.read_text()))


if __name__ == "__main__":
    for path in sorted(FOLDER.glob(f"v{get_current_version()}/*.mlir")):
        if not path.with_suffix(".mlirbc").exists():
            store(path)
            print("stored", path.name)
