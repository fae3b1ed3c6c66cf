// RUN: tensor-opt %s --tx-free-buffers | FileCheck %s --implicit-check-not=memref.dealloc

// CHECK-LABEL: @after_the_last_use_of_a_view(
// CHECK:         %[[B:.+]] = memref.alloc
// CHECK:         memref.load
// CHECK-NEXT:    memref.dealloc %[[B]]
// CHECK-NEXT:    arith.negf
func.func @after_the_last_use_of_a_view(%i: index) -> f32 {
  %0 = memref.alloc() : memref<2x40xf32>
  %1 = memref.collapse_shape %0 [[0, 1]] : memref<2x40xf32> into memref<80xf32>
  %2 = memref.load %1[%i] : memref<80xf32>
  %3 = arith.negf %2 : f32
  return %3 : f32
}

// CHECK-LABEL: @in_the_block_of_the_allocation(
// CHECK:         %[[OUTER:.+]] = memref.alloc
// CHECK:         scf.for
// CHECK:           %[[INNER:.+]] = memref.alloc
// CHECK:           memref.dealloc %[[INNER]]
// CHECK-NEXT:    }
// CHECK-NEXT:    memref.dealloc %[[OUTER]]
func.func @in_the_block_of_the_allocation(%n: index) {
  %outer = memref.alloc() : memref<80xf32>
  scf.for %i = %n to %n step %n {
    %inner = memref.alloc() : memref<80xf32>
    memref.copy %outer, %inner : memref<80xf32> to memref<80xf32>
  }
  return
}

// CHECK-LABEL: @returned_through_a_choice(
func.func @returned_through_a_choice(%c: i1, %x: memref<80xf32>) -> memref<80xf32> {
  %0 = memref.alloc() : memref<80xf32>
  %1 = arith.select %c, %0, %x : memref<80xf32>
  return %1 : memref<80xf32>
}

// CHECK-LABEL: @used_in_another_block(
func.func @used_in_another_block(%i: index) -> f32 {
  %0 = memref.alloc() : memref<80xf32>
  cf.br ^next
^next:
  %1 = memref.load %0[%i] : memref<80xf32>
  return %1 : f32
}

// CHECK-LABEL: @freed_already(
// CHECK:         memref.dealloc
func.func @freed_already() {
  %0 = memref.alloc() : memref<80xf32>
  memref.dealloc %0 : memref<80xf32>
  return
}

// CHECK-LABEL: @tiny_buffer_moves_to_the_entry_block(
// CHECK-NEXT:    memref.alloca() : memref<4xf32>
// CHECK-NEXT:    cf.br
func.func @tiny_buffer_moves_to_the_entry_block(%x: f32, %i: index) {
  cf.br ^loop
^loop:
  %0 = memref.alloc() : memref<4xf32>
  memref.store %x, %0[%i] : memref<4xf32>
  cf.br ^loop
}

// CHECK-LABEL: @tiny_result_stays_on_the_heap(
// CHECK-NEXT:    memref.alloc()
func.func @tiny_result_stays_on_the_heap() -> memref<4xf32> {
  %0 = memref.alloc() : memref<4xf32>
  return %0 : memref<4xf32>
}
