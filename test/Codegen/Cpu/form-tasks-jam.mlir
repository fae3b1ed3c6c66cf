// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg=checks=clamp --tx-fuse --tx-bufferize \
// RUN:   --canonicalize --tx-cpu-form-tasks | FileCheck %s

// CHECK-LABEL: func.func @channels_share_their_taps(
// CHECK-COUNT-4: memref.store
// CHECK-NEXT:    scf.reduce
func.func @channels_share_their_taps(%x: tensor<1x8x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x8x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x8x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x8x10x64xf32>
  return %0 : tensor<1x8x10x64xf32>
}

// -----

// CHECK-LABEL: func.func @factor_divides_the_channels(
// CHECK-COUNT-3: memref.store
// CHECK-NEXT:    scf.reduce
func.func @factor_divides_the_channels(%x: tensor<1x9x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x9x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x9x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x9x10x64xf32>
  return %0 : tensor<1x9x10x64xf32>
}

// -----

// The last group repeats channel 6.
// CHECK-LABEL: func.func @no_factor_divides(
// CHECK:         arith.minsi %{{.+}}, %c6{{.*}} : index
// CHECK-COUNT-4: memref.store
// CHECK-NEXT:    scf.reduce
func.func @no_factor_divides(%x: tensor<1x7x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x7x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x7x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x7x10x64xf32>
  return %0 : tensor<1x7x10x64xf32>
}

// -----

// CHECK-LABEL: func.func @dynamic_channels(
// CHECK-COUNT-4: memref.store
// CHECK-NOT:     memref.store
func.func @dynamic_channels(%x: tensor<1x?x9x9xf32>, %g: tensor<1x10x64x2xf32>) -> tensor<1x?x10x64xf32> {
  %0 = tx.grid_sample %x, %g linear zeros axes [2, 3] : tensor<1x?x9x9xf32>, tensor<1x10x64x2xf32> -> tensor<1x?x10x64xf32>
  return %0 : tensor<1x?x10x64xf32>
}

// -----

// CHECK-LABEL: func.func @nothing_to_share(
// CHECK:         memref.store
// CHECK-NEXT:    scf.reduce
func.func @nothing_to_share(%x: tensor<1x8x10x64xf32>) -> tensor<1x8x10x64xf32> {
  %0 = tx.neg %x : tensor<1x8x10x64xf32>
  return %0 : tensor<1x8x10x64xf32>
}

// -----

// Three groups of 16 rows, the last of which overlaps.
// CHECK-LABEL: func.func @transposition(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c3{{(_[0-9]+)?}},
// CHECK:         arith.minsi %{{.+}}, %c24
// CHECK-COUNT-16: memref.store
// CHECK-NEXT:    scf.reduce
func.func @transposition(%x: tensor<64x40xf32>) -> tensor<40x64xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<64x40xf32> -> tensor<40x64xf32>
  return %0 : tensor<40x64xf32>
}

// -----

// Three groups of 8 repeat fewer rows than two of 16.
// CHECK-LABEL: func.func @few_rows_to_transpose(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c3{{(_[0-9]+)?}},
// CHECK-COUNT-8: memref.store
// CHECK-NEXT:    scf.reduce
func.func @few_rows_to_transpose(%x: tensor<64x20xf32>) -> tensor<20x64xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<64x20xf32> -> tensor<20x64xf32>
  return %0 : tensor<20x64xf32>
}

// -----

// CHECK-LABEL: func.func @all_channels_at_once(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c1{{(_[0-9]+)?}},
// CHECK-COUNT-3: memref.store
// CHECK-NEXT:    scf.reduce
func.func @all_channels_at_once(%x: tensor<64x3xf32>) -> tensor<3x64xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<64x3xf32> -> tensor<3x64xf32>
  return %0 : tensor<3x64xf32>
}

// -----

// Ten blocks of 64 lanes, of two groups each.
// CHECK-LABEL: func.func @long_lanes_are_cut_into_tiles(
// CHECK:         call @{{.+}}(%c0{{[_0-9]*}}, %c20{{(_[0-9]+)?}},
func.func @long_lanes_are_cut_into_tiles(%x: tensor<640x32xf32>) -> tensor<32x640xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<640x32xf32> -> tensor<32x640xf32>
  return %0 : tensor<32x640xf32>
}

// -----

// CHECK-LABEL: func.func @rows_move_whole(
// CHECK:         memref.store
// CHECK-NEXT:    scf.reduce
// CHECK-NOT:     memref.store
func.func @rows_move_whole(%x: tensor<20x30x8xf32>) -> tensor<30x20x8xf32> {
  %0 = tx.transpose %x [1, 0, 2] : tensor<20x30x8xf32> -> tensor<30x20x8xf32>
  return %0 : tensor<30x20x8xf32>
}
