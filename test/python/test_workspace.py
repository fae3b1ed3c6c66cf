"""Temporaries that share one allocation: their places, their values and their errors."""

import itertools
import random
import re

import numpy as np
import pytest
import tensor_opt
from harness import assert_matches


def plan(sizes, frees):
    """Buffer `k` has `sizes[k]` bytes, and is freed after buffer `frees[k]` is made, if ever."""
    freed = {}
    for k, step in enumerate(frees):
        freed.setdefault(step, []).append(k)
    lines = ["func.func @main(%n: index) {"]
    for step, size in enumerate(sizes):
        lines.append(f"%b{step} = memref.alloc({'%n' * (size == '?')}) : memref<{size}xui8>")
        lines += [f"memref.dealloc %b{k} : memref<{sizes[k]}xui8>" for k in freed.get(step, ())]
    module = tensor_opt.Module.parse("\n".join([*lines, "return }"]))
    return str(module.run_passes("func.func(tx-plan-workspace)"))


@pytest.mark.parametrize("seed", range(20))
def test_live_buffers_are_apart_and_the_peak_is_no_higher(seed):
    draw, count = random.Random(seed), 30
    sizes = [64 * draw.choice([1, 2, 3, 10, 50]) for _ in range(count)]
    frees = [min(k + draw.choice([1, 1, 2, 9]), count - 1) for k in range(count)]
    frees[-1] = None
    text = plan(sizes, frees)
    total = int(re.search(r"memref.alloc\(\) : memref<(\d+)xi8>", text)[1])
    made = re.findall(r"(?:alloc\(\)|view %\w+\[%c(\d+)\w*\]\[\]).*xui8>", text)
    offsets = {k: int(offset) for k, offset in enumerate(made) if offset}
    assert len(made) == count and len(offsets) > 1
    assert all(offset + sizes[k] <= total for k, offset in offsets.items())

    steps = [[k for k in range(step + 1) if step <= (frees[k] or count)] for step in range(count)]
    peak = max(sum(sizes[k] for k in live) for live in steps)
    for live in steps[min(offsets) : max(frees[k] for k in offsets) + 1]:
        assert total + sum(sizes[k] for k in live if k not in offsets) <= peak
        placed = sorted((offsets[k], sizes[k]) for k in live if k in offsets)
        assert all(
            start + size <= after for (start, size), (after, _) in itertools.pairwise(placed)
        )


@pytest.mark.parametrize("reach", [1, 2000], ids=["chain", "all live"])
def test_thousands_of_dynamic_buffers_take_linear_code(reach):
    count = 2000
    text = plan(["?"] * count, [min(k + reach, count - 1) for k in range(count)])
    assert (text.count("memref.alloc"), text.count("memref.view")) == (1, count)
    assert text.count("\n") < 30 * count


SCANS = """func.func @main(%x: tensor<?x?xi32>, %rows: index, %columns: index) -> tensor<i32> {
  %a = tx.scan sum %x axis 0 : tensor<?x?xi32>
  %b = tx.scan sum %a axis 1 : tensor<?x?xi32>
  %c = tx.scan sum %b axis 0 : tensor<?x?xi32>
  %first = tx.reduce sum %c axes [0, 1] : tensor<?x?xi32> -> tensor<i32>
  %d = tx.iota [%rows, %columns] axis 1 : tensor<?x?xi32>
  %e = tx.scan sum %d axis 1 : tensor<?x?xi32>
  %f = tx.scan sum %e axis 0 : tensor<?x?xi32>
  %second = tx.reduce sum %f axes [0, 1] : tensor<?x?xi32> -> tensor<i32>
  %y = tx.add %first, %second : tensor<i32>
  return %y : tensor<i32>
}"""


@pytest.fixture(scope="module")
def scans():
    module = tensor_opt.Module.parse(SCANS)
    return tensor_opt.compile(module), tensor_opt.compile(module, "interpreter")


def test_offsets_follow_the_sizes_of_each_call(scans):
    model, oracle = scans
    shapes = [(0, 5), (1, 1), (3, 17), (300, 70)]
    for shape, other in itertools.product(shapes, shapes):
        x = np.random.default_rng(0).integers(-9, 9, shape, "i4")
        assert_matches(model(x, *other), oracle(x, *other))


def test_a_bad_size_is_its_ops_error(scans):
    model, _ = scans
    x = np.ones((2, 2), "i4")
    with pytest.raises(tensor_opt.Error, match=r"^tx.iota at .*-3"):
        model(x, 4, -3)
    with pytest.raises(tensor_opt.Error, match=r"^tx\.\w+ at .*: out of memory: cannot allocate"):
        model(x, 2**29, 2**29)
