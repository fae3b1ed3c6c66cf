// RUN: tensor-opt %s --tx-refine-shapes | FileCheck %s --check-prefixes=CHECK,FREE
// RUN: tensor-opt %s --tx-refine-shapes='shape=image=2x?,arg1=?x5' | FileCheck %s --check-prefixes=CHECK,PINNED

// DEFINE: %{refuse} = not tensor-opt %s 2>&1 --tx-refine-shapes
// RUN: %{refuse}='shape=picture=1' | FileCheck %s --check-prefix=NAME
// NAME: error: there is no input 'picture'; the inputs are [image, arg1]
// RUN: %{refuse}='shape=image=1xtwo' | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: error: shape 'image=1xtwo' has 'two' where a size or '?' belongs
// RUN: %{refuse}='shape=image=1' | FileCheck %s --check-prefix=RANK
// RANK: error: input 'image' is 'tensor<?x?xf32>', and cannot be pinned to 'tensor<1xf32>'
// RUN: %{refuse}='shape=image=4000000000x4000000000' | FileCheck %s --check-prefix=HUGE
// HUGE: error: the sizes of input 'image' multiply to more than 2^59
// RUN: %{refuse}='shape=image=2x3,arg1=3x3' | FileCheck %s --check-prefix=CONFLICT
// CONFLICT: error: tx.add fails with the pinned shapes: axis 0 has size 2, but 3 in operand 1
// RUN: %{refuse}='entry=asserts shape=arg0=3' | FileCheck %s --check-prefix=ASSERT
// ASSERT: error: tx.assert fails with the pinned shapes: size 3 is not 4
// RUN: %{refuse}='entry=callee shape=arg0=4' | FileCheck %s --check-prefix=CALLED
// CALLED: error: @callee has callers, so its inputs cannot be pinned
// RUN: %{refuse}='entry=absent' | FileCheck %s --check-prefix=ENTRY
// ENTRY: error: there is no function @absent

// FREE: @main(%arg0: tensor<?x?xf32> {{.*}}, %arg1: tensor<?x?xf32>) -> tensor<?x?xf32>
// PINNED: @main(%arg0: tensor<2x?xf32> {{.*}}, %arg1: tensor<?x5xf32>) -> tensor<5x2xf32>
// PINNED-NOT: tensor.cast
// PINNED: return
func.func @main(%x: tensor<?x?xf32> {tx.name = "image"}, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sum = tx.add %x, %y : tensor<?x?xf32>
  %t = tx.transpose %sum [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %t : tensor<?x?xf32>
}

// CHECK: @pads_to_eight(%arg0: tensor<?xf32>) -> tensor<8xf32>
// CHECK: tx.neg %{{.*}} : tensor<8xf32>
func.func @pads_to_eight(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %rest = arith.subi %c8, %n : index
  %padded = tx.pad %x wrap low [0] high [%rest] : tensor<?xf32> -> tensor<?xf32>
  %y = tx.neg %padded : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK: @callee(%arg0: tensor<4xf32>) -> tensor<?xf32>
func.func @callee(%x: tensor<4xf32>) -> tensor<?xf32> {
  %y = tx.tile %x [2] : tensor<4xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @caller(%x: tensor<4xf32>) -> tensor<?xf32> {
  %y = call @callee(%x) : (tensor<4xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @asserts(%x: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %four = arith.cmpi eq, %n, %c4 : index
  tx.assert %four, "size {} is not 4"(%n)
  return
}
