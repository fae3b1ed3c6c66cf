// RUN: tensor-opt %s --split-input-file --tx-cpu-outline-loops=min-ops=0 | FileCheck %s
// RUN: tensor-opt %s --split-input-file --tx-cpu-outline-loops | FileCheck %s --check-prefix=SHORT

// SHORT-NOT: {{tx.glue|tx.sequential}}

// CHECK-LABEL: func.func @sum(
// CHECK-SAME:    tx.glue
// CHECK-NOT:     scf.for
// CHECK:         %[[SUM:.+]] = call @sum_serial0({{.+}}) {tx.sequential}
// CHECK:         return %[[SUM]]
// CHECK:       func.func private @sum_serial0(
// CHECK-SAME:    linkage<internal>
// CHECK:         scf.for
func.func @sum(%x: memref<?xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32>
    %t = arith.addf %s, %v : f32
    scf.yield %t : f32
  }
  return %sum : f32
}

// -----

// CHECK-LABEL: func.func @loop_that_allocates_stays(
// CHECK:         scf.for
// CHECK:           memref.alloc
// CHECK-NEXT:      call @loop_that_allocates_stays_serial0
func.func @loop_that_allocates_stays(%n: index, %v: f32) {
  scf.for %i = %n to %n step %n {
    %y = memref.alloc(%i) : memref<?xf32>
    scf.for %j = %n to %i step %n {
      memref.store %v, %y[%j] : memref<?xf32>
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @loop_that_may_fail_stays(
// CHECK-NOT:     call
func.func @loop_that_may_fail_stays(%n: index, %ok: i1) {
  scf.for %i = %n to %n step %n {
    cf.assert %ok, "no"
  }
  return
}

// -----

// CHECK-LABEL: func.func @loop_that_gives_a_buffer_stays(
// CHECK-NOT:     call
func.func @loop_that_gives_a_buffer_stays(%n: index, %x: memref<4xf32>, %y: memref<4xf32>) {
  %z:2 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %y) -> (memref<4xf32>, memref<4xf32>) {
    scf.yield %b, %a : memref<4xf32>, memref<4xf32>
  }
  return
}
