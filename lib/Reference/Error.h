// The errors of the reference and the interpreter.

#ifndef TENSOR_OPT_LIB_REFERENCE_ERROR_H
#define TENSOR_OPT_LIB_REFERENCE_ERROR_H

#include "llvm/Support/Error.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <string>
#include <utility>

namespace mlir::tx::ref {

/// An error whose message is `format` with a value for each `{}`.
template <typename... Values>
llvm::Error makeError(const char *format, Values &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Values>(values)...).str());
}

/// For messages: "0.5", "1e+300", "nan".
inline std::string describeFloat(double value) {
  return llvm::formatv("{}", llvm::format("%g", value));
}

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_ERROR_H
