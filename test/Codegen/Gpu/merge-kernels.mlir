// RUN: tensor-opt %s --convert-tx-to-linalg="strategy=gpu checks=clamp" --cse --tx-fuse=gpu \
// RUN:   --tx-bufferize --canonicalize --cse --canonicalize --tx-own-results --tx-gpu-place \
// RUN:   --tx-gpu-form-kernels --tx-gpu-merge-kernels | FileCheck %s --implicit-check-not=gpu.func

// The second differs from the first only in its buffers, the third in an op, and
// the last in a size.
// CHECK-LABEL: func.func @main(
// CHECK:         gpu.launch_func @kernels::@main_kernel_0
// CHECK:         gpu.launch_func @kernels::@main_kernel_0
// CHECK:         gpu.launch_func @kernels::@main_kernel_2
// CHECK:         gpu.launch_func @kernels::@main_kernel_3
// CHECK:       gpu.func @main_kernel_0(
// CHECK:       gpu.func @main_kernel_2(
// CHECK:       gpu.func @main_kernel_3(
func.func @main(%a: tensor<100xf32>, %b: tensor<100xf32>, %c: tensor<200xf32>)
    -> (tensor<100xf32>, tensor<100xf32>, tensor<100xf32>, tensor<200xf32>) {
  %0 = tx.neg %a : tensor<100xf32> loc("first")
  %1 = tx.neg %b : tensor<100xf32> loc("second")
  %2 = tx.abs %a : tensor<100xf32>
  %3 = tx.neg %c : tensor<200xf32>
  return %0, %1, %2, %3 : tensor<100xf32>, tensor<100xf32>, tensor<100xf32>, tensor<200xf32>
}
