// RUN: tensor-opt %s --tx-simplify | FileCheck %s

// The reshape of %y fails unless the condition holds.
// CHECK-LABEL: @view_stays_in_its_branch(
// CHECK-NOT:     tx.reshape
// CHECK:         scf.if
// CHECK-NEXT:      tx.reshape %arg1
// CHECK-NEXT:      tx.add %arg0
func.func @view_stays_in_its_branch(%x: tensor<6xf32>, %y: tensor<?x?xf32>, %ok: i1) -> tensor<6xf32> {
  %r = scf.if %ok -> tensor<6xf32> {
    %a = tx.reshape %x to [2, 3] : tensor<6xf32> -> tensor<2x3xf32>
    %b = tx.add %a, %y : (tensor<2x3xf32>, tensor<?x?xf32>) -> tensor<2x3xf32>
    %c = tx.reshape %b to [6] : tensor<2x3xf32> -> tensor<6xf32>
    scf.yield %c : tensor<6xf32>
  } else {
    scf.yield %x : tensor<6xf32>
  }
  return %r : tensor<6xf32>
}

// CHECK-LABEL: @work_does_not_sink_into_a_loop(
// CHECK-DAG:     tx.sqrt
// CHECK-DAG:     tx.transpose
// CHECK:         scf.for
// CHECK-NOT:       tx.sqrt
// CHECK-NOT:       tx.transpose
// CHECK:         return
func.func @work_does_not_sink_into_a_loop(%x: tensor<1000xf32>, %y: tensor<30x40xf32>, %init: tensor<900xf32>, %n: index) -> tensor<900xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %root = tx.sqrt %x : tensor<1000xf32>
  %turned = tx.transpose %y [1, 0] : tensor<30x40xf32> -> tensor<40x30xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %init) -> tensor<900xf32> {
    %a = tx.slice %root [0] [900] [1] : tensor<1000xf32> -> tensor<900xf32>
    %b = tx.slice %turned [0, 0] [30, 30] [1, 1] : tensor<40x30xf32> -> tensor<30x30xf32>
    %c = tx.reshape %b to [900] : tensor<30x30xf32> -> tensor<900xf32>
    %d = tx.add %sum, %a : tensor<900xf32>
    %e = tx.mul %d, %c : tensor<900xf32>
    scf.yield %e : tensor<900xf32>
  }
  return %r : tensor<900xf32>
}
