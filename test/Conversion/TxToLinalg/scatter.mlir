// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @long_slices_are_kernels(
// CHECK:         cf.assert {{.+}} is out of range for axis 0
// CHECK:         scf.for {{.+}} iter_args(%[[X:.+]] = %arg0)
// CHECK:           %[[ROW:.+]] = linalg.generic
// CHECK:           tensor.insert_slice %[[ROW]] into %[[X]][%{{.+}}, 0] [1, 70000] [1, 1]
func.func @long_slices_are_kernels(%x: tensor<9x70000xf32>, %i: tensor<4x1xi32>, %u: tensor<4x70000xf32>) -> tensor<9x70000xf32> {
  %0 = tx.scatter_nd replace %x[%i], %u : tensor<9x70000xf32>, tensor<4x1xi32>, tensor<4x70000xf32> -> tensor<9x70000xf32>
  return %0 : tensor<9x70000xf32>
}

// CHECK-LABEL: @short_slices_are_loops(
// CHECK:         scf.for
// CHECK:           scf.for {{.+}} iter_args(%[[X:.+]] = %{{.+}})
// CHECK:             tensor.extract %[[X]][
// CHECK:             %[[NEW:.+]] = arith.maxui
// CHECK:             tensor.insert %[[NEW]] into %[[X]][
func.func @short_slices_are_loops(%x: tensor<9x3xui8>, %i: tensor<4x1xi32>, %u: tensor<4x3xui8>) -> tensor<9x3xui8> {
  %0 = tx.scatter_nd max %x[%i], %u : tensor<9x3xui8>, tensor<4x1xi32>, tensor<4x3xui8> -> tensor<9x3xui8>
  return %0 : tensor<9x3xui8>
}

// CHECK-LABEL: @sum_of_booleans_is_or(
// CHECK:         cf.assert {{.+}} is out of range for axis 0
// CHECK:         scf.for
// CHECK:           %[[NEW:.+]] = arith.ori
// CHECK:           tensor.insert %[[NEW]]
func.func @sum_of_booleans_is_or(%x: tensor<9xi1>, %i: tensor<40xi32>, %u: tensor<40xi1>) -> tensor<9xi1> {
  %0 = tx.scatter_elements sum %x[%i], %u axis 0 : tensor<9xi1>, tensor<40xi32>, tensor<40xi1> -> tensor<9xi1>
  return %0 : tensor<9xi1>
}

// CHECK-LABEL: @insert_slice(
// CHECK:         cf.assert {{.+}} is out of range for axis 0
// CHECK:         tensor.insert_slice %arg1 into %arg0[%{{.+}}, 1] [1, 3] [1, 2]
func.func @insert_slice(%x: tensor<?x6xf32>, %u: tensor<1x3xf32>, %i: index) -> tensor<?x6xf32> {
  %0 = tx.insert_slice %u into %x [%i, 1] [5, 2] : tensor<1x3xf32> into tensor<?x6xf32> -> tensor<?x6xf32>
  return %0 : tensor<?x6xf32>
}

// Only an empty update may start there.
// CHECK-LABEL: @insertion_at_the_greatest_start(
// CHECK:         cf.assert
// CHECK-NOT:     tensor.insert_slice
// CHECK:         return %arg0
func.func @insertion_at_the_greatest_start(%x: tensor<5xi8>, %u: tensor<?xi8>) -> tensor<5xi8> {
  %0 = tx.insert_slice %u into %x [9223372036854775807] [1]
      : tensor<?xi8> into tensor<5xi8> -> tensor<5xi8>
  return %0 : tensor<5xi8>
}
