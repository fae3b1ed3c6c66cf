// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @gather_checks_then_clamps(
// CHECK:         iterator_types = ["reduction"]
// CHECK:         cf.assert {{.+}} is out of range for axis 1
// CHECK:         iterator_types = ["parallel", "parallel"]
// CHECK-NOT:     arith.select
// CHECK:         arith.{{min|max}}si
// CHECK:         tensor.extract %arg0[
func.func @gather_checks_then_clamps(%x: tensor<2x9xf32>, %i: tensor<4xi64>) -> tensor<2x4xf32> {
  %0 = tx.gather %x[%i] axis 1 : tensor<2x9xf32>, tensor<4xi64> -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: @gather_wraps(
// CHECK:         iterator_types = ["parallel"]
// CHECK:         %[[NEGATIVE:.+]] = arith.cmpi slt
// CHECK:         arith.select %[[NEGATIVE]], %c9, %c0
func.func @gather_wraps(%x: tensor<9xf32>, %i: tensor<4xi32>) -> tensor<4xf32> {
  %0 = tx.gather %x[%i] axis 0 wrap_negative : tensor<9xf32>, tensor<4xi32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @constant_indices_in_range(
// CHECK-NOT:     cf.assert
// CHECK:         return
func.func @constant_indices_in_range(%x: tensor<9xf32>) -> tensor<2xf32> {
  %i = tx.constant dense<[0, 8]> : tensor<2xi64>
  %0 = tx.gather %x[%i] axis 0 : tensor<9xf32>, tensor<2xi64> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @constant_index_past_the_end(
// CHECK:         cf.assert
func.func @constant_index_past_the_end(%x: tensor<9xf32>) -> tensor<2xf32> {
  %i = tx.constant dense<[0, 9]> : tensor<2xi64>
  %0 = tx.gather %x[%i] axis 0 : tensor<9xf32>, tensor<2xi64> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @no_indices(
// CHECK-NOT:     cf.assert
// CHECK:         return
func.func @no_indices(%x: tensor<9xf32>, %i: tensor<0xi64>) -> tensor<0xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<9xf32>, tensor<0xi64> -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// CHECK-LABEL: @invert_permutation(
// CHECK:         cf.assert {{.+}} is out of range for a permutation
// CHECK-NOT:     tensor.insert
// CHECK:         cf.assert {{.+}} is repeated
func.func @invert_permutation(%p: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tx.invert_permutation %p : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @gather_nd_checks_all_axes_at_once(
// CHECK:         iterator_types = ["reduction"]
// CHECK:         cf.assert {{.+}} is out of range for axis
// CHECK-NOT:     cf.assert
// CHECK:         iterator_types = ["parallel", "parallel"]
// CHECK-COUNT-2: tensor.extract %arg1[
// CHECK:         tensor.extract %arg0[
func.func @gather_nd_checks_all_axes_at_once(%x: tensor<2x9x3xf32>, %i: tensor<4x2xi64>) -> tensor<4x3xf32> {
  %0 = tx.gather_nd %x[%i] : tensor<2x9x3xf32>, tensor<4x2xi64> -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: @constant_tuples_in_range(
// CHECK-NOT:     cf.assert
// CHECK:         return
func.func @constant_tuples_in_range(%x: tensor<2x9xf32>) -> tensor<2xf32> {
  %i = tx.constant dense<[[1, 8], [0, 2]]> : tensor<2x2xi32>
  %0 = tx.gather_nd %x[%i] : tensor<2x9xf32>, tensor<2x2xi32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @constant_tuple_in_range_of_the_other_axis(
// CHECK:         cf.assert
func.func @constant_tuple_in_range_of_the_other_axis(%x: tensor<2x9xf32>) -> tensor<2xf32> {
  %i = tx.constant dense<[[1, 8], [2, 0]]> : tensor<2x2xi32>
  %0 = tx.gather_nd %x[%i] : tensor<2x9xf32>, tensor<2x2xi32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @gather_elements(
// CHECK:         cf.assert {{.+}} on axis 0, but the input only 2
// CHECK:         cf.assert {{.+}} is out of range for axis 1
// CHECK:         iterator_types = ["parallel", "parallel"]
// CHECK:         %[[ROW:.+]] = linalg.index 0
// CHECK:         tensor.extract %arg0[%[[ROW]],
func.func @gather_elements(%x: tensor<2x9xf32>, %i: tensor<?x4xi64>) -> tensor<?x4xf32> {
  %0 = tx.gather_elements %x[%i] axis 1 : tensor<2x9xf32>, tensor<?x4xi64> -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}
