// RUN: tensor-opt %s --tx-fold-weights | FileCheck %s
// RUN: tensor-opt %s --tx-fold-weights=scales=false | FileCheck %s --check-prefix=EXACT
// RUN: tensor-opt %s --tx-fold-weights --tx-check-rewrites -o /dev/null 2>&1 | FileCheck %s --check-prefix=CHECKED

// CHECKED: unchecked: tx-inexact-rewrite ({{[0-9]+}}): it may change rounding

// EXACT-LABEL: @batch_norm(
// EXACT:         tx.div

// CHECK-LABEL: @batch_norm(
// CHECK:         %[[W:.+]] = tx.constant dense<{{\[\[\[}}5.000000e-01, 5.000000e-01], [1.500000e+00, 1.000000e+00]]]>
// CHECK-NEXT:    %[[Y:.+]] = tx.conv %{{.+}}, %[[W]]
// CHECK-NEXT:    %[[C:.+]] = tx.constant dense<[1.000000e+00, 3.000000e+00]>
// CHECK:         %[[B:.+]] = tx.broadcast %[[C]] to [%{{.+}}, 4, 2] axes [2]
// CHECK-NEXT:    %[[S:.+]] = tx.add %[[Y]], %[[B]]
// CHECK-NEXT:    %[[T:.+]] = tx.transpose %[[S]]
// CHECK-NEXT:    return %[[T]]
func.func @batch_norm(%x: tensor<?x4x2xf32>, %n: index) -> tensor<?x2x4xf32> {
  %c = tx.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %w = tx.constant dense<[[[1.0, 2.0], [3.0, 4.0]]]> : tensor<1x2x2xf32>
  %y = tx.conv %x, %w : tensor<?x4x2xf32>, tensor<1x2x2xf32> -> tensor<?x4x2xf32>
  %t = tx.transpose %y [0, 2, 1] : tensor<?x4x2xf32> -> tensor<?x2x4xf32>
  %b = tx.broadcast %c to [%n, 2, 4] axes [1] : tensor<2xf32> -> tensor<?x2x4xf32>
  %0 = tx.sub %t, %b : tensor<?x2x4xf32>
  %1 = tx.div %0, %b : tensor<?x2x4xf32>
  %2 = tx.add %b, %1 : tensor<?x2x4xf32>
  return %2 : tensor<?x2x4xf32>
}

// CHECK-LABEL: @batched_matmul(
// CHECK-NEXT:    %[[W:.+]] = tx.constant dense<{{\[\[}}2.000000e+00, 4.000000e+00]]>
// CHECK-NEXT:    %[[B:.+]] = tx.broadcast %[[W]]
// CHECK-NEXT:    %[[Y:.+]] = tx.matmul %{{.+}}, %[[B]]
// CHECK-NEXT:    %[[R:.+]] = tx.reshape %[[Y]]
// CHECK-NEXT:    return %[[R]]
func.func @batched_matmul(%x: tensor<3x4x1xf64>) -> tensor<12x2xf64> {
  %c = tx.constant dense<[[1.0, 2.0]]> : tensor<1x2xf64>
  %w = tx.broadcast %c to [3, 1, 2] axes [1, 2] : tensor<1x2xf64> -> tensor<3x1x2xf64>
  %y = tx.matmul %x, %w : tensor<3x4x1xf64>, tensor<3x1x2xf64> -> tensor<3x4x2xf64>
  %r = tx.reshape %y to [12, 2] : tensor<3x4x2xf64> -> tensor<12x2xf64>
  %s = tx.constant dense<2.0> : tensor<12x2xf64>
  %0 = tx.mul %r, %s : tensor<12x2xf64>
  return %0 : tensor<12x2xf64>
}

// CHECK-LABEL: @reshape_that_mixes_channels_stays(
// CHECK:         tx.mul
func.func @reshape_that_mixes_channels_stays(%x: tensor<3x2xf32>) -> tensor<2x3xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<3x2xf32>, tensor<2x2xf32> -> tensor<3x2xf32>
  %r = tx.reshape %y to [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %s = tx.constant dense<[[2.0, 2.0, 2.0], [3.0, 3.0, 3.0]]> : tensor<2x3xf32>
  %0 = tx.mul %r, %s : tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @weights_on_the_left(
// CHECK-NEXT:    tx.constant dense<{{\[\[}}2.000000e+00, 4.000000e+00], [9.000000e+00, 1.200000e+01]]>
// CHECK-NEXT:    tx.matmul
// CHECK-NEXT:    return
func.func @weights_on_the_left(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 2.0], [3.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %w, %x : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @every_reader_gets_the_shift(
// CHECK:         %[[S:.+]] = tx.add
// CHECK-NEXT:    %[[N:.+]] = tx.neg %[[S]]
// CHECK-NEXT:    tx.max %[[S]], %[[N]]
func.func @every_reader_gets_the_shift(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<2.0> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  %1 = tx.add %0, %s : tensor<2x2xf32>
  %2 = tx.neg %1 : tensor<2x2xf32>
  %3 = tx.max %1, %2 : tensor<2x2xf32>
  return %3 : tensor<2x2xf32>
}

// CHECK-LABEL: @zero_scale(
// CHECK-NOT:     tx.mul
func.func @zero_scale(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[0.0, 3.0], [0.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @shared_weights_with_one_scale(
// CHECK-NEXT:    %[[W:.+]] = tx.constant dense<{{\[\[}}2.000000e+00, 6.000000e+00], [6.000000e+00, 1.200000e+01]]>
// CHECK-NEXT:    %[[Y:.+]] = tx.matmul %{{.+}}, %[[W]]
// CHECK-NEXT:    tx.matmul %[[Y]], %[[W]]
// CHECK-NEXT:    return
func.func @shared_weights_with_one_scale(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 3.0], [2.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  %1 = tx.matmul %0, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %2 = tx.mul %1, %s : tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @shared_weights_with_two_scales_stay(
// CHECK:         tx.mul
// CHECK:         tx.div
func.func @shared_weights_with_two_scales_stay(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 3.0], [2.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  %1 = tx.matmul %0, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %2 = tx.div %1, %s : tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @weights_with_another_reader_stay(
// CHECK:         tx.mul
func.func @weights_with_another_reader_stay(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 3.0], [2.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  %1 = tx.max %0, %w : tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @product_with_another_reader_stays(
// CHECK:         tx.mul
func.func @product_with_another_reader_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 3.0], [2.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  %1 = tx.add %0, %y : tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @second_shift_stays(
// CHECK-NOT:     tx.mul
// CHECK:         tx.add
// CHECK:         tx.sub
func.func @second_shift_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 3.0], [2.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  %1 = tx.add %0, %s : tensor<2x2xf32>
  %2 = tx.sub %1, %s : tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @scale_of_rows_stays(
// CHECK:         tx.mul
func.func @scale_of_rows_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 2.0], [3.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @reciprocal_stays(
// CHECK:         tx.div
func.func @reciprocal_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<[[2.0, 3.0], [2.0, 3.0]]> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.div %s, %y : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @division_by_zero_stays(
// CHECK:         tx.div
func.func @division_by_zero_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<0.0> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.div %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @nan_scale_stays(
// CHECK:         tx.mul
func.func @nan_scale_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<0x7FC00000> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @overflow_stays(
// CHECK:         tx.mul
func.func @overflow_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<1.0e38> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @underflow_stays(
// CHECK:         tx.mul
func.func @underflow_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0e-30, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<1.0e-10> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.mul %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @half_floats_stay(
// CHECK:         tx.mul
func.func @half_floats_stay(%x: tensor<2x2xf16>) -> tensor<2x2xf16> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf16>
  %s = tx.constant dense<[[2.0, 3.0], [2.0, 3.0]]> : tensor<2x2xf16>
  %y = tx.matmul %x, %w : tensor<2x2xf16>, tensor<2x2xf16> -> tensor<2x2xf16>
  %0 = tx.mul %y, %s : tensor<2x2xf16>
  return %0 : tensor<2x2xf16>
}

// CHECK-LABEL: @rounding_before_a_scale_stays(
// CHECK:         tx.add
// CHECK-NEXT:    tx.sub
// CHECK-NEXT:    tx.mul
func.func @rounding_before_a_scale_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %m = tx.constant dense<12582912.0> : tensor<2x2xf32>
  %s = tx.constant dense<0.5> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.add %y, %m : tensor<2x2xf32>
  %1 = tx.sub %0, %m : tensor<2x2xf32>
  %2 = tx.mul %1, %s : tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @rounding_after_a_norm_stays(
// CHECK-NOT:     tx.mul
// CHECK:         %[[NORM:.+]] = tx.add
// CHECK-NEXT:    tx.add %[[NORM]]
// CHECK-NEXT:    tx.sub
func.func @rounding_after_a_norm_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %a = tx.constant dense<0.1> : tensor<2x2xf32>
  %s = tx.constant dense<4.0> : tensor<2x2xf32>
  %m = tx.constant dense<12582912.0> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.add %y, %a : tensor<2x2xf32>
  %1 = tx.mul %0, %s : tensor<2x2xf32>
  %2 = tx.add %1, %m : tensor<2x2xf32>
  %3 = tx.sub %2, %m : tensor<2x2xf32>
  return %3 : tensor<2x2xf32>
}

// The two factors' product is 0, but not that with a large %y.
// CHECK-LABEL: @scales_that_underflow_stay(
// CHECK-COUNT-2: tx.mul
func.func @scales_that_underflow_stay(%x: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
  %least = tx.constant dense<4.940660e-324> : tensor<2x2xf64>
  %quarter = tx.constant dense<0.25> : tensor<2x2xf64>
  %y = tx.matmul %x, %w : tensor<2x2xf64>, tensor<2x2xf64> -> tensor<2x2xf64>
  %0 = tx.mul %y, %least : tensor<2x2xf64>
  %1 = tx.mul %0, %quarter : tensor<2x2xf64>
  return %1 : tensor<2x2xf64>
}

// CHECK-LABEL: @huge_scale_stays(
// CHECK:         tx.div
func.func @huge_scale_stays(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = tx.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = tx.constant dense<1.0e-30> : tensor<2x2xf32>
  %y = tx.matmul %x, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %0 = tx.div %y, %s : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
