// RUN: tensor-opt %s --tx-cpu-vectorize=features=+avx2 --cse --remarks-filter-missed=tx-cpu-vectorize 2>%t \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: tensor-opt %s --tx-cpu-vectorize=features=+sse2 --cse \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SSE2 --implicit-check-not=llvm.x86
// RUN: FileCheck %s --check-prefix=REMARK --input-file=%t

// CHECK-LABEL: @last_vector_overlaps(
// AVX2:          %[[LANES:.+]] = arith.constant 8 : index
// SSE2:          %[[LANES:.+]] = arith.constant 4 : index
// CHECK:         %[[ENOUGH:.+]] = arith.cmpi {{sle|sge}}
// CHECK:         scf.if %[[ENOUGH]]
// CHECK:           %[[LAST:.+]] = arith.subi %arg2, %[[LANES]]
// CHECK:           scf.for %[[I:.+]] = %c0 to %arg2 step %[[LANES]]
// CHECK:             arith.minsi %[[I]], %[[LAST]]
// AVX2:              arith.mulf %{{.+}} fastmath<contract> : vector<8xf32>
// SSE2:              arith.mulf %{{.+}} fastmath<contract> : vector<4xf32>
// CHECK:             vector.store
// CHECK:         } else {
// AVX2:              arith.mulf %{{.+}} fastmath<contract> : vector<4xf32>
// AVX2:            } else {
// CHECK-NEXT:      scf.parallel
// CHECK-NOT:     tx.idempotent
func.func @last_vector_overlaps(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    %w = arith.mulf %v, %v fastmath<contract> : f32
    memref.store %w, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @bytes_get_more_lanes(
// AVX2:          vector.load {{.+}} vector<32xi8>
// SSE2:          vector.load {{.+}} vector<16xi8>
func.func @bytes_get_more_lanes(%x: memref<?xi8>, %y: memref<?xi8>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xi8>
    memref.store %v, %y[%i] : memref<?xi8>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @widest_type_decides(
// AVX2:          vector.load {{.+}} vector<8xi8>
// SSE2:          vector.load {{.+}} vector<4xi8>
func.func @widest_type_decides(%x: memref<?xi8>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xi8>
    %w = arith.uitofp %v : i8 to f32
    memref.store %w, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @short_loop_gets_fewer_lanes(
// CHECK:         vector.load {{.+}} vector<4xf32>
func.func @short_loop_gets_fewer_lanes(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @uniform_load_leaves_the_loop(
// CHECK:         %[[V:.+]] = memref.load %arg0[%arg2]
// CHECK:         vector.broadcast %[[V]]
// CHECK:         scf.for
func.func @uniform_load_leaves_the_loop(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%n] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @index_as_a_value(
// CHECK:         vector.step
// CHECK:         arith.index_cast %{{.+}} : vector<
func.func @index_as_a_value(%x: memref<?xf32>, %y: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %y[%i] : memref<?xi32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @too_short(
// CHECK-NOT:     vector.
// CHECK:         return
func.func @too_short(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  // REMARK-DAG: vectorize.mlir:[[@LINE+1]]:3: remark: [Missed] {{.+}}it has only 3 iterations
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @not_idempotent(
// CHECK-NOT:     vector.
// CHECK:         return
func.func @not_idempotent(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %y[%i] : memref<?xf32>
    %w = arith.negf %v : f32
    memref.store %w, %y[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @op_without_a_vector_form(
// CHECK-NOT:     vector.
// CHECK:         return
func.func @op_without_a_vector_form(%x: memref<?xi32>, %y: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // REMARK-DAG: vectorize.mlir:[[@LINE+1]]:3: remark: [Missed] {{.+}}arith.mulsi_extended has no vector form
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xi32>
    %low, %high = arith.mulsi_extended %v, %v : i32
    memref.store %high, %y[%i] : memref<?xi32>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @scatter(
// CHECK-NOT:     vector.
// CHECK:         return
func.func @scatter(%x: memref<?xindex>, %y: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // REMARK-DAG: vectorize.mlir:[[@LINE+1]]:3: remark: [Missed] {{.+}}memref.store has no vector form
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xindex>
    memref.store %i, %y[%v] : memref<?xindex>
  } {tx.idempotent}
  return
}

// CHECK-LABEL: @gather_from_a_strided_buffer(
// CHECK-NOT:     vector.
// CHECK:         return
func.func @gather_from_a_strided_buffer(%x: memref<?xf32, strided<[2]>>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // REMARK-DAG: vectorize.mlir:[[@LINE+1]]:3: remark: [Missed] {{.+}}it gathers from a strided buffer
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %at = arith.muli %i, %i : index
    %v = memref.load %x[%at] : memref<?xf32, strided<[2]>>
    memref.store %v, %y[%i] : memref<?xf32>
  } {tx.idempotent}
  return
}
