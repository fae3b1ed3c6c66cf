"""Draws one valid node of an op, for any opset and element type that its schemas allow."""

import math

import numpy as np
from harness import FLOATS
from hypothesis import strategies as st
from onnx import helper

from .graph import FORMS, Graph
from .ops import input_types, schemas

CASES = {}


def case(*ops):
    def register(build):
        CASES.update(dict.fromkeys(ops, build))
        return build

    return register


class Case:
    """The draws that all ops share, and the graph that they go into."""

    def __init__(self, op, draw):
        self.op, self.draw = op, draw
        self.opset = self.pick(*reversed(schemas(op)))
        self.schema = schemas(op)[self.opset]
        self.dtype = self.pick(*input_types(self.schema))
        self.g = Graph(self.opset, self.pick(*FORMS))
        self.rng = np.random.default_rng(self.between(0, 2**16))
        # Set where ONNX Runtime is known to be wrong.
        self.by_reference = False

    def pick(self, *choices):
        return self.draw(st.sampled_from(choices))

    def flag(self):
        return self.pick(0, 1)

    def between(self, low, high):
        return self.draw(st.integers(low, high))

    def shape(self, least_rank=0, most_rank=4, empty=True):
        sizes = (3, 1, 2, 4, 5, 0) if empty else (3, 1, 2, 4, 5)
        return [self.pick(*sizes) for _ in range(self.between(least_rank, most_rank))]

    def axis(self, rank):
        """Opset 11 brought negative axes."""
        return self.between(-rank * (self.opset >= 11), rank - 1)

    def axes(self, rank):
        chosen = self.draw(st.permutations(range(rank)))[: self.between(1, rank)]
        return [axis - rank * (self.opset >= 11 and self.flag()) for axis in chosen]

    def array(self, shape, dtype=None, low=-2, high=2):
        """Quarters, or small integers, so that there are ties and sums are exact."""
        dtype = np.dtype(dtype or self.dtype)
        if dtype.kind in "biu":
            low, high = math.ceil(max(low, 0) if dtype.kind != "i" else low), math.floor(high)
            return np.asarray(self.rng.integers(low, high + 1, shape)).astype(dtype)
        return np.asarray(self.rng.integers(4 * low, 4 * high + 1, shape) / 4).astype(dtype)

    def input(self, shape, dtype=None, low=-2, high=2):
        return self.g.input(self.array(shape, dtype, low, high))

    def type_of(self, index):
        return self.pick(*input_types(self.schema, index))

    def indices(self, shape, size, dtype="i8"):
        return np.asarray(self.rng.integers(-size, size, shape), dtype)

    def node(self, *operands, op_class="exact", results=1, **attributes):
        """Leaves out the attributes that are None, or that the opset lacks."""
        known = {
            name: value for name, value in attributes.items() if name in self.schema.attributes
        }
        for name in getattr(self.g, self.op)(*operands, results=results, **known):
            self.g.output(name, op_class)


@case("Sin", "Cos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Exp", "Erf", "Sigmoid", "Mish")
@case("Softplus", "Log", "Asin", "Acos", "Acosh", "Atanh", "Tan")
def function(c):
    domains = {"Log": (0, 4), "Acosh": (1, 4)} | dict.fromkeys(
        ["Asin", "Acos", "Atanh", "Tan"], (-1, 1)
    )
    c.node(c.input(c.shape(), None, *domains.get(c.op, (-2, 2))), op_class=function_class(c))


def function_class(c):
    """Both oracles compute Erf and Gelu of `double` with the precision of `float`."""
    return "aten" if c.op in ("Erf", "Gelu") and c.dtype == "f8" else "blend"


@case("Elu", "Selu", "Celu", "Swish", "Gelu", "Shrink")
def activation(c):
    factors = {name: c.pick(None, 0.5, 1.75) for name in ("alpha", "gamma", "lambd")}
    modes = {"approximate": c.pick(None, "none", "tanh"), "bias": c.pick(None, 0.5)}
    c.node(c.input(c.shape()), op_class=function_class(c), **factors, **modes)


@case("Pow")
def power(c):
    shape = c.shape()
    other = c.type_of(1) if c.opset >= 12 and c.dtype.itemsize > 2 else c.dtype
    other = c.dtype if other.itemsize == 2 and other.kind not in "iu" else other
    exponents = c.array(shape[c.between(0, len(shape)) :], "i8", 0, 3).astype(other)
    c.node(c.input(shape), c.g.parameter(exponents), op_class="pow")


@case("BitShift")
def bit_shift(c):
    shape, width = c.shape(), 8 * c.dtype.itemsize
    amounts = c.input(shape[1:], None, 0, width - 1)
    c.node(c.input(shape, None, 0, 255), amounts, direction=c.pick("LEFT", "RIGHT"))


@case("BitCast")
def bit_cast(c):
    c.dtype = c.pick(*map(np.dtype, ["f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]))
    target = np.dtype(c.pick("i", "u") + str(c.dtype.itemsize))
    c.node(c.input(c.shape()), to=helper.np_dtype_to_tensor_dtype(target))


@case("ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd", "ReduceL1", "ReduceL2")
@case("ReduceLogSum", "ReduceLogSumExp", "ReduceSumSquare")
def reduction(c):
    # Where a result is not a whole number, each implementation treats integers its own way.
    if c.op in ("ReduceLogSum", "ReduceLogSumExp") and c.dtype.kind in "iu":
        c.dtype = np.dtype("f4")
    # The reference evaluator widens these sums.
    c.dtype = np.dtype("i4") if c.op == "ReduceSumSquare" and c.dtype == "u4" else c.dtype
    # It is also the only oracle for empty tensors, and only a right one for floats.
    shape = c.shape(most_rank=3, empty=c.dtype in FLOATS)
    c.by_reference = 0 in shape
    axes = c.axes(len(shape)) if shape and c.flag() else None
    operands = [c.input(shape, None, *((0.25, 2) if c.op == "ReduceLogSum" else (-1, 1)))]
    if len(c.schema.inputs) == 2 and (axes or c.flag()):
        operands.append(c.g.parameter(axes or []))
    modes = {"keepdims": c.pick(None, 0, 1), "noop_with_empty_axes": c.pick(None, 0, 1)}
    c.node(*operands, op_class="blend", axes=axes, **modes)


@case("ArgMax", "ArgMin")
def arg_reduction(c):
    shape = c.shape(1, empty=False)
    modes = {"keepdims": c.pick(None, 0, 1), "select_last_index": c.pick(None, 0, 1)}
    c.node(c.input(shape), axis=c.pick(None, c.axis(len(shape))), **modes)


@case("CumSum", "CumProd")
def scan(c):
    shape = c.shape(1)
    axis = c.g.parameter(np.asarray(c.axis(len(shape)), c.type_of(1)))
    c.node(
        c.input(shape, None, -1, 1), axis, op_class="blend", exclusive=c.flag(), reverse=c.flag()
    )


@case("Softmax", "LogSoftmax", "Hardmax")
def normalization(c):
    shape = c.shape(2 if c.opset < 13 else 1)
    if c.op == "Hardmax" and c.opset < 13 and c.dtype == "f8":
        # The reference evaluator, which would stand in, does not join the axes.
        c.dtype = np.dtype("f4")
    c.node(c.input(shape), op_class="blend", axis=c.pick(None, c.axis(len(shape))))


@case("EyeLike")
def eye(c):
    dtype = c.pick(None, helper.np_dtype_to_tensor_dtype(np.dtype(c.pick("i4", "f8", "u8"))))
    c.node(c.input(c.shape(2, 2)), dtype=dtype, k=c.pick(None, c.between(-6, 6)))


@case("Trilu")
def triangle(c):
    diagonal = [c.g.parameter(c.between(-6, 6))] if c.flag() else []
    c.node(c.input(c.shape(2)), *diagonal, upper=c.pick(None, 0, 1))


@case("CenterCropPad")
def center_crop_pad(c):
    shape = c.shape(1, empty=False)
    axes = c.pick(None, c.axes(len(shape)))
    sizes = np.array([c.between(1, 8) for _ in axes or shape], c.type_of(1))
    c.by_reference = sizes.dtype == "i4"
    c.node(c.input(shape), c.g.parameter(sizes), axes=axes)


@case("ReverseSequence")
def reverse_sequence(c):
    shape, time = c.shape(2, empty=False), c.flag()
    lengths = c.input([shape[1 - time]], "i8", 1, shape[time])
    c.node(c.input(shape), lengths, time_axis=time, batch_axis=1 - time)


@case("GatherElements", "Scatter", "ScatterElements")
def by_elements(c):
    shape = c.shape(1, empty=False)
    axis = c.axis(len(shape))
    picked = [c.between(1, size) for size in shape]
    picked[axis] = c.between(0, 6)
    operands = [c.input(shape), c.g.input(c.indices(picked, shape[axis], c.type_of(1)))]
    if c.op != "GatherElements":
        operands.append(c.input(picked))
    c.node(*operands, op_class="blend", axis=axis, reduction=reduction_mode(c))


def reduction_mode(c):
    modes = ["add", "mul"] + ["min", "max"] * (c.opset >= 18)
    # A half float is rounded at each step, and ONNX Runtime has no order on booleans.
    return c.pick(None, "none", *modes * (c.dtype.kind in "iu" or c.dtype.itemsize > 2))


def index_tuples(c, leading, sizes):
    tuples = np.stack([c.indices(leading, size) for size in sizes], -1)
    return c.g.input(tuples)


@case("GatherND")
def gather_nd(c):
    shape = c.shape(1, empty=False)
    batch = c.between(0, len(shape) - 1) if c.opset >= 12 else 0
    sizes = shape[batch : c.between(batch + 1, len(shape))]
    indices = index_tuples(c, shape[:batch] + c.shape(0, 2), sizes)
    c.node(c.input(shape), indices, batch_dims=batch)


@case("ScatterND")
def scatter_nd(c):
    shape, leading = c.shape(1, empty=False), c.shape(0, 2)
    depth = c.between(1, len(shape))
    operands = index_tuples(c, leading, shape[:depth]), c.input(leading + shape[depth:])
    c.node(c.input(shape), *operands, op_class="blend", reduction=reduction_mode(c))


@case("TensorScatter")
def tensor_scatter(c):
    shape, mode = c.shape(2, empty=False), c.pick(None, "linear", "circular")
    axis = c.between(1, len(shape) - 1)
    update = [*shape[:axis], c.between(0, shape[axis]), *shape[axis + 1 :]]
    last = 11 if mode == "circular" else shape[axis] - update[axis]
    starts = [c.input(shape[:1], "i8", 0, last)] if c.flag() else []
    c.node(c.input(shape), c.input(update), *starts, axis=axis - len(shape) * c.flag(), mode=mode)


@case("OneHot")
def one_hot(c):
    # The types that ONNX Runtime has: the reference evaluator wraps an index out of range.
    types = c.pick("i8 i8 i8", "f4 i8 i8", "i8 i8 f4", "i4 f4 i4", "f4 f4 f4", "i8 i4 f4").split()
    shape, depth = c.shape(1, 3), np.array(c.between(1, 4), types[1])
    c.by_reference = 0 in shape
    depth = depth.reshape([1] * (not c.by_reference and c.flag()))
    # ONNX Runtime does not truncate a float index, as it should.
    indices = c.g.input(c.indices(shape, 6, types[0]))
    operands = indices, c.g.parameter(depth), c.input([2], types[2])
    c.node(*operands, axis=c.pick(None, c.axis(len(shape) + 1)))


@case("Col2Im")
def col2im(c):
    rank = c.between(2, 3)
    c.by_reference = rank == 3
    block, counts, strides, dilations = ([c.between(1, 3) for _ in range(rank)] for _ in range(4))
    spans = np.subtract(counts, 1) * strides + np.subtract(block, 1) * dilations + 1
    spans += [c.between(0, stride - 1) for stride in strides]
    pads = [c.between(0, (span - 1) // 2) for span in [*spans.tolist()] * 2]
    image = spans - pads[:rank] - pads[rank:]
    # Sums of half floats depend on where they are rounded.
    c.dtype = np.dtype("f4") if c.dtype.itemsize < 4 else c.dtype
    x = c.input([c.between(1, 2), c.between(1, 2) * math.prod(block), math.prod(counts)])
    modes = {"strides": strides, "dilations": dilations, "pads": pads}
    c.node(x, c.g.parameter(image), c.g.parameter(block), op_class="blend", **modes)


@case("Resize")
def antialiased_resize(c):
    c.g.opset = c.opset = max(c.opset, 18)
    c.schema, c.dtype = schemas("Resize")[c.opset], np.dtype(c.pick("f4", "f2"))
    shape = [c.between(1, 2), 2, c.between(3, 12), c.between(3, 12)]
    coords = ["half_pixel", "pytorch_half_pixel", "asymmetric"]
    if c.flag():
        operands = "", c.g.parameter([c.pick(0.4, 0.7, 1.0, 1.05, 1.5) for _ in range(2)])
    else:
        operands = "", "", c.g.parameter([c.between(1, 14), c.between(1, 14)])
        coords.append("align_corners")
    modes = {"mode": c.pick("linear", "cubic"), "coordinate_transformation_mode": c.pick(*coords)}
    modes |= {"exclude_outside": c.flag(), "cubic_coeff_a": c.pick(-0.5, -0.75)}
    c.node(
        c.input(shape, None, 0, 1), *operands, op_class="blend", antialias=1, axes=[2, 3], **modes
    )


@case("GridSample")
def grid_sample(c):
    c.dtype = np.dtype(c.pick("f4", "f8", "f2") if c.opset >= 20 else "f4")
    rank, batch = c.between(2, 3) if c.opset >= 20 else 2, c.between(1, 2)
    prefix = "bi" * (c.opset < 20)
    mode = c.pick(None, "nearest", prefix + "linear", *[prefix + "cubic"] * (rank == 2))
    x = c.input([batch, 2, *(c.between(2, 5) for _ in range(rank))], None, 0, 1)
    grid = c.input([batch, *c.shape(rank, rank), rank])
    modes = {"padding_mode": c.pick(None, "border", "reflection"), "align_corners": c.flag()}
    c.node(x, grid, op_class="blend", mode=mode, **modes)


@case("AffineGrid")
def affine_grid(c):
    rank, batch = c.between(2, 3), c.between(1, 2)
    # The reference evaluator, which would stand in, computes `double` in `float`.
    c.dtype = np.dtype("f4") if c.dtype == "f8" else c.dtype
    sizes = c.g.parameter([batch, 3, *c.shape(rank, rank, empty=False)])
    c.node(c.input([batch, rank, rank + 1]), sizes, op_class="blend", align_corners=c.flag())


@case("RoiAlign")
def roi_align(c):
    shape, count = [c.between(1, 2), *c.shape(3, 3, empty=False)], c.between(0, 4)
    corners = np.sort(c.array([count, 2, 2], None, -2, 7), 1).reshape(count, 4)
    operands = c.g.input(corners), c.input([count], "i8", 0, shape[0] - 1)
    modes = {"output_height": c.pick(None, 2), "output_width": c.pick(None, 4)}
    modes |= {"sampling_ratio": c.pick(None, 1, 2), "spatial_scale": c.pick(None, 0.5)}
    modes |= {"coordinate_transformation_mode": c.pick(None, "half_pixel", "output_half_pixel")}
    x = c.input(shape, None, 0, 1)
    c.node(x, *operands, op_class="blend", mode=c.pick(None, "avg", "max"), **modes)


@case("TopK")
def top_k(c):
    shape = c.shape(1, empty=False)
    axis = c.pick(None, c.axis(len(shape)))
    k = c.between(int(c.opset < 10), shape[-1 if axis is None else axis])
    operands = [c.g.parameter([k])] if c.opset >= 10 else []
    c.node(c.input(shape), *operands, results=2, axis=axis, k=k, largest=c.pick(None, 0, 1))


@case("NonMaxSuppression")
def non_max_suppression(c):
    batch, classes, count = c.between(1, 2), c.between(1, 3), c.between(0, 12)
    limits = [c.pick(3, 100, 0, -1)], [c.pick(0.25, 0.0, 0.5, 1.0)], [c.pick(-1.0, 0.5)]
    operands = [c.g.parameter(limit) for limit in limits[: c.pick(3, 2, 1, 0)]]
    boxes, scores = c.input([batch, count, 4], None, -0.5, 2), c.input([batch, classes, count])
    c.node(boxes, scores, *operands, center_point_box=c.pick(None, 0, 1))


@case("NonZero")
def nonzero(c):
    c.node(c.input(c.shape(1), None, -1, 1))


@case("Compress")
def compress(c):
    shape = c.shape(1)
    axis = c.pick(None, c.axis(len(shape)))
    length = c.between(0, math.prod(shape) if axis is None else shape[axis])
    c.node(c.input(shape), c.input([length], "?", 0, 1), axis=axis)


@case("Unique")
def unique(c):
    shape = c.shape(1, 3, empty=False)
    axis, is_sorted = c.pick(None, c.axis(len(shape))), c.pick(None, 0, 1)
    if is_sorted == 0:
        # The reference evaluator, which would stand in, then takes slices of axis 0.
        c.dtype = np.dtype(c.pick("f4", "i8", "i1"))
    x = c.input(shape, None, 0, 1)
    c.node(x, results=c.between(1, 4), axis=axis, sorted=is_sorted)


@case("MatMul")
def matmul(c):
    rows, inner, columns = c.shape(3, 3)
    batch = c.shape(0, 2, empty=False)
    other = [c.pick(size, 1) for size in batch[c.between(0, len(batch)) :]]
    lhs = c.pick([*batch, rows, inner], [inner])
    rhs = c.pick([*other, inner, columns], [inner])
    c.by_reference = 0 in lhs + rhs
    c.node(c.input(lhs), c.input(rhs), op_class="blend")


@case("Gemm")
def gemm(c):
    rows, inner, columns = c.shape(3, 3, empty=False)
    modes = {"transA": c.flag(), "transB": c.flag()}
    modes |= {"alpha": c.pick(None, 0.5), "beta": c.pick(None, 0.0, 2.0)}
    operands = [c.input([rows, inner][:: 1 - 2 * modes["transA"]])]
    operands.append(c.input([inner, columns][:: 1 - 2 * modes["transB"]]))
    if c.opset < 11 or c.flag():
        operands.append(c.input(c.pick([], [columns], [rows, 1], [rows, columns])))
    c.node(*operands, op_class="blend", **modes)
