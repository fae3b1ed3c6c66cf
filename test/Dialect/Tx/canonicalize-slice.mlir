// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @range_is_wrapped_and_clamped(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [1, 0] [2, 3] [3, 2]
// CHECK-NEXT:    return %[[V0]]
func.func @range_is_wrapped_and_clamped(%x: tensor<5x7xf32>) -> tensor<2x3xf32> {
  %0 = tx.strided_slice %x begin [-4, -100] end [100, -1] strides [3, 2] : tensor<5x7xf32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// TVM issue 6829: with a negative stride the whole axis is [-1, -(n+1)).
// CHECK-LABEL: @backward_open_range_reaches_element_0(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [4] [5] [-1]
// CHECK-NEXT:    return %[[V0]]
func.func @backward_open_range_reaches_element_0(%x: tensor<5xf32>) -> tensor<5xf32> {
  %0 = tx.strided_slice %x begin [0] end [0] strides [-1] begin_mask 1 end_mask 1 : tensor<5xf32> -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: @backward_to_before_the_start_reaches_element_0(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [4] [3] [-2]
// CHECK-NEXT:    return %[[V0]]
func.func @backward_to_before_the_start_reaches_element_0(%x: tensor<5xf32>) -> tensor<3xf32> {
  %0 = tx.strided_slice %x begin [-1] end [-6] strides [-2] : tensor<5xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @backward_to_0_omits_element_0(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [4] [4] [-1]
// CHECK-NEXT:    return %[[V0]]
func.func @backward_to_0_omits_element_0(%x: tensor<5xf32>) -> tensor<4xf32> {
  %0 = tx.strided_slice %x begin [-1] end [0] strides [-1] : tensor<5xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @backward_to_minus_1_is_empty(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<>
// CHECK-NEXT:    return %[[V0]]
func.func @backward_to_minus_1_is_empty(%x: tensor<5xf32>) -> tensor<0xf32> {
  %0 = tx.strided_slice %x begin [4] end [-1] strides [-1] : tensor<5xf32> -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// CHECK-LABEL: @backward_open_range_of_constant(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[2, 1]>
// CHECK-NEXT:    return %[[V0]]
func.func @backward_open_range_of_constant() -> tensor<2xi32> {
  %c = tx.constant dense<[1, 2, 3]> : tensor<3xi32>
  %0 = tx.strided_slice %c begin [1] end [0] strides [-1] end_mask 1 : tensor<3xi32> -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @backward_open_range_of_dynamic_axis(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-DAG:     %[[BACK:.+]] = arith.constant -1 : index
// CHECK-DAG:     %[[AXIS:.+]] = arith.constant 0 : index
// CHECK-NEXT:    %[[N:.+]] = tensor.dim %[[X]], %[[AXIS]]
// CHECK-NEXT:    %[[LAST:.+]] = arith.addi %[[N]], %[[BACK]]
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [%[[LAST]]] [%[[N]]] [-1]
// CHECK-NEXT:    return %[[V0]]
func.func @backward_open_range_of_dynamic_axis(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.strided_slice %x begin [0] end [0] strides [-1] begin_mask 1 end_mask 1 : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @masks_count_entries(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [1, 0, 0, 1] [1, 3, 4, 2] [1, 1, 1, 1]
// CHECK-NEXT:    return %[[V0]]
func.func @masks_count_entries(%x: tensor<2x3x4x5xf32>) -> tensor<1x3x4x2xf32> {
  %0 = tx.strided_slice %x begin [0, -1, 0, 1] end [0, 0, 0, 3] strides [1, 1, 1, 1] ellipsis_mask 4 new_axis_mask 1 shrink_axis_mask 2 : tensor<2x3x4x5xf32> -> tensor<1x3x4x2xf32>
  return %0 : tensor<1x3x4x2xf32>
}

// CHECK-LABEL: @index_drops_its_axis(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [3] [1] [1]
// CHECK-NEXT:    %[[V1:.+]] = tx.reshape %[[V0]] to []
// CHECK-NEXT:    return %[[V1]]
func.func @index_drops_its_axis(%x: tensor<5xf32>) -> tensor<f32> {
  %0 = tx.strided_slice %x begin [-2] end [0] strides [1] shrink_axis_mask 1 : tensor<5xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @new_axis_alone_is_a_reshape(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [1]
// CHECK-NEXT:    return %[[V0]]
func.func @new_axis_alone_is_a_reshape(%x: tensor<f32>) -> tensor<1xf32> {
  %0 = tx.strided_slice %x begin [0] end [0] strides [1] new_axis_mask 1 : tensor<f32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @extreme_bounds_take_dynamic_axes_whole(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @extreme_bounds_take_dynamic_axes_whole(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tx.strided_slice %x begin [0, -9223372036854775808] end [9223372036854775807, 0] strides [1, 1] end_mask 2 : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @extreme_stride(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [4] [1] [1]
// CHECK-NEXT:    return %[[V0]]
func.func @extreme_stride(%x: tensor<5xf32>) -> tensor<1xf32> {
  %k = arith.constant -9223372036854775808 : index
  %0 = tx.strided_slice %x begin [9] end [-9] strides [%k] : tensor<5xf32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @run_time_stride_is_still_checked(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[K:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.slice %[[X]] [%{{.+}}] [%{{.+}}] [%[[K]]]
// CHECK-NEXT:    return %[[V0]]
func.func @run_time_stride_is_still_checked(%x: tensor<5xf32>, %k: index) -> tensor<?xf32> {
  %0 = tx.strided_slice %x begin [1] end [4] strides [%k] : tensor<5xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @run_time_index_is_still_checked(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]:
// CHECK:         %[[START:.+]] = arith.addi %[[I]], %{{.+}}
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [%[[START]]] [1] [1]
// CHECK-NEXT:    %[[V1:.+]] = tx.reshape %[[V0]] to []
// CHECK-NEXT:    return %[[V1]]
func.func @run_time_index_is_still_checked(%x: tensor<5xf32>, %i: index) -> tensor<f32> {
  %0 = tx.strided_slice %x begin [%i] end [0] strides [1] shrink_axis_mask 1 : tensor<5xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @index_with_run_time_stride_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[K:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.strided_slice %[[X]] begin [1] end [0] strides [%[[K]]] shrink_axis_mask 1
// CHECK-NEXT:    return %[[V0]]
func.func @index_with_run_time_stride_stays(%x: tensor<5xf32>, %k: index) -> tensor<f32> {
  %0 = tx.strided_slice %x begin [1] end [0] strides [%k] shrink_axis_mask 1 : tensor<5xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @constant_zero_stride_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.strided_slice %[[X]] begin [1] end [4] strides [%{{.+}}]
// CHECK-NEXT:    return %[[V0]]
func.func @constant_zero_stride_stays(%x: tensor<5xf32>) -> tensor<?xf32> {
  %k = arith.constant 0 : index
  %0 = tx.strided_slice %x begin [1] end [4] strides [%k] : tensor<5xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @constant_index_out_of_range_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.strided_slice %[[X]] begin [%{{.+}}] end [0] strides [1] shrink_axis_mask 1
// CHECK-NEXT:    return %[[V0]]
func.func @constant_index_out_of_range_stays(%x: tensor<5xf32>) -> tensor<f32> {
  %i = arith.constant -6 : index
  %0 = tx.strided_slice %x begin [%i] end [0] strides [1] shrink_axis_mask 1 : tensor<5xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @claimed_size_is_still_checked(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.slice %[[X]] [0] [%[[N:.+]]] [1]
// CHECK-NEXT:    %[[V1:.+]] = tx.reshape %[[V0]] to [%[[N]]] : tensor<?xf32> -> tensor<2xf32>
// CHECK-NEXT:    return %[[V1]]
func.func @claimed_size_is_still_checked(%x: tensor<5xf32>, %i: index) -> tensor<2xf32> {
  %0 = tx.strided_slice %x begin [0] end [%i] strides [1] : tensor<5xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @slice_of_everything(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @slice_of_everything(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %c = arith.constant 0 : index
  %n = tensor.dim %x, %c : tensor<?x3xf32>
  %0 = tx.slice %x [0, 0] [%n, 3] [1, 1] : tensor<?x3xf32> -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @slice_of_rank_0(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @slice_of_rank_0(%x: tensor<f32>) -> tensor<f32> {
  %0 = tx.slice %x [] [] [] : tensor<f32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @flip_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [2] [3] [-1]
// CHECK-NEXT:    return %[[V0]]
func.func @flip_stays(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tx.slice %x [2] [3] [-1] : tensor<3xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @prefix_of_the_same_type_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [0] [%[[N]]] [1]
// CHECK-NEXT:    return %[[V0]]
func.func @prefix_of_the_same_type_stays(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = tx.slice %x [0] [%n] [1] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @short_ranges_are_canonical(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [%[[I]], 0, 0] [1, 0, %[[N]]] [1, 1, 2]
// CHECK-NEXT:    return %[[V0]]
func.func @short_ranges_are_canonical(%x: tensor<?x?x?xf32>, %i: index, %n: index)
    -> tensor<1x0x?xf32> {
  %0 = tx.slice %x [%i, %i, 0] [1, 0, %n] [-7, 3, 2] : tensor<?x?x?xf32> -> tensor<1x0x?xf32>
  return %0 : tensor<1x0x?xf32>
}

// CHECK-LABEL: @short_range_with_run_time_stride_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[K:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [0] [0] [%[[K]]]
// CHECK-NEXT:    return %[[V0]]
func.func @short_range_with_run_time_stride_stays(%x: tensor<3xf32>, %k: index) -> tensor<0xf32> {
  %0 = tx.slice %x [0] [0] [%k] : tensor<3xf32> -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// CHECK-LABEL: @slices_compose(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.slice %[[X]] [16] [3] [-6]
// CHECK-NEXT:    return %[[V1]]
func.func @slices_compose(%x: tensor<20xf32>) -> tensor<3xf32> {
  %0 = tx.slice %x [1] [6] [3] : tensor<20xf32> -> tensor<6xf32>
  %1 = tx.slice %0 [5] [3] [-2] : tensor<6xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @flips_cancel(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @flips_cancel(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.slice %x [3] [4] [-1] : tensor<4xf32> -> tensor<4xf32>
  %1 = tx.slice %0 [3] [4] [-1] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @slices_compose_from_run_time_start(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]:
// CHECK-NEXT:    %[[SIX:.+]] = arith.constant 6 : index
// CHECK-NEXT:    %[[START:.+]] = arith.addi %[[I]], %[[SIX]]
// CHECK-NEXT:    %[[V1:.+]] = tx.slice %[[X]] [%[[START]]] [2] [3]
// CHECK-NEXT:    return %[[V1]]
func.func @slices_compose_from_run_time_start(%x: tensor<?xf32>, %i: index) -> tensor<2xf32> {
  %0 = tx.slice %x [%i] [4] [3] : tensor<?xf32> -> tensor<4xf32>
  %1 = tx.slice %0 [2] [2] [1] : tensor<4xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @slices_of_different_dynamic_axes_compose(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]: {{[^,]+}}, %[[M:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.slice %[[X]] [%[[I]], %[[I]]] [%[[M]], %[[N]]] [2, 3]
// CHECK-NEXT:    return %[[V1]]
func.func @slices_of_different_dynamic_axes_compose(%x: tensor<?x?xf32>, %i: index, %m: index, %n: index)
    -> tensor<?x?xf32> {
  %c = arith.constant 1 : index
  %width = tensor.dim %x, %c : tensor<?x?xf32>
  %0 = tx.slice %x [%i, 0] [%m, %width] [2, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.slice %0 [0, %i] [%m, %n] [1, 3] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// With %i = 3 one slice would read an element that the inner one cut off.
// CHECK-LABEL: @slice_that_checks_the_inner_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [0] [3] [1]
// CHECK-NEXT:    %[[V1:.+]] = tx.slice %[[V0]] [%[[I]]] [1] [1]
// CHECK-NEXT:    return %[[V1]]
func.func @slice_that_checks_the_inner_size_stays(%x: tensor<9xf32>, %i: index) -> tensor<1xf32> {
  %0 = tx.slice %x [0] [3] [1] : tensor<9xf32> -> tensor<3xf32>
  %1 = tx.slice %0 [%i] [1] [1] : tensor<3xf32> -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: @slices_whose_start_overflows_stay(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [0] [4] [4611686018427387904]
// CHECK-NEXT:    %[[V1:.+]] = tx.slice %[[V0]] [3] [1] [1]
// CHECK-NEXT:    return %[[V1]]
func.func @slices_whose_start_overflows_stay(%x: tensor<?xf32>) -> tensor<1xf32> {
  %0 = tx.slice %x [0] [4] [4611686018427387904] : tensor<?xf32> -> tensor<4xf32>
  %1 = tx.slice %0 [3] [1] [1] : tensor<4xf32> -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: @insertion_of_constants(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[1, 8, 3, 9]>
// CHECK-NEXT:    return %[[V0]]
func.func @insertion_of_constants() -> tensor<4xi32> {
  %x = tx.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %u = tx.constant dense<[8, 9]> : tensor<2xi32>
  %0 = tx.insert_slice %u into %x [1] [2] : tensor<2xi32> into tensor<4xi32> -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @insertion_takes_constant_entries(
// CHECK-NEXT:    tx.insert_slice %arg1 into %arg0 [2] [2]
func.func @insertion_takes_constant_entries(%x: tensor<?xf32>, %u: tensor<2xf32>) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %0 = tx.insert_slice %u into %x [%c2] [%c2] : tensor<2xf32> into tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @insertion_that_fails_stays(
// CHECK:         tx.insert_slice %arg1 into %arg0 [%{{.+}}] [1]
func.func @insertion_that_fails_stays(%x: tensor<2xf32>, %u: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %0 = tx.insert_slice %u into %x [%c1] [1] : tensor<2xf32> into tensor<2xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @insertion_of_everything_or_nothing(
// CHECK-NEXT:    return %arg1, %arg0
func.func @insertion_of_everything_or_nothing(%x: tensor<3xf32>, %all: tensor<3xf32>, %none: tensor<0xf32>, %i: index)
    -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = tx.insert_slice %all into %x [0] [1] : tensor<3xf32> into tensor<3xf32> -> tensor<3xf32>
  %1 = tx.insert_slice %none into %x [%i] [1] : tensor<0xf32> into tensor<3xf32> -> tensor<3xf32>
  return %0, %1 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @insertion_that_may_be_shorter_stays(
// CHECK-NEXT:    tx.insert_slice
func.func @insertion_that_may_be_shorter_stays(%x: tensor<?xf32>, %u: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.insert_slice %u into %x [0] [1] : tensor<?xf32> into tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @slice_and_insertion_cancel(
// CHECK-NEXT:    return %arg1, %arg0
func.func @slice_and_insertion_cancel(%x: tensor<?xf32>, %u: tensor<2xf32>, %i: index, %n: index)
    -> (tensor<2xf32>, tensor<?xf32>) {
  %0 = tx.insert_slice %u into %x [%i] [2] : tensor<2xf32> into tensor<?xf32> -> tensor<?xf32>
  %1 = tx.slice %0 [%i] [2] [2] : tensor<?xf32> -> tensor<2xf32>
  %2 = tx.slice %x [%i] [%n] [1] : tensor<?xf32> -> tensor<?xf32>
  %3 = tx.insert_slice %2 into %x [%i] [1] : tensor<?xf32> into tensor<?xf32> -> tensor<?xf32>
  return %1, %3 : tensor<2xf32>, tensor<?xf32>
}

// CHECK-LABEL: @slice_and_insertion_of_other_elements_stay(
// CHECK-NEXT:    %[[V0:.+]] = tx.insert_slice
// CHECK-NEXT:    %[[V1:.+]] = tx.slice %[[V0]]
// CHECK-NEXT:    %[[V2:.+]] = tx.insert_slice %[[V1]] into %[[V0]]
// CHECK-NEXT:    %[[V3:.+]] = tx.insert_slice %[[V1]] into %arg0
// CHECK-NEXT:    return %[[V2]], %[[V3]]
func.func @slice_and_insertion_of_other_elements_stay(%x: tensor<5xf32>, %u: tensor<2xf32>)
    -> (tensor<5xf32>, tensor<5xf32>) {
  %0 = tx.insert_slice %u into %x [1] [2] : tensor<2xf32> into tensor<5xf32> -> tensor<5xf32>
  %1 = tx.slice %0 [1] [2] [1] : tensor<5xf32> -> tensor<2xf32>
  %2 = tx.insert_slice %1 into %0 [2] [1] : tensor<2xf32> into tensor<5xf32> -> tensor<5xf32>
  %3 = tx.insert_slice %1 into %x [1] [1] : tensor<2xf32> into tensor<5xf32> -> tensor<5xf32>
  return %2, %3 : tensor<5xf32>, tensor<5xf32>
}

// CHECK-LABEL: @overwritten_insertion(
// CHECK-NEXT:    %[[V0:.+]] = tx.insert_slice %arg2 into %arg0 [%arg3] [1]
// CHECK-NEXT:    return %[[V0]]
func.func @overwritten_insertion(%x: tensor<5xf32>, %u: tensor<2xf32>, %v: tensor<2xf32>, %i: index) -> tensor<5xf32> {
  %0 = tx.insert_slice %u into %x [%i] [1] : tensor<2xf32> into tensor<5xf32> -> tensor<5xf32>
  %1 = tx.insert_slice %v into %0 [%i] [1] : tensor<2xf32> into tensor<5xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: @partly_overwritten_insertion_stays(
// CHECK-COUNT-2: tx.insert_slice
func.func @partly_overwritten_insertion_stays(%x: tensor<5xf32>, %u: tensor<?xf32>, %v: tensor<?xf32>) -> tensor<5xf32> {
  %0 = tx.insert_slice %u into %x [1] [1] : tensor<?xf32> into tensor<5xf32> -> tensor<5xf32>
  %1 = tx.insert_slice %v into %0 [1] [1] : tensor<?xf32> into tensor<5xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}
