// The elementwise ops.

func.func @main(%x: tensor<6xf32>, %y: tensor<6xf32>) -> (
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>,
    tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi1>, tensor<6xi1>,
    tensor<6xi1>, tensor<6xi1>, tensor<6xi1>, tensor<6xi1>, tensor<6xf32>, tensor<6xui8>,
    tensor<6xi32>) {
  %i = tx.constant dense<[-7, -1, 0, 3, 12, 100]> : tensor<6xi32>
  %j = tx.constant dense<[2, 1, 5, 3, 7, 4]> : tensor<6xi32>
  %one = tx.constant dense<1.0> : tensor<6xf32>
  %above = tx.add %x, %one : tensor<6xf32>
  %signed = tx.sub %x, %y : tensor<6xf32>
  %0 = tx.neg %signed : tensor<6xf32>
  %1 = tx.abs %signed : tensor<6xf32>
  %2 = tx.sign %signed : tensor<6xf32>
  %3 = tx.floor %signed : tensor<6xf32>
  %4 = tx.ceil %signed : tensor<6xf32>
  %5 = tx.round %signed : tensor<6xf32>
  %6 = tx.trunc %signed : tensor<6xf32>
  %7 = tx.sqrt %x : tensor<6xf32>
  %8 = tx.exp %x : tensor<6xf32>
  %9 = tx.expm1 %x : tensor<6xf32>
  %10 = tx.log %x : tensor<6xf32>
  %11 = tx.log1p %x : tensor<6xf32>
  %12 = tx.log2 %x : tensor<6xf32>
  %13 = tx.erf %x : tensor<6xf32>
  %14 = tx.sin %x : tensor<6xf32>
  %15 = tx.cos %x : tensor<6xf32>
  %16 = tx.tan %x : tensor<6xf32>
  %17 = tx.asin %x : tensor<6xf32>
  %18 = tx.acos %x : tensor<6xf32>
  %19 = tx.atan %x : tensor<6xf32>
  %20 = tx.sinh %x : tensor<6xf32>
  %21 = tx.cosh %x : tensor<6xf32>
  %22 = tx.tanh %x : tensor<6xf32>
  %23 = tx.asinh %x : tensor<6xf32>
  %24 = tx.atanh %x : tensor<6xf32>
  %25 = tx.acosh %above : tensor<6xf32>
  %26 = tx.mul %x, %y : tensor<6xf32>
  %27 = tx.div %x, %y : tensor<6xf32>
  %28 = tx.pow %x, %y : tensor<6xf32>
  %29 = tx.min %x, %y : tensor<6xf32>
  %30 = tx.max %x, %y : tensor<6xf32>
  %31 = tx.floor_div %i, %j : tensor<6xi32>
  %32 = tx.rem %i, %j : tensor<6xi32>
  %33 = tx.mod %i, %j : tensor<6xi32>
  %34 = tx.and %i, %j : tensor<6xi32>
  %35 = tx.or %i, %j : tensor<6xi32>
  %36 = tx.xor %i, %j : tensor<6xi32>
  %37 = tx.shl %i, %j : tensor<6xi32>
  %38 = tx.shr %i, %j : tensor<6xi32>
  %39 = tx.not %i : tensor<6xi32>
  %40 = tx.compare eq %i, %j : tensor<6xi32>, tensor<6xi32> -> tensor<6xi1>
  %41 = tx.compare ne %i, %j : tensor<6xi32>, tensor<6xi32> -> tensor<6xi1>
  %42 = tx.compare lt %i, %j : tensor<6xi32>, tensor<6xi32> -> tensor<6xi1>
  %43 = tx.compare le %i, %j : tensor<6xi32>, tensor<6xi32> -> tensor<6xi1>
  %44 = tx.compare gt %i, %j : tensor<6xi32>, tensor<6xi32> -> tensor<6xi1>
  %45 = tx.compare ge %i, %j : tensor<6xi32>, tensor<6xi32> -> tensor<6xi1>
  %less = tx.compare lt %x, %y : tensor<6xf32>, tensor<6xf32> -> tensor<6xi1>
  %46 = tx.select %less, %x, %above : tensor<6xi1>, tensor<6xf32>
  %47 = tx.cast %i : tensor<6xi32> -> tensor<6xui8>
  %48 = tx.bitcast %x : tensor<6xf32> -> tensor<6xi32>
  return
    %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20,
    %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39,
    %40, %41, %42, %43, %44, %45, %46, %47, %48 :
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>,
    tensor<6xf32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>,
    tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi1>, tensor<6xi1>,
    tensor<6xi1>, tensor<6xi1>, tensor<6xi1>, tensor<6xi1>, tensor<6xf32>, tensor<6xui8>,
    tensor<6xi32>
}
