"""Every start, end and step on lengths 0 to 5, as constants and at run time."""

import itertools

import numpy as np
import pytest
import tensor_opt
from harness import assert_matches
from onnx_import.graph import Graph
from onnx_import.oracle import open_in_onnxruntime
from sweep.draw import INT64_MAX, INT64_MIN

STEPS = [1, 2, 3, 6, INT64_MAX, -1, -2, -3, -6, INT64_MIN]


def ranges(n):
    ends = [*range(-n - 2, n + 2), INT64_MIN, INT64_MAX]
    return list(itertools.product(ends, ends, STEPS))


def numbers(n):
    return np.arange(1, n + 1, dtype=np.int32)


def test_onnx_at_run_time(device):
    g = Graph(form="runtime")
    start, end, step = (g.parameter([1]) for _ in range(3))
    g.output(g.Slice(g.input(numbers(1)), start, end, [0], step))
    model, oracle = tensor_opt.compile(g.model(), device), open_in_onnxruntime(g.model())
    for n in range(6):
        for bounds in ranges(n):
            inputs = [*np.int64(bounds).reshape(3, 1), numbers(n)]
            (expected,) = oracle.run(None, dict(zip(g.feeds, inputs, strict=True)))
            assert_matches(model(*inputs), expected)


def test_strided_slice_at_run_time(device, tmp_path):
    (tmp_path / "m.mlir").write_text("""
        func.func @main(%x: tensor<?xi32>, %b: index, %e: index, %s: index) -> tensor<?xi32> {
          %y = tx.strided_slice %x begin [%b] end [%e] strides [%s] : tensor<?xi32> -> tensor<?xi32>
          return %y : tensor<?xi32>
        }""")
    model = tensor_opt.compile(tmp_path / "m.mlir", device)
    for n in range(6):
        for bounds in ranges(n):
            assert_matches(model(numbers(n), *np.int64(bounds)), numbers(n)[slice(*bounds)])


@pytest.mark.parametrize("n", range(6))
@pytest.mark.parametrize("source", ["constant", "static", "dynamic"])
def test_constant_bounds(source, n, check_simplified):
    g = Graph(form="dynamic" if source == "dynamic" else "static")
    x = g.constant(numbers(n)) if source == "constant" else g.input(numbers(n))
    for start, end, step in ranges(n):
        g.output(g.Slice(x, [start], [end], [0], [step]))
    check_simplified(g)


def test_negative_pads(device):
    g = Graph(form="runtime")
    g.output(g.Pad(g.input(numbers(1)), g.parameter([0, 0]), np.int32(-7)))
    model = tensor_opt.compile(g.model(), device)
    for n, low, high in itertools.product(range(6), range(-5, 3), range(-5, 3)):
        if n + min(low, 0) + min(high, 0) >= 0:
            kept = numbers(n)[max(-low, 0) : n + min(high, 0)]
            expected = np.pad(kept, (max(low, 0), max(high, 0)), constant_values=-7)
            assert_matches(model(numbers(n), np.int64([low, high])), expected)
