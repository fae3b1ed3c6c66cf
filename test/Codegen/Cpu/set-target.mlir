// RUN: tensor-opt %s --tx-cpu-set-target="triple=aarch64-linux-gnu cpu=neoverse-n1 features=+bf16" \
// RUN:   | FileCheck %s
// CHECK:      llvm.target_triple = "aarch64-unknown-linux-gnu"
// CHECK-NEXT: llvm.func @declared(){{$}}
// CHECK-NEXT: llvm.func @defined() {{.*}}["target-cpu", "neoverse-n1"], ["target-features", "+bf16"]

// RUN: not tensor-opt %s --tx-cpu-pipeline=triple=abacus 2>&1 | FileCheck %s --check-prefix=TRIPLE
// TRIPLE: error: no back end for the triple 'abacus'
// RUN: not tensor-opt %s --tx-cpu-pipeline=triple=i686-linux-gnu 2>&1 | FileCheck %s --check-prefix=NARROW
// NARROW: error: the triple 'i686-linux-gnu' is not a 64-bit little-endian CPU
// RUN: not tensor-opt %s --tx-cpu-pipeline="triple=aarch64 cpu=znver3" 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: error: aarch64 has no CPU 'znver3'
// RUN: not tensor-opt %s --tx-cpu-pipeline="triple=aarch64 features=+avx2" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FEATURE
// FEATURE: error: aarch64 has no feature 'avx2'
// RUN: not tensor-opt %s --tx-cpu-pipeline=features=avx2 2>&1 | FileCheck %s --check-prefix=SIGN
// SIGN: error: feature 'avx2' must start with + or -
// RUN: not tensor-opt %s --tx-cpu-pipeline=vector-bits=96 2>&1 | FileCheck %s --check-prefix=BITS
// BITS: error: vector-bits must be 128, 256 or 512, but is 96
// RUN: not tensor-translate %s --emit-object 2>&1 | FileCheck %s --check-prefix=UNSET
// UNSET: error: the module has no target

llvm.func @declared()
llvm.func @defined() {
  llvm.return
}
