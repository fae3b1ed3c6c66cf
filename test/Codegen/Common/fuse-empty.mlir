// RUN: tensor-opt %s --tx-cpu-pipeline --mlir-print-ir-after=tx-fuse -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=tensor.extract_slice
// RUN: tensor-opt %s --tx-gpu-pipeline -o /dev/null

// A kernel without elements is not cut at its borders.
// CHECK-LABEL: @empty_slice_of_concat(
// CHECK:         return %{{.*}} : tensor<0x2x2x?xf32>
func.func @empty_slice_of_concat(%flat: tensor<4x2xf32>, %n: index, %grid: tensor<2x2x2x2xf32>)
    -> tensor<0x2x2x?xf32> {
  %x = tx.reshape %flat to [2, 1, 2, %n] : tensor<4x2xf32> -> tensor<2x1x2x?xf32>
  %0 = tx.grid_sample %x, %grid linear border axes [1, 2]
      : tensor<2x1x2x?xf32>, tensor<2x2x2x2xf32> -> tensor<2x2x2x?xf32>
  %ones = tx.constant dense<1.0> : tensor<2x2x2x1xf32>
  %1 = tx.concat %ones, %0, %grid axis 3
      : tensor<2x2x2x1xf32>, tensor<2x2x2x?xf32>, tensor<2x2x2x2xf32> -> tensor<2x2x2x?xf32>
  %2 = tx.strided_slice %1 begin [2] end [0] strides [1]
      : tensor<2x2x2x?xf32> -> tensor<0x2x2x?xf32>
  return %2 : tensor<0x2x2x?xf32>
}
