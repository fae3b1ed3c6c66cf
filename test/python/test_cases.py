"""The models of test/cases, each of which shows a fault that another compiler has had."""

import json

import numpy as np
import pytest
from harness import ROOT, assert_matches, run, run_error

MODELS = sorted((ROOT / "test" / "cases").glob("*/model.*"))
# What a model that interpolates has in its file, as a mode or as an op.
BLENDS = b"linear", b"RoiAlign", b"AffineGrid", b"CropAndResize"


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.parent.name)
def test_case(model, device):
    check_case(model, device)


def check_case(model, device, variant=None):
    """`variant` is the file to run in place of `model`."""
    case = json.loads((model.parent / "case.json").read_text())
    data = np.load(model.parent / "data.npz")
    inputs = [data[f"in{k}"] for k in range(len(case["inputs"]))]
    options = ["--outputs=" + ",".join(case["outputs"])] if model.suffix == ".pb" else []
    arguments = variant or model, inputs, device, len(case["outputs"]), options
    if case.get("error"):
        message = run_error(*arguments)
        assert "node '" in message
        assert "not supported" not in message
        return
    content = model.read_bytes()
    op_class = "blend" if any(word in content for word in BLENDS) else "exact"
    for k, actual in enumerate(run(*arguments)):
        assert_matches(actual, data[f"out{k}"], op_class)
