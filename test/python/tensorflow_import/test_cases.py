"""The TensorFlow graphs of test/cases, each of which shows a fault that a compiler has had."""

import json

import numpy as np
import pytest
from harness import ROOT, assert_matches, run, run_error

CASES = sorted(path.parent for path in (ROOT / "test" / "cases").glob("*/model.pb"))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(folder, device):
    case, data = json.loads((folder / "case.json").read_text()), np.load(folder / "data.npz")
    model, count = folder / "model.pb", len(case["outputs"])
    inputs = [data[f"in{k}"] for k in range(len(case["inputs"]))]
    options = ["--outputs=" + ",".join(case["outputs"])]
    if case.get("error"):
        assert "tx." in run_error(model, inputs, device, count, options)
        return
    blends = b"bilinear" in model.read_bytes().lower()
    for k, actual in enumerate(run(model, inputs, device, count, options)):
        assert_matches(actual, data[f"out{k}"], "blend" if blends else "exact")
