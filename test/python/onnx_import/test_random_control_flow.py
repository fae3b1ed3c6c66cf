"""Random nests of If and Loop, against ONNX Runtime."""

import itertools

import numpy as np
import tensor_opt
from flow_programs import REGISTERS, for_random_programs, spell
from harness import assert_matches
from onnx import TensorProto, helper, numpy_helper

from .oracle import open_in_onnxruntime


def declare(name, shape=(None,), element=TensorProto.INT32):
    return helper.make_tensor_value_info(name, element, shape)


class Onnx:
    """Spells a program of flow_programs."""

    def __init__(self):
        self.nodes = []
        self.names = (f"v{number}" for number in itertools.count())

    def emit_many(self, op, inputs, count, **attributes):
        outputs = [next(self.names) for _ in range(count)]
        self.nodes.append(helper.make_node(op, inputs, outputs, outputs[0], **attributes))
        return outputs

    def emit(self, op, *inputs, **attributes):
        return self.emit_many(op, inputs, 1, **attributes)[0]

    def graph(self, inputs, build):
        """`build` gives the arguments of `declare` for each output."""
        outer, self.nodes = self.nodes, []
        outputs = [declare(self.emit("Identity", name), *rest) for name, *rest in build()]
        nodes, self.nodes = self.nodes, outer
        return helper.make_graph(nodes, next(self.names), inputs, outputs)

    def constant(self, entries, element=np.int32):
        return self.emit("Constant", value=numpy_helper.from_array(np.array(entries, element)))

    def index(self, entries):
        return self.constant(entries, np.int64)

    def remainder(self, x, divisor):
        return self.emit("Mod", self.emit("Gather", x, self.index(0)), self.constant(divisor))

    def reverse(self, x):
        return self.emit("Slice", x, *(self.index([k]) for k in (-1, -(2**62), 0, -1)))

    def shrink(self, x):
        size = self.emit("Shape", x)
        return self.emit("Slice", x, self.emit("Div", size, self.index(2)), size)

    def add(self, x, y):
        return self.emit("Add", x, self.remainder(y, 5))

    def grow(self, x, y):
        return self.emit("Concat", x, self.emit("Gather", y, self.index([0])), axis=0)

    def update(self, x, y):
        item = self.emit("Gather", y, self.index([-1]))
        return self.emit("ScatterElements", x, self.index([0]), item)

    def branch(self, x, on_odd, on_even):
        odd = self.emit("Cast", self.remainder(x, 2), to=TensorProto.BOOL)
        first, second = (self.graph([], lambda f=f: zip(f())) for f in (on_odd, on_even))
        return self.emit_many("If", [odd], REGISTERS, then_branch=first, else_branch=second)

    def loop(self, x, registers, body, counted):
        count = self.emit("Cast", self.remainder(x, 4), to=TensorProto.INT64)
        index, flag, *carried = (next(self.names) for _ in range(REGISTERS + 2))

        def build():
            results = body(carried)
            more = self.emit("Less", self.emit("Add", index, self.index(1)), count)
            first = self.emit("Gather", results[0], self.index(0))
            return [(flag if counted else more, (), TensorProto.BOOL), *zip(results), (first, ())]

        inputs = [declare(index, (), TensorProto.INT64), declare(flag, (), TensorProto.BOOL)]
        graph = self.graph([*inputs, *map(declare, carried)], build)
        limits = [count, ""] if counted else ["", self.emit("Less", self.index(0), count)]
        *results, firsts = self.emit_many("Loop", limits + registers, REGISTERS + 1, body=graph)
        return results, firsts

    def model(self, program):
        inputs = [declare("x", (3,)), declare("y"), declare("z")]
        graph = self.graph(inputs, lambda: zip(spell(self, program, "xyz")))
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)


def test_random_programs(request, devices):
    @for_random_programs(request.config, 25)
    def check(program, sets):
        source = Onnx().model(program)
        session = open_in_onnxruntime(source)
        models = [tensor_opt.compile(source, device) for device in devices]
        for inputs in sets:
            expected = session.run(None, dict(zip("xyz", inputs, strict=True)))
            for model in models:
                for actual, wanted in zip(model(*inputs), expected, strict=True):
                    assert_matches(actual, wanted)

    check()
