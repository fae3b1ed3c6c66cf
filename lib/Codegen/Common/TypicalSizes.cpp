#include "TypicalSizes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"

using namespace mlir;
using namespace mlir::tx;

/// How many ops one estimate looks through.
constexpr size_t kMaxEvaluatedOps = 256;

/// `value` is an integer or an index.
static APInt evaluate(Value value, DenseMap<Value, APInt> &known) {
  APInt result(ConstantIntRanges::getStorageBitwidth(value.getType()),
               kTypicalSize, /*isSigned=*/false, /*implicitTrunc=*/true);
  if (auto [entry, isNew] = known.try_emplace(value, result);
      !isNew || known.size() > kMaxEvaluatedOps)
    return entry->second;

  Operation *op = value.getDefiningOp();
  auto inferrable = dyn_cast_or_null<InferIntRangeInterface>(op);
  auto dim = dyn_cast_or_null<tensor::DimOp>(op);
  if (dim && dim.getSpeculatability() == Speculation::Speculatable) {
    SizeBuilder analysis = SizeBuilder::forAnalysis();
    if (Value size = analysis.getDim(dim.getSource(), *dim.getConstantIndex())
                         .getValue())
      result = evaluate(size, known);
  } else if (inferrable && llvm::all_of(op->getOperandTypes(), [](Type type) {
               return type.isIntOrIndex();
             })) {
    SmallVector<IntegerValueRange> operands;
    for (Value operand : op->getOperands())
      operands.emplace_back(
          ConstantIntRanges::constant(evaluate(operand, known)));
    inferrable.inferResultRangesFromOptional(
        operands, [&](Value inferred, const IntegerValueRange &range) {
          if (inferred == value && !range.isUninitialized())
            result = range.getValue().getConstantValue().value_or(result);
        });
  }
  return known[value] = result;
}

int64_t tx::estimateSize(OpFoldResult size) {
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return *constant;
  DenseMap<Value, APInt> known;
  APInt estimate = evaluate(cast<Value>(size), known);
  return estimate.isStrictlyPositive() ? estimate.getSExtValue() : kTypicalSize;
}
