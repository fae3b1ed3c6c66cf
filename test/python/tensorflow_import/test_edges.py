"""Cases that a short sweep is unlikely to draw, and where the importer departs from TensorFlow."""

import itertools
import math

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from harness import assert_matches

from .graphs import check_function, trace


def test_the_length_of_a_float_range(devices):
    tenths = itertools.product(range(-7, 8, 2), range(0, 40, 3), (1, 3))
    calls = [np.float32([a, a + n * step, step]) * np.float32(0.1) for a, n, step in tenths]
    check_function(trace(tf.range, *[tf.TensorSpec([])] * 3), calls, devices)


def test_reshape_infers_a_size_beside_zeros(devices):
    shapes = list(itertools.product((0, 2, 3), repeat=2))
    targets = list(itertools.product((-1, 0, 2, 3), repeat=2))
    calls = [(np.ones(shape, np.float32), np.int32(to)) for shape in shapes for to in targets]
    specs = tf.TensorSpec([None, None]), tf.TensorSpec([2], tf.int32)
    check_function(trace(tf.reshape, *specs), calls, devices)
    keeps_rows = trace(lambda x, to: tf.reshape(x, [tf.shape(x)[0], -1, to[1]]), *specs)
    check_function(keeps_rows, calls, devices)


def test_bilinear_resize_to_the_same_size_copies(devices):
    concrete = trace(lambda x: tf.image.resize(x, (1, 2)), tf.TensorSpec([1, 2, 1]))
    check_function(concrete, [(np.float32([[[np.inf], [1]]]),)], devices)


def test_equality_of_shapes_that_do_not_broadcast(devices):
    concrete = trace(lambda x, y: (x == y, x != y), tf.TensorSpec([2]), tf.TensorSpec([3]))
    check_function(concrete, [(np.ones(2, np.float32), np.ones(3, np.float32))], devices)


@pytest.mark.parametrize("op", ["SpaceToDepth", "DepthToSpace"])
def test_channels_first(op):
    """TensorFlow has no CPU kernel for this layout, so the other one is the oracle."""
    move, x = getattr(tf.raw_ops, op), np.arange(192, dtype=np.float32).reshape(1, 8, 4, 6)
    expected = tf.transpose(move(input=x.transpose(0, 2, 3, 1), block_size=2), (0, 3, 1, 2))
    concrete = trace(
        lambda x: move(input=x, block_size=2, data_format="NCHW"), tf.TensorSpec(x.shape)
    )
    assert_matches(tensor_opt.compile(concrete, "interpreter")(x), expected)


def test_integers_round_to_themselves():
    x = np.int32([3, -4])
    concrete = trace(lambda x: tf.raw_ops.Round(x=x), tf.TensorSpec([2], tf.int32))
    assert_matches(tensor_opt.compile(concrete, "interpreter")(x), x)


def test_angles_of_zeros_and_infinities(device):
    values = np.float32([0.0, -0.0, 1, -2, 1e-30, np.inf, -np.inf, np.nan])
    y, x = np.meshgrid(values, values)
    found = tensor_opt.compile(trace(tf.atan2, *[tf.TensorSpec(x.shape)] * 2), device)(y, x)
    expected = np.arctan2(y, x)
    assert_matches(found, expected, "eigen")
    is_number = ~np.isnan(expected)
    assert_matches(np.signbit(found[is_number]), np.signbit(expected[is_number]))


def test_the_tail_of_erfc_keeps_its_digits(device):
    x = np.linspace(-5, 9, 113, dtype=np.float32)
    found = tensor_opt.compile(trace(tf.math.erfc, tf.TensorSpec([None])), device)(x)
    assert_matches(found, np.float32([math.erfc(value) for value in x]), "function")


def test_a_map_over_nothing_is_empty(device):
    """TensorFlow refuses this, since it does not know the items' sizes."""
    concrete = trace(lambda x: tf.map_fn(tf.negative, x), tf.TensorSpec([None, None, 3]))
    found = tensor_opt.compile(concrete, device)(np.zeros((0, 0, 3), np.float32))
    assert found.shape == (0, 0, 3)
