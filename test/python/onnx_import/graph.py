"""Builds ONNX models from calls, and checks them against ONNX Runtime."""

import numpy as np
import onnx
import pytest
import tensor_opt
from harness import assert_matches
from onnx import helper, numpy_helper

from .oracle import run_onnxruntime

# In turn: all is known; input sizes are not; nor are sizes, bounds, pads and scales.
FORMS = ("static", "dynamic", "runtime")


def to_array(value):
    """Python's numbers become ONNX's usual types."""
    array = np.asarray(value)
    if isinstance(value, np.ndarray | np.generic) or array.dtype == bool:
        return array
    return array.astype(np.float32 if array.dtype.kind == "f" and array.size else np.int64)


class Graph:
    """`g.Transpose(x, perm=[1, 0])` adds a node. Operands that are not names become constants."""

    def __init__(self, opset=19, form="static"):
        self.opset, self.form = opset, form
        self.nodes, self.constants, self.inputs = [], [], []
        self.feeds = {}
        self.outputs = []

    def __getattr__(self, op):
        def add(*operands, results=None, **attributes):
            names = [x if isinstance(x, str) else self.constant(x) for x in operands]
            outputs = [f"v{len(self.nodes)}_{k}" for k in range(results or 1)]
            name = f"n{len(self.nodes)}"
            self.nodes.append(helper.make_node(op, names, outputs, name, **attributes))
            return outputs if results else outputs[0]

        return add

    def constant(self, value):
        self.constants.append(numpy_helper.from_array(to_array(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def input(self, value, shape=None):
        array, name = to_array(value), f"x{len(self.inputs)}"
        if shape is None:
            shape = array.shape if self.form == "static" else [None] * array.ndim
        data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        self.inputs.append(helper.make_tensor_value_info(name, data_type, shape))
        self.feeds[name] = array
        return name

    def parameter(self, value):
        """Sizes, bounds or the like, which only the form "runtime" makes an input."""
        if self.form == "runtime":
            return self.input(value, np.shape(value))
        return self.constant(value)

    def output(self, name, op_class="exact"):
        self.outputs.append((name, op_class))

    def model(self):
        outputs = [helper.make_empty_tensor_value_info(name) for name, _ in self.outputs]
        graph = helper.make_graph(self.nodes, "main", self.inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def save(self, folder):
        onnx.save(self.model(), folder / "model.onnx")
        return folder / "model.onnx"

    def describe(self, output):
        node = next(node for node in self.nodes if output in node.output)
        known = self.feeds | {c.name: numpy_helper.to_array(c) for c in self.constants}
        operands = {name: known.get(name) for name in node.input}
        return f"{helper.printable_node(node)} in opset {self.opset} with {operands}"

    def check(self, device, expected=None):
        """Compares each output with `expected`, or else with ONNX Runtime's."""
        expected = expected or run_onnxruntime(self.model(), self.feeds)
        self.compare(run(self.model(), self.feeds.values(), device), expected)

    def compare(self, found, expected):
        for (name, op_class), actual, wanted in zip(self.outputs, found, expected, strict=True):
            try:
                assert_matches(actual, wanted, op_class)
            except AssertionError as error:
                error.add_note(self.describe(name))
                raise


def run(source, inputs, device="interpreter", **options):
    """The results of a model or its file, as a list."""
    results = tensor_opt.compile(source, device, **options)(*inputs)
    return list(results) if isinstance(results, tuple) else [results]


def run_error(source, inputs, device):
    with pytest.raises(tensor_opt.Error) as caught:
        run(source, inputs, device)
    return str(caught.value)


def import_error(source, **options):
    with pytest.raises(tensor_opt.Error) as caught:
        tensor_opt.import_model(source, **options)
    return str(caught.value)


def parse(text, opset=19):
    """A model in ONNX's text format, which may call functions of the domain `local`."""
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    return onnx.parser.parse_model(header + text)


def check_calls(model, device, calls):
    """Compiles a model once, and compares it with ONNX Runtime on each list of inputs."""
    compiled = tensor_opt.compile(model, device)
    for call in calls:
        feeds = {info.name: to_array(x) for info, x in zip(model.graph.input, call, strict=True)}
        found = compiled(*feeds.values())
        found = found if isinstance(found, tuple) else [found]
        for actual, wanted in zip(found, run_onnxruntime(model, feeds), strict=True):
            assert_matches(actual, wanted)
