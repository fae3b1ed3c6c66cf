"""What each op accepts, against ONNX's schemas of every opset."""

import numpy as np
import onnx
import pytest
from onnx import AttributeProto

from .graph import Graph, import_error
from .ops import OPS, OPSETS, input_types, schemas

# What a schema may allow, by the name that an error has for it.
SAMPLES = {"i1": np.bool_, "i64": np.int64, "f32": np.float32}


def accepts(schema, index, sample):
    """Whether an input takes some type of the same kind, whatever its width and sign."""
    kinds = {"b": np.bool_, "i": np.int64, "u": np.int64}
    return any(kinds.get(dtype.kind, np.float32) is sample for dtype in input_types(schema, index))


def repeats_a_type(schema, index):
    return any(x.type_str == schema.inputs[index].type_str for x in schema.inputs[:index])


@pytest.mark.parametrize("op", OPS)
def test_wrong_kind_of_element(op):
    for opset, schema in {s.since_version: s for s in schemas(op).values()}.items():
        for index in range(len(schema.inputs)):
            others = [s for s in schemas(op).values() if index < len(s.inputs)]
            for name, sample in SAMPLES.items():
                if any(accepts(s, index, sample) or repeats_a_type(s, index) for s in others):
                    continue
                g = Graph(max(opset, OPSETS[0]))
                g.output(getattr(g, op)(*[""] * index, g.input(np.ones(1, sample))))
                message = import_error(g.model())
                assert f"node 'n0' ({op}): input 'x0' must hold" in message
                assert message.endswith(f"but holds {name}")


@pytest.mark.parametrize("opset", OPSETS)
def test_refuses_just_what_an_opset_lacks(opset):
    """Each op has a node with the attributes of all opsets, which hold no values."""
    g, expected = Graph(opset), set()
    for op in OPS:
        known = schemas(op).get(opset)
        if not known and onnx.defs.has(op, opset, ""):
            continue  # It is deprecated.
        g.output(getattr(g, op)())
        names = {name for schema in schemas(op).values() for name in schema.attributes}
        g.nodes[-1].attribute.extend(AttributeProto(name=name) for name in sorted(names))
        if known:
            lacking = names - set(known.attributes) | names & {"value_string", "value_strings"}
            expected |= {f"{op} with attribute '{name}'" for name in lacking}
        else:
            expected.add(f"op {op} in opset {opset}")
    found = {line.split(":")[0].strip() for line in import_error(g.model()).splitlines()[1:]}
    assert found == expected
