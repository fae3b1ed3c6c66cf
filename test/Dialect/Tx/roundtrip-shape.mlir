// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @constant(
func.func @constant() {
  // CHECK-NEXT: tx.constant dense<{{\[\[}}1, 2], [3, 255]]> : tensor<2x2xui8>
  %0 = tx.constant dense<[[1, 2], [3, 255]]> : tensor<2x2xui8>
  // CHECK-NEXT: tx.constant dense<true> : tensor<i1>
  %1 = tx.constant dense<true> : tensor<i1>
  // CHECK-NEXT: tx.constant dense<> : tensor<0x3xbf16>
  %2 = tx.constant dense<> : tensor<0x3xbf16>
  // CHECK-NEXT: tx.constant dense_resource<pair> : tensor<2xi32>
  %3 = tx.constant dense_resource<pair> : tensor<2xi32>
  return
}

// CHECK-LABEL: @iota(
func.func @iota(%n: index) {
  // CHECK-NEXT: tx.iota [%arg0, 4] axis 1 : tensor<?x4xf16>
  %0 = tx.iota [%n, 4] axis 1 : tensor<?x4xf16>
  // CHECK-NEXT: tx.iota [0] axis 0 : tensor<0xui64>
  %1 = tx.iota [0] axis 0 : tensor<0xui64>
  return
}

// CHECK-LABEL: @reshape(
func.func @reshape(%x: tensor<?x2x3xf32>, %one: tensor<1xi1>, %n: index) {
  // CHECK-NEXT: tx.reshape %arg0 to [%arg2, 6] : tensor<?x2x3xf32> -> tensor<?x6xf32>
  %0 = tx.reshape %x to [%n, 6] : tensor<?x2x3xf32> -> tensor<?x6xf32>
  // CHECK-NEXT: tx.reshape %arg1 to [] : tensor<1xi1> -> tensor<i1>
  %1 = tx.reshape %one to [] : tensor<1xi1> -> tensor<i1>
  return
}

// CHECK-LABEL: @result_more_or_less_static_than_inferred(
func.func @result_more_or_less_static_than_inferred(%x: tensor<?x2xf32>) {
  // CHECK-NEXT: tx.transpose %arg0 [1, 0] : tensor<?x2xf32> -> tensor<2x5xf32>
  %0 = tx.transpose %x [1, 0] : tensor<?x2xf32> -> tensor<2x5xf32>
  // CHECK-NEXT: tx.transpose %arg0 [1, 0] : tensor<?x2xf32> -> tensor<?x?xf32>
  %1 = tx.transpose %x [1, 0] : tensor<?x2xf32> -> tensor<?x?xf32>
  return
}

// CHECK-LABEL: @broadcast(
func.func @broadcast(%x: tensor<3x1xi16>, %scalar: tensor<f64>, %n: index) {
  // CHECK-NEXT: tx.broadcast %arg0 to [%arg2, 3, 0] axes [1, 2] : tensor<3x1xi16> -> tensor<?x3x0xi16>
  %0 = tx.broadcast %x to [%n, 3, 0] axes [1, 2] : tensor<3x1xi16> -> tensor<?x3x0xi16>
  // CHECK-NEXT: tx.broadcast %arg1 to [] axes [] : tensor<f64> -> tensor<f64>
  %1 = tx.broadcast %scalar to [] axes [] : tensor<f64> -> tensor<f64>
  return
}

// CHECK-LABEL: @concat(
func.func @concat(%a: tensor<2x0xf32>, %b: tensor<?x3xf32>) {
  // CHECK-NEXT: tx.concat %arg0, %arg1, %arg1 axis 1 : tensor<2x0xf32>, tensor<?x3xf32>, tensor<?x3xf32> -> tensor<2x6xf32>
  %0 = tx.concat %a, %b, %b axis 1 : tensor<2x0xf32>, tensor<?x3xf32>, tensor<?x3xf32> -> tensor<2x6xf32>
  return
}

// CHECK-LABEL: @pad(
func.func @pad(%x: tensor<2x?xui8>, %v: tensor<ui8>, %n: index) {
  // CHECK-NEXT: tx.pad %arg0 constant %arg1 low [1, %arg2] high [0, 2] : tensor<2x?xui8> -> tensor<3x?xui8>
  %0 = tx.pad %x constant %v low [1, %n] high [0, 2] : tensor<2x?xui8> -> tensor<3x?xui8>
  // CHECK-NEXT: tx.pad %arg0 edge low [0, 0] high [%arg2, 0] : tensor<2x?xui8> -> tensor<?x?xui8>
  %1 = tx.pad %x edge low [0, 0] high [%n, 0] : tensor<2x?xui8> -> tensor<?x?xui8>
  // CHECK-NEXT: tx.pad %arg0 reflect low [9, 0] high [0, 0] : tensor<2x?xui8> -> tensor<11x?xui8>
  %2 = tx.pad %x reflect low [9, 0] high [0, 0] : tensor<2x?xui8> -> tensor<11x?xui8>
  // CHECK-NEXT: tx.pad %arg0 symmetric low [1, 1] high [1, 1] : tensor<2x?xui8> -> tensor<4x?xui8>
  %3 = tx.pad %x symmetric low [1, 1] high [1, 1] : tensor<2x?xui8> -> tensor<4x?xui8>
  // CHECK-NEXT: tx.pad %arg1 wrap low [] high [] : tensor<ui8> -> tensor<ui8>
  %4 = tx.pad %v wrap low [] high [] : tensor<ui8> -> tensor<ui8>
  return
}

// CHECK-LABEL: @tile(
func.func @tile(%x: tensor<2x3xi64>, %n: index) {
  // CHECK-NEXT: tx.tile %arg0 [0, %arg1] : tensor<2x3xi64> -> tensor<0x?xi64>
  %0 = tx.tile %x [0, %n] : tensor<2x3xi64> -> tensor<0x?xi64>
  return
}

// CHECK-LABEL: @assert(
func.func @assert(%ok: i1, %m: index, %n: index) {
  // CHECK-NEXT: tx.assert %arg0, "plain"
  tx.assert %ok, "plain"
  // CHECK-NEXT: tx.assert %arg0, "{} is not \22{}\22"(%arg1, %arg2)
  tx.assert %ok, "{} is not \22{}\22"(%m, %n)
  return
}

// CHECK: pair: "0x040000000100000002000000"
{-#
  dialect_resources: {
    builtin: {
      pair: "0x040000000100000002000000"
    }
  }
#-}
