"""Host code on handles, and checks that run on the device, whose messages are the CPU's."""

import numpy as np
import pytest
import tensor_opt
from harness import assert_matches, run

GATHER = """
func.func @main(%x: tensor<?x?xf32>, %i: tensor<?xi64>) -> tensor<?x?xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<?x?xf32>, tensor<?xi64> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}"""

# A check on the device, another, and one on the host.
THREE_CHECKS = """
func.func @main(%x: tensor<?xi32>, %i: tensor<i64>, %d: tensor<i32>, %n: index)
    -> (tensor<i32>, tensor<?x2xi32>) {
  %0 = tx.gather %x[%i] axis 0 : tensor<?xi32>, tensor<i64> -> tensor<i32>
  %1 = tx.div %0, %d : tensor<i32>
  %2 = tx.reshape %x to [%n, 2] : tensor<?xi32> -> tensor<?x2xi32>
  return %1, %2 : tensor<i32>, tensor<?x2xi32>
}"""

ROI_ALIGN = """
func.func @main(%x: tensor<?x1x4x5xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>)
    -> tensor<1x1x2x2xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 2]
      : tensor<?x1x4x5xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x2xf32>
  return %0 : tensor<1x1x2x2xf32>
}"""


def compile_text(text, device):
    return tensor_opt.compile(tensor_opt.Module.parse(text, "model.mlir"), device)


def get_error(model, inputs):
    with pytest.raises(tensor_opt.Error) as error:
        model(*map(np.asarray, inputs))
    return str(error.value)


def assert_same_errors(text, cases, gpu):
    model, on_cpu = compile_text(text, gpu), compile_text(text, "cpu")
    for inputs in cases:
        assert get_error(model, inputs) == get_error(on_cpu, inputs)
    return model


def assert_same_results(text, inputs, gpu, outputs=1):
    expected = run(text, inputs, "interpreter", outputs)
    for actual, wanted in zip(run(text, inputs, gpu, outputs), expected, strict=True):
        assert_matches(actual, wanted)


def test_first_bad_index_is_reported(gpu, rng):
    x = rng.random((7, 3), np.float32)
    indices = rng.integers(0, 7, 70000)
    bad = indices.copy()
    bad[[40000, 69999]] = 2**40, -1
    no_rows = np.zeros((0, 2**20), np.float32)
    model = assert_same_errors(GATHER, [(x, bad), (x, [7]), (no_rows, [0, 1])], gpu)
    assert_matches(model(x, indices), x[indices])
    assert_matches(model(no_rows, indices[:0]), no_rows)


def test_first_failure_wins(gpu):
    x = np.arange(6, dtype=np.int32)
    zero, two = np.int32(0), np.int32(2)
    cases = [(x, 6, zero, 4), (x, 5, zero, 4), (x, 5, two, 4), (x[:0], 0, two, 0)]
    assert_same_errors(THREE_CHECKS, cases, gpu)


def test_kernel_ends_after_a_bad_box(gpu):
    x = np.ones((1, 1, 4, 5), np.float32)
    image = np.zeros(1, np.int32)
    cases = [(x, np.float32([[0, 0, end, end]]), image) for end in (np.inf, np.nan, 1e9)]
    cases.append((x[:0], np.float32([[0, 0, 2, 2]]), image))
    assert_same_errors(ROI_ALIGN, cases, gpu)


@pytest.mark.parametrize(
    ("element", "dtype"),
    [("i1", "?"), ("i8", "i1"), ("f16", "f2"), ("f64", "f8")],
)
def test_scalars_pass_both_ways(gpu, rng, element, dtype):
    t = f"tensor<?x?x{element}>"
    text = f"""
    func.func @main(%x: {t}, %v: {element}, %i: index, %j: index) -> ({t}, {element}) {{
      %0 = tx.transpose %x [1, 0] : {t} -> {t}
      %1 = tensor.extract %0[%j, %i] : {t}
      %2 = tensor.insert %v into %0[%j, %i] : {t}
      return %2, %1 : {t}, {element}
    }}"""
    x = rng.integers(-100, 100, (9, 11)).astype(dtype)
    x[7, 3] = 0
    value = np.asarray(-3).astype(dtype)
    expected = x.T.copy()
    expected[3, 7] = value
    changed, old = run(text, [x, value, 7, 3], gpu, outputs=2)
    assert_matches(changed, expected)
    assert_matches(old, x[7, 3])


def test_host_loop_between_kernels(gpu, rng):
    text = """
    func.func @main(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi64>) {
      %0 = tx.mul %x, %x : tensor<?xi32>
      %1 = tx.unique %0 axis 0 : tensor<?xi32> -> tensor<?xi64>
      %2 = tx.gather %x[%1] axis 0 : tensor<?xi32>, tensor<?xi64> -> tensor<?xi32>
      return %2, %1 : tensor<?xi32>, tensor<?xi64>
    }"""
    assert_same_results(text, [rng.integers(-40, 40, 500, np.int32)], gpu, outputs=2)


def test_upstream_reductions(gpu, rng):
    text = """
    func.func @main(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>, %c: tensor<?x?xi32>,
                    %start: tensor<i32>) -> (tensor<?x?xi32>, tensor<i32>) {
      %0 = linalg.matmul ins(%a, %b : tensor<?x?xi32>, tensor<?x?xi32>)
                         outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
      %1 = linalg.reduce { arith.addi } ins(%0 : tensor<?x?xi32>) outs(%start : tensor<i32>)
           dimensions = [0, 1]
      return %0, %1 : tensor<?x?xi32>, tensor<i32>
    }"""
    a, b, c = (rng.integers(-9, 9, shape, np.int32) for shape in [(33, 5), (5, 71), (33, 71)])
    product, total = run(text, [a, b, c, np.int32(4)], gpu, outputs=2)
    assert_matches(product, a @ b + c)
    assert_matches(total, np.int32((a @ b + c).sum() + 4))


def test_results_in_the_callers_arrays(gpu, rng):
    text = """
    func.func @main(%x: tensor<?xf32>, %i: index) -> (tensor<?xf32>, f32) {
      %0 = tx.add %x, %x : tensor<?xf32>
      %1 = tensor.extract %0[%i] : tensor<?xf32>
      return %0, %1 : tensor<?xf32>, f32
    }"""
    model = compile_text(text, gpu)
    x = rng.random(100, np.float32)
    out = np.zeros(100, np.float32), np.zeros((), np.float32)
    model(x, np.asarray(42), out=out)
    assert_matches(out[0], x + x)
    assert_matches(out[1], x[42] + x[42])
    with pytest.raises(tensor_opt.Error, match=r"its shape is \[100\], but the result's is \[50\]"):
        model(x[:50], np.asarray(42), out=out)
