"""Every tool replaces its output whole, or leaves it as it was."""

import os
import resource
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import BIN_DIR

from .extremes import Mlir, Onnx

SAVE = "import sys, tensor_opt; tensor_opt.compile(sys.argv[1]).save(sys.argv[2])"
# Each with its model, and the start of what it writes.
COMMANDS = {
    "tensor-opt": ("{} --canonicalize -o {}", "m.mlir", b"module"),
    "tensor-translate": ("--import-onnx {} -o {}", "m.onnx", b"module"),
    "tensor-compile": ("{} -o {}", "m.mlir", b"\x7fELF"),
    "tensor-run": ("{} --device=interpreter --input x.npy --output {}", "m.mlir", b"\x93NUMPY"),
    "save": ("{} {}", "m.mlir", b"\x7fELF"),
}
OUT = Path("out.npy")


class Writer:
    def __init__(self, name, snapshot):
        self.arguments, self.model, self.start = COMMANDS[name]
        self.program = [sys.executable, "-c", SAVE] if name == "save" else [BIN_DIR / name]
        self.snapshot = snapshot

    def call(self, output, **options):
        command = *self.program, *self.arguments.format(self.model, output).split()
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(command, stderr=subprocess.PIPE, timeout=600, **options)

    def writes(self, output, **options):
        done = self.call(output, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    def fails(self, output, **options):
        before = self.snapshot()
        done = self.call(output, **options)
        assert done.returncode == 1, done.stderr
        assert self.snapshot() == before
        return done.stderr.decode()


@pytest.fixture(params=COMMANDS)
def writer(request, tool):
    Path("m.mlir").write_bytes(Mlir.chain(1))
    Path("m.onnx").write_bytes(Onnx.chain(1))
    np.save("x.npy", np.ones(2, "f4"))
    OUT.write_text("an earlier result")
    OUT.with_suffix(".h").write_text("// Written by tensor-compile, earlier")
    return Writer(request.param, tool.snapshot)


def test_a_bad_model(writer):
    path = Path(writer.model)
    path.write_bytes(path.read_bytes()[:-9])
    assert writer.model in writer.fails(OUT)
    assert writer.model in writer.fails("new.npy")


def test_a_write_that_fails(writer):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    assert "File too large" in writer.fails(OUT, preexec_fn=limit_files)


def test_links_and_permissions_stay(writer):
    Path("folder").mkdir()
    Path("folder/link.npy").symlink_to("../out.npy")
    OUT.chmod(0o606)
    writer.writes("folder/link.npy", umask=0o077)
    assert Path("folder/link.npy").is_symlink()
    assert OUT.read_bytes().startswith(writer.start)
    assert stat.S_IMODE(OUT.stat().st_mode) == 0o606


def test_a_cycle_of_links(writer):
    Path("cycle.npy").symlink_to("cycle.npy")
    assert "cycle.npy: Too many levels of symbolic links" in writer.fails("cycle.npy")


def test_a_file_that_is_read_only(writer):
    OUT.chmod(0o444)
    if os.geteuid() == 0:
        writer.program = ["setpriv", "--bounding-set=-dac_override", *writer.program]
    assert "out.npy: Permission denied" in writer.fails(OUT)


def test_streams(writer):
    Path("stdout.npy").symlink_to("/dev/stdout")
    assert writer.writes("stdout.npy").startswith(writer.start)
    with OUT.open("ab") as file:
        writer.writes("stdout.npy", stdout=file)
    assert OUT.read_bytes().startswith(b"an earlier result" + writer.start)
    with OUT.open("wb", buffering=0) as file:
        file.write(b"before")
        writer.writes("/dev/stdout", stdout=file)
        file.write(b"after")
    assert OUT.read_bytes().startswith(b"before" + writer.start)
    assert OUT.read_bytes().endswith(b"after")
    assert not Path("stdout.h").exists()
    with open("/dev/full", "wb") as full:
        done = writer.call("stdout.npy", stdout=full)
    assert (done.returncode, b"No space left on device" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "command",
    [
        "tensor-opt m.mlir",
        "tensor-translate --import-onnx m.onnx",
        "tensor-compile m.mlir --emit=llvm",
        "tensor-run m.mlir --input x.npy",
    ],
)
@pytest.mark.parametrize("writer", ["tensor-opt"], indirect=True)
def test_a_full_standard_output(writer, command):
    name, *arguments = command.split()
    with open("/dev/full", "wb") as full:
        done = subprocess.run([BIN_DIR / name, *arguments], stdout=full, stderr=subprocess.PIPE)
    message = f"{name}: error: standard output: No space left on device\n"
    assert (done.returncode, done.stderr.decode()) == (1, message)


@pytest.mark.parametrize("writer", ["tensor-opt"], indirect=True)
def test_a_program_is_optimized_in_place(writer):
    # Large enough to be mapped, and not copied.
    Path("m.mlir").write_bytes(Mlir.chain(1001))
    writer.writes("m.mlir")
    assert Path("m.mlir").read_text().count("tx.neg") == 1


@pytest.mark.parametrize("writer", ["tensor-run"], indirect=True)
def test_a_result_replaces_its_input(writer):
    writer.writes("x.npy")
    assert np.load("x.npy").tolist() == [-1, -1]


@pytest.mark.parametrize("writer", ["tensor-translate", "tensor-compile"], indirect=True)
def test_a_model_is_not_replaced_by_its_translation(writer):
    assert " itself" in writer.fails(writer.model)


def test_an_empty_name(tool):
    model, _ = tool.identity("tensor<2xf32>")
    done = subprocess.run([BIN_DIR / "tensor-opt", model, "-o", ""], capture_output=True, text=True)
    assert (done.returncode, "the name of an output is empty" in done.stderr) == (1, True)
