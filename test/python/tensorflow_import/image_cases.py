"""Arguments for the ops that sample images and select boxes."""

import numpy as np

from .draw import F32, I32, I64, case

KERNELS = [
    "lanczos1",
    "lanczos3",
    "lanczos5",
    "gaussian",
    "box",
    "triangle",
    "keyscubic",
    "mitchellcubic",
]


def draw_images(d):
    shape = [d.pick(1, 2, 1, 2, 0), d.int(1, 9) - d.fault(), d.int(1, 9), d.pick(3, 1)]
    dtype = d.pick(F32, np.dtype("u1"), np.dtype("f2"), np.dtype("f8"), I32)
    return (d.unit(shape) * (1 if dtype.kind == "f" else 4)).astype(dtype)


def draw_sizes(d):
    return d.ints([d.int(1, 12) * (1 - d.fault()), d.int(1, 12)], I32)


@case("ResizeNearestNeighbor")
@case("ResizeBilinear", "ResizeBicubic", "ResizeArea", op_class="blend")
def resize(d):
    arguments = {"images": draw_images(d), "size": draw_sizes(d), "align_corners": d.flag()}
    if d.op != "ResizeArea":
        arguments["half_pixel_centers"] = d.flag() and bool(
            not arguments["align_corners"] or d.fault()
        )
    return arguments


@case("ScaleAndTranslate", op_class="blend")
def scale_and_translate(d):
    return {
        "images": draw_images(d),
        "size": draw_sizes(d),
        "scale": (d.unit([2]) * 2 + 0.3) * np.float32(1 - d.fault()),
        "translation": (d.unit([2]) * 4 - 2) * np.float32(d.flag()),
        "kernel_type": d.pick(*KERNELS),
        "antialias": d.flag(),
    }


@case("CropAndResize", op_class="blend")
def crop_and_resize(d):
    images, count = draw_images(d), d.size()
    return {
        "image": images,
        "boxes": d.unit([count, 4]) * 1.4 - 0.2,
        "box_ind": d.indices([count], len(images)).astype(I32),
        "crop_size": draw_sizes(d),
        "method": d.pick("bilinear", "nearest"),
        "extrapolation_value": d.pick(0.0, -1.5),
    }


@case("ImageProjectiveTransformV2", "ImageProjectiveTransformV3")
def projective(d):
    images = draw_images(d)
    shape = [d.pick(1, len(images)) + 2 * d.fault(), 8]
    # Quarters land on ties, on borders and at infinity.
    transforms = d.tensor(shape, F32) if d.flag() else d.unit(shape) * 3 - 1
    transforms[:, 6:] *= d.pick(0, 0.125, 1)
    arguments = {
        "images": images,
        "transforms": transforms,
        "output_shape": draw_sizes(d),
        "interpolation": d.pick("BILINEAR", "NEAREST"),
        "fill_mode": d.pick("CONSTANT", "REFLECT", "WRAP", "NEAREST"),
    }
    if d.op.endswith("V3"):
        arguments["fill_value"] = np.array(d.pick(0, 2.5), F32)
    return arguments


@case("Where")
def where(d):
    return {"condition": d.tensor(d.shape(), (np.dtype("?"), F32, I32), special=True)}


@case("TopKV2")
def top_k(d):
    x = d.tensor(d.shape(1), (F32, I32, I64, np.dtype("u1"), np.dtype("f2")))
    k = d.pick(-1, x.shape[-1] + 1) if d.fault() else d.int(0, x.shape[-1])
    return {"input": x, "k": d.ints(k, I32), "index_type": d.pick(I32, I64)}


@case("Unique", "UniqueWithCounts")
def unique(d):
    x = d.tensor([d.int(0, 20)] + [1] * d.fault(), (I32, I64, F32), special=True)
    return {"x": x, "out_idx": d.pick(I32, I64)}


@case("UniqueV2", "UniqueWithCountsV2")
def unique_slices(d):
    x = d.tensor([d.int(1, 4) for _ in range(d.int(1, 3))], I32) % 2
    return {"x": x, "axis": d.ints([d.axis(x.ndim)] * (x.ndim > 1 or d.flag()), I64)}


def draw_iou(d):
    return np.array(d.pick(0.5, 0.2, 0, 1) + 1.5 * d.fault(), F32)


@case("NonMaxSuppressionV2", "NonMaxSuppressionV3", "NonMaxSuppressionV4")
@case("NonMaxSuppressionV5", op_class="eigen")
def nms(d):
    count, version = d.pick(12, 25, 5, 1, 0), int(d.op[-1])
    arguments = {
        "boxes": d.tensor([count, 4], F32),
        "scores": d.tensor([count + d.fault()], F32, special=version < 5),
        "max_output_size": d.ints(d.pick(8, 30, 3, 0) - d.fault(), I32),
        "iou_threshold": draw_iou(d),
    }
    if version >= 3:
        arguments["score_threshold"] = np.array(d.pick(-np.inf, 0, 0.75), F32)
    if version >= 4:
        arguments["pad_to_max_output_size"] = d.flag()
    if version == 5:
        arguments["soft_nms_sigma"] = np.array(d.pick(0.5, 0, 0.1) - d.fault(), F32)
    return arguments


@case("CombinedNonMaxSuppression")
def combined_nms(d):
    batch, count, classes = d.int(1, 2), d.pick(10, 3, 1, 0), d.int(1, 3)
    return {
        "boxes": d.unit([batch, count, d.pick(1, classes) + 3 * d.fault(), 4]) * 1.4 - 0.2,
        # TensorFlow leaves the order of equal scores open.
        "scores": d.unit([batch, count, classes]),
        "max_output_size_per_class": d.ints(d.pick(3, 20, 1) - d.fault(), I32),
        "max_total_size": d.ints(d.pick(5, 40, 1) - d.fault(), I32),
        "iou_threshold": draw_iou(d),
        "score_threshold": np.array(d.pick(-np.inf, 0.4), F32),
        "pad_per_class": d.flag(),
        "clip_boxes": d.flag(),
    }


@case("RGBToHSV", "HSVToRGB", "AdjustHue", "AdjustSaturation", op_class="blend")
def color(d):
    images = d.unit([*d.shape(2, 3), 3 + d.fault()])
    # Coarse colors include grays, and channels that tie.
    arguments = {"images": np.round(images * 2) / 2 if d.flag() else images}
    if d.op == "AdjustHue":
        arguments["delta"] = np.asarray(d.unit([]) * 2 - 1, F32)
    if d.op == "AdjustSaturation":
        arguments["scale"] = d.tensor([], F32)
    return arguments


@case("ExtractImagePatches")
def patches(d):
    windows = {name: [1, d.int(1, 3), d.int(1, 3), 1] for name in ("ksizes", "strides", "rates")}
    return {"images": draw_images(d), "padding": d.pick("VALID", "SAME"), **windows}
