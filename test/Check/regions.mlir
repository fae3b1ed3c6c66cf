// A rewrite of a branch or loop is checked on the whole function.

// RUN: tensor-opt %s --tx-check-rewrites --canonicalize -o %t 2>&1 | FileCheck %s

// CHECK: 1 0 1 RemoveStaticCondition
// CHECK: unchecked: RemoveStaticCondition (1): a tensor is too large or a loop too long

func.func @constant_condition(%x: tensor<?xf32>) -> tensor<?xf32> {
  %true = arith.constant true
  %0 = scf.if %true -> tensor<?xf32> {
    %a = tx.neg %x : tensor<?xf32>
    scf.yield %a : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

func.func @never_ends(%ok: i1) {
  %true = arith.constant true
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    scf.if %true {
      tx.assert %true, "holds"
    }
    scf.yield
  }
  return
}
