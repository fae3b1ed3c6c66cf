#include "IndexEmitter.h"

#include "Codegen/Common/BufferSizes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tx;

Shape IndexEmitter::getShape(Value buffer) {
  return sizes.get(getAsOpFoldResult(getBufferSizes(b, buffer)));
}

FlatView IndexEmitter::flatten(Value buffer) {
  auto parts = memref::ExtractStridedMetadataOp::create(b, buffer);
  Size offset = sizes.get(parts.getConstifiedMixedOffset());
  Shape strides = sizes.get(parts.getConstifiedMixedStrides());
  Size end = offset + 1;
  for (auto [size, stride] :
       llvm::zip_equal(sizes.get(parts.getConstifiedMixedSizes()), strides))
    end = end + (size - 1) * stride;
  auto type =
      MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(buffer));
  Value elements = memref::ReinterpretCastOp::create(
      b, type, parts.getBaseBuffer(), OpFoldResult(b.getIndexAttr(0)),
      ArrayRef<OpFoldResult>(get(max(end, 0))),
      ArrayRef<OpFoldResult>(b.getIndexAttr(1)));
  return {elements, offset, strides};
}

void IndexEmitter::forRange(Size begin, Size end, int64_t step,
                            function_ref<void(Size)> body) {
  if ((end <= begin).is(true))
    return;
  if (begin.getConstant() && (end <= begin + step).is(true))
    return body(begin);
  Value from = get(begin);
  Value to = get(end);
  auto loop = scf::ForOp::create(b, from, to, get(Size(step)));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  body(getSize(loop.getInductionVar()));
}

void IndexEmitter::ifThen(Condition condition, function_ref<void()> body) {
  if (condition.is(false))
    return;
  OpBuilder::InsertionGuard guard(b);
  if (!condition.is(true))
    b.setInsertionPointToStart(
        scf::IfOp::create(b, get(condition), /*withElseRegion=*/false)
            .thenBlock());
  body();
}

void IndexEmitter::forEachRun(ArrayRef<Size> extents, Size begin, Size end,
                              function_ref<void(const Run &)> body) {
  size_t axis = extents.size() - 1;
  while (axis > 0 && extents[axis].is(1))
    --axis;
  auto visit = [&](Size line, Size from, Size to) {
    Shape position = unflatten(line, extents.take_front(axis));
    position.push_back(from - line * extents[axis]);
    position.resize(extents.size(), 0);
    body({position, axis, to - from, from - begin});
  };
  if (multiply(extents.take_front(axis)).is(1))
    return visit(0, begin, end);
  Size length = extents[axis];
  Size first = begin / length;
  forRange(first, divideUp(end, length), 1, [&](Size line) {
    Size from = max(line * length, begin);
    visit(line, from, min((line + 1) * length, end));
  });
}

Size IndexEmitter::multiply(ArrayRef<Size> factors) {
  Size product = 1;
  for (Size factor : factors)
    product = product * factor;
  return product;
}

Shape IndexEmitter::unflatten(Size index, ArrayRef<Size> extents) {
  Shape position(extents.size(), 0);
  const Size *outermost =
      llvm::find_if(extents, [](Size extent) { return !extent.is(1); });
  for (auto [extent, entry] :
       llvm::zip_equal(llvm::reverse(extents), llvm::reverse(position))) {
    if (extent.is(1))
      continue;
    entry = &extent == outermost ? index : index % extent;
    if (&extent != outermost)
      index = index / extent;
  }
  return position;
}
