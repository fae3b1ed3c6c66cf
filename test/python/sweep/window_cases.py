"""Cases of conv and pool, with PyTorch's and NumPy's values."""

import itertools

import numpy as np
import torch
from torch.nn import functional

from sweep.program import Case, value_of
from sweep.reduction_cases import COMBINERS, identity, widely

CONV_TYPES = " : {x.type}, {w.type} -> {result}"


def constant(array):
    elements = f'"0x{array.tobytes().hex()}"' if array.size else ""
    return Case(f"tx.constant dense<{elements}> : {{result}}", array)


def describe(lists):
    return " ".join(f"{name} {entries}" for name, entries in lists.items())


def get_slides(lists, count):
    """The stride, dilation, low, high and input dilation of each axis."""
    defaults = {"strides": 1, "dilations": 1, "low": 0, "high": 0, "input_dilations": 1}
    columns = [lists.get(name, [default] * count) for name, default in defaults.items()]
    return list(zip(*columns, strict=True))


def count_windows(n, taps, stride, dilation):
    return max((n - (taps - 1) * dilation - 1) // stride + 1, 0)


def spread(x, axis, slide, fill):
    """Dilates and pads one axis."""
    _, _, low, high, factor = slide
    length = max((x.shape[axis] - 1) * factor + 1, 0)
    result = np.full((*x.shape[:axis], low + length + high, *x.shape[axis + 1 :]), fill, x.dtype)
    np.moveaxis(result, axis, 0)[low : low + length : factor] = np.moveaxis(x, axis, 0)
    return result


def channels_first(x):
    return torch.tensor(x).movedim(-1, 1)


def conv(x, w, groups=1, op_class="exact", **lists):
    """PyTorch convolves an input whose zeros are stored."""
    count = value_of(x).ndim - 2
    slides = get_slides(lists, count)

    def compute(image, weights):
        for axis, slide in enumerate(slides, 1):
            image = spread(image, axis, slide, 0)
        sizes = zip(image.shape[1:], weights.shape, slides, strict=False)
        pixels = [count_windows(n, taps, *slide[:2]) for n, taps, slide in sizes]
        shape = (len(image), *pixels, weights.shape[-1])
        if 0 in shape or weights.size == 0:
            return np.zeros(shape)
        unit = (1,) * (3 - count)
        result = functional.conv3d(
            channels_first(image.reshape(len(image), *unit, *image.shape[1:])),
            torch.tensor(weights.reshape(unit + weights.shape)).permute(4, 3, 0, 1, 2),
            stride=(*unit, *(slide[0] for slide in slides)),
            dilation=(*unit, *(slide[1] for slide in slides)),
            groups=groups,
        )
        return result.movedim(1, -1).reshape(shape).numpy() + 0.0

    text = f"tx.conv {{x}}, {{w}} {describe(lists)} groups {groups}" + CONV_TYPES
    return Case(text, widely(compute, value_of(x), value_of(w)), {"x": x, "w": w}, op_class)


def conv_transpose(x, w, stride, padding=0, extra=0, dilation=1, groups=1):
    """PyTorch's `conv_transpose2d`, on square weights as `tx.conv` takes them."""
    taps, _, depth, outputs = value_of(w).shape
    by_group = torch.tensor(value_of(w)).flip(0, 1).reshape(taps, taps, depth, groups, -1)
    weights = by_group.permute(3, 2, 4, 0, 1).reshape(-1, outputs // groups, taps, taps)
    result = functional.conv_transpose2d(
        channels_first(x), weights, None, stride, padding, extra, groups, dilation
    )
    low = (taps - 1) * dilation - padding
    lists = {"dilations": dilation, "low": low, "high": low + extra, "input_dilations": stride}
    modes = describe({name: [entry] * 2 for name, entry in lists.items()})
    text = f"tx.conv {{x}}, {{w}} {modes} groups {groups}" + CONV_TYPES
    return Case(text, result.movedim(1, -1).numpy() + np.float32(0), {"x": x, "w": w})


def pool(combiner, x, axes, window, op_class="exact", **lists):
    """NumPy combines one slice of the padded input for each tap."""
    start = identity(combiner, value_of(x).dtype)
    slides = get_slides(lists, len(axes))

    def compute(image):
        shape = list(image.shape)
        for axis, taps, slide in zip(axes, window, slides, strict=True):
            image = spread(image, axis, slide, start)
            shape[axis] = count_windows(image.shape[axis], taps, *slide[:2])
        total = np.full(shape, start, image.dtype)
        for taps in itertools.product(*map(range, window)):
            ranges = [slice(None)] * image.ndim
            for axis, tap, (stride, dilation, *_) in zip(axes, taps, slides, strict=True):
                ranges[axis] = slice(tap * dilation, tap * dilation + shape[axis] * stride, stride)
            total = COMBINERS[combiner](total, image[tuple(ranges)])
        return total

    text = f"tx.pool {combiner} {{x}} axes {axes} window {window} {describe(lists)}"
    return Case(text + " : {x.type} -> {result}", widely(compute, value_of(x)), {"x": x}, op_class)
