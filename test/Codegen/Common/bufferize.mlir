// RUN: tensor-opt %s --tx-bufferize | FileCheck %s

// CHECK-LABEL: @argument_is_copied_before_a_write(
// CHECK-SAME:    %arg0: memref<?xf32>, %arg1: f32, %arg2: index) -> memref<?xf32>
// CHECK:         %[[COPY:.+]] = memref.alloc
// CHECK:         memref.copy %arg0, %[[COPY]]
// CHECK:         memref.store %arg1, %[[COPY]]
func.func @argument_is_copied_before_a_write(%x: tensor<?xf32>, %v: f32, %i: index) -> tensor<?xf32> {
  %0 = tensor.insert %v into %x[%i] : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @temporary_is_written_in_place(
// CHECK-NEXT:    %[[B:.+]] = memref.alloc
// CHECK-NEXT:    memref.store %arg0, %[[B]]
// CHECK-NEXT:    return %[[B]]
func.func @temporary_is_written_in_place(%v: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = tensor.insert %v into %0[%i] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// The vectorizer repeats iterations, so no kernel may read what it writes.
// CHECK-LABEL: @kernel_does_not_overwrite_what_it_reads(
// CHECK:         %[[SOURCE:.+]] = memref.alloc
// CHECK:         linalg.fill {{.+}} outs(%[[SOURCE]] :
// CHECK:         %[[TARGET:.+]] = memref.alloc
// CHECK:         linalg.generic {{.+}} outs(%[[TARGET]] :
// CHECK:           memref.load %[[SOURCE]][
func.func @kernel_does_not_overwrite_what_it_reads(%v: f32) -> tensor<9xf32> {
  %empty = tensor.empty() : tensor<9xf32>
  %0 = linalg.fill ins(%v : f32) outs(%empty : tensor<9xf32>) -> tensor<9xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%0 : tensor<9xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %x = tensor.extract %0[%i] : tensor<9xf32>
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  } -> tensor<9xf32>
  return %1 : tensor<9xf32>
}

// CHECK-LABEL: @loop_yields_a_new_buffer(
// CHECK:         scf.for
// CHECK:           memref.alloc
func.func @loop_yields_a_new_buffer(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> tensor<?xf32> {
    %b = tensor.empty(%i) : tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @dense_reshape_is_other_strides(
// CHECK:         memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @dense_reshape_is_other_strides(%x: tensor<?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @strided_expansion_splits_the_stride(
// CHECK:         memref.reinterpret_cast %{{.*}} to offset: [1], sizes: [2, 3], strides: [6, 2]
func.func @strided_expansion_splits_the_stride(%x: tensor<20xf32>, %i: index) -> f32 {
  %0 = tensor.extract_slice %x[1] [6] [2] : tensor<20xf32> to tensor<6xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %2 = tensor.extract %1[%i, %i] : tensor<2x3xf32>
  return %2 : f32
}
