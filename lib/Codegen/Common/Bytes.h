// The size of an allocation, in arithmetic that cannot wrap.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_BYTES_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_BYTES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tx {

/// Stands for every larger count of bytes. No allocator grants it.
inline constexpr int64_t kTooManyBytes = INT64_MAX;

/// What one element takes in a buffer.
int64_t getElementBytes(MemRefType type);

/// An `index` for each axis.
SmallVector<Value> getAllSizes(ImplicitLocOpBuilder &b, MemRefType type,
                               ValueRange dynamicSizes);

/// The bytes of a dense buffer of `type` with all these `sizes`, as an `i64` of
/// at most `kTooManyBytes`.
Value countBytes(ImplicitLocOpBuilder &b, MemRefType type, ValueRange sizes);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_BYTES_H
