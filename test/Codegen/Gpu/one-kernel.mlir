// Each of these is one kernel, apart from small tables, and gives the host nothing to wait for.

// DEFINE: %{nothing-else} = --implicit-check-not=gpu.launch_func --implicit-check-not=memref.alloc \
// DEFINE:   --implicit-check-not="call @"
// RUN: tensor-opt %s --split-input-file --tx-gpu-pipeline=target=cuda -o /dev/null \
// RUN:   --mlir-print-ir-after=tx-gpu-map-buffers 2>&1 | FileCheck %s %{nothing-else}
// RUN: tensor-opt %s --split-input-file --tx-gpu-pipeline=target=vulkan -o /dev/null \
// RUN:   --mlir-print-ir-after=tx-gpu-map-buffers 2>&1 | FileCheck %s %{nothing-else}

// CHECK-LABEL: func.func @letterbox(
// CHECK:         memref.alloc() {{.*}} memref<1x3x672x672xf32>
// CHECK:         gpu.launch_func
func.func @letterbox(%image: tensor<1080x1920x3xui8>) -> tensor<1x3x672x672xf32> {
  %range = tx.constant dense<255.0> : tensor<1x3x1080x1920xf32>
  %mean = tx.constant dense<[0.485, 0.456, 0.406]> : tensor<3xf32>
  %deviation = tx.constant dense<[0.229, 0.224, 0.225]> : tensor<3xf32>
  %grey = tx.constant dense<0.45> : tensor<f32>
  %0 = tx.slice %image [0, 0, 2] [1080, 1920, 3] [1, 1, -1] : tensor<1080x1920x3xui8> -> tensor<1080x1920x3xui8>
  %1 = tx.transpose %0 [2, 0, 1] : tensor<1080x1920x3xui8> -> tensor<3x1080x1920xui8>
  %2 = tx.reshape %1 to [1, 3, 1080, 1920] : tensor<3x1080x1920xui8> -> tensor<1x3x1080x1920xui8>
  %3 = tx.cast %2 : tensor<1x3x1080x1920xui8> -> tensor<1x3x1080x1920xf32>
  %4 = tx.div %3, %range : tensor<1x3x1080x1920xf32>
  %5 = tx.resize %4 linear half_pixel axes [2, 3] to [378, 672] : tensor<1x3x1080x1920xf32> -> tensor<1x3x378x672xf32>
  %6 = tx.broadcast %mean to [1, 3, 378, 672] axes [1] : tensor<3xf32> -> tensor<1x3x378x672xf32>
  %7 = tx.sub %5, %6 : tensor<1x3x378x672xf32>
  %8 = tx.broadcast %deviation to [1, 3, 378, 672] axes [1] : tensor<3xf32> -> tensor<1x3x378x672xf32>
  %9 = tx.div %7, %8 : tensor<1x3x378x672xf32>
  %10 = tx.pad %9 constant %grey low [0, 0, 147, 0] high [0, 0, 147, 0] : tensor<1x3x378x672xf32> -> tensor<1x3x672x672xf32>
  return %10 : tensor<1x3x672x672xf32>
}

// -----

!image = tensor<2x3x640x640xf32>
!quarter = tensor<2x3x320x320xf32>

// CHECK-LABEL: func.func @yolo_focus(
// CHECK:         memref.alloc() {{.*}} memref<2x12x320x320xf32>
// CHECK:         gpu.launch_func
func.func @yolo_focus(%x: !image) -> tensor<2x12x320x320xf32> {
  %0 = tx.slice %x [0, 0, 0, 0] [2, 3, 320, 320] [1, 1, 2, 2] : !image -> !quarter
  %1 = tx.slice %x [0, 0, 1, 0] [2, 3, 320, 320] [1, 1, 2, 2] : !image -> !quarter
  %2 = tx.slice %x [0, 0, 0, 1] [2, 3, 320, 320] [1, 1, 2, 2] : !image -> !quarter
  %3 = tx.slice %x [0, 0, 1, 1] [2, 3, 320, 320] [1, 1, 2, 2] : !image -> !quarter
  %4 = tx.concat %0, %1, %2, %3 axis 1 : !quarter, !quarter, !quarter, !quarter -> tensor<2x12x320x320xf32>
  return %4 : tensor<2x12x320x320xf32>
}

// -----

// CHECK-LABEL: func.func @spatial_transformer(
// CHECK:         memref.alloc() {{.*}} memref<224xf32>
// CHECK:         gpu.launch_func
// CHECK:         memref.alloc() {{.*}} memref<8x3x224x224xf32>
// CHECK:         gpu.launch_func
func.func @spatial_transformer(%x: tensor<8x3x256x256xf32>, %theta: tensor<8x2x3xf32>) -> tensor<8x3x224x224xf32> {
  %0 = tx.affine_grid %theta to [224, 224] : tensor<8x2x3xf32> -> tensor<8x224x224x2xf32>
  %1 = tx.grid_sample %x, %0 linear reflection axes [2, 3] : tensor<8x3x256x256xf32>, tensor<8x224x224x2xf32> -> tensor<8x3x224x224xf32>
  return %1 : tensor<8x3x224x224xf32>
}
