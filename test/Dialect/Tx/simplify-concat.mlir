// RUN: tensor-opt %s --tx-simplify -o %t
// RUN: FileCheck %s --implicit-check-not=tx. < %t
// RUN: tensor-opt %t --tx-simplify | diff %t -

// CHECK-LABEL: @run_of_backward_slices(
// CHECK: tx.slice %arg0 [90] [5] [-3]
// CHECK: tx.concat %arg1, %0 axis
func.func @run_of_backward_slices(%x: tensor<100000xf32>, %y: tensor<2xf32>) -> tensor<7xf32> {
  %0 = tx.slice %x [90] [1] [1] : tensor<100000xf32> -> tensor<1xf32>
  %1 = tx.slice %x [87] [4] [-3] : tensor<100000xf32> -> tensor<4xf32>
  %2 = tx.concat %y, %0, %1 axis 0 : tensor<2xf32>, tensor<1xf32>, tensor<4xf32> -> tensor<7xf32>
  return %2 : tensor<7xf32>
}

// CHECK-LABEL: @dynamic_split(
// CHECK: return %arg0
func.func @dynamic_split(%x: tensor<?xf32>, %k: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %rest = arith.subi %n, %k : index
  %0 = tx.slice %x [0] [%k] [1] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.slice %x [%k] [%rest] [1] : tensor<?xf32> -> tensor<?xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @slices_with_gap_stay(
// CHECK: tx.slice
// CHECK: tx.slice
// CHECK: tx.concat
func.func @slices_with_gap_stay(%x: tensor<9xf32>) -> tensor<4xf32> {
  %0 = tx.slice %x [0] [2] [1] : tensor<9xf32> -> tensor<2xf32>
  %1 = tx.slice %x [3] [2] [1] : tensor<9xf32> -> tensor<2xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<2xf32>, tensor<2xf32> -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @roll_and_unroll(
// CHECK: return %arg0
func.func @roll_and_unroll(%x: tensor<?xf32>, %k: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %rest = arith.subi %n, %k : index
  %0 = tx.slice %x [%k] [%rest] [1] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.slice %x [0] [%k] [1] : tensor<?xf32> -> tensor<?xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  %3 = tx.slice %2 [%rest] [%k] [1] : tensor<?xf32> -> tensor<?xf32>
  %4 = tx.slice %2 [0] [%rest] [1] : tensor<?xf32> -> tensor<?xf32>
  %5 = tx.concat %3, %4 axis 0 : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  return %5 : tensor<?xf32>
}

// CHECK-LABEL: @adjacent_constants(
// CHECK: tx.constant dense<[1, 2, 3]>
// CHECK: tx.concat %arg0, %{{[^ ]*}} axis
func.func @adjacent_constants(%x: tensor<?xi32>) -> tensor<?xi32> {
  %a = tx.constant dense<[1, 2]> : tensor<2xi32>
  %b = tx.constant dense<3> : tensor<1xi32>
  %0 = tx.concat %x, %a, %b axis 0 : tensor<?xi32>, tensor<2xi32>, tensor<1xi32> -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @constants_above_cap_stay(
// CHECK: tx.constant dense<1>
// CHECK: tx.constant dense<3>
// CHECK: tx.concat
func.func @constants_above_cap_stay(%x: tensor<?xi32>) -> tensor<?xi32> {
  %a = tx.constant dense<1> : tensor<100000xi32>
  %b = tx.constant dense<3> : tensor<1xi32>
  %0 = tx.concat %x, %a, %b axis 0 : tensor<?xi32>, tensor<100000xi32>, tensor<1xi32> -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @repeated_input(
// CHECK: tx.tile %arg0 [1, 3]
func.func @repeated_input(%x: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %0 = tx.concat %x, %x, %x axis 1 : tensor<2x?xf32>, tensor<2x?xf32>, tensor<2x?xf32> -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: @partly_repeated_input_stays(
// CHECK: tx.concat %arg0, %arg0, %arg1
func.func @partly_repeated_input_stays(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<6xf32> {
  %0 = tx.concat %x, %x, %y axis 0 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32> -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// CHECK-LABEL: @borders(
// CHECK: tx.pad %arg0 constant %arg1 low [%arg2] high [2]
func.func @borders(%x: tensor<4xf32>, %v: tensor<f32>, %k: index) -> tensor<?xf32> {
  %0 = tx.broadcast %v to [%k] axes [] : tensor<f32> -> tensor<?xf32>
  %1 = tx.broadcast %v to [2] axes [] : tensor<f32> -> tensor<2xf32>
  %2 = tx.concat %0, %x, %1 axis 0 : tensor<?xf32>, tensor<4xf32>, tensor<2xf32> -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @shared_border_stays(
// CHECK: tx.broadcast
// CHECK: tx.concat
func.func @shared_border_stays(%x: tensor<4xf32>, %v: tensor<f32>) -> (tensor<2xf32>, tensor<6xf32>) {
  %0 = tx.broadcast %v to [2] axes [] : tensor<f32> -> tensor<2xf32>
  %1 = tx.concat %0, %x axis 0 : tensor<2xf32>, tensor<4xf32> -> tensor<6xf32>
  return %0, %1 : tensor<2xf32>, tensor<6xf32>
}
