// RUN: tensor-opt %s --split-input-file --verify-diagnostics --tx-gpu-bind-runtime \
// RUN:   | tensor-opt --split-input-file | FileCheck %s --implicit-check-not=gpu. --implicit-check-not=' call @'

// CHECK-LABEL: func.func @launch(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32
// A scalar input is mapped. Its bits are the low end of a word.
// CHECK:         llvm.getelementptr %arg0[6]
// CHECK:         %[[BITS:.+]] = arith.bitcast %{{.+}} : f16 to i16
// CHECK:         %[[WORD:.+]] = arith.extui %[[BITS]] : i16 to i64
// CHECK:         llvm.store %[[WORD]]
// CHECK:         %[[PROGRAM:.+]] = llvm.mlir.addressof @__tx_gpu_program
// CHECK:         llvm.getelementptr %arg0[8]
// CHECK:         %[[STATUS:.+]] = llvm.call %{{.+}}(%arg0, %[[PROGRAM]],
// CHECK:         %[[OK:.+]] = arith.cmpi eq, %[[STATUS]]
// CHECK:         cf.cond_br %[[OK]]
// CHECK:       llvm.mlir.global private constant @__tx_gpu_code("code\00")
// CHECK:       @[[NAME:.+]]("k\00")
// CHECK:       @[[LETTERS:.+]]("ws\00")
// CHECK:       @[[SOURCE:.+]]("op\00")
// CHECK:       @[[MESSAGE:.+]]("bad {}\00")
// CHECK:       @__tx_gpu_kernels()
// CHECK:         addressof @[[NAME]]
// CHECK:         addressof @[[LETTERS]]
// CHECK:         constant(128 : i64)
// CHECK:       @__tx_gpu_checks()
// CHECK:         addressof @[[SOURCE]]
// CHECK:         addressof @[[MESSAGE]]
// CHECK:       @__tx_gpu_program()
module attributes {gpu.container_module, tx.checks = [["op", "bad {}"]]} {
  func.func @launch(%x: memref<?xf16>, %v: f16) {
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %status = ub.poison : memref<8xi64>
    gpu.launch_func @kernels::@k blocks in (%c1, %c1, %c1) threads in (%c128, %c1, %c1)
        args(%c1 : index, %status : memref<8xi64>, %x : memref<?xf16>, %v : f16) {tx.parameters = "ws"}
    return
  }
  gpu.binary @kernels [#gpu.object<#nvvm.target, assembly = "code">]
}

// -----

// CHECK-LABEL: func.func @element_of_a_constant(
// CHECK:         memref.get_global @table
// CHECK:         %[[BYTES:.+]] = arith.constant 12 : i64
// CHECK:         llvm.getelementptr %arg0[5]
// CHECK:         llvm.call %{{.+}}(%arg0, %{{.+}}, %[[BYTES]])
// CHECK:         llvm.getelementptr %arg0[7]
// CHECK-NOT:   @__tx_gpu_program
memref.global "private" constant @table : memref<3xi32> = dense<[1, 2, 3]>
func.func private @__tx_read_0(memref<3xi32>, index) -> i32
func.func @element_of_a_constant() -> i32 {
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3xi32>
  %0 = call @__tx_read_0(%table, %c2) : (memref<3xi32>, index) -> i32
  return %0 : i32
}

// -----

module attributes {gpu.container_module} {
  func.func @not_compiled(%n: index) {
    // expected-error @below {{needs a gpu.binary with one object}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
  gpu.module @kernels {
    gpu.func @k() kernel {
      gpu.return
    }
  }
}
