// The lowering of `tx.matmul`.

#include "Conversion/TxToLinalg/Reduction/Reduce.h"
#include "CpuProducts.h"
#include "GpuProducts.h"

using namespace mlir;
using namespace mlir::tx;

/// The loops are batch, i, k, j, so that the innermost is contiguous.
static Value lowerMatmul(Lowering &l, MatmulOp op, MatmulOp::Adaptor adaptor) {
  if (Value tiled = multiplyInTiles(l, op, adaptor))
    return tiled;
  int64_t j = std::ssize(l.shape);
  int64_t k = j - 1;
  int64_t i = j - 2;
  AffineMap all = l.builder.getMultiDimIdentityMap(j + 1);
  Reduction loops{l.shape,
                  {k},
                  {adaptor.getLhs(), adaptor.getRhs()},
                  {all.dropResult(j), all.dropResult(i)}};
  Size columns = l.sizes.getDim(adaptor.getLhs(), k);
  loops.extents.insert(
      loops.extents.begin() + k,
      columns.getConstant() ? columns : l.sizes.getDim(adaptor.getRhs(), i));
  // With only a few columns, lanes along the rows read memory in better order.
  constexpr int64_t kMinGpuColumns = 8;
  if (l.options.strategy == Strategy::Gpu && !isKnownEmpty(loops.extents) &&
      !loops.isShort() && !(l.shape.back() < kMinGpuColumns).is(true))
    return multiplyForGpu(l, adaptor.getLhs(), adaptor.getRhs(),
                          loops.extents[k]);

  Type type = getTotalType(l, Combiner::Sum, loops.isShort());
  auto multiply = [&](ArrayRef<Scalar> x) {
    Scalar lhs = widenTerm(x[0], type);
    return lhs * widenTerm(x[1], type);
  };
  return reduce(l, loops,
                getCombinerReducer(l, Combiner::Sum, type,
                                   /*unsignedType=*/false, multiply),
                l.elementType);
}

void tx::addMatmulLowering(LoweringPatterns &patterns) {
  patterns.add(lowerMatmul);
}
