// RUN: tensor-opt %s --tx-cpu-vectorize="triple=x86_64-linux-gnu features=+avx512f" --canonicalize \
// RUN:   | FileCheck %s

// CHECK-LABEL: @dynamic_size_has_a_narrower_version(
// CHECK:         arith.negf {{.+}} : vector<16xf32>
// CHECK:       } else {
// CHECK:         arith.negf {{.+}} : vector<4xf32>
// CHECK:       } else {
// CHECK:         arith.negf {{.+}} : f32
func.func @dynamic_size_has_a_narrower_version(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %x[%i] : memref<?xf32>
    %1 = arith.negf %0 : f32
    memref.store %1, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @static_size_has_one_version(
// CHECK-NOT:     arith.negf
// CHECK:         arith.negf {{.+}} : vector<8xf32>
// CHECK-NOT:     arith.negf
func.func @static_size_has_one_version(%x: memref<15xf32>, %y: memref<15xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 15 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %x[%i] : memref<15xf32>
    %1 = arith.negf %0 : f32
    memref.store %1, %y[%i] : memref<15xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @narrow_result_is_packed_from_four_registers(
// CHECK:         vector<64xi32> to vector<64xi8>
func.func @narrow_result_is_packed_from_four_registers(%x: memref<1000xi32>, %y: memref<1000xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %x[%i] : memref<1000xi32>
    %1 = arith.trunci %0 : i32 to i8
    memref.store %1, %y[%i] : memref<1000xi8>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @long_vectors_do_not_overlap_much(
// CHECK:         vector<16xi32> to vector<16xi8>
func.func @long_vectors_do_not_overlap_much(%x: memref<65xi32>, %y: memref<65xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 65 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %x[%i] : memref<65xi32>
    %1 = arith.trunci %0 : i32 to i8
    memref.store %1, %y[%i] : memref<65xi8>
  } {tx.idempotent}
  return
}
