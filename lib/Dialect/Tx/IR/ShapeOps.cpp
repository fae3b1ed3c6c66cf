// Shape rules and evaluation of the ops that create tensors or move elements,
// slices aside.

#include "Detail.h"
#include "OperandReader.h"
#include "Reference/Shape.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::checkAxis;
using tx::detail::checkDistinctAxes;
using tx::detail::checkList;

/// Reads a list of sizes or amounts, none of which may be negative.
static FailureOr<Shape> getCounts(SizeBuilder &b, StringRef name,
                                  StringRef entry, ArrayRef<int64_t> statics,
                                  ValueRange values,
                                  std::optional<int64_t> length = {}) {
  if (failed(checkList(b, name, statics, values, length)))
    return failure();
  Shape counts = b.get(statics, values);
  for (auto [axis, count] : llvm::enumerate(counts))
    b.require(count >= 0, entry + " {} of axis " + Twine(axis) + " is negative",
              {count});
  return counts;
}

LogicalResult ConstantOp::verify() {
  if (!isa<DenseElementsAttr, DenseResourceElementsAttr>(getValue()))
    return emitOpError("value must be dense or a dense_resource");
  ArrayRef<int64_t> shape = getType().getShape();
  if (!getType().hasStaticShape())
    return emitOpError("value must have static sizes, but is ") << getType();
  if (!(saturatingProduct(Shape(shape.begin(), shape.end())) <= kMaxSize)
           .is(true))
    return emitOpError("result has more than 2^59 elements");
  return success();
}

FailureOr<Shape> IotaOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (failed(checkAxis(b, op.getAxis(), std::ssize(op.getStaticSizes()))))
    return failure();
  return getCounts(b, "sizes", "size", op.getStaticSizes(), op.getSizes());
}

llvm::Expected<Tensor> IotaOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::iota(*getElementType(getType()),
                   reader.getList(getStaticSizes(), getSizes()), getAxis());
}

FailureOr<Shape> ReshapeOp::inferShape(SizeBuilder &b, Adaptor op) {
  FailureOr<Shape> shape =
      getCounts(b, "sizes", "size", op.getStaticSizes(), op.getSizes());
  if (failed(shape))
    return failure();
  Size count = saturatingProduct(*shape);
  b.require(count <= kMaxSize, "result has more than 2^59 elements");
  b.requireEqual(saturatingProduct(b.getShape(op.getInput())), count,
                 "input has {} elements, but the result has {}");
  return shape;
}

llvm::Expected<Tensor> ReshapeOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::reshape(operands[0],
                      reader.getList(getStaticSizes(), getSizes()));
}

FailureOr<Shape> TransposeOp::inferShape(SizeBuilder &b, Adaptor op) {
  ArrayRef<int64_t> permutation = op.getPermutation();
  int64_t rank = getRank(op.getInput());
  if (failed(checkDistinctAxes(b, "permutation", permutation, rank)) ||
      failed(checkList(b, "permutation", permutation, {}, rank)))
    return failure();
  return llvm::map_to_vector<4>(
      permutation, [&](int64_t axis) { return b.getDim(op.getInput(), axis); });
}

llvm::Expected<Tensor> TransposeOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::transpose(operands[0], getPermutation());
}

FailureOr<Shape> BroadcastOp::inferShape(SizeBuilder &b, Adaptor op) {
  FailureOr<Shape> shape =
      getCounts(b, "sizes", "size", op.getStaticSizes(), op.getSizes());
  ArrayRef<int64_t> axes = op.getAxes();
  if (failed(shape) ||
      failed(checkDistinctAxes(b, "axes", axes, std::ssize(*shape))) ||
      failed(checkList(b, "axes", axes, {}, getRank(op.getInput()))))
    return failure();
  if (const int64_t *late = std::is_sorted_until(axes.begin(), axes.end());
      late != axes.end())
    return b.fail("axes must increase, but " + Twine(*late) + " follows " +
                  Twine(late[-1]));
  for (auto [axis, n] : llvm::enumerate(b.getShape(op.getInput()))) {
    Size m = (*shape)[axes[axis]];
    b.require(n == 1 || n == m,
              "cannot broadcast axis " + Twine(axis) + " from size {} to {}",
              {n, m});
  }
  return shape;
}

llvm::Expected<Tensor> BroadcastOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::broadcast(
      operands[0], reader.getList(getStaticSizes(), getSizes()), getAxes());
}

FailureOr<Shape> ConcatOp::inferShape(SizeBuilder &b, Adaptor op) {
  Value first = op.getInputs().front();
  int64_t rank = getRank(first);
  if (failed(checkAxis(b, op.getAxis(), rank)))
    return failure();
  Shape shape = b.getShape(first);
  for (auto [k, input] : llvm::drop_begin(llvm::enumerate(op.getInputs()))) {
    if (getRank(input) != rank)
      return b.fail("input " + Twine(k) + " has rank " + Twine(getRank(input)) +
                    ", but input 0 has rank " + Twine(rank));
    if (getElementTypeOrSelf(input) != getElementTypeOrSelf(first))
      return b.fail(llvm::formatv(
          "input {0} has element type {1}, but input 0 has {2}", k,
          getElementTypeOrSelf(input), getElementTypeOrSelf(first)));
    for (int64_t axis : llvm::seq(rank)) {
      Size n = b.getDim(input, axis);
      shape[axis] =
          axis == op.getAxis()
              ? shape[axis] + n
              : b.requireEqual(shape[axis], n,
                               "axis " + Twine(axis) +
                                   " has size {}, but {} in input " + Twine(k));
    }
    // Fifteen sizes cannot overflow; a longer sum is checked as it grows.
    if (k % 8 == 0)
      b.require(shape[op.getAxis()] <= kMaxSize, "size of axis {} exceeds 2^59",
                {op.getAxis()});
  }
  return shape;
}

llvm::Expected<Tensor> ConcatOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::concat(operands, getAxis());
}

FailureOr<Shape> PadOp::inferShape(SizeBuilder &b, Adaptor op) {
  bool isConstant = op.getMode() == PadMode::Constant;
  if (isConstant != static_cast<bool>(op.getValue()))
    return b.fail(
        stringifyPadMode(op.getMode()) +
        (isConstant ? " mode needs a value" : " mode takes no value"));
  Shape shape = b.getShape(op.getInput());
  FailureOr<Shape> low = getCounts(b, "low", "low amount", op.getStaticLow(),
                                   op.getLow(), shape.size());
  FailureOr<Shape> high = getCounts(
      b, "high", "high amount", op.getStaticHigh(), op.getHigh(), shape.size());
  if (failed(low) || failed(high))
    return failure();
  for (auto [axis, n, before, after] : llvm::enumerate(shape, *low, *high)) {
    b.require(before <= kMaxSize && after <= kMaxSize,
              "size of axis " + Twine(axis) + " exceeds 2^59");
    if (!isConstant)
      b.require(n > 0 || before + after == 0,
                stringifyPadMode(op.getMode()) +
                    " mode cannot extend empty axis " + Twine(axis) + " by {}",
                {before + after});
    n = n + (before + after);
  }
  return shape;
}

llvm::Expected<Tensor> PadOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::pad(operands[0], reader.getList(getStaticLow(), getLow()),
                  reader.getList(getStaticHigh(), getHigh()), getMode(),
                  getValue() ? &operands[1] : nullptr);
}

FailureOr<Shape> TileOp::inferShape(SizeBuilder &b, Adaptor op) {
  Shape shape = b.getShape(op.getInput());
  FailureOr<Shape> multiples =
      getCounts(b, "multiples", "multiple", op.getStaticMultiples(),
                op.getMultiples(), shape.size());
  if (failed(multiples))
    return failure();
  for (auto [axis, n, multiple] : llvm::enumerate(shape, *multiples)) {
    b.require(saturatingProduct({n, multiple}) <= kMaxSize,
              "size of axis " + Twine(axis) + " exceeds 2^59");
    n = n * multiple;
  }
  return shape;
}

llvm::Expected<Tensor> TileOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::tile(operands[0],
                   reader.getList(getStaticMultiples(), getMultiples()));
}

LogicalResult AssertOp::verify() {
  size_t placeholders = getMessage().count("{}");
  if (placeholders == getValues().size())
    return success();
  return emitOpError("message has ")
         << placeholders << " placeholders, but there are "
         << getValues().size() << " values";
}
