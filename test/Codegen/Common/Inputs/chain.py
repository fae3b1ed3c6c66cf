"""Prints a function that takes as many square roots as its argument says."""

import sys

length = int(sys.argv[1])
print("func.func @chain(%0: tensor<64xf32>) -> tensor<64xf32> {")
for k in range(length):
    print(f"  %{k + 1} = tx.sqrt %{k} : tensor<64xf32>")
print(f"  return %{length} : tensor<64xf32>\n}}")
