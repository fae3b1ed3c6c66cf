// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @strided_slice_c1_list_length(%x: tensor<5xf32>) {
  // expected-error @+1 {{end has 0 entries, but needs 1}}
  %0 = tx.strided_slice %x begin [0] end [] strides [1] : tensor<5xf32> -> tensor<?xf32>
  return
}

// -----

func.func @strided_slice_c1_too_many_entries(%x: tensor<5xf32>) {
  // expected-error @+1 {{has 64 entries, but masks hold 63}}
  %0 = tx.strided_slice %x begin [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] end [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] strides [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] : tensor<5xf32> -> tensor<?xf32>
  return
}

// -----

func.func @strided_slice_c1_mask_bit(%x: tensor<5xf32>) {
  // expected-error @+1 {{end_mask 2 has a bit past the 1 entries}}
  %0 = tx.strided_slice %x begin [0] end [1] strides [1] end_mask 2 : tensor<5xf32> -> tensor<?xf32>
  return
}

// -----

func.func @strided_slice_c2_two_ellipses(%x: tensor<5xf32>) {
  // expected-error @+1 {{ellipsis_mask 3 has more than one ellipsis}}
  %0 = tx.strided_slice %x begin [0, 0] end [0, 0] strides [1, 1] ellipsis_mask 3 : tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @strided_slice_c2_too_many_ranges(%x: tensor<5xf32>) {
  // expected-error @+1 {{has 2 ranges and indices for an input of rank 1}}
  %0 = tx.strided_slice %x begin [0, 0] end [1, 1] strides [1, 1] : tensor<5xf32> -> tensor<1x1xf32>
  return
}

// -----

func.func @strided_slice_c3_zero_stride(%x: tensor<?xf32>) {
  // expected-error @+1 {{stride of axis 0 is 0}}
  %0 = tx.strided_slice %x begin [0] end [1] strides [0] : tensor<?xf32> -> tensor<?xf32>
  return
}

// -----

func.func @strided_slice_c3_negative_stride_of_index(%x: tensor<5xf32>) {
  // expected-error @+1 {{stride -1 of the index on axis 0 is not positive}}
  %0 = tx.strided_slice %x begin [0] end [1] strides [-1] shrink_axis_mask 1 : tensor<5xf32> -> tensor<f32>
  return
}

// -----

func.func @strided_slice_c4_index_past_the_end(%x: tensor<5xf32>) {
  // expected-error @+1 {{index 5 is out of range for axis 0 of size 5}}
  %0 = tx.strided_slice %x begin [5] end [0] strides [1] shrink_axis_mask 1 : tensor<5xf32> -> tensor<f32>
  return
}

// -----

func.func @strided_slice_c4_index_before_the_start(%x: tensor<5xf32>) {
  // expected-error @+1 {{index -6 is out of range for axis 0 of size 5}}
  %0 = tx.strided_slice %x begin [-6] end [0] strides [1] shrink_axis_mask 1 : tensor<5xf32> -> tensor<f32>
  return
}

// -----

func.func @strided_slice_open_end_that_loses_element_0(%x: tensor<5xf32>) {
  // expected-error @+1 {{result has size 5 on axis 0, but its type says 4}}
  %0 = tx.strided_slice %x begin [-1] end [0] strides [-1] end_mask 1 : tensor<5xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_c1_list_length(%x: tensor<5x5xf32>) {
  // expected-error @+1 {{sizes has 1 entries, but needs 2}}
  %0 = tx.slice %x [0, 0] [1] [1, 1] : tensor<5x5xf32> -> tensor<1x1xf32>
  return
}

// -----

func.func @slice_c2_negative_size(%x: tensor<5xf32>) {
  // expected-error @+1 {{size -1 of axis 0 is negative}}
  %0 = tx.slice %x [0] [-1] [1] : tensor<5xf32> -> tensor<?xf32>
  return
}

// -----

func.func @slice_c2_zero_stride(%x: tensor<5xf32>) {
  // expected-error @+1 {{stride of axis 0 is 0}}
  %0 = tx.slice %x [0] [0] [0] : tensor<5xf32> -> tensor<0xf32>
  return
}

// -----

func.func @slice_c3_negative_start(%x: tensor<?xf32>) {
  // expected-error @+1 {{start -1 is out of range for axis 0 of size ?}}
  %0 = tx.slice %x [-1] [1] [1] : tensor<?xf32> -> tensor<1xf32>
  return
}

// -----

func.func @slice_c3_past_the_end(%x: tensor<5xf32>) {
  // expected-error @+1 {{3 elements from 1 with stride 2 leave axis 0 of size 5}}
  %0 = tx.slice %x [1] [3] [2] : tensor<5xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_c3_before_the_start(%x: tensor<5xf32>) {
  // expected-error @+1 {{5 elements from 3 with stride -1 leave axis 0 of size 5}}
  %0 = tx.slice %x [3] [5] [-1] : tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @slice_c3_last_index_that_wraps_to_0(%x: tensor<5xf32>) {
  // expected-error @+1 {{5 elements from 0 with stride 4611686018427387904 leave axis 0 of size 5}}
  %0 = tx.slice %x [0] [5] [4611686018427387904] : tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @insert_slice_c1_rank(%u: tensor<f32>, %x: tensor<5xf32>) {
  // expected-error @+1 {{update has rank 0, but the input has rank 1}}
  %0 = tx.insert_slice %u into %x [0] [1] : tensor<f32> into tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @insert_slice_c1_list_length(%u: tensor<2xf32>, %x: tensor<5xf32>) {
  // expected-error @+1 {{strides has 0 entries, but needs 1}}
  %0 = tx.insert_slice %u into %x [0] [] : tensor<2xf32> into tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @insert_slice_c2_backwards(%u: tensor<2xf32>, %x: tensor<5xf32>) {
  // expected-error @+1 {{stride -1 of axis 0 is not positive}}
  %0 = tx.insert_slice %u into %x [4] [-1] : tensor<2xf32> into tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @insert_slice_c3_past_the_end(%u: tensor<3xf32>, %x: tensor<5xf32>) {
  // expected-error @+1 {{3 elements from 1 with stride 2 leave axis 0 of size 5}}
  %0 = tx.insert_slice %u into %x [1] [2] : tensor<3xf32> into tensor<5xf32> -> tensor<5xf32>
  return
}
