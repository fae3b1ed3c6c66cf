// Runs upstream's scalar arithmetic, through the ops' own folders.

#include "Scalar.h"

#include "Reference/Error.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/TypeSwitch.h"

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

/// Whether `op` overflows although its flags promise that it does not. Folders
/// ignore those flags.
static bool breaksOverflowFlags(Operation *op, ArrayRef<Attribute> operands) {
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  auto overflows = [&](Checked function) {
    bool overflow = false;
    (void)(cast<IntegerAttr>(operands[0]).getValue().*
           function)(cast<IntegerAttr>(operands[1]).getValue(), overflow);
    return overflow;
  };
  auto breaks = [&](auto flagged, Checked asSigned, Checked asUnsigned) {
    return (flagged.hasNoSignedWrap() && overflows(asSigned)) ||
           (flagged.hasNoUnsignedWrap() && overflows(asUnsigned));
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](arith::AddIOp add) {
        return breaks(add, &APInt::sadd_ov, &APInt::uadd_ov);
      })
      .Case([&](arith::SubIOp sub) {
        return breaks(sub, &APInt::ssub_ov, &APInt::usub_ov);
      })
      .Case([&](arith::MulIOp mul) {
        return breaks(mul, &APInt::smul_ov, &APInt::umul_ov);
      })
      .Case([&](arith::ShLIOp shift) {
        return breaks(shift, &APInt::sshl_ov, &APInt::ushl_ov);
      })
      .Default(false);
}

/// Upstream's folder declines whenever this would round.
static Attribute foldTruncation(arith::TruncFOp op, FloatAttr operand) {
  APFloat value = operand.getValue();
  bool inexact = false;
  value.convert(cast<FloatType>(op.getType()).getFloatSemantics(),
                APFloat::rmNearestTiesToEven, &inexact);
  return FloatAttr::get(op.getType(), value);
}

/// The constant results of `op`, or none.
static SmallVector<Attribute> fold(Operation *op,
                                   ArrayRef<Attribute> operands) {
  if (breaksOverflowFlags(op, operands))
    return {};
  if (auto truncation = dyn_cast<arith::TruncFOp>(op);
      truncation && !truncation.getRoundingmode())
    return {foldTruncation(truncation, cast<FloatAttr>(operands[0]))};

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
  SmallVector<Attribute> constants;
  for (auto [operand, type] : llvm::zip_equal(operands, op->getOperandTypes()))
    constants.push_back(toAttribute(operand, type));
  SmallVector<Attribute> folded = fold(op, constants);
  if (folded.empty())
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
