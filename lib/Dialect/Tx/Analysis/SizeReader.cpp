// Reads size polynomials from IR.

#include "SizeMemo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/DenseMap.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::tx;

/// How many ops one query looks through.
constexpr int64_t kMaxSteps = 64;
/// What it counts to emit a shape rule, which is far slower than other steps.
constexpr int64_t kEmitSteps = 6;
/// A polynomial with more factors in all its terms stays opaque.
constexpr size_t kMaxFactors = 16;

namespace {
struct Division {
  SizeExpr quotient;
  int64_t remainder;
};
} // namespace

namespace mlir::tx {
/// The state of one query.
class SizeReader {
public:
  explicit SizeReader(bool seesProducers = true)
      : seesProducers(seesProducers) {}

  SizeExpr read(Value value);
  SizeExpr readDim(Value tensor, int64_t axis);
  std::optional<SizeExpr> readRule(ShapeRuleOpInterface op, int64_t axis);

private:
  static SizeExpr getSymbol(Value value, int64_t axis, SizeBounds bounds);
  static std::optional<Division> divide(const SizeExpr &lhs,
                                        const SizeExpr &rhs);

  SizeExpr readOp(Operation *op);
  SizeExpr readExtremum(Operation *op, bool isMin);
  SizeExpr readDivision(Operation *op, bool isRemainder);
  bool mayLookThrough(Operation *op);

  /// Holds the arithmetic that shape rules emit.
  Block scratch;
  llvm::SmallDenseMap<Value, SizeExpr, 8> known;
  int64_t steps = 0;
  bool seesProducers;
};
} // namespace mlir::tx

bool tx::isSizeType(Type type) {
  return type.isIndex() || type.isSignlessInteger(64);
}

SizeExpr SizeReader::getSymbol(Value value, int64_t axis, SizeBounds bounds) {
  if (bounds.min == bounds.max)
    return bounds.min;
  SizeExpr symbol;
  symbol.addTerm(1, 1, SizeExpr::Symbol{value, axis, bounds});
  return symbol;
}

bool SizeReader::mayLookThrough(Operation *op) {
  return op && op->getNumResults() == 1 &&
         (seesProducers || op->getBlock() == &scratch) && ++steps <= kMaxSteps;
}

SizeExpr SizeReader::read(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  if (!mayLookThrough(op))
    return getSymbol(value, 0, {});

  SizeExpr size = readOp(op);
  size_t factors = 0;
  for (const SizeExpr::Term &term : size.terms)
    factors += term.symbols.size();
  if (factors > kMaxFactors)
    size = getSymbol(value, 0, size.getBounds());
  known[value] = size;
  return size;
}

SizeExpr SizeReader::readOp(Operation *op) {
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op)) {
    SizeExpr lhs = read(op->getOperand(0));
    SizeExpr rhs = read(op->getOperand(1));
    if (isa<arith::MulIOp>(op))
      return lhs * rhs;
    return isa<arith::AddIOp>(op) ? lhs + rhs : lhs - rhs;
  }
  if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
    return readExtremum(op, isa<arith::MinSIOp>(op));
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op))
    return readDivision(op, /*isRemainder=*/false);
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return readDivision(op, /*isRemainder=*/true);
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op) &&
      isSizeType(op->getOperand(0).getType()))
    return read(op->getOperand(0));
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    SizeExpr onTrue = read(select.getTrueValue());
    SizeExpr onFalse = read(select.getFalseValue());
    if (onTrue == onFalse)
      return onTrue;
    SizeBounds a = onTrue.getBounds();
    SizeBounds b = onFalse.getBounds();
    return getSymbol(select, 0,
                     {std::min(a.min, b.min), std::max(a.max, b.max)});
  }
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    TensorType type = dim.getSource().getType();
    std::optional<int64_t> axis = dim.getConstantIndex();
    if (axis && type.hasRank() && *axis >= 0 && *axis < type.getRank())
      return readDim(dim.getSource(), *axis);
  }
  return getSymbol(op->getResult(0), 0, {});
}

SizeExpr SizeReader::readExtremum(Operation *op, bool isMin) {
  SizeExpr lhs = read(op->getOperand(0));
  SizeExpr rhs = read(op->getOperand(1));
  if (isKnownAtMost(lhs, rhs))
    return isMin ? lhs : rhs;
  if (isKnownAtMost(rhs, lhs))
    return isMin ? rhs : lhs;
  auto pick = [&](int64_t a, int64_t b) {
    return isMin ? std::min(a, b) : std::max(a, b);
  };
  SizeBounds a = lhs.getBounds();
  SizeBounds b = rhs.getBounds();
  return getSymbol(op->getResult(0), 0,
                   {pick(a.min, b.min), pick(a.max, b.max)});
}

/// `lhs` is not negative and `rhs` is positive, over the integers.
std::optional<Division> SizeReader::divide(const SizeExpr &lhs,
                                           const SizeExpr &rhs) {
  int64_t remainder = rhs.terms.empty() ? lhs.constant % rhs.constant : 0;
  if (remainder < 0)
    return std::nullopt;
  if (std::optional<SizeExpr> quotient = (lhs - remainder).divideExactly(rhs))
    return Division{*quotient, remainder};
  return std::nullopt;
}

SizeExpr SizeReader::readDivision(Operation *op, bool isRemainder) {
  SizeExpr lhs = read(op->getOperand(0));
  SizeExpr rhs = read(op->getOperand(1));
  SizeBounds a = lhs.getBounds();
  SizeBounds b = rhs.getBounds();
  Value result = op->getResult(0);
  // All kinds of division agree on what is left.
  if (a.min < 0 || b.min <= 0)
    return getSymbol(result, 0, {});
  if (std::optional<Division> division = divide(lhs, rhs))
    return isRemainder ? division->remainder : division->quotient;
  if (isKnownBelow(lhs, rhs))
    return isRemainder ? lhs : 0;
  return getSymbol(result, 0,
                   isRemainder ? SizeBounds{0, std::min(a.max, b.max - 1)}
                               : SizeBounds{a.min / b.max, a.max / b.min});
}

SizeExpr SizeReader::readDim(Value tensor, int64_t axis) {
  SizeBuilder analysis = SizeBuilder::forAnalysis();
  Size plain = analysis.getDim(tensor, axis);
  if (std::optional<int64_t> constant = plain.getConstant())
    return *constant;
  if (plain.getValue())
    return read(plain.getValue());

  Operation *op = tensor.getDefiningOp();
  if (mayLookThrough(op)) {
    auto castOp = dyn_cast<tensor::CastOp>(op);
    if (castOp && castOp.getSource().getType().hasRank())
      return readDim(castOp.getSource(), axis);
    if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
      return readDim(update.getTiedOpOperand(cast<OpResult>(tensor))->get(),
                     axis);
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
        slice && slice.getType().getRank() == slice.getSourceType().getRank())
      return read(slice.getDynamicSize(axis));
    if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
      SizeExpr product = 1;
      ReassociationIndices group = collapse.getReassociationIndices()[axis];
      for (int64_t merged : group)
        product = product * readDim(collapse.getSrc(), merged);
      return product;
    }
    if (op->hasTrait<SameSizeElementwise>())
      return readDim(op->getOperand(0), axis);
    if (auto transpose = dyn_cast<TransposeOp>(op))
      return readDim(transpose.getInput(), transpose.getPermutation()[axis]);
    if (auto rule = dyn_cast<ShapeRuleOpInterface>(op))
      if (std::optional<SizeExpr> size = readRule(rule, axis))
        return *size;
  }
  return getSymbol(tensor, axis, {0, kMaxSize});
}

std::optional<SizeExpr> SizeReader::readRule(ShapeRuleOpInterface op,
                                             int64_t axis) {
  auto run = [&](SizeBuilder &b) -> std::optional<SizeExpr> {
    FailureOr<Shape> shape = op.computeShape(b, op->getOperands());
    if (failed(shape) || b.getViolation())
      return std::nullopt;
    Size size = (*shape)[axis];
    if (size.getValue())
      return read(size.getValue());
    return size.getConstant();
  };
  // Most rules pass on an operand, which shows without creating ops.
  SizeBuilder analysis = SizeBuilder::forAnalysis();
  if (std::optional<SizeExpr> size = run(analysis))
    return size;

  steps += kEmitSteps;
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&scratch);
  SizeBuilder emitter(builder, op.getLoc());
  std::optional<SizeExpr> size = run(emitter);
  if (!size)
    return std::nullopt;
  for (const SizeExpr::Term &term : size->terms)
    for (SizeExpr::Symbol symbol : term.symbols)
      if (symbol.value.getParentBlock() == &scratch)
        return std::nullopt;
  return size;
}

SizeExpr SizeExpr::get(OpFoldResult size) {
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return *constant;
  assert(isSizeType(cast<Value>(size).getType()) && "expected index or i64");
  auto value = cast<Value>(size);
  return SizeMemo::recall(value, 0, [&] { return SizeReader().read(value); });
}

SizeExpr SizeExpr::getDim(Value tensor, int64_t axis) {
  int64_t size = cast<RankedTensorType>(tensor.getType()).getDimSize(axis);
  if (ShapedType::isStatic(size))
    return size;
  return SizeMemo::recall(tensor, axis,
                          [&] { return SizeReader().readDim(tensor, axis); });
}

std::optional<SizeExpr> SizeExpr::getFromOperands(ShapeRuleOpInterface op,
                                                  int64_t axis) {
  return SizeReader(/*seesProducers=*/false).readRule(op, axis);
}

SmallVector<SizeExpr, 4> SizeExpr::getShape(Value tensor) {
  SmallVector<SizeExpr, 4> shape;
  for (int64_t axis : llvm::seq(cast<ShapedType>(tensor.getType()).getRank()))
    shape.push_back(getDim(tensor, axis));
  return shape;
}
