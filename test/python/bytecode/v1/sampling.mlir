// The sampling ops, in every mode.

func.func @main(%row: tensor<7xf32>, %image: tensor<1x1x3x4xf32>, %theta: tensor<1x2x3xf32>) -> (
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<?xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x1x?x2xf32>,
    tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>,
    tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>) {
  %c4 = arith.constant 4 : index
  %scale = arith.constant 0.6 : f64
  %low = arith.constant -0.25 : f32
  %high = arith.constant 0.75 : f32
  %which = tx.constant dense<0> : tensor<1xi64>
  %box = tx.constant dense<[[0.25, 0.5, 1.5, 1.0]]> : tensor<1x4xf32>
  %0 = tx.resize %row nearest asymmetric axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %1 = tx.resize %row nearest tf_half_pixel_for_nn axes [0] to [4] rounding ceil
      : tensor<7xf32> -> tensor<4xf32>
  %2 = tx.resize %row nearest half_pixel axes [0] to [4] scales [%scale] arith div rounding half_down
      : tensor<7xf32> -> tensor<4xf32>
  %3 = tx.resize %row nearest align_corners axes [0] to [%c4] rounding half_up
      : tensor<7xf32> -> tensor<?xf32>
  %4 = tx.resize %row linear pytorch_half_pixel axes [0] to [4] upper_tap ceil
      : tensor<7xf32> -> tensor<4xf32>
  %5 = tx.resize %row linear half_pixel_symmetric axes [0] to [4] scales [%scale]
      : tensor<7xf32> -> tensor<4xf32>
  %6 = tx.resize %row linear tf_crop_and_resize axes [0] to [4] roi [%low, %high] {extrapolation = 5.0 : f32}
      : tensor<7xf32> -> tensor<4xf32>
  %7 = tx.resize %row linear half_pixel_corner_ratio axes [0] to [4] antialias
      : tensor<7xf32> -> tensor<4xf32>
  %8 = tx.resize %row cubic half_pixel axes [0] to [4] phase_steps 1024 exclude_outside {cubic_a = -0.5 : f32}
      : tensor<7xf32> -> tensor<4xf32>
  %9 = tx.resize %row lanczos1 tf_scale_and_translate axes [0] to [4] scales [%scale] translations [%high]
      : tensor<7xf32> -> tensor<4xf32>
  %10 = tx.resize %row lanczos3 half_pixel axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %11 = tx.resize %row lanczos5 half_pixel axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %12 = tx.resize %row gaussian half_pixel axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %13 = tx.resize %row box half_pixel axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %14 = tx.resize %row mitchell half_pixel axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %15 = tx.resize %row area asymmetric axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %16 = tx.resize %row average asymmetric axes [0] to [4] : tensor<7xf32> -> tensor<4xf32>
  %grid = tx.affine_grid %theta to [2, 3] : tensor<1x2x3xf32> -> tensor<1x2x3x2xf32>
  %17 = tx.affine_grid %theta to [1, %c4] align_corners unit_base 1
      : tensor<1x2x3xf32> -> tensor<1x1x?x2xf32>
  %18 = tx.grid_sample %image, %grid linear zeros axes [2, 3]
      : tensor<1x1x3x4xf32>, tensor<1x2x3x2xf32> -> tensor<1x1x2x3xf32>
  %19 = tx.grid_sample %image, %grid cubic border axes [2, 3] align_corners
      : tensor<1x1x3x4xf32>, tensor<1x2x3x2xf32> -> tensor<1x1x2x3xf32>
  %20 = tx.grid_sample %image, %grid nearest reflection axes [2, 3] round_before_fold
      : tensor<1x1x3x4xf32>, tensor<1x2x3x2xf32> -> tensor<1x1x2x3xf32>
  %21 = tx.crop_and_resize %image, %box, %which linear axes [2, 3] to [2, 3] {extrapolation = 5.0 : f32}
      : tensor<1x1x3x4xf32>, tensor<1x4xf32>, tensor<1xi64> -> tensor<1x1x2x3xf32>
  %22 = tx.roi_align %image, %box, %which axes [2, 3] to [2, 3] sampling_ratio 2 aligned {spatial_scale = 2.0}
      : tensor<1x1x3x4xf32>, tensor<1x4xf32>, tensor<1xi64> -> tensor<1x1x2x3xf32>
  %23 = tx.roi_align %image, %box, %which axes [2, 3] to [2, 3] max_weighted_tap
      : tensor<1x1x3x4xf32>, tensor<1x4xf32>, tensor<1xi64> -> tensor<1x1x2x3xf32>
  return
    %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20,
    %21, %22, %23 :
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<?xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x1x?x2xf32>,
    tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>,
    tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>
}
