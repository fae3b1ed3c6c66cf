// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @constant_sparse() {
  // expected-error @+1 {{value must be dense or a dense_resource}}
  %0 = tx.constant sparse<[[0]], [1]> : tensor<2xi32>
  return
}

// -----

func.func @constant_too_large() {
  // expected-error @+1 {{result has more than 2^59 elements}}
  %0 = tx.constant dense<0> : tensor<1073741824x1073741824xi8>
  return
}

// -----

func.func @unsupported_element_type(%x: tensor<2xi4>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = tx.tile %x [1] : tensor<2xi4> -> tensor<2xi4>
  return
}

// -----

func.func @unranked_operand(%x: tensor<*xf32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = "tx.transpose"(%x) <{permutation = array<i64>}> : (tensor<*xf32>) -> tensor<f32>
  return
}

// -----

func.func @result_of_wrong_size(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result has size 2 on axis 1, but its type says 4}}
  %0 = tx.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x4xf32>
  return
}

// -----

func.func @result_of_wrong_rank(%x: tensor<1xf32>) {
  // expected-error @+1 {{result has rank 0, but its type says 1}}
  %0 = tx.reshape %x to [] : tensor<1xf32> -> tensor<1xf32>
  return
}

// -----

func.func @list_without_its_values(%x: tensor<2xf32>) {
  // expected-error @+1 {{sizes has 1 dynamic entries, but 0 values}}
  %0 = "tx.reshape"(%x) <{static_sizes = array<i64: -9223372036854775808>}> : (tensor<2xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @list_entry_past_64_bits(%x: tensor<2xf32>) {
  // expected-error @+1 {{integer does not fit in 64 signed bits}}
  %0 = tx.tile %x [9223372036854775808] : tensor<2xf32> -> tensor<?xf32>
  return
}

// -----

func.func @iota_c1_axis() {
  // expected-error @+1 {{axis 0 is out of range for rank 0}}
  %0 = tx.iota [] axis 0 : tensor<i32>
  return
}

// -----

func.func @iota_c2_negative_size() {
  // expected-error @+1 {{size -1 of axis 1 is negative}}
  %0 = tx.iota [2, -1] axis 0 : tensor<2x?xi32>
  return
}

// -----

func.func @reshape_c1_negative_size(%x: tensor<6xf32>) {
  // expected-error @+1 {{size -1 of axis 0 is negative}}
  %0 = tx.reshape %x to [-1, 3] : tensor<6xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @reshape_c2_element_count(%x: tensor<6xf32>) {
  // expected-error @+1 {{input has 6 elements, but the result has 8}}
  %0 = tx.reshape %x to [2, 4] : tensor<6xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @reshape_c2_count_that_wraps_to_0(%x: tensor<0xf32>) {
  // expected-error @+1 {{result has more than 2^59 elements}}
  %0 = tx.reshape %x to [4294967296, 4294967296] : tensor<0xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @transpose_c1_repeated_axis(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{permutation repeats axis 1 at positions 0 and 1}}
  %0 = tx.transpose %x [1, 1] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @transpose_c1_missing_axis(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{permutation has 1 entries, but needs 2}}
  %0 = tx.transpose %x [1] : tensor<2x2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @transpose_c1_negative_axis(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{axis -1 is out of range for rank 2}}
  %0 = tx.transpose %x [-1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @broadcast_c1_decreasing_axes(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{axes must increase, but 0 follows 1}}
  %0 = tx.broadcast %x to [2, 2] axes [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @broadcast_c1_missing_axis(%x: tensor<2xf32>) {
  // expected-error @+1 {{axes has 0 entries, but needs 1}}
  %0 = tx.broadcast %x to [2, 2] axes [] : tensor<2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @broadcast_c2_negative_size(%x: tensor<f32>) {
  // expected-error @+1 {{size -2 of axis 0 is negative}}
  %0 = tx.broadcast %x to [-2] axes [] : tensor<f32> -> tensor<?xf32>
  return
}

// -----

func.func @broadcast_c3_size(%x: tensor<2xf32>) {
  // expected-error @+1 {{cannot broadcast axis 0 from size 2 to 4}}
  %0 = tx.broadcast %x to [4] axes [0] : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @concat_c1_no_input() {
  // expected-error @+1 {{there is an input}}
  %0 = "tx.concat"() <{axis = 0}> : () -> tensor<0xf32>
  return
}

// -----

func.func @concat_c1_rank(%a: tensor<2xf32>, %b: tensor<2x1xf32>) {
  // expected-error @+1 {{input 1 has rank 2, but input 0 has rank 1}}
  %0 = tx.concat %a, %b axis 0 : tensor<2xf32>, tensor<2x1xf32> -> tensor<4xf32>
  return
}

// -----

func.func @concat_c1_element_type(%a: tensor<2xi8>, %b: tensor<2xui8>) {
  // expected-error @+1 {{input 1 has element type ui8, but input 0 has i8}}
  %0 = tx.concat %a, %b axis 0 : tensor<2xi8>, tensor<2xui8> -> tensor<4xi8>
  return
}

// -----

func.func @concat_c1_axis(%a: tensor<2xf32>) {
  // expected-error @+1 {{axis 1 is out of range for rank 1}}
  %0 = tx.concat %a, %a axis 1 : tensor<2xf32>, tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @concat_c2_size(%a: tensor<?x1xf32>, %b: tensor<2x1xf32>, %c: tensor<3x1xf32>) {
  // expected-error @+1 {{axis 0 has size 2, but 3 in input 2}}
  %0 = tx.concat %a, %b, %c axis 1 : tensor<?x1xf32>, tensor<2x1xf32>, tensor<3x1xf32> -> tensor<?x3xf32>
  return
}

// -----

func.func @pad_c1_list_length(%x: tensor<2xf32>) {
  // expected-error @+1 {{high has 2 entries, but needs 1}}
  %0 = tx.pad %x edge low [0] high [0, 0] : tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @pad_c1_negative_amount(%x: tensor<2xf32>) {
  // expected-error @+1 {{low amount -1 of axis 0 is negative}}
  %0 = tx.pad %x edge low [-1] high [1] : tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @pad_c2_missing_value(%x: tensor<2xf32>) {
  // expected-error @+1 {{constant mode needs a value}}
  %0 = tx.pad %x constant low [1] high [1] : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @pad_c2_extra_value(%x: tensor<2xf32>, %v: tensor<f32>) {
  // expected-error @+1 {{wrap mode takes no value}}
  %0 = tx.pad %x wrap %v low [1] high [1] : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @pad_c3_empty_axis(%x: tensor<0xf32>) {
  // expected-error @+1 {{reflect mode cannot extend empty axis 0 by 3}}
  %0 = tx.pad %x reflect low [1] high [2] : tensor<0xf32> -> tensor<3xf32>
  return
}

// -----

func.func @tile_c1_list_length(%x: tensor<2xf32>) {
  // expected-error @+1 {{multiples has 0 entries, but needs 1}}
  %0 = tx.tile %x [] : tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @tile_c1_negative_multiple(%x: tensor<0xf32>) {
  // expected-error @+1 {{multiple -1 of axis 0 is negative}}
  %0 = tx.tile %x [-1] : tensor<0xf32> -> tensor<0xf32>
  return
}

// -----

func.func @tile_too_large(%x: tensor<4xf32>) {
  // expected-error @+1 {{size of axis 0 exceeds 2^59}}
  %0 = tx.tile %x [4611686018427387904] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @assert_c1_placeholders(%ok: i1, %n: index) {
  // expected-error @+1 {{message has 2 placeholders, but there are 1 values}}
  tx.assert %ok, "{} and {}"(%n)
  return
}
