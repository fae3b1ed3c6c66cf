// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg='strategy=gpu checks=status' --cse \
// RUN:   --tx-fuse=gpu --tx-bufferize --canonicalize --cse --canonicalize --tx-own-results -o %t
// RUN: tensor-opt %t --split-input-file --tx-gpu-place | tensor-opt --split-input-file | FileCheck %s

// CHECK:       tx.checks = {{\[\[}}"tx.gather at node 'g'", "index {} is out of range for axis 0 of size {}"]]
// CHECK-LABEL: func.func @indices_are_checked_on_the_device(
// CHECK-NOT:     memref.load
// CHECK:         gpu.launch_func @kernels::@[[CHECK:[a-z_0-9]+]] blocks in (%[[ONE:[a-z_0-9]+]],
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    linalg.generic {{.*}}tx.device
// CHECK-NOT:     call
// CHECK:       gpu.func @[[CHECK]](%{{.+}}: index, %[[STATUS:.+]]: memref<8xi64>,
// CHECK-SAME:    known_block_size = array<i32: 1, 1, 1>
// CHECK:         scf.if
// CHECK:           %[[EARLIER:.+]] = memref.load %[[STATUS]]
// CHECK:           %[[FIRST:.+]] = arith.cmpi eq, %[[EARLIER]], %c0_i64
// CHECK:           scf.if %[[FIRST]]
// CHECK:             .store {{.*}}%[[STATUS]]
func.func @indices_are_checked_on_the_device(%x: tensor<9xf32>, %i: tensor<4xi64>) -> tensor<4xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<9xf32>, tensor<4xi64> -> tensor<4xf32> loc("g")
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @empty_axis_stops_the_host(
// CHECK-NOT:     memref.load
// CHECK:         gpu.launch_func {{.*}}_check_0
// CHECK:         scf.if
// CHECK-NEXT:      call @__tx_fail_0()
// CHECK:         gpu.launch_func {{.*}}_scalar_1
func.func @empty_axis_stops_the_host(%x: tensor<?xf32>, %i: tensor<i64>) -> tensor<f32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<?xf32>, tensor<i64> -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// CHECK-LABEL: func.func @sizes_are_checked_on_the_host(
// CHECK:         memref.load %arg1
// CHECK-NOT:     gpu.launch_func
// CHECK:         call @__tx_fail_
// CHECK-NOT:     gpu.launch_func
// CHECK:         linalg.generic {{.*}}tx.device
func.func @sizes_are_checked_on_the_host(%x: tensor<?xf32>, %size: tensor<i64>) -> tensor<?x5xf32> {
  %0 = tensor.extract %size[] : tensor<i64>
  %n = arith.index_cast %0 : i64 to index
  %1 = tx.reshape %x to [%n, 5] : tensor<?xf32> -> tensor<?x5xf32>
  return %1 : tensor<?x5xf32>
}

// -----

// CHECK-LABEL: func.func @kernel_loads_its_own_scalar(
// CHECK-NOT:     memref.load
// CHECK:         linalg.generic {{.*}}tx.device
// CHECK:           %[[LOADED:.+]] = memref.load %arg0[]
// CHECK:           %[[SQUARE:.+]] = arith.mulf %[[LOADED]], %[[LOADED]]
// CHECK:           linalg.yield %[[SQUARE]]
func.func @kernel_loads_its_own_scalar(%x: memref<f32>) -> memref<100xf32> {
  %y = memref.alloc() : memref<100xf32>
  %0 = memref.load %x[] : memref<f32>
  %1 = arith.mulf %0, %0 : f32
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%y : memref<100xf32>) {
  ^bb0(%old: f32):
    linalg.yield %1 : f32
  }
  return %y : memref<100xf32>
}

// -----

// CHECK-LABEL: func.func @overwritten_scalar_is_loaded_first(
// CHECK:         %[[LOADED:.+]] = memref.load %arg0
// CHECK:         linalg.generic {{.*}}tx.device
// CHECK-NOT:       memref.load
// CHECK:           linalg.yield %[[LOADED]]
func.func @overwritten_scalar_is_loaded_first(%x: memref<100xf32>, %i: index) {
  %0 = memref.load %x[%i] : memref<100xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : memref<100xf32>) {
  ^bb0(%old: f32):
    linalg.yield %0 : f32
  }
  return
}

// -----

// CHECK-LABEL: func.func @stores_share_a_launch(
// CHECK:         linalg.generic {{.*}}tx.device
// CHECK:         gpu.launch_func
// CHECK-NEXT:    return
// CHECK:       gpu.func
// CHECK-COUNT-2: memref.store
func.func @stores_share_a_launch(%x: tensor<1000xf32>, %v: f32, %i: index, %j: index) -> tensor<1000xf32> {
  %0 = tensor.insert %v into %x[%i] : tensor<1000xf32>
  %1 = tensor.insert %v into %0[%j] : tensor<1000xf32>
  return %1 : tensor<1000xf32>
}

// -----

// CHECK-LABEL: func.func @returned_shape_stays_on_the_host(
// CHECK-NOT:     gpu.launch_func
// CHECK:         memref.store
// CHECK-NEXT:    return
func.func @returned_shape_stays_on_the_host(%n: i64) -> tensor<1xi64> {
  %0 = tensor.from_elements %n : tensor<1xi64>
  return %0 : tensor<1xi64>
}

// -----

// CHECK-LABEL: func.func @loop_steers_kernels(
// CHECK:         scf.for
// CHECK:           linalg.generic {{.*}}tx.device
func.func @loop_steers_kernels(%x: tensor<1000xf32>, %n: index) -> tensor<1000xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> tensor<1000xf32> {
    %1 = tx.add %y, %x : tensor<1000xf32>
    scf.yield %1 : tensor<1000xf32>
  }
  return %0 : tensor<1000xf32>
}

// -----

// CHECK-LABEL: func.func @host_waits_only_for_the_count(
// CHECK:         memref.load %{{.+}}[] : memref<i{{32|64}}>
// CHECK-NOT:     out of range
// CHECK:         gpu.launch_func {{.*}}_check_
// CHECK-NOT:     out of range
// CHECK:         return
func.func @host_waits_only_for_the_count(%x: tensor<9xf32>, %mask: tensor<10xi1>) -> tensor<?x1xf32> {
  %0 = tx.nonzero %mask : tensor<10xi1> -> tensor<?x1xi64>
  %1 = tx.gather %x[%0] axis 0 : tensor<9xf32>, tensor<?x1xi64> -> tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}
