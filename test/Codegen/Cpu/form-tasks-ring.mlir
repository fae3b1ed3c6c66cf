// RUN: tensor-opt %s --tx-cpu-form-tasks | FileCheck %s --implicit-check-not=tx.parallel

#same = affine_map<(i, j) -> (i, j)>
#rows = {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: func.func @taps_slide_over_a_ring(
// CHECK:         tx.parallel
func.func @taps_slide_over_a_ring(%x: memref<32x512xf32>, %y: memref<64x512xf32>, %taps: memref<64xindex>) {
  %rows = memref.alloc() : memref<32x512xf32>
  linalg.generic #rows outs(%rows : memref<32x512xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<32x512xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<64x512xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %tap = memref.load %taps[%i] : memref<64xindex>
    %distance = arith.constant 4 : index
    %next = arith.addi %tap, %distance : index
    %low = memref.load %rows[%tap, %j] : memref<32x512xf32>
    %high = memref.load %rows[%next, %j] : memref<32x512xf32>
    %v = arith.addf %low, %high : f32
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func @taps_too_far_apart(
// CHECK-COUNT-2: tx.parallel
func.func @taps_too_far_apart(%x: memref<32x512xf32>, %y: memref<64x512xf32>, %taps: memref<64xindex>) {
  %rows = memref.alloc() : memref<32x512xf32>
  linalg.generic #rows outs(%rows : memref<32x512xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<32x512xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<64x512xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %tap = memref.load %taps[%i] : memref<64xindex>
    %distance = arith.constant 5 : index
    %next = arith.addi %tap, %distance : index
    %low = memref.load %rows[%tap, %j] : memref<32x512xf32>
    %high = memref.load %rows[%next, %j] : memref<32x512xf32>
    %v = arith.addf %low, %high : f32
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func @consumer_skips_rows(
// CHECK-COUNT-2: tx.parallel
func.func @consumer_skips_rows(%x: memref<32x512xf32>, %y: memref<31x512xf32>, %taps: memref<31xindex>) {
  %rows = memref.alloc() : memref<32x512xf32>
  linalg.generic #rows outs(%rows : memref<32x512xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = memref.load %x[%i, %j] : memref<32x512xf32>
    linalg.yield %v : f32
  }
  linalg.generic #rows outs(%y : memref<31x512xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %tap = memref.load %taps[%i] : memref<31xindex>
    %distance = arith.constant 1 : index
    %next = arith.addi %tap, %distance : index
    %low = memref.load %rows[%tap, %j] : memref<32x512xf32>
    %high = memref.load %rows[%next, %j] : memref<32x512xf32>
    %v = arith.addf %low, %high : f32
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func private @taps_slide_over_a_ring_task0(
// CHECK:         %[[RING:.+]] = memref.view {{.+}} to memref<8x512xf32>
// CHECK:         scf.if
// CHECK:           memref.store %{{.+}}, %[[RING]][
// CHECK-COUNT-2: memref.load %[[RING]][
