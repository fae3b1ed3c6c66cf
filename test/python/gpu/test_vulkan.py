"""What is Vulkan's own: its corrected arithmetic, SPIR-V's undefined cases, and its errors."""

import ctypes
import ctypes.util
import itertools
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import tensor_opt
from harness import assert_matches, optimize, run

FLOAT_TYPES = {"f32": np.dtype("f4"), "f64": np.dtype("f8")}
COUNT = 20_000


def kernel(body, element, arity, results=1):
    """Applies `body`, which makes %r0, %r1... from %x0, %x1..., to each element."""
    tensor = f"tensor<?x{element}>"

    def each(pattern, count):
        return ", ".join(pattern.format(k=k) for k in range(count))

    return f"""
    func.func @main({each(f"%a{{k}}: {tensor}", arity)}) -> ({each(tensor, results)}) {{
      %c0 = arith.constant 0 : index
      %n = tensor.dim %a0, %c0 : {tensor}
      %empty = tensor.empty(%n) : {tensor}
      {each("%t{k}", results)} = linalg.generic {{
          indexing_maps = [{each("affine_map<(i) -> (i)>", arity + results)}],
          iterator_types = ["parallel"]}}
          ins({each("%a{k}", arity)} : {each(tensor, arity)})
          outs({each("%empty", results)} : {each(tensor, results)}) {{
      ^body({each(f"%x{{k}}: {element}", arity + results)}):
        {body}
        linalg.yield {each("%r{k}", results)} : {each(element, results)}
      }} -> ({each(tensor, results)})
      return {each("%t{k}", results)} : {each(tensor, results)}
    }}"""


def hard_floats(dtype, arity):
    """All combinations of special values, then any bits, values near 1, and short significands."""
    info = np.finfo(dtype)
    special = [0, info.smallest_subnormal, 3 * info.smallest_subnormal, info.tiny, 0.5, 1, 2, 3]
    special += [1 + info.eps, 2 - info.eps, 4 - 2 * info.eps, info.max, np.inf, np.nan]
    special += [-value for value in special]
    corners = np.array(list(itertools.product(special, repeat=arity)), dtype).T
    random = np.random.default_rng(0)
    shape = (arity, COUNT)
    bits = random.integers(0, 256, (arity, COUNT * dtype.itemsize), np.uint8).view(dtype)
    near = random.uniform(-4, 4, shape).astype(dtype)
    short = random.integers(-(2 ** (info.nmant // 2 + 2)), 2 ** (info.nmant // 2 + 2), shape)
    tiny = near.copy()
    tiny[::2] *= info.tiny
    return list(np.concatenate([corners, bits, near, short.astype(dtype), tiny], axis=1))


def plant_error(text, element, ulps):
    """Moves the result of each estimate by `ulps`."""
    integer = "i" + element[1:]

    def spoil(match):
        name = f"%planted{match[1]}"
        return f"""{name}_exact = {match[2]}
        {name}_ulps = arith.constant {ulps} : {integer}
        {name}_bits = arith.bitcast {name}_exact : {element} to {integer}
        {name} = arith.addi {name}_bits, {name}_ulps : {integer}
        %{match[1]} = arith.bitcast {name} : {integer} to {element}"""

    planted, count = re.subn(r"%(\w+) = (.*fastmath<afn>.*)", spoil, text)
    assert count > 0
    return planted


def run_with_error(op, element, inputs, ulps):
    operands = ", ".join(f"%x{k}" for k in range(len(inputs)))
    text = kernel(f"%r0 = {op} {operands} : {element}", element, len(inputs))
    if ulps:
        text = plant_error(optimize(text, "--tx-gpu-round-to-nearest"), element, ulps)
    return run(text, inputs, "vulkan")[0]


# Vulkan promises for f64 only the accuracy of f32, whose ulp is 2^29 times as large. Steps past a
# power of two count double, so 4 of them make up to 7 ulp.
@pytest.mark.parametrize("sign", [0, 1, -1])
@pytest.mark.parametrize(
    ("op", "oracle", "element", "ulps"),
    [
        ("arith.divf", np.divide, "f32", 2),
        ("arith.divf", np.divide, "f64", 3 << 29),
        ("math.sqrt", np.sqrt, "f32", 4),
        ("math.sqrt", np.sqrt, "f64", 7 << 29),
    ],
)
def test_nearest_result_from_a_wrong_estimate(op, oracle, element, ulps, sign):
    inputs = hard_floats(FLOAT_TYPES[element], oracle.nin)
    with np.errstate(all="ignore"):
        assert_matches(run_with_error(op, element, inputs, sign * ulps), oracle(*inputs))


def test_the_planted_error_reaches_the_result():
    x, y = np.random.default_rng(0).uniform(1, 2, (2, 1000)).astype("f4")
    assert (run_with_error("arith.divf", "f32", [x, y], 100) != x / y).all()


@pytest.mark.parametrize("element", FLOAT_TYPES)
def test_multiply_add_rounds_once(element):
    dtype = FLOAT_TYPES[element]
    library = ctypes.CDLL(ctypes.util.find_library("m"))
    fma = library.fmaf if element == "f32" else library.fma
    fma.restype = np.ctypeslib.as_ctypes_type(dtype)
    fma.argtypes = [fma.restype] * 3
    x, y, z = hard_floats(dtype, 3)
    with np.errstate(all="ignore"):
        # Addends that cancel the product, and those that only break its ties.
        z = np.concatenate([z, -(x * y), z * dtype.type(2.0**-70)])
        x, y = np.tile(x, 3), np.tile(y, 3)
        expected = np.array(list(map(fma, x.tolist(), y.tolist(), z.tolist())), dtype)
        assert_matches(run_with_error("math.fma", element, [x, y, z], 0), expected)


@pytest.mark.parametrize("element", FLOAT_TYPES)
def test_a_constant_zero_keeps_special_values(element):
    body = f"""%zero = arith.constant 0.0 : {element}
        %r0 = arith.mulf %x0, %zero : {element}
        %r1 = arith.addf %x0, %zero : {element}
        %r2 = arith.subf %zero, %x0 : {element}"""
    x = np.array([np.inf, -np.inf, np.nan, -0.0, 0, -2, 3], FLOAT_TYPES[element])
    results = run(kernel(body, element, 1, results=3), [x], "vulkan", outputs=3)
    zero = np.zeros_like(x)
    with np.errstate(invalid="ignore"):
        for actual, expected in zip(results, (x * zero, x + zero, zero - x), strict=True):
            assert_matches(actual, expected)


@pytest.mark.parametrize("element", FLOAT_TYPES)
@pytest.mark.parametrize(
    "factor",
    [
        "%f = arith.select %isFirst, %zero, %x1 : {0}",
        "%g = arith.select %isFirst, %one, %x1 : {0}\n %f = arith.subf %g, %one : {0}",
        "%f = arith.sitofp %k : i32 to {0}",
        "%h = arith.sitofp %k : i32 to f16\n %f = arith.extf %h : f16 to {0}",
    ],
)
def test_a_zero_that_only_unrolling_shows_keeps_special_values(element, factor):
    body = f"""%zero = arith.constant 0.0 : {element}
        %one = arith.constant 1.0 : {element}
        %k0 = arith.constant 0 : i32
        %k1 = arith.constant 1 : i32
        %k2 = arith.constant 2 : i32
        %r0 = scf.for %k = %k0 to %k2 step %k1 iter_args(%p = %x0) -> {element} : i32 {{
          %isFirst = arith.cmpi eq, %k, %k0 : i32
          {factor.format(element)}
          %next = arith.mulf %p, %f : {element}
          scf.yield %next : {element}
        }}"""
    x = np.array([np.inf, -np.inf, np.nan, -0.0, 0, -2, 3], FLOAT_TYPES[element])
    (actual,) = run(kernel(body, element, 2), [x, np.full_like(x, 2)], "vulkan")
    with np.errstate(invalid="ignore"):
        assert_matches(actual, x * 0)


def test_an_infinite_weight_over_padding_gives_nan():
    text = """func.func @main(%x: tensor<1x1x1x1xf32>) -> tensor<1x1x1x2xf32> {
      %w = tx.constant dense<[[[[0x7F800000, 1.0]]], [[[2.0, 3.0]]], [[[4.0, 5.0]]]]>
        : tensor<3x1x1x2xf32>
      %y = tx.conv %x, %w low [1, 0] high [1, 0]
        : tensor<1x1x1x1xf32>, tensor<3x1x1x2xf32> -> tensor<1x1x1x2xf32>
      return %y : tensor<1x1x1x2xf32>
    }"""
    (actual,) = run(text, [np.ones((1, 1, 1, 1), "f4")], "vulkan")
    assert_matches(actual, np.float32([[[[np.nan, 3]]]]))


def truncated_remainder(x, y):
    return abs(x) % abs(y) * (-1 if x < 0 else 1)


@pytest.mark.parametrize("width", [1, 8, 16, 32, 64])
def test_integers_at_their_limits(width):
    element, size = f"i{width}", 2**width
    values = {0, 1, 3, 7, 100, size // 3, size // 2 - 1, size // 2, size - 7, size - 2, size - 1}
    values = sorted({(value + size // 2) % size - size // 2 for value in values})
    # The last two operands are a pair that can be divided.
    rows = [
        (x, y, *((x, y) if y and (x, y) != (-size // 2, -1) else (0, -1)))
        for x, y in itertools.product(values, repeat=2)
    ] * 100
    oracles = {
        "{} = arith.addi %x0, %x1": lambda x, y, *_: x + y,
        "{} = arith.muli %x0, %x1": lambda x, y, *_: x * y,
        "{} = arith.maxsi %x0, %x1": lambda x, y, *_: max(x, y),
        "{} = arith.minui %x0, %x1": lambda x, y, *_: min(x % size, y % size),
        "{} = arith.cmpi slt, %x0, %x1" if width == 1 else "{} = arith.subi %x0, %x1": (
            lambda x, y, *_: x < y if width == 1 else x - y
        ),
        "{} = arith.remsi %x2, %x3": lambda _, __, x, y: truncated_remainder(x, y),
        "%s, {} = arith.mulsi_extended %x0, %x1": lambda x, y, *_: x * y >> width,
        "%u, {} = arith.mului_extended %x0, %x1": lambda x, y, *_: x % size * (y % size) >> width,
        "{} = math.absi %x0": lambda x, *_: abs(x),
        "{} = math.ctlz %x0": lambda x, *_: width - (x % size).bit_length(),
        "{} = math.cttz %x0": lambda x, *_: (x & -x).bit_length() - 1 if x else width,
        "{} = math.ctpop %x0": lambda x, *_: (x % size).bit_count(),
    }

    def to_array(numbers):
        bits = np.array([number % size for number in numbers], f"u{max(width // 8, 1)}")
        return bits.view(bool if width == 1 else f"i{width // 8}")

    body = "\n".join(f"{op.format(f'%r{k}')} : {element}" for k, op in enumerate(oracles))
    inputs = [to_array(column) for column in zip(*rows, strict=True)]
    results = run(kernel(body, element, 4, len(oracles)), inputs, "vulkan", len(oracles))
    for result, (op, oracle) in zip(results, oracles.items(), strict=True):
        np.testing.assert_array_equal(result, to_array(itertools.starmap(oracle, rows)), op)


@pytest.mark.parametrize("width", [8, 16, 32])
@pytest.mark.parametrize(("cast", "wide"), [("extsi", "i64"), ("index_cast", "index")])
def test_a_widened_integer_against_constants(width, cast, wide):
    element = f"i{width}"
    body = f"""
        %x = arith.{cast} %x0 : {element} to {wide}
        %low = arith.constant -7 : {wide}
        %high = arith.constant 7 : {wide}
        %below = arith.cmpi slt, %x, %low : {wide}
        %above = arith.cmpi sge, %x, %high : {wide}
        %r0 = arith.extui %below : i1 to {element}
        %r1 = arith.extui %above : i1 to {element}"""
    x = np.arange(-500, 500).astype(f"i{width // 8}")
    below, above = run(kernel(body, element, 1, 2), [x], "vulkan", 2)
    assert_matches(below, (x < -7).astype(x.dtype))
    assert_matches(above, (x >= 7).astype(x.dtype))


NEGATE = kernel("%r0 = arith.negf %x0 : f32", "f32", 1)


def test_a_device_that_is_not_there():
    model = tensor_opt.compile(tensor_opt.Module.parse(NEGATE), "vulkan:7")
    with pytest.raises(tensor_opt.Error, match="there is no Vulkan device 7: the drivers have 1"):
        model(np.ones(1000, "f4"))


def run_script(script, **environment):
    prelude = f"""
import os, numpy, tensor_opt
def compile(): return tensor_opt.compile(tensor_opt.Module.parse({NEGATE!r}), "vulkan")
def call(model):
    try: print(model(numpy.ones(1000, "f4")).sum(), flush=True)
    except tensor_opt.Error as error: print(error, flush=True)
"""
    done = subprocess.run(
        [sys.executable, "-c", prelude + script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_no_driver(tmp_path):
    (line,) = run_script("call(compile())", VK_ICD_FILENAMES=str(tmp_path / "none.json"))
    assert "no driver for Vulkan 1.2 is installed" in line


def test_a_forked_child_is_refused_and_the_parent_goes_on():
    script = """
model = compile()
call(model)
if os.fork() == 0:
    call(model)
    del model
    os._exit(0)
assert os.wait()[1] == 0
call(model)
del model
call(compile())
"""
    before, child, after, reopened = run_script(script)
    assert before == after == reopened == "-1000.0"
    assert "child of a fork" in child
