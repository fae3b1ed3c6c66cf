// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @binary_c1_size(%a: tensor<1xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{axis 0 has size 1, but 4 in operand 1}}
  %0 = tx.add %a, %b : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @binary_c1_rank(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{operand 1 has rank 0, but operand 0 has rank 1}}
  %0 = tx.mul %a, %b : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @binary_element_types(%a: tensor<4xi8>, %b: tensor<4xui8>) {
  // expected-error @+1 {{requires the same element type for all operands and results}}
  %0 = tx.min %a, %b : (tensor<4xi8>, tensor<4xui8>) -> tensor<4xi8>
  return
}

// -----

func.func @binary_type_list(%a: tensor<4xf32>) {
  // expected-error @+1 {{expected 2 operand types and 1 result type}}
  %0 = tx.add %a, %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @sum_of_booleans(%a: tensor<4xi1>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = tx.add %a, %a : tensor<4xi1>
  return
}

// -----

func.func @floor_of_integers(%x: tensor<4xi32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = tx.floor %x : tensor<4xi32>
  return
}

// -----

func.func @not_of_floats(%x: tensor<4xf32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = tx.not %x : tensor<4xf32>
  return
}

// -----

func.func @cast_to_another_size(%x: tensor<4xf32>) {
  // expected-error @+1 {{result has size 4 on axis 0, but its type says 2}}
  %0 = tx.cast %x : tensor<4xf32> -> tensor<2xf64>
  return
}

// -----

func.func @compare_c1_size(%a: tensor<3xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{axis 0 has size 3, but 4 in operand 1}}
  %0 = tx.compare lt %a, %b : tensor<3xf32>, tensor<4xf32> -> tensor<4xi1>
  return
}

// -----

func.func @compare_element_types(%a: tensor<4xf32>, %b: tensor<4xf64>) {
  // expected-error @+1 {{requires the same element type for all operands}}
  %0 = tx.compare lt %a, %b : tensor<4xf32>, tensor<4xf64> -> tensor<4xi1>
  return
}

// -----

func.func @select_c1_size(%c: tensor<?xi1>, %a: tensor<3xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{axis 0 has size 3, but 4 in operand 2}}
  %0 = tx.select %c, %a, %b : tensor<?xi1>, (tensor<3xf32>, tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @bitcast_c1_width(%x: tensor<4xf32>) {
  // expected-error @+1 {{both element types have the same width}}
  %0 = tx.bitcast %x : tensor<4xf32> -> tensor<4xi16>
  return
}

// -----

func.func @exp_of_integers(%x: tensor<4xi32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = tx.exp %x : tensor<4xi32>
  return
}

// -----

func.func @shift_of_booleans(%a: tensor<4xi1>, %b: tensor<4xi1>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = tx.shl %a, %b : tensor<4xi1>
  return
}
