// RUN: tensor-opt %s --split-input-file --verify-diagnostics --tx-cpu-bind-runtime \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc \
// RUN:     --implicit-check-not=cf.assert --implicit-check-not=' call @'

// CHECK-LABEL: func.func @static_size_is_checked(
// CHECK-SAME:    %arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32
// CHECK:         arith.cmpi eq, %{{.+}}, %c3
// CHECK-NOT:     arith.cmpi
// CHECK:         return %c0_i32
// CHECK:         return %c1_i32
// CHECK:       "axis {} has size {}, but needs {}\00"
func.func @static_size_is_checked(%x: memref<?x3xf32>) {
  return
}

// -----

// CHECK-LABEL: func.func @memory_comes_from_the_context(
// CHECK:         %[[DATA:.+]] = llvm.call %{{.+}}(%arg0, %{{.+}}, %{{.+}}) : !llvm.ptr, (!llvm.ptr, i64, !llvm.ptr) -> !llvm.ptr
// CHECK:         llvm.icmp "ne" %[[DATA]]
// CHECK:         llvm.call %{{.+}}(%arg0, %{{.+}}) : !llvm.ptr, (!llvm.ptr, !llvm.ptr) -> ()
// CHECK:       "out of memory: cannot allocate {} bytes\00"
func.func @memory_comes_from_the_context(%n: index) {
  %0 = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %0 : memref<?xf32>
  return
}

// -----

// CHECK-LABEL: func.func @output_stands_in_for_the_result(
// CHECK:         %[[GIVEN:.+]] = llvm.load %{{.+}} : !llvm.ptr -> !llvm.ptr
// CHECK:         %[[PRESENT:.+]] = llvm.icmp "ne" %[[GIVEN]]
// CHECK:         %[[USABLE:.+]] = arith.andi %{{.+}}, %[[PRESENT]]
// CHECK:         cf.cond_br %[[USABLE]]
// CHECK:         cf.br ^{{.+}}(%[[GIVEN]] : !llvm.ptr)
// CHECK:       "its shape is [{}, {}], but the result's is [{}, {}]\00"
func.func @output_stands_in_for_the_result() -> memref<2x3xf32> {
  %0 = memref.alloc() : memref<2x3xf32>
  return %0 : memref<2x3xf32>
}

// -----

// CHECK-LABEL: func.func @allocation_in_a_loop_is_copied_out(
// CHECK-NOT:     cf.br ^{{.+}} : !llvm.ptr)
// CHECK:         llvm.intr.memcpy
func.func @allocation_in_a_loop_is_copied_out(%again: i1) -> memref<2xf32> {
  cf.br ^loop
^loop:
  %0 = memref.alloc() : memref<2xf32>
  cf.cond_br %again, ^loop, ^exit
^exit:
  return %0 : memref<2xf32>
}

// -----

// CHECK-LABEL: func.func private @task(
// CHECK-SAME:    %arg0: !llvm.ptr, %arg1: index, %arg2: index, %arg3: index)
// CHECK-SAME:    linkage<internal>
// CHECK:         %[[V:.+]] = llvm.load %{{.+}} : !llvm.ptr -> f32
// CHECK:         memref.store %[[V]], %{{.+}}[%arg1]
func.func private @task(%begin: index, %end: index, %worker: index, %cost: index, %v: f32, %y: memref<?xf32>) {
  memref.store %v, %y[%begin] : memref<?xf32>
  return
}

// CHECK-LABEL: func.func @launch(
// CHECK:         constant @task
// CHECK:         llvm.call
func.func @launch(%n: index, %v: f32, %y: memref<?xf32>) {
  call @task(%n, %n, %n, %n, %v, %y) {tx.parallel} : (index, index, index, index, f32, memref<?xf32>) -> ()
  return
}

// -----

// CHECK-LABEL: func.func @assertion_returns_a_status(
// CHECK:         cf.cond_br
// CHECK:         return %c1_i32
func.func @assertion_returns_a_status(%ok: i1) {
  cf.assert %ok, "a \22b\22 {} %s"
  return
}

// CHECK-LABEL: func.func private @private_function_is_left(%arg0: f32) -> f32
// CHECK:       "a \22b\22 {} %s\00"
func.func private @private_function_is_left(%x: f32) -> f32 {
  return %x : f32
}

// -----

func.func private @external()

func.func @calls_outside() {
  // expected-error @+1 {{cannot be compiled: @external}}
  call @external() : () -> ()
  return
}

// -----

// expected-error @+1 {{cannot take or return 'memref<4xf32, strided<[2]>>'}}
func.func @strided_argument(%x: memref<4xf32, strided<[2]>>) {
  return
}

// -----

func.func @structured_control_flow(%c: i1) {
  scf.if %c {
    // expected-error @+1 {{cannot be compiled inside scf.if}}
    %0 = memref.alloc() : memref<4xf32>
  }
  return
}
