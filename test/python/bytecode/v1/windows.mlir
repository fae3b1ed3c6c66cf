// Convolutions and pools.

func.func @main(%x: tensor<1x5x6x4xf32>, %w: tensor<2x3x2x6xf32>) -> (
    tensor<1x5x5x6xf32>, tensor<1x4x4x6xf32>, tensor<1x3x5x4xf32>, tensor<1x5x6x3xf32>) {
  %0 = tx.conv %x, %w strides [2, 1] dilations [1, 2] low [1, 0] high [0, 3]
      input_dilations [2, 1] groups 2
      : tensor<1x5x6x4xf32>, tensor<2x3x2x6xf32> -> tensor<1x5x5x6xf32>
  %1 = tx.conv %x, %w groups 2 : tensor<1x5x6x4xf32>, tensor<2x3x2x6xf32> -> tensor<1x4x4x6xf32>
  %2 = tx.pool max %x axes [2, 1] window [2, 3] strides [1, 2] dilations [2, 1] low [0, 2]
      high [1, 0] : tensor<1x5x6x4xf32> -> tensor<1x3x5x4xf32>
  %3 = tx.pool sum %x axes [3] window [2] : tensor<1x5x6x4xf32> -> tensor<1x5x6x3xf32>
  return %0, %1, %2, %3
      : tensor<1x5x5x6xf32>, tensor<1x4x4x6xf32>, tensor<1x3x5x4xf32>, tensor<1x5x6x3xf32>
}
