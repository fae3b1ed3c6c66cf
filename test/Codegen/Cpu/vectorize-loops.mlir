// RUN: tensor-opt %s --tx-cpu-vectorize=features=+avx2 | FileCheck %s

// The weight is the same in all lanes, yet cannot leave the inner loop.
// CHECK-LABEL: @lanes_share_a_loop(
// CHECK:         %[[SUM:.+]] = scf.for %[[K:[a-z0-9]+]] = {{.+}} -> (vector<8xf32>)
// CHECK:           memref.load %arg1[%[[K]]]
// CHECK:           vector.load
// CHECK:         vector.store %[[SUM]]
func.func @lanes_share_a_loop(%x: memref<?x?xf32>, %w: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %sum = scf.for %k = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {
      %weight = memref.load %w[%k] : memref<?xf32>
      %v = memref.load %x[%k, %i] : memref<?x?xf32>
      %term = arith.mulf %weight, %v : f32
      %next = arith.addf %total, %term : f32
      scf.yield %next : f32
    }
    memref.store %sum, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @bounds_differ_between_lanes(
// CHECK-NOT:     vector
func.func @bounds_differ_between_lanes(%x: memref<?x?xf32>, %w: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %sum = scf.for %k = %c0 to %i step %c1 iter_args(%total = %zero) -> f32 {
      %weight = memref.load %w[%k] : memref<?xf32>
      %v = memref.load %x[%k, %i] : memref<?x?xf32>
      %term = arith.mulf %weight, %v : f32
      %next = arith.addf %total, %term : f32
      scf.yield %next : f32
    }
    memref.store %sum, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}
