// RUN: tensor-opt %s --tx-simplify | FileCheck %s

// CHECK-LABEL: @disguised_identity(
// CHECK-NEXT:    return %arg0
func.func @disguised_identity(%x: tensor<200x30x40xf32>) -> tensor<200x30x40xf32> {
  %0 = tx.transpose %x [1, 2, 0] : tensor<200x30x40xf32> -> tensor<30x40x200xf32>
  %1 = tx.reshape %0 to [1200, 200] : tensor<30x40x200xf32> -> tensor<1200x200xf32>
  %2 = tx.transpose %1 [1, 0] : tensor<1200x200xf32> -> tensor<200x1200xf32>
  %3 = tx.reshape %2 to [200, 30, 40] : tensor<200x1200xf32> -> tensor<200x30x40xf32>
  return %3 : tensor<200x30x40xf32>
}

// CHECK-LABEL: @shuffle_twice_is_no_identity(
// CHECK:         tx.transpose
func.func @shuffle_twice_is_no_identity(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = tx.reshape %0 to [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %2 = tx.transpose %1 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// CHECK-LABEL: @flips_cancel_across_a_reshape(
// CHECK-NEXT:    %[[Y:.+]] = tx.reshape %arg0 to [120000]
// CHECK-NEXT:    return %[[Y]]
func.func @flips_cancel_across_a_reshape(%x: tensor<300x400xf32>) -> tensor<120000xf32> {
  %0 = tx.slice %x [299, 399] [300, 400] [-1, -1] : tensor<300x400xf32> -> tensor<300x400xf32>
  %1 = tx.reshape %0 to [120000] : tensor<300x400xf32> -> tensor<120000xf32>
  %2 = tx.slice %1 [119999] [120000] [-1] : tensor<120000xf32> -> tensor<120000xf32>
  return %2 : tensor<120000xf32>
}

// CHECK-LABEL: @dynamic_flip_twice(
// CHECK-NEXT:    return %arg0
func.func @dynamic_flip_twice(%x: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %0 = tx.strided_slice %x begin [0] end [0] strides [-1] begin_mask 1 end_mask 1 : tensor<?x6xf32> -> tensor<?x6xf32>
  %1 = tx.strided_slice %0 begin [0] end [0] strides [-1] begin_mask 1 end_mask 1 : tensor<?x6xf32> -> tensor<?x6xf32>
  return %1 : tensor<?x6xf32>
}

// CHECK-LABEL: @dynamic_shuffle_and_inverse(
// CHECK-NEXT:    return %arg0
func.func @dynamic_shuffle_and_inverse(%x: tensor<?x12xf32>) -> tensor<?x12xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x12xf32>
  %0 = tx.reshape %x to [%n, 3, 4] : tensor<?x12xf32> -> tensor<?x3x4xf32>
  %1 = tx.transpose %0 [2, 0, 1] : tensor<?x3x4xf32> -> tensor<4x?x3xf32>
  %2 = tx.reshape %1 to [2, 2, %n, 3] : tensor<4x?x3xf32> -> tensor<2x2x?x3xf32>
  %3 = tx.transpose %2 [2, 3, 0, 1] : tensor<2x2x?x3xf32> -> tensor<?x3x2x2xf32>
  %4 = tx.reshape %3 to [%n, 12] : tensor<?x3x2x2xf32> -> tensor<?x12xf32>
  return %4 : tensor<?x12xf32>
}

// The reshape may fail, and its sizes need not be the input's.
// CHECK-LABEL: @unproved_reshape_stays(
// CHECK-NEXT:    tx.transpose
// CHECK-NEXT:    tx.reshape
// CHECK-NEXT:    tx.transpose
func.func @unproved_reshape_stays(%x: tensor<?x?xf32>, %a: index, %b: index) -> tensor<?x?xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.reshape %0 to [%a, %b] : tensor<?x?xf32> -> tensor<?x?xf32>
  %2 = tx.transpose %1 [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// CHECK-LABEL: @transpose_of_unit_axes_is_a_reshape(
// CHECK-NEXT:    %[[Y:.+]] = tx.reshape %arg0 to [6, 1, 5]
// CHECK-NEXT:    return %[[Y]]
func.func @transpose_of_unit_axes_is_a_reshape(%x: tensor<1x6x5xf32>) -> tensor<6x1x5xf32> {
  %0 = tx.transpose %x [1, 0, 2] : tensor<1x6x5xf32> -> tensor<6x1x5xf32>
  return %0 : tensor<6x1x5xf32>
}

// CHECK-LABEL: @slice_goes_before_a_transpose(
// CHECK-NEXT:    tx.slice %arg0 [1, 9] [3, 4] [2, -2]
// CHECK-NEXT:    tx.transpose
func.func @slice_goes_before_a_transpose(%x: tensor<7x10xf32>) -> tensor<4x3xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<7x10xf32> -> tensor<10x7xf32>
  %1 = tx.slice %0 [9, 1] [4, 3] [-2, 2] : tensor<10x7xf32> -> tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// CHECK-LABEL: @shared_transpose_is_not_repeated(
// CHECK-NEXT:    %[[T:.+]] = tx.transpose
// CHECK-NEXT:    tx.slice %[[T]]
func.func @shared_transpose_is_not_repeated(%x: tensor<7x10xf32>) -> (tensor<4x3xf32>, tensor<10x7xf32>) {
  %0 = tx.transpose %x [1, 0] : tensor<7x10xf32> -> tensor<10x7xf32>
  %1 = tx.slice %0 [9, 1] [4, 3] [-2, 2] : tensor<10x7xf32> -> tensor<4x3xf32>
  return %1, %0 : tensor<4x3xf32>, tensor<10x7xf32>
}

// CHECK-LABEL: @slice_undoes_a_huge_tile(
// CHECK-NEXT:    return %arg0
func.func @slice_undoes_a_huge_tile(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tx.tile %x [1000000, 1000000] : tensor<2x3xf32> -> tensor<2000000x3000000xf32>
  %1 = tx.slice %0 [4, 9] [2, 3] [1, 1] : tensor<2000000x3000000xf32> -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @slice_across_repeats_stays(
// CHECK-NEXT:    tx.tile
// CHECK-NEXT:    tx.slice
func.func @slice_across_repeats_stays(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tx.tile %x [2] : tensor<3xf32> -> tensor<6xf32>
  %1 = tx.slice %0 [1] [3] [1] : tensor<6xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @transposes_cancel_across_a_tile(
// CHECK-NEXT:    %[[Y:.+]] = tx.tile %arg0 [5, 4]
// CHECK-NEXT:    return %[[Y]]
func.func @transposes_cancel_across_a_tile(%x: tensor<2x3xf32>) -> tensor<10x12xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = tx.tile %0 [4, 5] : tensor<3x2xf32> -> tensor<12x10xf32>
  %2 = tx.transpose %1 [1, 0] : tensor<12x10xf32> -> tensor<10x12xf32>
  return %2 : tensor<10x12xf32>
}

// CHECK-LABEL: @transpose_of_broadcast(
// CHECK-NEXT:    %[[Y:.+]] = tx.broadcast %arg0 to [3, 8] axes [0]
// CHECK-NEXT:    return %[[Y]]
func.func @transpose_of_broadcast(%x: tensor<3xf32>) -> tensor<3x8xf32> {
  %0 = tx.broadcast %x to [8, 3] axes [1] : tensor<3xf32> -> tensor<8x3xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<8x3xf32> -> tensor<3x8xf32>
  return %1 : tensor<3x8xf32>
}

// No factorization serves both 2x3 and 3x2, but this shuffle has order 4.
// CHECK-LABEL: @identity_found_on_an_iota(
// CHECK-NEXT:    return %arg0
func.func @identity_found_on_an_iota(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = tx.reshape %0 to [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %2 = tx.transpose %1 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %3 = tx.reshape %2 to [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %4 = tx.transpose %3 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %5 = tx.reshape %4 to [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %6 = tx.transpose %5 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %7 = tx.reshape %6 to [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  return %7 : tensor<2x3xf32>
}

// CHECK-LABEL: @traces_of_different_sources_differ(
// CHECK-COUNT-2: tx.transpose
func.func @traces_of_different_sources_differ(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<3x2xf32>) {
  %0 = tx.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = tx.transpose %y [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %0, %1 : tensor<3x2xf32>, tensor<3x2xf32>
}
