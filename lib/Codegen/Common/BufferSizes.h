// The sizes of buffers as `index` values, which are constants where possible.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_BUFFERSIZES_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_BUFFERSIZES_H

#include "mlir/IR/Builders.h"

namespace mlir::tx {

/// Does not read them off an allocation or a reshaped view, so that these can
/// still be erased.
SmallVector<Value> getBufferSizes(ImplicitLocOpBuilder &b, Value buffer);

Value multiplyAll(ImplicitLocOpBuilder &b, ValueRange factors);

/// A view of a dense buffer with other sizes.
Value reshapeDense(ImplicitLocOpBuilder &b, Value buffer,
                   ArrayRef<Value> sizes);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_BUFFERSIZES_H
