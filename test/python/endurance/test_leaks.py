"""Calls, compilations and loads, with errors among them, leave the process as they found it.

Each kind of work is a function that prepares it, and returns one step, which takes its number.
"""

import ctypes
import gc
import itertools
import os
import pickle
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensor_opt
from package.models import GATHER, DlpackOnly, compile_text, parse_onnx

from . import child

CALLERS = 4
ROUNDS = 4

# Its scalars differ in every call.
WINDOW = """
func.func @main(%x: tensor<?xf32>, %step: index, %scale: f32) -> (tensor<?xf32>, f32) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %square = arith.muli %step, %step : index
  %start = arith.remui %square, %n : index
  %size = arith.subi %n, %start : index
  %y = tx.slice %x [%start] [%size] [1] : tensor<?xf32> -> tensor<?xf32>
  %twice = arith.addf %scale, %scale : f32
  return %y, %twice : tensor<?xf32>, f32
}"""


def fails(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except tensor_opt.Error:
        return True
    return False


def call_gather(model, k):
    """Sizes change from call to call, and so does the way in which arrays come and go."""
    table = np.arange(2 * (1 + k % 97), dtype="f4").reshape(-1, 2)
    rows = np.arange(1 + k % 89) * 5 % len(table)
    match k % 11:
        case 0:
            assert fails(model, table, rows + len(table) + k)
        case 1:
            assert fails(model, table.astype("f8"), rows)
        case 2:
            assert fails(model, table, rows, out=np.empty((len(rows) + 1, 2), "f4"))
        case 3:
            assert fails(model, table, str(k))
        case 4:
            out = np.empty((len(rows), 2), "f4")
            assert (model(table, rows, out=out) == table[rows]).all()
        case 5:
            assert (model(table[::-1], DlpackOnly(rows)) == table[::-1][rows]).all()
        case 6:
            # A capsule that no one takes.
            assert len(model.run_dlpack(table, rows)) == 1
        case _:
            assert (model(table, rows) == table[rows]).all()


def calls(device, folder):
    models = [
        compile_text(text, "cpu" if device == "loaded" else device) for text in (GATHER, WINDOW)
    ]
    if device == "loaded":
        for number, model in enumerate(models):
            model.save(f"{folder}/{number}.so")
            models[number] = tensor_opt.load(f"{folder}/{number}.so")
    gather, window = models
    x = np.arange(101, dtype="f4")

    def step(k):
        if k % 3:
            return call_gather(gather, k)
        y, twice = window(x, k, k)
        assert (y == x[k * k % 101 :]).all() and twice == 2 * k

    return step


def large_calls(device, folder):
    """Results of up to 16 MB, which start the threads."""
    model = compile_text(GATHER, device)
    table, rows = np.ones((3, 2), "f4"), np.zeros(1 << 21, np.int64)

    def step(k):
        count = 1 + k * 104_729 % len(rows)
        assert model(table, rows[:count])[-1, -1] == 1

    return step


def specializations(device, folder):
    """Each shape is another program, and only the latest are kept."""
    model = tensor_opt.compile(parse_onnx("(float[N] x) => (float[] y) { y = Squeeze(x) }"), device)

    def step(k):
        assert (model(np.ones(1000 + k, "f4")) == 1).all()

    return step


def compilations(device, folder):
    def step(k):
        size = 1000 + k
        graph = f"(float[{size}] x) => (float[{size}] y) {{ y = Neg(x) }}"
        match k % 8:
            case 1:
                assert fails(tensor_opt.compile, parse_onnx(graph.replace("Neg", f"No{k}")), device)
            case 2:
                assert fails(compile_text, f"func.func @main() {{ tx.no{k} }}", device)
            case 3:
                module = tensor_opt.import_model(parse_onnx(graph))
                assert fails(module.run_passes, f"no-{k}")
                assert "tx.neg" in str(module.run_passes("tx-simplify"))
            case _:
                model = tensor_opt.compile(parse_onnx(graph), device)
                assert (model(np.ones(size, "f4")) == -1).all()

    return step


def loads(device, folder):
    """Through a library, a pickle and the cache. A result outlives its model."""
    module = tensor_opt.Module.parse(GATHER)
    model = tensor_opt.compile(module, device, cache=folder)
    with open(f"{folder}/damaged.so", "wb") as damaged:
        damaged.write(b"\x7fELF")
    table, rows = np.ones((3, 2), "f4"), np.arange(3)

    def step(k):
        if k % 16 == 0:
            model.save(f"{folder}/m.so")
        assert fails(tensor_opt.load, f"{folder}/damaged.so")
        match k % 3:
            case 0:
                y = tensor_opt.load(f"{folder}/m.so")(table, rows)
            case 1:
                y = pickle.loads(pickle.dumps(model))(table, rows)
            case _:
                y = tensor_opt.compile(module, device, cache=folder)(table, rows)
        assert (y == 1).all()

    return step


class HeapInfo(ctypes.Structure):
    """glibc's `mallinfo2`."""

    _fields_ = [
        (name, ctypes.c_size_t)
        for name in "arena a b c mapped d e used free f".split()  # noqa: SIM905
    ]


def measure():
    gc.collect()
    # A thread that Python has joined takes a moment to end.
    time.sleep(0.1)
    get_heap = ctypes.CDLL(None).mallinfo2
    get_heap.restype = HeapInfo
    heap = get_heap()
    with open("/proc/self/maps") as maps:
        mappings = sum(1 for _ in maps)
    return {
        "heap": heap.used + heap.mapped,
        "resident": child.read_status("VmRSS"),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "threads": len(os.listdir("/proc/self/task")),
        "mappings": mappings,
    }


def run_steps(step, numbers):
    for k in numbers:
        step(k)


def measure_rounds(work, device, length, callers):
    """After a round that fills the caches, and after each of the others."""
    usages = []
    with tempfile.TemporaryDirectory() as folder:
        step = globals()[work](device, folder)
        for first in range(0, (ROUNDS + 1) * length, length):
            with ThreadPoolExecutor(callers) as pool:
                shares = [range(first + k, first + length, callers) for k in range(callers)]
                list(pool.map(run_steps, [step] * callers, shares))
            usages.append(measure())
    return usages


def check_flat(request, work, device, counts, callers=1, slack=1 << 20, drift=4096):
    """`counts` are those without and with --long.

    Bounded caches may still fill by `slack`. As live blocks are replaced, malloc rounds them
    otherwise, which may add `drift` in a round.
    """
    length = counts[request.config.getoption("long")] // ROUNDS
    usages = child.call(
        measure_rounds,
        *(work.__name__, device, length, callers),
        # Python's objects then count as the heap's.
        PYTHONMALLOC="malloc",
        TX_CACHE_DISABLE="" if work is loads else "1",
        TX_VULKAN_VALIDATE="",
    )
    growth = {name: usages[-1][name] - usages[0][name] for name in usages[0]}
    rounds = [after["heap"] - before["heap"] for before, after in itertools.pairwise(usages)]
    print(work.__name__, device, ROUNDS * length, growth, rounds)
    # A leak shows in every round, and no block has fewer than 32 bytes.
    assert min(rounds) <= drift + 2 * length, rounds
    assert growth["heap"] <= slack and growth["resident"] <= slack + (8 << 20), growth
    assert growth["descriptors"] <= 0 and growth["threads"] <= 0, growth
    # The C library may open an arena for a thread, and keep its stack.
    assert growth["mappings"] <= 4 * (callers + 1), growth


@pytest.mark.parametrize(
    "device", ["cpu", "interpreter", pytest.param("loaded", marks=pytest.mark.long)]
)
def test_calls_from_several_threads(request, device):
    check_flat(request, calls, device, (4_000, 100_000), CALLERS)


@pytest.mark.spread(2)
def test_calls_on_a_gpu(request, gpu):
    check_flat(request, calls, gpu, (400, 10_000), CALLERS)


@pytest.mark.long
def test_calls_with_large_results(request):
    """The pool may keep one more block of each size for each caller."""
    slack = CALLERS * (32 << 20)
    check_flat(request, large_calls, "cpu", (0, 2_000), CALLERS, slack, drift=slack)


@pytest.mark.parametrize("device", ["interpreter", pytest.param("cpu", marks=pytest.mark.long)])
def test_specializations(request, device):
    """The variants that are kept have up to 400,000 blocks."""
    check_flat(request, specializations, device, (128, 1_000), drift=48 << 10)


@pytest.mark.parametrize("device", ["cpu", pytest.param("interpreter", marks=pytest.mark.long)])
def test_compilations(request, device):
    check_flat(request, compilations, device, (32, 1_000))


def test_loads(request):
    check_flat(request, loads, "cpu", (24, 1_000))


@pytest.mark.long
@pytest.mark.parametrize("work", [compilations, loads])
def test_compilations_and_loads_on_a_gpu(request, gpu, work):
    check_flat(request, work, gpu, (0, 96))
