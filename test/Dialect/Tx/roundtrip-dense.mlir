// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @conv(
func.func @conv(%x: tensor<?x8x8x4xf32>, %w: tensor<3x3x4x16xf32>, %d: tensor<3x?x1x?xf32>) {
  // CHECK-NEXT: tx.conv %arg0, %arg1 : tensor<?x8x8x4xf32>, tensor<3x3x4x16xf32> -> tensor<?x6x6x16xf32>
  %0 = tx.conv %x, %w : tensor<?x8x8x4xf32>, tensor<3x3x4x16xf32> -> tensor<?x6x6x16xf32>
  // CHECK-NEXT: tx.conv %arg0, %arg1 strides [2, 1] dilations [1, 2] low [1, 0] high [0, 3] : tensor<?x8x8x4xf32>, tensor<3x3x4x16xf32> -> tensor<?x4x7x16xf32>
  %1 = tx.conv %x, %w strides [2, 1] dilations [1, 2] low [1, 0] high [0, 3] : tensor<?x8x8x4xf32>, tensor<3x3x4x16xf32> -> tensor<?x4x7x16xf32>
  // CHECK-NEXT: tx.conv %arg0, %arg2 input_dilations [2, 3] groups 4 : tensor<?x8x8x4xf32>, tensor<3x?x1x?xf32> -> tensor<?x13x?x?xf32>
  %2 = tx.conv %x, %d input_dilations [2, 3] groups 4 : tensor<?x8x8x4xf32>, tensor<3x?x1x?xf32> -> tensor<?x13x?x?xf32>
  return
}

// CHECK-LABEL: @conv_without_pixels(
func.func @conv_without_pixels(%x: tensor<2x4xbf16>, %w: tensor<4x3xbf16>) {
  // CHECK-NEXT: tx.conv %arg0, %arg1 : tensor<2x4xbf16>, tensor<4x3xbf16> -> tensor<2x3xbf16>
  %0 = tx.conv %x, %w : tensor<2x4xbf16>, tensor<4x3xbf16> -> tensor<2x3xbf16>
  return
}

// CHECK-LABEL: @pool(
func.func @pool(%x: tensor<?x8x9xui8>, %w: tensor<f64>) {
  // CHECK-NEXT: tx.pool max %arg0 axes [2, 1] window [2, 3] : tensor<?x8x9xui8> -> tensor<?x6x8xui8>
  %0 = tx.pool max %x axes [2, 1] window [2, 3] : tensor<?x8x9xui8> -> tensor<?x6x8xui8>
  // CHECK-NEXT: tx.pool sum %arg0 axes [1] window [3] strides [2] dilations [2] low [1] high [2] : tensor<?x8x9xui8> -> tensor<?x4x9xui8>
  %1 = tx.pool sum %x axes [1] window [3] strides [2] dilations [2] low [1] high [2] : tensor<?x8x9xui8> -> tensor<?x4x9xui8>
  // CHECK-NEXT: tx.pool min %arg0 axes [1] window [20] : tensor<?x8x9xui8> -> tensor<?x0x9xui8>
  %2 = tx.pool min %x axes [1] window [20] : tensor<?x8x9xui8> -> tensor<?x0x9xui8>
  // CHECK-NEXT: tx.pool prod %arg1 axes [] window [] : tensor<f64> -> tensor<f64>
  %3 = tx.pool prod %w axes [] window [] : tensor<f64> -> tensor<f64>
  return
}
