// What the ops that combine elements along axes compute.

#include "tensor-opt/Reference/Reduction.h"

#include "Combine.h"
#include "Lines.h"
#include "tensor-opt/Reference/Error.h"

using llvm::Expected;

namespace mlir::tx::ref {

static SmallVector<int64_t> dropAxes(ArrayRef<int64_t> list,
                                     ArrayRef<int64_t> axes) {
  SmallVector<int64_t> kept;
  for (int64_t axis : llvm::seq(std::ssize(list)))
    if (!llvm::is_contained(axes, axis))
      kept.push_back(list[axis]);
  return kept;
}

Expected<Tensor> reduce(const Tensor &input, Combiner combiner,
                        ArrayRef<int64_t> axes) {
  return withWideElements(input, [&]<typename T>(const Tensor &wide, T) {
    ElementType type = wide.getElementType();
    Expected<Tensor> result = computeElements<T>(
        type, dropAxes(wide.getShape(), axes),
        [&](Position) { return getIdentity<T>(combiner, type); });
    if (!result)
      return result;
    forEachPosition(wide.getShape(), [&](Position at) {
      T &total = elementAt<T>(*result, dropAxes(at, axes));
      total = combine(combiner, total, elementAt<T>(wide, at));
    });
    return cast(*result, input.getElementType());
  });
}

Expected<Tensor> scan(const Tensor &input, Combiner combiner, int64_t axis,
                      bool exclusive, bool reverse) {
  int64_t n = input.getShape()[axis];
  return withWideElements(input, [&]<typename T>(const Tensor &wide, T) {
    ElementType type = wide.getElementType();
    Expected<Tensor> result = Tensor::allocate(type, wide.getShape());
    if (!result)
      return result;
    forEachLine(wide.getShape(), axis, [&](Position first) {
      Line<T> from(wide, first, axis);
      Line<T> to(*result, first, axis);
      T total = getIdentity<T>(combiner, type);
      for (int64_t step = 0; step < n; ++step) {
        int64_t i = reverse ? n - 1 - step : step;
        T before = std::exchange(total, combine(combiner, total, from[i]));
        to[i] = exclusive ? before : total;
      }
    });
    return cast(*result, input.getElementType());
  });
}

Expected<Tensor> matmul(const Tensor &lhs, const Tensor &rhs) {
  int64_t rows = lhs.getRank() - 2;
  int64_t columns = rows + 1;
  for (int64_t batch = 0; batch < rows; ++batch)
    if (lhs.getShape()[batch] != rhs.getShape()[batch])
      return makeError("operands have sizes {} and {} on batch axis {}",
                       lhs.getShape()[batch], rhs.getShape()[batch], batch);
  int64_t depth = lhs.getShape()[columns];
  if (depth != rhs.getShape()[rows])
    return makeError("lhs has {} columns, but rhs has {} rows", depth,
                     rhs.getShape()[rows]);

  Expected<Tensor> right = widenFloats(rhs);
  if (!right)
    return right;
  SmallVector<int64_t> shape(lhs.getShape());
  shape[columns] = rhs.getShape()[columns];
  auto multiply = [&]<typename T>(const Tensor &left, T) {
    return computeElements<T>(left.getElementType(), shape, [&](Position at) {
      SmallVector<int64_t> inLeft(at);
      SmallVector<int64_t> inRight(at);
      T total = 0;
      for (int64_t k = 0; k < depth; ++k) {
        inLeft[columns] = inRight[rows] = k;
        total = combine(Combiner::Sum, total,
                        combine(Combiner::Prod, elementAt<T>(left, inLeft),
                                elementAt<T>(*right, inRight)));
      }
      return total;
    });
  };
  Expected<Tensor> result = withWideElements(lhs, multiply);
  return result ? cast(*result, lhs.getElementType()) : result.takeError();
}

} // namespace mlir::tx::ref
