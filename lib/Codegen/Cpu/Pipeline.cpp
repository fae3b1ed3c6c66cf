// `--tx-cpu-pipeline`.

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/TensorToLinalg/TensorToLinalgPass.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"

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
  manager.addPass(createCSEPass());
  manager.addNestedPass<func::FuncOp>(createFusePass());
}

static void addBufferPasses(OpPassManager &manager, StringRef features) {
  manager.addPass(createBufferizePass());
  addCleanup(manager);
  manager.addPass(createCanonicalizerPass());
  manager.addNestedPass<func::FuncOp>(createOwnResultsPass());
  manager.addPass(createCpuFormTasksPass());

  OpPassManager &functions = manager.nest<func::FuncOp>();
  functions.addPass(createCpuExpandMathPass());
  functions.addPass(createLowerAffinePass());
  functions.addPass(createCSEPass());
  functions.addPass(createCpuVectorizePass({features.str()}));
  functions.addPass(createConvertLinalgToLoopsPass());

  functions.addPass(createFreeBuffersPass());
  functions.addPass(memref::createExpandStridedMetadataPass());
  functions.addPass(createLowerAffinePass());
  addCleanup(functions);
}

static void addLlvmPasses(OpPassManager &manager) {
  manager.addPass(createSCFToControlFlowPass());
  manager.addPass(createCpuBindRuntimePass());
  manager.addPass(createSymbolDCEPass());
  manager.addPass(createCpuCallLibmPass());
  manager.addPass(createConvertVectorToLLVMPass());
  manager.addPass(createConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
}

void tx::buildCpuPipeline(OpPassManager &manager, StringRef features) {
  addTensorPasses(manager);
  addBufferPasses(manager, features);
  addLlvmPasses(manager);
}

namespace {
struct CpuPipelineOptions : PassPipelineOptions<CpuPipelineOptions> {
  Option<std::string> features{
      *this, "features",
      llvm::cl::desc("The CPU's features, such as +avx2, or host"),
      llvm::cl::init("host")};
};
} // namespace

void tx::registerCpuPipeline() {
  PassPipelineRegistration<CpuPipelineOptions>(
      "tx-cpu-pipeline",
      "Compile tx to the LLVM dialect: fused, vectorized and threaded",
      [](OpPassManager &manager, const CpuPipelineOptions &options) {
        buildCpuPipeline(manager, options.features);
      });
}
