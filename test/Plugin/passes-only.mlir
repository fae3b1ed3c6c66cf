// REQUIRES: plugin
// RUN: mlir-opt --load-pass-plugin=%binary/lib/TensorOptPlugin.so %s \
// RUN:   --pass-pipeline='builtin.module(tx-raise,tx-simplify)' | FileCheck %s

// The input holds no tx op, so the passes may load the dialect themselves.

// CHECK-LABEL: @main
// CHECK-SAME:    (%[[X:.*]]: tensor<8xf32>)
// CHECK-NEXT:    %[[Y:.*]] = tx.slice %[[X]] [3] [2] [1]
// CHECK-NEXT:    return %[[Y]]
func.func @main(%x: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.extract_slice %x[1] [6] [1] : tensor<8xf32> to tensor<6xf32>
  %1 = tensor.extract_slice %0[2] [2] [1] : tensor<6xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}
