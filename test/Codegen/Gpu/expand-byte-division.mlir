// RUN: tensor-opt %s --tx-gpu-expand-math | FileCheck %s

// CHECK-LABEL: @byte
// CHECK-COUNT-2: arith.mulf
// CHECK-NEXT:    arith.addf
// CHECK-NEXT:    return
func.func @byte(%x: i8) -> f32 {
  %c = arith.constant 255.0 : f32
  %0 = arith.uitofp %x : i8 to f32
  %1 = arith.divf %0, %c : f32
  return %1 : f32
}

// CHECK-LABEL: @too_many_values
// CHECK:         arith.divf
func.func @too_many_values(%x: i16) -> f32 {
  %c = arith.constant 255.0 : f32
  %0 = arith.uitofp %x : i16 to f32
  %1 = arith.divf %0, %c : f32
  return %1 : f32
}
