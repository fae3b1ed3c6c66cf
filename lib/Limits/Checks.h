// Holds MLIR to the limits: its syntax before upstream's parser, printer or
// verifier recurses on it, and its ops before a pass runs.

#ifndef TENSOR_OPT_LIB_LIMITS_CHECKS_H
#define TENSOR_OPT_LIB_LIMITS_CHECKS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::tx {

// Errors go to the context's diagnostic handler.

/// Limits the depth of brackets, affine expressions and aliases, and what the
/// aliases expand to. Suits JSON too.
LogicalResult checkTextLimits(llvm::MemoryBufferRef text, MLIRContext *context);

/// The same for text or bytecode, whose regions, types and attributes it limits
/// likewise. It is for drivers that do their own parsing, and allows `context`
/// unregistered dialects.
LogicalResult checkSyntaxLimits(llvm::MemoryBufferRef source,
                                MLIRContext *context);

/// Parses and verifies text or bytecode, within those limits.
OwningOpRef<ModuleOp> parseWithinLimits(llvm::MemoryBufferRef source,
                                        MLIRContext *context);

/// Describes what is amiss in the counts and indices of `bytecode`, if
/// anything, or that its regions nest too deep.
std::optional<std::string> findLayoutFault(StringRef bytecode);

/// Fails if `file` is bytecode on which `parseWithinLimits` would not return.
/// Forks to find out, and passes if it cannot.
llvm::Error tryReadingBytecode(llvm::MemoryBufferRef file,
                               const DialectRegistry &registry);

/// Limits the ranks, sizes, nesting and ops of verified IR.
LogicalResult checkProgramLimits(Operation *root);

/// The same if `root` has a `tx` op. What they are lowered to may be larger.
LogicalResult checkUnloweredProgramLimits(Operation *root);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_LIMITS_CHECKS_H
