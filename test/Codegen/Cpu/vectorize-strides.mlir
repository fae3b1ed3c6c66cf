// RUN: tensor-opt %s --tx-cpu-vectorize=features=+avx2 | FileCheck %s

// CHECK-LABEL: @contiguous(
// CHECK:         %[[V:.+]] = vector.load
// CHECK-NOT:     vector.shuffle
// CHECK:         vector.store %[[V]]
func.func @contiguous(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @reversed(
// CHECK:         vector.load
// CHECK:         vector.shuffle {{.+}} [15, 14, 13, 12, 11, 10, 9, 8]
func.func @reversed(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %at = arith.subi %n, %i : index
    %v = memref.load %x[%at] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// The second load starts at 7, so that it ends with the last lane's element.
// CHECK-LABEL: @stride_2(
// CHECK-NOT:     memref.load
// CHECK:         vector.shuffle {{.+}} [8, 10, 12, 14, 4, 5, 6, 7]
// CHECK:         vector.shuffle {{.+}} [0, 1, 2, 3, 9, 11, 13, 15]
func.func @stride_2(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %at = arith.muli %i, %c2 : index
    %v = memref.load %x[%at] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @long_stride(
// CHECK-NOT:     vector.load
// CHECK-COUNT-8: memref.load
// CHECK:         vector.store
func.func @long_stride(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %at = arith.muli %i, %c5 : index
    %v = memref.load %x[%at] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @unknown_stride(
// CHECK-NOT:     vector.load
// CHECK-COUNT-8: memref.load
// CHECK:         vector.store
func.func @unknown_stride(%x: memref<?x?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i, %c0] : memref<?x?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// A vector of `i1` is packed into bits, while a buffer has a byte for each.
// CHECK-LABEL: @booleans(
// CHECK-NOT:     vector.{{load|store}} {{.+}}xi1>
// CHECK:         return
func.func @booleans(%x: memref<?xi1>, %y: memref<?xi1>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xi1>
    memref.store %v, %y[%i] : memref<?xi1>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @interleaved_stores(
// CHECK:         %[[ALL:.+]] = vector.shuffle {{.+}} [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]
// CHECK:         vector.store %[[ALL]]
// CHECK-NEXT:    }
func.func @interleaved_stores(%x: memref<?xf32>, %y: memref<?x2xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    %w = arith.negf %v : f32
    memref.store %v, %y[%i, %c0] : memref<?x2xf32>
    memref.store %w, %y[%i, %c1] : memref<?x2xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @stores_with_a_gap(
// CHECK-NOT:     vector.store
// CHECK-COUNT-16: memref.store
// CHECK:         } else {
func.func @stores_with_a_gap(%x: memref<?xf32>, %y: memref<?x3xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    %w = arith.negf %v : f32
    memref.store %v, %y[%i, %c0] : memref<?x3xf32>
    memref.store %w, %y[%i, %c1] : memref<?x3xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @stores_out_of_order(
// CHECK-NOT:     vector.store
// CHECK-COUNT-16: memref.store
// CHECK:         } else {
func.func @stores_out_of_order(%x: memref<?xf32>, %y: memref<?x2xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    %w = arith.negf %v : f32
    memref.store %v, %y[%i, %c1] : memref<?x2xf32>
    memref.store %w, %y[%i, %c0] : memref<?x2xf32>
  } {tx.idempotent}
  return
}
