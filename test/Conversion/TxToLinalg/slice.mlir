// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// Upstream's tiling mishandles a reversal in a map or an `extract_slice`.
// CHECK-LABEL: @reversal_is_index_arithmetic(
// CHECK-DAG:     %[[START:.+]] = arith.constant 6 : index
// CHECK-DAG:     %[[STRIDE:.+]] = arith.constant -2 : index
// CHECK:         %[[I:.+]] = linalg.index 0
// CHECK:         %[[STEP:.+]] = arith.muli %[[I]], %[[STRIDE]]
// CHECK:         %[[AT:.+]] = arith.addi %[[STEP]], %[[START]]
// CHECK:         tensor.extract %arg0[%[[AT]]]
func.func @reversal_is_index_arithmetic(%x: tensor<7xf32>) -> tensor<4xf32> {
  %0 = tx.slice %x [6] [4] [-2] : tensor<7xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @dynamic_slice_is_checked_first(
// CHECK:         cf.assert %{{.+}}, "tx.slice at
// CHECK:         linalg.generic
// CHECK-NOT:     cf.assert
func.func @dynamic_slice_is_checked_first(%x: tensor<?xf32>, %i: index) -> tensor<4xf32> {
  %0 = tx.slice %x [%i] [4] [1] : tensor<?xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @shrunk_axis(
// CHECK-NOT:     cf.assert
// CHECK:         %[[S:.+]] = linalg.generic {{.+}} outs(%{{.+}} : tensor<1x3xf32>)
// CHECK:         tensor.collapse_shape %[[S]] {{\[}}[0, 1]]
func.func @shrunk_axis(%x: tensor<5x6xf32>) -> tensor<3xf32> {
  %0 = tx.strided_slice %x begin [-1, 0] end [0, 99] strides [1, 2] shrink_axis_mask 1 : tensor<5x6xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
