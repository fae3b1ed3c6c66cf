// What dynamic sizes would be on typical inputs, for the cost models.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_TYPICALSIZES_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_TYPICALSIZES_H

#include "Support/TypicalSize.h"

#include "mlir/IR/OpDefinition.h"

namespace mlir::tx {

/// What `size` would be if each dynamic size and integer argument were typical.
/// If that does not settle it, it counts as typical itself.
int64_t estimateSize(OpFoldResult size);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_TYPICALSIZES_H
