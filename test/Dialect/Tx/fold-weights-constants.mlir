// RUN: tensor-opt %s --tx-fold-weights --mlir-elide-resource-strings-if-larger=1 | FileCheck %s

// CHECK-LABEL: @filter_is_transposed(
// CHECK-NEXT:    %[[W:.+]] = tx.constant dense<{{\[\[\[}}1.000000e+00, 3.000000e+00], [2.000000e+00, 4.000000e+00]]]>
// CHECK-NEXT:    tx.conv %{{.+}}, %[[W]]
func.func @filter_is_transposed(%x: tensor<1x4x2xf32>) -> tensor<1x4x2xf32> {
  %c = tx.constant dense<[[[1.0], [2.0]], [[3.0], [4.0]]]> : tensor<2x2x1xf32>
  %w = tx.transpose %c [2, 1, 0] : tensor<2x2x1xf32> -> tensor<1x2x2xf32>
  %y = tx.conv %x, %w : tensor<1x4x2xf32>, tensor<1x2x2xf32> -> tensor<1x4x2xf32>
  return %y : tensor<1x4x2xf32>
}

// CHECK-LABEL: @mask_is_a_blob(
// CHECK-NEXT:    %[[M:.+]] = tx.constant dense_resource<weights{{[0-9]+}}> : tensor<300x300xf32>
// CHECK-NEXT:    %[[B:.+]] = tx.broadcast %[[M]] to [2, 300, 300]
// CHECK-NEXT:    return %[[B]]
func.func @mask_is_a_blob() -> tensor<2x300x300xf32> {
  %rows = tx.iota [300, 300] axis 0 : tensor<300x300xf32>
  %columns = tx.iota [300, 300] axis 1 : tensor<300x300xf32>
  %0 = tx.sub %rows, %columns : tensor<300x300xf32>
  %1 = tx.abs %0 : tensor<300x300xf32>
  %2 = tx.broadcast %1 to [2, 300, 300] axes [1, 2] : tensor<300x300xf32> -> tensor<2x300x300xf32>
  return %2 : tensor<2x300x300xf32>
}

// CHECK-LABEL: @value_with_both_kinds_of_reader(
// CHECK-NEXT:    %[[A:.+]] = tx.constant dense<[-1, -2]>
// CHECK-NEXT:    %[[B:.+]] = tx.constant dense<[1, 4]>
// CHECK-NEXT:    %[[C:.+]] = tx.add %{{.+}}, %[[A]]
// CHECK-NEXT:    return %[[B]], %[[C]]
func.func @value_with_both_kinds_of_reader(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %c = tx.constant dense<[1, 2]> : tensor<2xi32>
  %0 = tx.neg %c : tensor<2xi32>
  %1 = tx.mul %0, %0 : tensor<2xi32>
  %2 = tx.add %x, %0 : tensor<2xi32>
  return %1, %2 : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @inside_a_branch(
// CHECK:         scf.if
// CHECK-NEXT:      tx.constant dense<[-1, -2]>
func.func @inside_a_branch(%p: i1, %x: tensor<2xi32>) -> tensor<2xi32> {
  %c = tx.constant dense<[1, 2]> : tensor<2xi32>
  %0 = scf.if %p -> tensor<2xi32> {
    %1 = tx.neg %c : tensor<2xi32>
    scf.yield %1 : tensor<2xi32>
  } else {
    scf.yield %x : tensor<2xi32>
  }
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @function_of_a_broadcast_stays(
// CHECK:         tx.broadcast
// CHECK-NEXT:    tx.transpose
// CHECK-NEXT:    tx.neg
func.func @function_of_a_broadcast_stays() -> tensor<2x8xf32> {
  %c = tx.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = tx.broadcast %c to [8, 2] axes [1] : tensor<2xf32> -> tensor<8x2xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<8x2xf32> -> tensor<2x8xf32>
  %2 = tx.neg %1 : tensor<2x8xf32>
  return %2 : tensor<2x8xf32>
}

// CHECK-LABEL: @large_growth_stays(
// CHECK:         tx.sub
func.func @large_growth_stays() -> tensor<513x512xf32> {
  %rows = tx.iota [513, 512] axis 0 : tensor<513x512xf32>
  %columns = tx.iota [513, 512] axis 1 : tensor<513x512xf32>
  %0 = tx.sub %rows, %columns : tensor<513x512xf32>
  return %0 : tensor<513x512xf32>
}

// CHECK-LABEL: @sum_of_a_huge_iota_stays(
// CHECK:         tx.reduce
func.func @sum_of_a_huge_iota_stays() -> tensor<i64> {
  %0 = tx.iota [100000000000] axis 0 : tensor<100000000000xi64>
  %1 = tx.reduce sum %0 axes [0] : tensor<100000000000xi64> -> tensor<i64>
  return %1 : tensor<i64>
}

// CHECK-LABEL: @long_product_stays(
// CHECK:         tx.matmul
func.func @long_product_stays() -> tensor<512x512xf32> {
  %0 = tx.iota [512, 512] axis 0 : tensor<512x512xf32>
  %1 = tx.matmul %0, %0 : tensor<512x512xf32>, tensor<512x512xf32> -> tensor<512x512xf32>
  return %1 : tensor<512x512xf32>
}

// CHECK-LABEL: @failing_op_stays(
// CHECK:         tx.div
func.func @failing_op_stays() -> tensor<2xi32> {
  %c = tx.constant dense<[1, 0]> : tensor<2xi32>
  %0 = tx.div %c, %c : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @absent_resource_stays(
// CHECK:         tx.neg
func.func @absent_resource_stays() -> tensor<2xi32> {
  %c = tx.constant dense_resource<absent> : tensor<2xi32>
  %0 = tx.neg %c : tensor<2xi32>
  return %0 : tensor<2xi32>
}
