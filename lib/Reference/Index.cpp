// What the ops that take indices from a tensor compute.

#include "tensor-opt/Reference/Index.h"

#include "Elements.h"
#include "tensor-opt/Reference/Error.h"
#include "tensor-opt/Reference/Math.h"
#include "llvm/ADT/STLExtras.h"

using llvm::Expected;

namespace mlir::tx::ref {

Expected<Tensor> gather(const Tensor &input, const Tensor &indices,
                        int64_t axis, int64_t batchDims, bool wrapNegative) {
  ArrayRef<int64_t> inputShape = input.getShape();
  for (int64_t batch = 0; batch < batchDims; ++batch)
    if (inputShape[batch] != indices.getShape()[batch])
      return makeError("the input has size {} on batch axis {}, but the "
                       "indices have {}",
                       inputShape[batch], batch, indices.getShape()[batch]);

  Expected<Tensor> wide = cast(indices, ElementType::I64);
  if (!wide)
    return wide;
  int64_t n = inputShape[axis];
  for (int64_t index : wide->getElements<int64_t>())
    if (index < (wrapNegative ? -n : 0) || index >= n)
      return makeIndexError(index, axis, n);

  ArrayRef<int64_t> picked = indices.getShape().drop_front(batchDims);
  SmallVector<int64_t> shape(inputShape.take_front(axis));
  llvm::append_range(shape, picked);
  llvm::append_range(shape, inputShape.drop_front(axis + 1));

  SmallVector<int64_t> which;
  SmallVector<int64_t> from;
  return copyElements(input.getElementType(), shape, [&](Position at) {
    which.assign(at.take_front(batchDims));
    llvm::append_range(which, at.slice(axis, picked.size()));
    int64_t index = elementAt<int64_t>(*wide, which);
    from.assign(at.take_front(axis));
    from.push_back(index < 0 ? index + n : index);
    llvm::append_range(from, at.drop_front(axis + picked.size()));
    return locate(input, from);
  });
}

Expected<Tensor> invertPermutation(const Tensor &input) {
  constexpr int64_t kUnseen = -1;
  Expected<Tensor> wide = cast(input, ElementType::I64);
  if (!wide)
    return wide;
  Expected<Tensor> result = computeElements<int64_t>(
      ElementType::I64, input.getShape(), [](Position) { return kUnseen; });
  if (!result)
    return result;
  MutableArrayRef<int64_t> inverse = result->getElements<int64_t>();
  int64_t n = input.getNumElements();
  for (auto [position, value] : llvm::enumerate(wide->getElements<int64_t>())) {
    if (value < 0 || value >= n)
      return makeError("value {} is out of range for a permutation of size {}",
                       value, n);
    if (inverse[value] != kUnseen)
      return makeError("value {} is repeated, at positions {} and {}", value,
                       inverse[value], position);
    inverse[value] = static_cast<int64_t>(position);
  }
  return cast(*result, input.getElementType());
}

Expected<Tensor> extract(const Tensor &input, Position position) {
  for (auto [axis, index, n] : llvm::enumerate(position, input.getShape()))
    if (index < 0 || index >= n)
      return makeIndexError(index, axis, n);
  return copyElements(input.getElementType(), {},
                      [&](Position) { return locate(input, position); });
}

} // namespace mlir::tx::ref
