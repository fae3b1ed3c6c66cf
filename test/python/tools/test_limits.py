"""Models at each limit work. Those past one are refused, under a cap on memory and time."""

import io
import resource
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
import tensor_opt
from harness import BIN_DIR, assert_matches, run
from PIL import Image
from portable import _get_llvm_folder
from tensor_opt._sources import make_torch_source

from .extremes import (
    MAX_NESTING,
    MAX_NODES,
    MAX_OPS,
    MAX_PIXELS,
    MAX_RANK,
    MAX_SYNTAX_DEPTH,
    PAIR,
    GraphDef,
    Mlir,
    Onnx,
    cap,
    field,
    torch_branches,
)

X = np.float32([3, -1])
FORMATS = pytest.mark.parametrize("kind", [Onnx, GraphDef, Mlir])
TOO_DEEP = f"nest more than {MAX_NESTING} deep"


def write(kind, content):
    path = Path("m" + kind.suffix)
    path.write_bytes(content)
    return path


def refusal(tool, path, *options):
    return tool.fails(path, "--threads=1", *options, preexec_fn=cap())


def optimize(*arguments):
    command = BIN_DIR / "tensor-opt", "--mlir-disable-threading", *arguments
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap())


def refusal_of_both(tool, path):
    """tensor-opt parses by another way than the other tools."""
    message = refusal(tool, path)
    done = optimize(path, "--canonicalize")
    assert done.returncode == 1
    assert message.rpartition(": ")[2] in done.stderr
    return message


@FORMATS
def test_rank(tool, kind, device):
    shape = (2, 3, *[1] * (MAX_RANK - 3), 5)
    x = np.arange(1, 31, dtype="f4").reshape(shape)
    assert_matches(run(write(kind, kind.chain(1, shape=shape)), [x], device)[0], -x)
    message = refusal(tool, write(kind, kind.chain(1, shape=(1, *shape))))
    assert f"rank {MAX_RANK + 1} exceeds the limit of {MAX_RANK}" in message


@pytest.mark.parametrize("rank", [MAX_SYNTAX_DEPTH, 100_000])
def test_a_huge_rank(tool, rank):
    path = write(Mlir, Mlir.chain(1, shape=[1] * rank))
    assert f"rank {rank} exceeds" in refusal_of_both(tool, path)


def test_the_rank_of_options_and_inputs(tool):
    unranked = GraphDef.node("x", "Placeholder", dtype=field(6, 1))
    path = write(GraphDef, field(1, unranked, GraphDef.node("y", "Neg", "x")))
    x = np.ones([1] * (MAX_RANK + 1), "f4")
    np.save("x.npy", x)
    message = f"rank {MAX_RANK + 1} exceeds the limit of {MAX_RANK}"
    for option in "--shape=x=1" + "x1" * MAX_RANK, "--bind=x=x.npy", "--input=x.npy":
        assert message in refusal(tool, path, option)
    with pytest.raises(tensor_opt.Error, match=message):
        tensor_opt.compile(path)(x)


def test_lowered_ranks_may_exceed_the_limit():
    type_ = "tensor<" + "1x" * (MAX_RANK + 1) + "f32>"
    module = tensor_opt.Module.parse(Mlir.function("@main", [], "%x", type_).decode())
    assert type_ in str(module)
    with pytest.raises(tensor_opt.Error, match="exceeds the limit"):
        tensor_opt.compile(module)


@FORMATS
@pytest.mark.parametrize("shape", [(2**30, 2**30), (2**32, 2**32), (2**62,)], ids=str)
def test_size(tool, kind, shape):
    assert "2^59" in refusal(tool, write(kind, kind.chain(1, shape=shape)))


def test_the_size_of_what_no_op_reads(tool):
    assert "2^59" in refusal(tool, tool.identity(f"tensor<{2**32}x{2**32}xf32>")[0])


@pytest.mark.parametrize(
    ("kind", "nest"),
    [
        (Onnx, Onnx.calls),
        (Onnx, Onnx.branches),
        (GraphDef, GraphDef.calls),
        (Mlir, Mlir.calls),
        (Mlir, Mlir.branches),
    ],
)
def test_nesting(tool, kind, nest, devices):
    path = write(kind, nest(MAX_NESTING))
    for device in devices:
        assert_matches(run(path, [X], device)[0], -X)
    assert TOO_DEEP in refusal(tool, write(kind, nest(MAX_NESTING + 1)))
    assert "nest" in refusal(tool, write(kind, nest(5000)))


def test_nesting_in_pytorch():
    def load(graph):
        return tensor_opt._core.Module.load(
            make_torch_source(graph, []), tensor_opt._core.Options()
        )

    module = tensor_opt.Module(load(torch_branches(MAX_NESTING)))
    assert_matches(run(module, [np.True_, X], "cpu")[0], X)
    with pytest.raises(tensor_opt.Error, match=TOO_DEEP):
        load(torch_branches(MAX_NESTING + 1))
    with pytest.raises(tensor_opt.Error, match=f"but the limit is {MAX_SYNTAX_DEPTH}"):
        load("[" * 10**6)


def with_attribute(text, aliases=""):
    return f"{aliases}module attributes {{a.b = {text}}} {{}}"


def aliases(count, fan):
    lines = [f"#a{k + 1} = [{', '.join([f'#a{k}'] * fan)}]\n" for k in range(count)]
    return with_attribute(f"#a{count}", "#a0 = 1\n" + "".join(lines))


DEEP_SYNTAX = {
    "regions": lambda n: "module {" * n + "}" * n,
    "arrays": lambda n: with_attribute("[" * n + "]" * n),
    "types": lambda n: with_attribute("tuple<" * n + ">" * n),
    "functions": lambda n: with_attribute("(" * n + ") -> i1" * n),
    "locations": lambda n: "module {} loc(" + '"a"(' * n + "unknown" + ")" * (n + 1),
    "aliases": lambda n: aliases(n, 1),
    "sums": lambda n: with_attribute(f"affine_map<(i, j) -> (i{' + j' * n})>"),
    "negations": lambda n: with_attribute(f"affine_map<(i) -> ({'- ' * n}i)>"),
    "remainders": lambda n: with_attribute(f"affine_map<(i)[s] -> (i{' mod s' * n})>"),
}


@pytest.mark.parametrize("name", DEEP_SYNTAX)
def test_syntax_depth(tool, name):
    path = write(Mlir, DEEP_SYNTAX[name](MAX_SYNTAX_DEPTH - 3).encode())
    assert optimize(path).returncode == 0
    message = refusal_of_both(tool, write(Mlir, DEEP_SYNTAX[name](100_000).encode()))
    assert message.endswith(f"nests {MAX_SYNTAX_DEPTH + 1} deep, but the limit is 512")


def test_strings_comments_and_lists_have_no_depth():
    many = 2 * MAX_SYNTAX_DEPTH
    text = f'["\\\\", "\\"{"(" * many}", // {"[" * many}\n {"-1, () -> i1, " * many}0]'
    assert "a.b" in str(tensor_opt.Module.parse(with_attribute(text)))


@pytest.mark.parametrize(
    "op",
    [
        "tensor.from_elements %x : tensor<{}xf32>",
        "tensor.from_elements %x : !huge",
        '"tensor.from_elements"(%x) : (f32) -> tensor<{}xf32>',
        r'"tensor.from\5Felements" (%x) : (tensor<1xf32>) -> tensor<{}xf32>',
        "tensor.from_elements // a comment\n %x : tensor // another\n <1 x // a third\n {}xf32>",
        "tensor.from_elements %x {{a = dense<1> : tensor<1xi8>}} : !huge",
        "vector.from_elements %x : vector<[1]x{}xf32>",
    ],
)
def test_a_list_that_claims_more_than_it_has(tool, op):
    alias = f"!huge = tensor<{2**62}xf32>\n".encode()
    path = write(Mlir, alias + Mlir.function("@main", ["%y = " + op.format(2**62)], "%x", "f32"))
    assert f"fewer operands than its {2**62} elements" in refusal_of_both(tool, path)


def test_a_list_may_be_followed_by_a_large_type():
    text = f"""func.func @main(%from_elements: f32) {{
      %y = tensor.from_elements %from_elements {{a = tensor<{2**40}xi8>}} : tensor<f32>
      %z = tensor.splat %from_elements : tensor<{2**40}xf32>
      return
    }}"""
    assert "tensor.splat" in str(tensor_opt.Module.parse(text))


@pytest.mark.parametrize("element", ["index", "// a comment\n index", "!size", "!same"])
def test_an_array_of_index(tool, element):
    aliases = "!size = index\n!same = // a comment\n !size\n!wide = i64\n"
    path = write(Mlir, (aliases + with_attribute(f"array <{element}: 1>")).encode())
    assert "an array cannot hold index; use i64" in refusal_of_both(tool, path)
    assert "array<i64: 1>" in str(
        tensor_opt.Module.parse(aliases + with_attribute("array<!wide: 1>"))
    )


def test_damaged_bytecode_in_memory():
    data = (Path(__file__).parents[2] / "fuzz/Inputs/reader-crashes.mlirbc").read_bytes()
    with pytest.raises(tensor_opt.Error, match="m: is damaged or too large"):
        tensor_opt._core.Source.create(tensor_opt._core.Format.MLIR, data, b"m")


def test_aliases_that_double(tool):
    message = refusal_of_both(tool, write(Mlir, aliases(60, 2).encode()))
    assert f"others, but the limit is {MAX_OPS}" in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DEEP_SYNTAX["regions"](3000), f"nests more than the limit of {MAX_SYNTAX_DEPTH} deep"),
        (DEEP_SYNTAX["arrays"](3000), f"the limit of {MAX_SYNTAX_DEPTH} levels"),
        (aliases(60, 2), f"the limit of {MAX_OPS} parts"),
    ],
    ids=["regions", "arrays", "doubling"],
)
def test_deep_bytecode(tool, text, message):
    def enlarge_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))

    mlir_opt = _get_llvm_folder() / "bin/mlir-opt"
    command = mlir_opt, write(Mlir, text.encode()), "--emit-bytecode", "-o", "m.mlirbc"
    subprocess.run(command, check=True, preexec_fn=enlarge_stack)
    assert message in refusal_of_both(tool, "m.mlirbc")


@FORMATS
def test_calls_that_double(tool, kind):
    message = refusal(tool, write(kind, kind.calls(50, fan=2)))
    assert f"inlined, but the limit is {MAX_OPS if kind is Mlir else MAX_NODES}" in message


@pytest.mark.parametrize("kind", [Onnx, GraphDef])
@pytest.mark.long
def test_node_count(tool, kind):
    count = MAX_NODES - (kind is GraphDef)
    assert_matches(run(write(kind, kind.chain(count)), [X], "cpu")[0], X * (-1) ** count)
    message = refusal(tool, write(kind, kind.chain(count + 1)))
    assert f"{MAX_NODES + 1} nodes with its functions inlined, but the limit is" in message


@pytest.mark.long
def test_nodes_that_become_too_many_ops(tool):
    outputs = [f"v{k}" for k in range(4000)]
    count = field(1, "num_outputs") + field(3, len(outputs)) + field(20, 2)
    nodes = [
        field(1, "x")
        + field(2, *(f"{k}{name}" for name in outputs))
        + field(4, "Split")
        + field(5, count)
        for k in range(600)
    ]
    path = write(Onnx, Onnx.model(nodes, "0v0", shape=[len(outputs)]))
    message = tool.fails(path, "--threads=1", preexec_fn=cap(60))
    assert f"ops, but the limit is {MAX_OPS}" in message


@pytest.mark.long
def test_bodies_that_are_imported_again_and_again(tool):
    """A loop's body is imported once more to learn the types that it does not declare."""
    nodes = [Onnx.node("Identity", ["x"], "w0")]
    for k in range(30):
        body = field(1, *nodes) + field(11, field(1, "i"), field(1, "c"))
        body += field(12, field(1, "c"), field(1, f"w{k}"))
        nodes = [Onnx.node("Loop", ["", ""], f"w{k + 1}", body=body)]
    message = tool.fails(write(Onnx, Onnx.model(nodes, "w30")), "--threads=1", preexec_fn=cap(60))
    assert "the limit" in message


@FORMATS
def test_a_long_chain(tool, kind):
    np.save("x.npy", X)
    path = write(kind, kind.chain(20_001))
    done = tool.call(path, "--threads=1", "--input=x.npy", "--output=y.npy", preexec_fn=cap(30))
    assert done.returncode == 0, done.stderr
    assert_matches(np.load("y.npy"), -X)


def test_many_unsupported_nodes(tool):
    assert "and 99995 more" in refusal(tool, write(Onnx, Onnx.chain(100_000, "Det")))


def test_endless_recursion(tool, device):
    np.save("x.npy", X)
    call = f"call @f1(%x) : ({PAIR}) -> {PAIR}"
    path = write(Mlir, Mlir.calls(1, last=call))
    assert "call" in refusal(tool, path, "--input=x.npy", f"--device={device}")


def test_a_constant_that_lists_two_of_its_elements(tool):
    def constant(size):
        tensor = field(1, 3) + field(2, GraphDef.shape([size, 2])) + field(7, 5, 7)
        node = GraphDef.node("c", "Const", dtype=field(6, 3), value=field(8, tensor))
        return write(GraphDef, field(1, node))

    expected = np.full([2**20, 2], 7, "i4")
    expected[0, 0] = 5
    assert_matches(run(constant(2**20), [], "cpu")[0], expected)
    command = BIN_DIR / "tensor-translate", "--import-graphdef", constant(2**40)
    assert f"tensor<{2**40}x2xi32>" in subprocess.check_output(command, text=True, preexec_fn=cap())


def png(width, height, packed):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + packed) + chunk(b"IEND")


def jpeg(width, height):
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, "JPEG")
    content = file.getvalue()
    at = content.index(b"\xff\xc0") + 5
    return content[:at] + struct.pack(">HH", height, width) + content[at + 4 :]


def npy(shape):
    file = io.BytesIO()
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue() + b"1234"


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("x.png", lambda: png(16385, 16384, b""), f"16384 pixels, but the limit is {MAX_PIXELS}"),
        ("x.png", lambda: png(16384, 16384, zlib.compress(b"0")), "cannot hold its 16384x16384"),
        ("x.png", lambda: png(4, 4, zlib.compress(bytes(2**24))), "far more than its 4x4 pixels"),
        ("x.jpg", lambda: jpeg(65535, 65535), f"65535 pixels, but the limit is {MAX_PIXELS}"),
        ("x.jpg", lambda: jpeg(16000, 16000), "cannot hold its 16000x16000"),
        ("x.npy", lambda: npy((2**20, 2**20)), f"promises {2**40} bytes of elements, but 4"),
        ("x.npy", lambda: npy((2**62, 4)), "bytes of elements, but 4"),
    ],
)
def test_files_that_promise_too_much(tool, name, make, message):
    Path(name).write_bytes(make())
    assert message in refusal(tool, *tool.identity("tensor<?x?xui8>"), "--input", name)


@pytest.mark.parametrize(
    ("name", "options"),
    [("x.png", {"optimize": True}), ("x.jpg", {"optimize": True, "progressive": True})],
)
def test_a_blank_image_is_no_bomb(tool, name, options):
    Image.new("1" if name == "x.png" else "L", (2048, 2048)).save(name, **options)
    tool.succeeds(*tool.identity("tensor<?x?xui8>"), "--input", name, "--output=y.npy")
    assert_matches(np.load("y.npy"), np.zeros((2048, 2048), "u1"))
