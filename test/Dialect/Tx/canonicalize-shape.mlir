// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @reshape_to_same_sizes(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @reshape_to_same_sizes(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tx.reshape %x to [2, 3] : tensor<2x3xf32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// IREE issue 5475: one element does not make two ranks the same type.
// CHECK-LABEL: @reshape_to_rank_0_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to []
// CHECK-NEXT:    return %[[V0]]
func.func @reshape_to_rank_0_stays(%x: tensor<1xf32>) -> tensor<f32> {
  %0 = tx.reshape %x to [] : tensor<1xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @reshape_from_rank_0_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [1, 1]
// CHECK-NEXT:    return %[[V0]]
func.func @reshape_from_rank_0_stays(%x: tensor<f32>) -> tensor<1x1xf32> {
  %0 = tx.reshape %x to [1, 1] : tensor<f32> -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// CHECK-LABEL: @reshape_with_equal_leading_sizes_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [2, 3]
// CHECK-NEXT:    return %[[V0]]
func.func @reshape_with_equal_leading_sizes_stays(%x: tensor<2x3x1xf32>) -> tensor<2x3xf32> {
  %0 = tx.reshape %x to [2, 3] : tensor<2x3x1xf32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @reshape_of_constant_to_rank_0(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<5> : tensor<i32>
// CHECK-NEXT:    return %[[R]]
func.func @reshape_of_constant_to_rank_0() -> tensor<i32> {
  %c = tx.constant dense<[5]> : tensor<1xi32>
  %0 = tx.reshape %c to [] : tensor<1xi32> -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: @reshape_with_one_dynamic_size(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @reshape_with_one_dynamic_size(%x: tensor<?x3xf32>, %n: index) -> tensor<?x3xf32> {
  %0 = tx.reshape %x to [%n, 3] : tensor<?x3xf32> -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @reshape_of_empty_with_one_dynamic_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [%[[N]], 0]
// CHECK-NEXT:    return %[[V0]]
func.func @reshape_of_empty_with_one_dynamic_size_stays(%x: tensor<?x0xf32>, %n: index)
    -> tensor<?x0xf32> {
  %0 = tx.reshape %x to [%n, 0] : tensor<?x0xf32> -> tensor<?x0xf32>
  return %0 : tensor<?x0xf32>
}

// CHECK-LABEL: @reshape_with_two_dynamic_sizes_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[M:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [%[[M]], %[[N]]]
// CHECK-NEXT:    return %[[V0]]
func.func @reshape_with_two_dynamic_sizes_stays(%x: tensor<?x?xf32>, %m: index, %n: index)
    -> tensor<?x?xf32> {
  %0 = tx.reshape %x to [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// If the size that it keeps is 0, the other can be anything.
// CHECK-LABEL: @reshape_that_keeps_one_of_two_dynamic_sizes_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK:         %[[M:.+]] = tensor.dim %[[X]], %{{.+}}
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [%[[M]], %[[N]]]
// CHECK-NEXT:    return %[[V0]]
func.func @reshape_that_keeps_one_of_two_dynamic_sizes_stays(%x: tensor<?x?xf32>, %n: index)
    -> tensor<?x?xf32> {
  %c = arith.constant 0 : index
  %m = tensor.dim %x, %c : tensor<?x?xf32>
  %0 = tx.reshape %x to [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_to_own_dims(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.transpose %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.sqrt %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @reshape_to_own_dims(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tx.transpose %x [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.sqrt %0 : tensor<?x?xf32>
  %m = tensor.dim %1, %c0 : tensor<?x?xf32>
  %n = tensor.dim %1, %c1 : tensor<?x?xf32>
  %2 = tx.reshape %1 to [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_to_swapped_dims_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[M:.+]] = tensor.dim %[[X]], %{{.+}}
// CHECK-NEXT:    %[[N:.+]] = tensor.dim %[[X]], %{{.+}}
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [%[[N]], %[[M]]]
// CHECK-NEXT:    return %[[V0]]
func.func @reshape_to_swapped_dims_stays(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xf32>
  %n = tensor.dim %x, %c1 : tensor<?x?xf32>
  %0 = tx.reshape %x to [%n, %m] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @reshapes_compose(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %{{[^:]+}}: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.reshape %[[X]] to [2, %[[N]]]
// CHECK-NEXT:    return %[[V1]]
func.func @reshapes_compose(%x: tensor<?x6xf32>, %m: index, %n: index) -> tensor<2x?xf32> {
  %0 = tx.reshape %x to [%m] : tensor<?x6xf32> -> tensor<?xf32>
  %1 = tx.reshape %0 to [2, %n] : tensor<?xf32> -> tensor<2x?xf32>
  return %1 : tensor<2x?xf32>
}

// CHECK-LABEL: @reshapes_through_rank_0_cancel(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @reshapes_through_rank_0_cancel(%x: tensor<1xf32>) -> tensor<1xf32> {
  %0 = tx.reshape %x to [] : tensor<1xf32> -> tensor<f32>
  %1 = tx.reshape %0 to [1] : tensor<f32> -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: @reshapes_that_hide_a_mismatch_stay(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [%[[N]], 1]
// CHECK-NEXT:    %[[V1:.+]] = tx.reshape %[[V0]] to [4]
// CHECK-NEXT:    return %[[V1]]
func.func @reshapes_that_hide_a_mismatch_stay(%x: tensor<6xf32>, %n: index) -> tensor<4xf32> {
  %0 = tx.reshape %x to [%n, 1] : tensor<6xf32> -> tensor<?x1xf32>
  %1 = tx.reshape %0 to [4] : tensor<?x1xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @reshape_of_failing_reshape_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.reshape %[[X]] to [%{{.+}}]
// CHECK-NEXT:    %[[V1:.+]] = tx.reshape %[[V0]] to [2, 3]
// CHECK-NEXT:    return %[[V1]]
func.func @reshape_of_failing_reshape_stays(%x: tensor<6xf32>) -> tensor<2x3xf32> {
  %n = arith.constant 4 : index
  %0 = tx.reshape %x to [%n] : tensor<6xf32> -> tensor<?xf32>
  %1 = tx.reshape %0 to [2, 3] : tensor<?xf32> -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @transpose_identity(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @transpose_identity(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tx.transpose %x [0, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @transpose_of_unit_axes(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @transpose_of_unit_axes(%x: tensor<1x?x1xf32>) -> tensor<1x?x1xf32> {
  %0 = tx.transpose %x [2, 1, 0] : tensor<1x?x1xf32> -> tensor<1x?x1xf32>
  return %0 : tensor<1x?x1xf32>
}

// CHECK-LABEL: @transpose_of_square_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.transpose %[[X]] [1, 0]
// CHECK-NEXT:    return %[[V0]]
func.func @transpose_of_square_stays(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<3x3xf32> -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: @transposes_compose(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.transpose %[[X]] [1, 2, 0]
// CHECK-NEXT:    return %[[V1]]
func.func @transposes_compose(%x: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %0 = tx.transpose %x [1, 0, 2] : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  %1 = tx.transpose %0 [0, 2, 1] : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  return %1 : tensor<2x2x2xf32>
}

// CHECK-LABEL: @transposes_cancel(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @transposes_cancel(%x: tensor<?x3x4xf32>) -> tensor<?x3x4xf32> {
  %0 = tx.transpose %x [2, 0, 1] : tensor<?x3x4xf32> -> tensor<4x?x3xf32>
  %1 = tx.transpose %0 [1, 2, 0] : tensor<4x?x3xf32> -> tensor<?x3x4xf32>
  return %1 : tensor<?x3x4xf32>
}

// CHECK-LABEL: @broadcast_to_own_dims(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @broadcast_to_own_dims(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %c = arith.constant 0 : index
  %n = tensor.dim %x, %c : tensor<?x3xf32>
  %0 = tx.broadcast %x to [%n, 3] axes [0, 1] : tensor<?x3xf32> -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @broadcast_of_size_that_may_be_1_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.broadcast %[[X]] to [%[[N]]] axes [0]
// CHECK-NEXT:    return %[[V0]]
func.func @broadcast_of_size_that_may_be_1_stays(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = tx.broadcast %x to [%n] axes [0] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @broadcasts_compose(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.broadcast %[[X]] to [2, %[[N]], 5, 3] axes [3]
// CHECK-NEXT:    return %[[V1]]
func.func @broadcasts_compose(%x: tensor<3xf32>, %n: index) -> tensor<2x?x5x3xf32> {
  %0 = tx.broadcast %x to [%n, 1, 3] axes [2] : tensor<3xf32> -> tensor<?x1x3xf32>
  %1 = tx.broadcast %0 to [2, %n, 5, 3] axes [1, 2, 3] : tensor<?x1x3xf32> -> tensor<2x?x5x3xf32>
  return %1 : tensor<2x?x5x3xf32>
}

// CHECK-LABEL: @broadcast_that_checks_the_inner_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.broadcast %[[X]] to [3] axes []
// CHECK-NEXT:    %[[V1:.+]] = tx.broadcast %[[V0]] to [%[[N]]] axes [0]
// CHECK-NEXT:    return %[[V1]]
func.func @broadcast_that_checks_the_inner_size_stays(%x: tensor<f32>, %n: index) -> tensor<?xf32> {
  %0 = tx.broadcast %x to [3] axes [] : tensor<f32> -> tensor<3xf32>
  %1 = tx.broadcast %0 to [%n] axes [0] : tensor<3xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @concat_of_one(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @concat_of_one(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.concat %x axis 0 : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @concats_flatten(
// CHECK-SAME:    %[[A:[^:]+]]: {{[^,]+}}, %[[B:[^:]+]]: {{[^,]+}}, %[[C:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.concat %[[A]], %[[B]], %[[C]], %[[B]] axis 0
// CHECK-NEXT:    return %[[V1]]
func.func @concats_flatten(%a: tensor<?xf32>, %b: tensor<2xf32>, %c: tensor<3xf32>)
    -> tensor<?xf32> {
  %0 = tx.concat %b, %c axis 0 : tensor<2xf32>, tensor<3xf32> -> tensor<5xf32>
  %1 = tx.concat %a, %0, %b axis 0 : tensor<?xf32>, tensor<5xf32>, tensor<2xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @concats_on_different_axes_stay(
// CHECK-SAME:    %[[A:[^:]+]]: {{[^,]+}}, %[[B:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.concat %[[A]], %[[A]] axis 0
// CHECK-NEXT:    %[[V1:.+]] = tx.concat %[[V0]], %[[B]] axis 1
// CHECK-NEXT:    return %[[V1]]
func.func @concats_on_different_axes_stay(%a: tensor<1x1xf32>, %b: tensor<2x1xf32>)
    -> tensor<2x2xf32> {
  %0 = tx.concat %a, %a axis 0 : tensor<1x1xf32>, tensor<1x1xf32> -> tensor<2x1xf32>
  %1 = tx.concat %0, %b axis 1 : tensor<2x1xf32>, tensor<2x1xf32> -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @concat_with_second_use_stays(
// CHECK-SAME:    %[[A:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.concat %[[A]], %[[A]] axis 0
// CHECK-NEXT:    %[[V1:.+]] = tx.concat %[[V0]], %[[V0]] axis 0
// CHECK-NEXT:    return %[[V1]]
func.func @concat_with_second_use_stays(%a: tensor<1xf32>) -> tensor<4xf32> {
  %0 = tx.concat %a, %a axis 0 : tensor<1xf32>, tensor<1xf32> -> tensor<2xf32>
  %1 = tx.concat %0, %0 axis 0 : tensor<2xf32>, tensor<2xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @concat_drops_empty_inputs(
// CHECK-SAME:    %[[A:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.concat %[[A]], %[[A]] axis 1
// CHECK-NEXT:    return %[[V0]]
func.func @concat_drops_empty_inputs(%a: tensor<2x?xf32>, %e: tensor<2x0xf32>) -> tensor<2x?xf32> {
  %0 = tx.concat %e, %a, %e, %a axis 1 : tensor<2x0xf32>, tensor<2x?xf32>, tensor<2x0xf32>, tensor<2x?xf32> -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: @concat_that_checks_an_empty_input_stays(
// CHECK-SAME:    %[[A:[^:]+]]: {{[^,]+}}, %[[E:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.concat %[[A]], %[[E]] axis 1
// CHECK-NEXT:    return %[[V0]]
func.func @concat_that_checks_an_empty_input_stays(%a: tensor<2x3xf32>, %e: tensor<?x0xf32>)
    -> tensor<2x3xf32> {
  %0 = tx.concat %a, %e axis 1 : tensor<2x3xf32>, tensor<?x0xf32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @concat_of_inputs_empty_on_another_axis_stays(
// CHECK-SAME:    %[[A:[^:]+]]: {{[^,]+}}, %[[B:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.concat %[[A]], %[[B]] axis 1
// CHECK-NEXT:    return %[[V0]]
func.func @concat_of_inputs_empty_on_another_axis_stays(%a: tensor<0x?xf32>, %b: tensor<0x3xf32>)
    -> tensor<0x?xf32> {
  %0 = tx.concat %a, %b axis 1 : tensor<0x?xf32>, tensor<0x3xf32> -> tensor<0x?xf32>
  return %0 : tensor<0x?xf32>
}

// CHECK-LABEL: @pad_by_nothing(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @pad_by_nothing(%x: tensor<?xf32>, %v: tensor<f32>) -> tensor<?xf32> {
  %0 = tx.pad %x constant %v low [0] high [0] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @pad_by_nothing_that_claims_a_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.pad %[[X]] edge low [0] high [0]
// CHECK-NEXT:    return %[[V0]]
func.func @pad_by_nothing_that_claims_a_size_stays(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tx.pad %x edge low [0] high [0] : tensor<?xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @constant_pads_compose(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[V:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.pad %[[X]] constant %[[V]] low [3] high [%[[N]]]
// CHECK-NEXT:    return %[[V1]]
func.func @constant_pads_compose(%x: tensor<?xf32>, %v: tensor<f32>, %n: index) -> tensor<?xf32> {
  %0 = tx.pad %x constant %v low [1] high [%n] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.pad %0 constant %v low [2] high [0] : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @edge_pads_compose(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.pad %[[X]] edge low [3] high [4]
// CHECK-NEXT:    return %[[V1]]
func.func @edge_pads_compose(%x: tensor<2xf32>) -> tensor<9xf32> {
  %0 = tx.pad %x edge low [1] high [0] : tensor<2xf32> -> tensor<3xf32>
  %1 = tx.pad %0 edge low [2] high [4] : tensor<3xf32> -> tensor<9xf32>
  return %1 : tensor<9xf32>
}

// CHECK-LABEL: @reflect_pads_of_different_axes_compose(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.pad %[[X]] reflect low [1, 3] high [2, 4]
// CHECK-NEXT:    return %[[V1]]
func.func @reflect_pads_of_different_axes_compose(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tx.pad %x reflect low [1, 0] high [2, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.pad %0 reflect low [0, 3] high [0, 4] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @wrap_pads_of_one_axis_stay(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.pad %[[X]] wrap low [1] high [0]
// CHECK-NEXT:    %[[V1:.+]] = tx.pad %[[V0]] wrap low [0] high [1]
// CHECK-NEXT:    return %[[V1]]
func.func @wrap_pads_of_one_axis_stay(%x: tensor<3xf32>) -> tensor<5xf32> {
  %0 = tx.pad %x wrap low [1] high [0] : tensor<3xf32> -> tensor<4xf32>
  %1 = tx.pad %0 wrap low [0] high [1] : tensor<4xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: @pads_of_different_modes_stay(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.pad %[[X]] reflect low [1] high [0]
// CHECK-NEXT:    %[[V1:.+]] = tx.pad %[[V0]] edge low [1] high [0]
// CHECK-NEXT:    return %[[V1]]
func.func @pads_of_different_modes_stay(%x: tensor<3xf32>) -> tensor<5xf32> {
  %0 = tx.pad %x reflect low [1] high [0] : tensor<3xf32> -> tensor<4xf32>
  %1 = tx.pad %0 edge low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: @pads_of_different_values_stay(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[V:[^:]+]]: {{[^,]+}}, %[[W:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.pad %[[X]] constant %[[V]] low [1] high [0]
// CHECK-NEXT:    %[[V1:.+]] = tx.pad %[[V0]] constant %[[W]] low [1] high [0]
// CHECK-NEXT:    return %[[V1]]
func.func @pads_of_different_values_stay(%x: tensor<3xf32>, %v: tensor<f32>, %w: tensor<f32>)
    -> tensor<5xf32> {
  %0 = tx.pad %x constant %v low [1] high [0] : tensor<3xf32> -> tensor<4xf32>
  %1 = tx.pad %0 constant %w low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: @pad_amount_that_may_be_negative_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.pad %[[X]] edge low [2] high [0]
// CHECK-NEXT:    %[[V1:.+]] = tx.pad %[[V0]] edge low [%[[N]]] high [0]
// CHECK-NEXT:    return %[[V1]]
func.func @pad_amount_that_may_be_negative_stays(%x: tensor<3xf32>, %n: index) -> tensor<?xf32> {
  %0 = tx.pad %x edge low [2] high [0] : tensor<3xf32> -> tensor<5xf32>
  %1 = tx.pad %0 edge low [%n] high [0] : tensor<5xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @tile_once(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @tile_once(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = tx.tile %x [1, 1] : tensor<?x2xf32> -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: @tiles_compose(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.tile %[[X]] [6, %[[N]]]
// CHECK-NEXT:    return %[[V1]]
func.func @tiles_compose(%x: tensor<?x?xf32>, %n: index) -> tensor<?x?xf32> {
  %0 = tx.tile %x [2, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.tile %0 [3, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @tile_multiples_that_may_be_negative_stay(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.tile %[[X]] [%[[N]]]
// CHECK-NEXT:    %[[V1:.+]] = tx.tile %[[V0]] [%[[N]]]
// CHECK-NEXT:    return %[[V1]]
func.func @tile_multiples_that_may_be_negative_stay(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = tx.tile %x [%n] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.tile %0 [%n] : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// The product is 2^64. Wrapped to 0, it would make the op succeed.
// CHECK-LABEL: @tile_multiples_saturate(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.tile %[[X]] [576460752303423489]
// CHECK-NEXT:    return %[[V1]]
func.func @tile_multiples_saturate(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.tile %x [4294967296] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.tile %0 [4294967296] : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @true_assert_goes(
// CHECK-NEXT:    return
func.func @true_assert_goes() {
  %c = arith.constant true
  tx.assert %c, "never"
  return
}

// CHECK-LABEL: @other_asserts_stay(
// CHECK-SAME:    %[[OK:[^:]+]]:
// CHECK:         tx.assert %[[OK]], "maybe"
// CHECK-NEXT:    tx.assert %{{.+}}, "always"
// CHECK-NEXT:    return
func.func @other_asserts_stay(%ok: i1) {
  %c = arith.constant false
  tx.assert %ok, "maybe"
  tx.assert %c, "always"
  return
}
