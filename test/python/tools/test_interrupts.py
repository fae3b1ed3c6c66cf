"""Ctrl-C ends a tool without a trace, and raises KeyboardInterrupt in Python."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from harness import BIN_DIR

from .extremes import PAIR, GraphDef, Mlir, Onnx, field

# Each takes minutes, or for ever.
SLOW = Mlir.calls(17, fan=2, last=f"tx.scan sum %x axis 0 : {PAIR}")
ENDLESS = Mlir.function(
    "@main",
    [
        "%true = arith.constant true",
        f"%y = scf.while (%a = %x) : ({PAIR}) -> {PAIR} {{ scf.condition(%true) %a : {PAIR} }}",
        f"do {{ ^body(%b: {PAIR}): %c = tx.neg %b : {PAIR} scf.yield %c : {PAIR} }}",
    ],
    "%y",
)


def wait_until_busy(process):
    """A tool has started up long before it has used this much of a CPU."""
    while process.poll() is None:
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        if int(fields[11]) + int(fields[12]) > 0.4 * os.sysconf("SC_CLK_TCK"):
            return
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("command", "number"),
    [
        ("tensor-opt slow.mlir --tx-cpu-pipeline -o old.npy", signal.SIGINT),
        ("tensor-opt slow.mlir --tx-cpu-pipeline -o new.mlir", signal.SIGKILL),
        ("tensor-translate --import-onnx slow.onnx -o old.npy", signal.SIGTERM),
        ("tensor-compile slow.mlir -o old.npy", signal.SIGINT),
        ("tensor-run slow.mlir --input x.npy --output old.npy", signal.SIGTERM),
        ("tensor-run endless.mlir --input x.npy --output old.npy", signal.SIGINT),
    ],
)
def test_a_signal_ends_a_tool(tool, command, number):
    Path("slow.mlir").write_bytes(SLOW)
    Path("slow.onnx").write_bytes(Onnx.calls(17, fan=2))
    Path("endless.mlir").write_bytes(ENDLESS)
    Path("old.npy").write_text("an earlier result")
    np.save("x.npy", np.ones(2, "f4"))
    before = tool.snapshot()
    name, *arguments = command.split()
    with subprocess.Popen(
        [BIN_DIR / name, *arguments],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until_busy(process)
            process.send_signal(number)
            assert process.communicate(timeout=60)[1] == b""
        finally:
            process.kill()
    assert process.returncode == -number
    assert tool.snapshot() == before


# The signal comes after some of the CPU's time, and so within the work on any machine.
PRELUDE = """
import os, signal, threading, time
import numpy as np
import tensor_opt

def press_soon():
    def press(start):
        while time.process_time() < start + 0.2:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, args=[time.process_time()], daemon=True).start()

def check_interrupted(work):
    start = time.process_time()
    press_soon()
    try:
        work()
    except KeyboardInterrupt as error:
        assert error.__context__ is None
        assert time.process_time() < start + 1.5
    else:
        raise AssertionError("it ran to its end")

signal.signal(signal.SIGINT, signal.default_int_handler)
x = np.float32([3, -1])
"""
EPILOGUE = """
assert tensor_opt.compile("quick.mlir")(x).tolist() == [-3, 1]
"""
SCRIPTS = {
    "compile": "check_interrupted(lambda: tensor_opt.compile('slow.mlir'))",
    "import": "check_interrupted(lambda: tensor_opt.import_model('slow.onnx'))",
    "passes": """
module = tensor_opt.import_model("slow.mlir")
check_interrupted(lambda: module.run_passes("tx-cpu-pipeline"))
""",
    "specializing": """
model = tensor_opt.compile("unranked.pb")
check_interrupted(lambda: model(x))
assert model.compile_count == 0
""",
    "interpreter": """
model = tensor_opt.compile("endless.mlir", "interpreter")
check_interrupted(lambda: model(x))
check_interrupted(lambda: model(x))
""",
    "one long op": """
model = tensor_opt.compile("product.mlir", "interpreter")
check_interrupted(lambda: model(np.ones((2000, 2000), "f4")))
""",
    "one long resize": """
model = tensor_opt.compile("resize.mlir", "interpreter")
check_interrupted(lambda: model(np.ones((2, 2), "f4")))
""",
    "waiting for another thread's call": """
model = tensor_opt.compile("endless.mlir", "interpreter")
threading.Thread(target=model, args=[x], daemon=True).start()
time.sleep(0.2)
check_interrupted(lambda: model(x))
os._exit(0)
""",
    "the work stops, so saving and forking can go on": """
model = tensor_opt.compile("quick.mlir")
check_interrupted(lambda: tensor_opt.compile("medium.mlir"))
start = time.process_time()
model.save("m.so")
assert time.process_time() < start + 10
assert tensor_opt.load("m.so")(x).tolist() == [-3, 1]
if os.fork() == 0:
    os._exit(tensor_opt.compile("quick.mlir")(x).tolist() != [-3, 1])
assert os.wait()[1] == 0
""",
    "a handler that does not raise": """
presses = []
signal.signal(signal.SIGINT, lambda *_: presses.append(1))
model = tensor_opt.compile("product.mlir", "interpreter")
press_soon()
while not presses:
    assert (model(np.ones((400, 400), "f4")) == 400).all()
assert presses == [1]
""",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_python(tool, name):
    square = "tensor<?x?xf32>"
    product = f"%y = tx.matmul %x, %x : {square}, {square} -> {square}"
    resize = (
        f"%y = tx.resize %x cubic half_pixel axes [0, 1] to [9000, 9000] : {square} -> {square}"
    )
    unranked = GraphDef.node("x", "Placeholder", dtype=field(6, 1))
    placeholder = GraphDef.model([])[:-2]
    for path, content in {
        "quick.mlir": Mlir.chain(1),
        "medium.mlir": Mlir.calls(12, fan=2, last=f"tx.scan sum %x axis 0 : {PAIR}"),
        "slow.mlir": SLOW,
        "slow.onnx": Onnx.calls(17, fan=2),
        "unranked.pb": GraphDef.calls(17, fan=2).replace(placeholder, field(1, unranked)),
        "endless.mlir": ENDLESS,
        "product.mlir": Mlir.function("@main", [product], "%y", square),
        "resize.mlir": Mlir.function("@main", [resize], "%y", square),
    }.items():
        Path(path).write_bytes(content)
    script = PRELUDE + SCRIPTS[name] + EPILOGUE
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)
