// RUN: tensor-opt %s --split-input-file --tx-cpu-merge-tasks | FileCheck %s

// CHECK-LABEL: func.func @other_buffers_and_locations
// CHECK:         call @first(%arg0, %arg1)
// CHECK:         call @first(%arg0, %arg2)
// CHECK:       func.func private @first
// CHECK-NOT:   func.func private
func.func @other_buffers_and_locations(%i: index, %x: memref<8xf32>, %y: memref<8xf32>) {
  call @first(%i, %x) {tx.parallel} : (index, memref<8xf32>) -> ()
  call @second(%i, %y) {tx.parallel} : (index, memref<8xf32>) -> ()
  return
}
func.func private @first(%i: index, %x: memref<8xf32>) {
  %c = arith.constant 1.0 : f32 loc("a")
  memref.store %c, %x[%i] : memref<8xf32>
  return
}
func.func private @second(%i: index, %x: memref<8xf32>) {
  %c = arith.constant 1.0 : f32 loc("b")
  memref.store %c, %x[%i] : memref<8xf32>
  return
}

// -----

// CHECK-LABEL: func.func @constants_differ
// CHECK:         call @zero
// CHECK:         call @negative_zero
func.func @constants_differ() {
  call @zero() : () -> f32
  call @negative_zero() : () -> f32
  return
}
func.func private @zero() -> f32 {
  %c = arith.constant 0.0 : f32
  return %c : f32
}
func.func private @negative_zero() -> f32 {
  %c = arith.constant -0.0 : f32
  return %c : f32
}

// -----

// CHECK-LABEL: func.func @operands_differ
// CHECK:         call @forward
// CHECK:         call @backward
func.func @operands_differ(%a: f32) {
  call @forward(%a, %a) : (f32, f32) -> f32
  call @backward(%a, %a) : (f32, f32) -> f32
  return
}
func.func private @forward(%a: f32, %b: f32) -> f32 {
  %d = arith.subf %a, %b : f32
  return %d : f32
}
func.func private @backward(%a: f32, %b: f32) -> f32 {
  %d = arith.subf %b, %a : f32
  return %d : f32
}

// -----

// CHECK-LABEL: func.func @launched_or_called
// CHECK:         call @launched() {tx.parallel}
// CHECK:         call @called()
// CHECK:         call @public()
func.func @launched_or_called() {
  call @launched() {tx.parallel} : () -> ()
  call @called() : () -> ()
  call @public() : () -> ()
  return
}
func.func private @launched() { return }
func.func private @called() { return }
func.func @public() { return }

// -----

// CHECK-LABEL: func.func @callers_of_equal_tasks
// CHECK-COUNT-2: call @outer0
func.func @callers_of_equal_tasks() {
  call @outer0() {tx.parallel} : () -> ()
  call @outer1() {tx.parallel} : () -> ()
  return
}
func.func private @inner0() { return }
func.func private @inner1() { return }
func.func private @outer0() {
  call @inner0() : () -> ()
  return
}
func.func private @outer1() {
  call @inner1() : () -> ()
  return
}
