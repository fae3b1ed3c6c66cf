"""The benchmark's workloads, compiled from our linalg by stock MLIR and by IREE."""

import pytest
from gpu.test_workloads import NAMES, check_values

from portable import Iree, Stock

SPREAD = {
    "letterbox": Iree("clamp"),
    "nms": Iree("assert"),
    "roi_align": Iree("assert"),
    "flow_warp": Stock("clamp"),
    "pyramid_roi_pool": Stock("assert"),
}

# The manual lists these.
MISCOMPILED = [("pyramid_roi_pool", Iree("clamp"))]


@pytest.mark.parametrize(
    ("name", "compiler"),
    [
        pytest.param(name, compiler, marks=() if SPREAD.get(name) == compiler else pytest.mark.long)
        for name in NAMES
        for compiler in (Stock("assert"), Stock("clamp"), Iree("assert"), Iree("clamp"))
        if (name, compiler) not in MISCOMPILED
    ],
    ids=str,
)
def test_values(name, compiler):
    check_values(name, compiler)


@pytest.mark.long
@pytest.mark.parametrize(("name", "compiler"), MISCOMPILED, ids=str)
def test_listed_limit_still_holds(name, compiler):
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        check_values(name, compiler)
