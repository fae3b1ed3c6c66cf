"""Damaged bytecode is an error, though upstream's reader would crash on it or let it pass."""

import signal
from pathlib import Path

import pytest
import tensor_opt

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
