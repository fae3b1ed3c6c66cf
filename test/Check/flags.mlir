// Alone, the flag checks --tx-simplify, whose output it leaves as it is.
// RUN: tensor-opt %s --tx-check-rewrites -o %t.checked 2>&1 | FileCheck %s
// RUN: tensor-opt %s --tx-simplify -o %t.plain
// RUN: diff %t.checked %t.plain
// RUN: tensor-opt %s --tx-check-rewrites --tx-check-seed=7 -o %t 2>&1 | FileCheck %s

// Passes that the interpreter cannot follow run all the same.
// RUN: tensor-opt %s --tx-check-rewrites --tx-cpu-pipeline -o %t.checked
// RUN: tensor-opt %s --tx-cpu-pipeline -o %t.plain
// RUN: diff %t.checked %t.plain

// RUN: not tensor-opt %s --tx-check-rewrites --log-actions-to=%t 2>&1 | FileCheck %s --check-prefix=BUSY
// BUSY: error: --tx-check-rewrites cannot be combined with another flag that observes actions

// RUN: not tensor-opt %t.missing --tx-check-rewrites 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: {{.*}}.missing: No such file or directory

// Each fold of a cascade counts.
// CHECK: 2 0 0 fold of tx.neg
// CHECK: {{[1-9][0-9]*}} 0 0 in all
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c = tx.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = tx.neg %c : tensor<2xf32>
  %1 = tx.neg %0 : tensor<2xf32>
  %2 = tx.mul %x, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}
