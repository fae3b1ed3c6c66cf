// RUN: tensor-opt %s --tx-plan-workspace --canonicalize --remarks-filter-missed=tx-plan-workspace 2>%t \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc
// RUN: FileCheck %s --check-prefix=REMARK --input-file=%t

func.func private @use(memref<?xf32>)
func.func private @use100(memref<100xf32>, memref<100xf32>)
func.func private @threads() -> index

// CHECK-LABEL: @first_and_third_share_space
// CHECK:         %[[W:.+]] = memref.alloc() : memref<896xi8>
// CHECK:         memref.view %[[W]][%c0][]
// CHECK:         memref.view %[[W]][%c448][]
// CHECK:         call
// CHECK:         memref.view %[[W]][%c0][]
// CHECK:         call
// CHECK:         memref.dealloc %[[W]]
func.func @first_and_third_share_space() {
  %a = memref.alloc() : memref<100xf32>
  %b = memref.alloc() : memref<100xf32>
  call @use100(%a, %b) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %a : memref<100xf32>
  %c = memref.alloc() : memref<100xf32>
  call @use100(%b, %c) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %b : memref<100xf32>
  memref.dealloc %c : memref<100xf32>
  return
}

// With all three temporaries in it, the workspace and the result would take half as much again.
// CHECK-LABEL: @peak_does_not_rise
// CHECK:         %[[W:.+]] = memref.alloc() : memref<448xi8>
// CHECK:         memref.view
// CHECK:         %[[B:.+]] = memref.alloc() : memref<100xf32>
// CHECK:         memref.view
// CHECK:         memref.dealloc %[[B]]
// CHECK:         %[[RESULT:.+]] = memref.alloc() : memref<100xf32>
// CHECK:         memref.dealloc %[[W]]
// CHECK:         return %[[RESULT]]
func.func @peak_does_not_rise() -> memref<100xf32> {
  %a = memref.alloc() : memref<100xf32>
  // REMARK: :[[@LINE+1]]:{{.+}}it would raise the peak of memory
  %b = memref.alloc() : memref<100xf32>
  call @use100(%a, %b) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %a : memref<100xf32>
  %c = memref.alloc() : memref<100xf32>
  call @use100(%b, %c) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %b : memref<100xf32>
  %result = memref.alloc() : memref<100xf32>
  call @use100(%c, %result) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %c : memref<100xf32>
  return %result : memref<100xf32>
}

// CHECK-LABEL: @sizes_move_up_behind_their_checks
// CHECK:         memref.dim
// CHECK:         cf.assert
// CHECK:         %[[THREADS:.+]] = call @threads
// CHECK:         %[[ROW:.+]] = arith.divui %{{.+}}, %[[THREADS]]
// CHECK:         arith.mului_extended
// CHECK:         %[[W:.+]] = memref.alloc(%{{.+}}) : memref<?xi8>
// CHECK:         memref.view %[[W]][%c0][%arg1]
// CHECK:         call @use
// CHECK:         memref.view %[[W]][%{{[0-9]+}}][%[[ROW]]]
// CHECK:         memref.dealloc %[[W]]
func.func @sizes_move_up_behind_their_checks(%x: memref<?xf32>, %n: index) {
  %zero = arith.constant 0 : index
  %a = memref.alloc(%n) : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  %size = memref.dim %x, %zero : memref<?xf32>
  %fits = arith.cmpi sge, %size, %n : index
  cf.assert %fits, "too short"
  %threads = call @threads() : () -> index
  %row = arith.divui %size, %threads : index
  %b = memref.alloc(%row) : memref<?xf32>
  call @use(%b) : (memref<?xf32>) -> ()
  memref.dealloc %a : memref<?xf32>
  memref.dealloc %b : memref<?xf32>
  return
}

// CHECK-LABEL: @elements_decide_a_size_or_guard_a_division
// CHECK-COUNT-3: memref.alloc(%{{.+}}) : memref<?xf32>
// CHECK-COUNT-3: memref.dealloc
func.func @elements_decide_a_size_or_guard_a_division(%x: memref<index>, %n: index, %m: index) {
  %a = memref.alloc(%n) : memref<?xf32>
  %count = memref.load %x[] : memref<index>
  // REMARK: :[[@LINE+1]]:{{.+}}its size is not known from the start
  %b = memref.alloc(%count) : memref<?xf32>
  %isSafe = arith.cmpi ugt, %m, %count : index
  cf.assert %isSafe, "too small"
  %quotient = arith.divui %n, %m : index
  // REMARK: :[[@LINE+1]]:{{.+}}its size is not known from the start
  %c = memref.alloc(%quotient) : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  call @use(%b) : (memref<?xf32>) -> ()
  call @use(%c) : (memref<?xf32>) -> ()
  memref.dealloc %a : memref<?xf32>
  memref.dealloc %b : memref<?xf32>
  memref.dealloc %c : memref<?xf32>
  return
}

// CHECK-LABEL: @size_does_not_pass_a_check_that_stays
// CHECK-COUNT-2: memref.alloc(%{{.+}}) : memref<?xf32>
// CHECK-COUNT-2: memref.dealloc
func.func @size_does_not_pass_a_check_that_stays(%n: index, %m: index, %isBad: i1) {
  %false = arith.constant false
  %a = memref.alloc(%n) : memref<?xf32>
  scf.if %isBad {
    func.call @use(%a) : (memref<?xf32>) -> ()
    cf.assert %false, "bad"
  }
  %rest = arith.subi %n, %m : index
  %b = memref.alloc(%rest) : memref<?xf32>
  call @use(%b) : (memref<?xf32>) -> ()
  memref.dealloc %a : memref<?xf32>
  memref.dealloc %b : memref<?xf32>
  return
}

// CHECK-LABEL: @region_keeps_its_allocations
// CHECK:         scf.for
// CHECK-COUNT-2:   memref.alloc() : memref<100xf32>
// CHECK-COUNT-2:   memref.dealloc
// CHECK:         %[[LAST:.+]] = memref.alloc
// CHECK:         memref.dealloc %[[LAST]]
func.func @region_keeps_its_allocations(%n: index, %end: index) {
  scf.for %i = %n to %end step %n {
    %a = memref.alloc() : memref<100xf32>
    %b = memref.alloc() : memref<100xf32>
    func.call @use100(%a, %b) : (memref<100xf32>, memref<100xf32>) -> ()
    memref.dealloc %a : memref<100xf32>
    memref.dealloc %b : memref<100xf32>
  }
  %c = memref.alloc(%n) : memref<?xf32>
  call @use(%c) : (memref<?xf32>) -> ()
  memref.dealloc %c : memref<?xf32>
  return
}

// CHECK-LABEL: @sum_of_sizes_does_not_wrap
// CHECK:         %[[W:.+]] = memref.alloc() : memref<9223372036854775807xi8>
// CHECK:         memref.dealloc %[[W]]
func.func @sum_of_sizes_does_not_wrap() {
  %n = arith.constant 0x2000000000000000 : index
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  call @use(%b) : (memref<?xf32>) -> ()
  memref.dealloc %a : memref<?xf32>
  memref.dealloc %b : memref<?xf32>
  return
}
