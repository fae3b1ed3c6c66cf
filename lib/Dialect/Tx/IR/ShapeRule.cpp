// Everything that follows from an op's shape rule: its verifier, inferred
// type and reified sizes.

#include "Detail.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/OwningOpRef.h"

using namespace mlir;
using namespace mlir::tx;

/// Runs `rule`, and requires that the result is a tensor that can exist.
static FailureOr<Shape> runRule(SizeBuilder &b, tx::detail::ShapeRuleFn rule) {
  FailureOr<Shape> shape = rule(b);
  if (failed(shape))
    return failure();
  for (auto [axis, size] : llvm::enumerate(*shape)) {
    if (size.getValue() && size.getValue().getDefiningOp<tensor::DimOp>())
      continue;
    auto position = static_cast<int64_t>(axis);
    b.require(size >= 0, "size {} of axis {} is negative", {size, position});
    b.require(size <= kMaxSize, "size of axis {} exceeds 2^59", {position});
  }
  b.require(saturatingProduct(*shape) <= kMaxSize,
            "result has more than 2^59 elements");
  if (b.getViolation())
    return failure();
  return shape;
}

FailureOr<Shape> tx::checkShape(ShapeRuleOpInterface op, SizeBuilder &b,
                                ValueRange operands) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  return runRule(b, [&](SizeBuilder &) -> FailureOr<Shape> {
    FailureOr<Shape> shape = op.computeShape(b, operands);
    if (failed(shape))
      return failure();
    if (std::ssize(*shape) != type.getRank())
      return b.fail("result has rank " + Twine(shape->size()) +
                    ", but its type says " + Twine(type.getRank()));
    for (auto [axis, size, declared] : llvm::enumerate(*shape, type.getShape()))
      if (ShapedType::isStatic(declared) && !size.is(declared) &&
          !(size < 0).is(true))
        size = b.requireEqual(size, declared,
                              "result has size {} on axis " + Twine(axis) +
                                  ", but its type says {}");
    return shape;
  });
}

bool tx::isKnownInvalid(ShapeRuleOpInterface op) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  return failed(checkShape(op, b, op->getOperands()));
}

LogicalResult tx::detail::verifyShapeRule(ShapeRuleOpInterface op) {
  for (Type type : op->getOperandTypes()) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (tensor && llvm::any_of(tensor.getShape(),
                               [](int64_t size) { return size > kMaxSize; }))
      return op->emitOpError("operand has a size above 2^59: ") << type;
  }
  SizeBuilder b = SizeBuilder::forTypes();
  if (succeeded(checkShape(op, b, op->getOperands())))
    return success();
  return op->emitOpError(b.getViolation().value_or(""));
}

LogicalResult tx::detail::reifyShapeRule(ShapeRuleOpInterface op,
                                         OpBuilder &builder,
                                         ReifiedRankedShapedTypeDims &shapes) {
  if (isKnownInvalid(op))
    return failure();
  SizeBuilder b(builder, op.getLoc());
  FailureOr<Shape> shape = op.computeShape(b, op->getOperands());
  if (failed(shape))
    return failure();
  // Upstream expects an attribute exactly where the type is static.
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SmallVector<OpFoldResult> &sizes = shapes.emplace_back();
  for (auto [size, declared] : llvm::zip_equal(*shape, type.getShape())) {
    if (ShapedType::isDynamic(declared))
      sizes.push_back(b.materialize(size));
    else
      sizes.push_back(builder.getIndexAttr(declared));
  }
  return success();
}

LogicalResult tx::detail::inferTensorType(StringRef opName,
                                          std::optional<Location> loc,
                                          Type elementType, ShapeRuleFn rule,
                                          SmallVectorImpl<Type> &types) {
  SizeBuilder b = SizeBuilder::forTypes();
  FailureOr<Shape> shape = runRule(b, rule);
  if (failed(shape))
    return emitOptionalError(loc, "'", opName, "' op ",
                             b.getViolation().value_or(""));
  types.push_back(RankedTensorType::get(getStaticShape(*shape), elementType));
  return success();
}

bool tx::detail::areCompatibleTypes(TypeRange lhs, TypeRange rhs) {
  return lhs.size() == 1 && rhs.size() == 1 &&
         getElementTypeOrSelf(lhs[0]) == getElementTypeOrSelf(rhs[0]) &&
         succeeded(verifyCompatibleShape(lhs[0], rhs[0]));
}

FailureOr<Value> tx::detail::createChecked(OpBuilder &builder,
                                           OperationState &state) {
  // The op stays out of the block until it is known to be valid.
  OwningOpRef<Operation *> op = Operation::create(state);
  if (auto inferred = dyn_cast<InferTypeOpInterface>(*op)) {
    SmallVector<Type> types;
    if (failed(inferred.inferReturnTypes(
            builder.getContext(), state.location, op->getOperands(),
            op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
            op->getRegions(), types)))
      return failure();
    op->getResult(0).setType(types.front());
  }
  if (failed(op->getName().verifyInvariants(*op)) ||
      failed(op->getName().verifyRegionInvariants(*op)))
    return failure();
  return Value(builder.insert(op.release())->getResult(0));
}

LogicalResult tx::detail::checkAxis(SizeBuilder &b, int64_t axis,
                                    int64_t rank) {
  if (axis >= 0 && axis < rank)
    return success();
  return b.fail("axis " + Twine(axis) + " is out of range for rank " +
                Twine(rank));
}

LogicalResult tx::detail::checkDistinctAxes(SizeBuilder &b, StringRef name,
                                            ArrayRef<int64_t> axes,
                                            int64_t rank) {
  SmallVector<int64_t> positions(rank, -1);
  for (auto [position, axis] : llvm::enumerate(axes)) {
    if (failed(checkAxis(b, axis, rank)))
      return failure();
    if (positions[axis] >= 0)
      return b.fail(name + " repeats axis " + Twine(axis) + " at positions " +
                    Twine(positions[axis]) + " and " + Twine(position));
    positions[axis] = static_cast<int64_t>(position);
  }
  return success();
}

LogicalResult tx::detail::checkList(SizeBuilder &b, StringRef name,
                                    ArrayRef<int64_t> statics,
                                    ValueRange values,
                                    std::optional<int64_t> length) {
  if (length && std::ssize(statics) != *length)
    return b.fail(name + " has " + Twine(statics.size()) +
                  " entries, but needs " + Twine(*length));
  size_t dynamic = llvm::count_if(statics, ShapedType::isDynamic);
  if (dynamic != values.size())
    return b.fail(name + " has " + Twine(dynamic) + " dynamic entries, but " +
                  Twine(values.size()) + " values");
  return success();
}
