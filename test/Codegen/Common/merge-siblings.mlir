// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu --tx-fuse --tx-bufferize --canonicalize --cse \
// RUN:     --canonicalize --tx-merge-siblings \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=memref.copy

// CHECK-LABEL: @pieces_of_one_concat(
// CHECK-DAG:     %[[EVEN:.+]] = memref.subview %[[WHOLE:.+]][0, 0]
// CHECK-DAG:     %[[ODD:.+]] = memref.subview %[[WHOLE]][6, 0]
// CHECK:         linalg.generic {{.+}} outs(%[[EVEN]], %[[ODD]] :
func.func @pieces_of_one_concat(%x: tensor<6x40xf32>) -> tensor<12x20xf32> {
  %0 = tx.slice %x [0, 0] [6, 20] [1, 2] : tensor<6x40xf32> -> tensor<6x20xf32>
  %1 = tx.slice %x [0, 1] [6, 20] [1, 2] : tensor<6x40xf32> -> tensor<6x20xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<6x20xf32>, tensor<6x20xf32> -> tensor<12x20xf32>
  return %2 : tensor<12x20xf32>
}

// CHECK-LABEL: @two_results(
// CHECK:         linalg.generic {{.+}} memref<?xf32>, memref<?xf32>)
func.func @two_results(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = tx.neg %x : tensor<?xf32>
  %1 = tx.abs %x : tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL:   @distant_rows(
// CHECK-COUNT-2:   linalg.generic
func.func @distant_rows(%x: tensor<12x40xf32>) -> (tensor<6x40xf32>, tensor<6x40xf32>) {
  %0 = tx.slice %x [0, 0] [6, 40] [1, 1] : tensor<12x40xf32> -> tensor<6x40xf32>
  %1 = tx.slice %x [6, 0] [6, 40] [1, 1] : tensor<12x40xf32> -> tensor<6x40xf32>
  return %0, %1 : tensor<6x40xf32>, tensor<6x40xf32>
}

// CHECK-LABEL:   @one_reads_the_other(
// CHECK-COUNT-2:   linalg.generic
func.func @one_reads_the_other(%x: tensor<40xf32>) -> (tensor<40xf32>, tensor<40xf32>) {
  %0 = tx.exp %x : tensor<40xf32>
  %1 = tx.add %0, %x : tensor<40xf32>
  return %0, %1 : tensor<40xf32>, tensor<40xf32>
}

// CHECK-LABEL:   @overlapping_outputs(
// CHECK-COUNT-2:   linalg.generic
func.func @overlapping_outputs(%x: tensor<20xf32>) -> tensor<30xf32> {
  %empty = tensor.empty() : tensor<30xf32>
  %0 = tx.neg %x : tensor<20xf32>
  %1 = tensor.insert_slice %0 into %empty[0] [20] [1] : tensor<20xf32> into tensor<30xf32>
  %2 = tensor.insert_slice %x into %1[10] [20] [1] : tensor<20xf32> into tensor<30xf32>
  return %2 : tensor<30xf32>
}
