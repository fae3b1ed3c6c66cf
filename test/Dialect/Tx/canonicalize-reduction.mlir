// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @reduce_of_constant(
// CHECK-NEXT:    tx.constant dense<[9, 12]>
func.func @reduce_of_constant() -> tensor<2xi32> {
  %x = tx.constant dense<[[1, 5, 3], [4, 2, 6]]> : tensor<2x3xi32>
  %0 = tx.reduce sum %x axes [1] : tensor<2x3xi32> -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @reduce_of_nothing(
// CHECK-NEXT:    tx.constant dense<255>
func.func @reduce_of_nothing() -> tensor<2xui8> {
  %x = tx.constant dense<> : tensor<2x0xui8>
  %0 = tx.reduce min %x axes [1] : tensor<2x0xui8> -> tensor<2xui8>
  return %0 : tensor<2xui8>
}

// CHECK-LABEL: @max_of_large_splat(
// CHECK-NEXT:    tx.constant dense<7> : tensor<1000xi32>
func.func @max_of_large_splat() -> tensor<1000xi32> {
  %x = tx.constant dense<7> : tensor<1000x1000xi32>
  %0 = tx.reduce max %x axes [1] : tensor<1000x1000xi32> -> tensor<1000xi32>
  return %0 : tensor<1000xi32>
}

// CHECK-LABEL: @sum_of_large_splat_stays(
// CHECK:         tx.reduce sum
func.func @sum_of_large_splat_stays() -> tensor<1000xi32> {
  %x = tx.constant dense<7> : tensor<1000x1000xi32>
  %0 = tx.reduce sum %x axes [1] : tensor<1000x1000xi32> -> tensor<1000xi32>
  return %0 : tensor<1000xi32>
}

// CHECK-LABEL: @reduce_over_no_axes(
// CHECK-NEXT:    return %arg0
func.func @reduce_over_no_axes(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.reduce max %x axes [] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @reduce_over_unit_axes(
// CHECK:         tx.reshape %arg0
// CHECK-NOT:     tx.reduce
func.func @reduce_over_unit_axes(%x: tensor<1x?x1xi32>) -> tensor<?xi32> {
  %0 = tx.reduce sum %x axes [0, 2] : tensor<1x?x1xi32> -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @float_sum_over_unit_axis_stays(
// CHECK-NEXT:    tx.reduce sum
func.func @float_sum_over_unit_axis_stays(%x: tensor<1x4xf32>) -> tensor<4xf32> {
  %0 = tx.reduce sum %x axes [0] : tensor<1x4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @float_sum_over_no_axes_stays(
// CHECK-NEXT:    tx.reduce sum
func.func @float_sum_over_no_axes_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.reduce sum %x axes [] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @reduce_over_dynamic_axis_stays(
// CHECK-NEXT:    tx.reduce sum
func.func @reduce_over_dynamic_axis_stays(%x: tensor<1x?xi32>) -> tensor<i32> {
  %0 = tx.reduce sum %x axes [0, 1] : tensor<1x?xi32> -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: @reduce_of_reduce(
// CHECK-NEXT:    tx.reduce max %arg0 axes [0, 1, 3]
// CHECK-NEXT:    return
func.func @reduce_of_reduce(%x: tensor<2x3x?x5xf32>) -> tensor<?xf32> {
  %0 = tx.reduce max %x axes [1] : tensor<2x3x?x5xf32> -> tensor<2x?x5xf32>
  %1 = tx.reduce max %0 axes [2, 0] : tensor<2x?x5xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @rounded_sums_stay(
// CHECK-NEXT:    tx.reduce sum
// CHECK-NEXT:    tx.reduce sum
func.func @rounded_sums_stay(%x: tensor<2x3xf32>) -> tensor<f32> {
  %0 = tx.reduce sum %x axes [1] : tensor<2x3xf32> -> tensor<2xf32>
  %1 = tx.reduce sum %0 axes [0] : tensor<2xf32> -> tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: @different_combiners_stay(
// CHECK-NEXT:    tx.reduce min
// CHECK-NEXT:    tx.reduce max
func.func @different_combiners_stay(%x: tensor<2x3xf32>) -> tensor<f32> {
  %0 = tx.reduce min %x axes [1] : tensor<2x3xf32> -> tensor<2xf32>
  %1 = tx.reduce max %0 axes [0] : tensor<2xf32> -> tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: @shared_inner_reduce_stays(
// CHECK-NEXT:    %[[INNER:.+]] = tx.reduce max %arg0
// CHECK-NEXT:    tx.reduce max %[[INNER]]
func.func @shared_inner_reduce_stays(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<f32>) {
  %0 = tx.reduce max %x axes [1] : tensor<2x3xf32> -> tensor<2xf32>
  %1 = tx.reduce max %0 axes [0] : tensor<2xf32> -> tensor<f32>
  return %0, %1 : tensor<2xf32>, tensor<f32>
}

// CHECK-LABEL: @arg_reduce_of_constant(
// CHECK-NEXT:    tx.constant dense<[1, 2]>
func.func @arg_reduce_of_constant() -> tensor<2xi64> {
  %x = tx.constant dense<[[1, 5, 3], [4, 2, 6]]> : tensor<2x3xi32>
  %0 = tx.arg_reduce largest %x axis 1 : tensor<2x3xi32> -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: @arg_reduce_along_unit_axis(
// CHECK-NEXT:    tx.constant dense<0> : tensor<4xi64>
func.func @arg_reduce_along_unit_axis(%x: tensor<4x1xf32>) -> tensor<4xi64> {
  %0 = tx.arg_reduce largest %x axis 1 : tensor<4x1xf32> -> tensor<4xi64>
  return %0 : tensor<4xi64>
}

// CHECK-LABEL: @arg_reduce_that_may_fail_stays(
// CHECK-NEXT:    tx.arg_reduce
func.func @arg_reduce_that_may_fail_stays(%x: tensor<0x?xf32>) -> tensor<0xi64> {
  %0 = tx.arg_reduce largest %x axis 1 : tensor<0x?xf32> -> tensor<0xi64>
  return %0 : tensor<0xi64>
}

// CHECK-LABEL: @scan_of_constant(
// CHECK-NEXT:    tx.constant dense<{{\[}}[8, 3, 0], [8, 6, 0]]>
func.func @scan_of_constant() -> tensor<2x3xi32> {
  %x = tx.constant dense<[[1, 5, 3], [4, 2, 6]]> : tensor<2x3xi32>
  %0 = tx.scan sum %x axis 1 exclusive reverse : tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// CHECK-LABEL: @scan_along_unit_axis(
// CHECK-NEXT:    return %arg0
func.func @scan_along_unit_axis(%x: tensor<?x1xi32>) -> tensor<?x1xi32> {
  %0 = tx.scan sum %x axis 1 reverse : tensor<?x1xi32>
  return %0 : tensor<?x1xi32>
}

// CHECK-LABEL: @exclusive_scan_along_unit_axis_stays(
// CHECK-NEXT:    tx.scan
func.func @exclusive_scan_along_unit_axis_stays(%x: tensor<?x1xi32>) -> tensor<?x1xi32> {
  %0 = tx.scan sum %x axis 1 exclusive : tensor<?x1xi32>
  return %0 : tensor<?x1xi32>
}

// CHECK-LABEL: @float_scan_along_unit_axis_stays(
// CHECK-NEXT:    tx.scan
func.func @float_scan_along_unit_axis_stays(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = tx.scan sum %x axis 1 : tensor<?x1xf32>
  return %0 : tensor<?x1xf32>
}

// CHECK-LABEL: @matmul_of_constants(
// CHECK-NEXT:    tx.constant dense<{{\[}}[3], [0]]>
func.func @matmul_of_constants() -> tensor<2x1xi32> {
  %x = tx.constant dense<[[1, 5, 3], [4, 2, 6]]> : tensor<2x3xi32>
  %y = tx.constant dense<[[1], [1], [-1]]> : tensor<3x1xi32>
  %0 = tx.matmul %x, %y : tensor<2x3xi32>, tensor<3x1xi32> -> tensor<2x1xi32>
  return %0 : tensor<2x1xi32>
}

// CHECK-LABEL: @matmul_by_zeros_stays(
// CHECK:         tx.matmul
func.func @matmul_by_zeros_stays(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %y = tx.constant dense<0.0> : tensor<3x1xf32>
  %0 = tx.matmul %x, %y : tensor<2x3xf32>, tensor<3x1xf32> -> tensor<2x1xf32>
  return %0 : tensor<2x1xf32>
}
