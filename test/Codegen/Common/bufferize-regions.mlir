// RUN: tensor-opt %s --tx-bufferize --canonicalize | FileCheck %s --implicit-check-not=memref.copy

// The regions hold the tensor at different positions.
// CHECK-LABEL: @tensor_that_may_be_replaced_is_not_copied(
// CHECK:         scf.while {{.*}} -> memref<?xf32> {
// CHECK:           memref.store
func.func @tensor_that_may_be_replaced_is_not_copied(%v: f32, %c: i1, %n: index) -> tensor<?xf32> {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %0 = scf.while (%more = %c, %a = %empty) : (i1, tensor<?xf32>) -> tensor<?xf32> {
    scf.condition(%more) %a : tensor<?xf32>
  } do {
  ^body(%a: tensor<?xf32>):
    %old = tensor.extract %a[%n] : tensor<?xf32>
    %full = arith.cmpf olt, %old, %v : f32
    %b = scf.if %full -> tensor<?xf32> {
      %fresh = tensor.empty(%n) : tensor<?xf32>
      scf.yield %fresh : tensor<?xf32>
    } else {
      scf.yield %a : tensor<?xf32>
    }
    %d = tensor.insert %v into %b[%n] : tensor<?xf32>
    scf.yield %full, %d : i1, tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @tensor_yielded_twice_is_copied_once(
// CHECK:         scf.for
// CHECK:           memref.store
// CHECK:           memref.copy %[[B:.+]], %[[COPY:.+]] :
// CHECK-NEXT:      scf.yield %[[B]], %[[COPY]]
func.func @tensor_yielded_twice_is_copied_once(%m: index, %n: index) -> (tensor<9xf32>, tensor<9xf32>) {
  %x = tensor.empty() : tensor<9xf32>
  %y = bufferization.alloc_tensor() : tensor<9xf32>
  %0:2 = scf.for %i = %m to %n step %m iter_args(%a = %x, %b = %y) -> (tensor<9xf32>, tensor<9xf32>) {
    %v = tensor.extract %b[%i] : tensor<9xf32>
    %fresh = tensor.empty() : tensor<9xf32>
    %c = tensor.insert %v into %fresh[%i] : tensor<9xf32>
    scf.yield %c, %c : tensor<9xf32>, tensor<9xf32>
  }
  return %0#0, %0#1 : tensor<9xf32>, tensor<9xf32>
}

// CHECK-LABEL: @only_the_branch_that_takes_an_argument_copies(
// CHECK:         scf.if
// CHECK:           memref.copy %arg0
// CHECK:         } else {
func.func @only_the_branch_that_takes_an_argument_copies(%x: tensor<9xf32>, %v: f32, %c: i1, %m: index, %n: index) -> tensor<9xf32> {
  %empty = tensor.empty() : tensor<9xf32>
  %0 = scf.for %i = %m to %n step %m iter_args(%a = %empty) -> tensor<9xf32> {
    %b = scf.if %c -> tensor<9xf32> {
      scf.yield %x : tensor<9xf32>
    } else {
      scf.yield %a : tensor<9xf32>
    }
    %d = tensor.insert %v into %b[%i] : tensor<9xf32>
    scf.yield %d : tensor<9xf32>
  }
  return %0 : tensor<9xf32>
}

// CHECK-LABEL: @slice_leaves_a_branch_dense(
// CHECK:         scf.if %arg1 -> (memref<?xf32>)
// CHECK:           memref.copy
func.func @slice_leaves_a_branch_dense(%x: tensor<?xf32>, %c: i1, %n: index) -> f32 {
  %0 = scf.if %c -> tensor<?xf32> {
    %a = tensor.extract_slice %x[1] [%n] [2] : tensor<?xf32> to tensor<?xf32>
    scf.yield %a : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  %1 = tensor.extract %0[%n] : tensor<?xf32>
  return %1 : f32
}
