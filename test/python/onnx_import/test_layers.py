"""Convolutions, pools, norms and the other layers against ONNX Runtime, many to a model."""

import math

import numpy as np
import pytest
import tensor_opt
from onnx import TensorProto

from .graph import FORMS, Graph, check_calls, parse
from .ops import op_types
from .oracle import expect, run_onnxruntime, run_reference
from .test_sweep import pick

SWEEPS = []
SAME = "SAME_UPPER", "SAME_LOWER"


def sweep(*opsets):
    def register(build):
        SWEEPS.extend(
            pytest.param(build, n, n == opsets[-1], id=f"{build.__name__}-{n}") for n in opsets
        )
        return build

    return register


def counts(rng, shape, dtype="f4"):
    """Small whole numbers, whose sums are exact in any order, and which often tie."""
    return rng.integers(1, 8, shape).astype(dtype)


def noise(rng, shape, dtype="f4"):
    return rng.standard_normal(shape).astype(dtype)


class Window:
    """Random attributes of a window, and pixel sizes in which it fits."""

    def __init__(self, rng, auto_pad="NOTSET", dilates=True, overlaps=False):
        rank = pick(rng, 1, 2, 2, 3)
        self.taps = rng.integers(1, 4, rank)
        strides = rng.integers(1, self.taps + 1 if overlaps else 4, rank)
        self.attributes = {"strides": strides.tolist(), "auto_pad": auto_pad}
        dilations = rng.integers(1, 3, rank) if dilates else np.ones(rank, int)
        if dilates:
            self.attributes["dilations"] = dilations.tolist()
        self.spans = (self.taps - 1) * dilations + 1
        if auto_pad == "NOTSET":
            self.attributes["pads"] = rng.integers(0, np.tile(self.taps, 2)).tolist()
        self.pixels = ((1 if auto_pad in SAME else self.spans) + rng.integers(0, 5, rank)).tolist()

    def pooling(self):
        return self.attributes | {"kernel_shape": self.taps.tolist()}


def windows(rng, dilates=True):
    """ONNX Runtime gets SAME wrong with dilations, or with gaps between windows."""
    yield from (Window(rng, pad, dilates) for pad in ("NOTSET", "NOTSET", "VALID"))
    yield from (Window(rng, pad, dilates=False, overlaps=True) for pad in SAME)


def channels(rng):
    """Groups, inputs and outputs: dense, depthwise with and without a multiplier, or grouped."""
    return pick(rng, (1, 1, 1), (1, 3, 5), (3, 3, 3), (2, 2, 6), (2, 6, 4))


def filters(g, rng, shape, outputs):
    """Weights and a bias. The form "runtime" does not even know the weights' sizes."""
    make = g.input if g.form == "runtime" else g.constant
    return make(counts(rng, shape)), pick(rng, "", make(counts(rng, [outputs])))


@sweep(10, 22)
def convolutions(g, rng):
    for window in windows(rng):
        groups, inputs, outputs = channels(rng)
        x = g.input(counts(rng, [pick(rng, 1, 2), inputs, *window.pixels]))
        weights = filters(g, rng, [outputs, inputs // groups, *window.taps], outputs)
        attributes = pick(rng, window.attributes, window.pooling())
        g.output(g.Conv(x, *weights, group=groups, **attributes))


@sweep(10, 22)
def transposed_convolutions(g, rng):
    for window in [Window(rng, pad) for pad in ("NOTSET", "NOTSET", "VALID", *SAME)]:
        groups, inputs, outputs = channels(rng)
        x = g.input(counts(rng, [pick(rng, 1, 2), inputs, *window.pixels]))
        weights = filters(g, rng, [inputs, outputs // groups, *window.taps], outputs)
        attributes = pick(rng, window.attributes, window.pooling())
        strides = np.array(attributes["strides"])
        if pick(rng, False, True):
            full = (np.array(window.pixels) - 1) * strides + window.spans
            attributes["output_shape"] = np.maximum(full - rng.integers(0, strides), 1).tolist()
        else:
            attributes["output_padding"] = rng.integers(0, strides).tolist()
        g.output(g.ConvTranspose(x, *weights, group=groups, **attributes))
    # These pads crop more than the taps reach.
    x, weights = g.input(counts(rng, [1, 2, 6])), filters(g, rng, [2, 3, 2], 3)
    g.output(g.ConvTranspose(x, *weights, strides=[2], pads=[3, 4]))


@sweep(22)
def deformable_convolutions(g, rng):
    for groups, offset_groups in (1, 1), (2, 3):
        x = g.input(counts(rng, [2, 6, 5, 4]))
        weights, bias = filters(g, rng, [4, 6 // groups, 2, 3], 4)
        offsets = g.input(rng.integers(-12, 13, [2, offset_groups * 12, 2, 4]).astype("f4") / 4)
        mask = g.input(counts(rng, [2, offset_groups * 6, 2, 4])) if groups > 1 else ""
        window = {"strides": [2, 1], "dilations": [2, 1], "pads": [1, 0, 0, 2]}
        grouping = {"group": groups, "offset_group": offset_groups}
        g.output(g.DeformConv(x, weights, offsets, bias, mask, **window, **grouping))


def ceil_mode(g, rng, window, since=10):
    rounds = g.opset >= since and window.attributes["auto_pad"] not in SAME
    return {"ceil_mode": pick(rng, 0, 1, 1)} if rounds else {}


@sweep(8, 22)
def max_pools(g, rng):
    for window in windows(rng, dilates=g.opset >= 10):
        dtype = pick(rng, "f4", "f8", *["i1", "u1"] * (g.opset >= 12))
        values = counts(rng, [2, 2, *window.pixels], dtype)
        x = g.input(values if dtype == "u1" else -values)
        attributes = window.pooling() | ceil_mode(g, rng, window)
        for y in g.MaxPool(x, results=2, storage_order=pick(rng, 0, 1), **attributes):
            g.output(y)


@sweep(7, 19)
def average_pools(g, rng):
    for window in windows(rng, dilates=g.opset >= 19):
        x = g.input(counts(rng, [pick(rng, 1, 2), 2, *window.pixels]))
        attributes = window.pooling() | ceil_mode(g, rng, window)
        for includes in 0, 1:
            g.output(g.AveragePool(x, count_include_pad=includes, **attributes), "sum")


@sweep(18)
def other_pools(g, rng):
    for p in 1, 2, 3:
        window = Window(rng)
        x = g.input(noise(rng, [2, 3, *window.pixels]))
        g.output(g.LpPool(x, p=p, **window.pooling(), **ceil_mode(g, rng, window)), "aten")
        g.output(g.GlobalLpPool(x, p=p), "aten")
        g.output(g.GlobalAveragePool(x), "aten")
        g.output(g.GlobalMaxPool(x))
    window = {"kernel_shape": [2, 2], "strides": [2, 2]}
    for shape in [2, 2, 4, 6], [1, 3, 5, 3]:
        pooled = g.MaxPool(g.input(noise(rng, shape)), results=2, **window)
        g.output(g.MaxUnpool(*pooled, *[g.parameter(shape)] * (shape[-1] % 2), **window))


@sweep(22)
def empty_batches(g, rng):
    x = g.input(counts(rng, [0, 2, 4, 5]))
    g.output(g.Conv(x, *filters(g, rng, [3, 2, 3, 3], 3), strides=[2, 1], auto_pad="SAME_UPPER"))
    g.output(g.MaxPool(x, kernel_shape=[2, 3]))
    g.output(g.AveragePool(x, kernel_shape=[2, 3], pads=[1, 0, 0, 1]))
    g.output(g.GlobalAveragePool(x))
    g.output(g.LayerNormalization(x, noise(rng, [5])))


def parameters(g, rng, shape, count=2):
    return [g.parameter(rng.random(shape, "f4") + 0.5) for _ in range(count)]


@sweep(7, 9, 15)
def batch_norms(g, rng):
    for shape in [4], [3, 2], [1, 1, 1, 1], [2, 3, 2, 1, 4]:
        x = g.input(noise(rng, shape))
        statistics = parameters(g, rng, shape[1:2] or [1], 4)
        g.output(g.BatchNormalization(x, *statistics, epsilon=0.25), "aten")
    if g.opset == 7:
        g.output(g.BatchNormalization(x, *parameters(g, rng, shape[1:], 4), spatial=0), "aten")
    else:
        mode = {"training_mode": 1, "results": 3} if g.opset >= 14 else {"results": 5}
        # ONNX Runtime updates the statistics in place.
        fresh = [g.input(rng.random(3, "f4")) for _ in range(4)]
        for y in g.BatchNormalization(x, *fresh, momentum=0.75, **mode):
            g.output(y, "aten")


@sweep(18, 23)
def norms(g, rng):
    for shape in [2, 4, 5], [1, 6, 3, 2], [2, 2, 2, 1, 3]:
        x, axis = g.input(noise(rng, shape)), int(rng.integers(-len(shape), len(shape)))
        g.output(g.InstanceNormalization(x, *parameters(g, rng, shape[1]), epsilon=0.5), "aten")
        scales = parameters(g, rng, shape[axis:], pick(rng, 1, 2))
        for y in g.LayerNormalization(x, *scales, axis=axis, epsilon=0.5, results=3):
            g.output(y, "aten")
        scaled = shape[1] if g.opset >= 21 else 2
        y = g.GroupNormalization(x, *parameters(g, rng, scaled), num_groups=2, epsilon=0.5)
        g.output(y, "aten")
        g.output(g.LpNormalization(x, axis=axis, p=pick(rng, 1, 2)), "aten")
        g.output(g.MeanVarianceNormalization(x, axes=[1, 2]), "aten")
        if g.opset >= 23:
            g.output(g.RMSNormalization(x, scales[0], axis=axis), "aten")
    g.output(g.LpNormalization(g.input(np.zeros([2, 3], "f4"))))
    g.output(g.LRN(g.input(noise(rng, [2, 6, 2, 3])), size=5, alpha=0.5, bias=2.0), "aten")


@sweep(10, 22)
def dropouts(g, rng):
    x = g.input(noise(rng, [2, 3]))
    if g.opset < 12:
        g.output(g.Dropout(x, ratio=0.25))
        return
    for ratio, trains in (0.5, False), (0.0, True):
        for y in g.Dropout(x, g.parameter(ratio), g.parameter(trains), results=2):
            g.output(y)


@sweep(12)
def einsums(g, rng):
    equations = {
        "bqc,bchw->bqhw": ([2, 3, 4], [2, 4, 1, 5]),
        "...ij, ...jk": ([2, 1, 3, 4], [1, 5, 4, 2]),
        "ii->i": ([3, 3],),
        "ij,j,k->": ([2, 3], [3], [2]),
    }
    for equation, shapes in equations.items():
        g.output(g.Einsum(*(g.input(counts(rng, shape)) for shape in shapes), equation=equation))


@sweep(10, 21)
def quantized(g, rng):
    x = g.input(rng.integers(-600, 600, [2, 3, 5]).astype("f4") / 4)
    forms = [([], {})]
    if g.opset >= 21:
        forms += [([3], {}), ([5], {"axis": -1}), ([2, 3, 3], {"axis": 2, "block_size": 2})]
    for shape, attributes in forms:
        scale = g.parameter(np.float32(2.0 ** rng.integers(-1, 2, shape)))
        zero = g.parameter(counts(rng, shape, pick(rng, "u1", "i1")))
        steps = g.QuantizeLinear(x, scale, zero, **attributes)
        g.output(steps)
        g.output(g.DequantizeLinear(steps, scale, zero, **attributes))


@sweep(23)
def attentions(g, rng):
    q, k, v = (g.input(noise(rng, shape)) for shape in ([2, 4, 3, 8], [2, 2, 5, 8], [2, 2, 5, 6]))
    mask = np.array(rng.integers(0, 2, [3, 5]) + np.eye(3, 5), bool)
    g.output(g.Attention(q, k, v, g.input(mask), is_causal=1), "aten")
    g.output(g.Attention(q, k, v, g.input(noise(rng, [2, 1, 3, 5])), scale=0.25), "aten")
    packed = [g.input(noise(rng, [1, 3, 8])) for _ in range(3)]
    g.output(g.Attention(*packed, q_num_heads=2, kv_num_heads=2), "aten")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("build", "opset", "is_newest"), SWEEPS)
def test_matches_onnxruntime(build, opset, is_newest, form, devices, rng, request, supports):
    is_long = request.config.getoption("long")
    for _ in range(10 if is_long else 1):
        g = Graph(opset, form)
        build(g, rng)
        supports("onnx", *op_types(g.model().graph))
        expected = run_onnxruntime(g.model(), {name: x.copy() for name, x in g.feeds.items()})
        # Compiling is the cost, and the older opsets differ only on import.
        for device in devices if is_long or (is_newest and form != "runtime") else devices[:1]:
            g.check(device, expected)


@pytest.mark.parametrize("form", FORMS[:2])
def test_attention_broadcasts_a_mask_along_the_keys(form, device, rng):
    """The oracle gets the whole mask."""
    operands = [noise(rng, [1, 2, n, 4]) for n in (3, 5, 5)]
    mask = noise(rng, [3, 1])
    g, whole = Graph(23, form), Graph(23)
    for graph, given in (g, mask), (whole, np.repeat(mask, 5, 1)):
        graph.output(graph.Attention(*map(graph.input, [*operands, given])), "aten")
    g.check(device, run_onnxruntime(whole.model(), whole.feeds))


@pytest.mark.parametrize("form", FORMS[:2])
@pytest.mark.parametrize("auto_pad", SAME)
def test_same_padding_with_dilations_and_gaps(auto_pad, form, device, rng):
    """The oracle gets the pads that the specification's formula gives."""
    g, explicit = Graph(22, form), Graph(22)
    for window in Window(rng, auto_pad), Window(rng, auto_pad):
        x, weights = counts(rng, [1, 2, *window.pixels]), counts(rng, [3, 2, *window.taps])
        pixels, strides = np.array(window.pixels), np.array(window.attributes["strides"])
        total = np.maximum((-(-pixels // strides) - 1) * strides + window.spans - pixels, 0)
        low = (total + (auto_pad == "SAME_LOWER")) // 2
        g.output(g.Conv(g.input(x), weights, **window.pooling()))
        g.output(g.AveragePool(g.input(x), count_include_pad=1, **window.pooling()), "sum")
        padded = explicit.input(np.pad(x, [(0, 0), (0, 0), *zip(low, total - low, strict=True)]))
        valid = window.pooling() | {"auto_pad": "VALID"}
        explicit.output(explicit.Conv(padded, weights, **valid))
        explicit.output(explicit.AveragePool(padded, **valid))
    g.check(device, run_onnxruntime(explicit.model(), explicit.feeds))


def test_one_compilation_serves_every_size(device, rng):
    model = parse("""main (float[n, 1, h, w] x, float[2, 1, 3, 2] f) => (a, b, c, d, e) {
      a = Conv<auto_pad = "SAME_LOWER", strides = [2, 3]>(x, f)
      b, c = MaxPool<kernel_shape = [3, 2], strides = [2, 2], pads = [1, 1, 1, 1], ceil_mode = 1>(x)
      d = MaxPool<kernel_shape = [3, 3], strides = [2, 3], auto_pad = "SAME_UPPER">(x)
      e = ConvTranspose<strides = [2, 2], auto_pad = "SAME_UPPER">(a, f)
    }""")
    shapes = [[1 + n % 2, 1, n, 8 - n] for n in range(1, 8)]
    check_calls(model, device, [[-counts(rng, s), counts(rng, [2, 1, 3, 2])] for s in shapes])


@pytest.mark.parametrize("dtype", ["f2", "f8"])
@pytest.mark.parametrize("op", ["Conv", "AveragePool", "InstanceNormalization"])
def test_other_floats(op, dtype, device, rng):
    """Halves are rounded once, so sums and squares beyond their range do no harm."""
    g = Graph(22)
    x = g.input((rng.random([1, 2, 6, 5]) * 60000).astype(dtype))
    if op == "Conv":
        y = g.Conv(x, np.full([1, 2, 1, 1], 1, dtype), np.full([1], -60000, dtype))
    elif op == "AveragePool":
        y = g.AveragePool(x, kernel_shape=[3, 3])
    else:
        y = g.InstanceNormalization(x, *rng.random([2, 2]).astype(dtype))
    g.output(y, "aten")
    g.check(device, expect(g.model(), g.feeds, by_reference=dtype == "f8"))


def test_variance_survives_a_large_mean(device, rng):
    """The mean of the squares less the square of the mean would have no digit left."""
    g, x = Graph(21), np.float32(4096 + rng.integers(-4, 5, [2, 2, 32]) / 4)
    one, zero = np.ones(2, "f4"), np.zeros(2, "f4")
    g.output(g.LayerNormalization(g.input(x), np.ones(32, "f4")), "aten")
    g.output(g.InstanceNormalization(g.input(x), one, zero), "aten")
    g.output(g.GroupNormalization(g.input(x), one, zero, num_groups=2), "aten")
    centred = x - x.mean(-1, "f8", keepdims=True)
    g.check(device, [np.float32(centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-5))] * 3)


@pytest.mark.parametrize("form", FORMS[:2])
def test_maxima_of_odd_values(form, device):
    """A NaN wins, and padding does not, even against minus infinity."""
    g, low = Graph(22, form), -math.inf
    x = g.input([[[low, low, 1.0, math.nan, math.nan, 2.0]]])
    for y in g.MaxPool(x, kernel_shape=[2], strides=[2], pads=[1, 3], results=2):
        g.output(y)
    maxima = np.float32([[[low, 1, math.nan, 2, low]]])
    g.check(device, [maxima, np.int64([[[0, 2, 3, 5, -1]]])])


def test_even_response_window_reaches_further_up(device):
    g, x = Graph(), np.float32([[[1], [2], [3]]])
    g.output(g.LRN(g.input(x), size=2, alpha=2.0, beta=1.0), "aten")
    g.check(device, [x / np.float32([[[1 + 1 + 4], [1 + 4 + 9], [1 + 9]]])])


def test_statistics_have_the_stash_type(device, rng):
    g = Graph(17)
    x, scale = g.input(noise(rng, [3, 4], "f8")), noise(rng, [4], "f8")
    for y in g.LayerNormalization(x, scale, stash_type=TensorProto.FLOAT, results=3):
        g.output(y, "aten")
    result, *statistics = run_reference(g.model(), g.feeds)
    g.check(device, [result, *map(np.float32, statistics)])


def test_omitted_outputs_do_not_start_training():
    model = parse(
        "main (float[2, 1] x, float[1] p) => (y) { y = BatchNormalization(x, p, p, p, p) }", 9
    )
    model.graph.node[0].output.extend(["", ""])
    assert "tx.reduce" not in str(tensor_opt.import_model(model))
