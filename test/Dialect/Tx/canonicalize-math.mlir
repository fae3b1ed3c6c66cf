// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @divisions_of_constants(
// CHECK-DAG:     %[[DIV:.+]] = tx.constant dense<[3, -3, -3, 3]>
// CHECK-DAG:     %[[FLOOR:.+]] = tx.constant dense<[3, -4, -4, 3]>
// CHECK-DAG:     %[[REM:.+]] = tx.constant dense<[1, -1, 1, -1]>
// CHECK-DAG:     %[[MOD:.+]] = tx.constant dense<[1, 1, -1, -1]>
// CHECK-NEXT:    return %[[DIV]], %[[FLOOR]], %[[REM]], %[[MOD]]
func.func @divisions_of_constants()
    -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %a = tx.constant dense<[7, -7, 7, -7]> : tensor<4xi32>
  %b = tx.constant dense<[2, 2, -2, -2]> : tensor<4xi32>
  %0 = tx.div %a, %b : tensor<4xi32>
  %1 = tx.floor_div %a, %b : tensor<4xi32>
  %2 = tx.rem %a, %b : tensor<4xi32>
  %3 = tx.mod %a, %b : tensor<4xi32>
  return %0, %1, %2, %3 : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// CHECK-LABEL: @zero_divisor_stays(
// CHECK:         %[[V0:.+]] = tx.mod %{{.+}}, %{{.+}}
// CHECK-NEXT:    return %[[V0]]
func.func @zero_divisor_stays() -> tensor<2xi32> {
  %a = tx.constant dense<[1, 0]> : tensor<2xi32>
  %0 = tx.mod %a, %a : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @wide_integers_stay_exact(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[18014398509481986, 2]>
// CHECK-NEXT:    return %[[V0]]
func.func @wide_integers_stay_exact() -> tensor<2xi64> {
  %a = tx.constant dense<[9007199254740993, 1]> : tensor<2xi64>
  %0 = tx.add %a, %a : tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: @select_of_compared_constants(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[1, 100]>
// CHECK-NEXT:    return %[[V0]]
func.func @select_of_compared_constants() -> tensor<2xui8> {
  %a = tx.constant dense<[1, 200]> : tensor<2xui8>
  %b = tx.constant dense<100> : tensor<2xui8>
  %0 = tx.compare lt %a, %b : tensor<2xui8>, tensor<2xui8> -> tensor<2xi1>
  %1 = tx.select %0, %a, %b : tensor<2xi1>, tensor<2xui8>
  return %1 : tensor<2xui8>
}

// CHECK-LABEL: @neutral_integers(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @neutral_integers(%x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = tx.constant dense<0> : tensor<4xi32>
  %one = tx.constant dense<1> : tensor<4xi32>
  %ones = tx.constant dense<-1> : tensor<4xi32>
  %0 = tx.add %zero, %x : tensor<4xi32>
  %1 = tx.sub %0, %zero : tensor<4xi32>
  %2 = tx.or %1, %zero : tensor<4xi32>
  %3 = tx.xor %zero, %2 : tensor<4xi32>
  %4 = tx.mul %one, %3 : tensor<4xi32>
  %5 = tx.div %4, %one : tensor<4xi32>
  %6 = tx.floor_div %5, %one : tensor<4xi32>
  %7 = tx.and %6, %ones : tensor<4xi32>
  return %7 : tensor<4xi32>
}

// CHECK-LABEL: @neutral_floats(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @neutral_floats(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = tx.constant dense<0.0> : tensor<4xf32>
  %minus_zero = tx.constant dense<-0.0> : tensor<4xf32>
  %one = tx.constant dense<1.0> : tensor<4xf32>
  %inf = tx.constant dense<0x7F800000> : tensor<4xf32>
  %minus_inf = tx.constant dense<0xFF800000> : tensor<4xf32>
  %0 = tx.add %minus_zero, %x : tensor<4xf32>
  %1 = tx.sub %0, %zero : tensor<4xf32>
  %2 = tx.mul %1, %one : tensor<4xf32>
  %3 = tx.div %2, %one : tensor<4xf32>
  %4 = tx.pow %3, %one : tensor<4xf32>
  %5 = tx.min %4, %inf : tensor<4xf32>
  %6 = tx.max %minus_inf, %5 : tensor<4xf32>
  return %6 : tensor<4xf32>
}

// CHECK-LABEL: @neutral_broadcast(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @neutral_broadcast(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c = tx.constant dense<1.0> : tensor<f32>
  %one = tx.broadcast %c to [%n] axes [] : tensor<f32> -> tensor<?xf32>
  %0 = tx.mul %x, %one : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @floats_that_only_look_neutral_stay(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.add %[[X]], %{{.+}}
// CHECK-NEXT:    %[[V1:.+]] = tx.sub %[[V0]], %{{.+}}
// CHECK-NEXT:    %[[V2:.+]] = tx.floor_div %[[V1]], %{{.+}}
// CHECK-NEXT:    %[[V3:.+]] = tx.mul %[[V2]], %{{.+}}
// CHECK-NEXT:    %[[V4:.+]] = tx.max %[[V3]], %{{.+}}
// CHECK-NEXT:    return %[[V4]]
func.func @floats_that_only_look_neutral_stay(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = tx.constant dense<0.0> : tensor<4xf32>
  %minus_zero = tx.constant dense<-0.0> : tensor<4xf32>
  %one = tx.constant dense<1.0> : tensor<4xf32>
  %inf = tx.constant dense<0x7F800000> : tensor<4xf32>
  %0 = tx.add %x, %zero : tensor<4xf32>
  %1 = tx.sub %0, %minus_zero : tensor<4xf32>
  %2 = tx.floor_div %1, %one : tensor<4xf32>
  %3 = tx.mul %2, %zero : tensor<4xf32>
  %4 = tx.max %3, %inf : tensor<4xf32>
  return %4 : tensor<4xf32>
}

// CHECK-LABEL: @neutral_on_the_wrong_side_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.sub %{{.+}}, %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.div %{{.+}}, %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @neutral_on_the_wrong_side_stays(%x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = tx.constant dense<0> : tensor<4xi32>
  %one = tx.constant dense<1> : tensor<4xi32>
  %0 = tx.sub %zero, %x : tensor<4xi32>
  %1 = tx.div %one, %0 : tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @neutral_that_fixes_the_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.add %[[X]], %{{.+}}
// CHECK-NEXT:    return %[[V0]]
func.func @neutral_that_fixes_the_size_stays(%x: tensor<?xi32>) -> tensor<4xi32> {
  %zero = tx.constant dense<0> : tensor<4xi32>
  %0 = tx.add %x, %zero : (tensor<?xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @absorbing_integers(
// CHECK-DAG:     %[[ZERO:.+]] = tx.constant dense<0>
// CHECK-DAG:     %[[ONES:.+]] = tx.constant dense<255>
// CHECK-NEXT:    return %[[ZERO]], %[[ZERO]], %[[ONES]]
func.func @absorbing_integers(%x: tensor<4xui8>) -> (tensor<4xui8>, tensor<4xui8>, tensor<4xui8>) {
  %zero = tx.constant dense<0> : tensor<4xui8>
  %ones = tx.constant dense<255> : tensor<4xui8>
  %0 = tx.mul %x, %zero : tensor<4xui8>
  %1 = tx.and %zero, %x : tensor<4xui8>
  %2 = tx.or %x, %ones : tensor<4xui8>
  return %0, %1, %2 : tensor<4xui8>, tensor<4xui8>, tensor<4xui8>
}

// CHECK-LABEL: @idempotent_ops(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @idempotent_ops(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tx.min %x, %x : tensor<?xi32>
  %1 = tx.max %0, %0 : tensor<?xi32>
  %2 = tx.and %1, %1 : tensor<?xi32>
  %3 = tx.or %2, %2 : tensor<?xi32>
  return %3 : tensor<?xi32>
}

// CHECK-LABEL: @integer_against_itself(
// CHECK-DAG:     %[[ZERO:.+]] = tx.constant dense<0>
// CHECK-DAG:     %[[TRUE:.+]] = tx.constant dense<true>
// CHECK-DAG:     %[[FALSE:.+]] = tx.constant dense<false>
// CHECK-NEXT:    return %[[ZERO]], %[[ZERO]], %[[TRUE]], %[[FALSE]]
func.func @integer_against_itself(%x: tensor<4xi32>)
    -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi1>, tensor<4xi1>) {
  %0 = tx.sub %x, %x : tensor<4xi32>
  %1 = tx.xor %x, %x : tensor<4xi32>
  %2 = tx.compare le %x, %x : tensor<4xi32>, tensor<4xi32> -> tensor<4xi1>
  %3 = tx.compare ne %x, %x : tensor<4xi32>, tensor<4xi32> -> tensor<4xi1>
  return %0, %1, %2, %3 : tensor<4xi32>, tensor<4xi32>, tensor<4xi1>, tensor<4xi1>
}

// CHECK-LABEL: @float_is_never_beyond_itself(
// CHECK-NEXT:    %[[FALSE:.+]] = tx.constant dense<false>
// CHECK-NEXT:    return %[[FALSE]], %[[FALSE]]
func.func @float_is_never_beyond_itself(%x: tensor<4xf32>) -> (tensor<4xi1>, tensor<4xi1>) {
  %0 = tx.compare lt %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xi1>
  %1 = tx.compare gt %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xi1>
  return %0, %1 : tensor<4xi1>, tensor<4xi1>
}

// CHECK-LABEL: @float_against_itself_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.sub %[[X]], %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.compare eq %[[V0]], %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @float_against_itself_stays(%x: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tx.sub %x, %x : tensor<4xf32>
  %1 = tx.compare eq %0, %0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xi1>
  return %1 : tensor<4xi1>
}

// CHECK-LABEL: @involutions_cancel(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @involutions_cancel(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tx.neg %x : tensor<?xi32>
  %1 = tx.not %0 : tensor<?xi32>
  %2 = tx.not %1 : tensor<?xi32>
  %3 = tx.neg %2 : tensor<?xi32>
  return %3 : tensor<?xi32>
}

// CHECK-LABEL: @different_involutions_stay(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.neg %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.not %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @different_involutions_stay(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tx.neg %x : tensor<?xi32>
  %1 = tx.not %0 : tensor<?xi32>
  return %1 : tensor<?xi32>
}

// CHECK-LABEL: @abs_and_sign_once(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.abs %[[X]]
// CHECK-NEXT:    %[[V2:.+]] = tx.sign %[[V1]]
// CHECK-NEXT:    return %[[V2]]
func.func @abs_and_sign_once(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.neg %x : tensor<?xf32>
  %1 = tx.abs %0 : tensor<?xf32>
  %2 = tx.abs %1 : tensor<?xf32>
  %3 = tx.sign %2 : tensor<?xf32>
  %4 = tx.sign %3 : tensor<?xf32>
  return %4 : tensor<?xf32>
}

// CHECK-LABEL: @abs_of_unsigned_keeps_the_neg(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.neg %[[X]]
// CHECK-NEXT:    return %[[V0]]
func.func @abs_of_unsigned_keeps_the_neg(%x: tensor<?xui8>) -> tensor<?xui8> {
  %0 = tx.neg %x : tensor<?xui8>
  %1 = tx.abs %0 : tensor<?xui8>
  return %1 : tensor<?xui8>
}

// CHECK-LABEL: @first_rounding_decides(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.ceil %[[X]]
// CHECK-NEXT:    return %[[V0]]
func.func @first_rounding_decides(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.ceil %x : tensor<?xf32>
  %1 = tx.floor %0 : tensor<?xf32>
  %2 = tx.round %1 : tensor<?xf32>
  %3 = tx.trunc %2 : tensor<?xf32>
  return %3 : tensor<?xf32>
}

// CHECK-LABEL: @rounding_of_integers(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.cast %[[X]]
// CHECK-NEXT:    return %[[V0]]
func.func @rounding_of_integers(%x: tensor<?xi64>) -> tensor<?xf16> {
  %0 = tx.cast %x : tensor<?xi64> -> tensor<?xf16>
  %1 = tx.floor %0 : tensor<?xf16>
  return %1 : tensor<?xf16>
}

// CHECK-LABEL: @rounding_of_cast_floats_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.floor %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @rounding_of_cast_floats_stays(%x: tensor<?xf64>) -> tensor<?xf16> {
  %0 = tx.cast %x : tensor<?xf64> -> tensor<?xf16>
  %1 = tx.floor %0 : tensor<?xf16>
  return %1 : tensor<?xf16>
}

// CHECK-LABEL: @select_decided(
// CHECK-SAME:    %{{[^:]+}}: {{[^,]+}}, %[[A:[^:]+]]: {{[^,]+}}, %[[B:[^:]+]]:
// CHECK-NEXT:    return %[[A]], %[[B]], %[[B]]
func.func @select_decided(%c: tensor<4xi1>, %a: tensor<4xf32>, %b: tensor<4xf32>)
    -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %true = tx.constant dense<true> : tensor<4xi1>
  %false = tx.constant dense<false> : tensor<4xi1>
  %0 = tx.select %true, %a, %b : tensor<4xi1>, tensor<4xf32>
  %1 = tx.select %false, %a, %b : tensor<4xi1>, tensor<4xf32>
  %2 = tx.select %c, %b, %b : tensor<4xi1>, tensor<4xf32>
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @select_of_mixed_condition_stays(
// CHECK-SAME:    %[[A:[^:]+]]: {{[^,]+}}, %[[B:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.select %{{.+}}, %[[A]], %[[B]]
// CHECK-NEXT:    return %[[V0]]
func.func @select_of_mixed_condition_stays(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %c = tx.constant dense<[true, false]> : tensor<2xi1>
  %0 = tx.select %c, %a, %b : tensor<2xi1>, tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @lossless_casts_cancel(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @lossless_casts_cancel(%x: tensor<?xui8>) -> tensor<?xui8> {
  %0 = tx.cast %x : tensor<?xui8> -> tensor<?xbf16>
  %1 = tx.cast %0 : tensor<?xbf16> -> tensor<?xui8>
  return %1 : tensor<?xui8>
}

// CHECK-LABEL: @lossless_casts_compose(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[Y:[^:]+]]:
// CHECK-NEXT:    %[[V1:.+]] = tx.cast %[[X]] : tensor<?xui8> -> tensor<?xi8>
// CHECK-NEXT:    %[[V3:.+]] = tx.cast %[[Y]] : tensor<?xf16> -> tensor<?xi32>
// CHECK-NEXT:    return %[[V1]], %[[V3]]
func.func @lossless_casts_compose(%x: tensor<?xui8>, %y: tensor<?xf16>)
    -> (tensor<?xi8>, tensor<?xi32>) {
  %0 = tx.cast %x : tensor<?xui8> -> tensor<?xi16>
  %1 = tx.cast %0 : tensor<?xi16> -> tensor<?xi8>
  %2 = tx.cast %y : tensor<?xf16> -> tensor<?xf64>
  %3 = tx.cast %2 : tensor<?xf64> -> tensor<?xi32>
  return %1, %3 : tensor<?xi8>, tensor<?xi32>
}

// CHECK-LABEL: @cast_through_short_mantissa_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.cast %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_through_short_mantissa_stays(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tx.cast %x : tensor<?xi32> -> tensor<?xf32>
  %1 = tx.cast %0 : tensor<?xf32> -> tensor<?xi32>
  return %1 : tensor<?xi32>
}

// CHECK-LABEL: @cast_through_short_exponent_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.cast %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_through_short_exponent_stays(%x: tensor<?xbf16>) -> tensor<?xf32> {
  %0 = tx.cast %x : tensor<?xbf16> -> tensor<?xf16>
  %1 = tx.cast %0 : tensor<?xf16> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @cast_through_unsigned_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.cast %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_through_unsigned_stays(%x: tensor<?xi8>) -> tensor<?xi32> {
  %0 = tx.cast %x : tensor<?xi8> -> tensor<?xui16>
  %1 = tx.cast %0 : tensor<?xui16> -> tensor<?xi32>
  return %1 : tensor<?xi32>
}

// CHECK-LABEL: @cast_through_integer_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.cast %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_through_integer_stays(%x: tensor<?xf16>) -> tensor<?xf16> {
  %0 = tx.cast %x : tensor<?xf16> -> tensor<?xi64>
  %1 = tx.cast %0 : tensor<?xi64> -> tensor<?xf16>
  return %1 : tensor<?xf16>
}

// 300 saturates to 127, where one cast would wrap it to 44.
// CHECK-LABEL: @cast_that_saturates_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.cast %[[X]]
// CHECK-NEXT:    %[[V1:.+]] = tx.cast %[[V0]]
// CHECK-NEXT:    return %[[V1]]
func.func @cast_that_saturates_stays(%x: tensor<?xi16>) -> tensor<?xi8> {
  %0 = tx.cast %x : tensor<?xi16> -> tensor<?xf32>
  %1 = tx.cast %0 : tensor<?xf32> -> tensor<?xi8>
  return %1 : tensor<?xi8>
}

// CHECK-LABEL: @shifts_and_powers_of_constants(
// CHECK-DAG:     %[[SHL:.+]] = tx.constant dense<[0, 0, -96, 0]>
// CHECK-DAG:     %[[SHR:.+]] = tx.constant dense<[-1, 0, -1, 0]>
// CHECK-DAG:     %[[POW:.+]] = tx.constant dense<[-1, 0, 13, -95]>
// CHECK-NEXT:    return %[[SHL]], %[[SHR]], %[[POW]]
func.func @shifts_and_powers_of_constants() -> (tensor<4xi8>, tensor<4xi8>, tensor<4xi8>) {
  %a = tx.constant dense<[-1, 0, -3, 3]> : tensor<4xi8>
  %b = tx.constant dense<[-3, -1, 5, 8]> : tensor<4xi8>
  %0 = tx.shl %a, %b : tensor<4xi8>
  %1 = tx.shr %a, %b : tensor<4xi8>
  %2 = tx.pow %a, %b : tensor<4xi8>
  return %0, %1, %2 : tensor<4xi8>, tensor<4xi8>, tensor<4xi8>
}

// CHECK-LABEL: @neutral_amounts_and_exponent(
// CHECK-NEXT:    return %arg0
func.func @neutral_amounts_and_exponent(%x: tensor<4xi8>) -> tensor<4xi8> {
  %zero = tx.constant dense<0> : tensor<4xi8>
  %one = tx.constant dense<1> : tensor<4xi8>
  %0 = tx.shl %x, %zero : tensor<4xi8>
  %1 = tx.shr %0, %zero : tensor<4xi8>
  %2 = tx.pow %1, %one : tensor<4xi8>
  return %2 : tensor<4xi8>
}

// CHECK-LABEL: @neutral_constant_on_the_left_stays(
// CHECK:         tx.shl
// CHECK-NEXT:    tx.pow
func.func @neutral_constant_on_the_left_stays(%x: tensor<4xi8>) -> tensor<4xi8> {
  %zero = tx.constant dense<0> : tensor<4xi8>
  %one = tx.constant dense<1> : tensor<4xi8>
  %0 = tx.shl %zero, %x : tensor<4xi8>
  %1 = tx.pow %one, %0 : tensor<4xi8>
  return %1 : tensor<4xi8>
}

// CHECK-LABEL: @bitcast_of_constant_keeps_a_signalling_nan(
// CHECK-NEXT:    tx.constant dense<[0x7F800001, 1.000000e+00]>
func.func @bitcast_of_constant_keeps_a_signalling_nan() -> tensor<2xf32> {
  %x = tx.constant dense<[0x7F800001, 0x3F800000]> : tensor<2xi32>
  %0 = tx.bitcast %x : tensor<2xi32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @bitcasts_compose(
// CHECK-NEXT:    %[[V0:.+]] = tx.bitcast %arg0 : tensor<?xf16> -> tensor<?xi16>
// CHECK-NEXT:    return %[[V0]], %arg0
func.func @bitcasts_compose(%x: tensor<?xf16>) -> (tensor<?xi16>, tensor<?xf16>) {
  %0 = tx.bitcast %x : tensor<?xf16> -> tensor<?xbf16>
  %1 = tx.bitcast %0 : tensor<?xbf16> -> tensor<?xi16>
  %2 = tx.bitcast %0 : tensor<?xbf16> -> tensor<?xf16>
  return %1, %2 : tensor<?xi16>, tensor<?xf16>
}

// Bits that were an integer need not be a whole float.
// CHECK-LABEL: @bitcast_is_no_cast(
// CHECK-NEXT:    tx.bitcast
// CHECK-NEXT:    tx.floor
// CHECK-NEXT:    tx.cast
// CHECK-NEXT:    tx.bitcast
func.func @bitcast_is_no_cast(%x: tensor<?xi32>) -> tensor<?xf32> {
  %0 = tx.bitcast %x : tensor<?xi32> -> tensor<?xf32>
  %1 = tx.floor %0 : tensor<?xf32>
  %2 = tx.cast %1 : tensor<?xf32> -> tensor<?xi32>
  %3 = tx.bitcast %2 : tensor<?xi32> -> tensor<?xf32>
  return %3 : tensor<?xf32>
}
