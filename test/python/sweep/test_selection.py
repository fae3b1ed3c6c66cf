"""Sort, top_k, unique, nonzero and nms, on every element type. All are exact."""

import numpy as np
import pytest
from harness import FLOATS, run

from sweep import draw
from sweep import selection_cases as cases
from sweep.draw import INT64_MAX
from sweep.selection_cases import ORDERS


def lines(rng):
    """Tensors with an axis: unit and empty ones, a long one, and one of each type."""
    fixed = [((1,), 0), ((0,), 0), ((3, 0, 5), 1), ((3, 0, 5), 2), ((4, 1), 0), ((2, 3001), 1)]
    for shape, axis in fixed:
        yield draw.wild_array(rng, shape, draw.pick(rng, draw.ELEMENTS)), axis
    for dtype in draw.ELEMENTS:
        shape = draw.shape(rng, draw.between(rng, 1, 3))
        yield draw.wild_array(rng, shape, dtype), int(np.argmax(shape))


@pytest.mark.parametrize("order", ORDERS)
def test_sort(order, sweep, rng):
    sweep(lambda: (cases.sort(order, x, axis) for x, axis in lines(rng)))


def test_top_k(sweep, rng):
    def draw_cases():
        for x, axis in lines(rng):
            n = x.shape[axis]
            k = draw.pick(rng, [0, min(n, 1), n // 7, n // 3, n // 2, n])
            yield cases.top_k(draw.pick(rng, ORDERS), x, axis, k)

    sweep(draw_cases)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_unique(is_sorted, sweep, rng):
    def draw_cases():
        for x, axis in lines(rng):
            # Slices repeat, and differ late.
            n = x.shape[axis]
            x = np.where(rng.random(x.shape) < 0.9**x.ndim, x.ravel()[:1], x) if x.size else x
            yield cases.unique(x.take(rng.integers(0, max(n, 1), n), axis), axis, is_sorted)
        yield cases.unique(np.float32([np.nan, 0, 1, -0.0, np.nan, -np.inf, 1]), 0, is_sorted)

    sweep(draw_cases)


def test_nonzero(sweep, rng):
    def draw_cases():
        for shape in [(), (1,), (2, 3)]:
            yield from (cases.nonzero(np.full(shape, value)) for value in (False, True))
        for shape in [(0,), (3, 0, 5), *(draw.shape(rng, rank) for rank in range(1, 5))]:
            yield cases.nonzero(rng.random(shape) < rng.random())

    sweep(draw_cases)


def detections(rng, batch, classes, n, dtype=draw.F32):
    corners = rng.random((batch, n, 2)) * 10
    boxes = np.concatenate([corners, corners + 1 + rng.random((batch, n, 2)) * 6], axis=2)
    return boxes.astype(dtype), draw.array(rng, (batch, classes, n), dtype)


def test_nms_as_torchvision(sweep, rng):
    def draw_cases():
        for sizes in [(0, 2, 3), (2, 0, 3), (2, 2, 0), (1, 1, 1), (1, 1, 700)]:
            yield cases.torchvision_nms(*detections(rng, *sizes), INT64_MAX, 0.5)
        for dtype, limit in zip(FLOATS, [5, INT64_MAX, 0, 40], strict=True):
            boxes, scores = detections(rng, 2, 3, draw.width(rng), dtype)
            yield cases.torchvision_nms(boxes, scores.astype("f2"), limit, rng.random())
        for iou in (-0.5, 0, 1):
            yield cases.torchvision_nms(*detections(rng, 1, 1, 30), 30, iou)

    sweep(draw_cases)


def test_nms_as_onnx(sweep, rng):
    def draw_cases():
        for limit, above in [(3, 0.5), (1000, 0.1), (1000, 2)]:
            boxes, scores = detections(rng, 2, 3, 50)
            flipped = np.where(rng.random((2, 50, 1)) < 0.5, boxes[..., [2, 1, 0, 3]], boxes)
            yield cases.onnx_nms(flipped, scores, limit, rng.random() / 2, above)

    sweep(draw_cases)


def test_long_axes_of_empty_tensors_cost_nothing(device):
    x = np.zeros((2**40, 0, 2**10), np.float32)
    positions = "tensor<?x?x?xi64>"
    model = f"""
    func.func @main(%x: tensor<?x?x?xf32>) -> ({positions}, {positions}, tensor<?x?x?xf32>) {{
      %0 = tx.sort largest %x axis 0 : tensor<?x?x?xf32> -> {positions}
      %1 = tx.sort largest %x axis 1 : tensor<?x?x?xf32> -> {positions}
      %2 = tx.scan sum %x axis 0 : tensor<?x?x?xf32>
      return %0, %1, %2 : {positions}, {positions}, tensor<?x?x?xf32>
    }}"""
    assert [y.shape for y in run(model, [x], device, outputs=3)] == [x.shape] * 3
