// RUN: tensor-opt %s --tx-cpu-vectorize=features=+avx2 | FileCheck %s

// CHECK-LABEL: @row_is_computed(
// CHECK:         memref.prefetch
func.func @row_is_computed(%x: memref<64x64xf32>, %rows: memref<64xindex>, %y: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %row = memref.load %rows[%i] : memref<64xindex>
    %v = memref.load %x[%row, %i] : memref<64x64xf32>
    memref.store %v, %y[%i] : memref<64xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @row_is_fixed(
// CHECK-NOT:     memref.prefetch
// CHECK:         vector.store
func.func @row_is_fixed(%x: memref<64x64xf32>, %columns: memref<64xindex>, %y: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %column = memref.load %columns[%i] : memref<64xindex>
    %v = memref.load %x[%c1, %column] : memref<64x64xf32>
    memref.store %v, %y[%i] : memref<64xf32>
  } {tx.idempotent}
  return
}
