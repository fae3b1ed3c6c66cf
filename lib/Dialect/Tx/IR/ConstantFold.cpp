// The one way by which an op becomes a constant.

#include "Blobs.h"
#include "FoldCost.h"
#include "Folds.h"

#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;

/// Whether the op meets all its requirements on sizes, its result type's too.
static bool hasProvedSizes(Operation *op) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  return succeeded(checkShape(cast<ShapeRuleOpInterface>(op), b,
                              op->getOperands())) &&
         !b.hasUndecided();
}

static bool isEmpty(ShapedType type) {
  return llvm::is_contained(type.getShape(), 0);
}

static bool isUnderCap(ShapedType type) {
  Shape shape(type.getShape().begin(), type.getShape().end());
  return (saturatingProduct(shape) <= kMaxFoldedElements).is(true);
}

static bool isSmallConstant(Attribute operand) {
  auto elements = dyn_cast_if_present<ElementsAttr>(operand);
  return elements ? isUnderCap(elements.getShapedType()) : bool(operand);
}

/// The one value that all `constants` hold, as a splat of rank 0, or null.
static DenseElementsAttr getCommonElement(ArrayRef<Attribute> constants) {
  DenseElementsAttr common;
  for (Attribute constant : constants) {
    auto dense = dyn_cast_if_present<DenseElementsAttr>(constant);
    if (dense && isEmpty(dense.getType()))
      continue;
    if (!dense || !dense.isSplat())
      return {};
    DenseElementsAttr element =
        dense.resizeSplat(RankedTensorType::get({}, dense.getElementType()));
    if (common && common != element)
      return {};
    common = element;
  }
  return common;
}

/// Null if an operand cannot be read or the op fails. Either is reported when
/// the op runs.
static std::optional<Tensor> compute(Operation *op,
                                     ArrayRef<Attribute> operands) {
  SmallVector<Tensor> values;
  for (Attribute operand : operands) {
    std::optional<Tensor> value = llvm::expectedToOptional(viewTensor(operand));
    if (!value)
      return {};
    values.push_back(std::move(*value));
  }
  return llvm::expectedToOptional(
      cast<EvaluateOpInterface>(op).evaluate(values));
}

static DenseElementsAttr evaluate(Operation *op, ArrayRef<Attribute> operands) {
  std::optional<Tensor> result = compute(op, operands);
  return result ? toElementsAttr(op->getContext(), *result) : nullptr;
}

/// The one value of the result, as a splat of rank 0, or null.
static DenseElementsAttr getResultElement(Operation *op,
                                          ArrayRef<Attribute> operands,
                                          ArrayRef<Attribute> sources) {
  if (!sources.empty() || !op->hasTrait<SameSizeElementwise>())
    return getCommonElement(sources);
  SmallVector<Attribute> elements =
      llvm::map_to_vector(operands, [](Attribute operand) -> Attribute {
        return getCommonElement(operand);
      });
  return llvm::is_contained(elements, nullptr) ? nullptr
                                               : evaluate(op, elements);
}

// op(...) -> constant (static result, and the op is proved to succeed), if
// - the result is empty, or
// - it is a splat, of any size, or
// - all operands are readable constants, and they and the result are under the
//   cap.
OpFoldResult tx::detail::foldToConstant(Operation *op,
                                        ArrayRef<Attribute> operands,
                                        const FoldHints &hints) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  if (!type.hasStaticShape())
    return {};

  if (!hints.mayRefuseValues) {
    if (isEmpty(type) && hasProvedSizes(op))
      return DenseElementsAttr::get(type, ArrayRef<Attribute>());
    DenseElementsAttr element = getResultElement(op, operands, hints.sources);
    if (element && hasProvedSizes(op))
      return element.resizeSplat(type);
  }

  if (!llvm::all_of(operands, isSmallConstant) || !isUnderCap(type) ||
      !hasProvedSizes(op) || hasTooManyTerms(op))
    return {};
  if (llvm::none_of(operands, llvm::IsaPred<DenseResourceElementsAttr>))
    return evaluate(op, operands);
  // The context would keep a dense attribute for as long as it lives.
  std::optional<Tensor> result = compute(op, operands);
  return result ? shareAsAttr(op->getContext(), *result) : nullptr;
}

DenseElementsAttr tx::detail::evaluateSearch(Operation *op) {
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands())
    if (!matchPattern(operand, m_Constant(&operands.emplace_back())) ||
        !isSmallConstant(operands.back()))
      return {};
  DenseElementsAttr rows = evaluate(op, operands);
  return rows && isUnderCap(rows.getType()) ? rows : nullptr;
}
