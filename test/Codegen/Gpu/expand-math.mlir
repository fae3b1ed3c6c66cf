// RUN: tensor-opt %s --tx-gpu-expand-math=target=cuda \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CUDA --implicit-check-not=f64
// RUN: tensor-opt %s --tx-gpu-expand-math=target=vulkan \
// RUN:   | FileCheck %s --check-prefixes=CHECK,VULKAN --implicit-check-not=f64 \
// RUN:     --implicit-check-not=math.fma

// CHECK-LABEL: @functions_stay_in_single_precision(
// CHECK-NOT:     {{math\.(exp|pow|erf|asin|sinh)}}
// CHECK:         return
func.func @functions_stay_in_single_precision(%x: f32) -> f32 {
  %0 = math.expm1 %x : f32
  %1 = math.powf %0, %x : f32
  %2 = math.erf %1 : f32
  %3 = math.asin %2 : f32
  %4 = math.sinh %3 : f32
  return %4 : f32
}

// CHECK-LABEL: @only_huge_angles_take_the_long_way(
// CHECK-NOT:     i64
// CHECK:         scf.if
// CHECK:           arith.muli {{.+}} : i64
// CHECK:         } else {
// CHECK-NOT:     {{i64|math.sin}}
// CHECK:         return
func.func @only_huge_angles_take_the_long_way(%x: f32) -> f32 {
  %0 = math.sin %x : f32
  return %0 : f32
}

// CHECK-LABEL: @square_is_a_product(
// CHECK-SAME:    %[[X:.+]]: f32
// CHECK:         %[[SQUARE:.+]] = arith.mulf %[[X]], %[[X]]
// CHECK-NEXT:    return %[[SQUARE]]
func.func @square_is_a_product(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %0 = math.powf %x, %two : f32
  return %0 : f32
}

// CHECK-LABEL: @remainder_is_a_long_division(
// CUDA:          scf.if
// CUDA:            math.fma
// CHECK:         scf.for
// CHECK:           arith.remui
// CHECK-NOT:     arith.remf
// CHECK:         return
func.func @remainder_is_a_long_division(%x: f32, %y: f32) -> f32 {
  %0 = arith.remf %x, %y : f32
  return %0 : f32
}

// CHECK-LABEL: @half_is_rounded_after_each_op(
// VULKAN-NOT:    {{arith\.(extf|truncf)}}
// CHECK:         arith.addf {{.+}} : f32
// CUDA-NEXT:     arith.truncf {{.+}} : f32 to f16
// VULKAN:        arith.bitcast {{.+}} : i16 to f16
// CHECK:         math.sqrt {{.+}} : f32
// VULKAN-NOT:    {{arith\.(extf|truncf)}}
// CHECK:         return
func.func @half_is_rounded_after_each_op(%x: f16, %y: f16) -> f16 {
  %0 = arith.addf %x, %y : f16
  %1 = math.sqrt %0 : f16
  return %1 : f16
}

// CHECK-LABEL: @bfloat_is_converted_by_integer_ops(
// CHECK-NOT:     {{arith\.(extf|truncf)}}
// CHECK:         arith.mulf {{.+}} : f32
// CHECK-NOT:     {{arith\.(extf|truncf)}}
// CHECK:         return
func.func @bfloat_is_converted_by_integer_ops(%x: bf16) -> bf16 {
  %0 = arith.mulf %x, %x : bf16
  return %0 : bf16
}

// CHECK-LABEL: @divisions_truncate(
// CHECK-NOT:     {{floordiv|ceildiv}}
// CHECK:         return
func.func @divisions_truncate(%a: i32, %b: index) -> (i32, index) {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : index
  %0 = arith.floordivsi %a, %three : i32
  %1 = arith.ceildivui %b, %four : index
  return %0, %1 : i32, index
}

// CHECK-LABEL: @exact_ops_stay(
// CHECK-NEXT:    math.floor
// CHECK-NEXT:    arith.divf
// CHECK-NEXT:    arith.select {{.+}} : f16
// CHECK-NEXT:    return
func.func @exact_ops_stay(%x: f32, %c: i1, %a: f16, %b: f16) -> (f32, f16) {
  %0 = math.floor %x : f32
  %1 = arith.divf %0, %x : f32
  %2 = arith.select %c, %a, %b : f16
  return %1, %2 : f32, f16
}
