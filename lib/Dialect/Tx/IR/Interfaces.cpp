#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"

#include "Folds.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

#include "tensor-opt/Dialect/Tx/IR/Interfaces.cpp.inc"

LogicalResult tx::detail::verifyAttributeNames(Operation *op) {
  for (NamedAttribute attr : op->getDiscardableAttrs()) {
    StringRef name = attr.getName();
    // Upstream's passes mark ops with names such as
    // `__inplace_operands_attr__`.
    if (!name.contains('.') && !name.starts_with("_"))
      return op->emitOpError("has no attribute '") << name << "'";
  }
  return success();
}

constexpr StringLiteral kOriginalOp = "tx.original";

Location tx::detail::getLocationNaming(Operation *op) {
  Builder builder(op->getContext());
  NamedAttribute name(kOriginalOp, op->getName().getIdentifier());
  return builder.getFusedLoc(op->getLoc(), builder.getDictionaryAttr(name));
}

std::string tx::describeOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (auto fused = op->getLoc()->findInstanceOf<FusedLoc>())
    if (auto notes = dyn_cast_if_present<DictionaryAttr>(fused.getMetadata()))
      if (auto original = notes.getAs<StringAttr>(kOriginalOp))
        name = original;
  if (auto node = op->getLoc()->findInstanceOf<NameLoc>())
    return llvm::formatv("{0} at node '{1}'", name, node.getName().getValue());
  if (auto file = op->getLoc()->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("{0} at {1}:{2}:{3}", name,
                         file.getFilename().getValue(), file.getLine(),
                         file.getColumn());
  return name.str();
}
