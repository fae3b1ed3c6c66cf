// RUN: tensor-opt %s --tx-simplify -o %t
// RUN: FileCheck %s --implicit-check-not=tx. < %t
// RUN: tensor-opt %t --tx-simplify | diff %t -

// CHECK-LABEL: @concat_backward_across_inputs(
// CHECK: tx.slice %arg1 [4] [2] [-3]
// CHECK: tx.slice %arg0 [99998] [3] [-3]
// CHECK: tx.concat %0, %1
func.func @concat_backward_across_inputs(%a: tensor<100000xf32>, %b: tensor<100000xf32>, %c: tensor<9xf32>) -> tensor<5xf32> {
  %0 = tx.concat %a, %b, %c axis 0 : tensor<100000xf32>, tensor<100000xf32>, tensor<9xf32> -> tensor<200009xf32>
  %1 = tx.slice %0 [100004] [5] [-3] : tensor<200009xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: @concat_dynamic_input(
// CHECK: return %arg1
func.func @concat_dynamic_input(%x: tensor<?xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = tx.concat %x, %b axis 0 : tensor<?xf32>, tensor<4xf32> -> tensor<?xf32>
  %1 = tx.slice %0 [%n] [4] [1] : tensor<?xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @concat_split_by_all_users(
// CHECK: tx.slice %arg0 [1] [2] [1]
// CHECK: tx.slice %arg1 [1] [3] [1]
func.func @concat_split_by_all_users(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<2xf32>, tensor<3xf32>) {
  %0 = tx.concat %a, %b axis 0 : tensor<4xf32>, tensor<4xf32> -> tensor<8xf32>
  %1 = tx.slice %0 [1] [2] [1] : tensor<8xf32> -> tensor<2xf32>
  %2 = tx.slice %0 [5] [3] [1] : tensor<8xf32> -> tensor<3xf32>
  return %1, %2 : tensor<2xf32>, tensor<3xf32>
}

// CHECK-LABEL: @concat_with_unknown_border_stays(
// CHECK: tx.concat %arg0, %arg1
// CHECK: tx.slice
func.func @concat_with_unknown_border_stays(%x: tensor<?xf32>, %b: tensor<4xf32>) -> tensor<2xf32> {
  %0 = tx.concat %x, %b axis 0 : tensor<?xf32>, tensor<4xf32> -> tensor<?xf32>
  %1 = tx.slice %0 [1] [2] [1] : tensor<?xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @pad_undone(
// CHECK: return %arg0
func.func @pad_undone(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = tx.pad %x reflect low [2] high [3] : tensor<?xf32> -> tensor<?xf32>
  %1 = tx.slice %0 [2] [%n] [1] : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @pad_only_padding(
// CHECK: tx.broadcast %arg1 to [2]
func.func @pad_only_padding(%x: tensor<4xf32>, %v: tensor<f32>) -> tensor<2xf32> {
  %0 = tx.pad %x constant %v low [3] high [1] : tensor<4xf32> -> tensor<8xf32>
  %1 = tx.slice %0 [0] [2] [2] : tensor<8xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @pad_shrinks(
// CHECK: tx.slice %arg0 [2] [2] [-2]
// CHECK: tx.pad %0 constant %arg1 low [1] high [1]
func.func @pad_shrinks(%x: tensor<4xf32>, %v: tensor<f32>) -> tensor<4xf32> {
  %0 = tx.pad %x constant %v low [3] high [1] : tensor<4xf32> -> tensor<8xf32>
  %1 = tx.slice %0 [7] [4] [-2] : tensor<8xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @pad_that_mirrors_cut_data_stays(
// CHECK: tx.pad %arg0
// CHECK: tx.slice
func.func @pad_that_mirrors_cut_data_stays(%x: tensor<4xf32>) -> tensor<5xf32> {
  %0 = tx.pad %x reflect low [3] high [0] : tensor<4xf32> -> tensor<7xf32>
  %1 = tx.slice %0 [0] [5] [1] : tensor<7xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: @elementwise(
// CHECK: tx.slice %arg0 [9, 0] [60, 3]
// CHECK: tx.broadcast %arg1 to [60, 3]
// CHECK: tx.add
func.func @elementwise(%a: tensor<100x3xf32>, %b: tensor<3xf32>) -> tensor<60x3xf32> {
  %0 = tx.broadcast %b to [100, 3] axes [1] : tensor<3xf32> -> tensor<100x3xf32>
  %1 = tx.add %a, %0 : tensor<100x3xf32>
  %2 = tx.slice %1 [9, 0] [60, 3] [1, 1] : tensor<100x3xf32> -> tensor<60x3xf32>
  return %2 : tensor<60x3xf32>
}

// CHECK-LABEL: @elementwise_with_two_large_slices_stays(
// CHECK: tx.add %arg0, %arg1
// CHECK: tx.slice
func.func @elementwise_with_two_large_slices_stays(%a: tensor<10xf32>, %b: tensor<10xf32>) -> tensor<6xf32> {
  %0 = tx.add %a, %b : tensor<10xf32>
  %1 = tx.slice %0 [0] [6] [1] : tensor<10xf32> -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @narrowing_cast_stays(
// CHECK: tx.cast %arg0
// CHECK: tx.slice
func.func @narrowing_cast_stays(%a: tensor<10xf32>) -> tensor<3xui8> {
  %0 = tx.cast %a : tensor<10xf32> -> tensor<10xui8>
  %1 = tx.slice %0 [0] [3] [1] : tensor<10xui8> -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: @gather_batch(
// CHECK: tx.slice %arg0 [3, 0] [1, 5]
// CHECK: tx.slice %arg1 [3, 0] [1, 7]
// CHECK: tx.gather %0[%1]
func.func @gather_batch(%x: tensor<8x5xf32>, %i: tensor<8x7xi64>) -> tensor<1x7xf32> {
  %0 = tx.gather %x[%i] axis 1 batch_dims 1 : tensor<8x5xf32>, tensor<8x7xi64> -> tensor<8x7xf32>
  %1 = tx.slice %0 [3, 0] [1, 7] [1, 1] : tensor<8x7xf32> -> tensor<1x7xf32>
  return %1 : tensor<1x7xf32>
}

// CHECK-LABEL: @gather_from_large_table_stays(
// CHECK: tx.gather %arg0
// CHECK: tx.slice
func.func @gather_from_large_table_stays(%x: tensor<900x4xf32>, %i: tensor<2xi64>) -> tensor<2x2xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<900x4xf32>, tensor<2xi64> -> tensor<2x4xf32>
  %1 = tx.slice %0 [0, 0] [2, 2] [1, 1] : tensor<2x4xf32> -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @resize_channel(
// CHECK: tx.slice %arg0 [1, 0] [1, 4]
// CHECK: tx.resize %0
func.func @resize_channel(%x: tensor<3x4xf32>) -> tensor<1x9xf32> {
  %0 = tx.resize %x linear half_pixel axes [1] to [9] : tensor<3x4xf32> -> tensor<3x9xf32>
  %1 = tx.slice %0 [1, 0] [1, 9] [1, 1] : tensor<3x9xf32> -> tensor<1x9xf32>
  return %1 : tensor<1x9xf32>
}

// CHECK-LABEL: @resized_axis_stays(
// CHECK: tx.resize %arg0
// CHECK: tx.slice
func.func @resized_axis_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.resize %x linear asymmetric axes [0] to [8] : tensor<4xf32> -> tensor<8xf32>
  %1 = tx.slice %0 [0] [4] [2] : tensor<8xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @nearest_resize_undone(
// CHECK: return %arg0
func.func @nearest_resize_undone(%x: tensor<?x500x700xf32>) -> tensor<?x500x700xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x500x700xf32>
  %0 = tx.resize %x nearest asymmetric axes [1, 2] to [1000, 2100] : tensor<?x500x700xf32> -> tensor<?x1000x2100xf32>
  %1 = tx.slice %0 [0, 0, 1] [%n, 500, 700] [1, 2, 3] : tensor<?x1000x2100xf32> -> tensor<?x500x700xf32>
  return %1 : tensor<?x500x700xf32>
}

// CHECK-LABEL: @nearest_resize_with_repeats_stays(
// CHECK: tx.resize %arg0
// CHECK: tx.slice
func.func @nearest_resize_with_repeats_stays(%x: tensor<4xf32>) -> tensor<6xf32> {
  %0 = tx.resize %x nearest asymmetric axes [0] to [12] : tensor<4xf32> -> tensor<12xf32>
  %1 = tx.slice %0 [0] [6] [2] : tensor<12xf32> -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @crop_and_resize_box(
// CHECK: tx.slice %arg1 [2, 0] [1, 4]
// CHECK: tx.slice %arg2 [2] [1]
// CHECK: tx.crop_and_resize %arg0, %0, %1
func.func @crop_and_resize_box(%x: tensor<2x8x8x3xf32>, %b: tensor<5x4xf32>, %i: tensor<5xi32>) -> tensor<1x4x4x3xf32> {
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [4, 4] : tensor<2x8x8x3xf32>, tensor<5x4xf32>, tensor<5xi32> -> tensor<5x4x4x3xf32>
  %1 = tx.slice %0 [2, 0, 0, 0] [1, 4, 4, 3] [1, 1, 1, 1] : tensor<5x4x4x3xf32> -> tensor<1x4x4x3xf32>
  return %1 : tensor<1x4x4x3xf32>
}

// CHECK-LABEL: @crop_and_resize_row_stays(
// CHECK: tx.crop_and_resize %arg0
// CHECK: tx.slice
func.func @crop_and_resize_row_stays(%x: tensor<2x8x8x3xf32>, %b: tensor<5x4xf32>, %i: tensor<5xi32>) -> tensor<5x1x4x3xf32> {
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [4, 4] : tensor<2x8x8x3xf32>, tensor<5x4xf32>, tensor<5xi32> -> tensor<5x4x4x3xf32>
  %1 = tx.slice %0 [0, 1, 0, 0] [5, 1, 4, 3] [1, 1, 1, 1] : tensor<5x4x4x3xf32> -> tensor<5x1x4x3xf32>
  return %1 : tensor<5x1x4x3xf32>
}

// CHECK-LABEL: @roi_align_box(
// CHECK: tx.slice %arg1 [2, 0] [1, 4]
// CHECK: tx.slice %arg2 [2] [1]
// CHECK: tx.roi_align %arg0, %0, %1
func.func @roi_align_box(%x: tensor<2x3x8x8xf32>, %b: tensor<5x4xf32>, %i: tensor<5xi32>) -> tensor<1x3x4x4xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [4, 4] sampling_ratio 2 : tensor<2x3x8x8xf32>, tensor<5x4xf32>, tensor<5xi32> -> tensor<5x3x4x4xf32>
  %1 = tx.slice %0 [2, 0, 0, 0] [1, 3, 4, 4] [1, 1, 1, 1] : tensor<5x3x4x4xf32> -> tensor<1x3x4x4xf32>
  return %1 : tensor<1x3x4x4xf32>
}

// CHECK-LABEL: @roi_align_row_stays(
// CHECK: tx.roi_align %arg0
// CHECK: tx.slice
func.func @roi_align_row_stays(%x: tensor<2x3x8x8xf32>, %b: tensor<5x4xf32>, %i: tensor<5xi32>) -> tensor<5x3x1x4xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [4, 4] sampling_ratio 2 : tensor<2x3x8x8xf32>, tensor<5x4xf32>, tensor<5xi32> -> tensor<5x3x4x4xf32>
  %1 = tx.slice %0 [0, 0, 1, 0] [5, 3, 1, 4] [1, 1, 1, 1] : tensor<5x3x4x4xf32> -> tensor<5x3x1x4xf32>
  return %1 : tensor<5x3x1x4xf32>
}

// CHECK-LABEL: @translated_row(
// CHECK: %[[ROW:.+]] = tx.slice %arg0 [1, 0] [1, 9]
// CHECK: tx.resize %[[ROW]] lanczos3 tf_scale_and_translate axes [1] to [6] scales [%{{.+}}] translations [%{{.+}}] exclude_outside antialias
func.func @translated_row(%x: tensor<5x9xf32>) -> tensor<1x6xf32> {
  %s = arith.constant 0.75 : f64
  %t = arith.constant 1.25 : f32
  %0 = tx.resize %x lanczos3 tf_scale_and_translate axes [1] to [6] scales [%s] translations [%t] exclude_outside antialias : tensor<5x9xf32> -> tensor<5x6xf32>
  %1 = tx.slice %0 [1, 0] [1, 6] [1, 1] : tensor<5x6xf32> -> tensor<1x6xf32>
  return %1 : tensor<1x6xf32>
}

// CHECK-LABEL: @volume_plane(
// CHECK: tx.slice %arg1 [0, 0, 0, 3, 0] [1, 4, 5, 1, 3]
// CHECK: tx.grid_sample %arg0, %0
func.func @volume_plane(%x: tensor<1x3x4x4x4xf32>, %g: tensor<1x4x5x6x3xf32>) -> tensor<1x3x4x5x1xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3, 4] : tensor<1x3x4x4x4xf32>, tensor<1x4x5x6x3xf32> -> tensor<1x3x4x5x6xf32>
  %1 = tx.slice %0 [0, 0, 0, 0, 3] [1, 3, 4, 5, 1] [1, 1, 1, 1, 1] : tensor<1x3x4x5x6xf32> -> tensor<1x3x4x5x1xf32>
  return %1 : tensor<1x3x4x5x1xf32>
}

// CHECK-LABEL: @grid_sample_row(
// CHECK: tx.slice %arg1 [0, 4, 0, 0] [1, 1, 6, 2]
// CHECK: tx.grid_sample %arg0, %0
func.func @grid_sample_row(%x: tensor<1x3x8x8xf32>, %g: tensor<1x5x6x2xf32>) -> tensor<1x3x1x6xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x3x8x8xf32>, tensor<1x5x6x2xf32> -> tensor<1x3x5x6xf32>
  %1 = tx.slice %0 [0, 0, 4, 0] [1, 3, 1, 6] [1, 1, 1, 1] : tensor<1x3x5x6xf32> -> tensor<1x3x1x6xf32>
  return %1 : tensor<1x3x1x6xf32>
}

// CHECK-LABEL: @grid_sample_of_large_image_stays(
// CHECK: tx.grid_sample %arg0
// CHECK: tx.slice
func.func @grid_sample_of_large_image_stays(%x: tensor<1x3x80x80xf32>, %g: tensor<1x5x6x2xf32>) -> tensor<1x1x5x6xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x3x80x80xf32>, tensor<1x5x6x2xf32> -> tensor<1x3x5x6xf32>
  %1 = tx.slice %0 [0, 0, 0, 0] [1, 1, 5, 6] [1, 1, 1, 1] : tensor<1x3x5x6xf32> -> tensor<1x1x5x6xf32>
  return %1 : tensor<1x1x5x6xf32>
}

// CHECK-LABEL: @iota_prefix(
// CHECK: tx.iota [100000]
func.func @iota_prefix() -> tensor<100000xf32> {
  %0 = tx.iota [300000] axis 0 : tensor<300000xf32>
  %1 = tx.slice %0 [0] [100000] [1] : tensor<300000xf32> -> tensor<100000xf32>
  return %1 : tensor<100000xf32>
}

// CHECK-LABEL: @iota_of_integers(
// CHECK: tx.constant dense<[299999, 299994, 299989]>
func.func @iota_of_integers() -> tensor<3xi32> {
  %0 = tx.iota [300000] axis 0 : tensor<300000xi32>
  %1 = tx.slice %0 [299999] [3] [-5] : tensor<300000xi32> -> tensor<3xi32>
  return %1 : tensor<3xi32>
}

// CHECK-LABEL: @iota_of_floats_stays(
// CHECK: tx.iota [300000]
// CHECK: tx.slice
func.func @iota_of_floats_stays() -> tensor<3xf16> {
  %0 = tx.iota [300000] axis 0 : tensor<300000xf16>
  %1 = tx.slice %0 [2049] [3] [1] : tensor<300000xf16> -> tensor<3xf16>
  return %1 : tensor<3xf16>
}
