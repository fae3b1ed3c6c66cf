// RUN: tensor-opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @resize_of_constant(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[0.000000e+00, 2.000000e+00, 4.000000e+00]>
// CHECK-NEXT:    return %[[V0]]
func.func @resize_of_constant() -> tensor<3xf32> {
  %x = tx.constant dense<[0.0, 4.0]> : tensor<2xf32>
  %0 = tx.resize %x linear align_corners axes [0] to [3] : tensor<2xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @nearest_resize_to_same_size(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @nearest_resize_to_same_size(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %s = arith.constant 1.0 : f64
  %0 = tx.resize %x nearest half_pixel axes [1] to [4] : tensor<?x4xf32> -> tensor<?x4xf32>
  %1 = tx.resize %0 nearest align_corners axes [1] to [4] scales [%s] arith div : tensor<?x4xf32> -> tensor<?x4xf32>
  %2 = tx.resize %1 nearest tf_half_pixel_for_nn axes [1] to [4] rounding half_down : tensor<?x4xf32> -> tensor<?x4xf32>
  return %2 : tensor<?x4xf32>
}

// An infinity with weight 0 gives NaN.
// CHECK-LABEL: @linear_resize_to_same_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.resize %[[X]] linear half_pixel axes [0] to [4]
// CHECK-NEXT:    return %[[V0]]
func.func @linear_resize_to_same_size_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.resize %x linear half_pixel axes [0] to [4] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @resize_at_another_scale_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.resize %[[X]] nearest asymmetric axes [0] to [4] scales [%{{.+}}]
// CHECK-NEXT:    return %[[V0]]
func.func @resize_at_another_scale_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %s = arith.constant 1.2 : f64
  %0 = tx.resize %x nearest asymmetric axes [0] to [4] scales [%s] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @resize_that_rounds_to_the_next_pixel_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.resize %[[X]] nearest tf_half_pixel_for_nn axes [0] to [4] rounding half_up
// CHECK-NEXT:    return %[[V0]]
func.func @resize_that_rounds_to_the_next_pixel_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.resize %x nearest tf_half_pixel_for_nn axes [0] to [4] rounding half_up : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @resize_of_a_region_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[P:[^:]+]]: {{[^,]+}}, %[[Q:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.resize %[[X]] nearest tf_crop_and_resize axes [0] to [4] roi [%[[P]], %[[Q]]]
// CHECK-NEXT:    return %[[V0]]
func.func @resize_of_a_region_stays(%x: tensor<4xf32>, %p: f32, %q: f32) -> tensor<4xf32> {
  %0 = tx.resize %x nearest tf_crop_and_resize axes [0] to [4] roi [%p, %q] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @resize_with_inexact_coordinates_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.resize %[[X]] nearest asymmetric axes [0] to [20000000]
// CHECK-NEXT:    return %[[V0]]
func.func @resize_with_inexact_coordinates_stays(%x: tensor<20000000xf32>) -> tensor<20000000xf32> {
  %0 = tx.resize %x nearest asymmetric axes [0] to [20000000] : tensor<20000000xf32> -> tensor<20000000xf32>
  return %0 : tensor<20000000xf32>
}

// CHECK-LABEL: @resize_with_inexact_products_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.resize %[[X]] nearest align_corners axes [0] to [6000] arith div
// CHECK-NEXT:    return %[[V0]]
func.func @resize_with_inexact_products_stays(%x: tensor<6000xf32>) -> tensor<6000xf32> {
  %0 = tx.resize %x nearest align_corners axes [0] to [6000] arith div : tensor<6000xf32> -> tensor<6000xf32>
  return %0 : tensor<6000xf32>
}

// CHECK-LABEL: @resize_to_run_time_size_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[N:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.resize %[[X]] nearest asymmetric axes [0] to [%[[N]]]
// CHECK-NEXT:    return %[[V0]]
func.func @resize_to_run_time_size_stays(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = tx.resize %x nearest asymmetric axes [0] to [%n] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @nearest_resize_of_huge_splat(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<7> : tensor<1000000000xui8>
// CHECK-NEXT:    return %[[V0]]
func.func @nearest_resize_of_huge_splat() -> tensor<1000000000xui8> {
  %x = tx.constant dense<7> : tensor<2xui8>
  %0 = tx.resize %x nearest asymmetric axes [0] to [1000000000] : tensor<2xui8> -> tensor<1000000000xui8>
  return %0 : tensor<1000000000xui8>
}

// CHECK-LABEL: @empty_resize_with_bad_scale_stays(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.resize %[[X]] nearest asymmetric axes [0] to [0] scales [%{{.+}}]
// CHECK-NEXT:    return %[[V0]]
func.func @empty_resize_with_bad_scale_stays(%x: tensor<4xf32>) -> tensor<0xf32> {
  %s = arith.constant -1.0 : f64
  %0 = tx.resize %x nearest asymmetric axes [0] to [0] scales [%s] : tensor<4xf32> -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// CHECK-LABEL: @crop_of_constants(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<{{\[\[}}{{\[\[}}1.000000e+00], [0.000000e+00]]]]>
// CHECK-NEXT:    return %[[V0]]
func.func @crop_of_constants() -> tensor<1x1x2x1xf32> {
  %x = tx.constant dense<[[[[0], [4]]]]> : tensor<1x1x2x1xui8>
  %b = tx.constant dense<[[0.0, 0.25, 1.0, 2.0]]> : tensor<1x4xf32>
  %i = tx.constant dense<0> : tensor<1xi32>
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [1, 2] : tensor<1x1x2x1xui8>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x1xf32>
  return %0 : tensor<1x1x2x1xf32>
}

// CHECK-LABEL: @crop_of_no_boxes(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<>
// CHECK-NEXT:    return %[[V0]]
func.func @crop_of_no_boxes(%x: tensor<1x2x2x1xf32>, %b: tensor<0x4xf32>, %i: tensor<0xi32>)
    -> tensor<0x3x3x1xf32> {
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [3, 3] : tensor<1x2x2x1xf32>, tensor<0x4xf32>, tensor<0xi32> -> tensor<0x3x3x1xf32>
  return %0 : tensor<0x3x3x1xf32>
}

// CHECK-LABEL: @empty_crop_that_checks_boxes_stays(
// CHECK-SAME:    %[[X:[^:]+]]: {{[^,]+}}, %[[B:[^:]+]]: {{[^,]+}}, %[[I:[^:]+]]:
// CHECK-NEXT:    %[[V0:.+]] = tx.crop_and_resize %[[X]], %[[B]], %[[I]] linear axes [1, 2] to [3, 3]
// CHECK-NEXT:    return %[[V0]]
func.func @empty_crop_that_checks_boxes_stays(%x: tensor<1x2x2x0xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>)
    -> tensor<1x3x3x0xf32> {
  %0 = tx.crop_and_resize %x, %b, %i linear axes [1, 2] to [3, 3] : tensor<1x2x2x0xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x3x3x0xf32>
  return %0 : tensor<1x3x3x0xf32>
}

// CHECK-LABEL: @grid_sample_of_constants(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<2.000000e+00>
// CHECK-NEXT:    return %[[V0]]
func.func @grid_sample_of_constants() -> tensor<1x1x1x1xf32> {
  %x = tx.constant dense<[[[[0.0, 4.0]]]]> : tensor<1x1x1x2xf32>
  %g = tx.constant dense<0.0> : tensor<1x1x1x2xf32>
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x1x1x2xf32>, tensor<1x1x1x2xf32> -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}

// CHECK-LABEL: @nearest_grid_sample_of_splat(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<7>
// CHECK-NEXT:    return %[[V0]]
func.func @nearest_grid_sample_of_splat(%g: tensor<1x3x3x2xf32>) -> tensor<1x1x3x3xi32> {
  %x = tx.constant dense<7> : tensor<1x1x2x2xi32>
  %0 = tx.grid_sample %x, %g nearest border axes [2, 3] : tensor<1x1x2x2xi32>, tensor<1x3x3x2xf32> -> tensor<1x1x3x3xi32>
  return %0 : tensor<1x1x3x3xi32>
}

// CHECK-LABEL: @grid_sample_of_splat_with_zeros_outside_stays(
// CHECK-SAME:    %[[G:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.grid_sample %{{.+}}, %[[G]] nearest zeros axes [2, 3]
// CHECK-NEXT:    return %[[V0]]
func.func @grid_sample_of_splat_with_zeros_outside_stays(%g: tensor<1x3x3x2xf32>)
    -> tensor<1x1x3x3xi32> {
  %x = tx.constant dense<7> : tensor<1x1x2x2xi32>
  %0 = tx.grid_sample %x, %g nearest zeros axes [2, 3] : tensor<1x1x2x2xi32>, tensor<1x3x3x2xf32> -> tensor<1x1x3x3xi32>
  return %0 : tensor<1x1x3x3xi32>
}

// CHECK-LABEL: @linear_grid_sample_of_splat_stays(
// CHECK-SAME:    %[[G:[^:]+]]:
// CHECK:         %[[V0:.+]] = tx.grid_sample %{{.+}}, %[[G]] linear border axes [2, 3]
// CHECK-NEXT:    return %[[V0]]
func.func @linear_grid_sample_of_splat_stays(%g: tensor<1x3x3x2xf32>) -> tensor<1x1x3x3xf32> {
  %x = tx.constant dense<0.1> : tensor<1x1x2x2xf32>
  %0 = tx.grid_sample %x, %g linear border axes [2, 3] : tensor<1x1x2x2xf32>, tensor<1x3x3x2xf32> -> tensor<1x1x3x3xf32>
  return %0 : tensor<1x1x3x3xf32>
}

// CHECK-LABEL: @filter_of_constant(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<[1.500000e+00, 6.000000e+00]>
// CHECK-NEXT:    return %[[V0]]
func.func @filter_of_constant() -> tensor<2xf32> {
  %x = tx.constant dense<[1.0, 2.0, 4.0, 8.0]> : tensor<4xf32>
  %0 = tx.resize %x average asymmetric axes [0] to [2] : tensor<4xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @filters_to_the_same_size_stay(
// CHECK:         tx.resize %arg0 gaussian
// CHECK:         tx.resize %arg0 linear tf_scale_and_translate
func.func @filters_to_the_same_size_stay(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %s = arith.constant 1.0 : f64
  %t = arith.constant 1.0 : f32
  %0 = tx.resize %x gaussian half_pixel axes [0] to [4] : tensor<4xf32> -> tensor<4xf32>
  %1 = tx.resize %x linear tf_scale_and_translate axes [0] to [4] scales [%s] translations [%t] : tensor<4xf32> -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @corner_ratio_to_the_same_size(
// CHECK-NEXT:    return %arg0
func.func @corner_ratio_to_the_same_size(%x: tensor<1x5xf32>) -> tensor<1x5xf32> {
  %0 = tx.resize %x nearest half_pixel_corner_ratio axes [0, 1] to [1, 5] : tensor<1x5xf32> -> tensor<1x5xf32>
  return %0 : tensor<1x5xf32>
}

// CHECK-LABEL: @affine_grid_of_constant(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<{{\[+}}-5.000000e-01, 3.000000e+00], [1.500000e+00, 3.000000e+00]]]]>
// CHECK-NEXT:    return %[[V0]]
func.func @affine_grid_of_constant() -> tensor<1x1x2x2xf32> {
  %t = tx.constant dense<[[[2.0, 0.0, 0.5], [0.0, 1.0, 3.0]]]> : tensor<1x2x3xf32>
  %0 = tx.affine_grid %t to [1, 2] : tensor<1x2x3xf32> -> tensor<1x1x2x2xf32>
  return %0 : tensor<1x1x2x2xf32>
}

// CHECK-LABEL: @roi_align_of_constants(
// CHECK-NEXT:    %[[V0:.+]] = tx.constant dense<2.000000e+00>
// CHECK-NEXT:    return %[[V0]]
func.func @roi_align_of_constants() -> tensor<1x1x1x1xf32> {
  %x = tx.constant dense<[[[[0.0, 4.0]]]]> : tensor<1x1x1x2xf32>
  %b = tx.constant dense<[[0.0, 0.0, 2.0, 1.0]]> : tensor<1x4xf32>
  %i = tx.constant dense<0> : tensor<1xi32>
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [1, 1] aligned : tensor<1x1x1x2xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}

// CHECK-LABEL: @empty_roi_align_that_checks_boxes_stays(
// CHECK-NEXT:    tx.roi_align
func.func @empty_roi_align_that_checks_boxes_stays(%x: tensor<1x0x2x2xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>)
    -> tensor<1x0x3x3xf32> {
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [3, 3] : tensor<1x0x2x2xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x0x3x3xf32>
  return %0 : tensor<1x0x3x3xf32>
}

// CHECK-LABEL: @constant_sizes(
// CHECK-NEXT:    tx.roi_align %arg0, %arg1, %arg2 axes [2, 3] to [2, 3]
// CHECK-NEXT:    tx.affine_grid %arg3 to [3, 2]
func.func @constant_sizes(%x: tensor<1x1x4x4xf32>, %b: tensor<1x4xf32>, %i: tensor<1xi32>, %t: tensor<1x2x3xf32>)
    -> (tensor<1x1x2x3xf32>, tensor<1x3x2x2xf32>) {
  %c = arith.constant 2 : index
  %0 = tx.roi_align %x, %b, %i axes [2, 3] to [%c, 3] sampling_ratio 2 : tensor<1x1x4x4xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x1x2x3xf32>
  %1 = tx.affine_grid %t to [3, %c] : tensor<1x2x3xf32> -> tensor<1x3x2x2xf32>
  return %0, %1 : tensor<1x1x2x3xf32>, tensor<1x3x2x2xf32>
}
