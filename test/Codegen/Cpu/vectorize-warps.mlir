// RUN: tensor-opt %s --tx-cpu-vectorize=vector-bits=128 --canonicalize --cse | FileCheck %s
// RUN: tensor-opt %s --tx-cpu-vectorize=vector-bits=128 --canonicalize --cse --tx-cpu-look-ahead \
// RUN:   | FileCheck %s --check-prefix=AHEAD

// Both rows use the same four offsets, and no tap is picked at run time.
// CHECK-LABEL: @cell(
// CHECK-NOT:     arith.select
// CHECK:         vector.load %{{.+}}[%[[FIRST:.+]]] : {{.+}}, vector<2xf32>
// CHECK-COUNT-3: vector.load {{.+}}, vector<2xf32>
// CHECK:         memref.prefetch
// CHECK:         vector.load %{{.+}}[%[[FIRST]]] : {{.+}}, vector<2xf32>
// CHECK-NOT:     arith.select
// CHECK:         } {tx.look_ahead}

// AHEAD-LABEL: @cell(
// AHEAD:         %[[TABLE:.+]] = memref.alloca() {{.+}} : memref<64xi32>
// AHEAD-COUNT-2: scf.for
// AHEAD:           vector.store %{{.+}}, %[[TABLE]]
// AHEAD:         scf.for
// AHEAD-NOT:       vector<4xi32>
// AHEAD-COUNT-4:   memref.load %[[TABLE]]
func.func @cell(%image: memref<9x20xf32>, %rows: memref<64xi32>, %columns: memref<64xi32>, %out: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
    %row = memref.load %rows[%i] : memref<64xi32>
    %column = memref.load %columns[%i] : memref<64xi32>
    %y = arith.index_cast %row : i32 to index
    %x = arith.index_cast %column : i32 to index
    %below = arith.addi %y, %c1 : index
    %right = arith.addi %x, %c1 : index
    %a = memref.load %image[%y, %x] : memref<9x20xf32>
    %b = memref.load %image[%y, %right] : memref<9x20xf32>
    %c = memref.load %image[%below, %x] : memref<9x20xf32>
    %d = memref.load %image[%below, %right] : memref<9x20xf32>
    %top = arith.addf %a, %b : f32
    %bottom = arith.addf %c, %d : f32
    %sum = arith.addf %top, %bottom : f32
    memref.store %sum, %out[%i] : memref<64xf32>
  } {tx.idempotent}
  return
}

// Two taps that may coincide could both be the last pixel of the row.
// CHECK-LABEL: @cell_of_unknown_width(
// CHECK:         %[[LIMIT:.+]] = arith.constant dense<18> : vector<4xi32>
// CHECK:         arith.minsi %{{.+}}, %[[LIMIT]]
// CHECK-COUNT-4: vector.load {{.+}}, vector<2xf32>
// CHECK-COUNT-2: arith.select
func.func @cell_of_unknown_width(%image: memref<9x20xf32>, %rows: memref<64xi32>, %wide: i1, %out: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %step = arith.select %wide, %c1, %c0 : index
  scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
    %row = memref.load %rows[%i] : memref<64xi32>
    %x = arith.index_cast %row : i32 to index
    %right = arith.addi %x, %step : index
    %a = memref.load %image[%x, %x] : memref<9x20xf32>
    %b = memref.load %image[%x, %right] : memref<9x20xf32>
    %sum = arith.addf %a, %b : f32
    memref.store %sum, %out[%i] : memref<64xf32>
  } {tx.idempotent}
  return
}

// AHEAD-LABEL: @one_row_does_not_look_ahead(
// AHEAD-NOT:     memref.alloca
func.func @one_row_does_not_look_ahead(%row: memref<200xf32>, %columns: memref<64xi32>, %out: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
    %column = memref.load %columns[%i] : memref<64xi32>
    %x = arith.index_cast %column : i32 to index
    %a = memref.load %row[%x] : memref<200xf32>
    memref.store %a, %out[%i] : memref<64xf32>
  } {tx.idempotent}
  return
}
