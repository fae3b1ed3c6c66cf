// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @gather_c1_axis(%x: tensor<f32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{axis 0 is out of range for rank 0}}
  %0 = tx.gather %x[%i] axis 0 : tensor<f32>, tensor<2xi32> -> tensor<2xf32>
  return
}

// -----

func.func @gather_c1_batch_dims_past_axis(%x: tensor<2x3xf32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{batch_dims 1 is not in [0, 0]}}
  %0 = tx.gather %x[%i] axis 0 batch_dims 1 : tensor<2x3xf32>, tensor<2xi32> -> tensor<3xf32>
  return
}

// -----

func.func @gather_c1_batch_dims_past_indices(%x: tensor<2x3x4xf32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{batch_dims 2 is not in [0, 1]}}
  %0 = tx.gather %x[%i] axis 2 batch_dims 2 : tensor<2x3x4xf32>, tensor<2xi32> -> tensor<2x3xf32>
  return
}

// -----

func.func @gather_c2_batch_size(%x: tensor<2x3xf32>, %i: tensor<4xi32>) {
  // expected-error @+1 {{batch axis 0 has size 2, but 4 in the indices}}
  %0 = tx.gather %x[%i] axis 1 batch_dims 1 : tensor<2x3xf32>, tensor<4xi32> -> tensor<2xf32>
  return
}

// -----

func.func @gather_index_type(%x: tensor<2xf32>, %i: tensor<2xui8>) {
  // expected-error @+1 {{operand #1 must be}}
  %0 = tx.gather %x[%i] axis 0 : tensor<2xf32>, tensor<2xui8> -> tensor<2xf32>
  return
}

// -----

func.func @invert_permutation_c1_rank(%p: tensor<2x2xi32>) {
  // expected-error @+1 {{input has rank 2, but needs rank 1}}
  %0 = tx.invert_permutation %p : tensor<2x2xi32>
  return
}
