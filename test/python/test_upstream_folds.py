"""Programs in upstream dialects reach their simplest form under --tx-raise --tx-simplify.

Each file states its value as a NumPy expression, its simplest form, and that form's op count.
"""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import assert_matches, optimize, run

PROGRAMS = sorted((Path(__file__).parent / "upstream_folds").glob("*.mlir"))
FREE_OPS = {"arith.constant", "tx.constant"}


def draw_inputs(text, rng):
    signature = re.search(r"func\.func @f\((.*?)\) ->", text)[1]
    inputs = {}
    for name, sizes in re.findall(r"%(\w+): tensor<(.*?)f32>", signature):
        shape = [rng.integers(2, 7) if n == "?" else int(n) for n in sizes.split("x")[:-1]]
        inputs[name] = rng.standard_normal(shape, dtype=np.float32)
    return inputs


def test_every_program_is_found():
    assert len(PROGRAMS) == 35


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_reaches_simplest_form(path, rng):
    text = path.read_text()
    stated = dict(re.findall(r"^// ([a-z ]+): (.*)$", text, re.MULTILINE))
    simplified = optimize(text, "--tx-raise", "--tx-simplify")

    inputs = draw_inputs(text, rng)
    [actual] = run(simplified, inputs.values(), "interpreter")
    assert_matches(actual, eval(stated["numpy"], {"np": np, **inputs}).astype(np.float32))

    ops = [op for op in re.findall(r"%\S+ = \"?([\w.]+)", simplified) if op not in FREE_OPS]
    assert len(ops) == int(stated["ops left"]), simplified
    assert all(op.startswith("tx.") and op != "tx.gather" for op in ops), simplified
