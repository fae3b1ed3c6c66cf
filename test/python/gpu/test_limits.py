"""Programs at the limits of real drivers, which the stand-ins do not all enforce."""

import numpy as np
import pytest
import tensor_opt
from harness import assert_matches, run


def test_kernel_with_more_than_4_kb_of_parameters(gpu, rng, loaded_ptx, monkeypatch):
    count, shape = 72, (2, 1, 1, 2, 1, 1, 1, 3)
    t = f"tensor<{'?x' * len(shape)}i32>"
    arguments = ", ".join(f"%x{k}: {t}" for k in range(1, count))
    sums = "\n".join(f"%s{k} = tx.add %s{k - 1}, %x{k} : {t}" for k in range(1, count))
    text = f"func.func @main(%s0: {t}, {arguments}) -> {t} {{ {sums} return %s{count - 1} : {t} }}"
    inputs = [rng.integers(-99, 99, shape, np.int32) for _ in range(count)]
    model = tensor_opt.compile(tensor_opt.Module.parse(text), gpu)
    if gpu == "cuda":
        with monkeypatch.context() as old, pytest.raises(tensor_opt.Error, match=r"CUDA 12\.1"):
            old.setenv("CUDA_DOUBLE_VERSION", "12000")
            model(*inputs)
    assert_matches(model(*inputs), sum(inputs))
    # ptxas gets this file after the test.
    if gpu == "cuda":
        (path,) = loaded_ptx.iterdir()
        assert "_param_550" in path.read_text()


LONG_LOOP = """
func.func @main(%terms: tensor<?xi32>) -> tensor<1000xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %terms, %c0 : tensor<?xi32>
  %empty = tensor.empty() : tensor<1000xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<1000xi32>) {
  ^body(%unused: i32):
    %i = linalg.index 0 : index
    %start = arith.index_cast %i : index to i32
    %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %start) -> i32 {
      %term = tensor.extract %terms[%k] : tensor<?xi32>
      %next = arith.addi %sum, %term : i32
      scf.yield %next : i32
    }
    linalg.yield %total : i32
  } -> tensor<1000xi32>
  return %y : tensor<1000xi32>
}"""


def test_loops_that_lavapipe_cuts_are_an_error_and_not_a_wrong_sum():
    model = tensor_opt.compile(tensor_opt.Module.parse(LONG_LOOP), device="vulkan")
    for count in (65_000, *range(65_530, 65_538), 70_000, 0):
        try:
            total = model(np.ones(count, np.int32))
        except tensor_opt.Error as error:
            assert count > 65_000 and "ended a kernel's loops early" in str(error)
        else:
            assert_matches(total, np.arange(1000, dtype=np.int32) + count)


def test_kernels_whose_shared_memory_fits_singly_but_not_together(gpu, rng):
    types = {"i8": "i1", "i16": "i2", "f32": "f4", "f64": "f8"}
    given = ", ".join(f"%{t}: tensor<150x170x{t}>" for t in types)
    results = ", ".join(f"tensor<170x150x{t}>" for t in types)
    ops = "\n".join(
        f"%y{t} = tx.transpose %{t} [1, 0] : tensor<150x170x{t}> -> tensor<170x150x{t}>"
        for t in types
    )
    names = ", ".join(f"%y{t}" for t in types)
    text = f"func.func @main({given}) -> ({results}) {{ {ops} return {names} : {results} }}"
    inputs = [rng.integers(-99, 99, (150, 170)).astype(dtype) for dtype in types.values()]
    for result, x in zip(run(text, inputs, gpu, len(inputs)), inputs, strict=True):
        assert_matches(result, x.T)


def test_addresses_that_follow_from_sizes_alone_compile(gpu, rng):
    """Each coordinate is the same in all threads, which once made lavapipe search for ever."""
    text = """
    func.func @main(%x: tensor<?x?x?x1xf32>, %h: index, %w: index) -> tensor<1x1x?x?xf32> {
      %y = tx.resize %x cubic half_pixel axes [1, 2] to [%h, %w] arith div
          : tensor<?x?x?x1xf32> -> tensor<1x1x?x?xf32>
      return %y : tensor<1x1x?x?xf32>
    }"""
    inputs = [rng.random((1, 2, 4, 1), np.float32), np.int64(1), np.int64(12)]
    assert_matches(run(text, inputs, gpu)[0], run(text, inputs, "interpreter")[0], "blend")
