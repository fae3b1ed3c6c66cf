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

// CHECK-LABEL: @gather_nd(
func.func @gather_nd(%x: tensor<2x?x3xf16>, %i: tensor<2x1xi64>, %none: tensor<0xi32>) {
  // CHECK-NEXT: tx.gather_nd %arg0[%arg1] : tensor<2x?x3xf16>, tensor<2x1xi64> -> tensor<2x?x3xf16>
  %0 = tx.gather_nd %x[%i] : tensor<2x?x3xf16>, tensor<2x1xi64> -> tensor<2x?x3xf16>
  // CHECK-NEXT: tx.gather_nd %arg0[%arg1] batch_dims 1 wrap_negative : tensor<2x?x3xf16>, tensor<2x1xi64> -> tensor<2x3xf16>
  %1 = tx.gather_nd %x[%i] batch_dims 1 wrap_negative : tensor<2x?x3xf16>, tensor<2x1xi64> -> tensor<2x3xf16>
  // CHECK-NEXT: tx.gather_nd %arg0[%arg2] : tensor<2x?x3xf16>, tensor<0xi32> -> tensor<2x?x3xf16>
  %2 = tx.gather_nd %x[%none] : tensor<2x?x3xf16>, tensor<0xi32> -> tensor<2x?x3xf16>
  return
}

// CHECK-LABEL: @gather_elements(
func.func @gather_elements(%x: tensor<3x?xi1>, %i: tensor<2x4xi32>) {
  // CHECK-NEXT: tx.gather_elements %arg0[%arg1] axis 0 : tensor<3x?xi1>, tensor<2x4xi32> -> tensor<2x4xi1>
  %0 = tx.gather_elements %x[%i] axis 0 : tensor<3x?xi1>, tensor<2x4xi32> -> tensor<2x4xi1>
  // CHECK-NEXT: tx.gather_elements %arg0[%arg1] axis 1 wrap_negative : tensor<3x?xi1>, tensor<2x4xi32> -> tensor<2x4xi1>
  %1 = tx.gather_elements %x[%i] axis 1 wrap_negative : tensor<3x?xi1>, tensor<2x4xi32> -> tensor<2x4xi1>
  return
}

// CHECK-LABEL: @scatters(
func.func @scatters(%x: tensor<5x?xui8>, %i: tensor<?x1xi64>, %u: tensor<?x1xui8>) {
  // CHECK-NEXT: tx.scatter_nd replace %arg0[%arg1], %arg2 : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  %0 = tx.scatter_nd replace %x[%i], %u : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  // CHECK-NEXT: tx.scatter_nd prod %arg0[%arg1], %arg2 wrap_negative : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  %1 = tx.scatter_nd prod %x[%i], %u wrap_negative : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  // CHECK-NEXT: tx.scatter_elements min %arg0[%arg1], %arg2 axis 0 : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  %2 = tx.scatter_elements min %x[%i], %u axis 0 : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  // CHECK-NEXT: tx.scatter_elements sum %arg0[%arg1], %arg2 axis 1 wrap_negative : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  %3 = tx.scatter_elements sum %x[%i], %u axis 1 wrap_negative : tensor<5x?xui8>, tensor<?x1xi64>, tensor<?x1xui8> -> tensor<5x?xui8>
  return
}
