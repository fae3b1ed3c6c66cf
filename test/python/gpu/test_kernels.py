"""Kernels whose threads work alone, at the sizes where their schedules and versions change."""

import itertools

import numpy as np
import pytest
import tensor_opt
import torch
from harness import assert_matches, run
from sweep.draw import array
from sweep.program import Case, check, value_of

F32 = np.dtype("f4")
TYPES = " : {x.type} -> {result}"


@pytest.fixture(params=["static", "dynamic"])
def verify(request, gpu):
    return lambda *cases: check(cases, lambda: request.param == "dynamic", [gpu])


def sliced(x, *ranges):
    """Each range is a start, a size and a stride."""
    picks = [np.int64([start + k * step for k in range(size)]) for start, size, step in ranges]
    starts, sizes, steps = map(list, zip(*ranges, strict=True))
    operands = {"x": x, "starts": starts, "sizes": sizes, "steps": steps}
    text = "tx.slice {x} {starts} {sizes} {steps}" + TYPES
    return Case(text, value_of(x)[np.ix_(*picks)], operands)


def padded(x, low, high):
    expected = np.pad(value_of(x), list(zip(low, high, strict=True)), constant_values=7)
    operands = {"x": x, "fill": np.array(7, expected.dtype), "low": low, "high": high}
    return Case("tx.pad {x} constant {fill} low {low} high {high}" + TYPES, expected, operands)


def reshaped(x, *sizes):
    operands = {"x": x, "sizes": list(sizes)}
    return Case("tx.reshape {x} to {sizes}" + TYPES, value_of(x).reshape(sizes), operands)


def joined(pieces, axis):
    operands = {f"x{k}": piece for k, piece in enumerate(pieces)}
    names, types = (", ".join(f"{{{name}{part}}}" for name in operands) for part in ("", ".type"))
    expected = np.concatenate([value_of(piece) for piece in pieces], axis)
    return Case(f"tx.concat {names} axis {axis} : {types} -> {{result}}", expected, operands)


def negated(x):
    return Case("tx.neg {x} : {result}", -value_of(x), {"x": x})


def flipped(x):
    return sliced(x, *[(size - 1, size, -1) for size in value_of(x).shape])


@pytest.mark.spread(2)
@pytest.mark.parametrize("dtype", ["?", "u1", "f2", "f4", "i8"])
def test_vectors_of_each_width(dtype, verify, rng):
    x = array(rng, (19, 96), np.dtype(dtype))
    verify(flipped(x), sliced(x, (1, 9, 2), (1, 48, 2)), sliced(x, (0, 19, 1), (3, 64, 1)))


def test_sizes_around_a_block(verify, rng):
    sizes = [(), (0,), (3, 0), (1,), (255,), (1024,), (1028,), (5, 3), (8, 2, 2)]
    verify(*[negated(array(rng, size, F32)) for size in sizes])


@pytest.mark.spread(2)
@pytest.mark.parametrize("size", [(1 << 20) + 3, (1 << 21) + 4])
def test_last_block_of_repeated_items(size, verify, rng):
    verify(flipped(array(rng, (size,), F32)))


def test_rows_that_are_not_aligned(verify, rng):
    """The results' rows fill vectors, but those of the input start anywhere."""
    x = array(rng, (6, 35), F32)
    verify(sliced(x, (0, 6, 1), (0, 32, 1)), sliced(x, (0, 6, 1), (0, 16, 2)))


def test_last_vector_ends_with_its_buffer(verify, rng):
    verify(sliced(array(rng, (31,), F32), (0, 16, 2)))


def test_borders_inside_and_between_vectors(verify, rng):
    x = array(rng, (5, 24), F32)
    verify(padded(x, [1, 4], [2, 8]), padded(x, [0, 3], [0, 5]), joined([x, flipped(x)], 1))


def test_channels_that_pick_phases(verify, rng):
    x = array(rng, (3, 12, 24), F32)
    phases = [sliced(x, (0, 3, 1), (i, 6, 2), (j, 12, 2)) for j in (0, 1) for i in (0, 1)]
    verify(joined(phases, 0))


@pytest.mark.parametrize("divisor", [1, 7, 64, 641])
def test_division_by_a_size(divisor, verify, rng):
    x = array(rng, (12, divisor), F32)
    verify(negated(reshaped(sliced(x, (11, 12, -1), (0, divisor, 1)), divisor, 12)))


@pytest.mark.parametrize("stride", [1 << 32, -(1 << 40) - 1, (1 << 62) + 5])
def test_huge_stride_of_one_row(stride, verify, rng):
    x = padded(array(rng, (6, 8), F32), [2, 0], [2, 0])
    verify(negated(sliced(x, (3, 1, stride), (0, 8, 1))))


@pytest.mark.spread(2)
@pytest.mark.parametrize("channels", [1, 3, 11])
def test_channels_share_their_taps(channels, verify, rng):
    x, grid = array(rng, (1, channels, 9, 13), F32), array(rng, (1, 183, 181, 2), F32) * 2.4 - 1.2
    expected = torch.grid_sampler(torch.tensor(x), torch.tensor(grid), 0, 0, False).numpy()
    text = "tx.grid_sample {x}, {grid} linear zeros axes [2, 3] : {x.type}, {grid.type} -> {result}"
    verify(Case(text, expected, {"x": x, "grid": grid}, "blend"))


@pytest.mark.spread(2)
def test_threads_take_several_parts_of_a_row(verify, rng):
    x, rows = array(rng, (50, 256), F32), rng.integers(0, 50, 2051)
    text = "tx.gather {x}[{rows}] axis 0 : {x.type}, {rows.type} -> {result}"
    verify(Case(text, x[rows], {"x": x, "rows": rows}))


HIGH_BITS = """
#map = affine_map<(i) -> (i)>
func.func @main(%x: tensor<?xi64>) -> (tensor<?xi64>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %big = arith.constant 3000000000 : index
  %n = tensor.dim %x, %c0 : tensor<?xi64>
  %integers = tensor.empty(%n) : tensor<?xi64>
  %floats = tensor.empty(%n) : tensor<?xf32>
  %a, %b = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]}
      outs(%integers, %floats : tensor<?xi64>, tensor<?xf32>) {
  ^bb0(%old_a: i64, %old_b: f32):
    %i = linalg.index 0 : index
    %v = tensor.extract %x[%i] : tensor<?xi64>
    %wide = arith.index_cast %v : i64 to index
    %low = arith.minsi %wide, %c9 : index
    %j = arith.maxsi %low, %c0 : index
    %picked = tensor.extract %x[%j] : tensor<?xi64>
    %far = arith.muli %i, %big : index
    %part = arith.divui %far, %n : index
    %whole = arith.index_cast %part : index to i64
    %f = arith.sitofp %whole : i64 to f32
    linalg.yield %picked, %f : i64, f32
  } -> (tensor<?xi64>, tensor<?xf32>)
  return %a, %b : tensor<?xi64>, tensor<?xf32>
}
"""


def test_indices_keep_their_high_bits(gpu):
    x = np.int64([1 << 32, (1 << 32) + 3, -(1 << 32) + 2, 1 << 31, -1, 5, 9, 10, 1 << 62, 0, 2])
    picked, parts = run(HIGH_BITS, [x], gpu, outputs=2)
    assert_matches(picked, x[x.clip(0, 9)])
    assert_matches(parts, (np.arange(x.size) * 3_000_000_000 // x.size).astype(F32))


FAR_BORDER = """
#map = affine_map<(i, j) -> (i, j)>
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>, %border: index) -> tensor<?x?xf32> {
  %z = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<?x?xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %before = arith.cmpi slt, %j, %border : index
    %source = arith.select %before, %x, %y : tensor<?x?xf32>
    %v = tensor.extract %source[%i, %j] : tensor<?x?xf32>
    linalg.yield %v : f32
  } -> tensor<?x?xf32>
  return %z : tensor<?x?xf32>
}
"""


def test_host_picks_the_version_for_an_index(gpu, rng):
    model = tensor_opt.compile(tensor_opt.Module.parse(FAR_BORDER, "model.mlir"), gpu)
    for width, border in itertools.product([40, 41], [5, 1 << 31, (1 << 32) + 5, 5 - (1 << 32)]):
        x, y = array(rng, (2, 9, width), F32)
        assert_matches(model(x, y, np.int64(border)), np.where(np.arange(width) < border, x, y))


@pytest.mark.parametrize("is_dynamic", [False, True], ids=["static", "dynamic"])
def test_far_rows(is_dynamic, pytestconfig, rng):
    """With --long they are past element 2^31, and lavapipe has no buffer so large."""
    x = np.zeros((4097, 1 << (19 if pytestconfig.getoption("long") else 9)), np.uint8)
    x[:, :32] = array(rng, (4097, 32), x.dtype)
    check([sliced(x, (4096, 9, -512), (0, 32, 1))], lambda: is_dynamic, ["cuda"])


def test_bytes_divided_by_a_constant(gpu):
    x = np.arange(256, dtype=np.uint8)
    pixels = Case("tx.cast {x}" + TYPES, x.astype(F32), {"x": x})

    def divided(divisor):
        constant = Case(
            f"tx.constant dense<{divisor:.8e}> : {{result}}", np.full(256, divisor, F32)
        )
        expected = pixels.expected / constant.expected
        return Case("tx.div {a}, {b} : {result}", expected, {"a": pixels, "b": constant})

    for divisor in (255, 127.5, 58.395, -255, 3e38):
        check([divided(divisor)], lambda: False, [gpu])
