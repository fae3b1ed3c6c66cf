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

// -----

func.func @gather_nd_c1_indices_of_rank_0(%x: tensor<2xf32>, %i: tensor<i32>) {
  // expected-error @+1 {{indices have rank 0, but need an axis for the depth}}
  %0 = tx.gather_nd %x[%i] : tensor<2xf32>, tensor<i32> -> tensor<f32>
  return
}

// -----

func.func @gather_nd_c1_batch_dims_take_the_depth(%x: tensor<2x1x3xf32>, %i: tensor<2x1xi32>) {
  // expected-error @+1 {{batch_dims 2 is not in [0, 1]}}
  %0 = tx.gather_nd %x[%i] batch_dims 2 : tensor<2x1x3xf32>, tensor<2x1xi32> -> tensor<2xf32>
  return
}

// -----

func.func @gather_nd_c1_batch_size(%x: tensor<2x3xf32>, %i: tensor<4x1xi32>) {
  // expected-error @+1 {{batch axis 0 has size 2, but 4 in the indices}}
  %0 = tx.gather_nd %x[%i] batch_dims 1 : tensor<2x3xf32>, tensor<4x1xi32> -> tensor<?xf32>
  return
}

// -----

func.func @gather_nd_c2_dynamic_depth(%x: tensor<2x3xf32>, %i: tensor<?xi32>) {
  // expected-error @+1 {{the depth, must be static}}
  %0 = tx.gather_nd %x[%i] : tensor<2x3xf32>, tensor<?xi32> -> tensor<f32>
  return
}

// -----

func.func @gather_nd_c2_too_deep(%x: tensor<2x3xf32>, %i: tensor<2x2xi32>) {
  // expected-error @+1 {{indices have depth 2, but the input has only 1 axes to index}}
  %0 = tx.gather_nd %x[%i] batch_dims 1 : tensor<2x3xf32>, tensor<2x2xi32> -> tensor<2xf32>
  return
}

// -----

func.func @gather_elements_c1_rank(%x: tensor<2x3xf32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{indices have rank 1, but the input has rank 2}}
  %0 = tx.gather_elements %x[%i] axis 0 : tensor<2x3xf32>, tensor<2xi32> -> tensor<2xf32>
  return
}

// -----

func.func @gather_elements_c1_axis(%x: tensor<f32>, %i: tensor<i32>) {
  // expected-error @+1 {{axis 0 is out of range for rank 0}}
  %0 = tx.gather_elements %x[%i] axis 0 : tensor<f32>, tensor<i32> -> tensor<f32>
  return
}

// -----

func.func @gather_elements_c2_size(%x: tensor<2x3xf32>, %i: tensor<9x4xi32>) {
  // expected-error @+1 {{indices have size 4 on axis 1, but the input only 3}}
  %0 = tx.gather_elements %x[%i] axis 0 : tensor<2x3xf32>, tensor<9x4xi32> -> tensor<9x4xf32>
  return
}

// -----

func.func @scatter_nd_c1_too_deep(%x: tensor<2xf32>, %i: tensor<2xi32>, %u: tensor<f32>) {
  // expected-error @+1 {{indices have depth 2, but the input has only 1 axes to index}}
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<2xf32>, tensor<2xi32>, tensor<f32> -> tensor<2xf32>
  return
}

// -----

func.func @scatter_nd_c2_rank(%x: tensor<2x3xf32>, %i: tensor<4x1xi32>, %u: tensor<4xf32>) {
  // expected-error @+1 {{updates have rank 1, but need rank 2}}
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<2x3xf32>, tensor<4x1xi32>, tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @scatter_nd_c2_size(%x: tensor<2x3xf32>, %i: tensor<4x1xi32>, %u: tensor<4x1xf32>) {
  // expected-error @+1 {{updates have size 1 on axis 1, but need 3}}
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x1xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @scatter_nd_element_types(%x: tensor<2xf32>, %i: tensor<1xi32>, %u: tensor<f64>) {
  // expected-error @+1 {{all of {input, updates} have same element type}}
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<2xf32>, tensor<1xi32>, tensor<f64> -> tensor<2xf32>
  return
}

// -----

func.func @scatter_elements_c1_axis(%x: tensor<2xf32>, %i: tensor<3xi32>, %u: tensor<3xf32>) {
  // expected-error @+1 {{axis -1 is out of range for rank 1}}
  %0 = tx.scatter_elements max %x[%i], %u axis -1 : tensor<2xf32>, tensor<3xi32>, tensor<3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @scatter_elements_c2_size(%x: tensor<2xf32>, %i: tensor<3xi32>, %u: tensor<4xf32>) {
  // expected-error @+1 {{updates have size 4 on axis 0, but need 3}}
  %0 = tx.scatter_elements max %x[%i], %u axis 0 : tensor<2xf32>, tensor<3xi32>, tensor<4xf32> -> tensor<2xf32>
  return
}
