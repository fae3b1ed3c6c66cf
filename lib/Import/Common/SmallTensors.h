// Frameworks compute sizes in small tensors, and `tx` takes them as scalars.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_SMALLTENSORS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_SMALLTENSORS_H

#include "GraphBuilder.h"

namespace mlir::tx {

/// The entries of a tensor in row-major order: attributes where they are
/// constant, and scalar values elsewhere. The elements must be signless. A
/// dynamic size is demanded. Empty after an error.
SmallVector<OpFoldResult> getEntries(GraphBuilder &b, Value tensor);

/// The same for a tensor of signless integers, as sizes.
Shape getSizeEntries(GraphBuilder &b, Value tensor);

/// The same for entries that decide a rank or an axis, and so must be constant.
/// `what` names the tensor in the error.
SmallVector<int64_t> getConstantEntries(GraphBuilder &b, Value tensor,
                                        const Twine &what);

/// The one entry of a tensor of numbers, as a scalar of the float type `type`.
Value getFloatEntry(GraphBuilder &b, Value tensor, Type type);

/// The one entry of a tensor of numbers, converted as by `tx.cast`.
Size getSize(GraphBuilder &b, Value tensor);

/// The one entry of a tensor of `i1`.
Condition getCondition(GraphBuilder &b, Value tensor);

/// An entry as an SSA value.
Value materializeEntry(GraphBuilder &b, OpFoldResult entry);

OpFoldResult toEntry(GraphBuilder &b, Condition condition);

/// The tensor of rank 0 that holds `entry`.
Value getScalarTensor(GraphBuilder &b, OpFoldResult entry);

/// The `i64` tensor of the given shape that holds `entries`.
Value getSizeTensor(GraphBuilder &b, ArrayRef<Size> entries,
                    ArrayRef<int64_t> shape);

/// The tensor of rank 0 that holds `size`, converted as by `tx.cast`.
Value castSize(GraphBuilder &b, Size size, Type elementType);

/// The result of `op` as a constant or a `tensor.from_elements`, if it is small
/// and follows entry by entry from such operands. Otherwise null.
llvm::Expected<Value> evaluateSmallOp(GraphBuilder &b, Operation *op);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_SMALLTENSORS_H
