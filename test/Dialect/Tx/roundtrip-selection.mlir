// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @sort(
func.func @sort(%x: tensor<2x?xbf16>) {
  // CHECK-NEXT: tx.sort smallest %arg0 axis 1 : tensor<2x?xbf16> -> tensor<2x?xi64>
  %0 = tx.sort smallest %x axis 1 : tensor<2x?xbf16> -> tensor<2x?xi64>
  return
}

// CHECK-LABEL: @top_k(
func.func @top_k(%x: tensor<2x?xf32>, %k: index) {
  // CHECK-NEXT: tx.top_k largest %arg0 axis 1 to [5] : tensor<2x?xf32> -> tensor<2x5xi64>
  %0 = tx.top_k largest %x axis 1 to [5] : tensor<2x?xf32> -> tensor<2x5xi64>
  // CHECK-NEXT: tx.top_k smallest %arg0 axis 0 to [%arg1] : tensor<2x?xf32> -> tensor<?x?xi64>
  %1 = tx.top_k smallest %x axis 0 to [%k] : tensor<2x?xf32> -> tensor<?x?xi64>
  return
}

// CHECK-LABEL: @unique(
func.func @unique(%x: tensor<?x2xi32>) {
  // CHECK-NEXT: tx.unique %arg0 axis 0 : tensor<?x2xi32> -> tensor<?xi64>
  %0 = tx.unique %x axis 0 : tensor<?x2xi32> -> tensor<?xi64>
  // CHECK-NEXT: tx.unique %arg0 axis 1 sorted : tensor<?x2xi32> -> tensor<2xi64>
  %1 = tx.unique %x axis 1 sorted : tensor<?x2xi32> -> tensor<2xi64>
  return
}

// CHECK-LABEL: @nonzero(
func.func @nonzero(%mask: tensor<4x?xi1>, %flag: tensor<i1>) {
  // CHECK-NEXT: tx.nonzero %arg0 : tensor<4x?xi1> -> tensor<?x2xi64>
  %0 = tx.nonzero %mask : tensor<4x?xi1> -> tensor<?x2xi64>
  // CHECK-NEXT: tx.nonzero %arg1 : tensor<i1> -> tensor<?x0xi64>
  %1 = tx.nonzero %flag : tensor<i1> -> tensor<?x0xi64>
  return
}

// CHECK-LABEL: @nms(
func.func @nms(%b: tensor<1x?x4xf32>, %s: tensor<1x2x?xf16>, %k: index, %t: f64) {
  // CHECK-NEXT: tx.nms %arg0, %arg1 limit %arg2 iou %arg3 : tensor<1x?x4xf32>, tensor<1x2x?xf16> -> tensor<?x3xi64>
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x?x4xf32>, tensor<1x2x?xf16> -> tensor<?x3xi64>
  // CHECK-NEXT: tx.nms %arg0, %arg1 limit %arg2 iou %arg3 above %arg3 sort_corners : tensor<1x?x4xf32>, tensor<1x2x?xf16> -> tensor<?x3xi64>
  %1 = tx.nms %b, %s limit %k iou %t above %t sort_corners : tensor<1x?x4xf32>, tensor<1x2x?xf16> -> tensor<?x3xi64>
  return
}
