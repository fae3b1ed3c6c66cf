// Raises the elementwise tosa ops whose results tx gives bit for bit.

#include "Draft.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::raising;

// TOSA's arithmetic reads every integer as signed, whatever its type says, so
// none of these admits an unsigned type.
static bool isFloat(Type type) { return isa<FloatType>(type); }
static bool isBits(Type type) { return type.isSignlessInteger(); }
static bool isInteger(Type type) { return isBits(type) && !type.isInteger(1); }
static bool isNumber(Type type) { return isFloat(type) || isInteger(type); }

static Type getOperandElement(Operation *op) {
  return getElementTypeOrSelf(op->getOperand(0));
}

/// `operands` at their common sizes, or none if their ranks differ. A dynamic
/// size may be 1 at run time, and is then repeated too.
static SmallVector<Value> broadcastOperands(Draft &draft, ValueRange operands) {
  int64_t rank = draft.getType().getRank();
  SmallVector<Shape> shapes;
  Shape common(rank, 1);
  for (Value operand : operands) {
    shapes.push_back(draft.getSizes().getShape(operand));
    if (std::ssize(shapes.back()) != rank)
      return {};
    for (auto [m, n] : llvm::zip_equal(common, shapes.back()))
      if (!n.is(1))
        m = n.getConstant() ? n : select(m == 1, n, m);
  }
  SmallVector<Value> results(operands);
  for (auto [result, shape] : llvm::zip_equal(results, shapes))
    if (!llvm::equal(shape, common, isSameSize))
      result = draft.create<BroadcastOp>(result, draft.getMixed(common),
                                         llvm::to_vector(llvm::seq(rank)));
  return results;
}

template <typename TxOp, bool (*Admits)(Type), typename TosaOp>
static Value raiseUnary(Draft &draft, TosaOp op) {
  if (!Admits(getOperandElement(op)))
    return {};
  return draft.create<TxOp>(draft.getType(), op->getOperand(0));
}

template <typename TxOp, bool (*Admits)(Type), typename TosaOp,
          auto... Attributes>
static Value raiseBinary(Draft &draft, TosaOp op) {
  if (!Admits(getOperandElement(op)) ||
      getOperandElement(op) != getElementTypeOrSelf(op.getInput2()))
    return {};
  SmallVector<Value> operands = broadcastOperands(draft, op->getOperands());
  if (operands.empty())
    return {};
  return draft.create<TxOp>(draft.getType(), Attributes..., operands[0],
                            operands[1]);
}

template <typename TosaOp>
static bool ignoresNan(TosaOp op) {
  return isFloat(getOperandElement(op)) &&
         op.getNanMode() == tosa::NanPropagationMode::IGNORE;
}

template <typename TxOp, typename TosaOp>
static Value raiseExtremum(Draft &draft, TosaOp op) {
  return ignoresNan(op) ? Value() : raiseBinary<TxOp, isNumber>(draft, op);
}

static Value raiseClamp(Draft &draft, tosa::ClampOp op) {
  Type element = getOperandElement(op);
  auto low = cast<TypedAttr>(op.getMinVal());
  auto high = cast<TypedAttr>(op.getMaxVal());
  if (!isNumber(element) || ignoresNan(op) || low.getType() != element ||
      high.getType() != element)
    return {};
  Shape shape = draft.getSizes().getShape(op.getInput());
  Value capped = draft.create<MinOp>(draft.getType(), op.getInput(),
                                     draft.fill(high, shape));
  return draft.create<MaxOp>(draft.getType(), capped, draft.fill(low, shape));
}

/// Without a shift. The result may be a wider integer than the operands.
static Value raiseMul(Draft &draft, tosa::MulOp op) {
  Type from = getOperandElement(op), to = draft.getType().getElementType();
  if (!isNumber(from) || from != getElementTypeOrSelf(op.getInput2()) ||
      (from != to && !(isInteger(from) && isInteger(to))) ||
      !matchPattern(op.getShift(), m_Zero()))
    return {};
  SmallVector<Value> operands =
      broadcastOperands(draft, op.getOperands().drop_back());
  if (operands.empty())
    return {};
  Value lhs = draft.convert(operands[0], to);
  Value rhs = draft.convert(operands[1], to);
  return draft.create<MulOp>(draft.getType(), lhs, rhs);
}

/// Floats only, whose zero points must be 0. Integers saturate.
static Value raiseNegate(Draft &draft, tosa::NegateOp op) {
  return raiseUnary<NegOp, isFloat>(draft, op);
}

static Value raiseReciprocal(Draft &draft, tosa::ReciprocalOp op) {
  Type element = getOperandElement(op);
  if (!isFloat(element))
    return {};
  Value ones = draft.fill(FloatAttr::get(element, 1),
                          draft.getSizes().getShape(op.getInput1()));
  return draft.create<DivOp>(draft.getType(), ones, op.getInput1());
}

static Value raiseSelect(Draft &draft, tosa::SelectOp op) {
  SmallVector<Value> operands = broadcastOperands(draft, op.getOperands());
  if (operands.empty() || getElementTypeOrSelf(op.getInput2()) !=
                              getElementTypeOrSelf(op.getInput3()))
    return {};
  return draft.create<SelectOp>(draft.getType(), operands[0], operands[1],
                                operands[2]);
}

/// Whether the detour of `tx.cast` through `f32` can change a result. An
/// integer that `f32` cannot hold overflows `f16` either way.
static bool roundsTwice(Type from, Type to) {
  if (from.isF64())
    return to.isF16() || to.isBF16();
  return to.isBF16() && isInteger(from) && from.getIntOrFloatBitWidth() > 16;
}

static Value raiseCast(Draft &draft, tosa::CastOp op) {
  Type from = getOperandElement(op), to = draft.getType().getElementType();
  if (!(isFloat(from) || isBits(from)) || !(isFloat(to) || isBits(to)) ||
      roundsTwice(from, to))
    return {};
  Value input = op.getInput();
  // TOSA rounds to nearest, and `tx.cast` towards zero.
  if (isFloat(from) && isInteger(to))
    input = draft.create<RoundOp>(draft.getType(), input);
  return draft.convert(input, to);
}

void raising::populateTosaMathPatterns(RewritePatternSet &patterns) {
  addRules(patterns, raiseUnary<AbsOp, isNumber, tosa::AbsOp>,
           raiseUnary<CeilOp, isFloat, tosa::CeilOp>,
           raiseUnary<FloorOp, isFloat, tosa::FloorOp>,
           raiseUnary<NotOp, isBits, tosa::BitwiseNotOp>,
           raiseUnary<NotOp, isBits, tosa::LogicalNotOp>);
  addRules(patterns, raiseBinary<AddOp, isNumber, tosa::AddOp>,
           raiseBinary<SubOp, isNumber, tosa::SubOp>,
           raiseBinary<DivOp, isInteger, tosa::IntDivOp>,
           raiseBinary<PowOp, isFloat, tosa::PowOp>,
           raiseBinary<AndOp, isBits, tosa::BitwiseAndOp>,
           raiseBinary<OrOp, isBits, tosa::BitwiseOrOp>,
           raiseBinary<XorOp, isBits, tosa::BitwiseXorOp>,
           raiseBinary<AndOp, isBits, tosa::LogicalAndOp>,
           raiseBinary<OrOp, isBits, tosa::LogicalOrOp>,
           raiseBinary<XorOp, isBits, tosa::LogicalXorOp>);
  addRules(
      patterns, raiseBinary<CompareOp, isNumber, tosa::EqualOp, Predicate::Eq>,
      raiseBinary<CompareOp, isNumber, tosa::GreaterOp, Predicate::Gt>,
      raiseBinary<CompareOp, isNumber, tosa::GreaterEqualOp, Predicate::Ge>);
  addRules(patterns, raiseExtremum<MaxOp, tosa::MaximumOp>,
           raiseExtremum<MinOp, tosa::MinimumOp>, raiseCast, raiseClamp,
           raiseMul, raiseNegate, raiseReciprocal, raiseSelect);
}
