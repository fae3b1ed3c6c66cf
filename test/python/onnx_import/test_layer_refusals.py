"""Layers whose attributes or shapes are wrong."""

import numpy as np
import pytest
from onnx import TensorProto

from .graph import Graph, import_error, run_error


def ones(*shape):
    return np.ones(shape, "f4")


FILTER, FOUR = ones(2, 4, 3, 3), ones(4)
WINDOW = {"kernel_shape": [2, 2]}

# Each takes a 1x4x5x6 image. These are found on import, whatever is known of its sizes.
BAD_NODES = {
    "ranks 4 and 3": lambda g, x: g.Conv(x, ones(2, 4, 3)),
    "one element type": lambda g, x: g.Conv(x, np.float64(FILTER)),
    "groups must be positive, but is 0": lambda g, x: g.ConvTranspose(x, FILTER, group=0),
    "strides must be from 1 to 2^30, but one is 0": lambda g, x: g.Conv(x, FILTER, strides=[1, 0]),
    f"dilations must be from 1 to 2^30, but one is {2**62}": lambda g, x: g.Conv(
        x, FILTER, dilations=[1, 2**62]
    ),
    "pads must be from 0 to 2^30, but one is -1": lambda g, x: g.Conv(x, FILTER, pads=[-1] * 4),
    "the window has 2 axes, but 3 strides": lambda g, x: g.Conv(x, FILTER, strides=[1] * 3),
    "two entries for each axis, but has 3": lambda g, x: g.Conv(x, FILTER, pads=[1] * 3),
    "exclude each other": lambda g, x: g.Conv(x, FILTER, pads=[1] * 4, auto_pad="VALID"),
    "gives 2 taps, but the weights have 3": lambda g, x: g.Conv(x, FILTER, **WINDOW),
    "'kernel_shape' has 1 entries": lambda g, x: g.Conv(x, FILTER, kernel_shape=[3]),
    "3 outputs do not make 2 groups": lambda g, x: g.Conv(x, ones(3, 2, 1, 1), group=2),
    "no taps": lambda g, x: g.Conv(x, ones(2, 4, 0, 3)),
    "the bias has 4 entries, but needs 2": lambda g, x: g.Conv(x, FILTER, FOUR),
    "the bias must have rank 1": lambda g, x: g.Conv(x, FILTER, ones(2, 1)),
    "'output_shape': size -1": lambda g, x: g.ConvTranspose(x, FILTER, output_shape=[-1, 2]),
    "but 1 output sizes": lambda g, x: g.ConvTranspose(x, ones(4, 1, 1, 1), output_shape=[5]),
    "output pads must be": lambda g, x: g.ConvTranspose(
        x, ones(4, 1, 1, 1), output_padding=[-1, 0]
    ),
    "the offsets must have rank 4": lambda g, x: g.DeformConv(x, FILTER, FOUR),
    "'kernel_shape' is missing": lambda g, x: g.MaxPool(x),
    "1 axes, but the input has 2": lambda g, x: g.MaxPool(x, kernel_shape=[2]),
    "window sizes must be from 1": lambda g, x: g.AveragePool(x, kernel_shape=[2, 0]),
    "'ceil_mode' must be 0 or 1": lambda g, x: g.MaxPool(x, ceil_mode=2, **WINDOW),
    "has 3 outputs, but computes 2": lambda g, x: g.MaxPool(x, results=3, **WINDOW)[0],
    "needs rank 3 or more": lambda g, x: g.MaxPool(FOUR, **WINDOW),
    "'p' must be positive": lambda g, x: g.LpPool(x, p=0, **WINDOW),
    "'p' must be 1 or 2": lambda g, x: g.LpNormalization(x, p=3),
    "'precision' must name a type of floats": lambda g, x: g.QuantizeLinear(
        x, ones(), precision=TensorProto.INT32
    ),
    "'output_dtype' must name a type of floats": lambda g, x: g.DequantizeLinear(
        np.ones(2, "i1"), ones(), output_dtype=TensorProto.BOOL
    ),
    "'size' must be positive": lambda g, x: g.LRN(x, size=0),
    "not in training mode": lambda g, x: g.BatchNormalization(x, *[FOUR] * 4, results=3)[0],
    "axis 4 is out of range": lambda g, x: g.LayerNormalization(x, FOUR, axis=4),
    "must name a float type": lambda g, x: g.LayerNormalization(x, ones(6), stash_type=7),
    "do not make 0 groups": lambda g, x: g.GroupNormalization(x, FOUR, FOUR, num_groups=0),
    "at random in training mode": lambda g, x: g.Dropout(x, 0.5, True),
    "must be from 0 to 3": lambda g, x: g.Attention(x, x, x, qk_matmul_output_mode=4),
    "or neither": lambda g, x: g.Attention(x, x, x, "", x),
    "'q_num_heads'": lambda g, x: g.Attention(*[ones(1, 2, 4)] * 3),
    "not the zero point's type": lambda g, x: g.QuantizeLinear(x, 1.0, np.int8(0), output_dtype=2),
}

# These wait for run time if the image's sizes do.
BAD_SIZES = {
    "input has 4 channels, but the weights take 3": lambda g, x: g.Conv(x, ones(2, 3, 1, 1)),
    "spans 7 pixels does not fit in 5 pixels with 1 of padding": lambda g, x: g.Conv(
        x, FILTER, dilations=[3, 1], pads=[1, 0, 0, 0]
    ),
    "spans 7 pixels does not fit in 6": lambda g, x: g.MaxPool(x, kernel_shape=[1, 7]),
    "4 channels, but the weights take 2": lambda g, x: g.ConvTranspose(x, FILTER),
    "4 channels do not make 3 groups": lambda g, x: g.ConvTranspose(x, ones(4, 1, 1, 1), group=3),
    "would have size -1": lambda g, x: g.ConvTranspose(x, ones(4, 1, 1, 1), pads=[3, 0, 3, 0]),
    "axis 3 of the offsets has size 1, but needs 4": lambda g, x: g.DeformConv(
        x, FILTER, ones(1, 18, 3, 1)
    ),
    "the mean has 1 entries, but needs 4": lambda g, x: g.BatchNormalization(x, *[ones(1)] * 4),
    "the scale has 5 entries": lambda g, x: g.InstanceNormalization(x, ones(5), ones(5)),
    "channels do not make 3 groups": lambda g, x: g.GroupNormalization(x, FOUR, FOUR, num_groups=3),
    "broadcast": lambda g, x: g.LayerNormalization(x, FOUR.cumsum()),
    "4 heads of queries cannot share 3": lambda g, x: g.Attention(x, *[ones(1, 3, 2, 6)] * 2),
    "the scale has 2 entries, but needs 4": lambda g, x: g.QuantizeLinear(x, ones(2)),
}


def one_node(build, form):
    g = Graph(24, form)
    g.output(build(g, g.input(ones(1, 4, 5, 6))))
    return g


@pytest.mark.parametrize("message", BAD_NODES | BAD_SIZES)
def test_error_on_import(message):
    for form in ["static", "dynamic"] if message in BAD_NODES else ["static"]:
        g = one_node((BAD_NODES | BAD_SIZES)[message], form)
        text = import_error(g.model())
        assert f"node 'n0' ({g.nodes[0].op_type}): " in text
        assert message in text


@pytest.mark.parametrize("message", BAD_SIZES)
def test_error_at_run_time(message, device):
    g = one_node(BAD_SIZES[message], "dynamic")
    text = run_error(g.model(), g.feeds.values(), device)
    assert "node 'n0'" in text
    assert message in text


def test_unknown_padding_mode():
    g = one_node(lambda g, x: g.Conv(x, FILTER, auto_pad="SAME"), "static")
    assert "Conv with auto_pad 'SAME': node 'n0'" in import_error(g.model())
