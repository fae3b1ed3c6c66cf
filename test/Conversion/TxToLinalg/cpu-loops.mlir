// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu -o %t
// RUN: mlir-opt %t --allow-unregistered-dialect --canonicalize --cse | FileCheck %s

// Every marked loop reaches a task.
// RUN: tensor-opt %s --tx-cpu-pipeline --remarks-filter=tx-cpu-share-loops 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TASKS --implicit-check-not=remark

// RUN: tensor-opt %s --convert-tx-to-linalg | FileCheck %s --check-prefix=PORTABLE \
// RUN:   --implicit-check-not=vector. --implicit-check-not=bufferization. \
// RUN:   --implicit-check-not=tx.independent --implicit-check-not=__tx_worker_count
// PORTABLE: @top_k_filters_vectors(

// TASKS-DAG: llvm.func internal @top_k_filters_vectors_loop0(
// CHECK-LABEL: @top_k_filters_vectors(
// CHECK:         arith.minsi {{.+}} : vector<16xi32>
// CHECK:         arith.cmpi sle, {{.+}} : vector<64xi32>
// CHECK:         math.cttz
// CHECK:         } {tx.independent}
func.func @top_k_filters_vectors(%x: tensor<?x?xf32>, %k: index) -> tensor<?x?xi64> {
  %0 = tx.top_k largest %x axis 1 to [%k] : tensor<?x?xf32> -> tensor<?x?xi64>
  return %0 : tensor<?x?xi64>
}

// CHECK-LABEL: @short_line_compares_all_pairs(
// CHECK:         arith.cmpi sgt, {{.+}} : vector<16xi32>
// CHECK-NOT:     math.ctlz
// CHECK-NOT:     tx.independent
// CHECK:         return
func.func @short_line_compares_all_pairs(%x: tensor<128xi32>) -> tensor<128xi64> {
  %0 = tx.sort largest %x axis 0 : tensor<128xi32> -> tensor<128xi64>
  return %0 : tensor<128xi64>
}

// TASKS-DAG: llvm.func internal @nms_tests_vectors_loop0(
// CHECK-LABEL: @nms_tests_vectors(
// CHECK:         arith.divf {{.+}} : vector<16xf32>
// CHECK:         } {tx.independent}
func.func @nms_tests_vectors(%b: tensor<?x?x4xf32>, %s: tensor<?x?x?xf32>, %k: index, %t: f64) -> tensor<?x3xi64> {
  %0 = tx.nms %b, %s limit %k iou %t above %t : tensor<?x?x4xf32>, tensor<?x?x?xf32> -> tensor<?x3xi64>
  return %0 : tensor<?x3xi64>
}

// TASKS-DAG: llvm.func internal @nonzero_in_blocks_loop1(
// CHECK-LABEL: @nonzero_in_blocks(
// CHECK:         math.ctpop
// CHECK-COUNT-2: } {tx.independent}
func.func @nonzero_in_blocks(%x: tensor<?x?xi1>) -> tensor<?x2xi64> {
  %0 = tx.nonzero %x : tensor<?x?xi1> -> tensor<?x2xi64>
  return %0 : tensor<?x2xi64>
}

// TASKS-DAG: llvm.func internal @inverse_in_parts_loop0(
// CHECK-LABEL: @inverse_in_parts(
// CHECK:         call @__tx_worker_count
// CHECK:         } {tx.independent}
// CHECK:         scf.if
// CHECK:           is out of range for a permutation
// CHECK:           is repeated
func.func @inverse_in_parts(%p: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tx.invert_permutation %p : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// TASKS-DAG: llvm.func internal @scatter_of_rows_loop0(
// CHECK-LABEL: @scatter_of_rows(
// CHECK:         arith.addf {{.+}} : vector<64xf32>
// CHECK:         arith.addf {{.+}} : vector<8xf32>
// CHECK:         } {tx.independent}
func.func @scatter_of_rows(%x: tensor<?x72xf32>, %i: tensor<?x1xi32>, %u: tensor<?x72xf32>) -> tensor<?x72xf32> {
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<?x72xf32>, tensor<?x1xi32>, tensor<?x72xf32> -> tensor<?x72xf32>
  return %0 : tensor<?x72xf32>
}

// CHECK-LABEL: @long_slices_of_short_rows(
// CHECK-NOT:     vector.
// CHECK:         tensor.insert_slice
func.func @long_slices_of_short_rows(%x: tensor<9x100x3xf32>, %i: tensor<4x1xi32>, %u: tensor<4x100x3xf32>) -> tensor<9x100x3xf32> {
  %0 = tx.scatter_nd sum %x[%i], %u : tensor<9x100x3xf32>, tensor<4x1xi32>, tensor<4x100x3xf32> -> tensor<9x100x3xf32>
  return %0 : tensor<9x100x3xf32>
}

// CHECK-LABEL: @updates_that_may_meet(
// CHECK-NOT:     tx.independent
// CHECK:         return
func.func @updates_that_may_meet(%x: tensor<?xf32>, %i: tensor<?xi32>, %u: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.scatter_elements sum %x[%i], %u axis 0 : tensor<?xf32>, tensor<?xi32>, tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @many_indices_are_searched_on_failure(
// CHECK:         arith.ori {{.+}} : i32
// CHECK:         scf.if
// CHECK:           iterator_types = ["reduction"]
// CHECK:           cf.assert
func.func @many_indices_are_searched_on_failure(%x: tensor<9xf32>, %i: tensor<?xi64>) -> tensor<?xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<9xf32>, tensor<?xi64> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @few_indices_are_searched_at_once(
// CHECK-NOT:     scf.if
// CHECK:         cf.assert
func.func @few_indices_are_searched_at_once(%x: tensor<9xf32>, %i: tensor<100xi64>) -> tensor<100xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<9xf32>, tensor<100xi64> -> tensor<100xf32>
  return %0 : tensor<100xf32>
}

// CHECK-LABEL: @scan_carries_its_totals(
// CHECK:         scf.for {{.+}} -> (tensor<1x20x30xf32>, vector<8xf64>)
// CHECK:         arith.addf {{.+}} : vector<8xf64>
func.func @scan_carries_its_totals(%x: tensor<20x30xf32>) -> tensor<20x30xf32> {
  %0 = tx.scan sum %x axis 0 : tensor<20x30xf32>
  return %0 : tensor<20x30xf32>
}
