// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @sizes_become_static(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [4, %[[N]], 4] : tensor<?xf32> -> tensor<4x?x4xf32>
// CHECK-NEXT:    %[[V1:.+]] = tensor.cast %[[V0]] : tensor<4x?x4xf32> to tensor<?x?x?xf32>
// CHECK-NEXT:    return %[[V1]]
func.func @sizes_become_static(%x: tensor<?xf32>, %n: index) -> tensor<?x?x?xf32> {
  %c = arith.constant 4 : index
  %0 = tx.reshape %x to [%c, %n, %c] : tensor<?xf32> -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}

// CHECK-LABEL: @every_list_of_a_slice(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]: {{[^,]+}}, %[[K:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [2, %[[I]]] [%[[N]], 2] [2, %[[K]]]
// CHECK-NEXT:    return %[[V0]]
func.func @every_list_of_a_slice(%x: tensor<?x?xf32>, %i: index, %n: index, %k: index)
    -> tensor<?x2xf32> {
  %c = arith.constant 2 : index
  %0 = tx.slice %x [%c, %i] [%n, %c] [%c, %k] : tensor<?x?xf32> -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: @pad_amounts(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[V:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.pad %[[X]] constant %[[V]] low [2, %[[N]]] high [%[[N]], 2]
// CHECK-NEXT:    return %[[V0]]
func.func @pad_amounts(%x: tensor<?x?xf32>, %v: tensor<f32>, %n: index) -> tensor<?x?xf32> {
  %c = arith.constant 2 : index
  %0 = tx.pad %x constant %v low [%c, %n] high [%n, %c] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @other_lists(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[S:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.tile %[[X]] [2]
// CHECK-NEXT:    %[[V1:.+]] = tx.resize %[[V0]] linear half_pixel axes [0] to [2] scales [%[[S]]]
// CHECK-NEXT:    %[[V2:.+]] = tx.broadcast %[[V1]] to [%[[N]], 2] axes [1]
// CHECK-NEXT:    return %[[V2]]
func.func @other_lists(%x: tensor<?xf32>, %s: f64, %n: index) -> tensor<?x2xf32> {
  %c = arith.constant 2 : index
  %0 = tx.tile %x [%c] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.resize %0 linear half_pixel axes [0] to [%c] scales [%s] : tensor<?xf32> -> tensor<2xf32>
  %2 = tx.broadcast %1 to [%n, %c] axes [1] : tensor<2xf32> -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: @crop_sizes(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[B:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.crop_and_resize %[[X]], %[[B]], %[[I]] linear axes [1, 2] to [2, 3]
// CHECK-NEXT:    return %[[V0]]
func.func @crop_sizes(%x: tensor<1x4x4x1xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>)
    -> tensor<1x2x3x1xf32> {
  %c = arith.constant 2 : index
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [%c, 3] : tensor<1x4x4x1xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x2x3x1xf32>
  return %0 : tensor<1x2x3x1xf32>
}

// CHECK-LABEL: @smallest_integer_is_not_a_dynamic_entry(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.slice %[[X]] [0] [%[[N]]] [-9223372036854775807]
// CHECK-NEXT:    return %[[V0]]
func.func @smallest_integer_is_not_a_dynamic_entry(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c = arith.constant -9223372036854775808 : index
  %0 = tx.slice %x [0] [%n] [%c] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @negative_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.reshape %[[X]] to [%{{.+}}]
// CHECK-NEXT:    return %[[V0]]
func.func @negative_size_stays(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c = arith.constant -1 : index
  %0 = tx.reshape %x to [%c] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @wrong_element_count_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.reshape %[[X]] to [%{{.+}}]
// CHECK-NEXT:    return %[[V0]]
func.func @wrong_element_count_stays(%x: tensor<6xf32>) -> tensor<?xf32> {
  %c = arith.constant 4 : index
  %0 = tx.reshape %x to [%c] : tensor<6xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @size_that_contradicts_the_type_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.broadcast %[[X]] to [%{{.+}}] axes []
// CHECK-NEXT:    return %[[V0]]
func.func @size_that_contradicts_the_type_stays(%x: tensor<f32>) -> tensor<5xf32> {
  %c = arith.constant 4 : index
  %0 = tx.broadcast %x to [%c] axes [] : tensor<f32> -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: @cast_sinks_through_a_chain(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.transpose %[[X]] [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
// CHECK-NEXT:    %[[V2:.+]] = tx.sqrt %[[V1]] : tensor<3x2xf32>
// CHECK-NEXT:    %[[V3:.+]] = tensor.cast %[[V2]] : tensor<3x2xf32> to tensor<?x?xf32>
// CHECK-NEXT:    return %[[V3]]
func.func @cast_sinks_through_a_chain(%x: tensor<2x3xf32>) -> tensor<?x?xf32> {
  %0 = tensor.cast %x : tensor<2x3xf32> to tensor<?x?xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %2 = tx.sqrt %1 : tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// CHECK-LABEL: @cast_that_adds_a_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tensor.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.sqrt %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_that_adds_a_size_stays(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  %1 = tx.sqrt %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @cast_from_unranked_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tensor.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.sqrt %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_from_unranked_stays(%x: tensor<*xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %x : tensor<*xf32> to tensor<?xf32>
  %1 = tx.sqrt %0 : tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @cast_that_hides_a_mismatch_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[Y:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tensor.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.add %[[V0]], %[[Y]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_that_hides_a_mismatch_stays(%x: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  %1 = tx.add %0, %y : (tensor<?xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @claimed_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.transpose %[[X]] [1, 0] : tensor<?x?xf32> -> tensor<4x?xf32>
// CHECK-NEXT:    return %[[V0]]
func.func @claimed_size_stays(%x: tensor<?x?xf32>) -> tensor<4x?xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<?x?xf32> -> tensor<4x?xf32>
  return %0 : tensor<4x?xf32>
}

// CHECK-LABEL: @dim_is_a_size_operand(
// CHECK-SAME:    %{{[^:]+}}: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    return %[[N]]
func.func @dim_is_a_size_operand(%x: tensor<?xf32>, %n: index) -> index {
  %c = arith.constant 1 : index
  %0 = tx.reshape %x to [2, %n] : tensor<?xf32> -> tensor<2x?xf32>
  %1 = tensor.dim %0, %c : tensor<2x?xf32>
  return %1 : index
}

// CHECK-LABEL: @dim_through_a_chain(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-DAG:     %[[ONE:.+]] = arith.constant 1 : index
// CHECK-DAG:     %[[THREE:.+]] = arith.constant 3 : index
// CHECK-NEXT:    %[[N:.+]] = tensor.dim %[[X]], %[[ONE]]
// CHECK-NEXT:    %[[M:.+]] = arith.addi %[[N]], %[[THREE]]
// CHECK-NEXT:    return %[[M]]
func.func @dim_through_a_chain(%x: tensor<?x?xf32>) -> index {
  %c = arith.constant 0 : index
  %0 = tx.transpose %x [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.pad %0 edge low [1, 0] high [2, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %2 = tensor.dim %1, %c : tensor<?x?xf32>
  return %2 : index
}

// CHECK-LABEL: @dim_at_run_time_axis_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[K:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.transpose %[[X]] [1, 0]
// CHECK-NEXT:    %[[V1:.+]] = tensor.dim %[[V0]], %[[K]]
// CHECK-NEXT:    return %[[V1]]
func.func @dim_at_run_time_axis_stays(%x: tensor<?x?xf32>, %k: index) -> index {
  %0 = tx.transpose %x [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tensor.dim %0, %k : tensor<?x?xf32>
  return %1 : index
}

// CHECK-LABEL: @dim_past_the_rank_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.sqrt %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tensor.dim %[[V0]], %{{.+}}
// CHECK-NEXT:    return %[[V1]]
func.func @dim_past_the_rank_stays(%x: tensor<?xf32>) -> index {
  %c = arith.constant 1 : index
  %0 = tx.sqrt %x : tensor<?xf32>
  %1 = tensor.dim %0, %c : tensor<?xf32>
  return %1 : index
}

// CHECK-LABEL: @dim_of_failing_op_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.reshape %[[X]] to [%{{.+}}]
// CHECK-NEXT:    %[[V1:.+]] = tensor.dim %[[V0]], %{{.+}}
// CHECK-NEXT:    return %[[V1]]
func.func @dim_of_failing_op_stays(%x: tensor<6xf32>) -> index {
  %c = arith.constant 0 : index
  %n = arith.constant 4 : index
  %0 = tx.reshape %x to [%n] : tensor<6xf32> -> tensor<?xf32>
  %1 = tensor.dim %0, %c : tensor<?xf32>
  return %1 : index
}

// CHECK-LABEL: @iota_constant_size
// CHECK: tx.iota [%arg0, 4] axis 1
func.func @iota_constant_size(%n: index) -> tensor<?x4xi32> {
  %c4 = arith.constant 4 : index
  %0 = tx.iota [%n, %c4] axis 1 : tensor<?x4xi32>
  return %0 : tensor<?x4xi32>
}

// CHECK-LABEL: @growing_tensor_keeps_its_open_size(
// CHECK:         scf.while {{.*}} : (index, tensor<?xf32>) -> (index, tensor<?xf32>)
// CHECK-NEXT:      arith.cmpi slt
func.func @growing_tensor_keeps_its_open_size(%x: tensor<2xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %open = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %0 = scf.for %i = %c0 to %n step %c2 iter_args(%a = %open) -> tensor<?xf32> {
    %b = tx.concat %a, %x axis 0 : tensor<?xf32>, tensor<2xf32> -> tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @tensor_of_one_size_becomes_static(
// CHECK:         scf.for {{.*}} -> (tensor<2xf32>)
func.func @tensor_of_one_size_becomes_static(%x: tensor<2xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %open = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %open) -> tensor<?xf32> {
    %b = tx.add %a, %a : tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}
