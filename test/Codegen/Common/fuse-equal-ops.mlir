// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" -o %t
// RUN: tensor-opt %t --tx-fuse -o %t.ours
// RUN: tensor-opt %t --cse --tx-fuse | diff - %t.ours
// RUN: FileCheck %s --input-file=%t.ours --implicit-check-not=linalg.generic

// The second pair is equal only once the first is merged, and then they fuse.
// CHECK-LABEL:   @equal_chains_merge(
// CHECK:           linalg.generic
// CHECK:           return %[[BOTH:.+]], %[[BOTH]] :
func.func @equal_chains_merge(%x: tensor<8xf32>, %i: tensor<8xi64>) -> (tensor<8xf32>, tensor<8xf32>) {
  %a = tx.gather %x[%i] axis 0 : tensor<8xf32>, tensor<8xi64> -> tensor<8xf32>
  %b = tx.gather %x[%i] axis 0 : tensor<8xf32>, tensor<8xi64> -> tensor<8xf32>
  %c = tx.gather %a[%i] axis 0 : tensor<8xf32>, tensor<8xi64> -> tensor<8xf32>
  %d = tx.gather %b[%i] axis 0 : tensor<8xf32>, tensor<8xi64> -> tensor<8xf32>
  return %c, %d : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL:   @other_sources_at_one_depth_stay(
// CHECK-COUNT-2:   linalg.generic
func.func @other_sources_at_one_depth_stay(%x: tensor<8xf32>, %y: tensor<8xf32>, %i: tensor<8xi64>)
    -> (tensor<8xf32>, tensor<8xf32>) {
  %a = tx.gather %x[%i] axis 0 : tensor<8xf32>, tensor<8xi64> -> tensor<8xf32>
  %b = tx.gather %y[%i] axis 0 : tensor<8xf32>, tensor<8xi64> -> tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}
