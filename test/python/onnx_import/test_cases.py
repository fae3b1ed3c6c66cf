"""The models of test/cases, each of which shows a fault that another compiler has had."""

import json

import numpy as np
import pytest
from harness import ROOT, assert_matches, run

CASES = sorted(path.parent for path in (ROOT / "test" / "cases").glob("*/model.onnx"))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(folder, device):
    case, data = json.loads((folder / "case.json").read_text()), np.load(folder / "data.npz")
    inputs = [data[f"in{k}"] for k in range(len(case["inputs"]))]
    found = run(folder / "model.onnx", inputs, device, len(case["outputs"]))
    blends = b"linear" in (folder / "model.onnx").read_bytes()
    for k, actual in enumerate(found):
        assert_matches(actual, data[f"out{k}"], "blend" if blends else "exact")
