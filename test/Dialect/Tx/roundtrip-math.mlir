// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --mlir-print-op-generic | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s

// CHECK-LABEL: @unary(
func.func @unary(%x: tensor<?x1xf32>, %i: tensor<ui16>) {
  // CHECK-NEXT: tx.neg %arg1 : tensor<ui16>
  %0 = tx.neg %i : tensor<ui16>
  // CHECK-NEXT: tx.not %arg1 : tensor<ui16>
  %1 = tx.not %i : tensor<ui16>
  // CHECK-NEXT: tx.abs %arg0 : tensor<?x1xf32>
  %2 = tx.abs %x : tensor<?x1xf32>
  // CHECK-NEXT: tx.sign %arg0 : tensor<?x1xf32>
  %3 = tx.sign %x : tensor<?x1xf32>
  // CHECK-NEXT: tx.sqrt %arg0 : tensor<?x1xf32>
  %4 = tx.sqrt %x : tensor<?x1xf32>
  // CHECK-NEXT: tx.floor %arg0 : tensor<?x1xf32>
  %5 = tx.floor %x : tensor<?x1xf32>
  // CHECK-NEXT: tx.ceil %arg0 : tensor<?x1xf32>
  %6 = tx.ceil %x : tensor<?x1xf32>
  // CHECK-NEXT: tx.round %arg0 : tensor<?x1xf32>
  %7 = tx.round %x : tensor<?x1xf32>
  // CHECK-NEXT: tx.trunc %arg0 : (tensor<?x1xf32>) -> tensor<4x?xf32>
  %8 = tx.trunc %x : (tensor<?x1xf32>) -> tensor<4x?xf32>
  return
}

// CHECK-LABEL: @binary(
func.func @binary(%a: tensor<?xf64>, %b: tensor<0xf64>, %i: tensor<i8>, %j: tensor<i8>) {
  // CHECK-NEXT: tx.add %arg0, %arg1 : (tensor<?xf64>, tensor<0xf64>) -> tensor<0xf64>
  %0 = tx.add %a, %b : (tensor<?xf64>, tensor<0xf64>) -> tensor<0xf64>
  // CHECK-NEXT: tx.pow %arg0, %arg0 : tensor<?xf64>
  %1 = tx.pow %a, %a : tensor<?xf64>
  // CHECK-NEXT: tx.sub %arg2, %arg3 : tensor<i8>
  %2 = tx.sub %i, %j : tensor<i8>
  // CHECK-NEXT: tx.mul %arg2, %arg3 : tensor<i8>
  %3 = tx.mul %i, %j : tensor<i8>
  // CHECK-NEXT: tx.div %arg2, %arg3 : tensor<i8>
  %4 = tx.div %i, %j : tensor<i8>
  // CHECK-NEXT: tx.floor_div %arg2, %arg3 : tensor<i8>
  %5 = tx.floor_div %i, %j : tensor<i8>
  // CHECK-NEXT: tx.rem %arg2, %arg3 : tensor<i8>
  %6 = tx.rem %i, %j : tensor<i8>
  // CHECK-NEXT: tx.mod %arg2, %arg3 : tensor<i8>
  %7 = tx.mod %i, %j : tensor<i8>
  // CHECK-NEXT: tx.min %arg2, %arg3 : tensor<i8>
  %8 = tx.min %i, %j : tensor<i8>
  // CHECK-NEXT: tx.max %arg2, %arg3 : tensor<i8>
  %9 = tx.max %i, %j : tensor<i8>
  // CHECK-NEXT: tx.and %arg2, %arg3 : tensor<i8>
  %10 = tx.and %i, %j : tensor<i8>
  // CHECK-NEXT: tx.or %arg2, %arg3 : tensor<i8>
  %11 = tx.or %i, %j : tensor<i8>
  // CHECK-NEXT: tx.xor %arg2, %arg3 : tensor<i8>
  %12 = tx.xor %i, %j : tensor<i8>
  return
}

// CHECK-LABEL: @cast(
func.func @cast(%x: tensor<?x3xui32>) {
  // CHECK-NEXT: tx.cast %arg0 : tensor<?x3xui32> -> tensor<?x3xi1>
  %0 = tx.cast %x : tensor<?x3xui32> -> tensor<?x3xi1>
  return
}

// CHECK-LABEL: @compare(
func.func @compare(%a: tensor<?xf16>, %b: tensor<4xf16>) {
  // CHECK-NEXT: tx.compare eq %arg0, %arg1 : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  %0 = tx.compare eq %a, %b : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  // CHECK-NEXT: tx.compare ne %arg0, %arg1 : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  %1 = tx.compare ne %a, %b : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  // CHECK-NEXT: tx.compare lt %arg0, %arg1 : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  %2 = tx.compare lt %a, %b : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  // CHECK-NEXT: tx.compare le %arg0, %arg1 : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  %3 = tx.compare le %a, %b : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  // CHECK-NEXT: tx.compare gt %arg0, %arg1 : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  %4 = tx.compare gt %a, %b : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  // CHECK-NEXT: tx.compare ge %arg0, %arg1 : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  %5 = tx.compare ge %a, %b : tensor<?xf16>, tensor<4xf16> -> tensor<4xi1>
  return
}

// CHECK-LABEL: @select(
func.func @select(%c: tensor<4xi1>, %a: tensor<4xf32>, %b: tensor<?xf32>) {
  // CHECK-NEXT: tx.select %arg0, %arg1, %arg1 : tensor<4xi1>, tensor<4xf32>
  %0 = tx.select %c, %a, %a : tensor<4xi1>, tensor<4xf32>
  // CHECK-NEXT: tx.select %arg0, %arg1, %arg2 : tensor<4xi1>, (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
  %1 = tx.select %c, %a, %b : tensor<4xi1>, (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @functions(
func.func @functions(%x: tensor<?xbf16>) {
  // CHECK-NEXT: tx.exp %arg0 : tensor<?xbf16>
  %0 = tx.exp %x : tensor<?xbf16>
  // CHECK-NEXT: tx.expm1 %arg0 : tensor<?xbf16>
  %1 = tx.expm1 %x : tensor<?xbf16>
  // CHECK-NEXT: tx.log %arg0 : tensor<?xbf16>
  %2 = tx.log %x : tensor<?xbf16>
  // CHECK-NEXT: tx.log1p %arg0 : tensor<?xbf16>
  %3 = tx.log1p %x : tensor<?xbf16>
  // CHECK-NEXT: tx.log2 %arg0 : tensor<?xbf16>
  %4 = tx.log2 %x : tensor<?xbf16>
  // CHECK-NEXT: tx.erf %arg0 : tensor<?xbf16>
  %5 = tx.erf %x : tensor<?xbf16>
  // CHECK-NEXT: tx.sin %arg0 : tensor<?xbf16>
  %6 = tx.sin %x : tensor<?xbf16>
  // CHECK-NEXT: tx.cos %arg0 : tensor<?xbf16>
  %7 = tx.cos %x : tensor<?xbf16>
  // CHECK-NEXT: tx.tan %arg0 : tensor<?xbf16>
  %8 = tx.tan %x : tensor<?xbf16>
  // CHECK-NEXT: tx.asin %arg0 : tensor<?xbf16>
  %9 = tx.asin %x : tensor<?xbf16>
  // CHECK-NEXT: tx.acos %arg0 : tensor<?xbf16>
  %10 = tx.acos %x : tensor<?xbf16>
  // CHECK-NEXT: tx.atan %arg0 : tensor<?xbf16>
  %11 = tx.atan %x : tensor<?xbf16>
  // CHECK-NEXT: tx.sinh %arg0 : tensor<?xbf16>
  %12 = tx.sinh %x : tensor<?xbf16>
  // CHECK-NEXT: tx.cosh %arg0 : tensor<?xbf16>
  %13 = tx.cosh %x : tensor<?xbf16>
  // CHECK-NEXT: tx.tanh %arg0 : tensor<?xbf16>
  %14 = tx.tanh %x : tensor<?xbf16>
  // CHECK-NEXT: tx.asinh %arg0 : tensor<?xbf16>
  %15 = tx.asinh %x : tensor<?xbf16>
  // CHECK-NEXT: tx.acosh %arg0 : tensor<?xbf16>
  %16 = tx.acosh %x : tensor<?xbf16>
  // CHECK-NEXT: tx.atanh %arg0 : tensor<?xbf16>
  %17 = tx.atanh %x : tensor<?xbf16>
  return
}

// CHECK-LABEL: @bits(
func.func @bits(%a: tensor<?xui16>) {
  // CHECK-NEXT: tx.shl %arg0, %arg0 : tensor<?xui16>
  %0 = tx.shl %a, %a : tensor<?xui16>
  // CHECK-NEXT: tx.shr %arg0, %arg0 : tensor<?xui16>
  %1 = tx.shr %a, %a : tensor<?xui16>
  // CHECK-NEXT: tx.pow %arg0, %arg0 : tensor<?xui16>
  %2 = tx.pow %a, %a : tensor<?xui16>
  // CHECK-NEXT: tx.bitcast %arg0 : tensor<?xui16> -> tensor<?xf16>
  %3 = tx.bitcast %a : tensor<?xui16> -> tensor<?xf16>
  return
}
