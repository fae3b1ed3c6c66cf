// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=portable" -o %t.portable
// RUN: mlir-opt %t.portable --cse | FileCheck %s --check-prefixes=CHECK,PORTABLE
// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" -o %t.cpu
// RUN: mlir-opt %t.cpu --cse | FileCheck %s --check-prefixes=CHECK,CPU

// Only blends may be contracted: a fused coordinate picks other pixels. All
// coordinates here are `f32`, and where they can be, blends are `f64`.
// RUN: cat %t.portable %t.cpu | FileCheck %s --check-prefix=FLAGS --implicit-check-not='fastmath<{{.+}}> : f32'
// FLAGS: fastmath<contract> : f64

// CHECK-LABEL: @nearest_is_one_kernel(
// CPU:           linalg.generic {{.+}} : tensor<7xi32>)
// CPU:             math.floor
// CPU:           linalg.generic {{.+}} : tensor<9xi32>)
// CPU:             math.floor
// CHECK-NOT:     linalg.yield {{.+}} : i8
// CHECK:         linalg.generic {{.+}} : tensor<7x9xi8>)
// PORTABLE:        math.floor
// CPU-NOT:         math.floor
// CHECK:           tensor.extract %arg0
// CHECK-NOT:     linalg.generic
func.func @nearest_is_one_kernel(%x: tensor<4x5xi8>) -> tensor<7x9xi8> {
  %0 = tx.resize %x nearest asymmetric axes [0, 1] to [7, 9] : tensor<4x5xi8> -> tensor<7x9xi8>
  return %0 : tensor<7x9xi8>
}

// CHECK-LABEL: @linear_goes_from_outer_to_inner_axes(
// CPU:           linalg.generic {{.+}} : tensor<3xi32>, tensor<3xf64>)
// PORTABLE-NOT:  xi32>
// CHECK:         %[[ROWS:.+]] = linalg.generic {{.+}} : tensor<3x5xf64>)
// CHECK-COUNT-2:   tensor.extract %arg0
// CPU:           linalg.generic {{.+}} : tensor<9xi32>, tensor<9xf64>)
// CHECK:         linalg.generic {{.+}} : tensor<3x9xf64>)
// CHECK-COUNT-2:   tensor.extract %[[ROWS]][
func.func @linear_goes_from_outer_to_inner_axes(%x: tensor<4x5xf64>) -> tensor<3x9xf64> {
  %0 = tx.resize %x linear half_pixel axes [1, 0] to [9, 3] : tensor<4x5xf64> -> tensor<3x9xf64>
  return %0 : tensor<3x9xf64>
}

// CHECK-LABEL: @rows_are_resized_before_they_multiply(
// CHECK:         linalg.generic {{.+}} : tensor<4x9xf64>)
// CHECK:         linalg.generic {{.+}} : tensor<7x9xf64>)
func.func @rows_are_resized_before_they_multiply(%x: tensor<4x5xf64>) -> tensor<7x9xf64> {
  %0 = tx.resize %x linear half_pixel axes [0, 1] to [7, 9] : tensor<4x5xf64> -> tensor<7x9xf64>
  return %0 : tensor<7x9xf64>
}

// CHECK-LABEL: @cubic_has_four_taps(
// CHECK-COUNT-4: tensor.extract %arg0
// CHECK-NOT:     tensor.extract %arg0
func.func @cubic_has_four_taps(%x: tensor<?xf64>, %n: index) -> tensor<?xf64> {
  %0 = tx.resize %x cubic align_corners axes [0] to [%n] exclude_outside : tensor<?xf64> -> tensor<?xf64>
  return %0 : tensor<?xf64>
}

// CHECK-LABEL: @roi_extrapolates(
// CHECK:         tensor.extract %arg0
// CHECK:         %[[R:.+]] = arith.select %{{.+}} : f64
// CHECK-NEXT:    linalg.yield %[[R]]
func.func @roi_extrapolates(%x: tensor<5xf64>, %p: f32, %q: f32) -> tensor<9xf64> {
  %0 = tx.resize %x linear tf_crop_and_resize axes [0] to [9] roi [%p, %q] : tensor<5xf64> -> tensor<9xf64>
  return %0 : tensor<9xf64>
}

// CHECK-LABEL: @crop_and_resize(
// CPU-DAG:       linalg.generic {{.+}} : tensor<3x7xi32>, tensor<3x7xi32>)
// CPU-DAG:       linalg.generic {{.+}} : tensor<3x9xi32>, tensor<3x9xi32>)
// PORTABLE-NOT:  linalg.yield
// CHECK:         linalg.generic {{.+}} : tensor<3x7x9x1xf32>)
// CHECK:           %[[PIXEL:.+]] = tensor.extract %arg0
// CHECK:           arith.uitofp %[[PIXEL]]
func.func @crop_and_resize(%x: tensor<2x4x5x1xui8>, %b: tensor<3x4xf32>, %i: tensor<3xi32>) -> tensor<3x7x9x1xf32> {
  %0 = tx.crop_and_resize %x, %b, %i nearest axes [1, 2] to [7, 9] : tensor<2x4x5x1xui8>, tensor<3x4xf32>, tensor<3xi32> -> tensor<3x7x9x1xf32>
  return %0 : tensor<3x7x9x1xf32>
}

// A zero weight would turn an infinity on the edge into NaN.
// CHECK-LABEL: @grid_sample_masks_pixels(
// CHECK-NOT:     linalg.yield
// CHECK:         linalg.generic {{.+}} : tensor<1x3x7x8xf64>)
// CHECK:           %[[PIXEL:.+]] = tensor.extract %arg0
// PORTABLE:        arith.select %{{.+}}, %[[PIXEL]], %{{.+}} : f64
// CPU:             %[[BITS:.+]] = arith.bitcast %[[PIXEL]]
// CPU:             arith.andi %[[BITS]]
func.func @grid_sample_masks_pixels(%x: tensor<1x3x4x5xf64>, %g: tensor<1x7x8x2xf32>) -> tensor<1x3x7x8xf64> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x3x4x5xf64>, tensor<1x7x8x2xf32> -> tensor<1x3x7x8xf64>
  return %0 : tensor<1x3x7x8xf64>
}

// CHECK-LABEL: @folded_taps_need_no_mask(
// CHECK:         tensor.extract %arg0
// CHECK-NOT:     arith.select %{{.+}} : f64
// CHECK:         return
func.func @folded_taps_need_no_mask(%x: tensor<1x3x4x5xf64>, %g: tensor<1x7x9x2xf32>) -> tensor<1x3x7x9xf64> {
  %0 = tx.grid_sample %x, %g cubic reflection axes [2, 3] : tensor<1x3x4x5xf64>, tensor<1x7x9x2xf32> -> tensor<1x3x7x9xf64>
  return %0 : tensor<1x3x7x9xf64>
}

// CHECK-LABEL: @few_taps_are_unrolled(
// CHECK:         linalg.generic {{.+}} : tensor<3x4xf64>)
// CHECK:         linalg.generic {{.+}} : tensor<4x7xf64>)
// CHECK-COUNT-3:   tensor.extract %arg0
// CHECK-NOT:     tensor.extract %arg0
// CHECK-NOT:     linalg.generic
func.func @few_taps_are_unrolled(%x: tensor<12x7xf64>) -> tensor<4x7xf64> {
  %0 = tx.resize %x area asymmetric axes [0] to [4] : tensor<12x7xf64> -> tensor<4x7xf64>
  return %0 : tensor<4x7xf64>
}

// CHECK-LABEL: @unknown_taps_take_a_loop(
// CHECK:         math.sin
// CHECK:         linalg.generic {{.+}} : tensor<4x7xf64>)
// CHECK:           scf.for {{.+}} -> (f64)
// CHECK:             tensor.extract %arg0
// CHECK-NOT:     math.sin
func.func @unknown_taps_take_a_loop(%x: tensor<?x7xf64>) -> tensor<4x7xf64> {
  %0 = tx.resize %x lanczos3 half_pixel axes [0] to [4] exclude_outside antialias : tensor<?x7xf64> -> tensor<4x7xf64>
  return %0 : tensor<4x7xf64>
}

// CHECK-LABEL: @volume_has_eight_taps(
// CHECK-COUNT-8: tensor.extract %arg0
// CHECK-NOT:     tensor.extract %arg0
func.func @volume_has_eight_taps(%x: tensor<1x3x4x5x6xf64>, %g: tensor<1x2x7x9x3xf32>) -> tensor<1x3x2x7x9xf64> {
  %0 = tx.grid_sample %x, %g linear border axes [2, 3, 4] : tensor<1x3x4x5x6xf64>, tensor<1x2x7x9x3xf32> -> tensor<1x3x2x7x9xf64>
  return %0 : tensor<1x3x2x7x9xf64>
}

// CHECK-LABEL: @affine_grid_fuses_only_its_base(
// CHECK:         linalg.generic {{.+}} : tensor<9xf32>)
// CHECK:           math.fma
// CHECK:         linalg.generic {{.+}} : tensor<2x7x9x2xf32>)
// CHECK-NOT:       math.fma
// CHECK:         return
func.func @affine_grid_fuses_only_its_base(%t: tensor<2x2x3xf32>) -> tensor<2x7x9x2xf32> {
  %0 = tx.affine_grid %t to [7, 9] : tensor<2x2x3xf32> -> tensor<2x7x9x2xf32>
  return %0 : tensor<2x7x9x2xf32>
}

// CHECK-LABEL: @roi_align_with_a_ratio_is_flat(
// CPU:           linalg.generic {{.+}} : tensor<2x3x7xi32>, tensor<2x3x7xf64>, tensor<2x3x7xf64>, tensor<2x3x7xi64>)
// CHECK:         linalg.generic {{.+}} : tensor<3x1x7x9xf64>)
// CHECK-COUNT-16:  tensor.extract %arg0
// CHECK-NOT:     tensor.extract %arg0
func.func @roi_align_with_a_ratio_is_flat(%x: tensor<2x1x4x5xf64>, %b: tensor<3x4xf32>, %i: tensor<3xi32>) -> tensor<3x1x7x9xf64> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [7, 9] sampling_ratio 2 : tensor<2x1x4x5xf64>, tensor<3x4xf32>, tensor<3xi32> -> tensor<3x1x7x9xf64>
  return %0 : tensor<3x1x7x9xf64>
}

// CHECK-LABEL: @adaptive_roi_align_loops(
// CHECK:         linalg.generic {{.+}} : tensor<3x1x7x9xf64>)
// CHECK-COUNT-2:   scf.for
// CHECK-COUNT-4:     tensor.extract %arg0
// CHECK-NOT:     tensor.extract %arg0
func.func @adaptive_roi_align_loops(%x: tensor<2x1x4x5xf64>, %b: tensor<3x4xf32>, %i: tensor<3xi32>) -> tensor<3x1x7x9xf64> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [7, 9] max_weighted_tap : tensor<2x1x4x5xf64>, tensor<3x4xf32>, tensor<3xi32> -> tensor<3x1x7x9xf64>
  return %0 : tensor<3x1x7x9xf64>
}
