// Describes a model to the runtime that it is linked with.

#ifndef TENSOR_OPT_LIB_COMPILER_LIBRARY_STOREDMODEL_H
#define TENSOR_OPT_LIB_COMPILER_LIBRARY_STOREDMODEL_H

#include "Compiler/Code/ObjectCode.h"

namespace mlir::tx {

/// An object file that defines `txStoredModel`, a `runtime::StoredModel`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitStoredModel(const ObjectCode &code);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LIBRARY_STOREDMODEL_H
