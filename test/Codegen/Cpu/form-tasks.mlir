// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg=checks=clamp --tx-fuse --tx-bufferize \
// RUN:   --canonicalize --tx-cpu-form-tasks --cse | FileCheck %s --implicit-check-not=linalg.

// CHECK-LABEL: func.func @rows_are_shared_out(
// CHECK:         call @rows_are_shared_out_task0(%c0, %c30, {{.+}}) {tx.parallel}
// CHECK:       func.func private @rows_are_shared_out_task0(
// CHECK:         scf.for
// CHECK:           scf.parallel (%{{.+}}) = (%c0) to (%c64)
// CHECK:             memref.load
// CHECK:           } {tx.idempotent}
func.func @rows_are_shared_out(%x: tensor<5x6x65xf32>) -> tensor<5x6x64xf32> {
  %0 = tx.slice %x [0, 0, 0] [5, 6, 64] [1, 1, 1] : tensor<5x6x65xf32> -> tensor<5x6x64xf32>
  return %0 : tensor<5x6x64xf32>
}

// -----

// CHECK-LABEL: func.func @tiny_axis_is_unrolled(
// CHECK:         scf.parallel (%{{.+}}) = (%c0) to (%c64)
// CHECK-COUNT-3:   memref.store
// CHECK-NEXT:      scf.reduce
func.func @tiny_axis_is_unrolled(%x: tensor<64x4xf32>) -> tensor<64x3xf32> {
  %0 = tx.slice %x [0, 0] [64, 3] [1, 1] : tensor<64x4xf32> -> tensor<64x3xf32>
  return %0 : tensor<64x3xf32>
}

// -----

// CHECK-LABEL: func.func @longer_axis_is_not(
// CHECK:         scf.parallel (%{{.+}}) = (%c0) to (%c5)
// CHECK:           memref.store
// CHECK-NEXT:      scf.reduce
func.func @longer_axis_is_not(%x: tensor<64x6xf32>) -> tensor<64x5xf32> {
  %0 = tx.slice %x [0, 0] [64, 5] [1, 1] : tensor<64x6xf32> -> tensor<64x5xf32>
  return %0 : tensor<64x5xf32>
}

// -----

// CHECK-LABEL: func.func @long_row_is_cut_into_blocks(
// CHECK:         call @{{.+}}(%c0, %c3,
func.func @long_row_is_cut_into_blocks(%x: tensor<12289xf32>) -> tensor<12289xf32> {
  %0 = tx.neg %x : tensor<12289xf32>
  return %0 : tensor<12289xf32>
}

// -----

// CHECK-LABEL: func.func @row_of_less_than_two_blocks_is_not(
// CHECK:         call @{{.+}}(%c0, %c1,
// CHECK:         scf.parallel (%{{.+}}) = (%c0) to (%c8191)
func.func @row_of_less_than_two_blocks_is_not(%x: tensor<8191xf32>) -> tensor<8191xf32> {
  %0 = tx.neg %x : tensor<8191xf32>
  return %0 : tensor<8191xf32>
}

// -----

// CHECK-LABEL: func.func @whole_rows_are_one(
// CHECK:         scf.parallel (%{{.+}}) = (%c0) to (%c320)
func.func @whole_rows_are_one(%x: tensor<64x5xf32>) -> tensor<64x5xf32> {
  %0 = tx.neg %x : tensor<64x5xf32>
  return %0 : tensor<64x5xf32>
}

// -----

// CHECK-LABEL: func.func @many_rows_need_no_blocks(
// CHECK:         call @{{.+}}(%c0, %c256,
func.func @many_rows_need_no_blocks(%x: tensor<256x9001xf32>) -> tensor<256x9000xf32> {
  %0 = tx.slice %x [0, 0] [256, 9000] [1, 1] : tensor<256x9001xf32> -> tensor<256x9000xf32>
  return %0 : tensor<256x9000xf32>
}

// -----

// CHECK-LABEL: func.func @rank_0_needs_no_task(
// CHECK-NOT:     call
// CHECK:         arith.negf
// CHECK-NEXT:    memref.store
// CHECK-NEXT:    return
func.func @rank_0_needs_no_task(%x: tensor<f32>) -> tensor<f32> {
  %0 = tx.neg %x : tensor<f32>
  return %0 : tensor<f32>
}

// -----

// CHECK-LABEL: func.func @empty_kernel_is_dropped(
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    return
func.func @empty_kernel_is_dropped(%x: tensor<9x0xf32>) -> tensor<9x0xf32> {
  %0 = tx.neg %x : tensor<9x0xf32>
  return %0 : tensor<9x0xf32>
}
