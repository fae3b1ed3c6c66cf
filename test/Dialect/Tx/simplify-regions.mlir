// RUN: tensor-opt %s --tx-simplify --loop-invariant-code-motion | FileCheck %s
// RUN: tensor-opt %s --tx-refine-shapes | FileCheck %s

// CHECK-LABEL: @unused_loop_keeps_its_assertion(
// CHECK:         scf.for
// CHECK-NEXT:      tx.assert
func.func @unused_loop_keeps_its_assertion(%ok: i1, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tx.assert %ok, "no"
  }
  return
}

// The loop may never run.
// CHECK-LABEL: @op_that_can_fail_stays_in_its_loop(
// CHECK:         scf.for
// CHECK-NEXT:      tx.reshape
func.func @op_that_can_fail_stays_in_its_loop(%x: tensor<?xf32>, %y: tensor<2x3xf32>, %n: index) -> tensor<2x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %y) -> tensor<2x3xf32> {
    %b = tx.reshape %x to [2, 3] : tensor<?xf32> -> tensor<2x3xf32>
    %c = tx.add %a, %b : tensor<2x3xf32>
    scf.yield %c : tensor<2x3xf32>
  }
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @assertion_tells_nothing_outside_its_branch(
// CHECK:         return %arg1, %arg2
func.func @assertion_tells_nothing_outside_its_branch(%c: i1, %m: index, %n: index) -> (index, index) {
  scf.if %c {
    %equal = arith.cmpi eq, %m, %n : index
    tx.assert %equal, "unequal"
  }
  return %m, %n : index, index
}

// CHECK-LABEL: @carried_size_is_not_the_initial_one(
// CHECK:         %[[LAST:.+]] = scf.while
// CHECK:         %[[SIZE:.+]] = tensor.dim %[[LAST]]
// CHECK-NEXT:    return %[[SIZE]]
func.func @carried_size_is_not_the_initial_one(%x: tensor<3xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %open = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  %0 = scf.while (%a = %open) : (tensor<?xf32>) -> tensor<?xf32> {
    %size = tensor.dim %a, %c0 : tensor<?xf32>
    %more = arith.cmpi slt, %size, %n : index
    scf.condition(%more) %a : tensor<?xf32>
  } do {
  ^body(%a: tensor<?xf32>):
    %b = tx.tile %a [2] : tensor<?xf32> -> tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  %size = tensor.dim %0, %c0 : tensor<?xf32>
  return %size : index
}
