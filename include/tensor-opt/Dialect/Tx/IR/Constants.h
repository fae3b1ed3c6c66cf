// Between IR constants and the reference's tensors.

#ifndef TENSOR_OPT_DIALECT_TX_IR_CONSTANTS_H
#define TENSOR_OPT_DIALECT_TX_IR_CONSTANTS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// No rewrite reads or makes a constant of more elements, unless it is a splat.
inline constexpr int64_t kMaxFoldedElements = 65536;

/// The element type of a tensor or scalar type; `index` counts as `i64`.
std::optional<ElementType> getElementType(Type type);
Type getMlirType(MLIRContext *context, ElementType type);
RankedTensorType getTensorType(MLIRContext *context, const Tensor &tensor);

/// Whether `tensor` is a value of `type`. A scalar type takes rank 0.
bool hasType(const Tensor &tensor, Type type);

/// Copies an integer, float, `dense` or `dense_resource` attribute. A splat is
/// expanded.
llvm::Expected<Tensor> toTensor(Attribute attr);

DenseElementsAttr toElementsAttr(MLIRContext *context, const Tensor &tensor);

/// The attribute of a value of `type`, a scalar or tensor type that `tensor`
/// has. Its own type is static.
TypedAttr toAttribute(const Tensor &tensor, Type type);

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_IR_CONSTANTS_H
