// RUN: tensor-opt %s --split-input-file --convert-tx-to-linalg="strategy=cpu checks=clamp" --cse --tx-fuse \
// RUN:     --tx-bufferize --canonicalize --cse --remarks-filter=tx-cpu-tile-products \
// RUN:     --tx-cpu-tile-products="triple=x86_64-linux-gnu cpu=skylake-avx512" --canonicalize 2>%t \
// RUN:   | FileCheck %s --implicit-check-not=tx.product
// RUN: FileCheck %s --check-prefix=WHY --implicit-check-not=remark <%t

// One buffer is for the packed weights, and one for the result.
// CHECK-LABEL: func.func @bias_activation_and_residual(
// CHECK-COUNT-2: memref.alloc()
// CHECK-NOT:     memref.alloc()
// CHECK-NOT:     linalg.generic
// CHECK:         call @bias_activation_and_residual_product0({{.+}} {tx.parallel}
// CHECK-NEXT:    return
// CHECK:       func.func private @bias_activation_and_residual_product0(
// CHECK:         %[[SUMS:.+]] = memref.alloca() {alignment = 64 : i64} : memref<{{[0-9]+}}x64xf32>
// CHECK:         call @__tx_tile_6x64_f32(
// CHECK:         scf.parallel
// CHECK:           memref.load %[[SUMS]]
// CHECK:           math.tanh
// CHECK:           memref.store
// CHECK:         tx.idempotent
// CHECK:       func.func private @__tx_tile_6x64_f32(
// CHECK-COUNT-24: vector.fma {{.+}} : vector<16xf32>
// CHECK-NOT:     vector.fma
!y = tensor<2x6x6x64xf32>
func.func @bias_activation_and_residual(%x: !y, %w: tensor<3x3x64x64xf32>, %bias: tensor<64xf32>) -> !y {
  %0 = tx.conv %x, %w low [1, 1] high [1, 1] : !y, tensor<3x3x64x64xf32> -> !y
  %all = tx.broadcast %bias to [2, 6, 6, 64] axes [3] : tensor<64xf32> -> !y
  %1 = tx.add %0, %all : !y
  %2 = tx.tanh %1 : !y
  %3 = tx.add %2, %x : !y
  return %3 : !y
}

// -----

// CHECK-LABEL: func.func @through_a_reshape(
// CHECK:       func.func private @through_a_reshape_product0(
// CHECK:         math.tanh
func.func @through_a_reshape(%a: tensor<?x40xf32>, %b: tensor<40x64xf32>) -> tensor<1x?x64xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?x40xf32>
  %0 = tx.matmul %a, %b : tensor<?x40xf32>, tensor<40x64xf32> -> tensor<?x64xf32>
  %1 = tx.reshape %0 to [1, %n, 64] : tensor<?x64xf32> -> tensor<1x?x64xf32>
  %2 = tx.tanh %1 : tensor<1x?x64xf32>
  return %2 : tensor<1x?x64xf32>
}

// -----

// WHY: remark: {{.*}}the result is needed in memory
// WHY: remark: {{.*}}the result is needed in memory
// CHECK-LABEL: func.func @products_share_tiles(
// CHECK:         call @__tx_tile_6x48_f32(
// CHECK:         call @__tx_tile_6x32_f32(
// CHECK:       func.func private @__tx_tile_6x48_f32(
// CHECK:       func.func private @__tx_tile_6x32_f32(
// CHECK:         call @__tx_tile_6x48_f32(
// CHECK-NOT:   func.func private @__tx_tile
func.func @products_share_tiles(%a: tensor<6x40xf32>, %b: tensor<40x272xf32>, %c: tensor<40x48xf32>)
    -> (tensor<6x272xf32>, tensor<6x48xf32>) {
  %0 = tx.matmul %a, %b : tensor<6x40xf32>, tensor<40x272xf32> -> tensor<6x272xf32>
  %1 = tx.matmul %a, %c : tensor<6x40xf32>, tensor<40x48xf32> -> tensor<6x48xf32>
  return %0, %1 : tensor<6x272xf32>, tensor<6x48xf32>
}

// -----

// WHY: remark: {{.*}}its rows would not fill a vector
// CHECK-LABEL: func.func @two_columns(
// CHECK:         math.tanh
// CHECK:       func.func private @__tx_tile_8x2_f32_panel2_split8(
// CHECK-COUNT-8: vector.fma {{.+}} : vector<16xf32>
func.func @two_columns(%a: tensor<?x40xf32>, %b: tensor<40x2xf32>) -> tensor<?x2xf32> {
  %0 = tx.matmul %a, %b : tensor<?x40xf32>, tensor<40x2xf32> -> tensor<?x2xf32>
  %1 = tx.tanh %0 : tensor<?x2xf32>
  return %1 : tensor<?x2xf32>
}

// -----

// WHY: remark: {{.*}}the kernel that reads the result is not elementwise
// CHECK-LABEL: func.func @transposed_result_is_stored(
// CHECK:         call @transposed_result_is_stored_product0(
// CHECK:         linalg.generic
// CHECK:           math.tanh
!m = tensor<64x64xf32>
func.func @transposed_result_is_stored(%a: !m, %b: !m) -> !m {
  %0 = tx.matmul %a, %b : !m, !m -> !m
  %1 = tx.transpose %0 [1, 0] : !m -> !m
  %2 = tx.tanh %1 : !m
  return %2 : !m
}

// -----

// WHY: remark: {{.*}}the result is not read by one kernel alone
// CHECK-LABEL: func.func @two_readers(
// CHECK:         call @two_readers_product0(
// CHECK:         math.tanh
// CHECK:         math.exp
// CHECK:         return
!m = tensor<64x64xf32>
func.func @two_readers(%a: !m, %b: !m) -> (!m, !m) {
  %0 = tx.matmul %a, %b : !m, !m -> !m
  %1 = tx.tanh %0 : !m
  %2 = tx.exp %0 : !m
  return %1, %2 : !m, !m
}

// -----

// WHY: remark: {{.*}}an operand may change before the result is read
// CHECK-LABEL: func.func @input_is_overwritten(
// CHECK:         call @input_is_overwritten_product0(
// CHECK:         memref.store
// CHECK:         math.tanh
// CHECK:         return
!m = tensor<64x64xf32>
func.func @input_is_overwritten(%x: !m, %b: !m, %i: index, %v: f32) -> (!m, !m) {
  %a = tx.exp %x : !m
  %0 = tx.matmul %a, %b : !m, !m -> !m
  %changed = tensor.insert %v into %a[%i, %i] : !m
  %1 = tx.tanh %0 : !m
  return %1, %changed : !m, !m
}
