// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" | FileCheck %s
// RUN: tensor-opt %s --convert-tx-to-linalg=checks=clamp | FileCheck %s --check-prefix=PORTABLE

// PORTABLE-NOT: {{tx.stored|tensor<1x5x16x8xf32>}}

// CHECK-LABEL: @many_channels_go_last(
// CHECK:         outs(%{{.+}} : tensor<1x6x7x8xf32>) attrs = {tx.stored}
// CHECK:         outs(%{{.+}} : tensor<9x2x3x8xf32>) attrs = {tx.stored}
// CHECK:         outs(%{{.+}} : tensor<9x8x2x3xf32>)
func.func @many_channels_go_last(%x: tensor<1x8x6x7xf32>, %b: tensor<9x4xf32>, %i: tensor<9xi64>) -> tensor<9x8x2x3xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 3] sampling_ratio 1
      : tensor<1x8x6x7xf32>, tensor<9x4xf32>, tensor<9xi64> -> tensor<9x8x2x3xf32>
  return %0 : tensor<9x8x2x3xf32>
}

// CHECK-LABEL: @large_images_go_in_blocks(
// CHECK:         scf.for
// CHECK:           outs(%{{.+}} : tensor<1x100x100x32xf32>)
// CHECK:           tensor.insert_slice
// CHECK:         } {tx.independent}
func.func @large_images_go_in_blocks(%x: tensor<1x96x100x100xf32>, %b: tensor<90x4xf32>, %i: tensor<90xi64>) -> tensor<90x96x7x7xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [7, 7] sampling_ratio 1
      : tensor<1x96x100x100xf32>, tensor<90x4xf32>, tensor<90xi64> -> tensor<90x96x7x7xf32>
  return %0 : tensor<90x96x7x7xf32>
}

// CHECK-LABEL: @overlapping_blocks_go_in_turn(
// CHECK:         scf.for
// CHECK:           outs(%{{.+}} : tensor<1x100x100x24xf32>)
// CHECK-NOT:     tx.independent
func.func @overlapping_blocks_go_in_turn(%x: tensor<1x41x100x100xf32>, %b: tensor<90x4xf32>, %i: tensor<90xi64>) -> tensor<90x41x7x7xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [7, 7] sampling_ratio 1
      : tensor<1x41x100x100xf32>, tensor<90x4xf32>, tensor<90xi64> -> tensor<90x41x7x7xf32>
  return %0 : tensor<90x41x7x7xf32>
}

// CHECK-LABEL: @dynamic_boxes_decide_at_run_time(
// CHECK:         scf.if
// CHECK:           outs(%{{.+}} : tensor<1x6x7x8xf32>)
// CHECK:         } else {
// CHECK:           outs(%{{.+}} : tensor<?x8x2x3xf32>)
func.func @dynamic_boxes_decide_at_run_time(%x: tensor<1x8x6x7xf32>, %b: tensor<?x4xf32>, %i: tensor<?xi64>) -> tensor<?x8x2x3xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [2, 3] sampling_ratio 1
      : tensor<1x8x6x7xf32>, tensor<?x4xf32>, tensor<?xi64> -> tensor<?x8x2x3xf32>
  return %0 : tensor<?x8x2x3xf32>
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

// CHECK-LABEL: @linear_warp_reads_a_cell(
// CHECK:         outs(%{{.+}} : tensor<1x3x5x16xf32>)
// CHECK:           %[[Y:.+]] = arith.index_cast %{{.+}} : i32 to index
// CHECK:           %[[BELOW:.+]] = arith.addi %[[Y]], %c1
// CHECK:           %[[X:.+]] = arith.index_cast %{{.+}} : i32 to index
// CHECK:           %[[RIGHT:.+]] = arith.addi %[[X]], %c1
// CHECK:           tensor.extract %arg0[%{{.+}}, %[[Y]], %[[X]]]
// CHECK:           tensor.extract %arg0[%{{.+}}, %[[BELOW]], %[[RIGHT]]]
func.func @linear_warp_reads_a_cell(%x: tensor<1x3x6x7xf32>, %g: tensor<1x5x16x2xf32>) -> tensor<1x3x5x16xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x3x6x7xf32>, tensor<1x5x16x2xf32> -> tensor<1x3x5x16xf32>
  return %0 : tensor<1x3x5x16xf32>
}

// CHECK-LABEL: @transposed_image_is_sampled_as_it_lies(
// CHECK:         outs(%{{.+}} : tensor<1x5x16x8xf32>)
// CHECK:         outs(%{{.+}} : tensor<1x5x8xf32>)
func.func @transposed_image_is_sampled_as_it_lies(%x: tensor<1x6x7x8xf32>, %g: tensor<1x5x16x2xf32>) -> tensor<1x8x5xf32> {
  %0 = tx.transpose %x [0, 3, 1, 2] : tensor<1x6x7x8xf32> -> tensor<1x8x6x7xf32>
  %1 = tx.grid_sample %0, %g nearest zeros axes [2, 3] : tensor<1x8x6x7xf32>, tensor<1x5x16x2xf32> -> tensor<1x8x5x16xf32>
  %2 = tx.abs %1 : tensor<1x8x5x16xf32>
  %3 = tx.reduce sum %2 axes [3] : tensor<1x8x5x16xf32> -> tensor<1x8x5xf32>
  return %3 : tensor<1x8x5xf32>
}

// CHECK-LABEL: @mixing_channels_ends_the_layout(
// CHECK:         outs(%{{.+}} : tensor<1x5x16x8xf32>)
// CHECK:         outs(%{{.+}} : tensor<1x8x5x16xf32>)
// CHECK:         outs(%{{.+}} : tensor<1x5x16xf32>)
func.func @mixing_channels_ends_the_layout(%x: tensor<1x6x7x8xf32>, %g: tensor<1x5x16x2xf32>) -> tensor<1x5x16xf32> {
  %0 = tx.transpose %x [0, 3, 1, 2] : tensor<1x6x7x8xf32> -> tensor<1x8x6x7xf32>
  %1 = tx.grid_sample %0, %g nearest zeros axes [2, 3] : tensor<1x8x6x7xf32>, tensor<1x5x16x2xf32> -> tensor<1x8x5x16xf32>
  %2 = tx.reduce sum %1 axes [1] : tensor<1x8x5x16xf32> -> tensor<1x5x16xf32>
  return %2 : tensor<1x5x16xf32>
}
