// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @reduce_c1_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 2 is out of range for rank 2}}
  %0 = tx.reduce sum %x axes [2] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @reduce_c1_repeat(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axes repeats axis 1 at positions 0 and 1}}
  %0 = tx.reduce sum %x axes [1, 1] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @reduce_c2_replace(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{combiner must be sum, prod, min or max, but is replace}}
  %0 = tx.reduce replace %x axes [1] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @reduce_c2_boolean(%x: tensor<2xi1>) {
  // expected-error @+1 {{combiner must be min or max for i1, but is sum}}
  %0 = tx.reduce sum %x axes [0] : tensor<2xi1> -> tensor<i1>
  return
}

// -----

func.func @reduce_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result has size 2 on axis 0, but its type says 3}}
  %0 = tx.reduce sum %x axes [1] : tensor<2x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @arg_reduce_c1_axis(%x: tensor<f32>) {
  // expected-error @+1 {{axis 0 is out of range for rank 0}}
  %0 = tx.arg_reduce largest %x axis 0 : tensor<f32> -> tensor<i64>
  return
}

// -----

func.func @arg_reduce_c2_empty(%x: tensor<2x0xf32>) {
  // expected-error @+1 {{axis 1 is empty}}
  %0 = tx.arg_reduce largest %x axis 1 : tensor<2x0xf32> -> tensor<2xi64>
  return
}

// -----

func.func @scan_c1_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis -1 is out of range for rank 2}}
  %0 = tx.scan sum %x axis -1 : tensor<2x3xf32>
  return
}

// -----

func.func @scan_c2_replace(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{but is replace}}
  %0 = tx.scan replace %x axis 0 : tensor<2x3xf32>
  return
}

// -----

func.func @matmul_c1_vectors(%x: tensor<3xf32>) {
  // expected-error @+1 {{operands have ranks 1 and 1, but need one rank of at least 2}}
  %0 = tx.matmul %x, %x : tensor<3xf32>, tensor<3xf32> -> tensor<f32>
  return
}

// -----

func.func @matmul_c1_ranks(%x: tensor<2x3xf32>, %y: tensor<1x3x2xf32>) {
  // expected-error @+1 {{operands have ranks 2 and 3}}
  %0 = tx.matmul %x, %y : tensor<2x3xf32>, tensor<1x3x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @matmul_c2_batch(%x: tensor<1x2x2xf32>, %y: tensor<4x2x2xf32>) {
  // expected-error @+1 {{operands have sizes 1 and 4 on batch axis 0}}
  %0 = tx.matmul %x, %y : tensor<1x2x2xf32>, tensor<4x2x2xf32> -> tensor<4x2x2xf32>
  return
}

// -----

func.func @matmul_c2_depth(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{lhs has 3 columns, but rhs has 2 rows}}
  %0 = tx.matmul %x, %x : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  return
}
