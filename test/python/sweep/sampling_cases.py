"""Random cases of the sampling ops. `x` is an array or an earlier case."""

import warnings

import numpy as np
import tensorflow as tf
import torch
import torchvision
from harness import FLOATS
from onnx.reference import ReferenceEvaluator

from sweep import draw
from sweep.draw import F32, between, coin, pick
from sweep.math_cases import convert
from sweep.oracles import in_onnxruntime, moved, onnx_model
from sweep.program import Case, value_of

KERNELS = ("nearest", "linear", "cubic")
PADDINGS = ("zeros", "border", "reflection")
TF_FLAGS = ("legacy", "align_corners", "half_pixel_centers")
ONNX_COORDS = (
    "asymmetric",
    "half_pixel",
    "pytorch_half_pixel",
    "tf_half_pixel_for_nn",
    "half_pixel_symmetric",
    "align_corners",
    "tf_crop_and_resize",
)
ONNX_ROUNDINGS = {
    "floor": "floor",
    "ceil": "ceil",
    "half_down": "round_prefer_floor",
    "half_up": "round_prefer_ceil",
}


def _sample(function, x, kernel, outside=0.0):
    """Applies `function(pixels, outside)`, a framework's float kernel, to any element type."""
    if kernel == "nearest":
        fill = convert(np.asarray(outside, F32), x.dtype)
        return moved(lambda number, pixels: function(pixels, float(number)), fill, x)
    pixels = x if x.dtype == np.float64 else x.astype(F32)
    return np.asarray(function(pixels, outside)).astype(x.dtype)


def op_class(kernel):
    return "exact" if kernel == "nearest" else "blend"


def attributes_text(**values):
    return " {{" + ", ".join(f"{name} = {v:.9e} : f32" for name, v in values.items()) + "}}"


def resize(x, kernel, coord, axes, sizes, function, modes="", outside=0.0, **scalars):
    """A resize whose oracle `function` takes the layout batch x 1 x resized axes."""
    value = value_of(x)
    last = range(-len(axes), 0)

    def in_layout(pixels, fill):
        pixels = np.moveaxis(pixels, axes, last)
        batch, spatial = pixels.shape[: -len(axes)], pixels.shape[-len(axes) :]
        if pixels.size == 0:
            return np.moveaxis(np.zeros((*batch, *sizes)), last, axes)
        result = function(np.ascontiguousarray(pixels).reshape(-1, 1, *spatial), fill)
        return np.moveaxis(np.reshape(result, (*batch, *sizes)), last, axes)

    scalars = {name: tuple(values) for name, values in scalars.items() if values is not None}
    text = f"tx.resize {{x}} {kernel} {coord} axes {axes} to {{sizes}} "
    text += "".join(f"{name} {{{name}}} " for name in scalars) + modes + " : {x.type} -> {result}"
    expected = _sample(in_layout, value, kernel, outside)
    return Case(text, expected, {"x": x, "sizes": sizes, **scalars}, op_class(kernel))


def draw_axes(rng, x, count):
    """Mostly the axes of NCHW or NHWC, and otherwise any in any order. None is empty."""
    shape = value_of(x).shape
    usable = [axis for axis, n in enumerate(shape) if n]
    if coin(rng, 0.3):
        return rng.permutation(usable)[:count].tolist()
    return usable[-count - 1 : -1] if len(usable) > count and coin(rng) else usable[-count:]


def draw_sizes(rng, x, axes):
    """New sizes. In f64 the frameworks' coordinates are f64 too, so they have to be exact."""
    value = value_of(x)
    sizes = []
    for n in (value.shape[axis] for axis in axes):
        if value.dtype == np.float64:
            sizes.append(n // 2 if n % 2 == 0 and coin(rng) else n * pick(rng, [2, 4]))
        else:
            free = draw.width(rng) if value.size < 9000 and len(axes) < 3 else between(rng, 1, 12)
            sizes.append(pick(rng, [1, n, 2 * n, max(n // 2, 1), free, free, free, free]))
    return sizes


def draw_scales(rng, x, axes):
    """Scales, and the sizes that follow. No size is kept or doubled, where frameworks copy."""
    old = np.array([value_of(x).shape[axis] for axis in axes])
    while True:
        scales = rng.uniform(0.3, 3.6, len(axes)).astype(F32).astype(np.float64)
        sizes = np.floor(old * scales).astype(int)
        if ((sizes > 0) & (sizes != old) & (sizes != 2 * old)).all():
            return scales, sizes.tolist()


def torch_resize(rng, x, kernel):
    is_double = value_of(x).dtype == np.float64
    usable = np.count_nonzero(value_of(x).shape)
    axes = draw_axes(rng, x, 2 if kernel == "cubic" else min(pick(rng, [1, 2, 2, 2, 3]), usable))
    options = {"mode": "bicubic" if kernel == "cubic" else kernel}
    if kernel == "nearest":
        coord = "asymmetric"
        # PyTorch's kernels disagree with each other on nearest-exact from 2 pixels.
        if coin(rng) and all(value_of(x).shape[axis] != 2 for axis in axes):
            options["mode"], coord = "nearest-exact", "tf_half_pixel_for_nn"
    else:
        options["align_corners"] = not is_double and coin(rng)
        coord = "align_corners" if options["align_corners"] else "half_pixel"
    if kernel == "linear":
        options["mode"] = ["linear", "bilinear", "trilinear"][len(axes) - 1]
    if coord != "align_corners" and not is_double and coin(rng, 0.3):
        scales, sizes = draw_scales(rng, x, axes)
        options["scale_factor"] = scales.tolist()
    else:
        scales, sizes = None, draw_sizes(rng, x, axes)
        options["size"] = sizes

    def function(pixels, _):
        return torch.nn.functional.interpolate(torch.tensor(pixels), **options).numpy()

    return resize(x, kernel, coord, axes, sizes, function, scales=scales)


def tf_resize(rng, x, kernel, flag):
    axes = draw_axes(rng, x, 2)
    sizes = draw_sizes(rng, x, axes)
    coord = {"legacy": "asymmetric", "half_pixel_centers": "half_pixel"}.get(flag, flag)
    if kernel == "nearest":
        op, modes = tf.raw_ops.ResizeNearestNeighbor, "rounding half_up" * (flag == "align_corners")
        coord = coord.replace("half_pixel", "tf_half_pixel_for_nn")
    elif kernel == "linear":
        op, modes = tf.raw_ops.ResizeBilinear, "upper_tap ceil"
    else:
        op, modes = tf.raw_ops.ResizeBicubic, "phase_steps 1024"
        if flag == "half_pixel_centers":
            modes += " exclude_outside" + attributes_text(cubic_a=-0.5)
    flags = {} if flag == "legacy" else {flag: True}

    def function(pixels, _):
        return op(images=np.moveaxis(pixels, 1, -1), size=sizes, **flags).numpy()

    return resize(x, kernel, coord, axes, sizes, function, modes)


def onnx_resize(rng, x, kernel, coord, rounding="floor"):
    axes = draw_axes(rng, x, 2)
    crops = coord == "tf_crop_and_resize"
    scales, sizes = draw_scales(rng, x, axes)
    # Only ONNX's own evaluator takes scales with align_corners as the standard says. It has other
    # taps, which a NaN would show, and f64 coordinates, which nearest would show.
    needs_evaluator = coord == "align_corners"
    is_plain = kernel != "nearest" and not np.isnan(value_of(x)).any()
    if crops or coin(rng, 0.6) or (needs_evaluator and not is_plain):
        scales = None
        if coin(rng, 0.2) and value_of(x).shape[axes[0]] > 1:
            sizes[0] = 1
    roi = (rng.integers(-4, 21, 4) / 16).astype(F32) if crops else None
    outside = pick(rng, [0.0, 0.75, -3.5, 300.25]) if kernel == "nearest" else 0.25
    cubic_a = pick(rng, [-0.75, -0.5])
    excludes = kernel == "cubic" and coin(rng)

    def function(pixels, fill):
        inputs = [
            pixels,
            np.float32([0, 0, *roi[:2], 1, 1, *roi[2:]]) if crops else None,
            None if scales is None else np.float32([1, 1, *scales]),
            np.int64([*pixels.shape[:2], *sizes]) if scales is None else None,
        ]
        attributes = {
            "mode": kernel,
            "coordinate_transformation_mode": coord,
            "nearest_mode": ONNX_ROUNDINGS[rounding],
            "cubic_coeff_a": cubic_a,
            "exclude_outside": int(excludes),
            "extrapolation_value": fill,
        }
        if needs_evaluator and scales is not None:
            model, feeds = onnx_model("Resize", inputs, **attributes)
            return ReferenceEvaluator(model).run(None, feeds)[0]
        return in_onnxruntime("Resize", *inputs, **attributes)

    modes = f"arith div rounding {rounding}" + " exclude_outside" * excludes
    modes += attributes_text(cubic_a=cubic_a, extrapolation=outside)
    return resize(x, kernel, coord, axes, sizes, function, modes, outside, scales=scales, roi=roi)


def image_axes(rng):
    return pick(rng, [[1, 2], [1, 2], [1, 2], [2, 3], [2, 3], [2, 3], [1, 3], [3, 2], [2, 1]])


def crop_and_resize(rng, x, kernel, axes, count=None):
    batch = len(value_of(x))
    count = between(rng, 1, 5) * (batch > 0) if count is None else count
    # Multiples of 1/64 often land on pixels and borders, and make `p*(n-1)` exact, so that it
    # does not matter whether TensorFlow was built to fuse the multiplication.
    boxes = (rng.integers(-10, 75, (count, 4)) / 64).astype(F32)
    boxes[rng.random(count) < 0.2] = pick(rng, [[0, 0, 1, 1], [1, 1, 0, 0]])
    which = rng.integers(0, max(batch, 1), count).astype(pick(rng, draw.INDICES))
    sizes = [pick(rng, [1, 2, 7, draw.width(rng)]) for _ in axes]
    return crop_and_resize_by(x, boxes, which, kernel, axes, sizes, pick(rng, [0.0, 0.75]))


def crop_and_resize_by(x, boxes, which, kernel, axes, sizes, outside=0.0):
    pixels = np.moveaxis(convert(value_of(x), F32), axes, [1, 2])
    if pixels.size and len(boxes):
        method = "bilinear" if kernel == "linear" else kernel
        crops = tf.image.crop_and_resize(pixels, boxes, np.int32(which), sizes, method, outside)
    else:
        crops = np.zeros((len(boxes), *sizes, pixels.shape[3]), F32)
    text = f"tx.crop_and_resize {{x}}, {{boxes}}, {{which}} {kernel} axes {axes} to {{sizes}}"
    text += attributes_text(extrapolation=outside)
    text += " : {x.type}, {boxes.type}, {which.type} -> {result}"
    operands = {"x": x, "boxes": boxes, "which": which, "sizes": sizes}
    return Case(text, np.moveaxis(np.asarray(crops), [1, 2], axes), operands, op_class(kernel))


def grid_sample(rng, x, kernel, padding, align_corners, axes, points=None):
    value = value_of(x)
    shape = (len(value), *(points or (between(rng, 1, 5), draw.width(rng))), len(axes))
    if kernel == "nearest" or coin(rng):
        # These are exact in every type, and often ties. Some are several reflections away.
        grid = rng.integers(-40, 41, shape) / 32 * np.where(rng.random(shape) < 0.2, 4, 1)
        dtype = pick(rng, [F32, F32, *FLOATS])
    else:
        grid, dtype = rng.uniform(-1.2, 1.2, shape), F32
    if value.dtype == np.float64:
        dtype = value.dtype
    rounds_first = kernel == "nearest" and coin(rng)
    return grid_sample_by(x, grid.astype(dtype), kernel, padding, align_corners, axes, rounds_first)


def _tricubic(pixels, points, padding, align_corners):
    """PyTorch has no such mode, but it is separable: bicubic in each plane, then across them."""

    def bicubic(images, grid):
        return torch.nn.functional.grid_sample(images, grid, "bicubic", padding, align_corners)

    batch, channels, depth = pixels.shape[:3]
    flat = torch.tensor(points).reshape(batch, 1, -1, 3)
    planes = bicubic(torch.tensor(pixels).flatten(1, 2), flat[..., :2])
    # Each point is an image of one row, which is read at its centre.
    rows = planes.reshape(batch, channels, depth, -1).permute(0, 3, 1, 2).flatten(0, 1)
    z = flat[..., 2].reshape(-1, 1, 1)
    values = bicubic(rows[:, :, None], torch.stack([z, torch.zeros_like(z)], -1))
    return values.reshape(*points.shape[:-1], channels).movedim(-1, 1).numpy()


def grid_sample_by(x, grid, kernel, padding, align_corners, axes, round_before_fold=False):
    spatial = range(2, 2 + len(axes))

    def function(pixels, _):
        pixels = np.ascontiguousarray(np.moveaxis(pixels, axes, spatial))
        points = value_of(grid).astype(pixels.dtype)
        if pixels.size == 0 or points.size == 0:
            result = np.zeros((*pixels.shape[:2], *points.shape[1:-1]))
        elif round_before_fold:
            modes = {"mode": kernel, "padding_mode": padding, "align_corners": align_corners}
            result = in_onnxruntime("GridSample", pixels, points, **modes)
        elif kernel == "cubic" and len(axes) == 3:
            result = _tricubic(pixels, points, padding, align_corners)
        else:
            mode = kernel if kernel == "nearest" else "bi" + kernel
            tensors = torch.tensor(pixels), torch.tensor(points)
            result = torch.nn.functional.grid_sample(*tensors, mode, padding, align_corners).numpy()
        return np.moveaxis(result, spatial, axes)

    text = f"tx.grid_sample {{x}}, {{grid}} {kernel} {padding} axes {axes}"
    text += " align_corners" * align_corners + " round_before_fold" * round_before_fold
    text += " : {x.type}, {grid.type} -> {result}"
    expected = _sample(function, value_of(x), kernel)
    return Case(text, expected, {"x": x, "grid": grid}, op_class(kernel))


def affine_grid(theta, sizes, align_corners, unit_base=0):
    """PyTorch is the oracle, or ONNX Runtime for its `unit_base` of 1."""
    matrices = theta if theta.dtype == np.float64 else theta.astype(F32)
    size = [len(theta), 1, *sizes]
    if 0 in size:
        grid = np.zeros((len(theta), *sizes, len(sizes)))
    elif unit_base:
        grid = in_onnxruntime("AffineGrid", matrices, np.int64(size), align_corners=align_corners)
    else:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            grid = torch.nn.functional.affine_grid(torch.tensor(matrices), size, align_corners)
    text = "tx.affine_grid {theta} to {sizes}" + " align_corners" * align_corners
    text += f" unit_base {unit_base} : {{theta.type}} -> {{result}}"
    operands = {"theta": theta, "sizes": list(sizes)}
    # A matrix product may fuse its multiplications, depending on the CPU.
    return Case(text, np.asarray(grid).astype(theta.dtype), operands, "blend")


def roi_align(x, boxes, which, axes, sizes, scale=1.0, ratio=0, aligned=False, onnx_mode=None):
    """torchvision is the oracle, or ONNX Runtime in its mode "avg" or "max"."""

    def function(pixels, _):
        pixels = np.ascontiguousarray(np.moveaxis(pixels, axes, [2, 3]))
        ends = boxes.astype(pixels.dtype)
        if 0 in (pixels.size, len(boxes), *sizes):
            result = np.zeros((len(boxes), pixels.shape[1], *sizes))
        elif onnx_mode:
            result = in_onnxruntime(
                "RoiAlign",
                pixels,
                ends,
                np.int64(which),
                mode=onnx_mode,
                output_height=sizes[0],
                output_width=sizes[1],
                spatial_scale=scale,
                sampling_ratio=ratio,
                coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel",
            )
        else:
            rois = torch.tensor(np.column_stack([which.astype(ends.dtype), ends]))
            image = torch.tensor(pixels)
            result = torchvision.ops.roi_align(image, rois, sizes, scale, ratio, aligned).numpy()
        return np.moveaxis(result, [2, 3], axes)

    text = f"tx.roi_align {{x}}, {{boxes}}, {{which}} axes {axes} to {{sizes}}"
    text += f" sampling_ratio {ratio}" + " aligned" * aligned
    text += " max_weighted_tap" * (onnx_mode == "max") + " {{" + f"spatial_scale = {scale:.17e}"
    text += "}} : {x.type}, {boxes.type}, {which.type} -> {result}"
    operands = {"x": x, "boxes": boxes, "which": which, "sizes": list(sizes)}
    return Case(text, _sample(function, value_of(x), "linear"), operands, "blend")
