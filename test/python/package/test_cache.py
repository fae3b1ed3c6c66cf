"""The cache of compiled code on disk."""

import logging
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from harness import assert_matches
from tensor_opt import Error, _core

from .models import GATHER, ROWS, TABLE, compile_text, gather_onnx, parse_onnx, unsqueeze_onnx

X = np.float32([1, 2])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Where the cache is by default, for a user whose home is the empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in "TX_CACHE_DISABLE", "TX_CACHE_DIR", "TX_CACHE_SIZE", "XDG_CACHE_HOME":
        monkeypatch.delenv(name, raising=False)
    return tmp_path / ".cache" / "tensor-opt"


def compiles(number, **keywords):
    """Whether a model that adds `number` has to be compiled. It must work either way."""
    text = f"""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {{
      %c = tx.constant dense<{number}.0> : tensor<2xf32>
      %y = tx.add %x, %c : tensor<2xf32>
      return %y : tensor<2xf32>
    }}"""
    model = compile_text(text, **keywords)
    assert_matches(model(X), X + number)
    return model.compile_count == 1


def find_entries():
    return sorted(Path().rglob("*.txcode"))


def run_python(code):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_hit_does_all_that_a_compiled_model_does(folder):
    first, second = (tensor_opt.compile(gather_onnx(), threads=count) for count in (1, 2))
    assert (first.compile_count, second.compile_count) == (1, 0)
    assert (second.inputs, second.results) == (first.inputs, first.results)
    assert_matches(second(TABLE, ROWS), TABLE[ROWS])
    with pytest.raises(Error, match="node 'pick'"):
        second(TABLE, np.array([3]))
    second.save("m.so")
    assert_matches(tensor_opt.load("m.so")(TABLE, ROWS), TABLE[ROWS])
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())]
    assert modes == [0o700, 0o600]


def test_each_device_has_its_own_entry(gpu):
    compile_text(GATHER)
    models = [compile_text(GATHER, gpu) for _ in range(2)]
    assert [model.compile_count for model in models] == [1, 0]
    assert_matches(models[1](TABLE, ROWS), TABLE[ROWS])


def test_the_key_is_the_content_and_not_the_path():
    def compile_op(op, path):
        onnx.save(parse_onnx(f"(float[2] x) => (float[2] y) {{ y = {op}(x) }}"), path)
        return tensor_opt.compile(path)

    assert_matches(compile_op("Neg", "a.onnx")(X), -X)
    assert_matches(compile_op("Abs", "a.onnx")(X), X)
    assert compile_op("Neg", "b.onnx").compile_count == 0


def test_errors_name_the_file_that_was_given():
    for name in "a.mlir", "b.mlir":
        Path(name).write_text(GATHER)
        with pytest.raises(Error, match=f"at {name}:4"):
            tensor_opt.compile(name)(TABLE, np.array([3]))


def test_external_data_is_in_the_key():
    proto = parse_onnx("(int64[K] rows) => (float[K, 2] y) { y = Gather(table, rows) }")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(TABLE, "table"))
    onnx.save(proto, "m.onnx", save_as_external_data=True, size_threshold=0, location="weights")
    for table, count in (TABLE, 1), (-TABLE, 1), (TABLE, 0):
        table.tofile("weights")
        model = tensor_opt.compile("m.onnx")
        assert model.compile_count == count
        assert_matches(model(ROWS), table[ROWS])
    os.remove("weights")
    with pytest.raises(Error, match="external data 'weights' cannot be opened"):
        tensor_opt.compile("m.onnx")


def test_the_options_are_in_the_key():
    proto = parse_onnx("(float[N] x) => (float[N] y, float[N] z) { y = Neg(x) z = Abs(x) }")
    module = tensor_opt.Module.parse(GATHER + GATHER.replace("@main", "@other"))
    choices = [
        (proto, {}),
        (proto, {"outputs": ["y", "z"]}),
        (proto, {"outputs": ["z", "y"]}),
        (proto, {"shapes": {"x": [2]}}),
        (proto, {"shapes": {"x": [3]}}),
        (proto, {"bindings": {"x": X}}),
        (proto, {"bindings": {"x": -X}}),
        (module, {"entry": "main"}),
        (module, {"entry": "other"}),
    ]
    for count in 1, 0:
        for source, keywords in choices:
            assert tensor_opt.compile(source, **keywords).compile_count == count, keywords


@pytest.mark.parametrize("simplifies", [False, True], ids=["compile", "run_passes"])
def test_a_caller_that_flushes_subnormals_leaves_no_trace(simplifies):
    import torch

    Path("tiny.mlir").write_text("""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %c = tx.constant dense<1.0e-20> : tensor<2xf32>
      %tiny = tx.mul %c, %c : tensor<2xf32>
      %y = tx.add %x, %tiny : tensor<2xf32>
      return %y : tensor<2xf32>
    }""")
    small = np.float32([1e-20, 1e-20])
    assert torch.set_flush_denormal(True)
    try:
        source = "tiny.mlir"
        if simplifies:
            source = tensor_opt.import_model(source).run_passes("tx-simplify")
        tensor_opt.compile(source)
        assert not (small * small).view("u4").any()
    finally:
        torch.set_flush_denormal(False)
    model = tensor_opt.compile(source)
    assert model.compile_count == 0
    assert model(np.zeros(2, "f4")).tobytes() == (small * small).tobytes()


def test_variants_are_cached():
    for axes, count in ([0, 1], 2), ([1, 2, 0], 1):
        model = tensor_opt.compile(unsqueeze_onnx())
        for axis in axes:
            assert_matches(model(TABLE, np.array([axis])), np.expand_dims(TABLE, axis))
        assert model.compile_count == count


def test_the_torch_backend_is_cached(caplog):
    import torch

    x = torch.arange(6.0).reshape(2, 3)
    for factor, word in (2, "compiled"), (3, "compiled"), (2, "took"):

        def function(x, factor=factor):
            return (x.flip(0) * factor + 1).abs()

        torch.compiler.reset()
        caplog.clear()
        with caplog.at_level(logging.INFO, "tensor_opt"):
            result = torch.compile(function, backend="tensor_opt")(x)
        assert torch.equal(result, function(x))
        ours = [text for name, _, text in caplog.record_tuples if name.startswith("tensor_opt")]
        assert [text.split()[0] for text in ours] == [word]


def test_another_build_misses():
    onnx.save(gather_onnx(), "m.onnx")
    code = """import importlib.util, sys
spec = importlib.util.spec_from_file_location("tensor_opt._core", "./core.so")
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
import tensor_opt
print(tensor_opt.compile("m.onnx").compile_count)"""
    tensor_opt.compile("m.onnx")
    shutil.copy(_core.__file__, "core.so")
    assert run_python(code) == "0\n"
    with open("core.so", "r+b") as extension:
        build_id_note = b"\3\0\0\0GNU\0"
        extension.seek(extension.read(4096).index(build_id_note) + len(build_id_note))
        extension.write(b"rebuilt")
    assert run_python(code) == "1\n"
    os.remove("core.so")


def flip_a_bit(entry):
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)


def swap_with_another(entry):
    compiles(2)
    (other,) = set(find_entries()) - {entry}
    other.replace(entry)


def replace_by_a_pipe(entry):
    entry.unlink()
    os.mkfifo(entry)


DAMAGES = {
    "flipped": flip_a_bit,
    "truncated": lambda entry: os.truncate(entry, entry.stat().st_size - 1),
    "empty": lambda entry: os.truncate(entry, 0),
    "swapped": swap_with_another,
    "pipe": replace_by_a_pipe,
    "writable by others": lambda entry: entry.chmod(0o666),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_bad_entry_is_replaced(damage):
    compiles(1)
    DAMAGES[damage](*find_entries())
    assert [compiles(1), compiles(1)] == [True, False]


def test_the_entry_that_was_used_longest_ago_goes():
    compiles(1)
    bound = find_entries()[0].stat().st_size * 5 // 2
    outcomes = [compiles(number, cache_size=bound) for number in (2, 1, 3, 1, 3, 2)]
    assert outcomes == [True, False, True, False, False, True]
    assert sum(entry.stat().st_size for entry in find_entries()) <= bound


def test_an_entry_above_the_bound_evicts_nothing(folder, monkeypatch, rng):
    monkeypatch.setenv("TX_CACHE_SIZE", "32K")
    compiles(1)
    before = list(folder.iterdir())
    table = rng.random((8192, 2), "f4")
    assert_matches(compile_text(GATHER, bindings={"table": table})(ROWS), table[ROWS])
    assert list(folder.iterdir()) == before != []


def test_only_abandoned_drafts_are_removed(folder):
    folder.mkdir(parents=True)
    for name in "killed.txdraft", "writing.txdraft", "notes.txt":
        (folder / name).write_text("half")
    for name in "killed.txdraft", "notes.txt":
        os.utime(folder / name, (0, 0))
    compiles(1, cache_size=100)
    assert sorted(os.listdir(folder)) == ["notes.txt", "writing.txdraft"]


def test_a_folder_that_cannot_be_made():
    Path("file").touch()
    assert compiles(1, cache="file/cache") and compiles(1, cache="file")


def test_a_full_disk(folder):
    onnx.save(gather_onnx(), "m.onnx")
    code = """import resource, numpy as np, tensor_opt
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
print(tensor_opt.compile("m.onnx")(np.float32([[1, 2], [3, 4]]), np.array([1])))"""
    assert run_python(code) == "[[3. 4.]]\n"
    assert os.listdir(folder) == []


def test_processes_and_threads_race_with_eviction(folder):
    compiles(0)
    bound = find_entries()[0].stat().st_size * 5 // 2

    def work(seed):
        return [compiles((seed + step // 2) % 4, cache_size=bound) for step in range(6)]

    children = []
    for seed in range(3):
        if (child := os.fork()) == 0:
            try:
                with ThreadPoolExecutor(2) as pool:
                    list(pool.map(work, [seed, seed + 1]))
                os._exit(0)
            finally:
                os._exit(1)
        children.append(child)
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
    assert {path.suffix for path in folder.iterdir()} == {".txcode"}
    assert sum(entry.stat().st_size for entry in find_entries()) <= bound


@pytest.mark.parametrize(
    ("variables", "keywords", "place"),
    [
        ({"XDG_CACHE_HOME": "{}/xdg"}, {}, "xdg/tensor-opt"),
        ({"XDG_CACHE_HOME": "relative"}, {}, ".cache/tensor-opt"),
        ({"XDG_CACHE_HOME": "{}/xdg", "TX_CACHE_DIR": "a/b"}, {}, "a/b"),
        ({"TX_CACHE_DIR": "a", "TX_CACHE_DISABLE": "1"}, {"cache": Path("é 100%")}, "é 100%"),
        ({"TX_CACHE_DIR": "a", "TX_CACHE_DISABLE": "1"}, {"cache": True}, "a"),
        ({"TX_CACHE_SIZE": "0"}, {"cache_size": "1.5 MiB"}, ".cache/tensor-opt"),
        ({"TX_CACHE_DISABLE": "1"}, {}, None),
        ({"TX_CACHE_SIZE": "0"}, {}, None),
        ({"TX_CACHE_DIR": "a"}, {"cache": False}, None),
        ({"HOME": None}, {}, None),
        ({"HOME": "{}/nobody"}, {}, None),
    ],
)
def test_where_the_cache_is(tmp_path, monkeypatch, variables, keywords, place):
    for name, value in variables.items():
        if value is None:
            monkeypatch.delenv(name)
        else:
            monkeypatch.setenv(name, value.format(tmp_path))
    compiles(1, **keywords)
    if place is None:
        assert os.listdir() == []
    else:
        assert [entry.parent for entry in find_entries()] == [Path(place)]


def test_bad_settings(monkeypatch):
    for keywords in {"cache": 1}, {"cache": ""}, {"cache_size": -1}, {"cache_size": "big"}:
        with pytest.raises(Error, match=f"{next(iter(keywords))} must be"):
            compiles(1, **keywords)
    monkeypatch.setenv("TX_CACHE_SIZE", "2 apples")
    with pytest.raises(Error, match=r"TX_CACHE_SIZE must be .* but is '2 apples'"):
        compiles(1)
