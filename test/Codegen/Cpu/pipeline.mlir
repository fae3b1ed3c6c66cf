// RUN: tensor-opt %s --tx-cpu-pipeline=features=+avx2 --dump-pass-pipeline -o %t.avx2 2>%t.passes
// RUN: mlir-translate --mlir-to-llvmir %t.avx2 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: tensor-opt %s --tx-cpu-pipeline=features=+sse2 | mlir-translate --mlir-to-llvmir \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SSE2 --implicit-check-not=llvm.x86

// The output needs neither a C library nor MLIR's runner utilities.
// RUN: FileCheck %s --check-prefix=ALONE --input-file=%t.avx2 \
// RUN:   --implicit-check-not=@malloc --implicit-check-not=@abort --implicit-check-not=@memrefCopy \
// RUN:   --implicit-check-not=@__tx_ --implicit-check-not=unrealized_conversion_cast
// ALONE: llvm.func @main(

// The dumped pipeline gives the same output.
// RUN: echo -n --pass-pipeline= > %t.flags
// RUN: sed -n '/^builtin.module(/,$p' %t.passes | tr -d '\n' | sed "s/.*/'&'/" >> %t.flags
// RUN: tensor-opt %s @%t.flags | diff - %t.avx2

// CHECK: define i32 @main(ptr %{{.+}}, ptr %{{.+}}, ptr %{{.+}})
// CHECK: define internal void @main_task
// AVX2:  fmul contract <8 x float>
// SSE2:  fmul contract <4 x float>

func.func private @enlarge(%x: tensor<3x?x?xf32>) -> tensor<3x64x96xf32> {
  %0 = tx.resize %x linear half_pixel axes [1, 2] to [64, 96] : tensor<3x?x?xf32> -> tensor<3x64x96xf32>
  return %0 : tensor<3x64x96xf32>
}

func.func @main(%image: tensor<?x?x3xui8>, %order: tensor<3xi64>) -> (tensor<3x66x96xf32>, tensor<3xi64>) {
  %0 = tx.cast %image : tensor<?x?x3xui8> -> tensor<?x?x3xf32>
  %1 = tx.transpose %0 [2, 0, 1] : tensor<?x?x3xf32> -> tensor<3x?x?xf32>
  %2 = tx.gather %1[%order] axis 0 : tensor<3x?x?xf32>, tensor<3xi64> -> tensor<3x?x?xf32>
  %3 = call @enlarge(%2) : (tensor<3x?x?xf32>) -> tensor<3x64x96xf32>
  %4 = tx.pad %3 reflect low [0, 1, 0] high [0, 1, 0] : tensor<3x64x96xf32> -> tensor<3x66x96xf32>
  return %4, %order : tensor<3x66x96xf32>, tensor<3xi64>
}
