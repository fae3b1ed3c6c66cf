// RUN: tensor-opt %s --tx-cpu-pipeline | FileCheck %s --implicit-check-not=memref

// Upstream's bufferization crashes on this slice, so it must be raised first.
// CHECK-LABEL: llvm.func @strided_slice_that_drops_an_axis(
func.func @strided_slice_that_drops_an_axis(%x: tensor<2x6x1xf32>) -> tensor<3x1xf32> {
  %0 = tensor.extract_slice %x[1, 1, 0] [1, 3, 1] [1, 2, 1] : tensor<2x6x1xf32> to tensor<3x1xf32>
  return %0 : tensor<3x1xf32>
}

// CHECK-LABEL: llvm.func @reshape_by_a_tensor(
func.func @reshape_by_a_tensor(%x: tensor<?xf32>, %shape: tensor<2xi64>) -> tensor<?x?xf32> {
  %0 = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
