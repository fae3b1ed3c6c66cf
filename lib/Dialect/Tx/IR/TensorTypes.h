// Questions about the type of a ranked tensor.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_IR_TENSORTYPES_H
#define TENSOR_OPT_LIB_DIALECT_TX_IR_TENSORTYPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Value.h"

namespace mlir::tx {

inline int64_t getRank(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getRank();
}

inline bool holdsFloats(Value tensor) {
  return isa<FloatType>(getElementTypeOrSelf(tensor));
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_IR_TENSORTYPES_H
