"""Where ONNX Runtime is not the oracle, and the specification's reference evaluator or NumPy is."""

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from .graph import FORMS, Graph, parse, run, run_error


@pytest.mark.parametrize("form", FORMS)
def test_matches_reference_evaluator(form, device, rng):
    g = Graph(20, form)
    x = g.input(rng.random([5, 7], "f4"))
    aligned = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    g.output(g.Resize(x, "", g.parameter([1.5, 0.5]), **aligned), "blend")
    cropped = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}
    flip = g.parameter([1.0, 0.0, 0.0, 0.5])
    g.output(g.Resize(x, flip, "", g.parameter([5, 7]), **cropped), "blend")
    pixels = g.input(np.uint8([[0, 255, 255, 0, 100]]))
    g.output(g.Resize(pixels, "", "", g.parameter([1, 10]), mode="cubic"))
    for mode in "reflect", "wrap":
        g.output(g.Pad(x, g.parameter([11, 0, 6, 9]), mode=mode))
    line, points = (
        g.input(rng.random([2, 3, 5], "f4")),
        g.input(rng.random([2, 4, 1], "f4") * 3 - 1.5),
    )
    for mode, padding in ("linear", "zeros"), ("nearest", "border"), ("cubic", "reflection"):
        g.output(g.GridSample(line, points, mode=mode, padding_mode=padding), "blend")
    volume = g.input(rng.random([1, 2, 3, 4, 5], "f4"))
    g.output(
        g.GridSample(volume, g.input(rng.random([1, 1, 2, 2, 3], "f4")), mode="cubic"), "blend"
    )
    g.output(g.Clip(g.input([np.inf, -np.inf]), 0.0))
    g.output(g.Mod(g.input([2**53 + 1]), g.parameter([2]), fmod=1))
    g.check(device, ReferenceEvaluator(g.model()).run(None, g.feeds))


@pytest.mark.parametrize("form", FORMS)
def test_matches_numpy(form, device):
    g, x = Graph(19, form), np.float32([1, 2, 3])
    g.output(g.Pad(g.input(x), g.parameter([-5, 4]), 9.0))
    values, amounts = np.uint8([255, 255]), np.uint8([8, 200])
    g.output(g.BitShift(g.input(values), g.input(amounts), direction="RIGHT"))
    g.output(g.NonZero(g.input(2.0)))
    g.output(g.TopK(g.input(x), g.parameter([2]), sorted=0, results=2)[0])
    g.output(g.OneHot(g.input([1.5, -0.5]), g.parameter(2), [0.0, 1.0]))
    padded = np.pad(x, (0, 4), constant_values=9)[5:]
    expected = [padded, values >> amounts, np.argwhere(np.float32(2)).T, np.sort(x)[:0:-1]]
    g.check(device, [*expected, np.eye(2, dtype="f4")[[1, 0]]])


def test_initializer_of_a_subgraph_hides_an_outer_one(device):
    model = parse("""main (bool c, float[1] x) => (y, z) <float[1] w = {1}> {
      y = If(c) <then_branch = a () => (p) <float[1] w = {5}> { p = Add(x, w) },
                 else_branch = b () => (x) {}>
      z = Add(x, w)
    }""")
    assert np.ravel(run(model, [np.True_, np.float32([2])], device)).tolist() == [2 + 5, 2 + 1]


def test_concat_checks_the_sizes_of_an_empty_input(device):
    g = Graph(form="dynamic")
    g.output(g.Concat(g.input(np.zeros([0, 0], "f4")), g.input([[1.0, 2.0]]), axis=0))
    assert "tx.concat at node 'n0'" in run_error(g.model(), g.feeds.values(), device)


def test_moved_batch_of_zero_stays_zero(device):
    """ONNX would copy the 6, and then refuse the reshape."""
    g = Graph(19)
    x = g.input(np.zeros([0, 6], "f4"), ["n", 6])
    g.output(g.Reshape(x, g.Concat([6], g.Shape(x, end=1), axis=0)))
    g.check(device, [np.zeros([6, 0], "f4")])
