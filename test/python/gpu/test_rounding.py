"""Rounding to a whole number, which a driver may get wrong at ties."""

import numpy as np
import pytest
from harness import assert_matches, run


@pytest.mark.parametrize("bits", [32, 64])
def test_ties_go_to_even(gpu, bits):
    values = [0, 0.49, 0.5, 1.5, 2.5, 2.7, 1039.5, 2**22 + 0.5, 2**51 + 1.5, 1e30, np.inf, np.nan]
    x = np.array(values, f"float{bits}")
    x = np.concatenate([x, -x])
    tensor = f"tensor<{x.size}xf{bits}>"
    model = f"""
    func.func @main(%x: {tensor}) -> {tensor} {{
      %y = tx.round %x : ({tensor}) -> {tensor}
      return %y : {tensor}
    }}"""
    assert_matches(run(model, [x], gpu)[0], np.rint(x))
