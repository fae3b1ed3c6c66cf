// The ops behind `Word`'s operators.

#include "Word.h"

using namespace mlir;
using namespace mlir::tx;

Word::Word(ImplicitLocOpBuilder &builder, Value scalar)
    : builder(&builder), value(scalar) {
  if (scalar.getType().isIndex())
    value = create<arith::IndexCastOp>(builder.getI64Type(), scalar);
  else if (isa<FloatType>(scalar.getType()))
    value =
        create<arith::BitcastOp>(builder.getIntegerType(getWidth()), scalar);
}

Word Word::constant(int64_t number) const {
  APInt bits = APInt(64, number).trunc(getWidth());
  return {*builder,
          arith::ConstantOp::create(
              *builder, builder->getIntegerAttr(value.getType(), bits))};
}

Word Word::resize(int64_t width) const {
  if (width == getWidth())
    return *this;
  Type type = builder->getIntegerType(width);
  return width < getWidth() ? create<arith::TruncIOp>(type, value)
                            : create<arith::ExtUIOp>(type, value);
}

Word Word::resizeSigned(int64_t width) const {
  if (width <= getWidth())
    return resize(width);
  return create<arith::ExtSIOp>(builder->getIntegerType(width), value);
}

Value Word::as(Type type) const {
  if (type.isIndex())
    return builder->createOrFold<arith::IndexCastOp>(type, resize(64).value);
  Value bits = resize(type.getIntOrFloatBitWidth());
  return builder->createOrFold<arith::BitcastOp>(type, bits);
}

Word Word::resolve(Operand operand) const {
  if (const int64_t *number = std::get_if<int64_t>(&operand))
    return constant(*number);
  return std::get<Word>(operand);
}

Word Word::operator+(Operand rhs) const {
  return create<arith::AddIOp>(value, resolve(rhs));
}
Word Word::operator-(Operand rhs) const {
  return create<arith::SubIOp>(value, resolve(rhs));
}
Word Word::operator*(Operand rhs) const {
  return create<arith::MulIOp>(value, resolve(rhs));
}
Word Word::operator&(Operand rhs) const {
  return create<arith::AndIOp>(value, resolve(rhs));
}
Word Word::operator|(Operand rhs) const {
  return create<arith::OrIOp>(value, resolve(rhs));
}
Word Word::operator^(Operand rhs) const {
  return create<arith::XOrIOp>(value, resolve(rhs));
}
Word Word::operator<<(Operand amount) const {
  return create<arith::ShLIOp>(value, resolve(amount).resize(getWidth()));
}
Word Word::operator>>(Operand amount) const {
  return create<arith::ShRUIOp>(value, resolve(amount).resize(getWidth()));
}

Word Word::is(Operand rhs) const {
  return create<arith::CmpIOp>(arith::CmpIPredicate::eq, value, resolve(rhs));
}
Word Word::isNot(Operand rhs) const {
  return create<arith::CmpIOp>(arith::CmpIPredicate::ne, value, resolve(rhs));
}
Word Word::isBelow(Operand rhs) const {
  return create<arith::CmpIOp>(arith::CmpIPredicate::ult, value, resolve(rhs));
}
Word Word::isAbove(Operand rhs) const {
  return create<arith::CmpIOp>(arith::CmpIPredicate::ugt, value, resolve(rhs));
}
Word Word::isNegative() const {
  return create<arith::CmpIOp>(arith::CmpIPredicate::slt, value, constant(0));
}
Word Word::minSigned(Operand rhs) const {
  return create<arith::MinSIOp>(value, resolve(rhs));
}
Word Word::maxSigned(Operand rhs) const {
  return create<arith::MaxSIOp>(value, resolve(rhs));
}
Word Word::countLeadingZeros() const {
  return create<math::CountLeadingZerosOp>(value).resize(32);
}

Word Word::choose(Operand onTrue, Operand onFalse) const {
  Word model =
      std::get<Word>(std::holds_alternative<Word>(onTrue) ? onTrue : onFalse);
  Word trueWord = model.resolve(onTrue);
  return create<arith::SelectOp>(value, trueWord, model.resolve(onFalse));
}
