"""Builds ONNX models from calls, and checks them against ONNX Runtime."""

import subprocess

import numpy as np
import onnx
import onnxruntime
from harness import BIN_DIR, assert_matches, run
from onnx import helper, numpy_helper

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
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def save(self, folder):
        onnx.save(self.model(), folder / "model.onnx")
        return folder / "model.onnx"

    def describe(self, output):
        node = next(node for node in self.nodes if output in node.output)
        known = self.feeds | {c.name: numpy_helper.to_array(c) for c in self.constants}
        operands = {name: known.get(name) for name in node.input}
        return f"{helper.printable_node(node)} with {operands}"

    def check(self, folder, device, expected=None):
        """Compares each output with `expected`, or else with ONNX Runtime's."""
        expected = expected or run_onnxruntime(self.model(), self.feeds)
        found = run(self.save(folder), self.feeds.values(), device, len(self.outputs))
        for (name, op_class), actual, wanted in zip(self.outputs, found, expected, strict=True):
            try:
                assert_matches(actual, wanted, op_class)
            except AssertionError as error:
                error.add_note(self.describe(name))
                raise


def run_onnxruntime(model, feeds):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def translate(path, *options):
    """The exit status of tensor-translate, and the IR or the error."""
    command = [BIN_DIR / "tensor-translate", "--import-onnx", path, *options]
    done = subprocess.run(command, capture_output=True, timeout=600, check=False)
    text = (done.stderr if done.returncode else done.stdout).decode(errors="replace")
    assert done.returncode in (0, 1), f"tensor-translate died with {done.returncode}: {text}"
    return done.returncode, text


def import_error(path, *options):
    status, text = translate(path, *options)
    assert status == 1, f"expected an error, but got {text}"
    assert text.count("error:") == 1, text
    return text
