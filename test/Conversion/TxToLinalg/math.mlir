// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @float_unary(
// CHECK:         math.floor
// CHECK:         arith.negf
// CHECK:         math.ceil
// CHECK:         math.absf
// CHECK:         math.roundeven
// CHECK:         math.sqrt
// CHECK:         math.trunc
// CHECK:         arith.select
func.func @float_unary(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.floor %a : tensor<4xf32>
  %1 = tx.neg %0 : tensor<4xf32>
  %2 = tx.ceil %1 : tensor<4xf32>
  %3 = tx.abs %2 : tensor<4xf32>
  %4 = tx.round %3 : tensor<4xf32>
  %5 = tx.sqrt %4 : tensor<4xf32>
  %6 = tx.trunc %5 : tensor<4xf32>
  %7 = tx.sign %6 : tensor<4xf32>
  return %7 : tensor<4xf32>
}

// CHECK-LABEL: @float_binary(
// CHECK-NOT:     cf.assert
// CHECK:         arith.addf
// CHECK:         arith.subf
// CHECK:         arith.mulf
// CHECK:         arith.divf
// CHECK:         arith.remf
// CHECK:         math.powf
// CHECK:         arith.minimumf
// CHECK:         arith.maximumf
func.func @float_binary(%a: tensor<4xf64>, %b: tensor<4xf64>) -> tensor<4xf64> {
  %0 = tx.add %a, %b : tensor<4xf64>
  %1 = tx.sub %0, %b : tensor<4xf64>
  %2 = tx.mul %1, %b : tensor<4xf64>
  %3 = tx.div %2, %b : tensor<4xf64>
  %4 = tx.rem %3, %b : tensor<4xf64>
  %5 = tx.pow %4, %b : tensor<4xf64>
  %6 = tx.min %5, %b : tensor<4xf64>
  %7 = tx.max %6, %b : tensor<4xf64>
  return %7 : tensor<4xf64>
}

// CHECK-LABEL: @signed(
// CHECK:         math.absi
// CHECK:         arith.divsi
// CHECK:         arith.remsi
// CHECK:         arith.minsi
// CHECK:         arith.maxsi
func.func @signed(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tx.abs %a : tensor<4xi8>
  %1 = tx.div %0, %b : tensor<4xi8>
  %2 = tx.rem %1, %b : tensor<4xi8>
  %3 = tx.min %2, %b : tensor<4xi8>
  %4 = tx.max %3, %b : tensor<4xi8>
  return %4 : tensor<4xi8>
}

// CHECK-LABEL: @unsigned(
// CHECK-NOT:     math.absi
// CHECK:         arith.divui
// CHECK:         arith.remui
// CHECK:         arith.minui
// CHECK:         arith.maxui
func.func @unsigned(%a: tensor<4xui8>, %b: tensor<4xui8>) -> tensor<4xui8> {
  %0 = tx.abs %a : tensor<4xui8>
  %1 = tx.div %0, %b : tensor<4xui8>
  %2 = tx.rem %1, %b : tensor<4xui8>
  %3 = tx.min %2, %b : tensor<4xui8>
  %4 = tx.max %3, %b : tensor<4xui8>
  return %4 : tensor<4xui8>
}

// CHECK-LABEL: @logic(
// CHECK:         arith.andi
// CHECK:         arith.ori
// CHECK:         arith.xori
// CHECK:         arith.xori %{{.+}}, %true
func.func @logic(%a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  %0 = tx.and %a, %b : tensor<4xi1>
  %1 = tx.or %0, %b : tensor<4xi1>
  %2 = tx.xor %1, %b : tensor<4xi1>
  %3 = tx.not %2 : tensor<4xi1>
  return %3 : tensor<4xi1>
}

// CHECK-LABEL: @floor_division_corrects_its_quotient(
// CHECK:         arith.divsi
// CHECK:         arith.remsi
// CHECK:         arith.select
// CHECK:         linalg.yield
// CHECK:         arith.remsi
// CHECK:         arith.addi
// CHECK:         arith.select
func.func @floor_division_corrects_its_quotient(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tx.floor_div %a, %b : tensor<4xi32>
  %1 = tx.mod %0, %b : tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @half_is_computed_in_f32(
// CHECK:         arith.extf
// CHECK:         %[[P:.+]] = arith.mulf %{{.+}} : f32
// CHECK:         arith.truncf %[[P]] : f32 to f16
func.func @half_is_computed_in_f32(%a: tensor<4xf16>, %b: tensor<4xf16>) -> tensor<4xf16> {
  %0 = tx.mul %a, %b : tensor<4xf16>
  return %0 : tensor<4xf16>
}

// CHECK-LABEL: @bfloat_is_rounded_without_a_library(
// CHECK-NOT:     arith.truncf
// CHECK:         arith.bitcast %{{.+}} : i16 to bf16
func.func @bfloat_is_rounded_without_a_library(%a: tensor<4xbf16>, %b: tensor<4xbf16>) -> tensor<4xbf16> {
  %0 = tx.mul %a, %b : tensor<4xbf16>
  return %0 : tensor<4xbf16>
}

// CHECK-LABEL: @divisor_is_checked_and_cannot_trap(
// CHECK:         cf.assert {{.+}} division by zero
// CHECK:         %[[SAFE:.+]] = arith.select %{{.+}}, %c1_i32,
// CHECK:         arith.divsi %{{.+}}, %[[SAFE]]
func.func @divisor_is_checked_and_cannot_trap(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tx.div %a, %b : tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @nonzero_divisor_is_not_checked(
// CHECK-NOT:     cf.assert
// CHECK:         arith.divsi
func.func @nonzero_divisor_is_not_checked(%a: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tx.constant dense<3> : tensor<i32>
  %1 = tx.broadcast %0 to [4] axes [] : tensor<i32> -> tensor<4xi32>
  %2 = tx.div %a, %1 : tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @cast_saturates(
// CHECK-COUNT-2: arith.select
// CHECK:         arith.fptoui
func.func @cast_saturates(%a: tensor<4xf32>) -> tensor<4xui8> {
  %0 = tx.cast %a : tensor<4xf32> -> tensor<4xui8>
  return %0 : tensor<4xui8>
}

// CHECK-LABEL: @cast_extends_unsigned_with_zeros(
// CHECK:         arith.extui
func.func @cast_extends_unsigned_with_zeros(%a: tensor<4xui8>) -> tensor<4xi32> {
  %0 = tx.cast %a : tensor<4xui8> -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @cast_extends_signed_with_its_sign(
// CHECK:         arith.extsi
func.func @cast_extends_signed_with_its_sign(%a: tensor<4xi8>) -> tensor<4xui32> {
  %0 = tx.cast %a : tensor<4xi8> -> tensor<4xui32>
  return %0 : tensor<4xui32>
}

// CHECK-LABEL: @cast_of_true_is_1(
// CHECK:         arith.uitofp
func.func @cast_of_true_is_1(%a: tensor<4xi1>) -> tensor<4xf32> {
  %0 = tx.cast %a : tensor<4xi1> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @cast_of_nan_is_true(
// CHECK:         arith.cmpf une
func.func @cast_of_nan_is_true(%a: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tx.cast %a : tensor<4xf32> -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: @compare_and_select(
// CHECK:         arith.cmpi ult
// CHECK:         arith.select
func.func @compare_and_select(%a: tensor<4xui8>, %b: tensor<4xui8>) -> tensor<4xui8> {
  %0 = tx.compare lt %a, %b : tensor<4xui8>, tensor<4xui8> -> tensor<4xi1>
  %1 = tx.select %0, %a, %b : tensor<4xi1>, tensor<4xui8>
  return %1 : tensor<4xui8>
}

// CHECK-LABEL: @functions_compute_in_f32(
// CHECK:         math.exp %{{.+}} : f32
// CHECK:         math.log %{{.+}} : f32
// CHECK:         math.log1p %{{.+}} : f32
// CHECK:         math.log2 %{{.+}} : f32
// CHECK:         math.erf %{{.+}} : f32
// CHECK:         math.sin %{{.+}} : f32
// CHECK:         math.cos %{{.+}} : f32
// CHECK:         math.tan %{{.+}} : f32
// CHECK:         math.asin %{{.+}} : f32
// CHECK:         math.acos %{{.+}} : f32
// CHECK:         math.atan %{{.+}} : f32
// CHECK:         math.sinh %{{.+}} : f32
// CHECK:         math.cosh %{{.+}} : f32
// CHECK:         math.tanh %{{.+}} : f32
// CHECK:         math.asinh %{{.+}} : f32
// CHECK:         math.acosh %{{.+}} : f32
// CHECK:         math.atanh %{{.+}} : f32
func.func @functions_compute_in_f32(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = tx.exp %x : tensor<4xf16>
  %1 = tx.expm1 %0 : tensor<4xf16>
  %2 = tx.log %1 : tensor<4xf16>
  %3 = tx.log1p %2 : tensor<4xf16>
  %4 = tx.log2 %3 : tensor<4xf16>
  %5 = tx.erf %4 : tensor<4xf16>
  %6 = tx.sin %5 : tensor<4xf16>
  %7 = tx.cos %6 : tensor<4xf16>
  %8 = tx.tan %7 : tensor<4xf16>
  %9 = tx.asin %8 : tensor<4xf16>
  %10 = tx.acos %9 : tensor<4xf16>
  %11 = tx.atan %10 : tensor<4xf16>
  %12 = tx.sinh %11 : tensor<4xf16>
  %13 = tx.cosh %12 : tensor<4xf16>
  %14 = tx.tanh %13 : tensor<4xf16>
  %15 = tx.asinh %14 : tensor<4xf16>
  %16 = tx.acosh %15 : tensor<4xf16>
  %17 = tx.atanh %16 : tensor<4xf16>
  return %17 : tensor<4xf16>
}

// CHECK-LABEL: @shift_amounts_stay_below_the_width(
// CHECK:         %[[C15:.+]] = arith.constant 15 : i16
// CHECK:         %[[LEFT:.+]] = arith.minui %{{.+}}, %[[C15]]
// CHECK:         arith.shli %{{.+}}, %[[LEFT]]
// CHECK:         arith.select
// CHECK:         %[[RIGHT:.+]] = arith.minui %{{.+}}, %[[C15]]
// CHECK:         arith.shrsi %{{.+}}, %[[RIGHT]]
func.func @shift_amounts_stay_below_the_width(%a: tensor<4xi16>, %b: tensor<4xi16>) -> tensor<4xi16> {
  %0 = tx.shl %a, %b : tensor<4xi16>
  %1 = tx.shr %0, %b : tensor<4xi16>
  return %1 : tensor<4xi16>
}

// CHECK-LABEL: @bitcast(
// CHECK:         arith.bitcast %{{.+}} : i32 to f32
func.func @bitcast(%x: tensor<4xui32>) -> tensor<4xf32> {
  %0 = tx.bitcast %x : tensor<4xui32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
