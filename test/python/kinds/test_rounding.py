"""Each rounding has its tie rule, and each coordinate its order of operations. Pixels hold their
own numbers, so a result shows which were chosen, for every pair of sizes."""

import itertools

import numpy as np
import onnxruntime
import pytest
import tensorflow as tf
import torch
from harness import FLOATS, assert_matches
from onnx_import.graph import Graph
from sweep import filter_cases, math_cases, sampling_cases
from sweep.draw import F32
from sweep.sampling_cases import ONNX_COORDS, ONNX_ROUNDINGS

from .run_time import check_at_run_time, compile_text

# Here float32 and exact arithmetic, or multiplying and dividing, choose different pixels.
CLOSE_CALLS = [(14, 2), (2, 41), (14, 46), (8, 47), (20, 28), (26, 22)]


@pytest.fixture
def size_pairs(request):
    sizes = range(1, 65 if request.config.getoption("long") else 25)
    return [*itertools.product(sizes, repeat=2), *CLOSE_CALLS]


def ramp(n):
    return np.arange(n, dtype=F32)


def compile_resizes(modes, device, n="?", m="?"):
    """A model of a vector and a size, with a nearest resize for each of `modes`."""
    size, result = "%m" if m == "?" else m, f"tensor<{m}xf32>"
    lines = [
        f"%{k} = tx.resize %x nearest {coord} axes [0] to [{size}] {more}"
        f" : tensor<{n}xf32> -> {result}"
        for k, (coord, more) in enumerate(modes)
    ]
    types = ", ".join([result] * len(modes))
    lines.append(f"return {', '.join(f'%{k}' for k in range(len(modes)))} : {types}")
    head = f"func.func @main(%x: tensor<{n}xf32>, %m: index) -> ({types})"
    return compile_text(head + "{\n" + "\n".join(lines) + "\n}", device)


def check_choices(modes, oracle, size_pairs, devices):
    """Static sizes let the compiler compute the coordinates, so close calls run that way too."""
    for n, m in size_pairs:
        expected = np.reshape(oracle(n, m), (len(modes), m))
        for device in devices:
            models = [compile_resizes(modes, device)]
            if (n, m) in CLOSE_CALLS[:3]:
                models.append(compile_resizes(modes, device, n, m))
            for model in models:
                np.testing.assert_array_equal(model(ramp(n), m), expected, f"{n} to {m}, {device}")


def test_nearest_as_tensorflow(size_pairs, devices):
    def oracle(n, m):
        image = ramp(n).reshape(1, 1, n, 1)
        return [
            tf.raw_ops.ResizeNearestNeighbor(images=image, size=[1, m], **flags).numpy()
            for flags in ({}, {"align_corners": True}, {"half_pixel_centers": True})
        ]

    modes = [
        ("asymmetric", ""),
        ("align_corners", "rounding half_up"),
        ("tf_half_pixel_for_nn", ""),
    ]
    check_choices(modes, oracle, size_pairs, devices)


def test_nearest_as_pytorch(size_pairs, devices):
    def oracle(n, m):
        # Small images take the one kernel whose rounding is the same on every CPU.
        image = torch.tensor(ramp(n)).reshape(1, 1, 1, n)
        return [
            torch.nn.functional.interpolate(image, (1, m), mode=mode).numpy()
            for mode in ("nearest", "nearest-exact")
        ]

    check_choices([("asymmetric", ""), ("tf_half_pixel_for_nn", "")], oracle, size_pairs, devices)


def test_nearest_as_onnx_runtime(size_pairs, devices):
    modes = list(itertools.product(ONNX_COORDS[:-1], ONNX_ROUNDINGS))
    g = Graph(form="runtime")
    x, sizes = g.input(ramp(1)), g.parameter([1])
    for coord, rounding in modes:
        names = {"coordinate_transformation_mode": coord, "nearest_mode": ONNX_ROUNDINGS[rounding]}
        g.output(g.Resize(x, "", "", sizes, **names))
    session = onnxruntime.InferenceSession(g.model().SerializeToString())
    check_choices(
        [(coord, f"arith div rounding {rounding}") for coord, rounding in modes],
        lambda n, m: session.run(None, {x: ramp(n), sizes: np.int64([m])}),
        # ONNX Runtime copies an axis that keeps its size, and the importer sees to that.
        [(n, m) for n, m in size_pairs if n != m],
        devices,
    )


def test_edges_of_spans(size_pairs, devices):
    """These weights jump at an edge. Each row of the identity shows where one pixel goes."""

    def cases():
        for n, m in size_pairs[::5]:
            x = np.eye(n, dtype=F32)[:, None]
            yield filter_cases.scale_and_translate(x, "box", [1, 2], [1, m], True)
            yield filter_cases.scale_and_translate(x, "gaussian", [1, 2], [1, m], True)
            yield filter_cases.tf_area(x, [1, 2], [1, m])
            yield filter_cases.torch_area(x, [2], [m])

    check_at_run_time(cases(), devices)


def test_crops_round_ties_up(size_pairs, devices):
    """The whole box also loses its last sample to rounding for some sizes, as from 4 to 22."""
    boxes, which = np.float32([[0, 0, 1, 1], [0, 1, 1, 0], [0, 0.25, 1, 0.75]]), np.int32([0] * 3)
    check_at_run_time(
        (
            sampling_cases.crop_and_resize_by(
                ramp(n).reshape(1, 1, n, 1), boxes, which, "nearest", [1, 2], [1, m], -1.0
            )
            for n, m in [*size_pairs[::3], (4, 22)]
        ),
        devices,
    )


@pytest.mark.parametrize("align_corners", [False, True])
def test_grids_round_ties_to_even(align_corners, size_pairs, devices):
    """The identity's grid is full of ties, which one wrong bit in the grid would move."""
    identity = np.float32([[[1, 0, 0], [0, 1, 0]]])

    def cases():
        for n, m in size_pairs[::3]:
            grid = sampling_cases.affine_grid(identity, [1, m], align_corners)
            x = 1 + ramp(n).reshape(1, 1, 1, n)
            yield sampling_cases.grid_sample_by(x, grid, "nearest", "zeros", align_corners, [2, 3])

    check_at_run_time(cases(), devices)


def test_round_goes_to_even(sweep):
    halves = np.arange(-9, 10) / 2
    cases = []
    for dtype in FLOATS:
        ties = halves.astype(dtype)
        beside = [np.nextafter(ties, np.asarray(side, dtype)) for side in (-9, 9)]
        cases.append(math_cases.unary("round", np.concatenate([ties, *beside])))
        assert_matches(cases[-1].expected[: len(ties)], np.rint(halves).astype(dtype))
    sweep(cases)
