// RUN: tensor-opt %s --split-input-file --tx-gpu-place | FileCheck %s
// RUN: tensor-opt %s --split-input-file --tx-gpu-place --remarks-filter=tx-gpu-place -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:

#id = affine_map<(i) -> (i)>

// CHECK-LABEL: func.func @tiny_kernel_for_a_size(
// CHECK-NOT:     tx.device
// CHECK:         return
// REMARK: remark: {{.*}} runs on the host: it is tiny, and the host needs its result
func.func @tiny_kernel_for_a_size(%x: memref<2xindex>, %k: index) -> memref<?xf32> {
  %sizes = memref.alloc() : memref<2xindex>
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%sizes : memref<2xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %0 = memref.load %x[%i] : memref<2xindex>
    linalg.yield %0 : index
  }
  %n = memref.load %sizes[%k] : memref<2xindex>
  %1 = memref.alloc(%n) : memref<?xf32>
  return %1 : memref<?xf32>
}

// CHECK-LABEL: func.func @large_input_stays(
// CHECK:         linalg.generic {{.*}}tx.device
func.func @large_input_stays(%x: memref<?xindex>, %k: index) -> index {
  %sizes = memref.alloc() : memref<2xindex>
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%sizes : memref<2xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %0 = memref.load %x[%i] : memref<?xindex>
    linalg.yield %0 : index
  }
  %n = memref.load %sizes[%k] : memref<2xindex>
  return %n : index
}

// CHECK-LABEL: func.func @fill_for_a_loop(
// CHECK-NOT:     tx.device
// CHECK:         scf.for
// CHECK-NEXT:      memref.store
// REMARK: remark: {{.*}}scf.for at node 'walk' runs on the host: its loops are sequential
// REMARK: remark: {{.*}} runs on the host: it only fills a buffer of the host's
func.func @fill_for_a_loop(%n: index, %step: index, %zero: f32, %one: f32) -> memref<?xf32> {
  %0 = memref.alloc(%n) : memref<?xf32>
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%0 : memref<?xf32>) {
  ^bb0(%old: f32):
    linalg.yield %zero : f32
  }
  scf.for %i = %step to %n step %step {
    memref.store %one, %0[%i] : memref<?xf32>
  } loc("walk")
  return %0 : memref<?xf32>
}

// CHECK-LABEL: func.func @stack(
// CHECK-NOT:     tx.device
// CHECK:         memref.load
// REMARK: remark: {{.*}} runs on the host: it uses the stack
func.func @stack(%v: f32, %i: index) -> f32 {
  %0 = memref.alloca() : memref<100xf32>
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%0 : memref<100xf32>) {
  ^bb0(%old: f32):
    linalg.yield %v : f32
  }
  %1 = memref.load %0[%i] : memref<100xf32>
  return %1 : f32
}

// -----

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#sum = {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}

// CHECK-LABEL: func.func @many_sums_become_a_kernel(
// CHECK:         linalg.generic {{.*}} outs(%arg1 : {{.*}}tx.device
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK:           %[[START:.+]] = memref.load %arg1[%[[I]]]
// CHECK:           %[[SUM:.+]] = scf.for %[[J:.+]] = {{.*}} iter_args(%[[TOTAL:.+]] = %[[START]])
// CHECK:             %[[TERM:.+]] = memref.load %arg0[%[[I]], %[[J]]]
// CHECK:             arith.addf %[[TOTAL]], %[[TERM]]
// CHECK:           linalg.yield %[[SUM]]
func.func @many_sums_become_a_kernel(%x: memref<100x?xf32>, %y: memref<100xf32>) {
  linalg.generic #sum ins(%x : memref<100x?xf32>) outs(%y : memref<100xf32>) {
  ^bb0(%term: f32, %total: f32):
    %0 = arith.addf %total, %term : f32
    linalg.yield %0 : f32
  }
  return
}

// CHECK-LABEL: func.func @few_sums_do_not(
// CHECK-NOT:     tx.device
// REMARK: remark: {{.*}}linalg.generic at {{.*}} runs on the host
func.func @few_sums_do_not(%x: memref<2x?xf32>, %y: memref<2xf32>) {
  linalg.generic #sum ins(%x : memref<2x?xf32>) outs(%y : memref<2xf32>) {
  ^bb0(%term: f32, %total: f32):
    %0 = arith.addf %total, %term : f32
    linalg.yield %0 : f32
  }
  return
}
