// Reductions, products, sorts and searches.

func.func @main(%x: tensor<3x4xf32>, %y: tensor<4x2xf32>, %scores: tensor<1x1x3xf32>) -> (
    tensor<4xf32>, tensor<3xf32>, tensor<3xi64>, tensor<i64>, tensor<3x4xf32>, tensor<5xi32>,
    tensor<3x2xf32>, tensor<3x4xi64>, tensor<3x?xi64>, tensor<5xi64>, tensor<?x2xi64>,
    tensor<?x3xi64>) {
  %ties = tx.constant dense<[3, 1, 3, 0, 1]> : tensor<5xi32>
  %mask = tx.constant dense<[[true, false], [true, true]]> : tensor<2x2xi1>
  %boxes = tx.constant dense<[[[0.0, 0.0, 2.0, 2.0], [2.0, 2.1, 0.0, 0.0], [3.0, 3.0, 4.0, 4.0]]]>
      : tensor<1x3x4xf32>
  %c2 = arith.constant 2 : index
  %iou = arith.constant 0.5 : f64
  %least = arith.constant 0.01 : f64
  %0 = tx.reduce prod %x axes [0] : tensor<3x4xf32> -> tensor<4xf32>
  %1 = tx.reduce min %x axes [1] : tensor<3x4xf32> -> tensor<3xf32>
  %2 = tx.arg_reduce largest %x axis 1 skip_nan : tensor<3x4xf32> -> tensor<3xi64>
  %3 = tx.arg_reduce largest %ties axis 0 last : tensor<5xi32> -> tensor<i64>
  %4 = tx.scan max %x axis 1 reverse : tensor<3x4xf32>
  %5 = tx.scan sum %ties axis 0 exclusive : tensor<5xi32>
  %6 = tx.matmul %x, %y : tensor<3x4xf32>, tensor<4x2xf32> -> tensor<3x2xf32>
  %7 = tx.sort smallest %x axis 1 : tensor<3x4xf32> -> tensor<3x4xi64>
  %8 = tx.top_k largest %x axis 1 to [%c2] : tensor<3x4xf32> -> tensor<3x?xi64>
  %9 = tx.unique %ties axis 0 sorted : tensor<5xi32> -> tensor<5xi64>
  %10 = tx.nonzero %mask : tensor<2x2xi1> -> tensor<?x2xi64>
  %11 = tx.nms %boxes, %scores limit %c2 iou %iou above %least sort_corners
      : tensor<1x3x4xf32>, tensor<1x1x3xf32> -> tensor<?x3xi64>
  return
    %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 :
    tensor<4xf32>, tensor<3xf32>, tensor<3xi64>, tensor<i64>, tensor<3x4xf32>, tensor<5xi32>,
    tensor<3x2xf32>, tensor<3x4xi64>, tensor<3x?xi64>, tensor<5xi64>, tensor<?x2xi64>,
    tensor<?x3xi64>
}
