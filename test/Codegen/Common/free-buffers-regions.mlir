// RUN: tensor-opt %s --tx-free-buffers --canonicalize | FileCheck %s --implicit-check-not=memref.dealloc

func.func private @use(memref<80xf32>)

// The first iteration only borrows its buffer.
// CHECK-LABEL: @loop_frees_what_it_replaces(
// CHECK:         %[[LAST:.+]]:2 = scf.for {{.*}} iter_args(%[[A:.+]] = %arg0, %[[HOLDS:.+]] = %false)
// CHECK:           call @use(%[[A]])
// CHECK-NEXT:      scf.if %[[HOLDS]]
// CHECK-NEXT:        memref.dealloc %[[A]]
// CHECK:           %[[B:.+]] = memref.alloc
// CHECK:           scf.yield %[[B]], %true
// CHECK:         call @use(%[[LAST]]#0)
// CHECK-NEXT:    scf.if %[[LAST]]#1
// CHECK-NEXT:      memref.dealloc %[[LAST]]#0
func.func @loop_frees_what_it_replaces(%x: memref<80xf32>, %m: index, %n: index) {
  %0 = scf.for %i = %m to %n step %m iter_args(%a = %x) -> memref<80xf32> {
    func.call @use(%a) : (memref<80xf32>) -> ()
    %b = memref.alloc() : memref<80xf32>
    scf.yield %b : memref<80xf32>
  }
  call @use(%0) : (memref<80xf32>) -> ()
  return
}

// CHECK-LABEL: @address_tells_which_buffer_leaves(
// CHECK:         scf.if %arg0
// CHECK:           %[[B:.+]] = memref.alloc
// CHECK:           %[[CHOSEN:.+]] = arith.select
// CHECK-DAG:       memref.extract_aligned_pointer_as_index %[[CHOSEN]]
// CHECK-DAG:       memref.extract_aligned_pointer_as_index %[[B]]
// CHECK:           %[[SAME:.+]] = arith.cmpi eq
// CHECK:           scf.if
// CHECK-NEXT:        memref.dealloc %[[B]]
// CHECK:           scf.yield %[[CHOSEN]], %[[SAME]]
// CHECK:           scf.yield %arg2, %false
// CHECK:         memref.dealloc
func.func @address_tells_which_buffer_leaves(%c: i1, %d: i1, %x: memref<80xf32>) {
  %0 = scf.if %c -> memref<80xf32> {
    %b = memref.alloc() : memref<80xf32>
    %chosen = arith.select %d, %b, %x : memref<80xf32>
    scf.yield %chosen : memref<80xf32>
  } else {
    scf.yield %x : memref<80xf32>
  }
  call @use(%0) : (memref<80xf32>) -> ()
  return
}

// CHECK-LABEL: @buffer_yielded_twice_is_freed_once_after_both(
// CHECK-COUNT-2: call @use
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      memref.dealloc
func.func @buffer_yielded_twice_is_freed_once_after_both(%c: i1, %x: memref<80xf32>, %y: memref<80xf32>) {
  %0:2 = scf.if %c -> (memref<80xf32>, memref<80xf32>) {
    %b = memref.alloc() : memref<80xf32>
    scf.yield %b, %b : memref<80xf32>, memref<80xf32>
  } else {
    scf.yield %x, %y : memref<80xf32>, memref<80xf32>
  }
  call @use(%0#0) : (memref<80xf32>) -> ()
  call @use(%0#1) : (memref<80xf32>) -> ()
  return
}
