// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @strided_slice(
func.func @strided_slice(%x: tensor<5x?xf32>, %scalar: tensor<f32>, %i: index, %j: index, %k: index) {
  // CHECK-NEXT: tx.strided_slice %arg0 begin [1, %arg2] end [-1, %arg3] strides [2, %arg4] : tensor<5x?xf32> -> tensor<2x?xf32>
  %0 = tx.strided_slice %x begin [1, %i] end [-1, %j] strides [2, %k] : tensor<5x?xf32> -> tensor<2x?xf32>
  // CHECK-NEXT: tx.strided_slice %arg0 begin [0, 0, 0, %arg2] end [0, 0, 0, 0] strides [-1, 1, 1, 1] begin_mask 1 end_mask 1 ellipsis_mask 2 new_axis_mask 4 shrink_axis_mask 8 : tensor<5x?xf32> -> tensor<5x1xf32>
  %1 = tx.strided_slice %x begin [0, 0, 0, %i] end [0, 0, 0, 0] strides [-1, 1, 1, 1] begin_mask 1 end_mask 1 ellipsis_mask 2 new_axis_mask 4 shrink_axis_mask 8 : tensor<5x?xf32> -> tensor<5x1xf32>
  // CHECK-NEXT: tx.strided_slice %arg1 begin [] end [] strides [] : tensor<f32> -> tensor<f32>
  %2 = tx.strided_slice %scalar begin [] end [] strides [] : tensor<f32> -> tensor<f32>
  return
}

// CHECK-LABEL: @smallest_integer_is_not_a_dynamic_entry(
func.func @smallest_integer_is_not_a_dynamic_entry(%x: tensor<5xf32>) {
  // CHECK-NEXT: begin [9223372036854775807] end [-9223372036854775807] strides [-1]
  %0 = tx.strided_slice %x begin [9223372036854775807] end [-9223372036854775808] strides [-1] : tensor<5xf32> -> tensor<5xf32>
  return
}

// CHECK-LABEL: @slice(
func.func @slice(%x: tensor<?x7xi1>, %scalar: tensor<f32>, %i: index, %n: index, %k: index) {
  // CHECK-NEXT: tx.slice %arg0 [%arg2, 6] [%arg3, 4] [%arg4, -2] : tensor<?x7xi1> -> tensor<?x4xi1>
  %0 = tx.slice %x [%i, 6] [%n, 4] [%k, -2] : tensor<?x7xi1> -> tensor<?x4xi1>
  // CHECK-NEXT: tx.slice %arg0 [0, 99] [1, 0] [1, 1] : tensor<?x7xi1> -> tensor<1x0xi1>
  %1 = tx.slice %x [0, 99] [1, 0] [1, 1] : tensor<?x7xi1> -> tensor<1x0xi1>
  // CHECK-NEXT: tx.slice %arg1 [] [] [] : tensor<f32> -> tensor<f32>
  %2 = tx.slice %scalar [] [] [] : tensor<f32> -> tensor<f32>
  return
}

// CHECK-LABEL: @insert_slice(
func.func @insert_slice(%x: tensor<?x7xi1>, %u: tensor<?x4xi1>, %scalar: tensor<f32>, %i: index) {
  // CHECK-NEXT: tx.insert_slice %arg1 into %arg0 [%arg3, 0] [%arg3, 2] : tensor<?x4xi1> into tensor<?x7xi1> -> tensor<?x7xi1>
  %0 = tx.insert_slice %u into %x [%i, 0] [%i, 2] : tensor<?x4xi1> into tensor<?x7xi1> -> tensor<?x7xi1>
  // CHECK-NEXT: tx.insert_slice %arg2 into %arg2 [] [] : tensor<f32> into tensor<f32> -> tensor<f32>
  %1 = tx.insert_slice %scalar into %scalar [] [] : tensor<f32> into tensor<f32> -> tensor<f32>
  return
}
