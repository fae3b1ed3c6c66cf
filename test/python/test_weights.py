"""Large constants: their values on every route, and the memory that they take."""

import itertools
import json
import os
import pickle
import re
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from cross import TARGETS
from harness import BIN_DIR, assert_matches, optimize, run, run_error
from onnx import helper, numpy_helper
from portable import STOCK

MEGABYTE = 1 << 20


def make_model(nodes, inputs, weights):
    """An ONNX model whose result is `y`. `nodes` holds (op, inputs, output, attributes)."""
    graph = helper.make_graph(
        [helper.make_node(op, names.split(), [out], **more) for op, names, out, more in nodes],
        "graph",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in inputs.items()
        ],
        [onnx.ValueInfoProto(name="y")],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)


ROWS = np.array([0, 299, 17])


def make_lookup(table):
    """Rows of the transposed table."""
    nodes = [("Transpose", "table", "t", {}), ("Gather", "t rows", "y", {})]
    return make_model(nodes, {"rows": ROWS}, {"table": table})


@pytest.fixture
def table(rng):
    return rng.random((1001, 300), "f4")


def count_weight_bytes(library):
    symbols = subprocess.check_output(["llvm-nm-22", "-S", library], text=True)
    return int(re.search(r"(\w+) r __tx_weights", symbols)[1], 16)


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "f2", "f4", "u8", "f8"])
def test_every_type_is_a_blob(devices, rng, dtype):
    table = rng.integers(0, 2 if dtype == "?" else 200, (251, 300)).astype(dtype)
    text = str(tensor_opt.import_model(make_lookup(table)))
    assert "dense_resource<" in text
    for device in *devices, STOCK:
        assert_matches(run(text, [ROWS], device)[0], table.T[ROWS])


def test_text_and_bytecode_hold_the_folded_weights_alone(table, tmp_path):
    text = str(tensor_opt.import_model(make_lookup(table)))
    folded = optimize(text, "--tx-fold-weights", "--tx-check-rewrites")
    assert "tx.transpose" not in folded
    assert len(re.findall(r'weights\d+: "0x', folded)) == 1
    optimize(folded, "--emit-bytecode", "-o", tmp_path / "m.mlirbc")
    assert (tmp_path / "m.mlirbc").stat().st_size < 1.01 * table.nbytes
    for model in folded, tmp_path / "m.mlirbc":
        assert_matches(run(model, [ROWS], "cpu")[0], table.T[ROWS])


def test_a_resource_without_data_is_named(device):
    text = """func.func @main() -> tensor<300xf32> {
      %c = tx.constant dense_resource<absent> : tensor<300xf32>
      return %c : tensor<300xf32>
    }"""
    assert "resource 'absent' has no data" in run_error(text, [], device)


def test_gpus_and_other_cpus(gpu, table):
    text = str(tensor_opt.import_model(make_lookup(table)))
    other = next(target for target in TARGETS if str(target) == "aarch64")
    for device in gpu, other:
        assert_matches(run(text, [ROWS], device)[0], table.T[ROWS])


@pytest.mark.parametrize("is_external", [False, True])
def test_libraries_pickles_and_the_cache(table, tmp_path, is_external):
    def build(table):
        (tmp_path / "data").unlink(missing_ok=True)
        path = tmp_path / "m.onnx"
        onnx.save(make_lookup(table), path, save_as_external_data=is_external, location="data")
        return tensor_opt.compile(tmp_path / "m.onnx", cache=tmp_path / "cache")

    model, cached = build(table), build(table)
    other = build(-table)
    (tmp_path / "m.onnx").write_bytes(b"")
    assert [each.compile_count for each in (model, cached, other)] == [1, 0, 1]
    assert_matches(other(ROWS), -table.T[ROWS])
    model.save(tmp_path / "m.so")
    for each in (
        model,
        cached,
        pickle.loads(pickle.dumps(model)),
        tensor_opt.load(tmp_path / "m.so"),
    ):
        assert_matches(each(ROWS), table.T[ROWS])


def test_a_model_specializes_after_its_file_has_changed(device, table, tmp_path):
    nodes = [("ReduceMax", "table axes", "y", {"keepdims": 0})]
    onnx.save(make_model(nodes, {"axes": np.array([0])}, {"table": table}), tmp_path / "m.onnx")
    model = tensor_opt.compile(tmp_path / "m.onnx", device)
    (tmp_path / "m.onnx").write_bytes(b"")
    assert_matches(model(np.array([0])), table.max(0))
    assert_matches(pickle.loads(pickle.dumps(model))(np.array([1])), table.max(1))


def test_an_object_holds_equal_weights_once(table, tmp_path):
    nodes = [("Gather", "a rows", "p", {}), ("Gather", "b rows", "q", {}), ("Add", "p q", "y", {})]
    onnx.save(make_model(nodes, {"rows": ROWS}, {"a": table, "b": table}), tmp_path / "m.onnx")
    command = [BIN_DIR / "tensor-compile", "m.onnx", "--emit=obj", "-o", "m.o"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert table.nbytes <= count_weight_bytes(tmp_path / "m.o") < table.nbytes + 64
    # The system's linker must take it too.
    subprocess.run(["c++", "-shared", "m.o", "-o", "m.so"], cwd=tmp_path, check=True)
    assert_matches(tensor_opt.load(tmp_path / "m.so")(ROWS), 2 * table[ROWS])


@pytest.mark.parametrize("obstacle", ["no folder", "a limit on files"])
def test_a_source_that_cannot_go_to_a_file_stays_in_memory(table, tmp_path, obstacle):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MEGABYTE // 2, MEGABYTE // 2))

    onnx.save(make_lookup(table), tmp_path / "m.onnx")
    np.save(tmp_path / "rows.npy", ROWS)
    subprocess.run(
        [BIN_DIR / "tensor-run", "m.onnx", "--input=rows.npy", "--output=y.npy"],
        cwd=tmp_path,
        check=True,
        env={**os.environ, "TMPDIR": "/absent" if obstacle == "no folder" else str(tmp_path)},
        preexec_fn=None if obstacle == "no folder" else limit_files,
    )
    assert_matches(np.load(tmp_path / "y.npy"), table.T[ROWS])


MEASURE = """
import json, sys, numpy, tensor_opt
def read(key):
    return next(int(line.split()[1]) << 10 for line in open("/proc/self/status") if key in line)
before = read("VmRSS")
model = tensor_opt.compile(sys.argv[1])
model(numpy.ones((1, 1024), "f4"))
print(json.dumps([read("VmRSS") - before, read("VmHWM") - before]))
"""


def test_weights_are_held_once(rng, tmp_path):
    def measure(layers):
        nodes, weights = [], {}
        for k in range(layers):
            weights |= {f"w{k}": rng.random((1024, 1024), "f4"), f"s{k}": rng.random(1024, "f4")}
            nodes.append(("Gemm", f"x{k} w{k}", f"p{k}", {"transB": 1}))
            nodes.append(("Mul", f"p{k} s{k}", f"x{k + 1}" if k + 1 < layers else "y", {}))
        path = Path(tmp_path, f"{layers}.onnx")
        onnx.save(make_model(nodes, {"x0": np.ones((1, 1024), "f4")}, weights), path)
        return np.array(json.loads(subprocess.check_output([sys.executable, "-c", MEASURE, path])))

    running, compiling = (measure(12) - measure(2)) / (40 * MEGABYTE)
    assert 0.9 < running < 1.2
    assert compiling < 3.6


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("groups", [1, 4, 24])
@pytest.mark.parametrize("op", ["Conv", "ConvTranspose"])
def test_a_batch_norm_is_folded(rng, op, groups, dtype):
    x = rng.random((2, 24, 7, 6)).astype(dtype)
    weights = {"w": rng.random((24, 24 // groups, 3, 3))}
    weights |= {name: rng.random(24) + 0.5 for name in ("bias", "scale", "shift", "variance")}
    weights["mean"] = -rng.random(24)
    nodes = [
        (op, "x w bias", "c", {"group": groups, "pads": [1] * 4, "strides": [2, 2]}),
        ("BatchNormalization", "c scale shift mean variance", "y", {}),
    ]
    model = make_model(nodes, {"x": x}, {name: w.astype(dtype) for name, w in weights.items()})
    module = tensor_opt.import_model(model)
    folded = module.run_passes("tx-simplify,tx-fold-weights")
    assert "tx.mul" in str(module)
    assert "tx.mul" not in str(folded) and str(folded).count("tx.add") == 1
    (expected,) = run(module, [x], "interpreter")
    assert_matches(run(folded, [x], "interpreter")[0], expected, "sum")
    assert_matches(run(module, [x], "cpu")[0], expected, "sum")


def draw_program(rng):
    """Products of small integers, then views, scales and shifts with any readers.

    Every step is exact in `f32`, so folding must not change a value.
    """
    x = rng.integers(-4, 5, (2, 4, 4, 4)).astype("f4")
    weights = {f"w{k}": rng.integers(-2, 3, (4, 4, 1, 1)).astype("f4") for k in range(2)}
    weights["m"] = rng.integers(-2, 3, (4, 4)).astype("f4")
    nodes, values = [], ["x"]

    def add(op, inputs, **attributes):
        values.append(f"v{len(values)}")
        nodes.append((op, inputs, values[-1], attributes))

    for _ in range(2):
        if rng.random() < 0.6:
            add("Conv", f"{rng.choice(values[:2])} w{rng.integers(2)}")
        else:
            add("MatMul", rng.choice(["x m", "m x"]))
        for _ in range(rng.integers(1, 5)):
            last, name = values[-1], f"c{len(values)}"
            if rng.random() < 0.2:
                add("Transpose", last, perm=[0, *(1 + rng.permutation(3)).tolist()])
                continue
            shape = [(), (4,), (4, 1), (4, 1, 1), (4, 1, 1)][rng.integers(5)]
            weights[name] = np.array(rng.choice([-2, 0.5, 2, 4], shape), "f4")
            op = rng.choice(["Add", "Sub", "Mul", "Div"]).item()
            add(op, f"{name} {last}" if op != "Div" and rng.random() < 0.3 else f"{last} {name}")
        values.append(values[-1])
    kept = [a for a, b in itertools.pairwise(values) if a == b or rng.random() < 0.1]
    nodes.append(("Concat", " ".join([*kept, kept[-1]]), "y", {"axis": 1}))
    model = make_model(nodes, {"x": x}, weights)
    if rng.random() < 0.5:
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch"
    return model, x


def test_folded_scales_keep_exact_values(rng):
    folded = 0
    for _ in range(60):
        model, x = draw_program(rng)
        module = tensor_opt.import_model(model)
        before = module.run_passes(rng.choice(["cse", "tx-keep-layout,tx-simplify"]).item())
        after = before.run_passes("tx-fold-weights")
        folded += str(after) != str(before.run_passes("tx-fold-weights{scales=false}"))
        np.testing.assert_array_equal(*(run(m, [x], "interpreter")[0] for m in (module, after)))
    assert folded > 12
