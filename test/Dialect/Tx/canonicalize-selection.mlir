// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @sort_of_constant(
// CHECK-NEXT:    tx.constant dense<[1, 0, 2, 3]>
func.func @sort_of_constant() -> tensor<4xi64> {
  %x = tx.constant dense<[3, 9, 3, 1]> : tensor<4xi32>
  %0 = tx.sort largest %x axis 0 : tensor<4xi32> -> tensor<4xi64>
  return %0 : tensor<4xi64>
}

// CHECK-LABEL: @top_k_of_constant(
// CHECK-NEXT:    tx.constant dense<[3, 0]>
func.func @top_k_of_constant() -> tensor<2xi64> {
  %x = tx.constant dense<[3, 9, 3, 1]> : tensor<4xi32>
  %0 = tx.top_k smallest %x axis 0 to [2] : tensor<4xi32> -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: @unique_of_constant(
// CHECK-NEXT:    tx.constant dense<[1, 2, 1, 0]>
func.func @unique_of_constant() -> tensor<4xi64> {
  %x = tx.constant dense<[3, 9, 3, 1]> : tensor<4xi32>
  %0 = tx.unique %x axis 0 sorted : tensor<4xi32> -> tensor<4xi64>
  return %0 : tensor<4xi64>
}

// CHECK-LABEL: @sort_along_unit_axis(
// CHECK-NEXT:    tx.constant dense<0> : tensor<4x1xi64>
func.func @sort_along_unit_axis(%x: tensor<4x1xf32>) -> tensor<4x1xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<4x1xf32> -> tensor<4x1xi64>
  return %0 : tensor<4x1xi64>
}

// CHECK-LABEL: @sort_beside_unit_axis_stays(
// CHECK-NEXT:    tx.sort
func.func @sort_beside_unit_axis_stays(%x: tensor<4x1xf32>) -> tensor<4x1xi64> {
  %0 = tx.sort largest %x axis 0 : tensor<4x1xf32> -> tensor<4x1xi64>
  return %0 : tensor<4x1xi64>
}

// CHECK-LABEL: @constant_k(
// CHECK-NEXT:    tx.top_k largest %arg0 axis 0 to [2] : tensor<9xf32> -> tensor<2xi64>
func.func @constant_k(%x: tensor<9xf32>) -> tensor<?xi64> {
  %k = arith.constant 2 : index
  %0 = tx.top_k largest %x axis 0 to [%k] : tensor<9xf32> -> tensor<?xi64>
  return %0 : tensor<?xi64>
}

// CHECK-LABEL: @constant_k_past_the_size_stays(
// CHECK:         tx.top_k largest %arg0 axis 0 to [%
func.func @constant_k_past_the_size_stays(%x: tensor<1xf32>) -> tensor<2xi64> {
  %k = arith.constant 2 : index
  %0 = tx.top_k largest %x axis 0 to [%k] : tensor<1xf32> -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: @first_of_sort(
// CHECK-NEXT:    %[[FIRST:.+]] = tx.top_k largest %arg0 axis 1 to [3]
// CHECK-NEXT:    return %[[FIRST]]
func.func @first_of_sort(%x: tensor<4x9xf32>) -> tensor<4x3xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<4x9xf32> -> tensor<4x9xi64>
  %1 = tx.slice %0 [0, 0] [4, 3] [1, 1] : tensor<4x9xi64> -> tensor<4x3xi64>
  return %1 : tensor<4x3xi64>
}

// CHECK-LABEL: @first_of_some_sorted_lines(
// CHECK-NEXT:    %[[FIRST:.+]] = tx.top_k largest %arg0 axis 1 to [%arg1]
// CHECK-NEXT:    tx.slice %[[FIRST]] [1, 0] [2, %arg1]
func.func @first_of_some_sorted_lines(%x: tensor<4x9xf32>, %k: index) -> tensor<2x?xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<4x9xf32> -> tensor<4x9xi64>
  %1 = tx.slice %0 [1, 0] [2, %k] [1, 1] : tensor<4x9xi64> -> tensor<2x?xi64>
  return %1 : tensor<2x?xi64>
}

// CHECK-LABEL: @middle_of_sort_stays(
// CHECK-NEXT:    tx.sort
func.func @middle_of_sort_stays(%x: tensor<4x9xf32>) -> tensor<4x3xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<4x9xf32> -> tensor<4x9xi64>
  %1 = tx.slice %0 [0, 1] [4, 3] [1, 1] : tensor<4x9xi64> -> tensor<4x3xi64>
  return %1 : tensor<4x3xi64>
}

// CHECK-LABEL: @every_other_of_sort_stays(
// CHECK-NEXT:    tx.sort
func.func @every_other_of_sort_stays(%x: tensor<4x9xf32>) -> tensor<4x3xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<4x9xf32> -> tensor<4x9xi64>
  %1 = tx.slice %0 [0, 0] [4, 3] [1, 2] : tensor<4x9xi64> -> tensor<4x3xi64>
  return %1 : tensor<4x3xi64>
}

// CHECK-LABEL: @whole_sorted_lines_stay(
// CHECK-NEXT:    tx.sort
func.func @whole_sorted_lines_stay(%x: tensor<4x9xf32>) -> tensor<2x9xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<4x9xf32> -> tensor<4x9xi64>
  %1 = tx.slice %0 [0, 0] [2, 9] [1, 1] : tensor<4x9xi64> -> tensor<2x9xi64>
  return %1 : tensor<2x9xi64>
}

// CHECK-LABEL: @shared_sort_stays(
// CHECK-NOT:     tx.top_k
func.func @shared_sort_stays(%x: tensor<4x9xf32>) -> (tensor<4x9xi64>, tensor<4x3xi64>) {
  %0 = tx.sort largest %x axis 1 : tensor<4x9xf32> -> tensor<4x9xi64>
  %1 = tx.slice %0 [0, 0] [4, 3] [1, 1] : tensor<4x9xi64> -> tensor<4x3xi64>
  return %0, %1 : tensor<4x9xi64>, tensor<4x3xi64>
}

// CHECK-LABEL: @sort_of_sort(
// CHECK-NEXT:    %[[ORDER:.+]] = tx.sort largest %arg0
// CHECK-NEXT:    tx.invert_permutation %[[ORDER]]
func.func @sort_of_sort(%x: tensor<?xf32>) -> tensor<?xi64> {
  %0 = tx.sort largest %x axis 0 : tensor<?xf32> -> tensor<?xi64>
  %1 = tx.sort smallest %0 axis 0 : tensor<?xi64> -> tensor<?xi64>
  return %1 : tensor<?xi64>
}

// CHECK-LABEL: @descending_sort_of_sort_stays(
// CHECK-NEXT:    tx.sort
// CHECK-NEXT:    tx.sort
func.func @descending_sort_of_sort_stays(%x: tensor<?xf32>) -> tensor<?xi64> {
  %0 = tx.sort largest %x axis 0 : tensor<?xf32> -> tensor<?xi64>
  %1 = tx.sort largest %0 axis 0 : tensor<?xi64> -> tensor<?xi64>
  return %1 : tensor<?xi64>
}

// CHECK-LABEL: @sort_of_sorted_matrix_stays(
// CHECK-NEXT:    tx.sort
// CHECK-NEXT:    tx.sort
func.func @sort_of_sorted_matrix_stays(%x: tensor<4x9xf32>) -> tensor<4x9xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<4x9xf32> -> tensor<4x9xi64>
  %1 = tx.sort smallest %0 axis 1 : tensor<4x9xi64> -> tensor<4x9xi64>
  return %1 : tensor<4x9xi64>
}

// CHECK-LABEL: @nonzero_of_constant(
// CHECK-NEXT:    tx.constant dense<{{\[}}[0, 1], [1, 0]]>
// CHECK-NEXT:    tensor.cast
func.func @nonzero_of_constant() -> tensor<?x2xi64> {
  %x = tx.constant dense<[[false, true], [true, false]]> : tensor<2x2xi1>
  %0 = tx.nonzero %x : tensor<2x2xi1> -> tensor<?x2xi64>
  return %0 : tensor<?x2xi64>
}

// CHECK-LABEL: @nonzero_of_empty(
// CHECK-NEXT:    tx.constant dense<> : tensor<0x2xi64>
func.func @nonzero_of_empty(%x: tensor<?x0xi1>) -> tensor<?x2xi64> {
  %0 = tx.nonzero %x : tensor<?x0xi1> -> tensor<?x2xi64>
  return %0 : tensor<?x2xi64>
}

// CHECK-LABEL: @nonzero_of_large_false(
// CHECK-NEXT:    tx.constant dense<> : tensor<0x1xi64>
func.func @nonzero_of_large_false() -> tensor<?x1xi64> {
  %x = tx.constant dense<false> : tensor<100000xi1>
  %0 = tx.nonzero %x : tensor<100000xi1> -> tensor<?x1xi64>
  return %0 : tensor<?x1xi64>
}

// CHECK-LABEL: @nonzero_with_result_past_the_cap_stays(
// CHECK:         tx.nonzero
func.func @nonzero_with_result_past_the_cap_stays() -> tensor<?x2xi64> {
  %x = tx.constant dense<true> : tensor<200x200xi1>
  %0 = tx.nonzero %x : tensor<200x200xi1> -> tensor<?x2xi64>
  return %0 : tensor<?x2xi64>
}

// CHECK-LABEL: @nonzero_of_cast(
// CHECK-NEXT:    tx.nonzero %arg0 : tensor<4xi1>
func.func @nonzero_of_cast(%mask: tensor<4xi1>) -> tensor<?x1xi64> {
  %x = tensor.cast %mask : tensor<4xi1> to tensor<?xi1>
  %0 = tx.nonzero %x : tensor<?xi1> -> tensor<?x1xi64>
  return %0 : tensor<?x1xi64>
}

// CHECK-LABEL: @count_of_nonzero_stays(
// CHECK:         %[[ROWS:.+]] = tx.nonzero
// CHECK-NEXT:    tensor.dim %[[ROWS]]
func.func @count_of_nonzero_stays(%x: tensor<4xi1>) -> index {
  %c0 = arith.constant 0 : index
  %0 = tx.nonzero %x : tensor<4xi1> -> tensor<?x1xi64>
  %1 = tensor.dim %0, %c0 : tensor<?x1xi64>
  return %1 : index
}

// CHECK-LABEL: @nms_of_constants(
// CHECK-NEXT:    tx.constant dense<{{\[}}[0, 0, 1], [0, 0, 2]]>
// CHECK-NEXT:    tensor.cast
func.func @nms_of_constants() -> tensor<?x3xi64> {
  %b = tx.constant dense<[[[0.0, 0.0, 2.0, 2.0], [0.0, 0.0, 2.0, 3.0], [5.0, 5.0, 6.0, 6.0]]]> : tensor<1x3x4xf32>
  %s = tx.constant dense<[[[1.0, 3.0, 2.0]]]> : tensor<1x1x3xf32>
  %k = arith.constant 9 : index
  %t = arith.constant 0.5 : f64
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x3x4xf32>, tensor<1x1x3xf32> -> tensor<?x3xi64>
  return %0 : tensor<?x3xi64>
}

// CHECK-LABEL: @nms_with_negative_limit_stays(
// CHECK:         tx.nms
func.func @nms_with_negative_limit_stays() -> tensor<?x3xi64> {
  %b = tx.constant dense<[[[0.0, 0.0, 2.0, 2.0], [0.0, 0.0, 2.0, 3.0], [5.0, 5.0, 6.0, 6.0]]]> : tensor<1x3x4xf32>
  %s = tx.constant dense<[[[1.0, 3.0, 2.0]]]> : tensor<1x1x3xf32>
  %k = arith.constant -1 : index
  %t = arith.constant 0.5 : f64
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x3x4xf32>, tensor<1x1x3xf32> -> tensor<?x3xi64>
  return %0 : tensor<?x3xi64>
}

// CHECK-LABEL: @nms_of_cast(
// CHECK-NEXT:    tx.nms %arg0, %arg1
func.func @nms_of_cast(%b: tensor<1x3x4xf32>, %scores: tensor<1x1x3xf32>, %k: index, %t: f64) -> tensor<?x3xi64> {
  %s = tensor.cast %scores : tensor<1x1x3xf32> to tensor<1x1x?xf32>
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x3x4xf32>, tensor<1x1x?xf32> -> tensor<?x3xi64>
  return %0 : tensor<?x3xi64>
}

// CHECK-LABEL: @nms_of_conflicting_cast_stays(
// CHECK-NEXT:    tensor.cast
func.func @nms_of_conflicting_cast_stays(%b: tensor<1x3x4xf32>, %scores: tensor<1x1x5xf32>, %k: index, %t: f64) -> tensor<?x3xi64> {
  %s = tensor.cast %scores : tensor<1x1x5xf32> to tensor<1x1x?xf32>
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x3x4xf32>, tensor<1x1x?xf32> -> tensor<?x3xi64>
  return %0 : tensor<?x3xi64>
}
