// What the ops that combine elements along axes compute.

#include "Reduction.h"

#include "Combine.h"
#include "Lines.h"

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

} // namespace mlir::tx::ref
