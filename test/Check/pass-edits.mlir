// An edit by neither a pattern nor a fold is laid to its pass.

// RUN: planted-opt %s --tx-check-rewrites --swap-operands 2>&1 | FileCheck %s --check-prefix=CORRECT
// RUN: not planted-opt %s --tx-check-rewrites --swap-operands --faulty 2>&1 | FileCheck %s
// RUN: not planted-opt %s --tx-check-rewrites --faulty \
// RUN:   --pass-pipeline='builtin.module(func.func(swap-operands))' 2>&1 | FileCheck %s

// Without the flag nothing is checked.
// RUN: planted-opt %s --swap-operands --faulty 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not=passed
// OFF: tx.sub %arg0, %0

// CORRECT: 1 0 0 pass swap-operands
// CHECK: error: pass swap-operands is wrong on func.func
// CHECK: 0 1 0 pass swap-operands
func.func @difference(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tx.add %a, %b : tensor<?xi32>
  %1 = tx.sub %0, %a : tensor<?xi32>
  return %1 : tensor<?xi32>
}
