// Random elements.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_DATA_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_DATA_H

#include "../unit/Rewrites/Choices.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::test {

/// Each of these takes as many of `choices` whatever the shape.

/// In one of several styles: with many ties, of one scale or of many, and with
/// or without the type's special values.
Tensor drawData(Choices &choices, ElementType type, ArrayRef<int64_t> shape);

/// Floats in `[low, high]`, at times all on multiples of a half or an eighth.
Tensor drawCoordinates(Choices &choices, ElementType type,
                       ArrayRef<int64_t> shape, double low, double high);

/// Element `k` is in `[0, n)`, or with `wraps` in `[-n, n)`, where `n` is
/// `limits[k % limits.size()]`. They are random, or evenly spaced.
Tensor drawIndices(Choices &choices, ArrayRef<int64_t> shape,
                   ArrayRef<int64_t> limits, bool wraps);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_DATA_H
