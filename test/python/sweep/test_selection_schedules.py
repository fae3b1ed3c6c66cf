"""Sorts, searches, scatters and checks on both sides of each choice of vectors and threads."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import tensor_opt
from harness import DEVICES, FLOATS, assert_matches, optimize, run

from sweep import draw, index_cases, selection_cases, shape_cases
from sweep.draw import F32, INT64_MAX
from sweep.program import Program
from sweep.selection_cases import ORDERS

WIDTHS = [np.dtype(name) for name in ("u1", "f2", "f4", "i8", "f8")]


def test_sorts_by_ranks_and_by_digits(sweep, rng):
    def draw_cases():
        shapes = [(2, 17), (2, 128), (2, 129), (2, 1001), (40, 2048)]
        for shape, dtype in zip(shapes, rng.permutation(WIDTHS), strict=True):
            x = draw.wild_array(rng, shape, dtype)
            yield selection_cases.sort(draw.pick(rng, ORDERS), x, 1)
        # Keys that take no pass, one pass, and all passes.
        spans = [(5, 5), (-3, 3), (draw.INT64_MIN, INT64_MAX)]
        x = np.stack([rng.integers(*span, 300, endpoint=True) for span in spans], axis=1)
        yield selection_cases.sort("smallest", x, 0)

    sweep(draw_cases)


def test_top_k_with_ties_at_the_cut(sweep, rng):
    def draw_cases():
        plans = [(31, 8), (32, 8), (73, 1), (1000, 9), (20_011, 300)]
        for (n, k), dtype in zip(plans, rng.permutation(WIDTHS), strict=True):
            edges = draw.edge_values(dtype)
            ordered = np.sort(draw.array(rng, n, dtype))
            lines = [ordered, ordered[::-1], draw.wild_array(rng, n, dtype), rng.choice(edges, n)]
            lines += [np.full(n, edges[end]) for end in (0, -1)]
            yield selection_cases.top_k(draw.pick(rng, ORDERS), np.stack(lines), 1, k)

    sweep(draw_cases)


def test_nonzero_across_blocks(sweep, rng):
    plans = [((73,), 1), ((16_384,), 0.5), ((16_385,), 1), ((7, 301, 103), 0.1)]
    sweep(lambda: (selection_cases.nonzero(rng.random(shape) < p) for shape, p in plans))


def test_nms_of_many_classes(sweep, rng):
    def draw_cases():
        corners = rng.random((2, 300, 2), F32) * 25
        boxes = np.concatenate([corners, corners + 1 + rng.random((2, 300, 2), F32) * 9], axis=2)
        scores = rng.random((2, 30, 300), F32) * rng.random((2, 30, 1), F32)
        for limit in (17, 1000):
            yield selection_cases.onnx_nms(boxes, scores, limit, 0.3, 0.2)

    sweep(draw_cases)


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_nms_thresholds_between_two_floats(dtype):
    boxes, scores, rows = f"tensor<1x3x4x{dtype}>", f"tensor<1x1x3x{dtype}>", "tensor<?x3xi64>"
    thresholds = ", ".join(f"%t{k}: f64" for k in range(2))
    model = f"""
    func.func @main(%b: {boxes}, %s: {scores}, {thresholds}) -> {rows} {{
      %k = arith.constant 3 : index
      %0 = tx.nms %b, %s limit %k iou %t0 above %t1 : {boxes}, {scores} -> {rows}
      return %0 : {rows}
    }}"""
    models = [tensor_opt.compile(tensor_opt.Module.parse(model, "nms"), on) for on in DEVICES]
    element = np.float32 if dtype == "f32" else np.float64
    corners = element([[[0, 0, 1, 2], [0, 0, 1, 1], [5, 5, 6, 6]]])
    values = [0.5, 0, -0.5, np.inf, -np.inf]
    near = [np.nextafter(x, to) for x in values for to in (-np.inf, x, np.inf)]
    for iou, above, score in itertools.product([*near, np.nan], [*near, np.nan], values):
        inputs = corners, element([[[1, 0.5, score]]]), np.asarray(iou), np.asarray(above)
        expected, actual = (model(*inputs) for model in models)
        assert_matches(actual, expected)


@pytest.mark.parametrize("combiner", ["replace", "sum", "max"])
def test_scatters_of_rows(combiner, sweep, rng):
    def draw_cases():
        plans = [(9, 5, 7), (9, 5, 73), (2, 5, 64), (3, 2, 70_000), (50, 2000, 75)]
        types = rng.permutation([*FLOATS, np.dtype("u1")])
        for (n, count, length), dtype in zip(plans, types, strict=True):
            x, updates = (draw.array(rng, (rows, length), dtype) for rows in (n, count))
            yield index_cases.scatter_nd(combiner, x, rng.integers(0, n, (count, 1)), updates)

    sweep(draw_cases)


def test_scatters_of_elements_on_threads(sweep, rng):
    def draw_cases():
        for shape, axis in [((2000, 97), 0), ((9, 40, 500), 1), ((300, 500), 1)]:
            x, updates = draw.array(rng, (2, *shape), F32)
            indices = rng.integers(0, shape[axis], shape)
            yield index_cases.scatter_elements("sum", x, indices, updates, axis)

    sweep(draw_cases)


def test_vectors_from_strided_operands(sweep, rng):
    def draw_cases():
        wide = draw.array(rng, (4, 150), F32)
        updates = shape_cases.slice_by(wide, [(0, 4, 1), (1, 75, 2)])
        yield index_cases.scatter_nd("sum", updates, np.int64([[3], [0], [3], [1]]), updates)
        entries = shape_cases.slice_by(rng.permutation(75).repeat(2), [(0, 75, 2)])
        yield replace(shape_cases.invert_permutation(entries.expected), operands={"x": entries})

    sweep(draw_cases)


def test_inverses_in_parts(sweep, rng):
    plans = [(73, "i8"), (2**17 - 1, "i4"), (2**17, "i8"), (200_003, "i4")]
    sweep(lambda: (shape_cases.invert_permutation(rng.permutation(n).astype(t)) for n, t in plans))


def test_portable_loops(rng):
    x = draw.wild_array(rng, (3, 100), F32)
    boxes = rng.random((2, 40, 4), F32)
    cases = [
        selection_cases.sort("largest", x, 1),
        selection_cases.top_k("smallest", x, 1, 7),
        selection_cases.nonzero(rng.random((3, 6000)) < 0.5),
        selection_cases.onnx_nms(boxes, rng.random((2, 3, 40), F32), 9, 0.3, 0.1),
        shape_cases.invert_permutation(rng.permutation(1500)),
        index_cases.scatter_elements("sum", x, rng.integers(0, 3, x.shape), x, 0),
    ]
    program = Program(cases, lambda: False)
    lowered = optimize(program.text, "--convert-tx-to-linalg=strategy=portable")
    results = run(lowered, program.inputs, "cpu", len(cases))
    for result, case in zip(results, cases, strict=True):
        assert_matches(result, case.expected)


def assert_same_errors(model, all_inputs):
    module = tensor_opt.Module.parse(model, "model.mlir")
    models = [tensor_opt.compile(module, device, threads=3) for device in DEVICES]
    for inputs in all_inputs:
        messages = set()
        for compiled in models:
            with pytest.raises(tensor_opt.Error) as error:
                compiled(*inputs)
            messages.add(str(error.value))
        assert len(messages) == 1, messages


def spoiled(valid, bad_values):
    """`valid` with bad values at the ends of vectors and blocks, alone and before another."""
    for position, bad in itertools.product([0, 63, 16_384, -9, -1], bad_values):
        for others in ([], [-1]):
            indices = valid.copy()
            indices.flat[others] = bad_values[0]
            indices.flat[position] = bad
            yield indices


@pytest.mark.parametrize("size", ["140001", "?"])
def test_first_offender_in_a_long_permutation(size, rng):
    vector = f"tensor<{size}xi32>"
    model = f"""
    func.func @main(%p: {vector}) -> {vector} {{
      %0 = tx.invert_permutation %p : {vector}
      return %0 : {vector}
    }}"""
    valid = rng.permutation(140_001).astype("i4")
    assert_same_errors(model, ([p] for p in spoiled(valid, [valid[7], -(2**31), 140_001])))


@pytest.mark.parametrize("size", ["20001", "?"])
@pytest.mark.parametrize("depth", [1, 2])
def test_first_offender_among_many_indices(size, depth, rng):
    table, tuples = f"tensor<{'9x' * (depth - 1)}5xf32>", f"tensor<{size}x{depth}xi64>"
    model = f"""
    func.func @main(%x: {table}, %i: {tuples}) -> tensor<{size}xf32> {{
      %0 = tx.gather_nd %x[%i] wrap_negative : {table}, {tuples} -> tensor<{size}xf32>
      return %0 : tensor<{size}xf32>
    }}"""
    x = np.zeros((9, 5)[-depth:], F32)
    valid = rng.integers(-5, 5, (20_001, depth))
    assert_same_errors(model, ([x, i] for i in spoiled(valid, [9, -10, 2**32, draw.INT64_MIN])))
