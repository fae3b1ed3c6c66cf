// What the ops that combine elements along axes compute. Floats accumulate in
// `f64`, in row-major order.

#ifndef TENSOR_OPT_LIB_REFERENCE_REDUCTION_H
#define TENSOR_OPT_LIB_REFERENCE_REDUCTION_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::ref {

llvm::Expected<Tensor> reduce(const Tensor &input, Combiner combiner,
                              llvm::ArrayRef<int64_t> axes);
llvm::Expected<Tensor> scan(const Tensor &input, Combiner combiner,
                            int64_t axis, bool exclusive, bool reverse);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_REDUCTION_H
