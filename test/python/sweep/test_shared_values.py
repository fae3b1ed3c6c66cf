"""Random graphs whose values have several readers, among them ops that may write in place.

Every op's operands come from earlier ops where they can: a scatter's updates may be a view of its
own input, and its indices the rows of a nonzero.
"""

import math
from dataclasses import replace

import numpy as np
from harness import FLOATS, assert_matches, run

from sweep import (
    draw,
    filter_cases,
    index_cases,
    math_cases,
    reduction_cases,
    sampling_cases,
    selection_cases,
    shape_cases,
)
from sweep.draw import BOOL, F32, between, coin, pick
from sweep.program import Case, Program, value_of
from sweep.selection_cases import ORDERS

MAX_ELEMENTS = 3000
MAX_RANK = 4
I64 = np.dtype("i8")
# No float is ever -0, which NumPy's minimum and maximum do not tell from +0.
DTYPES = (I64, I64, np.dtype("i4"), np.dtype("u1"), F32, F32, np.dtype("f2"), BOOL)


def fed(case, **producers):
    """`case`, which was drawn on the values of `producers`, with them as its operands."""
    return replace(case, operands=case.operands | producers)


def constant(array):
    elements = (
        str(array.tolist()).lower() if array.dtype == BOOL else f'"0x{array.tobytes().hex()}"'
    )
    return Case(f"tx.constant dense<{elements * bool(array.size)}> : {{result}}", array)


def source(rng, array):
    return constant(array) if coin(rng, 0.3) else array


def combiner_for(rng, x, *more):
    """One that is exact in any order."""
    rounds = value_of(x).dtype in (*FLOATS, BOOL)
    return pick(rng, ["min", "max", *more, *(() if rounds else ("sum", "prod"))])


class Graph:
    """Each public method gives a new value made of `x` and of earlier values."""

    def __init__(self, rng):
        self.rng = rng
        shape = [pick(rng, [1, 2, 3, 4, 4, 9]) for _ in range(between(rng, 1, 3))]
        if coin(rng, 0.3):
            shape[-1] = 40
        array = draw.array(rng, shape, pick(rng, DTYPES))
        if coin(rng, 0.2):
            array = np.full_like(array, array.flat[0])
        self.values = [source(rng, array)]

    def _find(self, shape, dtype):
        """A tensor of this type, cut out of an earlier value if one is large enough."""
        rng, size = self.rng, math.prod(shape)
        large = [x for x in self.values if value_of(x).size >= size > 0]
        if not large or coin(rng, 0.15):
            return source(rng, draw.array(rng, shape, dtype))
        x = pick(rng, [x for x in large if value_of(x).dtype == dtype] or large)
        sizes = value_of(x).shape
        if len(sizes) != len(shape) or np.less(sizes, shape).any():
            x = shape_cases.reshape_to(x, [value_of(x).size])
            x = shape_cases.reshape_to(self._cut(x, [size]), list(shape))
        elif sizes != tuple(shape) or coin(rng):
            x = self._cut(x, shape)
        return x if value_of(x).dtype == dtype else math_cases.cast(x, dtype)

    def _cut(self, x, shape):
        ranges = []
        for n, size in zip(value_of(x).shape, shape, strict=True):
            start = between(self.rng, 0, n - size)
            ranges.append((start + size - 1, size, -1) if coin(self.rng, 0.2) else (start, size, 1))
        return shape_cases.slice_by(x, ranges)

    def _indices(self, drawn, sizes):
        """Indices below `sizes`, in the shape of `drawn`."""
        if drawn.size == 0 or coin(self.rng, 0.3):
            return source(self.rng, drawn)
        bounds = constant(np.broadcast_to(I64.type(sizes), drawn.shape).copy())
        return math_cases.binary("mod", self._find(drawn.shape, I64), bounds)

    def _tuples(self, x):
        shape, rng = value_of(x).shape, self.rng
        depth = between(rng, 1, len(shape))
        if coin(rng, 0.3):
            return self.nonzero(self._find(shape[:depth], value_of(x).dtype))
        return self._indices(index_cases.draw_tuples(rng, shape, 0, depth, False), shape[:depth])

    def _element_indices(self, x, axis):
        value = value_of(x)
        if coin(self.rng, 0.3):
            return self.order(x, axis)
        drawn = index_cases.draw_element_indices(self.rng, value.shape, axis, False)
        return self._indices(drawn, value.shape[axis])

    def _axis(self, x):
        return between(self.rng, 0, value_of(x).ndim - 1)

    def move(self, x):
        moves = [shape_cases.reshape, shape_cases.transpose, shape_cases.slice_]
        if coin(self.rng, 0.4):
            moves = [shape_cases.broadcast, shape_cases.concat, shape_cases.pad, shape_cases.gather]
        return pick(self.rng, moves)(self.rng, x)

    def compute(self, x):
        value = value_of(x)
        ops = (
            ["min", "max"] if value.dtype in FLOATS else ["xor"] if value.dtype == BOOL else ["sub"]
        )
        return math_cases.binary(pick(self.rng, ops), x, self._find(value.shape, value.dtype))

    def insert_slice(self, x):
        value, rng = value_of(x), self.rng
        strides = [pick(rng, [1, 1, 1, 2]) for _ in value.shape]
        starts = [between(rng, 0, n // 2) * coin(rng) for n in value.shape]
        room = [-((a - n) // k) for a, n, k in zip(starts, value.shape, strides, strict=True)]
        shape = [n if coin(rng) else between(rng, min(n, 1), n) for n in room]
        return shape_cases.insert_slice_at(x, self._find(shape, value.dtype), starts, strides)

    def scatter_nd(self, x):
        value, indices = value_of(x), self._tuples(x)
        *counts, depth = value_of(indices).shape
        updates = self._find((*counts, *value.shape[depth:]), value.dtype)
        return index_cases.scatter_nd(combiner_for(self.rng, x, "replace"), x, indices, updates)

    def scatter_elements(self, x):
        axis, combiner = self._axis(x), combiner_for(self.rng, x, "replace")
        indices = self._element_indices(x, axis)
        updates = self._find(value_of(indices).shape, value_of(x).dtype)
        return index_cases.scatter_elements(combiner, x, indices, updates, axis)

    def gather_nd(self, x):
        return index_cases.gather_nd(x, self._tuples(x))

    def gather_elements(self, x):
        axis = self._axis(x)
        return index_cases.gather_elements(x, self._element_indices(x, axis), axis)

    def reduce(self, x):
        value, rng = value_of(x), self.rng
        axes = rng.permutation(value.ndim)[: between(rng, 1, 2)].tolist()
        if value.shape[axes[0]] and coin(rng, 0.3):
            case = reduction_cases.arg_reduce(pick(rng, ORDERS), value, axes[0], coin(rng))
        elif value.dtype != BOOL and coin(rng):
            case = reduction_cases.scan(combiner_for(rng, x), value, axes[0], coin(rng), coin(rng))
        else:
            case = reduction_cases.reduce(combiner_for(rng, x), value, axes)
        return fed(case, x=x)

    def matmul(self, x):
        if value_of(x).ndim < 2:
            return self.move(x)
        *batch, _, k = value_of(x).shape
        a, b = math_cases.cast(x, I64), self._find((*batch, k, between(self.rng, 1, 9)), I64)
        return fed(reduction_cases.matmul(value_of(a), value_of(b)), a=a, b=b)

    def order(self, x, axis=None):
        value, rng = value_of(x), self.rng
        axis = self._axis(x) if axis is None else axis
        if coin(rng):
            return fed(selection_cases.sort(pick(rng, ORDERS), value, axis), x=x)
        k = between(rng, 0, value.shape[axis])
        return fed(selection_cases.top_k(pick(rng, ORDERS), value, axis, k), x=x)

    def unique(self, x):
        return fed(selection_cases.unique(value_of(x), self._axis(x), coin(self.rng)), x=x)

    def nonzero(self, x):
        value = value_of(x)
        mask = math_cases.compare("le", x, self._find(value.shape, value.dtype))
        return fed(selection_cases.nonzero(mask.expected), x=mask)

    def grow(self, steps):
        """The last value and some others, so that the rest are free to be overwritten."""
        rng, length = self.rng, between(self.rng, 4, 7)
        while len(self.values) < length:
            x = self.values[-1] if coin(rng, 0.6) else pick(rng, self.values)
            if value_of(x).ndim == 0:
                x = shape_cases.reshape_to(x, [1])
            case = pick(rng, steps)(self, x)
            size, rank = case.expected.size, case.expected.ndim
            if size <= MAX_ELEMENTS and rank <= MAX_RANK and (size > 0 or coin(rng, 0.2)):
                self.values.append(case)
        return [self.values[-1], *(x for x in self.values[1:-1] if coin(rng, 0.3))]


UPDATES = [Graph.insert_slice, Graph.scatter_nd, Graph.scatter_elements]
READERS = [Graph.move, Graph.compute, Graph.gather_nd, Graph.gather_elements, Graph.reduce]
SELECTIONS = [Graph.matmul, Graph.order, Graph.unique, Graph.nonzero]


def test_updates(sweep, rng):
    steps = [*UPDATES, Graph.insert_slice, Graph.move, Graph.compute]
    sweep(lambda: (case for _ in range(8) for case in Graph(rng).grow(steps)))


def test_all_ops(sweep, rng):
    steps = UPDATES + READERS + SELECTIONS
    sweep(lambda: (case for _ in range(8) for case in Graph(rng).grow(steps)))


def with_loop(program, rng):
    """The text of `program`, with its later ops in a loop whose trip count is a last argument."""
    header, *lines, last, _ = program.text.splitlines()
    types = last.split(" : ")[1]
    carried = types.split(", ")
    first = between(rng, 0, len(lines) - 1)
    starts = []
    for k, kind in enumerate(carried):
        static, zero = kind.replace("?", "1"), "0.0" if "f" in kind else "0"
        starts.append(f"%z{k} = tx.constant dense<{zero}> : {static}")
        starts.append(f"%e{k} = tensor.cast %z{k} : {static} to {kind}")
    inits = ", ".join(f"%c{k} = %e{k}" for k in range(len(carried)))
    return "\n".join(
        [
            header.replace(") ->", f"{', ' * bool(program.inputs)}%trips: index) ->"),
            "%zero = arith.constant 0 : index",
            "%one = arith.constant 1 : index",
            *lines[:first],
            *starts,
            f"%r:{len(carried)} = scf.for %i = %zero to %trips step %one",
            f"iter_args({inits}) -> ({types}) {{",
            *lines[first:],
            last.replace("return", "scf.yield") + "}",
            f"return {', '.join(f'%r#{k}' for k in range(len(carried)))} : {types}}}",
        ]
    )


def test_loops_leave_outer_values_alone(request, rng, devices):
    """Each trip computes the same, unless one writes into a value from before the loop."""
    for _ in range(60 if request.config.getoption("long") else 4):
        cases = Graph(rng).grow(UPDATES * 2 + READERS + SELECTIONS)
        dynamic = pick(rng, [0, 0.8])
        program = Program(cases, lambda dynamic=dynamic: coin(rng, dynamic))
        text = with_loop(program, rng)
        for device in devices:
            results = run(text, [*program.inputs, np.int64(3)], device, len(cases))
            for case, result in zip(cases, results, strict=True):
                assert_matches(result, case.expected)


def detect(rng):
    """Suppresses boxes, pools the kept ones, resamples them, and writes them into the image."""
    image = source(rng, draw.array(rng, (2, 3, 12, 14), F32))
    count = between(rng, 1, 9)
    corners = rng.integers(0, 7, (2, count, 2))
    boxes = np.concatenate([corners, corners + rng.integers(1, 7, corners.shape)], -1).astype(F32)
    scores = draw.array(rng, (2, 1, count), F32)
    rows = selection_cases.torchvision_nms(boxes, scores, pick(rng, [0, 1, 3, 100, 100]), 0.3)
    kept = len(rows.expected)
    places = shape_cases.slice_by(rows, [(0, kept, 1), (0, 2, 2)])
    chosen = index_cases.gather_nd(boxes, places)
    which = shape_cases.reshape_to(shape_cases.slice_by(rows, [(0, kept, 1), (0, 1, 1)]), [kept])
    pooled = sampling_cases.roi_align(
        image, chosen.expected, which.expected, [2, 3], [5, 6], 1.0, between(rng, 0, 2), coin(rng)
    )
    crops = fed(pooled, boxes=chosen, which=which)
    sizes = [between(rng, 2, 9), between(rng, 2, 9)]
    if coin(rng):
        crops = filter_cases.torch_antialias(crops, "linear", [2, 3], sizes)
    else:
        grid = sampling_cases.affine_grid(draw.array(rng, (kept, 2, 3), F32), sizes, coin(rng))
        crops = sampling_cases.grid_sample_by(crops, grid, "linear", "border", False, [2, 3])
    patch = fed(reduction_cases.reduce("max", crops.expected, [0]), x=crops)
    patch = shape_cases.reshape_to(patch, [1, 3, *sizes])
    return shape_cases.insert_slice_at(image, patch, [1, 0, 2, 3], [1, 1, 1, 1])


def test_detections(sweep, rng):
    sweep(lambda: (detect(rng) for _ in range(2)))
