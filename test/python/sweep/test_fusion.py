"""Concats, pads and reshapes under the ops that absorb them, and kernels that merge."""

import numpy as np
import pytest
from harness import assert_matches, run

from sweep import draw, index_cases, math_cases, reduction_cases, sampling_cases, shape_cases
from sweep.draw import F32
from sweep.program import Case, value_of
from sweep.shape_cases import reshape_to, slice_by


def joined(pieces, axis):
    operands = {f"x{k}": piece for k, piece in enumerate(pieces)}
    names, types = (", ".join(f"{{{name}{part}}}" for name in operands) for part in ("", ".type"))
    expected = np.concatenate([value_of(piece) for piece in pieces], axis)
    return Case(f"tx.concat {names} axis {axis} : {types} -> {{result}}", expected, operands)


def padded(x, amounts, mode):
    low, high = (list(side) for side in zip(*amounts, strict=True))
    operands, options = {"x": x, "low": low, "high": high}, {}
    if mode == "constant":
        operands["fill"] = options["constant_values"] = np.asarray(7, value_of(x).dtype)
    text = f"tx.pad {{x}} {mode} {'{fill}' * bool(options)} low {{low}} high {{high}}"
    expected = np.pad(value_of(x), amounts, mode, **options)
    return Case(text + " : {x.type} -> {result}", expected, operands)


def transposed(x, order):
    text = f"tx.transpose {{x}} {list(order)} : {{x.type}} -> {{result}}"
    return Case(text, value_of(x).transpose(order), {"x": x})


def part(x, *slices):
    shape = value_of(x).shape
    ranges = [range(n)[s] for n, s in zip(shape, slices, strict=True)]
    return slice_by(x, [(r.start if r else 0, len(r), r.step) for r in ranges])


def rolled(x, shift, axis):
    rank = value_of(x).ndim
    halves = (slice(-shift, None), slice(-shift))
    return joined([part(x, *(h if k == axis else ALL for k in range(rank))) for h in halves], axis)


def negated(x):
    return math_cases.unary("neg", x)


def total(x, axes):
    case = reduction_cases.reduce("sum", value_of(x), axes)
    case.operands["x"] = x
    return case


def small(rng, *shape):
    """Whole numbers, whose sums are exact in any order."""
    return rng.integers(-99, 99, shape).astype(F32)


ALL = slice(None)


def test_readers_of_a_concat(sweep, rng):
    def draw_cases():
        for axis, lengths in [(0, (17, 0, 31)), (1, (9, 1, 40)), (0, (0, 48))]:

            def whole(axis=axis, lengths=lengths):
                shapes = [(n, 67) if axis == 0 else (67, n) for n in lengths]
                return joined([negated(small(rng, *shape)) for shape in shapes], axis)

            yield math_cases.unary("abs", whole())
            yield transposed(whole(), [1, 0])
            yield part(whole(), slice(None, None, -3), slice(1, None, 2))
            yield total(whole(), [draw.between(rng, 0, 1)])

    sweep(draw_cases)


def test_gathers_of_a_concat(sweep, rng):
    def draw_cases():
        for lengths, width in [((5, 0, 9, 1), 263), ((0, 12), 7), ((3, 4), 1)]:
            whole = joined([negated(small(rng, n, 3, width)) for n in lengths], 0)
            picks = rng.integers(0, sum(lengths), (40, 1))
            case = index_cases.gather_nd(whole.expected, picks)
            case.operands["x"] = whole
            yield case

    sweep(draw_cases)


def test_stacks_of_a_tensor_and_its_reversal(sweep, rng):
    """Loops must not collapse across a read that is reversed inside a branch."""

    def draw_cases():
        for rows in (32, 33):
            x = negated(small(rng, rows, 2, 1))
            back = part(x, ALL, slice(None, None, -1), ALL)
            yield joined([x, back, back, back], 2)

    sweep(draw_cases)


def test_stacks_and_their_parts(sweep, rng):
    def draw_cases():
        for count, dtype in [(2, F32), (3, np.dtype("u1")), (4, np.dtype("i2")), (5, F32)]:
            x = draw.array(rng, (5, 37, count), dtype)
            planes = [part(x, ALL, ALL, slice(k, k + 1)) for k in range(count)]
            yield from planes
            yield joined(planes[:1] + [draw.array(rng, (5, 37, 1), dtype) for _ in planes[1:]], 2)

    sweep(draw_cases)


def test_space_to_depth(sweep, rng):
    def draw_cases():
        for width, dtype in [(2, F32), (14, F32), (18, np.dtype("f8")), (66, np.dtype("u1"))]:
            x = draw.array(rng, (2, 6, width), dtype)
            halves = slice(0, None, 2), slice(1, None, 2)
            yield joined([part(x, ALL, rows, columns) for columns in halves for rows in halves], 0)

    sweep(draw_cases)


def test_rolled_windows(sweep, rng):
    def draw_cases():
        for channels in (1, 50):
            x = rolled(rolled(negated(small(rng, 12, 15, channels)), 2, 0), 14, 1)
            yield transposed(reshape_to(x, [4, 3, 5, 3, channels]), [0, 2, 1, 3, 4])
        x = small(rng, 40, 70)
        yield math_cases.binary("sub", rolled(rolled(x, 39, 0), 9, 1), x)

    sweep(draw_cases)


@pytest.mark.parametrize("mode", ["constant", "reflect", "edge", "wrap"])
def test_differences_across_a_pad(mode, sweep, rng):
    def draw_cases():
        for shape, amounts in [((70, 90), [(1, 1), (2, 0)]), ((2, 3), [(0, 0), (5, 9)])]:
            x = padded(small(rng, *shape), amounts, mode)
            yield math_cases.binary("sub", part(x, ALL, slice(2, None)), part(x, ALL, slice(-2)))

    sweep(draw_cases)


def test_sampler_of_a_concat(sweep, rng):
    def draw_cases():
        grid = rng.uniform(-1.2, 1.2, (1, 9, 33, 2)).astype(F32)
        for axis in (1, 3):
            x = joined([draw.array(rng, (1, 2, 20, 30), F32) for _ in range(2)], axis)
            yield sampling_cases.grid_sample_by(x, grid, "linear", "zeros", False, [2, 3])

    sweep(draw_cases)


def test_loops_split_at_factors(sweep, rng):
    def shuffled(rows, columns, factor):
        x = transposed(small(rng, factor, factor, rows, columns), [2, 0, 3, 1])
        return reshape_to(x, [rows * factor, columns * factor])

    def draw_cases():
        for sizes in [(3, 33, 2), (2, 8, 3), (1, 32, 4), (3, 0, 2), (2, 9, 5)]:
            x = shuffled(*sizes)
            yield math_cases.binary("add", x, small(rng, *x.expected.shape))
        yield joined([shuffled(3, 40, 2), shuffled(3, 16, 2)], 1)
        yield negated(shape_cases.tile(rng, small(rng, 3, 40)))

    sweep(draw_cases)


def test_concats_of_many_dynamic_pieces(rng):
    """Their offsets are sums on which LLVM's greedy register allocator gives up."""
    count, matrix = 40, "tensor<?x?xf32>"
    names = [f"%x{k}" for k in range(2 * count)]
    types = ", ".join([matrix] * count)
    text = f"""func.func @main({", ".join(f"{name}: {matrix}" for name in names)}) -> {matrix} {{
      %a = tx.concat {", ".join(names[:count])} axis 0 : {types} -> {matrix}
      %b = tx.concat {", ".join(names[count:])} axis 0 : {types} -> {matrix}
      %y = tx.add %a, %b : {matrix}
      return %y : {matrix}
    }}"""
    first = [small(rng, k % 7, 9) for k in range(count)]
    second = first[::-1]
    (y,) = run(text, first + second, "cpu")
    assert_matches(y, np.concatenate(first) + np.concatenate(second))
