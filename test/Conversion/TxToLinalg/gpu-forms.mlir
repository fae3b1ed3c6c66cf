// RUN: tensor-opt %s --convert-tx-to-linalg="strategy=gpu checks=clamp" --canonicalize --cse \
// RUN:   | tensor-opt | FileCheck %s --implicit-check-not=vector. --implicit-check-not=tx.lanes \
// RUN:     --implicit-check-not=tx.ascending --implicit-check-not=linalg.generic

// CHECK-LABEL: @linear_resize_blends_both_axes_at_once(
// CHECK:         linalg.generic {{.+}} tensor<50xf32>)
// CHECK:         linalg.generic {{.+}} tensor<30xf32>)
// CHECK:         linalg.generic {{.+}} tensor<30x50xf32>)
// CHECK-COUNT-4:   tensor.extract %arg0
func.func @linear_resize_blends_both_axes_at_once(%x: tensor<9x9xf32>) -> tensor<30x50xf32> {
  %0 = tx.resize %x linear half_pixel axes [0, 1] to [30, 50] : tensor<9x9xf32> -> tensor<30x50xf32>
  return %0 : tensor<30x50xf32>
}

// CHECK-LABEL: @cubic_resize_has_two_passes(
// CHECK:         linalg.generic {{.+}} tensor<50xf32>)
// CHECK:         linalg.generic {{.+}} tensor<9x50xf32>)
// CHECK:         linalg.generic {{.+}} tensor<30xf32>)
// CHECK:         linalg.generic {{.+}} tensor<30x50xf32>)
func.func @cubic_resize_has_two_passes(%x: tensor<9x9xf32>) -> tensor<30x50xf32> {
  %0 = tx.resize %x cubic half_pixel axes [0, 1] to [30, 50] : tensor<9x9xf32> -> tensor<30x50xf32>
  return %0 : tensor<30x50xf32>
}

// CHECK-LABEL: @warp_has_no_tables(
// CHECK:         linalg.generic {{.+}} tensor<1x64x5x6xf32>)
func.func @warp_has_no_tables(%x: tensor<1x64x9x9xf32>, %g: tensor<1x5x6x2xf32>)
    -> tensor<1x64x5x6xf32> {
  %0 = tx.grid_sample %x, %g cubic zeros axes [2, 3]
      : tensor<1x64x9x9xf32>, tensor<1x5x6x2xf32> -> tensor<1x64x5x6xf32>
  return %0 : tensor<1x64x5x6xf32>
}

// CHECK-LABEL: @many_rows_get_a_warp_each(
// CHECK:         linalg.generic {{.+}} tensor<9000xf32>)
// CHECK:           scf.for %[[LANE:.+]] = %c0 to %c32 step %c1
// CHECK:             scf.for %{{.+}} = %[[LANE]] to %c1000 step %c32
// CHECK:           } {tx.lanes}
func.func @many_rows_get_a_warp_each(%x: tensor<9000x1000xf32>) -> tensor<9000xf32> {
  %0 = tx.reduce sum %x axes [1] : tensor<9000x1000xf32> -> tensor<9000xf32>
  return %0 : tensor<9000xf32>
}

// CHECK-LABEL: @few_long_rows_have_parts(
// CHECK:         linalg.generic {{.+}} tensor<2x512xf64>)
// CHECK:           } {tx.lanes}
// CHECK:         linalg.generic {{.+}} tensor<2xf32>)
// CHECK:           } {tx.lanes}
func.func @few_long_rows_have_parts(%x: tensor<2x1048576xf32>) -> tensor<2xf32> {
  %0 = tx.reduce sum %x axes [1] : tensor<2x1048576xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @many_columns_get_a_thread_each(
// CHECK:         linalg.generic {{.+}} tensor<500000xf32>)
func.func @many_columns_get_a_thread_each(%x: tensor<100x500000xf32>) -> tensor<500000xf32> {
  %0 = tx.reduce max %x axes [0] : tensor<100x500000xf32> -> tensor<500000xf32>
  return %0 : tensor<500000xf32>
}

// CHECK-LABEL: @long_scan_has_levels(
// CHECK:         linalg.generic {{.+}} tensor<63xi32>)
// CHECK:         linalg.generic {{.+}} tensor<63xi32>)
// CHECK:         linalg.generic {{.+}} tensor<1000xi32>)
func.func @long_scan_has_levels(%x: tensor<1000xi32>) -> tensor<1000xi32> {
  %0 = tx.scan sum %x axis 0 : tensor<1000xi32>
  return %0 : tensor<1000xi32>
}

// CHECK-LABEL: @sort_merges_in_a_loop(
// CHECK-COUNT-2: linalg.generic
// CHECK:         scf.for %{{.+}} = %c0 to %c10 step %c1
// CHECK:           linalg.generic {{.+}} tensor<1000xi32>, tensor<1000xi32>)
// CHECK:         linalg.generic {{.+}} tensor<1000xi64>)
func.func @sort_merges_in_a_loop(%x: tensor<1000xf32>) -> tensor<1000xi64> {
  %0 = tx.sort largest %x axis 0 : tensor<1000xf32> -> tensor<1000xi64>
  return %0 : tensor<1000xi64>
}

// CHECK-LABEL: @replace_finds_the_last_update(
// CHECK:         linalg.generic {{.+}} tensor<50xi32>)
// CHECK:         } {tx.ascending}
// CHECK:         linalg.generic {{.+}} tensor<50x3xf32>)
func.func @replace_finds_the_last_update(%x: tensor<50x3xf32>, %i: tensor<9x1xi64>,
                                         %u: tensor<9x3xf32>) -> tensor<50x3xf32> {
  %0 = tx.scatter_nd replace %x[%i], %u
      : tensor<50x3xf32>, tensor<9x1xi64>, tensor<9x3xf32> -> tensor<50x3xf32>
  return %0 : tensor<50x3xf32>
}

// CHECK-LABEL: @few_updates_are_compared(
// CHECK-COUNT-2: linalg.generic
func.func @few_updates_are_compared(%x: tensor<50x3xf32>, %i: tensor<8x1xi64>,
                                    %u: tensor<8x3xf32>) -> tensor<50x3xf32> {
  %0 = tx.scatter_nd replace %x[%i], %u
      : tensor<50x3xf32>, tensor<8x1xi64>, tensor<8x3xf32> -> tensor<50x3xf32>
  return %0 : tensor<50x3xf32>
}
