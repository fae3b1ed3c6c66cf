"""One total order, by value and then by lower index, and each candidate is visited once."""

import itertools

import numpy as np
import pytest
from sweep import draw, reduction_cases
from sweep import selection_cases as cases
from sweep.selection_cases import ORDERS


@pytest.mark.parametrize("order", ORDERS)
def test_ties_across_the_cut(order, sweep):
    """Every line of seven elements out of three values, cut at every place."""
    x = np.float32(list(itertools.product([-1, 0, 1], repeat=7)))
    sweep([cases.sort(order, x, 1), *(cases.top_k(order, x, 1, k) for k in range(8))])


def test_extreme_integers(sweep, rng):
    """Negation overflows at the least value, and a float cannot tell the neighbours apart."""

    def draw_cases():
        dtypes = map(np.dtype, ["i1", "i4", "i8", "u1", "u8"])
        for dtype, order in itertools.product(dtypes, ORDERS):
            info = np.iinfo(dtype)
            edges = [*draw.edge_values(dtype), info.max - 1, info.max // 2]
            x = rng.permuted(np.tile(np.array(edges, dtype), (4, 2)), axis=1)
            yield cases.top_k(order, x, 1, 5)
            yield reduction_cases.arg_reduce(order, x, 1)

    sweep(draw_cases())


def all_boxes():
    """Every box on a grid of 3 x 3 points: most are flipped or have no area."""
    return np.float32(list(itertools.product(range(3), repeat=4)))


def test_every_pair_of_degenerate_boxes(sweep):
    pairs = np.array(list(itertools.combinations_with_replacement(all_boxes(), 2)))
    scores = np.ones((len(pairs), 1, 2), np.float32)
    # Some overlaps are exactly the threshold, which must not suppress.
    for iou in (0, 0.5):
        sweep(
            [cases.torchvision_nms(pairs, scores, 2, iou), cases.onnx_nms(pairs, scores, 2, iou, 0)]
        )


def test_tied_scores_across_the_limit(sweep, rng):
    boxes = rng.permutation(all_boxes())[None]
    scores = rng.integers(0, 3, (1, 20, 81)).astype(np.float32)
    for limit in (4, 1000):
        sweep(
            [
                cases.torchvision_nms(boxes, scores, limit, 0.3),
                cases.onnx_nms(boxes, scores, limit, 0.3, above=0),
                cases.tensorflow_nms(boxes, scores, limit, 0.3, above=0),
            ]
        )
