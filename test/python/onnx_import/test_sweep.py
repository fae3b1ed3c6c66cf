"""Edge cases of shapes, slices and sampling against ONNX Runtime, many to a model."""

import itertools
import math

import numpy as np
import pytest
from onnx import TensorProto

from .graph import FORMS, Graph
from .ops import op_types

END, FRONT = 2**63 - 1, -(2**63)
SWEEPS = []


def sweep(*opsets):
    def register(build):
        SWEEPS.extend(
            pytest.param(build, opset, id=f"{build.__name__}-{opset}") for opset in opsets
        )
        return build

    return register


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def data(rng, shape, dtype="f4"):
    if np.dtype(dtype).kind == "f":
        return np.asarray(rng.random(shape), dtype)
    return np.asarray(rng.integers(0, 2 if dtype == "?" else 100, shape), dtype)


def shapes(rng, count, least_rank=0):
    """The usual suspects, then random shapes."""
    fixed = [shape for shape in ([], [1, 1], [2, 0, 3]) if len(shape) >= least_rank]
    return fixed + [rng.integers(1, 6, rng.integers(1, 5)).tolist() for _ in range(count)]


def some_axes(rng, rank, negative):
    axes = rng.permutation(rank)[: rng.integers(1, rank + 1)]
    return (axes - rank * rng.integers(0, 1 + negative, len(axes))).tolist()


def with_axes(g, op, x, axes):
    return getattr(g, op)(x, axes) if g.opset >= 13 else getattr(g, op)(x, axes=axes)


@sweep(7, 21)
def reshapes(g, rng):
    for shape in shapes(rng, 2):
        x, rank = g.input(data(rng, shape)), len(shape)
        g.output(g.Reshape(x, g.parameter([-1])))
        g.output(g.Flatten(x, axis=rng.integers(-rank * (g.opset >= 11), rank + 1)))
        g.output(g.Transpose(x, perm=rng.permutation(rank).tolist()) if rank else g.Transpose(x))
        axes = some_axes(rng, rank + 1, g.opset >= 11)[:1]
        wider = with_axes(g, "Unsqueeze", x, axes)
        g.output(wider)
        g.output(with_axes(g, "Squeeze", wider, axes))
    x = g.input(data(rng, [2, 3, 4]))
    for shape in [0, -1], [4, 0, 2], [-1, 0, 0, 1], [24]:
        g.output(g.Reshape(x, g.parameter(shape)))
    g.output(g.Transpose(x))
    g.output(g.Flatten(g.Identity(x)))
    g.output(with_axes(g, "Unsqueeze", x, [4, 0]))
    g.output(g.Squeeze(g.input(data(rng, [1, 3, 1]), [1, 3, 1])))
    g.output(g.Reshape(g.input(data(rng, [1])), g.parameter([])))
    if g.opset >= 14:
        g.output(g.Reshape(g.input(data(rng, [3, 0])), g.parameter([0, 5]), allowzero=1))


@sweep(9, 21)
def repeats(g, rng):
    for shape in shapes(rng, 2):
        x = g.input(data(rng, shape, pick(rng, "f4", "i8", "?")))
        wanted = [pick(rng, 1, size) if size != 1 else pick(rng, 1, 3) for size in shape]
        g.output(g.Expand(x, g.parameter(pick(rng, [2, *wanted], wanted, wanted[1:]))))
        g.output(g.Tile(x, g.parameter(rng.integers(0, 4, len(shape)))))
        value = pick(rng, {}, {"value": TensorProto(data_type=6, dims=[1], int32_data=[-7])})
        g.output(g.ConstantOfShape(g.parameter(shape), **value))


@sweep(9, 13)
def slices(g, rng):
    bounds = [*range(-7, 8), END, FRONT, 2**31 - 1, 2**32 + 1]
    for shape in shapes(rng, 18, least_rank=1):
        x = g.input(data(rng, shape))
        axes = some_axes(rng, len(shape), g.opset >= 11)[:2]
        starts, ends = ([pick(rng, *bounds) for _ in axes] for _ in range(2))
        if g.opset < 10:
            g.output(g.Slice(x, starts=starts, ends=ends, axes=axes))
            continue
        steps = [pick(rng, 1, 2, -1, -1, -2, -3, END) for _ in axes]
        g.output(g.Slice(x, g.parameter(starts), g.parameter(ends), axes, g.parameter(steps)))
    x = g.input(data(rng, [5, 2]))
    if g.opset < 10:
        g.output(g.Slice(x, starts=[1], ends=[-1]))
        return
    g.output(g.Slice(x, g.parameter(np.int32([1])), g.parameter(np.int32([-1]))))
    for start, end in (-9, -9), (-1, END), (3, 2**31 - 1), (END, FRONT):
        g.output(g.Slice(x, g.parameter([start]), g.parameter([end]), "", g.parameter([-1])))


@sweep(11, 13, 18)
def splits_and_concats(g, rng):
    for shape in shapes(rng, 1, least_rank=1):
        axis = rng.integers(-len(shape), len(shape))
        x, first = g.input(data(rng, shape)), int(rng.integers(shape[axis] + 1))
        sizes = [first, shape[axis] - first]
        if g.opset >= 13:
            parts = g.Split(x, g.parameter(sizes), axis=axis, results=2)
        else:
            parts = g.Split(x, split=sizes, axis=axis, results=2)
        g.output(g.Concat(parts[1], x, parts[0], axis=axis))
    even = {"num_outputs": 3} if g.opset >= 18 else {}
    for part in g.Split(g.input(data(rng, [7 if even else 6, 2])), results=3, **even):
        g.output(part)


@sweep(10, 11, 19)
def pads(g, rng):
    for mode in ["constant", "edge", "reflect"] + ["wrap"] * (g.opset >= 19):
        for _ in range(2):
            shape = rng.integers(3, 6, rng.integers(1, 4))
            x = g.input(data(rng, shape))
            axes = some_axes(rng, len(shape), True) if g.opset >= 18 else range(len(shape))
            # ONNX Runtime pads by less than what the crop leaves.
            amounts = [rng.integers(-1, shape[axis] - 1) for _ in range(2) for axis in axes]
            if g.opset < 11:
                g.output(g.Pad(x, mode=mode, pads=amounts, value=2.5))
            else:
                rest = [pick(rng, "", g.parameter(2.5))] + [axes] * (g.opset >= 18)
                g.output(g.Pad(x, g.parameter(amounts), *rest, mode=mode))
    if g.opset >= 11:
        g.output(g.Pad(g.input(data(rng, [2, 0], "i4")), g.parameter([0, 1, 1, 2])))
        g.output(g.Pad(g.input(data(rng, [3])), g.parameter([-3, 2])))


@sweep(13)
def gathers(g, rng):
    for shape in shapes(rng, 4, least_rank=1):
        axis = pick(rng, *(k - pick(rng, 0, len(shape)) for k, n in enumerate(shape) if n))
        indices = rng.integers(-shape[axis], shape[axis], pick(rng, [], [0], [3], [2, 2]))
        indices = g.parameter(indices.astype(pick(rng, "i4", "i8")))
        g.output(g.Gather(g.input(data(rng, shape)), indices, axis=axis))


@sweep(7, 13)
def blocks(g, rng):
    for size, batch in (2, 1), (3, 2):
        g.output(g.SpaceToDepth(g.input(data(rng, [batch, 2, size, 2 * size])), blocksize=size))
        x = g.input(data(rng, [batch, 2 * size * size, 2, 3]))
        g.output(g.DepthToSpace(x, blocksize=size))
        if g.opset >= 11:
            g.output(g.DepthToSpace(x, blocksize=size, mode="CRD"))


@sweep(11)
def ranges(g, rng):
    cases = [(0, 5, 1), (3, 3, 1), (5, 0, 1), (9, -2, -3), (-4, 5, 4), (2**53, 2**53 + 8, 2)]
    cases += [(0.5, 3.0, 0.5), (1.0, -1.1, -0.25), np.int16([2, 9, 3]), np.int32([2, -9, -3])]
    for bounds in cases:
        g.output(g.Range(*map(g.parameter, bounds)))


@sweep(19)
def size_arithmetic(g, rng):
    x = g.input(data(rng, [6, 1, 5]))
    shape, other = g.Shape(x), g.parameter([4, -3, 5])
    for op in "Add", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Equal", "Less", "GreaterOrEqual":
        g.output(getattr(g, op)(shape, other))
    g.output(g.Div(g.Neg(shape), [4]))
    g.output(g.Div(shape, 4))
    g.output(g.Mod(g.Abs(g.Sub(shape, 9)), 3))
    g.output(g.Greater(shape, -1))
    g.output(g.Cast(g.Cast(g.Mul(shape, 2**31 + 1), to=TensorProto.INT32), to=TensorProto.INT64))
    g.output(g.Size(x))
    for bounds in {"start": 1}, {"end": -1}, {"start": -9, "end": 9}, {"start": 2, "end": 1}:
        g.output(g.Shape(x, **bounds))
    g.output(g.Transpose(g.Tile(g.Unsqueeze(shape, [0]), [2, 1])))
    g.output(g.Reshape(x, g.Slice(shape, [-1], [FRONT], [0], [-1])))
    g.output(g.Range(0, g.Gather(shape, -1), 1))
    wanted = g.Concat([-1], g.Gather(shape, [0, 2]), axis=0)
    g.output(g.Expand(x, g.Where(g.Equal(wanted, -1), 1, wanted)))
    halved = g.Floor(g.Mul(g.Cast(shape, to=TensorProto.FLOAT), 0.5))
    g.output(g.ConstantOfShape(g.Cast(halved, to=TensorProto.INT64)))
    for value in {"value_int": -3}, {"value_ints": [END, 1]}, {"value_floats": [0.5]}:
        g.output(g.Constant(**value))
    g.output(g.Constant(value_float=0.1))


@sweep(20)
def unary_math(g, rng):
    x = g.input(np.float32([[-2.5, -1.5, -0.75, 0.25], [0.5, 1.5, 2.5, 7]]))
    for op in "Neg", "Abs", "Sign", "Sqrt", "Reciprocal", "Floor", "Ceil", "Round", "Relu":
        g.output(getattr(g, op)(x))
    for op in "Softsign", "HardSwish", "HardSigmoid", "LeakyRelu", "ThresholdedRelu", "Shrink":
        g.output(getattr(g, op)(x), "blend")
    g.output(g.LeakyRelu(x, alpha=0.5))
    g.output(g.ThresholdedRelu(x, alpha=1.5))
    g.output(g.HardSigmoid(x, alpha=0.25, beta=0.125))
    g.output(g.Shrink(x, lambd=1.5, bias=0.5))
    g.output(g.Shrink(g.input(np.int32([-3, -1, 0, 2])), lambd=1.5, bias=0.5))
    for bounds in ("", ""), (-1.0, ""), ("", 1.0), (2.0, 1.0):
        g.output(g.Clip(x, *(bound and g.parameter(bound) for bound in bounds)))
    for target in TensorProto.INT8, TensorProto.BOOL, TensorProto.FLOAT16, TensorProto.DOUBLE:
        g.output(g.Cast(x, to=target))
    g.output(g.CastLike(x, np.int64(0)))
    odd = g.input([math.nan, math.inf, -math.inf, 1.0])
    g.output(g.IsNaN(odd))
    g.output(g.IsInf(odd))
    for negative, positive in (0, 0), (0, 1), (1, 0):
        g.output(g.IsInf(odd, detect_negative=negative, detect_positive=positive))
    g.output(g.Not(g.input(True)))
    g.output(g.BitwiseNot(g.input(data(rng, [0, 2], "u1"))))


@sweep(7)
def clip_by_attributes(g, rng):
    x = g.input([-math.inf, -2.0, 0.5, 3.0, math.inf])
    for bounds in {}, {"min": -1.0}, {"min": -1.0, "max": 1.0}:
        g.output(g.Clip(x, **bounds))


@sweep(19)
def binary_math(g, rng):
    pairs = [([], []), ([2, 3], [3]), ([2, 1], [1, 3]), ([1], [2, 0]), ([3, 1, 2], [4, 1])]

    def operands(dtype):
        arrays = [data(rng, shape, dtype) for shape in pick(rng, *pairs)[:: pick(rng, 1, -1)]]
        if dtype in ("i4", "i8"):
            arrays = [np.asarray(a // 10 * 2 - 9) for a in arrays]
        return [g.input(array) for array in arrays]

    comparisons = "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"
    for op in "Add", "Sub", "Mul", "Div", "Min", "Max", *comparisons:
        g.output(getattr(g, op)(*operands(pick(rng, "f4", "f8", "i4", "i8"))))
    for op in "And", "Or", "Xor":
        g.output(getattr(g, op)(*operands("?")))
        g.output(getattr(g, "Bitwise" + op)(*operands("i4")))
    for dtype, fmod in ("i4", 0), ("i8", 1), ("f4", 1):
        g.output(g.Mod(*operands(dtype), fmod=fmod))
    x, y = operands("f4")
    g.output(g.Pow(x, y), "pow")
    g.output(g.Pow(x, g.parameter(5)), "pow")
    g.output(g.Pow(g.input(np.int32([-3, 2, 7])), g.parameter(np.int32(4))))
    g.output(g.Sum(x, y, 1.0))
    g.output(g.Mean(x, y, x), "blend")
    g.output(g.Where(g.input(data(rng, [2, 1, 1, 1], "?")), x, y))
    g.output(g.PRelu(g.input(data(rng, [2, 3]) - 0.5), g.input(data(rng, [3]))))
    for direction, dtype in ("LEFT", "u1"), ("RIGHT", "u8"):
        values = np.array([1, 200, np.iinfo(dtype).max], dtype)
        amounts = np.array([[0], [3], [8 * values.itemsize - 1]], dtype)
        g.output(g.BitShift(g.input(values), g.input(amounts), direction=direction))


def image(g, rng, least=1):
    """Batch and channel sizes stay static, as in real models, so that two axes are resized."""
    shape = [pick(rng, 1, 2), 2, *rng.integers(least, 9, 2).tolist()]
    return g.input(
        data(rng, shape), shape if g.form == "static" else [*shape[:2], None, None]
    ), shape


@sweep(7, 9, 10)
def upsamples(g, rng):
    for mode in "nearest", "nearest", "linear":
        x, _ = image(g, rng, least=3)
        choices = (1, 1.1, 1.5, 2, 3) + (0.4, 0.7) * 2 * (g.opset == 10)
        scales = [1.0, 1.0, pick(rng, *choices), pick(rng, *choices)]
        if g.opset == 7:
            y = g.Upsample(x, mode=mode, scales=[float(scale) for scale in scales])
        else:
            y = (g.Upsample if g.opset == 9 else g.Resize)(x, g.parameter(scales), mode=mode)
        g.output(y, "exact" if mode == "nearest" else "blend")


def resizes(g, rng, mode):
    coords = "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric"
    coords += "align_corners", "tf_half_pixel_for_nn", "tf_crop_and_resize"
    for coord, by_scales in itertools.product(coords, (False, True)):
        x, shape = image(g, rng, least=3 if by_scales else 1)
        modes = {"mode": mode, "coordinate_transformation_mode": coord}
        if mode == "nearest":
            modes["nearest_mode"] = pick(
                rng, "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"
            )
        if mode == "cubic":
            modes |= {"cubic_coeff_a": pick(rng, -0.5, -0.75), "exclude_outside": pick(rng, 0, 1)}
        roi, scales, sizes = "", "", ""
        # docs/onnx.md says where we part from ONNX Runtime in these two modes.
        changes = coord == "tf_crop_and_resize"
        whole = changes or coord == "align_corners"
        if changes:
            roi = g.parameter(rng.integers(-1, 10, 4).astype("f4") / 8)
            modes["extrapolation_value"] = 0.5
        if by_scales:
            choices = (2.0, 3.0) if whole else (0.4, 0.7, 1.0, 1.1, 1.5, 2.0)
            scales = g.parameter([pick(rng, *choices), pick(rng, *choices)])
        else:
            wanted = [[m for m in range(1, 12) if m != n or not changes] for n in shape[2:]]
            sizes = g.parameter([pick(rng, *choices) for choices in wanted])
        y = g.Resize(x, roi, scales, sizes, axes=[2, 3], **modes)
        g.output(y, "exact" if mode == "nearest" else "blend")


@sweep(19)
def nearest_resizes(g, rng):
    resizes(g, rng, "nearest")


@sweep(19)
def linear_resizes(g, rng):
    resizes(g, rng, "linear")


@sweep(19)
def cubic_resizes(g, rng):
    resizes(g, rng, "cubic")


@sweep(11, 18)
def resize_forms(g, rng):
    x, none = g.input(data(rng, [1, 2, 4, 6])), np.float32([])
    g.output(g.Resize(x, none, none, g.parameter([1, 2, 7, 6]), mode="linear"), "blend")
    g.output(g.Resize(x, none, g.parameter([1, 1, 1.1, 1.1]), mode="linear"), "blend")
    g.output(g.Resize(x, none, g.parameter([2, 1, 0.7, 1.5])))
    g.output(g.Resize(g.input(data(rng, [10], "u1")), none, g.parameter([0.7])))
    shifting = {"coordinate_transformation_mode": "tf_half_pixel_for_nn", "nearest_mode": "ceil"}
    g.output(g.Resize(x, none, none, g.parameter([1, 2, 4, 9]), **shifting))
    if g.opset >= 18:
        for policy, coord in ("not_larger", "half_pixel"), ("not_smaller", "align_corners"):
            modes = {"keep_aspect_ratio_policy": policy, "coordinate_transformation_mode": coord}
            y = g.Resize(x, "", "", g.parameter([7, 9]), axes=[3, 2], mode="linear", **modes)
            g.output(y, "blend")


@sweep(16, 20)
def grid_samples(g, rng):
    prefix = "bi" * (g.opset < 20)
    for mode in prefix + "linear", "nearest", prefix + "cubic":
        for padding in "zeros", "border", "reflection":
            x, shape = image(g, rng, least=2)
            # Eighths land on ties and edges.
            grid = g.input(rng.integers(-14, 15, [shape[0], 2, 3, 2]).astype("f4") / 8)
            modes = {"mode": mode, "padding_mode": padding, "align_corners": pick(rng, 0, 1)}
            g.output(g.GridSample(x, grid, **modes), "exact" if mode == "nearest" else "blend")
    g.output(g.GridSample(x, grid), "blend")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("build", "opset"), SWEEPS)
def test_matches_onnxruntime(build, opset, form, device, rng, request, supports):
    for _ in range(10 if request.config.getoption("long") else 1):
        g = Graph(opset, form)
        build(g, rng)
        supports("onnx", *op_types(g.model().graph))
        g.check(device)
