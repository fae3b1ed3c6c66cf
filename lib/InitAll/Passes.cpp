// Registers our passes and pipelines.

#include "tensor-opt/InitAll.h"

#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "tensor-opt/Codegen/Passes.h"
#include "tensor-opt/Conversion/Passes.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

#include <mutex>

void mlir::tx::registerTxPasses() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    registerTxTransformsPasses();
    registerTxConversionPasses();
    registerTxCodegenPasses();
    registerCpuPipeline();
    registerTxGpuPasses();
    registerGpuPipeline();
  });
}
