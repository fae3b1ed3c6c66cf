// Leaves a long entry function nothing that needs optimizing.

#include "Codegen/Common/Capture.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Marks.h"
#include "Codegen/Cpu/Symbols.h"
#include "HostLoops.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUOUTLINELOOPSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// Only the entry function has the context, and the flags of buffers.
static bool isSelfContained(Operation *loop) {
  auto visit = [](Operation *op) {
    return WalkResult(
        success(!isa<func::CallOp, cf::AssertOp, gpu::LaunchFuncOp,
                     memref::AllocOp, memref::GetGlobalOp>(op)));
  };
  return llvm::none_of(loop->getResultTypes(), llvm::IsaPred<BaseMemRefType>) &&
         !loop->walk(visit).wasInterrupted();
}

static void outline(Operation *loop, const Twine &name, SymbolTable &symbols) {
  ImplicitLocOpBuilder b(loop->getLoc(), loop->getNextNode());
  auto function =
      func::FuncOp::create(b.getLoc(), name.str(), b.getFunctionType({}, {}));
  makeInternal(function);
  symbols.insert(function);
  Block *body = function.addEntryBlock();
  loop->moveBefore(body, body->end());
  SmallVector<Value> operands = captureOuterValues(function);
  function.setType(
      b.getFunctionType(function.getArgumentTypes(), loop->getResultTypes()));

  auto call = func::CallOp::create(b, function, operands);
  call->setAttr(kSequentialAttr, b.getUnitAttr());
  loop->replaceAllUsesWith(call);
  b.setInsertionPointToEnd(body);
  func::ReturnOp::create(b, loop->getResults());
}

namespace {
struct CpuOutlineLoopsPass
    : tx::impl::CpuOutlineLoopsPassBase<CpuOutlineLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!function.isPublic() || countOps(function) < minOps)
        continue;
      for (auto [k, loop] :
           llvm::enumerate(findOutermostLoops(function, isSelfContained)))
        outline(loop, function.getName() + "_serial" + Twine(k), symbols);
      function->setAttr(kGlueAttr, UnitAttr::get(&getContext()));
    }
  }
};
} // namespace
