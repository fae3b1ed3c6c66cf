// RUN: tensor-opt %s --tx-cpu-vectorize=features=+avx2 | FileCheck %s

// CHECK-LABEL: @four_neighbours(
// CHECK:         scf.for
// CHECK-COUNT-8: vector.load {{.+}} vector<4xf32>
// CHECK:         vector.shuffle {{.+}} [0, 8, 1, 9, 4, 12, 5, 13]
// CHECK-NOT:     memref.load
// CHECK:       } else {
func.func @four_neighbours(%x: memref<?x64xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %a = memref.load %x[%i, %c0] : memref<?x64xf32>
    %b = memref.load %x[%i, %c1] : memref<?x64xf32>
    %c = memref.load %x[%i, %c2] : memref<?x64xf32>
    %d = memref.load %x[%i, %c3] : memref<?x64xf32>
    %ab = arith.addf %a, %b : f32
    %cd = arith.addf %c, %d : f32
    %v = arith.addf %ab, %cd : f32
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// A fourth element might be outside the buffer, so two pairs overlap.
// CHECK-LABEL: @three_neighbours(
// CHECK-NOT:      vector.load {{.+}} vector<4xf32>
// CHECK-COUNT-16: vector.load {{.+}} vector<2xf32>
// CHECK-NOT:      vector.load {{.+}} vector<4xf32>
func.func @three_neighbours(%x: memref<?x?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %a = memref.load %x[%i, %c0] : memref<?x?xf32>
    %b = memref.load %x[%i, %c1] : memref<?x?xf32>
    %c = memref.load %x[%i, %c2] : memref<?x?xf32>
    %ab = arith.addf %a, %b : f32
    %v = arith.addf %ab, %c : f32
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @all_channels(
// CHECK:         %[[ALL:.+]] = vector.load {{.+}} vector<16xf32>
// CHECK:         vector.shuffle %[[ALL]], %[[ALL]] [0, 2, 4, 6, 8, 10, 12, 14]
// CHECK:         vector.shuffle %[[ALL]], %[[ALL]] [1, 3, 5, 7, 9, 11, 13, 15]
func.func @all_channels(%x: memref<?x2xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %a = memref.load %x[%i, %c0] : memref<?x2xf32>
    %b = memref.load %x[%i, %c1] : memref<?x2xf32>
    %v = arith.addf %a, %b : f32
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @no_neighbour(
// CHECK-NOT:     vector.load
// CHECK:         vector.from_elements
// CHECK-NOT:     vector.load
func.func @no_neighbour(%x: memref<?x?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %a = memref.load %x[%i, %c0] : memref<?x?xf32>
    %b = memref.load %x[%i, %c2] : memref<?x?xf32>
    %v = arith.addf %a, %b : f32
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}
