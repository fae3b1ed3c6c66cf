// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @gather(
func.func @gather(%x: tensor<2x?x3xf16>, %i: tensor<2x4xi64>, %one: tensor<i32>) {
  // CHECK-NEXT: tx.gather %arg0[%arg1] axis 1 : tensor<2x?x3xf16>, tensor<2x4xi64> -> tensor<2x2x4x3xf16>
  %0 = tx.gather %x[%i] axis 1 : tensor<2x?x3xf16>, tensor<2x4xi64> -> tensor<2x2x4x3xf16>
  // CHECK-NEXT: tx.gather %arg0[%arg1] axis 2 batch_dims 1 wrap_negative : tensor<2x?x3xf16>, tensor<2x4xi64> -> tensor<2x?x4xf16>
  %1 = tx.gather %x[%i] axis 2 batch_dims 1 wrap_negative : tensor<2x?x3xf16>, tensor<2x4xi64> -> tensor<2x?x4xf16>
  // CHECK-NEXT: tx.gather %arg0[%arg2] axis 0 : tensor<2x?x3xf16>, tensor<i32> -> tensor<?x3xf16>
  %2 = tx.gather %x[%one] axis 0 : tensor<2x?x3xf16>, tensor<i32> -> tensor<?x3xf16>
  return
}

// CHECK-LABEL: @invert_permutation(
func.func @invert_permutation(%p: tensor<?xi32>, %empty: tensor<0xi64>) {
  // CHECK-NEXT: tx.invert_permutation %arg0 : tensor<?xi32>
  %0 = tx.invert_permutation %p : tensor<?xi32>
  // CHECK-NEXT: tx.invert_permutation %arg0 : (tensor<?xi32>) -> tensor<3xi32>
  %1 = tx.invert_permutation %p : (tensor<?xi32>) -> tensor<3xi32>
  // CHECK-NEXT: tx.invert_permutation %arg1 : tensor<0xi64>
  %2 = tx.invert_permutation %empty : tensor<0xi64>
  return
}
