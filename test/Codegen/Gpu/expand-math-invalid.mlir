// RUN: tensor-opt %s --tx-gpu-expand-math --verify-diagnostics

func.func @function_without_an_expansion(%x: f32) -> f32 {
  // expected-error @below {{'math.erfc' op on 'f32' is not supported on a GPU}}
  %0 = math.erfc %x : f32
  return %0 : f32
}
