// RUN: tensor-opt %s --tx-simplify -o %t
// RUN: FileCheck %s --implicit-check-not=tx. < %t
// RUN: tensor-opt %t --tx-simplify | diff %t -

// CHECK-LABEL: @evenly_spaced(
// CHECK: tx.slice %arg0 [9] [4] [-2]
// CHECK: tx.reshape %0 to [2, 2]
func.func @evenly_spaced(%x: tensor<?xf32>) -> tensor<2x2xf32> {
  %i = tx.constant dense<[[9, 7], [5, 3]]> : tensor<2x2xi32>
  %0 = tx.gather %x[%i] axis 0 : tensor<?xf32>, tensor<2x2xi32> -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @last_entry(
// CHECK: tx.slice %arg0 [99999, 0] [1, 3]
// CHECK: tx.reshape %0 to [3]
func.func @last_entry(%x: tensor<100000x3xf32>) -> tensor<3xf32> {
  %i = tx.constant dense<-1> : tensor<i64>
  %0 = tx.gather %x[%i] axis 0 wrap_negative : tensor<100000x3xf32>, tensor<i64> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @mixed_signs_stay(
// CHECK: tx.constant
// CHECK: tx.gather
func.func @mixed_signs_stay(%x: tensor<?xf32>) -> tensor<3xf32> {
  %i = tx.constant dense<[-1, 0, 1]> : tensor<3xi64>
  %0 = tx.gather %x[%i] axis 0 wrap_negative : tensor<?xf32>, tensor<3xi64> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @index_out_of_range_stays(
// CHECK: tx.constant
// CHECK: tx.gather
func.func @index_out_of_range_stays(%x: tensor<4xf32>) -> tensor<2xf32> {
  %i = tx.constant dense<[3, 4]> : tensor<2xi64>
  %0 = tx.gather %x[%i] axis 0 : tensor<4xf32>, tensor<2xi64> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @unit_axis(
// CHECK: tx.broadcast %arg0 to [100000, 3]
func.func @unit_axis(%x: tensor<1x3xf32>) -> tensor<100000x3xf32> {
  %i = tx.constant dense<0> : tensor<100000xi64>
  %0 = tx.gather %x[%i] axis 0 : tensor<1x3xf32>, tensor<100000xi64> -> tensor<100000x3xf32>
  return %0 : tensor<100000x3xf32>
}

// CHECK-LABEL: @unit_axis_with_unknown_indices_stays(
// CHECK: tx.gather
func.func @unit_axis_with_unknown_indices_stays(%x: tensor<1x3xf32>, %i: tensor<5xi64>) -> tensor<5x3xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<1x3xf32>, tensor<5xi64> -> tensor<5x3xf32>
  return %0 : tensor<5x3xf32>
}

// CHECK-LABEL: @constant_gathers(
// CHECK: tx.constant dense<[7, 1, 4]>
// CHECK: tx.gather %arg0
func.func @constant_gathers(%x: tensor<?xf32>) -> tensor<3xf32> {
  %i = tx.constant dense<[7, 0, 4, 1]> : tensor<4xi32>
  %j = tx.constant dense<[0, -1, 2]> : tensor<3xi64>
  %0 = tx.gather %x[%i] axis 0 : tensor<?xf32>, tensor<4xi32> -> tensor<4xf32>
  %1 = tx.gather %0[%j] axis 0 wrap_negative : tensor<4xf32>, tensor<3xi64> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @gathers_of_rows(
// CHECK: tx.gather %arg1[%arg2]
// CHECK: tx.gather %arg0[%0]
func.func @gathers_of_rows(%x: tensor<9x64xf32>, %i: tensor<5xi64>, %j: tensor<3xi64>) -> tensor<3x64xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<9x64xf32>, tensor<5xi64> -> tensor<5x64xf32>
  %1 = tx.gather %0[%j] axis 0 : tensor<5x64xf32>, tensor<3xi64> -> tensor<3x64xf32>
  return %1 : tensor<3x64xf32>
}

// CHECK-LABEL: @gathers_with_wide_indices_stay(
// CHECK: tx.gather %arg0[%arg1]
// CHECK: tx.gather %0[%arg2]
func.func @gathers_with_wide_indices_stay(%x: tensor<9xui8>, %i: tensor<5xi64>, %j: tensor<3xi64>) -> tensor<3xui8> {
  %0 = tx.gather %x[%i] axis 0 : tensor<9xui8>, tensor<5xi64> -> tensor<5xui8>
  %1 = tx.gather %0[%j] axis 0 : tensor<5xui8>, tensor<3xi64> -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: @gather_of_dynamic_flip(
// CHECK: tx.constant dense<[-1, -4, 1]>
// CHECK: tx.gather %arg0{{.*}} wrap_negative
func.func @gather_of_dynamic_flip(%x: tensor<?xf32>) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %c1 = arith.constant 1 : index
  %last = arith.subi %n, %c1 : index
  %i = tx.constant dense<[0, 3, -2]> : tensor<3xi64>
  %0 = tx.slice %x [%last] [%n] [-1] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.gather %0[%i] axis 0 wrap_negative : tensor<?xf32>, tensor<3xi64> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @gather_of_shared_slice_stays(
// CHECK: tx.constant dense<[0, 3, 1]>
// CHECK: tx.slice
// CHECK: tx.gather
func.func @gather_of_shared_slice_stays(%x: tensor<9xf32>) -> (tensor<4xf32>, tensor<3xf32>) {
  %i = tx.constant dense<[0, 3, 1]> : tensor<3xi64>
  %0 = tx.slice %x [1] [4] [2] : tensor<9xf32> -> tensor<4xf32>
  %1 = tx.gather %0[%i] axis 0 : tensor<4xf32>, tensor<3xi64> -> tensor<3xf32>
  return %0, %1 : tensor<4xf32>, tensor<3xf32>
}

// CHECK-LABEL: @permutation_undone(
// CHECK: return %arg0, %arg0
func.func @permutation_undone(%x: tensor<5xf32>, %p: tensor<5xi64>) -> (tensor<5xf32>, tensor<5xf32>) {
  %q = tx.invert_permutation %p : tensor<5xi64>
  %0 = tx.gather %x[%p] axis 0 : tensor<5xf32>, tensor<5xi64> -> tensor<5xf32>
  %1 = tx.gather %0[%q] axis 0 : tensor<5xf32>, tensor<5xi64> -> tensor<5xf32>
  %2 = tx.gather %x[%q] axis 0 : tensor<5xf32>, tensor<5xi64> -> tensor<5xf32>
  %3 = tx.gather %2[%p] axis 0 : tensor<5xf32>, tensor<5xi64> -> tensor<5xf32>
  return %1, %3 : tensor<5xf32>, tensor<5xf32>
}

// CHECK-LABEL: @permutation_of_unknown_length(
// CHECK: tensor.dim %arg1
// CHECK: tx.slice %arg0 [0] [%dim] [1]
func.func @permutation_of_unknown_length(%x: tensor<?xf32>, %p: tensor<?xi32>) -> tensor<?xf32> {
  %q = tx.invert_permutation %p : tensor<?xi32>
  %0 = tx.gather %x[%p] axis 0 : tensor<?xf32>, tensor<?xi32> -> tensor<?xf32>
  %1 = tx.gather %0[%q] axis 0 : tensor<?xf32>, tensor<?xi32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @permutations_of_two_axes_stay(
// CHECK: tx.invert_permutation
// CHECK: tx.gather
// CHECK: tx.gather
func.func @permutations_of_two_axes_stay(%x: tensor<5x5xf32>, %p: tensor<5xi64>) -> tensor<5x5xf32> {
  %q = tx.invert_permutation %p : tensor<5xi64>
  %0 = tx.gather %x[%p] axis 0 : tensor<5x5xf32>, tensor<5xi64> -> tensor<5x5xf32>
  %1 = tx.gather %0[%q] axis 1 : tensor<5x5xf32>, tensor<5xi64> -> tensor<5x5xf32>
  return %1 : tensor<5x5xf32>
}

// CHECK-LABEL: @permutation_by_its_inverse(
// CHECK: tx.iota [%dim] axis 0
func.func @permutation_by_its_inverse(%p: tensor<?xi64>) -> tensor<?xi64> {
  %q = tx.invert_permutation %p : tensor<?xi64>
  %0 = tx.gather %p[%q] axis 0 : tensor<?xi64>, tensor<?xi64> -> tensor<?xi64>
  %1 = tx.invert_permutation %0 : tensor<?xi64>
  return %1 : tensor<?xi64>
}

// CHECK-LABEL: @invalid_permutation_stays(
// CHECK: tx.constant
// CHECK: tx.invert_permutation
// CHECK: tx.gather
func.func @invalid_permutation_stays() -> tensor<2xi64> {
  %p = tx.constant dense<[1, 1]> : tensor<2xi64>
  %q = tx.invert_permutation %p : tensor<2xi64>
  %0 = tx.gather %p[%q] axis 0 : tensor<2xi64>, tensor<2xi64> -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: @inverse_of_iota_that_may_wrap_stays(
// CHECK: tx.iota
// CHECK: tx.invert_permutation
func.func @inverse_of_iota_that_may_wrap_stays(%n: index) -> tensor<?xi32> {
  %0 = tx.iota [%n] axis 0 : tensor<?xi32>
  %1 = tx.invert_permutation %0 : tensor<?xi32>
  return %1 : tensor<?xi32>
}

// CHECK-LABEL: @tuples_of_one(
// CHECK: %[[I:.+]] = tx.reshape %arg1 to [2, %{{.+}}]
// CHECK: tx.gather %arg0[%[[I]]] axis 1 batch_dims 1 wrap_negative
func.func @tuples_of_one(%x: tensor<2x5x3xf32>, %i: tensor<2x?x1xi32>) -> tensor<2x?x3xf32> {
  %0 = tx.gather_nd %x[%i] batch_dims 1 wrap_negative : tensor<2x5x3xf32>, tensor<2x?x1xi32> -> tensor<2x?x3xf32>
  return %0 : tensor<2x?x3xf32>
}

// CHECK-LABEL: @tuples_of_two_stay(
// CHECK: tx.gather_nd
func.func @tuples_of_two_stay(%x: tensor<2x5xf32>, %i: tensor<?x2xi32>) -> tensor<?xf32> {
  %0 = tx.gather_nd %x[%i] : tensor<2x5xf32>, tensor<?x2xi32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @elements_of_the_last_axis(
// CHECK: tx.gather %arg0[%arg1] axis 1 batch_dims 1
func.func @elements_of_the_last_axis(%x: tensor<2x?xf32>, %i: tensor<2x?xi64>) -> tensor<2x?xf32> {
  %0 = tx.gather_elements %x[%i] axis 1 : tensor<2x?xf32>, tensor<2x?xi64> -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: @elements_of_whole_rows(
// CHECK: tx.gather %arg0[%arg1] axis 1 batch_dims 1
func.func @elements_of_whole_rows(%x: tensor<2x5x4xf32>, %i: tensor<2x3xi64>) -> tensor<2x3x4xf32> {
  %0 = tx.broadcast %i to [2, 3, 4] axes [0, 1] : tensor<2x3xi64> -> tensor<2x3x4xi64>
  %1 = tx.gather_elements %x[%0] axis 1 : tensor<2x5x4xf32>, tensor<2x3x4xi64> -> tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @elements_of_perhaps_fewer_rows_stay(
// CHECK: tx.gather_elements
func.func @elements_of_perhaps_fewer_rows_stay(%x: tensor<?x5xf32>, %i: tensor<?x5xi64>) -> tensor<?x5xf32> {
  %0 = tx.gather_elements %x[%i] axis 1 : tensor<?x5xf32>, tensor<?x5xi64> -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}

// CHECK-LABEL: @elements_that_vary_along_a_row_stay(
// CHECK: tx.broadcast
// CHECK: tx.gather_elements
func.func @elements_that_vary_along_a_row_stay(%x: tensor<5x4xf32>, %i: tensor<4xi64>) -> tensor<4x4xf32> {
  %0 = tx.broadcast %i to [4, 4] axes [1] : tensor<4xi64> -> tensor<4x4xi64>
  %1 = tx.gather_elements %x[%0] axis 0 : tensor<5x4xf32>, tensor<4x4xi64> -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}

// A gather would check the indices even if the rows are empty.
// CHECK-LABEL: @elements_of_rows_that_may_be_empty_stay(
// CHECK: tx.broadcast
// CHECK: tx.gather_elements
func.func @elements_of_rows_that_may_be_empty_stay(%x: tensor<5x?xf32>, %i: tensor<4xi64>) -> tensor<4x?xf32> {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<5x?xf32>
  %0 = tx.broadcast %i to [4, %n] axes [0] : tensor<4xi64> -> tensor<4x?xi64>
  %1 = tx.gather_elements %x[%0] axis 0 : tensor<5x?xf32>, tensor<4x?xi64> -> tensor<4x?xf32>
  return %1 : tensor<4x?xf32>
}

// CHECK-LABEL: @scatter_of_whole_rows(
// CHECK: %[[TUPLES:.*]] = tx.reshape %arg1 to [3, 1]
// CHECK: tx.scatter_nd sum %arg0[%[[TUPLES]]], %arg2 wrap_negative
func.func @scatter_of_whole_rows(%x: tensor<5x2x4xi32>, %i: tensor<3xi64>, %u: tensor<3x2x4xi32>) -> tensor<5x2x4xi32> {
  %0 = tx.broadcast %i to [3, 2, 4] axes [0] : tensor<3xi64> -> tensor<3x2x4xi64>
  %1 = tx.scatter_elements sum %x[%0], %u axis 0 wrap_negative
      : tensor<5x2x4xi32>, tensor<3x2x4xi64>, tensor<3x2x4xi32> -> tensor<5x2x4xi32>
  return %1 : tensor<5x2x4xi32>
}

// CHECK-LABEL: @scatters_of_parts_of_rows_stay(
// CHECK: tx.broadcast
// CHECK: tx.scatter_elements
// CHECK: tx.broadcast
// CHECK: tx.scatter_elements
// CHECK: tx.scatter_elements
func.func @scatters_of_parts_of_rows_stay(%x: tensor<3x4xf32>, %y: tensor<3x3xf32>, %i: tensor<3xi64>)
    -> (tensor<3x4xf32>, tensor<3x3xf32>, tensor<3x3xf32>) {
  %0 = tx.broadcast %i to [3, 3] axes [0] : tensor<3xi64> -> tensor<3x3xi64>
  %1 = tx.scatter_elements replace %x[%0], %y axis 0 : tensor<3x4xf32>, tensor<3x3xi64>, tensor<3x3xf32> -> tensor<3x4xf32>
  %2 = tx.broadcast %i to [3, 3] axes [1] : tensor<3xi64> -> tensor<3x3xi64>
  %3 = tx.scatter_elements replace %y[%2], %y axis 0 : tensor<3x3xf32>, tensor<3x3xi64>, tensor<3x3xf32> -> tensor<3x3xf32>
  %4 = tx.scatter_elements replace %y[%0], %y axis 1 : tensor<3x3xf32>, tensor<3x3xi64>, tensor<3x3xf32> -> tensor<3x3xf32>
  return %1, %3, %4 : tensor<3x4xf32>, tensor<3x3xf32>, tensor<3x3xf32>
}
