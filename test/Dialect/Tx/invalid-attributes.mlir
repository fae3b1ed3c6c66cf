// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @misspelt_attribute(%x: tensor<4xf32>) {
  // expected-error @+1 {{'tx.resize' op has no attribute 'cubic_coeff_a'}}
  %0 = tx.resize %x cubic half_pixel axes [0] to [8] {cubic_coeff_a = -0.5 : f32} : tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @attribute_of_op_without_any(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{'tx.matmul' op has no attribute 'transpose_b'}}
  %0 = tx.matmul %x, %x {transpose_b} : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @attribute_of_search(%mask: tensor<4xi1>) {
  // expected-error @+1 {{'tx.nonzero' op has no attribute 'as_tuple'}}
  %0 = tx.nonzero %mask {as_tuple} : tensor<4xi1> -> tensor<?x1xi64>
  return
}

// -----

func.func @own_attributes_and_notes_pass(%x: tensor<4xf32>) {
  %0 = tx.resize %x cubic half_pixel axes [0] to [8] {cubic_a = -0.5 : f32, acme.note, __mark__} : tensor<4xf32> -> tensor<8xf32>
  return
}
