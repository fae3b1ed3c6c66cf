// RUN: tensor-opt %s --tx-raise | FileCheck %s

// CHECK-LABEL: @one_for_one
func.func @one_for_one(%a: tensor<4xf32>, %b: tensor<4xf32>, %i: tensor<4xi32>, %j: tensor<4xi32>, %p: tensor<4xi1>, %q: tensor<4xi1>) {
  // CHECK-NEXT: tx.abs %arg0
  %0 = tosa.abs %a : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tx.ceil %arg0
  %1 = tosa.ceil %a : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tx.floor %arg0
  %2 = tosa.floor %a : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tx.not %arg2
  %3 = tosa.bitwise_not %i : (tensor<4xi32>) -> tensor<4xi32>
  // CHECK-NEXT: tx.not %arg4
  %4 = tosa.logical_not %p : (tensor<4xi1>) -> tensor<4xi1>
  // CHECK-NEXT: tx.sub %arg0, %arg1
  %5 = tosa.sub %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tx.div %arg2, %arg3
  %6 = tosa.intdiv %i, %j : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK-NEXT: tx.pow %arg0, %arg1
  %7 = tosa.pow %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tx.max %arg0, %arg1
  %8 = tosa.maximum %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tx.min %arg2, %arg3
  %9 = tosa.minimum %i, %j : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK-NEXT: tx.and %arg2, %arg3
  %10 = tosa.bitwise_and %i, %j : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK-NEXT: tx.or %arg2, %arg3
  %11 = tosa.bitwise_or %i, %j : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK-NEXT: tx.xor %arg2, %arg3
  %12 = tosa.bitwise_xor %i, %j : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK-NEXT: tx.and %arg4, %arg5
  %13 = tosa.logical_and %p, %q : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  // CHECK-NEXT: tx.or %arg4, %arg5
  %14 = tosa.logical_or %p, %q : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  // CHECK-NEXT: tx.xor %arg4, %arg5
  %15 = tosa.logical_xor %p, %q : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  // CHECK-NEXT: tx.compare eq %arg0, %arg1
  %16 = tosa.equal %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  // CHECK-NEXT: tx.compare gt %arg0, %arg1
  %17 = tosa.greater %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  // CHECK-NEXT: tx.compare ge %arg0, %arg1
  %18 = tosa.greater_equal %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @static_broadcast
// CHECK-NEXT:    %[[B:.*]] = tx.broadcast %arg1 to [2, 3] axes [0, 1]
// CHECK-NEXT:    tx.add %arg0, %[[B]]
func.func @static_broadcast(%x: tensor<2x3xf32>, %y: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.add %x, %y : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @dynamic_size_may_be_one
// CHECK:         %[[N:.*]] = arith.select
// CHECK-NEXT:    %[[A:.*]] = tx.broadcast %arg0 to [%[[N]]]
// CHECK-NEXT:    %[[B:.*]] = tx.broadcast %arg1 to [%[[N]]]
// CHECK-NEXT:    tx.add %[[A]], %[[B]]
func.func @dynamic_size_may_be_one(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @rank_zero
// CHECK-NEXT:    tx.add %arg0, %arg1
func.func @rank_zero(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %0 = tosa.add %x, %y : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @unsigned_arithmetic_stays
// CHECK:         tosa.maximum %arg0
func.func @unsigned_arithmetic_stays(%x: tensor<4xui8>, %y: tensor<4xui8>) -> tensor<4xui8> {
  %0 = tosa.maximum %x, %y : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  return %0 : tensor<4xui8>
}

// CHECK-LABEL: @boolean_arithmetic_stays
// CHECK:         tosa.add %arg0
func.func @boolean_arithmetic_stays(%x: tensor<4xi1>, %y: tensor<4xi1>) -> tensor<4xi1> {
  %0 = tosa.add %x, %y : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: @maximum_that_ignores_nan_stays
// CHECK:         tosa.maximum %arg0
func.func @maximum_that_ignores_nan_stays(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.maximum %x, %y {nan_mode = IGNORE} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @widening_mul
// CHECK-NEXT:    %[[A:.*]] = tx.cast %arg0
// CHECK-NEXT:    %[[B:.*]] = tx.cast %arg1
// CHECK-NEXT:    tx.mul %[[A]], %[[B]] : tensor<4xi32>
func.func @widening_mul(%x: tensor<4xi8>, %y: tensor<4xi8>) -> tensor<4xi32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %y, %shift : (tensor<4xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @shifted_mul_stays
// CHECK:         tosa.mul %arg0
func.func @shifted_mul_stays(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %shift = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %y, %shift : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @negate
// CHECK-NEXT:    tx.neg %arg0
func.func @negate(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.negate %x, %zero, %zero : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @saturating_negate_stays
// CHECK:         tosa.negate %arg0
func.func @saturating_negate_stays(%x: tensor<4xi8>) -> tensor<4xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.negate %x, %zero, %zero : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @reciprocal
// CHECK-NEXT:    %[[C:.*]] = tx.constant dense<1.0
// CHECK-NEXT:    %[[B:.*]] = tx.broadcast %[[C]]
// CHECK-NEXT:    tx.div %[[B]], %arg0
func.func @reciprocal(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.reciprocal %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @clamp
// CHECK-NEXT:    tx.constant dense<6>
// CHECK:         %[[M:.*]] = tx.min %arg0
// CHECK-NEXT:    tx.constant dense<-1>
// CHECK:         tx.max %[[M]]
func.func @clamp(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.clamp %x {min_val = -1 : i8, max_val = 6 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @clamp_that_ignores_nan_stays
// CHECK:         tosa.clamp %arg0
func.func @clamp_that_ignores_nan_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @select
// CHECK-NEXT:    %[[C:.*]] = tx.broadcast %arg0 to [4]
// CHECK-NEXT:    tx.select %[[C]], %arg1, %arg2
func.func @select(%x: tensor<1xi1>, %y: tensor<4xui8>, %z: tensor<4xui8>) -> tensor<4xui8> {
  %0 = tosa.select %x, %y, %z : (tensor<1xi1>, tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  return %0 : tensor<4xui8>
}

// CHECK-LABEL: @cast_rounds_to_nearest
// CHECK-NEXT:    %[[R:.*]] = tx.round %arg0
// CHECK-NEXT:    tx.cast %[[R]]
func.func @cast_rounds_to_nearest(%x: tensor<4xf32>) -> tensor<4xi8> {
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @cast_to_boolean_does_not_round
// CHECK-NEXT:    tx.cast %arg0
func.func @cast_to_boolean_does_not_round(%x: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: @cast_that_would_round_twice_stays
// CHECK:         tosa.cast %arg0
func.func @cast_that_would_round_twice_stays(%x: tensor<4xi32>) -> tensor<4xbf16> {
  %0 = tosa.cast %x : (tensor<4xi32>) -> tensor<4xbf16>
  return %0 : tensor<4xbf16>
}

// CHECK-LABEL: @unsigned_cast_stays
// CHECK:         tosa.cast %arg0
func.func @unsigned_cast_stays(%x: tensor<4xui8>) -> tensor<4xi32> {
  %0 = tosa.cast %x : (tensor<4xui8>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @exp_stays
// CHECK:         tosa.exp %arg0
func.func @exp_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
