"""Random graphs of several ops, which the compiler fuses. Frameworks run them op by op."""

import numpy as np
from harness import FLOATS

from sweep import draw, filter_cases, math_cases, sampling_cases, shape_cases
from sweep.draw import F32, between, coin, pick
from sweep.math_cases import BINARY, DIVISIONS, PREDICATES, UNARY
from sweep.program import value_of

MAX_ELEMENTS = 60_000
MAX_RANK = 5


def move(rng, x):
    steps = [
        shape_cases.reshape,
        shape_cases.transpose,
        shape_cases.broadcast,
        shape_cases.slice_,
        shape_cases.strided_slice,
        shape_cases.pad,
        shape_cases.tile,
    ]
    if value_of(x).ndim:
        steps += [shape_cases.concat, shape_cases.gather]
    return pick(rng, steps)(rng, x)


def partner(rng, x):
    """A second operand: a new input, `x` itself, or `x` flipped, so that `x` has two users."""
    value = value_of(x)
    if coin(rng):
        return draw.array(rng, value.shape, value.dtype)
    return shape_cases.slice_by(x, [pick(rng, [(0, n, 1), (n - 1, n, -1)]) for n in value.shape])


def compute(rng, x):
    """An elementwise op whose result is exact and that cannot fail."""
    dtype = value_of(x).dtype
    barred = ("pow",) if dtype in FLOATS else DIVISIONS
    op = pick(
        rng,
        [op for op, (types, _) in (UNARY | BINARY).items() if dtype in types and op not in barred],
    )
    if coin(rng, 0.2):
        return math_cases.cast(x, pick(rng, draw.ELEMENTS))
    if coin(rng, 0.2):
        condition = math_cases.compare(pick(rng, list(PREDICATES)), x, partner(rng, x))
        return math_cases.select(rng, x, condition)
    return math_cases.unary(op, x) if op in UNARY else math_cases.binary(op, x, partner(rng, x))


def shade(rng, x):
    """An elementwise op that keeps the scale of an image, and of its rounding errors."""
    return math_cases.binary(pick(rng, ["mul", "min", "max"]), x, partner(rng, x))


def sample(rng, x, kernels):
    value, kernel = value_of(x), pick(rng, kernels)
    if value.ndim < 2 or value.size == 0 or max(value.shape) > 70:
        return move(rng, x)
    if value.ndim == 4 and coin(rng):
        axes = sampling_cases.image_axes(rng)
        if kernel != "cubic" and value.dtype != draw.BOOL and coin(rng):
            return sampling_cases.crop_and_resize(rng, x, kernel, axes)
        padding = pick(rng, sampling_cases.PADDINGS)
        return sampling_cases.grid_sample(rng, x, kernel, padding, coin(rng), axes)
    if coin(rng):
        return sampling_cases.tf_resize(rng, x, kernel, pick(rng, sampling_cases.TF_FLAGS))
    return sampling_cases.onnx_resize(rng, x, kernel, pick(rng, sampling_cases.ONNX_COORDS))


def pool(rng, x):
    """A filter, a roi_align or a sample of a volume."""
    value = value_of(x)
    if value.ndim < 2 or value.size == 0 or max(value.shape) > 70:
        return move(rng, x)
    if value.ndim == 5 and coin(rng, 0.7):
        axes, points = (rng.permutation(4)[:3] + 1).tolist(), draw.shape(rng, 3)
        padding = pick(rng, sampling_cases.PADDINGS)
        return sampling_cases.grid_sample(rng, x, "linear", padding, coin(rng), axes, points)
    sizes = [between(rng, 2, 9), between(rng, 2, 20)]
    if value.ndim == 4 and coin(rng):
        boxes = np.sort(rng.integers(-4, 40, (between(rng, 1, 4), 4)) / 4).astype(F32)
        which, axes = rng.integers(0, len(value), len(boxes)), sampling_cases.image_axes(rng)
        return sampling_cases.roi_align(x, boxes, which, axes, sizes, ratio=between(rng, 0, 2))
    axes = rng.permutation(value.ndim)[:2].tolist()
    if coin(rng):
        return filter_cases.torch_area(x, axes, sizes)
    kernel = pick(rng, ["linear", "lanczos3"])
    return filter_cases.scale_and_translate(x, kernel, axes, sizes, coin(rng))


def grow(rng, x, steps):
    """The last of a chain of ops on `x`, and at times one from its middle too."""
    chain = [x]
    length = between(rng, 3, 6)
    while len(chain) <= length:
        case = pick(rng, steps)(rng, chain[-1])
        size, rank = case.expected.size, case.expected.ndim
        if size <= MAX_ELEMENTS and rank <= MAX_RANK and (size > 0 or coin(rng, 0.2)):
            chain.append(case)
    return [chain[-1], pick(rng, chain[1:-1])] if coin(rng, 0.3) else [chain[-1]]


def start(rng, rank, dtype):
    while True:
        x = draw.wild_array(rng, draw.shape(rng, rank), dtype)
        if x.size <= MAX_ELEMENTS // 8:
            return x


def test_moves(sweep, rng):
    def cases():
        for _ in range(25):
            yield from grow(rng, start(rng, between(rng, 1, 4), pick(rng, draw.ELEMENTS)), [move])

    sweep(cases)


def test_moves_arithmetic_and_nearest_sampling(sweep, rng):
    steps = [move, move, compute, compute, lambda rng, x: sample(rng, x, ["nearest"])]

    def cases():
        for _ in range(25):
            yield from grow(rng, start(rng, between(rng, 1, 4), pick(rng, draw.ELEMENTS)), steps)

    sweep(cases)


def test_image_pipelines(sweep, rng):
    steps = [move, shade, lambda rng, x: sample(rng, x, sampling_cases.KERNELS)]

    def cases():
        for _ in range(15):
            pixels = math_cases.cast(start(rng, 4, np.dtype("u1")), F32)
            scaled = math_cases.binary("div", pixels, np.full(pixels.expected.shape, 255, F32))
            yield from grow(rng, scaled, steps)

    sweep(cases)


def test_views_around_filters_and_pools(sweep, rng):
    steps = [shape_cases.transpose, shape_cases.slice_, move, shade, pool, pool]

    def cases():
        for _ in range(4):
            shape = [between(rng, 1, 7) for _ in range(between(rng, 4, 5))]
            yield from grow(rng, draw.array(rng, shape, F32), steps)

    sweep(cases)
