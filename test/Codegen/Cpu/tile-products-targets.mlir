// Each kind of CPU gets a tile that fills its registers.

// DEFINE: %{target} =
// DEFINE: %{prefix} =
// DEFINE: %{check} = tensor-opt %s --tx-cpu-pipeline="%{target}" \
// DEFINE:   | tensor-translate --emit-assembly | FileCheck %s --check-prefix=%{prefix}

// REDEFINE: %{target} = triple=x86_64-linux-gnu cpu=skylake-avx512
// REDEFINE: %{prefix} = AVX512
// RUN: %{check}
// AVX512-LABEL:    {{^}}__tx_tile_6x64_f32:
// AVX512-COUNT-24: vfmadd231ps %zmm{{[0-9]+}}, %zmm

// REDEFINE: %{target} = triple=x86_64-linux-gnu cpu=haswell
// REDEFINE: %{prefix} = AVX2
// RUN: %{check}
// AVX2-LABEL:    {{^}}__tx_tile_6x16_f32:
// AVX2-COUNT-12: vfmadd231ps %ymm{{[0-9]+}}, %ymm

// REDEFINE: %{target} = triple=x86_64-linux-gnu cpu=x86-64
// REDEFINE: %{prefix} = SSE
// RUN: %{check}
// SSE-LABEL:    {{^}}__tx_tile_6x8_f32:
// SSE-COUNT-12: mulps %xmm{{[0-9]+}}, %xmm

// REDEFINE: %{target} = triple=aarch64-linux-gnu
// REDEFINE: %{prefix} = NEON
// RUN: %{check}
// NEON-LABEL:    {{^}}__tx_tile_6x16_f32:
// NEON-COUNT-24: fmla v{{[0-9]+}}.4s

func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x256xf32>) -> tensor<?x256xf32> {
  %y = tx.matmul %a, %b : tensor<?x?xf32>, tensor<?x256xf32> -> tensor<?x256xf32>
  return %y : tensor<?x256xf32>
}
