// The passes from linalg to GPU kernels and the host code that launches them.

#ifndef TENSOR_OPT_CODEGEN_GPU_PASSES_H
#define TENSOR_OPT_CODEGEN_GPU_PASSES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "tensor-opt/Codegen/Cpu/Target.h"

namespace mlir::tx {

enum class GpuTarget : uint8_t { Cuda, Vulkan };

/// Their names, for an option.
llvm::cl::ValuesClass getGpuTargetValues();

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"

/// From tx to the LLVM dialect, with each public function as an entry point
/// that takes a `TxGpuContext`. The device code is among the constants.
void buildGpuPipeline(OpPassManager &manager, GpuTarget target,
                      const CpuTarget &host = {});

/// Registers that pipeline as `--tx-gpu-pipeline`.
void registerGpuPipeline();

/// The PTX, with its final zero byte, or the SPIR-V in a module that the
/// pipeline has left. Empty if the module launches nothing.
StringRef getDeviceCode(ModuleOp module);

} // namespace mlir::tx

#endif // TENSOR_OPT_CODEGEN_GPU_PASSES_H
