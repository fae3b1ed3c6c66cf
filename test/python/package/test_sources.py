"""The sources and keywords of `compile` and `import_model`, and modules."""

import os
import subprocess
from importlib.metadata import entry_points

import numpy as np
import onnx
import pytest
import tensor_opt
import tensorflow as tf
import torch
from google.protobuf.message import EncodeError
from harness import BIN_DIR, assert_matches
from tensor_opt import Error, Module, ValueInfo
from tensor_opt._model import torch_ops

from .models import GATHER, ROWS, TABLE, compile_text, gather_onnx, parse_onnx

TRANSPOSES = """
func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %a = tx.transpose %x [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
  %b = tx.transpose %a [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %b : tensor<3x2xf32>
}
"""


def test_files_and_protos(tmp_path, device):
    (tmp_path / "é m.MLIR").write_text(GATHER)
    onnx.save(gather_onnx(), tmp_path / "m.onnx")
    sources = [tmp_path / "é m.MLIR", str(tmp_path / "m.onnx"), gather_onnx()]
    for source in [*sources, *map(tensor_opt.import_model, sources)]:
        model = tensor_opt.compile(source, device)
        assert model.inputs == (("table", "float32", (None, 2)), ("rows", "int64", (None,)))
        assert model.results == (ValueInfo("y", "float32", (None, 2)),)
        assert_matches(model(TABLE, ROWS), TABLE[ROWS])


def test_tensorflow_sources(tmp_path):
    specs = tf.TensorSpec([None, 2], tf.float32), tf.TensorSpec([None], tf.int64)
    function = tf.function(lambda x, rows: tf.gather(x, rows, name="y"))
    concrete = function.get_concrete_function(*specs)
    graph = concrete.graph.as_graph_def()
    (tmp_path / "m.pb").write_bytes(graph.SerializeToString())
    for source, outputs in [(concrete, None), (graph, "y"), (tmp_path / "m.pb", ["y:0"])]:
        model = tensor_opt.compile(source, "interpreter", outputs)
        assert_matches(model(tf.constant(TABLE), tf.constant(ROWS)), TABLE[ROWS])


def test_the_tool_runs_a_graph_def(tmp_path):
    function = tf.function(lambda: tf.constant([1, 2]) + tf.constant(3, name="c"))
    graph = function.get_concrete_function().graph.as_graph_def()
    (tmp_path / "m.pb").write_bytes(graph.SerializeToString())
    command = [BIN_DIR / "tensor-run", tmp_path / "m.pb", "--outputs=Identity:0,c"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed == "result 0: 2xi32 [4, 5]\nresult 1: i32 [3]\n"


def test_exported_program():
    class Shift(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.bias = torch.nn.Parameter(torch.tensor([1.0, 2.0]))

        def forward(self, x):
            return x + self.bias

    program = torch.export.export(Shift(), (torch.from_numpy(TABLE),))
    assert_matches(tensor_opt.compile(program)(TABLE), TABLE + np.float32([1, 2]))
    assert "aten.add" in torch_ops()


def test_the_backend_is_registered():
    (entry,) = entry_points(group="torch_dynamo_backends", name="tensor_opt")
    assert callable(entry.load())


@pytest.mark.parametrize("source", [lambda: Module.parse(GATHER), gather_onnx])
def test_shapes_and_bindings(source):
    rows = ROWS.copy()
    keywords = {"shapes": {"table": (np.int64(3), None)}, "bindings": {"rows": rows}}
    models = [
        tensor_opt.compile(source(), threads=2, **keywords),
        tensor_opt.compile(tensor_opt.import_model(source(), **keywords)),
    ]
    rows[:] = 1
    for model in models:
        assert model.inputs == (("table", "float32", (3, 2)),)
        assert_matches(model(TABLE), TABLE[ROWS])


def test_entry():
    text = TRANSPOSES.replace("@main", "@f") + GATHER.replace("@main", "@g")
    assert_matches(compile_text(text, entry="g")(TABLE, ROWS), TABLE[ROWS])
    with pytest.raises(Error, match="among @f, @g"):
        compile_text(text)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"device": "tpu"}, "device 'tpu' is unknown"),
        ({"device": None}, "device must be a string"),
        ({"threads": -1}, "threads must be a count"),
        ({"threads": 5000}, "at most 1024"),
        ({"entry": "main\0x"}, "without NUL"),
        ({"outputs": []}, "one or more names"),
        ({"outputs": ["y"]}, "outputs of an MLIR function"),
        ({"shapes": {"table": 3}}, "list of sizes"),
        ({"shapes": {"table": np.array(3)}}, "list of sizes"),
        ({"shapes": {"table": np.array([[3, 2]])}}, "must be a count"),
        ({"shapes": {"table": [-1, 2]}}, "a size of input 'table' must be a count"),
        ({"shapes": {"table": [3, 5]}}, "cannot be pinned"),
        ({"shapes": [3]}, "must be a dict"),
        ({"bindings": {"absent": 1}}, "no input 'absent'"),
        ({"bindings": {"rows": "a"}}, "bound input 'rows': expected an array"),
        ({"bindings": {"rows": TABLE}}, "bound input 'rows' must be"),
    ],
)
def test_bad_keywords(keywords, message):
    with pytest.raises(Error, match=message):
        compile_text(GATHER, **keywords)


def test_bad_sources(tmp_path):
    unknown = parse_onnx("(float[1] x) => (float[1] y) { [odd] y = Frobnicate(x) }")
    for source, message in [
        (3, "but got int"),
        (onnx.ModelProto, "expected a path"),
        (tmp_path / "absent.onnx", "No such file"),
        (os.fsdecode(b"\xff.onnx"), r"\\xff.onnx: No such file"),
        (tmp_path, "unknown extension"),
        (onnx.ModelProto(), "^<ModelProto>: "),
        (unknown, "Frobnicate: node 'odd'"),
    ]:
        for function in (tensor_opt.compile, tensor_opt.import_model):
            with pytest.raises(Error, match=message):
                function(source)
    with pytest.raises(Error, match=r"^m.mlir:1:1: "):
        Module.parse("nonsense", "m.mlir")


def test_external_data(tmp_path):
    model = parse_onnx("(float[3, 2] x) => (float[3, 2] y) { y = Add(x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(TABLE, "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    for source in (tmp_path / "m.onnx", onnx.load(tmp_path / "m.onnx")):
        assert_matches(tensor_opt.compile(source, "interpreter")(TABLE), 2 * TABLE)
    with pytest.raises(Error, match=r"tensor 'w' has external data.*pass the model's path"):
        tensor_opt.compile(onnx.load(tmp_path / "m.onnx", load_external_data=False))


def test_a_proto_too_large_to_serialize():
    class Huge:
        DESCRIPTOR = onnx.ModelProto.DESCRIPTOR
        ListFields = gather_onnx().ListFields

        def SerializeToString(self):
            raise EncodeError("Failed to serialize proto")

    with pytest.raises(Error, match=r"exceeds 2 GB.*save_as_external_data"):
        tensor_opt.compile(Huge())


@pytest.mark.parametrize(
    "pipeline", ["tx-simplify", "canonicalize,cse", " builtin.module(func.func(canonicalize))"]
)
def test_passes_give_a_new_module(pipeline):
    module = Module.parse(TRANSPOSES)
    assert "tx.transpose" not in str(module.run_passes(pipeline))
    assert str(module).count("tx.transpose") == 2


def test_lowered_modules_print_and_compile():
    module = Module.parse(GATHER)
    assert "llvm.func" in str(module.run_passes("tx-cpu-pipeline"))
    lowered = Module.parse(TRANSPOSES).run_passes("convert-tx-to-linalg")
    assert "linalg." in str(lowered)
    assert "memref.alloc" in str(lowered.run_passes("one-shot-bufferize"))
    assert_matches(tensor_opt.compile(lowered)(TABLE), TABLE)


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("frobnicate", "invalid pass pipeline: .*'frobnicate'"),
        ("builtin.module(cse", "invalid pass pipeline"),
        ("canonicalize{absent=1}", "invalid pass pipeline: .*absent"),
        ("tx-refine-shapes{shape=absent=1}", "no input 'absent'"),
    ],
)
def test_bad_pipelines(pipeline, message):
    with pytest.raises(Error, match=message):
        Module.parse(GATHER).run_passes(pipeline)
