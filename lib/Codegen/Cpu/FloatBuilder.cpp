// The steps that several expansions of math ops share.

#include "FloatBuilder.h"

using namespace mlir;
using namespace mlir::tx;
using arith::CmpFPredicate;

Value FloatBuilder::polynomial(Value x, ArrayRef<double> coefficients) {
  Value sum = real(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, real(coefficient));
  return sum;
}

Value FloatBuilder::powerOfTwo(Value exponent) {
  int bias = APFloat::semanticsMaxExponent(element.getFloatSemantics());
  Value biased = arith::AddIOp::create(b, exponent, integer(bias));
  return fromBits(arith::ShLIOp::create(b, biased, integer(mantissaBits)));
}

Value FloatBuilder::finishLog(Value x, Value result) {
  auto define = [&](CmpFPredicate relation, double bound, double value) {
    Value applies = is(x, relation, bound);
    result = choose(applies, real(value), result);
  };
  define(CmpFPredicate::OEQ, kInfinity, kInfinity);
  define(CmpFPredicate::OEQ, 0, -kInfinity);
  define(CmpFPredicate::ULT, 0, kNaN);
  return result;
}
