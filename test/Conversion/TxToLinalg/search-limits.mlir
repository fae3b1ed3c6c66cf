// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu | FileCheck %s

// CHECK-LABEL: @first_rows_through_a_branch(
// CHECK: arith.minsi %arg2, %c77
func.func @first_rows_through_a_branch(%boxes: tensor<1x?x4xf32>, %scores: tensor<1x1x?xf32>, %limit: index,
    %iou: f64, %any: i1, %other: tensor<?xi64>) -> tensor<?xi64> {
  %c0 = arith.constant 0 : index
  %c77 = arith.constant 77 : index
  %kept = scf.if %any -> tensor<?xi64> {
    %0 = tx.nms %boxes, %scores limit %limit iou %iou : tensor<1x?x4xf32>, tensor<1x1x?xf32> -> tensor<?x3xi64>
    %n = tensor.dim %0, %c0 : tensor<?x3xi64>
    %1 = tx.slice %0 [0, 2] [%n, 1] [1, 1] : tensor<?x3xi64> -> tensor<?x1xi64>
    %2 = tx.reshape %1 to [%n] : tensor<?x1xi64> -> tensor<?xi64>
    scf.yield %2 : tensor<?xi64>
  } else {
    scf.yield %other : tensor<?xi64>
  }
  %count = tensor.dim %kept, %c0 : tensor<?xi64>
  %k = arith.minsi %count, %c77 : index
  %first = tx.slice %kept [0] [%k] [1] : tensor<?xi64> -> tensor<?xi64>
  return %first : tensor<?xi64>
}

// CHECK-LABEL: @count_is_used_too(
// CHECK-NOT: arith.minsi %arg2, %c77
// CHECK: return
func.func @count_is_used_too(%boxes: tensor<1x?x4xf32>, %scores: tensor<1x1x?xf32>, %limit: index, %iou: f64)
    -> (tensor<?x3xi64>, index) {
  %c0 = arith.constant 0 : index
  %c77 = arith.constant 77 : index
  %0 = tx.nms %boxes, %scores limit %limit iou %iou : tensor<1x?x4xf32>, tensor<1x1x?xf32> -> tensor<?x3xi64>
  %n = tensor.dim %0, %c0 : tensor<?x3xi64>
  %k = arith.minsi %n, %c77 : index
  %1 = tx.slice %0 [0, 0] [%k, 3] [1, 1] : tensor<?x3xi64> -> tensor<?x3xi64>
  return %1, %n : tensor<?x3xi64>, index
}

// CHECK-LABEL: @every_other_row(
// CHECK-NOT: arith.minsi %arg2, %c77
// CHECK: return
func.func @every_other_row(%boxes: tensor<1x?x4xf32>, %scores: tensor<1x1x?xf32>, %limit: index, %iou: f64)
    -> tensor<?x3xi64> {
  %c0 = arith.constant 0 : index
  %c77 = arith.constant 77 : index
  %0 = tx.nms %boxes, %scores limit %limit iou %iou : tensor<1x?x4xf32>, tensor<1x1x?xf32> -> tensor<?x3xi64>
  %n = tensor.dim %0, %c0 : tensor<?x3xi64>
  %k = arith.minsi %n, %c77 : index
  %1 = tx.slice %0 [0, 0] [%k, 3] [2, 1] : tensor<?x3xi64> -> tensor<?x3xi64>
  return %1 : tensor<?x3xi64>
}
