// Keeps one of each set of equal tasks.

#include "Codegen/Cpu/Marks.h"

#include "mlir/IR/OperationSupport.h"
#include "tensor-opt/Codegen/Passes.h"

#include <unordered_map>

namespace mlir::tx {
#define GEN_PASS_DEF_CPUMERGETASKSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

constexpr auto kIgnoreLocations = OperationEquivalence::IgnoreLocations;

static size_t hashBody(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash = llvm::hash_combine(
        hash, OperationEquivalence::computeHash(
                  op, OperationEquivalence::ignoreHashValue,
                  OperationEquivalence::ignoreHashValue, kIgnoreLocations));
  });
  return hash;
}

static bool areEqual(func::FuncOp a, func::FuncOp b) {
  return a.getFunctionType() == b.getFunctionType() &&
         a.getArgAttrsAttr() == b.getArgAttrsAttr() &&
         a.getResAttrsAttr() == b.getResAttrsAttr() &&
         llvm::equal(a->getDiscardableAttrs(), b->getDiscardableAttrs()) &&
         OperationEquivalence::isRegionEquivalentTo(&a.getBody(), &b.getBody(),
                                                    kIgnoreLocations);
}

namespace {
struct CpuMergeTasksPass : tx::impl::CpuMergeTasksPassBase<CpuMergeTasksPass> {
  void runOnOperation() override {
    std::optional<SymbolTable::UseRange> uses =
        SymbolTable::getSymbolUses(&getOperation().getBodyRegion());
    if (!uses)
      return;
    DenseMap<StringAttr, SmallVector<Operation *, 1>> users;
    for (const SymbolTable::SymbolUse &use : *uses)
      users[use.getSymbolRef().getRootReference()].push_back(use.getUser());

    // A launched task will take a closure, so it cannot serve a plain call.
    std::unordered_map<size_t, SmallVector<func::FuncOp, 1>> kept[2];
    auto isLaunch = [](Operation *call) {
      return call->hasAttr(kParallelAttr);
    };
    SmallVector<func::FuncOp> merged;
    // A task comes after those that it calls, which are merged by then.
    for (auto task : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      ArrayRef<Operation *> calls = users[task.getSymNameAttr()];
      if (!task.isPrivate() || task.isExternal() || calls.empty() ||
          !llvm::all_of(calls, llvm::IsaPred<func::CallOp>) ||
          !llvm::all_equal(llvm::map_range(calls, isLaunch)))
        continue;
      auto &candidates = kept[isLaunch(calls.front())][hashBody(task)];
      auto *equal = llvm::find_if(candidates, [&](func::FuncOp other) {
        return areEqual(other, task);
      });
      if (equal == candidates.end()) {
        candidates.push_back(task);
        continue;
      }
      for (Operation *call : calls)
        cast<func::CallOp>(call).setCallee(equal->getName());
      merged.push_back(task);
    }
    // Not before, since `users` points into them.
    while (!merged.empty())
      merged.pop_back_val().erase();
  }
};
} // namespace
