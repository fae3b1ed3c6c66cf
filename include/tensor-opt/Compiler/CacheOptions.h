// Where compiled code is kept for later processes.

#ifndef TENSOR_OPT_COMPILER_CACHEOPTIONS_H
#define TENSOR_OPT_COMPILER_CACHEOPTIONS_H

#include <cstdint>
#include <string>

namespace mlir::tx {

struct CacheOptions {
  /// Is made when it is needed. If empty, there is no cache.
  std::string folder;
  /// Beyond these, the entries that were used longest ago are removed.
  uint64_t maxBytes = 0;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_CACHEOPTIONS_H
