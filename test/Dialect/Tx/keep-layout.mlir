// RUN: tensor-opt %s --tx-keep-layout -o %t
// RUN: FileCheck %s --implicit-check-not=tx.transpose < %t
// RUN: tensor-opt %t --tx-keep-layout | FileCheck %s --implicit-check-not=tx.transpose

!first = tensor<2x8x5x6xf32>
!last = tensor<2x5x6x8xf32>
!w = tensor<1x1x8x8xf32>

// CHECK-LABEL: @residual_with_bias_and_pool(
// CHECK: %[[A:.*]] = tx.conv
// CHECK: %[[BIAS:.*]] = tx.broadcast %arg2 to [2, 5, 6, 8] axes [3]
// CHECK: %[[B:.*]] = tx.add %[[A]], %[[BIAS]]
// CHECK: %[[C:.*]] = tx.pool max %[[B]] axes [1, 2]
// CHECK: %[[D:.*]] = tx.add %[[C]], %[[A]]
// CHECK: tx.conv %[[D]]
func.func @residual_with_bias_and_pool(%x: !last, %w: !w, %b: tensor<8xf32>) -> !last {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.broadcast %b to [2, 8, 5, 6] axes [1] : tensor<8xf32> -> !first
  %3 = tx.add %1, %2 : !first
  %4 = tx.pool max %3 axes [2, 3] window [3, 3] low [1, 1] high [1, 1] : !first -> !first
  %5 = tx.add %4, %1 : !first
  %6 = tx.transpose %5 [0, 2, 3, 1] : !first -> !last
  %7 = tx.conv %6, %w : !last, !w -> !last
  return %7 : !last
}

// CHECK-LABEL: @slice_pad_concat_resize(
// CHECK: tx.slice {{.*}} [0, 1, 0, 2] [2, 4, 6, 4] [1, 1, 1, 1]
// CHECK: tx.pad {{.*}} edge low [0, 0, 1, 0] high [0, 2, 0, 0]
// CHECK: tx.concat {{.*}} axis 3
// CHECK: tx.resize {{.*}} axes [1, 2] to [5, 6]
func.func @slice_pad_concat_resize(%x: !last, %w: !w) -> !last {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.slice %1 [0, 2, 1, 0] [2, 4, 4, 6] [1, 1, 1, 1] : !first -> tensor<2x4x4x6xf32>
  %3 = tx.pad %2 edge low [0, 0, 0, 1] high [0, 0, 2, 0] : tensor<2x4x4x6xf32> -> tensor<2x4x6x7xf32>
  %4 = tx.concat %3, %3 axis 1 : tensor<2x4x6x7xf32>, tensor<2x4x6x7xf32> -> tensor<2x8x6x7xf32>
  %5 = tx.resize %4 linear half_pixel axes [2, 3] to [5, 6] : tensor<2x8x6x7xf32> -> !first
  %6 = tx.transpose %5 [0, 2, 3, 1] : !first -> !last
  %7 = tx.conv %6, %w : !last, !w -> !last
  return %7 : !last
}

// CHECK-LABEL: @instance_norm_with_dynamic_sizes(
// CHECK: %[[A:.*]] = tx.conv
// CHECK: %[[ONE:.*]] = arith.constant 1
// CHECK: %[[H:.*]] = tensor.dim %[[A]], %[[ONE]]
// CHECK: tx.reduce sum %[[A]] axes [1, 2]
// CHECK: tx.broadcast {{.*}} to [2, %[[H]], 6, 8]
// CHECK: tx.sub %[[A]]
func.func @instance_norm_with_dynamic_sizes(%x: tensor<2x?x6x8xf32>, %w: !w) -> tensor<2x?x6x8xf32> {
  %two = arith.constant 2 : index
  %0 = tx.conv %x, %w : tensor<2x?x6x8xf32>, !w -> tensor<2x?x6x8xf32>
  %1 = tx.transpose %0 [0, 3, 1, 2] : tensor<2x?x6x8xf32> -> tensor<2x8x?x6xf32>
  %h = tensor.dim %1, %two : tensor<2x8x?x6xf32>
  %2 = tx.reduce sum %1 axes [2, 3] : tensor<2x8x?x6xf32> -> tensor<2x8xf32>
  %3 = tx.reshape %2 to [2, 8, 1, 1] : tensor<2x8xf32> -> tensor<2x8x1x1xf32>
  %4 = tx.broadcast %3 to [2, 8, %h, 6] axes [0, 1, 2, 3] : tensor<2x8x1x1xf32> -> tensor<2x8x?x6xf32>
  %5 = tx.sub %1, %4 : tensor<2x8x?x6xf32>
  %6 = tx.transpose %5 [0, 2, 3, 1] : tensor<2x8x?x6xf32> -> tensor<2x?x6x8xf32>
  %7 = tx.conv %6, %w : tensor<2x?x6x8xf32>, !w -> tensor<2x?x6x8xf32>
  return %7 : tensor<2x?x6x8xf32>
}

// CHECK-LABEL: @head_of_a_detector(
// CHECK: tx.reshape {{.*}} to [2, 5, 6, 2, 4]
// CHECK: tx.reshape {{.*}} to [2, 60, 4]
func.func @head_of_a_detector(%x: !last, %w: !w) -> tensor<2x60x4xf32> {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.reshape %1 to [2, 2, 4, 5, 6] : !first -> tensor<2x2x4x5x6xf32>
  %3 = tx.transpose %2 [0, 3, 4, 1, 2] : tensor<2x2x4x5x6xf32> -> tensor<2x5x6x2x4xf32>
  %4 = tx.reshape %3 to [2, 60, 4] : tensor<2x5x6x2x4xf32> -> tensor<2x60x4xf32>
  return %4 : tensor<2x60x4xf32>
}

// CHECK-LABEL: @channel_shuffle_keeps_its_own_transpose(
// CHECK: tx.reshape {{.*}} to [2, 5, 6, 2, 4]
// CHECK: tx.transpose {{.*}} [0, 1, 2, 4, 3]
// CHECK: tx.reshape {{.*}} to [2, 5, 6, 8]
func.func @channel_shuffle_keeps_its_own_transpose(%x: !last, %w: !w) -> !last {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.reshape %1 to [2, 2, 4, 5, 6] : !first -> tensor<2x2x4x5x6xf32>
  %3 = tx.transpose %2 [0, 2, 1, 3, 4] : tensor<2x2x4x5x6xf32> -> tensor<2x4x2x5x6xf32>
  %4 = tx.reshape %3 to [2, 8, 5, 6] : tensor<2x4x2x5x6xf32> -> !first
  %5 = tx.transpose %4 [0, 2, 3, 1] : !first -> !last
  %6 = tx.conv %5, %w : !last, !w -> !last
  return %6 : !last
}

// CHECK-LABEL: @flatten_needs_the_written_order(
// CHECK: %[[A:.*]] = tx.abs {{.*}} : tensor<2x5x6x8xf32>
// CHECK: %[[B:.*]] = tx.transpose %[[A]] [0, 3, 1, 2]
// CHECK: tx.reshape %[[B]] to [2, 240]
func.func @flatten_needs_the_written_order(%x: !last, %w: !w) -> tensor<2x240xf32> {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.abs %1 : !first
  %3 = tx.reshape %2 to [2, 240] : !first -> tensor<2x240xf32>
  return %3 : tensor<2x240xf32>
}

// CHECK-LABEL: @result_is_transposed_before_it_is_enlarged(
// CHECK: tx.transpose {{.*}} -> tensor<2x8x5x6xf32>
// CHECK: tx.resize {{.*}} axes [2, 3]
// CHECK: tx.reduce sum {{.*}} axes [1]
func.func @result_is_transposed_before_it_is_enlarged(%x: !last, %w: !w) -> tensor<2x8x40x48xf32> {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.resize %1 linear half_pixel axes [2, 3] to [40, 48] : !first -> tensor<2x8x40x48xf32>
  %3 = tx.exp %2 : tensor<2x8x40x48xf32>
  %4 = tx.reduce sum %3 axes [1] : tensor<2x8x40x48xf32> -> tensor<2x40x48xf32>
  %5 = tx.broadcast %4 to [2, 8, 40, 48] axes [0, 2, 3] : tensor<2x40x48xf32> -> tensor<2x8x40x48xf32>
  %6 = tx.div %3, %5 : tensor<2x8x40x48xf32>
  return %6 : tensor<2x8x40x48xf32>
}

// CHECK-LABEL: @input_is_transposed_before_it_is_enlarged(
// CHECK: tx.transpose %arg0 [0, 2, 3, 1]
// CHECK: tx.resize {{.*}} axes [1, 2]
func.func @input_is_transposed_before_it_is_enlarged(%x: tensor<2x8x2x2xf32>, %w: !w) -> !last {
  %0 = tx.resize %x nearest asymmetric axes [2, 3] to [5, 6] : tensor<2x8x2x2xf32> -> !first
  %1 = tx.transpose %0 [0, 2, 3, 1] : !first -> !last
  %2 = tx.conv %1, %w : !last, !w -> !last
  return %2 : !last
}

// CHECK-LABEL: @samplers_keep_channels_last_at_any_size(
// CHECK: tx.grid_sample {{.*}}, %arg2 linear zeros axes [1, 2]
// CHECK: tx.roi_align {{.*}} axes [1, 2]
// CHECK: tx.transpose {{.*}} -> tensor<?x8x7x7xf32>
func.func @samplers_keep_channels_last_at_any_size(%x: !last, %w: !w, %grid: tensor<2x9x9x2xf32>,
    %boxes: tensor<?x4xf32>, %which: tensor<?xi64>) -> tensor<?x8x7x7xf32> {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.grid_sample %1, %grid linear zeros axes [2, 3] : !first, tensor<2x9x9x2xf32> -> tensor<2x8x9x9xf32>
  %3 = tx.roi_align %2, %boxes, %which axes [2, 3] to [7, 7]
      : tensor<2x8x9x9xf32>, tensor<?x4xf32>, tensor<?xi64> -> tensor<?x8x7x7xf32>
  return %3 : tensor<?x8x7x7xf32>
}

// CHECK-LABEL: @pool_does_not_give_up_channels_last(
// CHECK: tx.transpose %arg0 [0, 2, 3, 1]
// CHECK: tx.pool max {{.*}} axes [1, 2]
// CHECK: tx.transpose
func.func @pool_does_not_give_up_channels_last(%x: !first) -> !first {
  %0 = tx.transpose %x [0, 2, 3, 1] : !first -> !last
  %1 = tx.pool max %0 axes [1, 2] window [2, 2] high [1, 1] : !last -> !last
  %2 = tx.transpose %1 [0, 3, 1, 2] : !last -> !first
  return %2 : !first
}

// CHECK-LABEL: @branch_yields_the_written_order(
// CHECK: %[[A:.*]] = tx.conv
// CHECK: %[[B:.*]] = tx.transpose %[[A]] [0, 3, 1, 2]
// CHECK: scf.if
// CHECK:   %[[C:.*]] = tx.neg %[[A]]
// CHECK:   tx.conv %[[C]]
// CHECK:   tx.transpose
// CHECK: else
// CHECK:   scf.yield %[[B]]
func.func @branch_yields_the_written_order(%x: !last, %w: !w, %c: i1) -> !first {
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = scf.if %c -> !first {
    %3 = tx.neg %1 : !first
    %4 = tx.transpose %3 [0, 2, 3, 1] : !first -> !last
    %5 = tx.conv %4, %w : !last, !w -> !last
    %6 = tx.transpose %5 [0, 3, 1, 2] : !last -> !first
    scf.yield %6 : !first
  } else {
    scf.yield %1 : !first
  }
  return %2 : !first
}

// CHECK-LABEL: @op_that_must_fail_stays(
// CHECK: tx.transpose
// CHECK: tx.slice {{.*}} [0, %{{.*}}, 0, 0]
// CHECK: tx.transpose
func.func @op_that_must_fail_stays(%x: !last, %w: !w) -> !last {
  %past = arith.constant 3 : index
  %0 = tx.conv %x, %w : !last, !w -> !last
  %1 = tx.transpose %0 [0, 3, 1, 2] : !last -> !first
  %2 = tx.slice %1 [0, %past, 0, 0] [2, 8, 5, 6] [1, 1, 1, 1] : !first -> !first
  %3 = tx.transpose %2 [0, 2, 3, 1] : !first -> !last
  return %3 : !last
}

// CHECK-LABEL: @without_layers(
// CHECK: tx.transpose
// CHECK: tx.abs
// CHECK: tx.transpose
func.func @without_layers(%x: !last) -> !last {
  %0 = tx.transpose %x [0, 3, 1, 2] : !last -> !first
  %1 = tx.abs %0 : !first
  %2 = tx.transpose %1 [0, 2, 3, 1] : !first -> !last
  return %2 : !last
}
