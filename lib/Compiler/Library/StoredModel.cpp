// Writes the runtime's structs as constants of LLVM IR.

#include "StoredModel.h"

#include "Compiler/Code/BackEnd.h"
#include "Compiler/Support/ForkGuard.h"

#include "tensor-opt/Compiler/Views.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::tx {

static llvm::GlobalVariable *addGlobal(llvm::Module &module,
                                       llvm::Constant *value) {
  return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, value);
}

static llvm::Constant *addString(llvm::Module &module, StringRef text) {
  return addGlobal(
      module, llvm::ConstantDataArray::getString(module.getContext(), text));
}

/// An array of `TxValueInfo`.
static llvm::Constant *addInfos(llvm::Module &module,
                                ArrayRef<ValueInfo> infos) {
  llvm::IRBuilder<> b(module.getContext());
  SmallVector<llvm::Constant *> elements;
  for (const TxValueInfo &info : toViews(infos))
    elements.push_back(llvm::ConstantStruct::getAnon(
        {addString(module, info.name), b.getInt32(info.elementType),
         b.getInt8(info.hasRank), b.getInt64(info.rank),
         addGlobal(module,
                   llvm::ConstantDataArray::get(
                       b.getContext(), ArrayRef(info.sizes, info.rank)))}));
  return addGlobal(module,
                   llvm::ConstantStruct::getAnon(b.getContext(), elements));
}

static std::string listFeatures(const llvm::TargetMachine &machine) {
  std::string list = ",";
  for (const llvm::SubtargetFeatureKV &feature :
       machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
    list.append(feature.Key).append(",");
  return list;
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitStoredModel(const ObjectCode &code) {
  ForkGuard guard;
  auto machine = code.cpu.createMachine();
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  llvm::Module module("model", context);
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());

  llvm::IRBuilder<> b(context);
  const auto &[inputs, results] = code.signature;
  llvm::Constant *fields[] = {
      addString(module, getName(code.device)),
      addString(module, (*machine)->getTargetCPU()),
      addString(module, listFeatures(**machine)),
      cast<llvm::Constant>(
          module.getOrInsertFunction(kEntrySymbol, b.getVoidTy()).getCallee()),
      b.getInt64(inputs.size()),
      addInfos(module, inputs),
      b.getInt64(results.size()),
      addInfos(module, results)};
  llvm::GlobalVariable *model =
      addGlobal(module, llvm::ConstantStruct::getAnon(fields));
  model->setName("txStoredModel");
  model->setLinkage(llvm::GlobalValue::ExternalLinkage);
  return emitMachineCode(module, **machine, llvm::CodeGenFileType::ObjectFile);
}

} // namespace mlir::tx
