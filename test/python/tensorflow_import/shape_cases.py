"""Arguments for the ops that make, reshape, cut and index tensors."""

import math

import numpy as np

from .draw import ANY, F32, FLOATS, I32, I64, NUMBERS, case

SOME = (F32, I32, np.dtype("u1"), np.dtype("f2"), np.dtype("?"))
WIDE = (F32, I32, I64, np.dtype("f8"))


@case("Identity", "Snapshot", "StopGradient", "Rank")
def whole(d):
    return {"input": d.tensor(d.shape(), special=True)}


@case("Shape", "Size")
def shape(d):
    return {"input": d.tensor(d.shape()), "out_type": d.pick(I32, I64)}


@case("IdentityN", "ShapeN")
def several(d):
    return {"input": [d.tensor(d.shape(), F32) for _ in range(d.int(1, 3))]}


@case("PlaceholderWithDefault")
def default(d):
    return {"input": d.tensor(d.shape()), "shape": None}


@case("ZerosLike", "OnesLike")
def like(d):
    return {"x": d.tensor(d.shape(), special=True)}


@case("EnsureShape")
def ensure_shape(d):
    shape = d.shape()
    declared = [d.pick(n + d.fault(), None) for n in shape] + [1] * d.fault()
    return {"input": d.tensor(shape), "shape": declared}


@case("Fill")
def fill(d):
    return {"dims": d.ints(d.shape() + [-1] * d.fault()), "value": d.tensor([])}


@case("Range", op_class="blend")
def range_(d):
    dtype = d.pick(*WIDE)
    unit = 0.1 if dtype in FLOATS else 1
    start, length, step = d.int(-9, 9), d.int(-1, 12), d.pick(1, 2, 3, -1, -2, -4, 0)
    limit = start + length * np.sign(step)
    start, limit, step = (np.array(n * unit, dtype) for n in (start, limit, step))
    return {"start": start, "limit": limit, "delta": step}


@case("LinSpace")
def lin_space(d):
    start = d.tensor([], (F32, np.dtype("f8")))
    return {"start": start, "stop": d.like(start), "num": d.ints(d.pick(4, 7, 1, 2, 11, 0))}


@case("BroadcastArgs")
def broadcast_args(d):
    shape = d.shape()
    return {"s0": d.ints(d.shrunk(shape), I32), "s1": d.ints(d.shrunk(shape), I32)}


@case("BroadcastTo")
def broadcast_to(d):
    shape = d.shape()
    return {"input": d.tensor(d.shrunk(shape)), "shape": d.ints(shape)}


@case("Reshape")
def reshape(d):
    shape = d.shape()
    target = [shape[k] for k in d.permutation(len(shape))] + [1] * d.flag()
    merged = d.int(0, len(target))
    target[:merged] = [math.prod(target[:merged]) + d.fault()] * (merged > 0)
    for _ in range(d.flag() + d.fault() if target else 0):
        target[d.int(0, len(target) - 1)] = -1
    return {"tensor": d.tensor(shape), "shape": d.ints(target)}


@case("Squeeze")
def squeeze(d):
    shape = [d.pick(1, 1, 2, 0) for _ in range(d.int(0, 4))]
    axes = [axis for axis in d.axes(len(shape)) if not shape or shape[axis] == 1 or d.fault()]
    return {"input": d.tensor(shape), "axis": axes}


@case("ExpandDims")
def expand_dims(d):
    x = d.tensor(d.shape())
    axis = d.axis(x.ndim + 1)
    return {"input": x, "axis": d.ints(d.pick(axis, [axis]))}


@case("Transpose")
def transpose(d):
    x = d.tensor(d.shape(1))
    return {"x": x, "perm": d.ints([axis + d.fault() for axis in d.permutation(x.ndim)])}


@case("Tile")
def tile(d):
    x = d.tensor(d.shape(0, 3), SOME)
    return {"input": x, "multiples": d.ints([d.pick(2, 1, 3, 0) - d.fault() for _ in x.shape])}


@case("ReverseV2")
def reverse(d):
    x = d.tensor(d.shape(1), SOME)
    return {"tensor": x, "axis": d.ints(d.axes(x.ndim))}


@case("Roll")
def roll(d):
    x = d.tensor(d.shape(1), SOME)
    axes = [d.axis(x.ndim) for _ in range(d.int(1, 3))]
    return {"input": x, "shift": d.ints([d.int(-9, 9) for _ in axes]), "axis": d.ints(axes)}


@case("SpaceToDepth", "DepthToSpace")
def depth_move(d):
    block = d.int(2, 3)
    factors = [1, block, block, 1] if d.op == "SpaceToDepth" else [1, 1, 1, block * block]
    shape = [d.size() * factor + d.fault() for factor in factors]
    return {"input": d.tensor(shape, SOME), "block_size": block}


@case("SpaceToBatchND")
def space_to_batch(d):
    blocks = [d.pick(2, 1, 3) for _ in range(d.int(1, 3))]
    sizes, before = [d.size() for _ in blocks], [d.int(0, 2) for _ in blocks]
    pads = [[p, -(n + p) % k + d.fault()] for n, p, k in zip(sizes, before, blocks, strict=True)]
    x = d.tensor([d.size(), *sizes, *d.shape(0, 1)], WIDE)
    return {"input": x, "block_shape": d.ints(blocks), "paddings": d.ints(pads)}


@case("BatchToSpaceND")
def batch_to_space(d):
    blocks = [d.pick(2, 1, 3) for _ in range(d.int(1, 3))]
    shape = [math.prod(blocks) * d.size() + d.fault(), *(d.size() for _ in blocks), *d.shape(0, 1)]
    crops = d.ints([[d.int(0, 1), d.int(0, 1)] for _ in blocks])
    return {"input": d.tensor(shape, WIDE), "block_shape": d.ints(blocks), "crops": crops}


@case("Pack")
def pack(d):
    x = d.tensor(d.shape(0, 3), SOME)
    others = [d.like(x, [n + d.fault() for n in x.shape]) for _ in range(d.int(0, 2))]
    return {"values": [x, *others], "axis": d.axis(x.ndim + 1)}


@case("Unpack")
def unpack(d):
    shape = d.shape(0, 3)
    axis, count = d.int(0, len(shape)), d.int(1, 3)
    shape.insert(axis, count + d.fault())
    return {"value": d.tensor(shape, SOME), "num": count, "axis": axis - len(shape) * d.flag()}


@case("ConcatV2")
def concat(d):
    x = d.tensor(d.shape(1), SOME)
    axis = d.axis(x.ndim)
    shapes = [
        [d.size() if k == axis % x.ndim else n + d.fault() for k, n in enumerate(x.shape)]
        for _ in range(d.int(1, 2))
    ]
    return {"values": [x, *(d.like(x, shape) for shape in shapes)], "axis": d.ints(axis)}


@case("Split", "SplitV")
def split(d):
    shape, count = d.shape(0, 2), d.int(1, 3)
    sizes = [d.size()] * count if d.op == "Split" else [d.size() for _ in range(count)]
    axis = d.int(0, len(shape))
    shape.insert(axis, sum(sizes) + d.fault())
    axis = d.ints(axis - len(shape) * d.flag(), I32)
    arguments = {"value": d.tensor(shape, SOME), "axis": axis, "num_split": count}
    # TensorFlow refuses a lone -1.
    for _ in range(d.flag() + d.fault() if count > 1 else 0):
        sizes[d.int(0, count - 1)] = -1
    return arguments if d.op == "Split" else {**arguments, "size_splits": d.ints(sizes)}


@case("Slice")
def slice_(d):
    x = d.tensor(d.shape(), SOME)
    begin = [d.int(0, n) for n in x.shape]
    size = [d.pick(d.int(0, n - start), -1) for n, start in zip(x.shape, begin, strict=True)]
    begin = d.ints([start + d.fault() * d.pick(-1, 1) for start in begin])
    return {"input": x, "begin": begin, "size": d.ints(size, begin.dtype)}


@case("StridedSlice")
def strided_slice(d):
    x, dtype = d.tensor(d.shape(), SOME), d.pick(I32, I64)
    count, limits = d.int(0, x.ndim + d.fault()), np.iinfo(dtype)
    bounds = [*range(-6, 7), limits.min, limits.max]
    return {
        "input": x,
        "begin": d.ints([d.pick(0, 1, -1, *bounds) for _ in range(count)], dtype),
        "end": d.ints([d.pick(5, -1, *bounds) for _ in range(count)], dtype),
        "strides": d.ints([d.pick(1, 2, 3, -1, -2) - d.fault() for _ in range(count)], dtype),
        "begin_mask": d.int(0, 31),
        "end_mask": d.int(0, 31),
        "ellipsis_mask": d.pick(0, 1, 2, 4, 16),
        "new_axis_mask": d.pick(0, 0, d.int(0, 31)),
        "shrink_axis_mask": d.pick(0, 0, d.int(0, 31)),
    }


@case("Pad", "PadV2", "MirrorPad")
def pad(d):
    x = d.tensor(d.shape(), NUMBERS if d.op == "MirrorPad" else ANY)
    amounts = [d.int(0, max(n - 1, 1)) + d.fault() * d.pick(2, -2) for n in np.repeat(x.shape, 2)]
    arguments = {"input": x, "paddings": d.ints(amounts).reshape(-1, 2)}
    if d.op == "MirrorPad":
        return {**arguments, "mode": d.pick("REFLECT", "SYMMETRIC")}
    return arguments if d.op == "Pad" else {**arguments, "constant_values": d.like(x, [])}


@case("Gather", "GatherV2")
def gather(d):
    x = d.tensor(d.shape(1), SOME)
    axis = 0 if d.op == "Gather" else d.int(0, x.ndim - 1)
    batch, inner = d.int(0, axis), d.shape(0, 2)
    # TensorFlow looks at no index if the result is empty.
    shape = [*x.shape[:batch], *inner] if x.size else [*x.shape[:batch], 0]
    indices = d.indices(shape, x.shape[axis])
    if d.op == "Gather":
        return {"params": x, "indices": indices}
    if indices.ndim > batch and d.flag():
        batch -= indices.ndim
    axis = d.ints(axis - x.ndim * d.flag())
    return {"params": x, "indices": indices, "axis": axis, "batch_dims": batch}


def draw_tuples(d, shape, least):
    """Indices into `shape`, and the shape of what they select."""
    depth = d.int(1, len(shape))
    outer = d.shape(least, 2) if all(shape) else [0]
    return d.indices([*outer, depth], shape[:depth]), [*outer, *shape[depth:]]


@case("GatherNd")
def gather_nd(d):
    x = d.tensor(d.shape(1), SOME)
    indices, _ = draw_tuples(d, x.shape, 0)
    policy = d.pick("", "IGNORE", "ERROR")
    return {"params": x, "indices": indices - (policy == "IGNORE"), "bad_indices_policy": policy}


@case("ScatterNd", *(f"TensorScatter{kind}" for kind in ("Update", "Add", "Sub", "Min", "Max")))
def scatter(d):
    x = d.tensor(d.shape(1), WIDE)
    indices, shape = draw_tuples(d, x.shape, 1)
    policy = d.pick("", "IGNORE")
    arguments = {
        "indices": indices + (policy == "IGNORE"),
        "updates": d.like(x, shape),
        "bad_indices_policy": policy,
    }
    if d.op == "ScatterNd":
        return {**arguments, "shape": d.ints(x.shape, indices.dtype)}
    return {**arguments, "tensor": x}


@case("OneHot")
def one_hot(d):
    indices, on = d.tensor(d.shape(0, 3), (I32, I64, np.dtype("u1"))), d.tensor([], SOME)
    return {
        "indices": indices,
        "depth": d.ints(d.size() - d.fault(), I32),
        "on_value": on,
        "off_value": d.like(on),
        "axis": d.int(-1, indices.ndim + d.fault()),
    }


@case("InvertPermutation")
def invert_permutation(d):
    return {"x": d.ints([k + d.fault() * d.pick(1, -1) for k in d.permutation(d.size())])}
