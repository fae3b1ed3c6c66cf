// RUN: tensor-opt %s --convert-tx-to-linalg="checks=status strategy=cpu" --cse --tx-fuse \
// RUN:   | FileCheck %s --implicit-check-not="call @"

// CHECK-LABEL: @repeated_check_goes(
// CHECK:         call @{{.+}} at node 'first'
func.func @repeated_check_goes(%x: tensor<?x64xf32>) -> tensor<?x64xf32> {
  %0 = tx.neg %x : tensor<?x64xf32> loc("first")
  %1 = tx.abs %0 : tensor<?x64xf32> loc("second")
  return %1 : tensor<?x64xf32>
}

// CHECK-LABEL: @check_in_a_branch_proves_nothing_after_it(
// CHECK:         call @{{.+}} at node 'inside'
// CHECK:         call @{{.+}} at node 'after'
func.func @check_in_a_branch_proves_nothing_after_it(%x: tensor<?x64xf32>, %c: i1)
    -> (tensor<?x64xf32>, tensor<?x64xf32>) {
  %0 = scf.if %c -> tensor<?x64xf32> {
    %y = tx.neg %x : tensor<?x64xf32> loc("inside")
    scf.yield %y : tensor<?x64xf32>
  } else {
    scf.yield %x : tensor<?x64xf32>
  }
  %1 = tx.abs %x : tensor<?x64xf32> loc("after")
  return %0, %1 : tensor<?x64xf32>, tensor<?x64xf32>
}
