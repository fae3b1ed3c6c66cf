"""Small ONNX graphs whose simplest form is known.

`CASES[name]` is `(model, most)`: after `--tx-simplify` at most `most` ops remain, constants and
the return aside.
"""

from collections.abc import Callable, Sequence

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

END, FRONT = 2**63 - 1, -(2**63)
CASES: dict[str, tuple[onnx.ModelProto, int]] = {}


class Graph:
    """`g.Transpose(x, perm=[1, 0])` adds a node; operands that are not names become constants."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __getattr__(self, op: str) -> Callable[..., str]:
        def add(*operands: object, **attributes: object) -> str:
            names = [x if isinstance(x, str) else self.constant(x) for x in operands]
            self.nodes.append(helper.make_node(op, names, [f"v{len(self.nodes)}"], **attributes))
            return self.nodes[-1].output[0]

        return add

    def constant(self, value: object) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" and array.size else np.int64)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def cut(self, x: str, axis: int, start: int, stop: int, step: int = 1) -> str:
        return self.Slice(x, [start], [stop], [axis], [step])

    def flip(self, x: str, axis: int) -> str:
        return self.cut(x, axis, -1, FRONT, -1)

    def model(self, shapes: Sequence[Sequence[int | str]], result: str) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(f"x{i}", TensorProto.FLOAT, shape)
            for i, shape in enumerate(shapes)
        ]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "main", inputs, [output], self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
        return onnx.shape_inference.infer_shapes(model, data_prop=True)


def case(most: int, *shapes: Sequence[int | str]) -> Callable[[Callable[..., str]], None]:
    def register(build: Callable[..., str]) -> None:
        g = Graph()
        result = build(g, *(f"x{i}" for i in range(len(shapes))))
        CASES[build.__name__] = g.model(shapes, result), most

    return register


@case(0, [1])
def to_scalar_and_back(g, x):
    return g.Reshape(g.Reshape(x, []), [1])


@case(1, [1])
def to_scalar_stays(g, x):
    return g.Reshape(x, [])


@case(1, [2, 3, 4])
def reshape_chain(g, x):
    return g.Flatten(g.Unsqueeze(g.Reshape(x, [4, -1]), [0]), axis=2)


@case(0, [5, 7])
def flip_twice(g, x):
    return g.flip(g.flip(x, 1), 1)


@case(0, [1, 7])
def flip_of_unit_axis(g, x):
    return g.flip(x, 0)


@case(1, [40])
def backward_slice_of_slice(g, x):
    return g.cut(g.cut(x, 0, 35, 2, -3), 0, -2, FRONT, -2)


@case(0, [3, 4], [3, 5])
def slice_picks_concat_operand(g, a, b):
    return g.cut(g.Concat(a, b, axis=1), 1, 4, END)


@case(1, [3, 4], [3, 5])
def backward_slice_inside_concat_operand(g, a, b):
    return g.cut(g.Concat(a, b, axis=1), 1, 3, FRONT, -2)


@case(0, [4, 6])
def slice_undoes_pad(g, x):
    return g.Slice(g.Pad(x, [1, 2, 3, 1], mode="reflect"), [1, 2], [-3, -1])


@case(0, [9, 2])
def concat_of_adjacent_slices(g, x):
    return g.Concat(g.cut(x, 0, 0, 2), g.cut(x, 0, 2, 7), g.cut(x, 0, 7, END), axis=0)


@case(0, [1, 12, 4, 4])
def channel_shuffle_and_inverse(g, x):
    for groups in 3, 4:
        x = g.Transpose(g.Reshape(x, [1, groups, -1, 4, 4]), perm=[0, 2, 1, 3, 4])
        x = g.Reshape(x, [1, 12, 4, 4])
    return x


@case(0, [1, 3, 4, 6])
def space_to_depth_and_back(g, x):
    return g.DepthToSpace(g.SpaceToDepth(x, blocksize=2), blocksize=2, mode="DCR")


@case(1, [1, 1, 6, 5])
def transpose_moves_only_unit_axes(g, x):
    return g.Reshape(g.Transpose(x, perm=[2, 0, 3, 1]), [30])


@case(1, [2, 3, 4])
def transposes_cancel_across_floor(g, x):
    return g.Transpose(g.Floor(g.Transpose(x, perm=[1, 2, 0])), perm=[2, 0, 1])


@case(1, [2, 3, 4], [2, 3, 4])
def transposes_cancel_across_add(g, a, b):
    moved = [g.Transpose(x, perm=[0, 2, 1]) for x in (a, b)]
    return g.Transpose(g.Add(*moved), perm=[0, 2, 1])


@case(1, [1, 5, 6, 3])
def transposes_cancel_across_resize(g, x):
    x = g.Resize(g.Transpose(x, perm=[0, 3, 1, 2]), "", "", [1, 3, 10, 9], mode="linear")
    return g.Transpose(x, perm=[0, 2, 3, 1])


@case(0, [4, 3])
def gather_of_every_row(g, x):
    return g.flip(g.Gather(x, [3, 2, 1, 0]), 0)


@case(0, [5, 2])
def gather_by_permutation_and_inverse(g, x):
    return g.Gather(g.Gather(x, [2, 0, 4, 1, 3]), [1, 3, 0, 4, 2])


@case(0, [1, 6])
def slice_undoes_broadcast(g, x):
    return g.cut(g.Expand(x, [5, 6]), 0, 3, 4)


@case(1, [7])
def floor_of_floor(g, x):
    return g.Ceil(g.Floor(g.Floor(x)))


@case(0, ["n", 6, "w"])
def dynamic_flip_twice(g, x):
    return g.flip(g.flip(x, 2), 2)


@case(0, ["n", 6, "w"])
def dynamic_reshape_round_trip(g, x):
    return g.Reshape(g.Reshape(x, [-1]), g.Shape(x))


@case(0, ["n", 6, "w"])
def exported_shape_arithmetic(g, x):
    n, w = (g.Unsqueeze(g.Gather(g.Shape(x), axis), [0]) for axis in (0, 2))
    split = g.Reshape(x, g.Concat(n, [2, 3], w, axis=0))
    return g.Reshape(split, g.Concat(n, [-1], w, axis=0))
