// The correct rules fire and pass.
// RUN: planted-opt %s --tx-check-rewrites --planted -o %t.out 2> %t.log
// RUN: FileCheck %s --input-file=%t.log --check-prefix=CORRECT --implicit-check-not=error

// The faulty ones are named, and no output is left.
// RUN: rm %t.out
// RUN: not planted-opt %s --verify-each=false --tx-check-rewrites --planted --faulty \
// RUN:   --split-input-file -o %t.out 2> %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir
// RUN: not test -e %t.out

// The report parses, and its functions show the same faults again.
// RUN: not planted-opt %t.mlir --tx-check-rewrites --planted --faulty 2>&1 \
// RUN:   | grep -c 'error: .* is wrong on' | FileCheck %s --check-prefix=AGAIN
// AGAIN: {{^}}13{{$}}

// CORRECT:      passed  failed unchecked  rule
// CORRECT-NEXT: 1 0 0 BroadcastIota
// CORRECT-NEXT: 1 0 0 CancelPadAndCrop<tx::SliceOp, tx::PadOp>
// CORRECT-NEXT: 1 0 0 DropAddOfZero
// CORRECT-NEXT: 1 0 0 DropRoundingUnderCast
// CORRECT-NEXT: 1 0 0 DropSameTypeReshape
// CORRECT-NEXT: 1 0 0 DropSameTypeSlice
// CORRECT-NEXT: 1 0 0 DropWrapNegative
// CORRECT-NEXT: 1 0 0 InvertComposition
// CORRECT-NEXT: 1 0 0 LowerReversal
// CORRECT-NEXT: 1 0 0 ResizeWholeCrop
// CORRECT-NEXT: 1 0 0 SampleOneImage
// CORRECT-NEXT: 1 0 0 TileBeforeTranspose
// CORRECT-NEXT: 1 0 0 fold of toy.squeeze
// CORRECT-NEXT: 13 0 0 in all

// CHECK:      error: fold of toy.squeeze is wrong on toy.squeeze at {{.*}}planted.mlir
// CHECK-NEXT: result 0 was f32, and is now 1xf32
func.func @reshape_across_ranks(%one: tensor<1xf32>, %x: tensor<2xf32>) -> (tensor<f32>, tensor<2xf32>) {
  %0 = "toy.squeeze"(%one) : (tensor<1xf32>) -> tensor<f32>
  %1 = tx.neg %0 : tensor<f32>
  %2 = "toy.squeeze"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %1, %2 : tensor<f32>, tensor<2xf32>
}

// -----

// CHECK:      error: LowerReversal is wrong on tx.strided_slice
// CHECK-NEXT: result 0 was 3xf32, and is now 2xf32
func.func @backward_slice(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.strided_slice %x begin [0] end [0] strides [-1] begin_mask 1 end_mask 1 : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Every coordinate is an integer, so only special values tell the two apart.
// CHECK:      error: ResizeWholeCrop is wrong on tx.crop_and_resize
// CHECK-NEXT: element {{[0-9]+}} of result 0 was
func.func @upper_tap(%x: tensor<1x5x5x1xf32>) -> tensor<1x3x3x1xf32> {
  %box = tx.constant dense<[[0.0, 0.0, 1.0, 1.0]]> : tensor<1x4xf32>
  %which = tx.constant dense<0> : tensor<1xi32>
  %0 = tx.crop_and_resize %x, %box, %which linear axes [1, 2] to [3, 3] : tensor<1x5x5x1xf32>, tensor<1x4xf32>, tensor<1xi32> -> tensor<1x3x3x1xf32>
  return %0 : tensor<1x3x3x1xf32>
}

// -----

// CHECK:      error: InvertComposition is wrong on tx.invert_permutation
// CHECK-NEXT: element {{[0-9]+}} of result 0 was
func.func @permutations(%p: tensor<9xi64>, %q: tensor<9xi64>) -> tensor<9xi64> {
  %0 = tx.invert_permutation %p : tensor<9xi64>
  %1 = tx.gather %0[%q] axis 0 : tensor<9xi64>, tensor<9xi64> -> tensor<9xi64>
  %2 = tx.invert_permutation %1 : tensor<9xi64>
  return %2 : tensor<9xi64>
}

// -----

// CHECK:      error: SampleOneImage is wrong on tx.slice
// CHECK-NEXT: element {{[0-9]+}} of result 0 was
func.func @grid_batch(%x: tensor<2x1x3x3xf32>, %grid: tensor<2x2x2x2xf32>) -> tensor<1x1x2x2xf32> {
  %0 = tx.grid_sample %x, %grid linear zeros axes [2, 3] : tensor<2x1x3x3xf32>, tensor<2x2x2x2xf32> -> tensor<2x1x2x2xf32>
  %1 = tx.slice %0 [1, 0, 0, 0] [1, 1, 2, 2] [1, 1, 1, 1] : tensor<2x1x2x2xf32> -> tensor<1x1x2x2xf32>
  return %1 : tensor<1x1x2x2xf32>
}

// -----

// CHECK:      error: DropRoundingUnderCast is wrong on tx.cast
// CHECK-NEXT: element {{[0-9]+}} of result 0 was -
func.func @floor_as_trunc(%x: tensor<4xf32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %0 = tx.floor %x : tensor<4xf32>
  %1 = tx.cast %0 : tensor<4xf32> -> tensor<4xi32>
  %2 = tx.trunc %x : tensor<4xf32>
  %3 = tx.cast %2 : tensor<4xf32> -> tensor<4xi32>
  return %1, %3 : tensor<4xi32>, tensor<4xi32>
}

// -----

// CHECK:      error: DropSameTypeReshape is wrong on tx.reshape
// CHECK-NEXT: result 0 was {{[0-9]+x[0-9]+}}xf32, and is now
func.func @two_dynamic_sizes(%x: tensor<?x?xf32>, %y: tensor<?x2xf32>, %m: index, %n: index) -> (tensor<?x?xf32>, tensor<?x2xf32>) {
  %0 = tx.reshape %x to [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.reshape %y to [%m, 2] : tensor<?x2xf32> -> tensor<?x2xf32>
  return %0, %1 : tensor<?x?xf32>, tensor<?x2xf32>
}

// -----

// CHECK:      error: DropSameTypeSlice is wrong on tx.slice
// CHECK-NEXT: element 0 of result 0 was
// CHECK-NEXT: module {
// CHECK-NEXT: // %arg0 = dense<[{{.*}}]> : tensor<4xi8>
// CHECK-NEXT: func.func @before(%arg0: tensor<4xi8>) -> tensor<4xi8> {
// CHECK-NEXT:   tx.slice %arg0 [3] [4] [-1]
// CHECK-NEXT:   return
// CHECK-NEXT: }
// CHECK:      func.func @after(%arg0: tensor<4xi8>) -> tensor<4xi8> {
// CHECK-NEXT:   return %arg0
func.func @step_ignored(%x: tensor<4xi8>, %start: index) -> (tensor<4xi8>, tensor<4xi8>) {
  %0 = tx.slice %x [3] [4] [-1] : tensor<4xi8> -> tensor<4xi8>
  %1 = tx.slice %x [%start] [4] [1] : tensor<4xi8> -> tensor<4xi8>
  return %0, %1 : tensor<4xi8>, tensor<4xi8>
}

// -----

// CHECK:      error: TileBeforeTranspose is wrong on tx.tile
// CHECK-NEXT: result 0 was 6x3x3xf16, and is now 3x6x3xf16
func.func @inverse_permutation(%x: tensor<?x?x?xf16>) -> tensor<?x?x?xf16> {
  %0 = tx.transpose %x [1, 2, 0] : tensor<?x?x?xf16> -> tensor<?x?x?xf16>
  %1 = tx.tile %0 [2, 1, 1] : tensor<?x?x?xf16> -> tensor<?x?x?xf16>
  return %1 : tensor<?x?x?xf16>
}

// -----

// CHECK:      error: BroadcastIota is wrong on tx.broadcast
// CHECK-NEXT: element 3 of result 0 was 1 : i32, and is now 0 : i32
func.func @iota_axis(%m: index, %n: index) -> tensor<?x3x?xi32> {
  %0 = tx.iota [3, %n] axis 0 : tensor<3x?xi32>
  %1 = tx.broadcast %0 to [%m, 3, %n] axes [1, 2] : tensor<3x?xi32> -> tensor<?x3x?xi32>
  return %1 : tensor<?x3x?xi32>
}

// -----

// CHECK:      error: DropAddOfZero is wrong on tx.add
// CHECK-NEXT: was 0.000000e+00 : f32, and is now -0.000000e+00 : f32
func.func @sign_of_zero(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %zero = tx.constant dense<0.0> : tensor<8xf32>
  %negative = tx.constant dense<-0.0> : tensor<8xf32>
  %0 = tx.add %x, %zero : tensor<8xf32>
  %1 = tx.add %x, %negative : tensor<8xf32>
  return %0, %1 : tensor<8xf32>, tensor<8xf32>
}

// -----

// CHECK:      error: CancelPadAndCrop<tx::PadOp, tx::SliceOp> is wrong on tx.pad
// CHECK-NEXT: element 0 of result 0 was
func.func @crop_then_pad(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tx.slice %x [1] [3] [1] : tensor<4xf32> -> tensor<3xf32>
  %1 = tx.pad %0 edge low [1] high [0] : tensor<3xf32> -> tensor<4xf32>
  %2 = tx.pad %x edge low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  %3 = tx.slice %2 [1] [4] [1] : tensor<5xf32> -> tensor<4xf32>
  return %1, %3 : tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK:      error: DropWrapNegative is wrong on tx.gather
// CHECK-NEXT: a valid run now fails: tx.gather
func.func @negative_indices(%x: tensor<5xf32>, %i: tensor<3xi32>, %n: index) -> (tensor<3xf32>, tensor<?xf32>) {
  %0 = tx.gather %x[%i] axis 0 wrap_negative : tensor<5xf32>, tensor<3xi32> -> tensor<3xf32>
  %iota = tx.iota [%n] axis 0 : tensor<?xi32>
  %1 = tx.gather %x[%iota] axis 0 wrap_negative : tensor<5xf32>, tensor<?xi32> -> tensor<?xf32>
  return %0, %1 : tensor<3xf32>, tensor<?xf32>
}

// Nothing else is blamed.
// CHECK: {{[0-9]+}} 13 0 in all
