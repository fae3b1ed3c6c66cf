// RUN: tensor-opt %s --tx-simplify --convert-tx-to-linalg="strategy=gpu checks=status" --cse \
// RUN:   --tx-fuse=gpu --tx-bufferize --canonicalize --cse --canonicalize --tx-own-results \
// RUN:   --tx-merge-siblings --tx-gpu-place --tx-gpu-form-kernels \
// RUN:   | FileCheck %s --implicit-check-not=gpu.launch_func --implicit-check-not=memref.alloc \
// RUN:     --implicit-check-not=linalg.generic

// CHECK-LABEL: func.func @letterbox(
// CHECK:         memref.alloc() {{.*}} memref<1x3x672x672xf32>
// CHECK:         gpu.launch_func
func.func @letterbox(%arg0: tensor<1080x1920x3xui8>) -> (tensor<1x3x672x672xf32>) {
  %1 = tx.constant dense<[[[[4.850000e-01]], [[4.560000e-01]], [[4.060000e-01]]]]>
      : tensor<1x3x1x1xf32>
  %2 = tx.constant dense<[[[[2.290000e-01]], [[2.240000e-01]], [[2.250000e-01]]]]>
      : tensor<1x3x1x1xf32>
  %3 = tx.slice %arg0 [0, 0, 2] [1080, 1920, 3] [1, 1, -1]
      : tensor<1080x1920x3xui8> -> tensor<1080x1920x3xui8>
  %4 = tx.transpose %3 [2, 0, 1] : tensor<1080x1920x3xui8> -> tensor<3x1080x1920xui8>
  %5 = tx.reshape %4 to [1, 3, 1080, 1920] : tensor<3x1080x1920xui8> -> tensor<1x3x1080x1920xui8>
  %6 = tx.cast %5 : tensor<1x3x1080x1920xui8> -> tensor<1x3x1080x1920xf32>
  %8 = tx.constant dense<2.550000e+02> : tensor<f32>
  %9 = tx.broadcast %8 to [1, 3, 1080, 1920] axes [] : tensor<f32> -> tensor<1x3x1080x1920xf32>
  %10 = tx.div %6, %9 : tensor<1x3x1080x1920xf32>
  %11 = tx.resize %10 linear half_pixel axes [2, 3] to [378, 672]
      : tensor<1x3x1080x1920xf32> -> tensor<1x3x378x672xf32>
  %12 = tx.broadcast %1 to [1, 3, 378, 672] axes [0, 1, 2, 3]
      : tensor<1x3x1x1xf32> -> tensor<1x3x378x672xf32>
  %13 = tx.sub %11, %12 : tensor<1x3x378x672xf32>
  %14 = tx.broadcast %2 to [1, 3, 378, 672] axes [0, 1, 2, 3]
      : tensor<1x3x1x1xf32> -> tensor<1x3x378x672xf32>
  %15 = tx.div %13, %14 : tensor<1x3x378x672xf32>
  %17 = tx.constant dense<4.500000e-01> : tensor<f32>
  %18 = tx.pad %15 constant %17 low [0, 0, 147, 0] high [0, 0, 147, 0]
      : tensor<1x3x378x672xf32> -> tensor<1x3x672x672xf32>
  return %18 : tensor<1x3x672x672xf32>
}

// CHECK-LABEL: func.func @yolo_focus(
// CHECK:         memref.alloc() {{.*}} memref<2x12x320x320xf32>
// CHECK:         gpu.launch_func
func.func @yolo_focus(%arg0: tensor<2x3x640x640xf32>) -> (tensor<2x12x320x320xf32>) {
  %1 = tx.slice %arg0 [0, 0, 0, 0] [2, 3, 320, 640] [1, 1, 2, 1]
      : tensor<2x3x640x640xf32> -> tensor<2x3x320x640xf32>
  %2 = tx.slice %1 [0, 0, 0, 0] [2, 3, 320, 320] [1, 1, 1, 2]
      : tensor<2x3x320x640xf32> -> tensor<2x3x320x320xf32>
  %3 = tx.slice %arg0 [0, 0, 1, 0] [2, 3, 320, 640] [1, 1, 2, 1]
      : tensor<2x3x640x640xf32> -> tensor<2x3x320x640xf32>
  %4 = tx.slice %3 [0, 0, 0, 0] [2, 3, 320, 320] [1, 1, 1, 2]
      : tensor<2x3x320x640xf32> -> tensor<2x3x320x320xf32>
  %5 = tx.slice %1 [0, 0, 0, 1] [2, 3, 320, 320] [1, 1, 1, 2]
      : tensor<2x3x320x640xf32> -> tensor<2x3x320x320xf32>
  %6 = tx.slice %3 [0, 0, 0, 1] [2, 3, 320, 320] [1, 1, 1, 2]
      : tensor<2x3x320x640xf32> -> tensor<2x3x320x320xf32>
  %7 = tx.concat %2, %4, %5, %6 axis 1
      : tensor<2x3x320x320xf32>, tensor<2x3x320x320xf32>, tensor<2x3x320x320xf32>, tensor<2x3x320x320xf32> -> tensor<2x12x320x320xf32>
  return %7 : tensor<2x12x320x320xf32>
}

// CHECK-LABEL: func.func @spatial_transformer(
// CHECK:         memref.alloc() {{.*}} memref<224xf32>
// CHECK:         gpu.launch_func
// CHECK:         memref.alloc() {{.*}} memref<8x3x224x224xf32>
// CHECK:         gpu.launch_func
func.func @spatial_transformer(%arg0: tensor<8x3x256x256xf32>, %arg1: tensor<8x2x3xf32>) -> (tensor<8x3x224x224xf32>) {
  %1 = tx.affine_grid %arg1 to [224, 224] : tensor<8x2x3xf32> -> tensor<8x224x224x2xf32>
  %2 = tx.grid_sample %arg0, %1 linear reflection axes [2, 3]
      : tensor<8x3x256x256xf32>, tensor<8x224x224x2xf32> -> tensor<8x3x224x224xf32>
  return %2 : tensor<8x3x224x224xf32>
}

// This one is cut into pieces, which merge again and read each row once.
// CHECK-LABEL: func.func @large_yolo_focus(
// CHECK:         memref.alloc() {{.*}} memref<64x12x320x320xf32>
// CHECK:         gpu.launch_func
func.func @large_yolo_focus(%arg0: tensor<64x3x640x640xf32>) -> (tensor<64x12x320x320xf32>) {
  %1 = tx.slice %arg0 [0, 0, 0, 0] [64, 3, 320, 640] [1, 1, 2, 1]
      : tensor<64x3x640x640xf32> -> tensor<64x3x320x640xf32>
  %2 = tx.slice %1 [0, 0, 0, 0] [64, 3, 320, 320] [1, 1, 1, 2]
      : tensor<64x3x320x640xf32> -> tensor<64x3x320x320xf32>
  %3 = tx.slice %arg0 [0, 0, 1, 0] [64, 3, 320, 640] [1, 1, 2, 1]
      : tensor<64x3x640x640xf32> -> tensor<64x3x320x640xf32>
  %4 = tx.slice %3 [0, 0, 0, 0] [64, 3, 320, 320] [1, 1, 1, 2]
      : tensor<64x3x320x640xf32> -> tensor<64x3x320x320xf32>
  %5 = tx.slice %1 [0, 0, 0, 1] [64, 3, 320, 320] [1, 1, 1, 2]
      : tensor<64x3x320x640xf32> -> tensor<64x3x320x320xf32>
  %6 = tx.slice %3 [0, 0, 0, 1] [64, 3, 320, 320] [1, 1, 1, 2]
      : tensor<64x3x320x640xf32> -> tensor<64x3x320x320xf32>
  %7 = tx.concat %2, %4, %5, %6 axis 1
      : tensor<64x3x320x320xf32>, tensor<64x3x320x320xf32>, tensor<64x3x320x320xf32>, tensor<64x3x320x320xf32> -> tensor<64x12x320x320xf32>
  return %7 : tensor<64x12x320x320xf32>
}
