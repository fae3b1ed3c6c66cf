// The C header that goes with a linked model.

#ifndef TENSOR_OPT_LIB_COMPILER_LIBRARY_HEADER_H
#define TENSOR_OPT_LIB_COMPILER_LIBRARY_HEADER_H

#include "Compiler/Code/ObjectCode.h"

#include <string>

namespace mlir::tx {

/// Describes the model, and declares the ABI and `symbol`. A program may
/// include the headers of several models, and `tensor-opt-c/Compiler.h`.
std::string generateHeader(const ObjectCode &code, StringRef symbol);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LIBRARY_HEADER_H
