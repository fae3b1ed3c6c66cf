"""Damaged bytecode is an error, though upstream's reader would crash on it or let it pass."""

import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tensor_opt
from harness import BIN_DIR

from bytecode.store import to_bytecode

FINDINGS = Path(__file__).parents[2] / "fuzz" / "Inputs"
PROGRAM = """
func.func @main() -> tensor<1x3x1x5xi8> attributes {tx.note = array<i8: 77, 78, 79>} {
  %x = tx.constant dense<"0x0102030405060708090A0B0C0D0E0F"> : tensor<1x3x1x5xi8>
  return %x : tensor<1x3x1x5xi8>
}
"""
# A small signed number n is the byte 4n + 1, or -4n - 1 if it is negative.
SHAPE = bytes([5, 13, 5, 21])
# The array's length, and that of its bytes, are unsigned: 2n + 1.
ARRAY = bytes([7, 7, 77, 78, 79])


@pytest.fixture(scope="module")
def sound():
    return to_bytecode(PROGRAM)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (SHAPE, bytes([5, 13, 125, 21]), "a constant of type 'tensor<1x3x31x5xi8>' has 15 bytes"),
        (SHAPE, bytes([3, 13, 3, 21]), "invalid tensor dimension size"),
        (ARRAY, bytes([127, 7, 77, 78, 79]), "expected data size"),
    ],
)
def test_sizes_must_agree(tmp_path, sound, old, new, message):
    assert sound.count(old) == 1
    (tmp_path / "m.mlirbc").write_bytes(sound.replace(old, new))
    with pytest.raises(tensor_opt.Error, match=f"the bytecode is damaged: {message}"):
        tensor_opt.import_model(tmp_path / "m.mlirbc")


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN])
def test_the_process_outlives_the_reader(tmp_path, sound, handler):
    (tmp_path / "m.mlirbc").write_bytes(sound)
    before = signal.signal(signal.SIGCHLD, handler)
    try:
        with pytest.raises(tensor_opt.Error, match="is damaged or too large"):
            tensor_opt.compile(FINDINGS / "reader-crashes.mlirbc")
        assert tensor_opt.compile(tmp_path / "m.mlirbc", "interpreter")().sum() == 120
    finally:
        signal.signal(signal.SIGCHLD, before)


def find_section(data, kind):
    """Where its contents start. No section before it may be aligned."""
    at = data.index(0, 5) + 1
    while True:
        length = (data[at + 1] & -data[at + 1]).bit_length()
        start = at + 1 + length
        if data[at] == kind:
            return start
        at = start + (int.from_bytes(data[at + 1 : start], "little") >> length)


def test_a_table_with_more_entries_than_it_announces(tmp_path, sound):
    """The reader would write past its array, and live."""
    data = bytearray(sound)
    data[find_section(data, kind=3)] -= 2
    (tmp_path / "m.mlirbc").write_bytes(data)
    with pytest.raises(tensor_opt.Error, match="a table has more entries than it announces"):
        tensor_opt.import_model(tmp_path / "m.mlirbc")


def test_an_order_of_uses_that_are_not_there(tmp_path):
    """Folding %b gives two of the uses of %x out of order, which the bytecode records."""
    uses = "\n".join(f"%y{k} = arith.addi %x, %y{k - 1} : i32" for k in range(2, 12))
    text = f"""func.func @main(%x: i32) -> i32 {{
      %b = arith.ori %x, %x : i32
      %y0 = arith.muli %b, %b : i32
      %y1 = arith.muli %x, %y0 : i32
      {uses}
      return %y11 : i32
    }}"""
    path = tmp_path / "m.mlirbc"
    command = BIN_DIR / "tensor-opt", "--canonicalize", "--emit-bytecode", "-o", path
    subprocess.run(command, input=text.encode(), check=True)
    assert tensor_opt.compile(path, "interpreter")(np.int32(2)) == 2**3 + 10 * 2

    sound, messages = path.read_bytes(), set()
    ir = find_section(sound, kind=4)
    for at in range(ir, ir + 40):
        path.write_bytes(sound[:at] + bytes([2 * 60 + 1]) + sound[at + 1 :])
        try:
            tensor_opt.import_model(path)
        except tensor_opt.Error as error:
            messages.add(str(error).rpartition(": ")[2])
    assert "an order names a use that its value does not have" in messages


@pytest.mark.parametrize("version", range(7))
def test_each_layout_of_the_format_is_followed(version):
    text = """func.func @main(%x: i32, %c: i1) -> i32 {
      %r:2 = scf.if %c -> (i32, i32) { scf.yield %x, %x : i32, i32 } else {
        %y = arith.addi %x, %x : i32
        scf.yield %y, %x : i32, i32
      }
      cf.br ^next(%r#1 : i32)
    ^next(%z: i32):
      return %z : i32
    }
    func.func private @declared()"""
    flags = "--emit-bytecode", f"--emit-bytecode-version={version}"
    tool = BIN_DIR / "tensor-opt"
    data = subprocess.check_output([tool, *flags], input=text.encode())
    assert subprocess.check_output([tool], input=data) == subprocess.check_output(
        [tool], input=text.encode()
    )
