// RUN: tensor-opt %s --tx-raise | FileCheck %s

// CHECK-LABEL: @collapse_dynamic
// CHECK-SAME:    (%[[X:.*]]: tensor
// CHECK:         %[[N:.*]] = tensor.dim %[[X]]
// CHECK:         %[[M:.*]] = arith.muli %[[N]], %c3
// CHECK-NEXT:    tx.reshape %[[X]] to [%[[M]], 4]
func.func @collapse_dynamic(%x: tensor<?x3x4xf32>) -> tensor<?x4xf32> {
  %0 = tensor.collapse_shape %x [[0, 1], [2]] : tensor<?x3x4xf32> into tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @expand
// CHECK-NEXT:    tx.reshape %arg0 to [%arg1, 2]
func.func @expand(%x: tensor<?xui8>, %n: index) -> tensor<?x2xui8> {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [%n, 2] : tensor<?xui8> into tensor<?x2xui8>
  return %0 : tensor<?x2xui8>
}

// CHECK-LABEL: @reshape_by_elements
// CHECK-NEXT:    tx.reshape %arg0 to [%arg1, %arg1]
func.func @reshape_by_elements(%x: tensor<?xf32>, %n: index) -> tensor<?x?xf32> {
  %shape = tensor.from_elements %n, %n : tensor<2xindex>
  %0 = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_by_tensor
// CHECK:         %[[E:.*]] = tensor.extract %arg1[%c0]
// CHECK-NEXT:    %[[N:.*]] = arith.index_cast %[[E]]
// CHECK-NEXT:    tx.reshape %arg0 to [%[[N]]]
func.func @reshape_by_tensor(%x: tensor<?x2xf32>, %shape: tensor<1xi32>) -> tensor<?xf32> {
  %0 = tensor.reshape %x(%shape) : (tensor<?x2xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @reshape_to_another_count_stays
// CHECK-NEXT:    arith.constant
// CHECK-NEXT:    tensor.reshape
func.func @reshape_to_another_count_stays(%x: tensor<6xf32>) -> tensor<?xf32> {
  %shape = arith.constant dense<5> : tensor<1xindex>
  %0 = tensor.reshape %x(%shape) : (tensor<6xf32>, tensor<1xindex>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @slice_that_drops_an_axis
// CHECK-NEXT:    %[[S:.*]] = tx.slice %arg0 [2, %arg1] [1, %arg2] [1, -2]
// CHECK-NEXT:    tx.reshape %[[S]] to [%arg2]
func.func @slice_that_drops_an_axis(%x: tensor<5x?xf32>, %i: index, %n: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %x[2, %i] [1, %n] [1, -2] : tensor<5x?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @slice_with_zero_stride_stays
// CHECK-NEXT:    tensor.extract_slice
func.func @slice_with_zero_stride_stays(%x: tensor<5xf32>) -> tensor<3xf32> {
  %0 = tensor.extract_slice %x[1] [3] [0] : tensor<5xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @foreign_types_stay
// CHECK-NOT:     tx.
func.func @foreign_types_stay(%a: tensor<4xindex>, %b: tensor<4xi4>, %c: tensor<4xf32, "tag">, %d: tensor<*xf32>, %s: tensor<1xindex>)
    -> (tensor<2xindex>, tensor<2xi4>, tensor<2xf32, "tag">, tensor<?xf32>, tensor<?xf32>) {
  %0 = tensor.extract_slice %a[0] [2] [1] : tensor<4xindex> to tensor<2xindex>
  %1 = tensor.extract_slice %b[0] [2] [1] : tensor<4xi4> to tensor<2xi4>
  %2 = tensor.extract_slice %c[0] [2] [1] : tensor<4xf32, "tag"> to tensor<2xf32, "tag">
  %3 = tensor.reshape %d(%s) : (tensor<*xf32>, tensor<1xindex>) -> tensor<?xf32>
  %4 = tensor.reshape %c(%s) : (tensor<4xf32, "tag">, tensor<1xindex>) -> tensor<?xf32>
  return %0, %1, %2, %3, %4 : tensor<2xindex>, tensor<2xi4>, tensor<2xf32, "tag">, tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @pad_by_inner_constant
// CHECK-NEXT:    %[[V:.*]] = tx.constant dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT:    tx.pad %arg0 constant %[[V]] low [1] high [%arg1]
func.func @pad_by_inner_constant(%x: tensor<4xf32>, %n: index) -> tensor<?xf32> {
  %0 = tensor.pad %x low[1] high[%n] {
  ^bb0(%i: index):
    %one = arith.constant 1.0 : f32
    tensor.yield %one : f32
  } : tensor<4xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @pad_by_scalar
// CHECK-NEXT:    %[[V:.*]] = tensor.from_elements %arg1 : tensor<f32>
// CHECK-NEXT:    tx.pad %arg0 constant %[[V]] low [1] high [0]
func.func @pad_by_scalar(%x: tensor<4xf32>, %v: f32) -> tensor<5xf32> {
  %0 = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: @varying_negative_and_nofold_pads_stay
// CHECK-NOT:     {{tx\.|from_elements}}
func.func @varying_negative_and_nofold_pads_stay(%x: tensor<4xi32>, %v: i32) -> (tensor<5xi32>, tensor<3xi32>, tensor<4xi32>) {
  %0 = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    %k = arith.index_cast %i : index to i32
    tensor.yield %k : i32
  } : tensor<4xi32> to tensor<5xi32>
  %1 = tensor.pad %x low[-1] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : i32
  } : tensor<4xi32> to tensor<3xi32>
  %2 = tensor.pad %x nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : i32
  } : tensor<4xi32> to tensor<4xi32>
  return %0, %1, %2 : tensor<5xi32>, tensor<3xi32>, tensor<4xi32>
}

// CHECK-LABEL: @concat_keeps_its_type
// CHECK-NEXT:    tx.concat %arg0, %arg1 axis 0 : tensor<0xi1>, tensor<?xi1> -> tensor<7xi1>
func.func @concat_keeps_its_type(%x: tensor<0xi1>, %y: tensor<?xi1>) -> tensor<7xi1> {
  %0 = tensor.concat dim(0) %x, %y : (tensor<0xi1>, tensor<?xi1>) -> tensor<7xi1>
  return %0 : tensor<7xi1>
}

// CHECK-LABEL: @splat
// CHECK-NEXT:    %[[V:.*]] = tensor.from_elements %arg0
// CHECK-NEXT:    tx.broadcast %[[V]] to [2, %arg1] axes []
func.func @splat(%v: f32, %n: index) -> tensor<2x?xf32> {
  %0 = tensor.splat %v[%n] : tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: @gather_by_constant
// CHECK-NEXT:    %[[C:.*]] = tx.constant dense<{{.*}}> : tensor<2x1xi64>
// CHECK-NEXT:    %[[I:.*]] = tx.reshape %[[C]] to [2]
// CHECK-NEXT:    %[[G:.*]] = tx.gather %arg0[%[[I]]] axis 1
// CHECK-NEXT:    tx.transpose %[[G]] [1, 0]
func.func @gather_by_constant(%x: tensor<3x8xf32>) -> tensor<2x3xf32> {
  %i = arith.constant dense<[[5], [1]]> : tensor<2x1xindex>
  %0 = tensor.gather %x[%i] gather_dims([1]) : (tensor<3x8xf32>, tensor<2x1xindex>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @gather_by_cast_integers
// CHECK-NEXT:    %[[I:.*]] = tx.reshape %arg1 to [2]
// CHECK-NEXT:    tx.gather %arg0[%[[I]]] axis 0
func.func @gather_by_cast_integers(%x: tensor<8xf32>, %k: tensor<2x1xi32>) -> tensor<2xf32> {
  %i = arith.index_cast %k : tensor<2x1xi32> to tensor<2x1xindex>
  %0 = tensor.gather %x[%i] gather_dims([0]) : (tensor<8xf32>, tensor<2x1xindex>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @gather_by_index_tensor_stays
// CHECK-NEXT:    tensor.gather
func.func @gather_by_index_tensor_stays(%x: tensor<8xf32>, %i: tensor<2x1xindex>) -> tensor<2xf32> {
  %0 = tensor.gather %x[%i] gather_dims([0]) : (tensor<8xf32>, tensor<2x1xindex>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @other_ops_are_neither_folded_nor_erased
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    arith.constant
// CHECK-NEXT:    tensor.dim
func.func @other_ops_are_neither_folded_nor_erased(%x: tensor<8xf32>) -> index {
  %unused = tensor.empty() : tensor<2xf32>
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %x, %c0 : tensor<8xf32>
  return %0 : index
}
