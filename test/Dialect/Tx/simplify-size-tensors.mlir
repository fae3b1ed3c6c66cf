// RUN: tensor-opt %s --tx-simplify | FileCheck %s

// Shape, Gather, Unsqueeze, Slice, Mul, Div, Concat, Equal, Where and Reshape.
// CHECK-LABEL: @exported
// CHECK-NOT: {{tx\.|index_cast}}
// CHECK: %[[N:.*]] = tensor.dim %arg0, %c0
// CHECK-NEXT: %[[W:.*]] = tensor.dim %arg0, %c1
// CHECK-NEXT: %[[W3:.*]] = arith.muli %[[W]], %c3
// CHECK-NEXT: tx.reshape %arg0 to [%[[N]], %[[W3]], 2]
// CHECK-NEXT: tensor.cast
// CHECK-NEXT: return
func.func @exported(%x: tensor<?x?x6xf32>) -> tensor<?x?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?x?x6xf32>
  %w = tensor.dim %x, %c1 : tensor<?x?x6xf32>
  %n64 = arith.index_cast %n : index to i64
  %w64 = arith.index_cast %w : index to i64
  %six = arith.constant 6 : i64
  %shape = tensor.from_elements %n64, %w64, %six : tensor<3xi64>
  %first = tx.constant dense<-3> : tensor<i64>
  %batch = tx.gather %shape[%first] axis 0 wrap_negative : tensor<3xi64>, tensor<i64> -> tensor<i64>
  %batch1 = tx.reshape %batch to [1] : tensor<i64> -> tensor<1xi64>
  %width = tx.slice %shape [1] [1] [1] : tensor<3xi64> -> tensor<1xi64>
  %channels = tx.slice %shape [2] [1] [1] : tensor<3xi64> -> tensor<1xi64>
  %two = tx.constant dense<2> : tensor<1xi64>
  %row = tx.mul %width, %channels : tensor<1xi64>
  %half = tx.div %row, %two : tensor<1xi64>
  %list = tx.concat %batch1, %half, %two axis 0 : tensor<1xi64>, tensor<1xi64>, tensor<1xi64> -> tensor<3xi64>
  %minus = tx.constant dense<-1> : tensor<3xi64>
  %ones = tx.constant dense<1> : tensor<3xi64>
  %open = tx.compare eq %list, %minus : tensor<3xi64>, tensor<3xi64> -> tensor<3xi1>
  %sizes = tx.select %open, %ones, %list : tensor<3xi1>, tensor<3xi64>
  %e0 = tensor.extract %sizes[%c0] : tensor<3xi64>
  %e1 = tensor.extract %sizes[%c1] : tensor<3xi64>
  %e2 = tensor.extract %sizes[%c2] : tensor<3xi64>
  %s0 = arith.index_cast %e0 : i64 to index
  %s1 = arith.index_cast %e1 : i64 to index
  %s2 = arith.index_cast %e2 : i64 to index
  %y = tx.reshape %x to [%s0, %s1, %s2] : tensor<?x?x6xf32> -> tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

// A value that passes through i32 still wraps.
// CHECK-LABEL: @narrow
// CHECK: %[[WIDE:.*]] = arith.index_cast %arg0 : index to i64
// CHECK: %[[NARROW:.*]] = arith.trunci %[[WIDE]] : i64 to i32
// CHECK: %[[BACK:.*]] = arith.index_cast %[[NARROW]] : i32 to index
// CHECK: return %[[BACK]]
func.func @narrow(%k: index) -> index {
  %k32 = arith.index_cast %k : index to i32
  %list = tensor.from_elements %k32 : tensor<i32>
  %wide = tx.cast %list : tensor<i32> -> tensor<i64>
  %entry = tensor.extract %wide[] : tensor<i64>
  %back = arith.index_cast %entry : i64 to index
  return %back : index
}

// CHECK-LABEL: @may_fail
// CHECK: tx.gather
// CHECK: tx.gather
// CHECK: tx.div
// CHECK: tx.floor_div
func.func @may_fail(%a: i64, %b: i64, %i: tensor<i64>)
    -> (tensor<i64>, tensor<i64>, tensor<2xi64>, tensor<2xi64>) {
  %list = tensor.from_elements %a, %b : tensor<2xi64>
  %past = tx.constant dense<2> : tensor<i64>
  %twos = tx.constant dense<2> : tensor<2xi64>
  %0 = tx.gather %list[%past] axis 0 : tensor<2xi64>, tensor<i64> -> tensor<i64>
  %1 = tx.gather %list[%i] axis 0 : tensor<2xi64>, tensor<i64> -> tensor<i64>
  %2 = tx.div %twos, %list : tensor<2xi64>
  %3 = tx.floor_div %list, %twos : tensor<2xi64>
  return %0, %1, %2, %3 : tensor<i64>, tensor<i64>, tensor<2xi64>, tensor<2xi64>
}

// CHECK-LABEL: @data
// CHECK: tx.tile
// CHECK: tx.add
func.func @data(%a: i64, %b: i64, %x: tensor<2xi64>) -> (tensor<200xi64>, tensor<2xi64>) {
  %list = tensor.from_elements %a, %b : tensor<2xi64>
  %0 = tx.tile %list [100] : tensor<2xi64> -> tensor<200xi64>
  %1 = tx.add %list, %x : tensor<2xi64>
  return %0, %1 : tensor<200xi64>, tensor<2xi64>
}
