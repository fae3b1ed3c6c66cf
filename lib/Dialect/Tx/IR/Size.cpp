// Folding arithmetic on sizes, and the builder behind it.

#include "tensor-opt/Dialect/Tx/IR/Size.h"

#include "Support/Message.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/Support/Compiler.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tx;

/// Creates `OpTy`, if the builder emits ops. It stays out of line so that the
/// arithmetic on constants, which dominates canonicalization, is inlined.
template <typename OpTy, typename Result, typename T, typename... Attrs>
LLVM_ATTRIBUTE_NOINLINE static Folding<Result>
emit(const Folding<T> &lhs, const Folding<T> &rhs, Attrs... attrs) {
  SizeBuilder &b = *(lhs.getBuilder() ? lhs : rhs).getBuilder();
  if (!b.canEmit())
    return {b, Value()};
  Value left = b.materialize(lhs);
  Value right = b.materialize(rhs);
  Value result =
      b.getOpBuilder().createOrFold<OpTy>(b.getLoc(), attrs..., left, right);
  if (std::optional<int64_t> constant = getConstantIntValue(result))
    return static_cast<Result>(*constant);
  return {b, result};
}

/// Applies `fold` to two constants, and otherwise creates `OpTy`.
template <typename OpTy, typename T, typename FoldFn, typename... Attrs>
static auto combine(const Folding<T> &lhs, const Folding<T> &rhs, FoldFn fold,
                    Attrs... attrs) -> Folding<decltype(fold(T(), T()))> {
  if (lhs.getBuilder() || rhs.getBuilder())
    return emit<OpTy, decltype(fold(T(), T()))>(lhs, rhs, attrs...);
  return fold(*lhs.getConstant(), *rhs.getConstant());
}

template <typename OpTy, typename FoldFn>
static Size combineUnsigned(const Size &lhs, const Size &rhs, FoldFn fold) {
  return combine<OpTy>(lhs, rhs, [&](int64_t a, int64_t b) {
    return static_cast<int64_t>(
        fold(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
  });
}

Size tx::operator+(Size lhs, Size rhs) {
  if (lhs.is(0) || rhs.is(0))
    return lhs.is(0) ? rhs : lhs;
  return combineUnsigned<arith::AddIOp>(lhs, rhs, std::plus());
}

Size tx::operator-(Size lhs, Size rhs) {
  if (rhs.is(0))
    return lhs;
  if (isSameSize(lhs, rhs))
    return 0;
  return combineUnsigned<arith::SubIOp>(lhs, rhs, std::minus());
}

Size tx::operator-(Size size) { return Size(0) - size; }

Size tx::operator*(Size lhs, Size rhs) {
  if (lhs.is(0) || rhs.is(0))
    return 0;
  if (lhs.is(1) || rhs.is(1))
    return lhs.is(1) ? rhs : lhs;
  return combineUnsigned<arith::MulIOp>(lhs, rhs, std::multiplies());
}

// A rule runs on past a violation, so a zero divisor must not trap here.
Size tx::operator/(Size lhs, Size rhs) {
  if (lhs.is(0) || rhs.is(0) || rhs.is(1))
    return lhs;
  return combineUnsigned<arith::DivUIOp>(lhs, rhs, std::divides());
}

Size tx::operator%(Size lhs, Size rhs) {
  if (lhs.is(0) || rhs.is(0) || rhs.is(1))
    return 0;
  return combineUnsigned<arith::RemUIOp>(lhs, rhs, std::modulus());
}

Size tx::min(Size lhs, Size rhs) {
  return combine<arith::MinSIOp>(
      lhs, rhs, [](int64_t a, int64_t b) { return std::min(a, b); });
}

Size tx::max(Size lhs, Size rhs) {
  return combine<arith::MaxSIOp>(
      lhs, rhs, [](int64_t a, int64_t b) { return std::max(a, b); });
}

Size tx::select(Condition condition, Size onTrue, Size onFalse) {
  if (condition.is(true) || isSameSize(onTrue, onFalse))
    return onTrue;
  if (condition.is(false))
    return onFalse;
  SizeBuilder &b = *condition.getBuilder();
  if (!b.canEmit())
    return {b, Value()};
  Value trueValue = b.materialize(onTrue);
  Value falseValue = b.materialize(onFalse);
  return b.get(b.getOpBuilder().createOrFold<arith::SelectOp>(
      b.getLoc(), condition.getValue(), trueValue, falseValue));
}

Size tx::multiplyAll(ArrayRef<Size> sizes) {
  return llvm::accumulate(sizes, Size(1), std::multiplies());
}

Size tx::saturatingProduct(ArrayRef<Size> sizes) {
  // Constants go first, so that they fold into one factor.
  uint64_t known = 1;
  for (const Size &size : sizes)
    if (std::optional<int64_t> constant = size.getConstant())
      known = llvm::SaturatingMultiply<uint64_t>(known, *constant);
  Size product = static_cast<int64_t>(std::min<uint64_t>(known, kMaxSize + 1));
  for (const Size &factor : sizes) {
    if (factor.getConstant())
      continue;
    if (product.is(1))
      product = factor;
    else if (!product.is(0))
      product = select(factor > kMaxSize / max(product, 1) && product != 0,
                       kMaxSize + 1, product * factor);
  }
  return product;
}

template <typename CompareFn>
static Condition compare(arith::CmpIPredicate predicate, const Size &lhs,
                         const Size &rhs, CompareFn fold) {
  if (lhs.getValue() && isSameSize(lhs, rhs))
    return fold(0, 0);
  return combine<arith::CmpIOp>(lhs, rhs, fold, predicate);
}

Condition tx::operator==(Size lhs, Size rhs) {
  return compare(arith::CmpIPredicate::eq, lhs, rhs, std::equal_to());
}
Condition tx::operator!=(Size lhs, Size rhs) {
  return compare(arith::CmpIPredicate::ne, lhs, rhs, std::not_equal_to());
}
Condition tx::operator<(Size lhs, Size rhs) {
  return compare(arith::CmpIPredicate::slt, lhs, rhs, std::less());
}
Condition tx::operator<=(Size lhs, Size rhs) {
  return compare(arith::CmpIPredicate::sle, lhs, rhs, std::less_equal());
}
Condition tx::operator>(Size lhs, Size rhs) { return rhs < lhs; }
Condition tx::operator>=(Size lhs, Size rhs) { return rhs <= lhs; }

Condition tx::operator&&(Condition lhs, Condition rhs) {
  if (lhs.is(false) || rhs.is(true))
    return lhs;
  if (rhs.is(false) || lhs.is(true))
    return rhs;
  return combine<arith::AndIOp>(lhs, rhs, std::logical_and());
}

Condition tx::operator||(Condition lhs, Condition rhs) {
  if (lhs.is(true) || rhs.is(false))
    return lhs;
  if (rhs.is(true) || lhs.is(false))
    return rhs;
  return combine<arith::OrIOp>(lhs, rhs, std::logical_or());
}

bool tx::isSameSize(Size lhs, Size rhs) {
  if (std::optional<int64_t> constant = lhs.getConstant())
    return rhs.is(*constant);
  if (!lhs.getValue() || !rhs.getValue())
    return false;
  if (lhs.getValue() == rhs.getValue())
    return true;
  auto left = lhs.getValue().getDefiningOp<tensor::DimOp>();
  auto right = rhs.getValue().getDefiningOp<tensor::DimOp>();
  return left && right && left.getSource() == right.getSource() &&
         isEqualConstantIntOrValue(left.getIndex(), right.getIndex());
}

OpFoldResult tx::toOpFoldResult(MLIRContext *context, Size size) {
  if (std::optional<int64_t> constant = size.getConstant())
    return getAsIndexOpFoldResult(context, *constant);
  assert(size.getValue() && "size is unknown");
  return size.getValue();
}

SmallVector<OpFoldResult> tx::toOpFoldResults(MLIRContext *context,
                                              ArrayRef<Size> sizes) {
  return llvm::map_to_vector(
      sizes, [&](Size size) { return toOpFoldResult(context, size); });
}

SmallVector<int64_t> tx::getStaticShape(ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes, [](Size size) {
    return size.getConstant().value_or(ShapedType::kDynamic);
  });
}

Size SizeBuilder::get(OpFoldResult size) {
  auto value = dyn_cast<Value>(size);
  if (!value || seesProducers)
    if (std::optional<int64_t> constant = getConstantIntValue(size))
      return *constant;
  return {*this, value};
}

Shape SizeBuilder::get(ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector<4>(sizes,
                                [&](OpFoldResult size) { return get(size); });
}

Shape SizeBuilder::get(ArrayRef<int64_t> statics, ValueRange values) {
  auto next = values.begin();
  return llvm::map_to_vector<4>(statics, [&](int64_t size) {
    return ShapedType::isDynamic(size) ? get(*next++) : Size(size);
  });
}

Size SizeBuilder::getDim(Value tensor, int64_t axis) {
  while (true) {
    int64_t size = cast<RankedTensorType>(tensor.getType()).getShape()[axis];
    if (ShapedType::isStatic(size))
      return size;
    Operation *producer = seesProducers ? tensor.getDefiningOp() : nullptr;
    if (auto empty = dyn_cast_or_null<tensor::EmptyOp>(producer))
      return get(empty.getDynamicSize(axis));
    if (auto expand = dyn_cast_or_null<tensor::ExpandShapeOp>(producer))
      return get(expand.getMixedOutputShape()[axis]);

    auto castOp = dyn_cast_or_null<tensor::CastOp>(producer);
    if (auto dps = dyn_cast_or_null<DestinationStyleOpInterface>(producer))
      tensor = dps.getTiedOpOperand(cast<OpResult>(tensor))->get();
    else if (castOp && castOp.getSource().getType().hasRank())
      tensor = castOp.getSource();
    else
      break;
  }
  if (!canEmit())
    return {*this, Value()};
  return get(builder->createOrFold<tensor::DimOp>(loc, tensor, axis));
}

Shape SizeBuilder::getShape(Value tensor) {
  Shape shape;
  for (auto [axis, size] :
       llvm::enumerate(cast<RankedTensorType>(tensor.getType()).getShape()))
    shape.push_back(ShapedType::isStatic(size) ? size : getDim(tensor, axis));
  return shape;
}

void SizeBuilder::require(Condition condition, const Twine &message,
                          ArrayRef<Size> values) {
  if (condition.is(true) || violation)
    return;
  if (condition.is(false)) {
    violation = fillPlaceholders(message.str(), [&](size_t k) {
      std::optional<int64_t> constant = values[k].getConstant();
      return constant ? std::to_string(*constant) : "?";
    });
  } else {
    undecided = true;
  }
  if (!emitCheck)
    return;
  SmallVector<Value> operands =
      llvm::map_to_vector(values, [&](Size size) { return materialize(size); });
  emitCheck(materialize(condition), message.str(), operands);
}

Size SizeBuilder::requireEqual(Size lhs, Size rhs, const Twine &message) {
  require(lhs == rhs, message, {lhs, rhs});
  return rhs.getConstant() && !lhs.getConstant() ? rhs : lhs;
}

LogicalResult SizeBuilder::fail(const Twine &message) {
  if (!violation)
    violation = message.str();
  return failure();
}

Value SizeBuilder::materialize(Size size) {
  if (std::optional<int64_t> constant = size.getConstant())
    return arith::ConstantIndexOp::create(*builder, loc, *constant);
  return size.getValue();
}

Value SizeBuilder::materialize(Condition condition) {
  if (std::optional<bool> constant = condition.getConstant())
    return arith::ConstantOp::create(*builder, loc,
                                     builder->getBoolAttr(*constant));
  return condition.getValue();
}
