"""Arguments for the elementwise ops, the reductions and the matrix products."""

import numpy as np

from .draw import ANY, BOOL, F32, FLOATS, I32, I64, INTEGERS, NUMBERS, SIGNED, case

DOUBLE = np.dtype("f8")
WIDE = (F32, I32, I64, DOUBLE)


def unary(dtypes, *ops, name="x", op_class="exact"):
    case(*ops, op_class=op_class)(lambda d: {name: d.tensor(d.shape(), dtypes, special=True)})


def draw_pair(d, dtypes):
    shape = d.shape()
    x = d.tensor(d.shrunk(shape), dtypes, special=True)
    return {"x": x, "y": d.like(x, d.shrunk(shape), special=True)}


def binary(dtypes, *ops, op_class="exact"):
    case(*ops, op_class=op_class)(lambda d: draw_pair(d, dtypes))


unary((*FLOATS, *SIGNED), "Neg", "Abs", "Square")
unary(FLOATS, "Floor", "Ceil", "IsNan", "IsInf", "IsFinite")
unary(FLOATS, "Round")
unary((F32, DOUBLE), "Rint")
unary(INTEGERS, "Invert")
unary(BOOL, "LogicalNot")
unary((F32, DOUBLE), "Sqrt", "Rsqrt", "Reciprocal", op_class="eigen")
unary((F32, DOUBLE), "Exp", "Expm1", "Log", "Log1p", "Erf", "Erfc", "Sigmoid", op_class="eigen")
unary((F32, DOUBLE), "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", op_class="eigen")
unary((F32, DOUBLE), "Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh", op_class="eigen")
unary((F32, DOUBLE), "Softplus", "Softsign", "Elu", "Selu", name="features", op_class="eigen")
unary(NUMBERS, "Relu", "Relu6", name="features")

binary(NUMBERS, "AddV2", "Sub", "Mul", "Minimum", "Maximum")
binary(NUMBERS, "Less", "LessEqual", "Greater", "GreaterEqual")
binary(ANY, "Equal", "NotEqual")
binary(WIDE, "Add", "SquaredDifference")
binary(FLOATS, "RealDiv")
binary((F32, DOUBLE), "DivNoNan", "MulNoNan")
binary(WIDE, "Pow", op_class="eigen")
binary((F32, DOUBLE), "Atan2", op_class="eigen")
binary(BOOL, "LogicalAnd", "LogicalOr")
binary(INTEGERS, "BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift")


@case("Div", "FloorDiv", "TruncateDiv", "Mod", "FloorMod", "TruncateMod")
def divide(d):
    pair = draw_pair(d, WIDE)
    if pair["y"].dtype not in FLOATS and not d.fault():
        pair["y"][pair["y"] == 0] = 3
    return pair


@case("Sign")
def sign(d):
    # Negated, to have negative zeros.
    return {"x": np.asarray(-d.tensor(d.shape(), (*FLOATS, *SIGNED), special=True))}


@case("LeakyRelu")
def leaky_relu(d):
    return {"features": d.tensor(d.shape(), F32, special=True), "alpha": d.pick(0.2, 1.5, 0.0)}


@case("Cast")
def cast(d):
    x, target = d.tensor(d.shape()), d.pick(*ANY)
    # A float outside an integer's range has no defined result in TensorFlow.
    is_undefined = x.dtype in FLOATS and target.kind == "u"
    return {"x": np.asarray(abs(x)) if is_undefined else x, "DstT": target}


@case("Bitcast")
def bitcast(d):
    source, target = d.pick(("f4", "i4"), ("u2", "f2"), ("i1", "u1"), ("f8", "u8"), ("i4", "i4"))
    return {"input": d.tensor(d.shape(), np.dtype(source)), "type": np.dtype(target)}


@case("AddN")
def add_n(d):
    x = d.tensor(d.shape(), WIDE)
    others = [d.like(x, [n + d.fault() for n in x.shape]) for _ in range(d.int(0, 3))]
    return {"inputs": [x, *others]}


@case("BiasAdd")
def bias_add(d):
    x, layout = d.tensor(d.shape(2), WIDE), d.pick("NHWC", "NCHW")
    size = x.shape[-1 if layout == "NHWC" else 1]
    return {"value": x, "bias": d.like(x, [1 if d.fault() else size]), "data_format": layout}


@case("ClipByValue")
def clip(d):
    x = d.tensor(d.shape(), WIDE)
    low, high = (d.like(x, d.pick([], x.shape)) for _ in range(2))
    return {"t": x, "clip_value_min": low, "clip_value_max": high}


@case("Select")
def select(d):
    x = d.tensor(d.shape(), WIDE, special=True)
    shape = [n + d.fault() for n in d.pick(x.shape, x.shape[:1], ())]
    return {"condition": d.tensor(shape, BOOL), "x": x, "y": d.like(x)}


@case("SelectV2")
def select_v2(d):
    shape = d.shape()
    x = d.tensor(d.shrunk(shape), special=True)
    return {"condition": d.tensor(d.shrunk(shape), BOOL), "t": x, "e": d.like(x, d.shrunk(shape))}


@case("CheckNumerics")
def check_numerics(d):
    return {"tensor": d.tensor(d.shape(), FLOATS, special=d.flag()), "message": "{} here"}


def reduction(dtypes, *ops, op_class="exact"):
    def draw(d):
        x = d.tensor(d.shape(), dtypes, special=d.flag())
        axes = d.axes(x.ndim)
        axes = d.ints(axes[0] if len(axes) == 1 and d.flag() else axes, I32)
        return {"input": x, "axis": axes, "keep_dims": d.flag()}

    case(*ops, op_class=op_class)(draw)


reduction(NUMBERS, "Min", "Max")
reduction((*WIDE, np.dtype("u1")), "Sum", "Prod", "Mean", op_class="eigen")
reduction(BOOL, "All", "Any")


@case("ArgMax", "ArgMin")
def arg_reduce(d):
    x = d.tensor(d.shape(1), special=d.flag())
    axis = d.ints(d.axis(x.ndim), I32)
    return {"input": x, "dimension": axis, "output_type": d.pick(I64, I32)}


@case("Cumsum", "Cumprod")
def scan(d):
    x = d.tensor(d.shape(1), WIDE, special=d.flag())
    return {"x": x, "axis": d.ints(d.axis(x.ndim)), "exclusive": d.flag(), "reverse": d.flag()}


@case("Softmax", "LogSoftmax", op_class="eigen")
def softmax(d):
    return {"logits": d.tensor(d.shape(1 - d.fault()), (F32, DOUBLE))}


@case("AdjustContrastv2", op_class="blend")
def adjust_contrast(d):
    return {"images": d.unit(d.shape(3 - d.fault())), "contrast_factor": d.tensor([], F32)}


@case("MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", op_class="eigen")
def matmul(d):
    batch = [] if d.op == "MatMul" else d.shape(0, 2)
    shrink = list if d.op == "BatchMatMul" else d.shrunk
    (m, k, n), turns = d.shape(3, 3), (d.flag(), d.flag())
    widens = d.op == "BatchMatMulV3" and d.flag()
    dtypes = np.dtype("i1") if widens else WIDE
    x = d.tensor(shrink(batch) + ([k, m] if turns[0] else [m, k]), dtypes)
    k += d.fault()
    y = d.like(x, shrink(batch) + ([n, k] if turns[1] else [k, n]))
    names = "a b transpose_a transpose_b" if d.op == "MatMul" else "x y adj_x adj_y"
    result = {"Tout": I32 if widens else x.dtype} if d.op == "BatchMatMulV3" else {}
    return dict(zip(names.split(), (x, y, *turns), strict=True)) | result


EQUATIONS = """
    ij,jk->ik bij,bkj->bik abc,cde->abde aecd,abcd->acbe ...ij,...jk->...ik i,j->ji ij,ij-> iij->ji
    i...i->... ab,cd->ad a...b,b->...a ->
"""


@case("Einsum", op_class="eigen")
def einsum(d):
    equation, dtype, batch = d.pick(*EQUATIONS.split()), d.pick(*WIDE), d.shape(0, 2)
    sizes = {letter: d.size() for letter in "abcdeijk"}

    def draw_shape(term):
        parts = (d.shrunk(batch) if c == "." else [sizes[c]] for c in term.replace("...", "."))
        return [n for part in parts for n in part]

    shapes = [draw_shape(term) for term in equation.split("->")[0].split(",")]
    # TensorFlow takes a size of 0 to match any other.
    shapes[-1] = [n + d.fault() * (n > 0) for n in shapes[-1]]
    return {"inputs": [d.tensor(shape, dtype) for shape in shapes], "equation": equation}


@case("MatrixBandPart")
def band_part(d):
    x = d.tensor(d.shape(0, 1) + d.shape(2, 2), WIDE, special=True)
    lower, upper = (d.ints(d.int(-2, n) + d.fault(), I64) for n in x.shape[-2:])
    return {"input": x, "num_lower": lower, "num_upper": upper}


@case("MatrixDiagV3")
def diagonal(d):
    x, k = d.tensor([*d.shape(0, 2), d.int(1, 4)], WIDE), d.int(-2, 2)
    least = x.shape[-1] - min(k, 0), x.shape[-1] + max(k, 0)
    rows, columns = (d.ints(d.pick(-1, n, n + 2) - d.fault() * (n > 1), I32) for n in least)
    return {
        "diagonal": x,
        "k": d.ints(k, I32),
        "num_rows": rows,
        "num_cols": columns,
        "padding_value": d.like(x, []),
    }


def draw_grouped(d, count):
    x = d.tensor(d.shape(), WIDE)
    shape = x.shape[: d.int(0, x.ndim)]
    # TensorFlow looks at no group if there is no data.
    return x, d.indices(shape, count) if x.size else d.ints(np.zeros(shape))


@case(*(f"UnsortedSegment{kind}" for kind in ("Sum", "Prod", "Min", "Max")), op_class="eigen")
def segments(d):
    count = d.int(1, 5)
    x, groups = draw_grouped(d, count)
    groups = np.asarray(groups - d.int(0, 1))
    return {"data": x, "segment_ids": groups, "num_segments": d.ints(count)}


@case("DynamicPartition")
def partition(d):
    count = d.int(1, 3)
    x, groups = draw_grouped(d, count)
    return {"data": x, "partitions": groups.astype(I32), "num_partitions": count}


@case("Bucketize")
def bucketize(d):
    boundaries = sorted(d.tensor([d.size()], F32).tolist())
    return {"input": d.tensor(d.shape(), WIDE, special=True), "boundaries": boundaries}
