// Of upstream's passes, the general ones and those that the CPU pipeline links
// anyway. `registerAllPasses` would triple the size of a static link.

#include "Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/TensorToLinalg/TensorToLinalgPass.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/InitAll.h"

#include <mutex>

using namespace mlir;

static void registerUpstreamPasses() {
  registerTransformsPasses();
  using Factory = std::unique_ptr<Pass> (*)();
  for (Factory create : std::initializer_list<Factory>{
           bufferization::createOneShotBufferizePass,
           createConvertElementwiseToLinalgPass,
           createConvertLinalgToLoopsPass,
           createConvertTensorToLinalgPass,
           createConvertToLLVMPass,
           createConvertVectorToLLVMPass,
           [] { return createConvertVectorToSCFPass(); },
           createLinalgElementwiseOpFusionPass,
           createLinalgFoldUnitExtentDimsPass,
           createLinalgGeneralizeNamedOpsPass,
           createLowerAffinePass,
           createReconcileUnrealizedCastsPass,
           createSCFToControlFlowPass,
           memref::createExpandStridedMetadataPass,
           memref::createResolveRankedShapeTypeResultDimsPass,
       })
    registerPass(create);
}

void tx::registerCompilerPasses() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    registerUpstreamPasses();
    registerTxPasses();
  });
}
