#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

#include "tensor-opt/Dialect/Tx/IR/Interfaces.cpp.inc"

std::string tx::describeOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (auto node = op->getLoc()->findInstanceOf<NameLoc>())
    return llvm::formatv("{0} at node '{1}'", name, node.getName().getValue());
  if (auto file = op->getLoc()->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("{0} at {1}:{2}:{3}", name,
                         file.getFilename().getValue(), file.getLine(),
                         file.getColumn());
  return name.str();
}
