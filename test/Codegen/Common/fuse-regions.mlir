// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" --cse --tx-fuse | FileCheck %s

// CHECK-LABEL: @fusion_within_a_loop_but_not_into_it(
// CHECK:         math.sqrt
// CHECK:         scf.for
// CHECK:           linalg.generic
// CHECK-NOT:       {{math.sqrt|linalg.generic}}
// CHECK:           arith.negf
// CHECK-NOT:       {{math.sqrt|linalg.generic}}
// CHECK:           scf.yield
func.func @fusion_within_a_loop_but_not_into_it(%x: tensor<99xf32>, %m: index, %n: index) -> tensor<99xf32> {
  %root = tx.sqrt %x : tensor<99xf32>
  %0 = scf.for %i = %m to %n step %m iter_args(%a = %x) -> tensor<99xf32> {
    %b = tx.add %a, %root : tensor<99xf32>
    %c = tx.neg %b : tensor<99xf32>
    scf.yield %c : tensor<99xf32>
  }
  return %0 : tensor<99xf32>
}

// CHECK-LABEL: @no_read_moves_past_an_update(
// CHECK:         scf.for {{.*}} iter_args(%[[LIST:[a-z0-9]+]] =
// CHECK:           tensor.extract %[[LIST]]
// CHECK:           tensor.insert_slice
// CHECK-NOT:       tensor.extract %[[LIST]]
// CHECK:           scf.yield
func.func @no_read_moves_past_an_update(%x: tensor<?xf32>, %y: tensor<9xf32>, %m: index, %n: index) -> tensor<9xf32> {
  %0:2 = scf.for %i = %m to %n step %m iter_args(%list = %x, %sum = %y) -> (tensor<?xf32>, tensor<9xf32>) {
    %item = tx.slice %list [%i] [9] [1] : tensor<?xf32> -> tensor<9xf32>
    %old = tx.neg %item : tensor<9xf32>
    %next = tx.insert_slice %y into %list [%i] [1] : tensor<9xf32> into tensor<?xf32> -> tensor<?xf32>
    %more = tx.add %sum, %old : tensor<9xf32>
    scf.yield %next, %more : tensor<?xf32>, tensor<9xf32>
  }
  return %0#1 : tensor<9xf32>
}
