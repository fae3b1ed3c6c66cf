// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" --cse --tx-fuse --tx-bufferize \
// RUN:   --canonicalize --cse --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy

// CHECK-LABEL: @temporary_takes_every_update(
// CHECK:         %[[X:.+]] = memref.alloc
// CHECK:         return %[[X]]
func.func @temporary_takes_every_update(%x: tensor<9x70000xf32>, %i: tensor<4x1xi64>, %rows: tensor<4x70000xf32>,
                                        %column: tensor<4x1xf32>, %k: index) -> tensor<9x70000xf32> {
  %0 = tx.neg %x : tensor<9x70000xf32>
  %1 = tx.scatter_nd replace %0[%i], %rows : tensor<9x70000xf32>, tensor<4x1xi64>, tensor<4x70000xf32> -> tensor<9x70000xf32>
  %2 = tx.scatter_elements sum %1[%i], %column axis 1 : tensor<9x70000xf32>, tensor<4x1xi64>, tensor<4x1xf32> -> tensor<9x70000xf32>
  %3 = tx.insert_slice %rows into %2 [%k, 0] [2, 1] : tensor<4x70000xf32> into tensor<9x70000xf32> -> tensor<9x70000xf32>
  return %3 : tensor<9x70000xf32>
}

// A kernel may not read what it writes, so a sum goes through one row.
// CHECK-LABEL: @loop_copies_its_argument_once(
// CHECK:         %[[X:.+]] = memref.alloc
// CHECK:         memref.copy %arg0, %[[X]]
// CHECK:         scf.for
// CHECK:           %[[ROW:.+]] = memref.alloc() {{.*}}: memref<1x70000xf32>
// CHECK:           memref.copy %[[ROW]],
// CHECK:         return %[[X]]
func.func @loop_copies_its_argument_once(%x: tensor<?x70000xf32>, %i: tensor<1xi64>, %row: tensor<70000xf32>,
                                         %n: index) -> tensor<?x70000xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %k = %c0 to %n step %c1 iter_args(%rows = %x) -> tensor<?x70000xf32> {
    %1 = tx.scatter_nd sum %rows[%i], %row : tensor<?x70000xf32>, tensor<1xi64>, tensor<70000xf32> -> tensor<?x70000xf32>
    scf.yield %1 : tensor<?x70000xf32>
  }
  return %0 : tensor<?x70000xf32>
}
