// RUN: tensor-opt %s --tx-bufferize | FileCheck %s

// Globals are named in the order of their functions, on every run.

// CHECK-DAG: @__constant_2xi32 : memref<2xi32> = dense<[0, 1]>
// CHECK-DAG: @__constant_2xi32_0 : memref<2xi32> = dense<[0, 2]>
// CHECK-DAG: @__constant_2xi32_1 : memref<2xi32> = dense<[0, 3]>
// CHECK-DAG: @__constant_2xi32_2 : memref<2xi32> = dense<[0, 4]>
// CHECK-DAG: @__constant_2xi32_3 : memref<2xi32> = dense<[0, 5]>
// CHECK-DAG: @__constant_2xi32_4 : memref<2xi32> = dense<[0, 6]>

func.func @f1() -> tensor<2xi32> {
  %c = arith.constant dense<[0, 1]> : tensor<2xi32>
  return %c : tensor<2xi32>
}

func.func @f2() -> tensor<2xi32> {
  %c = arith.constant dense<[0, 2]> : tensor<2xi32>
  return %c : tensor<2xi32>
}

func.func @f3() -> tensor<2xi32> {
  %c = arith.constant dense<[0, 3]> : tensor<2xi32>
  return %c : tensor<2xi32>
}

func.func @f4() -> tensor<2xi32> {
  %c = arith.constant dense<[0, 4]> : tensor<2xi32>
  return %c : tensor<2xi32>
}

func.func @f5() -> tensor<2xi32> {
  %c = arith.constant dense<[0, 5]> : tensor<2xi32>
  return %c : tensor<2xi32>
}

func.func @f6() -> tensor<2xi32> {
  %c = arith.constant dense<[0, 6]> : tensor<2xi32>
  return %c : tensor<2xi32>
}
