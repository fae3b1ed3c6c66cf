// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg=checks=clamp --tx-fuse --tx-bufferize \
// RUN:   --canonicalize --tx-cpu-form-tasks | FileCheck %s

// CHECK-LABEL: func.func @channels_share_their_taps(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c20{{[_0-9]*}},
// CHECK-COUNT-4: memref.store
// CHECK-NEXT:    scf.reduce
func.func @channels_share_their_taps(%x: tensor<1x8x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x8x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x8x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x8x10x64xf32>
  return %0 : tensor<1x8x10x64xf32>
}

// -----

// CHECK-LABEL: func.func @factor_divides_the_channels(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c30{{[_0-9]*}},
// CHECK-COUNT-3: memref.store
// CHECK-NEXT:    scf.reduce
func.func @factor_divides_the_channels(%x: tensor<1x9x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x9x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x9x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x9x10x64xf32>
  return %0 : tensor<1x9x10x64xf32>
}

// -----

// CHECK-LABEL: func.func @no_factor_divides(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c70{{[_0-9]*}},
// CHECK:         memref.store
// CHECK-NEXT:    scf.reduce
func.func @no_factor_divides(%x: tensor<1x7x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x7x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x7x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x7x10x64xf32>
  return %0 : tensor<1x7x10x64xf32>
}

// -----

// CHECK-LABEL: func.func @dynamic_channels(
// CHECK:         memref.store
// CHECK-NEXT:    scf.reduce
func.func @dynamic_channels(%x: tensor<1x?x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x?x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x?x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x?x10x64xf32>
  return %0 : tensor<1x?x10x64xf32>
}

// -----

// CHECK-LABEL: func.func @nothing_to_share(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c80{{[_0-9]*}},
// CHECK:         memref.store
// CHECK-NEXT:    scf.reduce
func.func @nothing_to_share(%x: tensor<1x8x10x64xf32>) -> tensor<1x8x10x64xf32> {
  %0 = tx.neg %x : tensor<1x8x10x64xf32>
  return %0 : tensor<1x8x10x64xf32>
}

// -----

// Three groups of eight rows, the last of which overlaps.
// CHECK-LABEL: func.func @transpose_takes_eight_rows(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c3{{(_[0-9]+)?}},
// CHECK:         arith.minsi %{{.+}}, %c12
// CHECK-COUNT-8: memref.store
// CHECK-NEXT:    scf.reduce
func.func @transpose_takes_eight_rows(%x: tensor<64x20xf32>) -> tensor<20x64xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<64x20xf32> -> tensor<20x64xf32>
  return %0 : tensor<20x64xf32>
}

// -----

// CHECK-LABEL: func.func @too_few_rows_to_transpose(
// CHECK:         memref.store
// CHECK-NEXT:    scf.reduce
// CHECK-NOT:     memref.store
func.func @too_few_rows_to_transpose(%x: tensor<64x7xf32>) -> tensor<7x64xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<64x7xf32> -> tensor<7x64xf32>
  return %0 : tensor<7x64xf32>
}
