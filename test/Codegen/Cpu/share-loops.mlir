// RUN: tensor-opt %s --tx-cpu-share-loops --split-input-file | FileCheck %s
// RUN: tensor-opt %s --tx-cpu-share-loops --split-input-file --remarks-filter='tx-.*' -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK

// CHECK-LABEL: func.func @scratch_for_each_thread(
// CHECK:         %[[WORKERS:.+]] = call @__tx_worker_count()
// CHECK:         arith.minsi %[[WORKERS]], %arg1
// CHECK:         memref.alloc
// CHECK-NOT:     scf.for
// CHECK:         call @scratch_for_each_thread_loop0(%{{.+}}, %arg1, {{.+}}) {tx.parallel}
// CHECK:       func.func private @scratch_for_each_thread_loop0(
// CHECK:         scf.for %[[I:.+]] = %arg0 to %arg1
// CHECK-NOT:       memref.alloc
// CHECK:           arith.select %{{.+}}, %arg2, %[[I]]
// CHECK:           memref.view
func.func @scratch_for_each_thread(%y: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %size = arith.addi %n, %c1 : index
    %scratch = memref.alloc(%size) : memref<?xindex>
    memref.store %i, %scratch[%n] : memref<?xindex>
    %0 = memref.load %scratch[%n] : memref<?xindex>
    memref.store %0, %y[%i] : memref<?xindex>
  } {tx.independent}
  return
}

// -----

// CHECK-LABEL: @unmarked(
// CHECK:         scf.for
// CHECK-NOT:   tx.parallel
func.func @unmarked(%y: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %y[%i] : memref<?xindex>
  }
  return
}

// REMARK: the size of a buffer varies
func.func @growing_scratch(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %scratch = memref.alloc(%i) : memref<?xindex>
  } {tx.independent}
  return
}

// -----

// REMARK: it carries a value
// CHECK-LABEL: @carries(
// CHECK-NOT:   tx.parallel
func.func @carries(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  } {tx.independent}
  return %0 : index
}

// -----

// REMARK: it calls the runtime
// CHECK-LABEL: @checks(
// CHECK-NOT:   tx.parallel
func.func @checks(%n: index, %ok: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    cf.assert %ok, "fails"
  } {tx.independent}
  return
}

// -----

// Threads share either the iterations, or the task in each.
// CHECK-LABEL: func.func @loop_of_tasks(
// CHECK:         scf.if
// CHECK:           call @loop_of_tasks_loop0({{.+}}) {tx.parallel}
// CHECK:         } else {
// CHECK:           scf.for
// CHECK:             call @loop_of_tasks_loop0_launch0({{.+}}) {tx.parallel}
// CHECK:       func.func private @loop_of_tasks_loop0_launch0(
// CHECK:         call @task(%arg0, %arg1, %arg2, %arg3, %{{.+}}) :
// CHECK:       func.func private @loop_of_tasks_loop0(
// CHECK:         scf.for %[[I:.+]] = %arg0 to %arg1
// CHECK:           call @task({{.+}}, %[[I]]) :
func.func private @task(index, index, index, index, index)
func.func @loop_of_tasks(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @task(%c0, %n, %c0, %c1, %i) {tx.parallel} : (index, index, index, index, index) -> ()
  } {tx.independent}
  return
}
