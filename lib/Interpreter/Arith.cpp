// Computes on `APInt` and `APFloat`, with floats passed as their bits.

#include "Arith.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tx {

using Bits = std::optional<APInt>;

static unsigned getBitWidth(ElementType type) {
  return type == ElementType::I1 ? 1 : 8 * getByteWidth(type);
}

APInt readBits(const Tensor &scalar) {
  APInt bits(getBitWidth(scalar.getElementType()), 0);
  llvm::LoadIntFromMemory(bits,
                          reinterpret_cast<const uint8_t *>(scalar.getData()),
                          scalar.getNumBytes());
  return bits;
}

Tensor makeScalar(ElementType type, const APInt &bits) {
  auto word = std::make_shared<uint64_t>();
  llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t *>(word.get()),
                         getByteWidth(type));
  return {type, {}, std::move(word)};
}

bool breaksOverflowFlags(Operation *op, ArrayRef<Tensor> operands) {
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  auto overflows = [&](Checked function) {
    bool overflow = false;
    (void)(readBits(operands[0]).*function)(readBits(operands[1]), overflow);
    return overflow;
  };
  auto breaks = [&](auto flagged, Checked asSigned, Checked asUnsigned) {
    return (flagged.hasNoSignedWrap() && overflows(asSigned)) ||
           (flagged.hasNoUnsignedWrap() && overflows(asUnsigned));
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](arith::AddIOp add) {
        return breaks(add, &APInt::sadd_ov, &APInt::uadd_ov);
      })
      .Case([&](arith::SubIOp sub) {
        return breaks(sub, &APInt::ssub_ov, &APInt::usub_ov);
      })
      .Case([&](arith::MulIOp mul) {
        return breaks(mul, &APInt::smul_ov, &APInt::umul_ov);
      })
      .Case([&](arith::ShLIOp shift) {
        return breaks(shift, &APInt::sshl_ov, &APInt::ushl_ov);
      })
      .Default(false);
}

static APFloat toFloat(const APInt &bits, Type type) {
  return {cast<FloatType>(type).getFloatSemantics(), bits};
}

static Bits convertFloat(Operation *op, APFloat x, Type type, unsigned width) {
  bool isInexact = false;
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op)) {
    APSInt integer(width, /*isUnsigned=*/isa<arith::FPToUIOp>(op));
    if (x.convertToInteger(integer, APFloat::rmTowardZero, &isInexact) ==
        APFloat::opInvalidOp)
      return std::nullopt;
    return integer;
  }
  if (isa<arith::NegFOp>(op))
    return (-x).bitcastToAPInt();
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  if (truncation ? bool(truncation.getRoundingmode()) : !isa<arith::ExtFOp>(op))
    return std::nullopt;
  x.convert(cast<FloatType>(type).getFloatSemantics(),
            APFloat::rmNearestTiesToEven, &isInexact);
  return x.bitcastToAPInt();
}

static Bits convertInteger(Operation *op, const APInt &x, Type type,
                           unsigned width) {
  if (isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op))
    return x.sextOrTrunc(width);
  if (isa<arith::IndexCastUIOp, arith::ExtUIOp>(op))
    return x.zextOrTrunc(width);
  if (!isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return std::nullopt;
  APFloat real(cast<FloatType>(type).getFloatSemantics());
  real.convertFromAPInt(x, /*IsSigned=*/isa<arith::SIToFPOp>(op),
                        APFloat::rmNearestTiesToEven);
  return real.bitcastToAPInt();
}

static Bits combineFloats(Operation *op, const APFloat &a, const APFloat &b) {
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    return APInt(1, arith::applyCmpPredicate(test.getPredicate(), a, b));
  std::optional<APFloat> result =
      TypeSwitch<Operation *, std::optional<APFloat>>(op)
          .Case([&](arith::AddFOp) { return a + b; })
          .Case([&](arith::SubFOp) { return a - b; })
          .Case([&](arith::MulFOp) { return a * b; })
          .Case([&](arith::DivFOp) { return a / b; })
          .Case([&](arith::MinimumFOp) { return llvm::minimum(a, b); })
          .Case([&](arith::MaximumFOp) { return llvm::maximum(a, b); })
          .Default(std::nullopt);
  return result ? Bits(result->bitcastToAPInt()) : std::nullopt;
}

static Bits divideIntegers(Operation *op, const APInt &a, const APInt &b) {
  using llvm::APIntOps::RoundingSDiv;
  using llvm::APIntOps::RoundingUDiv;
  using Direction = APInt::Rounding;
  if (b.isZero() || (a.isMinSignedValue() && b.isAllOnes()))
    return std::nullopt;
  return TypeSwitch<Operation *, Bits>(op)
      .Case([&](arith::DivSIOp) { return a.sdiv(b); })
      .Case([&](arith::DivUIOp) { return a.udiv(b); })
      .Case([&](arith::RemSIOp) { return a.srem(b); })
      .Case([&](arith::RemUIOp) { return a.urem(b); })
      .Case([&](arith::FloorDivSIOp) {
        return RoundingSDiv(a, b, Direction::DOWN);
      })
      .Case(
          [&](arith::CeilDivSIOp) { return RoundingSDiv(a, b, Direction::UP); })
      .Case(
          [&](arith::CeilDivUIOp) { return RoundingUDiv(a, b, Direction::UP); })
      .Default(std::nullopt);
}

static Bits combineIntegers(Operation *op, const APInt &a, const APInt &b) {
  return TypeSwitch<Operation *, Bits>(op)
      .Case([&](arith::AddIOp) { return a + b; })
      .Case([&](arith::SubIOp) { return a - b; })
      .Case([&](arith::MulIOp) { return a * b; })
      .Case([&](arith::AndIOp) { return a & b; })
      .Case([&](arith::OrIOp) { return a | b; })
      .Case([&](arith::XOrIOp) { return a ^ b; })
      .Case([&](arith::MinSIOp) { return llvm::APIntOps::smin(a, b); })
      .Case([&](arith::MaxSIOp) { return llvm::APIntOps::smax(a, b); })
      .Case([&](arith::MinUIOp) { return llvm::APIntOps::umin(a, b); })
      .Case([&](arith::MaxUIOp) { return llvm::APIntOps::umax(a, b); })
      .Case([&](arith::CmpIOp test) {
        return APInt(1, arith::applyCmpPredicate(test.getPredicate(), a, b));
      })
      .Default([&](Operation *) { return divideIntegers(op, a, b); });
}

std::optional<Tensor> computeArith(Operation *op, ArrayRef<Tensor> operands) {
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()) ||
      op->getNumResults() != 1 || operands.empty() || operands.size() > 2)
    return std::nullopt;
  Type from = op->getOperand(0).getType();
  Type to = op->getResult(0).getType();
  ElementType type = *getElementType(to);
  APInt a = readBits(operands.front());
  APInt b = readBits(operands.back());
  Bits result;
  if (operands.size() == 1)
    result = isa<FloatType>(from)
                 ? convertFloat(op, toFloat(a, from), to, getBitWidth(type))
                 : convertInteger(op, a, to, getBitWidth(type));
  else if (from == op->getOperand(1).getType())
    result = isa<FloatType>(from)
                 ? combineFloats(op, toFloat(a, from), toFloat(b, from))
                 : combineIntegers(op, a, b);
  return result ? std::optional(makeScalar(type, *result)) : std::nullopt;
}

} // namespace mlir::tx
