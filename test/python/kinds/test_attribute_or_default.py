"""Every ONNX op in every opset, with each attribute of its schema omitted, at its default, and at
other values. The installed schemas say which attributes there are, and what their defaults are."""

import numpy as np
import pytest
from harness import assert_matches
from onnx import TensorProto, helper, numpy_helper
from onnx_import.graph import Graph, import_error, run
from onnx_import.ops import OPS, input_types, schemas
from onnx_import.oracle import REFUSALS, expect

RNG = np.random.default_rng(0)


def quarters(*shape, low=-2, high=2):
    return np.float32(RNG.integers(4 * low, 4 * high + 1, shape) / 4)


IMAGE, SQUARE = quarters(2, 4, 4, 4), quarters(3, 3)
PICKS = RNG.integers(0, 3, [3, 3])
BOXES = np.float32([[[0, 0, 2, 2], [1, 1, 2, 2], [0, 0.25, 2, 2]]])
SHRINKING = {"X": IMAGE, "roi": [0.0, 0, -0.25, 0, 1, 1, 1, 1], "scales": [1, 1, 0.5, 2.0]}

WINDOW, SCALES = {"kernel_shape": [3, 2]}, quarters(4, low=1)
FILTER = {"W": quarters(4, 4, 3, 2)}
STATISTICS = dict.fromkeys(["scale", "B", "mean", "var", "input_mean", "input_var"], SCALES)
STEPS = np.uint8(RNG.integers(0, 256, [4, 4]))


def branch(value):
    node = helper.make_node("Constant", [], ["chosen"], value=numpy_helper.from_array(value))
    return helper.make_graph([node], "branch", [], [helper.make_empty_tensor_value_info("chosen")])


def doubling_body():
    types = {"i": TensorProto.INT64, "go": TensorProto.BOOL, "v": TensorProto.FLOAT}
    inputs = [helper.make_tensor_value_info(name, kind, []) for name, kind in types.items()]
    nodes = [helper.make_node("Identity", ["go"], ["on"]), helper.make_node("Add", "vv", "w")]
    outputs = [helper.make_empty_tensor_value_info(name) for name in ("on", "w")]
    return helper.make_graph(nodes, "body", inputs, outputs)


# Values for the inputs and attributes of any opset, by their names in the schema. Other required
# inputs are images. Further samples give a meaning to attributes that the first one ignores.
SAMPLES = {
    "AffineGrid": [{"theta": quarters(1, 2, 3), "size": [1, 1, 2, 3]}],
    "Attention": [
        {"K": quarters(2, 4, 3, 4), "V": quarters(2, 4, 3, 2)},
        {**dict.fromkeys("QKV", quarters(1, 3, 4)), "q_num_heads": 2, "kv_num_heads": 2},
    ],
    "AveragePool": [WINDOW],
    "BatchNormalization": [STATISTICS],
    "BitCast": [{"to": TensorProto.INT32}],
    "BitShift": [{"X": np.uint8([5, 64]), "Y": np.uint8([1, 2]), "direction": "LEFT"}],
    "Cast": [{"to": TensorProto.INT32}],
    "CenterCropPad": [{"input_data": SQUARE, "shape": [2, 5]}],
    "Col2Im": [{"input": quarters(1, 2, 2), "image_shape": [2, 2], "block_shape": [1, 2]}],
    "Compress": [{"condition": [False, True]}],
    "Concat": [{"axis": 1}],
    "Constant": [{"value": numpy_helper.from_array(SQUARE)}],
    "ConstantOfShape": [{"input": [2]}],
    "Conv": [FILTER],
    "ConvTranspose": [FILTER],
    "CumProd": [{"x": SQUARE, "axis": 1}],
    "CumSum": [{"axis": 1}],
    "DeformConv": [{**FILTER, "offset": quarters(2, 12, 2, 3)}],
    "DepthToSpace": [{"input": quarters(1, 8, 1, 2), "blocksize": 2}],
    "DequantizeLinear": [{"x": STEPS, "x_scale": SCALES[0]}, {"x": STEPS, "x_scale": SCALES}],
    "Einsum": [{"equation": "abcd->db"}],
    "Expand": [{"shape": [2, 1, 1, 1, 1]}],
    "EyeLike": [{"input": SQUARE}],
    "Gather": [{"indices": [1, 0]}],
    "GatherElements": [{"data": SQUARE, "indices": PICKS}],
    "GatherND": [{"indices": [[1], [0]]}],
    "Gemm": [{"A": SQUARE, "B": quarters(3, 3), "C": quarters(3)}],
    "GridSample": [{"grid": quarters(2, 3, 3, 2)}],
    "GroupNormalization": [{"scale": SCALES, "bias": SCALES, "num_groups": 2}],
    "If": [{"cond": True, "then_branch": branch(SQUARE), "else_branch": branch(-SQUARE)}],
    "InstanceNormalization": [STATISTICS],
    "IsInf": [{"X": [np.inf, -np.inf, 0.0]}],
    "Loop": [{"M": 3, "cond": True, "v_initial": 1.0, "body": doubling_body()}],
    "LpPool": [WINDOW],
    "LRN": [{"size": 3}],
    "MaxPool": [WINDOW],
    "MaxUnpool": [{"X": quarters(1, 1, 2, 2), "I": [[[[0, 2], [3, 5]]]], **WINDOW}],
    "Mod": [{"A": [-7, 7], "B": [2, -3]}],
    "NonMaxSuppression": [
        {
            "boxes": BOXES,
            "scores": [[[3.0, 2.0, 1.0]]],
            "max_output_boxes_per_class": [3],
            "iou_threshold": [0.2],
        }
    ],
    "OneHot": [{"indices": [0, 1], "depth": 3, "values": [0.0, 1.0]}],
    "Pad": [{"data": SQUARE, "pads": [2, 0, 0, 2]}],
    "QuantizeLinear": [
        {"x": IMAGE[0, 0], "y_scale": SCALES[0]},
        {"x": IMAGE[0, 0], "y_scale": SCALES},
    ],
    "Range": [{"start": 1.0, "limit": 4.0, "delta": 0.5}],
    "ReduceLogSum": [{"data": quarters(2, 3, low=1)}],
    "ReduceProd": [{"data": quarters(2, 3, low=1)}],
    "Reshape": [{"data": quarters(3, 0), "shape": [0, 0]}],
    "Resize": [
        {"X": IMAGE, "roi": np.float32([]), "scales": [1, 1, 0.5, 1.5]},
        {**SHRINKING, "mode": "cubic"},
        {**SHRINKING, "coordinate_transformation_mode": "tf_crop_and_resize"},
        {"X": quarters(4, 6), "roi": np.float32([]), "scales": np.float32([]), "sizes": [8, 3]},
    ],
    "ReverseSequence": [{"input": SQUARE, "sequence_lens": [3, 1, 2]}],
    "RoiAlign": [{"rois": BOXES[0], "batch_indices": [0, 1, 0]}],
    "Scatter": [{"data": SQUARE, "indices": PICKS, "updates": quarters(3, 3)}],
    "ScatterElements": [{"data": SQUARE, "indices": PICKS, "updates": quarters(3, 3)}],
    "ScatterND": [{"data": SQUARE, "indices": [[2], [0]], "updates": quarters(2, 3)}],
    "Slice": [{"starts": [1], "ends": [2]}],
    "SpaceToDepth": [{"blocksize": 2}],
    "Split": [{"input": quarters(4, 4)}],
    "Squeeze": [{"data": quarters(1, 1, 2)}],
    "TensorScatter": [{"update": quarters(2, 4, 4, 4), "write_indices": [0, 0]}],
    "Tile": [{"repeats": [1, 2, 1, 1]}],
    "TopK": [{"k": 2, "K": [2]}],
    "Unsqueeze": [{"axes": [1]}],
    "Upsample": [{"scales": [1, 1, 2, 1.5]}],
}

# By attribute, or by op and attribute. Any other flag or number is tried at 0 and 1.
OTHER_VALUES = {
    "alpha": [0.5],
    "approximate": ["tanh"],
    "auto_pad": ["VALID", "SAME_UPPER", "SAME_LOWER"],
    "axes": [[1]],
    "beta": [0.25],
    "coordinate_transformation_mode": ["asymmetric", "align_corners", "pytorch_half_pixel"],
    "cubic_coeff_a": [-0.5],
    "dilations": [[1, 2]],
    "dtype": [TensorProto.INT32],
    "keep_aspect_ratio_policy": ["not_larger", "not_smaller"],
    "kernel_shape": [[3, 2]],
    "nearest_mode": ["floor", "ceil", "round_prefer_ceil"],
    "output_height": [2],
    "output_width": [2],
    "p": [1],
    "padding_mode": ["border", "reflection"],
    "pads": [[1, 0, 0, 1]],
    "perm": [[1, 0, 2, 3]],
    "reduction": ["add", "mul"],
    "round_mode": ["down", "nearest"],
    "spatial_scale": [0.5],
    "stash_type": [TensorProto.DOUBLE],
    "strides": [[2, 1]],
    "Attention.kv_num_heads": [2],
    "Attention.q_num_heads": [2],
    "Attention.softmax_precision": [TensorProto.FLOAT],
    "CenterCropPad.axes": [[1, 0]],
    "Col2Im.dilations": [[1, 2]],
    "Col2Im.pads": [[0, 1, 0, 0]],
    "Col2Im.strides": [[2, 1]],
    "ConstantOfShape.value": [numpy_helper.from_array(np.int32([3]))],
    "ConvTranspose.output_padding": [[1, 0]],
    "ConvTranspose.output_shape": [[4, 5]],
    "DepthToSpace.mode": ["CRD"],
    "GridSample.mode": ["nearest"],
    "Pad.mode": ["edge", "reflect"],
    "QuantizeLinear.output_dtype": [TensorProto.INT8],
    "Resize.axes": [[1, 0]],
    "Resize.mode": ["linear"],
    "RoiAlign.coordinate_transformation_mode": ["output_half_pixel"],
    "RoiAlign.mode": ["max"],
    "Split.num_outputs": [2],
    "Split.split": [[1, 3]],
    "TensorScatter.axis": [1],
    "TensorScatter.mode": ["circular"],
    # Unsorted results may come in any order.
    "TopK.sorted": [1],
    "Upsample.mode": ["linear"],
}
# The inputs that such a value needs.
OTHER_INPUTS = {
    "Col2Im.dilations": {"image_shape": [2, 3]},
    "Col2Im.pads": {"image_shape": [2, 1]},
    "Col2Im.strides": {"image_shape": [3, 2]},
    "ConvTranspose.output_padding": {"strides": [2, 1]},
    "DeformConv.dilations": {"offset": quarters(2, 12, 2, 2)},
    "DeformConv.pads": {"offset": quarters(2, 12, 3, 4)},
    "DeformConv.strides": {"offset": quarters(2, 12, 1, 3)},
}


def operand(schema, index, sample):
    formal = schema.inputs[index]
    if formal.name in sample:
        return sample[formal.name]
    if formal.option == formal.option.Optional:
        return ""
    dtype = input_types(schema, index)[0]
    return IMAGE if dtype.kind == "f" else (4 * IMAGE).astype(dtype)


def build(op, opset, sample, changes):
    """The graph of one node, whose operands are inputs unless they are lists of numbers."""
    schema, g = schemas(op)[opset], Graph(opset)
    operands = [operand(schema, index, sample) for index in range(len(schema.inputs))]
    operands = [g.input(x) if isinstance(x, np.ndarray) and x.size else x for x in operands]
    while operands and isinstance(operands[-1], str) and not operands[-1]:
        operands.pop()
    attributes = {name: sample[name] for name in schema.attributes if name in sample}
    if op == "Split" and "num_outputs" in schema.attributes:
        attributes["num_outputs"] = 2
    results = 2 if op == "Split" else schema.min_output
    for name in getattr(g, op)(*operands, results=results, **attributes | changes):
        g.output(name)
    return g


def compute(g):
    return run(g.model(), g.feeds.values())


def assert_all_match(found, expected, op_class, note):
    try:
        for actual, wanted in zip(found, expected, strict=True):
            assert_matches(actual, wanted, op_class)
    except AssertionError as error:
        error.add_note(note)
        raise


def defaults(schema, sample):
    return {
        name: helper.get_attribute_value(attribute.default_value)
        for name, attribute in schema.attributes.items()
        if attribute.default_value.type and name not in sample
    }


@pytest.mark.parametrize("op", OPS)
def test_omitted_attributes_take_their_defaults(op, supports):
    supports("onnx", op)
    for sample in SAMPLES.get(op, [{}]):
        for opset, schema in schemas(op).items():
            if not applies(op, opset, sample):
                continue
            g = build(op, opset, sample, {})
            found = compute(g)
            if opset in (7, schema.since_version):
                expected = expect(g.model(), g.feeds)
            assert_all_match(found, expected, "aten", f"opset {opset}")
            if given := defaults(schema, sample):
                explicit = compute(build(op, opset, sample, given))
                assert_all_match(explicit, found, "exact", f"opset {opset} with {given}")


def applies(op, opset, sample):
    """The first Resize has only the first sample's inputs and modes."""
    return op != "Resize" or opset > 10 or sample is SAMPLES[op][0]


def optional_attributes(op):
    """With each opset that has a new version of the op."""
    for opset, schema in schemas(op).items():
        for name, attribute in sorted(schema.attributes.items()):
            if opset in (7, schema.since_version) and not attribute.required and op != "Constant":
                yield opset, name, attribute


def other_values(op, name, attribute):
    numbers = [0.0, 1.0] if attribute.type == attribute.type.FLOAT else [0, 1]
    return OTHER_VALUES.get(f"{op}.{name}", OTHER_VALUES.get(name, numbers))


@pytest.mark.parametrize("op", [op for op in OPS if any(optional_attributes(op))])
def test_other_values(op, supports):
    """A value need not suit every sample, but must suit one."""
    supports("onnx", op)
    for opset, name, attribute in optional_attributes(op):
        compared = 0
        for sample in SAMPLES.get(op, [{}]):
            for value in other_values(op, name, attribute) * applies(op, opset, sample):
                g = build(op, opset, sample | OTHER_INPUTS.get(f"{op}.{name}", {}), {name: value})
                try:
                    expected = expect(g.model(), g.feeds)
                except REFUSALS:
                    continue
                assert_all_match(compute(g), expected, "aten", f"opset {opset}, {name}={value}")
                compared += 1
        assert compared, (opset, name)


@pytest.mark.parametrize("op", OPS)
def test_attributes_of_other_opsets_are_refused(op):
    sample = SAMPLES.get(op, [{}])[0]
    names = {"unheard_of"}.union(*(schema.attributes for schema in schemas(op).values()))
    for opset, schema in schemas(op).items():
        foreign = dict.fromkeys(names - set(schema.attributes), 0)
        message = import_error(build(op, opset, sample, foreign).model())
        for name in foreign:
            assert f"{op} with attribute '{name}'" in message, opset
