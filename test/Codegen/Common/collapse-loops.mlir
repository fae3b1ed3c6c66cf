// RUN: tensor-opt %s --convert-tx-to-linalg=checks=clamp --tx-fuse --tx-bufferize --canonicalize --cse \
// RUN:   --tx-collapse-loops --canonicalize | FileCheck %s

// CHECK-LABEL: @elementwise(
// CHECK:         outs(%{{.+}} : memref<105xf32>)
// CHECK:           memref.load {{.+}} : memref<105xf32>
func.func @elementwise(%x: tensor<5x1x7x3xf32>) -> tensor<5x1x7x3xf32> {
  %0 = tx.neg %x : tensor<5x1x7x3xf32>
  return %0 : tensor<5x1x7x3xf32>
}

// CHECK-LABEL: @both_reversed(
// CHECK:         outs(%{{.+}} : memref<5x21xf32>)
func.func @both_reversed(%x: tensor<5x7x3xf32>) -> tensor<5x7x3xf32> {
  %0 = tx.slice %x [0, 6, 2] [5, 7, 3] [1, -1, -1] : tensor<5x7x3xf32> -> tensor<5x7x3xf32>
  return %0 : tensor<5x7x3xf32>
}

// CHECK-LABEL: @one_reversed(
// CHECK-NOT:     memref.reinterpret_cast
// CHECK:         return
func.func @one_reversed(%x: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %0 = tx.slice %x [0, 4] [7, 5] [1, -1] : tensor<7x5xf32> -> tensor<7x5xf32>
  return %0 : tensor<7x5xf32>
}

// CHECK-LABEL: @stride_that_divides_the_row(
// CHECK:         outs(%{{.+}} : memref<21xf32>)
func.func @stride_that_divides_the_row(%x: tensor<7x6xf32>) -> tensor<7x3xf32> {
  %0 = tx.slice %x [0, 1] [7, 3] [1, 2] : tensor<7x6xf32> -> tensor<7x3xf32>
  return %0 : tensor<7x3xf32>
}

// CHECK-LABEL: @part_of_each_row(
// CHECK-NOT:     memref.reinterpret_cast
// CHECK:         return
func.func @part_of_each_row(%x: tensor<7x6xf32>) -> tensor<7x5xf32> {
  %0 = tx.slice %x [0, 0] [7, 5] [1, 1] : tensor<7x6xf32> -> tensor<7x5xf32>
  return %0 : tensor<7x5xf32>
}

// CHECK-LABEL: @plane_of_a_transposition(
// CHECK:         outs(%{{.+}} : memref<2x35x8xf32>)
// CHECK:           memref.load {{.+}} : memref<2x8x35xf32>
func.func @plane_of_a_transposition(%x: tensor<2x8x5x7xf32>) -> tensor<2x5x7x8xf32> {
  %0 = tx.transpose %x [0, 2, 3, 1] : tensor<2x8x5x7xf32> -> tensor<2x5x7x8xf32>
  return %0 : tensor<2x5x7x8xf32>
}

// CHECK-LABEL: @outer_loops_gain_nothing(
// CHECK-NOT:     memref.reinterpret_cast
// CHECK:         return
func.func @outer_loops_gain_nothing(%x: tensor<2x3x9xf32>) -> tensor<2x3x8xf32> {
  %0 = tx.slice %x [0, 0, 0] [2, 3, 8] [1, 1, 1] : tensor<2x3x9xf32> -> tensor<2x3x8xf32>
  return %0 : tensor<2x3x8xf32>
}

// CHECK-LABEL: @sizes_known_to_be_equal(
// CHECK-NOT:     arith.select
// CHECK:         outs(%{{.+}} : memref<?xf32>)
func.func @sizes_known_to_be_equal(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tx.neg %x : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @sizes_tested_at_run_time(
// CHECK-SAME:    %[[W:[^:]+]]: index)
// CHECK:         %[[JOINS:.+]] = arith.cmpi eq, %{{.+}}, %[[W]]
// CHECK:         arith.select %[[JOINS]], %c7, %c1
// CHECK:         arith.select %[[JOINS]], %c1, %c7
// CHECK:         outs(%{{.+}} : memref<?x?xf32>)
// CHECK:           memref.load {{.+}} : memref<?xf32>
func.func @sizes_tested_at_run_time(%x: tensor<7x?xf32>, %w: index) -> tensor<7x?xf32> {
  %0 = tx.slice %x [0, 0] [7, %w] [1, 1] : tensor<7x?xf32> -> tensor<7x?xf32>
  return %0 : tensor<7x?xf32>
}

#same = affine_map<(i, j) -> (i, j)>
#rows = {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @index_is_a_value(
// CHECK-NOT:     memref.reinterpret_cast
// CHECK:         return
func.func @index_is_a_value(%y: memref<7x5xi64>) {
  linalg.generic #rows outs(%y : memref<7x5xi64>) {
  ^bb0(%out: i64):
    %j = linalg.index 1 : index
    %v = arith.index_cast %j : index to i64
    linalg.yield %v : i64
  }
  return
}

// CHECK-LABEL: @output_has_gaps(
// CHECK-NOT:     memref.reinterpret_cast
// CHECK:         return
func.func @output_has_gaps(%y: memref<7x5xf32, strided<[6, 1]>>, %v: f32) {
  linalg.generic #rows outs(%y : memref<7x5xf32, strided<[6, 1]>>) {
  ^bb0(%out: f32):
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: @output_keeps_its_offset(
// CHECK:         outs(%{{.+}} : memref<35xf32, strided<[2], offset: 3>>)
func.func @output_keeps_its_offset(%y: memref<7x5xf32, strided<[10, 2], offset: 3>>, %v: f32) {
  linalg.generic #rows outs(%y : memref<7x5xf32, strided<[10, 2], offset: 3>>) {
  ^bb0(%out: f32):
    linalg.yield %v : f32
  }
  return
}
