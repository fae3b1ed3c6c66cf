// `--tx-cpu-set-target`.

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tensor-opt/Codegen/Cpu/Target.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUSETTARGETPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
struct CpuSetTargetPass : tx::impl::CpuSetTargetPassBase<CpuSetTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto machine = CpuTarget{triple, cpu, features}.createMachine();
    if (!machine) {
      emitError(module.getLoc(), toString(machine.takeError()));
      return signalPassFailure();
    }
    Builder b(module);
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    b.getStringAttr((*machine)->getTargetTriple().str()));

    // Without the last, LLVM splits vectors of 512 bits on some CPUs.
    std::pair<StringRef, StringRef> settings[] = {
        {"target-cpu", (*machine)->getTargetCPU()},
        {"target-features", (*machine)->getTargetFeatureString()},
        {"min-legal-vector-width", "512"}};
    SmallVector<Attribute> attributes;
    for (auto [key, value] : settings)
      if (!value.empty())
        attributes.push_back(b.getStrArrayAttr({key, value}));
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      if (!function.isExternal())
        function.setPassthroughAttr(b.getArrayAttr(attributes));
  }
};
} // namespace
