"""tensor-compile's files, as tensor-run and other tools take them."""

import os
import re
import resource
import signal
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from gpu.drivers import GPUS, assemble
from harness import BFLOAT16, assert_matches
from package.models import GATHER, ROWS, TABLE, gather_onnx, unsqueeze_onnx

from tools.programs import call

INPUTS = "--input=table.npy", "--input=rows.npy"
on_all_devices = pytest.mark.parametrize("device", ["cpu", *GPUS])


@pytest.fixture(autouse=True)
def files(tool):
    Path("gather.mlir").write_text(GATHER)
    np.save("table.npy", TABLE)
    np.save("rows.npy", ROWS)


@on_all_devices
def test_tensor_run_takes_a_library(compiler, tool, device):
    # Neither a tool on the path nor a temporary folder is needed.
    bare = {"PATH": "/absent", "TMPDIR": "/absent"}
    done = compiler.call("gather.mlir", "-o", "m.so", f"--device={device}", env=bare)
    assert (done.returncode, done.stderr) == (0, "")
    tool.succeeds("m.so", *INPUTS, "--output=y.npy")
    assert_matches(np.load("y.npy"), TABLE[ROWS])


@pytest.mark.parametrize(("device", "message"), [("cuda", "no CUDA device"), ("vulkan", "Vulkan")])
def test_only_a_run_needs_a_gpu(compiler, tool, monkeypatch, device, message):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("VK_ICD_FILENAMES", "absent.json")
    compiler.succeeds("gather.mlir", "-o", "m.so", f"--device={device}")
    assert message in tool.fails("m.so", *INPUTS)


def test_tensor_run_cannot_change_a_library(compiler, tool):
    compiler.succeeds("gather.mlir", "-o", "m.so.1")
    assert "for cpu, not for cuda" in tool.fails("m.so.1", *INPUTS, "--device=cuda")
    assert "--shape must be given to tensor-compile" in tool.fails("m.so.1", "--shape=rows=2")
    assert "input 'table' must be" in tool.fails("m.so.1", *reversed(INPUTS))


@on_all_devices
def test_output_is_deterministic(compiler, device):
    Path("other").mkdir()
    compiler.succeeds("gather.mlir", "-o", "m.so", f"--device={device}")
    compiler.succeeds("gather.mlir", "-o", "other/n.so", f"--device={device}", "--threads=1")
    assert Path("m.so").read_bytes() == Path("other/n.so").read_bytes()
    assert Path("m.h").read_bytes() == Path("other/n.h").read_bytes()


def test_the_baseline_cpu_gets_its_builtins(compiler, rng):
    Path("m.mlir").write_text("""
      func.func @main(%x: tensor<?xf64>, %h: tensor<?xf16>)
          -> (tensor<?xf16>, tensor<?xbf16>, tensor<?xf16>) {
        %a = tx.cast %x : tensor<?xf64> -> tensor<?xf16>
        %b = tx.cast %x : tensor<?xf64> -> tensor<?xbf16>
        %c = tx.mul %h, %h : tensor<?xf16>
        return %a, %b, %c : tensor<?xf16>, tensor<?xbf16>, tensor<?xf16>
      }""")
    compiler.succeeds("m.mlir", "-o", "m.so", "--cpu=x86-64")
    assert not re.search("hf|bf", call("nm", "-Dju", "m.so"))
    x = rng.normal(size=37).astype("f4").astype("f8")
    half = x.astype("f2")
    results = tensor_opt.load("m.so")(x, half)
    for actual, expected in zip(results, [half, x.astype(BFLOAT16), half * half], strict=True):
        assert_matches(actual, expected)


def test_a_cpu_that_lacks_features_is_refused(compiler, tool):
    # No CPU since AMD's Excavator has XOP.
    compiler.succeeds("gather.mlir", "-o", "m.so", "--cpu=bdver2")
    assert re.fullmatch(
        "m.so: .* 'bdver2', but this one lacks .*xop.*", tool.fails("m.so", *INPUTS)
    )


def test_text_goes_to_standard_output(compiler):
    code = compiler.succeeds("gather.mlir", "--emit=llvm")
    assert "define i32 @__tx_entry" in code
    call("llvm-as-22", "-o", os.devnull, input=code)
    assembly = compiler.succeeds("gather.mlir", "--emit=asm")
    assert "__tx_entry:" in assembly
    call("clang-22", "-c", "-xassembler", "-", "-o", "m.o", input=assembly)


@pytest.mark.parametrize("model", ["gather.mlir", "idle.mlir"])
def test_kernels_pass_their_vendors_tools(compiler, model):
    Path("idle.mlir").write_text("func.func @main() { return }")
    Path("m.ptx").write_text(compiler.succeeds(model, "--device=cuda", "--emit=ptx"))
    assert ".entry" in Path("m.ptx").read_text()
    assemble("m.ptx")
    compiler.succeeds(model, "--device=vulkan", "--emit=spirv", "-o", "m.spv")
    call("spirv-val", "--target-env", "vulkan1.2", "m.spv")
    assert not Path("m.h").exists()


def test_remarks_say_what_runs_on_the_host(compiler, tool):
    Path("m.mlir").write_text("""func.func @main(%x: tensor<?x2xf32>) -> tensor<?xi64> {
      %y = tx.unique %x axis 0 : tensor<?x2xf32> -> tensor<?xi64>
      return %y : tensor<?xi64>
    }""")
    remark = r"remark: m.mlir:2:12: .*on the host.* \[tx-gpu-place\]"
    options = "m.mlir", "--device=cuda"
    assert re.search(remark, compiler.call(*options, "-o", "m.so", "--remarks").stderr)
    assert re.match(remark, tool.call(*options, INPUTS[0], "--remarks=tx-gpu-place").stderr)
    compiler.succeeds(*options, "-o", "m.so", "--remarks=absent")


def test_a_model_that_would_specialize_needs_options(compiler):
    onnx.save(unsqueeze_onnx(), "m.onnx")
    assert "give --bind for input 'axes'" in compiler.fails("m.onnx", "-o", "m.so")
    np.save("axes.npy", np.array([1]))
    compiler.succeeds("m.onnx", "-o", "m.so", "--bind=axes=axes.npy", "--shape=x=3x?")
    model = tensor_opt.load("m.so")
    assert model.inputs == (("x", "float32", (3, None)),)
    assert_matches(model(TABLE), TABLE[:, None])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gather.mlir", "needs -o"),
        ("gather.mlir -o -", "needs -o"),
        ("gather.mlir --device=vulkan --emit=spirv", "needs -o"),
        ("gather.mlir --emit=ptx", "PTX needs the device cuda"),
        ("gather.mlir --device=cuda --emit=spirv -o m.so", "SPIR-V needs the device vulkan"),
        ("gather.mlir -o m.so --device=interpreter", "the interpreter has no code"),
        ("gather.mlir -o m.so --cpu=z80", "no CPU 'z80'"),
        ("gather.mlir -o m.so --cpu=i686", "the CPU 'i686' has no 64-bit mode"),
        ("gather.mlir -o m.so --triple=aarch64-linux-gnu --cpu=znver3", "aarch64 has no CPU"),
        ("gather.mlir -o m.so --triple=riscv64-linux-gnu", "expected x86_64-linux-gnu or aarch64"),
        ("gather.mlir -o m.so --triple=aarch64-linux-musl", "'aarch64-linux-musl' is not supp"),
        ("gather.mlir -o m.so --triple=aarch64-linux-other", "is not supported"),
        ("gather.mlir -o m.so --triple=arm64-apple-macos", "is not supported"),
        ("gather.mlir --emit=asm --triple=nonsense", "'nonsense' is not supported"),
        ("gather.mlir -o m.so --threads=1025", "--threads is 1025, but at most 1024"),
        ("gather.mlir -o m.so --name=a;b", "'a;b' may have only"),
        ("gather.mlir -o m.so --shape=rows=2x2", "'rows'"),
        ("gather.mlir -o m.h", "m.h: is given for two outputs"),
        ("gather.mlir -o folder.so", "folder.h: exists, and is not a regular file"),
        ("gather.mlir -o absent/m.so", "cannot open its folder"),
        ("gather.mlir -o ./gather.mlir", "is the model itself"),
        ("broken.onnx -o m.so", "broken.onnx: "),
        ("m.so -o n.so", "is compiled already"),
    ],
)
def test_a_failure_leaves_files_as_they_were(compiler, arguments, message):
    Path("m.so").write_text("earlier")
    Path("m.h").write_text("// Written by tensor-compile, earlier")
    Path("folder.h").mkdir()
    Path("broken.onnx").write_bytes(gather_onnx().SerializeToString()[:-9])
    assert message in compiler.fails(*arguments.split())


@pytest.mark.parametrize("emit", ["so", "llvm"])
def test_a_write_that_fails_midway_leaves_nothing(compiler, emit):
    def limit():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    Path("m.so").write_text("earlier")
    error = compiler.fails("gather.mlir", "-o", "m.so", f"--emit={emit}", preexec_fn=limit)
    assert error.endswith("File too large")


def test_a_header_of_the_users_own_stays(tool, compiler):
    model, _ = tool.identity("tensor<2xf32>")
    compiler.succeeds(model, "-o", "m.so")
    compiler.succeeds(model, "-o", "m.so")
    Path("m.h").write_text("// Mine.")
    assert compiler.fails(model, "-o", "m.so").startswith("m.h: would be replaced")


@pytest.mark.parametrize("name", ["library.onnx", "library.PB", "library.mlir"])
def test_a_library_that_is_named_as_a_source_does_not_run(tool, compiler, name):
    model, _ = tool.identity("tensor<2xf32>")
    compiler.succeeds(model, "-o", name)
    np.save("x.npy", np.ones(2, "f4"))
    assert name in tool.fails(name, "--input=x.npy")
