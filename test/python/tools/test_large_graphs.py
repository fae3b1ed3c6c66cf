"""Graphs long enough to be compiled in shards, on several threads."""

import os
import pickle
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tensor_opt
from harness import BIN_DIR, assert_matches
from onnx import TensorProto, helper, load, numpy_helper, save

X = np.random.default_rng(0).standard_normal((5, 24), dtype="f4")
ROWS = np.array([4, 0, 3, 1, 2])
INPUTS = "--input=x.npy", "--input=rows.npy"


def write_chain(count, widths):
    """Layers that scale, sort, round and pick rows. Returns the expected result."""
    rng = np.random.default_rng(1)
    nodes, constants, expected = [], [], X
    for k, width in zip(range(count), widths, strict=True):
        scale = rng.uniform(0.5, 1.5, expected.shape[1]).astype("f4")
        constants += [
            numpy_helper.from_array(scale, f"scale{k}"),
            numpy_helper.from_array(np.array([width]), f"k{k}"),
        ]
        nodes += [
            helper.make_node("Mul", [f"x{k}", f"scale{k}"], [f"a{k}"]),
            helper.make_node("TopK", [f"a{k}", f"k{k}"], [f"b{k}", f"at{k}"]),
            helper.make_node("Cast", [f"b{k}"], [f"c{k}"], to=TensorProto.FLOAT16),
            helper.make_node("Cast", [f"c{k}"], [f"d{k}"], to=TensorProto.FLOAT),
            helper.make_node("Gather", [f"d{k}", "rows"], [f"x{k + 1}"], name=f"pick{k}"),
        ]
        expected = -np.sort(-(expected * scale))[:, :width].astype("f2").astype("f4")[ROWS]
    graph = helper.make_graph(
        nodes,
        "chain",
        [
            helper.make_tensor_value_info("x0", TensorProto.FLOAT, ["n", X.shape[1]]),
            helper.make_tensor_value_info("rows", TensorProto.INT64, ["m"]),
        ],
        [helper.make_tensor_value_info(f"x{count}", TensorProto.FLOAT, None)],
        constants,
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)]), "m.onnx")
    return expected


@pytest.fixture
def expected(tool):
    np.save("x.npy", X)
    np.save("rows.npy", ROWS)
    return write_chain(24, [24 - k // 4 for k in range(24)])


def test_the_entry_is_glue(compiler, expected):
    """The other tests rely on the chain's being that long."""
    assert "_serial" in compiler.succeeds("m.onnx", "--emit=llvm")


def test_shards_link_in_the_jit_and_after_pickling(expected):
    model = tensor_opt.compile("m.onnx", cache=False)
    assert_matches(model(X, ROWS), expected)
    assert_matches(pickle.loads(pickle.dumps(model))(X, ROWS), expected)
    with pytest.raises(tensor_opt.Error, match=r"node 'pick0'.* 7 "):
        model(X, np.array([7]))


def test_a_library_is_the_same_on_any_number_of_cpus(tool, compiler, expected):
    compiler.succeeds("m.onnx", "-o", "all.so")
    first = {min(os.sched_getaffinity(0))}
    done = compiler.call(
        "m.onnx", "-o", "one.so", preexec_fn=lambda: os.sched_setaffinity(0, first)
    )
    assert done.returncode == 0
    assert Path("one.so").read_bytes() == Path("all.so").read_bytes()
    tool.succeeds("all.so", *INPUTS, "--output=y.npy")
    assert_matches(np.load("y.npy"), expected)


def refuse_threads():
    """No thread's stack fits in the address space."""
    resource.setrlimit(resource.RLIMIT_STACK, (8 << 30, 8 << 30))
    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))


def test_compiles_where_threads_are_refused(tool, compiler, expected):
    # A large source is written to a file on another thread.
    model = load("m.onnx")
    model.doc_string = "x" * 2**21
    save(model, "m.onnx")
    # So is the progress line drawn.
    reader, terminal = os.openpty()
    command = BIN_DIR / "tensor-run", "m.onnx", *INPUTS, "--output=y.npy"
    environment = os.environ | {"TERM": "xterm", "TX_PROGRESS_DELAY": "0"}
    with open(reader), open(terminal, "w") as stderr:
        subprocess.run(
            command, stderr=stderr, env=environment, preexec_fn=refuse_threads, check=True
        )
    assert_matches(np.load("y.npy"), expected)

    done = compiler.call("m.onnx", "-o", "m.so", preexec_fn=refuse_threads)
    assert (done.returncode, Path("m.so").exists()) == (1, False)
    assert "refuses to start a thread" in done.stderr


def test_layers_that_differ_in_their_weights_share_their_code(compiler):
    def count_tasks(layers):
        write_chain(layers, [24] * layers)
        return compiler.succeeds("m.onnx", "--emit=llvm").count(
            "define internal void @__tx_entry_task"
        )

    assert count_tasks(3) == count_tasks(5) > 0
