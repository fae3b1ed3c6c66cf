// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg="strategy=cpu checks=clamp" --tx-fuse \
// RUN:   --tx-bufferize --canonicalize --tx-cpu-form-tasks --cse | FileCheck %s

// Only the first and the last of the group's nine columns can be outside.
// CHECK-LABEL: func.func @neighbours_share_their_taps(
// CHECK:         scf.parallel
// CHECK-NEXT:      arith.maxsi
// CHECK-NOT:       arith.maxsi
// CHECK:           arith.minsi %{{.+}}, %c27{{.*}} : index
// CHECK-NOT:       arith.minsi
// CHECK-COUNT-7:   memref.store
// CHECK-NEXT:      scf.reduce
func.func @neighbours_share_their_taps(%x: tensor<9x28x32xi32>) -> tensor<7x28x32xi32> {
  %0 = tx.pool sum %x axes [0, 1] window [3, 3] low [0, 1] high [0, 1] : tensor<9x28x32xi32> -> tensor<7x28x32xi32>
  return %0 : tensor<7x28x32xi32>
}

// -----

// A row that is shorter than a group goes pixel by pixel.
// CHECK-LABEL: func.func @dynamic_rows(
// CHECK:         scf.if
// CHECK:           memref.store
// CHECK-NEXT:      scf.reduce
// CHECK:         else
// CHECK-COUNT-4:   memref.store
// CHECK-NOT:       memref.store
func.func @dynamic_rows(%x: tensor<9x?x32xi32>) -> tensor<7x?x32xi32> {
  %0 = tx.pool sum %x axes [0, 1] window [3, 3] low [0, 1] : tensor<9x?x32xi32> -> tensor<7x?x32xi32>
  return %0 : tensor<7x?x32xi32>
}

// -----

// CHECK-LABEL: func.func @windows_do_not_overlap(
// CHECK:         memref.store
// CHECK-NEXT:    scf.reduce
func.func @windows_do_not_overlap(%x: tensor<8x28x32xi32>) -> tensor<4x14x32xi32> {
  %0 = tx.pool sum %x axes [0, 1] window [2, 2] strides [2, 2] : tensor<8x28x32xi32> -> tensor<4x14x32xi32>
  return %0 : tensor<4x14x32xi32>
}

// -----

// Three bands of seven rows, in four blocks of channels, have three groups in a row.
// CHECK-LABEL: func.func @many_channels_go_by_blocks(
// CHECK:         arith.constant 252 : index
// CHECK:         arith.cmpi slt, %{{.+}}, %c20{{.*}} : index
// CHECK-NEXT:    scf.if
// CHECK-NOT:     memref.prefetch
func.func @many_channels_go_by_blocks(%x: tensor<22x21x256xi32>) -> tensor<20x21x256xi32> {
  %0 = tx.pool sum %x axes [0, 1] window [3, 3] low [0, 1] high [0, 1] : tensor<22x21x256xi32> -> tensor<20x21x256xi32>
  return %0 : tensor<20x21x256xi32>
}

// -----

// CHECK-LABEL: func.func @few_channels_go_whole(
// CHECK:         arith.constant 60 : index
// CHECK-NOT:     scf.if
func.func @few_channels_go_whole(%x: tensor<22x21x96xi32>) -> tensor<20x21x96xi32> {
  %0 = tx.pool sum %x axes [0, 1] window [3, 3] low [0, 1] high [0, 1] : tensor<22x21x96xi32> -> tensor<20x21x96xi32>
  return %0 : tensor<20x21x96xi32>
}
