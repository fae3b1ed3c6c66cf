// Gathers and scatters.

func.func @main(%x: tensor<3x4xf32>, %u: tensor<3x1xf32>) -> (
    tensor<3x1xf32>, tensor<3x4xf32>, tensor<3xf32>, tensor<3x1xf32>, tensor<3x4xf32>,
    tensor<3x4xf32>, tensor<3xi32>) {
  %i = tx.constant dense<[[2], [-1], [0]]> : tensor<3x1xi64>
  %p = tx.constant dense<[2, 0, 1]> : tensor<3xi32>
  %0 = tx.gather %x[%i] axis 1 batch_dims 1 wrap_negative
      : tensor<3x4xf32>, tensor<3x1xi64> -> tensor<3x1xf32>
  %1 = tx.gather %x[%p] axis 0 : tensor<3x4xf32>, tensor<3xi32> -> tensor<3x4xf32>
  %2 = tx.gather_nd %x[%i] batch_dims 1 wrap_negative
      : tensor<3x4xf32>, tensor<3x1xi64> -> tensor<3xf32>
  %3 = tx.gather_elements %x[%i] axis 1 wrap_negative
      : tensor<3x4xf32>, tensor<3x1xi64> -> tensor<3x1xf32>
  %4 = tx.scatter_nd sum %x[%i], %x wrap_negative
      : tensor<3x4xf32>, tensor<3x1xi64>, tensor<3x4xf32> -> tensor<3x4xf32>
  %5 = tx.scatter_elements replace %x[%i], %u axis 1 wrap_negative
      : tensor<3x4xf32>, tensor<3x1xi64>, tensor<3x1xf32> -> tensor<3x4xf32>
  %6 = tx.invert_permutation %p : tensor<3xi32>
  return
    %0, %1, %2, %3, %4, %5, %6 :
    tensor<3x1xf32>, tensor<3x4xf32>, tensor<3xf32>, tensor<3x1xf32>, tensor<3x4xf32>,
    tensor<3x4xf32>, tensor<3xi32>
}
