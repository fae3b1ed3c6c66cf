"""Calls into the frameworks with NumPy arrays of any element type."""

import numpy as np
import onnxruntime
import torch
from harness import BFLOAT16
from onnx import helper

# Errors only: it warns of each use of a deprecated coordinate mode.
onnxruntime.set_default_logger_severity(3)


def moved(move, *arrays):
    """What `move`, which only moves elements, makes of the arrays.

    It is given each element's number instead, so a framework needs no kernel for the type.
    """
    ends = np.cumsum([x.size for x in arrays])
    numbers = [
        np.arange(end - x.size, end, dtype=np.float32).reshape(x.shape)
        for x, end in zip(arrays, ends, strict=True)
    ]
    assert ends[-1] <= 2**24, "float32 cannot number this many elements"
    elements = np.concatenate([x.ravel() for x in arrays])
    return np.asarray(elements[np.asarray(move(*numbers)).astype(np.int64)])


def to_torch(array):
    if array.dtype == BFLOAT16:
        return torch.tensor(array.view(np.int16)).view(torch.bfloat16)
    return torch.tensor(array)


def from_torch(tensor):
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(BFLOAT16)
    return tensor.numpy()


def in_torch(function):
    return lambda *arrays: from_torch(function(*map(to_torch, arrays)))


def onnx_model(op, inputs, **attributes):
    """A model of one node and the values to feed it. An input of None is left out."""
    names = ["" if x is None else f"x{number}" for number, x in enumerate(inputs)]
    feeds = {name: np.asarray(x) for name, x in zip(names, inputs, strict=True) if name}
    arguments = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds.items()
    ]
    node = helper.make_node(op, names, ["y"], **attributes)
    graph = helper.make_graph([node], op, arguments, [helper.make_empty_tensor_value_info("y")])
    return helper.make_model(
        graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)]
    ), feeds


def in_onnxruntime(op, *inputs, **attributes):
    model, feeds = onnx_model(op, inputs, **attributes)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)[0]
