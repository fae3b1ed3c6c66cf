// Users' text on a terminal.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_PRINTABLE_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_PRINTABLE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::tx {

/// Spells as `\x1B` each byte that is not part of a printable UTF-8 character.
std::string makePrintable(llvm::StringRef text);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_PRINTABLE_H
