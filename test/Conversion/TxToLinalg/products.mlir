// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu --canonicalize | FileCheck %s
// RUN: tensor-opt %s --convert-tx-to-linalg | FileCheck %s --check-prefix=PORTABLE

// PORTABLE-NOT: tx.product

!x = tensor<1x99x16xf32>
!w = tensor<3x16x16xf32>

// CHECK-LABEL: @constant_weights_are_packed_now(
// CHECK:         %[[W:.+]] = arith.constant {{.+}} : tensor<1x1x5x8xf32>
// CHECK:         linalg.generic {{.+}} {tx.product = array<i64>}
// CHECK:           tensor.extract %arg0
// CHECK:           tensor.extract %[[W]]
// CHECK-NOT:     linalg.generic
func.func @constant_weights_are_packed_now(%x: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %w = tx.constant dense<[[1., 2., 3., 4., 5.], [0., 1., 0., 0., 0.], [0., 0., 1., 0., 0.],
                          [0., 0., 0., 1., 0.], [0., 0., 0., 0., 1.]]> : tensor<5x5xf32>
  %y = tx.matmul %x, %w : tensor<?x5xf32>, tensor<5x5xf32> -> tensor<?x5xf32>
  return %y : tensor<?x5xf32>
}

// CHECK-LABEL: @last_panel_is_packed_apart(
// CHECK:         linalg.generic {{.+}} outs(%{{.+}} : tensor<3x1x2x20x16xf32>)
// CHECK-NOT:       arith.minsi
// CHECK:         linalg.generic {{.+}} outs(%{{.+}} : tensor<3x1x1x20x16xf32>)
// CHECK:           arith.minsi
// CHECK:         tx.product
// CHECK:           tensor.extract %{{.+}} : tensor<3x1x3x20x16xf32>
func.func @last_panel_is_packed_apart(%a: tensor<3x9x20xf32>, %b: tensor<3x20x40xf32>) -> tensor<3x9x40xf32> {
  %y = tx.matmul %a, %b : tensor<3x9x20xf32>, tensor<3x20x40xf32> -> tensor<3x9x40xf32>
  return %y : tensor<3x9x40xf32>
}

// CHECK-LABEL: @broadcast_weights_are_packed_once(
// CHECK:         tx.product
// CHECK:           tensor.extract %{{.+}} : tensor<1x4x20x8xf64>
func.func @broadcast_weights_are_packed_once(%a: tensor<3x9x20xf64>, %b: tensor<20x32xf64>) -> tensor<3x9x32xf64> {
  %all = tx.broadcast %b to [3, 20, 32] axes [1, 2] : tensor<20x32xf64> -> tensor<3x20x32xf64>
  %y = tx.matmul %a, %all : tensor<3x9x20xf64>, tensor<3x20x32xf64> -> tensor<3x9x32xf64>
  return %y : tensor<3x9x32xf64>
}

// CHECK-LABEL: @padding_takes_no_copy(
// CHECK:         {tx.product = array<i64: 2, 1, 1, 0, 1, 3, 2, 4>}
// CHECK:           scf.if
// CHECK-NEXT:        tensor.extract %arg0
// CHECK:           tensor.extract %{{.+}} : tensor<2x1x3x3x12x16xf32>
func.func @padding_takes_no_copy(%x: tensor<1x8x8x24xf32>, %w: tensor<3x3x12x32xf32>) -> tensor<1x4x8x32xf32> {
  %y = tx.conv %x, %w strides [2, 1] dilations [1, 3] low [1, 2] high [0, 4] groups 2
      : tensor<1x8x8x24xf32>, tensor<3x3x12x32xf32> -> tensor<1x4x8x32xf32>
  return %y : tensor<1x4x8x32xf32>
}

// Neither splat may fold into the body.
// CHECK-LABEL: @finite_weights_need_no_padding(
// CHECK:         {tx.finite_weights, tx.product =
// CHECK-COUNT-2:   tensor.extract
// CHECK:         {tx.product =
// CHECK-COUNT-2:   tensor.extract
func.func @finite_weights_need_no_padding(%x: !x) -> !x {
  %ones = arith.constant dense<1.0> : !w
  %infinite = arith.constant dense<0x7F800000> : !w
  %0 = tx.conv %x, %ones low [2] : !x, !w -> !x
  %1 = tx.conv %0, %infinite low [2] : !x, !w -> !x
  return %1 : !x
}

// CHECK-LABEL: @few_channels_are_padded_along_rows(
// CHECK:         tx.product = array<i64: 1, 1, 1, 1, 1, 1, 0, 0>
// CHECK:           tensor.extract %{{.+}} : tensor<1x8x10x3xf32>
func.func @few_channels_are_padded_along_rows(%x: tensor<1x8x8x3xf32>, %w: tensor<3x3x3x16xf32>) -> tensor<1x8x8x16xf32> {
  %y = tx.conv %x, %w low [1, 1] high [1, 1] : tensor<1x8x8x3xf32>, tensor<3x3x3x16xf32> -> tensor<1x8x8x16xf32>
  return %y : tensor<1x8x8x16xf32>
}

// CHECK-LABEL: @halves_are_added_in_f32(
// CHECK:         outs(%{{.+}} : tensor<9x32xf32>) attrs = {tx.product
// CHECK:         arith.truncf
func.func @halves_are_added_in_f32(%a: tensor<9x20xf16>, %b: tensor<20x32xf16>) -> tensor<9x32xf16> {
  %y = tx.matmul %a, %b : tensor<9x20xf16>, tensor<20x32xf16> -> tensor<9x32xf16>
  return %y : tensor<9x32xf16>
}

// Few terms, a vector on either side, few products in all, and integers.
// CHECK-LABEL: @left_to_plain_kernels(
// CHECK-NOT:     tx.product
func.func @left_to_plain_kernels(%points: tensor<?x3xf32>, %affine: tensor<3x3xf32>, %m: tensor<99x99xf32>,
                                 %column: tensor<99x1xf32>, %row: tensor<1x99xf32>, %small: tensor<8x8xf32>,
                                 %n: tensor<99x99xi32>)
    -> (tensor<?x3xf32>, tensor<99x1xf32>, tensor<1x99xf32>, tensor<8x8xf32>, tensor<99x99xi32>) {
  %0 = tx.matmul %points, %affine : tensor<?x3xf32>, tensor<3x3xf32> -> tensor<?x3xf32>
  %1 = tx.matmul %m, %column : tensor<99x99xf32>, tensor<99x1xf32> -> tensor<99x1xf32>
  %2 = tx.matmul %row, %m : tensor<1x99xf32>, tensor<99x99xf32> -> tensor<1x99xf32>
  %3 = tx.matmul %small, %small : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %4 = tx.matmul %n, %n : tensor<99x99xi32>, tensor<99x99xi32> -> tensor<99x99xi32>
  return %0, %1, %2, %3, %4 : tensor<?x3xf32>, tensor<99x1xf32>, tensor<1x99xf32>, tensor<8x8xf32>, tensor<99x99xi32>
}
