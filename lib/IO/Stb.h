// Bounds stb's PNG decoder, which unpacks all that a file holds, whatever its
// header says.

#ifndef TENSOR_OPT_LIB_IO_STB_H
#define TENSOR_OPT_LIB_IO_STB_H

#include <cstddef>

namespace mlir::tx {

struct StbBudget {
  /// What a buffer may grow to.
  size_t maxBytes = 0;
  bool isExceeded = false;
};

/// That of the image which this thread decodes.
inline thread_local StbBudget stbBudget;

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IO_STB_H
