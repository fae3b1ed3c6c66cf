// RUN: acme-opt "%s" --convert-acme-to-tx --tx-simplify --tx-check-rewrites -o "%t.mlir" 2> "%t.log"
// RUN: FileCheck "%s" --input-file "%t.mlir"
// RUN: FileCheck "%s" --input-file "%t.log" --check-prefix REPORT
// RUN: acme-opt "%t.mlir" --convert-tx-to-linalg \
// RUN:   | FileCheck "%s" --check-prefix LINALG --implicit-check-not "= tx."

// REPORT: passed failed unchecked rule
// REPORT: 2 0 0 LowerRotate

// Four views become one.
// CHECK-LABEL: @half_turn
// CHECK-NEXT: %[[Y:.*]] = tx.slice %arg0 [1, 4, 0] [2, 5, 3] [-1, -1, 1]
// CHECK-NEXT: return %[[Y]]
// LINALG-LABEL: @half_turn
// LINALG: linalg.generic
func.func @half_turn(%x: tensor<2x5x3xf32>) -> tensor<2x5x3xf32> {
  %y = acme.rotate %x by 2 : tensor<2x5x3xf32> -> tensor<2x5x3xf32>
  return %y : tensor<2x5x3xf32>
}

// CHECK-LABEL: @dynamic
// CHECK: tx.transpose
// LINALG-LABEL: @dynamic
// LINALG: linalg.generic
func.func @dynamic(%x: tensor<?x?x3xui8>) -> tensor<?x?x3xui8> {
  %y = acme.rotate %x by 3 : tensor<?x?x3xui8> -> tensor<?x?x3xui8>
  return %y : tensor<?x?x3xui8>
}
