// `--tx-gpu-pipeline`.

#include "Codegen/Common/RegisterPipeline.h"
#include "Codegen/Cpu/Stages.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "tensor-opt/Codegen/Passes.h"

using namespace mlir;
using namespace mlir::tx;

llvm::cl::ValuesClass tx::getGpuTargetValues() {
  return llvm::cl::values(clEnumValN(GpuTarget::Cuda, "cuda", "PTX"),
                          clEnumValN(GpuTarget::Vulkan, "vulkan", "SPIR-V"));
}

void tx::buildGpuPipeline(OpPassManager &manager, GpuTarget target,
                          const CpuTarget &host) {
  addKernelPasses(manager, Strategy::Gpu);
  manager.addPass(createGpuPlacePass());
  manager.addPass(createGpuFormKernelsPass());
  addTaskPasses(manager, host);

  // The runtime pools device memory, so a workspace would gain nothing.
  OpPassManager &functions = manager.nest<func::FuncOp>();
  functions.addPass(createFreeBuffersPass({/*useStack=*/false}));
  addAddressPasses(functions);
  manager.addPass(createGpuMapBuffersPass());

  manager.addPass(createGpuMergeKernelsPass());
  OpPassManager &kernels = manager.nest<gpu::GPUModuleOp>();
  addCleanup(kernels);
  kernels.addPass(createGpuExpandMathPass({target}));
  kernels.addPass(createCSEPass());
  manager.addPass(target == GpuTarget::Cuda ? createGpuToPtxPass()
                                            : createGpuToSpirvPass());

  addBranchPasses(manager);
  manager.addPass(createGpuBindRuntimePass());
  addLlvmPasses(manager, host);
}

namespace {
struct GpuPipelineOptions : PassPipelineOptions<GpuPipelineOptions> {
  Option<GpuTarget> target{
      *this, "target", llvm::cl::desc("The kind of device"),
      llvm::cl::init(GpuTarget::Cuda), getGpuTargetValues()};
};
} // namespace

void tx::registerGpuPipeline() {
  registerModulePipeline<GpuPipelineOptions>(
      "tx-gpu-pipeline",
      "Compile tx to GPU kernels, and host code in the LLVM dialect",
      [](OpPassManager &manager, const GpuPipelineOptions &options) {
        buildGpuPipeline(manager, options.target);
      });
}
