// RUN: tensor-opt %s --tx-simplify -o %t
// RUN: FileCheck %s --implicit-check-not=tx. < %t
// RUN: tensor-opt %t --tx-simplify | diff %t -

// CHECK-LABEL: @region_with_shared_values(
// CHECK: tx.abs %arg0
// CHECK: tx.compare lt %0, %arg0
// CHECK: tx.select %1, %0, %arg0
// CHECK: return %2, %0
func.func @region_with_shared_values(%a: tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>) {
  %0 = tx.transpose %a [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  %1 = tx.abs %0 : tensor<3x?xf32>
  %2 = tx.compare lt %1, %0 : tensor<3x?xf32>, tensor<3x?xf32> -> tensor<3x?xi1>
  %3 = tx.select %2, %1, %0 : tensor<3x?xi1>, tensor<3x?xf32>
  %4 = tx.transpose %3 [1, 0] : tensor<3x?xf32> -> tensor<?x3xf32>
  %5 = tx.transpose %1 [1, 0] : tensor<3x?xf32> -> tensor<?x3xf32>
  return %4, %5 : tensor<?x3xf32>, tensor<?x3xf32>
}

// CHECK-LABEL: @constant_and_broadcast_operands(
// CHECK: tx.constant dense<{{.}}[1, 3, 5], [2, 4, 6]]>
// CHECK: tx.reshape %arg1 to [3]
// CHECK: tx.broadcast {{.*}} to [2, 3] axes [1]
// CHECK: tx.mul %arg0
// CHECK: tx.add
func.func @constant_and_broadcast_operands(%a: tensor<2x3xi32>, %b: tensor<3x1xi32>) -> tensor<2x3xi32> {
  %c = tx.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %0 = tx.transpose %a [1, 0] : tensor<2x3xi32> -> tensor<3x2xi32>
  %1 = tx.broadcast %b to [3, 2] axes [0, 1] : tensor<3x1xi32> -> tensor<3x2xi32>
  %2 = tx.mul %0, %c : tensor<3x2xi32>
  %3 = tx.add %2, %1 : tensor<3x2xi32>
  %4 = tx.transpose %3 [1, 0] : tensor<3x2xi32> -> tensor<2x3xi32>
  return %4 : tensor<2x3xi32>
}

// CHECK-LABEL: @transpose_moves_to_narrow_side(
// CHECK: tx.transpose %arg0
// CHECK: tx.cast
func.func @transpose_moves_to_narrow_side(%a: tensor<2x3xui8>) -> tensor<3x2xf32> {
  %0 = tx.cast %a : tensor<2x3xui8> -> tensor<2x3xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @transpose_of_two_operands_stays(
// CHECK: tx.add %arg0, %arg1
// CHECK: tx.transpose
func.func @transpose_of_two_operands_stays(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tx.add %a, %b : tensor<2x3xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @concat_pad_and_gather(
// CHECK: tx.concat %arg0, %arg1 axis 1
// CHECK: tx.pad %0 edge low [%arg2, 1] high [2, 0]
// CHECK: tx.gather %1[%arg3] axis 1
func.func @concat_pad_and_gather(%a: tensor<?x3xf32>, %b: tensor<?x4xf32>, %k: index, %i: tensor<7xi64>) -> tensor<?x7xf32> {
  %0 = tx.transpose %a [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  %1 = tx.transpose %b [1, 0] : tensor<?x4xf32> -> tensor<4x?xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<3x?xf32>, tensor<4x?xf32> -> tensor<7x?xf32>
  %3 = tx.pad %2 edge low [1, %k] high [0, 2] : tensor<7x?xf32> -> tensor<8x?xf32>
  %4 = tx.gather %3[%i] axis 0 : tensor<8x?xf32>, tensor<7xi64> -> tensor<7x?xf32>
  %5 = tx.transpose %4 [1, 0] : tensor<7x?xf32> -> tensor<?x7xf32>
  return %5 : tensor<?x7xf32>
}

// CHECK-LABEL: @gather_by_matrix(
// CHECK: tx.gather %arg0[%arg1] axis 1
func.func @gather_by_matrix(%x: tensor<?x9xf32>, %i: tensor<4x5xi64>) -> tensor<?x4x5xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<?x9xf32> -> tensor<9x?xf32>
  %1 = tx.gather %0[%i] axis 0 : tensor<9x?xf32>, tensor<4x5xi64> -> tensor<4x5x?xf32>
  %2 = tx.transpose %1 [2, 0, 1] : tensor<4x5x?xf32> -> tensor<?x4x5xf32>
  return %2 : tensor<?x4x5xf32>
}

// CHECK-LABEL: @enlarging_gather_stays(
// CHECK: tx.transpose %arg0
// CHECK: tx.gather
func.func @enlarging_gather_stays(%x: tensor<3x9xf32>, %i: tensor<4x5xi64>) -> tensor<4x5x3xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<3x9xf32> -> tensor<9x3xf32>
  %1 = tx.gather %0[%i] axis 0 : tensor<9x3xf32>, tensor<4x5xi64> -> tensor<4x5x3xf32>
  return %1 : tensor<4x5x3xf32>
}

// CHECK-LABEL: @resize_keeps_order_of_axes(
// CHECK: tx.resize %arg0 cubic half_pixel axes [1, 0] to [7, 9]
func.func @resize_keeps_order_of_axes(%a: tensor<4x5xf32>) -> tensor<9x7xf32> {
  %0 = tx.transpose %a [1, 0] : tensor<4x5xf32> -> tensor<5x4xf32>
  %1 = tx.resize %0 cubic half_pixel axes [0, 1] to [7, 9] : tensor<5x4xf32> -> tensor<7x9xf32>
  %2 = tx.transpose %1 [1, 0] : tensor<7x9xf32> -> tensor<9x7xf32>
  return %2 : tensor<9x7xf32>
}

// CHECK-LABEL: @samplers(
// CHECK: tx.grid_sample %arg0, %arg1 linear zeros axes [1, 2]
// CHECK: tx.crop_and_resize %0, %arg2, %arg3 linear axes [1, 2]
func.func @samplers(%x: tensor<2x8x8x3xf32>, %g: tensor<2x5x6x2xf32>, %b: tensor<5x4xf32>, %i: tensor<5xi32>) -> tensor<5x4x4x3xf32> {
  %0 = tx.transpose %x [0, 3, 1, 2] : tensor<2x8x8x3xf32> -> tensor<2x3x8x8xf32>
  %1 = tx.grid_sample %0, %g linear zeros axes [2, 3] : tensor<2x3x8x8xf32>, tensor<2x5x6x2xf32> -> tensor<2x3x5x6xf32>
  %2 = tx.crop_and_resize %1, %b, %i linear axes [2, 3] to [4, 4] : tensor<2x3x5x6xf32>, tensor<5x4xf32>, tensor<5xi32> -> tensor<5x3x4x4xf32>
  %3 = tx.transpose %2 [0, 2, 3, 1] : tensor<5x3x4x4xf32> -> tensor<5x4x4x3xf32>
  return %3 : tensor<5x4x4x3xf32>
}

// CHECK-LABEL: @roi_align(
// CHECK-NEXT: tx.roi_align %arg0, %arg1, %arg2 axes [1, 2] to [4, 6]
// CHECK-NEXT: return
func.func @roi_align(%x: tensor<2x8x9x3xf32>, %b: tensor<5x4xf32>, %i: tensor<5xi32>) -> tensor<5x4x6x3xf32> {
  %0 = tx.transpose %x [0, 3, 1, 2] : tensor<2x8x9x3xf32> -> tensor<2x3x8x9xf32>
  %1 = tx.roi_align %0, %b, %i axes [2, 3] to [4, 6] sampling_ratio 2 : tensor<2x3x8x9xf32>, tensor<5x4xf32>, tensor<5xi32> -> tensor<5x3x4x6xf32>
  %2 = tx.transpose %1 [0, 2, 3, 1] : tensor<5x3x4x6xf32> -> tensor<5x4x6x3xf32>
  return %2 : tensor<5x4x6x3xf32>
}

// CHECK-LABEL: @volume(
// CHECK-NEXT: tx.grid_sample %arg0, %arg1 linear border axes [1, 2, 3]
// CHECK-NEXT: return
func.func @volume(%x: tensor<1x3x4x5x2xf32>, %g: tensor<1x2x3x4x3xf32>) -> tensor<1x2x3x4x2xf32> {
  %0 = tx.transpose %x [0, 4, 1, 2, 3] : tensor<1x3x4x5x2xf32> -> tensor<1x2x3x4x5xf32>
  %1 = tx.grid_sample %0, %g linear border axes [2, 3, 4] : tensor<1x2x3x4x5xf32>, tensor<1x2x3x4x3xf32> -> tensor<1x2x2x3x4xf32>
  %2 = tx.transpose %1 [0, 2, 3, 4, 1] : tensor<1x2x2x3x4xf32> -> tensor<1x2x3x4x2xf32>
  return %2 : tensor<1x2x3x4x2xf32>
}

// CHECK-LABEL: @moved_batch_axis_stays(
// CHECK: tx.transpose %arg0
// CHECK: tx.grid_sample
// CHECK: tx.transpose
func.func @moved_batch_axis_stays(%x: tensor<3x2x8x8xf32>, %g: tensor<2x5x6x2xf32>) -> tensor<3x2x5x6xf32> {
  %0 = tx.transpose %x [1, 0, 2, 3] : tensor<3x2x8x8xf32> -> tensor<2x3x8x8xf32>
  %1 = tx.grid_sample %0, %g linear zeros axes [2, 3] : tensor<2x3x8x8xf32>, tensor<2x5x6x2xf32> -> tensor<2x3x5x6xf32>
  %2 = tx.transpose %1 [1, 0, 2, 3] : tensor<2x3x5x6xf32> -> tensor<3x2x5x6xf32>
  return %2 : tensor<3x2x5x6xf32>
}

// CHECK-LABEL: @dynamic_reshapes(
// CHECK: tx.broadcast %arg1 to [%dim, 6]
// CHECK: tx.max %arg0
func.func @dynamic_reshapes(%x: tensor<?x6xf32>, %v: tensor<f32>) -> tensor<?x6xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x6xf32>
  %0 = tx.reshape %x to [%n, 2, 3] : tensor<?x6xf32> -> tensor<?x2x3xf32>
  %1 = tx.broadcast %v to [%n, 2, 3] axes [] : tensor<f32> -> tensor<?x2x3xf32>
  %2 = tx.max %0, %1 : tensor<?x2x3xf32>
  %3 = tx.reshape %2 to [%n, 6] : tensor<?x2x3xf32> -> tensor<?x6xf32>
  return %3 : tensor<?x6xf32>
}

// CHECK-LABEL: @reshape_of_two_operands_stays(
// CHECK: tx.add %arg0, %arg1
// CHECK: tx.reshape
func.func @reshape_of_two_operands_stays(%a: tensor<6xf32>, %b: tensor<6xf32>) -> tensor<2x3xf32> {
  %0 = tx.add %a, %b : tensor<6xf32>
  %1 = tx.reshape %0 to [2, 3] : tensor<6xf32> -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @dynamic_flips(
// CHECK: tx.sqrt %arg0
func.func @dynamic_flips(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %c1 = arith.constant 1 : index
  %last = arith.subi %n, %c1 : index
  %0 = tx.slice %x [%last] [%n] [-1] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.sqrt %0 : tensor<?xf32>
  %2 = tx.slice %1 [%last] [%n] [-1] : tensor<?xf32> -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @flip_of_one_operand_stays(
// CHECK: tx.slice %arg0
// CHECK: tx.add
func.func @flip_of_one_operand_stays(%a: tensor<6xf32>, %b: tensor<6xf32>) -> tensor<6xf32> {
  %0 = tx.slice %a [5] [6] [-1] : tensor<6xf32> -> tensor<6xf32>
  %1 = tx.add %0, %b : tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @iota(
// CHECK: tx.iota [4, 5, %arg0] axis 2
func.func @iota(%n: index) -> tensor<4x5x?xf32> {
  %0 = tx.iota [%n, 4, 5] axis 0 : tensor<?x4x5xf32>
  %1 = tx.transpose %0 [1, 2, 0] : tensor<?x4x5xf32> -> tensor<4x5x?xf32>
  return %1 : tensor<4x5x?xf32>
}

// CHECK-LABEL: @shared_iota_stays(
// CHECK: tx.iota
// CHECK: tx.transpose
func.func @shared_iota_stays(%n: index) -> (tensor<?x4xf32>, tensor<4x?xf32>) {
  %0 = tx.iota [%n, 4] axis 0 : tensor<?x4xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<?x4xf32> -> tensor<4x?xf32>
  return %0, %1 : tensor<?x4xf32>, tensor<4x?xf32>
}

// CHECK-LABEL: @transposes_cancel_across_a_dynamic_slice(
// CHECK-NEXT:    %[[Y:.+]] = tx.slice %arg0 [%arg1, 9, 0] [%arg2, 4, 3] [1, -2, 1]
// CHECK-NEXT:    return %[[Y]]
func.func @transposes_cancel_across_a_dynamic_slice(%x: tensor<?x?x3xf32>, %i: index, %n: index) -> tensor<?x4x3xf32> {
  %0 = tx.transpose %x [2, 0, 1] : tensor<?x?x3xf32> -> tensor<3x?x?xf32>
  %1 = tx.slice %0 [0, %i, 9] [3, %n, 4] [1, 1, -2] : tensor<3x?x?xf32> -> tensor<3x?x4xf32>
  %2 = tx.transpose %1 [1, 2, 0] : tensor<3x?x4xf32> -> tensor<?x4x3xf32>
  return %2 : tensor<?x4x3xf32>
}
