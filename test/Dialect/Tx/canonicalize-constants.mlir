// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @transpose_of_constant(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<{{\[\[}}1, 4], [2, 5], [3, 6]]> : tensor<3x2xui8>
// CHECK-NEXT:    return %[[R]]
func.func @transpose_of_constant() -> tensor<3x2xui8> {
  %c = tx.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xui8>
  %0 = tx.transpose %c [1, 0] : tensor<2x3xui8> -> tensor<3x2xui8>
  return %0 : tensor<3x2xui8>
}

// CHECK-LABEL: @upstream_constant_is_read(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<[1, 2, 1, 2]>
// CHECK-NEXT:    return %[[R]]
func.func @upstream_constant_is_read() -> tensor<4xi32> {
  %c = arith.constant dense<[1, 2]> : tensor<2xi32>
  %0 = tx.tile %c [2] : tensor<2xi32> -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @booleans(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<[false, true, false]>
// CHECK-NEXT:    return %[[R]]
func.func @booleans() -> tensor<3xi1> {
  %c = tx.constant dense<[true, false]> : tensor<2xi1>
  %0 = tx.pad %c reflect low [1] high [0] : tensor<2xi1> -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: @dynamic_result_is_refined_first(
// CHECK-NEXT:    %[[C:.+]] = tx.constant dense<[0, 1, 2]> : tensor<3xi32>
// CHECK-NEXT:    %[[R:.+]] = tensor.cast %[[C]] : tensor<3xi32> to tensor<?xi32>
// CHECK-NEXT:    return %[[R]]
func.func @dynamic_result_is_refined_first() -> tensor<?xi32> {
  %n = arith.constant 3 : index
  %0 = tx.iota [%n] axis 0 : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @result_at_the_cap(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<"0x000102
// CHECK-NEXT:    return %[[R]]
func.func @result_at_the_cap() -> tensor<65536xi8> {
  %0 = tx.iota [65536] axis 0 : tensor<65536xi8>
  return %0 : tensor<65536xi8>
}

// CHECK-LABEL: @result_over_the_cap_stays(
// CHECK-NEXT:    %[[V0:.+]] = tx.iota [65537] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @result_over_the_cap_stays() -> tensor<65537xi8> {
  %0 = tx.iota [65537] axis 0 : tensor<65537xi8>
  return %0 : tensor<65537xi8>
}

// CHECK-LABEL: @huge_tile_stays(
// CHECK:         %[[V0:.+]] = tx.tile %{{.+}} [1000000000000]
// CHECK-NEXT:    return %[[V0]]
func.func @huge_tile_stays() -> tensor<2000000000000xi32> {
  %c = tx.constant dense<[1, 2]> : tensor<2xi32>
  %0 = tx.tile %c [1000000000000] : tensor<2xi32> -> tensor<2000000000000xi32>
  return %0 : tensor<2000000000000xi32>
}

// CHECK-LABEL: @operand_over_the_cap_stays(
// CHECK:         %[[V0:.+]] = tx.resize %{{.+}} linear half_pixel axes [0, 1] to [2, 2]
// CHECK-NEXT:    return %[[V0]]
func.func @operand_over_the_cap_stays() -> tensor<2x2xf32> {
  %c = tx.constant dense<1.0> : tensor<1000000x1000000xf32>
  %0 = tx.resize %c linear half_pixel axes [0, 1] to [2, 2] : tensor<1000000x1000000xf32> -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @resource_is_read(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<[2, 1]>
// CHECK-NEXT:    return %[[R]]
func.func @resource_is_read() -> tensor<2xi32> {
  %c = tx.constant dense_resource<pair> : tensor<2xi32>
  %0 = tx.slice %c [1] [2] [-1] : tensor<2xi32> -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @absent_resource_stays(
// CHECK:         %[[V0:.+]] = tx.neg %{{.+}}
// CHECK-NEXT:    return %[[V0]]
func.func @absent_resource_stays() -> tensor<2xi32> {
  %c = tx.constant dense_resource<absent> : tensor<2xi32>
  %0 = tx.neg %c : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @short_resource_stays(
// CHECK:         %[[V0:.+]] = tx.neg %{{.+}}
// CHECK-NEXT:    return %[[V0]]
func.func @short_resource_stays() -> tensor<3xi32> {
  %c = tx.constant dense_resource<pair> : tensor<3xi32>
  %0 = tx.neg %c : tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: @bias_stays_a_broadcast(
// CHECK:         tx.constant dense<"0x{{.+}}"> : tensor<512x2xf32>
// CHECK:         tx.broadcast %{{.+}} to [513, 2]
func.func @bias_stays_a_broadcast() -> (tensor<512x2xf32>, tensor<513x2xf32>) {
  %c = tx.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = tx.broadcast %c to [512, 2] axes [1] : tensor<2xf32> -> tensor<512x2xf32>
  %1 = tx.broadcast %c to [513, 2] axes [1] : tensor<2xf32> -> tensor<513x2xf32>
  return %0, %1 : tensor<512x2xf32>, tensor<513x2xf32>
}

// CHECK-LABEL: @huge_splat_moves(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<7> : tensor<500000000000xi32>
// CHECK-NEXT:    return %[[R]]
func.func @huge_splat_moves() -> tensor<500000000000xi32> {
  %c = tx.constant dense<7> : tensor<1000000xi32>
  %0 = tx.broadcast %c to [1000000, 2] axes [0] : tensor<1000000xi32> -> tensor<1000000x2xi32>
  %1 = tx.tile %0 [1, 500000] : tensor<1000000x2xi32> -> tensor<1000000x1000000xi32>
  %2 = tx.pad %1 wrap low [0, 1] high [0, 1] : tensor<1000000x1000000xi32> -> tensor<1000000x1000002xi32>
  %3 = tx.transpose %2 [1, 0] : tensor<1000000x1000002xi32> -> tensor<1000002x1000000xi32>
  %4 = tx.strided_slice %3 begin [1] end [-1] strides [2] : tensor<1000002x1000000xi32> -> tensor<500000x1000000xi32>
  %5 = tx.reshape %4 to [500000000000] : tensor<500000x1000000xi32> -> tensor<500000000000xi32>
  return %5 : tensor<500000000000xi32>
}

// CHECK-LABEL: @huge_splat_is_computed_once(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<6> : tensor<1000000000000xi8>
// CHECK-NEXT:    return %[[R]]
func.func @huge_splat_is_computed_once() -> tensor<1000000000000xi8> {
  %a = tx.constant dense<2.5> : tensor<1000000000000xf32>
  %0 = tx.mul %a, %a : tensor<1000000000000xf32>
  %1 = tx.cast %0 : tensor<1000000000000xf32> -> tensor<1000000000000xi8>
  return %1 : tensor<1000000000000xi8>
}

// CHECK-LABEL: @equal_splats_join(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<7> : tensor<200001xi32>
// CHECK-NEXT:    return %[[R]]
func.func @equal_splats_join() -> tensor<200001xi32> {
  %a = tx.constant dense<7> : tensor<100000xi32>
  %v = tx.constant dense<7> : tensor<i32>
  %0 = tx.pad %a constant %v low [1] high [0] : tensor<100000xi32> -> tensor<100001xi32>
  %1 = tx.concat %0, %a axis 0 : tensor<100001xi32>, tensor<100000xi32> -> tensor<200001xi32>
  return %1 : tensor<200001xi32>
}

// CHECK-LABEL: @splats_of_both_zeros_stay(
// CHECK:         %[[V0:.+]] = tx.concat %{{.+}}, %{{.+}} axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @splats_of_both_zeros_stay() -> tensor<200000xf32> {
  %a = tx.constant dense<0.0> : tensor<100000xf32>
  %b = tx.constant dense<-0.0> : tensor<100000xf32>
  %0 = tx.concat %a, %b axis 0 : tensor<100000xf32>, tensor<100000xf32> -> tensor<200000xf32>
  return %0 : tensor<200000xf32>
}

// CHECK-LABEL: @splat_padded_with_another_value_stays(
// CHECK:         %[[V0:.+]] = tx.pad %{{.+}} constant %{{.+}} low [1] high [0]
// CHECK-NEXT:    return %[[V0]]
func.func @splat_padded_with_another_value_stays() -> tensor<100001xi32> {
  %a = tx.constant dense<7> : tensor<100000xi32>
  %v = tx.constant dense<8> : tensor<i32>
  %0 = tx.pad %a constant %v low [1] high [0] : tensor<100000xi32> -> tensor<100001xi32>
  return %0 : tensor<100001xi32>
}

// CHECK-LABEL: @padding_of_nothing_is_its_value(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<8> : tensor<100000xi32>
// CHECK-NEXT:    return %[[R]]
func.func @padding_of_nothing_is_its_value(%x: tensor<0xi32>) -> tensor<100000xi32> {
  %v = tx.constant dense<8> : tensor<i32>
  %0 = tx.pad %x constant %v low [100000] high [0] : tensor<0xi32> -> tensor<100000xi32>
  return %0 : tensor<100000xi32>
}

// CHECK-LABEL: @iota_along_unit_axis(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<0> : tensor<1000000x1xui8>
// CHECK-NEXT:    return %[[R]]
func.func @iota_along_unit_axis() -> tensor<1000000x1xui8> {
  %0 = tx.iota [1000000, 1] axis 1 : tensor<1000000x1xui8>
  return %0 : tensor<1000000x1xui8>
}

// CHECK-LABEL: @splat_with_run_time_bound_stays(
// CHECK-SAME:    %[[I:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.slice %{{.+}} [%[[I]]] [2] [1]
// CHECK-NEXT:    return %[[V0]]
func.func @splat_with_run_time_bound_stays(%i: index) -> tensor<2xi32> {
  %c = tx.constant dense<7> : tensor<4xi32>
  %0 = tx.slice %c [%i] [2] [1] : tensor<4xi32> -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @splat_with_zero_divisor_stays(
// CHECK:         %[[V0:.+]] = tx.div %{{.+}}, %{{.+}}
// CHECK-NEXT:    return %[[V0]]
func.func @splat_with_zero_divisor_stays() -> tensor<100000xi32> {
  %a = tx.constant dense<7> : tensor<100000xi32>
  %b = tx.constant dense<0> : tensor<100000xi32>
  %0 = tx.div %a, %b : tensor<100000xi32>
  return %0 : tensor<100000xi32>
}

// CHECK-LABEL: @empty_result(
// CHECK-NEXT:    %[[R:.+]] = tx.constant dense<> : tensor<0x2xf32>
// CHECK-NEXT:    return %[[R]]
func.func @empty_result(%x: tensor<?x3xf32>) -> tensor<0x2xf32> {
  %0 = tx.slice %x [0, 1] [0, 2] [1, 1] : tensor<?x3xf32> -> tensor<0x2xf32>
  return %0 : tensor<0x2xf32>
}

// CHECK-LABEL: @empty_result_that_checks_its_input_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.reshape %[[X]] to [0, 2]
// CHECK-NEXT:    return %[[V0]]
func.func @empty_result_that_checks_its_input_stays(%x: tensor<?xf32>) -> tensor<0x2xf32> {
  %0 = tx.reshape %x to [0, 2] : tensor<?xf32> -> tensor<0x2xf32>
  return %0 : tensor<0x2xf32>
}

// CHECK-LABEL: @wrong_result_type_stays(
// CHECK:         %[[V0:.+]] = tx.iota [%{{.+}}] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @wrong_result_type_stays() -> tensor<2xi32> {
  %n = arith.constant 1000000000000 : index
  %0 = tx.iota [%n] axis 0 : tensor<2xi32>
  return %0 : tensor<2xi32>
}

{-#
  dialect_resources: {
    builtin: {
      pair: "0x040000000100000002000000"
    }
  }
#-}
