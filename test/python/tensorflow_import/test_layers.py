"""What the sweep of single ops leaves out of convolutions, pools and norms."""

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from harness import assert_matches
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from . import layer_cases  # noqa: F401 (it fills CASES)
from .draw import CASES, Draw
from .graphs import STATIC, assert_all_match, build, check_function, evaluate, trace

ops = tf.raw_ops
IMAGES = "input", "value", "out_backprop"
LISTS = "strides", "dilations", "ksize", "input_sizes", "explicit_paddings"


def quarters(rng, *shape):
    """Their products and sums are exact."""
    return (rng.integers(-12, 13, shape) / 4).astype(np.float32)


def to_channels_first(name, value):
    if name in IMAGES:
        return np.ascontiguousarray(np.moveaxis(value, -1, 1))
    if name not in LISTS or len(value) == 2:
        return value
    rows = np.reshape(value, (-1, 2 if name == "explicit_paddings" else 1))
    moved = np.concatenate([rows[:1], rows[-1:], rows[1:-1]]).ravel()
    return moved if isinstance(value, np.ndarray) else moved.tolist()


@pytest.mark.parametrize(
    "op",
    [
        *("Conv2D", "Conv3D", "DepthwiseConv2dNative", "Conv2DBackpropInput"),
        *("Conv3DBackpropInputV2", "DepthwiseConv2dNativeBackpropInput"),
        *("MaxPool", "MaxPoolV2", "MaxPool3D", "AvgPool", "AvgPool3D"),
    ],
)
def test_channels_first(op):
    """TensorFlow has no CPU kernels for this layout, so the other one is the oracle."""

    @settings(
        max_examples=8,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def sweep(data):
        last = CASES[op][0](Draw(data, op))
        name = next(name for name in IMAGES if name in last)
        expected = evaluate(lambda x: getattr(ops, op)(**last | {name: x}), [last[name]])
        assume(expected)
        first = {key: to_channels_first(key, value) for key, value in last.items()}
        first["data_format"] = "NCDHW" if "3D" in op else "NCHW"
        graph, outputs = build(
            lambda x: getattr(ops, op)(**first | {name: x}), [first[name]], [STATIC]
        )
        found = tensor_opt.compile(graph, "interpreter", outputs)(first[name])
        assert_matches(found, np.moveaxis(expected[0], -1, 1), CASES[op][1])

    sweep()


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
def test_images_of_any_size(padding, devices, rng):
    w = quarters(rng, 3, 2, 2, 4)

    def run(x):
        y = tf.nn.conv2d(x, w, 2, padding)
        return (
            y,
            tf.nn.conv2d_transpose(y, w, tf.shape(x), 2, padding),
            tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], padding, dilations=[2, 2]),
            tf.nn.conv1d(x[:, 0], w[0], 3, padding),
            tf.nn.max_pool2d(x, 3, 2, padding),
            tf.nn.avg_pool2d(x, (2, 3), 2, padding),
        )

    concrete = trace(run, tf.TensorSpec([None, None, None, 2]))
    calls = [(quarters(rng, *size, 2),) for size in [(1, 7, 8), (2, 6, 5), (1, 5, 3), (0, 5, 5)]]
    check_function(concrete, calls, devices, "eigen")


def test_dilations_that_the_cpu_kernels_lack(devices, rng):
    """TensorFlow's wrappers do without the attribute, and so are the oracle."""
    x, w = quarters(rng, 1, 6, 7, 5, 2), quarters(rng, 2, 3, 2, 2, 3)

    def run(x):
        options = {"padding": "SAME", "strides": [1] * 4, "dilations": [1, 2, 3, 1]}
        return (
            ops.Conv3D(
                input=x, filter=w, strides=[1] * 5, padding="SAME", dilations=[1, 2, 1, 3, 1]
            ),
            ops.DepthwiseConv2dNative(input=x[0], filter=w[0], **options),
            tf.nn.conv2d_transpose(x[0], w[0, ..., :2], x.shape[1:], 1, "SAME", dilations=2),
        )

    expected = (
        tf.nn.convolution(x, w, padding="SAME", dilations=[2, 1, 3]),
        tf.nn.depthwise_conv2d(x[0], w[0], [1] * 4, "SAME", dilations=[2, 3]),
        tf.nn.atrous_conv2d_transpose(x[0], w[0, ..., :2], x.shape[1:], 2, "SAME"),
    )
    for device in devices:
        model = tensor_opt.compile(trace(run, tf.TensorSpec(x.shape)), device)
        assert_all_match(model(x), expected, "eigen")


def test_a_stride_beyond_a_3d_window(devices, rng):
    """The CPU kernel would centre the windows. That of the 2-D op does not, nor does the manual."""
    x = quarters(rng, 2, 1, 6, 6, 2)
    concrete = trace(lambda x: tf.nn.max_pool3d(x, 1, 3, "SAME"), tf.TensorSpec(x.shape))
    expected = tf.nn.max_pool2d(x[:, 0], 1, 3, "SAME")[:, None]
    for device in devices:
        assert_matches(tensor_opt.compile(concrete, device)(x), expected)


def test_pool_of_channels(devices, rng):
    concrete = trace(
        lambda x: tf.nn.max_pool(x, [1, 1, 1, 3], [1, 1, 1, 3], "VALID"),
        tf.TensorSpec([2, 2, 3, 6]),
    )
    check_function(concrete, [(quarters(rng, 2, 2, 3, 6),)], devices)


@pytest.mark.parametrize(
    ("op", "layout", "dtype"),
    [
        ("FusedBatchNorm", "NHWC", np.float32),
        ("FusedBatchNormV2", "NCHW", np.float32),
        ("FusedBatchNormV3", "NHWC", np.float16),
        ("FusedBatchNormV3", "NCHW", np.float32),
        ("FusedBatchNormV3", "NDHWC", np.float32),
        ("FusedBatchNormV3", "NCDHW", np.float32),
    ],
)
def test_batch_norm(op, layout, dtype, devices, supports, rng):
    def run(x, *vectors):
        given = dict(zip(("scale", "offset", "mean", "variance"), vectors, strict=True))
        modes = [{"is_training": False, "epsilon": 0.01}, {}, {"exponential_avg_factor": 0.25}]
        # The other outputs serve only gradients.
        return [getattr(ops, op)(x=x, data_format=layout, **given, **mode)[:3] for mode in modes]

    def draw(size):
        x = quarters(rng, *(3 if axis == "C" else size for axis in layout)).astype(dtype)
        return x, *(rng.random((4, 3), np.float32) + 0.5)

    specs = tf.TensorSpec([None] * len(layout), dtype), *[tf.TensorSpec([3])] * 4
    supports("tensorflow", op)
    check_function(trace(run, *specs), [draw(3), draw(1)], devices, "aten")


W = np.ones((3, 3, 2, 4), np.float32)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: tf.nn.conv2d(x[..., :3], W, 1, "SAME"), "3 channels are no multiple of .* 2"),
        (lambda x: tf.nn.conv2d(x[:, :1], W, 1, "VALID"), "a window of 3 pixels exceeds 1"),
        (lambda x: tf.nn.conv2d(x, W, [2, 1, 1, 1], "SAME"), "cannot stride.* the batch"),
        (lambda x: tf.nn.conv2d(x, W, 2**30 + 1, "SAME"), "'strides' has 1073741825, which is not"),
        (lambda x: tf.nn.conv2d_transpose(x, W, [1, 7, 8, 2], 1, "VALID"), "make 5 windows, but"),
        (lambda x: tf.nn.conv2d_transpose(x, W, [2, 6, 6, 2], 1, "SAME"), "batch size is 2, but"),
        (lambda x: tf.nn.conv2d_transpose(x, W, -tf.shape(x), 1, "SAME"), "size -1 is out of"),
        (lambda x: tf.nn.max_pool2d(x, 2, 1, [[0, 0], [2, 0], [0, 0], [0, 0]]), "less than the"),
        (lambda x: ops.LRN(input=x, depth_radius=2**62), f"'depth_radius' must be .* {2**62}"),
        (lambda x: ops.Einsum(inputs=[x], equation="abc->a"), "'abc' do not fit rank 4"),
        (lambda x: ops.Einsum(inputs=[x], equation="abcd->aa"), "subscript 'a' is repeated"),
        (lambda x: ops.Einsum(inputs=[x], equation="a...->a"), "lacks the operands' ellipsis"),
        (lambda x: ops.Einsum(inputs=[x], equation="abc1->a"), "'abc1' must be letters"),
        (lambda x: ops.Einsum(inputs=[x, x], equation="abcd,dbce->a"), "has sizes 4 and 1"),
    ],
)
def test_invalid_layer(function, message):
    x = np.ones((1, 6, 6, 4), np.float32)
    graph, outputs = build(function, [x], [STATIC])
    with pytest.raises(tensor_opt.Error, match=f"node '.*{message}"):
        tensor_opt.compile(graph, "interpreter", outputs)
