"""The functions and half floats that kernels compute without a library, over their whole range."""

import numpy as np
import pytest
from harness import FLOATS, assert_matches, run

HALVES, WIDE = FLOATS[:2], FLOATS[2:]
NAMES = dict(zip(FLOATS, ("f16", "bf16", "f32", "f64"), strict=True))
FUNCTIONS = (
    *("exp", "expm1", "log", "log1p", "log2", "erf"),
    *("sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def count(request):
    """How many samples there are of each kind."""
    return 20_000 if request.config.getoption("long") else 2000


def model(ops, dtype, arity=1):
    """A function that gives each of `ops` on all its arguments."""
    tensor = f"tensor<?x{NAMES[dtype]}>"
    names = ["%x", "%y"][:arity]
    tx_type = f"({', '.join([tensor] * arity)}) -> {tensor}"
    lines = [
        f"%{k} = {op} {', '.join(names)} : {tx_type if op.startswith('tx.') else tensor}"
        for k, op in enumerate(ops)
    ]
    results = ", ".join([tensor] * len(ops))
    lines.append(f"return {', '.join(f'%{k}' for k in range(len(ops)))} : {results}")
    arguments = ", ".join(f"{name}: {tensor}" for name in names)
    return f"func.func @main({arguments}) -> ({results}) {{\n" + "\n".join(lines) + "\n}"


def assert_all_match(ops, results, expected, op_class):
    for op, actual, wanted in zip(ops, results, expected, strict=True):
        try:
            assert_matches(actual, wanted, op_class)
            zeros = (actual == 0) & (wanted == 0)
            assert_matches(actual[zeros], wanted[zeros])
        except AssertionError as error:
            raise AssertionError(f"{op}: {error}") from None


def check(device, ops, inputs, op_class):
    ops = [f"tx.{op}" for op in ops]
    text = model(ops, inputs[0].dtype, len(inputs))
    expected = run(text, inputs, "interpreter", len(ops))
    assert_all_match(ops, run(text, inputs, device, len(ops)), expected, op_class)


def quiet(x):
    """C libraries differ on signalling NaNs."""
    return np.where(np.isnan(x), x.dtype.type(np.nan), x)


def any_bits(rng, count, dtype):
    return quiet(np.frombuffer(rng.bytes(count * dtype.itemsize), dtype))


def every_half(dtype):
    return quiet(np.arange(2**16, dtype=np.uint16).view(dtype))


def edges(dtype):
    info = np.finfo(dtype)
    limits = [info.smallest_subnormal, info.tiny, info.max, np.inf, np.nan]
    sizes = np.array([0, 0.5, 1, 2, 2.5, 3, 1 / info.eps + 1, *limits], dtype)
    return np.concatenate([sizes, -sizes])


def arguments(rng, count, dtype):
    info = np.finfo(dtype)
    sizes = [
        rng.uniform(0, 1.2, count),
        rng.normal(0, 5, count),
        2 ** rng.uniform(-60, 60, count),
        1 + rng.normal(0, 1, count) * 2 ** rng.uniform(-info.nmant, 0, count),
        np.floor(2 ** rng.uniform(0, 24, count)) * (np.pi / 2),
        rng.normal(np.log(info.max), 1, count // 4),
        rng.uniform(0, 1 - np.log(info.smallest_subnormal), count),
    ]
    x = np.concatenate(sizes).astype(dtype)
    x *= rng.choice([-1, 1], x.size).astype(dtype)
    return np.concatenate([edges(dtype), any_bits(rng, count, dtype), x])


def pairs(rng, count, dtype):
    """Each two edges, then operands of any size, then ones of like size."""
    return [
        np.concatenate(
            [grid.ravel(), any_bits(rng, count, dtype), rng.normal(0, 9, count).astype(dtype) ** 3]
        )
        for grid in np.meshgrid(edges(dtype), edges(dtype))
    ]


@pytest.mark.parametrize("dtype", WIDE, ids=str)
def test_functions(gpu, dtype, rng, count):
    check(gpu, FUNCTIONS, [arguments(rng, count, dtype)], "function")


@pytest.mark.parametrize(
    ("x", "cosine"),
    [
        (np.float32(16367173 * 2.0**72), -1.6147697982476211e-09),
        (np.float64(6381956970095103 * 2.0**797), -4.687165924254628e-19),
    ],
    ids=["float32", "float64"],
)
def test_float_nearest_to_a_right_angle(gpu, x, cosine):
    """The cosines are mpmath's, since glibc's second one is off by 8 units in the last place."""
    [actual] = run(model(["tx.cos"], x.dtype), [[x]], gpu)
    assert_matches(actual, np.array([cosine], x.dtype), "function")


@pytest.mark.parametrize("dtype", WIDE, ids=str)
def test_pow(gpu, dtype, rng, count):
    x, y = pairs(rng, count, dtype)
    # The greatest exponents that leave a result magnify an error most.
    base = np.concatenate([arguments(rng, count // 4, dtype), rng.uniform(0.6, 1.5, count)])
    base = base.astype(dtype)
    steep = rng.uniform(-1.2, 1.05, base.size) * np.log(np.finfo(dtype).max) / np.log(abs(base))
    y = np.concatenate([y, steep, np.round(steep)]).astype(dtype)
    check(gpu, ["pow"], [np.concatenate([x, base, base]), y], "pow")


@pytest.mark.parametrize("dtype", WIDE, ids=str)
def test_whole_powers_are_exact(gpu, dtype):
    x, y = (grid.ravel() for grid in np.meshgrid(np.arange(-15, 16), np.arange(7)))
    [actual] = run(model(["tx.pow"], dtype, 2), [x.astype(dtype), y.astype(dtype)], gpu)
    assert_matches(actual, (x**y).astype(dtype))


@pytest.mark.parametrize("exponent", [-1.0, 0.5, 2.0, 3.0, 2.25])
def test_constant_exponent(gpu, exponent, rng, count):
    x = arguments(rng, count, np.dtype("f4"))
    tensor = f"tensor<{x.size}xf32>"
    text = f"""func.func @main(%x: {tensor}) -> {tensor} {{
      %y = arith.constant dense<{exponent}> : {tensor}
      %0 = tx.pow %x, %y : ({tensor}, {tensor}) -> {tensor}
      return %0 : {tensor}
    }}"""
    assert_all_match(["pow"], run(text, [x], gpu), run(text, [x], "interpreter"), "pow")


@pytest.mark.parametrize("dtype", WIDE, ids=str)
def test_remainders_and_extremes_are_exact(gpu, dtype, rng, count):
    check(gpu, ["rem", "mod", "min", "max"], pairs(rng, count, dtype), "exact")


@pytest.mark.parametrize("dtype", WIDE, ids=str)
def test_upstream_functions(gpu, dtype, rng, count):
    def compare(oracles, inputs):
        results = run(model(oracles, dtype, len(inputs)), inputs, gpu, len(oracles))
        wide = [x.astype(np.float64) for x in inputs]
        expected = [oracle(*wide).astype(dtype) for oracle in oracles.values()]
        assert_all_match(oracles, results, expected, "function")

    unary = {
        "math.exp2": np.exp2,
        "math.log10": np.log10,
        "math.rsqrt": lambda x: 1 / np.sqrt(x),
        "math.round": lambda x: np.copysign(np.trunc(x) + np.trunc(2 * np.modf(x)[0]), x),
    }
    compare(unary, [arguments(rng, count, dtype)])
    compare({"math.atan2": np.arctan2}, pairs(rng, count, dtype))


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_arithmetic_on_every_half(gpu, dtype, rng):
    x = every_half(dtype)
    check(gpu, ["add", "mul", "div", "rem", "max"], [x, rng.permutation(x)], "exact")
    check(gpu, ["exp", "sin"], [x], "function")


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_casts_round_ties_to_even(gpu, dtype):
    halves = np.unique(every_half(dtype).astype(np.float32))
    ties = halves[:-1] / 2 + halves[1:] / 2
    beside = [np.nextafter(ties, np.float32(side)) for side in (-np.inf, np.inf)]
    x = np.concatenate([halves, ties, *beside, edges(np.dtype("f4")), np.float32([65519.9, 65520])])
    half = f"tensor<?x{NAMES[dtype]}>"
    text = f"""func.func @main(%x: tensor<?xf32>, %h: {half}) -> ({half}, tensor<?xf32>) {{
      %0 = tx.cast %x : tensor<?xf32> -> {half}
      %1 = tx.cast %h : {half} -> tensor<?xf32>
      return %0, %1 : {half}, tensor<?xf32>
    }}"""
    narrowed, widened = run(text, [x, every_half(dtype)], gpu, 2)
    assert_matches(narrowed, x.astype(dtype))
    assert_matches(widened, every_half(dtype).astype(np.float32))


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_upstream_truncation_of_a_double_rounds_once(gpu, dtype):
    halves = np.unique(every_half(dtype).astype(np.float64))
    halves = halves[np.isfinite(halves) & (halves > 0)]
    ties = (halves[:-1] + halves[1:]) / 2
    x = np.concatenate([np.nextafter(ties, 0), np.nextafter(ties, np.inf), [1e-300, 1e300, np.nan]])
    expected = np.concatenate([halves[:-1], halves[1:], [0, np.inf, np.nan]])
    half = f"tensor<?x{NAMES[dtype]}>"
    text = f"""func.func @main(%x: tensor<?xf64>) -> {half} {{
      %0 = arith.truncf %x : tensor<?xf64> to {half}
      return %0 : {half}
    }}"""
    [actual] = run(text, [np.concatenate([x, -x])], gpu)
    assert_matches(actual, np.concatenate([expected, -expected]).astype(dtype))
