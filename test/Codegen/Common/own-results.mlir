// RUN: tensor-opt %s --tx-own-results \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=memref.copy

memref.global "private" constant @pair : memref<2xf32> = dense<[1.0, 2.0]>

// CHECK-LABEL: @argument(
// CHECK:         %[[N:.+]] = memref.dim %arg0, %c1
// CHECK:         %[[COPY:.+]] = memref.alloc(%[[N]])
// CHECK:         linalg.generic {{.+}} outs(%[[COPY]] :
// CHECK:           memref.load %arg0
// CHECK:         return %[[COPY]], %arg1
func.func @argument(%x: memref<2x?xf32>, %scalar: f32) -> (memref<2x?xf32>, f32) {
  return %x, %scalar : memref<2x?xf32>, f32
}

// CHECK-LABEL: @constant(
// CHECK:         linalg.generic {{.+}} outs(%[[COPY:.+]] :
// CHECK:         return %[[COPY]]
func.func @constant() -> memref<2xf32> {
  %0 = memref.get_global @pair : memref<2xf32>
  return %0 : memref<2xf32>
}

// CHECK-LABEL: @part_of_a_buffer(
// CHECK:         linalg.generic {{.+}} outs(%[[COPY:.+]] :
// CHECK:         return %[[COPY]]
func.func @part_of_a_buffer() -> memref<2xf32> {
  %0 = memref.alloc() : memref<8xf32>
  %1 = memref.subview %0[0] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1]>>
  %2 = memref.cast %1 : memref<2xf32, strided<[1]>> to memref<2xf32>
  return %2 : memref<2xf32>
}

// CHECK-LABEL: @second_view_of_a_buffer(
// CHECK:         %[[FIRST:.+]] = memref.alloc() : memref<2x4xf32>
// CHECK:         linalg.generic {{.+}} outs(%[[COPY:.+]] : memref<8xf32>)
// CHECK:         return %[[FIRST]], %[[COPY]]
func.func @second_view_of_a_buffer() -> (memref<2x4xf32>, memref<8xf32>) {
  %0 = memref.alloc() : memref<2x4xf32>
  %1 = memref.reinterpret_cast %0 to offset: [0], sizes: [8], strides: [1] : memref<2x4xf32> to memref<8xf32>
  return %0, %1 : memref<2x4xf32>, memref<8xf32>
}

// CHECK-LABEL: @whole_buffer_is_not_copied(
// CHECK:         return
func.func @whole_buffer_is_not_copied() -> memref<?xf32> {
  %0 = memref.alloc() : memref<2x4xf32>
  %1 = memref.reinterpret_cast %0 to offset: [0], sizes: [8], strides: [1] : memref<2x4xf32> to memref<8xf32>
  %2 = memref.cast %1 : memref<8xf32> to memref<?xf32>
  return %2 : memref<?xf32>
}

// CHECK-LABEL: @copy_becomes_a_kernel(
// CHECK:         linalg.generic {{.+}} outs(%arg1 :
// CHECK:           memref.load %arg0
func.func @copy_becomes_a_kernel(%from: memref<4xf32, strided<[3]>>, %to: memref<4xf32>) {
  memref.copy %from, %to : memref<4xf32, strided<[3]>> to memref<4xf32>
  return
}

// CHECK-LABEL: @branches_fill_one_result(
// CHECK:         %[[RESULT:.+]] = memref.alloc(%arg1)
// CHECK-NOT:     memref.alloc
// CHECK:         return %[[RESULT]]
func.func @branches_fill_one_result(%c: i1, %n: index) -> memref<?xf32> {
  %0 = scf.if %c -> memref<?xf32> {
    %a = memref.alloc(%n) : memref<?xf32>
    scf.yield %a : memref<?xf32>
  } else {
    %b = memref.alloc(%n) : memref<?xf32>
    scf.yield %b : memref<?xf32>
  }
  return %0 : memref<?xf32>
}

// CHECK-LABEL: @branches_of_two_sizes_are_copied(
// CHECK:         scf.if
// CHECK-COUNT-3: memref.alloc
// CHECK:         linalg.generic
func.func @branches_of_two_sizes_are_copied(%c: i1, %n: index, %m: index) -> memref<?xf32> {
  %0 = scf.if %c -> memref<?xf32> {
    %a = memref.alloc(%n) : memref<?xf32>
    scf.yield %a : memref<?xf32>
  } else {
    %b = memref.alloc(%m) : memref<?xf32>
    scf.yield %b : memref<?xf32>
  }
  return %0 : memref<?xf32>
}
