// The functions and texts that the CPU passes add to a module.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_SYMBOLS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_SYMBOLS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tx {

/// Keeps `function` out of the object's global symbols, which being private
/// alone does not.
inline void makeInternal(func::FuncOp function) {
  function.setPrivate();
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(function.getContext(), LLVM::Linkage::Internal));
}

/// Adds `text` as a C string. It gets another `name` if that one is taken.
inline LLVM::GlobalOp addCString(SymbolTable &symbols, Location loc,
                                 const Twine &name, StringRef text) {
  OpBuilder detached(loc.getContext());
  auto global = LLVM::GlobalOp::create(
      detached, loc,
      LLVM::LLVMArrayType::get(detached.getI8Type(), text.size() + 1),
      /*isConstant=*/true, LLVM::Linkage::Private, name.str(),
      detached.getStringAttr(text.str() + '\0'));
  symbols.insert(global);
  return global;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_SYMBOLS_H
