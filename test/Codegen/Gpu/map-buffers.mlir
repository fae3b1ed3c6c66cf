// RUN: tensor-opt %s --split-input-file --tx-gpu-map-buffers | tensor-opt --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @lone_load_is_read(
// CHECK-NEXT:    %[[X:.+]] = call @__tx_read_0(%arg0, %arg1) : (memref<?xf32>, index) -> f32
// CHECK-NEXT:    return %[[X]]
func.func @lone_load_is_read(%x: memref<?xf32>, %i: index) -> f32 {
  %0 = memref.load %x[%i] : memref<?xf32>
  return %0 : f32
}

// CHECK-LABEL: func.func @shape_is_copied_once(
// CHECK-NEXT:    %[[X:.+]] = call @__tx_map_1(%arg0) :
// CHECK-NEXT:    memref.load %[[X]][%arg1]
// CHECK-NEXT:    memref.load %[[X]][%arg2]
func.func @shape_is_copied_once(%x: memref<4xi64>, %i: index, %j: index) -> (i64, i64) {
  %0 = memref.load %x[%i] : memref<4xi64>
  %1 = memref.load %x[%j] : memref<4xi64>
  return %0, %1 : i64, i64
}

// CHECK-LABEL: func.func @stack_is_no_handle(
// CHECK-NOT:     call
// CHECK:         return
func.func @stack_is_no_handle(%v: f32) -> f32 {
  %0 = memref.alloca() : memref<f32>
  memref.store %v, %0[] : memref<f32>
  %1 = memref.load %0[] : memref<f32>
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @views_in_a_loop(
// CHECK-NEXT:    %[[X:.+]] = call @__tx_map_0(%arg0) :
// CHECK-NEXT:    %[[Y:.+]] = call @__tx_map_1(%arg1) {tx.writes} :
// CHECK-NEXT:    scf.for
// CHECK:           %[[ROW:.+]] = memref.subview %[[X]]
// CHECK-NEXT:      memref.load %[[ROW]]
// CHECK-NEXT:      memref.store %{{.+}}, %[[Y]]
func.func @views_in_a_loop(%x: memref<9x9xf32>, %y: memref<9xf32>, %k: index, %n: index) {
  scf.for %i = %k to %n step %k {
    %row = memref.subview %x[%i, 0] [1, 9] [1, 1] : memref<9x9xf32> to memref<9xf32, strided<[1], offset: ?>>
    %0 = memref.load %row[%k] : memref<9xf32, strided<[1], offset: ?>>
    memref.store %0, %y[%i] : memref<9xf32>
  }
  return
}

// -----

// CHECK-LABEL: func.func @task_says_what_it_writes(
// CHECK-NEXT:    %[[X:.+]] = call @__tx_map_0(%arg0) :
// CHECK-NEXT:    %[[Y:.+]] = call @__tx_map_0(%arg1) {tx.writes} :
// CHECK-NEXT:    call @task(%[[X]], %[[Y]])
// CHECK:       func.func private @task(
// CHECK-NEXT:    memref.load %arg0
func.func @task_says_what_it_writes(%x: memref<f32>, %y: memref<f32>) {
  call @task(%x, %y) : (memref<f32>, memref<f32>) -> ()
  return
}
func.func private @task(%x: memref<f32>, %y: memref<f32>) {
  %0 = memref.load %x[] : memref<f32>
  memref.store %0, %y[] : memref<f32>
  return
}

// -----

// CHECK-LABEL: func.func @launch_ends_a_mapping(
// CHECK-NOT:     call
// CHECK:         scf.for
// CHECK-NEXT:      %[[BEFORE:.+]] = func.call @__tx_map_0(%arg0) {tx.writes}
// CHECK-NEXT:      memref.store %{{.+}}, %[[BEFORE]]
// CHECK-NEXT:      gpu.launch_func {{.*}}tx.parameters = "rsw"
// CHECK-NEXT:      %[[AFTER:.+]] = func.call @__tx_map_0(%arg0) {tx.writes}
// CHECK-NEXT:      memref.store %{{.+}}, %[[AFTER]]
module attributes {gpu.container_module} {
  func.func @launch_ends_a_mapping(%x: memref<?xf32>, %v: f32, %n: index) {
    %c1 = arith.constant 1 : index
    %status = ub.poison : memref<8xi64>
    scf.for %i = %c1 to %n step %c1 {
      memref.store %v, %x[%i] : memref<?xf32>
      gpu.launch_func @kernels::@k blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1)
          args(%c1 : index, %status : memref<8xi64>, %x : memref<?xf32>, %v : f32, %x : memref<?xf32>)
      memref.store %v, %x[%c1] : memref<?xf32>
    }
    return
  }
  gpu.module @kernels {
    gpu.func @k(%first: index, %status: memref<8xi64>, %a: memref<?xf32>, %v: f32, %b: memref<?xf32> {tx.writes}) kernel {
      gpu.return
    }
  }
}
