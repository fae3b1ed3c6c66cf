// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @dense_constant(
// CHECK:         arith.constant dense<[1, 2]> : tensor<2xi32>
func.func @dense_constant() -> tensor<2xi32> {
  %0 = tx.constant dense<[1, 2]> : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @splat_is_a_fill(
// CHECK:         %[[C:.+]] = arith.constant 7 : i32
// CHECK:         linalg.yield %[[C]]
func.func @splat_is_a_fill() -> tensor<9xi32> {
  %0 = tx.constant dense<7> : tensor<9xi32>
  return %0 : tensor<9xi32>
}

// CHECK-LABEL: @empty_constant(
// CHECK-NEXT:    %[[E:.+]] = tensor.empty() : tensor<0x3xf32>
// CHECK-NEXT:    return %[[E]]
func.func @empty_constant() -> tensor<0x3xf32> {
  %0 = tx.constant dense<> : tensor<0x3xf32>
  return %0 : tensor<0x3xf32>
}

// CHECK-LABEL: @iota(
// CHECK:         %[[I:.+]] = linalg.index 1
// CHECK:         %[[W:.+]] = arith.index_cast %[[I]]
// CHECK:         arith.sitofp %[[W]]
func.func @iota(%n: index) -> tensor<?x4xf32> {
  %0 = tx.iota [%n, 4] axis 1 : tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @transpose(
// CHECK:         linalg.generic
// CHECK-SAME:      ins(%arg0 : tensor<2x3x4xf32>) outs(%{{.+}} : tensor<3x4x2xf32>)
func.func @transpose(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = tx.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  return %0 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @transpose_of_rank_0(
// CHECK-NEXT:    return %arg0
func.func @transpose_of_rank_0(%x: tensor<f32>) -> tensor<f32> {
  %0 = tx.transpose %x [] : tensor<f32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @broadcast_reads_a_unit_axis_at_0(
// CHECK-DAG:     %[[ZERO:.+]] = arith.constant 0 : index
// CHECK-DAG:     %[[I:.+]] = linalg.index 1
// CHECK:         tensor.extract %arg0[%[[I]], %[[ZERO]]]
func.func @broadcast_reads_a_unit_axis_at_0(%x: tensor<3x1xf32>) -> tensor<2x3x5xf32> {
  %0 = tx.broadcast %x to [2, 3, 5] axes [1, 2] : tensor<3x1xf32> -> tensor<2x3x5xf32>
  return %0 : tensor<2x3x5xf32>
}

// CHECK-LABEL: @dynamic_axis_may_be_a_unit_axis(
// CHECK:         linalg.generic
// CHECK:         %[[AT:.+]] = arith.muli
// CHECK:         tensor.extract %arg0[%[[AT]]]
func.func @dynamic_axis_may_be_a_unit_axis(%x: tensor<?xf32>) -> tensor<5xf32> {
  %0 = tx.broadcast %x to [5] axes [0] : tensor<?xf32> -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: @concat(
// CHECK:         %[[A:.+]] = tensor.insert_slice %arg0 into %{{.+}}[0, 0] [2, 3]
// CHECK-NEXT:    %[[B:.+]] = tensor.insert_slice %arg2 into %[[A]][0, 3] [2, 4]
// CHECK-NEXT:    return %[[B]]
func.func @concat(%a: tensor<2x3xf32>, %b: tensor<2x0xf32>, %c: tensor<2x4xf32>) -> tensor<2x7xf32> {
  %0 = tx.concat %a, %b, %c axis 1 : tensor<2x3xf32>, tensor<2x0xf32>, tensor<2x4xf32> -> tensor<2x7xf32>
  return %0 : tensor<2x7xf32>
}

// CHECK-LABEL: @pad_writes_each_element_once(
// CHECK:         tensor.insert_slice %{{.+}}[0, 0] [1, 10]
// CHECK:         tensor.insert_slice %{{.+}}[1, 0] [4, 2]
// CHECK:         tensor.insert_slice %{{.+}}[1, 7] [4, 3]
// CHECK-NEXT:    %[[R:.+]] = tensor.insert_slice %arg0 into %{{.+}}[1, 2] [4, 5]
// CHECK-NEXT:    return %[[R]]
func.func @pad_writes_each_element_once(%x: tensor<4x5xf32>, %v: tensor<f32>) -> tensor<5x10xf32> {
  %0 = tx.pad %x constant %v low [1, 2] high [0, 3] : tensor<4x5xf32> -> tensor<5x10xf32>
  return %0 : tensor<5x10xf32>
}

// CHECK-LABEL: @reflection_leaves_unpadded_axes_alone(
// CHECK:         %[[COLUMN:.+]] = linalg.index 1
// CHECK:         tensor.extract %arg0[%{{.+}}, %[[COLUMN]]]
func.func @reflection_leaves_unpadded_axes_alone(%x: tensor<4x5xf32>) -> tensor<13x5xf32> {
  %0 = tx.pad %x reflect low [9, 0] high [0, 0] : tensor<4x5xf32> -> tensor<13x5xf32>
  return %0 : tensor<13x5xf32>
}

// CHECK-LABEL: @tile_needs_no_remainder(
// CHECK-NOT:     arith.rem
// CHECK:         tensor.collapse_shape %{{.+}} {{\[}}[0], [1, 2]] : tensor<2x4x3xf32>
func.func @tile_needs_no_remainder(%x: tensor<2x3xf32>) -> tensor<2x12xf32> {
  %0 = tx.tile %x [1, 4] : tensor<2x3xf32> -> tensor<2x12xf32>
  return %0 : tensor<2x12xf32>
}
