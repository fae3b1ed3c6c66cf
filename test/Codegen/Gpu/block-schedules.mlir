// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg="strategy=gpu checks=clamp" --cse \
// RUN:   --tx-fuse=gpu --tx-bufferize --canonicalize --cse --canonicalize --tx-own-results \
// RUN:   --tx-gpu-place --tx-gpu-form-kernels --canonicalize --cse \
// RUN:   | tensor-opt --split-input-file | FileCheck %s

// A tile has 32 rows of 64 elements, and one more in each row.
// CHECK-LABEL: func.func @whole_tiles(
// CHECK:         gpu.launch_func {{.+}} blocks in (%c12, %c1, %c1) threads in (%c256,
// CHECK:       gpu.func @whole_tiles_transpose_0(
// CHECK-SAME:    workgroup(%[[TILE:.+]] : memref<2080xf32,
// CHECK-NOT:     scf.if
// CHECK-COUNT-8: memref.store %{{.+}}, %[[TILE]]
// CHECK:         gpu.barrier
// CHECK-COUNT-8: memref.load %[[TILE]]
// CHECK-NOT:     scf.if
// CHECK:         gpu.return
func.func @whole_tiles(%x: tensor<128x192xf32>) -> tensor<192x128xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<128x192xf32> -> tensor<192x128xf32>
  return %0 : tensor<192x128xf32>
}

// -----

// Only the stores are guarded, so all threads reach the barrier.
// CHECK-LABEL: gpu.func @dynamic_transpose_0(
// CHECK-NOT:     scf.if
// CHECK:         gpu.barrier
// CHECK:         scf.if
// CHECK:           memref.store
func.func @dynamic(%x: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %0 = tx.transpose %x [1, 0] : tensor<?x?xi8> -> tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// -----

// The other input is read in the order of the result.
// CHECK-LABEL: gpu.func @two_orders_transpose_0(
// CHECK-NOT:     arith.addf
// CHECK:         gpu.barrier
// CHECK:         arith.addf
func.func @two_orders(%x: tensor<64x64xf32>, %y: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<64x64xf32> -> tensor<64x64xf32>
  %1 = tx.add %0, %y : tensor<64x64xf32>
  return %1 : tensor<64x64xf32>
}

// -----

// CHECK-LABEL: gpu.func @few_channels_kernel_0(
// CHECK-NOT:     gpu.barrier
// CHECK:         gpu.return
func.func @few_channels(%x: tensor<640x3xf32>) -> tensor<3x640xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<640x3xf32> -> tensor<3x640xf32>
  return %0 : tensor<3x640xf32>
}

// -----

// CHECK-LABEL: gpu.func @whole_rows_move_kernel_0(
// CHECK-NOT:     gpu.barrier
// CHECK:         gpu.return
func.func @whole_rows_move(%x: tensor<40x50x64xf32>) -> tensor<50x40x64xf32> {
  %0 = tx.transpose %x [1, 0, 2] : tensor<40x50x64xf32> -> tensor<50x40x64xf32>
  return %0 : tensor<50x40x64xf32>
}

// -----

// Neighbouring threads are the lanes of a row.
// CHECK-LABEL: gpu.func @rows_reduce_0(
// CHECK-SAME:    workgroup(%[[TOTALS:.+]] : memref<288xf64,
// CHECK:         %[[LANE:.+]] = arith.subi
// CHECK:           scf.for %{{.+}} = %[[LANE]] to %c1000{{.*}} step %c32
// CHECK:             arith.negf
// CHECK:           memref.store %{{.+}}, %[[TOTALS]]
// CHECK-NEXT:    }
// CHECK-NEXT:    gpu.barrier
// CHECK:           scf.for %{{.+}} = %c0{{.*}} to %c32
// CHECK-NOT:         scf.for
// CHECK:             memref.load %[[TOTALS]]
func.func @rows(%x: tensor<9000x1000xf32>) -> tensor<9000xf32> {
  %0 = tx.neg %x : tensor<9000x1000xf32>
  %1 = tx.reduce sum %0 axes [1] : tensor<9000x1000xf32> -> tensor<9000xf32>
  return %1 : tensor<9000xf32>
}

// -----

// Neighbouring threads are in neighbouring columns.
// CHECK-LABEL: gpu.func @columns_reduce_0(
// CHECK:         %[[LANE:.+]] = arith.divui %{{.+}}, %c32
// CHECK:           scf.for %{{.+}} = %[[LANE]] to %c400{{.*}} step %c8
// CHECK:         gpu.barrier
func.func @columns(%x: tensor<400x1000xi32>) -> tensor<1000xi32> {
  %0 = tx.reduce max %x axes [0] : tensor<400x1000xi32> -> tensor<1000xi32>
  return %0 : tensor<1000xi32>
}

// -----

// CHECK-LABEL: gpu.func @short_rows_kernel_0(
// CHECK-NOT:     gpu.barrier
// CHECK:         gpu.return
func.func @short_rows(%x: tensor<1000x5xi32>) -> tensor<1000xi32> {
  %0 = tx.reduce max %x axes [1] : tensor<1000x5xi32> -> tensor<1000xi32>
  return %0 : tensor<1000xi32>
}

// -----

// CHECK-LABEL: gpu.func @inverse_scatter_1(
// CHECK-NOT:     memref.store
// CHECK:         memref.atomic_rmw maxs {{.+}} (i32, memref<?xi32>)
// CHECK-NOT:     memref.store
// CHECK:         gpu.return
func.func @inverse(%p: tensor<1000xi64>) -> tensor<1000xi64> {
  %0 = tx.invert_permutation %p : tensor<1000xi64>
  return %0 : tensor<1000xi64>
}
