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


@pytest.mark.parametrize(
    ("name", "compiler"),
    [
        pytest.param(name, compiler, marks=() if SPREAD.get(name) == compiler else pytest.mark.long)
        for name in NAMES
        for compiler in (Stock("assert"), Stock("clamp"), Iree("assert"), Iree("clamp"))
    ],
    ids=str,
)
def test_values(name, compiler):
    check_values(name, compiler)
