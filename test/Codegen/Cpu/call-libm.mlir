// RUN: tensor-opt %s --tx-cpu-call-libm | FileCheck %s

// CHECK-LABEL: func.func @one_call_for_each_lane(
// CHECK-COUNT-4: call @erff(
// CHECK:         call @expm1(
// CHECK-NOT:     math.
// CHECK:         return
func.func @one_call_for_each_lane(%v: vector<4xf32>, %x: f64) -> (vector<4xf32>, f64) {
  %0 = math.erf %v : vector<4xf32>
  %1 = math.expm1 %x : f64
  return %0, %1 : vector<4xf32>, f64
}

// CHECK-LABEL: func.func @intrinsics_stay(
// CHECK-NEXT:    math.floor
// CHECK-NEXT:    math.exp
func.func @intrinsics_stay(%v: vector<4xf32>) -> vector<4xf32> {
  %0 = math.floor %v : vector<4xf32>
  %1 = math.exp %0 : vector<4xf32>
  return %1 : vector<4xf32>
}
