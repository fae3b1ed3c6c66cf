"""Random nodes against ONNX Runtime: any opset, element type, attribute and form of input."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from .cases import CASES, Case
from .oracle import expect

EXAMPLES = 30
# Compiling costs as much as many interpreted runs.
COMPILED_SHARE = 10


@pytest.mark.parametrize("op", sorted(CASES))
def test_matches_onnxruntime(op, devices, request, supports):
    supports("onnx", op)
    drawn = []

    @settings(
        max_examples=EXAMPLES * (10 if request.config.getoption("long") else 1),
        derandomize=True,
        deadline=None,
        database=None,
        # The nodes are small as they are, and shrinking one takes minutes.
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(st.data())
    def check(data):
        case = Case(op, data.draw)
        CASES[op](case)
        expected = expect(case.g.model(), case.g.feeds, case.by_reference)
        drawn.append((case.g, expected))
        if "interpreter" in devices:
            case.g.check("interpreter", expected)

    check()
    if "cpu" in devices:
        for graph, expected in drawn[::-COMPILED_SHARE]:
            graph.check("cpu", expected)
