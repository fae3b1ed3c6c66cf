// Weights: large constants that are shared, and neither copied nor hashed.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_IR_BLOBS_H
#define TENSOR_OPT_LIB_DIALECT_TX_IR_BLOBS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// `toTensor` without the copy, unless `attr` is a splat or has packed bits.
/// The elements must not be written, and last as long as the attribute's do.
llvm::Expected<Tensor> viewTensor(Attribute attr);

/// The same for the result of any constant op. Null for other values, and for
/// a resource without data.
std::optional<Tensor> viewConstant(Value value);

/// A `dense_resource` that shares the elements of `tensor`, which must never
/// change again. Those of a view are copied. A splat, a few floats, or integers
/// that rewrites may read become `dense`.
ElementsAttr shareAsAttr(MLIRContext *context, const Tensor &tensor);

/// How many resources the context has had, released ones included.
size_t countBlobs(MLIRContext *context);

/// Frees the elements of `attr`, if it is a resource. No IR may use it again.
void releaseBlob(Attribute attr);

/// Frees every resource of the context that `root` does not use. Only the
/// context's owner can know that no other IR needs them.
void releaseUnusedBlobs(Operation *root);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_IR_BLOBS_H
