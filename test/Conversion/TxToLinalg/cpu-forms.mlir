// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" | FileCheck %s
// RUN: tensor-opt %s --convert-tx-to-linalg=checks=clamp | FileCheck %s --check-prefix=PORTABLE

// PORTABLE-NOT: {{tensor<9x2x3x8xf32>|tensor<1x8x1x15xf32>|dense<}}

// CHECK-LABEL: @many_channels_go_last(
// CHECK:         outs(%{{.+}} : tensor<1x42x8xf32>)
// CHECK:         outs(%{{.+}} : tensor<9x2x3x8xf32>)
// CHECK:         outs(%{{.+}} : tensor<9x8x6xf32>)
func.func @many_channels_go_last(%x: tensor<1x8x6x7xf32>, %b: tensor<9x4xf32>, %i: tensor<9xi64>) -> tensor<9x8x2x3xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 3] sampling_ratio 1
      : tensor<1x8x6x7xf32>, tensor<9x4xf32>, tensor<9xi64> -> tensor<9x8x2x3xf32>
  return %0 : tensor<9x8x2x3xf32>
}

// CHECK-LABEL: @few_channels_stay(
// CHECK:         outs(%{{.+}} : tensor<9x7x2x3xf32>)
func.func @few_channels_stay(%x: tensor<1x7x6x7xf32>, %b: tensor<9x4xf32>, %i: tensor<9xi64>) -> tensor<9x7x2x3xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 3] sampling_ratio 1
      : tensor<1x7x6x7xf32>, tensor<9x4xf32>, tensor<9xi64> -> tensor<9x7x2x3xf32>
  return %0 : tensor<9x7x2x3xf32>
}

// CHECK-LABEL: @few_bins_leave_the_image(
// CHECK:         outs(%{{.+}} : tensor<1x8x2x3xf32>)
func.func @few_bins_leave_the_image(%x: tensor<1x8x60x70xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi64>) -> tensor<1x8x2x3xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 3] sampling_ratio 1
      : tensor<1x8x60x70xf32>, tensor<1x4xf32>, tensor<1xi64> -> tensor<1x8x2x3xf32>
  return %0 : tensor<1x8x2x3xf32>
}

// CHECK-LABEL: @transposed_image_is_sampled_as_it_lies(
// CHECK:         outs(%{{.+}} : tensor<1x5x16x8xf32>)
func.func @transposed_image_is_sampled_as_it_lies(%x: tensor<1x6x7x8xf32>, %g: tensor<1x5x16x2xf32>) -> tensor<1x8x5x16xf32> {
  %0 = tx.transpose %x [0, 3, 1, 2] : tensor<1x6x7x8xf32> -> tensor<1x8x6x7xf32>
  %1 = tx.grid_sample %0, %g nearest zeros axes [2, 3] : tensor<1x8x6x7xf32>, tensor<1x5x16x2xf32> -> tensor<1x8x5x16xf32>
  return %1 : tensor<1x8x5x16xf32>
}

// CHECK-LABEL: @short_grid_rows_join(
// CHECK:         outs(%{{.+}} : tensor<1x8x1x15xf32>)
func.func @short_grid_rows_join(%x: tensor<1x8x6x7xf32>, %g: tensor<1x5x3x2xf32>) -> tensor<1x8x5x3xf32> {
  %0 = tx.grid_sample %x, %g nearest zeros axes [2, 3] : tensor<1x8x6x7xf32>, tensor<1x5x3x2xf32> -> tensor<1x8x5x3xf32>
  return %0 : tensor<1x8x5x3xf32>
}

// CHECK-LABEL: @full_grid_rows_stay(
// CHECK:         outs(%{{.+}} : tensor<1x8x5x16xf32>)
func.func @full_grid_rows_stay(%x: tensor<1x8x6x7xf32>, %g: tensor<1x5x16x2xf32>) -> tensor<1x8x5x16xf32> {
  %0 = tx.grid_sample %x, %g nearest zeros axes [2, 3] : tensor<1x8x6x7xf32>, tensor<1x5x16x2xf32> -> tensor<1x8x5x16xf32>
  return %0 : tensor<1x8x5x16xf32>
}

// CHECK-LABEL: @roll_of_long_rows_is_a_gather(
// CHECK:         dense<[3, 4, 0, 1, 2]>
// CHECK-NOT:     tensor.insert_slice
func.func @roll_of_long_rows_is_a_gather(%x: tensor<5x8xf32>) -> tensor<5x8xf32> {
  %0 = tx.slice %x [3, 0] [2, 8] [1, 1] : tensor<5x8xf32> -> tensor<2x8xf32>
  %1 = tx.slice %x [0, 0] [3, 8] [1, 1] : tensor<5x8xf32> -> tensor<3x8xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<2x8xf32>, tensor<3x8xf32> -> tensor<5x8xf32>
  return %2 : tensor<5x8xf32>
}

// CHECK-LABEL: @roll_of_short_rows_stays(
// CHECK-COUNT-2: tensor.insert_slice
func.func @roll_of_short_rows_stays(%x: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %0 = tx.slice %x [3, 0] [2, 7] [1, 1] : tensor<5x7xf32> -> tensor<2x7xf32>
  %1 = tx.slice %x [0, 0] [3, 7] [1, 1] : tensor<5x7xf32> -> tensor<3x7xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<2x7xf32>, tensor<3x7xf32> -> tensor<5x7xf32>
  return %2 : tensor<5x7xf32>
}
