// The verifier accepts what a wrong rule leaves. The checker does not.
// RUN: acme-opt "%s" --test-wrong-rule
// RUN: not acme-opt "%s" --test-wrong-rule --tx-check-rewrites 2>&1 | FileCheck "%s"

// CHECK: error: DropSameTypeRotation is wrong on acme.rotate
// CHECK: func.func @before
// CHECK: func.func @after
// CHECK: 0 1 0 DropSameTypeRotation
func.func @main(%x: tensor<2x3x1xi8>) -> tensor<2x3x1xi8> {
  %y = acme.rotate %x by 2 : tensor<2x3x1xi8> -> tensor<2x3x1xi8>
  return %y : tensor<2x3x1xi8>
}
