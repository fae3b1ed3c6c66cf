// What the ops that create or move elements compute.
//
// Like the rest of the reference, these assume what a verifier always decides
// (ranks, axes, masks and the lengths of lists) and check everything else.

#ifndef TENSOR_OPT_LIB_REFERENCE_SHAPE_H
#define TENSOR_OPT_LIB_REFERENCE_SHAPE_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::ref {

llvm::Expected<Tensor> iota(ElementType type, ArrayRef<int64_t> sizes,
                            int64_t axis);
llvm::Expected<Tensor> reshape(const Tensor &input, ArrayRef<int64_t> sizes);
llvm::Expected<Tensor> transpose(const Tensor &input,
                                 ArrayRef<int64_t> permutation);
llvm::Expected<Tensor> broadcast(const Tensor &input, ArrayRef<int64_t> sizes,
                                 ArrayRef<int64_t> axes);
llvm::Expected<Tensor> slice(const Tensor &input, ArrayRef<int64_t> starts,
                             ArrayRef<int64_t> sizes,
                             ArrayRef<int64_t> strides);
llvm::Expected<Tensor> insertSlice(const Tensor &input, const Tensor &update,
                                   ArrayRef<int64_t> starts,
                                   ArrayRef<int64_t> strides);
/// The same in place, for a caller whose `target` nobody else can see.
llvm::Error overwriteSlice(const Tensor &target, const Tensor &update,
                           ArrayRef<int64_t> starts, ArrayRef<int64_t> strides);
llvm::Expected<Tensor> stridedSlice(const Tensor &input,
                                    ArrayRef<int64_t> begin,
                                    ArrayRef<int64_t> end,
                                    ArrayRef<int64_t> strides,
                                    const SliceMasks &masks);
llvm::Expected<Tensor> concat(ArrayRef<Tensor> inputs, int64_t axis);

/// `value` is null except in constant mode.
llvm::Expected<Tensor> pad(const Tensor &input, ArrayRef<int64_t> low,
                           ArrayRef<int64_t> high, PadMode mode,
                           const Tensor *value);
llvm::Expected<Tensor> tile(const Tensor &input, ArrayRef<int64_t> multiples);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_SHAPE_H
