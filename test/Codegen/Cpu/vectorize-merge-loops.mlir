// RUN: tensor-opt %s --tx-cpu-vectorize=vector-bits=256 | FileCheck %s

// CHECK-LABEL: @independent_loops_merge(
// CHECK:         scf.for {{.+}} -> (vector<8xf32>, vector<8xf32>)
func.func @independent_loops_merge(%x: memref<?x?xf32>, %w: memref<?x?xf32>, %y: memref<8xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %first = scf.for %k = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {
      %v = memref.load %x[%k, %i] : memref<?x?xf32>
      %next = arith.addf %total, %v : f32
      scf.yield %next : f32
    }
    %square = arith.mulf %first, %first : f32
    %second = scf.for %k = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {
      %v = memref.load %w[%k, %i] : memref<?x?xf32>
      %next = arith.addf %total, %v : f32
      scf.yield %next : f32
    }
    %sum = arith.addf %square, %second : f32
    memref.store %sum, %y[%i] : memref<8xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @second_needs_the_first(
// CHECK-COUNT-2: scf.for {{.+}} -> (vector<8xf32>)
func.func @second_needs_the_first(%x: memref<?x?xf32>, %w: memref<?x?xf32>, %y: memref<8xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %first = scf.for %k = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {
      %v = memref.load %x[%k, %i] : memref<?x?xf32>
      %next = arith.addf %total, %v : f32
      scf.yield %next : f32
    }
    %square = arith.mulf %first, %first : f32
    %second = scf.for %k = %c0 to %n step %c1 iter_args(%total = %square) -> f32 {
      %v = memref.load %w[%k, %i] : memref<?x?xf32>
      %next = arith.addf %total, %v : f32
      scf.yield %next : f32
    }
    %sum = arith.addf %square, %second : f32
    memref.store %sum, %y[%i] : memref<8xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @bounds_differ(
// CHECK-COUNT-2: scf.for {{.+}} -> (vector<8xf32>)
func.func @bounds_differ(%x: memref<?x?xf32>, %w: memref<?x?xf32>, %y: memref<8xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %first = scf.for %k = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {
      %v = memref.load %x[%k, %i] : memref<?x?xf32>
      %next = arith.addf %total, %v : f32
      scf.yield %next : f32
    }
    %square = arith.mulf %first, %first : f32
    %second = scf.for %k = %c0 to %m step %c1 iter_args(%total = %zero) -> f32 {
      %v = memref.load %w[%k, %i] : memref<?x?xf32>
      %next = arith.addf %total, %v : f32
      scf.yield %next : f32
    }
    %sum = arith.addf %square, %second : f32
    memref.store %sum, %y[%i] : memref<8xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @nests_merge_at_each_depth(
// CHECK-COUNT-2: scf.for {{.+}} -> (vector<8xf32>, vector<8xf32>)
func.func @nests_merge_at_each_depth(%x: memref<?x?xf32>, %w: memref<?x?xf32>, %y: memref<8xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %first = scf.for %j = %c0 to %m step %c1 iter_args(%outer = %zero) -> f32 {
      %row = scf.for %k = %c0 to %n step %c1 iter_args(%total = %outer) -> f32 {
        %v = memref.load %x[%k, %i] : memref<?x?xf32>
        %next = arith.addf %total, %v : f32
        scf.yield %next : f32
      }
      scf.yield %row : f32
    }
    %second = scf.for %j = %c0 to %m step %c1 iter_args(%outer = %zero) -> f32 {
      %row = scf.for %k = %c0 to %n step %c1 iter_args(%total = %outer) -> f32 {
        %v = memref.load %w[%k, %i] : memref<?x?xf32>
        %next = arith.addf %total, %v : f32
        scf.yield %next : f32
      }
      scf.yield %row : f32
    }
    %sum = arith.addf %first, %second : f32
    memref.store %sum, %y[%i] : memref<8xf32>
  } {tx.idempotent}
  return
}
