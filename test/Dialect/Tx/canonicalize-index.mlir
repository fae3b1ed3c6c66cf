// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @gather_of_constants(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[10, 30, 30]>
// CHECK-NEXT:    return %[[V0]]
func.func @gather_of_constants() -> tensor<3xi32> {
  %x = tx.constant dense<[10, 20, 30]> : tensor<3xi32>
  %i = tx.constant dense<[-3, 2, -1]> : tensor<3xi64>
  %0 = tx.gather %x[%i] axis 0 wrap_negative : tensor<3xi32>, tensor<3xi64> -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: @gather_past_the_end_stays(
// CHECK:         %[[V0:.+]] = tx.gather %{{.+}}[%{{.+}}] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @gather_past_the_end_stays() -> tensor<i32> {
  %x = tx.constant dense<7> : tensor<3xi32>
  %i = tx.constant dense<3> : tensor<i64>
  %0 = tx.gather %x[%i] axis 0 : tensor<3xi32>, tensor<i64> -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: @gather_at_negative_index_stays(
// CHECK:         %[[V0:.+]] = tx.gather %{{.+}}[%{{.+}}] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @gather_at_negative_index_stays() -> tensor<i32> {
  %x = tx.constant dense<7> : tensor<3xi32>
  %i = tx.constant dense<-1> : tensor<i64>
  %0 = tx.gather %x[%i] axis 0 : tensor<3xi32>, tensor<i64> -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: @gather_before_the_start_stays(
// CHECK:         %[[V0:.+]] = tx.gather %{{.+}}[%{{.+}}] axis 0 wrap_negative
// CHECK-NEXT:    return %[[V0]]
func.func @gather_before_the_start_stays() -> tensor<i32> {
  %x = tx.constant dense<7> : tensor<3xi32>
  %i = tx.constant dense<-4> : tensor<i64>
  %0 = tx.gather %x[%i] axis 0 wrap_negative : tensor<3xi32>, tensor<i64> -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: @gather_of_huge_splat(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<7> : tensor<2x1000000000xi32>
// CHECK-NEXT:    return %[[V0]]
func.func @gather_of_huge_splat() -> tensor<2x1000000000xi32> {
  %x = tx.constant dense<7> : tensor<3x1000000000xi32>
  %i = tx.constant dense<[2, 0]> : tensor<2xi32>
  %0 = tx.gather %x[%i] axis 0 : tensor<3x1000000000xi32>, tensor<2xi32> -> tensor<2x1000000000xi32>
  return %0 : tensor<2x1000000000xi32>
}

// CHECK-LABEL: @gather_of_splat_at_run_time_indices_stays(
// CHECK-SAME:    %[[I:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.gather %{{.+}}[%[[I]]] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @gather_of_splat_at_run_time_indices_stays(%i: tensor<2xi32>) -> tensor<2xi32> {
  %x = tx.constant dense<7> : tensor<3xi32>
  %0 = tx.gather %x[%i] axis 0 : tensor<3xi32>, tensor<2xi32> -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @gather_of_no_indices(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<>
// CHECK-NEXT:    return %[[V0]]
func.func @gather_of_no_indices(%x: tensor<3x2xf32>, %i: tensor<0xi32>) -> tensor<0x2xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<3x2xf32>, tensor<0xi32> -> tensor<0x2xf32>
  return %0 : tensor<0x2xf32>
}

// CHECK-LABEL: @empty_gather_that_checks_indices_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.gather %[[X]][%[[I]]] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @empty_gather_that_checks_indices_stays(%x: tensor<3x0xf32>, %i: tensor<2xi32>)
    -> tensor<2x0xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<3x0xf32>, tensor<2xi32> -> tensor<2x0xf32>
  return %0 : tensor<2x0xf32>
}

// CHECK-LABEL: @gather_of_everything_in_order(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @gather_of_everything_in_order(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %i = tx.constant dense<[0, 1, -1]> : tensor<3xi64>
  %0 = tx.gather %x[%i] axis 1 wrap_negative : tensor<?x3xf32>, tensor<3xi64> -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @gather_in_another_order_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.gather %[[X]][%{{.+}}] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @gather_in_another_order_stays(%x: tensor<3xf32>) -> tensor<3xf32> {
  %i = tx.constant dense<[0, 2, 1]> : tensor<3xi64>
  %0 = tx.gather %x[%i] axis 0 : tensor<3xf32>, tensor<3xi64> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @gather_of_one_element_repeated_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.gather %[[X]][%{{.+}}] axis 0
// CHECK-NEXT:    return %[[V0]]
func.func @gather_of_one_element_repeated_stays(%x: tensor<3xf32>) -> tensor<3xf32> {
  %i = tx.constant dense<0> : tensor<3xi64>
  %0 = tx.gather %x[%i] axis 0 : tensor<3xf32>, tensor<3xi64> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @invert_constant(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[1, 2, 0]>
// CHECK-NEXT:    return %[[V0]]
func.func @invert_constant() -> tensor<3xi32> {
  %p = tx.constant dense<[2, 0, 1]> : tensor<3xi32>
  %0 = tx.invert_permutation %p : tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: @invert_twice_cancels(
// CHECK-SAME:    %[[P:[^:]+]]:
// CHECK-NEXT:    return %[[P]]
func.func @invert_twice_cancels(%p: tensor<?xi64>) -> tensor<?xi64> {
  %0 = tx.invert_permutation %p : tensor<?xi64>
  %1 = tx.invert_permutation %0 : tensor<?xi64>
  return %1 : tensor<?xi64>
}

// CHECK-LABEL: @invert_twice_of_non_permutation_stays(
// CHECK:         %[[V0:.+]] = tx.invert_permutation %{{.+}}
// CHECK-NEXT:    %[[V1:.+]] = tx.invert_permutation %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @invert_twice_of_non_permutation_stays() -> tensor<3xi32> {
  %p = tx.constant dense<0> : tensor<3xi32>
  %0 = tx.invert_permutation %p : tensor<3xi32>
  %1 = tx.invert_permutation %0 : tensor<3xi32>
  return %1 : tensor<3xi32>
}

// CHECK-LABEL: @gathers_and_scatters_of_constants(
// CHECK-DAG:     %[[ND:.+]] = tx.constant dense<[3, 2]>
// CHECK-DAG:     %[[ELEMENTS:.+]] = tx.constant dense<{{.}}[2, 1], [3, 4]]>
// CHECK-DAG:     %[[SUM:.+]] = tx.constant dense<{{.}}[1, 4], [6, 4]]>
// CHECK-DAG:     %[[LAST:.+]] = tx.constant dense<{{.}}[3, 2], [1, 4]]>
// CHECK-NEXT:    return %[[ND]], %[[ELEMENTS]], %[[SUM]], %[[LAST]]
func.func @gathers_and_scatters_of_constants()
    -> (tensor<2xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>) {
  %x = tx.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %i = tx.constant dense<[[-1, 0], [0, 1]]> : tensor<2x2xi64>
  %0 = tx.gather_nd %x[%i] wrap_negative : tensor<2x2xi32>, tensor<2x2xi64> -> tensor<2xi32>
  %1 = tx.gather_elements %x[%i] axis 1 wrap_negative : tensor<2x2xi32>, tensor<2x2xi64> -> tensor<2x2xi32>
  %2 = tx.scatter_nd sum %x[%i], %0 wrap_negative : tensor<2x2xi32>, tensor<2x2xi64>, tensor<2xi32> -> tensor<2x2xi32>
  %3 = tx.scatter_elements replace %x[%i], %x axis 0 wrap_negative : tensor<2x2xi32>, tensor<2x2xi64>, tensor<2x2xi32> -> tensor<2x2xi32>
  return %0, %1, %2, %3 : tensor<2xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: @bad_index_into_a_splat_stays(
// CHECK:         tx.gather_nd
// CHECK-NEXT:    tx.gather_elements
// CHECK-NEXT:    tx.scatter_nd
// CHECK-NEXT:    tx.scatter_elements
func.func @bad_index_into_a_splat_stays() -> (tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) {
  %x = tx.constant dense<7> : tensor<1xi32>
  %u = tx.constant dense<7> : tensor<i32>
  %i = tx.constant dense<-1> : tensor<1xi64>
  %0 = tx.gather_nd %x[%i] : tensor<1xi32>, tensor<1xi64> -> tensor<i32>
  %1 = tx.gather_elements %x[%i] axis 0 : tensor<1xi32>, tensor<1xi64> -> tensor<1xi32>
  %2 = tx.scatter_nd replace %x[%i], %u : tensor<1xi32>, tensor<1xi64>, tensor<i32> -> tensor<1xi32>
  %3 = tx.scatter_elements replace %x[%i], %x axis 0 : tensor<1xi32>, tensor<1xi64>, tensor<1xi32> -> tensor<1xi32>
  return %0, %1, %2, %3 : tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>
}

// CHECK-LABEL: @scatters_of_nothing(
// CHECK-NEXT:    return %arg0
func.func @scatters_of_nothing(%x: tensor<?x1xf32>, %i: tensor<0x1xi32>, %u: tensor<0x1xf32>) -> tensor<?x1xf32> {
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<?x1xf32>, tensor<0x1xi32>, tensor<0x1xf32> -> tensor<?x1xf32>
  %1 = tx.scatter_elements sum %0[%i], %u axis 0 : tensor<?x1xf32>, tensor<0x1xi32>, tensor<0x1xf32> -> tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}

// An empty tuple addresses the whole input.
// CHECK-LABEL: @scatter_of_depth_0_stays(
// CHECK-NEXT:    tx.scatter_nd
func.func @scatter_of_depth_0_stays(%x: tensor<3xf32>, %i: tensor<2x0xi32>, %u: tensor<2x3xf32>) -> tensor<3xf32> {
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<3xf32>, tensor<2x0xi32>, tensor<2x3xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @scatter_of_empty_slices_stays(
// CHECK-NEXT:    tx.scatter_nd
func.func @scatter_of_empty_slices_stays(%x: tensor<3x0xf32>, %i: tensor<1xi32>, %u: tensor<0xf32>) -> tensor<3x0xf32> {
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<3x0xf32>, tensor<1xi32>, tensor<0xf32> -> tensor<3x0xf32>
  return %0 : tensor<3x0xf32>
}
