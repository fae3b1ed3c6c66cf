// DEFINE: %{target} =
// DEFINE: %{prefix} =
// DEFINE: %{check} = tensor-opt %s --tx-cpu-pipeline="%{target}" \
// DEFINE:   | tensor-translate --emit-assembly | FileCheck %s --check-prefix=%{prefix}

// LLVM would keep to 256 bits on this CPU.
// REDEFINE: %{target} = triple=x86_64-linux-gnu cpu=skylake-avx512
// REDEFINE: %{prefix} = AVX512
// RUN: %{check}
// AVX512-DAG: vperm{{d|ps}} {{.*}}%zmm
// AVX512-DAG: vfmadd{{.*}}%zmm

// REDEFINE: %{target} = triple=x86_64-linux-gnu cpu=skylake-avx512 vector-bits=256
// REDEFINE: %{prefix} = AVX2
// RUN: %{check}
// AVX2-DAG: vperm{{d|ps}} {{.*}}%ymm
// AVX2-DAG: vfmadd{{.*}}%ymm

// REDEFINE: %{target} = triple=x86_64-linux-gnu features=+ssse3
// REDEFINE: %{prefix} = SSSE3 --implicit-check-not=ymm --implicit-check-not=fma
// RUN: %{check}
// SSSE3-DAG: pshufb
// SSSE3-DAG: mulps

// REDEFINE: %{target} = triple=aarch64-linux-gnu
// REDEFINE: %{prefix} = NEON
// RUN: %{check}
// NEON-DAG: tbl v{{[0-9]+}}.16b
// NEON-DAG: fmla v{{[0-9]+}}.4s

func.func @main(%x: tensor<3x?x?xf32>) -> tensor<3x64x96xf32> {
  %0 = tx.resize %x linear half_pixel axes [1, 2] to [64, 96] : tensor<3x?x?xf32> -> tensor<3x64x96xf32>
  %1 = tx.exp %0 : (tensor<3x64x96xf32>) -> tensor<3x64x96xf32>
  return %1 : tensor<3x64x96xf32>
}
