// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" --tx-fuse \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

// CHECK-LABEL: @before_and_after_a_loop(
// CHECK:         linalg.generic
// CHECK:           scf.for
// CHECK:             math.absf
// CHECK:             scf.yield
// CHECK:           math.sqrt
func.func @before_and_after_a_loop(%x: tensor<40x64xf32>) -> tensor<64xf32> {
  %0 = tx.abs %x : tensor<40x64xf32>
  %1 = tx.reduce sum %0 axes [0] : tensor<40x64xf32> -> tensor<64xf32>
  %2 = tx.sqrt %1 : tensor<64xf32>
  return %2 : tensor<64xf32>
}

// CHECK-LABEL: @blocks_and_lanes_stay_apart(
// CHECK:         linalg.generic {{.+}} : tensor<4x32xf64>)
// CHECK:         linalg.generic {{.+}} : tensor<f32>)
func.func @blocks_and_lanes_stay_apart(%x: tensor<65536xf32>) -> tensor<f32> {
  %0 = tx.reduce sum %x axes [0] : tensor<65536xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @loop_is_not_repeated(
// CHECK:         linalg.generic {{.+}} : tensor<64xf32>)
// CHECK:         linalg.generic {{.+}} : tensor<40x64xf32>)
// CHECK-NOT:       scf.for
// CHECK:         return
func.func @loop_is_not_repeated(%x: tensor<40x64xf32>) -> tensor<40x64xf32> {
  %0 = tx.reduce max %x axes [0] : tensor<40x64xf32> -> tensor<64xf32>
  %1 = tx.broadcast %0 to [40, 64] axes [1] : tensor<64xf32> -> tensor<40x64xf32>
  return %1 : tensor<40x64xf32>
}

// CHECK-LABEL: @unrolled_reads_pick_their_piece(
// CHECK:         linalg.generic
// CHECK:           tensor.extract %arg0
// CHECK:           tensor.extract %arg1
// CHECK-NOT:     tensor.insert_slice
func.func @unrolled_reads_pick_their_piece(%a: tensor<1x64xf32>, %b: tensor<1x64xf32>) -> tensor<64xf32> {
  %0 = tx.concat %a, %b axis 0 : tensor<1x64xf32>, tensor<1x64xf32> -> tensor<2x64xf32>
  %1 = tx.reduce max %0 axes [0] : tensor<2x64xf32> -> tensor<64xf32>
  return %1 : tensor<64xf32>
}

// CHECK-LABEL: @moving_reads_keep_the_concat(
// CHECK:         linalg.generic
// CHECK:         tensor.insert_slice
// CHECK:         linalg.generic
// CHECK:         tensor.insert_slice
// CHECK:         linalg.generic
func.func @moving_reads_keep_the_concat(%a: tensor<20x64xf32>, %b: tensor<20x64xf32>) -> tensor<64xf32> {
  %0 = tx.concat %a, %b axis 0 : tensor<20x64xf32>, tensor<20x64xf32> -> tensor<40x64xf32>
  %1 = tx.reduce max %0 axes [0] : tensor<40x64xf32> -> tensor<64xf32>
  return %1 : tensor<64xf32>
}
