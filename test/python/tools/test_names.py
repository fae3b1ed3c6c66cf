"""Paths and the names of values reach every tool as they are."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from onnx import TensorProto, helper

from .conftest import Tool

X, Z = np.float32([5, 7]), np.float32([1, 2])
NAMES = [
    b"input:0",
    b"a b/c.d",
    b"%0 {0} %s %n",
    b"\"quoted' \\",
    b"two\nlines */ ??/",
    b"k=v,w",
    b"-int",
    "gr\u00f6\u00dfe".encode(),
    b"latin \xe9",
]


def with_odd_names():
    """The inputs are `NAMES`, and each result adds `!` to one. Python would refuse some."""
    stand_ins = [chr(ord("A") + index) * len(name) for index, name in enumerate(NAMES)]
    infos = [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n"]) for name in stand_ins]
    nodes = [helper.make_node("Neg", [name], [name + "!"], stand_ins[4]) for name in stand_ins]
    results = [helper.make_empty_tensor_value_info(name + "!") for name in stand_ins]
    graph = helper.make_graph(nodes, "", infos, results)
    content = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 17)]
    ).SerializeToString()
    for stand_in, name in zip(stand_ins, NAMES, strict=True):
        prefix = bytes([len(name)]), bytes([len(name) + 1])
        for length in prefix:
            content = content.replace(length + stand_in.encode(), length + name)
    Path("m.onnx").write_bytes(content)
    return [os.fsdecode(name) for name in NAMES]


def escape(name):
    return re.sub(r"[,=\\]", r"\\\g<0>", name)


def test_names_in_options(tool):
    names = with_odd_names()
    options = ["--outputs=" + ",".join(escape(name + "!") for name in reversed(names))]
    for index, name in enumerate(names):
        np.save(f"v={index}.npy", X + index)
        options += [f"--shape={escape(name)}=2", f"--bind={escape(name)}=v={index}.npy"]
    files = [f"y{index}.npy" for index in reversed(range(len(names)))]
    tool.succeeds("m.onnx", "--device=interpreter", *options, *(f"--output={f}" for f in files))
    for index in range(len(names)):
        assert np.load(f"y{index}.npy").tolist() == (-X - index).tolist()


def test_names_in_ir_and_python(tool):
    names = with_odd_names()
    Tool("tensor-translate").succeeds(
        "--import-onnx", "--mlir-print-debuginfo", "m.onnx", "-o=m.mlir"
    )
    for path in "m.onnx", "m.mlir":
        model = tensor_opt.compile(path, "interpreter", shapes=dict.fromkeys(names, (2,)))
        assert [info.name for info in model.inputs] == names
        assert [info.name for info in model.results] == [name + "!" for name in names]
        assert [y.tolist() for y in model(*[X] * len(names))] == [[-5, -7]] * len(names)
        with pytest.raises(tensor_opt.Error, match="input 'latin"):
            model(*[X] * (len(names) - 1), "no array")


def test_names_in_a_header(compiler):
    with_odd_names()
    compiler.succeeds("m.onnx", "--emit=obj", "-o", "m.o")
    command = ["clang-22", "-std=c11", "-Wall", "-Werror", "-fsyntax-only", "-xc", "m.h"]
    subprocess.run(command, check=True)
    assert Path("m.h").read_text().count("// Input ") == len(NAMES)


def test_paths(tool, compiler):
    """With spaces, accents, commas, `=`, bytes that are no UTF-8, leading dashes and upper case."""
    folder = os.fsdecode("-donn\u00e9es, a=b %d {0} ".encode() + b"\xe9")
    os.mkdir(folder)
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]>'
        "main (float[2] x, float[2] z) => (y) { y = Sub(x, z) }"
    )
    Path(folder, "M.ONNX").write_bytes(model.SerializeToString())
    for name, array in {"X.NPY": X, "Z.Npy": Z}.items():
        with open(f"{folder}/{name}", "wb") as file:
            np.save(file, array)

    def path(name):
        return f"{folder}/{name}"

    Tool("tensor-translate").succeeds("--import-onnx", "-o", path("M.MLIR"), "--", path("M.ONNX"))
    Tool("tensor-opt").succeeds("--emit-bytecode", "-o", path("M.MLIRBC"), "--", path("M.MLIR"))
    compiler.succeeds("--bind", f"z={path('Z.Npy')}", "-o", path("M.SO"), "--", path("M.MLIRBC"))
    tool.succeeds("--input", path("X.NPY"), "--output", path("Y.NPY"), "--", path("M.SO"))
    assert np.load(path("Y.NPY")).tolist() == (X - Z).tolist()
    assert Path(path("M.h")).exists()
    assert tensor_opt.load(path("M.SO"))(X).tolist() == (X - Z).tolist()
    for name in "M.ONNX", "M.MLIR":
        assert (
            tensor_opt.compile(Path(path(name)), "interpreter")(X, Z).tolist() == (X - Z).tolist()
        )
