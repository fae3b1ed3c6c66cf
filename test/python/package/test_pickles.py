"""Models, modules and errors in other processes."""

import copy
import os
import pickle
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from gpu.drivers import GPUS
from harness import BIN_DIR, assert_matches
from tensor_opt import Error

from .models import GATHER, ROWS, TABLE, compile_text, gather_onnx, parse_onnx, unsqueeze_onnx

on_all_devices = pytest.mark.parametrize("device", ["cpu", "interpreter", *GPUS])
STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unpickled(value):
    return pickle.loads(pickle.dumps(value))


def with_archive(value, archive):
    other = object.__new__(type(value))
    other.__setstate__(value.__getstate__() | {"archive": archive})
    return other


def edited(value, edit):
    """`value`, from a pickle whose archive is whole but was written differently."""
    archive = value.__getstate__()["archive"]
    body = edit(archive[:-8])
    assert body != archive[:-8]
    return with_archive(value, body + struct.pack("<Q", zlib.crc32(body)))


def from_another_build(body):
    return re.sub(rb" 22\.\d", b" 99.0", body, count=1)


def from_a_newer_cpu(body):
    return re.sub(rb",\+\w\w", b",+zz", body, count=1)


def run_elsewhere(model, inputs):
    """In a new process, which can import no framework."""
    code = """
import pickle, sys
sys.modules.update(torch=None, tensorflow=None, onnx=None)
model, inputs = pickle.load(sys.stdin.buffer)
pickle.dump((model(*inputs), model.compile_count), sys.stdout.buffer)
"""
    job = pickle.dumps((model, inputs))
    done = subprocess.run([sys.executable, "-c", code], input=job, capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


@on_all_devices
def test_a_copy_is_not_compiled(device):
    model = tensor_opt.compile(gather_onnx(), device)
    for other in unpickled(model), copy.deepcopy(model), unpickled(unpickled(model)):
        assert_matches(other(TABLE, ROWS), TABLE[ROWS])
        assert (other.device, other.inputs, other.results) == (device, model.inputs, model.results)
        assert other.compile_count == 0
        with pytest.raises(Error, match="node 'pick'"):
            other(TABLE, np.array([3]))


def test_the_gpu_stays_chosen():
    assert unpickled(compile_text(GATHER, "cuda:1")).device == "cuda:1"


def test_a_loaded_model():
    unpickled(compile_text(GATHER)).save("m.so")
    model = tensor_opt.load("m.so")
    os.remove("m.so")
    result, count = run_elsewhere(model, (TABLE, ROWS))
    assert_matches(result, TABLE[ROWS])
    assert count == 0


@on_all_devices
def test_variants_travel_and_more_can_be_made(device):
    model = tensor_opt.compile(unsqueeze_onnx(), device)
    model(TABLE, np.array([0]))
    model(TABLE, np.array([2]))
    other = unpickled(model)
    for axis, count in (2, 0), (0, 0), (1, 1):
        assert_matches(other(TABLE, np.array([axis])), np.expand_dims(TABLE, axis))
        assert other.compile_count == count
    assert unpickled(model).compile_count == 0


def test_external_data_travels():
    proto = parse_onnx("(int64[1] axes) => (float[] y) { y = Unsqueeze(table, axes) }")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(TABLE, "table"))
    onnx.save(proto, "m.onnx", save_as_external_data=True, size_threshold=0)
    model = tensor_opt.compile("m.onnx")
    for name in os.listdir():
        os.remove(name)
    result, count = run_elsewhere(model, (np.array([1]),))
    assert_matches(result, TABLE[:, None])
    assert count == 1


def test_an_exported_program_keeps_its_constants_and_arguments():
    import torch

    class Scale(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Buffer(torch.tensor([2.0, 3.0]))

        def forward(self, x, shift):
            return x * self.weight + shift

    x = torch.from_numpy(TABLE)
    model = tensor_opt.compile(torch.export.export(Scale(), (x, 4)))
    for other in model, edited(model, from_another_build):
        result, count = run_elsewhere(other, (TABLE, 4))
        assert_matches(result, Scale()(x, 4).numpy())
        assert count == 0
    with pytest.raises(Error, match="argument 'shift' is 5"):
        unpickled(model)(TABLE, 5)


def test_a_tensorflow_function():
    import tensorflow as tf

    function = tf.function(lambda x: tf.reverse(x, [0])).get_concrete_function(TABLE)
    result, count = run_elsewhere(tensor_opt.compile(function), (TABLE,))
    assert_matches(result, TABLE[::-1])
    assert count == 0


@pytest.mark.parametrize("edit", [from_another_build, from_a_newer_cpu])
def test_code_that_cannot_run_here_is_compiled_again(edit):
    model = edited(compile_text(GATHER, bindings={"table": TABLE}), edit)
    assert_matches(model(ROWS), TABLE[ROWS])
    assert model.compile_count == 1

    model = tensor_opt.compile(unsqueeze_onnx())
    model(TABLE, np.array([0]))
    model = edited(model, edit)
    assert_matches(model(TABLE, np.array([0])), TABLE[None])
    assert model.compile_count == 1


def test_a_library_for_a_newer_cpu_is_refused():
    def write_library(*flags):
        subprocess.run([BIN_DIR / "tensor-compile", "m.mlir", "-o", "m.so", *flags], check=True)
        return Path("m.so").read_bytes()

    Path("m.mlir").write_text(GATHER)
    write_library()
    model = tensor_opt.load("m.so")
    # No CPU since then has XOP.
    library = write_library("--cpu=bdver2")
    with pytest.raises(Error, match=r"the serialized model: .*xop"):
        edited(model, lambda body: body[:24] + struct.pack("<Q", len(library)) + library)


def test_the_pickles_of_the_first_release_open():
    model, module = pickle.loads((STORED / "0.1.0.pickle").read_bytes())
    assert_matches(model(np.array([1])), TABLE[:, None])
    assert_matches(tensor_opt.compile(module, "interpreter")(TABLE, ROWS), TABLE[ROWS])


def test_a_newer_format_is_refused():
    with pytest.raises(Error, match="from a newer release: its format has version 2"):
        edited(compile_text(GATHER, "interpreter"), lambda body: body[:8] + b"\2" + body[9:])


@pytest.mark.parametrize("make", [compile_text, tensor_opt.Module.parse])
def test_damage_is_an_error(make):
    value = make(GATHER)
    archive = value.__getstate__()["archive"]
    places = [*range(32), *range(32, len(archive), 61), len(archive) - 1]
    flipped = [archive[:k] + bytes([archive[k] ^ 4]) + archive[k + 1 :] for k in places]
    for damaged in *flipped, *(archive[:k] for k in places), None:
        with pytest.raises(Error, match="damaged"):
            with_archive(value, damaged)


def test_unpickling_for_each_task_keeps_no_code():
    def count_mappings():
        return Path("/proc/self/maps").read_text().count(" r-xp ")

    # More of them than stay ready, so each is loaded anew.
    pickles = [pickle.dumps(compile_text(GATHER, bindings={"table": TABLE + k})) for k in range(5)]

    def run_tasks():
        for k, data in enumerate(pickles * 10):
            assert_matches(pickle.loads(data)(ROWS), TABLE[ROWS] + k % 5)

    run_tasks()
    before = count_mappings()
    run_tasks()
    assert count_mappings() <= before + len(pickles)
    assert pickle.loads(pickles[0])._core is pickle.loads(pickles[0])._core


def test_modules_and_errors():
    module = tensor_opt.import_model(gather_onnx())
    assert str(unpickled(module)) == str(copy.deepcopy(module)) == str(module)
    with pytest.raises(Error, match="node 'pick'") as caught:
        tensor_opt.compile(unpickled(module), "interpreter")(TABLE, np.array([3]))
    error = unpickled(caught.value)
    assert (type(error), str(error)) == (Error, str(caught.value))


LOADER = """
import sys
import numpy as np, tensor_opt, torch

class Rows(torch.utils.data.Dataset):
    def __init__(self, model):
        self.model = model

    def __len__(self):
        return 3

    def __getitem__(self, row):
        table = np.arange(6, dtype="f4").reshape(3, 2)
        return self.model(table, np.array([row]))[0], self.model.compile_count

if __name__ == "__main__":
    rows = Rows(tensor_opt.compile("m.mlir"))
    rows[0]
    for method in "fork", "spawn":
        loader = torch.utils.data.DataLoader(rows, 3, num_workers=1, multiprocessing_context=method)
        print(*(column.tolist() for batch in loader for column in batch))
"""


def test_data_loader_workers():
    Path("m.mlir").write_text(GATHER)
    Path("load.py").write_text(LOADER)
    done = subprocess.run([sys.executable, "load.py"], capture_output=True, text=True, timeout=600)
    expected = [f"{TABLE.tolist()} {[count] * 3}" for count in (1, 0)]
    assert done.stdout.splitlines() == expected, done.stderr
