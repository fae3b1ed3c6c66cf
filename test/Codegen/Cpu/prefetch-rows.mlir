// RUN: tensor-opt %s --tx-cpu-prefetch-rows --canonicalize | FileCheck %s --implicit-check-not=memref.prefetch

// CHECK-LABEL: @picked_row(
// CHECK:         scf.for %[[I:.+]] = %c0 to %c50
// CHECK:           %[[AHEAD:.+]] = arith.addi %[[I]], %c4
// CHECK:           %[[INSIDE:.+]] = arith.minui %[[AHEAD]], %c49
// CHECK:           %[[START:.+]] = memref.load %arg1[%[[INSIDE]]]
// CHECK:           scf.for %[[J:.+]] = %c0 to %c256
// CHECK:             %[[AT:.+]] = arith.addi %[[START]], %[[J]]
// CHECK:             memref.prefetch %arg0[%[[AT]]]
func.func @picked_row(%x: memref<?xf32>, %table: memref<50xindex>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c50 = arith.constant 50 : index
  %c256 = arith.constant 256 : index
  scf.for %i = %c0 to %c50 step %c1 {
    %start = memref.load %table[%i] : memref<50xindex>
    scf.for %j = %c0 to %c256 step %c8 {
      %at = arith.addi %start, %j : index
      %v = vector.load %x[%at] : memref<?xf32>, vector<8xf32>
      vector.store %v, %y[%j] : memref<?xf32>, vector<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @stays_in_the_cache(
func.func @stays_in_the_cache(%x: memref<4096xf32>, %table: memref<50xindex>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c50 = arith.constant 50 : index
  %c256 = arith.constant 256 : index
  scf.for %i = %c0 to %c50 step %c1 {
    %start = memref.load %table[%i] : memref<50xindex>
    scf.for %j = %c0 to %c256 step %c8 {
      %at = arith.addi %start, %j : index
      %v = vector.load %x[%at] : memref<4096xf32>, vector<8xf32>
      vector.store %v, %y[%j] : memref<?xf32>, vector<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @row_is_counted(
func.func @row_is_counted(%x: memref<?xf32>, %table: memref<50xindex>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c50 = arith.constant 50 : index
  %c256 = arith.constant 256 : index
  scf.for %i = %c0 to %c50 step %c1 {
    %start = memref.load %table[%i] : memref<50xindex>
    scf.for %j = %c0 to %c256 step %c8 {
      %at = arith.addi %i, %j : index
      %v = vector.load %x[%at] : memref<?xf32>, vector<8xf32>
      vector.store %v, %y[%j] : memref<?xf32>, vector<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @divisor_from_the_table(
func.func @divisor_from_the_table(%x: memref<?xf32>, %table: memref<50xindex>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c50 = arith.constant 50 : index
  %c256 = arith.constant 256 : index
  scf.for %i = %c0 to %c50 step %c1 {
    %start = memref.load %table[%i] : memref<50xindex>
    scf.for %j = %c0 to %c256 step %c8 {
      %at = arith.divui %j, %start : index
      %v = vector.load %x[%at] : memref<?xf32>, vector<8xf32>
      vector.store %v, %y[%j] : memref<?xf32>, vector<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @taps_of_a_filter(
func.func @taps_of_a_filter(%x: memref<?xf32>, %table: memref<50xindex>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c50 = arith.constant 50 : index
  %c256 = arith.constant 256 : index
  scf.for %i = %c0 to %c50 step %c1 {
    %start = memref.load %table[%i] : memref<50xindex>
    scf.for %j = %c0 to %c256 step %c8 {
      %at = arith.addi %start, %j : index
      %below = arith.addi %at, %c256 : index
      %a = vector.load %x[%at] : memref<?xf32>, vector<8xf32>
      %b = vector.load %x[%below] : memref<?xf32>, vector<8xf32>
      %v = arith.addf %a, %b : vector<8xf32>
      vector.store %v, %y[%j] : memref<?xf32>, vector<8xf32>
    }
  }
  return
}
