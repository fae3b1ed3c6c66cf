// RUN: tensor-opt %s --tx-cpu-form-tasks \
// RUN:   | FileCheck %s --implicit-check-not=tx.parallel --implicit-check-not='call @__tx_worker_count'

#same = affine_map<(i, j) -> (i, j)>
#rows = {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: func.func @producer_shrinks_to_rows_for_each_worker(
// CHECK:         call @__tx_worker_count()
// CHECK:         memref.alloc(%{{.+}}) : memref<?xi8>
// CHECK-NOT:     memref.alloc
// CHECK:         tx.parallel
func.func @producer_shrinks_to_rows_for_each_worker(%x: memref<64x128xf32>, %y: memref<64x128xf32>, %s: index) {
  %rows = memref.alloc() : memref<64x128xf32>
  linalg.generic #rows outs(%rows : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.shrui %j, %s : index
    %v = memref.load %rows[%i, %k] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func @read_from_other_rows(
// CHECK-COUNT-2: tx.parallel
func.func @read_from_other_rows(%x: memref<64x128xf32>, %y: memref<64x128xf32>, %s: index) {
  %rows = memref.alloc() : memref<64x128xf32>
  linalg.generic #rows outs(%rows : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.shrui %j, %s : index
    %v = memref.load %rows[%k, %j] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func @small_buffer(
// CHECK-COUNT-2: tx.parallel
func.func @small_buffer(%x: memref<63x128xf32>, %y: memref<63x128xf32>, %s: index) {
  %rows = memref.alloc() : memref<63x128xf32>
  linalg.generic #rows outs(%rows : memref<63x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<63x128xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<63x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.shrui %j, %s : index
    %v = memref.load %rows[%i, %k] : memref<63x128xf32>
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func @few_rows(
// CHECK-COUNT-2: tx.parallel
func.func @few_rows(%x: memref<15x1024xf32>, %y: memref<15x1024xf32>, %s: index) {
  %rows = memref.alloc() : memref<15x1024xf32>
  linalg.generic #rows outs(%rows : memref<15x1024xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<15x1024xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<15x1024xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.shrui %j, %s : index
    %v = memref.load %rows[%i, %k] : memref<15x1024xf32>
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func @read_elsewhere_too(
// CHECK-COUNT-2: tx.parallel
func.func @read_elsewhere_too(%x: memref<64x128xf32>, %y: memref<64x128xf32>, %s: index) {
  %rows = memref.alloc() : memref<64x128xf32>
  linalg.generic #rows outs(%rows : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.shrui %j, %s : index
    %v = memref.load %rows[%i, %k] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  memref.copy %rows, %y : memref<64x128xf32> to memref<64x128xf32>
  return
}

// CHECK-LABEL: func.func @source_changes_in_between(
// CHECK-COUNT-2: tx.parallel
func.func @source_changes_in_between(%x: memref<64x128xf32>, %y: memref<64x128xf32>, %s: index) {
  %rows = memref.alloc() : memref<64x128xf32>
  linalg.generic #rows outs(%rows : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %x[%s, %s] : memref<64x128xf32>
  linalg.generic #rows outs(%y : memref<64x128xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.shrui %j, %s : index
    %v = memref.load %rows[%i, %k] : memref<64x128xf32>
    linalg.yield %v : f32
  }
  return
}

// Four rows share their indices, so each worker has four.
// CHECK-LABEL: func.func private @producer_shrinks_to_rows_for_each_worker_task0(
// CHECK:         %[[START:.+]] = arith.muli %arg2, %c2048
// CHECK:         %[[ROW:.+]] = memref.view %{{.+}}[%[[START]]][] : memref<?xi8> to memref<4x128xf32>
// CHECK:         memref.store %{{.+}}, %[[ROW]][
// CHECK:         memref.load %[[ROW]][
