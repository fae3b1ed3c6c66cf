"""tensor-run --profile."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_matches

ROW = re.compile(r" *(?P<ms>[\d.]+) +(?P<share>[\d.]+)% +(?P<calls>\d+|-)  (?P<label>.+)")
BETWEEN = "(between kernels)"
X = np.linspace(-1, 1, 64 * 64, dtype="f4").reshape(64, 64)


def profile(tool, model, *options):
    """The rows by label."""
    np.save("x.npy", X)
    report = tool.succeeds(
        model, "--input=x.npy", "--output=y.npy", "--profile", "--benchmark-seconds=0.01", *options
    )
    head, _, *lines = report.splitlines()
    assert re.fullmatch(r"profile: total_ms=[\d.]+ best_of=\d+", head)
    rows = [ROW.fullmatch(line).groupdict() for line in lines]
    times = [float(row["ms"]) for row in rows]
    assert times == sorted(times, reverse=True)
    assert sum(float(row["share"]) for row in rows) == pytest.approx(
        100, abs=0.05 * len(rows) + 0.01
    )
    return {row["label"]: row["calls"] for row in rows}


def save(body, rename=None):
    head = '<ir_version: 10, opset_import: ["": 20]> m (float[64, 64] x) => (float[64, 64] y)'
    model = onnx.parser.parse_model(f"{head} {{ {body} }}")
    if rename:
        model.graph.node[0].name = rename
    onnx.save(model, "m.onnx")
    return "m.onnx"


def test_fused_nodes_share_a_row(tool):
    model = save("[grow] a = Exp(x) [flip] b = Neg(a) [join] y = Mul(b, x)")
    assert profile(tool, model) == {"64x64xf32 grow, flip, join": "1", BETWEEN: "-"}
    assert_matches(np.load("y.npy"), -np.exp(X) * X, "function")


def test_the_compilers_copies_name_their_end_of_the_model(tool):
    assert "64x64xf32 (to result 0)" in profile(tool, save("y = Identity(x)"))


def test_equal_kernels_keep_their_own_names(tool):
    model = save("k = Constant<value = int64 {0}>() [one] a = CumSum(x, k) [two] y = CumSum(a, k)")
    names = {name for label in profile(tool, model) for name in label.split()[1:]}
    assert {"one", "two"} <= names


def test_counts_the_runs_in_a_loop(tool):
    Path("m.mlir").write_text("""func.func @main(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      %y = scf.for %i = %c0 to %c5 step %c1 iter_args(%a = %x) -> tensor<64x64xf32> {
        %b = tx.transpose %a [1, 0] : tensor<64x64xf32> -> tensor<64x64xf32>
        scf.yield %b : tensor<64x64xf32>
      }
      return %y : tensor<64x64xf32>
    }""")
    rows = profile(tool, "m.mlir")
    assert [calls for label, calls in rows.items() if "m.mlir:6" in label] == ["5"]
    assert_matches(np.load("y.npy"), X.T)


def test_names_stay_text(tool):
    model = save("y = Neg(x)", rename="a\x1b[2J\n%s{0}\x9b\u00e9")
    assert "64x64xf32 a\\x1B[2J\\x0A%s{0}\\xC2\\x9B\u00e9" in profile(tool, model)


def test_code_without_the_option_has_no_marks(compiler):
    assert "__tx_profile" not in compiler.succeeds(save("y = Neg(x)"), "--emit=llvm")


@pytest.mark.parametrize("name", ["interpreter", "cuda", "vulkan"])
def test_refuses_other_devices(tool, name):
    message = tool.fails(save("y = Neg(x)"), "--profile", f"--device={name}")
    assert message == f"only kernels for the CPU can be profiled, not those of the device {name}"


def test_refuses_a_library(tool, compiler):
    compiler.succeeds(save("y = Neg(x)"), "-o", "m.so")
    message = tool.fails("m.so", "--profile")
    assert message == "m.so: is compiled already, but --profile needs the model's source"
