// What cannot be checked is counted, with the reason, and is no failure.

// RUN: tensor-opt %s --allow-unregistered-dialect --tx-check-rewrites --canonicalize -o %t 2>&1 | FileCheck %s

// CHECK:      passed failed unchecked rule
// CHECK-NEXT: 0 0 1 ComposeReshapes
// CHECK-NEXT: 1 0 1 ComposeTransposes
// CHECK-NEXT: 0 0 1 fold of tensor.extract_slice
// CHECK-NEXT: 1 0 3 in all

// CHECK-NEXT: unchecked: ComposeReshapes (1): no valid input was found
func.func @never_valid(%x: tensor<?x2xf32>, %n: index) -> tensor<7xf32> {
  %0 = tx.reshape %x to [%n] : tensor<?x2xf32> -> tensor<?xf32>
  %1 = tx.reshape %0 to [7] : tensor<?xf32> -> tensor<7xf32>
  return %1 : tensor<7xf32>
}

// CHECK-NEXT: unchecked: ComposeTransposes (1): a tensor is too large
func.func @huge(%x: tensor<2x3x1000000000xf32>) -> tensor<1000000000x2x3xf32> {
  %0 = tx.transpose %x [1, 2, 0] : tensor<2x3x1000000000xf32> -> tensor<3x1000000000x2xf32>
  %1 = tx.transpose %0 [1, 2, 0] : tensor<3x1000000000x2xf32> -> tensor<1000000000x2x3xf32>
  return %1 : tensor<1000000000x2x3xf32>
}

// CHECK-NEXT: unchecked: fold of tensor.extract_slice (1): the interpreter does not know tensor.extract_slice
func.func @unknown(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[0] [4] [1] : tensor<4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// Unknown ops and a loop around a rewrite do not stop its check.
func.func @among_unknown_ops(%n: index) {
  %one = arith.constant 1 : index
  scf.for %i = %one to %n step %one {
    %x = "other.source"() : () -> tensor<2x3x4xf32>
    %0 = tx.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
    %1 = tx.transpose %0 [1, 2, 0] : tensor<3x4x2xf32> -> tensor<4x2x3xf32>
    "other.sink"(%1) : (tensor<4x2x3xf32>) -> ()
  }
  return
}
