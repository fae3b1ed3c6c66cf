"""ONNX's own node tests, from the installed package, for the ops that docs/onnx.md lists."""

import functools
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import ROOT, run
from onnx import TensorProto, compose, helper, numpy_helper

DATA = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
TYPE_NAMES = "BOOL FLOAT16 BFLOAT16 FLOAT DOUBLE INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64"
TYPES = {TensorProto.DataType.Value(name) for name in TYPE_NAMES.split()}
AXES_INPUT = {"Slice": 3, "Pad": 3, "Squeeze": 1, "Unsqueeze": 1}
SHARDS = 8


def documented_ops():
    section = (ROOT / "docs" / "onnx.md").read_text().split("## Ops")[1].split("##")[0]
    return set(re.findall(r"`([A-Z]\w+)`", section))


@functools.cache
def supported_tests():
    ops, tests = documented_ops(), {}
    for folder in sorted(DATA.iterdir()):
        model = onnx.load(folder / "model.onnx")
        values = [*model.graph.input, *model.graph.output]
        if (
            all(node.op_type in ops and not node.domain for node in model.graph.node)
            and all(value.type.tensor_type.elem_type in TYPES for value in values)
            and not re.search("resize.*antialias|gridsample_volumetric", folder.name)
        ):
            tests[folder.name] = model
    return tests


def load_tensors(name, kind, count):
    folder = DATA / name / "test_data_set_0"
    return [
        numpy_helper.to_array(onnx.load_tensor(folder / f"{kind}_{k}.pb")) for k in range(count)
    ]


def run_together(names, opset, device, folder):
    """Runs tests as one model, with the inputs that name axes bound."""
    merged, inputs, options, expected = onnx.GraphProto(), [], [], []
    for name in names:
        graph = compose.add_prefix_graph(supported_tests()[name].graph, name + "_")
        merged.MergeFrom(graph)
        axes = {
            x for n in graph.node for x in n.input[AXES_INPUT.get(n.op_type, len(n.input)) :][:1]
        }
        for info, array in zip(
            graph.input, load_tensors(name, "input", len(graph.input)), strict=True
        ):
            if info.name in axes:
                np.save(folder / f"{info.name}.npy", array)
                options += ["--bind", f"{info.name}={folder / info.name}.npy"]
            else:
                inputs.append(array)
        expected += [(name, array) for array in load_tensors(name, "output", len(graph.output))]
    model = helper.make_model(merged, opset_imports=[helper.make_opsetid("", opset)])
    onnx.save(model, folder / "model.onnx")
    found = run(folder / "model.onnx", inputs, device, len(expected), options)
    for actual, (name, wanted) in zip(found, expected, strict=True):
        assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape), name
        if wanted.dtype.kind in "biu":
            np.testing.assert_array_equal(actual, wanted, name)
        else:
            # The tolerances of ONNX's own runner.
            actual, wanted = actual.astype("f8"), wanted.astype("f8")
            np.testing.assert_allclose(actual, wanted, 1e-3, 1e-7, err_msg=name)


@pytest.mark.parametrize("shard", range(SHARDS))
def test_node_tests(shard, device, tmp_path):
    by_opset = {}
    for name, model in list(supported_tests().items())[shard::SHARDS]:
        by_opset.setdefault(model.opset_import[0].version, []).append(name)
    assert by_opset
    for opset, names in by_opset.items():
        run_together(names, opset, device, tmp_path)


def test_every_documented_op_has_a_node_test():
    tested = {node.op_type for model in supported_tests().values() for node in model.graph.node}
    assert tested == documented_ops()
