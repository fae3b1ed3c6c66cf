"""Models whose inputs decide a rank or an axis."""

import numpy as np
import onnx
import pytest
import tensor_opt
from harness import assert_matches
from tensor_opt import Error

from .models import TABLE, gather_onnx, parse_onnx, unsqueeze_onnx


def ramp(*shape):
    return np.arange(np.prod(shape), dtype="f4").reshape(shape)


def test_sizes_never_recompile(device):
    model = tensor_opt.compile(gather_onnx(), device)
    assert model.compile_count == 1
    for count in (0, 1, 5):
        assert_matches(model(ramp(count, 2), np.arange(count)), ramp(count, 2))
    assert model.compile_count == 1


def test_a_value(device):
    model = tensor_opt.compile(unsqueeze_onnx(), device)
    assert model.inputs == (("x", "float32", (None, None)), ("axes", "int64", (1,)))
    assert (model.results, model.compile_count) == (None, 0)
    # One array throughout, so that the cache must keep a copy.
    axes = np.array([0])
    for axes[0], x in [(0, TABLE), (2, TABLE), (0, ramp(4, 5)), (2, ramp(0, 1))]:
        assert_matches(model(x, axes), np.expand_dims(x, axes[0]))
    with pytest.raises(Error, match="axis 7"):
        model(TABLE, np.array([7]))
    with pytest.raises(Error, match="input 'axes' must be tensor<1xi64>"):
        model(TABLE, np.array([0, 1]))
    assert model.compile_count == 2


def test_a_rank():
    proto = parse_onnx("(float[] x) => (float[] y) { y = Neg(x) }")
    model = tensor_opt.compile(proto)
    assert model.inputs == (("x", "float32", None),)
    for shape in [(2,), (), (3, 1), (5,), (0, 4)]:
        x = np.ones(shape, "f4")
        assert_matches(model(x), -x)
    assert model.compile_count == 3
    with pytest.raises(Error, match=r"must be tensor<\*xf32>, but is tensor<2xf64>"):
        model(np.ones(2))


def test_one_demand_after_another():
    proto = parse_onnx("""(float[] x, int64[1] a, int64[1] b, int64[K] sizes) => (float[] y) {
      p = Unsqueeze(x, a)
      q = Unsqueeze(p, b)
      y = Expand(q, sizes)
    }""")
    model = tensor_opt.compile(proto, "interpreter")
    for sizes, count in [([2, 1, 1], 1), ([7, 1, 4], 1), ([3, 2, 1, 1], 2)]:
        found = model(ramp(3), np.array([0]), np.array([2]), np.array(sizes))
        assert_matches(found, ramp(1, 3, 1) * np.ones(sizes, "f4"))
        assert model.compile_count == count


def test_the_least_recently_used_variant_is_dropped():
    proto = parse_onnx("(float[N] x) => (float[] y) { y = Squeeze(x) }")
    model = tensor_opt.compile(proto, "interpreter")
    for size in [*range(32), 0, 32, 0, 2]:
        assert_matches(model(ramp(size)), ramp(size).squeeze())
    assert model.compile_count == 33
    model(ramp(1))
    assert model.compile_count == 34


def test_the_file_may_change_before_the_call(tmp_path):
    onnx.save(unsqueeze_onnx(), tmp_path / "m.onnx")
    model = tensor_opt.compile(tmp_path / "m.onnx", "interpreter")
    (tmp_path / "m.onnx").write_bytes(b"")
    assert_matches(model(TABLE, np.array([0])), TABLE[None])


def test_the_working_folder_may_change_before_the_call(tmp_path, monkeypatch):
    proto = parse_onnx("(int64[1] axes) => (float[] y) { y = Unsqueeze(table, axes) }")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(TABLE, "table"))
    onnx.save(proto, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    monkeypatch.chdir(tmp_path)
    model = tensor_opt.compile("m.onnx", "interpreter")
    monkeypatch.chdir(tmp_path.parent)
    assert_matches(model(np.array([0])), TABLE[None])


@pytest.mark.parametrize("shape", ["2", ""])
def test_unsupported_ops_are_reported_at_once(shape):
    proto = parse_onnx(f"""(float[{shape}] x, int64[1] axes) => (float[] y) {{
      t = Unsqueeze(x, axes)
      y = Frobnicate(t)
    }}""")
    with pytest.raises(Error, match="Frobnicate"):
        tensor_opt.compile(proto)


def test_import_asks_for_a_binding():
    with pytest.raises(Error, match="--bind for input 'axes'"):
        tensor_opt.import_model(unsqueeze_onnx())
    module = tensor_opt.import_model(unsqueeze_onnx(), bindings={"axes": np.array([1])})
    assert "-> (tensor<?x1x?xf32>" in str(module)
