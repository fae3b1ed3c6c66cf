// What the ops that take indices from a tensor compute.

#ifndef TENSOR_OPT_LIB_REFERENCE_INDEX_H
#define TENSOR_OPT_LIB_REFERENCE_INDEX_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::ref {

llvm::Expected<Tensor> gather(const Tensor &input, const Tensor &indices,
                              int64_t axis, int64_t batchDims,
                              bool wrapNegative);
llvm::Expected<Tensor> gatherNd(const Tensor &input, const Tensor &indices,
                                int64_t batchDims, bool wrapNegative);
llvm::Expected<Tensor> gatherElements(const Tensor &input,
                                      const Tensor &indices, int64_t axis,
                                      bool wrapNegative);
llvm::Expected<Tensor> scatterNd(const Tensor &input, const Tensor &indices,
                                 const Tensor &updates, Combiner combiner,
                                 bool wrapNegative);
llvm::Expected<Tensor> scatterElements(const Tensor &input,
                                       const Tensor &indices,
                                       const Tensor &updates, Combiner combiner,
                                       int64_t axis, bool wrapNegative);
llvm::Expected<Tensor> invertPermutation(const Tensor &input);

/// The element at `position`, which has an index for each axis, as a scalar.
llvm::Expected<Tensor> extract(const Tensor &input,
                               llvm::ArrayRef<int64_t> position);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_INDEX_H
