#include "Draft.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

#include <algorithm>
#include <functional>
#include <numeric>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::raising;

static bool isTxTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding() || tensor.getElementType().isIndex() ||
      !getElementType(tensor))
    return false;
  Shape factors;
  for (int64_t size : tensor.getShape())
    factors.push_back(std::max<int64_t>(size, 1));
  return (saturatingProduct(factors) <= kMaxSize).is(true);
}

static bool isScalarOrRankedTensor(Type type) {
  return !isa<ShapedType>(type) || isa<RankedTensorType>(type);
}

/// The number that `scalar` is known to be, or else `scalar`.
static OpFoldResult getAsNumber(Value scalar) {
  Attribute number;
  if (matchPattern(scalar, m_Constant(&number)) &&
      isa<IntegerAttr, FloatAttr>(number))
    return number;
  return scalar;
}

Draft::Draft(Operation *op)
    : builder(op->getContext()), loc(op->getLoc()),
      type(cast<RankedTensorType>(op->getResult(0).getType())),
      sizes(builder, loc) {
  builder.setInsertionPointToEnd(&block);
}

LogicalResult Draft::raise(Operation *op, PatternRewriter &rewriter,
                           function_ref<Value(Draft &)> rule) {
  if (op->getNumResults() != 1 || !isTxTensor(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isScalarOrRankedTensor))
    return rewriter.notifyMatchFailure(op, "has a type that tx lacks");
  Draft draft(op);
  Value result = draft.fitToType(rule(draft));
  if (!result)
    return rewriter.notifyMatchFailure(op, "has no valid equal in tx");

  for (Operation &step : llvm::make_early_inc_range(llvm::reverse(draft.block)))
    if (step.use_empty() && &step != result.getDefiningOp())
      step.erase();
  for (Operation &step : llvm::make_early_inc_range(draft.block)) {
    step.remove();
    rewriter.insert(&step);
  }
  rewriter.replaceOp(op, result);
  return success();
}

/// Infers the op's type, without a diagnostic if there is none.
static LogicalResult inferType(InferTypeOpInterface op) {
  SmallVector<Type> types;
  if (failed(op.inferReturnTypes(op.getContext(), std::nullopt,
                                 op->getOperands(), op->getRawDictionaryAttrs(),
                                 op->getPropertiesStorage(), op->getRegions(),
                                 types)))
    return failure();
  op->getResult(0).setType(types.front());
  return success();
}

Value Draft::admit(Operation *op) {
  auto inferred = dyn_cast<InferTypeOpInterface>(op);
  auto shaped = dyn_cast<ShapeRuleOpInterface>(op);
  isRefused =
      !llvm::all_of(op->getOperandTypes(),
                    [](Type t) { return t.isIndex() || isTxTensor(t); }) ||
      (inferred && failed(inferType(inferred))) ||
      (shaped && isKnownInvalid(shaped));
  return isRefused ? Value() : op->getResult(0);
}

Value Draft::fitToType(Value result) {
  if (!result || !isTxTensor(result.getType()) ||
      !tensor::CastOp::areCastCompatible(result.getType(), type))
    return {};
  if (result.getType() == type)
    return result;
  auto last = result.getDefiningOp<ShapeRuleOpInterface>();
  if (!last || last->getBlock() != &block)
    return tensor::CastOp::create(builder, loc, type, result);
  result.setType(type);
  return isKnownInvalid(last) ? Value() : result;
}

Value Draft::wrap(OpFoldResult scalar) {
  if (auto value = dyn_cast<Value>(scalar))
    scalar = getAsNumber(value);
  if (auto value = dyn_cast<Value>(scalar))
    return tensor::FromElementsOp::create(
        builder, loc, RankedTensorType::get({}, value.getType()), value);
  auto number = cast<TypedAttr>(cast<Attribute>(scalar));
  return create<ConstantOp>(DenseElementsAttr::get(
      RankedTensorType::get({}, number.getType()), Attribute(number)));
}

Value Draft::fill(OpFoldResult scalar, ArrayRef<Size> shape) {
  return create<BroadcastOp>(wrap(scalar), getMixed(shape),
                             ArrayRef<int64_t>());
}

Value Draft::reshape(Value input, ArrayRef<Size> shape) {
  return create<ReshapeOp>(input, getMixed(shape));
}

Value Draft::transpose(Value input, ArrayRef<int64_t> permutation) {
  if (isIdentityPermutation(permutation))
    return input;
  return create<TransposeOp>(type, input, permutation);
}

Value Draft::convert(Value input, Type elementType) {
  if (!input || getElementTypeOrSelf(input) == elementType)
    return input;
  return create<CastOp>(
      cast<RankedTensorType>(input.getType()).clone(elementType), input);
}

OpFoldResult raising::getPlainYield(Block &body) {
  if (!llvm::all_of(body.without_terminator(),
                    [](Operation &op) { return isMemoryEffectFree(&op); }))
    return {};
  OpFoldResult yielded = getAsNumber(body.back().getOperand(0));
  auto computed = dyn_cast_if_present<OpResult>(dyn_cast<Value>(yielded));
  return computed && computed.getParentBlock() == &body ? OpFoldResult()
                                                        : yielded;
}

Size raising::multiply(ArrayRef<Size> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Size(1),
                         std::multiplies());
}
