// RUN: tensor-opt %s --split-input-file --verify-diagnostics --tx-gpu-form-kernels --canonicalize --cse | FileCheck %s

#map = affine_map<(i, j) -> (i, j)>

// The host chooses among vectors, single elements, and 64 bits.
// CHECK-LABEL: func.func @dynamic_sizes(
// CHECK:         math.ctlz
// CHECK:         scf.if
// CHECK-NEXT:      gpu.launch_func @kernels::@dynamic_sizes_kernel_0
// CHECK:           scf.if
// CHECK-NEXT:        gpu.launch_func @kernels::@dynamic_sizes_kernel_1
// CHECK:             gpu.launch_func @kernels::@dynamic_sizes_kernel_1_wide
// CHECK:       gpu.func @dynamic_sizes_kernel_0(
// CHECK-NOT:     arith.divui
// CHECK:         arith.mului_extended {{.+}} : i32
// CHECK-NOT:     arith.divui
// CHECK:         vector.store
// CHECK:       gpu.func @dynamic_sizes_kernel_1(
// CHECK-NOT:     vector
// CHECK:       gpu.func @dynamic_sizes_kernel_1_wide(
// CHECK-NOT:     : i32
// CHECK:         arith.divui {{.+}} : index
func.func @dynamic_sizes(%x: memref<?xf32>, %y: memref<?x?xf32>) {
  linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel"]} outs(%y : memref<?x?xf32>) attrs = {tx.device} {
  ^bb0(%out: f32):
    %j = linalg.index 1 : index
    %v = memref.load %x[%j] : memref<?xf32>
    linalg.yield %v : f32
  }
  return
}

// -----

#map = affine_map<(i) -> (i)>

// CHECK-LABEL: gpu.func @large_buffers_keep_64_bits
// CHECK-NOT:     : i32
// CHECK:         vector.store
func.func @large_buffers_keep_64_bits(%x: memref<4294967296xi8>, %y: memref<4294967296xi8>) {
  linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%y : memref<4294967296xi8>) attrs = {tx.device} {
  ^bb0(%out: i8):
    %i = linalg.index 0 : index
    %v = memref.load %x[%i] : memref<4294967296xi8>
    linalg.yield %v : i8
  }
  return
}

// -----

#map = affine_map<() -> ()>

// Only the clamp tells that the index is small.
// CHECK-LABEL: gpu.func @loaded_index_is_clamped_whole
// CHECK:         arith.minui {{.+}} : index
// CHECK:         arith.divui {{.+}} : i32
func.func @loaded_index_is_clamped_whole(%k: memref<i64>, %x: memref<8xf32>, %y: memref<f32>) {
  %c3 = arith.constant 3 : index
  %c20 = arith.constant 20 : index
  linalg.generic {indexing_maps = [#map], iterator_types = []} outs(%y : memref<f32>) attrs = {tx.device} {
  ^bb0(%out: f32):
    %wide = memref.load %k[] : memref<i64>
    %index = arith.index_cast %wide : i64 to index
    %clamped = arith.minui %index, %c20 : index
    %third = arith.divui %clamped, %c3 : index
    %v = memref.load %x[%third] : memref<8xf32>
    linalg.yield %v : f32
  }
  return
}

// -----

#map = affine_map<(i) -> (i)>

// CHECK-LABEL: gpu.func @views_of_one_buffer
// CHECK-SAME:    memref<8xi64>, %[[X:[^:]+]]: memref<?xf32> {tx.writes})
// CHECK:         vector.load %[[X]]
// CHECK:         vector.store %{{.+}}, %[[X]]
func.func @views_of_one_buffer(%x: memref<2048xf32>) {
  %y = memref.subview %x[1024] [1024] [1] : memref<2048xf32> to memref<1024xf32, strided<[1], offset: 1024>>
  linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%y : memref<1024xf32, strided<[1], offset: 1024>>) attrs = {tx.device} {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %v = memref.load %x[%i] : memref<2048xf32>
    linalg.yield %v : f32
  }
  return
}

// -----

#map = affine_map<(i) -> (i)>

// CHECK-LABEL: gpu.func @vector_shares_a_loop
// CHECK:         scf.for {{.+}} -> (f32, f32, f32, f32) : i32
// CHECK:           vector.load
// CHECK-NOT:     scf.for
func.func @vector_shares_a_loop(%x: memref<5x1024xf32>, %y: memref<1024xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0.0 : f32
  linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%y : memref<1024xf32>) attrs = {tx.device} {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %sum = scf.for %k = %c0 to %c5 step %c1 iter_args(%total = %zero) -> f32 {
      %v = memref.load %x[%k, %i] : memref<5x1024xf32>
      %next = arith.addf %total, %v : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  }
  return
}

// -----

#map = affine_map<(i) -> (i)>

// CHECK-LABEL: func.func @empty_and_unmarked
// CHECK-NEXT:    linalg.generic {{.+}} memref<8xf32>
// CHECK-NOT:     gpu.
// CHECK:         return
func.func @empty_and_unmarked(%v: f32, %empty: memref<0xf32>, %y: memref<8xf32>) {
  linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%empty : memref<0xf32>) attrs = {tx.device} {
  ^bb0(%out: f32):
    linalg.yield %v : f32
  }
  linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%y : memref<8xf32>) {
  ^bb0(%out: f32):
    linalg.yield %v : f32
  }
  return
}

// -----

func.func @not_a_kernel(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @below {{is marked for the device, but is no kernel on memrefs}}
  memref.copy %x, %y {tx.device} : memref<8xf32> to memref<8xf32>
  return
}

// -----

#map = affine_map<(i) -> (i)>

// The bounds of a loop say nothing about what it carries.
// CHECK-LABEL: gpu.func @carried_value_stays_wide
// CHECK:         scf.for {{.+}} -> (i64) : i32
// CHECK:           arith.minsi {{.+}} : i64
func.func @carried_value_stays_wide(%x: memref<100xi8>, %y: memref<1xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %greatest = arith.constant 0x7FFFFFFFFFFFFFFF : i64
  linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%y : memref<1xi64>) attrs = {tx.device} {
  ^bb0(%out: i64):
    %least = scf.for %k = %c0 to %c100 step %c1 iter_args(%total = %greatest) -> i64 {
      %byte = memref.load %x[%k] : memref<100xi8>
      %wide = arith.extsi %byte : i8 to i64
      %next = arith.minsi %total, %wide : i64
      scf.yield %next : i64
    }
    linalg.yield %least : i64
  }
  return
}
