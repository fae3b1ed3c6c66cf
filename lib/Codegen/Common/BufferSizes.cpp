// The sizes of buffers as `index` values, which are constants where possible.

#include "BufferSizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

SmallVector<Value> tx::getBufferSizes(ImplicitLocOpBuilder &b, Value buffer) {
  auto view = buffer.getDefiningOp<memref::ReinterpretCastOp>();
  return getValueOrCreateConstantIndexOp(
      b, b.getLoc(),
      view ? view.getMixedSizes()
           : memref::getMixedSizes(b, b.getLoc(), buffer));
}

Value tx::multiplyAll(ImplicitLocOpBuilder &b, ValueRange factors) {
  Value product = arith::ConstantIndexOp::create(b, 1);
  for (Value factor : factors)
    product = b.createOrFold<arith::MulIOp>(product, factor);
  return product;
}

Value tx::reshapeDense(ImplicitLocOpBuilder &b, Value buffer,
                       ArrayRef<Value> sizes) {
  SmallVector<OpFoldResult> strides;
  for (size_t axis : llvm::seq(sizes.size()))
    strides.push_back(
        getAsOpFoldResult(multiplyAll(b, sizes.drop_front(axis + 1))));
  SmallVector<OpFoldResult> shape = getAsOpFoldResult(sizes);
  MemRefType type = MemRefType::Builder(cast<MemRefType>(buffer.getType()))
                        .setLayout({})
                        .setShape(decomposeMixedValues(shape).first);
  return memref::ReinterpretCastOp::create(b, type, buffer, b.getIndexAttr(0),
                                           shape, strides);
}
