// Keeps one of each set of equal device functions. A network repeats its
// layers.

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_GPUMERGEKERNELSPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static llvm::hash_code hashBody(gpu::GPUFuncOp function) {
  llvm::hash_code hash(0);
  function.getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

static NamedAttrList getAllButName(gpu::GPUFuncOp function) {
  NamedAttrList attributes(function->getAttrDictionary());
  attributes.erase(SymbolTable::getSymbolAttrName());
  return attributes;
}

static bool areEqual(gpu::GPUFuncOp a, gpu::GPUFuncOp b) {
  return getAllButName(a) == getAllButName(b) &&
         OperationEquivalence::isRegionEquivalentTo(
             &a.getBody(), &b.getBody(), OperationEquivalence::IgnoreLocations);
}

namespace {
struct GpuMergeKernelsPass
    : tx::impl::GpuMergeKernelsPassBase<GpuMergeKernelsPass> {
  void runOnOperation() override {
    DenseMap<SymbolRefAttr, SymbolRefAttr> replacements;
    for (auto kernels : getOperation().getOps<gpu::GPUModuleOp>()) {
      auto refer = [&](gpu::GPUFuncOp function) {
        return SymbolRefAttr::get(kernels.getNameAttr(),
                                  FlatSymbolRefAttr::get(function));
      };
      DenseMap<llvm::hash_code, SmallVector<gpu::GPUFuncOp, 1>> kept;
      for (auto function :
           llvm::make_early_inc_range(kernels.getOps<gpu::GPUFuncOp>())) {
        auto &similar = kept[hashBody(function)];
        auto *equal = llvm::find_if(similar, [&](gpu::GPUFuncOp earlier) {
          return areEqual(earlier, function);
        });
        if (equal == similar.end()) {
          similar.push_back(function);
          continue;
        }
        replacements[refer(function)] = refer(*equal);
        function.erase();
      }
    }
    getOperation().walk([&](gpu::LaunchFuncOp launch) {
      if (SymbolRefAttr kernel = replacements.lookup(launch.getKernel()))
        launch.setKernelAttr(kernel);
    });
  }
};
} // namespace
