// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @resize(
func.func @resize(%x: tensor<?x4xf32>, %bytes: tensor<3xui8>, %n: index, %s: f64, %p: f32, %q: f32) {
  // CHECK-NEXT: tx.resize %arg0 linear half_pixel axes [1, 0] to [%arg2, 2] upper_tap ceil : tensor<?x4xf32> -> tensor<2x?xf32>
  %0 = tx.resize %x linear half_pixel axes [1, 0] to [%n, 2] upper_tap ceil : tensor<?x4xf32> -> tensor<2x?xf32>
  // CHECK-NEXT: tx.resize %arg0 linear pytorch_half_pixel axes [] to [] : tensor<?x4xf32> -> tensor<?x4xf32>
  %1 = tx.resize %x linear pytorch_half_pixel axes [] to [] : tensor<?x4xf32> -> tensor<?x4xf32>
  // CHECK-NEXT: tx.resize %arg0 cubic half_pixel_symmetric axes [0] to [1] phase_steps 1024 exclude_outside {cubic_a = -5.000000e-01 : f32} : tensor<?x4xf32> -> tensor<1x4xf32>
  %2 = tx.resize %x cubic half_pixel_symmetric axes [0] to [1] phase_steps 1024 exclude_outside {cubic_a = -5.000000e-01 : f32} : tensor<?x4xf32> -> tensor<1x4xf32>
  // CHECK-NEXT: tx.resize %arg0 linear tf_crop_and_resize axes [1] to [0] roi [%arg4, %arg5] {extrapolation = -0.000000e+00 : f32} : tensor<?x4xf32> -> tensor<?x0xf32>
  %3 = tx.resize %x linear tf_crop_and_resize axes [1] to [0] roi [%p, %q] {extrapolation = -0.000000e+00 : f32} : tensor<?x4xf32> -> tensor<?x0xf32>
  // CHECK-NEXT: tx.resize %arg1 nearest asymmetric axes [0] to [9] scales [%arg3] arith div rounding half_down : tensor<3xui8> -> tensor<9xui8>
  %4 = tx.resize %bytes nearest asymmetric axes [0] to [9] scales [%s] arith div rounding half_down : tensor<3xui8> -> tensor<9xui8>
  // CHECK-NEXT: tx.resize %arg1 nearest align_corners axes [0] to [9] rounding half_up : tensor<3xui8> -> tensor<9xui8>
  %5 = tx.resize %bytes nearest align_corners axes [0] to [9] rounding half_up : tensor<3xui8> -> tensor<9xui8>
  // CHECK-NEXT: tx.resize %arg1 nearest tf_half_pixel_for_nn axes [0] to [9] rounding ceil : tensor<3xui8> -> tensor<9xui8>
  %6 = tx.resize %bytes nearest tf_half_pixel_for_nn axes [0] to [9] rounding ceil : tensor<3xui8> -> tensor<9xui8>
  return
}

// CHECK-LABEL: @crop_and_resize(
func.func @crop_and_resize(%x: tensor<2x?x?x3xui8>, %b: tensor<?x4xf32>, %i: tensor<?xi32>, %n: index) {
  // CHECK-NEXT: tx.crop_and_resize %arg0, %arg1, %arg2 linear axes [1, 2] to [7, %arg3] : tensor<2x?x?x3xui8>, tensor<?x4xf32>, tensor<?xi32> -> tensor<?x7x?x3xf32>
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [7, %n] : tensor<2x?x?x3xui8>, tensor<?x4xf32>, tensor<?xi32> -> tensor<?x7x?x3xf32>
  // CHECK-NEXT: tx.crop_and_resize %arg0, %arg1, %arg2 nearest axes [3, 2] to [1, 5] {extrapolation = 2.000000e+00 : f32} : tensor<2x?x?x3xui8>, tensor<?x4xf32>, tensor<?xi32> -> tensor<?x?x5x1xf32>
  %1 = tx.crop_and_resize %x, %b, %i nearest axes [3, 2] to [1, 5] {extrapolation = 2.000000e+00 : f32} : tensor<2x?x?x3xui8>, tensor<?x4xf32>, tensor<?xi32> -> tensor<?x?x5x1xf32>
  return
}

// CHECK-LABEL: @grid_sample(
func.func @grid_sample(%x: tensor<2x3x8x?xbf16>, %g: tensor<?x5x0x2xf64>) {
  // CHECK-NEXT: tx.grid_sample %arg0, %arg1 linear zeros axes [2, 3] : tensor<2x3x8x?xbf16>, tensor<?x5x0x2xf64> -> tensor<2x3x5x0xbf16>
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<2x3x8x?xbf16>, tensor<?x5x0x2xf64> -> tensor<2x3x5x0xbf16>
  // CHECK-NEXT: tx.grid_sample %arg0, %arg1 cubic border axes [1, 2] align_corners : tensor<2x3x8x?xbf16>, tensor<?x5x0x2xf64> -> tensor<2x5x0x?xbf16>
  %1 = tx.grid_sample %x, %g cubic border axes [1, 2] align_corners : tensor<2x3x8x?xbf16>, tensor<?x5x0x2xf64> -> tensor<2x5x0x?xbf16>
  // CHECK-NEXT: tx.grid_sample %arg0, %arg1 nearest reflection axes [2, 3] round_before_fold : tensor<2x3x8x?xbf16>, tensor<?x5x0x2xf64> -> tensor<2x3x5x0xbf16>
  %2 = tx.grid_sample %x, %g nearest reflection axes [2, 3] round_before_fold : tensor<2x3x8x?xbf16>, tensor<?x5x0x2xf64> -> tensor<2x3x5x0xbf16>
  return
}

// CHECK-LABEL: @filters(
func.func @filters(%x: tensor<?x4xf32>, %s: f64, %t: f32) {
  // CHECK-NEXT: tx.resize %arg0 lanczos1 half_pixel axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  %0 = tx.resize %x lanczos1 half_pixel axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  // CHECK-NEXT: tx.resize %arg0 lanczos3 half_pixel axes [1] to [3] antialias : tensor<?x4xf32> -> tensor<?x3xf32>
  %1 = tx.resize %x lanczos3 half_pixel axes [1] to [3] antialias : tensor<?x4xf32> -> tensor<?x3xf32>
  // CHECK-NEXT: tx.resize %arg0 lanczos5 tf_scale_and_translate axes [1] to [3] scales [%arg1] translations [%arg2] exclude_outside antialias : tensor<?x4xf32> -> tensor<?x3xf32>
  %2 = tx.resize %x lanczos5 tf_scale_and_translate axes [1] to [3] scales [%s] translations [%t] exclude_outside antialias : tensor<?x4xf32> -> tensor<?x3xf32>
  // CHECK-NEXT: tx.resize %arg0 gaussian asymmetric axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  %3 = tx.resize %x gaussian asymmetric axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  // CHECK-NEXT: tx.resize %arg0 box half_pixel_corner_ratio axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  %4 = tx.resize %x box half_pixel_corner_ratio axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  // CHECK-NEXT: tx.resize %arg0 mitchell half_pixel axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  %5 = tx.resize %x mitchell half_pixel axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  // CHECK-NEXT: tx.resize %arg0 area align_corners axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  %6 = tx.resize %x area align_corners axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  // CHECK-NEXT: tx.resize %arg0 average asymmetric axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  %7 = tx.resize %x average asymmetric axes [1] to [3] : tensor<?x4xf32> -> tensor<?x3xf32>
  return
}

// CHECK-LABEL: @volume(
func.func @volume(%x: tensor<2x3x4x5x?xf32>, %g: tensor<?x6x7x8x3xf32>) {
  // CHECK-NEXT: tx.grid_sample %arg0, %arg1 cubic zeros axes [2, 3, 4] : tensor<2x3x4x5x?xf32>, tensor<?x6x7x8x3xf32> -> tensor<2x3x6x7x8xf32>
  %0 = tx.grid_sample %x, %g cubic zeros axes [2, 3, 4] : tensor<2x3x4x5x?xf32>, tensor<?x6x7x8x3xf32> -> tensor<2x3x6x7x8xf32>
  return
}

// CHECK-LABEL: @affine_grid(
func.func @affine_grid(%plane: tensor<2x2x3xf16>, %space: tensor<?x?x?xf64>, %n: index) {
  // CHECK-NEXT: tx.affine_grid %arg0 to [%arg2, 0] : tensor<2x2x3xf16> -> tensor<2x?x0x2xf16>
  %0 = tx.affine_grid %plane to [%n, 0] : tensor<2x2x3xf16> -> tensor<2x?x0x2xf16>
  // CHECK-NEXT: tx.affine_grid %arg1 to [1, 2, 5] align_corners unit_base 1 : tensor<?x?x?xf64> -> tensor<?x1x2x5x3xf64>
  %1 = tx.affine_grid %space to [1, 2, 5] align_corners unit_base 1 : tensor<?x?x?xf64> -> tensor<?x1x2x5x3xf64>
  return
}

// CHECK-LABEL: @roi_align(
func.func @roi_align(%x: tensor<2x3x?x?xf16>, %b: tensor<?x4xf32>, %i: tensor<5xi64>, %n: index) {
  // CHECK-NEXT: tx.roi_align %arg0, %arg1, %arg2 axes [2, 3] to [7, %arg3] : tensor<2x3x?x?xf16>, tensor<?x4xf32>, tensor<5xi64> -> tensor<5x3x7x?xf16>
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [7, %n] : tensor<2x3x?x?xf16>, tensor<?x4xf32>, tensor<5xi64> -> tensor<5x3x7x?xf16>
  // CHECK-NEXT: tx.roi_align %arg0, %arg1, %arg2 axes [1, 2] to [7, 7] sampling_ratio 2 aligned max_weighted_tap {spatial_scale = 2.500000e-01 : f64} : tensor<2x3x?x?xf16>, tensor<?x4xf32>, tensor<5xi64> -> tensor<5x7x7x?xf16>
  %1 = tx.roi_align %x, %b, %i axes [1, 2] to [7, 7] sampling_ratio 2 aligned max_weighted_tap {spatial_scale = 2.500000e-01 : f64} : tensor<2x3x?x?xf16>, tensor<?x4xf32>, tensor<5xi64> -> tensor<5x7x7x?xf16>
  return
}
