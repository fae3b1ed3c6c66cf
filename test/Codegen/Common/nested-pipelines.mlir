// RUN: not tensor-opt %s --pass-pipeline='builtin.module(func.func(tx-cpu-pipeline))' 2>&1 | FileCheck %s
// RUN: not tensor-opt %s --pass-pipeline='builtin.module(func.func(tx-gpu-pipeline))' 2>&1 | FileCheck %s

// CHECK: tx-{{[cg]}}pu-pipeline runs on builtin.module, not on func.func
func.func @main() {
  return
}
