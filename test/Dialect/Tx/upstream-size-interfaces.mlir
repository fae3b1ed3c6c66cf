// RUN: tensor-opt %s --resolve-ranked-shaped-type-result-dims | FileCheck %s --check-prefix=REIFIED
// RUN: tensor-opt %s --pass-pipeline='builtin.module(func.func(affine-simplify-min-max))' \
// RUN:   | FileCheck %s --check-prefix=BOUNDS

// REIFIED-LABEL: @reified
// REIFIED: %[[N:.*]] = tensor.dim %arg0, %c0
// REIFIED: %[[SIZE:.*]] = arith.muli %[[N]], %arg1
// REIFIED-NEXT: return %[[SIZE]]
func.func @reified(%x: tensor<?x4xf32>, %k: index) -> index {
  %c1 = arith.constant 1 : index
  %tiled = tx.tile %x [%k, 1] : tensor<?x4xf32> -> tensor<?x4xf32>
  %t = tx.transpose %tiled [1, 0] : tensor<?x4xf32> -> tensor<4x?xf32>
  %size = tensor.dim %t, %c1 : tensor<4x?xf32>
  return %size : index
}

// BOUNDS-LABEL: @bounded
// BOUNDS: %[[N:.*]] = tensor.dim %arg0
// BOUNDS: %[[OPEN:.*]] = affine.min
// BOUNDS-NEXT: return %[[N]], %[[OPEN]]
func.func @bounded(%x: tensor<?xf32>, %k: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %padded = tx.pad %x edge low [1] high [2] : tensor<?xf32> -> tensor<?xf32>
  %longer = tensor.dim %padded, %c0 : tensor<?xf32>
  %tiled = tx.tile %x [%k] : tensor<?xf32> -> tensor<?xf32>
  %unknown = tensor.dim %tiled, %c0 : tensor<?xf32>
  %a = affine.min affine_map<()[s0, s1] -> (s0, s1)>()[%n, %longer]
  %b = affine.min affine_map<()[s0, s1] -> (s0, s1)>()[%n, %unknown]
  return %a, %b : index, index
}
