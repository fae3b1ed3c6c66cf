// RUN: tensor-opt %s --tx-gpu-pipeline=target=cuda --remarks-filter=tx-gpu-place -o %t.cuda 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:
// RUN: mlir-translate --mlir-to-llvmir %t.cuda | FileCheck %s --check-prefixes=CHECK,CUDA
// RUN: tensor-opt %s --tx-gpu-pipeline=target=vulkan --dump-pass-pipeline -o %t.vulkan 2>%t.passes
// RUN: mlir-translate --mlir-to-llvmir %t.vulkan | FileCheck %s --check-prefixes=CHECK,VULKAN

// The dumped pipeline gives the same output.
// RUN: echo -n --pass-pipeline= > %t.flags
// RUN: sed -n '/^builtin.module(/,$p' %t.passes | tr -d '\n' | sed "s/.*/'&'/" >> %t.flags
// RUN: tensor-opt %s @%t.flags | diff - %t.vulkan

// CUDA:   @__tx_gpu_code = {{.*}}.entry main_
// VULKAN: @__tx_gpu_code = {{.*}} c"\03\02#\07
// CHECK:  @__tx_gpu_program =
// CHECK:  define i32 @main(ptr %{{.+}}, ptr %{{.+}}, ptr %{{.+}})

// REMARK: remark: {{.*}}tx.unique at node 'u' runs on the host: its loops are sequential

func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.unique %x axis 0 : tensor<?xf32> -> tensor<?xi64> loc("u")
  %1 = tx.gather %x[%0] axis 0 : tensor<?xf32>, tensor<?xi64> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
