// Folders of the ops that take indices from a tensor.

#include "Folds.h"

#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;

/// The indices of `op` with negative ones wrapped, if all are known to be in
/// range. A splat gives one index.
static std::optional<SmallVector<int64_t>> getValidIndices(GatherOp op,
                                                           Attribute constant) {
  SmallVector<int64_t> indices;
  if (tx::detail::isKnownEmpty(op.getIndices()))
    return indices;
  auto dense = dyn_cast_if_present<DenseIntElementsAttr>(constant);
  int64_t n = op.getInput().getType().getDimSize(op.getAxis());
  if (!dense || ShapedType::isDynamic(n))
    return std::nullopt;
  int64_t count = dense.isSplat() ? 1 : dense.size();
  if (count > kMaxFoldedElements)
    return std::nullopt;
  for (const APInt &element :
       llvm::make_range(dense.begin(), dense.begin() + count)) {
    int64_t index = element.getSExtValue();
    if (index < (op.getWrapNegative() ? -n : 0) || index >= n)
      return std::nullopt;
    indices.push_back(index < 0 ? index + n : index);
  }
  return indices;
}

// gather(x, [0, 1, ..., n - 1]) -> x
OpFoldResult GatherOp::fold(FoldAdaptor adaptor) {
  std::optional<SmallVector<int64_t>> indices =
      getValidIndices(*this, adaptor.getIndices());
  if (!indices)
    return tx::detail::foldToConstant(*this, adaptor.getOperands(),
                                      {.mayRefuseValues = true});
  int64_t count = std::ssize(*indices);
  bool isIdentity = getBatchDims() == 0 &&
                    getIndices().getType().getShape() == ArrayRef(count) &&
                    tx::detail::hasSize(getInput(), getAxis(), count) &&
                    llvm::equal(*indices, llvm::seq(count));
  return tx::detail::foldCopy(*this, adaptor.getOperands(), isIdentity);
}

OpFoldResult GatherNdOp::fold(FoldAdaptor adaptor) {
  return tx::detail::foldToConstant(*this, adaptor.getOperands(),
                                    {.mayRefuseValues = true});
}

OpFoldResult GatherElementsOp::fold(FoldAdaptor adaptor) {
  return tx::detail::foldToConstant(
      *this, adaptor.getOperands(),
      {.mayRefuseValues = !tx::detail::isKnownEmpty(getIndices())});
}

// scatter(x, [], []) -> x
template <typename OpTy>
static OpFoldResult foldScatter(OpTy op, ArrayRef<Attribute> operands) {
  if (tx::detail::isKnownEmpty(op.getIndices()) &&
      tx::detail::isKnownEmpty(op.getUpdates()))
    if (OpFoldResult input = tx::detail::foldToValue(op, op.getInput()))
      return input;
  return tx::detail::foldToConstant(op, operands, {.mayRefuseValues = true});
}

OpFoldResult ScatterNdOp::fold(FoldAdaptor adaptor) {
  return foldScatter(*this, adaptor.getOperands());
}

OpFoldResult ScatterElementsOp::fold(FoldAdaptor adaptor) {
  return foldScatter(*this, adaptor.getOperands());
}

// invert_permutation(invert_permutation p) -> p (p is not a constant, which the
// inner op would have folded unless it fails)
OpFoldResult InvertPermutationOp::fold(FoldAdaptor adaptor) {
  auto inner = tx::detail::getValidProducer<InvertPermutationOp>(getInput());
  if (inner && !matchPattern(inner.getInput(), m_Constant()))
    if (OpFoldResult input = tx::detail::foldToValue(*this, inner.getInput()))
      return input;
  return tx::detail::foldToConstant(*this, adaptor.getOperands());
}
