"""Cases of the elementwise ops. An operand is an array or an earlier case."""

import numpy as np
import tensorflow as tf
import torch
from harness import FLOATS

from sweep import draw
from sweep.draw import BOOL, INTEGERS, NUMBERS
from sweep.oracles import from_torch, in_torch, moved, to_torch
from sweep.program import Case, value_of

BITS = (*INTEGERS, BOOL)
DIVISIONS = ("div", "floor_div", "rem", "mod")


def _torch(name, numpy_name=None):
    """PyTorch's function, or NumPy's for the wide unsigned types that PyTorch lacks."""

    def oracle(*arrays):
        if arrays[0].dtype.kind == "u" and arrays[0].itemsize > 1:
            return getattr(np, numpy_name or name)(*arrays)
        return in_torch(getattr(torch, name))(*arrays)

    return oracle


def _sign(x):
    """PyTorch gives +0 for NaN and for -0."""
    return np.where(np.isnan(x) | (x == 0), x, _torch("sign")(x))


def _extreme(name, zero_sign):
    """Which of two zeros the frameworks return depends on the operands' order."""

    def oracle(a, b):
        result = _torch(name)(a, b)
        if a.dtype not in FLOATS:
            return result
        zero = np.where(zero_sign(np.signbit(a), np.signbit(b)), -0.0, 0.0).astype(a.dtype)
        return np.where((a == 0) & (b == 0), zero, result)

    return oracle


def _divide(a, b):
    """PyTorch traps on the smallest integer divided by -1."""
    return _torch("div")(a, b) if a.dtype in FLOATS else tf.truncatediv(a, b).numpy()


def _floor_divide(a, b):
    if a.dtype in FLOATS:
        return _torch("floor")(_divide(a, b))
    return tf.math.floordiv(a, b).numpy()


def _remainder(tf_function, numpy_function):
    """TensorFlow's function on each operand widened, since a remainder needs no rounding."""

    def oracle(a, b):
        if a.dtype == np.uint64:
            return numpy_function(a, b)
        wide = np.int64 if a.dtype in INTEGERS else np.promote_types(a.dtype, np.float32)
        return np.asarray(tf_function(a.astype(wide), b.astype(wide))).astype(a.dtype)

    return oracle


# Each op's element types and its oracle.
UNARY = {
    "neg": (NUMBERS, _torch("negative")),
    "abs": (NUMBERS, _torch("abs")),
    "sign": (NUMBERS, _sign),
    "sqrt": (FLOATS, lambda x: tf.sqrt(x).numpy()),
    "floor": (FLOATS, _torch("floor")),
    "ceil": (FLOATS, _torch("ceil")),
    "round": (FLOATS, _torch("round")),
    "trunc": (FLOATS, _torch("trunc")),
    "not": (BITS, _torch("bitwise_not")),
}
BINARY = {
    "add": (NUMBERS, _torch("add")),
    "sub": (NUMBERS, _torch("subtract")),
    "mul": (NUMBERS, _torch("multiply")),
    "div": (NUMBERS, _divide),
    "floor_div": (NUMBERS, _floor_divide),
    "rem": (NUMBERS, _remainder(tf.truncatemod, np.fmod)),
    "mod": (NUMBERS, _remainder(tf.math.floormod, np.mod)),
    "pow": (NUMBERS, _torch("pow", "power")),
    "min": (NUMBERS, _extreme("minimum", np.logical_or)),
    "max": (NUMBERS, _extreme("maximum", np.logical_and)),
    "and": (BITS, _torch("bitwise_and")),
    "or": (BITS, _torch("bitwise_or")),
    "xor": (BITS, _torch("bitwise_xor")),
    "shl": (INTEGERS, _torch("bitwise_left_shift", "left_shift")),
    "shr": (INTEGERS, _torch("bitwise_right_shift", "right_shift")),
}
# The unary ops that are not exact.
FUNCTIONS = (
    *("exp", "expm1", "log", "log1p", "log2", "erf"),
    *("sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
PREDICATES = {
    "eq": _torch("eq", "equal"),
    "ne": _torch("not_equal"),
    "lt": _torch("less"),
    "le": _torch("less_equal"),
    "gt": _torch("greater"),
    "ge": _torch("greater_equal"),
}


def unary(op, x):
    expected = UNARY[op][1](value_of(x))
    return Case(f"tx.{op} {{x}} : ({{x.type}}) -> {{result}}", expected, {"x": x})


def function(op, x):
    """PyTorch's value in float64, rounded."""
    expected = convert(_torch(op)(x.astype(np.float64)), x.dtype)
    return Case(f"tx.{op} {{x}} : ({{x.type}}) -> {{result}}", expected, {"x": x}, "function")


def binary(op, a, b):
    expected = BINARY[op][1](value_of(a), value_of(b))
    text = f"tx.{op} {{a}}, {{b}} : ({{a.type}}, {{b.type}}) -> {{result}}"
    return Case(text, expected, {"a": a, "b": b}, "pow" if op == "pow" else "exact")


def compare(predicate, a, b):
    expected = PREDICATES[predicate](value_of(a), value_of(b))
    text = f"tx.compare {predicate} {{a}}, {{b}} : {{a.type}}, {{b.type}} -> {{result}}"
    return Case(text, expected, {"a": a, "b": b})


def select(rng, a, condition=None):
    value = value_of(a)
    b = draw.array(rng, value.shape, value.dtype)
    if condition is None:
        condition = draw.array(rng, value.shape, BOOL)
    expected = moved(lambda u, v: tf.where(value_of(condition), u, v), value, b)
    text = "tx.select {c}, {a}, {b} : {c.type}, ({a.type}, {b.type}) -> {result}"
    return Case(text, expected, {"c": condition, "a": a, "b": b})


def convert(x, dtype):
    """PyTorch's cast. Where a float does not fit an integer, it defines no value: saturate."""
    result = from_torch(to_torch(x).to(to_torch(np.zeros((), dtype)).dtype))
    if x.dtype in FLOATS and dtype in INTEGERS:
        wide, info = x.astype(np.float64), np.iinfo(dtype)
        result[wide <= info.min] = info.min
        result[wide >= info.max] = info.max
        result[np.isnan(wide)] = 0
    return result


def cast(x, dtype):
    return Case("tx.cast {x} : {x.type} -> {result}", convert(value_of(x), dtype), {"x": x})


def bitcast(x, dtype):
    return Case("tx.bitcast {x} : {x.type} -> {result}", value_of(x).view(dtype), {"x": x})
