// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu | FileCheck %s

// CHECK-LABEL: @finite_weights_need_no_padded_copy(
// CHECK:         linalg.generic {{.+}} outs(%{{.+}} : tensor<1x6x6x8xf32>)
// CHECK:           scf.for
// CHECK-NEXT:        arith.addi
// CHECK-NEXT:        tensor.extract %arg0
// CHECK:             arith.select
// CHECK-NOT:     linalg.generic
func.func @finite_weights_need_no_padded_copy(%x: tensor<1x6x6x8xf32>) -> tensor<1x6x6x8xf32> {
  %w = arith.constant dense<2.0> : tensor<3x3x1x8xf32>
  %0 = tx.conv %x, %w low [1, 1] high [1, 1] groups 8 : tensor<1x6x6x8xf32>, tensor<3x3x1x8xf32> -> tensor<1x6x6x8xf32>
  return %0 : tensor<1x6x6x8xf32>
}

// CHECK-LABEL: @infinite_weights_meet_the_padding(
// CHECK:         tensor.empty() : tensor<1x8x8x8xf32>
func.func @infinite_weights_meet_the_padding(%x: tensor<1x6x6x8xf32>) -> tensor<1x6x6x8xf32> {
  %w = arith.constant dense<0x7F800000> : tensor<3x3x1x8xf32>
  %0 = tx.conv %x, %w low [1, 1] high [1, 1] groups 8 : tensor<1x6x6x8xf32>, tensor<3x3x1x8xf32> -> tensor<1x6x6x8xf32>
  return %0 : tensor<1x6x6x8xf32>
}

// CHECK-LABEL: @lanes_along_pixels_read_padded_rows(
// CHECK:         tensor.empty() : tensor<1x6x8x3xf32>
func.func @lanes_along_pixels_read_padded_rows(%x: tensor<1x6x6x3xf32>) -> tensor<1x6x6x3xf32> {
  %w = arith.constant dense<2.0> : tensor<3x3x1x3xf32>
  %0 = tx.conv %x, %w low [1, 1] high [1, 1] groups 3 : tensor<1x6x6x3xf32>, tensor<3x3x1x3xf32> -> tensor<1x6x6x3xf32>
  return %0 : tensor<1x6x6x3xf32>
}

// CHECK-LABEL: @narrow_groups_come_last(
// CHECK:         tensor.empty() : tensor<1x6x2x7x16xf32>
// CHECK:         tensor.empty() : tensor<1x4x4x5x16xf32>
func.func @narrow_groups_come_last(%x: tensor<1x6x7x32xf32>, %w: tensor<3x3x2x64xf32>) -> tensor<1x4x5x64xf32> {
  %0 = tx.conv %x, %w groups 16 : tensor<1x6x7x32xf32>, tensor<3x3x2x64xf32> -> tensor<1x4x5x64xf32>
  return %0 : tensor<1x4x5x64xf32>
}

// CHECK-LABEL: @few_groups_stay_in_place(
// CHECK-NOT:     tensor<1x6x2x7x2xf32>
func.func @few_groups_stay_in_place(%x: tensor<1x6x7x4xf32>, %w: tensor<3x3x2x8xf32>) -> tensor<1x4x5x8xf32> {
  %0 = tx.conv %x, %w groups 2 : tensor<1x6x7x4xf32>, tensor<3x3x2x8xf32> -> tensor<1x4x5x8xf32>
  return %0 : tensor<1x4x5x8xf32>
}

// CHECK-LABEL: @max_repeats_the_edge(
// CHECK-NOT:     arith.select
// CHECK-COUNT-3: arith.maxsi {{.+}} : i32
// CHECK-NOT:     arith.select
func.func @max_repeats_the_edge(%x: tensor<9x16xi32>) -> tensor<9x16xi32> {
  %0 = tx.pool max %x axes [0] window [3] low [1] high [1] : tensor<9x16xi32> -> tensor<9x16xi32>
  return %0 : tensor<9x16xi32>
}

// CHECK-LABEL: @dilated_max_masks_the_edge(
// CHECK-COUNT-2: arith.select {{.+}} : i32
func.func @dilated_max_masks_the_edge(%x: tensor<9x16xi32>) -> tensor<7x16xi32> {
  %0 = tx.pool max %x axes [0] window [3] dilations [2] low [1] high [1] : tensor<9x16xi32> -> tensor<7x16xi32>
  return %0 : tensor<7x16xi32>
}

// CHECK-LABEL: @overlapping_windows_take_two_passes(
// CHECK:         tensor.empty() : tensor<12x20x16xf64>
// CHECK:         tensor.empty() : tensor<12x12x16xf32>
func.func @overlapping_windows_take_two_passes(%x: tensor<20x20x16xf32>) -> tensor<12x12x16xf32> {
  %0 = tx.pool sum %x axes [0, 1] window [9, 9] : tensor<20x20x16xf32> -> tensor<12x12x16xf32>
  return %0 : tensor<12x12x16xf32>
}

// CHECK-LABEL: @separate_windows_take_one(
// CHECK:         linalg.generic
// CHECK-NOT:     linalg.generic
func.func @separate_windows_take_one(%x: tensor<20x20x16xf32>) -> tensor<4x4x16xf32> {
  %0 = tx.pool sum %x axes [0, 1] window [5, 5] strides [5, 5] : tensor<20x20x16xf32> -> tensor<4x4x16xf32>
  return %0 : tensor<4x4x16xf32>
}

// CHECK-LABEL: @float_max_compares_integers(
// CHECK-NOT:     arith.maximumf
// CHECK:         arith.maxsi {{.+}} : i16
// CHECK:         arith.bitcast {{.+}} : i16 to f16
func.func @float_max_compares_integers(%x: tensor<8x16xf16>) -> tensor<7x16xf16> {
  %0 = tx.pool max %x axes [0] window [2] : tensor<8x16xf16> -> tensor<7x16xf16>
  return %0 : tensor<7x16xf16>
}
