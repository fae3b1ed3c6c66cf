// The entry points through which a stock `mlir-opt` loads tx and its passes.

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "tensor-opt/InitAll.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;

static constexpr const char *kName = "TensorOpt";

// A host that has tx already, such as tensor-opt, keeps its own: MLIR aborts on
// a second dialect or pass of the same name.

static void registerPasses() {
  if (PassInfo::lookup("tx-simplify"))
    return;
  tx::registerTxPasses();
  // For the CPU pipeline's option `triple`.
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
}

static void registerDialectAndPasses(DialectRegistry *registry) {
  if (registry->getDialectAllocator("tx"))
    return;
  tx::registerTxDialects(*registry);
  registerPasses();
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, kName, TX_VERSION, registerDialectAndPasses};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, kName, TX_VERSION, registerPasses};
}
