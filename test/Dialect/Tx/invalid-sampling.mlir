// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @resize_c1_repeated_axis(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{axes repeats axis 1 at positions 0 and 1}}
  %0 = tx.resize %x nearest asymmetric axes [1, 1] to [2, 2] : tensor<4x4xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @resize_c1_sizes(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{sizes has 1 entries, but needs 2}}
  %0 = tx.resize %x nearest asymmetric axes [0, 1] to [2] : tensor<4x4xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @resize_c1_scales(%x: tensor<4x4xf32>, %s: f64) {
  // expected-error @+1 {{scales has 1 entries, but needs 2}}
  %0 = tx.resize %x nearest asymmetric axes [0, 1] to [2, 2] scales [%s] : tensor<4x4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @resize_c2_missing_roi(%x: tensor<4xf32>) {
  // expected-error @+1 {{roi has 0 entries, but tf_crop_and_resize needs 2}}
  %0 = tx.resize %x linear tf_crop_and_resize axes [0] to [2] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c2_extra_roi(%x: tensor<4xf32>, %p: f32) {
  // expected-error @+1 {{roi has 2 entries, but half_pixel needs 0}}
  %0 = tx.resize %x linear half_pixel axes [0] to [2] roi [%p, %p] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c3_integers(%x: tensor<4xui8>) {
  // expected-error @+1 {{cubic kernel needs float elements, but has ui8}}
  %0 = tx.resize %x cubic half_pixel axes [0] to [2] : tensor<4xui8> -> tensor<2xui8>
  return
}

// -----

func.func @resize_c4_input_size(%x: tensor<1073741825xf32>) {
  // expected-error @+1 {{input size 1073741825 of axis 0 is not in [0, 2^30]}}
  %0 = tx.resize %x nearest asymmetric axes [0] to [2] : tensor<1073741825xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c4_output_size(%x: tensor<4xf32>) {
  // expected-error @+1 {{output size -1 of axis 0 is not in [0, 2^30]}}
  %0 = tx.resize %x nearest asymmetric axes [0] to [-1] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @resize_c4_empty_axis(%x: tensor<0xf32>) {
  // expected-error @+1 {{cannot resize empty axis 0 to size 2}}
  %0 = tx.resize %x nearest asymmetric axes [0] to [2] : tensor<0xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c6_phase_steps(%x: tensor<4xf32>) {
  // expected-error @+1 {{phase_steps -1 is not in [0, 2^24]}}
  %0 = tx.resize %x cubic half_pixel axes [0] to [2] phase_steps -1 : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @crop_and_resize_c1_rank(%x: tensor<1x4x4xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{input has rank 3, but needs rank 4}}
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [2, 2] : tensor<1x4x4xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x2x2xf32>
  return
}

// -----

func.func @crop_and_resize_c1_batch_axis(%x: tensor<1x4x4x1xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{axes holds 0, which is the batch axis}}
  %0 = tx.crop_and_resize %x, %b, %i linear axes [0, 2] to [2, 2] : tensor<1x4x4x1xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<2x4x2x1xf32>
  return
}

// -----

func.func @crop_and_resize_c2_coordinates(%x: tensor<1x4x4x1xf32>, %b: tensor<1x5xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{a box has 5 coordinates, but needs 4}}
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [2, 2] : tensor<1x4x4x1xf32>, tensor<1x5xf32>, tensor<1xi32> -> tensor<1x2x2x1xf32>
  return
}

// -----

func.func @crop_and_resize_c2_box_count(%x: tensor<1x4x4x1xf32>, %b: tensor<2x4xf32>, %i: tensor<3xi32>) {
  // expected-error @+1 {{there are 2 boxes, but 3 box indices}}
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [2, 2] : tensor<1x4x4x1xf32>, tensor<2x4xf32>, tensor<3xi32> -> tensor<2x2x2x1xf32>
  return
}

// -----

func.func @crop_and_resize_c3_empty_image(%x: tensor<1x0x4x1xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{input size 0 of axis 1 is not in [1, 2^30]}}
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [2, 2] : tensor<1x0x4x1xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x2x2x1xf32>
  return
}

// -----

func.func @crop_and_resize_c3_empty_crop(%x: tensor<1x4x4x1xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{output size 0 of axis 2 is not in [1, 2^30]}}
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [2, 0] : tensor<1x4x4x1xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x2x0x1xf32>
  return
}

// -----

func.func @crop_and_resize_c4_kernel(%x: tensor<1x4x4x1xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{kernel is cubic, but must be nearest or linear}}
  %0 = tx.crop_and_resize %x, %b, %i cubic axes [1, 2] to [2, 2] : tensor<1x4x4x1xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x2x2x1xf32>
  return
}

// -----

func.func @grid_sample_c1_axes(%x: tensor<1x1x4x4xf32>, %g: tensor<1x2x2x2xf32>) {
  // expected-error @+1 {{axes has 1 entries, but needs 2 or 3}}
  %0 = tx.grid_sample %x, %g linear zeros axes [3] : tensor<1x1x4x4xf32>, tensor<1x2x2x2xf32> -> tensor<1x1x2x2xf32>
  return
}

// -----

func.func @grid_sample_c2_rank(%x: tensor<1x1x4x4xf32>, %g: tensor<2x2x2xf32>) {
  // expected-error @+1 {{grid has rank 3, but needs rank 4}}
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x1x4x4xf32>, tensor<2x2x2xf32> -> tensor<1x1x2x2xf32>
  return
}

// -----

func.func @grid_sample_c2_batch(%x: tensor<2x1x4x4xf32>, %g: tensor<1x2x2x2xf32>) {
  // expected-error @+1 {{batch size is 2, but 1 in the grid}}
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<2x1x4x4xf32>, tensor<1x2x2x2xf32> -> tensor<2x1x2x2xf32>
  return
}

// -----

func.func @grid_sample_c2_coordinates(%x: tensor<1x1x4x4xf32>, %g: tensor<1x2x2x3xf32>) {
  // expected-error @+1 {{a grid point has 3 coordinates, but needs 2}}
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x1x4x4xf32>, tensor<1x2x2x3xf32> -> tensor<1x1x2x2xf32>
  return
}

// -----

func.func @grid_sample_c3_empty_image(%x: tensor<1x1x4x0xf32>, %g: tensor<1x2x2x2xf32>) {
  // expected-error @+1 {{input size 0 of axis 3 is not in [1, 2^30]}}
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x1x4x0xf32>, tensor<1x2x2x2xf32> -> tensor<1x1x2x2xf32>
  return
}

// -----

func.func @grid_sample_c4_integers(%x: tensor<1x1x4x4xi32>, %g: tensor<1x2x2x2xf32>) {
  // expected-error @+1 {{linear kernel needs float elements, but has i32}}
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x1x4x4xi32>, tensor<1x2x2x2xf32> -> tensor<1x1x2x2xi32>
  return
}

// -----

func.func @resize_c2_no_translations(%x: tensor<4xf32>, %s: f64) {
  // expected-error @+1 {{translations has 0 entries, but tf_scale_and_translate needs 1}}
  %0 = tx.resize %x box tf_scale_and_translate axes [0] to [2] scales [%s] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c2_no_scales(%x: tensor<4xf32>, %t: f32) {
  // expected-error @+1 {{scales has 0 entries, but needs 1}}
  %0 = tx.resize %x box tf_scale_and_translate axes [0] to [2] translations [%t] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c2_stray_translations(%x: tensor<4xf32>, %t: f32) {
  // expected-error @+1 {{translations has 1 entries, but half_pixel needs 0}}
  %0 = tx.resize %x box half_pixel axes [0] to [2] translations [%t] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c7_antialias(%x: tensor<4xf32>) {
  // expected-error @+1 {{nearest kernel does not take antialias}}
  %0 = tx.resize %x nearest half_pixel axes [0] to [2] antialias : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c7_translations(%x: tensor<4xf32>, %s: f64, %t: f32) {
  // expected-error @+1 {{nearest kernel does not take tf_scale_and_translate}}
  %0 = tx.resize %x nearest tf_scale_and_translate axes [0] to [2] scales [%s] translations [%t] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c8_area_coord(%x: tensor<4xf32>) {
  // expected-error @+1 {{area kernel does not take half_pixel}}
  %0 = tx.resize %x area half_pixel axes [0] to [2] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c8_average_coord(%x: tensor<4xf32>) {
  // expected-error @+1 {{average kernel does not take align_corners}}
  %0 = tx.resize %x average align_corners axes [0] to [2] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c8_scales(%x: tensor<4xf32>, %s: f64) {
  // expected-error @+1 {{area kernel does not take scales}}
  %0 = tx.resize %x area asymmetric axes [0] to [2] scales [%s] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c8_antialias(%x: tensor<4xf32>) {
  // expected-error @+1 {{average kernel does not take antialias}}
  %0 = tx.resize %x average asymmetric axes [0] to [2] antialias : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resize_c8_exclude_outside(%x: tensor<4xf32>) {
  // expected-error @+1 {{area kernel does not take exclude_outside}}
  %0 = tx.resize %x area asymmetric axes [0] to [2] exclude_outside : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @crop_and_resize_c4_filter(%x: tensor<1x4x4x1xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{kernel is area, but must be nearest or linear}}
  %0 = tx.crop_and_resize %x, %b, %i area axes [1, 2] to [2, 2] : tensor<1x4x4x1xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x2x2x1xf32>
  return
}

// -----

func.func @grid_sample_c1_rank(%x: tensor<1x2x2x2xf32>, %g: tensor<1x2x2x2x3xf32>) {
  // expected-error @+1 {{input has rank 4, but needs rank 5}}
  %0 = tx.grid_sample %x, %g linear zeros axes [1, 2, 3] : tensor<1x2x2x2xf32>, tensor<1x2x2x2x3xf32> -> tensor<1x2x2x2xf32>
  return
}

// -----

func.func @grid_sample_c2_volume_coordinates(%x: tensor<1x1x2x2x2xf32>, %g: tensor<1x2x2x2x2xf32>) {
  // expected-error @+1 {{a grid point has 2 coordinates, but needs 3}}
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3, 4] : tensor<1x1x2x2x2xf32>, tensor<1x2x2x2x2xf32> -> tensor<1x1x2x2x2xf32>
  return
}

// -----

func.func @grid_sample_c4_filter(%x: tensor<1x1x2x2xf32>, %g: tensor<1x2x2x2xf32>) {
  // expected-error @+1 {{kernel is lanczos3, but must be nearest, linear or cubic}}
  %0 = tx.grid_sample %x, %g lanczos3 zeros axes [2, 3] : tensor<1x1x2x2xf32>, tensor<1x2x2x2xf32> -> tensor<1x1x2x2xf32>
  return
}

// -----

func.func @affine_grid_c1_sizes(%t: tensor<1x1x2xf32>) {
  // expected-error @+1 {{sizes has 1 entries, but needs 2 or 3}}
  %0 = tx.affine_grid %t to [4] : tensor<1x1x2xf32> -> tensor<1x4x1xf32>
  return
}

// -----

func.func @affine_grid_c1_rank(%t: tensor<2x3xf32>) {
  // expected-error @+1 {{theta has rank 2, but needs rank 3}}
  %0 = tx.affine_grid %t to [4, 4] : tensor<2x3xf32> -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @affine_grid_c1_rows(%t: tensor<1x3x3xf32>) {
  // expected-error @+1 {{theta has 3 rows, but needs 2}}
  %0 = tx.affine_grid %t to [4, 4] : tensor<1x3x3xf32> -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @affine_grid_c1_columns(%t: tensor<1x3x3xf32>) {
  // expected-error @+1 {{theta has 3 columns, but needs 4}}
  %0 = tx.affine_grid %t to [4, 4, 4] : tensor<1x3x3xf32> -> tensor<1x4x4x4x3xf32>
  return
}

// -----

func.func @affine_grid_c2_size(%t: tensor<1x2x3xf32>) {
  // expected-error @+1 {{output size -1 of axis 2 is not in [0, 2^30]}}
  %0 = tx.affine_grid %t to [4, -1] : tensor<1x2x3xf32> -> tensor<1x4x?x2xf32>
  return
}

// -----

func.func @roi_align_c1_rank(%x: tensor<1x1x4x4x4xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{input has rank 5, but needs rank 4}}
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 2] : tensor<1x1x4x4x4xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x?xf32>
  return
}

// -----

func.func @roi_align_c2_coordinates(%x: tensor<1x1x4x4xf32>, %b: tensor<1x5xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{a box has 5 coordinates, but needs 4}}
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 2] : tensor<1x1x4x4xf32>, tensor<1x5xf32>, tensor<1xi32> -> tensor<1x1x2x?xf32>
  return
}

// -----

func.func @roi_align_c3_empty_image(%x: tensor<1x1x4x0xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{input size 0 of axis 3 is not in [1, 2^30]}}
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 2] : tensor<1x1x4x0xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x?xf32>
  return
}

// -----

func.func @roi_align_c3_size(%x: tensor<1x1x4x4xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{output size -1 of axis 3 is not in [0, 2^30]}}
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, -1] : tensor<1x1x4x4xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x?xf32>
  return
}

// -----

func.func @roi_align_c4_scale(%x: tensor<1x1x4x4xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{spatial_scale inf is not finite}}
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 2] {spatial_scale = 0x7FF0000000000000 : f64} : tensor<1x1x4x4xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x?xf32>
  return
}

// -----

func.func @roi_align_c4_ratio(%x: tensor<1x1x4x4xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{sampling_ratio 16385 is not in [0, 2^14]}}
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 2] sampling_ratio 16385 : tensor<1x1x4x4xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x?xf32>
  return
}
