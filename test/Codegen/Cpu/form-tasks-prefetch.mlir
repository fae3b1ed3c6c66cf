// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg=checks=clamp --tx-fuse --tx-bufferize \
// RUN:   --canonicalize --tx-cpu-form-tasks --canonicalize | FileCheck %s --implicit-check-not=memref.prefetch

// Two rows of the result are 4 KB.
// CHECK-LABEL: func.func @skipped_rows(
// CHECK:         memref.store
// CHECK:         %[[AHEAD:.+]] = arith.addi %{{.+}}, %c2 :
// CHECK:         %[[ROW:.+]] = arith.muli %[[AHEAD]], %c2
// CHECK:         memref.prefetch %{{.+}}[%[[ROW]], %{{.+}}], read
// CHECK:         memref.prefetch {{.+}}, write
func.func @skipped_rows(%x: tensor<512x512xf32>) -> tensor<256x512xf32> {
  %0 = tx.slice %x [0, 0] [256, 512] [2, 1] : tensor<512x512xf32> -> tensor<256x512xf32>
  return %0 : tensor<256x512xf32>
}

// -----

// CHECK-LABEL: func.func @small_buffers(
func.func @small_buffers(%x: tensor<64x512xf32>) -> tensor<32x512xf32> {
  %0 = tx.slice %x [0, 0] [32, 512] [2, 1] : tensor<64x512xf32> -> tensor<32x512xf32>
  return %0 : tensor<32x512xf32>
}

// -----

// CHECK-LABEL: func.func @one_for_each_plane_and_one_for_all_channels(
// CHECK-COUNT-3: memref.prefetch {{.+}}, read
// CHECK:         memref.prefetch {{.+}}, write
func.func @one_for_each_plane_and_one_for_all_channels(%x: tensor<3x65536xf32>) -> tensor<65536x3xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<3x65536xf32> -> tensor<65536x3xf32>
  return %0 : tensor<65536x3xf32>
}

// -----

// The table must not be read past its end.
// CHECK-LABEL: func.func @row_from_a_table(
// CHECK:         memref.prefetch {{.+}}, write
func.func @row_from_a_table(%x: tensor<512x512xf32>, %i: tensor<256xi64>) -> tensor<256x512xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<512x512xf32>, tensor<256xi64> -> tensor<256x512xf32>
  return %0 : tensor<256x512xf32>
}

// -----

// The stores of a tile follow each other, so one prefetch covers all its rows.
// CHECK-LABEL: func.func @dense_tiles(
// CHECK:         memref.prefetch {{.+}}, read
// CHECK:         memref.prefetch {{.+}}, write
func.func @dense_tiles(%x: tensor<64x5000xf32>) -> tensor<5000x64xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<64x5000xf32> -> tensor<5000x64xf32>
  return %0 : tensor<5000x64xf32>
}
