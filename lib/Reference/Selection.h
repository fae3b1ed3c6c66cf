// What the ops that choose or order elements by their values compute.

#ifndef TENSOR_OPT_LIB_REFERENCE_SELECTION_H
#define TENSOR_OPT_LIB_REFERENCE_SELECTION_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

#include <optional>

namespace mlir::tx::ref {

llvm::Expected<Tensor> argReduce(const Tensor &input, Order order, int64_t axis,
                                 bool last, bool skipNaN);
/// With `k` the size of `axis`, this is `tx.sort`.
llvm::Expected<Tensor> topK(const Tensor &input, Order order, int64_t axis,
                            int64_t k);
llvm::Expected<Tensor> unique(const Tensor &input, int64_t axis, bool sorted);
llvm::Expected<Tensor> nonzero(const Tensor &input);

struct NmsModes {
  int64_t limit = 0;
  double iouThreshold = 0;
  std::optional<double> scoreThreshold;
  bool sortCorners = false;
};

llvm::Expected<Tensor> nms(const Tensor &boxes, const Tensor &scores,
                           const NmsModes &modes);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_SELECTION_H
