"""`Model.save` and `load`."""

import os
import platform
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import tensor_opt
from gpu.cuda_arrays import DeviceArray, download, new_stream
from gpu.drivers import GPUS
from harness import BIN_DIR, assert_matches
from tensor_opt import Error, load

from .models import GATHER, ROWS, TABLE, TYPES, compile_text, identity, unaligned, unsqueeze_onnx

on_all_devices = pytest.mark.parametrize("device", ["cpu", *GPUS])
compiled = cache(compile_text)


def adding(value):
    """A model with a constant."""
    return compiled(f"""
      func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {{
        %c = tx.constant dense<[[{value}., 1.], [2., 3.], [4., 5.]]> : tensor<3x2xf32>
        %y = tx.add %x, %c : tensor<3x2xf32>
        return %y : tensor<3x2xf32>
      }}""")


def reloaded(model, **keywords):
    model.save("m.so")
    return load("m.so", **keywords)


def count_mapped_libraries():
    lines = Path("/proc/self/maps").read_text().splitlines()
    return len({line.split()[4] for line in lines if "memfd:tensor-opt" in line})


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@on_all_devices
def test_a_loaded_model_is_like_its_original(device):
    original = compiled(GATHER, device)
    model = reloaded(original)
    assert os.listdir() == ["m.so"]
    assert (original.compile_count, model.compile_count, model.device) == (1, 0, device)
    assert (model.inputs, model.results) == (original.inputs, original.results)
    assert_matches(model(unaligned(TABLE), ROWS), TABLE[ROWS])
    assert_matches(model(TABLE, ROWS[:0]), TABLE[:0])
    out = np.empty((2, 2), "f4")
    assert model(TABLE, ROWS, out=out) is out
    assert_matches(out, TABLE[ROWS])

    for inputs, out in [
        ((TABLE, ROWS + 5), None),
        ((TABLE,), None),
        ((TABLE, TABLE), None),
        ((TABLE, ROWS), TABLE[1:]),
        ((TABLE, ROWS), TABLE.copy()),
        ((TABLE, ROWS), ()),
    ]:
        with pytest.raises(Error) as expected:
            original(*inputs, out=out)
        with pytest.raises(Error, match=re.escape(str(expected.value))):
            model(*inputs, out=out)

    model.save(Path("again.so"))
    assert Path("again.so").read_bytes() == Path("m.so").read_bytes()


def test_every_element_type_and_scalars():
    types = [f"tensor<?x{name}>" for name in TYPES.values()]
    model = reloaded(identity([*types, "tensor<f32>", "index"], "cpu"))
    inputs = [*(np.arange(3).astype(name) for name in TYPES), np.array(2, "f4"), np.array(7)]
    for actual, expected in zip(model(*inputs), inputs, strict=True):
        assert_matches(actual, expected)
    assert reloaded(identity([], "cpu"))() == ()


def test_a_loaded_cuda_model_takes_arrays_on_the_device(monkeypatch):
    monkeypatch.setenv("CUDA_DOUBLE_DEVICES", "2")
    model = reloaded(compiled(GATHER, "cuda"))
    result = model(DeviceArray(TABLE), ROWS, stream=new_stream())
    out = DeviceArray(np.zeros((2, 2), "f4"))
    model(TABLE, DeviceArray(ROWS), out=out)
    del model
    assert_matches(download(result, new_stream()), TABLE[ROWS])
    assert_matches(download(out), TABLE[ROWS])

    second = load("m.so", "cuda:1")
    assert second(DeviceArray(TABLE, ordinal=1), ROWS).__dlpack_device__() == (2, 1)
    with pytest.raises(Error, match="is compiled for cuda, not for cpu"):
        load("m.so", "cpu")


def test_a_dropped_cuda_library_frees_its_memory(monkeypatch):
    compiled(GATHER, "cuda").save("m.so")
    table = DeviceArray(TABLE)
    monkeypatch.setenv("CUDA_DOUBLE_LOG", os.path.abspath("log"))
    assert load("m.so")(table, ROWS).shape == (2, 2)
    actions = Path("log").read_text().split()
    assert actions.count("release") == actions.count("allocate") > 0
    assert actions.count("unload") == actions.count("load") == 1


def test_a_model_specializes_on_a_value_on_the_device():
    model = tensor_opt.compile(unsqueeze_onnx(), "cuda")
    for axis, count in (0, 1), (2, 2), (0, 2):
        result = model(DeviceArray(TABLE), DeviceArray([axis]))
        assert_matches(download(result), np.expand_dims(TABLE, axis))
        assert model.compile_count == count
    assert_matches(model(TABLE, np.array([2])), TABLE[..., None])
    assert model.compile_count == 2


@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
def test_a_file_may_change_under_its_model(replace):
    first = reloaded(adding(10))
    second = reloaded(adding(20))
    adding(30).save("other.so")
    replace("other.so", "m.so")
    models = first, second, load("m.so")
    os.truncate("m.so", 0)
    assert [model(TABLE)[0, 0] for model in models] == [10, 20, 30]


def test_a_library_is_unloaded_with_its_last_result():
    before = count_mapped_libraries(), len(os.listdir("/proc/self/fd"))
    result = reloaded(adding(10))(TABLE)
    assert count_mapped_libraries() == before[0] + 1
    assert result[0, 0] == 10
    del result
    assert (count_mapped_libraries(), len(os.listdir("/proc/self/fd"))) == before


def test_threads_save_and_load_at_once():
    def round_trip(value):
        adding(value).save(f"{value}.so")
        adding(value).save("shared.so")
        assert load("shared.so")(TABLE)[1, 0] == 4
        return load(f"{value}.so", threads=2)(TABLE)[0, 0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(round_trip, range(6))) == list(range(6))


def test_saving_leaves_signals_alone_and_loading_survives_a_fork():
    code = f"""if True:
        import os, re, numpy as np, tensor_opt
        handled = lambda: re.search("SigCgt.*", open("/proc/self/status").read())[0]
        model = tensor_opt.compile(tensor_opt.Module.parse({GATHER!r}))
        before = handled()
        model.save("m.so")
        assert handled() == before
        table, rows = np.ones((1, 2), "f4"), np.zeros(1 << 20, "i8")
        loaded = tensor_opt.load("m.so", threads=2)
        assert loaded(table, rows).all()
        if os.fork() == 0:
            model.save("child.so")
            os._exit(not (loaded(table, rows).all() and tensor_opt.load("child.so").inputs))
        assert os.wait()[1] == 0"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names CPUs of x86")
@pytest.mark.parametrize(
    "target", [{"cpu": "x86-64"}, {"triple": "aarch64-linux-gnu", "cpu": "cortex-a76"}], ids=str
)
def test_saving_for_another_cpu_writes_what_tensor_compile_does(target):
    Path("gather.mlir").write_text(GATHER)
    model = tensor_opt.compile("gather.mlir", shapes={"table": (3, 2)})
    model.save("m.so", **target)
    model.save("host.so")
    flags = [f"--{name}={value}" for name, value in target.items()]
    command = [BIN_DIR / "tensor-compile", "gather.mlir", "--shape=table=3x2", "-o", "tool.so"]
    subprocess.run([*command, *flags], check=True)
    assert Path("m.so").read_bytes() == Path("tool.so").read_bytes() != Path("host.so").read_bytes()
    assert_matches(model(TABLE, ROWS), TABLE[ROWS])


def test_what_cannot_be_saved_for_another_cpu():
    loaded = reloaded(adding(10))
    for model, target, message in [
        (adding(10), {"cpu": "abacus"}, "has no CPU 'abacus'"),
        (adding(10), {"triple": "riscv64-linux-gnu"}, "'riscv64-linux-gnu' is not supported"),
        (adding(10), {"cpu": 3}, "cpu must be a string"),
        (loaded, {"triple": "aarch64-linux-gnu"}, "a loaded library has no program"),
        (tensor_opt.compile(unsqueeze_onnx()), {"cpu": "generic"}, "bind input 'axes'"),
    ]:
        with pytest.raises(Error, match=message):
            model.save("other.so", **target)
    assert os.listdir() == ["m.so"]


def test_what_cannot_be_saved():
    Path("m.so").write_text("earlier")
    for model, path, message in [
        (compile_text(GATHER, "interpreter"), "m.so", "the interpreter has no code to save"),
        (tensor_opt.compile(unsqueeze_onnx()), "m.so", "specializes .*: bind input 'axes'"),
        (adding(10), "absent/m.so", "absent/m.so: cannot open its folder"),
        (adding(10), ".", "not a regular file"),
        (adding(10), None, "a path must be a string"),
    ]:
        with pytest.raises(Error, match=message):
            model.save(path)
    assert (os.listdir(), Path("m.so").read_text()) == (["m.so"], "earlier")


def test_what_cannot_be_loaded():
    adding(10).save("m.so")
    whole = Path("m.so").read_bytes()
    note = b"tensor-opt\0\0"
    cuts = [20, 64, 200, *range(1000, len(whole), len(whole) // 16), len(whole) - 1]
    for content, message in [
        (b"", "not a library, but an empty file"),
        (GATHER.encode(), "not a library, but a text file"),
        (Path(np.random.mtrand.__file__).read_bytes(), "is not the library of a tensor-opt model"),
        (whole.replace(note + b"\1", note + b"\2"), "is from a newer release: .* version 2"),
        *((whole[:cut], "is truncated or damaged") for cut in cuts),
    ]:
        Path("bad.so").write_bytes(content)
        with pytest.raises(Error, match=f"^bad.so: {message}"):
            load("bad.so")
    # A bare name is not looked for on the loader's path.
    for path, message in ("libm.so.6", "No such file"), (".", "not a regular file"):
        with pytest.raises(Error, match=message):
            load(path)
    with pytest.raises(Error, match="is compiled already: load it"):
        tensor_opt.compile("m.so")
