// `--tx-cpu-pipeline`.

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

static void addCleanup(OpPassManager &manager) {
  manager.addPass(createCanonicalizerPass());
  manager.addPass(createCSEPass());
}

static void addTensorPasses(OpPassManager &manager) {
  manager.addPass(createInlinerPass());
  manager.addPass(createTxRaisePass());
  manager.addPass(createSimplifyPass());
  manager.addPass(createConvertTxToLinalgPass({Strategy::Cpu, Checks::Status}));
  manager.addPass(createConvertElementwiseToLinalgPass());
  manager.addPass(createConvertTensorToLinalgPass());
  manager.addPass(createLinalgGeneralizeNamedOpsPass());
  manager.addPass(memref::createResolveRankedShapeTypeResultDimsPass());
  manager.addPass(createLowerAffinePass());
  manager.addPass(createCSEPass());
  manager.addNestedPass<func::FuncOp>(createFusePass());
}

static void addBufferPasses(OpPassManager &manager, const CpuTarget &target) {
  manager.addPass(createBufferizePass());
  addCleanup(manager);
  manager.addPass(createCanonicalizerPass());
  manager.addNestedPass<func::FuncOp>(createOwnResultsPass());
  manager.addNestedPass<func::FuncOp>(createMergeSiblingsPass());
  manager.addPass(createCpuFormTasksPass());
  manager.addPass(createCpuShareLoopsPass());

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

  functions.addPass(createFreeBuffersPass());
  functions.addPass(createPlanWorkspacePass());
  functions.addPass(memref::createExpandStridedMetadataPass());
  functions.addPass(createLowerAffinePass());
  addCleanup(functions);
  functions.addPass(createCpuLookAheadPass());
}

static void addLlvmPasses(OpPassManager &manager, const CpuTarget &target) {
  manager.addPass(createSCFToControlFlowPass());
  manager.addPass(createCpuBindRuntimePass());
  manager.addPass(createSymbolDCEPass());
  manager.addPass(createCpuCallLibmPass());
  manager.addPass(createConvertVectorToLLVMPass());
  manager.addPass(createConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
  manager.addPass(
      createCpuSetTargetPass({target.triple, target.cpu, target.features}));
}

void tx::buildCpuPipeline(OpPassManager &manager, const CpuTarget &target) {
  addTensorPasses(manager);
  addBufferPasses(manager, target);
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
  PassPipelineRegistration<CpuPipelineOptions>(
      "tx-cpu-pipeline",
      "Compile tx to the LLVM dialect: fused, vectorized and threaded",
      [](OpPassManager &manager, const CpuPipelineOptions &options) {
        buildCpuPipeline(manager, {options.triple, options.cpu,
                                   options.features, options.vectorBits});
      });
}
