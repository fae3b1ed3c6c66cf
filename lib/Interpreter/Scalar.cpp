// Runs upstream's scalar arithmetic, through the ops' own folders unless it is
// common.

#include "Scalar.h"

#include "Reference/Error.h"

#include "Arith.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::tx {

bool isScalarOp(Operation *op) {
  auto isScalar = [](Type type) {
    return type.isIntOrIndexOrFloat() && getElementType(type);
  };
  return op->getNumResults() > 0 && op->getNumRegions() == 0 &&
         isMemoryEffectFree(op) &&
         llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar);
}

/// The constant results of `op`, or none.
static SmallVector<Attribute> fold(Operation *op,
                                   ArrayRef<Attribute> operands) {
  // A folder may change its op and look at the operands' producers, so it gets
  // a copy whose operands have none.
  Block arguments;
  OwningOpRef<Operation *> copy(op->clone());
  for (OpOperand &operand : copy.get()->getOpOperands())
    operand.set(arguments.addArgument(operand.get().getType(), op->getLoc()));
  SmallVector<OpFoldResult> folded;
  if (failed(copy.get()->fold(operands, folded)))
    return {};
  SmallVector<Attribute> results;
  for (OpFoldResult result : folded) {
    auto constant = dyn_cast<Attribute>(result);
    if (auto argument =
            dyn_cast_if_present<BlockArgument>(dyn_cast<Value>(result)))
      constant = operands[argument.getArgNumber()];
    if (!isa_and_present<IntegerAttr, FloatAttr>(constant))
      return {};
    results.push_back(constant);
  }
  return results;
}

llvm::Expected<SmallVector<Tensor>>
evaluateScalarOp(Operation *op, ArrayRef<Tensor> operands) {
  // Folders ignore those flags.
  bool isPoison = breaksOverflowFlags(op, operands);
  if (std::optional<Tensor> result = computeArith(op, operands);
      result && !isPoison)
    return SmallVector<Tensor>{*result};

  SmallVector<Attribute> constants;
  for (auto [operand, type] : llvm::zip_equal(operands, op->getOperandTypes()))
    constants.push_back(toAttribute(operand, type));
  SmallVector<Attribute> folded = fold(op, constants);
  if (isPoison || folded.empty())
    return ref::makeError("the interpreter has no result for operands ({})",
                          llvm::iterator_range(constants));
  SmallVector<Tensor> results;
  for (Attribute constant : folded) {
    llvm::Expected<Tensor> result = toTensor(constant);
    if (!result)
      return result.takeError();
    results.push_back(*result);
  }
  return results;
}

} // namespace mlir::tx
