// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg | FileCheck %s

// CHECK-DAG:   affine_map<(d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3 * 3, d4)>
// CHECK-DAG:   affine_map<(d0, d1, d2, d3, d4) -> (d3, d4, d2)>
// CHECK-LABEL: @conv_reduces_a_padded_input(
// CHECK:         "parallel", "parallel", "parallel", "reduction", "reduction"
// CHECK-SAME:    ins(%{{.+}}, %arg1 : tensor<1x12x4xf16>, tensor<2x4x5xf16>) outs(%{{.+}} : tensor<1x5x5xf32>)
// CHECK:         arith.truncf
func.func @conv_reduces_a_padded_input(%x: tensor<1x9x4xf16>, %w: tensor<2x4x5xf16>) -> tensor<1x5x5xf16> {
  %0 = tx.conv %x, %w strides [2] dilations [3] low [1] high [2] : tensor<1x9x4xf16>, tensor<2x4x5xf16> -> tensor<1x5x5xf16>
  return %0 : tensor<1x5x5xf16>
}

// -----

// CHECK-LABEL: @groups_are_a_loop(
// CHECK:         ins(%{{.+}} : tensor<1x9x2x3xf32>, tensor<2x3x2x4xf32>) outs(%{{.+}} : tensor<1x8x2x4xf32>)
func.func @groups_are_a_loop(%x: tensor<1x9x6xf32>, %w: tensor<2x3x8xf32>) -> tensor<1x8x8xf32> {
  %0 = tx.conv %x, %w groups 2 : tensor<1x9x6xf32>, tensor<2x3x8xf32> -> tensor<1x8x8xf32>
  return %0 : tensor<1x8x8xf32>
}

// -----

// CHECK-LABEL: @dynamic_sizes_are_checked(
// CHECK:         cf.assert {{.+}}tx.conv{{.+}}has no taps on axis 1
// CHECK:         cf.assert {{.+}}channels, but the weights take
// CHECK:         cf.assert {{.+}}outputs do not make 2 groups
func.func @dynamic_sizes_are_checked(%x: tensor<?x?x?xf32>, %w: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = tx.conv %x, %w groups 2 : tensor<?x?x?xf32>, tensor<?x?x?xf32> -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}

// -----

// CHECK-LABEL: @equal_phases_share_one_conv(
// CHECK:         "reduction"{{.+}} ins(%arg0, %{{.+}} : tensor<1x7x7x4xf32>, tensor<1x1x4x20xf32>)
// CHECK-NOT:     "reduction"
func.func @equal_phases_share_one_conv(%x: tensor<1x7x7x4xf32>, %w: tensor<2x2x4x5xf32>) -> tensor<1x14x14x5xf32> {
  %0 = tx.conv %x, %w low [1, 1] high [1, 1] input_dilations [2, 2] : tensor<1x7x7x4xf32>, tensor<2x2x4x5xf32> -> tensor<1x14x14x5xf32>
  return %0 : tensor<1x14x14x5xf32>
}

// -----

// CHECK-LABEL: @unequal_phases_split_constant_weights(
// CHECK-DAG:     arith.constant dense<{{\[\[\[}}1.000000e+00]], {{\[\[}}3.000000e+00]]]>
// CHECK-DAG:     arith.constant dense<2.000000e+00> : tensor<1x1x1xf32>
func.func @unequal_phases_split_constant_weights(%x: tensor<1x7x1xf32>) -> tensor<1x11x1xf32> {
  %w = tx.constant dense<[[[1.0]], [[2.0]], [[3.0]]]> : tensor<3x1x1xf32>
  %0 = tx.conv %x, %w input_dilations [2] : tensor<1x7x1xf32>, tensor<3x1x1xf32> -> tensor<1x11x1xf32>
  return %0 : tensor<1x11x1xf32>
}

// -----

// CHECK-DAG:   affine_map<(d0, d1, d2) -> (d0 * 2 + d2, d1)>
// CHECK-LABEL: @pool_pads_with_its_identity(
// CHECK:         arith.constant -1 : i8
// CHECK:         "parallel", "parallel", "reduction"{{.+}} : tensor<9x4xi8>, tensor<3xi8>)
// CHECK:         arith.minui
func.func @pool_pads_with_its_identity(%x: tensor<8x4xui8>) -> tensor<4x4xui8> {
  %0 = tx.pool min %x axes [0] window [3] strides [2] low [1] : tensor<8x4xui8> -> tensor<4x4xui8>
  return %0 : tensor<4x4xui8>
}
