// Reads a signature off a function.

#include "tensor-opt/Compiler/Signature.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"

using namespace mlir;
using namespace mlir::tx;

static ValueInfo describeValue(std::string name, Type type) {
  SmallVector<int64_t> shape;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    shape.assign(tensor.getShape());
  return {std::move(name), *getElementType(type), shape};
}

FailureOr<Signature> Signature::get(func::FuncOp entry) {
  for (Type type : llvm::concat<const Type>(entry.getArgumentTypes(),
                                            entry.getResultTypes()))
    if (!getElementType(type) ||
        !(isa<RankedTensorType>(type) || type.isIntOrIndexOrFloat()))
      return emitError(entry.getLoc())
             << "@" << entry.getName() << " cannot take or return " << type
             << ": expected a ranked tensor or a scalar of a tx element type";
  Signature signature;
  for (auto [index, type] : llvm::enumerate(entry.getArgumentTypes()))
    signature.inputs.push_back(describeValue(getInputName(entry, index), type));
  for (auto [index, type] : llvm::enumerate(entry.getResultTypes())) {
    auto name = entry.getResultAttrOfType<StringAttr>(index, kNameAttr);
    signature.results.push_back(describeValue(
        name ? name.str() : "result" + std::to_string(index), type));
  }
  return signature;
}
