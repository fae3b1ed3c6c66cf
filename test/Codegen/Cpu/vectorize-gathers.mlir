// RUN: tensor-opt %s --tx-cpu-vectorize=features=+avx2 --cse \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: tensor-opt %s --tx-cpu-vectorize=features=+sse2 --cse \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SSE2 --implicit-check-not=llvm.x86

// Offsets have 32 bits, so a larger buffer takes the scalar loop.
// CHECK-LABEL: @window_in_one_row(
// CHECK:         arith.constant 2147483647 : index
// CHECK:         scf.for
// AVX2:            llvm.x86.avx2.perm
// CHECK:           vector.store
func.func @window_in_one_row(%x: memref<?x?xf32>, %y: memref<?xf32>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %v = memref.load %x[%n, %at] : memref<?x?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @no_window_across_rows(
// CHECK-NOT:     llvm.x86
// CHECK:         vector.store
func.func @no_window_across_rows(%x: memref<?x?xf32>, %y: memref<?xf32>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %v = memref.load %x[%at, %n] : memref<?x?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @no_window_of_doubles(
// CHECK-NOT:     llvm.x86
// CHECK:         vector.store
func.func @no_window_of_doubles(%x: memref<?xf64>, %y: memref<?xf64>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %v = memref.load %x[%at] : memref<?xf64>
    memref.store %v, %y[%i] : memref<?xf64>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @neighbours_load_as_pairs(
// SSE2:          vector.load {{.+}} vector<2xf32>
// CHECK:         vector.store
func.func @neighbours_load_as_pairs(%x: memref<?xf32>, %y: memref<?xf32>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %distance = arith.constant 1 : i32
    %next = arith.addi %tap, %distance overflow<nsw> : i32
    %after = arith.index_cast %next : i32 to index
    %low = memref.load %x[%at] : memref<?xf32>
    %high = memref.load %x[%after] : memref<?xf32>
    %v = arith.addf %low, %high : f32
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @distant_taps_do_not(
// CHECK-NOT:     vector.load {{.+}} vector<2xf32>
// CHECK:         vector.store
func.func @distant_taps_do_not(%x: memref<?xf32>, %y: memref<?xf32>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %distance = arith.constant 2 : i32
    %next = arith.addi %tap, %distance overflow<nsw> : i32
    %after = arith.index_cast %next : i32 to index
    %low = memref.load %x[%at] : memref<?xf32>
    %high = memref.load %x[%after] : memref<?xf32>
    %v = arith.addf %low, %high : f32
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @taps_that_may_wrap_do_not(
// CHECK-NOT:     vector.load {{.+}} vector<2xf32>
// CHECK:         vector.store
func.func @taps_that_may_wrap_do_not(%x: memref<?xf32>, %y: memref<?xf32>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %distance = arith.constant 1 : i32
    %next = arith.addi %tap, %distance : i32
    %after = arith.index_cast %next : i32 to index
    %low = memref.load %x[%at] : memref<?xf32>
    %high = memref.load %x[%after] : memref<?xf32>
    %v = arith.addf %low, %high : f32
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @index_from_the_same_buffer(
// CHECK:         vector.store
func.func @index_from_the_same_buffer(%x: memref<?xi32>, %y: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %square = arith.muli %i, %i : index
    %tap = memref.load %x[%square] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %v = memref.load %x[%at] : memref<?xi32>
    memref.store %v, %y[%i] : memref<?xi32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @longer_row_has_two(
// AVX2:          vector.load {{.+}} vector<16xf32>
// AVX2-COUNT-2:  llvm.x86.avx2.perm
func.func @longer_row_has_two(%x: memref<128xf32>, %y: memref<64xf32>, %taps: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<64xi32>
    %at = arith.index_cast %tap : i32 to index
    %v = memref.load %x[%at] : memref<128xf32>
    memref.store %v, %y[%i] : memref<64xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @long_row_has_none(
// CHECK-NOT:     llvm.x86
// CHECK:         vector.store
func.func @long_row_has_none(%x: memref<512xf32>, %y: memref<64xf32>, %taps: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<64xi32>
    %at = arith.index_cast %tap : i32 to index
    %v = memref.load %x[%at] : memref<512xf32>
    memref.store %v, %y[%i] : memref<64xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @channels_load_together(
// CHECK:         vector.load {{.+}} vector<4xi8>
func.func @channels_load_together(%x: memref<?x4xi8>, %y: memref<?xi8>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %red = memref.load %x[%at, %c0] : memref<?x4xi8>
    %green = memref.load %x[%at, %c1] : memref<?x4xi8>
    %v = arith.addi %red, %green : i8
    memref.store %v, %y[%i] : memref<?xi8>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @channels_of_a_wide_pixel_do_not(
// CHECK-NOT:     vector.load {{.+}} vector<4xi8>
// CHECK:         vector.load {{.+}} vector<1xi8>
func.func @channels_of_a_wide_pixel_do_not(%x: memref<?x8xi8>, %y: memref<?xi8>, %n: index, %taps: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %tap = memref.load %taps[%i] : memref<?xi32>
    %at = arith.index_cast %tap : i32 to index
    %red = memref.load %x[%at, %c0] : memref<?x8xi8>
    %green = memref.load %x[%at, %c1] : memref<?x8xi8>
    %v = arith.addi %red, %green : i8
    memref.store %v, %y[%i] : memref<?xi8>
  } {tx.idempotent}
  return
}
