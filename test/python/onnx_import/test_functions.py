"""Model-local functions against ONNX Runtime, and the calls that must be refused."""

import numpy as np
import pytest

from .graph import check_calls, import_error, parse, run, run_error

X = [[[1.0, -2.0], [3.0, -4.0]], [[0.5, 0.0], [-1.0, 2.0]]]


def function(text, opset=19, overload=""):
    imports = f'opset_import: ["" : {opset}, "local" : 1]'
    return f'\n<domain: "local", overload: "{overload}", {imports}>\n{text}'


def main(nodes, outputs="y"):
    return f"main (float[n, 2, 2] x) => ({outputs}) {{ {nodes} }}"


LEAK = function("Leak <slope> (v) => (w) { w = LeakyRelu<alpha: float = @slope>(v) }")
HALVE = function(
    "Halve <slope: float = 0.5> (v) => (w) { w = local.Leak<slope: float = @slope>(v) }"
)

MODELS = {
    "references_and_defaults": main(
        "a = local.Leak<slope = 2.0>(x)  b = local.Leak(x)"
        "c = local.Halve(x)  d = local.Halve<slope = 4.0>(x)",
        "a, b, c, d",
    )
    + HALVE
    + LEAK,
    "names_are_local": main("w = Neg(x)  v = local.F(w)  y = local.F(v)")
    + function("F (x) => (y) { w = Add(x, x)  y = Mul(w, x) }"),
    "reference_from_a_subgraph": main("y = local.F<slope = 3.0>(x)")
    + function("""F <slope> (v) => (w) {
        top = ReduceMax<keepdims = 0>(v)
        c = Cast<to = 9>(top)
        w = If(c) <then_branch = a () => (p) { p = LeakyRelu<alpha: float = @slope>(v) },
                   else_branch = b () => (q) { q = Neg(v) }>
      }"""),
}


@pytest.mark.parametrize("name", MODELS)
def test_matches_onnxruntime(name, device):
    check_calls(parse(MODELS[name]), device, [(X,)])


def test_overloads():
    text = main("a = local.F:one(x)  b = local.F:two(x)  c = local.F(x)", "a, b, c")
    for overload, op in ("one", "Neg"), ("two", "Abs"), ("", "Relu"):
        text += function(f"F (v) => (w) {{ w = {op}(v) }}", overload=overload)
    expected = np.negative(X), np.abs(X), np.maximum(X, 0)
    np.testing.assert_array_equal(run(parse(text), [np.float32(X)]), expected)


def test_omitted_inputs_and_outputs():
    calls = 'a, b = local.F(x, "", one)  c = local.F(x, one)'
    text = main("one = Constant<value_float = 1.0>()" + calls, "a, b, c")
    text += function("F (v, low, high) => (w, u) { w = Clip(v, low, high)  u = Neg(w) }")
    expected = np.minimum(X, 1), -np.minimum(X, 1), np.maximum(X, 1)
    np.testing.assert_array_equal(run(parse(text), [np.float32(X)]), expected)


def test_function_has_its_own_opset():
    """Before opset 13, Hardmax joins its axes, and ReduceSum takes them as an attribute."""
    text = main("a, b = local.F(x)  c = Hardmax(x)", "a, b, c")
    text += function("F (v) => (w, u) { w = Hardmax(v)  u = ReduceSum<axes = [0]>(v) }", opset=11)
    joined, summed, last = run(parse(text), [np.float32(X)])
    assert joined.tolist() == [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]
    assert summed.tolist() == np.sum(X, 0, keepdims=True).tolist()
    assert last.tolist() == [[[1, 0], [1, 0]], [[1, 0], [0, 1]]]


def test_graph_attribute_sees_its_callers_names():
    text = main("v = Abs(x)  y = local.F<choice = a () => (p) { p = Neg(v) }>(x)")
    text += function("""F <choice> (v) => (w) {
        c = Constant<value = bool {1}>()
        w = If(c) <then_branch: graph = @choice, else_branch = b () => (v) {}>
      }""")
    assert run(parse(text), [np.float32(X)])[0].tolist() == (-np.abs(X)).tolist()


def test_errors_name_the_call_and_the_node(device):
    text = main("[outer] y = local.F(x)")
    text += function("F (v) => (w) { i = Constant<value_int = 5>()  [pick] w = Gather(v, i) }")
    assert "node 'outer/pick'" in run_error(parse(text), [np.float32(X)], device)


def test_unsupported_ops_of_all_calls_are_listed():
    text = main("[a] u = local.F(x)  [b] v = local.F<size = 1>(u)  [c] y = local.F:gone(v)")
    text += function("F (v) => (w) { [det] w = Det(v) }")
    assert import_error(parse(text)).splitlines()[1:] == [
        "  local.F with attribute 'size': node 'b'",
        "  op Det: node 'a/det', node 'b/det'",
        "  op local.F:gone: node 'c'",
    ]


def test_modes_of_all_calls_are_listed_after_an_error():
    calls = '[a] v = local.F<mode = "a">(u)  [b] y = local.F<mode = "b">(v)'
    text = main("u = Neg(x, x)" + calls)
    text += function("F <mode> (v) => (w) { [pad] w = Pad<mode: string = @mode>(v, v) }")
    assert import_error(parse(text)).splitlines()[1:] == [
        "  Pad with mode 'a': node 'a/pad'",
        "  Pad with mode 'b': node 'b/pad'",
    ]


CALL = main("y = local.F(x)")
INVALID = {
    "is recursive": CALL + function("F (v) => (w) { u = local.F(v)  w = local.F(u) }"),
    "is recursive, which": CALL
    + function("F (v) => (w) { w = local.G(v) }")
    + function("G (v) => (w) { w = local.F(v) }"),
    "nest more than 64 deep": main("y = local.F0(x)")
    + "".join(
        function(f"F{k} (v) => (w) {{ u = local.F{k + 1}(v)  w = local.F{k + 1}(u) }}")
        for k in range(70)
    ),
    "function 'F' is defined twice": CALL + function("F (v) => (v) {}") * 2,
    "the function takes at most 0": CALL
    + function("F () => (w) { w = Constant<value_int = 1>() }"),
    "has 2 outputs, but computes 1": main("y, z = local.F(x)") + function("F (v) => (v) {}"),
    "input 'x' is not defined": CALL + function("F (v) => (w) { w = Neg(x) }"),
    "input 1 is missing": CALL + function("F (v, u) => (w) { w = Add(v, u) }"),
    "refers to 'slope', which no function declares": CALL
    + function("F (v) => (w) { w = Elu<alpha: float = @slope>(v) }"),
    "attribute 'alpha' must be a float": main("y = local.Leak<slope = 1>(x)") + LEAK,
    "opset 99": CALL + function("F (v) => (w) { w = Neg(v) }", opset=99),
}


@pytest.mark.parametrize("message", INVALID)
def test_invalid_function(message):
    assert message in import_error(parse(INVALID[message]))
