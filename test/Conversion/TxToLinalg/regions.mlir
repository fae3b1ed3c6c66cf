// RUN: tensor-opt %s --convert-tx-to-linalg | FileCheck %s

// CHECK-LABEL: @choice_of_a_tensor_is_a_branch(
// CHECK-NEXT:    scf.if %arg0 -> (tensor<?xi8>)
// CHECK-NEXT:      scf.yield %arg1
// CHECK-NEXT:    } else {
// CHECK-NEXT:      scf.yield %arg2
func.func @choice_of_a_tensor_is_a_branch(%c: i1, %x: tensor<?xui8>, %y: tensor<?xui8>) -> tensor<?xui8> {
  %0 = arith.select %c, %x, %y : tensor<?xui8>
  return %0 : tensor<?xui8>
}

// CHECK-LABEL: @choice_of_each_element_stays(
// CHECK-NEXT:    arith.select
func.func @choice_of_each_element_stays(%c: tensor<?xi1>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.select %c, %x, %y : tensor<?xi1>, tensor<?xf32>
  return %0 : tensor<?xf32>
}
