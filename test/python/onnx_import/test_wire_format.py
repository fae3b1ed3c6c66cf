"""The reader against the descriptors of onnx.proto."""

import numpy as np
import onnx
import pytest
import tensor_opt
from harness import assert_matches
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from wire import equivalents

from .graph import Graph, import_error, parse, run
from .ops import DATA_TYPES
from .oracle import run_onnxruntime

# With the additions below, this has each field that the importer reads.
MODEL = """
    main (float[n, 2] x, float[n, 2] z, bool c) => (float[n, 2] y, d, u, h, s, w)
        <double[2] d = {0.1, -2}, uint64[2] u = {18446744073709551615, 3}, int8[3] h = {-1, 2, 3},
         int64[4] pads = {0, 1, 0, -1}, float[2] f = {1.5, -3}> {
      sum = local.Scale:twice<factors = [2.0, 3.0]>(x)
      padded = Pad<mode = "edge">(sum, pads)
      turned = Transpose<perm = [1, 0]>(padded)
      w = Concat<axis = 1>(turned, turned)
      y = If(c) <then_branch = a () => (p) { p = LeakyRelu<alpha = 0.25>(z) },
                 else_branch = b () => (q) { k = Constant<value = float {4}>()
                                             q = Sum(z, k, f) }>
    }
    <domain: "local", overload: "twice", opset_import: ["" : 18]>
    Scale <factors, slope: float = 0.5> (v) => (r) {
      k = Constant<value_floats: floats = @factors>()
      m = Mul(v, k)
      r = Elu<alpha: float = @slope>(m)
    }"""


def test_every_encoding_of_a_model(rng, tmp_path):
    model = parse(MODEL)
    values = numpy_helper.from_array(np.float32([5, 6]), "s")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64([1, 5])), [2, 3])
    model.graph.sparse_initializer.append(sparse)
    model.graph.node.append(helper.make_node("Constant", [], ["t"], "named", sparse_value=sparse))
    np.float32([0, 7, 8]).tofile(tmp_path / "e.bin")
    external = model.graph.initializer.add(name="e", data_type=TensorProto.FLOAT, dims=[2])
    external.data_location = TensorProto.EXTERNAL
    for key, value in {"location": "e.bin", "offset": "4"}.items():
        external.external_data.add(key=key, value=value)
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, "te"))

    def load(content):
        (tmp_path / "m.onnx").write_bytes(content)
        return str(tensor_opt.import_model(tmp_path / "m.onnx"))

    expected = load(model.SerializeToString())
    for content in equivalents(model, rng, 20):
        assert load(content) == expected


@pytest.mark.parametrize(("name", "number"), TensorProto.DataType.items())
def test_every_data_type(name, number):
    g = Graph()
    g.output("c")
    if name.lower() not in DATA_TYPES:
        g.constants.append(TensorProto(name="c", data_type=number))
        assert f"element type {name.lower()}: initializer 'c'" in import_error(g.model())
        return
    array = np.array([[0, 1], [100, 3]]).astype(helper.tensor_dtype_to_np_dtype(number))
    g.constants.append(helper.make_tensor("c", number, array.shape, array))
    assert getattr(g.constants[0], helper.tensor_dtype_to_field(number))
    assert_matches(run(g.model(), [])[0], array)


@pytest.mark.parametrize(
    "field", onnx.TypeProto.DESCRIPTOR.oneofs[0].fields[1:], ids=lambda f: f.name
)
def test_every_other_kind_of_value(field):
    g = Graph()
    g.output(g.Identity(g.input([1.0])))
    getattr(g.inputs[0].type, field.name).SetInParent()
    assert f"{field.name.replace('_', ' ')}: input 'x0'" in import_error(g.model())


@pytest.mark.parametrize(("name", "number"), AttributeProto.AttributeType.items())
def test_the_type_of_an_attribute_decides_which_field_counts(name, number):
    g = Graph()
    g.output(g.Flatten(g.input(np.ones([2, 3], "f4"))))
    g.nodes[0].attribute.add(name="axis", type=number, ints=[1], f=1)
    if name == "INT":
        assert run(g.model(), g.feeds.values())[0].shape == (1, 6)
    else:
        assert "attribute 'axis' must be an integer" in import_error(g.model())


def test_a_segment_is_refused():
    g = Graph()
    g.output(g.constant([1.0, 2.0]))
    g.constants[0].segment.end = 2
    assert "initializer 'c0': it is stored in segments" in import_error(g.model())


def test_a_note_among_the_attributes():
    g = Graph()
    g.output(g.Neg(g.input([1.0]), **{"__origin": "line 3"}))
    g.check("interpreter")


@pytest.mark.parametrize("opsets", [[("ai.onnx", 11)], [("", 11), ("", 13)], [("", 13), ("", 11)]])
def test_imports_of_the_default_domain(opsets, rng):
    g = Graph()
    # Opset 13 changed what the axis means.
    g.output(
        g.Softmax(g.input(rng.normal(size=[2, 3, 4]).astype("f4")), axis=1, domain=opsets[0][0])
    )
    model = g.model()
    del model.opset_import[:]
    model.opset_import.extend(helper.make_opsetid(*opset) for opset in opsets)
    (expected,) = run_onnxruntime(model, g.feeds)
    assert_matches(run(model, g.feeds.values())[0], expected, "blend")
