// RUN: tensor-opt %s --tx-raise | FileCheck %s

// CHECK-LABEL: @transpose
// CHECK-NEXT:    tx.transpose %arg0 [1, 2, 0]
func.func @transpose(%x: tensor<?x3x4xf32>) -> tensor<3x4x?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3x4xf32>
  %e = tensor.empty(%n) : tensor<3x4x?xf32>
  %0 = linalg.transpose ins(%x : tensor<?x3x4xf32>) outs(%e : tensor<3x4x?xf32>) permutation = [1, 2, 0]
  return %0 : tensor<3x4x?xf32>
}

// CHECK-LABEL: @broadcast
// CHECK-NEXT:    tx.broadcast %arg0 to [%arg1, 4] axes [1]
func.func @broadcast(%x: tensor<4xf32>, %n: index) -> tensor<?x4xf32> {
  %e = tensor.empty(%n) : tensor<?x4xf32>
  %0 = linalg.broadcast ins(%x : tensor<4xf32>) outs(%e : tensor<?x4xf32>) dimensions = [0]
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @copy
// CHECK-NEXT:    %[[Y:.*]] = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @copy(%x: tensor<4xf32>, %e: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.copy ins(%x : tensor<4xf32>) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @fill
// CHECK-NEXT:    %[[V:.*]] = tx.constant dense<7> : tensor<i8>
// CHECK-NEXT:    tx.broadcast %[[V]] to [0, %arg0] axes []
func.func @fill(%n: index) -> tensor<0x?xi8> {
  %v = arith.constant 7 : i8
  %e = tensor.empty(%n) : tensor<0x?xi8>
  %0 = linalg.fill ins(%v : i8) outs(%e : tensor<0x?xi8>) -> tensor<0x?xi8>
  return %0 : tensor<0x?xi8>
}

// CHECK-LABEL: @outer_scalar
// CHECK-NEXT:    %[[V:.*]] = tensor.from_elements %arg0
// CHECK-NEXT:    tx.broadcast %[[V]] to [3] axes []
func.func @outer_scalar(%v: f32, %e: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<3xf32>) {
  ^bb0(%o: f32):
    linalg.yield %v : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @every_kind_of_subscript
// CHECK-NEXT:    %[[S:.*]] = tx.slice %arg0 [4, 2, 1] [5, 1, 3] [-1, 1, 2]
// CHECK-NEXT:    %[[R:.*]] = tx.reshape %[[S]] to [5, 3]
// CHECK-NEXT:    %[[T:.*]] = tx.transpose %[[R]] [1, 0]
// CHECK-NEXT:    tx.broadcast %[[T]] to [3, 7, 5] axes [0, 2]
func.func @every_kind_of_subscript(%x: tensor<5x4x6xf32>, %e: tensor<3x7x5xf32>) -> tensor<3x7x5xf32> {
  %0 = linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (4 - k, 2, 2 * i + 1)>, affine_map<(i, j, k) -> (i, j, k)>],
    iterator_types = ["parallel", "parallel", "parallel"]
  } ins(%x : tensor<5x4x6xf32>) outs(%e : tensor<3x7x5xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<3x7x5xf32>
  return %0 : tensor<3x7x5xf32>
}

// CHECK-LABEL: @diagonal_stays
// CHECK-NEXT:    linalg.generic
func.func @diagonal_stays(%x: tensor<4x4xf32>, %e: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<4x4xf32>) outs(%e : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @window_stays
// CHECK-NEXT:    linalg.generic
func.func @window_stays(%x: tensor<4xf32>, %e: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4xf32>) outs(%e : tensor<3x2xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: @partial_write_stays
// CHECK-NEXT:    linalg.generic
func.func @partial_write_stays(%x: tensor<2xf32>, %e: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<2xf32>) outs(%e : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @side_effect_stays
// CHECK-NEXT:    linalg.generic
func.func @side_effect_stays(%x: tensor<4xi1>) -> tensor<4xi1> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<4xi1>) outs(%x : tensor<4xi1>) {
  ^bb0(%a: i1, %o: i1):
    cf.assert %a, "false"
    linalg.yield %a : i1
  } -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: @arithmetic_and_buffers_stay
// CHECK-NEXT:    linalg.copy
// CHECK-NEXT:    linalg.add
// CHECK-NEXT:    linalg.copy
func.func @arithmetic_and_buffers_stay(%x: tensor<4xf16>, %e: tensor<4xf32>, %a: memref<4xf32>, %b: memref<4xf32>) -> tensor<4xf32> {
  %0 = linalg.copy ins(%x : tensor<4xf16>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.add ins(%0, %0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  linalg.copy ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return %1 : tensor<4xf32>
}
