// The shape ops, and a constant in a resource.

func.func @main(%x: tensor<3x4xf32>, %u: tensor<1x2xf32>) -> (
    tensor<2xi32>, tensor<?x3xi64>, tensor<?x6xf32>, tensor<4x3xf32>, tensor<3x?x4xf32>,
    tensor<1x4xf32>, tensor<2x?xf32>, tensor<3x4xf32>, tensor<3x8xf32>, tensor<?x4xf32>,
    tensor<?x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %fill = tx.constant dense<9.0> : tensor<f32>
  %ordered = arith.cmpi slt, %c1, %c2 : index
  tx.assert %ordered, "{} is not below {}"(%c1, %c2)
  %0 = tx.constant dense_resource<weights> : tensor<2xi32>
  %1 = tx.iota [%c2, 3] axis 1 : tensor<?x3xi64>
  %2 = tx.reshape %x to [%c2, 6] : tensor<3x4xf32> -> tensor<?x6xf32>
  %3 = tx.transpose %x [1, 0] : tensor<3x4xf32> -> tensor<4x3xf32>
  %4 = tx.broadcast %x to [3, %c2, 4] axes [0, 2] : tensor<3x4xf32> -> tensor<3x?x4xf32>
  %5 = tx.strided_slice %x begin [0, 0, %c1, 0] end [0, 0, 2, 0] strides [1, 1, 1, -1] begin_mask 8 end_mask 9 ellipsis_mask 1 new_axis_mask 2 shrink_axis_mask 4
      : tensor<3x4xf32> -> tensor<1x4xf32>
  %6 = tx.slice %x [%c1, 3] [2, %c2] [1, -2] : tensor<3x4xf32> -> tensor<2x?xf32>
  %7 = tx.insert_slice %u into %x [%c1, 0] [1, %c2]
      : tensor<1x2xf32> into tensor<3x4xf32> -> tensor<3x4xf32>
  %8 = tx.concat %x, %x axis 1 : tensor<3x4xf32>, tensor<3x4xf32> -> tensor<3x8xf32>
  %9 = tx.tile %x [%c2, 1] : tensor<3x4xf32> -> tensor<?x4xf32>
  %10 = tx.pad %x constant %fill low [%c1, 0] high [0, 2] : tensor<3x4xf32> -> tensor<?x6xf32>
  %11 = tx.pad %x edge low [1, 0] high [0, 2] : tensor<3x4xf32> -> tensor<4x6xf32>
  %12 = tx.pad %x reflect low [1, 0] high [0, 2] : tensor<3x4xf32> -> tensor<4x6xf32>
  %13 = tx.pad %x symmetric low [1, 0] high [0, 2] : tensor<3x4xf32> -> tensor<4x6xf32>
  %14 = tx.pad %x wrap low [1, 0] high [0, 2] : tensor<3x4xf32> -> tensor<4x6xf32>
  return
    %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14 :
    tensor<2xi32>, tensor<?x3xi64>, tensor<?x6xf32>, tensor<4x3xf32>, tensor<3x?x4xf32>,
    tensor<1x4xf32>, tensor<2x?xf32>, tensor<3x4xf32>, tensor<3x8xf32>, tensor<?x4xf32>,
    tensor<?x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>
}

{-#
  dialect_resources: { builtin: { weights: "0x040000000700000009000000" } }
#-}
