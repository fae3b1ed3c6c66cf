"""Every stored case again, with each size of its inputs unknown in turn, and with all of them."""

import onnx
import pytest
from tensorflow.core.framework.graph_pb2 import GraphDef
from test_cases import MODELS, check_case


def load(path):
    """The model, and the messages in it that hold an input's size."""
    if path.suffix == ".onnx":
        model = onnx.load(path)
        shapes = [each.type.tensor_type.shape for each in model.graph.input]
        return model, [dim for shape in shapes for dim in shape.dim if dim.HasField("dim_value")]
    graph = GraphDef.FromString(path.read_bytes())
    shapes = [node.attr["shape"].shape for node in graph.node if node.op == "Placeholder"]
    return graph, [dim for shape in shapes for dim in shape.dim if dim.size >= 0]


def forget(dim):
    if isinstance(dim, onnx.TensorShapeProto.Dimension):
        dim.Clear()
    else:
        dim.size = -1


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.parent.name)
def test_case(path, device, tmp_path, request):
    count = len(load(path)[1])
    choices = [range(count)]
    # Compiling each variant is slow.
    if count > 1 and (device == "interpreter" or request.config.getoption("long")):
        choices += [[k] for k in range(count)]
    for chosen in choices:
        model, dims = load(path)
        for k in chosen:
            forget(dims[k])
        variant = tmp_path / path.name
        variant.write_bytes(model.SerializeToString())
        check_case(path, device, variant)
