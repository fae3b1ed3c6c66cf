// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// The loops work in place: nothing is copied, and no loop allocates.
// RUN: tensor-opt %t --cse --tx-fuse --tx-bufferize --cse --canonicalize | FileCheck %s --check-prefix=BUFFERS --implicit-check-not=memref.copy --implicit-check-not='{{^      +%.+ = memref.alloc}}' --strict-whitespace
// BUFFERS: memref.store

// CHECK-LABEL: @long_sum_adds_in_f64(
// CHECK:         iterator_types = ["reduction", "parallel", "reduction"]
// CHECK-SAME:    outs({{.+}} : tensor<20xf64>)
// CHECK:         arith.addf {{.+}} : f64
// CHECK:         arith.truncf
func.func @long_sum_adds_in_f64(%x: tensor<?x20x30xf32>) -> tensor<20xf32> {
  %0 = tx.reduce sum %x axes [2, 0] : tensor<?x20x30xf32> -> tensor<20xf32>
  return %0 : tensor<20xf32>
}

// CHECK-LABEL: @short_sum_is_unrolled(
// CHECK-NOT:     "reduction"
// CHECK-NOT:     f64
// CHECK:         return
func.func @short_sum_is_unrolled(%x: tensor<3x?xf32>) -> tensor<?xf32> {
  %0 = tx.reduce sum %x axes [0] : tensor<3x?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @max_keeps_nan(
// CHECK:         arith.constant 0xFF800000 : f32
// CHECK:         arith.maximumf
func.func @max_keeps_nan(%x: tensor<?xf32>) -> tensor<f32> {
  %0 = tx.reduce max %x axes [0] : tensor<?xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @unsigned_min(
// CHECK:         arith.constant -1 : i8
// CHECK:         arith.minui
func.func @unsigned_min(%x: tensor<?xui8>) -> tensor<ui8> {
  %0 = tx.reduce min %x axes [0] : tensor<?xui8> -> tensor<ui8>
  return %0 : tensor<ui8>
}

// CHECK-LABEL: @arg_reduce_checks_its_axis(
// CHECK:         cf.assert {{.+}} axis 0 is empty
// CHECK:         iterator_types = ["reduction", "parallel"]
// CHECK-SAME:    outs({{.+}} : tensor<7xi32>, tensor<7xi64>)
func.func @arg_reduce_checks_its_axis(%x: tensor<?x7xf32>) -> tensor<7xi64> {
  %0 = tx.arg_reduce largest %x axis 0 : tensor<?x7xf32> -> tensor<7xi64>
  return %0 : tensor<7xi64>
}

// CHECK-LABEL: @matmul_has_a_contiguous_inner_loop(
// CHECK:         cf.assert {{.+}} columns
// CHECK:         iterator_types = ["parallel", "reduction", "parallel"]
func.func @matmul_has_a_contiguous_inner_loop(%a: tensor<5x?xi32>, %b: tensor<?x6xi32>) -> tensor<5x6xi32> {
  %0 = tx.matmul %a, %b : tensor<5x?xi32>, tensor<?x6xi32> -> tensor<5x6xi32>
  return %0 : tensor<5x6xi32>
}

// CHECK-LABEL: @short_matmul_is_unrolled(
// CHECK-NOT:     "reduction"
// CHECK:         return
func.func @short_matmul_is_unrolled(%a: tensor<?x3xf32>, %b: tensor<3x3xf32>) -> tensor<?x3xf32> {
  %0 = tx.matmul %a, %b : tensor<?x3xf32>, tensor<3x3xf32> -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}
