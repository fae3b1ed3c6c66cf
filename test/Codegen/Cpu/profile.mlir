// RUN: tensor-opt %s --split-input-file --tx-cpu-profile | FileCheck %s

// CHECK-LABEL: func.func @launch(
// CHECK-NEXT:    %[[LABEL:.+]] = llvm.mlir.addressof @[[NAME:.+]] :
// CHECK-NEXT:    llvm.call @__tx_profile(%[[LABEL]])
// CHECK-NEXT:    call @task
// CHECK-NEXT:    %[[NULL:.+]] = llvm.mlir.zero
// CHECK-NEXT:    llvm.call @__tx_profile(%[[NULL]])
// CHECK:       func.func private @task
// CHECK-NOT:     llvm.call
// CHECK:       @[[NAME]]("?x8xf32 read, a\\x00b, m.mlir:7, last\00")
func.func @launch(%i: index, %x: memref<4xf32>, %y: memref<?x8xf32>) {
  call @task(%i, %x, %y) {tx.parallel} : (index, memref<4xf32>, memref<?x8xf32>) -> () loc("last")
  return
}
func.func private @task(%i: index, %x: memref<4xf32>, %y: memref<?x8xf32>) {
  %c = arith.constant 1.0 : f32 loc("shared constant")
  %v = memref.load %x[%i] : memref<4xf32> loc("read")
  %w = arith.addf %v, %c : f32 loc(fused["a\00b", "m.mlir":7:3])
  memref.store %w, %y[%i, %i] : memref<?x8xf32> loc("last")
  return loc("last")
} loc("last")

// -----

// A loop is one kernel, unless it has others in it.

// CHECK-LABEL: func.func @loops(
// CHECK-NEXT:    scf.for
// CHECK:           llvm.call @__tx_profile
// CHECK-NEXT:      call @task
// CHECK:           llvm.call @__tx_profile
// CHECK:           llvm.call @__tx_profile
// CHECK-NEXT:      scf.for
// CHECK-NEXT:        scf.for
// CHECK:           llvm.call @__tx_profile
// CHECK-NOT:     llvm.call
func.func @loops(%n: index) {
  scf.for %i = %n to %n step %n {
    func.call @task() {tx.parallel} : () -> ()
    scf.for %j = %n to %n step %n {
      scf.for %k = %n to %n step %n {
      }
    }
  }
  return
}
func.func private @task() { return }

// -----

// CHECK-LABEL: func.func @no_kernels(
// CHECK-NOT:     __tx_profile
func.func @no_kernels(%x: f32) -> f32 {
  return %x : f32
}

// -----

// CHECK-LABEL: func.func @kernels_without_locations(
// CHECK-DAG:   "4xf32 (from input 1)\00"
// CHECK-DAG:   "4xf32 (no location)\00"
// CHECK-DAG:   "4xf32 (to result 0)\00"
func.func @kernels_without_locations(%n: index, %x: memref<4xf32>) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %y = memref.alloc() : memref<4xf32>
  call @copy(%n, %x, %a) {tx.parallel} : (index, memref<4xf32>, memref<4xf32>) -> () loc(unknown)
  call @copy(%n, %a, %b) {tx.parallel} : (index, memref<4xf32>, memref<4xf32>) -> () loc(unknown)
  call @copy(%n, %b, %y) {tx.parallel} : (index, memref<4xf32>, memref<4xf32>) -> () loc(unknown)
  return %y : memref<4xf32>
}
func.func private @copy(%i: index, %from: memref<4xf32>, %to: memref<4xf32>) {
  %v = memref.load %from[%i] : memref<4xf32> loc(unknown)
  memref.store %v, %to[%i] : memref<4xf32> loc(unknown)
  return loc(unknown)
} loc(unknown)
