// The size of an allocation, in arithmetic that cannot wrap.

#include "Bytes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/Support/MathExtras.h"

#include <functional>
#include <iterator>

using namespace mlir;

int64_t tx::getElementBytes(MemRefType type) {
  // An `i24` takes four bytes.
  return static_cast<int64_t>(
      llvm::PowerOf2Ceil(DataLayout().getTypeSize(type.getElementType())));
}

SmallVector<Value> tx::getAllSizes(ImplicitLocOpBuilder &b, MemRefType type,
                                   ValueRange dynamicSizes) {
  return getValueOrCreateConstantIndexOp(
      b, b.getLoc(), getMixedValues(type.getShape(), dynamicSizes, b));
}

Value tx::countBytes(ImplicitLocOpBuilder &b, MemRefType type,
                     ValueRange sizes) {
  Value bytes = arith::ConstantIntOp::create(b, getElementBytes(type), 64);
  Value zero = arith::ConstantIntOp::create(b, 0, 64);
  Value tooMany = arith::ConstantIntOp::create(b, kTooManyBytes, 64);
  // Constants go first, so that their product folds.
  auto isConstant = [](Value size) { return matchPattern(size, m_Constant()); };
  SmallVector<Value> factors = llvm::filter_to_vector(sizes, isConstant);
  llvm::copy_if(sizes, std::back_inserter(factors), std::not_fn(isConstant));
  for (Value size : factors) {
    SmallVector<Value, 2> product;
    b.createOrFold<arith::MulUIExtendedOp>(
        product, bytes,
        b.createOrFold<arith::IndexCastOp>(b.getI64Type(), size));
    Value fits = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                               product[1], zero);
    bytes = b.createOrFold<arith::SelectOp>(fits, product[0], tooMany);
  }
  return b.createOrFold<arith::MinUIOp>(bytes, tooMany);
}
