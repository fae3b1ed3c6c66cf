// RUN: tensor-opt %s --tx-simplify -o %t
// RUN: FileCheck %s --implicit-check-not=tx. < %t
// RUN: tensor-opt %t --tx-simplify | diff %t -

// CHECK-LABEL: @broadcasts(
// CHECK: tx.constant dense<2.0{{.*}}> : tensor<3xf32>
// CHECK: tx.sub %arg0, %arg1
// CHECK: tx.mul
// CHECK: tx.broadcast
func.func @broadcasts(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<50x3xf32> {
  %c = tx.constant dense<2.0> : tensor<50x3xf32>
  %0 = tx.broadcast %a to [50, 3] axes [1] : tensor<3xf32> -> tensor<50x3xf32>
  %1 = tx.broadcast %b to [50, 3] axes [1] : tensor<3xf32> -> tensor<50x3xf32>
  %2 = tx.sub %0, %1 : tensor<50x3xf32>
  %3 = tx.mul %2, %c : tensor<50x3xf32>
  return %3 : tensor<50x3xf32>
}

// CHECK-LABEL: @broadcasts_along_other_axes_stay(
// CHECK: tx.broadcast
// CHECK: tx.broadcast
// CHECK: tx.sub
func.func @broadcasts_along_other_axes_stay(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3x3xf32> {
  %0 = tx.broadcast %a to [3, 3] axes [0] : tensor<3xf32> -> tensor<3x3xf32>
  %1 = tx.broadcast %b to [3, 3] axes [1] : tensor<3xf32> -> tensor<3x3xf32>
  %2 = tx.sub %0, %1 : tensor<3x3xf32>
  return %2 : tensor<3x3xf32>
}

// CHECK-LABEL: @division_of_maybe_nothing_stays(
// CHECK: tx.broadcast
// CHECK: tx.broadcast
// CHECK: tx.div
func.func @division_of_maybe_nothing_stays(%a: tensor<i32>, %b: tensor<i32>, %n: index) -> tensor<?xi32> {
  %0 = tx.broadcast %a to [%n] axes [] : tensor<i32> -> tensor<?xi32>
  %1 = tx.broadcast %b to [%n] axes [] : tensor<i32> -> tensor<?xi32>
  %2 = tx.div %0, %1 : tensor<?xi32>
  return %2 : tensor<?xi32>
}

// CHECK-LABEL: @small_gather(
// CHECK: tx.gather %arg0
// CHECK: tx.sqrt
func.func @small_gather(%x: tensor<9xf32>, %i: tensor<2xi64>) -> tensor<2xf32> {
  %0 = tx.sqrt %x : tensor<9xf32>
  %1 = tx.gather %0[%i] axis 0 : tensor<9xf32>, tensor<2xi64> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @large_gather_stays(
// CHECK: tx.sqrt %arg0
// CHECK: tx.gather
func.func @large_gather_stays(%x: tensor<9xf32>, %i: tensor<20xi64>) -> tensor<20xf32> {
  %0 = tx.sqrt %x : tensor<9xf32>
  %1 = tx.gather %0[%i] axis 0 : tensor<9xf32>, tensor<20xi64> -> tensor<20xf32>
  return %1 : tensor<20xf32>
}

// CHECK-LABEL: @concat_of_widening_casts(
// CHECK: tx.concat %arg0, %arg1
// CHECK: tx.cast
func.func @concat_of_widening_casts(%a: tensor<2xui8>, %b: tensor<3xui8>) -> tensor<5xf32> {
  %0 = tx.cast %a : tensor<2xui8> -> tensor<2xf32>
  %1 = tx.cast %b : tensor<3xui8> -> tensor<3xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<2xf32>, tensor<3xf32> -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

// CHECK-LABEL: @concat_of_narrowing_casts_stays(
// CHECK: tx.cast
// CHECK: tx.cast
// CHECK: tx.concat
func.func @concat_of_narrowing_casts_stays(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<5xui8> {
  %0 = tx.cast %a : tensor<2xf32> -> tensor<2xui8>
  %1 = tx.cast %b : tensor<3xf32> -> tensor<3xui8>
  %2 = tx.concat %0, %1 axis 0 : tensor<2xui8>, tensor<3xui8> -> tensor<5xui8>
  return %2 : tensor<5xui8>
}
