// `--tx-cpu-pipeline`.

#include "Codegen/Common/RegisterPipeline.h"
#include "Stages.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/TensorToLinalg/TensorToLinalgPass.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"

#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Codegen/Passes.h"
#include "tensor-opt/Conversion/Passes.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tx;

void tx::addCleanup(OpPassManager &manager) {
  manager.addPass(createCanonicalizerPass());
  manager.addPass(createCSEPass());
}

void tx::addKernelPasses(OpPassManager &manager, Strategy strategy) {
  manager.addPass(createInlinerPass());
  manager.addPass(createRaisePass());
  manager.addPass(createKeepLayoutPass());
  manager.addPass(createSimplifyPass());
  manager.addPass(createFoldWeightsPass());
  manager.addPass(createConvertTxToLinalgPass({strategy, Checks::Status}));
  manager.addPass(createConvertElementwiseToLinalgPass());
  manager.addPass(createConvertTensorToLinalgPass());
  manager.addPass(createLinalgGeneralizeNamedOpsPass());
  manager.addPass(memref::createResolveRankedShapeTypeResultDimsPass());
  manager.addPass(createLowerAffinePass());
  manager.addNestedPass<func::FuncOp>(
      createFusePass({/*forGpu=*/strategy == Strategy::Gpu}));

  manager.addPass(createBufferizePass());
  addCleanup(manager);
  manager.addPass(createCanonicalizerPass());
  manager.addNestedPass<func::FuncOp>(createOwnResultsPass());
  manager.addNestedPass<func::FuncOp>(createMergeSiblingsPass());
}

void tx::addTaskPasses(OpPassManager &manager, const CpuTarget &target,
                       bool isProfiled) {
  manager.addPass(createCpuTileProductsPass(
      {target.triple, target.cpu, target.features, target.vectorBits}));
  manager.addPass(createCpuFormTasksPass());
  manager.addPass(createCpuShareLoopsPass());
  manager.addPass(createCpuOutlineLoopsPass());
  if (isProfiled)
    manager.addPass(createCpuProfilePass());
  manager.addPass(createCpuMergeTasksPass());

  manager.addNestedPass<func::FuncOp>(createConvertLinalgToLoopsPass());
  manager.addNestedPass<func::FuncOp>(createConvertVectorToSCFPass());
  manager.addNestedPass<func::FuncOp>(createLowerAffinePass());
  manager.addPass(createCpuWidenBooleansPass());

  OpPassManager &functions = manager.nest<func::FuncOp>();
  functions.addPass(createCSEPass());
  functions.addPass(createCpuUnswitchPass());
  functions.addPass(createCpuVectorizePass(
      {target.triple, target.cpu, target.features, target.vectorBits}));
  functions.addPass(createCpuPrefetchRowsPass());
  functions.addPass(
      createCpuExpandMathPass({target.triple, target.cpu, target.features}));
}

void tx::addAddressPasses(OpPassManager &functions) {
  functions.addPass(memref::createExpandStridedMetadataPass());
  functions.addPass(createLowerAffinePass());
  addCleanup(functions);
  functions.addPass(createCpuLookAheadPass());
}

void tx::addBranchPasses(OpPassManager &manager) {
  OpPassManager &functions = manager.nest<func::FuncOp>();
  // Its greedy driver takes several times as long on a graph of blocks.
  functions.addPass(createConvertVectorToLLVMPass());
  functions.addPass(
      createSCFToControlFlowPass({/*allowPatternRollback=*/false}));
}

void tx::addLlvmPasses(OpPassManager &manager, const CpuTarget &target) {
  manager.addPass(createSymbolDCEPass());
  manager.addPass(createCpuCallLibmPass());
  manager.addPass(createConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
  manager.addPass(
      createCpuSetTargetPass({target.triple, target.cpu, target.features}));
}

void tx::buildCpuPipeline(OpPassManager &manager, const CpuTarget &target,
                          bool isProfiled) {
  addKernelPasses(manager, Strategy::Cpu);
  addTaskPasses(manager, target, isProfiled);
  OpPassManager &functions = manager.nest<func::FuncOp>();
  functions.addPass(createFreeBuffersPass());
  functions.addPass(createPlanWorkspacePass());
  addAddressPasses(functions);
  addBranchPasses(manager);
  manager.addPass(createCpuBindRuntimePass());
  addLlvmPasses(manager, target);
}

namespace {
struct CpuPipelineOptions : PassPipelineOptions<CpuPipelineOptions> {
  Option<std::string> triple{*this, "triple",
                             llvm::cl::desc("The target triple")};
  Option<std::string> cpu{*this, "cpu", llvm::cl::desc("The CPU")};
  Option<std::string> features{*this, "features",
                               llvm::cl::desc("Features such as +avx2,-fma")};
  Option<unsigned> vectorBits{*this, "vector-bits",
                              llvm::cl::desc("128, 256 or 512")};
};
} // namespace

void tx::registerCpuPipeline() {
  registerModulePipeline<CpuPipelineOptions>(
      "tx-cpu-pipeline",
      "Compile tx to the LLVM dialect: fused, vectorized and threaded",
      [](OpPassManager &manager, const CpuPipelineOptions &options) {
        buildCpuPipeline(manager, {options.triple, options.cpu,
                                   options.features, options.vectorBits});
      });
}
