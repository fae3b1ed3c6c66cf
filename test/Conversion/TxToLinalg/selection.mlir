// Stock mlir-opt does not know tx, so it parses the output only if none is left.
// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu -o %t
// RUN: mlir-opt %t --canonicalize --cse | FileCheck %s

// The loops work in place: nothing is copied.
// RUN: tensor-opt %t --cse --tx-fuse --tx-bufferize --cse --canonicalize | FileCheck %s --check-prefix=BUFFERS --implicit-check-not=memref.copy
// BUFFERS: memref.store

// CHECK-LABEL: @sort_compares_integers(
// CHECK-NOT:     arith.cmpf
// CHECK:         arith.bitcast
// CHECK-NOT:     arith.cmpf
// CHECK:         return
func.func @sort_compares_integers(%x: tensor<?x100xf32>) -> tensor<?x100xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<?x100xf32> -> tensor<?x100xi64>
  return %0 : tensor<?x100xi64>
}

// CHECK-LABEL: @two_sorts(
// CHECK:         bufferization.alloc_tensor() : tensor<2x50xi32>
func.func @two_sorts(%x: tensor<50xi64>) -> (tensor<50xi64>, tensor<50xi64>) {
  %0 = tx.sort largest %x axis 0 : tensor<50xi64> -> tensor<50xi64>
  %1 = tx.sort smallest %x axis 0 : tensor<50xi64> -> tensor<50xi64>
  return %0, %1 : tensor<50xi64>, tensor<50xi64>
}

// CHECK-LABEL: @top_k_cuts_by_2k_minima(
// CHECK:         bufferization.alloc_tensor() : tensor<2x31xi16>
// CHECK:         arith.minsi {{.+}} : vector<16xi16>
func.func @top_k_cuts_by_2k_minima(%x: tensor<1000xf16>) -> tensor<5xi64> {
  %0 = tx.top_k largest %x axis 0 to [5] : tensor<1000xf16> -> tensor<5xi64>
  return %0 : tensor<5xi64>
}

// CHECK-LABEL: @top_k_checks_k(
// CHECK:         cf.assert {{.+}} is out of range for axis 1
func.func @top_k_checks_k(%x: tensor<?x?xf32>, %k: index) -> tensor<?x?xi64> {
  %0 = tx.top_k largest %x axis 1 to [%k] : tensor<?x?xf32> -> tensor<?x?xi64>
  return %0 : tensor<?x?xi64>
}

// CHECK-LABEL: @unique_compares_floats(
// CHECK:         arith.cmpf oeq
func.func @unique_compares_floats(%x: tensor<?x?xf32>) -> tensor<?xi64> {
  %0 = tx.unique %x axis 0 : tensor<?x?xf32> -> tensor<?xi64>
  return %0 : tensor<?xi64>
}

// CHECK-LABEL: @nonzero_counts_first(
// CHECK:         scf.for
// CHECK:         tensor.empty(%{{.+}}) : tensor<?x2xi64>
// CHECK:         tensor.insert
func.func @nonzero_counts_first(%x: tensor<?x?xi1>) -> tensor<?x2xi64> {
  %0 = tx.nonzero %x : tensor<?x?xi1> -> tensor<?x2xi64>
  return %0 : tensor<?x2xi64>
}

// CHECK-LABEL: @nms_filters_before_it_sorts(
// CHECK:         cf.assert {{.+}} is negative
// CHECK:         arith.cmpf ogt, %{{.+}}, %arg3 : f64
// CHECK:         math.ctlz
// CHECK:         scf.while
// CHECK:         arith.divf {{.+}} : vector<16xf32>
func.func @nms_filters_before_it_sorts(%b: tensor<?x?x4xf32>, %s: tensor<?x?x?xf32>, %k: index, %t: f64) -> tensor<?x3xi64> {
  %0 = tx.nms %b, %s limit %k iou %t above %t : tensor<?x?x4xf32>, tensor<?x?x?xf32> -> tensor<?x3xi64>
  return %0 : tensor<?x3xi64>
}
