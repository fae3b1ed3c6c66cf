// RUN: tensor-opt %s --tx-cpu-expand-math | FileCheck %s --implicit-check-not=fastmath

// CHECK-LABEL: @common_functions(
// CHECK-NOT:     {{math.(exp|log|tanh|erf|fma)}}
// CHECK:         return
func.func @common_functions(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.log %0 : f32
  %2 = math.tanh %1 : f32
  %3 = math.erf %2 : f32
  return %3 : f32
}

// CHECK-LABEL: @others_stay(
// CHECK-NEXT:    math.exp %{{.+}} : f64
// CHECK-NEXT:    math.sin
func.func @others_stay(%x: f64, %y: f32) -> (f64, f32) {
  %0 = math.exp %x : f64
  %1 = math.sin %y : f32
  return %0, %1 : f64, f32
}
