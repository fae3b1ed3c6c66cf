// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg="strategy=gpu checks=clamp" --cse \
// RUN:   --tx-fuse=gpu --tx-bufferize --canonicalize --cse --canonicalize --tx-own-results \
// RUN:   --tx-gpu-place --tx-gpu-form-kernels --canonicalize --cse \
// RUN:   | tensor-opt --split-input-file | FileCheck %s --implicit-check-not=gpu.launch_func
// RUN: tensor-opt %s --split-input-file --tx-gpu-pipeline=target=cuda \
// RUN:   | FileCheck %s --check-prefix=PTX

// PTX: .entry whole_tiles_product_0({{.*}}.minnctapersm 2{{.*}}ld.shared.v4{{.*}}fma.rn.f32

// A slab has 16 rows of 64 entries and 4 more. Each thread has 4 x 4 totals.
// CHECK-LABEL: func.func @whole_tiles(
// CHECK:         gpu.launch_func {{.+}} blocks in (%c6, %c1, %c1) threads in (%c256,
// CHECK:       gpu.func @whole_tiles_product_0(
// CHECK-SAME:    workgroup(%{{.+}} : memref<1088xf32, {{.+}} : memref<1088xf32,
// CHECK-NOT:     scf.if
// CHECK:         scf.for
// CHECK-COUNT-2:   vector.load {{.+}} vector<4xf32>
// CHECK:           gpu.barrier
// CHECK:           scf.for
// CHECK-COUNT-8:     memref.load
// CHECK-COUNT-16:    arith.mulf {{.+}} fastmath<contract>
// CHECK:           gpu.barrier
// CHECK-NOT:     scf.if
// CHECK-COUNT-4: vector.store {{.+}} vector<4xf32>
func.func @whole_tiles(%a: tensor<128x32xf32>, %b: tensor<32x192xf32>) -> tensor<128x192xf32> {
  %0 = tx.matmul %a, %b : tensor<128x32xf32>, tensor<32x192xf32> -> tensor<128x192xf32>
  return %0 : tensor<128x192xf32>
}

// -----

// Only the stores are guarded, so all threads reach the barriers.
// CHECK-LABEL: func.func @dynamic_rows(
// CHECK-COUNT-2: gpu.launch_func
// CHECK:       gpu.func @dynamic_rows_product_0(
// CHECK-NOT:     scf.if
// CHECK:         gpu.barrier
// CHECK-NOT:     scf.if
// CHECK:         gpu.barrier
// CHECK:         scf.if
// CHECK:           memref.store
func.func @dynamic_rows(%a: tensor<?x37xi32>, %b: tensor<37x61xi32>) -> tensor<?x61xi32> {
  %0 = tx.matmul %a, %b : tensor<?x37xi32>, tensor<37x61xi32> -> tensor<?x61xi32>
  return %0 : tensor<?x61xi32>
}

// -----

// Neither the padding nor the sums are stored.
// CHECK-LABEL: func.func @layer(
// CHECK:         gpu.launch_func {{.+}} blocks in (%c4, %c1, %c1) threads in (%c128,
// CHECK:       gpu.func @layer_product_0(
// CHECK:         scf.if
// CHECK:           vector.load {{.+}} vector<4xf32>
// CHECK-COUNT-2: gpu.barrier
// CHECK-COUNT-16: arith.maximumf
func.func @layer(%x: tensor<1x16x16x8xf32>, %w: tensor<3x3x8x32xf32>, %bias: tensor<32xf32>,
                 %floor: tensor<1x16x16x32xf32>) -> tensor<1x16x16x32xf32> {
  %0 = tx.conv %x, %w low [1, 1] high [1, 1]
      : tensor<1x16x16x8xf32>, tensor<3x3x8x32xf32> -> tensor<1x16x16x32xf32>
  %1 = tx.broadcast %bias to [1, 16, 16, 32] axes [3] : tensor<32xf32> -> tensor<1x16x16x32xf32>
  %2 = tx.add %0, %1 : tensor<1x16x16x32xf32>
  %3 = tx.max %2, %floor : tensor<1x16x16x32xf32>
  return %3 : tensor<1x16x16x32xf32>
}

// -----

// Each group has tiles of its own, as narrow as it is.
// CHECK-LABEL: func.func @groups(
// CHECK:         gpu.launch_func {{.+}} blocks in (%c3, %c1, %c1) threads in (%c64,
// CHECK:       gpu.func @groups_product_0(
// CHECK-SAME:    workgroup(%{{.+}} : memref<1088xf32, {{.+}} : memref<192xf32,
// CHECK:         arith.negf
func.func @groups(%x: tensor<1x66x24xf32>, %w: tensor<3x8x24xf32>) -> tensor<1x64x24xf32> {
  %0 = tx.conv %x, %w groups 3 : tensor<1x66x24xf32>, tensor<3x8x24xf32> -> tensor<1x64x24xf32>
  %1 = tx.neg %0 : tensor<1x64x24xf32>
  return %1 : tensor<1x64x24xf32>
}

// -----

// One tile would leave the GPU idle, so its terms are dealt into eight parts.
// CHECK-LABEL: func.func @few_results(
// CHECK:         memref.alloc() {{.*}} memref<8x64x64xf32>
// CHECK:         gpu.launch_func @kernels::@few_results_product_0 blocks in (%c8,
// CHECK:         gpu.launch_func @kernels::@few_results_kernel_1
func.func @few_results(%a: tensor<64x1024xf32>, %b: tensor<1024x64xf32>) -> tensor<64x64xf32> {
  %0 = tx.matmul %a, %b : tensor<64x1024xf32>, tensor<1024x64xf32> -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

// The last part is shorter, and still has tiles and vectors.
// CHECK-LABEL: func.func @uneven_parts(
// CHECK:         gpu.launch_func @kernels::@uneven_parts_product_0 blocks in (%c7,
// CHECK:         gpu.launch_func @kernels::@uneven_parts_kernel_1
// CHECK:       gpu.func @uneven_parts_product_0(
// CHECK-COUNT-2: vector.load {{.+}} vector<4xf32>
// CHECK:         gpu.barrier
func.func @uneven_parts(%a: tensor<64x1000xf32>, %b: tensor<1000x64xf32>) -> tensor<64x64xf32> {
  %0 = tx.matmul %a, %b : tensor<64x1000xf32>, tensor<1000x64xf32> -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

// CHECK-LABEL: func.func @dynamic(
// CHECK-COUNT-2: gpu.launch_func @kernels::@dynamic_product_
// CHECK-COUNT-3: gpu.launch_func @kernels::@dynamic_kernel_
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tx.matmul %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: func.func @many_results(
// CHECK:         gpu.launch_func @kernels::@many_results_product_0
func.func @many_results(%a: tensor<1024x1024xf32>, %b: tensor<1024x1024xf32>)
    -> tensor<1024x1024xf32> {
  %0 = tx.matmul %a, %b : tensor<1024x1024xf32>, tensor<1024x1024xf32> -> tensor<1024x1024xf32>
  return %0 : tensor<1024x1024xf32>
}

// -----

// In one kernel, only one of them would have tiles.
// CHECK-LABEL: func.func @sum_of_two(
// CHECK:         gpu.launch_func @kernels::@sum_of_two_product_0
// CHECK:         gpu.launch_func @kernels::@sum_of_two_product_1
func.func @sum_of_two(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = tx.matmul %a, %b : tensor<64x64xf32>, tensor<64x64xf32> -> tensor<64x64xf32>
  %1 = tx.matmul %b, %a : tensor<64x64xf32>, tensor<64x64xf32> -> tensor<64x64xf32>
  %2 = tx.add %0, %1 : tensor<64x64xf32>
  return %2 : tensor<64x64xf32>
}

// -----

// No two results share the factors of a single row, or of a depthwise filter.
// CHECK-LABEL: func.func @nothing_to_share(
// CHECK:         gpu.launch_func @kernels::@nothing_to_share_kernel_0
// CHECK:         gpu.launch_func @kernels::@nothing_to_share_kernel_1
// CHECK-NOT:     gpu.barrier
func.func @nothing_to_share(%a: tensor<1x64xf32>, %b: tensor<64x64xf32>, %x: tensor<1x66x24xf32>,
                            %w: tensor<3x1x24xf32>) -> (tensor<1x64xf32>, tensor<1x64x24xf32>) {
  %0 = tx.matmul %a, %b : tensor<1x64xf32>, tensor<64x64xf32> -> tensor<1x64xf32>
  %1 = tx.conv %x, %w groups 24 : tensor<1x66x24xf32>, tensor<3x1x24xf32> -> tensor<1x64x24xf32>
  return %0, %1 : tensor<1x64xf32>, tensor<1x64x24xf32>
}

// -----

// Threads take turns along each row of the matrix.
// CHECK-LABEL: func.func @one_column(
// CHECK:         gpu.launch_func @kernels::@one_column_reduce_0
func.func @one_column(%a: tensor<64x512xf32>, %b: tensor<512x1xf32>) -> tensor<64x1xf32> {
  %0 = tx.matmul %a, %b : tensor<64x512xf32>, tensor<512x1xf32> -> tensor<64x1xf32>
  return %0 : tensor<64x1xf32>
}
