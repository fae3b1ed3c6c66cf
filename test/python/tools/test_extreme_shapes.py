"""Ops at the greatest rank compute what the interpreter does, and small programs with huge sizes
compile in little memory and time."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import BIN_DIR, assert_matches, run
from onnx import save
from onnx_import.graph import parse

from .extremes import MAX_RANK, cap


def tensor(sizes, element="f32"):
    return "tensor<" + "".join(f"{size}x" for size in sizes) + element + ">"


def program(body):
    """Each `%name: TYPE` that starts `body` is an input, and the last type is that of `%y`."""
    inputs, _, ops = body.partition(";")
    result = re.findall(r"tensor<[^>]*>", ops)[-1]
    return f"func.func @main({inputs}) -> {result} {{\n{ops}\nreturn %y : {result}\n}}"


def at_greatest_rank(is_dynamic):
    """Programs by name, and the shape of their input."""
    shape = [2 if axis % 4 == 1 else 1 for axis in range(MAX_RANK - 1)] + [3]
    axes = list(range(MAX_RANK))
    last = axes[-1]

    def of(sizes, element="f32"):
        return tensor(["?"] * len(sizes) if is_dynamic else sizes, element)

    x, i = of(shape), of(shape, "i64")
    more = [int(axis % 8 == 0) for axis in axes]
    grown = [size + extra for size, extra in zip(shape, more, strict=True)]
    order = f"%i = tx.sort largest %x axis {last} : {x} -> {i}\n"
    flipped = f"%t = tx.transpose %x {axes[::-1]} : {x} -> {of(shape[::-1])}\n"
    swapped = [*shape[:-2], 3, 1]
    ops = {
        "elementwise": f"%y = tx.mul %x, %x : {x}",
        "transpose": flipped + f"%y = tx.neg %t : {of(shape[::-1])}",
        "reshape": flipped + f"%y = tx.reshape %t to {shape} : {of(shape[::-1])} -> {x}",
        "reverse": f"%y = tx.slice %x {[n - 1 for n in shape]} {shape} {[-1] * MAX_RANK}"
        f" : {x} -> {x}",
        "concat": f"%y = tx.concat %x, %x axis 0 : {x}, {x} -> {of([2, *shape[1:]])}",
        "tile": f"%y = tx.tile %x {[1 + n for n in more]} : {x} -> {of(grown)}",
        "pad": f"%y = tx.pad %x edge low {more} high {[0] * MAX_RANK} : {x} -> {of(grown)}",
        "reduce": f"%y = tx.reduce max %x axes {axes[::3]} : {x} -> "
        + of([size for axis, size in enumerate(shape) if axis % 3]),
        "scan": f"%y = tx.scan max %x axis 5 : {x}",
        "gather": order + f"%y = tx.gather_elements %x[%i] axis {last} : {x}, {i} -> {x}",
        "scatter": order
        + f"%y = tx.scatter_elements replace %x[%i], %x axis {last} : {x}, {i}, {x} -> {x}",
        "nonzero": f"%m = tx.cast %x : {x} -> {of(shape, 'i1')}\n"
        f"%y = tx.nonzero %m : {of(shape, 'i1')} -> tensor<?x{MAX_RANK}xi64>",
        "nearest": f"%y = tx.resize %x nearest asymmetric axes {axes} to {grown}"
        f" : {x} -> {of(grown)}",
        "linear": f"%y = tx.resize %x linear asymmetric axes {axes[::4]} to {grown[::4]}"
        f" : {x} -> {of(grown)}",
        "pool": f"%y = tx.pool max %x axes {axes} window {[1 + n for n in more]} low {more}"
        f" : {x} -> {x}",
        "matmul": f"%t = tx.reshape %x to {swapped} : {x} -> {of(swapped)}\n"
        f"%y = tx.matmul %x, %t : {x}, {of(swapped)} -> {of([*shape[:-1], 1])}",
    }
    return {name: program(f"%x: {x};{op}") for name, op in ops.items()}, shape


@pytest.mark.parametrize("is_dynamic", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", at_greatest_rank(False)[0])
def test_the_greatest_rank(tool, rng, name, is_dynamic):
    programs, shape = at_greatest_rank(is_dynamic)
    x = rng.integers(-8, 8, shape).astype("f4") + np.float32(0.5)
    np.save("x.npy", x)
    Path("m.mlir").write_text(programs[name])
    done = tool.call("m.mlir", "--threads=1", "--input=x.npy", "--output=y.npy", preexec_fn=cap(30))
    assert done.returncode == 0, done.stderr
    assert_matches(np.load("y.npy"), run(programs[name], [x], "interpreter")[0])


G, M = 2**30, 2**20
HUGE = tensor([G, M])
BOXES = "tensor<1x4xf32>, tensor<1xi64>"
CONSTANTS = {
    "%x": f"tx.constant dense<[[[[1.0, 2.0], [3.0, 4.0]]]]> : {tensor([1, 1, 2, 2])}",
    "%b": "tx.constant dense<[[0.0, 0.0, 1.6e4, 1.6e4]]> : tensor<1x4xf32>",
    "%w": "tx.constant dense<0> : tensor<1xi64>",
}
X = tensor([1, 1, 2, 2])
# Each reads the operands above, which are inputs or constants.
HUGE_OPS = {
    "splat": f"%y = tx.constant dense<1.0> : {HUGE}",
    "upstream's splat": f"%c = arith.constant dense<1.0> : {HUGE}\n%y = tx.exp %c : {HUGE}",
    "iota": f"%y = tx.iota [{G}, {M}] axis 1 : {HUGE}",
    "sum of a splat": f"%c = tx.constant dense<1.0> : {HUGE}\n"
    f"%y = tx.reduce sum %c axes [0, 1] : {HUGE} -> tensor<f32>",
    "sorted splat": f"%c = tx.constant dense<1.0> : {HUGE}\n"
    f"%y = tx.sort largest %c axis 1 : {HUGE} -> {tensor([G, M], 'i64')}",
    "splat of indices": f"%i = tx.constant dense<0> : {tensor([G], 'i64')}\n"
    f"%y = tx.gather %x[%i] axis 3 : {X}, {tensor([G], 'i64')} -> {tensor([1, 1, 2, G])}",
    "splat of weights": f"%l = tx.tile %x [1, 1, 1, {M // 2}] : {X} -> {tensor([1, 1, 2, M])}\n"
    f"%c = tx.constant dense<1.0> : {tensor([1, 1, M, M])}\n%y = tx.matmul %l, %c"
    f" : {tensor([1, 1, 2, M])}, {tensor([1, 1, M, M])} -> {tensor([1, 1, 2, M])}",
    "tile": f"%y = tx.tile %x [{M}, 1, 1, {G}] : {X} -> {tensor([M, 1, 2, 2 * G])}",
    "pad": f"%y = tx.pad %x reflect low [0, 0, {M}, {G}] high [0, 0, 0, 0]"
    f" : {X} -> {tensor([1, 1, M + 2, G + 2])}",
    "resize": f"%y = tx.resize %x cubic half_pixel axes [2, 3] to [{M}, {G}]"
    f" : {X} -> {tensor([1, 1, M, G])}",
    "filter": f"%t = tx.tile %x [1, 1, 1, {G // 2}] : {X} -> {tensor([1, 1, 2, G])}\n"
    "%y = tx.resize %t cubic half_pixel axes [3] to [2] antialias"
    f" : {tensor([1, 1, 2, G])} -> {X}",
    "pool": f"%y = tx.pool max %x axes [2, 3] window [{M}, {M}] low [{M - 1}, {M - 1}]"
    f" : {X} -> {X}",
    "convolution": f"%k = tx.constant dense<1.0> : {tensor([M, M, 2, 2])}\n"
    f"%y = tx.conv %x, %k low [{M - 1}, {M - 1}] : {X}, {tensor([M, M, 2, 2])} -> {X}",
    "depthwise": f"%k = tx.constant dense<1.0> : {tensor([M, M, 1, 2])}\n"
    f"%y = tx.conv %x, %k low [{M - 1}, {M - 1}] groups 2 : {X}, {tensor([M, M, 1, 2])} -> {X}",
    "transposed": f"%k = tx.constant dense<1.0> : {tensor([1, 1, 2, 2])}\n"
    f"%y = tx.conv %x, %k input_dilations [{M}, {M}] : {X}, {X} -> {tensor([1, 1, M + 1, 2])}",
    "sampling ratio": "%y = tx.roi_align %x, %b, %w axes [2, 3] to [64, 64] sampling_ratio 16384"
    f" : {X}, {BOXES} -> {tensor([1, 1, 64, 64])}",
    "samples inside": "%c = tx.constant dense<[[0.0, 0.0, 1.0, 1.0]]> : tensor<1x4xf32>\n"
    "%y = tx.roi_align %x, %c, %w axes [2, 3] to [64, 64] sampling_ratio 16384"
    f" : {X}, {BOXES} -> {tensor([1, 1, 64, 64])}",
    "boxes": f"%c = tx.tile %b [4096, 1] : tensor<1x4xf32> -> tensor<4096x4xf32>\n"
    "%v = tx.tile %w [4096] : tensor<1xi64> -> tensor<4096xi64>\n"
    f"%y = tx.roi_align %x, %c, %v axes [2, 3] to [1, 1]"
    f" : {X}, tensor<4096x4xf32>, tensor<4096xi64> -> {tensor([4096, 1, 1, 1])}",
    "filter that turns": f"%t = tx.constant dense<1.0> : {tensor([1, 65536])}\n"
    "%y = tx.resize %t cubic half_pixel axes [0, 1] to [65536, 1] antialias"
    f" : {tensor([1, 65536])} -> {tensor([65536, 1])}",
    "box": f"%y = tx.roi_align %x, %b, %w axes [2, 3] to [2, 2] : {X}, {BOXES} -> {X}",
    "crop": f"%y = tx.crop_and_resize %x, %b, %w linear axes [2, 3] to [{M}, {M}]"
    f" : {X}, {BOXES} -> {tensor([1, 1, M, M])}",
    "empty": f"%c = tx.constant dense<> : {tensor([G, M, 0])}\n"
    f"%y = tx.transpose %c [1, 0, 2] : {tensor([G, M, 0])} -> {tensor([M, G, 0])}",
    "search in nothing": f"%c = tx.constant dense<> : {tensor([G, M, 0], 'i1')}\n"
    f"%y = tx.nonzero %c : {tensor([G, M, 0], 'i1')} -> tensor<?x3xi64>",
    "equal rows of nothing": f"%c = tx.constant dense<> : {tensor([G * M, 0])}\n"
    f"%y = tx.unique %c axis 0 : {tensor([G * M, 0])} -> tensor<?xi64>",
    "loop": "%0 = arith.constant 0 : index\n%1 = arith.constant 1 : index\n"
    f"%n = arith.constant {2**60} : index\n"
    f"%y = scf.for %i = %0 to %n step %1 iter_args(%a = %x) -> {X} {{\n"
    f"%s = tx.sin %a : {X}\nscf.yield %s : {X} }}",
}


def compile_capped(path):
    command = BIN_DIR / "tensor-compile", path, "--threads=1", "--emit=obj", "-o", "m.o"
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap())


@pytest.mark.parametrize("is_constant", [pytest.param(False, marks=pytest.mark.long), True])
@pytest.mark.parametrize("name", HUGE_OPS)
def test_huge_sizes(tool, name, is_constant):
    if is_constant:
        head = ";" + "".join(f"{value} = {op}\n" for value, op in CONSTANTS.items())
    else:
        head = ", ".join(f"{value}: {op.split()[-1]}" for value, op in CONSTANTS.items()) + ";"
    Path("m.mlir").write_text(program(head + HUGE_OPS[name]))
    done = compile_capped("m.mlir")
    assert done.returncode == 0, done.stderr
    assert Path("m.o").stat().st_size < 4 * M


LIST = "c = ConstantOfShape<value = int64[1] {1}>(n)"
# The node, and what its refusal says, if it is refused.
HUGE_NODES = {
    "y = ConstantOfShape(n)": "",
    "y = Range(zero, many, one)": "",
    "y = Expand(x, n)": "",
    "y = Tile(x, n)": "",
    "y = OneHot(one, many, pair)": "",
    "y, i = TopK(x, n)": str(2**40),
    f"y, z = Split<num_outputs = {2**40}>(x)": str(2**40),
    LIST + " y, z = Split(x, c)": str(2**40),
    LIST + " y = Reshape(x, c)": str(2**40),
    LIST + " y = Expand(x, c)": str(2**40),
    LIST + " y = Tile(x, c)": str(2**40),
    LIST + " y = Pad(x, c)": str(2**40),
    LIST + " y = Slice(x, c, c)": str(2**40),
    LIST + " y = Squeeze(x, c)": str(2**40),
    LIST + " y = Unsqueeze(x, c)": str(2**40),
    LIST + " y = ReduceSum(x, c)": str(2**40),
    LIST + " y = ConstantOfShape(c)": str(2**40),
    LIST + " y = Resize(x, , , c)": str(2**40),
    LIST + " y = Gather(x, c)": "",
    LIST + " y = CumSum(c, zero)": "",
    LIST + " y = NonZero(c)": "",
    "e = Unsqueeze(x, axes) y = AveragePool<kernel_shape = [1048576, 1048576], "
    'auto_pad = "SAME_UPPER">(e)': "",
    "y = Loop(many, , x) <body = b (i, c, v) => (c, w) { w = Sin(v) }>": "",
    "y = Loop(many, ) <body = b (i, c) => (c, w) { w = Sin(x) }>": "",
}


@pytest.mark.parametrize("nodes", HUGE_NODES)
def test_huge_nodes(tool, nodes):
    constants = (
        f"int64[1] n = {{{2**40}}}, int64 many = {{{2**40}}}, int64 zero = {{0}}, "
        "int64 one = {1}, float[2] pair = {0, 1}, int64[3] axes = {0, 1, 2}"
    )
    save(parse(f"main (float[1] x) => (y) <{constants}> {{ {nodes} }}"), "m.onnx")
    done = compile_capped("m.onnx")
    assert done.returncode == bool(HUGE_NODES[nodes]), done.stderr
    assert HUGE_NODES[nodes] in done.stderr
