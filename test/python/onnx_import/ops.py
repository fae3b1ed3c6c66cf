"""The ops and element types that the importer takes, and what ONNX's schemas say of them."""

import functools

import numpy as np
import onnx
from onnx import AttributeProto, TensorProto, helper

# What pre- and post-processing needs: shapes, indexing, elementwise ops, reductions, detection.
VISION_OPS = """
    Constant ConstantOfShape Identity Shape Size Range EyeLike Reshape Flatten Squeeze Unsqueeze
    Transpose Expand Tile Concat Split Slice Pad CenterCropPad DepthToSpace SpaceToDepth Trilu
    ReverseSequence
    Gather GatherElements GatherND Scatter ScatterElements ScatterND TensorScatter OneHot Col2Im
    Resize Upsample GridSample AffineGrid RoiAlign
    Cast CastLike BitCast Add Sub Mul Div Mod Pow Neg Abs Sign Reciprocal Sqrt Exp Log Erf Floor
    Ceil Round Clip Min Max Sum Mean Where Equal Less LessOrEqual Greater GreaterOrEqual And Or
    Xor Not IsNaN IsInf BitShift BitwiseAnd BitwiseOr BitwiseXor BitwiseNot Sin Cos Tan Asin
    Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Relu LeakyRelu PRelu ThresholdedRelu Elu Selu
    Celu Gelu Sigmoid HardSigmoid HardSwish Swish Mish Softplus Softsign Shrink
    ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum
    ReduceLogSumExp ReduceSumSquare ArgMax ArgMin CumSum CumProd Softmax LogSoftmax Hardmax
    TopK NonMaxSuppression NonZero Compress Unique If Loop
""".split()  # noqa: SIM905
# What whole networks add.
LAYER_OPS = """
    Conv ConvTranspose MatMul Gemm MaxPool AveragePool GlobalAveragePool GlobalMaxPool
    BatchNormalization InstanceNormalization LayerNormalization GroupNormalization
""".split()  # noqa: SIM905
RARER_OPS = """
    Attention DeformConv Einsum LpPool GlobalLpPool MaxUnpool LRN LpNormalization
    MeanVarianceNormalization RMSNormalization Dropout QuantizeLinear DequantizeLinear
""".split()  # noqa: SIM905
OPS = [*VISION_OPS, *LAYER_OPS, *RARER_OPS]

TYPE_NAMES = "float double float16 bfloat16 int64 int32 int16 int8 uint64 uint32 uint16 uint8 bool"
DATA_TYPES = {name: TensorProto.DataType.Value(name.upper()) for name in TYPE_NAMES.split()}
OPSETS = range(7, onnx.defs.onnx_opset_version() + 1)


@functools.cache
def schemas(op):
    """The op's schema in each opset that has it."""
    found = {opset: onnx.defs.get_schema(op, opset) for opset in OPSETS if has_schema(op, opset)}
    return {opset: schema for opset, schema in found.items() if not schema.deprecated}


def has_schema(op, opset):
    return onnx.defs.has(op, opset, "")


def input_types(schema, index=0):
    """The NumPy types that an input may have, of those that the importer takes."""
    formal = schema.inputs[index].types
    return [
        np.dtype(helper.tensor_dtype_to_np_dtype(data_type))
        for name, data_type in DATA_TYPES.items()
        if f"tensor({name})" in formal
    ]


def op_types(graph):
    """Of a graph or a function, with its subgraphs."""
    found = set()
    for node in graph.node:
        found.add(f"{node.domain}.{node.op_type}" if node.domain else node.op_type)
        for attribute in node.attribute:
            if attribute.type == AttributeProto.GRAPH:
                found |= op_types(attribute.g)
    return found
