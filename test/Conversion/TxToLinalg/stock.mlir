// The pipeline of docs/embedding.md, which uses nothing of ours after the conversion.
// DEFINE: %{checks} = assert
// DEFINE: %{compile} = tensor-opt %s --convert-tx-to-linalg=checks=%{checks} | mlir-opt -o %t \
// DEFINE:   --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map" \
// DEFINE:   --buffer-deallocation-pipeline --convert-bufferization-to-memref --convert-linalg-to-loops \
// DEFINE:   --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-math-to-llvm=approximate-log1p=false \
// DEFINE:   --convert-math-to-libm --convert-to-llvm --reconcile-unrealized-casts
// DEFINE: %{run} = stdbuf -oL mlir-runner %t -e main --entry-point-result=void \
// DEFINE:   --shared-libs=%llvm_libs/libmlir_runner_utils.so,%llvm_libs/libmlir_c_runner_utils.so

// RUN: %{compile}
// RUN: env LLVM_DISABLE_SYMBOLIZATION=1 not --crash %{run} | FileCheck %s --check-prefixes=CHECK,ASSERT
// REDEFINE: %{checks} = clamp
// RUN: %{compile}
// RUN: %{run} | FileCheck %s --check-prefixes=CHECK,CLAMP

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func @print(%x: tensor<4xf32>) {
  %0 = tensor.cast %x : tensor<4xf32> to tensor<*xf32>
  call @printMemrefF32(%0) : (tensor<*xf32>) -> ()
  return
}

func.func @main() {
  %x = tx.constant dense<[0.0, 8.0]> : tensor<2xf32>
  %large = tx.resize %x linear half_pixel axes [0] to [4] : tensor<2xf32> -> tensor<4xf32>
  // CHECK: [0, 2, 6, 8]
  call @print(%large) : (tensor<4xf32>) -> ()

  %keys = tx.constant dense<[7, 200, 0, 130]> : tensor<4xui8>
  %order = tx.sort largest %keys axis 0 : tensor<4xui8> -> tensor<4xi64>
  %sorted = tx.gather %large[%order] axis 0 : tensor<4xf32>, tensor<4xi64> -> tensor<4xf32>
  // CHECK: [2, 8, 0, 6]
  call @print(%sorted) : (tensor<4xf32>) -> ()

  %bad = tx.constant dense<[1, -5, 99, 2]> : tensor<4xi64>
  %picked = tx.gather %large[%bad] axis 0 : tensor<4xf32>, tensor<4xi64> -> tensor<4xf32> loc("lookup")
  // ASSERT: tx.gather at node 'lookup': index {{.+}} is out of range for axis 0
  // CLAMP: [2, 0, 8, 6]
  call @print(%picked) : (tensor<4xf32>) -> ()
  return
}
