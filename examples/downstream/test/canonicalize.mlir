// FileCheck sees that the rule fires, and the checker that it keeps the values.
// RUN: acme-opt "%s" --canonicalize --tx-check-rewrites -o "%t.mlir" 2> "%t.log"
// RUN: FileCheck "%s" --input-file "%t.mlir"
// RUN: FileCheck "%s" --input-file "%t.log" --check-prefix REPORT

// REPORT: passed failed unchecked rule
// REPORT: 1 0 0 MergeRotations

// CHECK-LABEL: @merges
// CHECK-NEXT: %[[Y:.*]] = acme.rotate %arg0 by 1
// CHECK-NEXT: return %[[Y]]
func.func @merges(%x: tensor<?x5x3xf32>) -> tensor<5x?x3xf32> {
  %half = acme.rotate %x by 2 : tensor<?x5x3xf32> -> tensor<?x5x3xf32>
  %y = acme.rotate %half by 3 : tensor<?x5x3xf32> -> tensor<5x?x3xf32>
  return %y : tensor<5x?x3xf32>
}

// CHECK-LABEL: @keeps_a_half_turn
// CHECK-NEXT: acme.rotate %arg0 by 2
func.func @keeps_a_half_turn(%x: tensor<2x5x3xf32>) -> tensor<2x5x3xf32> {
  %y = acme.rotate %x by 2 : tensor<2x5x3xf32> -> tensor<2x5x3xf32>
  return %y : tensor<2x5x3xf32>
}
