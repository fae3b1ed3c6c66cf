// The passes from linalg to machine code, and the pipelines made of them.

#ifndef TENSOR_OPT_CODEGEN_PASSES_H
#define TENSOR_OPT_CODEGEN_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "tensor-opt/Codegen/Cpu/Target.h"

namespace mlir::tx {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tensor-opt/Codegen/Passes.h.inc"

/// From tx to the LLVM dialect, with each public function as an entry point.
/// `isProfiled` adds `--tx-cpu-profile`.
void buildCpuPipeline(OpPassManager &manager, const CpuTarget &target = {},
                      bool isProfiled = false);

/// Registers that pipeline as `--tx-cpu-pipeline`.
void registerCpuPipeline();

} // namespace mlir::tx

#endif // TENSOR_OPT_CODEGEN_PASSES_H
