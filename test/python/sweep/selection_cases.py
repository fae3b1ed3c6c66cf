"""Cases of the ops that choose or order elements, with the frameworks' values."""

import numpy as np
import tensorflow as tf
import torch
import torchvision

from sweep.oracles import in_onnxruntime
from sweep.program import Bare, Case
from sweep.reduction_cases import comparable, flags

ORDERS = ("smallest", "largest")


def _argsort(order, x, axis):
    return comparable(x).argsort(dim=axis, descending=order == "largest", stable=True)


def sort(order, x, axis):
    text = f"tx.sort {order} {{x}} axis {axis} : {{x.type}} -> {{result}}"
    return Case(text, _argsort(order, x, axis).numpy(), {"x": x})


def top_k(order, x, axis, k):
    text = f"tx.top_k {order} {{x}} axis {axis} to {{k}} : {{x.type}} -> {{result}}"
    return Case(text, _argsort(order, x, axis).narrow(axis, 0, k).numpy(), {"x": x, "k": [k]})


def unique(x, axis, is_sorted):
    slices = np.moveaxis(comparable(x).numpy(), axis, 0)
    if x.size == 0:
        numbers = np.zeros(len(slices), np.int64)
    else:
        _, firsts, numbers = np.unique(
            slices, return_index=True, return_inverse=True, axis=0, equal_nan=False
        )
        numbers = numbers.ravel() if is_sorted else firsts.argsort().argsort()[numbers.ravel()]
    text = f"tx.unique {{x}} axis {axis} {flags(sorted=is_sorted)} : {{x.type}} -> {{result}}"
    return Case(text, numbers, {"x": x})


def nonzero(mask):
    expected = torch.tensor(mask).nonzero().numpy()
    text = "tx.nonzero {x} : {x.type} -> {result}"
    return Case(text, expected, {"x": mask}, result_type=f"tensor<?x{mask.ndim}xi64>")


def nms_op(boxes, scores, rows, limit, iou, above=None, sort_corners=False):
    operands = {"b": boxes, "s": scores, "k": Bare(limit), "t": Bare(np.float64(iou))}
    text = "tx.nms {b}, {s} limit {k} iou {t}"
    if above is not None:
        operands["a"] = Bare(np.float64(above))
        text += " above {a}"
    text += f" {flags(sort_corners=sort_corners)} : {{b.type}}, {{s.type}} -> {{result}}"
    rows = np.array(rows, np.int64).reshape(-1, 3)
    return Case(text, rows, operands, result_type="tensor<?x3xi64>")


def torchvision_nms(boxes, scores, limit, iou):
    """Without `sort_corners`. Half floats are computed in float32."""
    wide = np.float64 if boxes.dtype == np.float64 else np.float32
    corners, lines = (torch.tensor(x.astype(wide)) for x in (boxes, scores))
    rows = []
    for batch, label in np.ndindex(scores.shape[:2]):
        kept = torchvision.ops.nms(corners[batch], lines[batch, label], iou)
        rows += [(batch, label, box) for box in kept.tolist()[:limit]]
    return nms_op(boxes, scores, rows, limit, iou)


def onnx_nms(boxes, scores, limit, iou, above):
    """With `sort_corners`, a score threshold, and float32 throughout."""
    iou, above = np.float32(iou), np.float32(above)
    rows = in_onnxruntime("NonMaxSuppression", boxes, scores, [limit], [iou], [above])
    return nms_op(boxes, scores, rows, limit, iou, above, sort_corners=True)


def tensorflow_nms(boxes, scores, limit, iou, above):
    """The same, for one batch entry."""
    iou, above = np.float32(iou), np.float32(above)
    rows = [
        (0, label, box)
        for label, line in enumerate(scores[0])
        for box in tf.image.non_max_suppression(boxes[0], line, limit, iou, above).numpy()
    ]
    return nms_op(boxes, scores, rows, limit, iou, above, sort_corners=True)
