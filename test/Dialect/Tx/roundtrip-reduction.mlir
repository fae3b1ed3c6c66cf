// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @reduce(
func.func @reduce(%x: tensor<2x?x4xf16>, %mask: tensor<i1>) {
  // CHECK-NEXT: tx.reduce sum %arg0 axes [2, 0] : tensor<2x?x4xf16> -> tensor<?xf16>
  %0 = tx.reduce sum %x axes [2, 0] : tensor<2x?x4xf16> -> tensor<?xf16>
  // CHECK-NEXT: tx.reduce max %arg1 axes [] : tensor<i1> -> tensor<i1>
  %1 = tx.reduce max %mask axes [] : tensor<i1> -> tensor<i1>
  return
}

// CHECK-LABEL: @arg_reduce(
func.func @arg_reduce(%x: tensor<2x?xui8>) {
  // CHECK-NEXT: tx.arg_reduce largest %arg0 axis 1 : tensor<2x?xui8> -> tensor<2xi64>
  %0 = tx.arg_reduce largest %x axis 1 : tensor<2x?xui8> -> tensor<2xi64>
  // CHECK-NEXT: tx.arg_reduce smallest %arg0 axis 0 last skip_nan : tensor<2x?xui8> -> tensor<?xi64>
  %1 = tx.arg_reduce smallest %x axis 0 last skip_nan : tensor<2x?xui8> -> tensor<?xi64>
  return
}

// CHECK-LABEL: @scan(
func.func @scan(%x: tensor<?xi32>) {
  // CHECK-NEXT: tx.scan prod %arg0 axis 0 : tensor<?xi32>
  %0 = tx.scan prod %x axis 0 : tensor<?xi32>
  // CHECK-NEXT: tx.scan min %arg0 axis 0 exclusive reverse : (tensor<?xi32>) -> tensor<3xi32>
  %1 = tx.scan min %x axis 0 exclusive reverse : (tensor<?xi32>) -> tensor<3xi32>
  return
}

// CHECK-LABEL: @matmul(
func.func @matmul(%a: tensor<?x5x?xf32>, %b: tensor<2x3x4xf32>) {
  // CHECK-NEXT: tx.matmul %arg0, %arg1 : tensor<?x5x?xf32>, tensor<2x3x4xf32> -> tensor<2x5x4xf32>
  %0 = tx.matmul %a, %b : tensor<?x5x?xf32>, tensor<2x3x4xf32> -> tensor<2x5x4xf32>
  return
}
