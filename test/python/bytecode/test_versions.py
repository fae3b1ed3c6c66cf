"""Every reader refuses the bytecode of a newer dialect for its version."""

import subprocess

import pytest
import tensor_opt
from harness import BIN_DIR

from bytecode.store import get_current_version, set_version, to_bytecode

# The function's attribute is read before any tx op.
PROGRAM = """
func.func @main() -> tensor<3xi64> attributes {tx.note = #tx<order largest>} {
  %x = tx.iota [3] axis 0 : tensor<3xi32>
  %y = tx.sort smallest %x axis 0 : tensor<3xi32> -> tensor<3xi64>
  return %y : tensor<3xi64>
}
"""
WITHOUT_NOTE = PROGRAM.replace("#tx<order largest>", "0")
# What a later version may hold, spelled by changing a name for one as long.
NOVELTIES = {
    "nothing": (PROGRAM, b"iota", b"iota"),
    "op": (WITHOUT_NOTE, b"iota", b"conv"),
    "attribute": (PROGRAM, b"order", b"style"),
    "case": (PROGRAM, b"largest", b"nearest"),
}


@pytest.fixture(scope="module")
def current():
    return get_current_version()


def write(folder, novelty, version):
    text, old, new = NOVELTIES[novelty]
    bytecode = to_bytecode(text)
    assert bytecode.count(old) == 1
    path = folder / "m.mlirbc"
    path.write_bytes(set_version(bytecode.replace(old, new), version))
    return path


def get_refusal(current):
    return (
        f"the file has version {current + 1} of the tx dialect, "
        f"but this tensor-opt reads up to version {current}"
    )


@pytest.mark.parametrize("novelty", NOVELTIES)
@pytest.mark.parametrize(
    "command",
    [["tensor-opt", "-o", "out.mlir"], ["tensor-run"], ["tensor-compile", "-o", "out.so"]],
    ids=lambda command: command[0],
)
def test_tool_refuses_newer_file(tmp_path, current, command, novelty):
    path = write(tmp_path, novelty, current + 1)
    command = [BIN_DIR / command[0], path, *command[1:]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("error:")) == (1, "", 1), done.stderr
    assert get_refusal(current) in done.stderr
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("novelty", NOVELTIES)
@pytest.mark.parametrize("read", [tensor_opt.compile, tensor_opt.import_model])
def test_package_refuses_newer_file(tmp_path, current, read, novelty):
    with pytest.raises(tensor_opt.Error, match=get_refusal(current)):
        read(write(tmp_path, novelty, current + 1))


def test_current_file_compiles(tmp_path, current):
    assert tensor_opt.compile(write(tmp_path, "nothing", current))().tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("novelty", "version", "message"),
    [
        ("nothing", 0, "the tx dialect has no version 0"),
        ("attribute", 1, "unknown attribute #tx<style largest>"),
        ("case", 1, "unknown attribute #tx<order nearest>"),
    ],
)
def test_damaged_file_is_an_error(tmp_path, novelty, version, message):
    with pytest.raises(tensor_opt.Error, match=message):
        tensor_opt.import_model(write(tmp_path, novelty, version))
