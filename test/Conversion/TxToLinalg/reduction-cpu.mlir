// RUN: tensor-opt %s --convert-tx-to-linalg=strategy=cpu | FileCheck %s

// CHECK-LABEL: @float_maximum_compares_integers(
// CHECK-NOT:     arith.maximumf
// CHECK:         arith.maxsi {{.+}} : i32
// CHECK-NOT:     arith.maximumf
// CHECK:         arith.bitcast {{.+}} : i32 to f32
func.func @float_maximum_compares_integers(%x: tensor<20x30xf32>) -> tensor<30xf32> {
  %0 = tx.reduce max %x axes [0] : tensor<20x30xf32> -> tensor<30xf32>
  return %0 : tensor<30xf32>
}

// CHECK-LABEL: @scan_of_columns_has_vector_totals(
// CHECK:         arith.addf {{.+}} : vector<{{[0-9]+}}xf64>
// CHECK:         tx.independent
func.func @scan_of_columns_has_vector_totals(%x: tensor<20x3000xf32>) -> tensor<20x3000xf32> {
  %0 = tx.scan sum %x axis 0 : tensor<20x3000xf32>
  return %0 : tensor<20x3000xf32>
}

// CHECK-LABEL: @scan_of_rows_is_scalar(
// CHECK-NOT:     vector
// CHECK:         tx.independent
func.func @scan_of_rows_is_scalar(%x: tensor<20x3000xf32>) -> tensor<20x3000xf32> {
  %0 = tx.scan sum %x axis 1 : tensor<20x3000xf32>
  return %0 : tensor<20x3000xf32>
}
