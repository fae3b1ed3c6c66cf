"""Random nodes against ONNX Runtime: any opset, element type, attribute and form of input."""

import pytest
import tensor_opt
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from .cases import CASES, Case
from .ops import schemas
from .oracle import expect

EXAMPLES = 30
# Compiling costs as much as many interpreted runs.
COMPILED_SHARE = 10


def import_with(graph, name, attribute):
    """The IR or the error, once the node has `attribute` in place of its own, or else none."""
    model = graph.model()
    attributes = model.graph.node[0].attribute
    others = [given for given in attributes if given.name != name]
    del attributes[:]
    attributes.extend([*others, attribute] if attribute else others)
    try:
        return str(tensor_opt.import_model(model))
    except tensor_opt.Error as error:
        return str(error)


def check_defaults(op, graphs):
    """To leave an attribute out is to give the default of that opset's schema."""
    by_version = {schemas(op)[graph.opset].since_version: graph for graph in graphs}
    for graph in by_version.values():
        for name, formal in schemas(op)[graph.opset].attributes.items():
            if formal.default_value.type:
                expected = import_with(graph, name, formal.default_value)
                assert import_with(graph, name, None) == expected, (name, graph.opset)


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
    check_defaults(op, [graph for graph, _ in drawn])
    if "cpu" in devices:
        for graph, expected in drawn[::-COMPILED_SHARE]:
            graph.check("cpu", expected)
