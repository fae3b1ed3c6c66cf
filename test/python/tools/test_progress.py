"""The line that a long compilation shows on a terminal."""

import contextlib
import os
import re
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from harness import BIN_DIR

ERASE = "\r\x1b[K"
MODEL = """func.func @main() -> tensor<2xi32> {
  %c = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %c : tensor<2xi32>
}"""
RUN = BIN_DIR / "tensor-run", "m.mlir"
COMMANDS = {
    "tensor-run": RUN,
    "tensor-compile": (BIN_DIR / "tensor-compile", "m.mlir", "-o", "m.so"),
    "python": (
        sys.executable,
        "-c",
        "import tensor_opt; tensor_opt.compile('m.mlir', cache=False)",
    ),
}


@pytest.fixture(autouse=True)
def model(tool, monkeypatch):
    Path("m.mlir").write_text(MODEL)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TX_PROGRESS_DELAY", "0")


def show(*command, columns=80, status=0):
    """What the command writes to a terminal that is its standard error."""
    reader, writer = os.openpty()
    termios.tcsetwinsize(writer, (24, columns))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=writer) as process:
        os.close(writer)
        written = b""
        # Linux ends a terminal with an error.
        with contextlib.suppress(OSError):
            while piece := os.read(reader, 4096):
                written += piece
    os.close(reader)
    assert process.returncode == status
    return written.decode()


@pytest.mark.parametrize("name", COMMANDS)
def test_shows_each_stage_and_erases_the_line(name):
    first, *lines, last = show(*COMMANDS[name]).split(ERASE)
    assert first == last == ""
    stages = [re.fullmatch(r"compiling m\.mlir: ([a-z ]+)( \d+/\d+)?, \d+ s", x)[1] for x in lines]
    assert list(dict.fromkeys(stages)) == ["importing", "optimizing", "generating code"]


@pytest.mark.parametrize("name", COMMANDS)
def test_is_silent_in_a_pipe(name):
    assert subprocess.run(COMMANDS[name], capture_output=True, check=True).stderr == b""


@pytest.mark.parametrize(("name", "value"), [("TX_PROGRESS_DELAY", "inf"), ("TERM", "dumb")])
def test_can_be_turned_off(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert show(*RUN) == ""


def test_gives_way_to_remarks():
    assert ERASE not in show(*RUN, "--remarks")


def test_an_error_starts_on_a_clean_line():
    Path("m.mlir").write_text("nonsense")
    before, after = show(*RUN, status=1).rsplit(ERASE, 1)
    assert "importing" in before
    assert "error: " in after


@pytest.mark.parametrize("columns", [1, 12, 47, 48])
def test_a_name_stays_text_and_never_wraps(columns):
    name = "\x1b[2J" + "\u00e9" * 40 + ".mlir"
    Path("m.mlir").rename(name)
    lines = show(RUN[0], name, columns=columns).split(ERASE)
    assert all(line.isprintable() and len(line) < columns for line in lines)
    assert any("\\x1B[2J" in line for line in lines) == (columns > 12)
