// IREE interprets or miscompiles a `tensor.insert`, so these ops are kernels.
// RUN: tensor-opt %s --convert-tx-to-linalg | mlir-opt --canonicalize --cse \
// RUN:   | FileCheck %s --implicit-check-not=tensor.insert --implicit-check-not=tx.ascending
// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu | FileCheck %s --check-prefix=CPU

// CHECK-LABEL: @sort_merges(
// CHECK:         scf.for
// CHECK:           linalg.generic
func.func @sort_merges(%x: tensor<3x100xf32>) -> tensor<3x100xi64> {
  %0 = tx.sort largest %x axis 1 : tensor<3x100xf32> -> tensor<3x100xi64>
  return %0 : tensor<3x100xi64>
}

// CHECK-LABEL: @scan_adds_in_f64(
// CHECK:         linalg.generic
// CHECK:           arith.addf {{.+}} : f64
func.func @scan_adds_in_f64(%x: tensor<20x30xf32>) -> tensor<20x30xf32> {
  %0 = tx.scan sum %x axis 0 : tensor<20x30xf32>
  return %0 : tensor<20x30xf32>
}

// CHECK-LABEL: @scatter_notes_the_last_updates(
// CHECK:         linalg.generic {{.+}} : tensor<9xi32>
func.func @scatter_notes_the_last_updates(%x: tensor<9x3xf32>, %i: tensor<20x1xi32>, %u: tensor<20x3xf32>) -> tensor<9x3xf32> {
  %0 = tx.scatter_nd replace %x[%i], %u : tensor<9x3xf32>, tensor<20x1xi32>, tensor<20x3xf32> -> tensor<9x3xf32>
  return %0 : tensor<9x3xf32>
}

// CHECK-LABEL: @unique_inverts_its_order(
// CHECK:         linalg.generic {{.+}} : tensor<50xi32>
func.func @unique_inverts_its_order(%x: tensor<50x2xf32>) -> tensor<50xi64> {
  %0 = tx.unique %x axis 0 : tensor<50x2xf32> -> tensor<50xi64>
  return %0 : tensor<50xi64>
}

// CHECK-LABEL: @nms_works_in_rounds(
// CHECK:         scf.while
// CHECK:           iterator_types = ["parallel", "parallel", "reduction"]
// CHECK:           arith.divf {{.+}} : f32
func.func @nms_works_in_rounds(%b: tensor<?x?x4xf32>, %s: tensor<?x?x?xf32>, %k: index, %t: f64) -> tensor<?x3xi64> {
  %0 = tx.nms %b, %s limit %k iou %t above %t : tensor<?x?x4xf32>, tensor<?x?x?xf32> -> tensor<?x3xi64>
  return %0 : tensor<?x3xi64>
}

// IREE needs the bound.
// CHECK-LABEL: @count_has_a_bound(
// CHECK:         %[[READ:.+]] = arith.maxsi %{{.+}}, %c0 : index
// CHECK-NEXT:    %[[COUNT:.+]] = arith.minsi %[[READ]], %c50 : index
// CHECK:         tensor.empty(%[[COUNT]]) : tensor<?x1xi64>
func.func @count_has_a_bound(%x: tensor<50xi1>) -> tensor<?x1xi64> {
  %0 = tx.nonzero %x : tensor<50xi1> -> tensor<?x1xi64>
  return %0 : tensor<?x1xi64>
}

// Stock passes crash on an expansion into two dynamic sizes, but not into one.
// CHECK-LABEL: @two_dynamic_factors(
// CHECK-NOT:     tensor.expand_shape
// CHECK:         linalg.generic
// CPU:           tensor.expand_shape {{.+}} into tensor<?x?xf32>
// CHECK-LABEL: @one_dynamic_factor(
// CHECK:         tensor.expand_shape
func.func @two_dynamic_factors(%x: tensor<?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %0 = tx.reshape %x to [%m, %n] : tensor<?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @one_dynamic_factor(%x: tensor<?xf32>, %m: index) -> tensor<?x4xf32> {
  %0 = tx.reshape %x to [%m, 4] : tensor<?xf32> -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @expm1_keeps_its_digits(
// CHECK-NOT:     math.expm1
// CHECK:         math.log
// CPU:           math.expm1
func.func @expm1_keeps_its_digits(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.expm1 %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
