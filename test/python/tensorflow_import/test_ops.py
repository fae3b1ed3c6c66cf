"""Each op against TensorFlow's kernel: its values, and where it refuses."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st
from tensorflow.python.framework import op_def_registry

from . import image_cases, layer_cases, math_cases, shape_cases  # noqa: F401 (they fill CASES)
from .draw import CASES, Draw
from .graphs import CONSTANT, DYNAMIC, STATIC, assert_all_match, build, evaluate

# The forms of an op's first operand and of its others.
FORMS = (
    (DYNAMIC, CONSTANT),
    (STATIC, CONSTANT),
    (DYNAMIC, DYNAMIC),
    (STATIC, STATIC),
    (DYNAMIC, STATIC),
    (CONSTANT, CONSTANT),
)
EXAMPLES = 16


@dataclass
class Example:
    graph: object
    outputs: list
    inputs: list
    expected: list | None

    def check(self, device, op_class):
        def run():
            return tensor_opt.compile(self.graph, device, self.outputs)(*self.inputs)

        if self.expected is None:
            with pytest.raises(tensor_opt.Error):
                run()
        else:
            assert_all_match(run(), self.expected, op_class)


def is_operand(value):
    return isinstance(value[0] if isinstance(value, list) and value else value, np.ndarray)


def draw_example(d):
    arguments = CASES[d.op][0](d)
    names = [name for name, value in arguments.items() if is_operand(value)]
    operands = [arguments[name] for name in names]
    arrays = tf.nest.flatten(operands)

    def apply(*tensors):
        given = dict(zip(names, tf.nest.pack_sequence_as(operands, tensors), strict=True))
        return getattr(tf.raw_ops, d.op)(**{**arguments, **given})

    first, others = d.pick(*FORMS)
    forms = [first] + [others] * (len(arrays) - 1)
    note(f"{forms} {arguments}")
    graph, outputs = build(apply, arrays, forms, d.flag(), known=arguments.get("block_shape"))
    inputs = [x for x, form in zip(arrays, forms, strict=True) if form != CONSTANT]
    return Example(graph, outputs, inputs, evaluate(apply, arrays))


def move_into_function(example, op):
    """There an edge has the name that the op's definition gives the output."""
    graph = type(example.graph).FromString(example.graph.SerializeToString())
    call = next(node for node in graph.node if node.op == op)
    function = graph.library.function.add(node_def=[call])
    function.node_def[0].input[:] = [f"a{index}" for index in range(len(call.input))]
    for name in function.node_def[0].input:
        function.signature.input_arg.add(name=name)
    for output in op_def_registry.get(op).output_arg:
        function.signature.output_arg.add(name=output.name)
        function.ret[output.name] = f"{call.name}:{output.name}:0"
    call.op = function.signature.name = "wrapper"
    call.ClearField("attr")
    return replace(example, graph=graph)


@pytest.mark.parametrize("op", sorted(CASES))
def test_op(op, devices, supports, request):
    supports("tensorflow", op, "Const", "Placeholder")
    op_class, is_long = CASES[op][1], request.config.getoption("long")
    examples = []

    @settings(
        max_examples=EXAMPLES * (10 if is_long else 1),
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def sweep(data):
        examples.append(draw_example(Draw(data, op)))
        examples[-1].check(devices[0], op_class)

    sweep()
    # Compiling takes most of the time, so further devices get the largest cases and one refusal.
    valid = [example for example in examples if example.expected is not None]
    assert len(valid) >= len(examples) // 5, "TensorFlow refuses nearly every example"
    valid.sort(key=lambda example: sum(x.size for x in example.inputs))
    if len(op_def_registry.get(op).output_arg) > 1:
        move_into_function(valid[-1], op).check(devices[0], op_class)
    refused = [example for example in examples if example.expected is None]
    for device in devices[1:]:
        for example in examples[::4] if is_long else valid[-2:] + refused[-1:]:
            example.check(device, op_class)
