// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu --cse --tx-fuse | FileCheck %s

!x = tensor<1x32x32x16xf32>
!y = tensor<1x15x15x16xf32>

// CHECK-LABEL: @activation_joins_the_window_before_it(
// CHECK:         linalg.generic
// CHECK-NEXT:    ^bb0
// CHECK-NOT:     linalg.generic
// CHECK:           scf.for
// CHECK-NOT:     linalg.generic
// CHECK:           math.absf
func.func @activation_joins_the_window_before_it(%x: !x, %w: tensor<3x3x1x16xf32>) -> !y {
  %0 = tx.conv %x, %w strides [2, 2] groups 16 : !x, tensor<3x3x1x16xf32> -> !y
  %1 = tx.abs %0 : !y
  return %1 : !y
}

// CHECK-LABEL: @cheap_producer_joins_a_window(
// CHECK:         scf.for
// CHECK-COUNT-3:   math.absf
func.func @cheap_producer_joins_a_window(%x: !x) -> !y {
  %0 = tx.abs %x : !x
  %1 = tx.pool sum %0 axes [1, 2] window [3, 3] strides [2, 2] : !x -> !y
  return %1 : !y
}

// CHECK-LABEL: @activation_stays_with_its_product(
// CHECK:         tx.product
// CHECK:         math.absf
// CHECK:         scf.for
// CHECK-NOT:       math.absf
func.func @activation_stays_with_its_product(%x: !x, %w: tensor<1x1x16x16xf32>) -> !y {
  %0 = tx.conv %x, %w : !x, tensor<1x1x16x16xf32> -> !x
  %1 = tx.abs %0 : !x
  %2 = tx.pool sum %1 axes [1, 2] window [3, 3] strides [2, 2] : !x -> !y
  return %2 : !y
}
