// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @conv_c1_vectors(%x: tensor<4xf32>, %w: tensor<4xf32>) {
  // expected-error @+1 {{operands have ranks 1 and 1, but need one rank of at least 2}}
  %0 = tx.conv %x, %w : tensor<4xf32>, tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @conv_c1_ranks(%x: tensor<1x8x4xf32>, %w: tensor<4x6xf32>) {
  // expected-error @+1 {{operands have ranks 3 and 2}}
  %0 = tx.conv %x, %w : tensor<1x8x4xf32>, tensor<4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c2_count(%x: tensor<1x8x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{strides has 2 entries, but the window has 1 axes}}
  %0 = tx.conv %x, %w strides [1, 1] : tensor<1x8x4xf32>, tensor<3x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c2_stride(%x: tensor<1x8x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{strides must be from 1 to 2^30, but has 0}}
  %0 = tx.conv %x, %w strides [0] : tensor<1x8x4xf32>, tensor<3x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c2_padding(%x: tensor<1x8x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{low must be from 0 to 2^30, but has -1}}
  %0 = tx.conv %x, %w low [-1] : tensor<1x8x4xf32>, tensor<3x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c2_input_dilation(%x: tensor<1x8x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{input_dilations must be from 1 to 2^30, but has 1073741825}}
  %0 = tx.conv %x, %w input_dilations [1073741825] : tensor<1x8x4xf32>, tensor<3x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c2_groups(%x: tensor<1x8x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{groups must be from 1 to 2^30, but is 0}}
  %0 = tx.conv %x, %w groups 0 : tensor<1x8x4xf32>, tensor<3x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c3_taps(%x: tensor<1x8x4xf32>, %w: tensor<0x4x6xf32>) {
  // expected-error @+1 {{the window has no taps on axis 1}}
  %0 = tx.conv %x, %w : tensor<1x8x4xf32>, tensor<0x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c3_size(%x: tensor<1x1073741824x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{dilated size of axis 1 exceeds 2^59}}
  %0 = tx.conv %x, %w input_dilations [1073741824] : tensor<1x1073741824x4xf32>, tensor<3x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c4_channels(%x: tensor<1x8x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{input has 4 channels, but the weights take 4 in each of 2 groups}}
  %0 = tx.conv %x, %w groups 2 : tensor<1x8x4xf32>, tensor<3x4x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_c4_outputs(%x: tensor<1x8x4xf32>, %w: tensor<3x1x6xf32>) {
  // expected-error @+1 {{6 outputs do not make 4 groups}}
  %0 = tx.conv %x, %w groups 4 : tensor<1x8x4xf32>, tensor<3x1x6xf32> -> tensor<?x?x?xf32>
  return
}

// -----

func.func @conv_of_integers(%x: tensor<1x8x4xi32>, %w: tensor<3x4x6xi32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = tx.conv %x, %w : tensor<1x8x4xi32>, tensor<3x4x6xi32> -> tensor<?x?x?xi32>
  return
}

// -----

func.func @conv_result_size(%x: tensor<1x8x4xf32>, %w: tensor<3x4x6xf32>) {
  // expected-error @+1 {{result has size 6 on axis 1, but its type says 8}}
  %0 = tx.conv %x, %w : tensor<1x8x4xf32>, tensor<3x4x6xf32> -> tensor<1x8x6xf32>
  return
}

// -----

func.func @pool_c1_range(%x: tensor<8x4xf32>) {
  // expected-error @+1 {{axis 2 is out of range for rank 2}}
  %0 = tx.pool max %x axes [2] window [2] : tensor<8x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @pool_c1_repeat(%x: tensor<8x4xf32>) {
  // expected-error @+1 {{repeat}}
  %0 = tx.pool max %x axes [0, 0] window [2, 2] : tensor<8x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @pool_c2_count(%x: tensor<8x4xf32>) {
  // expected-error @+1 {{window has 1 entries, but the window has 2 axes}}
  %0 = tx.pool max %x axes [0, 1] window [2] : tensor<8x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @pool_c2_window(%x: tensor<8x4xf32>) {
  // expected-error @+1 {{window must be from 1 to 2^30, but has 0}}
  %0 = tx.pool max %x axes [0] window [0] : tensor<8x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @pool_c2_dilation(%x: tensor<8x4xf32>) {
  // expected-error @+1 {{dilations must be from 1 to 2^30, but has -2}}
  %0 = tx.pool max %x axes [0] window [2] dilations [-2] : tensor<8x4xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @pool_c3_replace(%x: tensor<8x4xf32>) {
  // expected-error @+1 {{combiner must be sum, prod, min or max, but is replace}}
  %0 = tx.pool replace %x axes [0] window [2] : tensor<8x4xf32> -> tensor<?x?xf32>
  return
}
