"""What becomes of a bad index or size under `checks=assert` and `checks=clamp`."""

import re

import numpy as np
import pytest
from harness import assert_matches, run, run_error
from sweep.program import Program
from sweep.test_errors import ERRORS

from portable import Iree, Stock

BAD_ELEMENTS = [
    "gather negative",
    "gather past 32 bits",
    "gather smallest index",
    "gather_nd bound of each axis",
    "gather_elements index",
    "scatter_nd index",
    "scatter_elements index",
    "invert_permutation repeat",
    "invert_permutation too large",
    "crop box index",
    "crop NaN box",
    "crop infinite box",
    "roi_align box index",
    "roi_align NaN box",
]
SPREAD = ["gather smallest index", "scatter_nd index", "invert_permutation repeat", "crop NaN box"]
GATHER = """
func.func @main(%x: tensor<3xf32>, %i: tensor<3xi64>) -> tensor<3xf32> {
  %y = tx.gather %x[%i] axis 0 : tensor<3xf32>, tensor<3xi64> -> tensor<3xf32> loc("lookup")
  return %y : tensor<3xf32>
}"""


def spread(names):
    return [pytest.param(name, marks=() if name in SPREAD else pytest.mark.long) for name in names]


@pytest.mark.parametrize("name", spread(ERRORS))
def test_assert_blames_the_interpreters_op_in_the_words_of_cpu_code(name):
    program = Program([ERRORS[name][0]], is_dynamic=lambda: True)
    message = run_error(program.text, program.inputs, Stock()).strip()
    message = message.replace("<stdin>", "model.mlir")
    culprit, _ = message.split(": ", 1)
    assert f"{culprit}: " in run_error(program.text, program.inputs, "interpreter")
    expected = run_error(program.text, program.inputs, "cpu")
    # A question mark stands for a value.
    pattern = re.escape(message).replace(r"\?", r"\S+")
    assert re.search(pattern, expected), f"{message} is not {expected}"


@pytest.mark.parametrize("name", spread(BAD_ELEMENTS))
def test_clamp_stays_in_bounds(name):
    program = Program([ERRORS[name][0]], is_dynamic=lambda: True)
    (result,) = run(program.text, program.inputs, Stock("clamp", verifies=True))
    assert result.size > 0


def test_an_access_out_of_bounds_would_be_seen():
    model = """
    func.func @main(%x: tensor<?xf32>, %i: index) -> f32 {
      %y = tensor.extract %x[%i] : tensor<?xf32>
      return %y : f32
    }"""
    inputs = [np.zeros(3, np.float32), np.int64(3)]
    assert "out-of-bounds" in run_error(model, inputs, Stock("clamp", verifies=True))


@pytest.mark.parametrize("compiler", [Stock, Iree])
def test_bad_index(compiler):
    inputs = [np.float32([5, 6, 7]), np.int64([-9, 1, 2**40])]
    message = run_error(GATHER, inputs, compiler("assert"))
    assert re.search(r"tx.gather at node 'lookup': index \S+ is out of range for axis 0", message)
    assert_matches(*run(GATHER, inputs, compiler("clamp")), inputs[0])
