"""Random cases of the ops that move elements. `x` is an array or an earlier case."""

import math

import numpy as np
import tensorflow as tf
import torch

from sweep import draw
from sweep.draw import INT64_MAX, INT64_MIN, between, coin, pick
from sweep.oracles import in_onnxruntime, moved
from sweep.program import Case, value_of

PAD_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")
TYPES = " : {x.type} -> {result}"


def reshape(rng, x):
    left, sizes = value_of(x).size, []
    for _ in range(between(rng, 0 if left == 1 else 1, 4) - 1):
        sizes.append(pick(rng, [d for d in range(1, 71) if left % d == 0]))
        left //= sizes[-1]
    if left != 1 or coin(rng):
        sizes.insert(between(rng, 0, len(sizes)), left)
    return reshape_to(x, sizes)


def reshape_to(x, sizes):
    expected = moved(lambda v: tf.reshape(v, np.int64(sizes)), value_of(x))
    return Case("tx.reshape {x} to {sizes}" + TYPES, expected, {"x": x, "sizes": sizes})


def transpose(rng, x):
    order = rng.permutation(value_of(x).ndim).tolist()
    expected = moved(lambda v: tf.transpose(v, np.int64(order)), value_of(x))
    return Case(f"tx.transpose {{x}} {order}" + TYPES, expected, {"x": x})


def broadcast(rng, x):
    shape = value_of(x).shape
    rank = min(len(shape) + between(rng, 0, 2), max(len(shape), 5))
    axes = sorted(rng.permutation(rank)[: len(shape)].tolist())
    aligned = [shape[axes.index(axis)] if axis in axes else 1 for axis in range(rank)]
    sizes = list(aligned)
    for axis in range(rank):
        if sizes[axis] == 1:
            small = math.prod(sizes) > 2000 or coin(rng)
            sizes[axis] = pick(rng, [0, 1, 1, 2, 2, 2, 3, 3]) if small else draw.width(rng)
    expected = moved(lambda v: tf.broadcast_to(v.reshape(aligned), np.int64(sizes)), value_of(x))
    text = f"tx.broadcast {{x}} to {{sizes}} axes {axes}"
    return Case(text + TYPES, expected, {"x": x, "sizes": sizes})


def _range(rng, n):
    """Start, size and stride on an axis. What the op ignores is drawn from all 64 bits."""
    if n == 0 or coin(rng, 0.02):
        return pick(rng, [0, -5, n + 3, INT64_MAX, INT64_MIN + 1]), 0, pick(rng, [1, -2])
    if coin(rng, 0.1):
        return between(rng, 0, n - 1), 1, pick(rng, [1, -1, INT64_MAX, INT64_MIN + 1])
    step = pick(rng, [1, 1, 1, 2, 2, 3, 4, 5])
    first = between(rng, 0, n // 3)
    size = (n - 1 - first - between(rng, 0, (n - 1) // 4)) // step + 1
    return (first + (size - 1) * step, size, -step) if coin(rng, 0.3) else (first, size, step)


def slice_(rng, x):
    return slice_by(x, [_range(rng, n) for n in value_of(x).shape])


def slice_by(x, ranges):
    def move(v):
        for axis, (start, size, stride) in enumerate(ranges):
            v = tf.gather(v, np.int64([start + i * stride for i in range(size)]), axis=axis)
        return v

    starts, sizes, strides = ([entry[k] for entry in ranges] for k in range(3))
    operands = {"x": x, "starts": starts, "sizes": sizes, "strides": strides}
    text = "tx.slice {x} {starts} {sizes} {strides}"
    return Case(text + TYPES, moved(move, value_of(x)), operands)


def insert_slice(rng, x):
    ranges = [_range(rng, n) for n in value_of(x).shape]
    starts = [start + min(step, 0) * max(size - 1, 0) for start, size, step in ranges]
    update = draw.wild_array(rng, [size for _, size, _ in ranges], value_of(x).dtype)
    return insert_slice_at(x, update, starts, [abs(step) for _, _, step in ranges])


def insert_slice_at(x, update, starts, strides):
    def move(v, u):
        result = torch.tensor(v)
        if u.size:
            ranges = zip(starts, u.shape, strides, strict=True)
            where = tuple(slice(a, a + (n - 1) * k + 1, k if n > 1 else 1) for a, n, k in ranges)
            result[where] = torch.tensor(u)
        return result

    text = "tx.insert_slice {u} into {x} {starts} {strides} : {u.type} into {x.type} -> {result}"
    operands = {"x": x, "u": update, "starts": starts, "strides": strides}
    return Case(text, moved(move, value_of(x), value_of(update)), operands)


def _bounds(rng, n):
    """Begin, end and stride of a range, most often one that selects something."""
    stride = pick(rng, [1, 1, 1, 2, 3, -1, -1, -2, -3, n + 1, INT64_MAX, INT64_MIN])
    low = pick(rng, [0, n // 3, n // 3 - n, -n, -n - 1, -n - 2, INT64_MIN])
    high = pick(rng, [n - 1, n, n + 1, -1, n - n // 3, 2**31 - 1, INT64_MAX])
    return (low, high, stride) if (stride > 0) == coin(rng, 0.95) else (high, low, stride)


def strided_slice(rng, x):
    shape = value_of(x).shape
    taken = between(rng, min(len(shape), 1), len(shape))
    before = between(rng, 0, taken) if coin(rng, 0.4) else None
    if before is None:
        entries = list(shape[:taken])
    else:
        entries = [*shape[:before], "ellipsis", *shape[len(shape) - taken + before :]]
    for _ in range(pick(rng, [0, 0, 1, 2]) if len(shape) < 5 else 0):
        entries.insert(between(rng, 0, len(entries)), "new_axis")

    masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
    bounds = []
    for k, entry in enumerate(entries):
        # Bits that the entry's kind overrides are set at random, to test their priority.
        bits = [name for name in ("begin", "end") if coin(rng, 0.3)]
        if isinstance(entry, str):
            bits += [entry] + [name for name in ("new_axis", "shrink_axis") if coin(rng, 0.3)]
            bounds.append((between(rng, -9, 9), between(rng, -9, 9), pick(rng, [1, -1, 0])))
        elif entry > 0 and coin(rng, 0.25):
            bits.append("shrink_axis")
            bounds.append((between(rng, -entry, entry - 1), between(rng, -9, 9), 1))
        else:
            bounds.append(_bounds(rng, entry))
        for name in bits:
            masks[name] |= 1 << k
    return strided_slice_by(x, bounds, **{f"{name}_mask": mask for name, mask in masks.items()})


def strided_slice_by(x, bounds, **masks):
    lists = {
        name: [entry[k] for entry in bounds] for k, name in enumerate(["begin", "end", "strides"])
    }
    arrays = {name: np.int64(entries) for name, entries in lists.items()}
    expected = moved(lambda v: tf.raw_ops.StridedSlice(input=v, **arrays, **masks), value_of(x))
    text = "tx.strided_slice {x} begin {begin} end {end} strides {strides}"
    text += "".join(f" {name} {mask}" for name, mask in masks.items() if mask)
    return Case(text + TYPES, expected, {"x": x, **lists})


def concat(rng, x):
    value = value_of(x)
    axis = between(rng, 0, value.ndim - 1)
    inputs = [x]
    for _ in range(between(rng, 0, 3)):
        shape = list(value.shape)
        shape[axis] = pick(rng, [0, 1, 2, 3, draw.width(rng) if value.size < 9000 else 5])
        other = x if coin(rng, 0.2) else draw.array(rng, shape, value.dtype)
        inputs.insert(between(rng, 0, len(inputs)), other)
    operands = {f"x{number}": operand for number, operand in enumerate(inputs)}
    names, types = (", ".join(f"{{{name}{part}}}" for name in operands) for part in ("", ".type"))
    expected = moved(lambda *v: tf.concat(v, axis), *map(value_of, inputs))
    return Case(f"tx.concat {names} axis {axis} : {types} -> {{result}}", expected, operands)


def _extend(v, amounts, mode):
    """Pads in a framework where one takes these amounts, and otherwise in NumPy."""
    if not amounts.any():
        return v
    if v.size and v.ndim <= 5 and (amounts.max(axis=1) < v.shape).all():
        if mode in ("reflect", "symmetric"):
            return tf.pad(v, amounts, mode.upper())
        return in_onnxruntime("Pad", v, amounts.T.ravel(), mode=mode)
    return np.pad(v, amounts, mode)


def pad(rng, x, mode=None):
    mode = mode or pick(rng, PAD_MODES)
    value = value_of(x)
    wide = value.size < 2000 and coin(rng, 0.4)
    amounts = np.zeros((value.ndim, 2), np.int64)
    for axis, n in enumerate(value.shape):
        if (n or mode == "constant") and coin(rng, 0.7):
            limit = min(3 * n + 2, 40) if wide else min(max(n - 1, mode == "constant"), 9)
            amounts[axis] = rng.integers(0, limit + 1, 2)
            wide = wide and coin(rng)
    operands = {"x": x, "low": amounts[:, 0].tolist(), "high": amounts[:, 1].tolist()}
    if mode == "constant":
        operands["fill"] = draw.array(rng, (), value.dtype)
        expected = moved(
            lambda v, fill: tf.raw_ops.PadV2(input=v, paddings=amounts, constant_values=fill),
            value,
            operands["fill"],
        )
        mode += " {fill}"
    else:
        expected = moved(lambda v: _extend(v, amounts, mode), value)
    return Case(f"tx.pad {{x}} {mode} low {{low}} high {{high}}" + TYPES, expected, operands)


def tile(rng, x):
    value = value_of(x)
    multiples = [1] * value.ndim
    for axis in rng.permutation(value.ndim)[: 2 if value.size < 9000 else 1]:
        multiples[axis] = 0 if coin(rng, 0.04) else pick(rng, [1, 2, 2, 3, 5])
    expected = moved(lambda v: tf.tile(v, np.int64(multiples)), value)
    return Case("tx.tile {x} {multiples}" + TYPES, expected, {"x": x, "multiples": multiples})


def gather(rng, x):
    value = value_of(x)
    axis = between(rng, 0, value.ndim - 1)
    batch_dims = between(rng, 0, axis) if coin(rng) else 0
    n, wraps = value.shape[axis], coin(rng)
    picked = pick(rng, [(), (1,), (n,), (draw.width(rng),), (2, 3), (3, 1), (0,)]) if n else (0,)
    indices = rng.integers(-n if wraps else 0, max(n, 1), value.shape[:batch_dims] + picked)
    indices = np.asarray(indices, pick(rng, draw.INDICES))

    def move(v):
        if wraps and batch_dims == 0:
            return in_onnxruntime("Gather", v, indices, axis=axis)
        return tf.gather(v, indices % max(n, 1), axis=axis, batch_dims=batch_dims)

    text = f"tx.gather {{x}}[{{indices}}] axis {axis} batch_dims {batch_dims}"
    text += " wrap_negative" * wraps + " : {x.type}, {indices.type} -> {result}"
    return Case(text, moved(move, value), {"x": x, "indices": indices})


def invert_permutation(permutation):
    expected = tf.math.invert_permutation(permutation).numpy().astype(permutation.dtype)
    return Case("tx.invert_permutation {x} : ({x.type}) -> {result}", expected, {"x": permutation})
