// What folders ask about values, and the dialect's list of patterns.

#include "Folds.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tx;

bool tx::detail::failsAtRunTime(ShapeRuleOpInterface op) {
  bool isStatic = llvm::all_of(op->getOperandTypes(), [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape();
  });
  return !isStatic && isKnownInvalid(op);
}

OpFoldResult tx::detail::foldToValue(Operation *op, Value value) {
  if (value.getType() != op->getResult(0).getType() ||
      failsAtRunTime(cast<ShapeRuleOpInterface>(op)))
    return {};
  return value;
}

OpFoldResult tx::detail::foldCopy(Operation *op, ArrayRef<Attribute> operands,
                                  bool isIdentity) {
  if (isIdentity)
    if (OpFoldResult input = foldToValue(op, op->getOperand(0)))
      return input;
  return foldToConstant(op, operands, {.sources = operands.front()});
}

/// Whether the shape rule of `op` is known to give `size` on `axis`.
static bool computesSize(ShapeRuleOpInterface op, int64_t axis, Size size) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  FailureOr<Shape> shape = op.computeShape(b, op->getOperands());
  return succeeded(shape) && isSameSize((*shape)[axis], size);
}

bool tx::detail::hasSize(Value tensor, int64_t axis, Size size) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  if (isSameSize(b.getDim(tensor, axis), size))
    return true;
  if (!size.getValue())
    return false;

  // `tensor.dim` moves to the operands of a producer, so the search follows it.
  // The limit keeps a long chain of ops linear.
  constexpr int kMaxProducers = 8;
  auto dim = size.getValue().getDefiningOp<tensor::DimOp>();
  for (int step = 0; step < kMaxProducers; ++step) {
    if (dim && dim.getSource() == tensor && dim.getConstantIndex() == axis)
      return true;
    auto producer = tensor.getDefiningOp<ShapeRuleOpInterface>();
    if (!producer)
      return false;
    if (auto transpose = dyn_cast<TransposeOp>(*producer))
      axis = transpose.getPermutation()[axis];
    else if (!producer->hasTrait<SameSizeElementwise>())
      return computesSize(producer, axis, size);
    tensor = producer->getOperand(0);
  }
  return false;
}

bool tx::detail::isWholeAxis(Value tensor, int64_t axis,
                             const SliceRange &range) {
  return range.start.is(0) && range.stride.is(1) &&
         hasSize(tensor, axis, range.size);
}

bool tx::detail::isKnownEmpty(Value tensor) {
  return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
}

void TxDialect::getCanonicalizationPatterns(RewritePatternSet &patterns) const {
  tx::detail::populateRefinementPatterns(patterns);
  tx::detail::populateShapePatterns(patterns);
  tx::detail::populateSlicePatterns(patterns);
  tx::detail::populateMathPatterns(patterns);
  tx::detail::populateReductionPatterns(patterns);
  tx::detail::populateSelectionPatterns(patterns);
}
