// Weights, which are read at compile time if they are constant.

#include "Weights.h"

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Dialect/Tx/IR/Blobs.h"
#include "Reference/Math.h"
#include "Reference/Strided.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;

bool tx::isFiniteConstant(Value tensor) {
  std::optional<Tensor> constant = viewConstant(tensor);
  if (!constant)
    return false;
  auto isFinite = [](auto x) { return std::isfinite(x); };
  if (constant->getElementType() == ElementType::F32)
    return llvm::all_of(constant->getElements<float>(), isFinite);
  std::optional<Tensor> wide =
      llvm::expectedToOptional(ref::cast(*constant, ElementType::F64));
  return wide && llvm::all_of(wide->getElements<double>(), isFinite);
}

/// Null unless `tensor` and the walk are constant.
static Value foldWalk(Lowering &l, Value tensor, const Walk &walk,
                      ArrayRef<Size> shape) {
  std::optional<Tensor> source = viewConstant(tensor);
  if (!source || !ShapedType::isStaticShape(getStaticShape(
                     join(join(walk.extents, walk.strides), walk.first))))
    return {};
  ElementType type = source->getElementType();
  std::optional<Tensor> result = llvm::expectedToOptional(copyStrided(
      type, getStaticShape(walk.extents),
      source->getData() + *walk.first.getConstant() * getByteWidth(type),
      getStaticShape(walk.strides)));
  if (!result)
    return {};
  ElementsAttr elements = shareAsAttr(tensor.getContext(),
                                      result->withShape(getStaticShape(shape)));
  return arith::ConstantOp::create(l.builder, cast<TypedAttr>(elements));
}

Value tx::rearrange(Lowering &l, Value tensor, const Walk &walk,
                    ArrayRef<Size> shape) {
  if (Value constant = foldWalk(l, tensor, walk, shape))
    return constant;
  Size count = multiplyAll(l.sizes.getShape(tensor));
  Value flat = l.reshape(tensor, count);
  Value copy =
      l.generate(walk.extents, getElementTypeOrSelf(tensor), [&](Indices at) {
        Size source = walk.first;
        for (auto [index, stride] : llvm::zip_equal(at, walk.strides))
          source = source + index * stride;
        return l.read(flat,
                      count.getConstant() ? source : min(source, count - 1));
      });
  if (l.options.strategy != Strategy::Portable)
    copy.getDefiningOp()->setAttr(kStoredAttr, l.builder.getUnitAttr());
  return l.reshape(copy, shape);
}
