"""MLIR text as editors and shells save it."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import tensor_opt
from harness import BIN_DIR

GOOD = """\
// Größe: 😀
func.func @main(%x: tensor<2xf32> {tx.name = "é"}) -> tensor<2xf32> {
  %y = tx.neg %x : tensor<2xf32> // the last op
  return %y : tensor<2xf32>
}
"""
# Where each is wrong.
BAD = {"1:11": "func.func main() {}\n", "4:10": GOOD.replace("return %y", "return %z")}
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


@pytest.fixture(params=FORMS)
def encode(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return FORMS[request.param]


def call(tool, *arguments, content=None):
    return subprocess.run([BIN_DIR / tool, *arguments], input=content, capture_output=True)


def test_tensor_opt_prints_the_same(encode):
    expected = call("tensor-opt", content=GOOD.encode()).stdout
    assert b"tx.neg" in expected
    Path("m.mlir").write_bytes(encode(GOOD))
    assert call("tensor-opt", "m.mlir").stdout == expected
    assert call("tensor-opt", content=encode(GOOD)).stdout == expected


def test_expected_errors_in_split_files(encode):
    text = GOOD + "// -----\n// expected-error @below {{expected valid '@'}}\n" + BAD["1:11"]
    done = call("tensor-opt", "--split-input-file", "--verify-diagnostics", content=encode(text))
    assert (done.returncode, done.stderr) == (0, b"")


def test_python_runs_it(encode):
    Path("m.mlir").write_bytes(encode(GOOD))
    model = tensor_opt.compile("m.mlir", "interpreter")
    assert model.inputs[0].name == "é"
    assert model(np.float32([1, -2])).tolist() == [-1, 2]


def test_a_string_that_has_kept_its_mark():
    assert str(tensor_opt.Module.parse("\ufeff" + GOOD)) == str(tensor_opt.Module.parse(GOOD))


@pytest.mark.parametrize("place", BAD)
def test_errors_keep_their_line_and_column(encode, place):
    Path("m.mlir").write_bytes(encode(BAD[place]))
    for command in ["tensor-opt"], ["tensor-run"], ["tensor-compile", "--emit=llvm"]:
        assert f"m.mlir:{place}: ".encode() in call(*command, "m.mlir").stderr


def test_tensor_translate_reads_standard_input(encode):
    content = encode("llvm.func @f() {\n  llvm.return %z : i32\n}\n")
    assert b"<stdin>:2:15: " in call("tensor-translate", "--emit-assembly", content=content).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD.encode("utf-16")[:-1], "starts as UTF-16 text, but is not valid as it"),
        (GOOD[GOOD.index("func") :].encode("utf-16-le"), "without a byte-order mark"),
        (GOOD.encode("utf-32"), "not MLIR, but UTF-32 text"),
    ],
    ids=["cut", "unmarked", "utf-32"],
)
def test_other_encodings_are_named(tool, content, message):
    Path("m.mlir").write_bytes(content)
    assert message in tool.fails("m.mlir")
    done = call("tensor-opt", "m.mlir")
    assert done.returncode == 1 and "m.mlir" in done.stderr.decode()
    assert message in done.stderr.decode()
