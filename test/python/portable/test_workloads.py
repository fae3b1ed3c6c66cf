"""The benchmark's workloads, compiled from our linalg by stock MLIR and by IREE."""

import pytest
from gpu.test_workloads import NAMES, check_values

from portable import Iree, Stock

IREE_ASSERT = Iree("assert", aligns=True)
IREE_CLAMP = Iree("clamp", aligns=True)
SPREAD = {
    "letterbox": IREE_CLAMP,
    "nms": IREE_ASSERT,
    "roi_align": IREE_ASSERT,
    "flow_warp": Stock("clamp"),
    "pyramid_roi_pool": Stock("assert"),
}


@pytest.mark.parametrize(
    ("name", "compiler"),
    [
        pytest.param(name, compiler, marks=() if SPREAD.get(name) == compiler else pytest.mark.long)
        for name in NAMES
        for compiler in (Stock("assert"), Stock("clamp"), IREE_ASSERT, IREE_CLAMP)
    ],
    ids=str,
)
def test_values(name, compiler):
    check_values(name, compiler)
