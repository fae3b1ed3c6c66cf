// The parts of the CPU pipeline, in their order. The GPU pipeline shares them.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_STAGES_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_STAGES_H

#include "mlir/Pass/PassManager.h"
#include "tensor-opt/Codegen/Cpu/Target.h"
#include "tensor-opt/Conversion/Passes.h"

namespace mlir::tx {

void addCleanup(OpPassManager &manager);

/// From tx to fused kernels on buffers.
void addKernelPasses(OpPassManager &manager, Strategy strategy);

/// From kernels to tasks with vectorized loops.
void addTaskPasses(OpPassManager &manager, const CpuTarget &target,
                   bool isProfiled = false);

/// The last work on the `scf` form, once buffers are freed. `functions` runs on
/// each `func.func`.
void addAddressPasses(OpPassManager &functions);

/// From `scf` to `cf`, with vectors in the LLVM dialect.
void addBranchPasses(OpPassManager &manager);

/// From entry points that are bound to the runtime to the LLVM dialect.
void addLlvmPasses(OpPassManager &manager, const CpuTarget &target);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_STAGES_H
