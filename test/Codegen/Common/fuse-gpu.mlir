// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=gpu" --cse --tx-fuse=gpu \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

// CHECK-LABEL: @branches_stay_in_a_small_copy(
// CHECK:         linalg.generic
// CHECK:           scf.if
func.func @branches_stay_in_a_small_copy(%x: tensor<9x500xf32>) -> tensor<9x1000xf32> {
  %0 = tx.concat %x, %x axis 1 : tensor<9x500xf32>, tensor<9x500xf32> -> tensor<9x1000xf32>
  return %0 : tensor<9x1000xf32>
}

// CHECK-LABEL: @large_copy_is_cut(
// CHECK-NOT:     scf.if
// CHECK-COUNT-2: linalg.generic {{.+}} tensor<9000x500xf32>)
func.func @large_copy_is_cut(%x: tensor<9000x500xf32>) -> tensor<9000x1000xf32> {
  %0 = tx.concat %x, %x axis 1
      : tensor<9000x500xf32>, tensor<9000x500xf32> -> tensor<9000x1000xf32>
  return %0 : tensor<9000x1000xf32>
}

// CHECK-LABEL: @small_table_is_not_worth_a_launch(
// CHECK:         linalg.generic {{.+}} tensor<30x50xf32>)
func.func @small_table_is_not_worth_a_launch(%x: tensor<30x9xf32>) -> tensor<30x50xf32> {
  %0 = tx.resize %x linear half_pixel axes [1] to [50] : tensor<30x9xf32> -> tensor<30x50xf32>
  return %0 : tensor<30x50xf32>
}

// CHECK-LABEL: @table_of_a_large_result_is_stored(
// CHECK:         linalg.generic {{.+}} tensor<5000xf32>)
// CHECK:         linalg.generic {{.+}} tensor<30000x5000xf32>)
func.func @table_of_a_large_result_is_stored(%x: tensor<30000x900xf32>) -> tensor<30000x5000xf32> {
  %0 = tx.resize %x linear half_pixel axes [1] to [5000]
      : tensor<30000x900xf32> -> tensor<30000x5000xf32>
  return %0 : tensor<30000x5000xf32>
}

// CHECK-LABEL: @reshape_may_cost_a_division(
// CHECK:         linalg.generic {{.+}} tensor<10x21xf32>)
// CHECK:           arith.divui
// CHECK:           arith.negf
func.func @reshape_may_cost_a_division(%x: tensor<14x15xf32>, %y: tensor<10x21xf32>)
    -> tensor<10x21xf32> {
  %0 = tx.neg %x : tensor<14x15xf32>
  %1 = tx.reshape %0 to [10, 21] : tensor<14x15xf32> -> tensor<10x21xf32>
  %2 = tx.add %1, %y : tensor<10x21xf32>
  return %2 : tensor<10x21xf32>
}
