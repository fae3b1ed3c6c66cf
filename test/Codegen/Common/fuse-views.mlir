// RUN: tensor-opt %s --convert-tx-to-linalg=checks=clamp --tx-fuse --cse \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=_shape \
// RUN:     --implicit-check-not=tensor.cast --implicit-check-not=arith.divui

// CHECK-LABEL: @slice(
// CHECK:         linalg.generic
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK:           %[[STEP:.+]] = arith.muli %[[I]], %c3
// CHECK:           %[[AT:.+]] = arith.addi %[[STEP]], %c2
// CHECK:           tensor.extract %arg0[%arg1, %[[AT]]]
func.func @slice(%x: tensor<5x40xf32>, %row: index) -> tensor<8xf32> {
  %0 = tensor.extract_slice %x[%row, 2] [1, 8] [1, 3] : tensor<5x40xf32> to tensor<8xf32>
  %1 = tx.neg %0 : tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @expansion(
// CHECK:         linalg.generic
// CHECK-DAG:       %[[I:.+]] = linalg.index 0
// CHECK-DAG:       %[[J:.+]] = linalg.index 1
// CHECK:           %[[ROW:.+]] = arith.muli %[[I]], %c8
// CHECK:           %[[AT:.+]] = arith.addi %[[ROW]], %[[J]]
// CHECK:           tensor.extract %arg0[%[[AT]]]
func.func @expansion(%x: tensor<40xf32>) -> tensor<5x8xf32> {
  %0 = tx.reshape %x to [5, 8] : tensor<40xf32> -> tensor<5x8xf32>
  %1 = tx.neg %0 : tensor<5x8xf32>
  return %1 : tensor<5x8xf32>
}

// CHECK-LABEL: @collapse_that_divides_exactly(
// CHECK:         linalg.generic
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK:           tensor.extract %arg0[%c2{{.*}}, %[[I]]]
func.func @collapse_that_divides_exactly(%x: tensor<5x8xf32>) -> tensor<8xf32> {
  %0 = tx.reshape %x to [40] : tensor<5x8xf32> -> tensor<40xf32>
  %1 = tx.slice %0 [16] [8] [1] : tensor<40xf32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @collapse_across_rows_stays(
// CHECK:         linalg.generic
// CHECK:         %[[FLAT:.+]] = tensor.collapse_shape
// CHECK:         linalg.generic
// CHECK:           tensor.extract %[[FLAT]][
func.func @collapse_across_rows_stays(%x: tensor<5x8xf32>) -> tensor<8xf32> {
  %0 = tx.neg %x : tensor<5x8xf32>
  %1 = tx.reshape %0 to [40] : tensor<5x8xf32> -> tensor<40xf32>
  %2 = tx.slice %1 [17] [8] [1] : tensor<40xf32> -> tensor<8xf32>
  return %2 : tensor<8xf32>
}

// CHECK-LABEL: @outer_collapse_divides_to_reach_a_producer(
// CHECK:         linalg.generic
// CHECK:           arith.divui
// CHECK:           arith.negf
func.func @outer_collapse_divides_to_reach_a_producer(%x: tensor<3x5x64xf32>) -> tensor<15x64xf32> {
  %0 = tx.neg %x : tensor<3x5x64xf32>
  %1 = tx.reshape %0 to [15, 64] : tensor<3x5x64xf32> -> tensor<15x64xf32>
  %2 = tx.abs %1 : tensor<15x64xf32>
  return %2 : tensor<15x64xf32>
}

// CHECK-LABEL: @outer_collapse_of_an_argument_stays(
// CHECK:         %[[FLAT:.+]] = tensor.collapse_shape %arg0
// CHECK:         linalg.generic
// CHECK:           tensor.extract %[[FLAT]][
func.func @outer_collapse_of_an_argument_stays(%x: tensor<3x5x64xf32>) -> tensor<15x64xf32> {
  %0 = tx.reshape %x to [15, 64] : tensor<3x5x64xf32> -> tensor<15x64xf32>
  %1 = tx.abs %0 : tensor<15x64xf32>
  return %1 : tensor<15x64xf32>
}

// CHECK-LABEL: @cast_that_hides_a_producer(
// CHECK:         linalg.generic
// CHECK:           arith.negf
// CHECK:           math.absf
func.func @cast_that_hides_a_producer(%x: tensor<?xf32>) -> tensor<8xf32> {
  %0 = tx.neg %x : tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<8xf32>
  %2 = tx.abs %1 : tensor<8xf32>
  return %2 : tensor<8xf32>
}

// CHECK-LABEL: @cast_that_claims_an_arguments_size_stays(
// CHECK:         %[[KNOWN:.+]] = tensor.cast %arg0
// CHECK:         linalg.generic
// CHECK:           tensor.extract %[[KNOWN]][
func.func @cast_that_claims_an_arguments_size_stays(%x: tensor<?xf32>) -> tensor<8xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<8xf32>
  %1 = tx.abs %0 : tensor<8xf32>
  return %1 : tensor<8xf32>
}
