"""Arguments for convolutions, pools and norms, as TensorFlow's CPU kernels take them."""

import numpy as np

from .draw import F32, FLOATS, I32, I64, case

WIDE = (F32, np.dtype("f8"))


def per_axis(d, count, most):
    return [1, *(d.int(1, most) for _ in range(count)), 1]


def draw_image(d, count, channels):
    return [d.pick(2, 1, 1, 0), *(d.pick(5, 4, 7, 3, 1, 2) for _ in range(count)), channels]


def draw_padding(d, limits=None):
    """With `limits`, one for each pixel axis, it may be explicit."""
    padding = d.pick("SAME", "VALID", *(["EXPLICIT"] if limits else []))
    if padding != "EXPLICIT":
        return {"padding": padding}
    amounts = [d.int(0, limit) for limit in limits for _ in range(2)]
    return {"padding": padding, "explicit_paddings": [0, 0, *amounts, 0, 0]}


def draw_sliding(d, window, limits):
    sliding = {"strides": per_axis(d, len(window) - 2, 3), **draw_padding(d, limits)}
    if len(window) == 5 and sliding["padding"] == "SAME":
        # A longer stride makes the 3-D kernels depart from TensorFlow's own rule.
        sliding["strides"] = [
            min(s, n + 1) for s, n in zip(sliding["strides"], window, strict=True)
        ]
    return sliding


def draw_convolution(d):
    """The shapes of the input and the filter, and the attributes."""
    count = 3 if "3D" in d.op else 2
    depth, outputs = d.int(1, 3), d.int(1, 3)
    groups = d.pick(1, 1, 2, 3) if d.op == "Conv2D" else 1
    window = per_axis(d, count, 3)
    taps, attributes = window[1:-1], draw_sliding(d, window, count == 2 and [3, 3])
    if "Depthwise" in d.op:
        attributes["strides"][2] = attributes["strides"][1]
    elif d.op == "Conv2D":
        attributes["dilations"] = per_axis(d, count, 2)
    return draw_image(d, count, depth * groups), [*taps, depth, outputs * groups], attributes


@case("Conv2D", "Conv3D", "DepthwiseConv2dNative", op_class="eigen")
def convolution(d):
    image, taps, attributes = draw_convolution(d)
    if taps[-2] > 1:
        image[-1] += d.fault()
    x = d.tensor(image, WIDE)
    return {"input": x, "filter": d.like(x, taps), **attributes}


def count_windows(image, taps, attributes):
    pads = attributes.get("explicit_paddings", [0] * 2 * len(image))
    for axis in range(1, len(image) - 1):
        stride = attributes["strides"][axis]
        span = (taps[axis - 1] - 1) * attributes.get("dilations", [1] * 5)[axis] + 1
        reach = image[axis] + pads[2 * axis] + pads[2 * axis + 1] - span
        yield max((image[axis] - 1 if attributes["padding"] == "SAME" else reach) // stride + 1, 0)


@case(
    "Conv2DBackpropInput",
    "Conv3DBackpropInputV2",
    "DepthwiseConv2dNativeBackpropInput",
    op_class="eigen",
)
def transposed(d):
    image, taps, attributes = draw_convolution(d)
    if "3D" in d.op:
        # Its kernel crashes on an empty operand.
        image = [max(n, least) for n, least in zip(image, [1, *taps[:3], 1], strict=True)]
    # TensorFlow checks nothing if the result is empty.
    windows = [n + d.fault() * (image[0] > 0) for n in count_windows(image, taps, attributes)]
    channels = taps[-1] * (taps[-2] if "Depthwise" in d.op else 1)
    x = d.tensor([image[0], *windows, channels], WIDE)
    sizes = image[1:3] if d.op == "Conv2DBackpropInput" and d.flag() else image
    return {
        "input_sizes": d.ints(sizes, I32),
        "filter": d.like(x, taps),
        "out_backprop": x,
        **attributes,
    }


def draw_pool(d, dtypes):
    count = 3 if "3D" in d.op else 2
    window = per_axis(d, count, 3)
    limits = d.op == "MaxPool" and [n - 1 for n in window[1:-1]]
    name = "value" if d.op == "AvgPool" else "input"
    image = draw_image(d, count, d.int(1, 3))
    if d.op == "MaxPoolWithArgmax":
        # Of the pools, it alone refuses an empty batch.
        image[0] = max(image[0], 1)
    return {name: d.tensor(image, dtypes), "ksize": window, **draw_sliding(d, window, limits)}


case("MaxPool")(lambda d: draw_pool(d, (*FLOATS, I32, np.dtype("u1"))))
case("MaxPool3D")(lambda d: draw_pool(d, F32))
case("AvgPool", "AvgPool3D", op_class="eigen")(lambda d: draw_pool(d, F32))


@case("MaxPoolV2")
def max_pool_v2(d):
    pool = draw_pool(d, WIDE)
    return pool | {name: d.ints(pool[name], I32) for name in ("ksize", "strides")}


@case("MaxPoolWithArgmax")
def max_pool_with_argmax(d):
    return draw_pool(d, WIDE) | {"Targmax": I64, "include_batch_in_index": d.flag()}


@case("LRN", op_class="eigen")
def local_response(d):
    return {
        "input": d.tensor(draw_image(d, 2, d.int(1, 7)), F32),
        "depth_radius": d.pick(1, 2, 5, 0),
        "bias": d.pick(1.0, 2.0),
        "alpha": d.pick(1.0, 0.25),
        "beta": d.pick(0.5, 0.75, 1.0),
    }
