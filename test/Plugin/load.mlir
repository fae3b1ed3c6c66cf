// REQUIRES: plugin
// DEFINE: %{dialect} = --load-dialect-plugin=%binary/lib/TensorOptPlugin.so
// DEFINE: %{passes} = --load-pass-plugin=%binary/lib/TensorOptPlugin.so
// DEFINE: %{simplify} = %s --pass-pipeline='builtin.module(tx-simplify)'

// RUN: not mlir-opt %{simplify}
// RUN: mlir-opt %{dialect} %{simplify} | FileCheck %s
// RUN: mlir-opt %{dialect} %{passes} %{simplify} | FileCheck %s
// RUN: mlir-opt %{passes} %{dialect} %{dialect} %{simplify} | FileCheck %s

// A host that has tx already keeps its own.
// RUN: tensor-opt %{dialect} %{passes} %{simplify} | FileCheck %s

// RUN: tensor-opt %s --emit-bytecode -o %t.mlirbc
// RUN: mlir-opt %{dialect} %t.mlirbc --pass-pipeline='builtin.module(tx-simplify)' | FileCheck %s

// Each pipeline gives what it does in tensor-opt.
// DEFINE: %{pipeline} =
// DEFINE: %{compare} = \
// DEFINE:   mlir-opt %{dialect} %s --pass-pipeline='builtin.module(%{pipeline})' -o %t.stock && \
// DEFINE:   tensor-opt %s --pass-pipeline='builtin.module(%{pipeline})' | diff - %t.stock
// REDEFINE: %{pipeline} = tx-refine-shapes,convert-tx-to-linalg
// RUN: %{compare}
// REDEFINE: %{pipeline} = tx-cpu-pipeline
// RUN: %{compare}
// REDEFINE: %{pipeline} = tx-cpu-pipeline{triple=aarch64-linux-gnu}
// RUN: %{compare}
// REDEFINE: %{pipeline} = tx-gpu-pipeline{target=cuda}
// RUN: %{compare}
// REDEFINE: %{pipeline} = tx-gpu-pipeline{target=vulkan}
// RUN: %{compare}

// CHECK-LABEL: @main
// CHECK-SAME:    (%[[X:.*]]: tensor<?x3xf32>)
// CHECK-NEXT:    %[[Y:.*]] = tx.pad %[[X]] edge
// CHECK-NEXT:    return %[[Y]]
func.func @main(%x: tensor<?x3xf32>) -> tensor<?x5xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<3x?xf32> -> tensor<?x3xf32>
  %2 = tx.pad %1 edge low [0, 1] high [0, 1] : tensor<?x3xf32> -> tensor<?x5xf32>
  return %2 : tensor<?x5xf32>
}
