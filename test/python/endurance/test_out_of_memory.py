"""Under a cap on the address space, what does not fit is an error, after which all goes on."""

import re
import resource
import tempfile
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from package.models import GATHER, ROWS, TABLE, compile_text, parse_onnx
from PIL import Image
from tools.conftest import Tool
from tools.extremes import Onnx

from . import child
from .child import MEGABYTE, room

# Each of these needs more than 100 MB for a `%n` of 2^25.
NEEDS = {
    "a result": "%y = tx.iota [%n] axis 0 : !t",
    "a temporary": """%x = tx.iota [%n] axis 0 : !t
        %s = tx.scan sum %x axis 0 : !t
        %y = tx.strided_slice %s begin [-1] end [0] strides [1] end_mask 1 : !t -> !t""",
    "the scratch of a sort": """%x = tx.iota [%n] axis 0 : tensor<?xi8>
        %y = tx.top_k largest %x axis 0 to [%one] : tensor<?xi8> -> !t""",
    "the result of a search": """%x = tx.iota [%n] axis 0 : tensor<?xi8>
        %m = tx.cast %x : tensor<?xi8> -> tensor<?xi1>
        %f = tx.nonzero %m : tensor<?xi1> -> tensor<?x1xi64>
        %y = tx.reduce max %f axes [1] : tensor<?x1xi64> -> !t""",
    "a list that doubles": """%x = tx.iota [%one] axis 0 : !t
        %y = scf.while (%list = %x) : (!t) -> !t {
          %size = tensor.dim %list, %zero : !t
          %isShort = arith.cmpi slt, %size, %n : index
          scf.condition(%isShort) %list : !t
        } do {
        ^body(%list: !t):
          %next = tx.tile %list [64] : !t -> !t
          scf.yield %next : !t
        }""",
}


def attempt(function, *arguments):
    """The message of the error, or None."""
    try:
        function(*arguments)
    except tensor_opt.Error as error:
        return str(error)
    return None


def call_with_too_little(way):
    messages = {}
    for need, body in NEEDS.items():
        text = f"""!t = tensor<?xi64>
        func.func @main(%n: index) -> !t {{
          %zero = arith.constant 0 : index
          %one = arith.constant 1 : index
          {body}
          return %y : !t
        }}"""
        model = compile_text(text, "cpu" if way == "loaded" else way)
        if way == "loaded":
            with tempfile.TemporaryDirectory() as folder:
                model.save(f"{folder}/m.so")
                model = tensor_opt.load(f"{folder}/m.so")
        expected = compile_text(text, "interpreter")(100)
        with room(100):
            messages[need] = attempt(model, 2**25)
            assert np.array_equal(model(100), expected)
    return messages


@pytest.mark.parametrize(
    "way", ["cpu", "interpreter", pytest.param("loaded", marks=pytest.mark.long)]
)
def test_calls(way):
    for need, message in child.call(call_with_too_little, way).items():
        assert "out of memory" in str(message), need


def copy_with_too_little():
    """Whatever would copy 72 MB, which is more than a thread's heap holds."""
    table = np.arange(18 * MEGABYTE, dtype="f4").reshape(-1, 2)
    unaligned = np.zeros(table.nbytes + 1, "u1")[1:].view("f4").reshape(-1, 2)
    model = compile_text(GATHER)
    proto = parse_onnx("(int64[K] rows) => (float[K, 2] y) { y = Gather(table, rows) }")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    heavy = tensor_opt.compile(proto)
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(proto, f"{folder}/m.onnx")
        heavy.save(f"{folder}/m.so")
        module = tensor_opt.import_model(f"{folder}/m.onnx")
        attempts = {
            "a strided input": lambda: model(table[::-1], ROWS),
            "an unaligned input": lambda: model(unaligned, ROWS),
            "a binding": lambda: compile_text(GATHER, bindings={"table": table}),
            "a file": lambda: tensor_opt.compile(f"{folder}/m.onnx"),
            "a library": lambda: tensor_opt.load(f"{folder}/m.so"),
            "saving": lambda: heavy.save(f"{folder}/other.so"),
            "printing": lambda: str(module),
            "pickling": heavy.__getstate__,
        }
        state = heavy.__getstate__()
        attempts["unpickling"] = lambda: object.__new__(type(heavy)).__setstate__(state)
        with room(60):
            messages = {name: attempt(function) for name, function in attempts.items()}
        assert sorted(path.name for path in Path(folder).iterdir()) == ["m.onnx", "m.so"]
    assert np.array_equal(compile_text(GATHER)(TABLE, ROWS), TABLE[ROWS])
    assert np.array_equal(heavy(ROWS), table[ROWS])
    return messages


@pytest.mark.long
def test_copies():
    for name, message in child.call(copy_with_too_little).items():
        assert "memory" in str(message) or "allocate" in str(message), name


CHAIN = (
    "!t = tensor<?x?xf32>\nfunc.func @main(%x0: !t, %n: index) -> !t {{\n{}\nreturn %x{} : !t }}"
)


def make_chain(length):
    step = "%x{} = tx.resize %x{} linear half_pixel axes [{}] to [%n] : !t -> !t"
    return CHAIN.format("\n".join(step.format(k + 1, k, k % 2) for k in range(length)), length)


def compile_with_more_and_more(length):
    """The messages of all attempts until one succeeds."""
    module, messages = tensor_opt.Module.parse(make_chain(length)), []
    for megabytes in [0, 0.25, 1, 2, *range(4, 1000, 4)]:
        with room(megabytes):
            messages.append(attempt(tensor_opt.compile, module))
        if messages[-1] is None:
            assert (tensor_opt.compile(module)(np.ones((3, 3), "f4"), 2) == 1).all()
            return messages[:-1]
    raise AssertionError(messages)


@pytest.mark.parametrize("length", [1, pytest.param(70, marks=pytest.mark.long)])
def test_compiling(length):
    messages = child.call(compile_with_more_and_more, length)
    assert messages and all("out of memory" in message for message in messages), messages


def work_on_much(step, megabytes, folder):
    """One step that would take far more than the margin."""
    cubic = "cubic half_pixel axes [0, 1] to [%n, %n]"
    text = re.sub(r"linear .*\[%n\]", cubic, make_chain(200_000 if step == "parsing" else 1500))
    if step == "parsing":
        work = tensor_opt.Module.parse, text
    elif step == "lowering":
        work = tensor_opt.compile, tensor_opt.Module.parse(text)
    else:
        path = Path(folder, "m.onnx")
        path.write_bytes(Onnx.chain(200_000))
        work = tensor_opt.import_model, path
    with room(megabytes):
        return attempt(*work)


@pytest.mark.parametrize("step", ["parsing", "importing", "lowering"])
@pytest.mark.parametrize("megabytes", [60, pytest.param(100, marks=pytest.mark.long)])
def test_a_large_step(step, megabytes, tmp_path):
    assert "out of memory" in child.call(work_on_much, step, megabytes, str(tmp_path))


def cap(megabytes):
    limit = int(megabytes * MEGABYTE)
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit))}


@pytest.fixture(scope="module")
def least():
    """The megabytes in which a tool can start."""
    low, high = 0, 2048
    while high - low > 4:
        middle = (low + high) // 2
        starts = Tool("tensor-run").call("--version", **cap(middle)).returncode == 0
        low, high = (low, middle) if starts else (middle, high)
    return high


COMMANDS = {
    "tensor-opt": ["m.mlir", "--tx-cpu-pipeline", "-o", "out.mlir"],
    "tensor-compile": ["m.mlir", "-o", "out.so"],
    "tensor-translate": ["--import-onnx", "m.onnx", "-o", "out.mlir"],
    "tensor-run": ["copy.mlir", "--input", "x.png", "--output", "out.png"],
}


@pytest.mark.parametrize(
    "name",
    [
        name if name == "tensor-compile" else pytest.param(name, marks=pytest.mark.long)
        for name in COMMANDS
    ],
)
def test_tools(name, least, request, rng, tmp_path, monkeypatch):
    """With ever more memory, until it is enough."""
    monkeypatch.chdir(tmp_path)
    is_long = request.config.getoption("long")
    Path("m.mlir").write_text(make_chain(20 if is_long else 2))
    t = "tensor<?x?x3xui8>"
    Path("copy.mlir").write_text(f"func.func @main(%x: {t}) -> {t} {{ return %x : {t} }}")
    Image.fromarray(rng.integers(0, 2, (700, 1000, 3), np.uint8)).save("x.png", compress_level=0)
    proto = parse_onnx("(int64[K] rows) => (float[K] y) { y = Gather(table, rows) }")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(rng.random(2**22, "f4"), "table"))
    onnx.save(proto, "m.onnx")
    before = set(tmp_path.iterdir())

    failures = 0
    for megabytes in range(least + 2, least + 1000, 3 if is_long else 13):
        done = Tool(name).call(*COMMANDS[name], **cap(megabytes))
        if done.returncode == 0:
            break
        assert done.returncode == 1 and "memory" in done.stderr.lower(), (megabytes, done.stderr)
        assert "Stack dump" not in done.stderr and set(tmp_path.iterdir()) == before
        failures += 1
    assert done.returncode == 0 and failures > 0
