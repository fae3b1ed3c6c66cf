// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg="checks=clamp strategy=gpu" --tx-fuse=gpu --tx-bufferize \
// RUN:   --canonicalize --tx-gpu-place --tx-gpu-form-kernels --canonicalize --cse | FileCheck %s

// CHECK-LABEL: func.func @flat_vectors(
// CHECK:         gpu.launch_func @kernels::@flat_vectors_kernel_0 blocks in (%c4, %c1, %c1) threads in (%c256, %c1, %c1)
// CHECK:       gpu.func @flat_vectors_kernel_0(%{{.+}}: index, %{{.+}}: memref<8xi64>, %[[X:.+]]: memref<?xf32>, %[[Y:.+]]: memref<?xf32> {tx.writes})
// CHECK-NOT:     scf.if
// CHECK:         vector.load %[[X]]{{.+}} vector<4xf32>
// CHECK-COUNT-4: arith.negf
// CHECK:         vector.store %{{.+}}, %[[Y]]{{.+}} vector<4xf32>
// CHECK-NOT:   gpu.func
func.func @flat_vectors(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = tx.neg %x : tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

// CHECK-LABEL: gpu.func @odd_size_is_scalar
// CHECK:         arith.cmpi ult, %{{.+}}, %c1001_i32
// CHECK-NOT:     vector
func.func @odd_size_is_scalar(%x: tensor<1001xf32>) -> tensor<1001xf32> {
  %0 = tx.neg %x : tensor<1001xf32>
  return %0 : tensor<1001xf32>
}

// -----

// CHECK-LABEL: gpu.func @reversed_bytes
// CHECK:         vector.load {{.+}} vector<16xi8>
// CHECK-NOT:     memref.load
// CHECK:         vector.store {{.+}} vector<16xi8>
func.func @reversed_bytes(%x: tensor<4096xi8>) -> tensor<4096xi8> {
  %0 = tx.slice %x [4095] [4096] [-1] : tensor<4096xi8> -> tensor<4096xi8>
  return %0 : tensor<4096xi8>
}

// -----

// CHECK-LABEL: gpu.func @every_other
// CHECK-COUNT-2: vector.load {{.+}} vector<4xf32>
// CHECK-NOT:     memref.load
func.func @every_other(%x: tensor<4096xf32>) -> tensor<2048xf32> {
  %0 = tx.slice %x [0] [2048] [2] : tensor<4096xf32> -> tensor<2048xf32>
  return %0 : tensor<2048xf32>
}

// -----

// CHECK-LABEL: gpu.func @no_vector_past_the_end
// CHECK-NOT:     vector.load
// CHECK:         vector.store
func.func @no_vector_past_the_end(%x: tensor<4095xf32>) -> tensor<2048xf32> {
  %0 = tx.slice %x [0] [2048] [2] : tensor<4095xf32> -> tensor<2048xf32>
  return %0 : tensor<2048xf32>
}

// -----

// CHECK-LABEL: gpu.func @unaligned_rows
// CHECK-NOT:     vector.load
// CHECK:         vector.store
func.func @unaligned_rows(%x: tensor<8x65xf32>) -> tensor<8x64xf32> {
  %0 = tx.slice %x [0, 0] [8, 64] [1, 1] : tensor<8x65xf32> -> tensor<8x64xf32>
  return %0 : tensor<8x64xf32>
}

// -----

// CHECK-LABEL: gpu.func @vector_takes_one_branch
// CHECK:         scf.if %{{.+}} -> (f32, f32, f32, f32)
// CHECK:           vector.load
// CHECK-NOT:     memref.load
func.func @vector_takes_one_branch(%x: tensor<8x64xf32>, %y: tensor<8x64xf32>) -> tensor<8x128xf32> {
  %0 = tx.concat %x, %y axis 1 : tensor<8x64xf32>, tensor<8x64xf32> -> tensor<8x128xf32>
  return %0 : tensor<8x128xf32>
}

// -----

// CHECK-LABEL: gpu.func @border_inside_a_vector
// CHECK-COUNT-4: scf.if %{{.+}} -> (f32) {
func.func @border_inside_a_vector(%x: tensor<8x63xf32>, %y: tensor<8x65xf32>) -> tensor<8x128xf32> {
  %0 = tx.concat %x, %y axis 1 : tensor<8x63xf32>, tensor<8x65xf32> -> tensor<8x128xf32>
  return %0 : tensor<8x128xf32>
}

// -----

// CHECK-LABEL: gpu.func @channels_share_their_taps
// CHECK-COUNT-2: math.floor
// CHECK-NOT:     math.floor
// CHECK-COUNT-8: memref.store
// CHECK-NEXT:    gpu.return
func.func @channels_share_their_taps(%x: tensor<1x16x9x9xf32>, %g: tensor<1x256x256x2xf32>) -> tensor<1x16x256x256xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x16x9x9xf32>, tensor<1x256x256x2xf32> -> tensor<1x16x256x256xf32>
  return %0 : tensor<1x16x256x256xf32>
}

// -----

// CHECK-LABEL: gpu.func @too_few_threads_to_share
// CHECK:         memref.store
// CHECK-NOT:     memref.store
func.func @too_few_threads_to_share(%x: tensor<1x16x9x9xf32>, %g: tensor<1x16x16x2xf32>) -> tensor<1x16x16x16xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x16x9x9xf32>, tensor<1x16x16x2xf32> -> tensor<1x16x16x16xf32>
  return %0 : tensor<1x16x16x16xf32>
}

// -----

// Each vector of the input is loaded once, and all of it is used.
// CHECK-LABEL: gpu.func @phases_share_their_loads
// CHECK-NOT:     scf.if
// CHECK-COUNT-2: vector.load
// CHECK-NOT:     .load
// CHECK-COUNT-2: vector.store
func.func @phases_share_their_loads(%x: tensor<1x64x128xf32>) -> tensor<2x64x64xf32> {
  %0 = tx.slice %x [0, 0, 0] [1, 64, 64] [1, 1, 2] : tensor<1x64x128xf32> -> tensor<1x64x64xf32>
  %1 = tx.slice %x [0, 0, 1] [1, 64, 64] [1, 1, 2] : tensor<1x64x128xf32> -> tensor<1x64x64xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<1x64x64xf32>, tensor<1x64x64xf32> -> tensor<2x64x64xf32>
  return %2 : tensor<2x64x64xf32>
}
