"""Each ONNX graph of fold_cases.py reaches its simplest form, and keeps ONNX Runtime's values."""

import re

import numpy as np
import pytest
import tensor_opt
from fold_cases import CASES
from harness import assert_matches, optimize, run
from onnx_import.oracle import run_onnxruntime

# Two choices of the dynamic sizes, by name.
SIZES = [{"n": 2, "w": 5}, {"n": 1, "w": 3}]


@pytest.mark.parametrize("name", CASES)
def test_reaches_simplest_form(name, rng):
    model, most = CASES[name]
    text = optimize(str(tensor_opt.import_model(model)), "--tx-simplify")

    ops = re.findall(r"^ +(?:%\S+ = )?(\w+\.\w+)", text, re.MULTILINE)
    ops = [op for op in ops if op not in ("func.func", "tx.constant", "arith.constant")]
    assert len(ops) <= most, text
    assert "tx.gather" not in ops, text

    dims = [value.type.tensor_type.shape.dim for value in model.graph.input]
    choices = {
        tuple(tuple(sizes.get(dim.dim_param, dim.dim_value) for dim in shape) for shape in dims)
        for sizes in SIZES
    }
    op_class = "blend" if "tx.resize" in ops else "exact"
    scale = 1 if op_class == "blend" else 100
    for shapes in sorted(choices):
        inputs = [scale * rng.random(shape, np.float32) for shape in shapes]
        (expected,) = run_onnxruntime(model, {f"x{k}": x for k, x in enumerate(inputs)})
        assert_matches(run(text, inputs, "interpreter")[0], expected, op_class)
