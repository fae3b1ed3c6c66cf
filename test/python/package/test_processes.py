"""Imports, threads, forks and exits, each in a process of its own."""

import os
import subprocess
import sys
import textwrap

import onnx
import pytest
from harness import BIN_DIR
from tensor_opt import _core

from .models import GATHER, unsqueeze_onnx

CHECK = f"""
def check():
    import numpy as np
    import tensor_opt
    model = tensor_opt.compile(tensor_opt.Module.parse({GATHER!r}))
    assert model(np.float32([[1, 2], [3, 4]]), np.array([1])).tolist() == [[3, 4]]
"""

MODELS = f"""
import os, sys, threading
import numpy as np
import tensor_opt

module = tensor_opt.Module.parse({GATHER!r})
gathers = [tensor_opt.compile(module, device, threads=3) for device in ("cpu", "interpreter")]
unsqueeze = tensor_opt.compile("unsqueeze.onnx")
table = np.arange(2000, dtype="f4").reshape(-1, 2)

def gather(model, seed):
    # Enough rows for the model's threads to take part.
    rows = (np.arange(100_000) + seed) % 1000
    assert (model(table, rows) == table[rows]).all()

def specialize(seed):
    axis = seed % 6 - 3
    assert unsqueeze(table, np.array([axis])).shape == np.expand_dims(table, axis).shape

def compile_anew(seed):
    gather(tensor_opt.compile(module.run_passes("canonicalize")), seed)

jobs = [lambda seed, m=m: gather(m, seed) for m in gathers] + [specialize, compile_anew]

def keep_busy():
    def repeat(job, started):
        for seed in range(sys.maxsize):
            job(seed)
            started.set()
    for job in jobs:
        started = threading.Event()
        threading.Thread(target=repeat, args=(job, started), daemon=True).start()
        started.wait()
"""


@pytest.fixture
def python(tmp_path):
    onnx.save(unsqueeze_onnx(), tmp_path / "unsqueeze.onnx")

    def run(*pieces):
        code = "\n".join(map(textwrap.dedent, pieces))
        # The limit only keeps a deadlock from hanging the suite.
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


def test_no_framework_is_imported(python):
    code = """
        import sys
        check()
        import tensor_opt
        tensor_opt.compile("unsqueeze.onnx")
        try:
            tensor_opt.compile(object())
        except tensor_opt.Error:
            pass
        assert not {"torch", "tensorflow", "onnx", "ml_dtypes"} & set(sys.modules)
    """
    assert python(CHECK, code) == ""


TORCH = "import torch; assert torch.arange(10**6).sum() == 499999500000"
TRITON = "from triton._C.libtriton import llvm; llvm.init_targets()"
XLA = """
import tensorflow as tf
assert tf.function(lambda x: x + 1, jit_compile=True)(tf.constant(1)) == 2
"""
GLOBAL = """
import os, sys, numpy
flags = sys.getdlopenflags()
sys.setdlopenflags(flags | os.RTLD_GLOBAL)
check()
sys.setdlopenflags(flags)
"""


# Triton comes before TensorFlow, as it must even without us.
@pytest.mark.parametrize(
    "steps",
    [(GLOBAL, TORCH, TRITON, XLA), (TRITON, XLA, TORCH)],
    ids=["before the frameworks", "after them"],
)
def test_import_order(python, steps):
    python(CHECK, *steps, "check()")


def test_the_extension_is_self_contained():
    def readelf(flag):
        command = ["readelf", "--wide", flag, os.path.realpath(_core.__file__)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    symbols = [line.split() for line in readelf("--dyn-syms").splitlines()[3:]]
    assert [fields[7] for fields in symbols if "UND" not in fields] == ["PyInit__core"]
    dynamic = readelf("--dynamic")
    assert [word for word in ("RPATH", "RUNPATH", "libLLVM", "libMLIR") if word in dynamic] == []


def test_bytecode_is_read_while_other_threads_work(python, tmp_path):
    """Its trial forks, and the handlers of `fork` would wait for these threads."""
    (tmp_path / "m.mlir").write_text(GATHER)
    command = BIN_DIR / "tensor-opt", "m.mlir", "--emit-bytecode", "-o", "m.mlirbc"
    subprocess.run(command, cwd=tmp_path, check=True)
    code = """
        square = np.ones((600, 600))
        jobs.append(lambda _: square @ square)
        keep_busy()
        for _ in range(10):
            assert "tx.gather" in str(tensor_opt.import_model("m.mlirbc"))
        os._exit(0)
    """
    python(MODELS, code)


def test_threads(python):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(6) as pool:
            futures = [pool.submit(job, seed) for job in jobs for seed in range(12)]
        for future in futures:
            future.result()
        assert unsqueeze.compile_count == 6
    """
    assert python(MODELS, code) == ""


def test_the_gil_is_released(python):
    # With so long an interval, the other thread runs only if this one gives up the GIL.
    code = """
        import time
        sys.setswitchinterval(1e6)
        ticks = 0
        def tick():
            global ticks
            while True:
                ticks += 1
                time.sleep(1e-4)
        rows = np.zeros(10**6, "i8")
        options, source = tensor_opt._core.Options(), module._core.as_source()
        threading.Thread(target=tick, daemon=True).start()
        for work in (
            lambda: gathers[0](table, rows),
            lambda: tensor_opt._core.Model.compile(source, options),
            lambda: module.run_passes("tx-cpu-pipeline"),
        ):
            before = ticks
            assert any((work(), ticks > before)[1] for _ in range(200))
    """
    assert python(MODELS, code) == ""


def test_fork_while_other_threads_compile_and_run(python):
    code = """
        keep_busy()
        for seed in range(6):
            child = os.fork()
            if child == 0:
                for job in jobs:
                    job(seed)
                gathers.clear()
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
    """
    assert "Traceback" not in python(MODELS, code)


def test_exit_while_daemon_threads_compile_and_run(python):
    for _ in range(3):
        assert python(MODELS, "result = gathers[0](table, np.array([1]))", "keep_busy()") == ""
