// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @merges_few_axes(
// CHECK-NEXT:    %[[C:.+]] = tensor.collapse_shape %arg0 {{\[}}[0], [1, 2], [3]]
// CHECK-NEXT:    tensor.expand_shape %[[C]] {{\[}}[0], [1, 2], [3]] output_shape [2, 4, 3, 5]
func.func @merges_few_axes(%x: tensor<2x3x4x5xf32>) -> tensor<2x4x3x5xf32> {
  %0 = tx.reshape %x to [2, 4, 3, 5] : tensor<2x3x4x5xf32> -> tensor<2x4x3x5xf32>
  return %0 : tensor<2x4x3x5xf32>
}

// CHECK-LABEL: @keeps_a_shared_dynamic_axis(
// CHECK:         tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]]
// CHECK-NOT:     tensor.expand_shape
func.func @keeps_a_shared_dynamic_axis(%x: tensor<?x2x3xf32>) -> tensor<?x6xf32> {
  %zero = arith.constant 0 : index
  %n = tensor.dim %x, %zero : tensor<?x2x3xf32>
  %0 = tx.reshape %x to [%n, 6] : tensor<?x2x3xf32> -> tensor<?x6xf32>
  return %0 : tensor<?x6xf32>
}

// Valid when the shared size is 0.
// CHECK-LABEL: @merges_a_shared_axis_if_the_rest_differs(
// CHECK:         tensor.collapse_shape %arg0 {{\[}}[0, 1]]
// CHECK:         tensor.expand_shape
func.func @merges_a_shared_axis_if_the_rest_differs(%x: tensor<?x6xf32>) -> tensor<?x5xf32> {
  %zero = arith.constant 0 : index
  %n = tensor.dim %x, %zero : tensor<?x6xf32>
  %0 = tx.reshape %x to [%n, 5] : tensor<?x6xf32> -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}

// CHECK-LABEL: @to_rank_0(
// CHECK:         cf.assert
// CHECK:         tensor.collapse_shape %{{.+}} [] : tensor<1x1xf32> into tensor<f32>
func.func @to_rank_0(%x: tensor<?x1xf32>) -> tensor<f32> {
  %0 = tx.reshape %x to [] : tensor<?x1xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @empty(
// CHECK-NEXT:    %[[E:.+]] = tensor.empty() : tensor<5x0xf32>
// CHECK-NEXT:    return %[[E]]
func.func @empty(%x: tensor<0x3xf32>) -> tensor<5x0xf32> {
  %0 = tx.reshape %x to [5, 0] : tensor<0x3xf32> -> tensor<5x0xf32>
  return %0 : tensor<5x0xf32>
}

// The verifier cannot refute these, but no sizes satisfy them.

// CHECK-LABEL: @type_claims_more_elements(
// CHECK:         cf.assert
// CHECK:         tensor.empty() : tensor<4x4xi16>
func.func @type_claims_more_elements(%x: tensor<4xi16>, %m: index) -> tensor<4x4xi16> {
  %0 = tx.reshape %x to [%m, 4] : tensor<4xi16> -> tensor<4x4xi16>
  return %0 : tensor<4x4xi16>
}

// CHECK-LABEL: @rows_of_two_to_rank_0(
// CHECK:         cf.assert
// CHECK:         tensor.empty() : tensor<f32>
func.func @rows_of_two_to_rank_0(%x: tensor<?x2xf32>) -> tensor<f32> {
  %0 = tx.reshape %x to [] : tensor<?x2xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @rank_0_to_rows_of_two(
// CHECK:         cf.assert
// CHECK:         tensor.empty(%arg1) : tensor<?x2xf32>
func.func @rank_0_to_rows_of_two(%x: tensor<f32>, %m: index) -> tensor<?x2xf32> {
  %0 = tx.reshape %x to [%m, 2] : tensor<f32> -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
