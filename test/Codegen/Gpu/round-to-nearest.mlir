// RUN: tensor-opt %s --tx-gpu-round-to-nearest | FileCheck %s

// CHECK-LABEL: @division
// CHECK:         %[[ESTIMATE:.*]] = arith.divf %{{.*}} fastmath<afn> : f32
// CHECK:         arith.fptoui %[[ESTIMATE]] : f32 to i32
// CHECK-NOT:     {{f64|i64}}
// CHECK:         return
func.func @division(%x: f32, %y: f32) -> f32 {
  %0 = arith.divf %x, %y : f32
  return %0 : f32
}

// CHECK-LABEL: @root
// CHECK:         math.sqrt %{{.*}} fastmath<afn> : f64
// CHECK:         arith.fptoui %{{.*}} : f64 to i64
func.func @root(%x: f64) -> f64 {
  %0 = math.sqrt %x : f64
  return %0 : f64
}

// CHECK-LABEL: @multiply_add
// CHECK-NOT:     math.fma
// CHECK:         arith.mului_extended
// CHECK-NOT:     math.fma
// CHECK:         return
func.func @multiply_add(%x: f32, %y: f32, %z: f32) -> f32 {
  %0 = math.fma %x, %y, %z : f32
  return %0 : f32
}

// CHECK-LABEL: @by_a_power_of_two
// CHECK:         %[[FACTOR:.*]] = arith.constant -2.500000e-01
// CHECK-NEXT:    arith.mulf %arg0, %[[FACTOR]]
// CHECK-NEXT:    return
func.func @by_a_power_of_two(%x: f32) -> f32 {
  %c = arith.constant -4.0 : f32
  %0 = arith.divf %x, %c : f32
  return %0 : f32
}

// The inverse of 2^127 is a denormal, which a device may flush.
// CHECK-LABEL: @by_the_greatest_power_of_two
// CHECK:         arith.divf %{{.*}} fastmath<afn>
func.func @by_the_greatest_power_of_two(%x: f32) -> f32 {
  %c = arith.constant 0x7F000000 : f32
  %0 = arith.divf %x, %c : f32
  return %0 : f32
}

// CHECK-LABEL: @waived
// CHECK-NEXT:    arith.divf
// CHECK-NEXT:    math.sqrt
// CHECK-NEXT:    math.fma
// CHECK-NEXT:    return
func.func @waived(%x: f32, %y: f32) -> f32 {
  %0 = arith.divf %x, %y fastmath<afn> : f32
  %1 = math.sqrt %0 fastmath<afn> : f32
  %2 = math.fma %1, %x, %y fastmath<contract> : f32
  return %2 : f32
}
