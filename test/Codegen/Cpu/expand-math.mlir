// RUN: tensor-opt %s --tx-cpu-expand-math=triple=x86_64-linux-gnu \
// RUN:   | FileCheck %s --implicit-check-not=fastmath --implicit-check-not=math.fma
// RUN: tensor-opt %s --tx-cpu-expand-math=triple=aarch64-linux-gnu \
// RUN:   | FileCheck %s --check-prefix=FUSED --implicit-check-not=fastmath

// FUSED: math.fma

// CHECK-LABEL: @common_functions(
// CHECK-NOT:     {{math.(exp|log|tanh|erf)}}
// CHECK:         return
func.func @common_functions(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.log %0 : f32
  %2 = math.tanh %1 : f32
  %3 = math.erf %2 : f32
  %4 = math.expm1 %3 : f32
  %5 = math.log1p %4 : f32
  %6 = math.log2 %5 : f32
  return %6 : f32
}

// CHECK-LABEL: @huge_angles_keep_the_op(
// CHECK-NOT:     math.sin
// CHECK:         %[[ANY:.+]] = vector.reduction <or>
// CHECK-NEXT:    scf.if %[[ANY]]
// CHECK-NEXT:      math.sin
func.func @huge_angles_keep_the_op(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.sin %x : vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: @whole_power_is_multiplied(
// CHECK-COUNT-3: arith.mulf {{.+}} : f64
// CHECK-NEXT:    arith.truncf
// CHECK-NEXT:    return
func.func @whole_power_is_multiplied(%x: f32) -> f32 {
  %five = arith.constant 5.0 : f32
  %0 = math.powf %x, %five : f32
  return %0 : f32
}

// CHECK-LABEL: @others_stay(
// CHECK-NEXT:    math.exp %{{.+}} : f64
// CHECK-NEXT:    math.asin
func.func @others_stay(%x: f64, %y: f32) -> (f64, f32) {
  %0 = math.exp %x : f64
  %1 = math.asin %y : f32
  return %0, %1 : f64, f32
}
