"""C programs that use compiled models, on this machine and as AArch64 code under qemu."""

import lzma
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tensor_opt
from gpu.drivers import GPUS
from harness import BIN_DIR, ROOT, assert_matches, run
from package.models import GATHER

from tools.programs import AARCH64, X86_64, call

HERE = Path(__file__).parent
EXAMPLE = ROOT / "examples/application"
HALVE = """
func.func @main(%x: tensor<?xf32>) -> tensor<?xf16> {
  %y = tx.cast %x : tensor<?xf32> -> tensor<?xf16>
  return %y : tensor<?xf16>
}"""
RUNTIMES = r"lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so\.\d|ld-linux.*"
WARNINGS = "-Wall", "-Wextra", "-pedantic", "-Werror"
FRAME = b"P6 1 1 255\n\1\2\3"


@pytest.fixture(autouse=True)
def files(tool):
    Path("gather.mlir").write_text(GATHER)
    Path("halve.mlir").write_text(HALVE)


@pytest.mark.parametrize(
    ("machine", "device", "emit", "suffix"),
    [
        (X86_64, "cpu", "so", "so"),
        (X86_64, "cpu", "obj", "o"),
        (X86_64, "cuda", "obj", "o"),
        (X86_64, "vulkan", "so", "so"),
        (AARCH64, "cpu", "so", "so"),
        (AARCH64, "cpu", "obj", "o"),
    ],
    ids=str,
)
def test_a_c_program_links_two_models(compiler, machine, device, emit, suffix):
    for name, where in ("gather", device), ("halve", "cpu"):
        options = f"--device={where}", f"--emit={emit}", f"--name={name}", machine.option
        compiler.succeeds(f"{name}.mlir", "-o", f"{name}.{suffix}", *options)
    flags = "-std=c11", *WARNINGS, "-Wno-unused-parameter", "-I."
    runtimes = ("-lstdc++", "-lm") if emit == "obj" else ()
    models = f"./gather.{suffix}", f"./halve.{suffix}"
    call(*machine.cc, *flags, HERE / "use_library.c", *models, *runtimes)

    *lines, last = call(*machine.launch("./a.out")).splitlines()
    expected = [
        f"version 1 for {device}: table, rows -> y",
        r"table: float32 \?x2",
        "LLVM: no",
        "into: 4 1",
        "error: output 0 overlaps input 'table'",
        r"error: expected 2 inputs, for \[table, rows\], but got 1",
        "error: there is room for 0 results, but the model has 1",
        r"error: tx.gather at gather.mlir:4:8: .*\b17\b.*",
        "error: input 1: its elements are not aligned to 8 bytes",
        "error: input 1: it has elements, but no data",
        "error: input 1: it has the size -1",
        "error: the instance is null",
        "error: the inputs are null",
        "error: the outputs are null",
        "after errors: null",
        "empty: 0x2",
        "2x2: 4 1",
        "error: the host must have both allocate and release, or neither",
        "error: there is no room for the instance",
        "1.5 is 3e00",
        "error: .*out of memory: cannot allocate 200000 bytes",
        "allocated: yes, left: 0",
        "loops: yes",
    ]
    for pattern, line in zip(expected, lines, strict=True):
        assert re.fullmatch(pattern, line)
    # The stand-ins for the drivers have an LLVM of their own.
    assert last == "LLVM: no" or device in GPUS


@pytest.mark.parametrize(
    ("machine", "device"), [(X86_64, "cuda"), (AARCH64, "cpu"), (AARCH64, "vulkan")], ids=str
)
def test_a_library_needs_only_the_runtimes(compiler, machine, device):
    # These take builtins and the C library's mathematics.
    Path("m.mlir").write_text("""
      func.func @main(%x: tensor<?xf64>) -> (tensor<?xf16>, tensor<?xbf16>) {
        %p = tx.pow %x, %x : tensor<?xf64>
        %a = tx.cast %p : tensor<?xf64> -> tensor<?xf16>
        %b = tx.cast %p : tensor<?xf64> -> tensor<?xbf16>
        return %a, %b : tensor<?xf16>, tensor<?xbf16>
      }""")
    bare = {"PATH": "/absent", "TMPDIR": "/absent"}
    done = compiler.call("m.mlir", "-o", "m.so", f"--device={device}", machine.option, env=bare)
    assert (done.returncode, done.stderr) == (0, "")

    needed = re.findall(r"NEEDED.*\[(.*)\]", call("llvm-readelf-22", "-d", "m.so"))
    assert needed and all(re.fullmatch(RUNTIMES, name) for name in needed), needed
    assert call("llvm-nm-22", "-Dj", "--defined-only", "m.so").split() == ["txGetLibrary"]
    required = re.findall(r" U (.*)", call("llvm-nm-22", "-Du", "m.so"))
    assert required
    assert [name for name in required if not re.search("@(GLIBC|GLIBCXX|CXXABI|GCC)_", name)] == []


def test_the_header_is_c99_and_cxx_and_keeps_names_as_text(compiler):
    name = r"*/ \0A#error broken \0D#error \22 é \E2\80\AE \FF\00 ??/ \\"
    Path("m.mlir").write_text(GATHER.replace('"rows"', f'"{name}"').replace('"y"', '"??/"'))
    compiler.succeeds("m.mlir", "-o", "1 #.so", "--name=m")
    assert "#error broken" in Path("1 #.h").read_text("ascii")
    twice = ["-include", "1 #.h"] * 2
    for dialect in ("-xc", "-std=c99"), ("-xc++", "-std=c++11"):
        call("clang-22", "-fsyntax-only", *WARNINGS, *dialect, *twice, os.devnull)


def test_a_library_of_version_1_keeps_working(rng):
    """The file is HALVE for baseline x86-64, as release 0.1 wrote it. It is never written again."""
    Path("m.so").write_bytes(lzma.decompress((HERE / "stored/halve-v1.so.xz").read_bytes()))
    model = tensor_opt.load("m.so")
    assert model.inputs[0][1:] == ("float32", (None,))
    x = rng.normal(size=300_000).astype("f4")
    assert_matches(model(x), x.astype("f2"))
    out = np.empty(x.shape, "f2")
    model(x, out=out)
    assert_matches(out, x.astype("f2"))


def test_a_library_of_another_architecture_is_refused(compiler, tool):
    compiler.succeeds("halve.mlir", "-o", "m.so", AARCH64.option)
    message = "m.so: was compiled for aarch64, but this machine is x86_64"
    assert tool.fails("m.so") == message
    with pytest.raises(tensor_opt.Error, match=message):
        tensor_opt.load("m.so")


def pipe(command, data):
    done = subprocess.run(command, input=data, capture_output=True, timeout=120)
    return done.returncode, done.stdout, done.stderr.decode()


@pytest.mark.parametrize(
    ("machine", "cpu", "able", "older", "lacks"),
    [
        (X86_64, "x86-64-v3", "max", "qemu64", "avx2"),
        (AARCH64, "neoverse-n1", "neoverse-n1", "cortex-a53", "dotprod"),
        (AARCH64, "neoverse-n2", "max", "neoverse-n1", "sve2"),
    ],
    ids=str,
)
def test_an_older_cpu_gets_a_message(compiler, machine, cpu, able, older, lacks):
    """qemu traps a newer instruction, so none runs before the check."""
    compiler.succeeds(EXAMPLE / "shrink.mlir", "-o", "shrink.so", machine.option, f"--cpu={cpu}")
    call(*machine.cc, "-I.", EXAMPLE / "thumbnails.c", "./shrink.so")
    doubled = b"P6\n2 2\n255\n" + b"\1\2\3" * 4
    assert pipe([*machine.launch("./a.out", able), "2"], FRAME) == (0, doubled, "")
    status, output, error = pipe([*machine.launch("./a.out", older), "2"], FRAME)
    assert (status, output) == (1, b"")
    assert re.fullmatch(rf"thumbnails: .* '{cpu}', but this one lacks .*\b{lacks}\b.*\n", error)


def to_ppm(image):
    return b"P6\n%d %d\n255\n" % image.shape[1::-1] + image.tobytes()


@pytest.mark.parametrize("machine", [X86_64, AARCH64], ids=str)
def test_the_example(machine, rng):
    shutil.copytree(EXAMPLE, "my app")
    options = [f"-DTENSOR_COMPILE={BIN_DIR / 'tensor-compile'}", "-DCMAKE_SYSTEM_NAME=Linux"]
    options += [f"-DCMAKE_SYSTEM_PROCESSOR={machine}", f"-DCMAKE_C_FLAGS={' '.join(WARNINGS)}"]
    options += [f"-DCMAKE_C_COMPILER=clang-22;--target={machine.triple}"]
    options += ["-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld"]
    call("cmake", "-GNinja", "-S", "my app", "-B", "build", *options)
    call("cmake", "--build", "build")
    command = [*machine.launch("build/thumbnails"), "200"]

    photos = [rng.integers(256, size=(*size, 3), dtype="u1") for size in [(431, 290), (1, 7)]]
    model = (EXAMPLE / "shrink.mlir").read_text()
    expected = [run(model, [photo, np.int64(200)], "interpreter")[0] for photo in photos]
    assert [image.shape for image in expected] == [(200, 135, 3), (29, 200, 3)]
    frames = b"".join(to_ppm(photo).replace(b"\n", b"\n# a comment\n", 1) for photo in photos)
    assert pipe(command, frames) == (0, b"".join(map(to_ppm, expected)), "")

    assert pipe(command, FRAME[:-1]) == (1, b"", "thumbnails: the input ends within an image\n")
    assert "not a binary PPM" in pipe(command, b"P6 -1 1 255\n")[2]
