// What `tx.affine_grid` computes.

#include "Blend.h"
#include "Elements.h"
#include "Sampling.h"

#include "llvm/ADT/STLExtras.h"

using llvm::Expected;

namespace mlir::tx::ref {

/// `base(i)` on an axis of size `m`.
template <typename T>
static T getBase(int64_t i, int64_t m, bool alignCorners, int64_t unitBase) {
  if (m == 1)
    return alignCorners ? static_cast<T>(unitBase) : 0;
  auto steps = static_cast<T>(m - 1);
  T step = 2 / steps;
  T base = i < m / 2 ? std::fma(static_cast<T>(i), step, T(-1))
                     : std::fma(static_cast<T>(i - (m - 1)), step, T(1));
  return alignCorners ? base : base * steps / static_cast<T>(m);
}

Expected<Tensor> affineGrid(const Tensor &theta, ArrayRef<int64_t> sizes,
                            bool alignCorners, int64_t unitBase) {
  int64_t k = std::ssize(sizes);
  if (theta.getShape()[1] != k || theta.getShape()[2] != k + 1)
    return makeError("theta holds {}x{} matrices, not {}x{}",
                     theta.getShape()[1], theta.getShape()[2], k, k + 1);
  SmallVector<int64_t> shape{theta.getShape()[0]};
  for (int64_t size : sizes) {
    if (llvm::Error error =
            checkSampledSize("output", size, std::ssize(shape), 0))
      return error;
    shape.push_back(size);
  }
  shape.push_back(k);

  return withBlendType(theta, [&]<typename T>(const Tensor &matrices, T) {
    return computeElements<T>(
        matrices.getElementType(), shape, [&](Position at) {
          auto entry = [&](int64_t column) {
            return elementAt<T>(matrices, {at[0], at.back(), column});
          };
          // Columns start with `x`, and the grid's axes end with it.
          auto term = [&](int64_t column) {
            int64_t axis = k - column;
            return entry(column) *
                   getBase<T>(at[axis], shape[axis], alignCorners, unitBase);
          };
          T sum = term(0);
          for (int64_t column = 1; column < k; ++column)
            sum += term(column);
          return sum + entry(k);
        });
  });
}

} // namespace mlir::tx::ref
