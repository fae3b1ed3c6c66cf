// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @conv_of_constants(
// CHECK-NEXT:    tx.constant dense<{{.+}}1.000000e+01], [2.100000e+01], [3.200000e+01]]]>
func.func @conv_of_constants() -> tensor<1x3x1xf32> {
  %x = tx.constant dense<[[[1.0], [2.0], [3.0]]]> : tensor<1x3x1xf32>
  %w = tx.constant dense<[[[1.0]], [[10.0]]]> : tensor<2x1x1xf32>
  %y = tx.conv %x, %w low [1] : tensor<1x3x1xf32>, tensor<2x1x1xf32> -> tensor<1x3x1xf32>
  return %y : tensor<1x3x1xf32>
}

// CHECK-LABEL: @pool_of_constant(
// CHECK-NEXT:    tx.constant dense<[-1, 5, 5]>
func.func @pool_of_constant() -> tensor<3xi32> {
  %x = tx.constant dense<[-1, 5, 3]> : tensor<3xi32>
  %y = tx.pool max %x axes [0] window [2] low [1] : tensor<3xi32> -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// CHECK-LABEL: @conv_absorbs_zeros(
// CHECK-NEXT:    tx.conv %arg0, %arg1 strides [2] low [2] high [2] :
func.func @conv_absorbs_zeros(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<?x?x4xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [0, 1, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w strides [2] low [1] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @conv_absorbs_negative_zeros(
// CHECK-NEXT:    tx.conv %arg0, %arg1 low [2] high [2] :
func.func @conv_absorbs_negative_zeros(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<?x?x4xf32> {
  %c = tx.constant dense<-0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [0, 1, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w low [1] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @conv_keeps_pad_of_ones(
// CHECK:         tx.pad
func.func @conv_keeps_pad_of_ones(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<?x?x4xf32> {
  %c = tx.constant dense<1.0> : tensor<f32>
  %p = tx.pad %x constant %c low [0, 1, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w low [1] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @conv_keeps_pad_of_edges(
// CHECK:         tx.pad
func.func @conv_keeps_pad_of_edges(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<?x?x4xf32> {
  %p = tx.pad %x edge low [0, 1, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w low [1] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @conv_keeps_pad_of_batch(
// CHECK:         tx.pad
func.func @conv_keeps_pad_of_batch(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<?x?x4xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [1, 1, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w low [1] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @conv_keeps_pad_by_run_time_amount(
// CHECK:         tx.pad
func.func @conv_keeps_pad_by_run_time_amount(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>, %n: index) -> tensor<?x?x4xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [0, %n, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w low [1] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @conv_keeps_pad_that_it_dilates(
// CHECK:         tx.pad
func.func @conv_keeps_pad_that_it_dilates(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<?x?x4xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [0, 1, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w input_dilations [2] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @conv_keeps_pad_past_its_limit(
// CHECK:         tx.pad
func.func @conv_keeps_pad_past_its_limit(%x: tensor<?x?x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<?x?x4xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [0, 1, 0] high [0, 2, 0] : tensor<?x?x2xf32> -> tensor<?x?x2xf32>
  %y = tx.conv %p, %w strides [1073741824] low [1073741824] : tensor<?x?x2xf32>, tensor<3x2x4xf32> -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @sum_absorbs_zeros(
// CHECK-NEXT:    tx.pool sum %arg0 axes [0] window [3] low [1] high [3] :
func.func @sum_absorbs_zeros(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %y = tx.pool sum %p axes [0] window [3] high [1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @product_absorbs_ones(
// CHECK-NEXT:    tx.pool prod %arg0 axes [0] window [3] low [1] high [3] :
func.func @product_absorbs_ones(%x: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %c = tx.constant dense<1> : tensor<i8>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xi8> -> tensor<?x?xi8>
  %y = tx.pool prod %p axes [0] window [3] high [1] : tensor<?x?xi8> -> tensor<?x?xi8>
  return %y : tensor<?x?xi8>
}

// CHECK-LABEL: @max_absorbs_negative_infinity(
// CHECK-NEXT:    tx.pool max %arg0 axes [0] window [3] low [1] high [3] :
func.func @max_absorbs_negative_infinity(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c = tx.constant dense<0xFF800000> : tensor<f32>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %y = tx.pool max %p axes [0] window [3] high [1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @unsigned_max_absorbs_zeros(
// CHECK-NEXT:    tx.pool max %arg0 axes [0] window [3] low [1] high [3] :
func.func @unsigned_max_absorbs_zeros(%x: tensor<?x?xui8>) -> tensor<?x?xui8> {
  %c = tx.constant dense<0> : tensor<ui8>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xui8> -> tensor<?x?xui8>
  %y = tx.pool max %p axes [0] window [3] high [1] : tensor<?x?xui8> -> tensor<?x?xui8>
  return %y : tensor<?x?xui8>
}

// CHECK-LABEL: @signed_min_absorbs_greatest(
// CHECK-NEXT:    tx.pool min %arg0 axes [0] window [3] low [1] high [3] :
func.func @signed_min_absorbs_greatest(%x: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %c = tx.constant dense<127> : tensor<i8>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xi8> -> tensor<?x?xi8>
  %y = tx.pool min %p axes [0] window [3] high [1] : tensor<?x?xi8> -> tensor<?x?xi8>
  return %y : tensor<?x?xi8>
}

// CHECK-LABEL: @float_max_keeps_zeros(
// CHECK:         tx.pad
func.func @float_max_keeps_zeros(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %y = tx.pool max %p axes [0] window [3] high [1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @signed_max_keeps_zeros(
// CHECK:         tx.pad
func.func @signed_max_keeps_zeros(%x: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %c = tx.constant dense<0> : tensor<i8>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xi8> -> tensor<?x?xi8>
  %y = tx.pool max %p axes [0] window [3] high [1] : tensor<?x?xi8> -> tensor<?x?xi8>
  return %y : tensor<?x?xi8>
}

// CHECK-LABEL: @min_keeps_negative_infinity(
// CHECK:         tx.pad
func.func @min_keeps_negative_infinity(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c = tx.constant dense<0xFF800000> : tensor<f32>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %y = tx.pool min %p axes [0] window [3] high [1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @unsigned_min_keeps_signed_greatest(
// CHECK:         tx.pad
func.func @unsigned_min_keeps_signed_greatest(%x: tensor<?x?xui8>) -> tensor<?x?xui8> {
  %c = tx.constant dense<127> : tensor<ui8>
  %p = tx.pad %x constant %c low [1, 0] high [2, 0] : tensor<?x?xui8> -> tensor<?x?xui8>
  %y = tx.pool min %p axes [0] window [3] high [1] : tensor<?x?xui8> -> tensor<?x?xui8>
  return %y : tensor<?x?xui8>
}

// CHECK-LABEL: @pool_keeps_pad_of_other_axis(
// CHECK:         tx.pad
func.func @pool_keeps_pad_of_other_axis(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c = tx.constant dense<0.0> : tensor<f32>
  %p = tx.pad %x constant %c low [1, 1] high [2, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %y = tx.pool sum %p axes [0] window [3] high [1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @pool_drops_idle_axis(
// CHECK-NEXT:    tx.pool max %arg0 axes [2] window [2] strides [2] :
func.func @pool_drops_idle_axis(%x: tensor<?x4x6xf32>) -> tensor<?x4x3xf32> {
  %y = tx.pool max %x axes [1, 2] window [1, 2] strides [1, 2] dilations [5, 1] : tensor<?x4x6xf32> -> tensor<?x4x3xf32>
  return %y : tensor<?x4x3xf32>
}

// CHECK-LABEL: @pool_keeps_axes_that_stride_or_pad(
// CHECK-NEXT:    tx.pool max %arg0 axes [1, 2]
func.func @pool_keeps_axes_that_stride_or_pad(%x: tensor<?x4x6xf32>) -> tensor<?x2x7xf32> {
  %y = tx.pool max %x axes [1, 2] window [1, 1] strides [2, 1] high [0, 1] : tensor<?x4x6xf32> -> tensor<?x2x7xf32>
  return %y : tensor<?x2x7xf32>
}

// CHECK-LABEL: @max_of_one_tap(
// CHECK-NEXT:    return %arg0
func.func @max_of_one_tap(%x: tensor<?x4x6xf32>) -> tensor<?x4x6xf32> {
  %y = tx.pool max %x axes [1] window [1] : tensor<?x4x6xf32> -> tensor<?x4x6xf32>
  return %y : tensor<?x4x6xf32>
}

// CHECK-LABEL: @float_sum_of_one_tap_stays(
// CHECK-NEXT:    tx.pool sum %arg0 axes [] window []
func.func @float_sum_of_one_tap_stays(%x: tensor<?x4x6xf32>) -> tensor<?x4x6xf32> {
  %y = tx.pool sum %x axes [1] window [1] : tensor<?x4x6xf32> -> tensor<?x4x6xf32>
  return %y : tensor<?x4x6xf32>
}

// CHECK-LABEL: @global_pool_is_a_reduce(
// CHECK:         %[[R:.+]] = tx.reduce sum %arg0 axes [1, 2]
// CHECK:         tx.reshape %[[R]]
func.func @global_pool_is_a_reduce(%x: tensor<?x4x6xf32>) -> tensor<?x1x1xf32> {
  %y = tx.pool sum %x axes [1, 2] window [4, 6] strides [4, 6] : tensor<?x4x6xf32> -> tensor<?x1x1xf32>
  return %y : tensor<?x1x1xf32>
}

// CHECK-LABEL: @one_window_of_a_part_stays(
// CHECK-NEXT:    tx.pool
func.func @one_window_of_a_part_stays(%x: tensor<?x4x6xf32>) -> tensor<?x1x1xf32> {
  %y = tx.pool sum %x axes [1, 2] window [4, 5] strides [4, 6] : tensor<?x4x6xf32> -> tensor<?x1x1xf32>
  return %y : tensor<?x1x1xf32>
}

// CHECK-LABEL: @padded_whole_axis_stays(
// CHECK-NEXT:    tx.pool
func.func @padded_whole_axis_stays(%x: tensor<?x4x6xf32>) -> tensor<?x1x6xf32> {
  %y = tx.pool sum %x axes [1] window [4] strides [4] low [1] : tensor<?x4x6xf32> -> tensor<?x1x6xf32>
  return %y : tensor<?x1x6xf32>
}

// CHECK-LABEL: @pool_of_dynamic_axis_stays(
// CHECK-NEXT:    tx.pool
func.func @pool_of_dynamic_axis_stays(%x: tensor<?x4x6xf32>) -> tensor<?x4x6xf32> {
  %y = tx.pool sum %x axes [0] window [4] : tensor<?x4x6xf32> -> tensor<?x4x6xf32>
  return %y : tensor<?x4x6xf32>
}

// CHECK-LABEL: @global_pool_in_another_order_stays(
// CHECK-NEXT:    tx.pool
func.func @global_pool_in_another_order_stays(%x: tensor<?x4x6xf32>) -> tensor<?x1x1xf32> {
  %y = tx.pool sum %x axes [2, 1] window [6, 4] : tensor<?x4x6xf32> -> tensor<?x1x1xf32>
  return %y : tensor<?x1x1xf32>
}

// CHECK-LABEL: @conv_of_many_terms_stays(
// CHECK:         tx.conv
func.func @conv_of_many_terms_stays() -> tensor<1x66x66x4xf32> {
  %x = tx.constant dense<1.0> : tensor<1x128x128x4xf32>
  %w = tx.constant dense<2.0> : tensor<63x63x4x4xf32>
  %y = tx.conv %x, %w : tensor<1x128x128x4xf32>, tensor<63x63x4x4xf32> -> tensor<1x66x66x4xf32>
  return %y : tensor<1x66x66x4xf32>
}
