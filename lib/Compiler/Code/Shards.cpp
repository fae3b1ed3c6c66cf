#include "Shards.h"

#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Marks.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;

/// LLVM then takes some thirty times as long as it needs to set itself up.
constexpr int64_t kShardOps = 4000;

/// The symbols that `root` refers to, in order.
static SetVector<Operation *> findUsedSymbols(Operation *root,
                                              const SymbolTable &symbols) {
  SetVector<Operation *> used;
  root->walk([&](Operation *op) {
    FlatSymbolRefAttr name;
    if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
      name = address.getGlobalNameAttr();
    else if (auto call = dyn_cast<LLVM::CallOp>(op))
      name = call.getCalleeAttr();
    if (name)
      used.insert(symbols.lookup(name.getAttr()));
  });
  return used;
}

/// Globals stay with the entry, and so do the functions that use one.
static bool canMove(LLVM::LLVMFuncOp function, const SymbolTable &symbols) {
  return function.getLinkage() == LLVM::Linkage::Internal &&
         llvm::all_of(findUsedSymbols(function, symbols),
                      llvm::IsaPred<LLVM::LLVMFuncOp>);
}

/// Declares the functions of other modules that `module` uses.
static void declareImports(ModuleOp module, const SymbolTable &symbols) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  for (Operation *symbol : findUsedSymbols(module, symbols)) {
    if (symbol->getParentOp() == module)
      continue;
    auto function = cast<LLVM::LLVMFuncOp>(symbol);
    function.setLinkage(LLVM::Linkage::External);
    builder.cloneWithoutRegions(function);
  }
}

std::vector<OwningOpRef<ModuleOp>> tx::splitOffShards(ModuleOp module) {
  std::vector<OwningOpRef<ModuleOp>> shards;
  auto functions = llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>());
  auto isGlue = [](Operation *op) { return op->hasAttr(kGlueAttr); };
  if (countOps(module) < 2 * kShardOps && llvm::none_of(functions, isGlue))
    return shards;

  SymbolTable symbols(module);
  int64_t room = 0;
  for (LLVM::LLVMFuncOp function : functions) {
    if (!canMove(function, symbols))
      continue;
    if (room <= 0) {
      shards.emplace_back(ModuleOp::create(module.getLoc()));
      (*shards.back())->setAttrs(module->getAttrDictionary());
      room = kShardOps;
    }
    room -= countOps(function);
    Block *body = shards.back()->getBody();
    function->moveBefore(body, body->end());
  }
  declareImports(module, symbols);
  for (OwningOpRef<ModuleOp> &shard : shards)
    declareImports(*shard, symbols);
  return shards;
}
