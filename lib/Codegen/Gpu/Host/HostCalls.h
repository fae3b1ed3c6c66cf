// What `--tx-gpu-map-buffers` leaves for `--tx-gpu-bind-runtime`.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_HOST_HOSTCALLS_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_HOST_HOSTCALLS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

/// With a number for each type, a declaration that takes a view of a handle and
/// gives the same view of its elements. The call may have `kWritesAttr`.
inline constexpr llvm::StringLiteral kMapFunctionPrefix = "__tx_map_";

/// Likewise, a declaration that is `memref.load` on a view of a handle.
inline constexpr llvm::StringLiteral kReadFunctionPrefix = "__tx_read_";

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_HOST_HOSTCALLS_H
