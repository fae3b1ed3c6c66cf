"""Cases of the gathers and scatters that index several axes, or each element by itself."""

import numpy as np
import torch
from harness import FLOATS

from sweep import draw
from sweep.draw import between, coin, pick
from sweep.oracles import moved
from sweep.program import Case, value_of

COMBINERS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
GATHER_TYPES = " : {x.type}, {i.type} -> {result}"
SCATTER_TYPES = " : {x.type}, {i.type}, {u.type} -> {result}"


def _draw_indices(rng, shape, sizes, wraps):
    """Indices below `sizes`, which broadcast to `shape`."""
    sizes = np.maximum(np.int64(sizes), 1)
    return np.asarray(rng.integers(-sizes * wraps, sizes, shape), pick(rng, draw.INDICES))


def draw_tuples(rng, shape, batch_dims, depth, wraps):
    sizes = shape[batch_dims : batch_dims + depth]
    counts = [(), (1,), (7,), (2, 3), (3, 1), (0,)] + [(draw.width(rng),)] * (depth > 0)
    count = pick(rng, counts) if all(sizes) else (0,)
    return _draw_indices(rng, (*shape[:batch_dims], *count, depth), sizes, wraps)


def draw_element_indices(rng, shape, axis, wraps):
    sizes = [n if coin(rng, 0.7) else between(rng, min(n, 1), n) for n in shape]
    sizes[axis] = pick(rng, [1, shape[axis], draw.width(rng)]) if shape[axis] else 0
    return _draw_indices(rng, sizes, shape[axis], wraps)


def _pick_slices(v, indices, batch_dims):
    """PyTorch's indexing. A new first axis keeps the shape of the indices even at depth 0."""
    shape = indices.shape[:-1]
    key = [np.zeros(shape), *np.indices(shape)[:batch_dims], *np.moveaxis(indices, -1, 0)]
    return torch.tensor(v)[None][tuple(torch.tensor(entry).long() for entry in key)]


def _pick_elements(v, indices, axis):
    return torch.tensor(v).gather(axis, torch.tensor(indices % max(v.shape[axis], 1)).long())


def gather_nd(x, indices, batch_dims=0, wraps=False):
    expected = moved(lambda v: _pick_slices(v, value_of(indices), batch_dims), value_of(x))
    text = f"tx.gather_nd {{x}}[{{i}}] batch_dims {batch_dims}" + " wrap_negative" * wraps
    return Case(text + GATHER_TYPES, expected, {"x": x, "i": indices}, static_last=("i",))


def gather_elements(x, indices, axis, wraps=False):
    expected = moved(lambda v: _pick_elements(v, value_of(indices), axis), value_of(x))
    text = f"tx.gather_elements {{x}}[{{i}}] axis {axis}" + " wrap_negative" * wraps
    return Case(text + GATHER_TYPES, expected, {"x": x, "i": indices})


def _scatter(combiner, x, updates, gather):
    """Applies the updates in order, each to the element that a framework's gather would pick."""
    targets = moved(gather, np.arange(x.size).reshape(x.shape)).ravel()
    result = x.flatten()
    if combiner == "replace":
        written, last = np.unique(targets[::-1], return_index=True)
        result[written] = updates.ravel()[::-1][last]
    else:
        with np.errstate(all="ignore"):
            COMBINERS[combiner].at(result, targets, updates.ravel())
    return result.reshape(x.shape)


def scatter_nd(combiner, x, indices, updates, wraps=False):
    expected = _scatter(
        combiner, value_of(x), value_of(updates), lambda v: _pick_slices(v, value_of(indices), 0)
    )
    text = f"tx.scatter_nd {combiner} {{x}}[{{i}}], {{u}}" + " wrap_negative" * wraps
    operands = {"x": x, "i": indices, "u": updates}
    return Case(text + SCATTER_TYPES, expected, operands, static_last=("i",))


def scatter_elements(combiner, x, indices, updates, axis, wraps=False):
    expected = _scatter(
        combiner,
        value_of(x),
        value_of(updates),
        lambda v: _pick_elements(v, value_of(indices), axis),
    )
    text = f"tx.scatter_elements {combiner} {{x}}[{{i}}], {{u}} axis {axis}"
    text += " wrap_negative" * wraps + SCATTER_TYPES
    return Case(text, expected, {"x": x, "i": indices, "u": updates})


def _draw_operands(rng, combiner, x, shape):
    """`x` and updates for it. NumPy does not order the two zeros, so min and max get no -0."""
    operands = x, draw.wild_array(rng, shape, x.dtype)
    if combiner in ("min", "max") and x.dtype in FLOATS:
        return [np.where(v == 0, np.zeros_like(v), v) for v in operands]
    return operands


def draw_gather_nd(rng, x):
    batch_dims, wraps = between(rng, 0, x.ndim) if coin(rng) else 0, coin(rng)
    depth = between(rng, min(x.ndim - batch_dims, coin(rng, 0.9)), x.ndim - batch_dims)
    return gather_nd(x, draw_tuples(rng, x.shape, batch_dims, depth, wraps), batch_dims, wraps)


def draw_gather_elements(rng, x):
    axis, wraps = between(rng, 0, x.ndim - 1), coin(rng)
    return gather_elements(x, draw_element_indices(rng, x.shape, axis, wraps), axis, wraps)


def draw_scatter_nd(rng, combiner, x):
    depth, wraps = between(rng, min(x.ndim, coin(rng, 0.9)), x.ndim), coin(rng)
    indices = draw_tuples(rng, x.shape, 0, depth, wraps)
    x, updates = _draw_operands(rng, combiner, x, indices.shape[:-1] + x.shape[depth:])
    return scatter_nd(combiner, x, indices, updates, wraps)


def draw_scatter_elements(rng, combiner, x):
    axis, wraps = between(rng, 0, x.ndim - 1), coin(rng)
    indices = draw_element_indices(rng, x.shape, axis, wraps)
    x, updates = _draw_operands(rng, combiner, x, indices.shape)
    return scatter_elements(combiner, x, indices, updates, axis, wraps)
