// RUN: tensor-opt %s --tx-cpu-unswitch | FileCheck %s

// CHECK-LABEL: @loaded_condition(
// CHECK:         %[[RUNS:.+]] = arith.cmpi sgt, %arg3, %c0
// CHECK:         scf.if %[[RUNS]]
// CHECK-NEXT:      %[[FLAG:.+]] = memref.load %arg0
// CHECK-NEXT:      scf.if %[[FLAG]]
// CHECK:             scf.parallel
// CHECK-NEXT:          memref.load %arg1
// CHECK-NEXT:          memref.store
// CHECK:           else
// CHECK:             scf.parallel
// CHECK-NEXT:          memref.store %arg4
func.func @loaded_condition(%flags: memref<?xi1>, %x: memref<?xf32>, %y: memref<?xf32>, %n: index, %fill: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %flag = memref.load %flags[%c0] : memref<?xi1>
    %0 = scf.if %flag -> f32 {
      %1 = memref.load %x[%i] : memref<?xf32>
      scf.yield %1 : f32
    } else {
      scf.yield %fill : f32
    }
    memref.store %0, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @condition_of_each_lane_stays(
// CHECK-NOT:     scf.if
// CHECK:         scf.parallel
// CHECK:           scf.if
func.func @condition_of_each_lane_stays(%flags: memref<?xi1>, %x: memref<?xf32>, %y: memref<?xf32>, %n: index, %fill: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %flag = memref.load %flags[%i] : memref<?xi1>
    %0 = scf.if %flag -> f32 {
      %1 = memref.load %x[%i] : memref<?xf32>
      scf.yield %1 : f32
    } else {
      scf.yield %fill : f32
    }
    memref.store %0, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}
