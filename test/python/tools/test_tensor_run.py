"""tensor-run's options, and its messages for bad models and inputs."""

import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import BIN_DIR, assert_matches
from PIL import Image

GATHER = """
func.func @main(%table: tensor<?x2xf32> {tx.name = "table"},
                %rows: tensor<?xi64> {tx.name = "rows"}) -> tensor<?x2xf32> {
  %y = tx.gather %table[%rows] axis 0 : tensor<?x2xf32>, tensor<?xi64> -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}
"""
GATHER_ONNX = """
<ir_version: 10, opset_import: ["": 20]>
lookup (float[N, 2] table, int64[K] rows) => (float[K, 2] y) { [pick] y = Gather(table, rows) }
"""
TABLE = np.arange(6, dtype="f4").reshape(3, 2)
ROWS = np.array([2, 0])
INPUTS = "--input=table.npy", "--input=rows.npy"


@pytest.fixture(params=["m.mlir", "m.mlirbc", "m.onnx"])
def model(request, tool):
    """The same gather in each kind of file, with its inputs."""
    np.save("table.npy", TABLE)
    np.save("rows.npy", ROWS)
    if request.param == "m.onnx":
        onnx.save(onnx.parser.parse_model(GATHER_ONNX), "m.onnx")
    else:
        Path("m.mlir").write_text(GATHER)
    if request.param == "m.mlirbc":
        command = [BIN_DIR / "tensor-opt", "m.mlir", "--emit-bytecode", "-o", "m.mlirbc"]
        subprocess.run(command, check=True)
    return request.param


def returning(name, value):
    return f"func.func {name}() -> i32 {{ %c = arith.constant {value} : i32\n return %c : i32 }}\n"


@pytest.mark.parametrize(
    "options",
    [
        INPUTS,
        (*INPUTS, "--threads=3", "--shape=table=3x?", "--shape=rows=2"),
        ("--bind=table=table.npy", "--input=rows.npy"),
        ("--bind=table=table.npy", "--bind=rows=rows.npy", "--shape=rows=2"),
    ],
    ids=["plain", "pinned", "one bound", "all bound"],
)
def test_runs_each_kind_of_model(tool, model, device, options):
    tool.succeeds(model, *options, "--device", device, "--output=y.npy")
    assert_matches(np.load("y.npy"), TABLE[ROWS])


def test_scalars_and_unnamed_inputs(tool, device):
    Path("m.mlir").write_text("""
      func.func @main(%a: index, %b: index, %c: f32) -> (index, f32) {
        %d = arith.subi %a, %b : index
        return %d, %c : index, f32
      }""")
    for name, value in {"a": np.int64(7), "b": np.int64(9), "c": np.float32(0.5)}.items():
        np.save(name, value)
    options = "--bind=arg0=a.npy", "--input=b.npy", "--bind=arg2=c.npy", "--device", device
    assert tool.succeeds("m.mlir", *options) == "result 0: i64 [-2]\nresult 1: f32 [0.5]\n"


def test_binding_leaves_the_entry_s_callers_alone(tool, device):
    Path("m.mlir").write_text("""
      func.func @main(%x: i64) -> i64 { return %x : i64 }
      func.func @other(%x: i64) -> i64 {
        %y = call @main(%x) : (i64) -> i64
        return %y : i64
      }""")
    np.save("x.npy", np.int64(4))
    assert tool.succeeds("m.mlir", "--bind=arg0=x.npy", "--device", device) == "result 0: i64 [4]\n"


@pytest.mark.parametrize(
    ("array", "type_", "printed"),
    [
        (
            np.arange(250, 240, -1, dtype="u1"),
            "10xui8",
            "[250, 249, 248, 247, 246, 245, 244, 243, ...]",
        ),
        (np.array([[1.5, -np.inf]], "f2"), "1x2xf16", "[1.5, -inf]"),
        (np.array([True, False]), "2xi1", "[true, false]"),
        (np.zeros((0, 3), "i1"), "0x3xi8", "[]"),
    ],
)
def test_prints_results_without_output(tool, array, type_, printed):
    np.save("x.npy", array)
    model = tool.identity(f"tensor<{type_}>")
    assert tool.succeeds(*model, "--input=x.npy") == f"result 0: {type_} {printed}\n"


@pytest.mark.parametrize(
    ("functions", "options", "value"),
    [
        (("@f", "@main"), (), 1),
        (("private @f", "@g"), (), 1),
        (("@f", "@main"), ("--entry=f",), 0),
    ],
)
def test_entry_rule(tool, device, functions, options, value):
    Path("m.mlir").write_text("".join(returning(name, k) for k, name in enumerate(functions)))
    assert tool.succeeds("m.mlir", *options, "--device", device) == f"result 0: i32 [{value}]\n"


def test_benchmark_line(tool, model, device):
    options = "--benchmark", "--benchmark-seconds=0", "--threads=3", "--output=y.npy"
    printed = tool.succeeds(model, *INPUTS, *options, "--device", device)
    threads = 3 if device == "cpu" else 1
    times = r"compile_ms=[\d.]+ min_ms=([\d.]+) median_ms=\1"
    assert re.fullmatch(f"benchmark: threads={threads} {times} calls=1\n", printed)
    assert_matches(np.load("y.npy"), TABLE[ROWS])


def test_help_lists_only_our_options(tool):
    ours = "benchmark benchmark-seconds bind device entry input output outputs remarks shape"
    listed = set(re.findall(r"^  --([\w-]+)", tool.succeeds("--help"), re.MULTILINE))
    assert listed - {"help", "help-list", "version"} == {*ours.split(), "profile", "threads"}


def test_index_out_of_range(tool, model, device):
    np.save("rows.npy", np.array([0, 17]))
    error = tool.fails(model, *INPUTS, "--device", device, "--output=y.npy")
    place = "node 'pick'" if model == "m.onnx" else "m.mlir:4:8"
    assert error.startswith(f"tx.gather at {place}: ")
    assert "17" in error


@pytest.mark.parametrize(
    ("table", "found"),
    [(TABLE.astype("f8"), "3x2xf64"), (TABLE.T, "2x3xf32"), (TABLE.ravel(), "6xf32")],
)
def test_input_of_the_wrong_type(tool, model, table, found):
    np.save("table.npy", table)
    expected = f"table.npy: input 'table' must be tensor<?x2xf32>, but is tensor<{found}>"
    assert tool.fails(model, *INPUTS) == expected


def test_image_for_a_float_input(tool):
    Image.new("RGB", (7, 5)).save("x.png")
    assert tool.fails(*tool.identity("tensor<1x3x?x?xf32>"), "--input=x.png") == (
        "x.png: input 'arg0' must be tensor<1x3x?x?xf32>, but is tensor<1x5x7x3xui8>; "
        "an image is integers with channels last, so for other inputs save a .npy"
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (INPUTS[:1], ["expected 2 --input, for [table, rows], but got 1"]),
        ((*INPUTS, "--output=a.npy", "--output=b.npy"), ["expected 1 --output", "got 2"]),
        ((*INPUTS, "--entry=absent"), ["no function @absent"]),
        ((*INPUTS, "--shape=table=4x2"), ["table.npy", "must be tensor<4x2xf32>"]),
        ((*INPUTS, "--shape=table=3x57"), ["'table'", "57"]),
        ((*INPUTS, "--shape=table=3"), ["'table'"]),
        ((*INPUTS, "--shape=table=3xy"), ["3xy"]),
        ((*INPUTS, "--shape=absent=3"), ["'absent'"]),
        (("--bind=absent=rows.npy",), ["'absent'"]),
        (("--bind=table=wide.npy",), ["'table'", "57"]),
        (("--bind=rows",), ["expected NAME=file"]),
        (("--bind=rows=rows.npy",) * 2, ["'rows' is bound twice"]),
        ((*INPUTS, "--device=tpu"), ["device 'tpu' is unknown"]),
        ((*INPUTS, "--device=cuda:x"), ["cuda:x", "a GPU's number"]),
        ((*INPUTS, "--device=cpu:1"), ["GPU 1", "'cpu'"]),
        ((*INPUTS, "--remarks=("), ["'('", "no regular expression"]),
        ((*INPUTS, "--threads=100000"), ["--threads is 100000"]),
        ((*INPUTS, "--benchmark-seconds=-1"), ["--benchmark-seconds is -1"]),
    ],
)
def test_bad_options(tool, model, options, words):
    np.save("wide.npy", np.zeros((3, 57), "f4"))
    error = tool.fails(model, *options)
    assert all(word in error for word in words), error


def test_missing_and_truncated_model(tool, model):
    whole = Path(model).read_bytes()
    Path(model).write_bytes(whole[: len(whole) // 2])
    assert tool.fails(model, *INPUTS).startswith(f"{model}:")
    Path(model).unlink()
    assert tool.fails(model, *INPUTS) == f"{model}: No such file or directory"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "m.mlir: there is no @main, and no public function"),
        (returning("@f", 0) + returning("@g", 1), "choose the entry function among @f, @g"),
        ("func.func private @main()", "m.mlir:1:1: @main has no body"),
        ("func.func @main(%x: memref<2xf32>) { return }", "cannot take or return 'memref<2xf32>'"),
        ("func.func @main() {\n  tx.frobnicate\n}", "m.mlir:2:3: custom op 'tx.frobnicate'"),
        ("func.func @main() {\n  other.op\n}", "'other.op'"),
    ],
)
def test_bad_programs(tool, text, message):
    Path("m.mlir").write_text(text)
    assert message in tool.fails("m.mlir")


def test_unknown_onnx_op(tool):
    onnx.save(onnx.parser.parse_model(GATHER_ONNX.replace("Gather", "Frobnicate")), "m.onnx")
    error = tool.fails("m.onnx")
    assert [error.count(word) for word in ("m.onnx", "Frobnicate", "pick")] == [1, 1, 1], error


def test_unknown_kind_of_model(tool):
    expected = "m.txt: unknown extension: expected .mlir, .mlirbc, .onnx or .pb"
    assert tool.fails("m.txt") == expected


def test_specializes_on_a_rank_and_an_axis(tool, device):
    text = "g (float[] x, int64[2] axes) => (float[] y) { y = Unsqueeze(x, axes) }"
    onnx.save(onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 20]>' + text), "m.onnx")
    np.save("table.npy", TABLE)
    np.save("rows.npy", ROWS)
    tool.succeeds("m.onnx", *INPUTS, "--device", device, "--output=y.npy")
    assert_matches(np.load("y.npy"), np.expand_dims(TABLE, tuple(ROWS)))
    assert "expected 1 --output" in tool.fails(
        "m.onnx", *INPUTS, "--output=a.npy", "--output=b.npy"
    )


def test_streams_are_npy(tool):
    np.save("x.npy", TABLE)
    model = tool.identity("tensor<3x2xf32>", "tensor<3x2xf32>")
    files = "--input=x.npy", "--input=/dev/stdin", "--output=/dev/null", "--output=y.npy"
    with open("x.npy", "rb") as file:
        assert tool.call(*model, *files, stdin=file).returncode == 0
    assert_matches(np.load("y.npy"), TABLE)


def test_messages_escape_the_names_of_inputs(tool):
    Path("m.mlir").write_text(GATHER.replace('"table"', r'"a\1B[2J\0Ab"'))
    np.save("rows.npy", ROWS)
    assert r"[a\x1B[2J\x0Ab, rows]" in tool.fails("m.mlir")
    assert r"input 'a\x1B[2J\x0Ab' must be" in tool.fails("m.mlir", *["--input=rows.npy"] * 2)
