// RUN: tensor-opt %s --convert-tx-to-linalg --allow-unregistered-dialect \
// RUN:   | mlir-opt --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func private @external(
// CHECK-SAME:    tensor<2xi16> {tx.type = tensor<2xui16>})
func.func private @external(tensor<2xui16>)

// CHECK-LABEL: @unsigned(
// CHECK-SAME:    %arg0: tensor<?xi8> {tx.type = tensor<?xui8>}, %arg1: tensor<2xi8>, %arg2: i32 {tx.type = ui32})
// CHECK-SAME:    -> (tensor<?xi8> {tx.type = tensor<?xui8>}, tensor<2xi8>)
// CHECK-NEXT:    return %arg0, %arg1
func.func @unsigned(%x: tensor<?xui8>, %y: tensor<2xi8>, %s: ui32) -> (tensor<?xui8>, tensor<2xi8>) {
  return %x, %y : tensor<?xui8>, tensor<2xi8>
}

// CHECK-LABEL: @constants_keep_their_bits(
// CHECK-NEXT:    arith.constant dense<[1, -1]> : tensor<2xi8>
// CHECK-NEXT:    %[[C:.+]] = arith.constant dense_resource<pair> : tensor<2xi16>
// CHECK-NEXT:    call @external(%[[C]]) : (tensor<2xi16>)
func.func @constants_keep_their_bits() -> tensor<2xui8> {
  %0 = tx.constant dense<[1, 255]> : tensor<2xui8>
  %1 = tx.constant dense_resource<pair> : tensor<2xui16>
  call @external(%1) : (tensor<2xui16>) -> ()
  return %0 : tensor<2xui8>
}

// CHECK-LABEL: @loops_and_tensor_ops_follow(
// CHECK-NOT:     unrealized_conversion_cast
// CHECK:         scf.for {{.+}} -> (tensor<4xi8>)
// CHECK:         tensor.extract_slice {{.+}} to tensor<2xi8>
// CHECK-NEXT:    return
func.func @loops_and_tensor_ops_follow(%x: tensor<4xui8>, %n: index) -> tensor<2xui8> {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> tensor<4xui8> {
    %b = tx.not %a : tensor<4xui8>
    scf.yield %b : tensor<4xui8>
  }
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<4xui8> to tensor<2xui8>
  return %1 : tensor<2xui8>
}

// CHECK-LABEL: @foreign_op_keeps_its_types(
// CHECK:         %[[U:.+]] = builtin.unrealized_conversion_cast %arg0 : tensor<4xi8> to tensor<4xui8>
// CHECK:         %[[F:.+]] = "other.op"(%[[U]]) {kept} : (tensor<4xui8>) -> tensor<4xui8>
// CHECK:         %[[S:.+]] = builtin.unrealized_conversion_cast %[[F]] : tensor<4xui8> to tensor<4xi8>
// CHECK:         linalg.generic {{.+}} ins(%[[S]] :
func.func @foreign_op_keeps_its_types(%x: tensor<4xui8>) -> tensor<4xui8> {
  %0 = "other.op"(%x) {kept} : (tensor<4xui8>) -> tensor<4xui8>
  %1 = tx.not %0 : tensor<4xui8>
  return %1 : tensor<4xui8>
}

// CHECK-LABEL: func.func private @unused_function_survives(%arg0: f32 {other.note}) -> f32
// CHECK-NEXT:    math.exp
func.func private @unused_function_survives(%x: f32 {other.note}) -> f32 {
  %0 = math.exp %x : f32
  return %0 : f32
}

{-#
  dialect_resources: {
    builtin: {
      pair: "0x020000000100FFFF"
    }
  }
#-}
